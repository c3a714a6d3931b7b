//! Finds cues, skills or override sets by the ids of their names.

use embra_asset::{AssetPath, Diagnostic, is_same_name};
use embra_kernel::heapsort_ascending;
use foldhash::HashMap;

use crate::error::Error;
use crate::ids::CueId;

/// Describes a collision between the ids of `name` and `existing_name`. `kind` is the key of their list in a
/// cue file, and `existing_file` is the file of `existing_name`, if that is another file.
pub(crate) fn create_collision_diagnostic(
    kind: &str,
    name: &str,
    existing_name: &str,
    existing_file: Option<&AssetPath>,
) -> Diagnostic {
    let location = existing_file.map(|path| format!(" in `{path}`")).unwrap_or_default();
    let message = match is_same_name(name, existing_name) {
        true => format!("there is already a {kind} named `{existing_name}`{location}"),
        false => format!("`{name}` has the same id as the {kind} `{existing_name}`{location}"),
    };
    Diagnostic::new(message).help("rename one of them")
}

struct NameMapEntry<T> {
    name: String,
    file: AssetPath,
    value: T,
}

pub(super) struct NameMap<T> {
    /// The key of the list in a cue file, for error messages.
    kind: &'static str,
    entries: HashMap<CueId, NameMapEntry<T>>,
}

impl<T> NameMap<T> {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, entries: HashMap::default() }
    }

    #[inline]
    pub(super) fn get(&self, id: CueId) -> Option<&T> {
        self.entries.get(&id).map(|entry| &entry.value)
    }

    pub(super) fn iter_values(&self) -> impl Iterator<Item = &T> {
        self.entries.values().map(|entry| &entry.value)
    }

    pub(super) fn find(&self, name: &str) -> Result<&T, Error> {
        let is_match =
            |entry: &&NameMapEntry<T>| entry.name == name || is_same_name(&entry.name, name);
        let entry = self.entries.get(&CueId::of(name)).filter(is_match);
        entry.map(|entry| &entry.value).ok_or_else(|| {
            let names = self.entries.values().map(|entry| entry.name.as_str()).collect();
            create_unknown_name_error(self.kind, name, names)
        })
    }

    /// Fails if a file for which `is_replaced` is false uses the id of `name`, which is at `index` in its list.
    pub(super) fn check_collision(
        &self,
        is_replaced: &dyn Fn(&AssetPath) -> bool,
        index: usize,
        name: &str,
    ) -> Result<(), Diagnostic> {
        let existing = self.entries.get(&CueId::of(name)).filter(|entry| !is_replaced(&entry.file));
        let Some(existing) = existing else { return Ok(()) };
        let diagnostic =
            create_collision_diagnostic(self.kind, name, &existing.name, Some(&existing.file));
        Err(diagnostic.with_parent_key("name").with_parent_key(index).with_parent_key(self.kind))
    }

    pub(super) fn insert(&mut self, file: &AssetPath, name: &str, value: T) {
        let entry = NameMapEntry { name: name.into(), file: file.clone(), value };
        self.entries.insert(CueId::of(name), entry);
    }

    /// Removes the values that `file` defines.
    pub(super) fn remove_file(&mut self, file: &AssetPath) {
        self.entries.retain(|_, entry| entry.file != *file);
    }
}

/// Returns the error for an unknown `name`, with a suggestion that does not depend on the order of `names`.
#[cold]
pub(super) fn create_unknown_name_error(kind: &str, name: &str, mut names: Vec<&str>) -> Error {
    heapsort_ascending(&mut names);
    names.dedup();
    Diagnostic::unknown(kind, name, names).into()
}
