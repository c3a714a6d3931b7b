//! The emitters of a converted effect.

use std::collections::HashSet;

use toml::Table;

use crate::to_toml::set_keys;

/// Emitters whose names differ in more than letter case.
#[derive(Default)]
pub(crate) struct EmitterList {
    emitters: Vec<Table>,
    lowercase_names: HashSet<String>,
}

impl EmitterList {
    /// Returns `name`, with a numeric suffix if `name` is taken, and marks the result as taken.
    pub(crate) fn reserve_name(&mut self, name: &str) -> String {
        let name = if name.trim().is_empty() { "emitter" } else { name.trim() };
        std::iter::once(name.to_owned())
            .chain((2..).map(|number| format!("{name} {number}")))
            .find(|candidate| self.lowercase_names.insert(candidate.to_lowercase()))
            .unwrap_or_default()
    }

    /// Adds an `emitter` that has a reserved name.
    pub(crate) fn push(&mut self, emitter: Table) {
        self.emitters.push(emitter);
    }

    /// Adds `emitter` under a name that is reserved from `name`, and returns that name.
    pub(crate) fn add(&mut self, name: &str, mut emitter: Table) -> String {
        let name = self.reserve_name(name);
        set_keys!(emitter, "name" = name.as_str());
        self.push(emitter);
        name
    }

    pub(crate) fn len(&self) -> usize {
        self.emitters.len()
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [Table] {
        &mut self.emitters
    }

    pub(crate) fn into_tables(self) -> Vec<Table> {
        self.emitters
    }
}
