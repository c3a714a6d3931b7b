//! Conservative bounds, culling and origin shifts.

use embra::effect::draw::{self, Across, Facing, MaterialKeys, RendererEntry};
use embra::effect::modules::{Drag, Gravity, Module, ModuleEntry, SizeOverLife};
use embra::effect::settings::Family;
use embra::effect::shapes::Shape;
use embra::effect::{Curve, Description, Emitter, Space};
use embra::glam::{EulerRot, Quat};
use embra::{InstanceStatus, Pose, Property};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

fn list_renderers() -> Vec<RendererEntry> {
    let width_curve = Curve::new([(0.0, 1.0), (1.0, 3.0)]);
    vec![
        MaterialKeys::new().into(),
        draw::Sprite::new().facing(Facing::Velocity).stretch(0.5).into(),
        draw::Ribbon::new().width_along(width_curve.clone()).attach(true).into(),
        draw::Ribbon::new().across(Across::Emitter).into(),
        draw::Beam::new().noise(0.5).segments(3).width_along(width_curve).into(),
    ]
}

/// Returns the center and the radius of a sphere around each particle, for any camera orientation.
fn list_bounding_spheres(fx: &Effects) -> Vec<(Vec3, f32)> {
    let list_batch_spheres = |batch: embra::Batch| -> Vec<_> {
        let get_radius = |(index, sprite): (usize, &Sprite)| match (
            batch.forms.get(index),
            batch.material.geometry.strip(),
        ) {
            (Some(form), _) => {
                Vec3::from(form.right).length().hypot(Vec3::from(form.up).length()) * 0.5
            }
            (_, Some(strip)) => {
                sprite.size * 0.5 * strip.widths[(batch.links[index].along * 63.0) as usize]
            }
            _ => sprite.size * 0.707,
        };
        let all: Vec<_> = batch
            .sprites
            .iter()
            .map(|sprite| Vec3::from(sprite.position))
            .zip(batch.sprites.iter().enumerate().map(get_radius))
            .collect();
        assert!(all.iter().all(|&(center, radius)| batch.bounds.contains(center - radius)
            && batch.bounds.contains(center + radius)));
        all
    };
    fx.batches().flat_map(list_batch_spheres).collect()
}

fn generate_effect() -> impl Strategy<Value = Description> {
    let shapes = <dyn Shape>::members();
    let inputs = (
        prop::sample::select(shapes),
        prop::sample::select(Space::ALL),
        any::<bool>(),
        0.0_f32..6.0,
        0.1_f32..1.5,
        0..64_u32,
        prop::sample::select(list_renderers()),
    );
    inputs.prop_map(|(shape, space, looping, speed, lifetime, module_bits, draw)| {
        let mut emitter = Emitter::new()
            .rate(60.0)
            .burst(0.2, 9)
            .looping(looping)
            .shape(shape)
            .space(space)
            .draw(draw)
            .lifetime(lifetime * 0.5..lifetime);
        emitter = emitter
            .speed(format!("{speed} * power").as_str())
            .size(0.1..0.6)
            .offset([0.5, 1.0, 0.0])
            .orientation([20.0, 0.0, 70.0]);
        let optional_modules: [ModuleEntry; 4] = [
            Gravity::new().acceleration("vec3(9 * sin(5 * life), power, 0)").into(),
            Drag::new().amount(0.5..4.0).into(),
            SizeOverLife::new()
                .scale(Curve::new([(0.0, 0.0), (0.5, 4.0), (1.0, 1.0)]).smooth())
                .into(),
            Gravity::new().scale(-2.0).into(),
        ];
        emitter.modules.extend(
            optional_modules
                .into_iter()
                .enumerate()
                .filter(|(index, _)| module_bits >> index & 1 == 1)
                .map(|(_, module)| module),
        );
        let defaults = <dyn Module>::members().into_iter().map(ModuleEntry::from);
        emitter.modules.extend(defaults.filter(|_| module_bits >= 48));
        Description::new()
            .param("power", embra::effect::Param::from(1.0).min(0.0).max(3.0))
            .emitter(emitter)
    })
}

fn generate_pose() -> impl Strategy<Value = Pose> {
    (prop::array::uniform3(-30.0_f32..30.0), -3.0_f32..3.0, prop::array::uniform3(-2.0_f32..2.0))
        .prop_map(|(position, angle, scale)| {
            Pose::at(position)
                .rotated(Quat::from_euler(EulerRot::XYZ, angle, 2.0 * angle, 1.0))
                .scaled(scale)
        })
}

