//! The value types of a cue file that have their own syntax.

use embra_asset::Diagnostic;
use embra_effect::settings;
use embra_effect::settings::{
    Data, FieldType, Key, Schema, Setting, Settings, StructInfo, read_keys, read_table,
    table_schema,
};

/// The most cues in one phase, and the most phases in one skill.
pub(super) const MAX_LIST_LENGTH: usize = 256;

settings! {
    /// One cue in a phase of a skill.
    pub struct TimedCue as "timed cue" {
        /// The name of a cue in this file or in an imported file.
        cue: String = "";
        /// Added to the cue's own delay.
        delay: f32 = 0.0_f32, unit "s", from 0.0;
    }
}

/// A [`TimedCue`] that a file can abbreviate to the cue's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CueEntry(pub TimedCue);

impl Setting for CueEntry {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        match data {
            Data::Table(table) => read_keys(&mut [&mut self.0 as &mut dyn Settings], table, &[]),
            _ => self.0.cue.read(data),
        }
    }

    fn write(&self) -> Option<Data> {
        if self.0.delay == 0.0 { self.0.cue.write() } else { self.0.write() }
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        self.0.check(key)
    }

    fn schema(&self, key: &Key) -> Schema {
        [("anyOf", vec![self.0.cue.schema(key), table_schema(&self.0)])].into_iter().collect()
    }

    fn field_type(&self) -> FieldType {
        FieldType::Table(StructInfo::from_defaults(&TimedCue::new()).with_shorthand("cue"))
    }

    fn format_type_name(&self) -> String {
        "cue".into()
    }
}

/// The named phases of a skill, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phases(pub Vec<(String, Vec<CueEntry>)>);

fn create_entry_list_key() -> Key {
    let mut key = Key::DEFAULT;
    key.limits.max = MAX_LIST_LENGTH as f32;
    key
}

impl Setting for Phases {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        self.0.clear();
        for (name, data) in read_table(data)? {
            let mut entries = Vec::new();
            entries.read(data).map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))?;
            self.0.push((name.clone(), entries));
        }
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        let write_phase = |(name, entries): &(String, Vec<CueEntry>)| {
            (name.clone(), entries.write().unwrap_or(Data::Array(Vec::new())))
        };
        (!self.0.is_empty()).then(|| Data::Table(self.0.iter().map(write_phase).collect()))
    }

    fn check(&self, _: &Key) -> Result<(), Diagnostic> {
        if self.0.len() > MAX_LIST_LENGTH {
            let count = self.0.len();
            return Err(Diagnostic::new(format!(
                "the skill has {count} phases, and the limit is {MAX_LIST_LENGTH}"
            )));
        }
        self.0.iter().try_for_each(|(name, entries)| {
            entries
                .check(&create_entry_list_key())
                .map_err(|diagnostic| diagnostic.with_parent_key(name.as_str()))
        })
    }

    fn schema(&self, _: &Key) -> Schema {
        let entries_schema = Vec::<CueEntry>::new().schema(&create_entry_list_key());
        [("type", Schema::from("object")), ("additionalProperties", entries_schema)]
            .into_iter()
            .collect()
    }

    fn field_type(&self) -> FieldType {
        FieldType::Named(Vec::<CueEntry>::new().field_type().into(), Data::Array(Vec::new()))
    }

    fn format_type_name(&self) -> String {
        "table of list of cue".into()
    }
}
