//! The frames of crosses and tubes, and textures that are fixed in the world.

use embra_sim::Link;

use crate::*;

/// Returns the position and the link of each point of the only strip, from the head.
fn list_points(simulation: &Simulation) -> Vec<(Vec3, Link)> {
    let batch = simulation.batches().next().unwrap();
    batch.sprites.iter().map(get_position).zip(batch.links.iter().copied()).collect()
}

const TRAIL: &str =
    "looping = true\nrate = 23\nspeed = 0\nlifetime = 0.5\nsize = 0.05\ndraw.type = 'ribbon'";

#[test]
fn world_texture_does_not_slide_over_a_long_trail() {
    const SPEED: f64 = 31.0;
    let mut simulation =
        load_simulation(&format!("version = 1\n[[emitter]]\n{TRAIL}\ndraw.wrap = 'world'"));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    let mut previous_phase: Option<f32> = None;
    let mut wrap_count = 0;
    // The origin follows the trail for 6 km, so that positions stay exact.
    let mut origin = 0.0;
    for frame in 1..=12_000 {
        let distance = SPEED * f64::from(frame) / 60.0;
        if distance - origin > 64.0 {
            simulation.shift_origin(glam::DVec3::X * 64.0);
            origin += 64.0;
            previous_phase = previous_phase.map(|phase| phase - 64.0);
        }
        simulation.set_pose(instance, Pose::at([(distance - origin) as f32, 0.0, 0.0])).unwrap();
        simulation.step(FRAME_SECONDS).unwrap();
        if frame < 5 {
            continue;
        }
        // U falls by 1 for each meter of X, so the sum of the two is constant for a fixed texture.
        let points = list_points(&simulation);
        let phase = points[0].0.x + points[0].1.u;
        for (position, link) in points {
            assert_near(position.x + link.u, phase, 1e-3);
            assert!(link.u.abs() < 1020.0);
        }
        let change = phase - previous_phase.replace(phase).unwrap_or(phase);
        wrap_count += usize::from(change > 1.0);
        assert_near(change, if change > 1.0 { 2000.0 } else { 0.0 }, 1e-3);
    }
    assert_eq!(wrap_count, 3);
}

#[test]
fn world_texture_is_fixed_on_each_trail_of_a_sub_emitter() {
    let keys = "name = 'a'\nbursts = [{ count = 3 }]\nspeed = 5\nlifetime = 9\ndraw = 'none'\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 23\nspeed = 0\nlifetime = 0.5\n\
        draw = [{ type = 'ribbon', wrap = 'world' }, { type = 'ribbon', wrap = 'world', profile = 'tube' }]";
    let mut simulation = play_keys(keys);
    run_steps(&mut simulation, 0.1, 60.0);
    for _ in 0..100 {
        simulation.step(FRAME_SECONDS).unwrap();
        assert_eq!(simulation.batches().count(), 2);
        for batch in simulation.batches() {
            for (sprite, link) in batch.sprites.iter().zip(batch.links) {
                // Each trail starts at U = 0, half of a spawn interval from the origin.
                assert_near(get_position(sprite).length() + link.u, 5.0 * 0.5 / 23.0, 1e-3);
            }
        }
    }
}

#[test]
fn tube_frames_neither_twist_nor_roll() {
    // A helix, and a loop that passes through the vertical.
    for offset in [
        "['cos(time * 5.2)', 'time', 'sin(time * 5.2)']",
        "['cos(time * 5.2)', 'sin(time * 5.2)', 0]",
    ] {
        let mut simulation =
            play_keys(&format!("{TRAIL}\nduration = 9\noffset = {offset}\ndraw.profile = 'tube'"));
        run_steps(&mut simulation, 0.2, 60.0);
        let mut previous_points = list_points(&simulation);
        let mut compared_count = 0;
        for _ in 0..200 {
            simulation.step(FRAME_SECONDS).unwrap();
            let points = list_points(&simulation);
            for pair in points.windows(2) {
                let [tangent, side] = pair[0].1.unpack_frame();
                let [next_tangent, next_side] = pair[1].1.unpack_frame();
                assert!(tangent.dot((pair[1].0 - pair[0].0).normalize()) > 0.95);
                assert_near(side.length(), 1.0, 2e-3);
                assert_near(side.dot(tangent), 0.0, 2e-3);
                let rotation =
                    glam::Quat::from_rotation_arc(tangent.normalize(), next_tangent.normalize());
                assert!((rotation * side).distance(next_side) < 0.02);
            }
            // Next to the head, a point's tangent still changes.
            for (position, link) in &previous_points[3..] {
                let inner_points = &points[..points.len() - 1];
                if let Some((_, current)) = inner_points.iter().find(|(other, _)| other == position)
                {
                    assert!(current.unpack_frame()[1].distance(link.unpack_frame()[1]) < 3e-3);
                    compared_count += 1;
                }
            }
            previous_points = points;
        }
        assert!(compared_count > 1000);
    }
}

#[test]
fn stationary_tube_has_finite_frames() {
    for keys in ["", "draw.across = 'horizontal'", "draw.across = 'emitter'"] {
        let mut simulation =
            play_keys(&format!("{TRAIL}\ndraw.profile = 'tube'\ndraw.wrap = 'world'\n{keys}"));
        run_steps(&mut simulation, 1.0, 60.0);
        for (_, link) in list_points(&simulation) {
            assert_eq!(link.u, 0.0);
            link.unpack_frame().into_iter().for_each(|axis| assert_near(axis.length(), 1.0, 2e-3));
        }
    }
}

#[test]
fn hash_does_not_depend_on_which_steps_were_drawn() {
    let keys = format!(
        "{TRAIL}\noffset = ['cos(time * 5)', 'time', 0]\ndraw.profile = 'tube'\ndraw.wrap = 'world'"
    );
    let [drawn, undrawn] = [Simulation::step, Simulation::step_without_drawing].map(|step| {
        let mut simulation = play_keys(&keys);
        (0..90).for_each(|_| step(&mut simulation, FRAME_SECONDS).unwrap());
        simulation.step(FRAME_SECONDS).unwrap();
        simulation.hash()
    });
    assert_eq!(drawn, undrawn);
}
