//! References from an instance to the sockets of owners.

use crate::handles::Owner;
use crate::names::Name;

/// A socket of an owner, or the owner itself if `socket` is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attachment {
    pub(crate) owner: Owner,
    pub(crate) socket: Option<Name>,
}

/// The value that a [`SocketBinding`] writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BindingTarget {
    AimPoint,
    Param(Name),
}

/// Copies the world position of a socket to an instance in every step.
#[derive(Clone, Copy)]
pub(crate) struct SocketBinding {
    pub(crate) source: Attachment,
    pub(crate) target: BindingTarget,
    /// The teleport count of the source's owner when the binding was last evaluated.
    pub(crate) teleport_count: u32,
}
