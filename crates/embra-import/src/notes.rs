//! The report of the settings that did not convert exactly.

use std::fmt;

/// The detail of the note for a setting that a converter neither reads nor lists as having no effect.
pub(crate) const UNKNOWN_SETTING: &str = "the importer does not know this setting";

/// How a converted setting differs from the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// A similar feature replaces the setting.
    Approximated,
    /// The setting was dropped, which changes how particles spawn or move.
    DroppedSimulation,
    /// The setting was dropped. It affects only rendering, or is unrelated to particles.
    Dropped,
}

/// One line of the report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// Whether the setting was approximated or dropped.
    pub loss: Loss,
    /// The name of the emitter or object that has the setting.
    pub emitter: String,
    /// The name of the setting in the source tool.
    pub setting: String,
    /// A description of the difference.
    pub detail: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loss = if self.loss == Loss::Approximated { "approximated" } else { "dropped" };
        let line = format!("{loss}: {}: {}: {}", self.emitter, self.setting, self.detail);
        // Names come from the source file, and must not inject escape sequences into a terminal.
        f.write_str(&line.replace(char::is_control, " "))
    }
}
