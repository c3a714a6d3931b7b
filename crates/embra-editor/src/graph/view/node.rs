//! Shows one node: its header, preview, inputs, other keys and error.

use eframe::egui::{
    self, Align, Color32, CornerRadius, Layout, Rect, Response, RichText, Sense, Shape, Ui,
    UiBuilder, Vec2, pos2, vec2,
};
use embra_effect::Diagnostic;
use embra_effect::settings::{FieldInfo, FieldType, StructInfo};
use toml::Table;
use tr::tr;

use super::appearance::{LABEL_COLUMN_WIDTH, NODE_WIDTH, PADDING, get_title};
use super::wires::COMPONENT_NAMES;
use super::{Canvas, GraphView, PendingCommand};
use crate::graph::commands::modify_node;
use crate::graph::model::{Graph, Node, NodeKind, OutputPin, is_input_type};
use crate::graph::renderer_path::{get_material, get_table, modify_material, modify_table};
use crate::graph::schema::MATERIAL_FILE;
use crate::model::tree;
use crate::presentation::format_message;
use crate::theme;
use crate::widgets::labels::create_rich_label;
use crate::widgets::text_fields::{edit_as_toml, focus_and_select_all};
use crate::widgets::{Icon, edit_buffered_text, edit_fields, format_label, with_accessible_name};

const HEADER_HEIGHT: f32 = 26.0;
const PREVIEW_SIZE: f32 = 96.0;
const COMPONENT_ROW_HEIGHT: f32 = 19.0;
const MIN_DETAIL_ZOOM: f32 = 0.6;
const CORNER_RADIUS: u8 = 6;

fn get_header_color(node: &Node) -> Color32 {
    match node.kind {
        _ if node.is_output() => theme::SELECTED,
        NodeKind::Parameter => Color32::from_rgb(44, 88, 62),
        NodeKind::Typed(node_type) if node_type.name == "math" => theme::LINE,
        _ => Color32::from_rgb(46, 72, 112),
    }
}

fn show_error(ui: &mut Ui, diagnostic: &Diagnostic) {
    let error = embra_effect::Error::in_file("", diagnostic.clone());
    ui.add(create_rich_label(ui, &format_message(&error), theme::ERROR));
}

/// Edits a parameter. For a material file, edits the renderer's override of the file's default.
fn edit_parameter(ui: &mut Ui, view: &mut GraphView, node: &Node) {
    let Some(mut field) = MATERIAL_FILE.field("params").cloned() else { return };
    field.key.name = "value";
    field.key.doc = "A constant, a random range, a curve over life or an expression.";
    field.default = Some(if view.is_shared { node.data.clone() } else { 1.into() });
    field.field_type = match node.component_count.filter(|_| view.is_shared) {
        Some(1) => FieldType::Value,
        Some(3) => FieldType::Vector,
        Some(_) => FieldType::Color,
        None => FieldType::Any,
    };
    let stored_value =
        tree::get(get_table(&get_material(view.renderer), "params"), &node.name).cloned();
    let mut table = Table::from_iter(stored_value.clone().map(|value| ("value".into(), value)));
    edit_fields(&mut view.inspector, ui, "parameter", [&field], &mut table);
    let value = table
        .remove("value")
        .or(field.default.filter(|_| !view.is_shared && stored_value.is_some()));
    if value != stored_value {
        modify_material(view.renderer, |material| {
            modify_table(material, "params", |params| match value {
                Some(value) => tree::set(params, &node.name, value),
                None => tree::remove(params, &node.name),
            })
        });
    }
}

