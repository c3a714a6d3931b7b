//! The classes that scripts and scenes use.

mod cast;
mod cast_inputs;
mod effect_nodes;
mod instance;
mod node_player;
mod playback;
mod singleton;

pub(crate) use singleton::release_named_effects;
