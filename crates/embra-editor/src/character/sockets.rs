//! The rows that choose a bone: for an effect, or for each socket of a cue file.

use std::collections::BTreeSet;

use eframe::egui::Ui;
use embra_effect::settings::{Data, Key, is_same_name};
use embra_preview::Character;
use toml::Table;
use tr::tr;

use super::tables::{modify_table, set_name};
use crate::model::tree;
use crate::widgets::inspector::{ClearButton, Row};
use crate::widgets::search_menu::{MenuEntry, show_entry_menu};
use crate::widgets::{Icon, Inspector};

/// The keys of a cue that name a socket.
const SOCKET_KEYS: [&str; 2] = ["socket", "to"];

/// Returns each socket that the cues in `data` name.
pub(super) fn list_socket_names(data: &mut Table) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (key, value) in data.iter_mut() {
        tree::visit_strings(key, value, &mut |key, name| {
            if !name.is_empty() && SOCKET_KEYS.iter().any(|other| is_same_name(other, key)) {
                names.insert(name.clone());
            }
        });
    }
    names
}

pub(super) fn list_bone_entries(character: &Character) -> Vec<MenuEntry> {
    character.iter_bone_names().map(MenuEntry::from_name).collect()
}

/// Shows a row that sets `key` of `table` to one of `list_entries`. `default_text` describes the
/// absent key.
pub(super) fn edit_name(
    inspector: &Inspector,
    ui: &mut Ui,
    row: Row,
    default_text: &str,
    key: &str,
    table: &mut Table,
    list_entries: impl FnOnce() -> Vec<MenuEntry>,
) {
    let selected = tree::get(table, key).and_then(Data::as_str);
    let row = Row { clear_button: selected.and(Some(ClearButton::Reset)), ..row };
    let list_all_entries = || {
        let default_entry = MenuEntry { label: default_text.into(), ..MenuEntry::from_name("") };
        [vec![default_entry], list_entries()].concat()
    };
    let mut chosen_name = None;
    let show_dropdown = |ui: &mut Ui| {
        let text = selected.filter(|name| !name.is_empty()).unwrap_or(default_text);
        let button = Icon::show_dropdown_button(ui, text, tr!("{label} choice", label = row.label));
        chosen_name = show_entry_menu(&button, list_all_entries, false);
    };
    let is_cleared = ui.push_id(key, |ui| inspector.show_row(ui, row, show_dropdown)).inner;
    if let Some(name) = chosen_name.or(is_cleared.then(String::new)) {
        set_name(table, key, &name);
    }
}

/// Shows a row for each of `sockets`, and for each other entry in the `sockets` of `character_table`.
pub(super) fn edit_sockets(
    inspector: &Inspector,
    ui: &mut Ui,
    character: &Character,
    mut sockets: BTreeSet<String>,
    character_table: &mut Table,
) {
    modify_table(character_table, "sockets", |table| {
        sockets.retain(|socket| tree::get(table, socket).is_none());
        sockets.extend(table.keys().cloned());
        if sockets.is_empty() {
            ui.weak(tr!("No cue uses a socket yet."));
        }
        let key = Key {
            doc: "The bone at which the preview plays the cues that use this socket.",
            ..Key::DEFAULT
        };
        for socket in &sockets {
            let default_text = match character.find_default_socket(socket) {
                Some(index) => tr!("Auto: {bone}", bone = character.rig.nodes[index].name),
                None => tr!("Auto: Model Origin"),
            };
            let row = Row { label: socket, key: &key, type_name: "sockets", clear_button: None };
            edit_name(inspector, ui, row, &default_text, socket, table, || {
                list_bone_entries(character)
            });
        }
    });
}
