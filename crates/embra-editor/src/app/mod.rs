//! The application. `state` defines [`Editor`], and each other module adds one group of methods.

mod bars;
mod commands;
mod dialogs;
mod files;
mod frame;
mod state;
mod tabs;

pub use state::Editor;
