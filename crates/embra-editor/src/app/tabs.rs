//! Adds and closes tabs.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::state::{CloseRequest, Dialog, Editor};
use crate::dock::Panel;
use crate::model::{Document, DocumentKind};
use crate::tab::Tab;

impl Editor {
    /// Returns the index of the tab that has the file at `path` open.
    pub(super) fn find_tab_index(&self, path: &Path) -> Option<usize> {
        let path = path.canonicalize().ok()?;
        self.tabs.iter().position(|tab| !tab.document.is_untitled() && tab.document.path() == path)
    }

    /// Adds and activates a tab for `document`.
    pub(super) fn add_tab(&mut self, document: Document) {
        self.last_tab_id += 1;
        let panel = if document.data().is_some() { Panel::Viewport } else { Panel::Text };
        if let Some(dock_path) = self.dock.find_tab(&panel) {
            self.dock.set_active_tab(dock_path).ok();
        }
        match Tab::new(document, self.last_tab_id) {
            Ok(mut tab) => {
                if let Some(viewport) = &self.viewport {
                    viewport.attach_gpu(&mut tab.preview.player);
                }
                self.active_index = Some(self.tabs.len());
                self.tabs.push(tab);
            }
            Err(error) => self.report_error(error),
        }
    }

    /// Adds an untitled document, in the directory of the active document or the most recent file.
    pub(super) fn add_untitled_tab(&mut self, file_stem: &str, kind: DocumentKind, text: &str) {
        let directory = self
            .document()
            .map(Document::path)
            .or(self.recent_files.first().map(PathBuf::as_path))
            .and_then(Path::parent)
            .filter(|directory| directory.is_dir());
        let path =
            directory.unwrap_or(Path::new(".")).join(format!("{file_stem}{}", kind.suffix()));
        self.add_tab(Document::new_untitled(&path, text));
    }

    /// Recreates the active tab's preview with the same settings, after the document's path changed.
    pub(super) fn recreate_preview(&mut self) -> Result<(), embra_effect::Error> {
        let Some(tab) = self.active_index.map(|index| &mut self.tabs[index]) else { return Ok(()) };
        let time = tab.preview.time();
        tab.preview = tab.preview.recreate(&tab.document)?;
        if let Some(viewport) = &self.viewport {
            viewport.attach_gpu(&mut tab.preview.player);
        }
        tab.preview.seek(time);
        Ok(())
    }

    pub(super) fn remove_active_tab(&mut self) {
        if let Some(index) = self.active_index {
            self.tabs.remove(index);
            self.active_index =
                self.tabs.len().checked_sub(1).map(|last_index| index.min(last_index));
        }
        self.request_poll();
    }

    /// Closes the requested tabs, and stops at a modified one to ask whether to save.
    pub(super) fn process_close_request(&mut self, context: &egui::Context) {
        while let Some(request) = self.close_request.filter(|_| self.dialog.is_none()) {
            let is_requested = |tab: &Tab| {
                [CloseRequest::Window, CloseRequest::Tab { id: tab.id }].contains(&request)
            };
            let Some(index) = self.tabs.iter().position(is_requested) else {
                self.close_request = None;
                if request == CloseRequest::Window {
                    context.send_viewport_cmd(egui::ViewportCommand::Close);
                }
                return;
            };
            self.active_index = Some(index);
            if self.tabs[index].document.is_modified() {
                self.dialog = Some(Dialog::UnsavedChanges);
            } else {
                self.remove_active_tab();
            }
        }
    }
}
