//! The modules that move particles, against the solutions of their equations.

use std::f32::consts::{E, FRAC_PI_2};

use embra_effect::Space;
use embra_effect::modules::{InheritVelocity, Inheritance, Noise, Pattern};
use embra_effect::shapes::Cuboid;
use glam::{DVec3, Quat};

use crate::*;

/// Asserts the position after one second of a particle that starts at rest at the origin,
/// in both spaces and at several frame rates.
#[track_caller]
fn assert_moves_to(module: &str, expected: [f32; 3], tolerance: f32) {
    for (space, hertz) in [("world", 1.0), ("world", 240.0), ("local", 30.0)] {
        let keys = format!("speed = 0\nspace = '{space}'\nmodule = [{module}]");
        assert_at(&simulate_single_particle(&keys, 1.0, hertz), expected, tolerance);
    }
}

#[test]
fn hard_speed_limit_holds_under_gravity_at_any_frame_rate() {
    let keys = "speed = -1\nmodule = ['gravity', { type = 'speed_limit', speed = 1 }]";
    for hertz in [1.0, 30.0, 240.0] {
        assert_at(&simulate_single_particle(keys, 2.0, hertz), [0.0, -2.0, 0.0], 2e-3);
    }
}

#[test]
fn forces_and_velocities_follow_the_axes_of_their_space() {
    for module in ["'force', acceleration = [2, 0, 0]", "'velocity', linear = [1, 0, 0]"] {
        for (axes, expected) in [("local", [0.0, 3.0, 5.0]), ("world", [3.0, 0.0, 5.0])] {
            for space in ["local", "world"] {
                let mut simulation = load_simulation(&format!(
                    "version = 1\n[[emitter]]\n{SINGLE_PARTICLE_KEYS}\nspeed = 0\nspace = '{space}'\n\
                     module = [{{ type = {module}, space = '{axes}' }}]"
                ));
                let pose = Pose::at([0.0, 0.0, 5.0]).rotated(Quat::from_rotation_z(FRAC_PI_2));
                simulation.play(pose.scaled([3.0; 3]), 1).unwrap();
                assert_at(&simulate_for(simulation, 1.0, 20.0)[0], expected, 1e-4);
            }
        }
    }
}

#[test]
fn velocity_orbits_exactly_and_scales_all_motion() {
    let orbit = "type = 'velocity', center = [-1, 0, 0], orbital = [0, 90, 0]";
    assert_moves_to(&format!("{{ {orbit} }}"), [-1.0, 0.0, -1.0], 1e-4);
    assert_moves_to(&format!("{{ {orbit}, radial = 2 }}"), [-1.0, 0.0, -3.0], 1e-4);
    let halved = "'gravity', { type = 'velocity', linear = [4, 0, 0], factor = 0.5 }";
    assert_moves_to(halved, [2.0, -9.81 / 4.0, 0.0], 1e-3);
    assert_moves_to(
        "{ type = 'velocity', linear = ['3 * age * age', 0, 0] }",
        [1.0, 0.0, 0.0],
        1e-3,
    );
}

#[test]
fn radial_force_and_attractor_match_analytic_solutions() {
    assert_moves_to(
        "{ type = 'radial_force', center = [0, 0, -1], radial = 4 }",
        [0.0, 0.0, 2.0],
        1e-3,
    );
    let tangential =
        "{ type = 'radial_force', center = [-1000, 0, 0], radial = 0, tangential = 2 }";
    assert_moves_to(tangential, [0.0, 0.0, -1.0], 1e-3);
    // x'' = 4 (1 - (2 - x) / 4) = 2 + x gives x = 2 cosh t - 2.
    let attractor = "{ type = 'attractor', center = [2, 0, 0], strength = 4, range = 4 }";
    assert_moves_to(attractor, [2.0 * 1_f32.cosh() - 2.0, 0.0, 0.0], 2e-3);
    assert_moves_to("{ type = 'attractor', center = [2, 0, 0], range = 1.9 }", [0.0; 3], 0.0);

    // An attraction of v² / r keeps a circular orbit, which neither grows nor decays.
    let orbit = "speed = 2\nmodule = [{ type = 'attractor', center = [1, 0, 0], strength = 4 }]";
    assert_near(
        get_position(&simulate_single_particle(orbit, 60.0, 30.0)).distance(Vec3::X),
        1.0,
        0.01,
    );
}

#[test]
fn wind_and_vortex_apply_drag_towards_flow() {
    // v' = k (w - v) with k = 1 covers w / e in a second.
    assert_moves_to("{ type = 'wind', velocity = [0, 0, 3] }", [0.0, 0.0, 3.0 / E], 1e-4);
    let vortex =
        "{ type = 'vortex', center = [-9000, 5, 0], grip = 1, speed = 2, inflow = 1, lift = 3 }";
    assert_moves_to(vortex, [-1.0 / E, 3.0 / E, -2.0 / E], 2e-3);

    let gusty = "module = [{ type = 'wind', velocity = [1, 0, 0], grip = 500, gusts = 0.5 }]";
    let mut simulation = play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{gusty}"));
    let positions: Vec<_> = (0..900)
        .map(|_| {
            simulation.step(0.1).unwrap();
            collect_sprites(&simulation)[0].position[0]
        })
        .collect();
    let speeds = || positions.windows(2).map(|pair| (pair[1] - pair[0]) * 10.0);
    assert!(speeds().all(|speed| (0.49..1.51).contains(&speed)));
    assert!(speeds().any(|speed| speed < 0.6) && speeds().any(|speed| speed > 1.4));
}

