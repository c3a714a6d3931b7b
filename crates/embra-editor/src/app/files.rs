//! Opens, imports and saves files.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use embra_effect::assets::{AssetPath, LIBRARY};
use embra_preview::{InputFiles, is_same_file};
use tr::tr;

use super::state::{Dialog, Editor};
use crate::asset_browser::file_dialog::FileDialog;
use crate::asset_browser::{AssetKind, assign_to_selected_emitters};
use crate::model::{Document, DocumentKind, SaveError};

impl Editor {
    /// Opens the file dialog in the directory of the active document or of the most recent file.
    pub(super) fn show_open_dialog(&mut self) {
        let recent_file = self.recent_files.first().map(AsRef::as_ref);
        let directory = self.document().map(Document::path).or(recent_file).and_then(Path::parent);
        let dialog = FileDialog::in_directory(directory.unwrap_or(Path::new(".")));
        self.dialog = Some(Dialog::Open(dialog));
    }

    /// Opens `path` in a tab, or shows the import dialog if `path` is another tool's file.
    pub(super) fn open_file(&mut self, path: &Path) {
        let asset_path = path.to_str().and_then(|path| AssetPath::new(path).ok());
        let built_in_name = asset_path.as_ref().and_then(AssetPath::built_in);
        if let Some((name, source)) = LIBRARY.iter().find(|(name, _)| Some(*name) == built_in_name)
        {
            self.add_untitled_tab(name, DocumentKind::Effect, source);
        } else if embra_import::is_importable(path) {
            let output_path = std::env::current_dir()
                .unwrap_or_default()
                .join(path.with_extension("fx.toml").file_name().unwrap_or_default());
            self.dialog =
                Some(Dialog::Import { source: path.into(), prompt: FileDialog::new(&output_path) });
        } else if let Some(index) = self.find_tab_index(path) {
            self.active_index = Some(index);
        } else {
            match Document::open(path) {
                Ok(document) => {
                    self.add_tab(document);
                    self.update_recent_files();
                }
                Err(error) => self.report_error(tr!(
                    "Cannot open `{path}`: {error}",
                    path = path.display(),
                    error = error
                )),
            }
        }
    }

    /// Assigns a texture, a model or a material to the selected emitter. Opens any other file.
    pub(super) fn handle_dropped_file(&mut self, path: &Path) {
        let kind = AssetKind::from_file_name(&path.to_string_lossy());
        if !kind.is_assignable() {
            return self.open_file(path);
        }
        if let Some(tab) = self.active_tab_mut()
            && let Some(mut data) = tab.document.data().cloned()
            && assign_to_selected_emitters(tab, &mut data, path, kind).is_some()
        {
            tab.document.set_data(&data, None);
        } else {
            self.report_error(tr!(
                "Select an emitter before dropping a texture, a model or a material."
            ));
        }
    }

    /// Converts `source` to the new file `output`, opens that file, and shows the conversion notes.
    pub(super) fn import_file(&mut self, source: &Path, output: &Path) -> Result<()> {
        ensure!(
            output.to_string_lossy().to_lowercase().ends_with(DocumentKind::Effect.suffix())
                && !output.exists(),
            tr!("The output must be a new file with the extension `.fx.toml`.")
        );
        let imported = embra_import::Importer::new().import(source, output)?;
        ensure!(
            imported.emitter_count > 0,
            tr!("`{path}` has no particles, trails or lines.", path = source.display())
        );
        imported.save(false)?;
        self.open_file(output);
        if !imported.notes.is_empty() {
            let lines: Vec<_> = imported.notes.iter().map(ToString::to_string).collect();
            self.show_message(lines.join("\n"));
        }
        Ok(())
    }

    /// Saves the active document, or opens a dialog if that needs a path or a confirmation.
    pub(super) fn save_active_tab(&mut self) {
        let Some(tab) = self.active_tab_mut() else { return };
        match tab.document.save() {
            Ok(()) => self.report_saved(),
            Err(SaveError::Untitled) => {
                self.dialog = Some(Dialog::SaveAs(FileDialog::new(tab.document.path())))
            }
            Err(SaveError::WouldOverwrite) => self.dialog = Some(Dialog::ConfirmOverwrite),
            Err(SaveError::WriteFailed(message)) => self.report_error(message),
        }
    }

    /// Saves the active document to `path`. Overwrites any file that the effect does not depend on.
    pub(super) fn save_active_tab_as(&mut self, path: &Path) -> Result<()> {
        let Some(tab) = self.active_tab_mut() else { return Ok(()) };
        let previous_path = tab.document.path().to_owned();
        if path.exists() && !is_same_file(path, &previous_path) {
            InputFiles::find_in(tab.preview.assets(), &previous_path)?.check_output(path)?;
        }
        if let Err(SaveError::WriteFailed(message)) = tab.document.save_as(path) {
            bail!(message);
        }
        if tab.document.path() != previous_path {
            self.recreate_preview()?;
        }
        self.report_saved();
        Ok(())
    }

    /// Adds the active document to the recent files.
    fn update_recent_files(&mut self) {
        if let Some(document) = self.document()
            && let Err(error) = self.storage.add_recent_file(document.path())
        {
            self.status_message = format!("{error:#}");
        }
        self.recent_files = self.storage.read_recent_files();
    }

    fn report_saved(&mut self) {
        let message =
            self.document().map(|document| tr!("Saved {path}", path = document.path().display()));
        self.status_message = message.unwrap_or_default();
        self.request_poll();
        self.update_recent_files();
    }
}
