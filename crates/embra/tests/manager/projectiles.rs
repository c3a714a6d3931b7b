//! Projectiles that Embra moves, and those that follow the game's.

use embra::ProjectileEvent;
use embra::cues::{Context, CueId};

use crate::duel::*;
use crate::*;

/// Returns a duel with the skill `shoot`, whose projectile has `keys`.
fn create_duel(keys: &str) -> Duel {
    Duel::new(&format!(
        "[[cue]]\nname = 'bolt'\neffect = '@tip'\nfade_out = 0.125\nscale = 1e-6\nsocket = 'chest'\nto = 'chest'\n\
        projectile = {{ launch = ['fire'], flight = ['whoosh'], impact = ['mark'], {keys} }}\n\
        [[cue]]\nname = 'fire'\nsignal = {{ type = 'sound', name = 'fire' }}\n\
        [[cue]]\nname = 'whoosh'\nsignal = {{ type = 'sound', name = 'whoosh' }}\nkind = 'attached'\n\
        [[cue]]\nname = 'mark'\neffect = '@marker'\nvariants = [{{ surface = 'metal', tint = '#000' }}]\n\
        [[skill]]\nname = 'shoot'\nstart = ['bolt']"
    ))
}

fn find_launch(events: &[Event]) -> ProjectileEvent {
    events
        .iter()
        .find_map(|event| if let Event::Launched(launch) = event { Some(*launch) } else { None })
        .unwrap()
}

fn list_arrivals(events: &[Event]) -> Vec<ProjectileEvent> {
    events
        .iter()
        .filter_map(|event| if let Event::Arrived(arrival) = event { Some(*arrival) } else { None })
        .collect()
}

#[test]
fn paths_ignore_frame_rate() {
    for (keys, apex_height) in [
        ("speed = 8", 1.0),
        ("path = 'arc', speed = 8", 3.0),
        ("path = 'homing', flight_time = 1, arc_height = 1", 2.0),
    ] {
        for frame_count in [2, 6, 120] {
            let Duel { mut fx, hero, enemy, .. } = create_duel(keys);
            let cast = fx.cast("shoot").by(hero).on(enemy).set("power", 4.0).start();
            let mut events = Vec::new();
            let mut run = |fx: &mut Effects, seconds: f32| {
                for _ in 0..frame_count {
                    update(fx, seconds / frame_count as f32, &[]);
                    events.extend_from_slice(fx.events());
                }
            };
            run(&mut fx, 0.5);
            assert_all_at(&fx, 1, [0.0, apex_height, -4.0]);
            // The flight outlasts its skill and its caster.
            fx.end_scope(cast);
            fx.remove_owner(hero);
            run(&mut fx, 1.3);
            assert_all_at(&fx, 1, ENEMY_POSITION + Vec3::Y);
            let mark = collect_sprites(&fx)[0];
            assert!(
                mark.size == 4.0 && (mark.life * 20.0 - 0.8).abs() < 1e-3,
                "{keys} {frame_count}: {mark:?}"
            );
            let [arrival] = list_arrivals(&events)[..] else { panic!("{events:?}") };
            let launch = find_launch(&events);
            assert_eq!(
                (launch.remaining_seconds, launch.scope, launch.position),
                (Some(1.0), Some(cast), Vec3::Y)
            );
            assert_eq!((arrival.handle, arrival.target), (launch.handle, Some(enemy)));
            assert_eq!(list_signal_names(&events), ["fire", "whoosh"]);
            assert_eq!(
                events.iter().filter(|event| matches!(event, Event::SignalStopped(_))).count(),
                1
            );
            assert_eq!(fx.stats().instances, 1);
        }
    }
}

#[test]
fn only_homing_projectile_follows_its_target() {
    for (path, expected) in [("straight", ENEMY_POSITION), ("homing", Vec3::X * 6.0)] {
        for removes_target in [false, true] {
            let Duel { mut fx, hero, enemy, .. } =
                create_duel(&format!("path = '{path}', speed = 8"));
            fx.cast("shoot").by(hero).on(enemy).start();
            let projectile = find_launch(&run_for(&mut fx, 0.25)).handle;
            fx.move_owner(enemy, Vec3::X * 6.0);
            removes_target.then(|| fx.remove_owner(enemy));
            let previous = fx.pose(projectile).unwrap().position;
            run_for(&mut fx, FRAME);
            let pose = fx.pose(projectile).unwrap();
            assert_close(pose.position - previous, pose.rotation * Vec3::NEG_Z * 8.0 * FRAME);
            assert_close(list_arrivals(&run_for(&mut fx, 2.0))[0].position, expected + Vec3::Y);
        }
    }
}

#[test]
fn homing_projectile_that_is_outrun_expires() {
    let Duel { mut fx, hero, enemy, .. } = create_duel("path = 'homing', speed = 8");
    fx.cast("shoot").by(hero).on(enemy).start();
    for second in 1..14 {
        assert_eq!(list_arrivals(&run_for(&mut fx, 0.5)), []);
        fx.move_owner(enemy, Vec3::X * 100.0 * second as f32);
        run_for(&mut fx, 0.5);
    }
    assert_eq!(fx.stats().instances, 0);
}

#[test]
fn flight_effect_points_its_forward_axis_along_the_flight() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'bolt', effect = 'builtin:sparks', projectile.speed = 4 }]\nskill = [{ name = 's', start = ['bolt'] }]",
    );
    let cast = fx.cast("s").by(hero).aimed_at([3.0, 4.0, 0.0]).start();
    run_for(&mut fx, 1.125);
    let pose = fx
        .pose(fx.members(cast).last().unwrap())
        .expect("the default limit of a loop does not apply");
    assert_close(pose.rotation * Vec3::Y, [0.6, 0.8, 0.0]);
    assert_close(pose.position, [2.7, 3.6, 0.0]);
}

