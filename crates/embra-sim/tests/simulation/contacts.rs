//! Collisions at any frame rate: with several colliders, moving colliders, and velocity modules.

use glam::Quat;

use crate::*;

const FRAME_RATES: [f32; 5] = [1.0, 30.0, 60.0, 144.0, 1000.0];
const COLLISION_EVENTS: &str = "events = [{ on = 'collision' }]";

#[test]
fn collision_counts_ignore_frame_rate() {
    let corner =
        "solids = ['plane', { type = 'plane', offset = [0.5, 0, 0], orientation = [0, 0, 90] }]";
    for colliders in ["solids = ['plane']", corner] {
        let keys = format!(
            "name = 'a'\nlooping = true\nrate = 200\nlifetime = 3\noffset = [0, 2, 0]\n\
            module = ['gravity', {{ type = 'collision', {colliders} }}]\n\
            [[emitter]]\nparent = {{ emitter = 'a', on = 'collision' }}\nbursts = [{{ count = 2 }}]"
        );
        let counts = FRAME_RATES.map(|hertz| {
            let mut simulation = play_keys(&keys);
            run_steps(&mut simulation, 4.0, hertz);
            count_spawned(&simulation)
        });
        assert!(counts[0] > 4000, "{counts:?}");
        // An impact within rounding of the resting speed, or of the end time, may or may not count.
        assert!(counts.iter().all(|count| count.abs_diff(counts[0]) <= 4), "{counts:?}");
    }
}

#[test]
fn every_bounce_within_one_step_is_reported() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 200\noffset = [0, 0.5, 0]\n{COLLISION_EVENTS}\n\
        module = [{{ type = 'collision', bounce = 1, solids = ['plane', {{ type = 'plane', offset = [0, 1, 0], orientation = [180, 0, 0] }}] }}]"
    );
    for hertz in FRAME_RATES {
        let events = collect_events(play_keys(&keys), 1.0, hertz);
        assert_eq!(events.len(), 200, "at {hertz} Hz");
        for (index, event) in events.iter().enumerate() {
            assert_near(event.time as f32, (index as f32 + 0.5) / 200.0, 1e-4);
        }
    }
}

#[test]
fn particle_slides_along_crease_of_two_planes() {
    for tilt in [15, 45, 75] {
        let keys = format!(
            "{SINGLE_PARTICLE_KEYS}\nspeed = 2\norientation = [90, 0, 0]\n{COLLISION_EVENTS}\n\
            module = ['gravity', {{ type = 'collision', bounce = 0, friction = 0, solids = [\
            {{ type = 'plane', orientation = [0, 0, {tilt}] }}, {{ type = 'plane', orientation = [0, 0, -{tilt}] }}] }}]"
        );
        for hertz in FRAME_RATES {
            assert_at(&simulate_for(play_keys(&keys), 2.0, hertz)[0], [0.0, 0.0, 4.0], 0.01);
            assert_eq!(
                collect_events(play_keys(&keys), 2.0, hertz),
                [],
                "{tilt} degrees at {hertz} Hz"
            );
        }
    }
}

#[test]
fn both_planes_of_crease_apply_friction() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 2\norientation = [90, 0, 0]\n\
        module = [{{ type = 'gravity', acceleration = [0, -8, 0] }}, {{ type = 'collision', friction = 0.25, solids = [\
        {{ type = 'plane', orientation = [0, 0, 60] }}, {{ type = 'plane', orientation = [0, 0, -60] }}] }}]"
    );
    for hertz in FRAME_RATES {
        // The normal forces sum to twice the particle's weight, so it stops after v² / 4μg.
        assert_at(&simulate_for(play_keys(&keys), 2.0, hertz)[0], [0.0, 0.0, 0.5], 0.02);
    }
}

