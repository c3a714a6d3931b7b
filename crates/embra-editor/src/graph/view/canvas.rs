//! Shows the canvas, and handles panning, selection and moving nodes.

use eframe::egui::{
    self, Color32, DragPanButtons, PointerButton, Pos2, Rect, Response, Shape, Ui, Vec2, vec2,
};
use tr::tr;

use super::appearance::NODE_WIDTH;
use super::{Canvas, Drag, Geometry, GraphView};
use crate::graph::commands::move_node;
use crate::graph::layout::compute_positions;
use crate::menu::Command;
use crate::theme;
use crate::widgets::with_accessible_name;

const ZOOM_RANGE: std::ops::RangeInclusive<f32> = 0.12..=1.0;
const GRID_SPACING: f32 = 80.0;
/// The space around the nodes when they are fitted into the view.
const FIT_MARGIN: f32 = 24.0;

/// Returns the position of the pointer in the coordinates of `ui`.
pub(super) fn get_pointer_position(ui: &Ui) -> Option<Pos2> {
    Some(convert_from_screen(ui, ui.input(|input| input.pointer.latest_pos())?))
}

fn convert_from_screen(ui: &Ui, position: Pos2) -> Pos2 {
    ui.ctx().layer_transform_from_global(ui.layer_id()).unwrap_or_default() * position
}

fn get_press_origin(ui: &Ui) -> Pos2 {
    convert_from_screen(ui, ui.input(|input| input.pointer.press_origin()).unwrap_or_default())
}

fn is_extending_selection(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.shift || input.modifiers.command)
}

/// Tells assistive technology where the widgets within `canvas` are on the screen. egui gives their bounds in
/// the coordinates of their layer.
fn set_accessible_transform(canvas: &Response) {
    let transform = canvas.ctx.layer_transform_to_global(canvas.layer_id).unwrap_or_default();
    let scale = transform.scaling;
    let coefficients = [scale, 0.0, 0.0, scale, transform.translation.x, transform.translation.y];
    canvas.ctx.accesskit_node_builder(canvas.id, |node| {
        node.set_transform(egui::accesskit::Affine::new(coefficients.map(f64::from)))
    });
}

fn paint_grid(ui: &Ui) {
    let rect = ui.clip_rect();
    let list_lines = |range: egui::Rangef| {
        let first = (range.min / GRID_SPACING).ceil();
        let offsets = (0..=(range.span() / GRID_SPACING) as u16).map(f32::from);
        offsets.map(move |offset| (first + offset) * GRID_SPACING)
    };
    let stroke = (1.0, Color32::from_white_alpha(6));
    list_lines(rect.x_range()).for_each(|x| _ = ui.painter().vline(x, rect.y_range(), stroke));
    list_lines(rect.y_range()).for_each(|y| _ = ui.painter().hline(rect.x_range(), y, stroke));
}

