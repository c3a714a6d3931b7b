//! The fixture of the skill tests: a hero at the origin and an enemy 8 m along -Z, each with a chest 1 m up.

use embra::{Owner, Signal, SignalEvent};

use crate::*;

pub(crate) const ENEMY_POSITION: Vec3 = Vec3::new(0.0, 0.0, -8.0);

/// One persistent particle at the end of the effect's Y axis, which shows where a beam ends.
const TIP: &str =
    "space = 'local'\noffset = [0, 1, 0]\nbursts = [{ count = 1 }]\nspeed = 0\npersistent = true";

pub(crate) struct Duel {
    pub(crate) fx: Effects,
    pub(crate) files: Memory,
    pub(crate) hero: Owner,
    pub(crate) enemy: Owner,
}

impl Duel {
    /// Loads a cue file with `body`, in which `'@name'` stands for the path of the effect `name`.
    pub(crate) fn new(body: &str) -> Self {
        let files = create_files();
        files.insert("fx/tip.fx.toml", create_effect_source(TIP)).unwrap();
        files.insert("fx/plain.fx.toml", format!("version = 1\n[[emitter]]\n{PUFF}")).unwrap();
        files.insert("game.cues.toml", expand_cue_file(body)).unwrap();
        let mut fx = create_loaded_manager(files.clone());
        fx.load_cues("game.cues.toml").unwrap();
        fx.finish_loading().result().unwrap();
        let hero = add_fighter(&mut fx, Vec3::ZERO);
        let enemy = add_fighter(&mut fx, ENEMY_POSITION);
        fx.update(0.0, &[]);
        Self { fx, files, hero, enemy }
    }
}

pub(crate) fn expand_cue_file(body: &str) -> String {
    let names = ["hit", "puff", "stream", "marker", "tip", "plain"];
    let expand =
        |text: String, name| text.replace(&format!("'@{name}'"), &format!("'fx/{name}.fx.toml'"));
    names.into_iter().fold(format!("version = 1\n{body}"), expand)
}

pub(crate) fn add_fighter(fx: &mut Effects, position: Vec3) -> Owner {
    let owner = fx.add_owner_at(position);
    fx.set_socket(owner, "chest", Vec3::Y);
    owner
}

pub(crate) fn list_signal_starts(events: &[Event]) -> Vec<&SignalEvent> {
    let starts = events.iter().filter_map(|event| match event {
        Event::SignalStarted(signal) => Some(signal),
        _ => None,
    });
    starts.collect()
}

/// Returns the name of a sound or a custom signal, and otherwise `""`.
pub(crate) fn get_signal_name(event: &SignalEvent) -> &str {
    match &*event.signal {
        Signal::Sound(sound) => &sound.name,
        Signal::Custom(custom) => &custom.name,
        _ => "",
    }
}

pub(crate) fn list_signal_names(events: &[Event]) -> Vec<&str> {
    list_signal_starts(events).into_iter().map(get_signal_name).collect()
}

pub(crate) fn list_sizes(fx: &Effects) -> Vec<f32> {
    collect_sprites(fx).iter().map(|sprite| sprite.size).collect()
}

#[track_caller]
pub(crate) fn assert_close(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 1e-4), "expected {expected}, got {actual}");
}

pub(crate) fn has_no_diagnostics(events: &[Event]) -> bool {
    !events.iter().any(|event| matches!(event, Event::Error(_) | Event::Warning(_)))
}

pub(crate) const HUM: &str = "cue = [{ name = 'hum', signal = { type = 'sound', name = 'hum' }, kind = 'attached' }]\nskill = [{ name = 's', start = ['hum'] }]";
pub(crate) const THUD: &str =
    "cue = [{ name = 'thud', signal = { type = 'sound', name = 'thud' } }]";
pub(crate) const FREEZE: &str = "cue = [{ name = 'freeze', time = 0.08, signal = 'hit_stop' }]";
pub(crate) const BOOM_SIGNAL: &str = "\n[[signal]]\ntype = 'sound'\nname = 'boom'";
