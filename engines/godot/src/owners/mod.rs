//! Nodes as owners, and their bones and named descendants as sockets.

mod anchor;
mod binding;
mod registry;
mod skeleton;
mod skins;
mod socket;

pub(crate) use registry::Owners;
