//! Force fields, ray casts, skins, socket bindings, the fixed timestep and lights.

use embra::glam::{Mat4, Quat};
use embra::{ForceField, Joint, Pose, RayHit, Skin, SkinVertex};

use crate::*;

#[test]
fn force_field_acts_until_removed_and_follows_origin_shift() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "leaf",
        &create_effect_source(
            "bursts = [{ count = 1 }]\nspeed = 0\nlifetime = 9\nmodule = ['force_fields']",
        ),
    );
    let field = ForceField { position: Vec3::X * 1000.0, pull: 2.0, ..ForceField::default() };
    let id = fx.add_force_field(field).unwrap();
    fx.play("leaf").start();
    run_for(&mut fx, 0.5);
    fx.shift_origin([2000.0, 0.0, 0.0]);
    run_for(&mut fx, 0.5);
    fx.shift_origin([-2000.0, 0.0, 0.0]);
    assert!(fx.remove_force_field(id).is_ok() && !fx.set_force_field(id, field).is_ok());
    run_for(&mut fx, 1.0);
    assert!(
        collect_positions(&fx)[0].abs_diff_eq(Vec3::X * 3.0, 0.01),
        "{:?}",
        collect_positions(&fx)
    );
}

#[test]
fn particles_collide_with_ray_hits() {
    let mut fx = create_manager();
    let keys = "bursts = [{ count = 200 }]\nshape = { type = 'sphere' }\nspeed = { min = 1, max = 60 }\nlifetime = 9\n\
        module = ['gravity', { type = 'collision', bounce = 0.3, friction = 2, solids = [{ type = 'physics', layers = 6 }] }]";
    add_effect(&mut fx, "grit", &create_effect_source(keys));
    fx.play("grit").at([0.0, 3.0, 0.0]).start();
    // The inside of a box, with thin walls.
    let box_min = Vec3::new(-3.0, 0.0, -3.0);
    let box_max = Vec3::new(3.0, 6.0, 3.0);
    let mut previous = Vec::new();
    let mut call_count = 0;
    for frame in 0..64 * 6 {
        fx.cast_rays(|rays| {
            call_count += 1;
            for ray in rays {
                assert_eq!(ray.layers, 6);
                let displacement = ray.to - ray.from;
                let fractions = (Vec3::select(displacement.cmpgt(Vec3::ZERO), box_max, box_min)
                    - ray.from)
                    / displacement;
                let crossed = (0..3).filter(|&axis| (0.0..=1.0).contains(&fractions[axis]));
                ray.hit =
                    crossed.min_by(|&a, &b| fractions[a].total_cmp(&fractions[b])).map(|axis| {
                        RayHit {
                            point: ray.from + displacement * fractions[axis],
                            normal: Vec3::AXES[axis] * -displacement[axis].signum(),
                        }
                    });
            }
        });
        previous = collect_positions(&fx);
        run_for(&mut fx, FRAME);
        let distance_outside = collect_positions(&fx)
            .iter()
            .map(|position| position.distance(position.clamp(box_min, box_max)))
            .fold(0.0, f32::max);
        assert!(distance_outside < 0.5, "{distance_outside} m outside in frame {frame}");
    }
    assert_eq!((call_count, previous.len()), (64 * 6 - 1, 200));
    for (previous, current) in previous.iter().zip(collect_positions(&fx)) {
        assert!(
            current.y.abs() < 0.01 && previous.distance(current) < 1e-4,
            "{previous} {current}"
        );
    }
}

#[test]
fn skin_shape_emits_from_posed_mesh() {
    let create_vertex = |position: [f32; 3]| SkinVertex {
        position: position.into(),
        normal: Vec3::Y,
        bones: [0, 1, 0, 0],
        weights: [0.5, 0.5, 0.0, 0.0],
    };
    let joints = [Joint::default(), Joint { position: Vec3::Y, parent: Some(0) }];
    let skin = Arc::new(
        Skin::new(
            &[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 0.0, 3.0]].map(create_vertex),
            &[[0, 1, 2]],
            &joints,
        )
        .unwrap(),
    );
    for (from, speed, expected) in [
        ("surface", 1, [11.0, 3.0, 1.0]),
        ("vertices", 0, [11.0, 2.0, 1.0]),
        ("bones", 0, [10.0, 2.5, 0.0]),
        ("joints", 0, [10.0, 2.5, 0.0]),
    ] {
        let mut fx = create_manager();
        add_effect(
            &mut fx,
            "aura",
            &create_effect_source(&format!(
                "bursts = [{{ count = 9000 }}]\nlifetime = 2\nspeed = {speed}\nshape = {{ type = 'skin', from = '{from}' }}"
            )),
        );
        let owner = fx.add_owner(&["hand"]);
        fx.move_owner(owner, [10.0, 0.0, 0.0]);
        fx.set_socket(
            owner,
            "hand",
            Pose { rotation: Quat::from_rotation_z(1.0), ..Pose::at([0.0, 5.0, 5.0]) },
        );
        assert!(!fx.set_skin(owner, &skin, &[Mat4::IDENTITY]).is_ok(), "a bone is missing");
        fx.set_skin(owner, &skin, &[Mat4::IDENTITY, Mat4::from_translation(Vec3::Y * 4.0)]);
        fx.play("aura").on(owner, "hand").start();
        run_for(&mut fx, 1.0);
        let mean = collect_positions(&fx).iter().sum::<Vec3>() / 9000.0;
        assert!(mean.abs_diff_eq(expected.into(), 0.06), "{from}: {mean}");
    }
}

