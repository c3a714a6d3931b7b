//! The node tree of a scene, with its instanced and inherited scenes expanded.

use std::collections::HashMap;

use embra_effect::Diagnostic;
use embra_effect::assets::AssetPath;
use glam::{Affine3A, EulerRot, Mat3, Quat, Vec2, Vec3, Vec4};

use super::project::{Document, Project, Resource};
use super::value::{Object, Value};
use crate::imported::Imported;
use crate::notes::Loss;

const MAX_NODES: usize = 100_000;
const MAX_INSTANCE_DEPTH: usize = 32;
const MAX_TREE_DEPTH: usize = 256;
const DEFAULT_PIXELS_PER_METER: f32 = 100.0;

pub(super) const ROOT_INDEX: usize = 0;

pub(super) struct Node {
    pub(super) name: String,
    pub(super) object: Object,
    pub(super) parent: Option<usize>,
    children: HashMap<String, usize>,
}

impl Node {
    pub(super) fn is_particle_system(&self) -> bool {
        matches!(
            &self.object.class[..],
            "CPUParticles2D" | "CPUParticles3D" | "GPUParticles2D" | "GPUParticles3D"
        )
    }

    /// Whether the node passes no transform or color on to its children.
    fn is_boundary(&self) -> bool {
        matches!(
            &self.object.class[..],
            "Node" | "CanvasLayer" | "SubViewport" | "WorldEnvironment"
        )
    }
}

/// The nodes, each after its parent.
pub(super) struct Scene {
    pub(super) nodes: Vec<Node>,
    /// The length of a 2D pixel in meters.
    pub(super) pixel_size: f32,
}

struct SceneBuilder<'a> {
    project: &'a Project,
    imported: &'a mut Imported,
    scene: Scene,
    /// The scenes that are being expanded, outermost first.
    open_paths: Vec<AssetPath>,
    section_count: usize,
}

impl SceneBuilder<'_> {
    fn add_node(&mut self, parent: Option<usize>, name: &str) -> Result<usize, Diagnostic> {
        let index = self.scene.nodes.len();
        if let Some(parent) = parent {
            if self.scene.iter_ancestors(parent).count() >= MAX_TREE_DEPTH {
                return Err(Diagnostic::new(format!(
                    "nodes are nested more than {MAX_TREE_DEPTH} deep"
                )));
            }
            self.scene.nodes[parent].children.insert(name.into(), index);
        }
        self.scene.nodes.push(Node {
            name: name.into(),
            object: Object::default(),
            parent,
            children: HashMap::new(),
        });
        Ok(index)
    }

    /// Expands the scene that `reference` refers to into the node `index`.
    fn expand_instance(&mut self, reference: &Value, index: usize) -> Result<(), Diagnostic> {
        let Some(Resource::External(Ok(path))) = self.project.get_resource(reference) else {
            return Ok(());
        };
        if self.open_paths.contains(&path) || self.open_paths.len() >= MAX_INSTANCE_DEPTH {
            return Err(Diagnostic::new(format!(
                "`{}` instances itself, or is nested more than {MAX_INSTANCE_DEPTH} deep",
                path.as_str()
            )));
        }
        // Any other file is a model, which has no particles.
        if !path.as_str().to_lowercase().ends_with("scn") {
            return Ok(());
        }
        match self.project.load_document(&path) {
            Ok(document) => {
                self.open_paths.push(path);
                self.expand_document(&document, index)?;
                self.open_paths.pop();
            }
            Err(error) => {
                self.imported.current_emitter = self.scene.nodes[index].name.clone();
                self.imported.add_note(Loss::Dropped, "instance", error.message);
            }
        }
        Ok(())
    }

    /// Adds the nodes of `document`, whose root is the existing node `root`.
    fn expand_document(&mut self, document: &Document, root: usize) -> Result<(), Diagnostic> {
        for section in &document.nodes {
            self.section_count += 1;
            if self.section_count > MAX_NODES {
                return Err(Diagnostic::new(format!("the scene has more than {MAX_NODES} nodes")));
            }
            let name = section.heading.get("name").as_str().unwrap_or_default();
            let index = match section.heading.get("parent").as_str() {
                None => root,
                Some(parent_path) => {
                    // The parent can be inside a model or a missing scene.
                    let mut parent = root;
                    for parent_name in parent_path.split('/').filter(|&name| name != ".") {
                        parent = self.find_or_add_child(parent, parent_name)?;
                    }
                    self.find_or_add_child(parent, name)?
                }
            };
            self.expand_instance(section.heading.get("instance"), index)?;
            let object = &mut self.scene.nodes[index].object;
            object.apply_overrides(&section.properties);
            if !section.properties.class.is_empty() {
                object.class.clone_from(&section.properties.class);
            }
        }
        Ok(())
    }

    fn find_or_add_child(&mut self, parent: usize, name: &str) -> Result<usize, Diagnostic> {
        match self.scene.nodes[parent].children.get(name) {
            Some(&index) => Ok(index),
            None => self.add_node(Some(parent), name),
        }
    }
}

