//! Effect files and cue files as Godot resources.

mod cues;
mod effect;
mod external_editor;
mod loader;

pub(crate) use effect::EmbraEffect;
#[cfg(feature = "editor")]
pub(crate) use loader::find_resource_class;
pub(crate) use loader::{register_loader, unregister_loader};
