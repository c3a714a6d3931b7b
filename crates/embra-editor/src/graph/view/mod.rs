//! The canvas on which a graph is shown and edited.

mod add_menu;
mod appearance;
mod canvas;
mod edit_commands;
mod input_row;
mod node;
mod wires;

use std::collections::{HashMap, HashSet};

use eframe::egui::{Pos2, Rect, TextureId, Vec2};
use embra_effect::Diagnostic;
use toml::Table;

use super::commands::{CommandError, move_node};
use super::model::{Graph, InputPin, OutputPin};
use super::renderer_path::modify_material;
use crate::widgets::Inspector;

/// The compiler's error, and the node that shows it.
pub(super) struct NodeError {
    pub(super) node: String,
    pub(super) diagnostic: Diagnostic,
}

/// What a canvas shows and edits in one frame.
pub(super) struct GraphView<'a> {
    pub(super) graph: &'a Graph,
    /// The table that `graph` describes.
    pub(super) material: &'a Table,
    /// The table of the renderer that has the material.
    pub(super) renderer: &'a mut Table,
    /// Whether `graph` is in a material file, so that only its parameters can be edited.
    pub(super) is_shared: bool,
    pub(super) compile_error: Option<NodeError>,
    pub(super) shows_previews: bool,
    pub(super) get_preview: &'a dyn Fn(&str) -> Option<TextureId>,
    pub(super) inspector: Inspector<'a>,
    /// Whether an edit in this frame is to be an undo step of its own.
    pub(super) has_run_command: bool,
}

/// The end of a wire that stays while the other end follows the pointer.
#[derive(Clone)]
enum WireAnchor {
    Output(OutputPin),
    Input(InputPin),
}

/// The gesture in progress.
enum Drag {
    /// The selected nodes follow the pointer, which was at `origin`.
    Nodes { origin: Pos2 },
    /// A selection rectangle, which adds to `initial_selection`.
    Rectangle { origin: Pos2, initial_selection: Vec<String> },
    /// A new wire, or the one that was picked up from `detached_pin`.
    Wire { anchor: WireAnchor, detached_pin: Option<InputPin> },
}

/// A command that a node has requested. It runs when the positions of all nodes are known.
enum PendingCommand {
    Disconnect(InputPin),
    Rename { old_name: String, new_name: String },
}

/// Where the nodes and pins were drawn in this frame, in canvas coordinates.
#[derive(Default)]
struct Geometry {
    /// One item for each of the graph's nodes.
    node_rects: Vec<Rect>,
    input_pins: Vec<(InputPin, Pos2)>,
    output_pins: Vec<(OutputPin, Pos2)>,
}

/// The state of the view of one graph.
#[derive(Default)]
pub(super) struct Canvas {
    /// The visible part of the canvas, or `None` before the first frame.
    visible_rect: Option<Rect>,
    /// If false, the view is fitted to all nodes as soon as their sizes are known.
    is_fitted: bool,
    selection: Vec<String>,
    /// The size of each node in the last frame.
    node_sizes: HashMap<String, Vec2>,
    /// The nodes that also show the keys that are at their defaults.
    expanded_nodes: HashSet<String>,
    renamed_node: Option<String>,
    /// Whether the name field of `renamed_node` has received the keyboard focus.
    is_name_focused: bool,
    /// Whether the last press was on a control within a node, so that Delete is not meant for nodes.
    is_control_pressed: bool,
    pending_command: Option<PendingCommand>,
    /// The pointer's position on the canvas, if it is over the canvas.
    hover_position: Option<Pos2>,
    drag: Option<Drag>,
    add_menu: Option<add_menu::AddMenu>,
    /// Why the last command failed. The next press clears it.
    message: Option<String>,
    geometry: Geometry,
}

impl Canvas {
    pub(super) fn request_fit(&mut self) {
        self.is_fitted = false;
        self.node_sizes.clear();
    }

    pub(super) fn show_message(&mut self, error: CommandError) {
        self.message = Some(error.to_string());
    }

    /// Applies `command` to the material as one undo step, unless it fails. First stores the position of
    /// each node that has none, so that the automatic layout does not move the nodes afterward.
    fn run_command(
        &mut self,
        view: &mut GraphView,
        command: impl FnOnce(&mut Table) -> Result<(), CommandError>,
    ) {
        self.run_renderer_command(view, |renderer| modify_material(renderer, command));
    }

    /// Like [`run_command`](Self::run_command), for a command that takes the renderer's table.
    fn run_renderer_command(
        &mut self,
        view: &mut GraphView,
        command: impl FnOnce(&mut Table) -> Result<(), CommandError>,
    ) {
        if view.is_shared {
            self.message = Some(tr::tr!("Inline a copy of the material file to edit its nodes."));
            return;
        }
        let mut renderer = view.renderer.clone();
        modify_material(&mut renderer, |material| {
            for (node, rect) in view.graph.nodes.iter().zip(&self.geometry.node_rects) {
                let is_implied = node.is_output() && rect.min == Pos2::ZERO;
                if node.position.is_none() && !is_implied {
                    move_node(material, &node.name, rect.min);
                }
            }
        });
        match command(&mut renderer) {
            Ok(()) => *view.renderer = renderer,
            Err(error) => self.show_message(error),
        }
        view.has_run_command = true;
        self.is_control_pressed = false;
    }
}
