//! The plugin's data in the render world.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use embra_wgpu::{HalfResolutionPass, Renderer, Target, View};

use super::scene_copies::SceneCopies;

#[derive(Resource)]
pub(super) struct RenderState {
    pub(super) renderer: Renderer,
    /// Keyed by the camera's entity in the main world.
    pub(super) views: EntityHashMap<CameraView>,
}

pub(super) struct CameraView {
    pub(super) view: View,
    pub(super) half_pass: Option<HalfResolutionPass>,
    pub(super) target: Target,
    #[cfg_attr(not(feature = "pbr"), expect(dead_code, reason = "only shadows read it"))]
    pub(super) is_3d: bool,
    /// The light whose shadows the particles receive, in the main world.
    pub(super) sun: Option<Entity>,
    pub(super) copies: SceneCopies,
    /// Bevy's transparent objects in the previous frame.
    pub(super) transparent_objects: Vec<SortPosition>,
}

/// Determines the draw order of one of Bevy's transparent objects.
pub(super) struct SortPosition {
    pub(super) point: Vec3,
    pub(super) bias: f32,
}
