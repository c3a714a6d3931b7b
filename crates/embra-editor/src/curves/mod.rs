//! The Curves panel, which edits the curves of the selected emitters together.

mod catalog;
mod commands;
mod list;

use std::collections::HashSet;

use eframe::egui::{self, Id, Sense, Ui};
use toml::Table;
use tr::tr;

use self::catalog::{CurveEntry, list_curves};
use self::commands::{handle_shortcuts, show_toolbar};
use self::list::assign_colors;
use crate::dock::{Panel, request_panel};
use crate::focus::{Focus, get_focus, poll_key_removal};
use crate::model::ItemPath;
use crate::panel_context::PanelContext;
use crate::theme;
use crate::widgets::curve::{CurveEditor, Track};

/// The panel's state for one document.
#[derive(Default)]
pub(crate) struct CurvePanel {
    editor: CurveEditor,
    hidden_key_paths: HashSet<String>,
    /// Whether the list has the curves of all emitters, and not only of the selected ones.
    shows_whole_effect: bool,
    /// The item that was selected in the previous frame.
    previous_selection: Option<ItemPath>,
}

/// Returns the key in egui's memory for the key path of the curve that the panel must open.
fn get_open_request_id() -> Id {
    Id::unique("curve open request")
}

/// Brings the Curves panel to the front, with only the curve at `key_path` visible.
pub(crate) fn open_in_curve_panel(context: &egui::Context, key_path: &str) {
    context.data_mut(|data| data.insert_temp(get_open_request_id(), key_path.to_owned()));
    request_panel(context, Panel::Curves);
}

pub(crate) fn show_curve_panel(ui: &mut Ui, context: &mut PanelContext) {
    let Some(root) = &mut context.data else { return };
    let selected_paths = context.tab.list_selected_paths();
    let panel = &mut context.tab.curve_panel;
    let entries = list_curves(&context.tab.schema, root, |item| {
        panel.shows_whole_effect
            || selected_paths.is_empty()
            || selected_paths.iter().any(|path| path.without_module() == item)
    });
    panel.follow_selection(&entries, selected_paths.first().copied());
    panel.poll_open_request(ui.ctx(), &entries);
    let panel_rect = ui.available_rect_before_wrap();
    egui::Panel::left("curve list")
        .resizable(true)
        .default_size(220.0)
        .size_range(120.0..=480.0)
        .frame(egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(2, 0)))
        .show(ui, |ui| panel.show_list(ui, root, &entries));
    panel.load_tracks(&entries);
    let focus_id = ui.scope_id().with("curve panel");
    if get_focus(ui.ctx()) == Focus::KeyEditor(focus_id) {
        handle_shortcuts(ui, &mut panel.editor, context.commands);
    }
    let frame = egui::Frame::new().inner_margin(egui::Margin { left: 6, ..egui::Margin::ZERO });
    egui::CentralPanel::default().frame(frame).show(ui, |ui| panel.show_editor(ui, &entries));
    ui.advance_cursor_after_rect(panel_rect);
    if poll_key_removal(ui, focus_id, panel_rect) {
        panel.editor.remove_selected_keys();
    }
    panel.store_tracks(root, &entries);
}

impl CurvePanel {
    fn is_visible(&self, entry: &CurveEntry) -> bool {
        !self.hidden_key_paths.contains(&entry.location.key_path)
    }

    /// Shows and activates the first curve of a module when that module becomes the `selection`.
    fn follow_selection(&mut self, entries: &[CurveEntry], selection: Option<ItemPath>) {
        let is_changed = std::mem::replace(&mut self.previous_selection, selection) != selection;
        let Some(path) = selection.filter(|path| is_changed && path.module.is_some()) else {
            return;
        };
        let prefix = path.to_string();
        let mut key_paths = entries.iter().map(|entry| &entry.location.key_path);
        if let Some(key_path) = key_paths.find(|key_path| key_path.starts_with(&prefix)) {
            self.hidden_key_paths.remove(key_path);
            self.editor.clear_selection();
            self.editor.active_id = key_path.clone();
        }
    }

    /// Applies the last [`open_in_curve_panel`].
    fn poll_open_request(&mut self, context: &egui::Context, entries: &[CurveEntry]) {
        let request = context.data_mut(|data| data.remove_temp::<String>(get_open_request_id()));
        let Some(requested_path) = request else { return };
        let mut key_paths = entries.iter().map(|entry| &entry.location.key_path);
        if let Some(key_path) = key_paths.find(|path| path.eq_ignore_ascii_case(&requested_path)) {
            self.isolate(entries, key_path);
        }
    }

    fn load_tracks(&mut self, entries: &[CurveEntry]) {
        let colored_entries = entries.iter().zip(assign_colors(entries));
        let tracks = colored_entries.filter(|(entry, _)| self.is_visible(entry)).map(
            |(CurveEntry { location, curve }, color)| {
                let name = location.format_name();
                Track::new(&location.key_path, &name, color, &location.key, curve.clone())
            },
        );
        self.editor.set_tracks(tracks.collect());
    }

    /// Writes the curves that differ from those of `entries` to `root`.
    fn store_tracks(&self, root: &mut Table, entries: &[CurveEntry]) {
        for track in &self.editor.tracks {
            let entry = entries.iter().find(|entry| entry.location.key_path == track.id);
            if let Some(entry) = entry.filter(|entry| entry.curve != track.curve) {
                entry.location.write_curve(root, &track.curve);
            }
        }
    }

    fn show_editor(&mut self, ui: &mut Ui, entries: &[CurveEntry]) {
        if self.editor.tracks.is_empty() {
            let hint = match entries {
                [] => tr!(
                    "No curves. Switch a value to Curve in Details, or add a module such as Size over Life."
                ),
                _ => tr!("All curves are hidden."),
            };
            ui.centered_and_justified(|ui| ui.weak(hint));
            return;
        }
        let was_normalized = self.editor.is_normalized;
        ui.horizontal_wrapped(|ui| show_toolbar(ui, &mut self.editor));
        if self.editor.is_normalized != was_normalized {
            self.load_tracks(entries);
        }
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        self.editor.show_plot(ui, rect, &tr!("Curves plot"));
    }
}