/// Returns whether any part of `sprite` could be in the view of `camera_at(eye)`.
fn is_in_view(sprite: &Sprite, eye: Vec3) -> bool {
    let relative = Vec3::from(sprite.position) - eye;
    relative.truncate().abs().max_element() - sprite.size * 0.71
        < -relative.z * 30_f32.to_radians().tan()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bounds_hold_everything(
        description in generate_effect(),
        start in generate_pose(),
        actions in prop::collection::vec((0..6_u8, generate_pose(), prop::array::uniform3(-90.0_f32..90.0), 1..130_u32), 8),
    ) {
        let effect = Arc::new(description.compile().unwrap());
        let [mut culled, mut unculled] = [(); 2].map(|()| Effects::with_source(Memory::new()));
        let [handle, _] = [&mut culled, &mut unculled].map(|fx| {
            fx.add("any", effect.clone()).unwrap();
            fx.play("any").at(start).start()
        });
        for (action, pose, eye, frames) in actions {
            for fx in [&mut culled, &mut unculled] {
                match action {
                    0 => fx.move_to(handle, pose),
                    1 => fx.teleport(handle, pose),
                    2 => fx.set(handle, "power", pose.scale.x.abs() * 1.5),
                    3 => fx.tween(handle, Property::Position, pose.position, 0.5),
                    _ => fx.show(handle),
                };
            }
            for _ in 0..frames {
                let events = run_with_cameras(&mut culled, FRAME, &[camera_at(eye)]);
                prop_assert_eq!(events, run_for(&mut unculled, FRAME), "a culled one-shot ends on time");
                let all = collect_sprites(&unculled);
                let bounds = culled.bounds(handle).unwrap_or(embra::Bounds::EMPTY);
                for (center, radius) in list_bounding_spheres(&unculled) {
                    prop_assert!(bounds.contains(center - radius) && bounds.contains(center + radius), "{} {} {:?}", center, radius, bounds);
                }
                if culled.explain(handle) == InstanceStatus::OutOfView {
                    prop_assert!(!all.iter().any(|sprite| is_in_view(sprite, eye.into())));
                } else {
                    // Rounding decides whether a particle at the end of its lifetime is alive.
                    let drawn = collect_sprites(&culled);
                    prop_assert!(drawn.len().abs_diff(all.len()) <= 1);
                    for sprite in all.into_iter().filter(|sprite| sprite.life < 0.999) {
                        prop_assert!(drawn.iter().any(|other| Vec3::from(other.position).distance(sprite.position.into()) < 5e-3), "{:?}", sprite);
                    }
                }
            }
        }
    }
}

#[test]
fn conservative_bounds_are_tight_enough_for_culling() {
    let mut fx = create_manager();
    let hit = fx.play("hit").start();
    run_for(&mut fx, FRAME);
    assert!(fx.bounds(hit).unwrap().max.x < 14.0);

    // The bounds of a moving instance exclude its old positions.
    let trail = fx.play("stream").start();
    for frame in 0..64 * 20 {
        fx.move_to(trail, Vec3::X * frame as f32 * FRAME);
        run_with_cameras(&mut fx, FRAME, &[camera_at(Vec3::Z)]);
    }
    assert!((15.0..19.0).contains(&fx.bounds(trail).unwrap().min.x));
}

#[test]
fn origin_shift_is_invisible() {
    let windy = "looping = true\nrate = 90\nmodule = [{ type = 'gravity', acceleration = 'vec3(sin(position.y), cos(position.x), 0) * 5' }]";
    let shift = Vec3::new(64.0, -32.0, 128.0);
    let play = |shifts: bool| {
        let mut fx = create_manager();
        add_effect(&mut fx, "windy", &create_effect_source(windy));
        fx.settings.default_lods =
            vec![embra::Lod::new().distance(45.0_f32).rate(1.0_f32).update_every(4)];
        let owner = fx.add_owner_at(Vec3::ZERO);
        fx.set_socket(owner, "hand", Vec3::Y);
        ["windy", "marker", "stream"].into_iter().for_each(|name| {
            _ = fx.play(name).on(owner, "hand").with_max_distance(50.0, owner).start()
        });
        fx.play("stream").at([0.0, 0.0, -20.0]).start();
        fx.play("hit").at([2.0, 0.0, 0.0]).delay(0.6).start();
        let [paused, hidden] = [3.0, 4.0].map(|x| fx.play("stream").at([x, 0.0, 0.0]).start());

        let mut origin = Vec3::ZERO;
        let run_frame = |frame: u32| {
            match frame {
                20 => {
                    fx.pause(paused);
                    fx.hide(hidden);
                }
                33 if shifts => {
                    origin = shift;
                    fx.shift_origin(shift);
                }
                40 => {
                    fx.show(hidden);
                    fx.play("windy")
                        .at(Vec3::NEG_X - origin)
                        .release(embra::Release::Unpooled)
                        .start();
                }
                _ => {}
            }
            fx.move_owner(owner, Vec3::X * frame as f32 * 0.125 - origin);
            assert_eq!(
                list_end_events(&run_with_cameras(
                    &mut fx,
                    FRAME,
                    &[camera_at(Vec3::Z * 30.0 - origin)]
                )),
                []
            );
            collect_sprites(&fx)
                .into_iter()
                .map(|sprite| Sprite {
                    position: (Vec3::from(sprite.position) + origin).into(),
                    ..sprite
                })
                .collect()
        };
        (0..60).map(run_frame).collect::<Vec<Vec<_>>>()
    };
    for (shifted, unshifted) in play(true).iter().zip(play(false)) {
        assert_sprites_close(shifted, &unshifted, 1e-3);
    }
}
