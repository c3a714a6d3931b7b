//! Buffers that grow, split into shards and shrink, while the CPU never waits for the GPU.

use embra::effect::kernel::hash;
use embra::{Camera, Effect, Effects, Event, Handle};
use embra_wgpu::Compute;
use glam::Vec3;

use crate::comparison::{Outliers, assert_particles_match};
use crate::support::{
    FRAME_SECONDS, GPU, ManagerPair, create_manager, open_gpu, read_sprites, run_frames,
};
use crate::validation::assert_no_validation_errors;

const PARENT_AND_CHILD: &str = "name = 'a'; looping = true; rate = '2003 * power'; lifetime = { min = 0.2, max = 0.4 }; module = ['gravity']; \
    [[emitter]]; parent = { emitter = 'a' }; bursts = [{ count = 3 }]; lifetime = 0.2";

#[test]
fn pools_grow_and_shard_without_dropping_particles() {
    let small_limits =
        wgpu::Limits { max_storage_buffer_binding_size: 1 << 19, ..wgpu::Limits::default() };
    for gpu in [&*GPU, &open_gpu(small_limits)] {
        let mut pair = ManagerPair::new(PARENT_AND_CHILD, gpu);
        let handles =
            pair.as_mut_array().map(|fx| [1, 2].map(|seed| fx.play("a").seed(seed).start()));
        for (power, is_paused) in
            [(0.1, false), (1.0, false), (20.0, false), (20.0, true), (1.0, false)]
        {
            for (fx, [varying, constant]) in pair.as_mut_array().into_iter().zip(handles) {
                fx.set(varying, "power", power);
                _ = if is_paused { fx.pause(varying) } else { fx.resume(varying) };
                assert!(fx.is_alive(constant));
                assert!(!run_frames(fx, 15).iter().any(|event| matches!(event, Event::Error(_))));
            }
            assert_particles_match(&mut pair, Outliers::None, &format!("with power = {power}"));
        }
        assert!(pair.gpu.pool_stats().all(|pool| pool.emitter.dropped == 0));
        assert_no_validation_errors(gpu);
    }
}

#[test]
fn unused_capacity_is_freed() {
    let mut fx = create_manager(PARENT_AND_CHILD, Some(&GPU));
    fx.settings.keep_unused = 0.5;
    let handle = fx.play("a").set("power", 30.0).start();
    run_frames(&mut fx, 30);
    let peak_bytes = fx.stats().bytes;
    fx.set(handle, "power", 0.1);
    run_frames(&mut fx, 200);
    let final_bytes = fx.stats().bytes;
    assert!(final_bytes < peak_bytes / 20, "{final_bytes} of {peak_bytes} bytes remain");
    assert!(read_sprites(&mut fx).len() > 100);
}

/// Plays one instance, and applies a command that `frame` selects to a recent instance.
fn issue_random_commands(fx: &mut Effects, handles: &mut Vec<Handle>, frame: u32) {
    handles.push(fx.play("a").seed(frame).at([frame as f32, 0.0, 0.0]).start());
    let commands = [
        Effects::hide,
        Effects::show,
        Effects::pause,
        Effects::resume,
        Effects::stop,
        Effects::kill,
    ];
    let handle = handles[frame.saturating_sub(hash(!frame) % 12) as usize];
    commands[hash(frame) as usize % commands.len()](fx, handle);
}

#[test]
fn random_commands_match_cpu_and_end_each_handle_once() {
    const PLAY_COUNT: u32 = 300;
    let keys = PARENT_AND_CHILD.replace("2003", "61").replace("looping = true", "duration = 0.3");
    let mut pair = ManagerPair::new(&keys, &GPU);
    let mut handles = [Vec::new(), Vec::new()];
    let mut end_counts = [0; 2];
    for frame in 0..PLAY_COUNT + 100 {
        let is_checkpoint = frame % 100 == 99;
        for (index, fx) in pair.as_mut_array().into_iter().enumerate() {
            if frame < PLAY_COUNT {
                issue_random_commands(fx, &mut handles[index], frame);
            } else if frame == PLAY_COUNT {
                handles[index].iter().for_each(|&handle| _ = fx.resume(handle));
            }
            fx.update(FRAME_SECONDS, &[]);
            if is_checkpoint {
                fx.wait_for_gpu();
            }
            end_counts[index] +=
                fx.events().iter().filter(|event| matches!(event, Event::Ended { .. })).count();
        }
        if is_checkpoint {
            assert_particles_match(&mut pair, Outliers::None, &format!("frame {frame}"));
        }
    }
    assert_eq!(end_counts, [PLAY_COUNT as usize; 2]);
    assert_eq!(pair.gpu.stats().instances, 0);
}

#[test]
fn dispatch_count_is_independent_of_instance_count() {
    for plays_per_frame in [1, 34] {
        let mut fx = create_manager("rate = 1", Some(&GPU));
        let effect =
            Effect::parse(include_str!("../../../../benches/effects/hit.fx.toml")).unwrap();
        let effect = fx.add("hit", effect).unwrap();
        for _ in 0..20 {
            fx.emit(effect, &vec![Vec3::ZERO; plays_per_frame]);
            fx.update(FRAME_SECONDS, &[Camera::looking_at(Vec3::Z, Vec3::ZERO, 60.0, 1.0)]);
            // The three emitters share their three dispatches, until their pools outgrow one block.
            let max_dispatch_count = if plays_per_frame == 1 { 3 } else { 9 };
            let dispatch_count = Compute::of(&fx).unwrap().take_stats().dispatch_count;
            assert!((3..=max_dispatch_count).contains(&dispatch_count), "{dispatch_count}");
        }
    }
}

#[test]
fn gpu_time_is_measured_once_enabled() {
    let mut fx = create_manager(PARENT_AND_CHILD, Some(&GPU));
    let is_supported = GPU.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(Compute::of(&fx).unwrap().enable_timing(), is_supported);
    fx.play("a").start();
    run_frames(&mut fx, 3);
    fx.wait_for_gpu().result().unwrap();
    let compute = Compute::of(&fx).unwrap();
    assert_eq!(compute.take_stats().gpu_seconds > 0.0, is_supported);
    assert_eq!(compute.take_stats().gpu_seconds, 0.0);
    assert_no_validation_errors(&GPU);
}

#[test]
fn ribbon_can_start_in_zero_length_step() {
    let mut fx = create_manager("looping = true; rate = 60; draw.type = 'ribbon'", Some(&GPU));
    fx.play("a").start();
    fx.update(0.0, &[]).result().unwrap();
    run_frames(&mut fx, 10);
    fx.wait_for_gpu().result().unwrap();
    assert_eq!(fx.stats().particles, 10);
}
