//! Compares modules with analytic results.

use embra_effect::modules::{ColorOverLife, Drag, Gravity, Module, SizeOverLife, Spin};
use embra_effect::{Color, Curve, Gradient, Particle, Value, settings};

use crate::*;

#[test]
fn gravity_applies_acceleration_and_scale() {
    let simulate_fall = |gravity: Gravity| {
        simulate_for(
            play_emitter(create_single_particle_emitter().speed(0.0).lifetime(4.0).module(gravity)),
            2.0,
            60.0,
        )[0]
    };
    assert_at(&simulate_fall(Gravity::new()), [0.0, -19.62, 0.0], 1e-3);
    assert_at(
        &simulate_fall(Gravity::new().acceleration([1.0, 0.0, 2.0]).scale(-0.5)),
        [-1.0, 0.0, -2.0],
        1e-3,
    );
    // An acceleration of t / 4 moves a particle by t³ / 24.
    let rising =
        Gravity::new().acceleration([1.0, 0.0, 0.0]).scale(Curve::new([(0.0, 0.0), (1.0, 1.0)]));
    assert_at(&simulate_fall(rising), [8.0 / 24.0, 0.0, 0.0], 1e-3);
}

#[test]
fn drag_modules_are_additive() {
    let slowed = create_single_particle_emitter()
        .speed(4.0)
        .module(Drag::new().amount(1.5))
        .module(Drag::new().amount(0.5));
    assert_at(
        &simulate_for(play_emitter(slowed), 1.0, 30.0)[0],
        [0.0, 2.0 * (1.0 - (-2_f32).exp()), 0.0],
        1e-5,
    );
}

#[test]
fn color_and_size_multiply_over_life() {
    let emitter = create_single_particle_emitter()
        .lifetime(4.0)
        .size(3.0)
        .color(Color([2.0, 1.0, 0.5, 0.5]))
        .module(
            ColorOverLife::new()
                .color(Gradient::new([(0.0, [1.0, 0.0, 1.0, 1.0]), (0.5, [0.0, 1.0, 1.0, 0.0])])),
        )
        .module(SizeOverLife::new().scale(Curve::new([(0.0, 0.0), (0.5, 2.0), (1.0, 0.0)])));
    let sprite = simulate_for(play_emitter(emitter), 1.0, 4.0)[0];
    assert_eq!((sprite.life, sprite.size, sprite.rgba()), (0.25, 3.0, [1.0, 0.5, 0.5, 0.25]));
}

#[test]
fn spin_is_the_integral_of_its_speed() {
    let simulate_rotation = |speed: Value, hertz| {
        simulate_for(
            play_emitter(
                create_single_particle_emitter()
                    .lifetime(4.0)
                    .rotation(10.0)
                    .spin(5.0)
                    .module(Spin::new().speed(speed)),
            ),
            2.0,
            hertz,
        )[0]
        .rotation
    };
    for hertz in [1.0, 60.0] {
        assert_near(simulate_rotation(30.into(), hertz), 80.0, 1e-3);
        assert_near(
            simulate_rotation(Curve::new([(0.0, 0.0), (0.25, 40.0)]).into(), hertz),
            80.0,
            1e-3,
        );
        assert_near(simulate_rotation("30 * age".into(), hertz), 80.0, 1e-3);
    }
}

settings! {
    /// A test double for a module from another crate.
    struct Ceiling as "ceiling" {
        /// Particles die above this height.
        height: Value = 1.0;
    }
}

impl Module for Ceiling {
    fn spawn(&self, particle: &mut Particle) {
        particle.velocity = particle.velocity * 2.0;
    }

    fn update(&self, particle: &mut Particle) {
        particle.size += particle.step();
        particle.kill_if(particle.position.y.gt(particle.number(&self.height)));
    }
}

#[test]
fn external_module_runs_spawn_and_update() {
    let mut simulation =
        play_emitter(create_single_particle_emitter().size(1.0).module(Ceiling::new().height(3.0)));
    run_steps(&mut simulation, 1.0, 32.0);
    let sprite = collect_sprites(&simulation)[0];
    assert_eq!((sprite.position, sprite.size), ([0.0, 2.0, 0.0], 2.0));
    run_steps(&mut simulation, 1.0, 32.0);
    assert_eq!(simulation.instance_count(), 0);
}
