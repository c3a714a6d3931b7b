//! Background loads, which include an effect's pipelines and textures.

use std::sync::Arc;
use std::time::{Duration, Instant};

use embra::{Camera, Effect, EffectId, Effects, Event, InstanceStatus, LoadBudget};
use embra_wgpu::{Compute, Renderer, View};
use glam::Vec3;
use wgpu::TextureFormat::{Rgba8Unorm, Rgba16Float};

use crate::api_calls::ApiCalls;
use crate::support::{FRAME_SECONDS, GPU, format_effect};
use crate::validation::assert_no_validation_errors;

const TIMEOUT: Duration = Duration::from_secs(120);
/// Needs two render pipelines and two textures.
const TWO_MATERIALS: &str = "looping = true; rate = 500; \
    [[emitter]]; looping = true; rate = 500; draw.blend = 'additive'; draw.texture = 'builtin:square'";

fn parse_effect(keys: &str) -> Arc<Effect> {
    Effect::parse(&format_effect(keys)).unwrap().into()
}

/// A host that has drawn one frame.
struct Game {
    fx: Effects,
    id: EffectId,
    renderer: Renderer,
    view: View,
}

impl Game {
    fn new(has_threads: bool) -> Self {
        Self::with_renderer(has_threads, Renderer::new(&GPU.device, &GPU.queue))
    }

    fn with_renderer(has_threads: bool, mut renderer: Renderer) -> Self {
        let mut fx = Effects::with_host_loader();
        fx.settings.threads = has_threads;
        fx.attach_gpu(Compute::new(&GPU.device, &GPU.queue));
        let mut view = renderer.view(Rgba16Float);
        view.camera = Camera::looking_at(Vec3::Z * 9.0, Vec3::ZERO, 60.0, 1.0);
        let mut game = Self { id: fx.declare("a").unwrap(), fx, renderer, view };
        game.run_frame();
        game
    }

    fn provide_effect(&mut self, keys: &str) {
        self.fx.provide(self.id, Ok(parse_effect(keys))).result().unwrap();
    }

    fn run_frame(&mut self) -> ApiCalls {
        ApiCalls::record(|| {
            self.fx.update(FRAME_SECONDS, &[]).result().unwrap();
            self.renderer.prepare(&self.fx, &mut [&mut self.view]);
        })
    }

    /// Returns the calls of each frame, up to the one that reports the load.
    fn run_until_loaded(&mut self) -> Vec<ApiCalls> {
        let start = Instant::now();
        let mut frames = vec![self.run_frame()];
        while !self.fx.events().contains(&Event::Loaded(self.id)) {
            assert!(start.elapsed() < TIMEOUT, "timed out waiting for the load");
            std::thread::sleep(Duration::from_millis(1));
            frames.push(self.run_frame());
        }
        frames
    }
}

#[test]
fn background_load_creates_no_resource_in_a_frame() {
    let mut game = Game::new(true);
    let handle = game.fx.play(game.id).start();
    let keys = format!("backend = 'gpu'; {TWO_MATERIALS}");
    let mut frames = vec![ApiCalls::record(|| game.provide_effect(&keys))];
    assert_eq!(game.fx.explain(handle), InstanceStatus::Loading);
    assert!(game.fx.is_loading());

    frames.extend(game.run_until_loaded());
    assert_eq!(game.view.get_draw_call_count(), 2);
    assert_eq!(game.renderer.get_created_pipeline_count(), 2);
    assert!(game.fx.batches().any(|batch| batch.on_device.is_some()));
    for calls in frames {
        assert_eq!(calls.count_pipelines() + calls.count_calls("Device::create_texture("), 0);
    }
    assert_no_validation_errors(&GPU);
}

#[test]
fn load_without_threads_creates_one_pipeline_in_each_frame() {
    let mut game = Game::new(false);
    game.fx.play(game.id).start();
    game.provide_effect(TWO_MATERIALS);
    let counts: Vec<_> = game.run_until_loaded().iter().map(ApiCalls::count_pipelines).collect();
    assert!(counts.iter().sum::<usize>() == 2 && !counts.contains(&2), "{counts:?}");
    assert_eq!(game.view.get_draw_call_count(), 2);
}

#[test]
fn previous_version_is_drawn_until_the_reload_is_ready() {
    let mut game = Game::new(false);
    game.fx.add("a", parse_effect("looping = true; rate = 500; draw.blend = 'multiply'")).unwrap();
    game.fx.play(game.id).start();
    game.run_frame();
    game.provide_effect(TWO_MATERIALS);
    game.run_frame();
    assert_eq!(game.view.get_draw_call_count(), 1);
    game.run_until_loaded();
    assert_eq!(game.view.get_draw_call_count(), 2);
}

#[test]
fn blocking_calls_complete_a_load_and_unload_cancels_it() {
    let mut game = Game::new(false);
    game.provide_effect(TWO_MATERIALS);
    game.fx.unload(game.id).result().unwrap();
    (0..9).for_each(|_| drop(game.run_frame()));
    assert!(game.fx.effect(game.id).is_none() && !game.fx.is_loading());

    game.provide_effect(TWO_MATERIALS);
    game.fx.finish_loading().result().unwrap();
    assert_eq!(game.renderer.get_created_pipeline_count(), 2);
    game.provide_effect("rate = 9; draw.blend = 'multiply'");
    game.fx.load(game.id).unwrap();
    assert_eq!(game.fx.effect(game.id).unwrap().emitters().len(), 1);
}

#[test]
fn load_waits_for_no_dropped_or_blocking_renderer() {
    let blocking_renderer = Renderer::new(&GPU.device, &GPU.queue).with_blocking_loads();
    let mut game = Game::with_renderer(false, blocking_renderer);
    game.provide_effect(TWO_MATERIALS);
    assert!(!game.fx.is_loading());

    let mut game = Game::new(false);
    game.provide_effect(TWO_MATERIALS);
    drop(game.renderer);
    game.fx.update(0.0, &[]);
    assert!(game.fx.effect(game.id).is_some());
}

#[test]
fn polled_effect_is_added_without_compiling() {
    let mut game = Game::new(false);
    let effect = parse_effect(TWO_MATERIALS);
    let mut poll_count = 1;
    while !game.fx.poll_resources(&effect, &mut LoadBudget::for_frame(false)) {
        poll_count += 1;
    }
    assert!(poll_count > 1);
    game.fx.add("a", effect).unwrap();
    game.fx.play(game.id).start();
    assert_eq!(game.run_frame().count_pipelines(), 0);
    assert_eq!(game.view.get_draw_call_count(), 2);
}

#[test]
fn new_target_waits_only_for_the_pipelines_that_it_draws() {
    let mut game = Game::new(true);
    game.fx.add("a", parse_effect(TWO_MATERIALS)).unwrap();
    assert_eq!(game.run_frame().count_pipelines(), 2);
    let camera = game.view.camera;
    game.view = game.renderer.view(Rgba8Unorm);
    game.view.camera = camera;
    assert_eq!(game.run_frame().count_pipelines(), 0);
    game.fx.play(game.id).start();
    game.run_frame();
    assert_eq!(game.view.get_draw_call_count(), 2);
}
