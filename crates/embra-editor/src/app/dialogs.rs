//! The modal dialogs.

use std::path::Path;

use eframe::egui::{self, Ui};
use tr::tr;

use super::state::{Dialog, Editor};
use crate::asset_browser::file_dialog::{DialogMode, DialogOptions, DialogResult, FileDialog};
use crate::asset_browser::{AssetKind, TypeFilter, set_recent_files};
use crate::model::DocumentKind;
use crate::widgets::capitalize;
use crate::widgets::labels::format_rich_text;

#[derive(Clone, Copy, PartialEq)]
enum DialogButton {
    Ok,
    Cancel,
    Save,
    SaveAs,
    Discard,
    Replace,
}

impl DialogButton {
    fn get_label(self) -> String {
        match self {
            Self::Ok => tr!("OK"),
            Self::Cancel => tr!("Cancel"),
            Self::Save => tr!("Save"),
            Self::SaveAs => tr!("Save As…"),
            Self::Discard => tr!("Discard"),
            Self::Replace => tr!("Replace"),
        }
    }
}

/// Shows `buttons` in a row, and returns the clicked one.
fn show_buttons(ui: &mut Ui, buttons: &[DialogButton]) -> Option<DialogButton> {
    ui.add_space(8.0);
    let mut clicked_button = None;
    ui.horizontal(|ui| {
        for &button in buttons {
            if ui.button(button.get_label()).clicked() {
                clicked_button = Some(button);
            }
        }
    });
    clicked_button
}

/// Returns the options of a dialog that writes a document of `kind`.
fn create_save_options(title: String, kind: DocumentKind) -> DialogOptions {
    DialogOptions {
        title,
        mode: DialogMode::Save,
        confirm_label: tr!("Save"),
        type_filter: TypeFilter::Suffixes(kind.suffixes()),
        filter_label: AssetKind::from_file_name(kind.suffix()).get_plural_label(),
        hint: tr!("A path such as `fire/torch` creates its missing directories."),
    }
}

/// Shows `dialog`, and calls `use_path` with a confirmed path. An error keeps the dialog open.
fn show_file_dialog(
    ui: &mut Ui,
    dialog: &mut FileDialog,
    options: &DialogOptions,
    use_path: impl FnOnce(&Path) -> anyhow::Result<()>,
) -> Option<DialogButton> {
    let DialogResult::Confirmed(path) = dialog.show(ui, options)? else {
        return Some(DialogButton::Cancel);
    };
    dialog.error = use_path(&path).err().map(|error| capitalize(&format!("{error:#}")));
    dialog.error.is_none().then_some(DialogButton::Ok)
}

impl Editor {
    /// Shows the open dialog, if there is one.
    pub(super) fn show_dialog(&mut self, context: &egui::Context) {
        set_recent_files(context, &self.recent_files);
        let Some(mut dialog) = self.dialog.take() else { return };
        // Each variant has its own area, which is centered for that variant's size.
        let id = egui::Id::unique(std::mem::discriminant(&dialog));
        let modal = egui::Modal::new(id).show(context, |ui| {
            ui.set_max_width(500.0);
            self.show_dialog_contents(ui, &mut dialog)
        });
        let is_exporting = matches!(&dialog, Dialog::Export(export) if export.is_running());
        let is_dismissed = !modal.any_popup_open
            && !is_exporting
            && context.input(|input| input.key_pressed(egui::Key::Escape));
        if is_dismissed || modal.inner == Some(DialogButton::Cancel) {
            self.close_request = None;
        } else if modal.inner.is_none() {
            self.dialog = Some(dialog);
        }
    }

    /// Returns the button that has closed `dialog`, or `None` if `dialog` stays open.
    fn show_dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> Option<DialogButton> {
        match (dialog, self.active_index.and_then(|index| self.tabs.get(index))) {
            (Dialog::Message(message), _) => {
                let text = format_rich_text(ui, message, ui.visuals().text_color());
                egui::ScrollArea::vertical().max_height(400.0).show(ui, |ui| ui.label(text));
                show_buttons(ui, &[DialogButton::Ok])
            }
            (Dialog::Open(dialog), _) => self.show_open_file_dialog(ui, dialog),
            (Dialog::Import { source, prompt }, _) => self.show_import_dialog(ui, source, prompt),
            (_, None) => Some(DialogButton::Cancel),
            (Dialog::Export(export), Some(tab)) => {
                (!export.show(ui, tab)).then_some(DialogButton::Ok)
            }
            (Dialog::UnsavedChanges, Some(tab)) => {
                ui.heading(tr!("Save {name}?", name = tab.document.file_name()));
                ui.label(tr!("Its changes are lost unless it is saved."));
                let button = show_buttons(
                    ui,
                    &[DialogButton::Save, DialogButton::Discard, DialogButton::Cancel],
                )?;
                match button {
                    DialogButton::Save => self.save_active_tab(),
                    DialogButton::Discard => self.remove_active_tab(),
                    _ => {}
                }
                Some(button)
            }
            (Dialog::ConfirmOverwrite, Some(tab)) => {
                ui.heading(tr!("Replace {name}?", name = tab.document.file_name()));
                ui.label(if tab.document.has_conflict() {
                    tr!("Another program has changed the file.")
                } else {
                    tr!("The file is not UTF-8 text, so the editor has not read all of it.")
                });
                let path = tab.document.path().to_owned();
                let button = show_buttons(
                    ui,
                    &[DialogButton::Replace, DialogButton::SaveAs, DialogButton::Cancel],
                )?;
                match button {
                    DialogButton::Replace => self
                        .save_active_tab_as(&path)
                        .unwrap_or_else(|error| self.report_error(error)),
                    DialogButton::SaveAs => {
                        self.dialog = Some(Dialog::SaveAs(FileDialog::new(&path)))
                    }
                    _ => {}
                }
                Some(button)
            }
            (Dialog::SaveAs(prompt), Some(tab)) => {
                let title = tr!("Save {name} As", name = tab.document.file_name());
                let options = create_save_options(title, tab.document.kind());
                show_file_dialog(ui, prompt, &options, |path| {
                    let tab_index = self.find_tab_index(path);
                    anyhow::ensure!(
                        tab_index.is_none() || tab_index == self.active_index,
                        tr!("That file is open in another tab.")
                    );
                    self.save_active_tab_as(path)
                })
            }
        }
    }

    fn show_open_file_dialog(
        &mut self,
        ui: &mut Ui,
        dialog: &mut FileDialog,
    ) -> Option<DialogButton> {
        let options = DialogOptions {
            title: tr!("Open a File"),
            mode: DialogMode::Open,
            confirm_label: tr!("Open"),
            type_filter: TypeFilter::Kinds(AssetKind::DOCUMENTS),
            filter_label: tr!("All Supported Files"),
            hint: tr!("A Unity prefab, a Godot scene or a Particle Designer file is imported."),
        };
        show_file_dialog(ui, dialog, &options, |path| {
            self.open_file(path);
            Ok(())
        })
    }

    fn show_import_dialog(
        &mut self,
        ui: &mut Ui,
        source: &Path,
        prompt: &mut FileDialog,
    ) -> Option<DialogButton> {
        let title =
            tr!("Import {name} As", name = source.file_name().unwrap_or_default().display());
        let options = DialogOptions {
            mode: DialogMode::SelectOutput,
            confirm_label: tr!("Import"),
            hint: tr!("The textures and meshes are copied into directories beside the new file."),
            ..create_save_options(title, DocumentKind::Effect)
        };
        show_file_dialog(ui, prompt, &options, |path| self.import_file(source, path))
    }
}
