//! Instances that wait for a pose.

use embra::{InstanceStatus, LateLoadPolicy, Play};

use crate::*;

#[test]
fn plays_with_an_end_do_not_wait_for_a_pose_past_it() {
    type Configure = fn(Play) -> Play;
    let cases: [(&str, Configure); 4] = [
        ("stream", |play| play.lasting(1.0)),
        ("puff", |play| play),
        ("puff", |play| play.when_late(LateLoadPolicy::Start)),
        ("stream", |play| play.rules(|rules| rules.max_wait = Some(1.0))),
    ];
    for (name, configure) in cases {
        let mut fx = create_manager();
        let owner = fx.add_owner(&["hand"]);
        let mut expired_count = 0;
        for _ in 0..640 {
            configure(fx.play(name).on(owner, "hand")).start();
            let ended = list_end_events(&run_for(&mut fx, FRAME));
            assert!(ended.iter().all(|(_, reason)| *reason == EndReason::Expired));
            expired_count += ended.len();
        }
        assert_eq!(fx.stats().instances, 65, "{name}");
        assert_eq!(expired_count, 640 - 65, "{name}");
    }
}

#[test]
fn finite_instance_catches_up_after_long_pose_wait() {
    let mut fx = create_manager();
    let owner = fx.add_owner(&[]);
    let endless = fx.play("stream").on(owner, "").start();
    run_for(&mut fx, 10.0);
    let early = fx.play("puff").on(owner, "").start();
    let restarted = fx.play("puff").on(owner, "").when_late(LateLoadPolicy::Start).start();
    run_for(&mut fx, 0.375);
    let recent = fx.play("puff").on(owner, "").start();
    run_for(&mut fx, 0.125);
    fx.move_owner(owner, Vec3::ZERO);
    let events = run_for(&mut fx, 0.125);
    let ages = [endless, early, restarted, recent].map(|handle| fx.age(handle).unwrap());
    assert_eq!(ages, [0.125, 0.625, 0.125, 0.125]);
    assert!(events.contains(&Event::StartedLate { handle: early, waited: 0.5, caught_up: true }));
}

#[test]
fn a_beam_waits_for_the_pose_of_its_target() {
    let mut fx = create_manager();
    add_effect(&mut fx, "tip", &create_effect_source(&format!("{STREAM}\noffset = [0, 1, 0]")));
    let [target, removed] = [(); 2].map(|()| fx.add_owner(&[]));
    let [beam, orphaned_beam] = [target, removed].map(|owner| fx.play("tip").to(owner, "").start());
    run_for(&mut fx, 0.5);
    assert_eq!(fx.explain(beam), InstanceStatus::WaitingForPose);
    fx.move_owner(target, Vec3::X * 8.0);
    fx.remove_owner(removed);
    assert_eq!(
        list_end_events(&run_for(&mut fx, 2.0 * FRAME)),
        [(orphaned_beam, EndReason::OwnerGone)]
    );
    assert_all_at(&fx, 2, Vec3::X * 8.0);
}
