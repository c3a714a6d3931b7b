//! Size and rotation in 3D, limits by axis, and what children inherit.

use crate::*;

/// Asserts the X and Y axes of the only particle of a mesh emitter with `keys`, after one second.
#[track_caller]
fn assert_axes(keys: &str, expected: [[f32; 3]; 2]) {
    let shape = if keys.contains("shape") { "" } else { "shape = { type = 'cone', angle = 0 }" };
    let mut simulation = play_keys(&format!(
        "bursts = [{{ count = 1 }}]\nlifetime = 4\nsize = 2\ndraw.type = 'mesh'\n{shape}\n{keys}"
    ));
    run_steps(&mut simulation, 1.0, 50.0);
    let form = simulation.batches().next().unwrap().forms[0];
    let is_near = |actual: [f32; 3], expected: [f32; 3]| {
        Vec3::from(actual).abs_diff_eq(expected.into(), 1e-3)
    };
    assert!(is_near(form.right, expected[0]) && is_near(form.up, expected[1]), "{form:?}");
}

#[test]
fn size_and_rotation_have_three_axes() {
    let about_y = [[0.0, 0.0, -2.0], [0.0, 2.0, 0.0]];
    assert_axes("size_3d = [2, 3, 1]\nrotation = 90", [[0.0, 4.0, 0.0], [-6.0, 0.0, 0.0]]);
    // About Z first, and then about X.
    assert_axes("rotation_3d = [90, 0, 90]", [[0.0, 0.0, 2.0], [-2.0, 0.0, 0.0]]);
    assert_axes("spin_3d = [0, 90, 0]", about_y);
    assert_axes(
        "module = [{ type = 'spin', speed = 0, speed_3d = 'vec3(0, 180 * age, 0)' }]",
        about_y,
    );
    assert_axes(
        "module = [{ type = 'by_speed', spin_3d = [0, 90, 0], size_3d = [1, 2, 1] }]",
        [about_y[0], [0.0, 4.0, 0.0]],
    );
    assert_axes(
        "module = [{ type = 'size_over_life', scale = 1, scale_3d = 'vec3(life, 1, 1)' }]",
        [[0.5, 0.0, 0.0], [0.0, 2.0, 0.0]],
    );
}

#[test]
fn align_rotates_z_axis_to_spawn_direction() {
    let mut simulation = play_keys(
        "bursts = [{ count = 50 }]\nlifetime = 9\nsize = 1\ndraw.type = 'mesh'\nshape = { type = 'sphere', radius = 0, align = true }",
    );
    run_steps(&mut simulation, 1.0, 1.0);
    let batch = simulation.batches().next().unwrap();
    for (sprite, form) in batch.sprites.iter().zip(batch.forms) {
        assert_at(sprite, Vec3::from(form.right).cross(form.up.into()) * form.depth, 1e-3);
    }
}

#[test]
fn axis_speed_limit_and_min_bounce_speed_apply() {
    let limited = simulate_single_particle(
        "module = [{ type = 'force', acceleration = [9e3, 0, 0] }, { type = 'speed_limit', axes = [2, 9, 9] }]",
        1.0,
        1e4,
    );
    assert_at(&limited, [2.0, 1.0, 0.0], 0.02);
    let count_survivors = |min_speed| {
        let keys = format!(
            "{SINGLE_PARTICLE_KEYS}\noffset = [0, 1, 0]\nspeed = -4\nmodule = [{{ type = 'collision', least_speed = {min_speed} }}]"
        );
        simulate_for(play_keys(&keys), 1.0, 60.0).len()
    };
    assert_eq!([count_survivors(1.9), count_survivors(2.1)], [1, 0]);
}

#[test]
fn manual_trigger_spawns_children_with_inherited_attributes() {
    let mut simulation = play_keys(
        "name = 'seed'\nbursts = [{ count = 2 }]\nshape = { type = 'cone', angle = 0 }\nlifetime = 4\nsize = 4\nrotation = 10\nspin = 20\n\
        color = [0.5, 1, 1]\nmodule = ['size_over_life']\ndraw.type = 'none'\n\
        [[emitter]]\nname = 'Bloom'\nbursts = [{ count = 3 }]\nspeed = 0\nsize = 0.5\nlifetime = 0.5\n\
        parent = { emitter = 'seed', on = 'call', color = true, size = true, rotation = true, lifetime = true }",
    );
    let instance = simulation.play([5.0, 0.0, 0.0], 2).unwrap();
    run_steps(&mut simulation, 1.0, 10.0);
    assert!(collect_sprites(&simulation).is_empty());
    assert!(
        simulation
            .trigger_sub_emitter(instance, "blom")
            .unwrap_err()
            .to_string()
            .contains("`Bloom`")
    );
    simulation.trigger_sub_emitter(instance, "bloom").unwrap();
    let children = simulate_for(simulation, 0.5, 10.0);
    assert_eq!(children.len(), 6);
    for child in children {
        assert_at(&child, [5.0, 1.0, 0.0], 1e-5);
        let actual = [child.size, child.rotation, child.life, child.rgba()[0]];
        let expected = [1.5, 30.0, 0.25, 0.5];
        actual
            .into_iter()
            .zip(expected)
            .for_each(|(actual, expected)| assert_near(actual, expected, 1e-4));
    }
}
