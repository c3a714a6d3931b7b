//! Shows pins and wires, and connects them by dragging.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{
    self, Color32, PointerButton, Pos2, Rect, Response, Sense, Shape, Ui, Vec2, vec2,
};
use tr::tr;

use super::appearance::get_title;
use super::{Canvas, Drag, Geometry, GraphView, PendingCommand, WireAnchor};
use crate::graph::commands::{connect, disconnect};
use crate::graph::model::{Graph, InputPin, OutputPin, Wire};
use crate::theme;
use crate::widgets::with_accessible_name;

pub(super) const COMPONENT_NAMES: [&str; 4] = ["R", "G", "B", "A"];
const PIN_RADIUS: f32 = 5.0;
/// A dragged wire snaps to a pin within this distance.
const SNAP_DISTANCE: f32 = 24.0;
const UNKNOWN_TYPE_COLOR: Color32 = Color32::from_gray(140);
/// The colors of a number, a vec2, a vec3 and a vec4.
const TYPE_COLORS: [Color32; 4] = [
    Color32::from_rgb(132, 228, 231),
    Color32::from_rgb(154, 239, 146),
    Color32::from_rgb(246, 240, 150),
    Color32::from_rgb(251, 180, 240),
];

fn get_type_color(graph: &Graph, pin: &OutputPin) -> Color32 {
    let component_count = graph.find_node(&pin.node).and_then(|node| node.component_count);
    pin.component
        .and(Some(1))
        .or(component_count)
        .map_or(UNKNOWN_TYPE_COLOR, |count| TYPE_COLORS[count - 1])
}

fn create_curve(source: Pos2, target: Pos2, width: f32, color: Color32) -> Shape {
    let tangent = vec2(((target.x - source.x).abs() * 0.5).max(40.0), 0.0);
    let points = [source, source + tangent, target - tangent, target];
    CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, (width, color)).into()
}

/// `name` is the accessible name, which is unique in the graph.
fn show_pin(ui: &Ui, name: String, center: Pos2, color: Color32, is_connected: bool) -> Response {
    let rect = Rect::from_center_size(center, Vec2::splat(18.0));
    let response = ui.interact(rect, ui.scope_id().with(&name), Sense::click_and_drag());
    let radius = PIN_RADIUS + if response.hovered() { 1.5 } else { 0.0 };
    ui.painter().circle(
        center,
        radius,
        if is_connected { color } else { theme::SUNKEN },
        (1.5, color),
    );
    with_accessible_name(response, name)
}

