//! Reports each key that a conversion did not read, unless the key is known to have no effect.

use super::is_radius_mode;
use super::settings::Settings;
use crate::imported::Imported;
use crate::notes::{Loss, UNKNOWN_SETTING};

/// The keys that need no conversion, in lower case.
const IGNORED_KEYS: [&str; 7] = [
    // The game sets the position.
    "sourcepositionx",
    "sourcepositiony",
    // The blend function overrides this flag.
    "blendadditive",
    // The names by which editors identify the emitter and its texture.
    "configname",
    "name",
    "spriteframeuuid",
    "textureuuid",
];
/// The prefixes of the keys that only gravity mode uses, in lower case.
const GRAVITY_MODE_PREFIXES: [&str; 6] =
    ["gravity", "speed", "radialaccel", "tangentialaccel", "rotationisdir", "sourceposition"];
/// The prefixes of the keys that only radius mode uses, in lower case.
const RADIUS_MODE_PREFIXES: [&str; 3] = ["maxradius", "minradius", "rotatepersecond"];

/// Reports each key of `settings` that has an effect and was not read.
pub(super) fn note_unread_keys(settings: &Settings, imported: &mut Imported) {
    let unused_prefixes: &[&str] =
        if is_radius_mode(settings) { &GRAVITY_MODE_PREFIXES } else { &RADIUS_MODE_PREFIXES };
    for key in settings.list_unread_keys() {
        if !IGNORED_KEYS.contains(&key)
            && !unused_prefixes.iter().any(|prefix| key.starts_with(prefix))
        {
            imported.add_note(Loss::Dropped, key, UNKNOWN_SETTING);
        }
    }
}
