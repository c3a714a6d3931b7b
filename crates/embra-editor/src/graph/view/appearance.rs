//! The dimensions and the titles of nodes.

use tr::tr;

use crate::graph::model::OUTPUT_NODE;

pub(super) const NODE_WIDTH: f32 = 236.0;
/// The distance from a node's left edge to its controls.
pub(super) const LABEL_COLUMN_WIDTH: f32 = 76.0;
pub(super) const PADDING: f32 = 10.0;

pub(super) fn get_title(name: &str) -> String {
    if name == OUTPUT_NODE { tr!("Output") } else { name.into() }
}