impl Canvas {
    /// Shows the node at `index` over `rect`, which has its last size. Returns the response of its background.
    pub(super) fn show_node(
        &mut self,
        ui: &mut Ui,
        view: &mut GraphView,
        index: usize,
        rect: Rect,
    ) -> Response {
        let node = &view.graph.nodes[index];
        let id = ui.scope_id().with(("node", &node.name));
        let response = ui.interact(rect, id.with("background"), Sense::click_and_drag());
        let background_index = ui.painter().add(Shape::Noop);
        let header_rect = Rect::from_min_size(rect.min, vec2(NODE_WIDTH, HEADER_HEIGHT));
        let content_rect = header_rect.shrink2(vec2(PADDING, 0.0)).with_max_y(rect.top() + 4000.0);
        let mut content = ui.new_child(
            UiBuilder::new()
                .scope_id(id)
                .max_rect(content_rect)
                .layout(Layout::top_down(Align::Min)),
        );
        content.spacing_mut().item_spacing.y = 2.0;
        content.spacing_mut().indent = 8.0;
        view.inspector.label_column_end = rect.left() + LABEL_COLUMN_WIDTH;
        self.show_header(&mut content, view.graph, node, header_rect);
        let pointer = super::canvas::get_pointer_position(ui);
        if response.double_clicked()
            && pointer.is_some_and(|pointer| header_rect.contains(pointer))
            && !node.is_output()
        {
            self.renamed_node = Some(node.name.clone());
        }
        self.show_results(&mut content, view, node);
        match node.kind {
            NodeKind::Parameter => edit_parameter(&mut content, view, node),
            NodeKind::Typed(node_type) => self.edit_keys(&mut content, view, node, node_type),
            NodeKind::Unknown => {
                let mut data = node.data.clone();
                content.add_enabled_ui(!view.is_shared, |ui| edit_as_toml(ui, &mut data));
                if !tree::are_equivalent(&data, &node.data) {
                    modify_material(view.renderer, |material| {
                        modify_table(material, "node", |nodes| tree::set(nodes, &node.name, data))
                    });
                }
            }
        }
        let compile_error = view.compile_error.as_ref().filter(|error| error.node == node.name);
        let error = node.error.as_ref().or(compile_error.map(|error| &error.diagnostic));
        error.inspect(|error| show_error(&mut content, error));

        let rect = header_rect.with_max_y(content.min_rect().bottom() + 6.0);
        self.geometry.node_rects[index] = rect;
        let stroke = match error {
            _ if self.selection.contains(&node.name) => (2.5, theme::ACCENT),
            Some(_) => (2.0, theme::ERROR),
            None => (1.0, theme::LINE),
        };
        let header_corners =
            CornerRadius { nw: CORNER_RADIUS, ne: CORNER_RADIUS, ..CornerRadius::ZERO };
        let shapes = vec![
            Shape::rect_filled(rect, CORNER_RADIUS, theme::PANEL),
            Shape::rect_filled(header_rect, header_corners, get_header_color(node)),
            Shape::rect_stroke(rect, CORNER_RADIUS, stroke, egui::StrokeKind::Outside),
        ];
        ui.painter().set(background_index, shapes);
        with_accessible_name(response, tr!("Node {name}", name = get_title(&node.name)))
    }

