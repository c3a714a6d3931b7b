//! Draws opaque and cutout meshes into Bevy's shadow maps, and gives each camera the sun's shadow map.

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::entity::EntityHashMap;
use bevy::pbr::{
    CORE_3D_SHADOW_MAP_FORMAT, ExtractedDirectionalLight, LATE_SHADOW_PASS, LightEntity,
    ShadowView, ViewLightEntities, ViewShadowBindings, per_view_shadow_pass, shared_shadow_pass,
};
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;
use bevy::render::{Render, RenderSystems};
use embra_wgpu::{Depth, ShadowCascade, SunShadows};

use super::state::RenderState;
use crate::owners::mask;

const SHADOW_DEPTH: Depth =
    Depth { format: CORE_3D_SHADOW_MAP_FORMAT, reversed: true, writable: true };

/// Embra's view of each of Bevy's shadow views, by the latter's entity in the render world.
#[derive(Resource, Default)]
struct ShadowViews(EntityHashMap<embra_wgpu::ShadowView>);

fn convert_view(view: &ExtractedView) -> embra::Camera {
    embra::Camera::new(view.world_from_view.affine().inverse().into(), view.clip_from_view)
}

fn prepare_shadow_views(
    mut state: ResMut<RenderState>,
    mut shadow_views: ResMut<ShadowViews>,
    light_views: Query<(Entity, &ExtractedView, Option<&RenderLayers>), With<ShadowView>>,
) {
    let RenderState { renderer, views } = &mut *state;
    shadow_views.0.retain(|&entity, _| light_views.contains(entity));
    // The cameras share the shadow maps of point and spot lights.
    let default_viewer =
        views.iter().min_by_key(|&(&entity, camera_view)| (!camera_view.is_3d, entity));
    let Some((_, default_viewer)) = default_viewer else { return };
    for (entity, light_view, layers) in &light_views {
        let camera = light_view.retained_view_entity.auxiliary_entity;
        let viewer = camera.and_then(|camera| views.get(&camera.id())).unwrap_or(default_viewer);
        let light = convert_view(light_view).with_mask(layers.map_or(1, mask));
        let shadow_view = shadow_views
            .0
            .entry(entity)
            .or_insert_with(|| renderer.create_shadow_view(SHADOW_DEPTH));
        if renderer.has_shadow_casters() {
            shadow_view.set_cameras(&light, &viewer.view.camera);
        }
    }
}

fn bind_sun_shadows(
    mut state: ResMut<RenderState>,
    cameras: Query<(&MainEntity, &ViewLightEntities, &ViewShadowBindings)>,
    light_views: Query<(&ExtractedView, &LightEntity)>,
    lights: Query<&ExtractedDirectionalLight>,
    mut shadows: Local<SunShadows>,
) {
    for (camera, light_entities, bindings) in &cameras {
        let Some(camera_view) = state.views.get_mut(&camera.id()) else { continue };
        if !camera_view.target.receives_shadows {
            continue;
        }
        shadows.cascades.clear();
        // Bevy assigns the layers in the order of these entities.
        for (layer, &entity) in (0..).zip(&light_entities.lights) {
            if let Ok((view, &LightEntity::Directional { light_entity, cascade_index })) =
                light_views.get(entity)
                && Some(view.retained_view_entity.main_entity.id()) == camera_view.sun
                && let Ok(light) = lights.get(light_entity)
                && let Some(&far_distance) = light.cascade_shadow_config.bounds.get(cascade_index)
                && let Some(clip_from_world) = view.clip_from_world
            {
                let texel_size = 2.0 / (view.clip_from_view.x_axis.x * view.viewport.z as f32);
                let normal_bias = light.shadow_normal_bias * texel_size;
                shadows.cascades.push(ShadowCascade {
                    clip_from_world,
                    far_distance,
                    normal_bias,
                    layer,
                });
                shadows.depth_bias = light.shadow_depth_bias;
                shadows.overlap = light.cascade_shadow_config.overlap_proportion;
            }
        }
        camera_view.view.set_sun_shadows(&bindings.directional_light_depth_texture, &shadows);
    }
}

/// Runs for a camera, which has its cascades, and for each shadow view of a point or spot light.
fn draw_shadows(
    view: ViewQuery<(Entity, Option<&ViewLightEntities>)>,
    light_views: Query<&ShadowView>,
    state: Res<RenderState>,
    shadow_views: Res<ShadowViews>,
    mut context: RenderContext,
) {
    let (entity, cascades) = view.into_inner();
    for entity in cascades.map_or(&[entity][..], |cascades| &cascades.lights) {
        if let Some(shadow_view) = shadow_views.0.get(entity)
            && state.renderer.has_shadow_draws(shadow_view)
            && let Ok(ShadowView { depth_attachment, .. }) = light_views.get(*entity)
        {
            let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
                label: Some("embra shadows"),
                depth_stencil_attachment: Some(
                    depth_attachment.get_attachment(wgpu::StoreOp::Store),
                ),
                ..default()
            });
            state.renderer.draw_shadows(shadow_view, pass.wgpu_pass());
        }
    }
}

pub(super) fn register_systems(render_app: &mut SubApp) {
    let draw_system = draw_shadows
        .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
        .after(shared_shadow_pass::<LATE_SHADOW_PASS>)
        .before(Core3dSystems::MainPass);
    render_app
        .init_resource::<ShadowViews>()
        .add_systems(
            Render,
            (prepare_shadow_views, bind_sun_shadows)
                .chain()
                .in_set(RenderSystems::PrepareBindGroups),
        )
        .add_systems(Core3d, draw_system);
}
