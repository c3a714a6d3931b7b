//! The property grid: rows of a label, controls, and a button that resets or removes the value.

use std::cell::RefCell;
use std::collections::HashMap;

use eframe::egui::{self, Align, Layout, Response, RichText, Ui, vec2};
use embra_effect::Error;
use embra_effect::assets::{AssetPath, Assets};
use embra_effect::settings::Key;
use embra_preview::PreviewPlayer;
use toml::Table;
use tr::tr;

use super::icons::Icon;
use super::labels::{create_rich_label, show_help};
use super::thumbnails::ThumbnailCache;
use crate::localization::translate;
use crate::model::ItemPath;
use crate::model::names::{NameKind, NameScope};
use crate::presentation::format_message;
use crate::theme;

const ROW_HEIGHT: f32 = 21.0;
const CLEAR_BUTTON_WIDTH: f32 = 26.0;

/// The state that all rows of a property grid share.
pub(crate) struct Inspector<'a> {
    /// The key path of the current row, in the format of diagnostics.
    pub(crate) key_path: String,
    /// The document's error, until a row has shown it.
    pub(crate) error: Option<&'a Error>,
    pub(crate) assets: &'a Assets,
    /// The directory that the document's paths are relative to.
    pub(crate) directory: &'a AssetPath,
    pub(crate) thumbnails: &'a mut ThumbnailCache,
    /// The x coordinate at which the label column ends.
    pub(crate) label_column_end: f32,
    pub(crate) context: InspectorContext<'a>,
}

/// What a property grid knows of the document beyond the edited table.
#[derive(Default)]
pub(crate) struct InspectorContext<'a> {
    /// The document's data at the start of the frame.
    pub(crate) data: Option<&'a Table>,
    /// The item that the edited table belongs to.
    pub(crate) item: Option<ItemPath>,
    pub(crate) player: Option<&'a PreviewPlayer>,
    /// The key paths at which the selected items differ.
    pub(crate) mixed_key_paths: Vec<String>,
    /// Whether groups are expanded, and keys are shown even if they do not apply.
    pub(crate) is_searching: bool,
    /// For the row of a map, the file that declares the map's names.
    pub(crate) declaring_file: Option<String>,
    /// The first label at each key path that has no context menu yet.
    pub(crate) row_labels: RefCell<HashMap<String, Response>>,
}

/// The button that deletes a row's value from the document.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClearButton {
    /// Restores the default value.
    Reset,
    /// Deletes an optional value or a list item.
    Remove,
}

/// Describes one row.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) label: &'a str,
    pub(crate) key: &'a Key,
    /// The name of the settings type that declares `key`, such as `mesh`.
    pub(crate) type_name: &'a str,
    pub(crate) clear_button: Option<ClearButton>,
}

impl<'a> Row<'a> {
    /// Returns the row for a component of this row's value, such as an axis.
    pub(crate) fn for_component(self, label: &'a str) -> Self {
        Self { label, clear_button: None, ..self }
    }
}

/// Allocates a cell of `width`, and clips the widgets of `add_contents` to the cell.
fn show_cell(ui: &mut Ui, width: f32, add_contents: impl FnOnce(&mut Ui)) {
    let (rect, _) = ui.allocate_exact_size(vec2(width.max(8.0), ROW_HEIGHT), egui::Sense::hover());
    let mut child = ui.new_child(
        egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)),
    );
    child.shrink_clip_rect(rect.expand(2.0));
    add_contents(&mut child);
}

impl<'a> Inspector<'a> {
    /// Creates a grid with no error, no context and an empty label column.
    pub(crate) fn new(
        assets: &'a Assets,
        directory: &'a AssetPath,
        thumbnails: &'a mut ThumbnailCache,
    ) -> Self {
        Self {
            key_path: String::new(),
            error: None,
            assets,
            directory,
            thumbnails,
            label_column_end: 0.0,
            context: InspectorContext::default(),
        }
    }

