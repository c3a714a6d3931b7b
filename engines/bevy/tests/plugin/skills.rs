//! Casts, triggers, projectiles, signals and replays on entities, in apps without a renderer.

use bevy::camera::visibility::{RenderLayers, VisibilityClass};
use embra::cues::Relation;
use embra::{InstanceStatus, Scope, Signal};

use crate::*;

const CHEST_OFFSET: Vec3 = Vec3::Y;

/// The start of a sound.
#[derive(Debug, PartialEq)]
struct Sound {
    name: String,
    entity: Option<Entity>,
    position: Vec3,
}

impl Sound {
    fn new(name: &str, entity: Option<Entity>, position: Vec3) -> Self {
        Self { name: name.into(), entity, position }
    }

    fn from_message(message: &EffectMessage) -> Option<Self> {
        let Event::SignalStarted(event) = &message.event else { return None };
        let Signal::Sound(sound) = &*event.signal else { return None };
        Some(Self::new(&sound.name, message.entity, event.pose.position))
    }
}

/// Returns the position of the chest of a figure that stands at `x`.
fn get_chest_position(x: f32) -> Vec3 {
    Vec3::X * x + CHEST_OFFSET
}

impl TestApp {
    /// Creates an app that has loaded `skills.cues.toml` and its effect.
    fn with_skills() -> Self {
        let mut game = Self::without_renderer(&[
            ("skills.cues.toml", include_bytes!("skills.cues.toml")),
            ("square.fx.toml", format_square_effect("size = 'power'").as_bytes()),
        ]);
        let cues = game.run_with_fx(|fx| fx.load_cues("skills.cues.toml"));
        game.wait_for_asset(&cues);
        game.run_until(|game| game.get_embra().effect("square.fx.toml").is_some());
        game
    }

    /// Spawns an entity at `x` with a grandchild called `Chest`, and propagates its transform.
    fn spawn_figure(&mut self, x: f32) -> Entity {
        let chest = (Name::new("Chest"), Transform::from_translation(CHEST_OFFSET));
        let body = (Transform::default(), children![chest]);
        let figure = self.spawn((Transform::from_xyz(x, 0.0, 0.0), children![body]));
        self.run_frames(1);
        figure
    }

    fn cast_skill(&mut self, skill: &'static str, caster: Entity) -> Scope {
        self.run_with_fx(move |fx| fx.cast_by(skill, caster).try_start().unwrap())
    }

    /// Casts the skill `shine`, and returns the instance of its cue.
    fn cast_glow(&mut self, caster: Entity) -> embra::Handle {
        let scope = self.cast_skill("shine", caster);
        self.get_embra().members(scope).next().unwrap()
    }

    /// Runs a frame, and removes and returns all messages so far.
    fn take_messages(&mut self) -> Vec<EffectMessage> {
        self.run_frames(1);
        assert_eq!(self.get_errors(), []);
        std::mem::take(&mut self.app.world_mut().resource_mut::<MessageLog>().0)
    }

    fn take_sounds(&mut self) -> Vec<Sound> {
        self.take_messages().iter().filter_map(Sound::from_message).collect()
    }
}

