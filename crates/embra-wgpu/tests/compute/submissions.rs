//! The wgpu calls of a steady frame.

use embra::{Camera, Effect, Effects};
use embra_wgpu::{Compute, Renderer};
use glam::Vec3;

use crate::api_calls::ApiCalls;
use crate::comparison::{Outliers, assert_particles_match};
use crate::support::{FRAME_SECONDS, GPU, ManagerPair, create_manager, format_effect, run_frames};
use crate::validation::assert_no_validation_errors;

/// Sorted sprites with sorted ribbons as their children.
const TRAILS: &str = "name = 'a'; looping = true; rate = 101; lifetime = 0.1; \
    [[emitter]]; parent = { emitter = 'a', on = 'life' }; rate = 31; lifetime = 0.1; draw.type = 'ribbon'";

/// Returns a manager that plays `effect_count` effects with `keys`, and submits in `prepare`.
fn play_effects(keys: &str, effect_count: usize) -> Effects {
    let mut fx = create_manager(keys, None);
    fx.attach_gpu(Compute::new(&GPU.device, &GPU.queue).submitting_in_prepare());
    for index in 0..effect_count {
        let effect = Effect::parse(&format_effect(keys)).unwrap();
        let effect = fx.add(&format!("copy {index}"), effect).unwrap();
        fx.play(effect).start();
    }
    fx
}

#[test]
fn steady_frame_has_one_pass_and_creates_nothing() {
    let mut fx = play_effects(TRAILS, 4);
    let mut renderer = Renderer::new(&GPU.device, &GPU.queue);
    let mut view = renderer.view(wgpu::TextureFormat::Rgba16Float);
    view.camera = Camera::looking_at(Vec3::Z * 9.0, Vec3::ZERO, 60.0, 1.0);
    let mut run_frame = || {
        let calls = ApiCalls::record(|| {
            fx.update(FRAME_SECONDS, &[]).result().unwrap();
            renderer.prepare(&fx, &mut [&mut view]);
        });
        // Pools are sized by the readback's latency, which this keeps constant.
        fx.wait_for_gpu().result().unwrap();
        calls
    };
    let count_creations = |calls: &ApiCalls| {
        ["Device::create_buffer", "Device::create_bind_group"].map(|call| calls.count_calls(call))
    };
    assert!(!count_creations(&run_frame()).contains(&0));
    (0..20).for_each(|_| drop(run_frame()));
    for _ in 0..10 {
        let calls = run_frame();
        assert_eq!(count_creations(&calls), [0, 0]);
        assert_eq!(calls.count_calls("Queue::submit returned"), 1);
        assert_eq!(calls.count_calls("Finished encoding compute pass"), 1);
        // The effects share 3 and 5 to step. Each has 4 to build strips, and twice 3 to sort.
        assert_eq!(calls.count_calls("ComputePass::dispatch"), 8 + 4 * 10);
    }
    assert_no_validation_errors(&GPU);
}

#[test]
fn steps_of_one_submission_keep_their_order() {
    let keys = "looping = true; rate = 20011; lifetime = 0.3";
    let mut pair = ManagerPair::new(keys, &GPU);
    for fx in pair.as_mut_array() {
        // Each update has three or four steps, between which the pool grows.
        fx.settings.fixed_step = Some(0.005);
        fx.play("a").seed(1).start();
        run_frames(fx, 6);
    }
    assert_particles_match(&mut pair, Outliers::None, "with fixed steps");
}

/// Returns the keys of one of many effects that have the same structure, and different values and pool sizes.
fn format_variation(index: usize) -> String {
    let rate = 53 + index % 7 * 601;
    let size = 0.1 + index as f32 * 0.01;
    format!(
        "name = 'a'; looping = true; rate = {rate}; lifetime = 0.21; size = {size}; \
        module = [{{ type = 'size_over_life', scale = {{ curve = [[0, 0.3], [1, {size}]] }} }}]; \
        [[emitter]]; parent = {{ emitter = 'a', on = 'death' }}; bursts = [{{ count = 2 }}]; lifetime = 0.05"
    )
}

#[test]
fn pools_that_share_dispatches_match_the_cpu() {
    // This exceeds the pools of one dispatch.
    const EFFECT_COUNT: usize = 140;
    let mut pair = ManagerPair::new(TRAILS, &GPU);
    for fx in pair.as_mut_array() {
        let play_variation = |fx: &mut Effects, index: usize| {
            let effect = Effect::parse(&format_effect(&format_variation(index))).unwrap();
            let effect = fx.add(&format!("variation {index}"), effect).unwrap();
            fx.play(effect).seed(index as u32).at(Vec3::X * index as f32 * 0.1).start();
        };
        (0..EFFECT_COUNT).for_each(|index| play_variation(fx, index));
        run_frames(fx, 14);
        // The new pools reuse the ranges of the unloaded ones.
        for index in (0..EFFECT_COUNT).step_by(3) {
            fx.unload(format!("variation {index}").as_str()).result().unwrap();
        }
        run_frames(fx, 2);
        (EFFECT_COUNT..EFFECT_COUNT + 20).for_each(|index| play_variation(fx, index));
        run_frames(fx, 14);
    }
    assert_particles_match(&mut pair, Outliers::None, "after unloading");

    Compute::of(&pair.gpu).unwrap().take_stats();
    run_frames(&mut pair.gpu, 1);
    let dispatch_count = Compute::of(&pair.gpu).unwrap().take_stats().dispatch_count;
    // Separate steps would take 8 for each of the 113 effects.
    assert!(dispatch_count < 113, "{dispatch_count} dispatches");
    assert_no_validation_errors(&GPU);
}
