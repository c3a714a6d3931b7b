//! The row of one input: its pin, its label, and its constant or expression.

use eframe::egui::{self, Align, Layout, Rect, RichText, Sense, Ui, UiBuilder, pos2, vec2};
use embra_effect::draw::nodes::is_valid_name;
use embra_effect::settings::{Data, FieldType, is_same_name, number_to_toml, read_number};
use tr::tr;

use super::appearance::{LABEL_COLUMN_WIDTH, PADDING};
use super::wires::format_input_name;
use super::{Canvas, GraphView};
use crate::graph::commands::{modify_node, rename_entry, replace_reference, set_input};
use crate::graph::expression::{find_unused_name, get_direct_reference, keep_swizzle};
use crate::graph::model::{Input, InputPin, Node};
use crate::graph::renderer_path::modify_material;
use crate::model::tree;
use crate::widgets::labels::{set_accessible_name, show_help};
use crate::widgets::text_fields::focus_and_select_all;
use crate::widgets::{Icon, edit_buffered_text, format_label, with_accessible_name};

const ROW_HEIGHT: f32 = 20.0;
const BUTTON_WIDTH: f32 = 20.0;
/// A longer expression is shown under its label, over the node's whole width.
const MAX_INLINE_LENGTH: usize = 16;

/// Parses typed text as a number, a list or an expression. Returns `None` for empty text.
fn parse_input(text: &str) -> Option<Data> {
    let text = text.trim();
    let is_constant = |data: &Data| data.is_array() || read_number(data).is_ok();
    let constant = text
        .parse()
        .ok()
        .or_else(|| format!("[{text}]").parse().ok().filter(|_| text.contains(',')));
    (!text.is_empty()).then(|| constant.filter(is_constant).unwrap_or_else(|| text.into()))
}

fn format_input(value: Option<&Data>) -> String {
    value
        .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
        .unwrap_or_default()
}

/// Edits `components`, which are numbers, side by side.
fn edit_numbers(ui: &mut Ui, name: &str, unit: &str, components: &mut [Data]) {
    let count = components.len();
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let width = (ui.available_width() + 2.0) / count as f32 - 2.0;
    ui.spacing_mut().interact_size.x = width;
    for (index, component) in components.iter_mut().enumerate() {
        let mut number = read_number(component).unwrap_or_default();
        let speed = (number.abs() * 0.008).max(if unit == "degrees" { 0.5 } else { 0.004 });
        let drag_value = egui::DragValue::new(&mut number)
            .speed(speed)
            .custom_formatter(|number, _| (number as f32).to_string())
            .update_while_editing(false);
        let response = ui.add_sized([width, ROW_HEIGHT - 1.0], drag_value);
        let name = if count == 1 { name.into() } else { format!("{name} {}", index + 1) };
        set_accessible_name(&response, egui::Role::SpinButton, name);
        if response.changed() && number.is_finite() {
            *component = number_to_toml(number);
        }
    }
}