impl Scene {
    /// Builds the tree of `document`. A document that is only a process material gets a node named `file_stem`.
    pub(super) fn build(
        project: &Project,
        document: &Document,
        file_stem: &str,
        imported: &mut Imported,
    ) -> Result<Self, Diagnostic> {
        let pixels_per_meter =
            project.settings.get_f32("embra/2d/pixels_per_meter", DEFAULT_PIXELS_PER_METER);
        let scene = Self { nodes: Vec::new(), pixel_size: pixels_per_meter.max(1e-3).recip() };
        let mut builder =
            SceneBuilder { project, imported, scene, open_paths: Vec::new(), section_count: 0 };
        let root_name = document.nodes.first().and_then(|root| root.heading.get("name").as_str());
        builder.add_node(None, root_name.unwrap_or(file_stem))?;
        builder.expand_document(document, ROOT_INDEX)?;
        let SceneBuilder { mut scene, .. } = builder;

        let reference = document.resource.map_or(Value::Null, Value::Resource);
        if let Some(material) = project
            .load_object(&reference)?
            .filter(|object| object.class == "ParticleProcessMaterial")
        {
            let is_2d = material.get_bool("particle_flag_disable_z", false);
            let object = &mut scene.nodes[ROOT_INDEX].object;
            object.class = if is_2d { "GPUParticles2D" } else { "GPUParticles3D" }.into();
            object.set("process_material", reference);
            imported.current_emitter = file_stem.into();
            imported.note_approximation(
                "ParticleProcessMaterial",
                "the amount, lifetime and appearance are in the scene, so Godot's defaults are used",
            );
        }
        Ok(scene)
    }

    /// Iterates over the node `index` and its ancestors, from that node to the root.
    pub(super) fn iter_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// Iterates over the node `index` and the ancestors from which it inherits its transform and color.
    pub(super) fn iter_inherited(&self, index: usize) -> impl Iterator<Item = &Object> {
        let get_parent = |node: &&Node| {
            let parent = &self.nodes[node.parent?];
            (!parent.is_boundary() && !node.object.get_bool("top_level", false)).then_some(parent)
        };
        std::iter::successors(Some(&self.nodes[index]), get_parent).map(|node| &node.object)
    }

    /// Returns the node at `path` from the node `start`.
    pub(super) fn find_node(&self, start: usize, path: &str) -> Option<usize> {
        path.split('/').try_fold(start, |index, name| match name {
            "." => Some(index),
            ".." => self.nodes[index].parent,
            _ if let Some(unique_name) = name.strip_prefix('%') => {
                self.nodes.iter().position(|node| node.name == unique_name)
            }
            _ => self.nodes[index].children.get(name).copied(),
        })
    }

    /// Returns the path from the root to the node `index`.
    pub(super) fn format_path(&self, index: usize) -> String {
        let ancestors = self.iter_ancestors(index).filter(|&index| index != ROOT_INDEX);
        let mut names = Vec::from_iter(ancestors.map(|index| self.nodes[index].name.as_str()));
        names.reverse();
        if names.is_empty() { ".".into() } else { names.join("/") }
    }

    /// Iterates over the nodes whose class starts with `prefix`.
    pub(super) fn iter_class(&self, prefix: &str) -> impl Iterator<Item = usize> {
        (0..self.nodes.len())
            .filter(move |&index| self.nodes[index].object.class.starts_with(prefix))
    }

    /// Returns whether the node shows when the root does. The game decides whether the root shows.
    pub(super) fn is_visible(&self, index: usize) -> bool {
        let is_root = |object| std::ptr::eq(object, &self.nodes[ROOT_INDEX].object);
        self.iter_inherited(index).all(|object| is_root(object) || object.get_bool("visible", true))
    }

    /// Returns the sRGB color by which a 2D node and its children are multiplied.
    pub(super) fn get_modulate(&self, index: usize) -> Vec4 {
        let colors =
            self.iter_inherited(index).map(|object| object.get_vec4("modulate", Vec4::ONE));
        colors.product()
    }

    /// Returns a 2D node's Z index in the canvas.
    pub(super) fn get_z_index(&self, index: usize) -> i64 {
        let mut z_index = 0_i64;
        for object in self.iter_inherited(index) {
            z_index = z_index.saturating_add(object.get_integer("z_index", 0));
            if !object.get_bool("z_as_relative", true) {
                break;
            }
        }
        z_index
    }

    /// Returns the transform from a node to its parent, in meters and with Y up.
    fn get_local_transform(&self, object: &Object) -> Affine3A {
        if let [xx, yx, zx, xy, yy, zy, xz, yz, zz, x, y, z] =
            object.get("transform").to_numbers()[..]
        {
            let basis = Mat3::from_cols_array(&[xx, xy, xz, yx, yy, yz, zx, zy, zz]);
            return Affine3A::from_mat3_translation(basis, Vec3::new(x, y, z));
        }
        let scale = object.get_vec3("scale", Vec3::ONE);
        if object.class.ends_with("3D") {
            let angles = object.get_vec3("rotation", Vec3::ZERO);
            let rotation = Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
            return Affine3A::from_scale_rotation_translation(
                scale,
                rotation,
                object.get_vec3("position", Vec3::ZERO),
            );
        }
        // A `Control` has offsets in place of a position.
        let offset =
            Vec2::new(object.get_f32("offset_left", 0.0), object.get_f32("offset_top", 0.0));
        let position = object.get_vec2("position", offset) * Vec2::new(1.0, -1.0) * self.pixel_size;
        let rotation = Quat::from_rotation_z(-object.get_f32("rotation", 0.0));
        Affine3A::from_scale_rotation_translation(scale, rotation, position.extend(0.0))
    }

    /// Returns the transform from the node `index` to the scene, in meters and with Y up.
    pub(super) fn get_transform(&self, index: usize) -> Affine3A {
        let transforms = self.iter_inherited(index).map(|object| self.get_local_transform(object));
        transforms.fold(Affine3A::IDENTITY, |child, parent| parent * child)
    }
}

/// A transform without shear.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) scale: Vec3,
    pub(super) rotation: Quat,
    pub(super) position: Vec3,
}

impl Placement {
    pub(super) fn from_transform(transform: Affine3A) -> Self {
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        let is_valid = rotation.is_finite() && rotation.length() > 0.1;
        Self {
            scale,
            rotation: if is_valid { rotation.normalize() } else { Quat::IDENTITY },
            position,
        }
    }

    pub(super) fn to_rigid_transform(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}