#[test]
fn speed_limit_is_hard_or_damped() {
    for hertz in [2.0, 60.0] {
        let simulate_height = |keys| {
            let keys = format!("speed = 5\nmodule = [{{ type = 'speed_limit', {keys} }}]");
            simulate_single_particle(&keys, 1.0, hertz).position[1]
        };
        assert_near(simulate_height("speed = 2"), 2.0, 1e-4);
        assert_near(simulate_height("speed = 9"), 5.0, 1e-4);
        assert_near(simulate_height("speed = 2, damping = 1"), 2.0 + 3.0 * (1.0 - 1.0 / E), 1e-3);
    }
}

#[test]
fn homing_particles_die_at_target() {
    assert_moves_to("{ type = 'homing', speed = 2, agility = 1 }", [0.0, 2.0 / E, 0.0], 1e-3);
    for speed in [4, 400] {
        let homing = format!("{{ type = 'homing', speed = {speed}, target = [3, 4, 0] }}");
        let keys = format!("bursts = [{{ count = 50 }}]\nlifetime = 99\nmodule = [{homing}]");
        assert!(simulate_for(play_keys(&keys), 3.0, 30.0).is_empty(), "at {speed} m/s");
    }
}

#[test]
fn follow_path_spans_lifetime() {
    let path =
        "{ type = 'follow_path', smooth = false, points = [[0, 0, 0], [99, 0, 0], [99, 0, 9801]] }";
    assert_moves_to(path, [99.0, 0.0, 0.0], 0.05);
    assert_at(
        &simulate_single_particle(&format!("speed = 1\nmodule = [{path}]"), 2.0, 7.0),
        [99.0, 2.0, 99.0],
        0.05,
    );
}

#[test]
fn by_speed_uses_total_speed_for_color_size_and_spin() {
    let keys = "speed = 1\nsize = 1\nmodule = [{ type = 'by_speed', slow = 2, fast = 6, \
        size = { curve = [[0, 0], [1, 8]] }, spin = { curve = [[0, 0], [1, 40]] }, \
        color = { gradient = [[0, '#f00'], [1, '#00f']] } }, { type = 'velocity', linear = [0, 2, 0] }]";
    let mut simulation =
        load_simulation(&format!("version = 1\n[[emitter]]\n{SINGLE_PARTICLE_KEYS}\n{keys}"));
    simulation.play(Pose::IDENTITY.scaled([4.0; 3]), 1).unwrap();
    let sprite = simulate_for(simulation, 2.0, 16.0)[0];
    assert_eq!((sprite.size, sprite.rotation, sprite.rgba()), (8.0, 20.0, [0.75, 0.0, 0.25, 1.0]));
}

/// Returns the start position of each particle in a box, and the velocity that `noise` gives it.
fn sample_noise_field(noise: Noise) -> Vec<(Vec3, Vec3)> {
    let emitter = Emitter::new().burst(0.0, 20_000).speed(0.0).shape(Cuboid::new().size([30.0; 3]));
    let static_sprites = simulate_for(play_emitter(emitter.clone()), 0.002, 500.0);
    let moved = simulate_for(play_emitter(emitter.module(noise)), 0.002, 500.0);
    static_sprites
        .iter()
        .zip(&moved)
        .map(|(a, b)| (get_position(a), (get_position(b) - get_position(a)) * 500.0))
        .collect()
}

#[test]
fn noise_rms_matches_strength_and_octaves() {
    let compute_mean_square = |noise| {
        sample_noise_field(noise).iter().map(|(_, velocity)| velocity * velocity).sum::<Vec3>()
            / 20_000.0
    };
    for pattern in [Pattern::Curl, Pattern::Plain] {
        let noise = Noise::new().pattern(pattern).strength(3.0);
        assert!(
            compute_mean_square(noise.clone()).abs_diff_eq(Vec3::splat(3.0), 0.15),
            "{pattern:?}"
        );
        let layered = compute_mean_square(noise.octaves(2).axes([1.0, 0.0, 2.0]));
        assert!(layered.abs_diff_eq(Vec3::new(3.75, 0.0, 15.0), 0.75), "{pattern:?}: {layered}");
    }
}

