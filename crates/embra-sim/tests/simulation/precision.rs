//! Small steps far from the origin, and after days of play.

use glam::DVec3;

use crate::*;

const DRIFT: &str = "bursts = [{ count = 1 }]\nlifetime = 20\nspeed = 0.05\n\
    shape = { type = 'cone', angle = 0, orientation = [0, 0, -90] }";

#[test]
fn a_slow_drift_survives_far_from_the_origin() {
    for hertz in [30.0, 60.0, 144.0, 240.0] {
        let mut far_instance = load_simulation(&format!("version = 1\n[[emitter]]\n{DRIFT}"));
        far_instance.play([4200.0, 0.0, 0.0], 1).unwrap();
        let far_offset =
            format!("version = 1\nparams.x = 4200\n[[emitter]]\noffset = ['x', 0, 0]\n{DRIFT}");
        let far_parent = format!(
            "version = 1\n[[emitter]]\nname = 'a'\noffset = [4200, 0, 0]\nbursts = [{{ count = 1 }}]\nlifetime = 0\n\
            [[emitter]]\nparent = {{ emitter = 'a', on = 'birth' }}\n{DRIFT}"
        );
        for simulation in [
            far_instance,
            with_instance(load_simulation(&far_offset)),
            with_instance(load_simulation(&far_parent)),
        ] {
            assert_at(&simulate_for(simulation, 10.0, hertz)[0], [4200.5, 0.0, 0.0], 5e-3);
        }
    }
}

#[test]
fn anchor_changes_preserve_world_positions() {
    for offset in ["[0, 0, 0]", "[0, 0, 500]"] {
        let keys = format!("looping = true\nrate = 64\nspeed = 0\nlifetime = 2\noffset = {offset}");
        let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{keys}"));
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        for frame in 1..=640 {
            simulation.set_pose(instance, [frame as f32 * 8.0, 0.0, 0.0]).unwrap();
            simulation.step(1.0 / 64.0).unwrap();
        }
        let sprites = collect_sprites(&simulation);
        assert_eq!(sprites.len(), 128);
        for (index, sprite) in sprites.iter().enumerate() {
            assert_near(sprite.position[0], 4100.0 + index as f32 * 8.0, 2e-3);
        }
    }
}

#[test]
fn a_slide_has_one_length_after_any_shift_of_the_origin() {
    // The particle stops after v² / 2μg.
    let keys = "bursts = [{ count = 1 }]\nlifetime = 9\nspeed = 2\n\
        shape = { type = 'cone', angle = 0, orientation = [0, 0, -90] }\n\
        module = [{ type = 'gravity', acceleration = [0, -8, 0] }, { type = 'collision', friction = 0.25 }]";
    for shift in [0.0, 1e4, 1e5, 1e7] {
        let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{keys}"));
        simulation.shift_origin(DVec3::new(shift, 0.0, shift));
        assert_at(&simulate_for(with_instance(simulation), 2.0, 60.0)[0], [1.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_particle_ages_and_spins_evenly_after_weeks() {
    for lifetime in ["lifetime = 1e9", "persistent = true"] {
        let keys = format!(
            "bursts = [{{ count = 1 }}]\nspeed = 0\nspin = 20\n{lifetime}\n\
            module = [{{ type = 'spin', speed = 10 }}, {{ type = 'script', draw = {{ size = 'age' }} }}]"
        );
        for hours in [5.0, 37.0, 300.0, 2000.0] {
            let mut simulation = play_keys(&keys);
            simulation.step(hours * 3600.0).unwrap();
            let mut rotation = collect_sprites(&simulation)[0].rotation;
            for _ in 0..1440 {
                simulation.step(1.0 / 144.0).unwrap();
                let previous =
                    std::mem::replace(&mut rotation, collect_sprites(&simulation)[0].rotation);
                assert_near((rotation - previous).rem_euclid(360.0), 30.0 / 144.0, 0.01);
            }
            assert_eq!(collect_sprites(&simulation)[0].size, hours * 3600.0 + 10.0);
        }
    }
}

#[test]
fn trail_of_old_particle_is_evenly_spaced() {
    let source = "version = 1\n[[emitter]]\nname = 'orb'\nspace = 'local'\nbursts = [{ count = 1 }]\nspeed = 0\npersistent = true\n\
        [[emitter]]\nparent = { emitter = 'orb', on = 'life' }\nrate = 100\nspeed = 0\nlifetime = 1";
    let mut simulation = load_simulation(source);
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(604_800.0).unwrap();
    for frame in 1..=288 {
        simulation.set_pose(instance, [frame as f32 * 10.0 / 144.0, 0.0, 0.0]).unwrap();
        simulation.step(1.0 / 144.0).unwrap();
    }
    let trail = get_last_sprites(&simulation);
    assert_eq!(trail.len(), 100);
    trail
        .windows(2)
        .for_each(|pair| assert_near(pair[1].position[0] - pair[0].position[0], 0.1, 1e-3));
}

#[test]
fn plain_noise_has_no_mean_drift() {
    for scroll in ["[0, 0.5, 0]", "[-0.5, 0, 0]", "[0.5, -0.5, 0.25]"] {
        let keys = format!(
            "bursts = [{{ count = 20000 }}]\nshape = {{ type = 'box', size = [60, 60, 60] }}\nspeed = 0\nlifetime = 9\n\
            module = [{{ type = 'noise', pattern = 'plain', scroll = {scroll} }}]"
        );
        let compute_mean =
            |sprites: Vec<Sprite>| sprites.iter().map(get_position).sum::<Vec3>() / 20_000.0;
        let drift = compute_mean(simulate_for(play_keys(&keys), 4.0, 20.0))
            - compute_mean(simulate_for(play_keys(&keys), 1e-3, 1e3));
        assert!(drift.abs().max_element() < 0.06, "{drift} with a scroll of {scroll}");
    }
}