    pub(crate) fn get_name_scope(&self) -> Option<NameScope<'a>> {
        Some(NameScope {
            data: self.context.data?,
            item: self.context.item,
            assets: self.assets,
            directory: self.directory,
        })
    }

    pub(crate) fn list_names(&self, kind: NameKind) -> Vec<String> {
        let player = self.context.player.filter(|_| kind == NameKind::Socket);
        let bones = player.map(PreviewPlayer::list_character_sockets).unwrap_or_default();
        let mut names =
            self.get_name_scope().map(|scope| scope.list_names(kind)).unwrap_or_default();
        names.retain(|name| !bones.contains(name));
        [bones, names].concat()
    }

    /// Returns the label of the row at the current key path, for a context menu.
    pub(crate) fn take_row_label(&self) -> Option<Response> {
        self.context.row_labels.borrow_mut().remove(&self.key_path)
    }

    /// Whether the error is at or under `key`, which is a child of the current key path.
    pub(crate) fn has_error_under(&self, key: &str) -> bool {
        let key_path = format!("{}.{key}", self.key_path);
        self.error.is_some_and(|error| is_under_key_path(error, key_path.trim_start_matches('.')))
    }

    /// Returns whether the row's clear button was clicked.
    pub(crate) fn show_row(
        &self,
        ui: &mut Ui,
        row: Row,
        add_controls: impl FnOnce(&mut Ui),
    ) -> bool {
        let Row { label, key, clear_button, .. } = row;
        let show_cells = |ui: &mut Ui| {
            let text = RichText::new(label);
            let is_mixed = self.context.mixed_key_paths.contains(&self.key_path);
            let text = if is_mixed { text.italics().color(theme::WARNING) } else { text };
            let text = if clear_button.is_some() { text.strong() } else { text };
            show_cell(ui, self.label_column_end - ui.cursor().left(), |ui| {
                let widget = egui::Label::new(text).truncate().show_tooltip_when_elided(false);
                let response = ui.add(widget.sense(egui::Sense::CLICK)).on_hover_ui(|ui| {
                    show_tooltip(ui, label, key);
                    if is_mixed {
                        ui.colored_label(
                            theme::WARNING,
                            tr!("The selected items have different values."),
                        );
                    }
                });
                self.context
                    .row_labels
                    .borrow_mut()
                    .entry(self.key_path.clone())
                    .or_insert(response);
            });
            show_cell(ui, ui.available_width() - CLEAR_BUTTON_WIDTH, add_controls);
            let (icon, action) = match clear_button {
                Some(ClearButton::Reset) => (Icon::Reset, tr!("Reset")),
                Some(ClearButton::Remove) => (Icon::Remove, tr!("Remove")),
                None => return false,
            };
            icon.show_small_button(ui, format!("{action} {label}")).on_hover_text(action).clicked()
        };
        ui.horizontal(show_cells).inner
    }

    /// Calls `add_rows` with `segment`, such as `.size` or `[2]`, appended to the key path. Then
    /// shows an error at or under that path, unless a nested row has shown the error.
    pub(crate) fn with_key_segment<R>(
        &mut self,
        ui: &mut Ui,
        segment: &str,
        add_rows: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> R {
        let parent_length = self.key_path.len();
        self.key_path += if parent_length == 0 { segment.trim_start_matches('.') } else { segment };
        let result = ui.push_id(segment, |ui| add_rows(self, ui)).inner;
        self.show_error(ui);
        self.key_path.truncate(parent_length);
        result
    }

    /// Shows and consumes the error, if the error's key is at or under the current key path.
    pub(crate) fn show_error(&mut self, ui: &mut Ui) {
        if let Some(error) = self.error.take_if(|error| is_under_key_path(error, &self.key_path)) {
            ui.add(create_rich_label(ui, &format_message(error), theme::ERROR));
        }
    }
}

fn is_under_key_path(error: &Error, key_path: &str) -> bool {
    let key = error.key();
    key.strip_prefix(key_path)
        .is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(['.', '[']))
}

/// Shows the help, unit and limits of `key`, and its name in a file.
fn show_tooltip(ui: &mut Ui, label: &str, key: &Key) {
    ui.set_max_width(320.0);
    ui.horizontal(|ui| {
        ui.strong(label);
        ui.label(RichText::new(key.name).monospace().weak());
    });
    show_help(ui, key.help());
    let is_limited = |limit: f32| limit.abs() < Key::DEFAULT.limits.max;
    let constraints = [
        (!key.unit.is_empty()).then(|| tr!("Unit: {unit}", unit = translate(key.unit))),
        is_limited(key.limits.min).then(|| tr!("Minimum: {limit}", limit = key.limits.min)),
        is_limited(key.limits.max).then(|| tr!("Maximum: {limit}", limit = key.limits.max)),
    ];
    let constraints: Vec<_> = constraints.into_iter().flatten().collect();
    if !constraints.is_empty() {
        ui.weak(constraints.join("    "));
    }
}
