//! The graphical editor for effect files and cue files.
//!
//! [`model`] has the documents and their commands, and depends on no UI code. A document's text is
//! the source of truth: widgets edit a copy of the parsed data, and only the differences are
//! written back to the text.

mod app;
mod asset_browser;
mod audio;
mod character;
mod curves;
mod dock;
mod export;
mod file_watcher;
mod fluid;
mod focus;
pub mod graph;
mod localization;
mod menu;
pub mod model;
mod panel_context;
mod panels;
mod playback;
mod preferences;
mod presentation;
pub mod preview;
mod schema;
mod selection;
mod start_page;
mod tab;
mod theme;
mod viewport;
mod widgets;

pub use app::Editor;
pub use audio::EngineFactory;
pub use viewport::{OrbitView, Viewport, ViewportSettings};
pub use widgets::edit_parameter;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/custom-modules.md")]
struct CustomModules;
