//! The known effects and their load states. The registry holds only compiled effects, and does no I/O.

mod entry;
mod reference;
mod store;

pub(crate) use entry::{EffectEntry, LoadState, PendingTagStop};
pub use reference::EffectRef;
pub use store::Request;
pub(crate) use store::{EffectRegistry, FileRequest, LoadTicket, RegistrySnapshot};
