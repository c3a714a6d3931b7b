//! The menus, their commands, and the keyboard shortcuts.

use std::path::PathBuf;

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};
use tr::tr;

use crate::dock::{Panel, request_panel};
use crate::focus::{Focus, get_focus};
use crate::localization::{Language, translate};
use crate::model::{Document, DocumentKind};
use crate::preferences::with_preferences;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    NewEffect,
    NewCueFile,
    NewFluid,
    /// Opens a copy of the built-in effect at this index.
    NewFromLibrary(usize),
    ShowStartPage,
    ShowOpenDialog,
    Open(PathBuf),
    Save,
    SaveAs,
    Export,
    CloseTab,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    /// Pastes this text, or with `None` the last text that the editor has copied.
    Paste(Option<String>),
    Duplicate,
    Rename,
    Delete,
    AddTrail,
    AddSubEmitter,
    /// Adds the emitters of this template text.
    AddTemplate(String),
    SaveTemplate,
    /// Deletes the user's template with this name.
    RemoveTemplate(String),
    TogglePlayback,
    Restart,
    StepFrames(i8),
    FitCamera,
    NextTab,
    ToggleMaximized,
    ResetLayout,
}

struct MenuItem {
    label: &'static str,
    command: Command,
    shortcut: Option<KeyboardShortcut>,
}

impl MenuItem {
    const fn new(label: &'static str, command: Command, modifiers: Modifiers, key: Key) -> Self {
        Self { label, command, shortcut: Some(KeyboardShortcut::new(modifiers, key)) }
    }

    const fn without_shortcut(label: &'static str, command: Command) -> Self {
        Self { label, command, shortcut: None }
    }

    /// Shows the item, and appends its command to `commands` if it is clicked.
    fn show(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let mut button = egui::Button::new(translate(self.label));
        if let Some(shortcut) = &self.shortcut {
            button = button.shortcut_text(ui.ctx().format_shortcut(shortcut));
        }
        if ui.add(button).clicked() {
            commands.push(self.command.clone());
        }
    }
}

/// Ctrl, or Cmd on macOS.
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const OPEN_ITEMS: [MenuItem; 5] = [
    MenuItem::new("New Effect", Command::NewEffect, COMMAND, Key::N),
    MenuItem::new("New from Library…", Command::ShowStartPage, COMMAND_SHIFT, Key::N),
    MenuItem::without_shortcut("New Cue File", Command::NewCueFile),
    MenuItem::without_shortcut("New Fluid", Command::NewFluid),
    MenuItem::new("Open…", Command::ShowOpenDialog, COMMAND, Key::O),
];
const SAVE_ITEMS: [MenuItem; 5] = [
    MenuItem::new("Save", Command::Save, COMMAND, Key::S),
    MenuItem::new("Save As…", Command::SaveAs, COMMAND_SHIFT, Key::S),
    MenuItem::new("Export…", Command::Export, COMMAND, Key::E),
    MenuItem::new("Close", Command::CloseTab, COMMAND, Key::W),
    MenuItem::new("Quit", Command::Quit, COMMAND, Key::Q),
];
const UNDO_ITEM: MenuItem = MenuItem::new("Undo", Command::Undo, COMMAND, Key::Z);
const REDO_ITEM: MenuItem = MenuItem::new("Redo", Command::Redo, COMMAND_SHIFT, Key::Z);
/// A second shortcut, which no menu shows.
const ALTERNATE_REDO_ITEM: MenuItem = MenuItem::new("Redo", Command::Redo, COMMAND, Key::Y);
const SELECTION_ITEMS: [MenuItem; 6] = [
    MenuItem::new("Cut", Command::Cut, COMMAND, Key::X),
    MenuItem::new("Copy", Command::Copy, COMMAND, Key::C),
    MenuItem::new("Paste", Command::Paste(None), COMMAND, Key::V),
    MenuItem::new("Duplicate", Command::Duplicate, COMMAND, Key::D),
    MenuItem::new("Rename", Command::Rename, Modifiers::NONE, Key::F2),
    MenuItem::new("Delete", Command::Delete, Modifiers::NONE, Key::Delete),
];
const EMITTER_ITEMS: [MenuItem; 3] = [
    MenuItem::without_shortcut("Add Trail", Command::AddTrail),
    MenuItem::without_shortcut("Add Sub Emitter", Command::AddSubEmitter),
    MenuItem::without_shortcut("Save as Template", Command::SaveTemplate),
];
const PLAYBACK_ITEMS: [MenuItem; 6] = [
    MenuItem::new("Play or Pause", Command::TogglePlayback, Modifiers::NONE, Key::Space),
    MenuItem::new("Restart", Command::Restart, Modifiers::NONE, Key::Home),
    MenuItem::new("Step Back", Command::StepFrames(-1), Modifiers::NONE, Key::Comma),
    MenuItem::new("Step Forward", Command::StepFrames(1), Modifiers::NONE, Key::Period),
    MenuItem::new("Frame Effect", Command::FitCamera, Modifiers::NONE, Key::F),
    MenuItem::new("Next Tab", Command::NextTab, Modifiers::CTRL, Key::Tab),
];

