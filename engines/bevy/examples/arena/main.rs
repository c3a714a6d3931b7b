//! Two crowds fight with skills from a cue file. Space toggles slow motion, and the up and down arrows
//! change the size of the crowd.

mod fight;
mod figure;
mod ground;
mod headless;
mod signals;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_embra::Embra;
use bevy_embra::prelude::*;
use clap::Parser;

use fight::{Crowd, Fighter};
use signals::RestTransform;

/// The duration of a frame without a window, in seconds.
const HEADLESS_TIMESTEP: f32 = 1.0 / 30.0;
const LOAD_TIMEOUT: Duration = Duration::from_secs(120);

/// Two crowds fight with skills from a cue file.
#[derive(Parser)]
struct Options {
    /// The number of fighters
    #[arg(long, default_value_t = 20)]
    fighters: u32,
    /// Open no window, and save frames in this directory
    #[arg(long, value_name = "DIRECTORY")]
    save: Option<PathBuf>,
    /// The number of seconds to run with --save
    #[arg(long, default_value_t = 8)]
    seconds: u32,
    /// The number of frames to save in each second
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=6))]
    rate: u32,
}

fn create_app(plugins: bevy::app::PluginGroupBuilder, fighters: u32) -> App {
    let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena/assets").into();
    let mut app = App::new();
    app.add_plugins((
        plugins.set(AssetPlugin { file_path, ..default() }),
        EmbraPlugin,
        fight::plugin,
        signals::plugin,
    ))
    .init_resource::<figure::Figures>()
    .insert_resource(Crowd(fighters))
    .insert_resource(ClearColor(Color::srgb(0.03, 0.035, 0.06)))
    .add_systems(Startup, (spawn_scene, ground::spawn_patches))
    .add_systems(Update, (handle_input, update_stats_text));
    app
}