#[test]
fn projectile_follows_and_lands_with_games_projectile() {
    let Duel { mut fx, hero, .. } = create_duel("speed = 1000");
    let arrow = fx.add_owner_at(Vec3::X);
    let cast = fx.cast("shoot").by(hero).projectile(arrow).start();
    assert_eq!(find_launch(&run_for(&mut fx, 0.25)).remaining_seconds, None);
    fx.move_owner(arrow, Vec3::X * 2.0);
    run_for(&mut fx, FRAME);
    assert_all_at(&fx, 1, Vec3::X * 2.0);
    fx.move_owner(arrow, Vec3::X * 3.0);
    fx.modify_scope_context(cast, |context| context.surface("metal").normal(Vec3::NEG_X));
    fx.remove_owner(arrow);
    assert_eq!(list_arrivals(&run_for(&mut fx, 0.25)).len(), 1);
    assert_all_at(&fx, 1, Vec3::X * 3.0);
    assert_eq!(collect_sprites(&fx)[0].rgba(), [0.0, 0.0, 0.0, 1.0]);
    assert_close(
        fx.pose(fx.members(cast).next().unwrap()).unwrap().rotation * Vec3::Y,
        Vec3::NEG_X,
    );

    // A projectile that hits in the frame in which it is fired.
    let arrow = fx.add_owner_at(Vec3::X);
    fx.play_cue("bolt", Context::by(hero).projectile(arrow)).start();
    fx.remove_owner(arrow);
    assert_eq!(list_arrivals(&run_for(&mut fx, 2.0))[0].position, Vec3::X);
    assert_eq!(fx.stats().instances, 2);
}

#[test]
fn game_can_land_pause_or_kill_a_projectile() {
    let Duel { mut fx, hero, enemy, .. } = create_duel("speed = 8");
    let cast = fx.cast("shoot").by(hero).on(enemy).start();
    let projectile = find_launch(&run_for(&mut fx, 0.25)).handle;
    fx.pause_scope(cast);
    run_for(&mut fx, 2.0);
    fx.shift_origin(Vec3::X);
    fx.resume_scope(cast);
    run_for(&mut fx, 0.25);
    assert_all_at(&fx, 1, [-1.0, 1.0, -4.0]);
    assert!(!fx.restart(projectile).is_ok() && fx.record(projectile).is_err());
    (0..2).for_each(|_| {
        fx.land_projectile(projectile, |context| context.surface("metal")).result().unwrap()
    });
    assert_eq!(list_arrivals(&run_for(&mut fx, 1.0)).len(), 1);
    assert_all_at(&fx, 1, [-1.0, 1.0, -4.0]);
    assert_eq!(collect_sprites(&fx)[0].rgba(), [0.0, 0.0, 0.0, 1.0]);

    fx.cast("shoot").by(hero).on(enemy).start();
    let projectile = find_launch(&run_for(&mut fx, 0.25)).handle;
    fx.kill(projectile);
    assert_eq!((list_arrivals(&run_for(&mut fx, 2.0)), fx.stats().instances), (vec![], 1));
}

#[test]
fn impact_uses_surface_that_target_has_on_arrival() {
    let Duel { mut fx, hero, enemy, .. } = create_duel("speed = 8");
    let cast = fx.cast("shoot").by(hero).on(enemy).start();
    run_for(&mut fx, 0.5);
    fx.end_scope(cast);
    fx.set_owner_surface(enemy, Some("metal".into())).result().unwrap();
    let arrival = list_arrivals(&run_for(&mut fx, 1.0))[0];
    assert_eq!(collect_sprites(&fx)[0].rgba(), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!((arrival.cue, arrival.skill), (CueId::of("bolt"), Some(CueId::of("shoot"))));
}

#[test]
fn params_of_projectile_cue_reach_only_its_own_effect() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'bolt', effect = '@marker', params.power = 5, projectile = { flight_time = 0.125, impact = ['mark'] } }, \
        { name = 'mark', effect = '@marker', params.power = 2 }]",
    );
    fx.play_cue("bolt", Context::by(hero).on(enemy)).start();
    run_for(&mut fx, 0.25);
    assert_eq!(list_sizes(&fx), [5.0, 2.0]);
}

#[test]
fn straight_projectile_keeps_its_target_after_retarget() {
    let Duel { mut fx, hero, enemy, .. } = Duel::new(
        "cue = [{ name = 'bolt', projectile = { path = 'straight', speed = 16 } }]\nskill = [{ name = 's', start = ['bolt'] }]",
    );
    let other = add_fighter(&mut fx, Vec3::X * 50.0);
    let cast = fx.cast("s").by(hero).on(enemy).start();
    run_for(&mut fx, 0.125);
    fx.retarget(cast, Some(other), None);
    let arrival = run_for(&mut fx, 1.0).into_iter().find_map(|event| match event {
        Event::Arrived(arrival) => Some(arrival),
        _ => None,
    });
    assert_close(arrival.unwrap().position, ENEMY_POSITION);
    assert_eq!(arrival.unwrap().target, Some(enemy));
}

#[test]
fn projectile_moves_in_its_first_step() {
    let Duel { mut fx, hero, enemy, .. } =
        Duel::new("cue = [{ name = 'bolt', projectile = { path = 'straight', speed = 128 } }]");
    let bolt = fx.play_cue("bolt", Context::by(hero).on(enemy)).start();
    let depths = [(); 3].map(|()| {
        run_for(&mut fx, FRAME);
        -fx.pose(bolt).unwrap().position.z.round()
    });
    assert_eq!(depths, [2.0, 4.0, 6.0]);
}
