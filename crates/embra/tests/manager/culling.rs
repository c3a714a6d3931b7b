//! Culling by measured bounds, and of sprites with a minimum screen size.

use embra::effect::assets::LIBRARY;
use embra::effect::kernel::hash;
use embra::glam::Vec4;
use embra::{Cull, InstanceStatus};

use crate::*;

/// The built-in effects whose conservative bounds are too large for culling.
/// Without their `scalability.radius`, these have infinite conservative bounds.
const UNBOUNDED: [&str; 5] = ["explosion", "fireworks", "frost", "water_splash", "showcase"];
/// Particles that fly along X at 10 m/s, with a module that makes the conservative bounds infinite.
const JET: &str = "looping = true\nrate = 16\nlifetime = 4\nspeed = 0\nsize = 0.1\n\
    module = [{ type = 'velocity', linear = [10, 0, 0] }, 'inherit_velocity']";

/// Returns whether the sphere at `center` is at least partly inside each side plane of `camera`.
fn intersects_frustum(camera: &Camera, center: [f32; 3], radius: f32) -> bool {
    let rows = (camera.projection * camera.view).transpose();
    let is_inside = |side: Vec4| {
        let plane = rows.w_axis + side;
        plane.dot(Vec3::from(center).extend(1.0)) > -radius * plane.truncate().length()
    };
    [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis].into_iter().all(is_inside)
}

/// Returns the bits of the position of each sprite and light that reaches into view, sorted.
fn list_visible(fx: &Effects, camera: &Camera) -> Vec<[u32; 3]> {
    let sprites = fx.batches().flat_map(|batch| {
        let radius = batch.material.radius();
        batch.sprites.iter().map(move |sprite| (sprite.position, sprite.size * radius))
    });
    let lights = fx.lights().iter().map(|light| (light.position, light.range));
    let visible = sprites
        .chain(lights)
        .filter(|&(center, radius)| intersects_frustum(camera, center, radius));
    let mut positions: Vec<_> = visible.map(|(center, _)| center.map(f32::to_bits)).collect();
    positions.sort_unstable();
    positions
}

#[test]
fn every_built_in_effect_is_culled_behind_the_camera() {
    let mut fx = create_manager();
    for (name, text) in LIBRARY {
        add_effect(&mut fx, name, text);
        let handle = fx.play(*name).start();
        for _ in 0..8 {
            run_with_cameras(&mut fx, FRAME, &[camera_at([0.0, 0.0, -5000.0])]);
            assert_eq!(fx.explain(handle), InstanceStatus::OutOfView, "{name}");
            assert_eq!(fx.batches().count() + fx.lights().len(), 0, "{name}");
        }
        let is_drawn = (0..128).any(|_| {
            update(&mut fx, FRAME, &[camera_at([0.0, 0.0, 20.0])]);
            fx.batches().count() > 0
        });
        assert!(is_drawn, "{name}");
        run_with_cameras(&mut fx, 10.0 * FRAME, &[camera_at([0.0, 0.0, -5000.0])]);
        assert_eq!(fx.batches().count(), 0, "{name} is culled again");
        fx.release_all();
    }
}

#[test]
fn measured_culling_never_changes_the_picture() {
    for (name, fixed_step) in UNBOUNDED.into_iter().zip([None, Some(0.01)].into_iter().cycle()) {
        let [mut culled, mut unculled] = [(); 2].map(|()| {
            let mut fx = create_manager();
            fx.settings.fixed_step = fixed_step;
            fx.settings.max_lights = 1000;
            let (_, text) = LIBRARY.iter().find(|(other_name, _)| *other_name == name).unwrap();
            let mut description = embra::effect::Description::parse(text).unwrap();
            description.scalability = Default::default();
            fx.add(name, description.compile().unwrap()).unwrap();
            fx
        });
        let mut unseen_count = 0;
        let mut visible_count = 0;
        for frame in 0..256 {
            for fx in [&mut culled, &mut unculled].into_iter().filter(|_| frame % 32 == 0) {
                let position = Vec3::new(hash(frame) as f32 / 1e8 - 20.0, 0.0, -10.0);
                fx.play(name).at(position).lasting(2.0).start();
            }
            // A camera that pans, and sometimes cuts.
            let angle = frame as f32 * 0.02 + hash(frame / 20) as f32 / 2e9 - 2.0;
            let target = Vec3::new(angle.sin(), 0.1, -angle.cos());
            let camera = Camera::looking_at(Vec3::ZERO, target, 30.0, 1.0);
            update(&mut culled, 2.0 * FRAME, &[camera]);
            update(&mut unculled, 2.0 * FRAME, &[]);
            let expected = list_visible(&unculled, &camera);
            assert!(list_visible(&culled, &camera) == expected, "{name} in frame {frame}");
            unseen_count += culled.stats().unseen;
            visible_count += expected.len();
        }
        assert!(unseen_count > 50 && visible_count > 50, "{name}: {unseen_count}, {visible_count}");
    }
}

