//! Where cues play and point: aiming, hit normals, beams, chains and missing sockets.

use embra::cues::Context;
use embra::glam::Quat;
use embra::{Axis, Pose};

use crate::duel::*;
use crate::*;

#[test]
fn beam_tracks_both_sockets_and_ends_with_target() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'beam', effect = '@tip', kind = 'attached', socket = 'chest', to = 'chest', to_owner = 'target' }, \
        { name = 'span', effect = '@tip', kind = 'attached', facing = 'span' }]\n\
        skill = [{ name = 'beam', start = ['beam'] }, { name = 'span', start = ['span'] }]",
    );
    for (skill, height) in [("beam", Vec3::Y), ("span", Vec3::ZERO)] {
        let other = add_fighter(&mut fx, Vec3::X * 4.0);
        let cast = fx.cast(skill).by(hero).on(enemy).start();
        run_for(&mut fx, FRAME);
        fx.move_owner(enemy, Vec3::Z * 6.0);
        fx.move_owner(hero, Vec3::NEG_X);
        run_for(&mut fx, FRAME);
        let beam = fx.members(cast).next().unwrap();
        assert_close(fx.pose(beam).unwrap().position, Vec3::NEG_X + height);
        assert_all_at(&fx, 1, Vec3::Z * 6.0 + height);
        fx.retarget(cast, None, Some(Vec3::splat(3.0)));
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, [3.0; 3]);
        fx.retarget(cast, Some(other), None);
        run_for(&mut fx, FRAME);
        assert_all_at(&fx, 1, Vec3::X * 4.0 + height);
        fx.remove_owner(other);
        assert_eq!(run_until_ended(&mut fx, beam, &[]).1, EndReason::OwnerGone);
        assert!(fx.is_open(cast));
    }

    let beam = fx.play("stream").on(hero, "chest").to(enemy, "chest").start();
    run_for(&mut fx, 0.25);
    fx.pause(beam);
    fx.remove_owner(enemy);
    assert_eq!(run_until_ended(&mut fx, beam, &[]).1, EndReason::OwnerGone);
}

#[test]
fn chain_links_consecutive_targets() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'arc', effect = '@tip', socket = 'hand', to = 'chest', to_owner = 'target', chain_delay = 0.125 }]\n\
        skill = [{ name = 's', phases.hit = ['arc'] }]",
    );
    fx.set_socket(hero, "hand", Vec3::X);
    let targets = [enemy, add_fighter(&mut fx, Vec3::X * 3.0), add_fighter(&mut fx, Vec3::X * 6.0)];
    let cast = fx.cast("s").by(hero).aimed_at(Vec3::splat(50.0)).start();
    fx.trigger(cast, "hit").start_chain(&targets).result().unwrap();
    // A target that the chain kills still passes it on.
    fx.remove_owner(targets[1]);
    let links: Vec<_> = fx.members(cast).collect();
    for link_count in 1..=3 {
        assert!(has_no_diagnostics(&run_for(&mut fx, 0.125)));
        assert_eq!(collect_sprites(&fx).len(), link_count);
    }
    let points =
        [Vec3::X, ENEMY_POSITION + Vec3::Y, Vec3::new(3.0, 1.0, 0.0), Vec3::new(6.0, 1.0, 0.0)];
    for (link, ends) in links.into_iter().zip(points.windows(2)) {
        let pose = fx.pose(link).unwrap();
        assert_close(pose.position, ends[0]);
        assert_close(pose.transform_point(Vec3::Y), ends[1]);
    }
}

#[test]
fn forward_axis_points_at_aim_point() {
    let aim_point = Vec3::new(3.0, 4.0, 0.0);
    let directions = [Vec3::NEG_Z, Vec3::Z, Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_X];
    for (axis, direction) in Axis::ALL.iter().zip(directions) {
        let Duel { mut fx, files, hero, .. } = Duel::new("");
        let effect = format!("version = 1\nforward = '{}'\n[[emitter]]\n{PUFF}", axis.as_str());
        files.insert("gun.fx.toml", effect).unwrap();
        let cues = "version = 1\ncue = [{ name = 'gun', effect = 'gun.fx.toml', facing = 'aim', position = [0, 0, -1] }]";
        files.insert("gun.cues.toml", cues).unwrap();
        fx.load_cues("gun.cues.toml").unwrap();
        fx.finish_loading();
        let handle = fx.play_cue("gun", Context::by(hero).aimed_at(aim_point)).start();
        run_for(&mut fx, 2.0 * FRAME);
        let pose = fx.pose(handle).unwrap();
        assert_close(pose.rotation * direction, aim_point / 5.0);
        assert_close(pose.position, aim_point / 5.0);
    }
}

