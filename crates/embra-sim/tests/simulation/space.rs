//! Poses, scales and bounds.

use embra_effect::modules::{Drag, Gravity};
use embra_effect::settings::Family;
use embra_effect::shapes::{Cone, Shape};
use embra_effect::{Description, Emitter, Space};
use embra_sim::{Error, Pose, Simulation, Sprite};
use glam::{Quat, Vec3};

use crate::*;

fn create_spray_emitter(space: Space) -> Emitter {
    let emitter =
        Emitter::new().burst(0.0, 30).speed(1.0..3.0).size(0.1..0.5).shape(Cone::new().radius(0.5));
    emitter
        .offset([0.5, 0.25, -1.0])
        .orientation([30.0, 0.0, 40.0])
        .space(space)
        .module(Drag::new())
}

fn simulate_at_pose(emitter: Emitter, pose: Pose) -> Vec<Sprite> {
    let mut simulation = create_simulation(emitter);
    simulation.play(pose, 1).unwrap();
    simulate_for(simulation, 0.5, 20.0)
}

#[test]
fn mirrored_scale_works() {
    let translation = Vec3::new(3.0, -2.0, 1.0);
    let rotation = Quat::from_euler(glam::EulerRot::XYZ, 0.4, 1.1, -0.7);
    let reference = simulate_at_pose(create_spray_emitter(Space::World), Pose::IDENTITY);
    // The fall under a drag of 1 in half a second, at the median scale of 2.
    let fall = Vec3::NEG_Y * 2.0 * 9.81 * (0.5 - (1.0 - (-0.5_f32).exp()));
    for signs in 0..8 {
        let scale = Vec3::new(1.0, 2.0, 3.0)
            * Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 1.0 } else { -1.0 }));
        for &space in Space::ALL {
            let sprites = simulate_at_pose(
                create_spray_emitter(space).module(Gravity::new()),
                Pose::at(translation).rotated(rotation).scaled(scale),
            );
            assert_eq!(sprites.len(), 30);
            for (sprite, reference) in sprites.iter().zip(&reference) {
                assert_at(
                    sprite,
                    translation + rotation * (scale * get_position(reference)) + fall,
                    1e-4,
                );
                assert_near(sprite.size, 2.0 * reference.size, 1e-6);
            }
        }
    }
}

#[test]
fn only_local_particles_follow_instance() {
    for (space, x) in [(Space::Local, 5.0), (Space::World, 0.0)] {
        let mut simulation =
            create_simulation(create_single_particle_emitter().speed(2.0).space(space));
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        simulation.step(0.5).unwrap();
        simulation.set_pose(instance, [5.0, 0.0, 0.0]).unwrap();
        simulation.step(0.0).unwrap();
        assert_at(&collect_sprites(&simulation)[0], [x, 1.0, 0.0], 1e-6);
    }
}

#[test]
fn teleport_spawns_nothing_along_path() {
    let mut simulation = create_simulation(Emitter::new().rate(100.0).speed(0.0));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(0.1).unwrap();
    simulation.teleport(instance, [50.0, 0.0, 0.0]).unwrap();
    simulation.step(0.1).unwrap();
    let positions: Vec<_> =
        collect_sprites(&simulation).iter().map(|sprite| sprite.position[0]).collect();
    assert_eq!(positions, [[0.0; 10], [50.0; 10]].concat());
}

fn assert_finite(simulation: &Simulation, case: &dyn std::fmt::Debug) {
    for batch in simulation.batches() {
        assert!(batch.bounds.min.is_finite() && batch.bounds.max.is_finite(), "{case:?}");
        for sprite in batch.sprites {
            let components = [
                &sprite.position[..],
                &[sprite.size, sprite.rotation, sprite.life],
                &sprite.rgba(),
            ]
            .concat();
            assert!(
                components.iter().all(|component| component.is_finite()),
                "{sprite:?} of {case:?}"
            );
        }
    }
}

