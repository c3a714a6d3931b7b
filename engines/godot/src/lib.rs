//! Embra as a GDExtension for Godot 4. `docs/godot.md` is its manual.
//!
//! The doc comments of exported classes become the editor's class reference.

#![expect(unreachable_pub, reason = "the `godot` crate's macros declare public accessors")]

mod api;
mod assets;
mod clock;
mod connection;
#[cfg(feature = "editor")]
mod conversion;
mod convert;
mod dynamic;
mod entry;
#[cfg(feature = "editor")]
mod export;
mod log;
mod main_loop;
mod mask;
mod owners;
mod physics;
mod render;
mod resources;
mod runtime;
mod scene;
mod settings;
mod signals;
