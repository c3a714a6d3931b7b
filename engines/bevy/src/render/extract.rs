//! Uploads the frame's draw data directly from the manager, once for all cameras.

use bevy::camera::Exposure;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::core_3d::{CORE_3D_DEPTH_FORMAT, DEPTH_PREPASS_TEXTURE_SUPPORTED};
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::camera::CameraMainPassTextureFormats;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::RenderEntity;
use embra_wgpu::{Depth, HalfResolutionPass, Target};

use super::half_resolution::HalfResolutionParticles;
use super::state::{CameraView, RenderState, SortPosition};
use crate::fx::Embra;
use crate::lights::SceneLights;
use crate::update::convert_camera;

#[derive(QueryData)]
pub(super) struct CameraQuery {
    entity: Entity,
    render_entity: RenderEntity,
    camera: &'static Camera,
    transform: &'static GlobalTransform,
    msaa: &'static Msaa,
    is_3d: Has<Camera3d>,
    has_half_resolution: Has<HalfResolutionParticles>,
    layers: Option<&'static RenderLayers>,
    exposure: Option<&'static Exposure>,
    ambient: Option<&'static AmbientLight>,
}

#[allow(clippy::too_many_arguments, reason = "these are the system's parameters")]
pub(super) fn prepare_views(
    mut state: ResMut<RenderState>,
    embra: Extract<Res<Embra>>,
    cameras: Extract<Query<CameraQuery>>,
    lights: Extract<SceneLights>,
    #[cfg(feature = "pbr")] fogs: Extract<Query<&bevy::pbr::DistanceFog, With<Camera3d>>>,
    formats: If<Res<CameraMainPassTextureFormats>>,
    device: If<Res<RenderDevice>>,
    queue: If<Res<RenderQueue>>,
) {
    let RenderState { renderer, views } = &mut *state;
    let mut previous_views = std::mem::take(views);
    // WebGL2, which has no depth texture, does not store Bevy's cascades in an array either.
    let can_receive_shadows = cfg!(feature = "pbr") && DEPTH_PREPASS_TEXTURE_SUPPORTED;
    let sun = lights.find_sun().filter(|sun| can_receive_shadows && sun.light.shadow_maps_enabled);
    for item in cameras.iter().filter(|item| item.camera.is_active) {
        let Some(&color) = formats.get(&item.render_entity) else { continue };
        let samples = item.msaa.samples();
        let has_depth = item.is_3d && DEPTH_PREPASS_TEXTURE_SUPPORTED;
        let target = Target {
            depth: Some(Depth { format: CORE_3D_DEPTH_FORMAT, reversed: true, writable: true }),
            samples,
            reads_multisampled_depth: has_depth && samples > 1,
            #[cfg(feature = "pbr")]
            has_fog: fogs.contains(item.entity),
            receives_shadows: item.is_3d && sun.is_some(),
            ..color.into()
        };
        let reused_view =
            previous_views.remove(&item.entity).filter(|camera_view| camera_view.target == target);
        let mut camera_view = reused_view.unwrap_or_else(|| CameraView {
            view: renderer.view(target),
            half_pass: None,
            target,
            is_3d: item.is_3d,
            sun: None,
            copies: default(),
            transparent_objects: default(),
        });

        camera_view.sun = sun.as_ref().map(|sun| sun.entity);
        let view = &mut camera_view.view;
        camera_view.copies.resize_for_camera(&device, item.camera, target, has_depth, view);
        view.camera = convert_camera(item.camera, item.transform, item.layers);
        let get_depth = |object: &SortPosition| {
            -view.camera.view.transform_point3(object.point).z - object.bias
        };
        view.dividers = camera_view.transparent_objects.iter().map(get_depth).collect();
        view.dividers.sort_by(|a, b| b.total_cmp(a));
        view.dividers.dedup();
        if item.is_3d {
            lights.write_lighting(
                &mut view.lighting,
                item.ambient,
                item.exposure.copied().unwrap_or_default(),
            );
        }
        #[cfg(feature = "pbr")]
        if let Ok(fog) = fogs.get(item.entity) {
            view.fog = crate::fog::convert_fog(fog, &view.lighting);
        }
        if item.has_half_resolution && has_depth {
            let create_pass =
                || HalfResolutionPass::new(device.wgpu_device(), &queue, renderer, target);
            camera_view.half_pass.get_or_insert_with(create_pass).split_view(view);
        } else if camera_view.half_pass.take().is_some() {
            view.phases = embra::Phase::ALL;
        }
        views.insert(item.entity, camera_view);
    }
    let mut prepared_views = Vec::new();
    for CameraView { view, half_pass, .. } in views.values_mut() {
        prepared_views.push(view);
        prepared_views.extend(half_pass.as_mut().map(|pass| &mut pass.view));
    }
    renderer.prepare(&embra, &mut prepared_views);
}
