//! The C interface of Embra. `include/embra.h` and `csharp/Native.g.cs` are generated from this crate.
//!
//! # Safety
//!
//! Every function has the same pointer contract: a pointer is null or points to as many elements as
//! the call specifies, and a string is null-terminated.
#![expect(unsafe_code, clippy::missing_safety_doc, reason = "this is the C boundary")]

mod allocator;
mod arena;
mod boundary;
mod cast_inputs;
#[cfg(feature = "compiler")]
mod compilation;
mod control;
mod cue_files;
mod draw_types;
mod drawing;
mod element_types;
mod event_types;
mod events;
mod fog;
mod host_files;
mod host_loader;
mod instance_status;
mod job_system;
mod loading;
mod logger;
mod manager;
mod material_registry;
mod material_types;
mod materials;
mod name_ids;
mod object_table;
mod owners;
mod pending_effects;
mod play;
mod properties;
mod property_types;
mod rays;
mod records;
mod replays;
mod rules;
mod scopes;
mod settings;
mod signals;
mod skills;
mod skins;
mod snapshots;
mod state;
mod stats;
mod tags;
mod types;
mod update;
mod version;
mod view_state;
mod world;

pub use allocator::*;
pub use boundary::*;
pub use cast_inputs::*;
pub use control::*;
pub use cue_files::*;
pub use draw_types::*;
pub use drawing::*;
pub use element_types::*;
pub use event_types::*;
pub use events::*;
pub use fog::*;
pub use host_files::*;
pub use host_loader::*;
pub use instance_status::*;
pub use job_system::*;
pub use loading::*;
pub use logger::*;
pub use manager::*;
pub use material_types::*;
pub use materials::*;
pub use name_ids::*;
pub use owners::*;
pub use pending_effects::*;
pub use play::*;
pub use properties::*;
pub use property_types::*;
pub use rays::*;
pub use records::*;
pub use replays::*;
pub use rules::*;
pub use scopes::*;
pub use settings::*;
pub use signals::*;
pub use skills::*;
pub use skins::*;
pub use snapshots::*;
pub use stats::*;
pub use tags::*;
pub use types::*;
pub use update::*;
pub use version::*;
pub use world::*;
