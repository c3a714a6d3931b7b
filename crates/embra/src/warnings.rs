//! Remembers what has been checked, so that each warning is raised once.

use foldhash::HashSet;

use crate::ids::CueId;
use crate::names::Name;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum WarningKey {
    /// An owner lacks the socket that a cue names.
    Socket { cue: CueId, socket: Name },
    /// No effect has a parameter that a cast sets.
    CastParam(Name),
}

#[derive(Default)]
pub(crate) struct WarningFilter(HashSet<WarningKey>);

impl WarningFilter {
    #[inline]
    pub(crate) fn is_checked(&self, key: WarningKey) -> bool {
        self.0.contains(&key)
    }

    /// Returns whether `key` had not been checked before.
    pub(crate) fn mark_checked(&mut self, key: WarningKey) -> bool {
        self.0.insert(key)
    }
}