#[test]
fn directional_built_ins_fire_at_aim_point() {
    for name in ["muzzle_flash", "sparks", "confetti"] {
        // The second cue is how a file of release 0.1.0 corrected the axis.
        let Duel { mut fx, hero, .. } = Duel::new(&format!(
            "cue = [{{ name = 'a', effect = 'builtin:{name}', facing = 'aim' }}, {{ name = 'b', extends = 'a', rotation = [-90, 0, 0] }}]"
        ));
        fx.move_owner(hero, Vec3::Y * 5.0);
        for cue in ["a", "b"] {
            let handle = fx.play_cue(cue, Context::by(hero).aimed_at([9.0, 5.0, 0.0])).start();
            run_for(&mut fx, 0.125);
            let offset: Vec3 =
                collect_positions(&fx).into_iter().map(|position| position - Vec3::Y * 5.0).sum();
            assert!(offset.normalize().x > 0.8, "{name} {cue}: {offset}");
            fx.kill(handle);
        }
    }
}

#[test]
fn impact_takes_orientation_of_wall() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'mark', effect = '@marker', kind = 'scene' }, { name = 'wound', effect = '@marker', target = 'target', facing = 'normal' }]",
    );
    let wall_pose =
        Pose::at([4.0, 1.0, 0.0]).rotated(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let context = Context::by(hero).on(enemy).aimed_at(wall_pose.position);
    let handles = [
        fx.play_cue("mark", Context::by(hero)).at(wall_pose).start(),
        fx.play_cue("mark", context.normal(Vec3::NEG_X * 3.0)).start(),
        fx.play_cue("wound", context.normal(Vec3::NEG_X)).start(),
        fx.play_cue("mark", context).start(),
    ];
    run_for(&mut fx, FRAME);
    for (handle, up) in handles.into_iter().zip([Vec3::NEG_X, Vec3::NEG_X, Vec3::NEG_X, Vec3::Y]) {
        assert_close(fx.pose(handle).unwrap().rotation * Vec3::Y, up);
    }
    assert!(fx.play_cue("mark", context.normal(Vec3::NAN)).try_start().is_err());
}

#[test]
fn missing_socket_plays_at_root_with_one_warning() {
    let Duel { mut fx, .. } =
        Duel::new("cue = [{ name = 'wound', effect = '@puff', socket = 'chest' }]");
    let turret = fx.add_owner_at(Vec3::X);
    (0..3).for_each(|_| _ = fx.play_cue("wound", Context::by(turret)).try_start().unwrap());
    let events = run_for(&mut fx, FRAME);
    assert_all_at(&fx, 30, Vec3::X);
    let [Event::Warning(warning)] = &events[..] else { panic!("{events:?}") };
    assert!(
        warning
            .to_string()
            .contains("the cue `wound` plays at the root of an owner that has no socket `chest`")
    );
}

#[test]
fn cue_waits_for_open_owners_socket_until_it_is_marked_missing() {
    let Duel { mut fx, .. } = Duel::new(
        "cue = [{ name = 'beam', effect = '@tip', socket = 'hand', to = 'chest', to_owner = 'target' }, { name = 'wound', effect = '@puff', socket = 'head' }]",
    );
    let [caster, target] = [Vec3::X, Vec3::Z].map(|position| {
        let owner = fx.add_open_owner();
        fx.move_owner(owner, position);
        owner
    });
    let beam = fx.play_cue("beam", Context::by(caster).on(target)).start();
    let plain = fx.play("stream").on(caster, "hand").start();
    assert!(run_for(&mut fx, 0.125).is_empty() && collect_sprites(&fx).is_empty());
    fx.mark_socket_missing(caster, "hand").result().unwrap();
    fx.mark_socket_missing(target, "chest").result().unwrap();
    assert!(matches!(run_for(&mut fx, FRAME)[..], [Event::Warning(_), Event::Warning(_)]));
    assert_all_at(&fx, 1, Vec3::Z);
    assert_eq!((fx.pose(beam).unwrap().position, fx.pose(plain)), (Vec3::X, None));

    fx.kill(beam);
    fx.play_cue("wound", Context::by(target)).start();
    fx.remove_owner(target);
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 10, Vec3::Z);
}

#[test]
fn retarget_to_removed_owner_does_not_panic() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'beam', effect = '@tip', kind = 'attached', to = 'chest', to_owner = 'target', when_owner_ends = 'kill' }]\nskill = [{ name = 's', start = ['beam'] }]",
    );
    let removed = add_fighter(&mut fx, Vec3::X);
    let cast = fx.cast("s").by(hero).on(enemy).start();
    run_for(&mut fx, FRAME);
    fx.remove_owner(removed);
    fx.retarget(cast, Some(removed), None);
    assert_eq!(fx.members(cast).count(), 0);
}
