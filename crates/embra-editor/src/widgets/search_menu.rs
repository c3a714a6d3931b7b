//! Searchable menus.

use eframe::egui::{self, Align2, Key, Modifiers, Rect, Response, Role, TextStyle, Ui, vec2};
use embra_effect::settings::StructInfo;
use tr::tr;

use super::labels::{format_label, set_accessible_name, show_help};
use crate::localization::translate;
use crate::presentation::get_search_keywords;

const MENU_WIDTH: f32 = 260.0;
const MAX_LIST_HEIGHT: f32 = 380.0;

#[derive(Clone, Default)]
pub(crate) struct MenuEntry {
    /// The heading above the entry, or the note beside it during a search. Empty for none.
    pub(crate) category: String,
    pub(crate) label: String,
    /// The untranslated name, which a search matches too.
    pub(crate) name: String,
    pub(crate) keywords: &'static str,
    pub(crate) help: String,
}

impl MenuEntry {
    pub(crate) fn from_type(group: &StructInfo) -> Self {
        Self {
            label: format_label(group.name),
            keywords: get_search_keywords(group.name),
            help: group.help.into(),
            ..Self::from_name(group.name)
        }
    }

    pub(crate) fn from_name(name: &str) -> Self {
        Self { label: name.into(), name: name.into(), ..Self::default() }
    }

    /// Matches in names rank by their offset. Matches in keywords follow, and then those in the help.
    fn get_rank(&self, pattern: &str) -> Option<usize> {
        let find_in = |text: &str| normalize(text).find(pattern);
        let matches_words = |text: &str| pattern.split(' ').all(|word| text.contains(word));
        let keywords = [&normalize(&self.name), self.keywords, &translate(self.keywords)].join(" ");
        find_in(&self.label)
            .or(find_in(&self.name))
            .or(matches_words(&keywords).then_some(usize::MAX - 1))
            .or(find_in(&translate(self.help.trim())).and(Some(usize::MAX)))
    }
}

fn normalize(text: &str) -> String {
    text.trim().to_lowercase().replace('_', " ")
}

/// A search field above the entries that match it.
#[derive(Clone, Default)]
pub(crate) struct SearchMenu {
    entries: Vec<MenuEntry>,
    /// Whether the typed text is an entry too.
    accepts_query: bool,
    query: String,
    /// The index of the highlighted match.
    cursor: usize,
}

impl SearchMenu {
    pub(crate) fn new(entries: Vec<MenuEntry>) -> Self {
        Self { entries, ..Self::default() }
    }

    /// Returns the indices of the entries that match the query, the best first.
    fn list_matches(&self) -> Vec<usize> {
        let pattern = normalize(&self.query);
        let mut matches: Vec<_> = (0..self.entries.len()).collect();
        if !pattern.is_empty() {
            let ranks: Vec<_> = self.entries.iter().map(|entry| entry.get_rank(&pattern)).collect();
            matches.retain(|&index| ranks[index].is_some());
            matches.sort_by_cached_key(|&index| {
                (ranks[index], normalize(&self.entries[index].name) != pattern)
            });
        }
        matches
    }

    /// Returns the entry for the typed text, if the menu accepts that text and has no such entry.
    fn create_query_entry(&self) -> Option<MenuEntry> {
        let name = self.query.trim();
        (self.accepts_query
            && !name.is_empty()
            && self.entries.iter().all(|entry| entry.name != name))
        .then(|| MenuEntry { label: tr!("Use “{name}”", name), ..MenuEntry::from_name(name) })
    }

