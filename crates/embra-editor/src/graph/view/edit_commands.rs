//! Applies the commands of the Edit menu to the selected nodes, while the canvas has the focus.

use eframe::egui::{self, Key, Modifiers, Pos2, Rect, Ui, Vec2};

use super::appearance::NODE_WIDTH;
use super::{Canvas, GraphView, PendingCommand};
use crate::focus::{Focus, claim_focus, get_focus};
use crate::graph::clipboard::{copy_nodes, paste_nodes};
use crate::graph::commands::{CommandError, delete_nodes, disconnect, move_node, rename_node};
use crate::graph::model::OUTPUT_NODE;
use crate::menu::Command;

/// The distance of a duplicate from its original.
const DUPLICATE_OFFSET: Vec2 = Vec2::splat(36.0);

/// The last nodes that were copied in any document, for the Paste menu item.
#[derive(Clone, Default)]
struct CopiedNodes(String);

impl Canvas {
    fn iter_selected_rects<'a>(
        &'a self,
        view: &'a GraphView,
    ) -> impl Iterator<Item = (&'a str, Rect)> {
        let nodes = view.graph.iter_names().zip(self.geometry.node_rects.iter().copied());
        nodes.filter(|(name, _)| {
            *name != OUTPUT_NODE && self.selection.iter().any(|other| other == name)
        })
    }

    /// Returns the selected nodes as text, or `None` if there are none.
    fn copy_selection(&self, view: &GraphView) -> Option<String> {
        self.iter_selected_rects(view).next()?;
        let mut material = view.material.clone();
        self.iter_selected_rects(view)
            .for_each(|(name, rect)| move_node(&mut material, name, rect.min));
        Some(copy_nodes(&material, &self.selection, view.inspector.directory))
    }

    fn paste(&mut self, view: &mut GraphView, text: &str, position: Pos2) {
        let directory = view.inspector.directory;
        let mut names = Vec::new();
        self.run_command(view, |material| {
            names = paste_nodes(material, text, position, directory);
            if names.is_empty() {
                Err(CommandError::Invalid(tr::tr!("The clipboard has no nodes.")))
            } else {
                Ok(())
            }
        });
        self.selection = names;
    }

    fn delete_selection(&mut self, view: &mut GraphView) {
        let names: Vec<_> = self.iter_selected_rects(view).map(|(name, _)| name.into()).collect();
        if !names.is_empty() {
            self.run_command(view, |material| {
                delete_nodes(material, &names);
                Ok(())
            });
        }
    }

    /// Returns whether `command` applies to the canvas.
    fn execute_command(&mut self, ui: &Ui, view: &mut GraphView, command: &Command) -> bool {
        match command {
            Command::Copy | Command::Cut => {
                if let Some(text) = self.copy_selection(view) {
                    ui.ctx().copy_text(text.clone());
                    ui.data_mut(|data| data.insert_temp(egui::Id::NULL, CopiedNodes(text)));
                }
                if *command == Command::Cut {
                    self.delete_selection(view);
                }
            }
            Command::Paste(text) => {
                let copied_nodes: CopiedNodes =
                    ui.data(|data| data.get_temp(egui::Id::NULL)).unwrap_or_default();
                let position = self.hover_position.unwrap_or_else(|| self.find_free_position());
                self.paste(view, text.as_ref().unwrap_or(&copied_nodes.0), position);
            }
            Command::Duplicate => {
                let corner =
                    self.iter_selected_rects(view).map(|(_, rect)| rect.min).reduce(Pos2::min);
                if let Some((text, corner)) = self.copy_selection(view).zip(corner) {
                    self.paste(view, &text, corner + DUPLICATE_OFFSET);
                }
            }
            Command::Delete if self.is_control_pressed => {}
            Command::Delete => self.delete_selection(view),
            Command::Rename => {
                self.renamed_node =
                    self.selection.iter().rfind(|name| *name != OUTPUT_NODE).cloned()
            }
            Command::FitCamera => {
                let bounds =
                    self.iter_selected_rects(view).map(|(_, rect)| rect).reduce(Rect::union);
                self.is_fitted = bounds.is_some();
                self.visible_rect =
                    bounds.map(|bounds| bounds.expand(NODE_WIDTH / 2.0)).or(self.visible_rect);
            }
            _ => return false,
        }
        ui.ctx().request_repaint();
        true
    }

    fn run_pending_command(&mut self, view: &mut GraphView) {
        match self.pending_command.take() {
            Some(PendingCommand::Disconnect(pin)) => self.run_command(view, |material| {
                disconnect(material, &pin);
                Ok(())
            }),
            Some(PendingCommand::Rename { old_name, new_name }) => {
                self.run_renderer_command(view, |renderer| {
                    rename_node(renderer, &old_name, &new_name)
                });
                self.selection.push(new_name.clone());
                self.selection.retain(|name| self.message.is_none() || *name != new_name);
            }
            None => {}
        }
    }

    /// Claims the focus for a press in the panel, and takes the commands that apply out of `commands`.
    pub(super) fn handle_edit_commands(
        &mut self,
        ui: &Ui,
        view: &mut GraphView,
        commands: &mut Vec<Command>,
    ) {
        self.run_pending_command(view);
        let focus = Focus::KeyEditor(ui.scope_id());
        claim_focus(ui, ui.clip_rect(), focus);
        if get_focus(ui.ctx()) != focus {
            return;
        }
        if !ui.ctx().text_edit_focused()
            && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::A))
        {
            self.is_control_pressed = false;
            self.selection = view.graph.iter_names().map(Into::into).collect();
        }
        commands.retain(|command| !self.execute_command(ui, view, command));
    }
}