#[test]
fn velocity_module_causes_one_impact_then_slides() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 0\noffset = [0, 1, 0]\n{COLLISION_EVENTS}\n\
        module = [{{ type = 'velocity', linear = [1, -2, 0] }}, 'collision']"
    );
    for hertz in FRAME_RATES {
        let events = collect_events(play_keys(&keys), 2.0, hertz);
        assert_eq!(events.len(), 1, "at {hertz} Hz");
        assert_near(events[0].time as f32, 0.5, 1e-4);
        assert_eq!(events[0].velocity, Vec3::new(1.0, -2.0, 0.0));
        assert_at(&simulate_for(play_keys(&keys), 2.0, hertz)[0], [2.0, 0.0, 0.0], 1e-3);
    }
}

/// Loads one particle at rest at X = 5, with the keys `collision` in a module that can read `x`.
fn load_pushed_particle(collision: &str) -> Simulation {
    load_simulation(&format!(
        "version = 1\nparams.x = 0\n[[emitter]]\nbursts = [{{ count = 1 }}]\nlifetime = 9\nspeed = 0\nduration = 9\n\
        shape = {{ type = 'point', offset = [5, 0, 0] }}\n{COLLISION_EVENTS}\n\
        module = [{{ type = 'collision', {collision} }}]"
    ))
}

#[test]
fn a_thin_fast_solid_pushes_resting_particles() {
    const SPEED: f32 = 20.0;
    let format_wall = |offset| {
        format!("solids = [{{ type = 'box', size = [0, 9, 9], offset = [{offset}, 0, 0] }}]")
    };
    let by_param = format_wall("'x'");
    let by_time = format_wall("'time * 20'");
    let by_pose = format!("space = 'local', {}", format_wall("0"));
    // The wall arrives after 0.25 s. A bounce gives the particle 1.5 times the wall's speed.
    for (response, expected_x) in
        [("bounce = 0.5", 27.5), ("bounce = 0", 20.0), ("response = 'stick'", 20.0)]
    {
        for colliders in [&by_param, &by_time, &by_pose] {
            for hertz in [1.0, 30.0, 144.0] {
                let mut simulation = load_pushed_particle(&format!("{response}, {colliders}"));
                let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
                simulation.step(1e-7).unwrap();
                let mut impact_count = 0;
                for frame in 1..=hertz as u32 {
                    let x = frame as f32 * SPEED / hertz;
                    simulation.set_param(instance, "x", x).unwrap();
                    simulation.set_pose(instance, [x, 0.0, 0.0]).unwrap();
                    simulation.step(1.0 / hertz).unwrap();
                    impact_count += simulation.events().len();
                }
                println!("{response}, {colliders} at {hertz} Hz");
                assert_at(&collect_sprites(&simulation)[0], [expected_x, 0.0, 0.0], 0.01);
                assert_eq!(impact_count, 1);
            }
        }
    }
}

#[test]
fn local_particle_hits_world_collider_at_surface() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspace = 'local'\nspeed = 0\n{COLLISION_EVENTS}\n\
        module = [{{ type = 'collision', solids = [{{ type = 'plane', offset = [0.3, 0, 0], orientation = [0, 0, 90] }}] }}]"
    );
    let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{keys}"));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(FRAME_SECONDS).unwrap();
    simulation.set_pose(instance, [1.0, 0.0, 0.0]).unwrap();
    simulation.step(FRAME_SECONDS).unwrap();
    assert_near(simulation.events()[0].1.position.x, 0.3, 1e-4);
}

#[test]
fn crushed_particle_reports_at_most_two_impacts() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 0\nduration = 9\n{COLLISION_EVENTS}\nmodule = ['gravity', {{ type = 'collision', solids = \
        ['plane', {{ type = 'plane', offset = [0, '0.5 - time', 0], orientation = [180, 0, 0] }}] }}]"
    );
    for hertz in FRAME_RATES {
        let count = collect_events(play_keys(&keys), 2.0, hertz).len();
        assert!(count <= 2, "{count} at {hertz} Hz");
    }
}