impl Canvas {
    pub(in crate::graph) fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut GraphView,
        commands: &mut Vec<Command>,
    ) {
        let screen_rect = ui.available_rect_before_wrap();
        if !screen_rect.is_positive() {
            return;
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            self.message = None;
            self.is_control_pressed = ui.rect_contains_pointer(screen_rect);
        }
        ui.painter().rect_filled(screen_rect, 0.0, theme::SUNKEN);
        self.selection.retain(|name| view.graph.find_node(name).is_some());
        let mut visible_rect = self.visible_rect.unwrap_or(screen_rect);
        let scene = egui::Scene::new()
            .zoom_range(ZOOM_RANGE)
            .scroll_zooms(true)
            .drag_pan_buttons(DragPanButtons::MIDDLE | DragPanButtons::SECONDARY);
        let previous_sizes = self.node_sizes.clone();
        let background =
            scene.show(ui, &mut visible_rect, |ui| self.show_contents(ui, view, commands)).response;
        set_accessible_transform(&with_accessible_name(background, tr!("Graph Canvas")));
        self.visible_rect = Some(visible_rect);
        // The layout depends on the sizes, which are known only after the nodes are shown.
        let has_stable_sizes = self.node_sizes == previous_sizes;
        if !has_stable_sizes || !self.is_fitted {
            ui.ctx().request_repaint();
        }
        if !self.is_fitted {
            let bounds = self.geometry.node_rects.iter().copied().reduce(Rect::union);
            self.visible_rect = bounds.map(|bounds| bounds.expand(FIT_MARGIN));
            self.is_fitted = has_stable_sizes;
        }
        self.show_add_menu(ui, view);
        self.handle_edit_commands(ui, view, commands);
        if let Some(message) = &self.message {
            let area = egui::Area::new(ui.scope_id().with("message")).interactable(false);
            area.fixed_pos(screen_rect.min + vec2(8.0, 8.0)).show(ui.ctx(), |ui| {
                ui.set_max_width(screen_rect.width() - 32.0);
                egui::Frame::popup(ui.style())
                    .show(ui, |ui| ui.colored_label(theme::ERROR, message));
            });
        }
    }

    fn show_contents(&mut self, ui: &mut Ui, view: &mut GraphView, commands: &mut Vec<Command>) {
        let graph = view.graph;
        paint_grid(ui);
        self.hover_position =
            get_pointer_position(ui).filter(|position| ui.clip_rect().contains(*position));
        let wire_layer = ui.painter().add(Shape::Noop);
        let get_size = |name| self.node_sizes.get(name).copied().unwrap_or(Vec2::splat(NODE_WIDTH));
        let sizes: Vec<_> = graph.iter_names().map(get_size).collect();
        let positions = compute_positions(graph, &sizes);
        let offset = match (&self.drag, get_pointer_position(ui)) {
            (Some(Drag::Nodes { origin }), Some(pointer)) => (pointer - *origin).round(),
            _ => Vec2::ZERO,
        };
        self.geometry =
            Geometry { node_rects: vec![Rect::NOTHING; sizes.len()], ..Geometry::default() };
        // Selected nodes are shown last, and so are on top.
        let mut indices: Vec<_> = (0..sizes.len()).collect();
        indices.sort_by_key(|&index| self.selection.contains(&graph.nodes[index].name));
        for index in indices {
            let node = &graph.nodes[index];
            let offset = if self.selection.contains(&node.name) { offset } else { Vec2::ZERO };
            let rect = Rect::from_min_size(positions[index] + offset, sizes[index]);
            let response = self.show_node(ui, view, index, rect);
            self.handle_node_input(ui, &node.name, &response, commands);
        }
        self.node_sizes = (graph.iter_names().map(String::from))
            .zip(self.geometry.node_rects.iter().map(|rect| rect.size().round()))
            .collect();
        ui.painter().set(wire_layer, self.create_wire_shapes(view));
        self.handle_background_input(ui, &ui.response());
        self.update_drag(ui, view, offset);
    }

    fn handle_node_input(
        &mut self,
        ui: &Ui,
        name: &str,
        response: &Response,
        commands: &mut Vec<Command>,
    ) {
        let is_selected = self.selection.iter().any(|other| other == name);
        let starts_drag = response.drag_started_by(PointerButton::Primary);
        if response.clicked() && is_extending_selection(ui) && is_selected {
            self.selection.retain(|other| other != name);
        } else if response.clicked()
            || !is_selected && (starts_drag || response.secondary_clicked())
        {
            self.selection.retain(|_| is_extending_selection(ui));
            self.selection.push(name.into());
        }
        if starts_drag {
            self.drag = Some(Drag::Nodes { origin: get_press_origin(ui) });
        }
        self.is_control_pressed &=
            !(response.clicked() || response.secondary_clicked() || starts_drag);
        response.context_menu(|ui| crate::menu::show_selection_menu(ui, commands));
    }

    fn handle_background_input(&mut self, ui: &Ui, background: &Response) {
        let starts_drag = background.drag_started_by(PointerButton::Primary);
        if background.clicked() || starts_drag {
            self.is_control_pressed = false;
            self.selection.retain(|_| is_extending_selection(ui));
        }
        if starts_drag {
            self.drag = Some(Drag::Rectangle {
                origin: get_press_origin(ui),
                initial_selection: self.selection.clone(),
            });
        }
        if background.secondary_clicked() || background.double_clicked() {
            self.open_add_menu_at_pointer(ui, None);
        }
    }

    /// Shows the drag in progress, and applies it when the button is released. Escape cancels it.
    fn update_drag(&mut self, ui: &Ui, view: &mut GraphView, node_offset: Vec2) {
        let Some((drag, pointer)) = self.drag.take().zip(get_pointer_position(ui)) else { return };
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            return;
        }
        let is_released = !ui.input(|input| input.pointer.primary_down());
        let rects = self.geometry.node_rects.clone();
        let nodes = view.graph.iter_names().zip(rects);
        match &drag {
            Drag::Nodes { .. } if is_released && node_offset != Vec2::ZERO => {
                let selection = self.selection.clone();
                self.run_command(view, |material| {
                    for (name, rect) in
                        nodes.filter(|(name, _)| selection.iter().any(|other| other == name))
                    {
                        move_node(material, name, rect.min);
                    }
                    Ok(())
                });
            }
            Drag::Nodes { .. } => {}
            Drag::Rectangle { origin, initial_selection } => {
                let area = Rect::from_two_pos(*origin, pointer);
                let is_selected = |(name, rect): &(&str, Rect)| {
                    rect.intersects(area) || initial_selection.iter().any(|other| other == name)
                };
                self.selection = nodes.filter(is_selected).map(|(name, _)| name.into()).collect();
                let fill = theme::ACCENT.gamma_multiply(0.1);
                ui.painter().rect(area, 0.0, fill, (1.0, theme::ACCENT), egui::StrokeKind::Inside);
            }
            Drag::Wire { anchor, detached_pin } if is_released => {
                self.drop_wire(ui, view, anchor, detached_pin.as_ref(), pointer)
            }
            Drag::Wire { anchor, .. } => self.paint_dragged_wire(ui, view, anchor, pointer),
        }
        if is_released {
            ui.ctx().request_repaint();
        } else {
            self.drag = Some(drag);
        }
    }
}