fn create_camera() -> impl Bundle {
    let transform =
        Transform::from_xyz(0.5, 8.0, 12.5).looking_at(Vec3::new(0.0, 0.2, 0.6), Vec3::Y);
    let transforms = (transform, RestTransform(transform));
    (Camera3d::default(), Bloom::NATURAL, Tonemapping::AcesFitted, IsDefaultUiCamera, transforms)
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let stone = materials
        .add(StandardMaterial { perceptual_roughness: 0.9, ..Color::srgb(0.3, 0.29, 0.3).into() });
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(80.0)))),
        MeshMaterial3d(stone.clone()),
    ));
    let pillar = meshes.add(Cylinder::new(0.45, 2.0));
    for pillar_index in 0..10 {
        let position = Quat::from_rotation_y(pillar_index as f32 * 36_f32.to_radians())
            * Vec3::new(11.0, 1.0, 0.0);
        commands.spawn((
            Mesh3d(pillar.clone()),
            MeshMaterial3d(stone.clone()),
            Transform::from_translation(position * Vec3::new(1.0, 1.0, 0.9)),
            children![(
                EffectPlayer::new("builtin:fire").with("power", 0.8),
                Transform::from_xyz(0.0, 1.0, 0.0)
            )],
        ));
    }
    let moon = DirectionalLight {
        color: Color::srgb(0.75, 0.82, 1.0),
        illuminance: 2500.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((moon, Transform::from_xyz(-4.0, 8.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((
        Text::default(),
        TextFont::from_font_size(15.0),
        Node { margin: UiRect::all(px(12)), ..default() },
    ));
}

fn handle_input(
    keys: Res<ButtonInput<KeyCode>>,
    mut time: ResMut<Time<Virtual>>,
    mut crowd: ResMut<Crowd>,
) {
    if keys.just_pressed(KeyCode::Space) {
        let speed = if time.relative_speed() < 1.0 { 1.0 } else { 0.15 };
        time.set_relative_speed(speed);
    }
    if keys.just_pressed(KeyCode::ArrowUp) {
        crowd.0 = (crowd.0 * 2).min(640);
    }
    if keys.just_pressed(KeyCode::ArrowDown) {
        crowd.0 = (crowd.0 / 2).max(4);
    }
}

fn update_stats_text(embra: Res<Embra>, fighters: Query<&Fighter>, mut text: Single<&mut Text>) {
    let stats = embra.stats();
    text.0 = format!(
        "{} fighters  {} effects  {} particles  {} lights  {} KiB\nSpace: slow motion   Up, down: crowd",
        fighters.count(),
        stats.instances,
        stats.particles,
        embra.lights().len(),
        stats.bytes >> 10,
    );
}

/// The number of coming frames that a camera draws. Drawing is slow without a GPU.
#[derive(Component)]
struct FramesToDraw(u32);

fn activate_camera(camera: Single<(&mut Camera, &mut FramesToDraw)>) {
    let (mut camera, mut frames) = camera.into_inner();
    camera.is_active = frames.0 > 0;
    frames.0 = frames.0.saturating_sub(1);
}

/// An arena without a window.
struct HeadlessArena {
    app: App,
    camera: Entity,
    target: Handle<Image>,
    /// The elapsed time at which the fighters spawned.
    start_time: Duration,
}

impl HeadlessArena {
    /// Creates an arena that renders to an image of `size`, and runs it until the fighters have spawned.
    fn new(fighters: u32, size: UVec2) -> Result<Self> {
        let mut app = create_app(headless::create_plugins(), fighters);
        app.add_systems(First, activate_camera);
        let target = headless::finish_app(&mut app, size, HEADLESS_TIMESTEP);
        let camera = (create_camera(), RenderTarget::from(target.clone()), FramesToDraw(0));
        let camera = app.world_mut().spawn(camera).id();
        let mut arena = Self { app, camera, target, start_time: Duration::ZERO };
        let start = Instant::now();
        while !arena.app.world_mut().run_system_cached(fight::are_cues_loaded)? {
            if start.elapsed() > LOAD_TIMEOUT {
                return Err(format!("the cue files did not load within {LOAD_TIMEOUT:?}").into());
            }
            arena.run_frame()?;
        }
        arena.start_time = arena.app.world().resource::<Time>().elapsed();
        Ok(arena)
    }

    /// Returns the seconds since the fighters spawned.
    fn get_time(&self) -> f32 {
        (self.app.world().resource::<Time>().elapsed() - self.start_time).as_secs_f32()
    }

    fn run_frame(&mut self) -> Result {
        self.app.update();
        Ok(self.app.world_mut().resource_mut::<Embra>().finish_loading().result()?)
    }

    /// Runs until `seconds` after the fighters spawned, and returns an image of that frame.
    fn capture_at(&mut self, seconds: f32) -> Result<Image> {
        while self.get_time() + 2.5 * HEADLESS_TIMESTEP < seconds {
            self.run_frame()?;
        }
        // Bevy prepares a view's meshes and lights in the frame before the captured one.
        self.app.world_mut().entity_mut(self.camera).insert(FramesToDraw(2));
        self.run_frame()?;
        Ok(headless::capture_frame(&mut self.app, &self.target))
    }
}

fn main() -> Result {
    let Options { fighters, save, seconds, rate } = Options::parse();
    let Some(output_directory) = save else {
        let mut app = create_app(DefaultPlugins.build(), fighters);
        app.world_mut().spawn(create_camera());
        app.run();
        return Ok(());
    };
    std::fs::create_dir_all(&output_directory)?;
    let mut arena = HeadlessArena::new(fighters, UVec2::new(1280, 720))?;
    for image_number in 1..=seconds * rate {
        let image = arena.capture_at(image_number as f32 / rate as f32)?.try_into_dynamic()?;
        image.to_rgb8().save(output_directory.join(format!("{image_number:02}.png")))?;
    }
    Ok(())
}

#[test]
fn fight_plays_skills_and_presents_signals() -> Result {
    use bevy_embra::embra::Event;

    let mut arena = HeadlessArena::new(20, UVec2::new(160, 90))?;
    let mut cursor = bevy::ecs::message::MessageCursor::<EffectMessage>::default();
    let mut has_hit_stop = false;
    let mut has_camera_shake = false;
    while arena.get_time() < 4.0 {
        arena.run_frame()?;
        let world = arena.app.world_mut();
        has_hit_stop |= world.query::<&EffectTime>().iter(world).any(|time| time.scale == 0.0);
        let (transform, rest) = world.query::<(&Transform, &RestTransform)>().single(world)?;
        has_camera_shake |= transform.translation.distance(rest.0.translation) > 0.05;
        for EffectMessage { event, .. } in cursor.read(world.resource()) {
            assert!(!matches!(event, Event::Error(_) | Event::Warning(_)), "{event:?}");
        }
    }
    assert!(has_hit_stop && has_camera_shake, "{has_hit_stop}, {has_camera_shake}");
    arena.capture_at(4.0)?;
    let effects = arena.app.world().resource::<Embra>().effect_stats();
    let played: Vec<_> =
        effects.filter(|effect| effect.stats.plays > 0).map(|effect| effect.name).collect();
    for expected in ["fireball", "rainbow", "chain_lightning", "boulder", "water_splash", "shield"]
    {
        assert!(played.iter().any(|name| name.contains(expected)), "no {expected} in {played:?}");
    }
    Ok(())
}
