//! Errors, and the result type of commands.

use std::sync::Arc;

use embra_asset::Diagnostic;
use embra_asset::pack::PackError;

use crate::ids::{CueId, EffectId};

/// The reason that a call was rejected, or that an effect could not be played.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A handle is stale. This is expected in normal use, and is never logged.
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    /// A file is missing or invalid.
    #[error(transparent)]
    File(#[from] embra_asset::Error),
    /// A pack is damaged, is from another release, or is not a pack.
    #[error("{}{cause}", file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default())]
    Pack {
        /// The file, unless the pack came from memory.
        file: Option<Arc<str>>,
        /// The reason that the pack was rejected.
        cause: Arc<PackError>,
    },
    /// The file is in no loaded pack, and this build lacks the feature `compiler`.
    #[error("`{0}` is in no loaded pack\nhelp: cook the file, and load the pack first")]
    NotCooked(Arc<str>),
    /// A name is unknown, or an argument is invalid.
    #[error(transparent)]
    Invalid(Arc<Diagnostic>),
    /// No effect with this id has been loaded or preloaded in this process.
    #[error("no effect has the id {:#x}\nhelp: load or preload its file first, in this process too", .0.0)]
    UnknownEffectId(EffectId),
    /// No loaded cue has this id.
    #[error("no cue has the id {:#x}\nhelp: load its file first", .0.0)]
    UnknownCueId(CueId),
    /// No owner has this network id.
    #[error("no owner has the network id {0}\nhelp: call `set_network_id` first")]
    UnknownNetworkId(u64),
    /// The host loads the effect, so a call cannot block until it is loaded.
    #[error("the host loads this effect, so `load` cannot wait for it\nhelp: use `preload`")]
    LoadedByHost,
    /// The call is not allowed between `begin_update` and `finish_update`.
    #[error("an update is in progress: call `finish_update` first")]
    UpdateInProgress,
    /// The call is allowed only between `begin_update` and `finish_update`.
    #[error("no update is in progress: call `begin_update` first")]
    NoUpdateInProgress,
    /// The snapshot was taken from another manager.
    #[error("the snapshot was taken from another manager")]
    ForeignSnapshot,
    /// The GPU device failed and was detached. Effects run on the CPU until another is attached.
    #[error("the GPU was lost ({0}), so effects run on the CPU until another is attached")]
    GpuLost(Arc<str>),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }
}

// `main` and `unwrap` print errors with `Debug`, so it matches `Display`.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<Diagnostic> for Error {
    #[cold]
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(diagnostic.into())
    }
}

impl From<PackError> for Error {
    fn from(cause: PackError) -> Self {
        Self::Pack { file: None, cause: cause.into() }
    }
}

impl From<embra_sim::Error> for Error {
    #[cold]
    fn from(error: embra_sim::Error) -> Self {
        match error {
            embra_sim::Error::Stale => StaleHandle::Instance.into(),
            embra_sim::Error::Param(diagnostic) => (*diagnostic).into(),
            other => Self::invalid(other.to_string()),
        }
    }
}

/// The type of a handle that no longer refers to anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StaleHandle {
    /// A [`Handle`](crate::Handle).
    #[error("the instance has ended")]
    Instance,
    /// An [`Owner`](crate::Owner).
    #[error("the owner has ended")]
    Owner,
    /// A [`Scope`](crate::Scope).
    #[error("the scope has ended")]
    Scope,
    /// The instance is alive, but was orphaned by its owner or scope.
    #[error("the owner or scope has ended")]
    OwnerOrScope,
    /// A [`FieldId`](crate::FieldId).
    #[error("the force field has ended")]
    ForceField,
    /// A manager handle of the C interface.
    #[error("the manager has ended")]
    Manager,
    /// A material id of the C interface.
    #[error("the material has ended")]
    Material,
}

/// Returns `value`, clamped to the format's maximum, if it is finite and not negative. `name`
/// identifies the value in the error message.
#[inline]
pub(crate) fn check_non_negative(name: &'static str, value: f32) -> Result<f32, Error> {
    Ok(embra_sim::Error::check_non_negative(name, value)?)
}

/// The result of a command, which is safe to ignore. A rejected command changes nothing. Every error
/// except a stale handle is also logged and raised as an [`Event::Error`](crate::Event::Error).
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome(pub(crate) Result<(), Error>);

impl Outcome {
    /// Returns whether the command succeeded.
    pub fn is_ok(&self) -> bool {
        self.0.is_ok()
    }

    /// Converts to a `Result`, for use with `?`.
    pub fn result(self) -> Result<(), Error> {
        self.0
    }
}
