//! Draws particles inside Bevy's render passes.

mod extract;
mod half_resolution;
mod phases;
mod scene;
mod scene_copies;
#[cfg(feature = "pbr")]
mod shadows;
mod state;
mod stateless;

use bevy::core_pipeline::core_2d::{Transparent2d, main_transparent_pass_2d};
use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::camera::extract_cameras;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderStartup, RenderSystems};
use embra_wgpu::{Compute, Renderer};

pub use self::half_resolution::HalfResolutionParticles;
use self::state::RenderState;
use crate::EmbraSystems;
use crate::fx::Embra;

/// Exists in both worlds if the game has asked Bevy for `synchronous_pipeline_compilation`.
#[derive(Resource)]
struct BlockingLoads;

/// Returns whether `app` has a renderer that creates its pipelines outside the frame.
pub(crate) fn has_background_loads(app: &App) -> bool {
    let plugins = app.get_added_plugins::<RenderPlugin>();
    app.get_sub_app(RenderApp).is_some()
        && !plugins.iter().any(|plugin| plugin.synchronous_pipeline_compilation)
}

fn create_renderer(
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    blocking_loads: Option<Res<BlockingLoads>>,
    mut commands: Commands,
) {
    let mut renderer = Renderer::new(device.wgpu_device(), &queue);
    if blocking_loads.is_some() {
        renderer = renderer.with_blocking_loads();
    }
    commands.insert_resource(RenderState { renderer, views: default() });
}

fn attach_gpu(
    mut embra: ResMut<Embra>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    blocking_loads: Option<Res<BlockingLoads>>,
) {
    // Bevy may still be drawing the last frame from the buffers that a simulation step writes.
    let mut compute = Compute::new(device.wgpu_device(), &queue).submitting_in_prepare();
    if blocking_loads.is_some() {
        compute = compute.with_blocking_loads();
    }
    embra.attach_gpu(compute);
}

pub(crate) fn register_systems(app: &mut App) {
    let has_blocking_loads = !has_background_loads(app);
    if has_blocking_loads {
        app.insert_resource(BlockingLoads);
    }
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    if has_blocking_loads {
        render_app.insert_resource(BlockingLoads);
    }
    let startup_systems = (
        create_renderer,
        phases::register_draw_function::<Transparent3d>,
        phases::register_draw_function::<Transparent2d>,
    );
    render_app
        .add_systems(RenderStartup, startup_systems)
        .add_systems(
            ExtractSchedule,
            (extract::prepare_views, stateless::count_split_depths)
                .chain()
                .after(extract_cameras)
                .run_if(resource_exists::<RenderState>),
        )
        .add_systems(
            Render,
            (phases::queue_sections::<Transparent3d>, phases::queue_sections::<Transparent2d>)
                .chain()
                .in_set(RenderSystems::Queue),
        )
        .add_systems(
            Render,
            (
                phases::record_transparent_objects::<Transparent3d>,
                phases::record_transparent_objects::<Transparent2d>,
            )
                .chain()
                .in_set(RenderSystems::PrepareBindGroups),
        )
        .add_systems(
            Core3d,
            (
                scene::copy_depth.after(main_opaque_pass_3d).before(main_transparent_pass_3d),
                (half_resolution::draw_half_resolution, scene::draw_distortion)
                    .chain()
                    .after(main_transparent_pass_3d),
            )
                .in_set(Core3dSystems::MainPass),
        )
        .add_systems(
            Core2d,
            scene::draw_distortion.after(main_transparent_pass_2d).in_set(Core2dSystems::MainPass),
        );
    #[cfg(feature = "pbr")]
    shadows::register_systems(render_app);
    let setup_systems = (
        attach_gpu.run_if(resource_exists_and_changed::<RenderDevice>),
        scene::allow_depth_copies,
        stateless::declare_stateless_drawing,
    );
    app.init_resource::<stateless::SplitDepthCount>();
    app.add_systems(PostUpdate, setup_systems.before(EmbraSystems));
}