#[test]
fn particles_entering_view_are_drawn_with_every_cull_policy() {
    let camera = camera_at([30.0, 0.0, 5.0]);
    for (cull, is_hidden) in Cull::ALL.iter().flat_map(|&cull| [(cull, false), (cull, true)]) {
        let mut fx = create_manager();
        add_effect(&mut fx, "jet", &create_effect_source(JET));
        let handle = fx.play("jet").cull(cull).start();
        run_with_cameras(&mut fx, 1.0, &[camera]);
        assert_eq!(fx.explain(handle), InstanceStatus::OutOfView);
        if is_hidden {
            fx.hide(handle);
            run_with_cameras(&mut fx, 8.0, &[camera]);
            fx.show(handle);
        }
        run_with_cameras(&mut fx, 3.0, &[camera]);
        assert!(list_visible(&fx, &camera).len() > 5, "{cull:?}, hidden: {is_hidden}");
    }
}

#[test]
fn measured_culling_applies_cull_policy() {
    let mut fx = create_manager();
    add_effect(&mut fx, "jet", &create_effect_source(JET));
    let sleeper = fx.play("jet").cull(Cull::CatchUp).start();
    let killed = fx.play("jet").cull(Cull::Kill).start();
    let ended = list_end_events(&run_with_cameras(&mut fx, 8.0, &[camera_at([0.0, 0.0, -50.0])]));
    assert_eq!(ended, [(killed, EndReason::Culled)]);
    assert_eq!(fx.stats().stepped, 0);
    // The instance's origin stays out of view.
    run_with_cameras(&mut fx, FRAME, &[camera_at([30.0, 0.0, 5.0])]);
    assert_eq!(fx.explain(sleeper), InstanceStatus::Playing { particles: 64, lod: 0 });
}

#[test]
fn a_screen_size_sprite_is_drawn_while_it_reaches_into_view() {
    // At 100 m the view is 115 m wide, so the sprite is 58 m wide, and in view up to x = 87.
    for module in ["[]", "['inherit_velocity']"] {
        for (x, is_drawn) in [(85.0, true), (200.0, false)] {
            let mut fx = create_manager();
            let keys =
                format!("{PUFF}\nsize = 0.1\ndraw.screen_size = [0.5, 0]\nmodule = {module}");
            add_effect(&mut fx, "flare", &create_effect_source(&keys));
            let camera = camera_at(Vec3::ZERO);
            fx.play("flare").at([x, 0.0, -100.0]).start();
            run_for(&mut fx, FRAME);
            assert_eq!(camera.may_see(&fx.batches().next().unwrap()), is_drawn);
            run_with_cameras(&mut fx, 0.25, &[camera]);
            assert_eq!(fx.batches().count(), usize::from(is_drawn), "{module} at {x}");
        }
    }
}

#[test]
fn shadow_camera_keeps_only_shadow_casters_drawn() {
    let mut fx = create_manager();
    let view = [camera_at([0.0, 0.0, -5000.0])];
    // The second emitter is culled by measured bounds.
    for keys in ["looping = true\nrate = 16", JET] {
        for (blend, has_shadows) in [("opaque", true), ("alpha", false)] {
            let draw =
                format!("draw = {{ type = 'mesh', file = 'builtin:cube', blend = '{blend}' }}");
            add_effect(&mut fx, "debris", &format!("version = 1\n[[emitter]]\n{keys}\n{draw}"));
            let handle = fx.play("debris").start();
            let light = camera_at([0.0, 0.0, 20.0]);
            for (lights, is_drawn) in
                [(&[light][..], has_shadows), (&[light.with_mask(2)], false), (&[], false)]
            {
                fx.set_shadow_cameras(lights);
                for _ in 0..40 {
                    run_with_cameras(&mut fx, FRAME, &view);
                }
                assert_eq!(
                    fx.batches().count(),
                    usize::from(is_drawn),
                    "{blend}: {:?}",
                    fx.explain(handle)
                );
            }
            fx.release(handle);
        }
    }
}
