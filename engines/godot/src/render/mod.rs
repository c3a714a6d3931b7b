//! Draws the manager's batches through the RenderingServer.

mod canvas_pass;
mod data_upload;
mod draw_pool;
mod draw_slot;
mod images;
mod lights;
mod materials;
mod meshes;
mod renderer;
mod rid;
mod sort_keys;
mod textures;
mod warm_up;
mod weak_cache;
mod world_pass;

pub(crate) use renderer::{Frame, Renderer};
