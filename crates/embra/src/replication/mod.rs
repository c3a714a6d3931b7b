//! The replicated state of an instance, and the table that deduplicates received records.

mod encoding;
mod record;
mod table;

pub use record::{Anchor, PlayRecord, PlayState, SocketRecord, StopRecord, TweenRecord};
pub(crate) use record::{convert_to_components, convert_to_value};
pub(crate) use table::{ReplicatedInstance, ReplicationTable};