#[test]
fn curl_noise_is_divergence_free() {
    // The volume change of a tiny tetrahedron measures the field's divergence.
    let measure_volume_change = |pattern: &str, seed| {
        let keys = format!(
            "version = 1\n[[emitter]]\nbursts = [{{ count = 8 }}]\nspeed = 0\n\
             shape = {{ type = 'grid', count = [2, 2, 2], spacing = [0.002, 0.002, 0.002], order = 'spread' }}\n\
             module = [{{ type = 'noise', pattern = '{pattern}' }}]"
        );
        let mut simulation = load_simulation(&keys);
        simulation.play(Pose::IDENTITY, seed).unwrap();
        let corners = simulate_for(simulation, 0.25, 2000.0);
        let [x, z, y] = [1, 2, 4]
            .map(|index| (get_position(&corners[index]) - get_position(&corners[0])) * 500.0);
        (x.cross(y).dot(z) - 1.0).abs()
    };
    assert!((0..8).all(|seed| measure_volume_change("curl", seed) < 0.03));
    assert!((0..8).any(|seed| measure_volume_change("plain", seed) > 0.2));
}

#[test]
fn noise_is_continuous_across_loops_and_clock_wrap() {
    let noise = Noise::new().scroll([0.37, -0.11, 0.01]).strength(1e-3).space(Space::World);
    let emitter = create_single_particle_emitter()
        .lifetime(0.5)
        .speed(0.0)
        .looping(true)
        .delay(0.75)
        .module(noise);
    let mut simulation = play_emitter(emitter.duration(1.0));
    simulation.step(4095.8).unwrap();
    let positions: Vec<_> = (0..40)
        .map(|_| {
            simulation.step(0.01).unwrap();
            get_position(&collect_sprites(&simulation)[0])
        })
        .collect();
    assert!(positions[39].distance(positions[0]) > 1e-5);
    assert!(
        positions
            .windows(3)
            .all(|window| (window[0] + window[2] - 2.0 * window[1]).length() < 4e-7)
    );
}

#[test]
fn origin_shift_preserves_fields_and_colliders() {
    for space in ["world", "local"] {
        let keys = format!(
            "rate = 50\nlifetime = 3\nspace = '{space}'\nmodule = ['gravity', 'homing', 'vortex', \
             {{ type = 'noise', space = 'world', strength = 0.2 }}, {{ type = 'collision', solids = [{{ type = 'plane', offset = [0, -0.1, 0] }}] }}]"
        );
        let mut unshifted = play_keys(&keys);
        let mut shifted = play_keys(&keys);
        [&mut unshifted, &mut shifted]
            .into_iter()
            .for_each(|simulation| run_steps(simulation, 0.2, 60.0));
        let offset = Vec3::new(3.0, 2.0, -1.5);
        shifted.shift_origin(DVec3::from(offset));
        for (unshifted, shifted) in
            simulate_for(unshifted, 0.3, 60.0).iter().zip(simulate_for(shifted, 0.3, 60.0))
        {
            assert_at(&shifted, get_position(unshifted) - offset, 2e-3);
        }
    }
}

/// Returns the speeds that particles inherit from an instance that moves at 6 m/s, with its pose updated
/// at `tick_rate` and the simulation stepped at `frame_rate`.
fn measure_inherited_speeds(tick_rate: f32, frame_rate: f32) -> Vec<f32> {
    let speed_as_size = embra_effect::modules::SizeOverLife::new().scale("speed");
    let emitter = Emitter::new().rate(200.0).looping(true).lifetime(1.0).speed(0.0).size(1.0);
    let mut simulation =
        create_simulation(emitter.module(InheritVelocity::new()).module(speed_as_size));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    for frame in 1..=2 * frame_rate as u32 {
        let tick_time = (frame as f32 * tick_rate / frame_rate).floor() / tick_rate;
        simulation.set_pose(instance, [6.0 * tick_time, 0.0, 0.0]).unwrap();
        simulation.step(1.0 / frame_rate).unwrap();
    }
    collect_sprites(&simulation).iter().map(|sprite| sprite.size).collect()
}

#[test]
fn inherited_velocity_is_steady() {
    for (tick_rate, frame_rate, tolerance) in [
        (60.0, 60.0, 1e-3),
        (60.0, 144.0, 0.12),
        (60.0, 90.0, 0.15),
        (30.0, 240.0, 1e-3),
        (50.0, 60.0, 0.25),
    ] {
        let speeds = measure_inherited_speeds(tick_rate, frame_rate);
        assert_eq!(speeds.len(), 200);
        speeds.into_iter().for_each(|speed| assert_near(speed, 6.0, tolerance));
    }
}

#[test]
fn inherited_velocity_resets_on_stop_or_teleport() {
    let inheritance = InheritVelocity::new().when(Inheritance::Always).amount(0.5);
    for (space, teleports, expected) in
        [(Space::World, true, 3.0), (Space::World, false, 3.15), (Space::Local, false, 6.0)]
    {
        let mut simulation = create_simulation(
            create_single_particle_emitter().speed(0.0).space(space).module(inheritance.clone()),
        );
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        for frame in 1..=60 {
            simulation.set_pose(instance, [0.1 * frame as f32, 0.0, 0.0]).unwrap();
            simulation.step(FRAME_SECONDS).unwrap();
        }
        if teleports {
            simulation.teleport(instance, [900.0, 0.0, 0.0]).unwrap();
        }
        // A pause counts as a stop after three frames.
        assert_at(&simulate_for(simulation, 1.0, 60.0)[0], [expected, 0.0, 0.0], 1e-3);
    }
}