#[test]
fn bad_numbers_stay_contained() {
    let create_emitter = |space| {
        let mut emitter = create_spray_emitter(space).rate(200.0).looping(true);
        emitter.modules.extend(iter_built_in_modules());
        emitter
    };
    for &space in Space::ALL {
        let mut cases = vec![
            create_emitter(space).speed(0.0),
            create_emitter(space).lifetime(0.0),
            create_emitter(space).lifetime(0.0..1e-30),
            create_emitter(space).size(0.0).duration(0.0).looping(false),
            create_emitter(space)
                .size("1 / (rand() * 0)")
                .speed("sqrt(-1) + log(0)")
                .lifetime("0 / 0 + 1"),
            create_emitter(space)
                .speed(1e9)
                .module(Gravity::new().acceleration("velocity * 1e30").scale(1e9)),
            create_emitter(space)
                .color("rgba(-1, 1e30, 0 / 0, 9)")
                .rotation("1e30 * rand() * 1e30"),
        ];
        cases.extend(
            <dyn Shape>::members().into_iter().map(|shape| create_emitter(space).shape(shape)),
        );
        for emitter in cases {
            let mut simulation = create_simulation(emitter.clone());
            for scale in [
                Vec3::ZERO,
                Vec3::X,
                Vec3::new(1.0, 0.0, 1.0),
                Vec3::ONE,
                Vec3::new(1e-30, 1e9, 1e9),
            ] {
                simulation.play(Pose::IDENTITY.scaled(scale), 1).unwrap();
            }
            for _ in 0..20 {
                simulation.step(0.05).unwrap();
                assert_finite(&simulation, &emitter);
            }
        }
    }

    let mut simulation = Simulation::new(
        Description::new()
            .param("power", 1.0)
            .emitter(create_emitter(Space::Local).size("power"))
            .compile()
            .unwrap(),
    );
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    let mut control = simulation.clone();
    for (pose, error) in [
        (Pose::at([0.0, f32::NAN, 0.0]), Error::InvalidPosition),
        (Pose::at([f32::INFINITY; 3]), Error::InvalidPosition),
        (Pose::IDENTITY.scaled(Vec3::NAN), Error::InvalidScale),
        (Pose::IDENTITY.rotated(Quat::NAN), Error::InvalidRotation),
        (Pose::IDENTITY.rotated(Quat::from_array([0.0; 4])), Error::InvalidRotation),
    ] {
        assert_eq!(simulation.play(pose, 2), Err(error.clone()));
        assert_eq!(simulation.set_pose(instance, pose), Err(error.clone()));
        assert_eq!(simulation.teleport(instance, pose), Err(error.clone()));
    }
    assert!(simulation.set_param(instance, "power", f32::NAN).is_err());
    assert!(simulation.set_tint(instance, [f32::NAN; 4]).is_err());
    assert!(simulation.set_time_scale(instance, -1.0).is_err());
    assert!(simulation.set_rate(instance, f32::INFINITY).is_err());
    run_steps(&mut simulation, 0.5, 60.0);
    run_steps(&mut control, 0.5, 60.0);
    assert_eq!(simulation.hash(), control.hash());
}

#[test]
fn batch_bounds_tightly_contain_every_vertex() {
    let mut simulation = with_instance(load_simulation(HIT));
    simulation.play(Pose::at([9.0, 2.0, -4.0]).scaled([-3.0; 3]), 2).unwrap();
    for _ in 0..25 {
        simulation.step(FRAME_SECONDS).unwrap();
        for batch in simulation.batches() {
            let get_radius = |sprite: &Sprite| sprite.size * 0.5_f32.sqrt();
            let min = batch
                .sprites
                .iter()
                .map(|sprite| get_position(sprite) - get_radius(sprite))
                .reduce(Vec3::min)
                .unwrap();
            let max = batch
                .sprites
                .iter()
                .map(|sprite| get_position(sprite) + get_radius(sprite))
                .reduce(Vec3::max)
                .unwrap();
            assert!(batch.bounds.contains(min) && batch.bounds.contains(max));
            assert!((min - batch.bounds.min).max(batch.bounds.max - max).max_element() < 1.0);
        }
    }
    run_steps(&mut simulation, 1.0, 60.0);
    assert!(simulation.bounds().is_empty());
}

#[test]
fn pose_composition_matches_matrices_with_mirroring() {
    let to_matrix = |pose: Pose| {
        glam::Affine3A::from_scale_rotation_translation(pose.scale, pose.rotation, pose.position)
    };
    let inner = Pose::at([1.0, 2.0, 3.0])
        .rotated(Quat::from_euler(glam::EulerRot::XYZ, 0.3, 0.9, -1.2))
        .scaled([1.0, 2.0, 3.0]);
    for signs in 0..8 {
        let scale = Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 2.0 } else { -2.0 }));
        let outer = Pose::at([-4.0, 0.0, 1.0]).rotated(Quat::from_rotation_y(0.7)).scaled(scale);
        assert!(
            to_matrix(outer.transform_pose(&inner))
                .abs_diff_eq(to_matrix(outer) * to_matrix(inner), 1e-5)
        );
        assert!(
            to_matrix(outer.inverse_transform_pose(&outer.transform_pose(&inner)))
                .abs_diff_eq(to_matrix(inner), 1e-5)
        );
    }
}
