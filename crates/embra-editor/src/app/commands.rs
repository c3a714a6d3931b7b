//! Executes the commands of the menus and shortcuts.

use std::cmp::Reverse;

use eframe::egui;
use embra_effect::assets::LIBRARY;
use toml::Table;
use tr::tr;

use super::state::{CloseRequest, Dialog, Editor};
use crate::asset_browser::file_dialog::FileDialog;
use crate::dock::{create_default_layout, maximize};
use crate::export::ExportDialog;
use crate::focus::{Focus, get_focus, request_key_removal, reset_focus};
use crate::menu::Command;
use crate::model::templates::{Template, add_template};
use crate::model::{DocumentKind, ItemPath, ROOT_LISTS, commands, sub_emitters};
use crate::panels::item_label::get_item_label;
use crate::selection::{Section, Selection};
use crate::tab::Tab;

const EMPTY_DOCUMENT: &str = "version = 1\n";

impl Editor {
    pub(super) fn execute_command(&mut self, command: Command, context: &egui::Context) {
        match command {
            Command::NewEffect => {
                self.add_untitled_tab("untitled", DocumentKind::Effect, EMPTY_DOCUMENT)
            }
            Command::NewCueFile => {
                self.add_untitled_tab("untitled", DocumentKind::Cues, EMPTY_DOCUMENT)
            }
            Command::NewFluid => {
                self.add_untitled_tab("untitled", DocumentKind::Fluid, crate::fluid::NEW_FLUID)
            }
            Command::NewFromLibrary(index) => {
                let (name, source) = LIBRARY[index];
                self.add_untitled_tab(name, DocumentKind::Effect, source);
            }
            Command::ShowStartPage => self.active_index = None,
            Command::ShowOpenDialog => self.show_open_dialog(),
            Command::Open(path) => self.open_file(&path),
            Command::Save => self.save_active_tab(),
            Command::Quit => self.close_request = Some(CloseRequest::Window),
            Command::NextTab => {
                let next_index = self.active_index.map_or(0, |index| index + 1);
                self.active_index = next_index.checked_rem(self.tabs.len());
            }
            Command::ToggleMaximized => maximize::toggle_maximized(context),
            Command::ResetLayout => {
                self.dock = create_default_layout();
                maximize::restore_layout(context);
            }
            Command::Delete if matches!(get_focus(context), Focus::KeyEditor(_)) => {
                request_key_removal(context)
            }
            // A key editor that can cut has taken the command.
            Command::Cut if matches!(get_focus(context), Focus::KeyEditor(_)) => {}
            Command::SaveTemplate => {
                self.save_template().unwrap_or_else(|error| self.report_error(format!("{error:#}")))
            }
            Command::RemoveTemplate(name) => {
                self.storage.remove_template(&name).unwrap_or_else(|error| self.report_error(error))
            }
            command => self.execute_tab_command(command, context),
        }
    }

    /// Saves the selected emitters, with their sub-emitters, as a template.
    fn save_template(&mut self) -> anyhow::Result<()> {
        let Some(tab) = self.active_tab_mut() else { return Ok(()) };
        let Some(data) = tab.document.data() else { return Ok(()) };
        let selected = tab.list_selected_paths().into_iter().filter(|path| path.list == "emitter");
        let paths = add_descendants(data, selected.map(ItemPath::without_module));
        let Some(text) = commands::copy_items(data, &paths, &tab.document.get_directory()) else {
            return Ok(());
        };
        let name =
            paths[0].get_item(data).map(|item| get_item_label(paths[0], item)).unwrap_or_default();
        let name = self.storage.add_template(&Template { name, text })?;
        self.status_message = tr!("Saved the template “{name}”.", name);
        Ok(())
    }

    /// Executes a command that needs an active tab.
    fn execute_tab_command(&mut self, command: Command, context: &egui::Context) {
        let Some(tab) = self.active_index.map(|index| &mut self.tabs[index]) else { return };
        if matches!(command, Command::Copy | Command::Cut)
            && let Some(text) = copy_selection(tab)
        {
            context.copy_text(text.clone());
            self.clipboard = text;
        }
        match command {
            Command::Cut | Command::Delete => delete_selection(tab, context),
            Command::AddTrail => add_child_emitters(tab, sub_emitters::add_trail),
            Command::AddSubEmitter => add_child_emitters(tab, sub_emitters::add_sub_emitter),
            Command::AddTemplate(text) => {
                let directory = tab.document.get_directory();
                let path = tab.document.modify_data(|data| add_template(data, &text, &directory));
                show_new_emitter(tab, path.flatten());
            }
            Command::Export if tab.document.kind() == DocumentKind::Fluid => {}
            Command::Duplicate => duplicate_selection(tab, context),
            Command::Paste(text) => {
                paste_text(tab, text.as_ref().unwrap_or(&self.clipboard), context)
            }
            Command::SaveAs => {
                self.dialog = Some(Dialog::SaveAs(FileDialog::new(tab.document.path())))
            }
            Command::Export => self.dialog = Some(Dialog::Export(ExportDialog::new(tab).into())),
            Command::CloseTab => self.close_request = Some(CloseRequest::Tab { id: tab.id }),
            Command::Undo => tab.document.undo(),
            Command::Redo => tab.document.redo(),
            Command::Rename => tab.is_renaming = tab.selection.is_some(),
            Command::TogglePlayback => tab.toggle_playback(),
            Command::Restart => tab.preview.seek(0.0),
            Command::StepFrames(frame_count) => tab.step_frames(frame_count),
            Command::FitCamera => tab.view = None,
            _ => {}
        }
    }
}

