//! Masks of cameras and lights, and cameras for 2D.

use embra::{InstanceStatus, Pose, Settings};

use crate::*;

const WORLD: u32 = 1;
const UI: u32 = 2;

#[test]
fn pixel_camera_affects_only_its_mask() {
    for settings in [Settings::desktop(), Settings::mobile()] {
        let mut fx = create_manager();
        fx.settings = settings;
        add_effect(&mut fx, "sparkle", &create_effect_source("bursts = [{ count = 30 }]"));
        let world_camera = camera_at([0.0, 0.0, -10.0]).with_mask(WORLD);
        let cameras = [world_camera, Camera::pixels([800.0, 600.0]).with_mask(UI)];
        // These are behind the world camera, and inside the frustum of the UI camera.
        let loops: Vec<_> =
            (0..100).map(|index| fx.play("stream").at([index as f32, 5.0, 0.0]).start()).collect();
        run_with_cameras(&mut fx, 2.0, &cameras);
        let pose = Pose::at([400.0, 300.0, 0.0]).scaled([40.0; 3]);
        let sparkle = fx.play("sparkle").at(pose).mask(UI).start();
        run_with_cameras(&mut fx, FRAME, &cameras);
        assert_eq!(fx.explain(sparkle), InstanceStatus::Playing { particles: 30, lod: 0 });
        assert_eq!(fx.stats().stepped, 30);
        assert!(loops.iter().all(|&handle| fx.explain(handle) == InstanceStatus::OutOfView));
        assert!(fx.batches().all(|batch| cameras[1].may_see(&batch)));
        assert!(!fx.batches().any(|batch| cameras[1].with_mask(WORLD).may_see(&batch)));

        fx.configure(sparkle, |rules| rules.mask = Some(4));
        run_with_cameras(&mut fx, FRAME, &cameras);
        assert_eq!(fx.explain(sparkle), InstanceStatus::OutOfView, "no camera has its mask");
    }
}

#[test]
fn lod_uses_only_cameras_with_matching_mask() {
    let mut fx = create_manager();
    fx.settings = Settings::mobile();
    let handle = fx.play("stream").start();
    let [near, far] = [5.0, 40.0].map(|z| camera_at([0.0, 0.0, z]));
    for (near_mask, expected) in [(WORLD, 0), (UI, 2)] {
        run_with_cameras(&mut fx, 0.5, &[near.with_mask(near_mask), far]);
        assert!(
            matches!(fx.explain(handle), InstanceStatus::Playing { lod, .. } if lod == expected)
        );
    }
}

#[test]
fn lights_have_the_masks_of_their_instances() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "lamp",
        &create_effect_source("bursts = [{ count = 1 }]\nspeed = 0\nlight.range = 3"),
    );
    for (z, mask) in [(-5.0, WORLD), (-9.0, UI), (-7.0, WORLD | UI), (-1.0, 0)] {
        fx.play("lamp").at([0.0, 0.0, z]).mask(mask).start();
    }
    let list_depths = |fx: &Effects, mask| -> Vec<_> {
        fx.get_lights_for_mask(mask).map(|light| light.position[2]).collect()
    };
    run_with_cameras(&mut fx, FRAME, &[camera_at(Vec3::ZERO)]);
    assert_eq!(fx.get_light_masks(), [WORLD, WORLD | UI, UI]);
    assert_eq!(list_depths(&fx, WORLD), [-5.0, -7.0]);
    assert_eq!(list_depths(&fx, UI), [-7.0, -9.0]);

    // Only the cameras that share a light's mask determine its importance.
    let cameras = [camera_at(Vec3::ZERO).with_mask(UI), camera_at(Vec3::Z * 50.0).with_mask(WORLD)];
    run_with_cameras(&mut fx, FRAME, &cameras);
    assert_eq!(list_depths(&fx, u32::MAX), [-7.0, -9.0, -5.0]);
}