    /// Shows the menu, and returns the index of the selected entry. The typed text follows the last entry.
    pub(crate) fn show(&mut self, ui: &mut Ui) -> Option<usize> {
        ui.set_width(MENU_WIDTH);
        let [is_up, is_down, is_enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let field = egui::TextEdit::singleline(&mut self.query).hint_text(tr!("Search"));
        let field = ui.add(field.desired_width(f32::INFINITY));
        set_accessible_name(&field, Role::TextInput, tr!("Search"));
        field.request_focus();
        let query_entry = self.create_query_entry();
        let mut matches = self.list_matches();
        matches.extend(query_entry.as_ref().map(|_| self.entries.len()));
        let cursor = if field.changed() { 0 } else { self.cursor + usize::from(is_down) };
        self.cursor = cursor.saturating_sub(is_up.into()).min(matches.len().saturating_sub(1));
        let mut selected = matches.get(self.cursor).copied().filter(|_| is_enter);
        if matches.is_empty() {
            ui.weak(tr!("No matches."));
        }
        let height = (self.entries.len().max(2) as f32 * 24.0).min(MAX_LIST_HEIGHT);
        let list = egui::ScrollArea::vertical().min_scrolled_height(height);
        list.max_height(MAX_LIST_HEIGHT).show(ui, |ui| {
            // The field of a menu that opens upward would move if the list shrank.
            ui.set_min_height(height);
            let mut category = "";
            for (index, &entry_index) in matches.iter().enumerate() {
                let Some(entry) = self.entries.get(entry_index).or(query_entry.as_ref()) else {
                    continue;
                };
                if self.query.trim().is_empty() && entry.category != category {
                    category = &entry.category;
                    ui.weak(category);
                }
                let mut response = ui.selectable_label(index == self.cursor, &entry.label);
                if !self.query.trim().is_empty() {
                    paint_category(ui, response.rect, entry);
                }
                if index == self.cursor && (is_up || is_down || field.changed()) {
                    response.scroll_to_me(None);
                }
                if !entry.help.is_empty() {
                    response = response.on_hover_ui(|ui| show_help(ui, &entry.help));
                }
                if response.clicked() {
                    selected = Some(entry_index);
                }
            }
        });
        selected
    }
}

/// Paints the category of `entry` at the right end of its row, if the label leaves room.
fn paint_category(ui: &Ui, row: Rect, entry: &MenuEntry) {
    let color = ui.visuals().weak_text_color();
    let lay_out = |text: &str, style: TextStyle| {
        ui.painter().layout_no_wrap(text.into(), style.resolve(ui.style()), color)
    };
    let category = lay_out(&entry.category, TextStyle::Small);
    let rect =
        Align2::RIGHT_CENTER.anchor_size(row.right_center() - vec2(4.0, 0.0), category.size());
    if rect.left() > row.left() + lay_out(&entry.label, TextStyle::Button).size().x + 16.0 {
        ui.painter().galley(rect.min, category, color);
    }
}

/// Calls `show` with the state of the menu of `button`. Calls `create_state` when the menu opens.
pub(crate) fn with_menu_state<State: Clone + Send + Sync + 'static, R>(
    ui: &mut Ui,
    button: &Response,
    create_state: impl FnOnce() -> State,
    show: impl FnOnce(&mut Ui, &mut State) -> R,
) -> R {
    let stored = ui.data_mut(|data| data.remove_temp::<Option<State>>(button.id)).flatten();
    let mut state = stored.filter(|_| !button.clicked()).unwrap_or_else(create_state);
    let result = show(ui, &mut state);
    ui.data_mut(|data| data.insert_temp(button.id, Some(state)));
    result
}

/// Shows a menu that `button` opens, and returns the name of the selected entry. Calls
/// `list_entries` when the menu opens. With `accepts_query`, the typed text is an entry too.
pub(crate) fn show_entry_menu(
    button: &Response,
    list_entries: impl FnOnce() -> Vec<MenuEntry>,
    accepts_query: bool,
) -> Option<String> {
    let menu = egui::Popup::menu(button)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .width(MENU_WIDTH);
    let response = menu.show(|ui| {
        let create_menu = || SearchMenu { accepts_query, ..SearchMenu::new(list_entries()) };
        let selected = with_menu_state(ui, button, create_menu, |ui, menu| {
            let index = menu.show(ui)?;
            Some(menu.entries.get(index).map_or(menu.query.trim(), |entry| &entry.name).to_owned())
        });
        selected.inspect(|_| ui.close())
    });
    response?.inner
}

/// Shows `types` in a menu that `button` opens. Returns the name of the selected type.
pub(crate) fn show_search_menu(button: &Response, types: &[StructInfo]) -> Option<&'static str> {
    let selected =
        show_entry_menu(button, || types.iter().map(MenuEntry::from_type).collect(), false)?;
    types.iter().map(|group| group.name).find(|name| *name == selected)
}

/// Shows names of the user's in a menu, as [`show_entry_menu`] does.
pub(crate) fn show_name_menu(
    button: &Response,
    list_names: impl FnOnce() -> Vec<String>,
    accepts_query: bool,
) -> Option<String> {
    show_entry_menu(
        button,
        || list_names().iter().map(|name| MenuEntry::from_name(name)).collect(),
        accepts_query,
    )
}