/// Edits a copy of `current_text`, which wraps. Returns the changed copy when the field loses the focus.
fn edit_expression(ui: &mut Ui, id: egui::Id, name: &str, current_text: &str) -> Option<String> {
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or(current_text.into());
    let field = egui::TextEdit::multiline(&mut text).id(id).desired_rows(1).return_key(None);
    let response = ui.add(field.desired_width(ui.available_width()));
    set_accessible_name(&response, egui::Role::TextInput, name);
    let [is_submitted, is_canceled] =
        [egui::Key::Enter, egui::Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
    let is_finished = response.lost_focus() || response.has_focus() && is_submitted;
    if is_finished {
        response.surrender_focus();
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    } else {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    (is_finished && !is_canceled && text != current_text).then_some(text)
}

/// Renames the entry at `pin`, and the references to it in the node's other inputs.
fn rename_input(view: &mut GraphView, node: &Node, pin: &InputPin, new_name: &str) {
    let Some(old_name) = &pin.entry else { return };
    let mut entries = node.inputs.iter().filter_map(|input| input.pin.entry.as_ref());
    if !is_valid_name(new_name) || entries.any(|entry| is_same_name(entry, new_name)) {
        return;
    }
    modify_material(view.renderer, |material| {
        for reader in
            node.inputs.iter().filter(|input| input.pin.entry.is_none() && input.is_stored)
        {
            replace_reference(material, view.graph, &reader.pin, old_name, &keep_swizzle(new_name));
        }
        modify_node(material, &node.name, |table| rename_entry(table, pin.key, old_name, new_name));
    });
}

/// Shows the button that adds an entry to `key`, the table of inputs of `node`.
pub(super) fn show_add_input_button(
    ui: &mut Ui,
    view: &mut GraphView,
    node: &Node,
    key: &'static str,
) {
    if ui.button(tr!("Add Input")).clicked() {
        let is_used = |name: &str| node.shadows_name(&InputPin::new(&node.name, key), name);
        let letter = ["a", "b", "c", "d"].into_iter().find(|letter| !is_used(letter));
        let entry = Some(find_unused_name(letter.unwrap_or("input"), is_used));
        let pin = InputPin { entry, ..InputPin::new(&node.name, key) };
        modify_material(view.renderer, |material| set_input(material, &pin, Some(0.into())));
    }
}

fn create_cell(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    ui.new_child(
        UiBuilder::new().id_salt(name).max_rect(rect).layout(Layout::left_to_right(Align::Center)),
    )
}

impl Canvas {
    /// Shows the rows of `input`. In an expanded node, an entry of a table of inputs can be renamed and removed.
    pub(super) fn edit_input(
        &mut self,
        ui: &mut Ui,
        view: &mut GraphView,
        node: &Node,
        input: &Input,
        is_expanded: bool,
    ) {
        let pin = &input.pin;
        let name = format_input_name(pin);
        let (row, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        // A wire to the expression that combines a node's own inputs would replace it.
        let has_entries = node.inputs.iter().any(|input| input.pin.entry.is_some());
        if pin.entry.is_some() || !has_entries || view.graph.find_wire(pin).is_some() {
            self.show_input_pin(ui, view, pin, pos2(row.left() - PADDING, row.center().y));
        }
        let mut content = ui.new_child(
            UiBuilder::new().id_salt(&name).max_rect(row.with_max_y(row.top() + 1000.0)),
        );
        if view.is_shared {
            content.disable();
        }
        let edits_entry = is_expanded && pin.entry.is_some();
        let label_rect = row.with_max_x(row.left() + LABEL_COLUMN_WIDTH - PADDING);
        let mut label_cell = create_cell(&mut content, "label", label_rect);
        match &pin.entry {
            Some(entry) if edits_entry => {
                if let Some(new_name) =
                    edit_buffered_text(&mut label_cell, &tr!("Name of {name}", name = name), entry)
                {
                    rename_input(view, node, pin, new_name.trim());
                }
            }
            Some(entry) => _ = label_cell.add(egui::Label::new(entry).truncate()),
            None => {
                let label = egui::Label::new(format_label(pin.key)).truncate();
                label_cell.add(label).on_hover_ui(|ui| show_help(ui, input.field.key.help()));
            }
        }
        let value_rect = row.with_min_x(label_rect.right() + 5.0);
        if let Some(value) = edit_value(&mut content, input, &name, value_rect, edits_entry) {
            modify_material(view.renderer, |material| {
                set_input(material, pin, value.into_option())
            });
        }
        ui.add_space((content.min_rect().bottom() - row.bottom()).max(0.0));
        let graph = view.graph;
        let reference_pins = graph.wires.iter().map(|wire| &wire.target).filter(|target| {
            target.reference.is_some() && InputPin { reference: None, ..(*target).clone() } == *pin
        });
        for reference_pin in reference_pins {
            let label =
                RichText::new(reference_pin.reference.as_deref().unwrap_or_default()).italics();
            let center_y = ui.add(egui::Label::new(label).truncate()).rect.center().y;
            self.show_input_pin(ui, view, reference_pin, pos2(row.left() - PADDING, center_y));
            ui.add_space(2.0);
        }
    }
}

/// A change to an input.
enum InputEdit {
    Set(Data),
    Remove,
}

impl InputEdit {
    fn into_option(self) -> Option<Data> {
        if let Self::Set(data) = self { Some(data) } else { None }
    }
}

/// Edits the value of `input` in `rect`, or under it if that is a long expression. `ui` starts at the row.
fn edit_value(
    ui: &mut Ui,
    input: &Input,
    name: &str,
    rect: Rect,
    is_removable: bool,
) -> Option<InputEdit> {
    let text_id = ui.scope_id().with("expression");
    let text = format_input(input.value.as_ref());
    let has_numbers = input.value.as_ref().is_some_and(|value| {
        let components = tree::get_items(value);
        (1..=4).contains(&components.len())
            && components.iter().all(|item| read_number(item).is_ok())
    });
    let shows_numbers = has_numbers
        && !ui.memory(|memory| memory.has_focus(text_id))
        && ui.data(|data| data.get_temp::<String>(text_id).is_none());
    let control_rect = rect.with_max_x(rect.right() - BUTTON_WIDTH);
    let mut edit = None;
    if let Some(value) = input.value.as_ref().filter(|_| shows_numbers) {
        let mut components = tree::get_items(value).to_vec();
        edit_numbers(
            &mut create_cell(ui, "numbers", control_rect),
            name,
            input.field.key.unit,
            &mut components,
        );
        let new_value =
            if value.is_array() { components.into() } else { components.swap_remove(0) };
        edit = (!tree::are_equivalent(value, &new_value)).then_some(InputEdit::Set(new_value));
    } else {
        let is_long = text.chars().count() > MAX_INLINE_LENGTH;
        let area = match is_long && input.value.as_ref().and_then(get_direct_reference).is_none() {
            true => ui.max_rect().with_min_y(rect.bottom()),
            false => control_rect.with_max_y(ui.max_rect().bottom()),
        };
        let field = ui.scope_builder(UiBuilder::new().max_rect(area), |ui| {
            edit_expression(ui, text_id, name, &text)
        });
        edit = field
            .inner
            .map(|text| match parse_input(&text) {
                Some(value) => InputEdit::Set(value),
                None if input.pin.entry.is_some() => InputEdit::Set(0.into()),
                None => InputEdit::Remove,
            })
            .or(edit);
    }
    let mut button_cell = create_cell(ui, "button", rect.with_min_x(control_rect.right() + 3.0));
    let is_optional = matches!(input.field.field_type, FieldType::Optional(..));
    if is_removable || is_optional && input.is_stored && !shows_numbers {
        if Icon::Remove
            .show_small_button(&mut button_cell, tr!("Remove {name}", name = name))
            .clicked()
        {
            edit = Some(InputEdit::Remove);
        }
    } else if shows_numbers {
        let button =
            button_cell.add(egui::Button::new(RichText::new("fx").italics().weak()).frame(false));
        let button = with_accessible_name(button, tr!("Expression of {name}", name = name));
        if button.on_hover_text(tr!("Type an expression, or a vector such as 1, 2.")).clicked() {
            focus_and_select_all(ui, text_id, &text);
            ui.data_mut(|data| data.insert_temp(text_id, text));
        }
    }
    edit
}