#[test]
fn teleported_collider_is_not_swept() {
    let mut simulation =
        load_pushed_particle("solids = [{ type = 'box', size = [0, 9, 9], offset = ['x', 0, 0] }]");
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(FRAME_SECONDS).unwrap();
    simulation.set_param(instance, "x", 10.0).unwrap();
    simulation.teleport(instance, Pose::IDENTITY).unwrap();
    assert_at(&simulate_for(simulation, 0.1, 60.0)[0], [5.0, 0.0, 0.0], 0.0);
}

#[test]
fn local_floor_of_moving_instance_does_not_drag_particles() {
    let keys = "speed = 0\nmodule = ['gravity', { type = 'collision', space = 'local' }]";
    let mut simulation =
        load_simulation(&format!("version = 1\n[[emitter]]\n{SINGLE_PARTICLE_KEYS}\n{keys}"));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    for frame in 0..120 {
        simulation.set_pose(instance, [frame as f32 * 0.05, 0.0, 0.0]).unwrap();
        simulation.step(FRAME_SECONDS).unwrap();
    }
    assert_at(&collect_sprites(&simulation)[0], [0.0; 3], 1e-3);
}

#[test]
fn kill_volume_death_has_exact_time_and_position() {
    let ceiling = "solids = [{ type = 'plane', offset = [0, 2, 0], orientation = [180, 0, 0] }]";
    for module in [
        &format!("type = 'kill_volume', {ceiling}"),
        &format!("type = 'collision', response = 'kill', {ceiling}"),
        &format!("type = 'collision', lifetime_loss = 1, {ceiling}"),
        "type = 'kill_volume', side = 'outside', solids = [{ type = 'sphere', radius = 2 }]",
        "type = 'homing', target = [0, 3, 0], radius = 1, speed = 7",
    ] {
        for hertz in FRAME_RATES {
            let keys = format!(
                "{SINGLE_PARTICLE_KEYS}\nspeed = 7\nevents = [{{ on = 'death' }}]\nmodule = [{{ {module} }}]"
            );
            let events = collect_events(play_keys(&keys), 1.0, hertz);
            assert_eq!(events.len(), 1, "{module}");
            assert_near(events[0].time as f32, 2.0 / 7.0, 1e-4);
            assert_near(events[0].position.y, 2.0, 1e-3);
        }
    }
}

#[test]
fn min_impact_speed_filters_children_and_events() {
    // The particle lands at 4, 2, 1, 0.5 and 0.25 m/s.
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nname = 'a'\nspeed = 0\noffset = [0, 1, 0]\n\
        events = [{{ on = 'collision', min_impact_speed = 1.5 }}]\n\
        module = [{{ type = 'gravity', acceleration = [0, -8, 0] }}, 'collision']\n\
        [[emitter]]\nparent = {{ emitter = 'a', on = 'collision', min_impact_speed = 0.75 }}\n\
        bursts = [{{ count = 1 }}]\nlifetime = 9"
    );
    let mut simulation = play_keys(&keys);
    run_steps(&mut simulation, 3.0, 60.0);
    assert_eq!(get_live_counts(&simulation), [1, 3]);
    assert_eq!(collect_events(play_keys(&keys), 3.0, 60.0).len(), 2);

    let error = Effect::parse(
        "version = 1\n[[emitter]]\nevents = [{ on = 'death', min_impact_speed = 1 }]",
    );
    assert!(error.unwrap_err().to_string().contains("only a `collision` has an impact speed"));
}

