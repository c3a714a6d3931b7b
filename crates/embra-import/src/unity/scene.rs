//! The hierarchy of a prefab: the name, transform and components of each game object.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::prefab::{Object, Objects, REMOVED_CLASS};
use super::yaml::{FileId, NULL_ID, Node};

/// A game object, with its transform relative to the prefab, in Unity's left-handed coordinates.
#[derive(Clone)]
pub(super) struct GameObject {
    pub(super) name: String,
    pub(super) position: Vec3,
    pub(super) rotation: Quat,
    /// The scale including the scales of the ancestors.
    pub(super) scale: Vec3,
    pub(super) local_scale: Vec3,
    /// Whether the object and all its ancestors are active.
    pub(super) is_active: bool,
    /// The index of the physics and rendering layer.
    pub(super) layer: i64,
    /// A sort key that increases along a pre-order traversal of the hierarchy.
    pub(super) hierarchy_order: usize,
}

impl GameObject {
    /// Reads a game object from its `fields` and those of its `transform`.
    fn new(fields: &Node, transform: &Node, parent: Option<&Self>, hierarchy_order: usize) -> Self {
        let quaternion = &transform["m_LocalRotation"];
        let local_rotation = quaternion
            .to_vec3_or(0.0)
            .extend(quaternion["w"].to_f32_or(1.0))
            .try_normalize()
            .map_or(Quat::IDENTITY, Quat::from_vec4);
        let local_scale = transform["m_LocalScale"].to_vec3_or(1.0);
        // The game positions and activates the root.
        let as_root = Self {
            name: fields["m_Name"].as_str().into(),
            position: Vec3::ZERO,
            rotation: local_rotation,
            scale: local_scale,
            local_scale,
            is_active: true,
            layer: fields["m_Layer"].to_i64(),
            hierarchy_order,
        };
        let Some(parent) = parent else { return as_root };
        let local_position = transform["m_LocalPosition"].to_vec3_or(0.0);
        let parent_scale =
            Vec3::AXES.map(|axis| (local_rotation * axis).powf(2.0).dot(parent.scale));
        Self {
            position: parent.position + parent.rotation * (parent.scale * local_position),
            rotation: (parent.rotation * local_rotation).normalize(),
            scale: Vec3::from(parent_scale) * local_scale,
            is_active: parent.is_active && !fields["m_IsActive"].is_false(),
            ..as_root
        }
    }
}

/// An enabled component on an active game object.
#[derive(Clone, Copy)]
pub(super) struct ActiveComponent<'a> {
    pub(super) id: FileId,
    pub(super) fields: &'a Node,
    pub(super) game_object: &'a GameObject,
}

pub(super) struct Scene {
    pub(super) objects: Objects,
    /// Each game object, under both its id and the id of its transform.
    game_objects: HashMap<FileId, GameObject>,
    /// The component ids for each game object id.
    component_ids: HashMap<FileId, Vec<FileId>>,
}

/// Converts `vector` from Unity's left-handed coordinates, by negating Z.
pub(super) fn to_right_handed(vector: Vec3) -> Vec3 {
    vector.with_z(-vector.z)
}

/// Converts `rotation` from Unity's left-handed coordinates.
pub(super) fn to_right_handed_rotation(rotation: Quat) -> Quat {
    Quat::from_xyzw(-rotation.x, -rotation.y, rotation.z, rotation.w)
}

impl Scene {
    pub(super) fn new(objects: Objects) -> Self {
        let mut component_ids = HashMap::<_, Vec<_>>::new();
        // The child transforms of each transform. Roots are the children of `NULL_ID`.
        let mut child_ids = HashMap::<_, Vec<_>>::new();
        for (&id, Object { class_name, fields }) in &objects {
            component_ids.entry(fields["m_GameObject"].file_id()).or_default().push(id);
            if class_name.ends_with("Transform") {
                let parent_id = fields["m_Father"].file_id();
                let parent_id = if objects.contains_key(&parent_id) { parent_id } else { NULL_ID };
                child_ids.entry(parent_id).or_default().push(id);
            }
        }
        let mut game_objects = HashMap::new();
        let mut stack = child_ids.remove(&NULL_ID).unwrap_or_default();
        while let Some(transform_id) = stack.pop() {
            let transform = &objects[&transform_id].fields;
            let object_id = transform["m_GameObject"].file_id();
            let object = objects.get(&object_id);
            if object.is_some_and(|object| object.class_name == REMOVED_CLASS) {
                continue;
            }
            let fields = object.map_or(&Node::Absent, |object| &object.fields);
            let parent = game_objects.get(&transform["m_Father"].file_id());
            let game_object = GameObject::new(fields, transform, parent, game_objects.len());
            for id in [transform_id, object_id].into_iter().filter(|&id| id != NULL_ID) {
                game_objects.insert(id, game_object.clone());
            }
            let sibling_indices: HashMap<_, _> =
                transform["m_Children"].items().iter().map(Node::file_id).zip(0..).collect();
            let mut children = child_ids.remove(&transform_id).unwrap_or_default();
            children
                .sort_by_key(|id| Reverse(sibling_indices.get(id).copied().unwrap_or(usize::MAX)));
            stack.extend(children);
        }
        Self { objects, game_objects, component_ids }
    }

    /// Returns the fields of object `id`, or an absent node.
    pub(super) fn get_fields(&self, id: FileId) -> &Node {
        self.objects.get(&id).map_or(&Node::Absent, |object| &object.fields)
    }

    /// Iterates over the components of class `class_name` that are enabled, on active game objects.
    pub(super) fn list_active_components<'a>(
        &'a self,
        class_name: &'a str,
    ) -> impl Iterator<Item = ActiveComponent<'a>> {
        let objects =
            self.objects.iter().filter(move |(_, object)| object.class_name == class_name);
        objects.filter_map(|(&id, Object { fields, .. })| {
            let game_object = self.get_game_object(id)?;
            let is_active = game_object.is_active && !fields["m_Enabled"].is_false();
            is_active.then_some(ActiveComponent { id, fields, game_object })
        })
    }

    /// Returns the game object that owns a component, or `None` if the game object was removed.
    pub(super) fn get_game_object(&self, component_id: FileId) -> Option<&GameObject> {
        self.game_objects.get(&self.get_fields(component_id)["m_GameObject"].file_id())
    }

    /// Returns the fields of the component of class `class_name` that is on the same game object as
    /// `component_id`, or an absent node.
    pub(super) fn find_sibling_component(&self, component_id: FileId, class_name: &str) -> &Node {
        let object_id = self.get_fields(component_id)["m_GameObject"].file_id();
        let ids = self.component_ids.get(&object_id).into_iter().flatten();
        ids.map(|id| &self.objects[id])
            .find(|component| component.class_name == class_name)
            .map_or(&Node::Absent, |component| &component.fields)
    }
}