#[test]
fn beam_target_and_bound_parameter_follow_socket() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "tip",
        &create_effect_source(
            "space = 'local'\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 9\noffset = [0, 1, 0]",
        ),
    );
    let seeker = "version = 1\nparams.goal = [0, 0, 0]\n[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 9\nmodule = [{ type = 'script', draw = { position = 'goal' } }]";
    add_effect(&mut fx, "seeker", seeker);
    let target = fx.add_owner(&["head"]);
    fx.set_socket(target, "head", Vec3::Y);
    fx.play("tip").at([1.0, 2.0, 3.0]).to(target, "head").start();
    fx.play("seeker").bind("goal", target, "head").start();
    for position in [Vec3::new(5.0, 0.0, 0.0), Vec3::new(-2.0, -7.0, 1.0)] {
        fx.move_owner(target, position);
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 2, position + Vec3::Y);
    }
}

#[test]
fn fixed_step_is_frame_rate_independent_and_interpolated() {
    let keys = "bursts = [{ count = 1 }]\nlifetime = 9\nshape = { type = 'cone', angle = 0 }\n\
        [[emitter]]\nlooping = true\nrate = 40\nmodule = ['noise']\ndraw.layer = 1";
    let results = [8.0, 32.0, 256.0].map(|hertz: f32| {
        let mut fx = create_manager();
        add_effect(&mut fx, "any", &create_effect_source(keys));
        fx.settings.fixed_step = Some(1.0 / 16.0);
        fx.play("any").start();
        for frame in 1..=hertz as u32 {
            fx.update(1.0 / hertz, &[]);
            assert!(
                (collect_positions(&fx)[0].y - frame as f32 / hertz).abs() < 1e-5,
                "frame {frame} at {hertz} Hz"
            );
        }
        collect_sprites(&fx)
    });
    assert!(results[0].len() == 41 && results[0] == results[1] && results[0] == results[2]);
}

#[test]
fn light_limit_keeps_nearest_lights() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "lamp",
        &create_effect_source(
            "bursts = [{ count = 1 }]\nspeed = 0\ncolor = [1, 0.5, 0, 0.5]\nlight = { intensity = 4, range = 3 }",
        ),
    );
    fx.settings.max_lights = 3;
    for distance in [50.0, 5.0, 90.0, 20.0, 70.0] {
        fx.play("lamp").at(Vec3::NEG_Z * distance).start();
    }
    run_with_cameras(&mut fx, FRAME, &[camera_at(Vec3::ZERO)]);
    assert_eq!(
        fx.lights().iter().map(|light| light.position[2]).collect::<Vec<_>>(),
        [-5.0, -20.0, -50.0]
    );
    assert_eq!((fx.lights()[0].color, fx.lights()[0].range), ([2.0, 1.0, 0.0], 3.0));
}

#[test]
fn rays_are_grouped_by_mask() {
    let mut fx = create_manager();
    let keys = "bursts = [{ count = 1 }]\nspeed = 0\nshape = 'point'\nlifetime = 9\n\
        module = ['gravity', { type = 'collision', bounce = 0, solids = ['physics'] }]";
    add_effect(&mut fx, "drop", &create_effect_source(keys));
    let owner = fx.add_owner_at(Vec3::ZERO);
    let handles = [fx.play("drop").mask(1).start(), fx.play("drop").on(owner, "").mask(2).start()];
    assert_eq!(Vec::from_iter(fx.iter_handles()), handles);
    assert_eq!(handles.map(|handle| fx.get_owner(handle)), [None, Some(owner)]);
    for _ in 0..128 {
        fx.cast_rays_by_mask(|rays, mask| {
            let floor_height = -(mask as f32);
            for ray in rays.iter_mut().filter(|ray| ray.to.y < floor_height) {
                ray.hit = Some(RayHit { point: ray.from.with_y(floor_height), normal: Vec3::Y });
            }
        });
        run_for(&mut fx, FRAME);
    }
    let heights: Vec<_> =
        collect_positions(&fx).iter().map(|position| position.y.round()).collect();
    assert_eq!(heights, [-1.0, -2.0]);
}
