//! Converts Godot's particle nodes to effects.

mod button;
mod converter;
