//! Interns the names of sockets, parameters and update groups.

use embra_asset::fold_name;
use foldhash::HashMap;

/// An interned name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

#[derive(Default)]
pub(crate) struct NameInterner {
    /// Contains every spelling seen, so that a repeated spelling costs one lookup and no allocation.
    by_spelling: HashMap<Box<str>, Name>,
    /// The first spelling of each name.
    spellings: Vec<Box<str>>,
}

impl NameInterner {
    /// Spellings that differ only in letter case or Unicode normalization get the same name.
    #[inline]
    pub(crate) fn intern(&mut self, spelling: &str) -> Name {
        self.by_spelling.get(spelling).copied().unwrap_or_else(|| self.insert(spelling))
    }

    /// Returns `None` if `spelling` is empty.
    #[inline]
    pub(crate) fn intern_optional(&mut self, spelling: &str) -> Option<Name> {
        (!spelling.is_empty()).then(|| self.intern(spelling))
    }

    #[cold]
    fn insert(&mut self, spelling: &str) -> Name {
        let name = *self.by_spelling.entry(fold_name(spelling).collect()).or_insert_with(|| {
            self.spellings.push(spelling.into());
            Name(self.spellings.len() as u32 - 1)
        });
        self.by_spelling.insert(spelling.into(), name);
        name
    }

    /// Returns the spelling with which `name` was first interned.
    pub(crate) fn resolve(&self, name: Name) -> &str {
        &self.spellings[name.0 as usize]
    }
}
