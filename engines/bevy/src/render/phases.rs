//! Sorts particles among Bevy's transparent objects. A view's draws are split into sections at the
//! depths of those objects, and each section is one item of Bevy's render phase.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctionId, DrawFunctions, PhaseItemExtraIndex, SortedPhaseItem,
    TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;

use super::state::{RenderState, SortPosition};

/// The distance from the first and last sections to their adjacent split depths.
const OUTER_SECTION_DISTANCE: f32 = 1e6;

pub(super) trait TransparentItem: SortedPhaseItem {
    fn new(entity: (Entity, MainEntity), draw_function: DrawFunctionId, point: Vec3) -> Self;

    /// Returns `None` if the item is not sorted by depth.
    fn get_sort_position(&self) -> Option<SortPosition>;
}

impl TransparentItem for Transparent3d {
    fn new(entity: (Entity, MainEntity), draw_function: DrawFunctionId, point: Vec3) -> Self {
        Self {
            sorting_info: TransparentSortingInfo3d::Sorted { mesh_center: point, depth_bias: 0.0 },
            distance: 0.0,
            pipeline: CachedRenderPipelineId::INVALID,
            entity,
            draw_function,
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }

    fn get_sort_position(&self) -> Option<SortPosition> {
        match self.sorting_info {
            TransparentSortingInfo3d::Sorted { mesh_center, depth_bias } => {
                Some(SortPosition { point: mesh_center, bias: depth_bias })
            }
            TransparentSortingInfo3d::AlwaysOnTop => None,
        }
    }
}

impl TransparentItem for Transparent2d {
    fn new(entity: (Entity, MainEntity), draw_function: DrawFunctionId, point: Vec3) -> Self {
        Self {
            sort_key: FloatOrd(point.z),
            entity,
            pipeline: CachedRenderPipelineId::INVALID,
            draw_function,
            batch_range: 0..1,
            extracted_index: usize::MAX,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }

    fn get_sort_position(&self) -> Option<SortPosition> {
        let point = Vec3::Z * self.sort_key.0;
        point.is_finite().then_some(SortPosition { point, bias: 0.0 })
    }
}

/// Draws one section. An item's main entity is the camera, and the index of its render entity is
/// the section.
struct DrawSection;

impl<P: TransparentItem> Draw<P> for DrawSection {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        _: Entity,
        item: &P,
    ) -> Result<(), DrawError> {
        let state = world.resource::<RenderState>();
        let camera_view =
            state.views.get(&item.main_entity().id()).ok_or(DrawError::ViewEntityNotFound)?;
        state.renderer.draw_section(&camera_view.view, pass.wgpu_pass(), item.entity().index_u32());
        Ok(())
    }
}

pub(super) fn register_draw_function<P: TransparentItem>(functions: Option<Res<DrawFunctions<P>>>) {
    if let Some(functions) = functions {
        functions.write().add(DrawSection);
    }
}

pub(super) fn queue_sections<P: TransparentItem>(
    state: Res<RenderState>,
    functions: If<Res<DrawFunctions<P>>>,
    mut phases: If<ResMut<ViewSortedRenderPhases<P>>>,
    views: Query<&ExtractedView>,
) {
    let function = functions.read().id::<DrawSection>();
    for extracted in &views {
        let camera = extracted.retained_view_entity.main_entity;
        let (Some(camera_view), Some(phase)) =
            (state.views.get(&camera.id()), phases.get_mut(&extracted.retained_view_entity))
        else {
            continue;
        };
        let split_depths = &camera_view.view.dividers;
        for section in camera_view.view.sections() {
            // The midpoint keeps the section in order when the adjacent objects have moved slightly.
            let behind = section.checked_sub(1).map(|index| split_depths[index as usize]);
            let depth = match (behind, split_depths.get(section as usize)) {
                (Some(behind), Some(&in_front)) => behind.midpoint(in_front),
                (Some(behind), None) => behind - OUTER_SECTION_DISTANCE,
                (None, Some(in_front)) => in_front + OUTER_SECTION_DISTANCE,
                (None, None) => -OUTER_SECTION_DISTANCE,
            };
            let point = extracted.world_from_view.transform_point(Vec3::NEG_Z * depth);
            let entity = Entity::from_raw_u32(section).unwrap_or(Entity::PLACEHOLDER);
            phase.add_transient(P::new((entity, camera), function, point));
        }
    }
}

pub(super) fn record_transparent_objects<P: TransparentItem>(
    mut state: ResMut<RenderState>,
    phases: If<Res<ViewSortedRenderPhases<P>>>,
) {
    for (view, phase) in phases.iter() {
        if let Some(camera_view) = state.views.get_mut(&view.main_entity.id()) {
            let bevy_items =
                phase.items.values().filter(|item| item.main_entity() != view.main_entity);
            camera_view.transparent_objects.clear();
            camera_view.transparent_objects.extend(bevy_items.filter_map(P::get_sort_position));
        }
    }
}
