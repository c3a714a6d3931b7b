//! Memory use after a spike, as measured by the allocator and as reported by `stats`.

use crate::*;

const MIB: i64 = 1 << 20;

fn run_idle(fx: &mut Effects, seconds: u32) {
    (0..seconds).for_each(|_| update(fx, 1.0, &[]));
}

/// Runs `spike` beside one persistent instance of the effect `name`, and then idles for five minutes.
/// After each, `stats` must agree with the allocator.
#[track_caller]
fn assert_spike_is_freed(name: &str, spike: impl FnOnce(&mut Effects)) {
    let mut fx = create_manager();
    fx.settings.threads = false;
    let keys = "name = 'a'\nlooping = true\nrate = 4\nlifetime = 2\nevents = [{ on = 'birth' }]\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'birth' }\nbursts = [{ count = 1 }]";
    add_effect(&mut fx, "noisy", &create_effect_source(keys));
    let survivor = fx.play(name).rules(|rules| rules.natural_end = false).start();
    run_idle(&mut fx, 2);
    let baseline = fx.stats().bytes as i64;

    let peak = allocation_counter::measure(|| spike(&mut fx)).bytes_current;
    let reported = fx.stats().bytes as i64 - baseline;
    assert!(peak > 10 * MIB && (peak - reported).abs() < peak / 4, "{reported} of {peak} bytes");
    let remaining = peak + allocation_counter::measure(|| run_idle(&mut fx, 300)).bytes_current;
    let reported = fx.stats().bytes as i64 - baseline;
    assert!(
        remaining < MIB && (remaining - reported).abs() < MIB / 4,
        "{reported} of {remaining} bytes"
    );
    assert!(fx.is_alive(survivor) && fx.stats().instances == 1);
}

#[test]
fn memory_is_freed_after_a_spike_of_instances() {
    assert_spike_is_freed("hit", |fx| {
        let owners: Vec<_> = (0..20_000).map(|_| fx.add_owner_at(Vec3::ZERO)).collect();
        owners.iter().for_each(|&owner| _ = fx.play("hit").on(owner, "").tag("spike").start());
        update(fx, FRAME, &[]);
        owners.into_iter().for_each(|owner| _ = fx.remove_owner(owner));
    });
}

#[test]
fn memory_is_freed_after_a_spike_of_particles_and_events() {
    assert_spike_is_freed("noisy", |fx| {
        fx.play("noisy").set(embra::Property::Rate, 25_000.0).lasting(1.0).start();
        update(fx, 1.0, &[]);
    });
}

#[test]
fn compaction_preserves_draw_data_and_stale_handles() {
    let mut stale = Vec::new();
    let [mut freed, mut kept] = [1.0, f32::MAX].map(|keep_unused| {
        let mut fx = create_manager();
        fx.settings.keep_unused = keep_unused;
        stale = (0..2000).map(|_| fx.play("strips").lasting(0.125).start()).collect();
        let owner = fx.add_owner_at(Vec3::X);
        fx.play("strips").on(owner, "").start();
        let paused = fx.play("strips").start();
        run_for(&mut fx, 0.0625);
        fx.pause(paused);
        fx
    });
    let snapshot = freed.snapshot().unwrap();
    let mut hashes = Vec::new();
    for _ in 0..320 {
        assert_eq!(run_for(&mut freed, FRAME), run_for(&mut kept, FRAME));
        assert_eq!(collect_sprites(&freed), collect_sprites(&kept));
        hashes.push(freed.hash());
    }
    assert!(freed.stats().bytes < kept.stats().bytes / 4);
    (0..2000).for_each(|_| _ = freed.play("puff").start());
    assert!(!stale.iter().any(|&handle| freed.is_alive(handle)));

    freed.restore(&snapshot).result().unwrap();
    for expected in hashes {
        run_for(&mut freed, FRAME);
        assert_eq!(freed.hash(), expected, "a restore replays the same compaction");
    }
}
