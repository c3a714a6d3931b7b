//! Measures the CPU time that the battle adds to a Bevy frame, with Embra and with other particle
//! libraries, which need the feature `peers`. Prints a Markdown table.
//!
//! Bevy is built for one thread, and is timed on wgpu's `noop` back end. The time includes the schedules, the
//! render world and wgpu's own work, but no driver and no shader. A second run on a real adapter shows
//! that all cases cover about the same pixels.
//!
//! With the argument `frames`, it times [whole frames](whole_frame) on the real adapter instead. With `loading`, it
//! times only [the frames in which effects load](loading).

mod embra_cases;
#[cfg(feature = "peers")]
mod enoki;
#[cfg(feature = "peers")]
mod hanabi;
mod loading;
mod whole_frame;

use std::time::Duration;

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::{
    RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue,
};
use bevy::render::settings::RenderCreation;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::tasks::block_on;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use embra::asset::kernel::hash;

const PLAYS_PER_FRAME: usize = 34;
const WARM_UP_FRAME_COUNT: usize = 120;
const TURN_COUNT: usize = 10;
const FRAMES_PER_TURN: usize = 30;
const TIMESTEP: f32 = 1.0 / 60.0;
/// The particle count and the mean size of each emitter of `hit.fx.toml`.
#[cfg(feature = "peers")]
const EMITTERS: [(u32, f32); 3] = [(14, 0.045), (13, 0.075), (13, 0.3)];
#[cfg(feature = "peers")]
const COLOR_KEYS: [(f32, [f32; 4]); 4] = [
    (0.0, [1.0; 4]),
    (0.2, [1.0, 0.64, 0.2, 1.0]),
    (0.7, [1.0, 0.14, 0.0, 0.8]),
    (1.0, [0.05, 0.0, 0.0, 0.0]),
];
#[cfg(feature = "peers")]
const SIZE_KEYS: [(f32, f32); 4] = [(0.0, 0.4), (0.2, 1.0), (0.7, 0.8), (1.0, 0.0)];

/// Generates pseudorandom positions inside the view.
#[derive(Default)]
struct PositionGenerator {
    seed: u32,
}

impl PositionGenerator {
    fn generate(&mut self) -> Vec3 {
        self.seed += 2;
        let [x, y] =
            [0, 1].map(|axis| hash(self.seed + axis) as f32 / u32::MAX as f32 * 40.0 - 20.0);
        Vec3::new(x, y, 0.0)
    }
}

/// Creates a device that accepts every call and does no work.
fn create_noop_device() -> RenderCreation {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default())).expect("the noop adapter");
    let required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let required_limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 16, ..default() };
    let device_descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..default() };
    let (device, queue) =
        block_on(adapter.request_device(&device_descriptor)).expect("the noop device");
    let info = RenderAdapterInfo::new(adapter.get_info());
    RenderCreation::manual(
        RenderDevice::new(device),
        RenderQueue::new(queue),
        info,
        RenderAdapter::new(adapter),
        RenderInstance::new(instance),
    )
}

struct AppSettings {
    render_creation: RenderCreation,
    has_blocking_loads: bool,
    image_size: UVec2,
    /// The height of the view in meters.
    view_height: f32,
}

impl AppSettings {
    fn new(render_creation: RenderCreation) -> Self {
        let image_size = UVec2::splat(128);
        Self { render_creation, has_blocking_loads: true, image_size, view_height: 50.0 }
    }
}

fn create_app(configure_app: impl FnOnce(&mut App), settings: AppSettings) -> (App, Handle<Image>) {
    let AppSettings { render_creation, has_blocking_loads, image_size, view_height } = settings;
    let mut app = App::new();
    let mut plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            render_creation,
            synchronous_pipeline_compilation: has_blocking_loads,
            ..default()
        })
        .disable::<LogPlugin>()
        .disable::<bevy::winit::WinitPlugin>();
    // A build of the whole workspace has Bevy's `multi_threaded`, with which a frame ends before it is rendered.
    if plugins.contains::<PipelinedRenderingPlugin>() {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }
    app.add_plugins(plugins)
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(TIMESTEP)));
    configure_app(&mut app);
    app.finish();
    app.cleanup();
    let target = app.world_mut().add_asset(Image::new_target_texture(
        image_size.x,
        image_size.y,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: view_height };
    let projection = Projection::from(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_2d()
    });
    app.world_mut().spawn((Camera2d, projection, Msaa::Off, RenderTarget::from(target.clone())));

    (app, target)
}

