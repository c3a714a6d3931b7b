//! Text fields that commit when they lose the focus.

use eframe::egui::{self, Ui};
use embra_effect::settings::Data;

use super::labels::set_accessible_name;

/// Edits `data` as TOML source. Input that does not parse is discarded.
pub(crate) fn edit_as_toml(ui: &mut Ui, data: &mut Data) {
    if let Some(Ok(parsed)) =
        edit_buffered_text(ui, "source", &data.to_string()).map(|text| text.parse())
    {
        *data = parsed;
    }
}

/// Edits a copy of `current_text`. Returns the changed copy when the field loses the focus. `name`
/// is the accessible name, and must be unique in the scope of `ui`.
pub(crate) fn edit_buffered_text(ui: &mut Ui, name: &str, current_text: &str) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or(current_text.into());
    let response =
        ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width()));
    set_accessible_name(&response, egui::Role::TextInput, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    } else {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    (response.lost_focus() && text != current_text).then_some(text)
}

/// Focuses the text field `id`, and selects its `text`.
pub(crate) fn focus_and_select_all(ui: &Ui, id: egui::Id, text: &str) {
    let mut state = egui::text_edit::TextEditState::default();
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}
