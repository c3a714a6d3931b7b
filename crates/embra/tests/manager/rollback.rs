//! Snapshots and seeking.

use embra::effect::kernel::hash;
use embra::{Error, Owner};

use crate::*;

const FIREWORK: &str = "name = 'rocket'\nlooping = true\nrate = 9\nspeed = 4\n\
    events = [{ on = 'death' }, { on = 'collision' }]\nmodule = ['gravity', 'noise', 'inherit_velocity', 'collision']\n\
    [[emitter]]\nparent.emitter = 'rocket'\nbursts = [{ count = { min = 1, max = 9 } }]";

/// Runs 200 frames of commands that `seed` determines. Returns the hash and the events of each frame,
/// and `handles` with the new handles appended.
fn play_game(
    fx: &mut Effects,
    owner: Owner,
    mut handles: Vec<Handle>,
    seed: u32,
) -> (Vec<(u64, Vec<Event>)>, Vec<Handle>) {
    let run_frame = |frame: u32| {
        let random_bits = hash(hash(seed) ^ frame);
        let handle = handles[(random_bits >> 8) as usize % handles.len()];
        let x = (random_bits >> 24) as f32 * 0.1;
        match random_bits % 16 {
            0 => handles.push(fx.play("firework").on(owner, "").lasting(2.0).start()),
            1 => handles.push(fx.play("hit").at([x; 3]).tag(&format!("tag {}", seed % 9)).start()),
            2 => handles.push(fx.play("stream").at([x; 3]).start()),
            3 => _ = fx.pause(handle),
            4 => _ = fx.stop(handle),
            5 => _ = fx.tween(handle, embra::Property::Rate, x * 0.1, 0.5),
            6 => _ = fx.set_time_scale(x * 0.1),
            7 => _ = fx.shift_origin([1.0, 0.0, 0.0]),
            _ => _ = fx.move_owner(owner, [x * 0.1, 1.0, 0.0]),
        }
        let events = run_with_cameras(fx, FRAME, &[camera_at([x, 0.0, 9.0])]);
        (fx.hash(), events)
    };
    ((0..200).map(run_frame).collect(), handles)
}

#[test]
fn restore_replays_exactly() {
    for seed in 0..4 {
        let mut fx = create_manager();
        add_effect(&mut fx, "firework", &create_effect_source(FIREWORK));
        let owner = fx.add_owner_at([0.0; 3]);
        let (_, handles) = play_game(&mut fx, owner, vec![Handle::default()], seed + 30);
        let mut snapshot = fx.snapshot().unwrap();
        let (_, handles) = play_game(&mut fx, owner, handles, seed);
        match seed % 2 {
            0 => snapshot = fx.snapshot().unwrap(),
            _ => fx.snapshot_into(&mut snapshot).unwrap(),
        }
        let saved_sprites = collect_sprites(&fx);
        let (first, _) = play_game(&mut fx, owner, handles.clone(), seed + 10);
        assert!(
            first
                .iter()
                .flat_map(|(_, events)| events)
                .any(|event| matches!(event, Event::Particle { .. }))
        );

        // A different sequence of commands between two restores must leave no state.
        fx.restore(&snapshot).result().unwrap();
        play_game(&mut fx, owner, handles.clone(), seed + 20);
        fx.remove_owner(owner);
        fx.unload("firework");
        fx.unload("hit");
        fx.restore(&snapshot).result().unwrap();
        assert_eq!(collect_sprites(&fx), saved_sprites);
        assert!(play_game(&mut fx, owner, handles, seed + 10).0 == first, "seed {seed}");
    }
}

#[test]
fn snapshot_is_rejected_by_other_manager_and_during_update() {
    let mut fx = create_manager();
    let snapshot = fx.snapshot().unwrap();
    assert_eq!(create_manager().restore(&snapshot).result(), Err(Error::ForeignSnapshot));
    fx.begin_update(FRAME);
    assert_eq!(fx.snapshot().unwrap_err(), Error::UpdateInProgress);
    assert_eq!(fx.restore(&snapshot).result(), Err(Error::UpdateInProgress));
}

#[test]
fn seek_works_in_both_directions_while_paused() {
    let mut fx = create_manager();
    let handle = fx.play("hit").start();
    let expected_sprites = [(); 3].map(|()| {
        run_for(&mut fx, 0.125);
        collect_sprites(&fx)
    });
    fx.pause(handle);
    for index in [0, 2, 1] {
        fx.seek(handle, 0.125 * (index + 1) as f32).result().unwrap();
        run_for(&mut fx, 0.25);
        assert_sprites_close(&collect_sprites(&fx), &expected_sprites[index], 1e-4);
    }
    fx.resume(handle);
    run_for(&mut fx, 0.125);
    assert_sprites_close(&collect_sprites(&fx), &expected_sprites[2], 1e-4);
}

#[test]
fn restore_after_reload_uses_new_version() {
    let mut fx = create_manager();
    let create_version = |size: f32, tag: &str| {
        create_effect_source(&format!("{STREAM}\nsize = {size}"))
            .replace("[[", &format!("tags = ['{tag}']\n[["))
    };
    add_effect(&mut fx, "loop", &create_version(1.0, "old"));
    let handle = fx.play("loop").start();
    fx.tagged("new").dim(0.5);
    run_for(&mut fx, 2.0);
    let snapshot = fx.snapshot().unwrap();
    add_effect(&mut fx, "loop", &create_version(2.0, "new"));
    run_for(&mut fx, 1.0);
    fx.restore(&snapshot).result().unwrap();
    run_for(&mut fx, FRAME);
    assert_eq!(fx.age(handle), Some(2.0 + FRAME));
    assert_eq!(collect_sprites(&fx).len(), 64);
    assert!(
        collect_sprites(&fx).iter().all(|sprite| sprite.size == 2.0 && sprite.rgba()[3] == 0.5)
    );
}
