//! The queries through which owners read their entities.

use bevy::camera::visibility::{RenderLayers, VisibilityClass};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{DespawnedEntities, EffectTime};

type EntityState<'a> = (
    Ref<'a, GlobalTransform>,
    Option<&'a InheritedVisibility>,
    Option<&'a RenderLayers>,
    Has<Disabled>,
);

#[derive(SystemParam)]
pub(crate) struct Scene<'w, 's> {
    pub(super) states: Query<'w, 's, EntityState<'static>>,
    pub(super) despawned: Res<'w, DespawnedEntities>,
    pub(super) time: Res<'w, Time<Virtual>>,
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
    drawables: Query<'w, 's, (), With<VisibilityClass>>,
    effect_times: Query<'w, 's, &'static EffectTime>,
}

impl Scene<'_, '_> {
    /// Yields the name of each descendant of `root` that has one.
    pub(super) fn iter_socket_names(&self, root: Entity) -> impl Iterator<Item = &str> {
        self.names.iter_many(self.children.iter_descendants(root)).matched().map(Name::as_str)
    }

    /// Returns the descendant of `root` that is called `socket`.
    pub(super) fn find_socket_entity(&self, root: Entity, socket: &str) -> Option<Entity> {
        let is_socket = |name: &Name| embra::asset::is_same_name(name, socket);
        let mut descendants = self.children.iter_descendants(root);
        descendants.find(|&entity| self.names.get(entity).is_ok_and(is_socket))
    }

    /// Returns whether `root` has a named descendant, or is drawn in any part. The root of a scene that is
    /// still loading has neither.
    pub(super) fn has_spawned_content(&self, root: Entity) -> bool {
        let is_content = |entity| self.names.contains(entity) || self.drawables.contains(entity);
        self.drawables.contains(root) || self.children.iter_descendants(root).any(is_content)
    }

    /// Returns the combination of the [`EffectTime`] of `entity` and those of its ancestors.
    pub(super) fn get_inherited_time(&self, entity: Entity) -> EffectTime {
        if self.effect_times.is_empty() {
            return EffectTime::default();
        }
        let entities = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        self.effect_times.iter_many(entities).matched().fold(default(), EffectTime::combine)
    }
}