/// Returns `paths` and the sub-emitters of those that are emitters, in the document's order.
fn add_descendants(data: &Table, paths: impl IntoIterator<Item = ItemPath>) -> Vec<ItemPath> {
    let mut all_paths = Vec::new();
    for path in paths {
        all_paths.push(path);
        if path.is_emitter() {
            let indices = sub_emitters::list_descendants(data, path.index);
            all_paths.extend(indices.into_iter().map(|index| ItemPath::new(path.list, index)));
        }
    }
    all_paths.sort_by_key(|path| path.index);
    all_paths.dedup();
    all_paths
}

/// Returns the selected items, with their sub-emitters, which cannot exist without them.
fn list_affected_paths(tab: &Tab) -> Vec<ItemPath> {
    tab.document
        .data()
        .map(|data| add_descendants(data, tab.list_selected_paths()))
        .unwrap_or_default()
}

fn copy_selection(tab: &Tab) -> Option<String> {
    let paths = match tab.selected_path()? {
        path if path.module.is_some() => vec![path],
        _ => list_affected_paths(tab),
    };
    commands::copy_items(tab.document.data()?, &paths, &tab.document.get_directory())
}

/// Removes the selected items. If those are modules, selects the first one's emitter.
fn delete_selection(tab: &mut Tab, context: &egui::Context) {
    let paths = list_affected_paths(tab);
    let remove_all = |data: &mut Table| {
        paths.iter().rev().filter_map(|path| commands::remove_item(data, *path)).count()
    };
    if let Some(path) = tab.selected_path()
        && tab.document.modify_data(remove_all).is_some_and(|count| count > 0)
    {
        tab.select_after_edit(path.module.map(|_| path.without_module()));
        reset_focus(context);
    }
}

fn duplicate_selection(tab: &mut Tab, context: &egui::Context) {
    let paths = list_affected_paths(tab);
    let directory = tab.document.get_directory();
    let duplicate_all = |data: &mut Table| match *paths.last()? {
        last_path if last_path.module.is_none() && paths.len() > 1 => {
            let text = commands::copy_items(data, &paths, &directory)?;
            commands::paste_items(data, &text, Some(last_path), &[last_path.list], &directory)
        }
        _ => paths
            .iter()
            .rev()
            .filter_map(|path| commands::duplicate_item(data, *path))
            .min_by_key(|path| path.index),
    };
    if let Some(Some(copy_path)) = tab.document.modify_data(duplicate_all) {
        tab.select_after_edit(Some(copy_path));
        reset_focus(context);
    }
}

/// Calls `add_child` with the index of each selected emitter.
fn add_child_emitters(tab: &mut Tab, add_child: fn(&mut Table, usize) -> Option<ItemPath>) {
    let selected = tab.list_selected_paths().into_iter().filter(|path| path.list == "emitter");
    let mut indices: Vec<_> = selected.map(|path| path.index).collect();
    indices.sort_unstable_by_key(|&index| Reverse(index));
    let add_all = |data: &mut Table| {
        indices.iter().filter_map(|&index| add_child(data, index)).min_by_key(|path| path.index)
    };
    let path = tab.document.modify_data(add_all);
    show_new_emitter(tab, path.flatten());
}

fn show_new_emitter(tab: &mut Tab, path: Option<ItemPath>) {
    let Some(path) = path else { return };
    tab.select_after_edit(Some(path));
    tab.selection = Some(Selection { path, section: Section::Initialize });
    tab.replay();
    // The camera was fitted to an effect with nothing to show.
    if path.index == 0 {
        tab.view = None;
    }
}

fn paste_text(tab: &mut Tab, text: &str, context: &egui::Context) {
    let selection = tab.selected_path();
    let directory = tab.document.get_directory();
    let lists: Vec<_> =
        ROOT_LISTS.into_iter().filter(|list| tab.schema.field(list).is_some()).collect();
    let paste = |data: &mut Table| commands::paste_items(data, text, selection, &lists, &directory);
    if let Some(Some(last_path)) = tab.document.modify_data(paste) {
        tab.select_after_edit(Some(last_path));
        reset_focus(context);
    }
}
