//! Runs Bevy without a window, at a fixed timestep.

use std::time::Duration;

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

/// Returns Bevy's default plugins, without a window and with synchronous pipeline compilation.
pub(crate) fn create_plugins() -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
}

/// Finishes building `app`, and returns an image of `size` for the cameras to render to.
pub(crate) fn finish_app(app: &mut App, size: UVec2, timestep: f32) -> Handle<Image> {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(timestep)));
    app.finish();
    app.cleanup();
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    app.world_mut().resource_mut::<Assets<Image>>().add(image)
}

/// Runs one frame, and then further frames until that frame's image has been read back.
pub(crate) fn capture_frame(app: &mut App, target: &Handle<Image>) -> Image {
    let (sender, receiver) = std::sync::mpsc::channel();
    let send_image =
        move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.clone()));
    app.world_mut().spawn(Screenshot::image(target.clone())).observe(send_image);
    let run_frame = |_| {
        app.update();
        receiver.try_recv().ok()
    };
    (0..1000).find_map(run_frame).expect("the screenshot is read back within 1,000 frames")
}
