//! The search menu that adds a node.

use eframe::egui::{self, Key, Pos2, Ui, vec2};

use super::appearance::NODE_WIDTH;
use super::canvas::get_pointer_position;
use super::{Canvas, GraphView, WireAnchor};
use crate::graph::commands::{NewNode, add_node, connect};
use crate::graph::model::{Graph, OutputPin};
use crate::graph::templates::{NodeTemplate, list_templates};
use crate::widgets::search_menu::{MenuEntry, SearchMenu};

pub(super) struct AddMenu {
    screen_position: Pos2,
    /// Where the node is added, or `None` for the center of the view.
    canvas_position: Option<Pos2>,
    /// The dropped wire that the node is connected to.
    anchor: Option<WireAnchor>,
    templates: Vec<NodeTemplate>,
    search_menu: SearchMenu,
    /// Whether the menu has been shown, so that a press is not the one that opened it.
    is_shown: bool,
}

impl AddMenu {
    fn new(
        screen_position: Pos2,
        canvas_position: Option<Pos2>,
        anchor: Option<WireAnchor>,
    ) -> Self {
        let mut templates = list_templates();
        if let Some(WireAnchor::Output(_)) = anchor {
            templates.retain(|template| {
                !template.node.is_parameter && !template.node.name.ends_with("_input")
            });
        }
        let entries = templates.iter().map(|template| MenuEntry {
            category: template.category.clone(),
            label: template.label.clone(),
            help: template.help.clone(),
            ..MenuEntry::from_name(&template.node.name)
        });
        Self {
            search_menu: SearchMenu::new(entries.collect()),
            screen_position,
            canvas_position,
            anchor,
            templates,
            is_shown: false,
        }
    }

    /// Shows the search field and the matches, and returns the chosen node.
    fn show_entries(&mut self, ui: &mut Ui) -> Option<NewNode> {
        let layout = egui::Layout::top_down_justified(egui::Align::Min);
        let index = ui.with_layout(layout, |ui| self.search_menu.show(ui)).inner?;
        Some(self.templates[index].node.clone())
    }
}

impl Canvas {
    /// Opens the menu at `screen_position`, for a node at the center of the view.
    pub(in crate::graph) fn open_add_menu(&mut self, screen_position: Pos2) {
        self.add_menu = Some(AddMenu::new(screen_position, None, None));
    }

    /// `ui` must be within the canvas.
    pub(super) fn open_add_menu_at_pointer(&mut self, ui: &Ui, anchor: Option<WireAnchor>) {
        let screen_position = ui.input(|input| input.pointer.latest_pos()).unwrap_or_default();
        self.add_menu = Some(AddMenu::new(screen_position, get_pointer_position(ui), anchor));
    }

    pub(super) fn show_add_menu(&mut self, ui: &Ui, view: &mut GraphView) {
        let Some(mut menu) = self.add_menu.take() else { return };
        let area = egui::Area::new(ui.scope_id().with("add menu")).order(egui::Order::Foreground);
        let area = area.fixed_pos(menu.screen_position).show(ui.ctx(), |ui| {
            egui::Frame::menu(ui.style()).show(ui, |ui| menu.show_entries(ui)).inner
        });
        let is_dismissed = ui.input(|input| {
            let press = input.pointer.press_origin().filter(|_| input.pointer.any_pressed());
            input.key_pressed(Key::Escape)
                || menu.is_shown && press.is_some_and(|press| !area.response.rect.contains(press))
        });
        match area.inner {
            Some(node) => self.add_chosen_node(view, node, menu),
            None if is_dismissed => ui.ctx().request_repaint(),
            None => self.add_menu = Some(AddMenu { is_shown: true, ..menu }),
        }
    }

    /// Returns a position near the center of the view, at which a node covers no other.
    pub(super) fn find_free_position(&self) -> Pos2 {
        let center = self.visible_rect.map_or(Pos2::ZERO, |rect| rect.center());
        let size = egui::Vec2::splat(NODE_WIDTH);
        let get_rect = |index: u16| {
            // The golden angle spreads the candidates evenly along a spiral.
            let offset =
                egui::Vec2::angled(f32::from(index) * 2.4) * f32::from(index).sqrt() * -60.0;
            egui::Rect::from_center_size(center + offset, size)
        };
        let is_free = |rect: &egui::Rect| {
            self.geometry.node_rects.iter().all(|other| !other.expand(20.0).intersects(*rect))
        };
        (0..400).map(get_rect).find(is_free).map_or(center, |rect| rect.min)
    }

    fn add_chosen_node(&mut self, view: &mut GraphView, node: NewNode, menu: AddMenu) {
        let offset = match menu.anchor {
            Some(WireAnchor::Input(_)) => vec2(NODE_WIDTH, 13.0),
            _ => vec2(0.0, 13.0),
        };
        let position = menu
            .canvas_position
            .map_or_else(|| self.find_free_position(), |position| position - offset);
        let mut added_names = Vec::new();
        self.run_command(view, |material| {
            let name = add_node(material, node, Some(position));
            added_names.push(name.clone());
            match &menu.anchor {
                Some(WireAnchor::Input(target)) => {
                    connect(material, &OutputPin::new(&name), target)
                }
                Some(WireAnchor::Output(source)) => {
                    let graph = Graph::from_material(material);
                    let pins = graph.iter_input_pins().filter(|pin| pin.node == name);
                    // An operator's first operand is an entry of its table of inputs.
                    let target = pins.min_by_key(|pin| pin.entry.is_none());
                    target.map_or(Ok(()), |target| connect(material, source, target))
                }
                None => Ok(()),
            }
        });
        self.selection = added_names;
    }
}