/// Returns the name of the input at `pin`, with its node's.
pub(super) fn format_input_name(pin: &InputPin) -> String {
    let parts = [
        Some(get_title(&pin.node)),
        pin.entry.clone().or(Some(pin.key.into())),
        pin.reference.clone(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn find_position<P: PartialEq>(pins: &[(P, Pos2)], pin: &P) -> Option<Pos2> {
    pins.iter().find_map(|(other, position)| (other == pin).then_some(*position))
}

impl Canvas {
    pub(super) fn show_input_pin(
        &mut self,
        ui: &Ui,
        view: &GraphView,
        pin: &InputPin,
        center: Pos2,
    ) {
        let wire = view.graph.find_wire(pin);
        let color =
            wire.map_or(UNKNOWN_TYPE_COLOR, |wire| get_type_color(view.graph, &wire.source));
        let response = show_pin(
            ui,
            tr!("Input {name}", name = format_input_name(pin)),
            center,
            color,
            wire.is_some(),
        );
        self.geometry.input_pins.push((pin.clone(), center));
        if response.drag_started_by(PointerButton::Primary) {
            let anchor = wire.map_or(WireAnchor::Input(pin.clone()), |wire| {
                WireAnchor::Output(wire.source.clone())
            });
            self.drag = Some(Drag::Wire { anchor, detached_pin: wire.and(Some(pin.clone())) });
        }
        let is_alt_clicked = response.clicked() && ui.input(|input| input.modifiers.alt);
        if wire.is_some() && (is_alt_clicked || response.secondary_clicked()) {
            self.pending_command = Some(PendingCommand::Disconnect(pin.clone()));
        }
    }

    pub(super) fn show_output_pin(&mut self, ui: &Ui, graph: &Graph, pin: OutputPin, center: Pos2) {
        let name = match pin.component {
            Some(index) => format!("{} {}", pin.node, COMPONENT_NAMES[index]),
            None => pin.node.clone(),
        };
        let is_connected = graph.wires.iter().any(|wire| wire.source == pin);
        let response = show_pin(
            ui,
            tr!("Result {name}", name = name),
            center,
            get_type_color(graph, &pin),
            is_connected,
        );
        if response.drag_started_by(PointerButton::Primary) {
            self.drag =
                Some(Drag::Wire { anchor: WireAnchor::Output(pin.clone()), detached_pin: None });
        }
        self.geometry.output_pins.push((pin, center));
    }

    /// Returns the position of `pin`, or of its node's main pin if the node does not show that component.
    fn find_output_position(&self, pin: &OutputPin) -> Option<Pos2> {
        let pins = &self.geometry.output_pins;
        find_position(pins, pin).or_else(|| find_position(pins, &OutputPin::new(&pin.node)))
    }

    pub(super) fn create_wire_shapes(&self, view: &GraphView) -> Vec<Shape> {
        let detached_pin = match &self.drag {
            Some(Drag::Wire { detached_pin, .. }) => detached_pin.as_ref(),
            _ => None,
        };
        let wires = view.graph.wires.iter().filter(|wire| Some(&wire.target) != detached_pin);
        let shapes = wires.filter_map(|wire| {
            let is_selected = [&wire.source.node, &wire.target.node]
                .iter()
                .any(|name| self.selection.contains(name));
            let color = get_type_color(view.graph, &wire.source);
            Some(create_curve(
                self.find_output_position(&wire.source)?,
                find_position(&self.geometry.input_pins, &wire.target)?,
                if is_selected { 3.5 } else { 2.0 },
                if is_selected { color } else { color.gamma_multiply(0.7) },
            ))
        });
        shapes.collect()
    }

    /// Returns the pin that is nearest to `pointer`, if it is within the snap distance or on the node under
    /// `pointer`.
    fn find_nearest_pin<'a, P>(
        &self,
        graph: &Graph,
        pins: &'a [(P, Pos2)],
        get_node: fn(&P) -> &str,
        pointer: Pos2,
    ) -> Option<&'a P> {
        let mut nodes = graph.iter_names().zip(&self.geometry.node_rects);
        let hovered_node = nodes.find_map(|(name, rect)| rect.contains(pointer).then_some(name));
        let pins = pins.iter().filter(|(pin, position)| {
            position.distance(pointer) < SNAP_DISTANCE || Some(get_node(pin)) == hovered_node
        });
        Some(&pins.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)))?.0)
    }

    /// Returns the wire that dropping the free end at `pointer` would create.
    fn find_snapped_wire(&self, graph: &Graph, anchor: &WireAnchor, pointer: Pos2) -> Option<Wire> {
        let Geometry { input_pins, output_pins, .. } = &self.geometry;
        let wire = match anchor {
            WireAnchor::Output(source) => {
                let target = self.find_nearest_pin(graph, input_pins, |pin| &pin.node, pointer)?;
                Wire { source: source.clone(), target: target.clone() }
            }
            WireAnchor::Input(target) => {
                let mut source =
                    self.find_nearest_pin(graph, output_pins, |pin| &pin.node, pointer)?.clone();
                // A drop on the node's body selects the whole value.
                if self.find_output_position(&source)?.distance(pointer) >= SNAP_DISTANCE {
                    source.component = None;
                }
                Wire { source, target: target.clone() }
            }
        };
        Some(wire)
    }

    pub(super) fn paint_dragged_wire(
        &self,
        ui: &Ui,
        view: &GraphView,
        anchor: &WireAnchor,
        pointer: Pos2,
    ) {
        let wire = self.find_snapped_wire(view.graph, anchor, pointer);
        let (source, target) = match (&wire, anchor) {
            (Some(wire), _) => (Some(&wire.source), Some(&wire.target)),
            (None, WireAnchor::Output(source)) => (Some(source), None),
            (None, WireAnchor::Input(target)) => (None, Some(target)),
        };
        let mut color =
            source.map_or(UNKNOWN_TYPE_COLOR, |source| get_type_color(view.graph, source));
        if wire
            .as_ref()
            .is_some_and(|wire| view.graph.would_close_cycle(&wire.source.node, &wire.target.node))
        {
            color = theme::ERROR;
            ui.ctx().set_cursor_icon(egui::CursorIcon::NotAllowed);
        }
        let start = source.and_then(|source| self.find_output_position(source)).unwrap_or(pointer);
        let end = target
            .and_then(|target| find_position(&self.geometry.input_pins, target))
            .unwrap_or(pointer);
        ui.painter().add(create_curve(start, end, 3.0, color));
    }

    /// Connects the dragged wire. On empty canvas, removes a wire that was picked up, and otherwise offers
    /// a new node.
    pub(super) fn drop_wire(
        &mut self,
        ui: &Ui,
        view: &mut GraphView,
        anchor: &WireAnchor,
        detached_pin: Option<&InputPin>,
        pointer: Pos2,
    ) {
        match self.find_snapped_wire(view.graph, anchor, pointer) {
            Some(wire)
                if Some(&wire.target) == detached_pin || wire.source.node == wire.target.node => {}
            None if detached_pin.is_none() => {
                let is_on_node = self.geometry.node_rects.iter().any(|rect| rect.contains(pointer));
                if !is_on_node && ui.clip_rect().contains(pointer) {
                    self.open_add_menu_at_pointer(ui, Some(anchor.clone()));
                }
            }
            wire => self.run_command(view, |material| {
                detached_pin.inspect(|pin| disconnect(material, pin));
                wire.map_or(Ok(()), |wire| connect(material, &wire.source, &wire.target))
            }),
        }
    }
}
