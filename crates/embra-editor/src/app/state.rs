//! The state of the editor's window.

use std::path::PathBuf;

use eframe::egui;
use egui_dock::DockState;
use tr::tr;

use crate::asset_browser::file_dialog::FileDialog;
use crate::audio::{EngineFactory, SoundPlayer};
use crate::dock::{Panel, create_default_layout};
use crate::export::ExportDialog;
use crate::localization::set_language;
use crate::model::{Document, Storage};
use crate::preview::DocumentPreview;
use crate::start_page::StartPage;
use crate::tab::Tab;
use crate::theme::apply_theme;
use crate::viewport::Viewport;
use crate::widgets::{ThumbnailCache, capitalize};

/// A modal dialog. All but `Open`, `Import` and `Message` refer to the active tab.
pub(super) enum Dialog {
    Open(FileDialog),
    SaveAs(FileDialog),
    Import { source: PathBuf, prompt: FileDialog },
    UnsavedChanges,
    ConfirmOverwrite,
    Export(Box<ExportDialog>),
    Message(String),
}

/// A request that stays pending while the user is asked about unsaved changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CloseRequest {
    Tab { id: u64 },
    Window,
}

/// The editor, as an eframe app.
pub struct Editor {
    pub(super) tabs: Vec<Tab>,
    /// With `None`, the start page is shown.
    pub(super) active_index: Option<usize>,
    pub(super) last_tab_id: u64,
    pub(super) dialog: Option<Dialog>,
    pub(super) close_request: Option<CloseRequest>,
    pub(super) dock: DockState<Panel>,
    pub(super) storage: Storage,
    pub(super) recent_files: Vec<PathBuf>,
    /// `None` if the window has no wgpu device.
    pub(super) viewport: Option<Viewport>,
    /// `None` if the editor has no audio.
    pub(super) sound_player: Option<SoundPlayer>,
    pub(super) start_page: StartPage,
    pub(super) thumbnails: ThumbnailCache,
    /// The last copied text, for a Paste menu item, which cannot read the system clipboard.
    pub(super) clipboard: String,
    /// Increases with each pointer press and each change of focus, to begin a new undo step.
    pub(super) undo_group: u64,
    pub(super) last_focused_id: Option<egui::Id>,
    /// The egui time of the next file poll and autosave, in seconds.
    pub(super) next_poll_time: f64,
    pub(super) status_message: String,
}

impl Editor {
    /// Opens `files` and any recovered drafts. Without a wgpu device, no particles are rendered.
    pub fn new(context: &eframe::CreationContext, mut storage: Storage, files: &[PathBuf]) -> Self {
        apply_theme(&context.egui_ctx);
        // Recovering and opening files can create messages before the first frame.
        set_language(storage.read_preferences().language);
        let recovered_documents = storage.recover_drafts();
        let mut editor = Self {
            tabs: Vec::new(),
            active_index: None,
            last_tab_id: 0,
            dialog: None,
            close_request: None,
            dock: create_default_layout(),
            recent_files: storage.read_recent_files(),
            storage,
            viewport: context.wgpu_render_state.clone().map(Viewport::new),
            sound_player: None,
            start_page: StartPage::default(),
            thumbnails: ThumbnailCache::new(&context.egui_ctx, context.wgpu_render_state.is_some()),
            clipboard: String::new(),
            undo_group: 0,
            last_focused_id: None,
            next_poll_time: 0.0,
            status_message: String::new(),
        };
        if !recovered_documents.is_empty() {
            let names: Vec<_> = recovered_documents.iter().map(Document::file_name).collect();
            let message =
                tr!("Unsaved work has been recovered: {names}.", names = names.join(", "));
            editor.show_message(message);
        }
        recovered_documents.into_iter().for_each(|document| editor.add_tab(document));
        files.iter().for_each(|file| editor.open_file(file));
        editor
    }

    /// Plays sound signals on the default audio device.
    pub fn with_default_audio(mut self) -> Self {
        self.enable_audio(Box::new(maudio::engine::Engine::new));
        self
    }

    /// Plays sound signals on an engine from `create_engine`, which is open only during playback.
    pub fn enable_audio(&mut self, create_engine: EngineFactory) {
        self.sound_player = Some(SoundPlayer::new(create_engine));
    }

    /// The document of the active tab.
    pub fn document(&self) -> Option<&Document> {
        Some(&self.tabs.get(self.active_index?)?.document)
    }

    /// The preview of the active tab.
    pub fn preview(&self) -> Option<&DocumentPreview> {
        Some(&self.tabs.get(self.active_index?)?.preview)
    }

    pub(super) fn active_tab_mut(&mut self) -> Option<&mut Tab> {
        self.tabs.get_mut(self.active_index?)
    }

    /// Shows `message` in a dialog, below any message that has not been dismissed.
    pub(super) fn show_message(&mut self, message: String) {
        match &mut self.dialog {
            Some(Dialog::Message(shown)) if shown.contains(&message) => {}
            Some(Dialog::Message(shown)) => shown.extend(["\n\n", &message]),
            _ => self.dialog = Some(Dialog::Message(message)),
        }
    }

    /// Shows `error` in a dialog, and cancels any close request.
    pub(super) fn report_error(&mut self, error: impl ToString) {
        self.show_message(capitalize(&error.to_string()));
        self.close_request = None;
    }

    /// Makes the current frame end with a file poll and an autosave.
    pub(super) fn request_poll(&mut self) {
        self.next_poll_time = 0.0;
    }
}
