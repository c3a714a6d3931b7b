//! Files of format version 1, which every later release must parse identically.

use embra_effect::settings::{Data, write_keys};
use embra_effect::{Description, Effect};

use crate::*;

/// Asserts that `parsed` has every value of `stored`. `parsed` may also have defaults.
fn assert_contains(stored: &Data, parsed: &Data, key_path: &str) {
    match (stored, parsed) {
        (Data::Table(stored), Data::Table(parsed)) => stored.iter().for_each(|(key, value)| {
            let parsed = parsed.get(key).unwrap_or_else(|| panic!("{key_path}.{key} is lost"));
            assert_contains(value, parsed, &format!("{key_path}.{key}"));
        }),
        (Data::Array(stored), Data::Array(parsed)) if stored.len() == parsed.len() => {
            stored
                .iter()
                .zip(parsed)
                .for_each(|(stored, parsed)| assert_contains(stored, parsed, key_path));
        }
        _ => assert_eq!(stored, parsed, "{key_path}"),
    }
}

#[test]
fn version_1_keys_are_parsed() {
    let text = include_str!("every_key.v1.fx.toml");
    let mut stored: toml::Table = text.parse().unwrap();
    stored.remove("version");
    assert_contains(&stored.into(), &write_keys(&Description::parse(text).unwrap()).into(), "");
}

#[test]
fn version_1_value_forms_keep_meaning() {
    let effect = Effect::parse(EVERY_FORM).unwrap();
    let params = effect.params().iter().map(|slot| slot.param.value.components().len());
    assert_eq!(params.collect::<Vec<_>>(), [3, 4, 4, 1]);
    let emitters = effect
        .emitters()
        .iter()
        .map(|emitter| (&*emitter.name, emitter.bursts.len(), emitter.parent));
    let child_of_motion = Some((1, embra_effect::ParticleEventKind::Collision));
    assert_eq!(
        emitters.collect::<Vec<_>>(),
        [("火花", 2, None), ("motion", 4, None), ("emitter 4", 1, child_of_motion)]
    );
}