#[test]
fn children_can_be_aligned_to_the_hit_normal() {
    for (on, response) in [("collision", "bounce"), ("death", "kill")] {
        for space in ["world", "local"] {
            for direction in [Vec3::X, Vec3::Y, Vec3::NEG_Y, Vec3::new(0.6, 0.0, -0.8)] {
                let source = format!(
                    "version = 1\n[[emitter]]\n{SINGLE_PARTICLE_KEYS}\nname = 'a'\nspeed = 4\norientation = [0, 0, 0]\ndraw = 'none'\n\
                    module = [{{ type = 'script', spawn = {{ velocity = {} }} }}, \
                    {{ type = 'collision', response = '{response}', solids = [{{ type = 'sphere', radius = 1, offset = {} }}] }}]\n\
                    [[emitter]]\n{SINGLE_PARTICLE_KEYS}\nspace = '{space}'\noffset = [0, 0.25, 0]\n\
                    parent = {{ emitter = 'a', on = '{on}', align_to_normal = true }}",
                    Quat::from_rotation_y(-1.0) * direction * 4.0,
                    direction * 3.0,
                );
                let mut simulation = load_simulation(&source);
                simulation.play(Pose::IDENTITY.rotated(Quat::from_rotation_y(1.0)), 1).unwrap();
                // The child spawns 0.25 m off the surface after 0.5 s, and moves back at 1 m/s.
                assert_at(&simulate_for(simulation, 1.0, 60.0)[0], direction * 1.25, 1e-3);
            }
        }
    }
}

#[test]
fn velocity_alignment_persists_at_rest() {
    let wall = "{ type = 'plane', offset = [1, 0, 0], orientation = [0, 0, 90] }";
    for module in [
        &format!("{{ type = 'collision', response = 'stick', solids = [{wall}] }}"),
        &format!("{{ type = 'collision', bounce = 0, solids = [{wall}] }}"),
        "{ type = 'drag', amount = 8 }",
        "{ type = 'velocity', factor = 'max(1 - age, 0)' }",
    ] {
        for draw in ["type = 'sprite'", "type = 'mesh'"] {
            for hertz in [0.1, 60.0] {
                let keys = format!(
                    "{SINGLE_PARTICLE_KEYS}\nspeed = 2\nsize = 1\norientation = [0, 0, -90]\nmodule = [{module}]\n\
                    draw = {{ {draw}, facing = 'velocity', stretch = 0 }}"
                );
                let mut simulation = play_keys(&keys);
                run_steps(&mut simulation, 10.0, hertz);
                let form = simulation.batches().next().unwrap().forms[0];
                let up = Vec3::from(form.up);
                assert!(up.abs_diff_eq(Vec3::X, 1e-3), "{up} with {module} at {hertz} Hz");
            }
        }
    }
}

#[test]
fn bounces_in_local_space_keep_the_instance_velocity() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 0\nspace = 'local'\noffset = [0, 0.2, 0]\n\
        module = ['gravity', {{ type = 'collision', bounce = 0.8, friction = 0 }}]"
    );
    for hertz in FRAME_RATES {
        let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{keys}"));
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        simulation.step(1e-7).unwrap();
        for frame in 1..=2 * hertz as u32 {
            simulation
                .set_pose(instance, Pose::at([5.0 * frame as f32 / hertz, 0.0, 0.0]))
                .unwrap();
            simulation.step(1.0 / hertz).unwrap();
        }
        assert_near(collect_sprites(&simulation)[0].position[0], 10.0, 2e-3);
    }
}

#[test]
fn depenetration_adds_no_inherited_velocity() {
    for response in ["stick", "bounce"] {
        let keys = format!(
            "{SINGLE_PARTICLE_KEYS}\nname = 'a'\nspeed = 0\noffset = [0, -1, 0]\n\
            module = [{{ type = 'collision', response = '{response}' }}]\n\
            [[emitter]]\nparent = {{ emitter = 'a', on = 'life', velocity = 1 }}\n\
            rate = 100\nspeed = 0\nlifetime = 10\nshape = 'point'"
        );
        for hertz in FRAME_RATES {
            let mut simulation = play_keys(&keys);
            run_steps(&mut simulation, 1.0, hertz);
            let children = get_last_sprites(&simulation);
            assert!(children.len() >= 99, "{response} at {hertz} Hz");
            children.iter().for_each(|child| assert_at(child, [0.0; 3], 1e-3));
        }
    }
}