#[test]
fn cast_passes_inputs_to_cues() {
    let mut game = TestApp::with_skills();
    let caster = game.spawn_figure(0.0);
    let scope = game.run_with_fx(move |fx| {
        let cast = fx.cast_by("shine", caster).set("power", 3.0).seed(7).mask(4);
        cast.tint(Color::srgb(1.0, 0.0, 0.0)).normal(Vec3::X).aimed_at(Vec3::Z).start()
    });
    game.run_frames(1);
    let mut embra = game.get_embra();
    let glow = embra.members(scope).next().unwrap();
    assert_eq!(embra.get(glow, "power"), Some(3.0.into()));
    let context = embra.get_scope_context(scope).unwrap();
    let expected = embra::cues::Context::by(context.caster.unwrap()).seed(7).mask(4);
    let expected = expected.tint(embra::Color([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(context, expected.normal(Vec3::X).aimed_at(Vec3::Z));

    let scope = game.run_with_fx(move |fx| {
        let cast = fx.cast("shine").by(caster).relation(Relation::Enemy);
        cast.surface("ice").label("critical").try_start().unwrap()
    });
    assert_eq!(game.get_embra().members(scope).count(), 0, "the disabled variant applies");

    let scope = game.run_with_fx(move |fx| {
        fx.set_owner_surface(caster, Some("ice".into())).result().unwrap();
        fx.cast_by("shine", caster)
            .on(caster)
            .relation(Relation::Enemy)
            .label("critical")
            .try_start()
            .unwrap()
    });
    assert_eq!(game.get_embra().members(scope).count(), 0, "the target's surface applies");
}

#[test]
fn trigger_plays_on_each_target_and_along_chain() {
    let mut game = TestApp::with_skills();
    let [caster, first, second] = [0.0, 2.0, 4.0].map(|x| game.spawn_figure(x));
    let scope = game.cast_skill("strike", caster);
    game.run_with_fx(move |fx| fx.trigger(scope, "hit").start_on_each([first, second]));
    let expected = [
        Sound::new("thud", Some(first), get_chest_position(2.0)),
        Sound::new("thud", Some(second), get_chest_position(4.0)),
    ];
    assert_eq!(game.take_sounds(), expected);

    game.run_with_fx(move |fx| fx.trigger(scope, "link").start_chain([first, second]));
    let expected = [
        Sound::new("zap", Some(caster), Vec3::ZERO),
        Sound::new("zap", Some(first), Vec3::X * 2.0),
    ];
    assert_eq!(game.take_sounds(), expected);
}

#[test]
fn override_set_applies_to_one_entity() {
    let mut game = TestApp::with_skills();
    let casters = [0.0, 1.0].map(|x| game.spawn_figure(x));
    game.run_with_fx(move |fx| fx.set_override_sets(casters[0], &["festive"]).result().unwrap());
    let names = casters.map(|caster| {
        let scope = game.cast_skill("strike", caster);
        game.run_with_fx(move |fx| fx.trigger(scope, "hit").on(caster).start());
        game.take_sounds().remove(0).name
    });
    assert_eq!(names, ["chime", "thud"]);
}

#[test]
fn homing_projectile_names_entities_after_their_despawn() {
    let mut game = TestApp::with_skills();
    let [caster, target] = [0.0, 2.0].map(|x| game.spawn_figure(x));
    let scope = game.cast_skill("strike", caster);
    game.run_with_fx(move |fx| fx.trigger(scope, "shoot").on(target).start());
    game.run_frames(2);
    game.get_entity_mut(target).insert(Transform::from_xyz(5.0, 0.0, 0.0));
    game.run_frames(1);
    game.get_entity_mut(caster).despawn();
    game.get_entity_mut(target).despawn();
    game.run_frames(5);
    let mut positions = Vec::new();
    for message in game.take_messages() {
        if let Event::Launched(event) | Event::Arrived(event) = message.event {
            assert_eq!([message.caster, message.target], [Some(caster), Some(target)]);
            positions.push(event.position);
        }
    }
    assert_eq!(positions, [Vec3::ZERO, get_chest_position(5.0)]);
}

#[test]
fn despawning_projectile_entity_lands_it_at_last_transform() {
    let mut game = TestApp::with_skills();
    let caster = game.spawn_figure(0.0);
    let scope = game.cast_skill("strike", caster);
    let shoot = move |mut commands: Commands, mut fx: Fx| {
        let projectile = commands.spawn(Transform::from_xyz(1.0, 0.0, 0.0)).id();
        fx.trigger(scope, "shoot").projectile(projectile).start();
        projectile
    };
    let projectile = game.app.world_mut().run_system_once(shoot).unwrap();
    game.run_frames(10);
    assert_eq!(game.take_sounds(), []);
    assert_eq!(game.get_embra().stats().particles, 1);

    game.get_entity_mut(projectile).insert(Transform::from_xyz(3.0, 0.0, 0.0));
    game.get_entity_mut(projectile).despawn();
    assert_eq!(game.take_sounds(), [Sound::new("zap", None, Vec3::X * 3.0)]);
}

#[test]
fn killing_blow_plays_at_last_pose_of_socket() {
    let mut game = TestApp::with_skills();
    let caster = game.spawn_figure(0.0);
    let expected = [Sound::new("thud", None, get_chest_position(2.0))];
    let scope = game.cast_skill("strike", caster);

    let target = game.spawn_figure(2.0);
    game.run_with_fx(move |fx| fx.trigger(scope, "hit").on(target).start());
    game.get_entity_mut(target).despawn();
    assert_eq!(game.take_sounds(), expected, "despawned after the trigger");

    for frame_count in [0, 1, 45] {
        let target = game.spawn_figure(2.0);
        game.get_entity_mut(target).despawn();
        game.run_frames(frame_count);
        game.run_with_fx(move |fx| fx.trigger(scope, "hit").on(target).start());
        assert_eq!(game.take_sounds(), expected, "despawned {frame_count} frames earlier");
    }

    let target = game.spawn_figure(2.0);
    let scope = game.run_with_fx(move |fx| fx.cast_by("strike", caster).on(target).start());
    game.get_entity_mut(target).despawn();
    game.run_frames(150);
    game.run_with_fx(move |fx| fx.execute(scope));
    assert_eq!(game.take_sounds(), expected, "despawned during the cast");

    game.run_with_fx(move |fx| fx.trigger(scope, "hit").on(target).start());
    assert_eq!(game.take_sounds(), [], "the record of the despawn has expired");
}

#[test]
fn missing_socket_plays_at_root_with_one_warning() {
    let mut game = TestApp::with_skills();
    let transform = Transform::from_xyz(2.0, 0.0, 0.0);
    let skeleton = game.spawn((transform, children![(Name::new("chesst"), Transform::default())]));
    let barrel = game.spawn((transform, VisibilityClass::default()));
    let loading_scene = game.spawn(transform);
    let [on_skeleton, on_barrel, on_scene] =
        [skeleton, barrel, loading_scene].map(|entity| game.cast_glow(entity));
    game.run_frames(3);
    let get_position = |game: &mut TestApp, handle| game.get_embra().pose(handle).unwrap().position;
    assert_eq!(game.get_embra().stats().particles, 2);
    assert_eq!(get_position(&mut game, on_skeleton), transform.translation);
    assert_eq!(get_position(&mut game, on_barrel), transform.translation);
    assert_eq!(game.get_embra().explain(on_scene), InstanceStatus::WaitingForPose);

    let chest = (Name::new("chest"), Transform::from_translation(CHEST_OFFSET));
    game.get_entity_mut(loading_scene).with_child(chest);
    let mut messages = game.take_messages();
    assert_eq!(get_position(&mut game, on_scene), get_chest_position(2.0));
    messages.retain(|message| matches!(message.event, Event::Warning(_)));
    assert!(
        matches!(&messages[..], [EffectMessage { event: Event::Warning(warning), .. }] if warning.to_string().contains("`chest`")),
        "{messages:?}"
    );
}

#[test]
fn effect_time_applies_to_cues_and_descendant_players() {
    let mut game = TestApp::with_skills();
    let [caster, bystander] = [0.0, 1.0].map(|x| game.spawn_figure(x));
    let torch = (EffectPlayer::new("square.fx.toml"), EffectTime::scaled(0.5), ChildOf(caster));
    let torch = game.spawn(torch);
    let cues = [caster, bystander].map(|entity| game.cast_glow(entity));
    game.run_frames(2);
    let torch = game.get_entity_mut(torch).get::<EffectPlayer>().unwrap().handle().unwrap();
    let get_ages = |game: &mut TestApp| {
        Vec3::from([cues[0], torch, cues[1]].map(|handle| game.get_embra().age(handle).unwrap()))
    };
    for (time, scale) in
        [(Some(EffectTime::PAUSED), 0.0), (Some(EffectTime::scaled(3.0)), 3.0), (None, 1.0)]
    {
        match time {
            Some(time) => _ = game.get_entity_mut(caster).insert(time),
            None => _ = game.get_entity_mut(caster).remove::<EffectTime>(),
        }
        let previous_ages = get_ages(&mut game);
        game.run_frames(5);
        let scales = (get_ages(&mut game) - previous_ages) / (5.0 * TIMESTEP);
        assert!(scales.abs_diff_eq(Vec3::new(scale, 0.5 * scale, 1.0), 1e-3), "{scales}");
    }
}

#[test]
fn signal_triggers_observers_and_is_marked_when_repeated() {
    let mut game = TestApp::with_skills();
    let [caster, target] = [0.0, 2.0].map(|x| game.spawn_figure(x));
    let (sender, receiver) = std::sync::mpsc::channel();
    game.get_entity_mut(target)
        .observe(move |on: On<EffectEvent>| sender.send(on.is_repeat).unwrap());
    let scope = game.run_with_fx(move |fx| fx.cast_by("strike", caster).on(target).key(1).start());
    game.run_frames(1);
    let snapshot = game.get_embra().snapshot().unwrap();
    for is_repeat in [false, true] {
        game.get_embra().restore(&snapshot).result().unwrap();
        game.get_embra().execute(scope).result().unwrap();
        let messages = game.take_messages();
        let start =
            messages.iter().find(|message| matches!(message.event, Event::SignalStarted(_)));
        let start = start.unwrap();
        assert_eq!([start.entity, start.caster, start.target], [target, caster, target].map(Some));
        assert_eq!(start.is_repeat, is_repeat);
        assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [is_repeat]);
    }
}

#[test]
fn restore_keeps_owners_in_step_with_entities() {
    let mut game = TestApp::with_skills();
    let [moved, despawned] = [0.0, 1.0].map(|x| game.spawn_figure(x));
    let [on_moved, on_despawned] = [moved, despawned].map(|entity| game.cast_glow(entity));
    game.run_frames(1);
    let snapshot = game.get_embra().snapshot().unwrap();
    game.get_entity_mut(moved).insert(Transform::from_xyz(4.0, 0.0, 0.0));
    game.get_entity_mut(despawned).despawn();
    game.run_frames(2);
    game.run_with_fx(move |fx| fx.restore(&snapshot).result().unwrap());
    game.run_frames(20);
    assert_eq!(game.get_embra().pose(on_moved).unwrap().position, get_chest_position(4.0));
    assert!(!game.get_embra().is_alive(on_despawned));
}

#[test]
fn replay_plays_on_layers_of_its_entity_until_finished_or_removed() {
    let mut game = TestApp::with_skills();
    game.app.insert_resource(EffectRecorder::new(1.0));
    let caster = game.spawn_figure(2.0);
    let scope = game.cast_skill("strike", caster);
    game.run_with_fx(move |fx| fx.trigger(scope, "hum").start());
    game.cast_glow(caster);
    game.run_frames(5);
    game.get_entity_mut(caster).despawn();
    game.run_frames(20);
    game.take_messages();
    assert_eq!(game.get_embra().stats().instances, 0);

    let rewind = |game: &TestApp| game.app.world().resource::<EffectRecorder>().rewind(0.48);
    let replays = [rewind(&game), rewind(&game)].map(ReplayPlayer);
    let [finishing, removed] = replays.map(|replay| game.spawn((replay, RenderLayers::layer(2))));
    let get_mask = |message: &EffectMessage| match &message.event {
        Event::SignalStarted(signal) => Some(signal.mask),
        _ => None,
    };
    assert_eq!(game.take_messages().iter().filter_map(get_mask).collect::<Vec<_>>(), [4, 4]);
    assert_eq!(game.get_embra().stats().particles, 2);
    game.get_entity_mut(removed).despawn();
    game.run_frames(1);
    assert_eq!(game.get_embra().stats().particles, 1);
    game.run_frames(25);
    assert!(!game.get_entity_mut(finishing).contains::<ReplayPlayer>());
    assert_eq!(game.get_embra().stats().instances, 0);
}

#[test]
fn imports_load_and_hot_reload() {
    let format_base = |key: &str, name: &str| {
        format!(
            "version = 1\nimports = ['../a.cues.toml']\n[[cue]]\nname = 'base'\n{key} = {{ type = 'sound', name = '{name}' }}"
        )
    };
    let skill = "version = 1\nimports = ['Shared/B.cues.toml']\n[[skill]]\nname = 'ring'\nstart = ['base', 'glow']";
    let middle =
        "version = 1\nimports = ['c.cues.toml']\n[[cue]]\nname = 'glow'\neffect = 'square.fx.toml'";
    let mut game = TestApp::without_renderer(&[
        ("a.cues.toml", skill.as_bytes()),
        ("shared/b.cues.toml", middle.as_bytes()),
        ("shared/c.cues.toml", format_base("signal", "old").as_bytes()),
        ("shared/square.fx.toml", format_square_effect("size = 1").as_bytes()),
    ]);
    let cues = game.run_with_fx(|fx| fx.load_cues("a.cues.toml"));
    game.wait_for_asset(&cues);
    let caster = game.spawn_figure(0.0);
    let get_sound_name = |game: &mut TestApp| {
        game.app.world_mut().resource_mut::<MessageLog>().0.clear();
        game.cast_skill("ring", caster);
        game.run_frames(1);
        game.get_messages().iter().find_map(Sound::from_message).unwrap().name
    };
    assert_eq!(get_sound_name(&mut game), "old");
    game.run_until(|game| game.get_embra().stats().particles == 1);

    game.replace_file("shared/c.cues.toml", format_base("signl", "bad").as_bytes());
    game.run_until(|game| !game.get_errors().is_empty());
    let error = game.get_errors()[0].to_string();
    assert!(error.contains("c.cues.toml") && error.contains("signl"), "{error}");
    assert_eq!(get_sound_name(&mut game), "old");

    game.replace_file("shared/c.cues.toml", format_base("signal", "new").as_bytes());
    game.run_until(|game| get_sound_name(game) == "new");
}

#[test]
fn missing_import_sends_error_with_location() {
    let cues = "version = 1\nimports = ['absent.cues.toml']";
    let mut game = TestApp::without_renderer(&[("a.cues.toml", cues.as_bytes())]);
    game.run_with_fx(|fx| fx.load_cues("a.cues.toml"));
    game.run_until(|game| !game.get_errors().is_empty());
    let error = game.get_errors()[0].to_string();
    assert!(error.contains("a.cues.toml:2") && error.contains("absent.cues.toml"), "{error}");
}

#[test]
fn loaded_files_that_import_each_other_reload() {
    let format_file = |import: &str, skill: &str| {
        format!("version = 1\nimports = ['{import}.cues.toml']\n[[skill]]\nname = '{skill}'")
    };
    let mut game = TestApp::without_renderer(&[
        ("a.cues.toml", format_file("b", "first").as_bytes()),
        ("b.cues.toml", format_file("a", "second").as_bytes()),
    ]);
    for path in ["a.cues.toml", "b.cues.toml"] {
        let cues = game.run_with_fx(move |fx| fx.load_cues(path));
        game.wait_for_asset(&cues);
    }
    game.replace_file("b.cues.toml", format_file("a", "third").as_bytes());
    game.run_until(|game| game.run_with_fx(|fx| fx.cast("third").try_start().is_ok()));
}

#[test]
fn skill_can_be_cast_in_first_frame_that_sees_asset_loaded() {
    let cues = "version = 1\n[[skill]]\nname = 'wave'";
    let mut game = TestApp::without_renderer(&[("a.cues.toml", cues.as_bytes())]);
    let cues = game.run_with_fx(|fx| fx.load_cues("a.cues.toml"));
    let handle = cues.clone();
    game.app.add_systems(Update, move |server: Res<AssetServer>, mut fx: Fx| {
        assert_eq!(fx.cast("wave").try_start().is_ok(), server.is_loaded(&handle));
    });
    game.wait_for_asset(&cues);
}
