//! Owners, sockets, players, time and events.

use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use embra::{EndReason, OwnerPolicy};

use crate::*;

#[test]
fn effect_follows_animated_joint_in_same_frame() {
    let mut game = TestApp::new(&[]);
    game.spawn_camera(Camera3d::default());
    let effect = game.add_effect("size = 0.2");
    let hero = game.spawn((Transform::from_xyz(0.0, 0.5, 0.0), Visibility::default()));
    let handle = game.run_with_fx(move |fx| fx.play_on(&effect, hero, "hand").start());
    game.capture_settled_frame().assert_pixel([0.0, 0.5], BLACK);
    assert_eq!(game.get_embra().explain(handle), embra::InstanceStatus::WaitingForPose);

    // The skeleton is spawned later, as when a scene loads.
    let target = AnimationTargetId::from_name(&"Hand".into());
    let mut clip = AnimationClip::default();
    let motion = AnimatableKeyframeCurve::new([(0.0, Vec3::NEG_X), (2.0, Vec3::X)]).unwrap();
    clip.add_curve_to_target(
        target,
        AnimatableCurve::new(animated_field!(Transform::translation), motion),
    );
    let (graph, node) = AnimationGraph::from_clip(game.app.world_mut().add_asset(clip));
    let graph = AnimationGraphHandle(game.app.world_mut().add_asset(graph));
    let hand = (Name::new("Hand"), target, AnimatedBy(hero), Transform::default());
    game.get_entity_mut(hero).insert((
        graph,
        AnimationPlayer::default(),
        children![(Transform::from_xyz(0.0, -1.0, 0.0), children![hand])],
    ));
    game.run_frames(4);
    for (time, x) in [(0.5, -0.5), (1.5, 0.5)] {
        game.get_entity_mut(hero)
            .get_mut::<AnimationPlayer>()
            .unwrap()
            .play(node)
            .pause()
            .set_seek_time(time);
        game.capture_next_frame().assert_pixel([x, -0.5], RED).assert_pixel([-x, -0.5], BLACK);
    }
    game.get_entity_mut(hero).insert(Visibility::Hidden);
    game.capture_next_frame().assert_pixel([0.5, -0.5], BLACK);
}

#[test]
fn removed_player_applies_owner_policy_and_sends_message() {
    let mut game = TestApp::new(&[]);
    let effect = game.add_effect("looping = true; rate = 100; lifetime = 0.2");
    let [finishing, killed] = [OwnerPolicy::Finish, OwnerPolicy::Kill]
        .map(|policy| game.spawn(EffectPlayer::new(effect.clone()).when_removed(policy)));
    game.run_frames(10);
    game.get_entity_mut(finishing).despawn();
    game.get_entity_mut(killed).remove::<EffectPlayer>();
    let get_ended_entities = |game: &TestApp| -> Vec<_> {
        let is_end = |message: &&EffectMessage| {
            matches!(message.event, Event::Ended { reason: EndReason::OwnerGone, .. })
        };
        game.get_messages().iter().filter(is_end).map(|message| message.entity.unwrap()).collect()
    };
    game.run_frames(2);
    assert!(get_ended_entities(&game) == [killed] && game.get_embra().stats().particles > 10);
    game.run_frames(12);
    assert!(
        get_ended_entities(&game) == [killed, finishing] && game.get_embra().stats().instances == 0
    );
}

#[test]
fn one_shot_triggers_observers_and_despawns_entity() {
    let mut game = TestApp::new(&[]);
    let effect = game.add_effect("lifetime = 0.1; duration = 0.01; events = [{ name = 'pop' }]");
    let player = game.spawn(EffectPlayer::new(effect).despawning());
    let (sender, receiver) = std::sync::mpsc::channel();
    game.get_entity_mut(player)
        .observe(move |on: On<EffectEvent>| sender.send(on.event.clone()).unwrap());
    game.run_frames(12);
    let events: Vec<_> = receiver.try_iter().collect();
    assert!(
        matches!(&events[..], [Event::Particle { event, .. }, Event::Ended { .. }] if &*event.name == "pop"),
        "{events:?}"
    );
    assert!(game.app.world().get_entity(player).is_err());
}