/// Returns the CPU time that `configure_app` adds to a steady frame. It takes turns with an empty app, and the
/// least disturbed turn of each counts.
fn measure_added_milliseconds(configure_app: fn(&mut App)) -> f64 {
    let create_warm_app = |configure_app: fn(&mut App)| {
        let (mut app, _) = create_app(configure_app, AppSettings::new(create_noop_device()));
        (0..WARM_UP_FRAME_COUNT).for_each(|_| app.update());
        app
    };
    let mut apps = [configure_app, |_| {}].map(create_warm_app);
    let mut best_times = [f64::INFINITY; 2];
    for _ in 0..TURN_COUNT {
        for (app, best_ms) in apps.iter_mut().zip(&mut best_times) {
            let times = (0..FRAMES_PER_TURN).map(|_| measure_frame(app));
            *best_ms = best_ms.min(get_median(times.collect()));
        }
    }
    best_times[0] - best_times[1]
}

/// Runs one frame, and returns its CPU time in milliseconds.
fn measure_frame(app: &mut App) -> f64 {
    let start = cpu_time::ThreadTime::now();
    app.update();
    assert!(app.should_exit().is_none(), "Bevy exited with a rendering error");
    start.elapsed().as_secs_f64() * 1e3
}

fn get_percentile(mut times: Vec<f64>, percent: usize) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() * percent / 100).min(times.len() - 1)]
}

fn get_median(times: Vec<f64>) -> f64 {
    get_percentile(times, 50)
}

/// Returns the fraction of pixels that are not black, in the steady state.
fn measure_coverage(configure_app: fn(&mut App)) -> f32 {
    let (mut app, target) = create_app(configure_app, AppSettings::new(default()));
    (0..65).for_each(|_| app.update());
    capture_coverage(&mut app, target)
}

/// Returns the fraction of pixels that are not black, in the next frame.
fn capture_coverage(app: &mut App, target: Handle<Image>) -> f32 {
    let (sender, receiver) = std::sync::mpsc::channel();
    let send_pixels =
        move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.data.clone()));
    app.world_mut().spawn(Screenshot::image(target)).observe(send_pixels);
    let run_frame = |_| {
        app.update();
        whole_frame::wait_for_gpu(app);
        receiver.try_recv().ok()?
    };
    let pixels =
        (0..100).find_map(run_frame).expect("the screenshot is read back within 100 frames");
    let covered_count = pixels.chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count();
    covered_count as f32 / (pixels.len() / 4) as f32
}

/// The name of a table row, and the function that configures its app.
type Case = (&'static str, fn(&mut App));

fn main() {
    let mut arguments = std::env::args().skip(1);
    match arguments.next().unwrap_or_default().as_str() {
        "frames" => whole_frame::print_table(arguments),
        "loading" => loading::print_table(),
        name_filter => print_cpu_tables(name_filter),
    }
}

/// Prints the cases whose name contains `name_filter`.
fn print_cpu_tables(name_filter: &str) {
    let cases: &[Case] = &[
        ("Embra, one-shots", |app| embra_cases::add_one_shots(app, &[embra_cases::HIT])),
        ("Embra, an entity for each play", embra_cases::add_player_entities),
        #[cfg(feature = "peers")]
        ("bevy_enoki, `OneShot::Despawn`", enoki::add_one_shots),
        #[cfg(feature = "peers")]
        ("bevy_enoki, 102 spawners that move", enoki::add_pooled_spawners),
        #[cfg(feature = "peers")]
        ("bevy_hanabi, 102 spawners that move and reset", hanabi::add_pooled_spawners),
        #[cfg(feature = "peers")]
        ("bevy_hanabi, entities for each play", hanabi::add_one_shots),
    ];
    println!(
        "| The battle in Bevy | ms added to a frame | Of the first | Pixels covered |\n|---|---|---|---|"
    );
    let mut first_added_ms = None;
    for (name, configure_app) in
        cases.iter().copied().filter(|(name, _)| name.contains(name_filter))
    {
        let added_ms = measure_added_milliseconds(configure_app);
        let covered = measure_coverage(configure_app);
        println!(
            "| {name} | {added_ms:.3} | {:.1}× | {:.0}% |",
            added_ms / *first_added_ms.get_or_insert(added_ms),
            covered * 100.0
        );
    }
    embra_cases::print_table(name_filter);
    loading::print_table();
}