    fn show_header(&mut self, ui: &mut Ui, graph: &Graph, node: &Node, rect: Rect) {
        let type_name = match node.kind {
            NodeKind::Parameter => tr!("Parameter"),
            NodeKind::Typed(node_type) if !node.is_output() => format_label(node_type.name),
            _ => String::new(),
        };
        let size = vec2(ui.available_width(), HEADER_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            ui.set_min_size(size);
            if self.renamed_node.as_ref() == Some(&node.name) {
                return self.edit_name(ui, node);
            }
            // In a distant view, the title grows so that it stays legible.
            let zoom =
                ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default().scaling;
            let title_size = if zoom < MIN_DETAIL_ZOOM { 21.0 } else { 14.0 };
            if zoom >= MIN_DETAIL_ZOOM {
                ui.label(RichText::new(type_name).small());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let title =
                    RichText::new(get_title(&node.name)).size(title_size).color(Color32::WHITE);
                ui.add(egui::Label::new(title).truncate());
            });
        });
        ui.add_space(3.0);
        if !node.is_output() {
            self.show_output_pin(ui, graph, OutputPin::new(&node.name), rect.right_center());
        }
    }

    fn edit_name(&mut self, ui: &mut Ui, node: &Node) {
        let accessible_name = tr!("Node Name");
        let id = ui.scope_id().with(&accessible_name);
        let is_started = std::mem::replace(&mut self.is_name_focused, true);
        if !is_started {
            focus_and_select_all(ui, id, &node.name);
        }
        let new_name = edit_buffered_text(ui, &accessible_name, &node.name);
        if !ui.memory(|memory| memory.has_focus(id)) {
            self.renamed_node = None;
            self.is_name_focused = false;
        }
        if let Some(new_name) =
            new_name.filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape)))
        {
            let new_name = new_name.trim().replace(' ', "_");
            self.pending_command =
                Some(PendingCommand::Rename { old_name: node.name.clone(), new_name });
        }
    }

    /// Shows the preview, and beside it a pin for each component of a vector.
    fn show_results(&mut self, ui: &mut Ui, view: &GraphView, node: &Node) {
        if !view.shows_previews || node.is_parameter() {
            return;
        }
        let pin_count = node.component_count.filter(|&count| count > 1).unwrap_or(0);
        let (rect, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), PREVIEW_SIZE + 2.0), Sense::hover());
        let image_rect =
            Rect::from_center_size(rect.center() - vec2(0.0, 1.0), Vec2::splat(PREVIEW_SIZE));
        ui.painter().rect_filled(image_rect, 3.0, theme::SUNKEN);
        if let Some(texture) = (view.get_preview)(&node.name) {
            egui::Image::new((texture, image_rect.size()))
                .corner_radius(3)
                .paint_at(ui, image_rect);
        }
        for (index, name) in COMPONENT_NAMES.iter().enumerate().take(pin_count) {
            let center = pos2(
                rect.right() + PADDING,
                rect.top() + COMPONENT_ROW_HEIGHT * (index as f32 + 0.6),
            );
            let color = theme::AXES.get(index).copied().unwrap_or(Color32::GRAY);
            let font = egui::FontId::proportional(11.0);
            ui.painter().text(
                center - vec2(PADDING, 0.0),
                egui::Align2::RIGHT_CENTER,
                name,
                font,
                color,
            );
            self.show_output_pin(
                ui,
                view.graph,
                OutputPin { node: node.name.clone(), component: Some(index) },
                center,
            );
        }
    }

    /// Edits the inputs and the other keys. Of the switches and choices, a collapsed node shows only those
    /// that are set.
    fn edit_keys(
        &mut self,
        ui: &mut Ui,
        view: &mut GraphView,
        node: &Node,
        node_type: &StructInfo,
    ) {
        let previous = tree::expand_shorthand(&node.data, "type");
        let is_expanded = self.expanded_nodes.contains(&node.name);
        let is_secondary = |field: &FieldInfo| {
            matches!(
                field.field_type,
                FieldType::Bool | FieldType::StringEnum(_) | FieldType::Integer
            ) && tree::get(&previous, field.key.name).is_none()
        };
        for input in &node.inputs {
            self.edit_input(ui, view, node, input, is_expanded);
        }
        let fields = node_type.fields.iter().filter(|field| !is_input_type(&field.field_type));
        let mut table = previous.clone();
        ui.add_enabled_ui(!view.is_shared, |ui| {
            let visible_fields = fields.clone().filter(|field| is_expanded || !is_secondary(field));
            edit_fields(&mut view.inspector, ui, node_type.name, visible_fields, &mut table)
        });
        if !tree::are_tables_equivalent(&previous, &table) {
            modify_material(view.renderer, |material| {
                modify_node(material, &node.name, |stored| *stored = table)
            });
        }
        let input_table = node_type.fields.iter().find(|field| {
            is_input_type(&field.field_type) && matches!(field.field_type, FieldType::Named(..))
        });
        if let Some(field) = input_table.filter(|_| is_expanded && !view.is_shared) {
            super::input_row::show_add_input_button(ui, view, node, field.key.name);
        }
        if input_table.is_some() || fields.clone().any(is_secondary) {
            let icon = if is_expanded { Icon::Expanded } else { Icon::Collapsed };
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), 11.0), Sense::click());
            icon.paint(ui, &response, rect.center() + vec2(0.0, 1.0));
            let response = with_accessible_name(response, tr!("Expand {name}", name = node.name));
            if response.on_hover_text(tr!("Shows or hides the other properties.")).clicked()
                && !self.expanded_nodes.remove(&node.name)
            {
                self.expanded_nodes.insert(node.name.clone());
            }
        }
    }
}
