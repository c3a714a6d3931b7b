//! Colliders and collision responses.

use proptest::prelude::*;

use crate::*;

fn format_falling_keys(collision: &str) -> String {
    format!(
        "speed = 0\noffset = [0, 1, 0]\nmodule = [{{ type = 'gravity', acceleration = [0, -8, 0] }}, {{ type = 'collision', {collision} }}]"
    )
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn collisions_are_swept(
        speed in 5.0_f32..3000.0,
        hertz in prop::sample::select(&[2.0_f32, 30.0, 240.0][..]),
        space in prop::sample::select(&["world", "local"][..]),
    ) {
        // Each collider has a surface at a height of 2, and is far thinner than one step's displacement.
        for collider in [
            "type = 'plane', offset = [0, 2, 0], orientation = [180, 0, 0]",
            "type = 'box', offset = [0, 2, 0], size = [9, 0, 9]",
            "type = 'box', offset = [0, 2.005, 0], size = [0.01, 9, 9], orientation = [0, 0, 90]",
            "type = 'sphere', offset = [0, 2.02, 0], radius = 0.02",
            "type = 'capsule', offset = [0, 2.07, 0], radius = 0.02, length = 0.1",
            "type = 'capsule', offset = [1, 2.02, 0], radius = 0.02, length = 3, orientation = [0, 0, 90]",
        ] {
            let format_keys = |module| format!("speed = {speed}\nspace = '{space}'\nmodule = [{{ {module}, solids = [{{ {collider} }}] }}]");
            let stuck = simulate_single_particle(&format_keys("type = 'collision', response = 'stick'"), 1.0, hertz);
            assert_at(&stuck, [0.0, 2.0, 0.0], 1e-4);
            let bounced = simulate_single_particle(&format_keys("type = 'collision', bounce = 0.25"), 1.0, hertz);
            assert_at(&bounced, [0.0, 2.0 - (speed - 2.0) * 0.25, 0.0], 1e-3 * speed);
            for kill_module in ["type = 'collision', response = 'kill'", "type = 'kill_volume'"] {
                assert!(simulate_for(play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{}", format_keys(kill_module))), 1.0, hertz).is_empty());
            }
        }
    }
}

#[test]
fn particles_never_tunnel_through_thin_walls() {
    let walls = (0..3).flat_map(|axis| {
        [-1.0, 1.0].map(|side| {
            let offset = Vec3::AXES[axis] * side;
            let size = Vec3::splat(2.01) - Vec3::AXES[axis] * 2.0;
            format!("{{ type = 'box', offset = {offset}, size = {size} }}")
        })
    });
    let keys = format!(
        "bursts = [{{ count = 2000 }}]\nlifetime = 9\nspeed = {{ min = 1, max = 200 }}\n\
         module = ['gravity', {{ type = 'collision', bounce = {{ min = 0, max = 1 }}, friction = 0, solids = [{}] }}]",
        walls.collect::<Vec<_>>().join(", ")
    );
    let sprites = simulate_for(play_keys(&keys), 4.0, 30.0);
    let escaped = sprites.iter().filter(|sprite| get_position(sprite).abs().max_element() > 0.996);
    assert_eq!((sprites.len(), escaped.count()), (2000, 0));
}

#[test]
fn bounce_scales_normal_speed() {
    // The particle lands after 0.5 s at 4 m/s.
    for hertz in [4.0, 28.0, 240.0] {
        assert_at(
            &simulate_single_particle(&format_falling_keys("bounce = 0.5"), 0.75, hertz),
            [0.0, 0.25, 0.0],
            2e-3,
        );
    }
    for hertz in [27.0, 239.0] {
        assert_at(
            &simulate_single_particle(&format_falling_keys("bounce = 1"), 5.0, hertz),
            [0.0, 1.0, 0.0],
            0.02,
        );
    }
}

#[test]
fn resting_particles_stay_still() {
    for collider in [
        "'plane'",
        "{ type = 'plane', orientation = [0, 0, 10] }",
        "{ type = 'box', size = [9, 1, 9] }",
    ] {
        for hertz in [20.0, 240.0] {
            let keys = format_falling_keys(&format!("radius = 0.5, solids = [{collider}]"));
            let mut simulation = play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{keys}"));
            run_steps(&mut simulation, 5.0, hertz);
            let rest_position = get_position(&collect_sprites(&simulation)[0]);
            assert_at(&simulate_for(simulation, 20.0, hertz)[0], rest_position, 1e-4);
        }
    }
    assert_at(
        &simulate_single_particle(&format_falling_keys("radius = 0.5"), 5.0, 60.0),
        [0.0, 0.05, 0.0],
        1e-6,
    );
}

#[test]
fn friction_follows_coulomb_model() {
    let sliding = "speed = 4\norientation = [0, 0, -90]\n\
        module = [{ type = 'gravity', acceleration = [0, -8, 0] }, { type = 'collision', friction = 0.25 }]";
    // The particle stops after v² / 2μg.
    assert_at(&simulate_single_particle(sliding, 3.0, 240.0), [4.0, 0.0, 0.0], 0.02);
    assert_at(&simulate_single_particle(sliding, 3.0, 30.0), [4.0, 0.0, 0.0], 0.1);
}

#[test]
fn lifetime_loss_applies_to_impacts_only() {
    for hertz in [30.0, 240.0] {
        let keys = format_falling_keys("bounce = 0, lifetime_loss = 0.6");
        assert_near(simulate_single_particle(&keys, 10.0, hertz).life, 0.25, 1e-3);
    }
}

#[test]
fn particle_inside_collider_moves_to_surface() {
    let keys = "speed = 0\nmodule = [{ type = 'collision', solids = [{ type = 'sphere', radius = 2, offset = [0, 0, 1] }] }]";
    assert_at(&simulate_single_particle(keys, 0.5, 60.0), [0.0, 0.0, -1.0], 1e-5);
}

#[test]
fn outside_kill_volume_removes_escaping_particles() {
    let keys = "rate = 1000\nlooping = true\nlifetime = 9\n\
        module = [{ type = 'kill_volume', side = 'outside', solids = ['sphere'] }]";
    assert_eq!(simulate_for(play_keys(keys), 2.0, 60.0).len(), 500);
}