const MAXIMIZE_ITEM: MenuItem =
    MenuItem::new("Maximize Panel", Command::ToggleMaximized, Modifiers::SHIFT, Key::Space);

fn show_items(ui: &mut Ui, items: &[MenuItem], commands: &mut Vec<Command>) {
    items.iter().for_each(|item| item.show(ui, commands));
}

/// Shows the commands that apply to the selected item.
pub(crate) fn show_selection_menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    show_items(ui, &SELECTION_ITEMS, commands);
}

/// Shows the commands that apply to a selected emitter.
pub(crate) fn show_emitter_menu(ui: &mut Ui, commands: &mut Vec<Command>) {
    show_items(ui, &EMITTER_ITEMS, commands);
}

fn show_language_menu(ui: &mut Ui) {
    let mut selected = with_preferences(ui.ctx(), |preferences| preferences.language);
    for language in Language::ALL {
        let name = language.get_native_name();
        ui.radio_value(&mut selected, language, name);
        if !ui.fonts_mut(|fonts| fonts.has_glyphs(&egui::FontId::default(), name)) {
            ui.weak(tr!("Chinese needs a CJK font, such as Noto Sans CJK. None is installed."));
        }
    }
    with_preferences(ui.ctx(), |preferences| preferences.language = selected);
}

/// Shows the menus for the active `document`, and appends the clicked commands to `commands`.
pub(crate) fn show_menus(
    ui: &mut Ui,
    recent_files: &[PathBuf],
    document: Option<&Document>,
    commands: &mut Vec<Command>,
) {
    ui.menu_button(tr!("File"), |ui| {
        show_items(ui, &OPEN_ITEMS, commands);
        ui.add_enabled_ui(!recent_files.is_empty(), |ui| {
            ui.menu_button(tr!("Open Recent"), |ui| {
                for path in recent_files {
                    if ui.button(path.display().to_string()).clicked() {
                        commands.push(Command::Open(path.clone()));
                    }
                }
            })
        });
        ui.separator();
        show_items(ui, &SAVE_ITEMS, commands);
    });
    ui.menu_button(tr!("Edit"), |ui| {
        ui.add_enabled_ui(document.is_some_and(Document::can_undo), |ui| {
            UNDO_ITEM.show(ui, commands)
        });
        ui.add_enabled_ui(document.is_some_and(Document::can_redo), |ui| {
            REDO_ITEM.show(ui, commands)
        });
        ui.separator();
        show_selection_menu(ui, commands);
        ui.separator();
        ui.add_enabled_ui(
            document.is_some_and(|document| document.kind() == DocumentKind::Effect),
            |ui| show_emitter_menu(ui, commands),
        );
    });
    ui.menu_button(tr!("Playback"), |ui| show_items(ui, &PLAYBACK_ITEMS, commands));
    ui.menu_button(tr!("Window"), |ui| {
        for panel in Panel::ALL {
            if ui.button(panel.get_label()).clicked() {
                request_panel(ui.ctx(), panel);
            }
        }
        ui.separator();
        MAXIMIZE_ITEM.show(ui, commands);
        MenuItem::without_shortcut("Reset Layout", Command::ResetLayout).show(ui, commands);
        ui.menu_button(tr!("Language"), show_language_menu);
    });
}

/// Consumes the pressed shortcuts and returns their commands. Call it before showing any widget. A
/// focused text field keeps the selection and playback shortcuts.
pub(crate) fn consume_shortcuts(context: &egui::Context) -> Vec<Command> {
    let is_typing = context.text_edit_focused();
    let focus = get_focus(context);
    let mut items: Vec<_> = OPEN_ITEMS
        .into_iter()
        .chain(SAVE_ITEMS)
        .chain([UNDO_ITEM, REDO_ITEM, ALTERNATE_REDO_ITEM])
        .chain(
            SELECTION_ITEMS
                .into_iter()
                .chain(PLAYBACK_ITEMS)
                .chain([MAXIMIZE_ITEM])
                .filter(|_| !is_typing),
        )
        .collect();
    // egui also matches a shortcut while Shift is down, so shortcuts with Shift are tested first.
    items.sort_by_key(|item| item.shortcut.is_none_or(|shortcut| !shortcut.modifiers.shift));
    context.input_mut(|input| {
        let clipboard_commands =
            input.events.iter().filter(|_| !is_typing).filter_map(|event| match event {
                egui::Event::Cut => Some(Command::Cut),
                egui::Event::Copy => Some(Command::Copy),
                egui::Event::Paste(text) => Some(Command::Paste(Some(text.clone()))),
                _ => None,
            });
        let mut commands: Vec<_> = clipboard_commands.collect();
        for item in items {
            if item.shortcut.is_some_and(|shortcut| input.consume_shortcut(&shortcut)) {
                commands.push(item.command);
            }
        }
        commands.retain(|command| match command {
            Command::Cut | Command::Delete => focus != Focus::Field,
            _ => true,
        });
        commands
    })
}
