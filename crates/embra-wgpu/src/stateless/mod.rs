//! Draws stateless particles, whose vertex shader evaluates them from their spawn records.

mod bindings;
mod frame_data;
mod record_mirror;
mod uploader;

pub(crate) use bindings::{StatelessBindings, StatelessLayouts};
pub(crate) use uploader::{DepthFilter, StatelessDraw, StatelessUploader};
