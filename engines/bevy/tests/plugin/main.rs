//! Tests the plugin in a headless Bevy app, by checking rendered pixels. Requires a Vulkan driver.

#[cfg(feature = "compiler")]
mod assets;
mod entities;
#[cfg(feature = "pbr")]
mod fog_and_shadows;
#[path = "../../examples/arena/headless.rs"]
mod headless;
mod images;
mod packs;
#[cfg(feature = "compiler")]
mod skills;

use std::time::{Duration, Instant};

use bevy::app::PluginGroupBuilder;
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::ecs::system::RunSystemOnce;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_embra::Embra;
use bevy_embra::embra::{self, Backend, Event};
use bevy_embra::prelude::*;

const IMAGE_SIZE: u32 = 64;
const TIMESTEP: f32 = 0.02;
const BLACK: [f32; 3] = [0.0; 3];
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// Returns an effect file with one red square in local space. `keys` override or add to its keys.
fn format_square_effect(keys: &str) -> String {
    let default_keys = "bursts = [{ count = 1 }]; speed = 0; size = 0.5; lifetime = 1000; space = 'local'; color = '#f00'; draw.texture = 'builtin:square'";
    let is_replaced =
        |line: &&str| keys.split("; ").any(|key| key.split(' ').next() == line.split(' ').next());
    let lines: Vec<_> = default_keys
        .split("; ")
        .filter(|line| !is_replaced(line))
        .chain(keys.split("; "))
        .collect();
    format!("version = 1\nparams.power = 0.5\n[[emitter]]\n{}\n", lines.join("\n"))
}

#[derive(Resource, Default)]
struct MessageLog(Vec<EffectMessage>);

struct TestApp {
    app: App,
    target: Handle<Image>,
    asset_directory: tempfile::TempDir,
}

/// A captured frame. Positions run from -1 to 1, and colors are read as linear.
struct CapturedFrame(Image);

impl CapturedFrame {
    fn get_pixel(&self, [x, y]: [f32; 2]) -> Vec3 {
        let [x, y] = [x, -y].map(|value| ((value + 1.0) * IMAGE_SIZE as f32 / 2.0) as u32);
        self.0.get_color_at(x, y).unwrap().to_linear().to_vec3()
    }

    #[track_caller]
    fn assert_pixel(&self, position: [f32; 2], expected: [f32; 3]) -> &Self {
        assert!(
            self.get_pixel(position).abs_diff_eq(expected.into(), 0.03),
            "{} at {position:?}, not {expected:?}",
            self.get_pixel(position)
        );
        self
    }
}

impl TestApp {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let mut game = Self::with_plugins(files, headless::create_plugins().disable::<LogPlugin>());
        game.target = headless::finish_app(&mut game.app, UVec2::splat(IMAGE_SIZE), TIMESTEP);
        game
    }

    /// Creates an app that has no renderer, and so starts much faster.
    fn without_renderer(files: &[(&str, &[u8])]) -> Self {
        let plugins = MinimalPlugins.build().add(AssetPlugin::default()).add(TransformPlugin);
        let mut game = Self::with_plugins(files, plugins);
        let timestep = Duration::from_secs_f32(TIMESTEP);
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(timestep));
        game
    }

    fn with_plugins(files: &[(&str, &[u8])], plugins: PluginGroupBuilder) -> Self {
        let asset_directory = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = asset_directory.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        let assets =
            AssetPlugin { file_path: asset_directory.path().to_str().unwrap().into(), ..default() };
        let record_messages = |mut messages: MessageReader<EffectMessage>,
                               mut log: ResMut<MessageLog>| {
            log.0.extend(messages.read().cloned())
        };
        let mut app = App::new();
        app.add_plugins((plugins.set(assets), EmbraPlugin))
            .insert_resource(ClearColor(Color::BLACK))
            .init_resource::<MessageLog>()
            .add_systems(Last, record_messages);
        Self { app, target: default(), asset_directory }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn get_entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    /// Spawns an orthographic camera that sees from -1 to 1, without tone mapping.
    fn spawn_camera(&mut self, kind: impl Bundle) -> Entity {
        let scaling_mode = ScalingMode::Fixed { width: 2.0, height: 2.0 };
        let projection = Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        });
        let components =
            (Tonemapping::None, DebandDither::Disabled, Transform::from_xyz(0.0, 0.0, 5.0));
        self.spawn((kind, projection, components, RenderTarget::from(self.target.clone())))
    }

    fn add_effect(&mut self, keys: &str) -> Handle<EffectAsset> {
        self.app.world_mut().add_asset(EffectAsset(
            embra::Effect::parse(&format_square_effect(keys)).unwrap().into(),
        ))
    }

    fn spawn_player(&mut self, keys: &str, position: [f32; 3]) -> Entity {
        let effect = self.add_effect(keys);
        self.spawn((EffectPlayer::new(effect), Transform::from_translation(position.into())))
    }

    fn spawn_wall(&mut self, material: StandardMaterial, position: [f32; 3], size: Vec2) -> Entity {
        let world = self.app.world_mut();
        let parts = (
            Mesh3d(world.add_asset(Rectangle::from_size(size))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(material)),
        );
        self.spawn((parts, Transform::from_translation(position.into())))
    }

    fn run_with_fx<T: 'static>(
        &mut self,
        action: impl Fn(&mut Fx) -> T + Send + Sync + 'static,
    ) -> T {
        self.app.world_mut().run_system_once(move |mut fx: Fx| action(&mut fx)).unwrap()
    }

    fn get_embra(&mut self) -> Mut<'_, Embra> {
        self.app.world_mut().resource_mut()
    }

    fn get_messages(&self) -> &[EffectMessage] {
        &self.app.world().resource::<MessageLog>().0
    }

    fn get_errors(&self) -> Vec<embra::Error> {
        let get_error = |message: &EffectMessage| match &message.event {
            Event::Error(error) => Some(error.clone()),
            _ => None,
        };
        self.get_messages().iter().filter_map(get_error).collect()
    }

    fn run_frames(&mut self, frame_count: u32) {
        (0..frame_count).for_each(|_| self.app.update());
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "timed out, with the messages {:?}",
                self.get_messages()
            );
            self.app.update();
        }
    }

    /// Replaces the file at `path` in one step, so that no reload reads part of it.
    fn replace_file(&self, path: &str, bytes: &[u8]) {
        let temporary_path = self.asset_directory.path().join("temporary");
        std::fs::write(&temporary_path, bytes).unwrap();
        std::fs::rename(temporary_path, self.asset_directory.path().join(path)).unwrap();
    }

    #[track_caller]
    fn wait_for_asset<A: Asset>(&mut self, handle: &Handle<A>) {
        self.run_until(|game| game.get_server().is_loaded_with_dependencies(handle));
    }

    fn get_server(&self) -> &AssetServer {
        self.app.world().resource()
    }

    /// Captures the next frame.
    fn capture_next_frame(&mut self) -> CapturedFrame {
        CapturedFrame(headless::capture_frame(&mut self.app, &self.target))
    }

    /// Captures a frame after Bevy's meshes and materials are ready.
    fn capture_settled_frame(&mut self) -> CapturedFrame {
        self.run_frames(8);
        self.capture_next_frame()
    }
}

fn create_unlit_material(color: LinearRgba) -> StandardMaterial {
    StandardMaterial { unlit: true, ..Color::from(color).into() }
}