#[test]
fn player_updates_parameters_and_new_player_restarts() {
    let mut game = TestApp::new(&[]);
    let effect = game.add_effect("size = 'power'");
    let entity = game.spawn(EffectPlayer::new(effect.clone()).with("power", 2.0));
    let get_state = |game: &mut TestApp| {
        game.run_frames(2);
        let handle = game.get_entity_mut(entity).get::<EffectPlayer>().unwrap().handle().unwrap();
        (handle, game.get_embra().get(handle, "power").unwrap())
    };
    let (first, power) = get_state(&mut game);
    assert_eq!(power, 2.0.into());
    game.get_entity_mut(entity).get_mut::<EffectPlayer>().unwrap().set("power", 3.0);
    assert_eq!(get_state(&mut game), (first, 3.0.into()));
    game.get_entity_mut(entity).insert(EffectPlayer::new(effect));
    let (second, power) = get_state(&mut game);
    assert!(second != first && power == 0.5.into());
}

#[test]
fn virtual_time_affects_only_scaled_instances() {
    let mut game = TestApp::new(&[]);
    let effect = game.add_effect("size = 1");
    let handles =
        game.run_with_fx(move |fx| [fx.play(&effect).start(), fx.play(&effect).unscaled().start()]);
    game.run_frames(3);
    for speed in [0.25, 0.0] {
        let mut time = game.app.world_mut().resource_mut::<Time<Virtual>>();
        if speed > 0.0 {
            time.set_relative_speed(speed)
        } else {
            time.pause()
        }
        let before = handles.map(|handle| game.get_embra().age(handle).unwrap());
        game.run_frames(10);
        let elapsed = Vec2::from(handles.map(|handle| game.get_embra().age(handle).unwrap()))
            - Vec2::from(before);
        assert!(elapsed.abs_diff_eq(Vec2::new(speed, 1.0) * 10.0 * TIMESTEP, 1e-4), "{elapsed}");
    }
}

#[test]
fn render_layers_apply_to_culling_and_particle_lights() {
    use bevy::camera::visibility::RenderLayers;

    let mut game = TestApp::new(&[]);
    game.spawn_camera((Camera3d::default(), RenderLayers::layer(1)));
    let effect = game.add_effect("light.range = 2");
    let [shown, culled] = [0b110, 0b001].map(|mask| {
        let effect = effect.clone();
        game.run_with_fx(move |fx| fx.play(&effect).mask(mask).start())
    });
    game.run_frames(4);
    assert_eq!(
        game.get_embra().explain(shown),
        embra::InstanceStatus::Playing { particles: 1, lod: 0 }
    );
    assert_eq!(game.get_embra().explain(culled), embra::InstanceStatus::OutOfView);
    let world = game.app.world_mut();
    let mut lights = world.query_filtered::<&RenderLayers, With<bevy_embra::ParticleLight>>();
    let masks: Vec<_> = lights.iter(world).map(bevy_embra::mask).collect();
    assert_eq!(masks, [0b110]);
}

#[test]
fn play_on_entity_works_after_release_all() {
    let mut game = TestApp::new(&[]);
    let effect = game.add_effect("size = 0.2");
    let hero = game.spawn((Transform::default(), Visibility::default()));
    for _level in 0..2 {
        let effect = effect.clone();
        let handle = game.run_with_fx(move |fx| fx.play_on(&effect, hero, "").start());
        game.run_frames(4);
        assert_eq!(
            game.get_embra().explain(handle),
            embra::InstanceStatus::Playing { particles: 1, lod: 0 }
        );
        game.get_embra().release_all();
    }
}
