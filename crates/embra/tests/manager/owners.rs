//! Attaching to owners and sockets.

use std::f32::consts::FRAC_PI_2;

use embra::glam::Quat;
use embra::{Attach, Follow, Pose};

use crate::*;

/// Returns a pose at `position` that rotates +X to -Z and scales by 2.
fn create_rotated_pose(position: [f32; 3]) -> Pose {
    Pose::at(position).rotated(Quat::from_rotation_y(FRAC_PI_2)).scaled([2.0; 3])
}

#[test]
fn instance_follows_selected_pose_components() {
    let follow_only = |rotation, scale| Follow { rotation, scale, ..Follow::NOTHING };
    for (follow, expected_position, size) in [
        (Follow::ALL, [10.0, 2.0, -6.0], 2.0),
        (Follow::POSITION, [13.0, 2.0, 0.0], 1.0),
        (follow_only(true, false), [0.0, 1.0, -3.0], 1.0),
        (follow_only(false, true), [6.0, 1.0, 0.0], 2.0),
        (Follow::NOTHING, [3.0, 1.0, 0.0], 1.0),
    ] {
        let mut fx = create_manager();
        let owner = fx.add_owner_at(Vec3::ZERO);
        fx.set_socket(owner, "手", Vec3::Y);
        fx.play("marker").on(owner, "手").offset([3.0, 0.0, 0.0]).follow(follow).start();
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, [3.0, 1.0, 0.0]);
        fx.move_owner(owner, create_rotated_pose([10.0, 0.0, 0.0]));
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, expected_position);
        assert_eq!(collect_sprites(&fx)[0].size, size);
    }
}

#[test]
fn attach_modes_select_offset() {
    for (mode, expected_position) in [
        (Attach::KeepOffset, [10.0, 0.0, -2.0]),
        (Attach::KeepWorld, [1.0, 5.0, 0.0]),
        (Attach::Snap, [10.0, 0.0, 0.0]),
    ] {
        let mut fx = create_manager();
        let old_owner = fx.add_owner_at([0.0, 5.0, 0.0]);
        let new_owner = fx.add_owner_at(create_rotated_pose([10.0, 0.0, 0.0]));
        let handle = fx.play("marker").on(old_owner, "").offset(Vec3::X).start();
        run_for(&mut fx, FRAME);
        fx.attach(handle, new_owner, "", mode);
        fx.remove_owner(old_owner);
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, expected_position);
        fx.move_owner(new_owner, create_rotated_pose([10.0, 7.0, 0.0]));
        fx.detach(handle);
        fx.move_owner(new_owner, Vec3::ZERO);
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, Vec3::from(expected_position) + Vec3::Y * 7.0);
    }
}

#[test]
fn attached_in_place_keeps_world_pose() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at(create_rotated_pose([10.0, 0.0, 0.0]));
    fx.play("marker").at([9.0, 1.0, 0.0]).attached_in_place(owner, "").start();
    run_for(&mut fx, FRAME);
    fx.move_owner(owner, create_rotated_pose([20.0, 0.0, 0.0]));
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 1, [19.0, 1.0, 0.0]);
    assert_eq!(collect_sprites(&fx)[0].size, 1.0);
}

#[test]
fn unknown_socket_error_lists_sockets() {
    let mut fx = create_manager();
    let owner = fx.add_owner(&["Left Hand", "chest", "head"]);
    let error = fx.play("puff").on(owner, "chst").try_start().unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown socket `chst`\nhelp: did you mean `chest`? This owner has: Left Hand, chest, head"
    );
    let handle = fx.play("puff").on(owner, "left hand").try_start().unwrap();
    assert!(
        fx.attach(handle, owner, "tail", Attach::Snap)
            .result()
            .unwrap_err()
            .to_string()
            .contains("has: Left Hand, chest, head")
    );
}

#[test]
fn one_shot_plays_when_owner_is_removed_in_same_frame() {
    let mut fx = create_manager();
    let owner = fx.add_owner_at([4.0, 0.0, 0.0]);
    let [hit, delayed, aura] = [
        fx.play("puff").on(owner, "").start(),
        fx.play("puff").on(owner, "").delay(0.1).start(),
        fx.play("stream").on(owner, "").start(),
    ];
    fx.remove_owner(owner);
    assert_eq!(
        list_end_events(&run_for(&mut fx, FRAME)),
        [(delayed, EndReason::OwnerGone), (aura, EndReason::OwnerGone)]
    );
    assert_all_at(&fx, 10, [4.0, 0.0, 0.0]);
    assert_eq!(run_until_ended(&mut fx, hit, &[]).1, EndReason::Finished);
}
