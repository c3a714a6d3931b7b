//! What Embra reads from the scene tree: worlds, canvases, cameras, lights and transparent objects.

pub(crate) mod canvas_targets;
pub(crate) mod index;
pub(crate) mod lighting;
pub(crate) mod spaces;
pub(crate) mod transparency;
pub(crate) mod views;
pub(crate) mod worlds;
