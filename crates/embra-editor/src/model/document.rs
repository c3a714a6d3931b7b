//! One open file: its text, its undo history, and its state on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use embra_effect::assets::{AssetPath, Directory, FileVersion, Source};
use embra_effect::limits;
use toml::Table;

use super::item_merge::merge_items;
use super::merge::{merge_into_text, parse_text};
use super::paths::rebase_paths;
use super::tree::are_tables_equivalent;

/// The oldest undo steps are dropped when the history exceeds this size.
const MAX_HISTORY_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DocumentKind {
    Effect,
    Cues,
    Fluid,
}

impl DocumentKind {
    /// The file name suffixes, including the leading dot.
    pub(crate) fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Effect => &[".fx.toml"],
            Self::Cues => &[".cues.toml"],
            Self::Fluid => &[".fluid.toml"],
        }
    }

    /// The suffix of a new file.
    pub(crate) fn suffix(self) -> &'static str {
        self.suffixes()[0]
    }
}

/// Why a document was not saved.
#[derive(Debug, PartialEq, Eq)]
pub enum SaveError {
    /// The document has no file yet.
    Untitled,
    /// The file has external changes, or has bytes that are not UTF-8.
    WouldOverwrite,
    /// Writing failed with this message.
    WriteFailed(String),
}

/// One open file.
pub struct Document {
    path: PathBuf,
    is_untitled: bool,
    text: Arc<str>,
    /// `None` while `text` is not valid TOML.
    data: Option<Arc<Table>>,
    /// The text that was last loaded or saved. `None` if the file can no longer be read.
    pub(super) saved_text: Option<Arc<str>>,
    /// The version of the file when it was last read or written.
    file_stamp: Option<FileVersion>,
    /// The file's contents, if both the file and `text` differ from `saved_text`.
    conflicting_text: Option<Arc<str>>,
    is_lossy: bool,
    undo_stack: Vec<Arc<str>>,
    redo_stack: Vec<Arc<str>>,
    /// The undo group of the last change.
    undo_group: Option<u64>,
    revision: u64,
}

struct FileContents {
    text: Arc<str>,
    /// Whether invalid UTF-8 was replaced in `text`.
    is_lossy: bool,
}

fn read_file(path: &Path) -> io::Result<FileContents> {
    let (drive, path) = Directory::open_root_of(path).map_err(io::Error::other)?;
    let bytes = drive.read(&path, limits::FILE_BYTES)?;
    Ok(FileContents {
        text: String::from_utf8_lossy(&bytes).into(),
        is_lossy: str::from_utf8(&bytes).is_err(),
    })
}

fn read_stamp(path: &Path) -> Option<FileVersion> {
    Directory::open_root_of(path).ok().and_then(|(drive, path)| drive.stamp(&path))
}

fn get_parent_directory(path: &Path) -> AssetPath {
    Directory::open_root_of(path).map_or(AssetPath::ROOT, |(_, path)| path.parent())
}

/// Returns `text` with its paths, which are relative to `old_directory`, relative to `new_directory`.
fn rebase_text(text: &Arc<str>, old_directory: &AssetPath, new_directory: &AssetPath) -> Arc<str> {
    let data = (old_directory != new_directory).then(|| parse_text(text)).flatten();
    let rebased_text = data.and_then(|data| {
        let mut rebased = data.clone();
        rebase_paths(&mut rebased, old_directory, new_directory);
        (!are_tables_equivalent(&data, &rebased)).then(|| merge_into_text(text, &rebased))?
    });
    rebased_text.map_or(text.clone(), Arc::from)
}

impl Document {
    /// Creates a document that has no file. `path` is the suggested file, and the paths in `text`
    /// are relative to its directory.
    pub fn new_untitled(path: &Path, text: &str) -> Self {
        Self {
            path: std::path::absolute(path).unwrap_or(path.into()),
            is_untitled: true,
            text: text.into(),
            data: parse_text(text).map(Arc::new),
            saved_text: Some(text.into()),
            file_stamp: None,
            conflicting_text: None,
            is_lossy: false,
            undo_stack: Vec::new(),
            redo_stack: Vec::new(),
            undo_group: None,
            revision: 0,
        }
    }

    /// Opens the file at `path`, even if its contents are invalid.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file_stamp = read_stamp(path);
        let FileContents { text, is_lossy } = read_file(path)?;
        let document = Self::new_untitled(&path.canonicalize()?, &text);
        Ok(Self { is_untitled: false, file_stamp, is_lossy, ..document })
    }

    /// Restores the unsaved `text` of a draft. One undo returns to `saved_text`.
    pub(super) fn from_draft(
        path: &Path,
        is_untitled: bool,
        saved_text: Option<String>,
        text: &str,
    ) -> Self {
        let mut document = Self::new_untitled(path, saved_text.as_deref().unwrap_or(text));
        document.is_untitled = is_untitled;
        document.saved_text = saved_text.map(Arc::from);
        document.set_text(text, None);
        document.sync_with_file();
        document
    }

    /// The path of the file, or the suggested path of an untitled document.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the directory that the document's paths are relative to, within its drive.
    pub(crate) fn get_directory(&self) -> AssetPath {
        get_parent_directory(&self.path)
    }

    pub(crate) fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    /// The kind of document, which the file name determines.
    pub(crate) fn kind(&self) -> DocumentKind {
        if embra::cues::is_cue_file(&self.file_name()) {
            DocumentKind::Cues
        } else if embra_fluid::is_fluid_file(&self.file_name()) {
            DocumentKind::Fluid
        } else {
            DocumentKind::Effect
        }
    }

    pub(crate) fn is_untitled(&self) -> bool {
        self.is_untitled
    }

    /// The current text, including unsaved changes.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The parsed text, or `None` if the text is not valid TOML.
    pub fn data(&self) -> Option<&Table> {
        self.data.as_deref()
    }

    /// Returns [`data`](Self::data), for another thread.
    pub(crate) fn share_data(&self) -> Option<Arc<Table>> {
        self.data.clone()
    }

    /// A counter that increases when the text or the path changes.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether the document has unsaved changes.
    pub fn is_modified(&self) -> bool {
        self.saved_text.as_ref() != Some(&self.text)
    }

    /// Whether the document has unsaved changes and another program has changed the file.
    pub(crate) fn has_conflict(&self) -> bool {
        self.conflicting_text.is_some()
    }

    /// Whether the file has bytes that the text lacks, because they are unreadable or not UTF-8.
    pub(crate) fn is_lossy(&self) -> bool {
        self.is_lossy
    }

    /// Replaces the text without changing the history, and returns the previous text.
    fn swap_text(&mut self, text: Arc<str>) -> Arc<str> {
        self.data = parse_text(&text).map(Arc::new);
        self.revision += 1;
        std::mem::replace(&mut self.text, text)
    }

    fn continues_undo_group(&self, undo_group: Option<u64>) -> bool {
        undo_group.is_some() && undo_group == self.undo_group
    }

    /// Replaces the text. Consecutive changes with one `undo_group` form one undo step.
    pub(crate) fn set_text(&mut self, text: &str, undo_group: Option<u64>) {
        if *text == *self.text {
            return;
        }
        let previous_text = self.swap_text(text.into());
        self.record_change(previous_text, undo_group);
    }

    /// Updates the history after the text has changed from `previous_text`.
    fn record_change(&mut self, previous_text: Arc<str>, undo_group: Option<u64>) {
        if !self.continues_undo_group(undo_group) {
            self.undo_stack.push(previous_text);
        }
        // A drag that returns to its initial value leaves no undo step.
        let is_reverted = self.undo_stack.pop_if(|last| *last == self.text).is_some();
        self.undo_group = undo_group.filter(|_| !is_reverted);
        self.redo_stack.clear();
        self.trim_history();
    }

    fn trim_history(&mut self) {
        let mut total_bytes = 0;
        let newest_first = self.undo_stack.iter().rev();
        let retained = newest_first.take_while(|text| {
            let fits = total_bytes <= MAX_HISTORY_BYTES;
            total_bytes += text.len();
            fits
        });
        let dropped_count = self.undo_stack.len() - retained.count();
        self.undo_stack.drain(..dropped_count);
    }

    /// Changes the text so that it parses to `data`, and preserves comments, order and spelling.
    /// Consecutive changes with one `undo_group` form one undo step.
    pub fn set_data(&mut self, data: &Table, undo_group: Option<u64>) {
        if self.data().is_none_or(|current| are_tables_equivalent(current, data)) {
            return;
        }
        // Merging into the text from before a drag restores the spelling of a restored value.
        let group_start = self.undo_stack.last().filter(|_| self.continues_undo_group(undo_group));
        let start_text = group_start.unwrap_or(&self.text);
        if let Some(current) = &mut self.data
            && let Some(text) = merge_items(&self.text, start_text, current, data)
        {
            self.revision += 1;
            let previous_text = std::mem::replace(&mut self.text, text.into());
            return self.record_change(previous_text, undo_group);
        }
        let merged = group_start.and_then(|text| merge_into_text(text, data));
        if let Some(text) = merged.or_else(|| merge_into_text(&self.text, data)) {
            self.set_text(&text, undo_group);
        }
    }

    /// Calls `modify` on the data, as one undo step. Returns `None` if the text is not valid TOML.
    pub fn modify_data<R>(&mut self, modify: impl FnOnce(&mut Table) -> R) -> Option<R> {
        let mut data = self.data()?.clone();
        let result = modify(&mut data);
        self.set_data(&data, None);
        Some(result)
    }

    /// Whether there is a step to undo.
    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    /// Whether there is a step to redo.
    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    /// Reverts the last step.
    pub fn undo(&mut self) {
        let undone_text = self.undo_stack.pop().map(|text| self.swap_text(text));
        self.redo_stack.extend(undone_text);
        self.undo_group = None;
    }

    /// Reapplies the last step that was undone.
    pub fn redo(&mut self) {
        let previous_text = self.redo_stack.pop().map(|text| self.swap_text(text));
        self.undo_stack.extend(previous_text);
        self.undo_group = None;
    }

    /// Returns a function that tells whether the file has changed since it was last read or written.
    pub(crate) fn create_staleness_check(&self) -> Box<dyn Fn() -> bool + Send> {
        let path = self.path.clone();
        let file_stamp = self.file_stamp;
        let is_untitled = self.is_untitled;
        Box::new(move || !is_untitled && read_stamp(&path) != file_stamp)
    }

    /// If the file has changed on disk, reloads the file or records a conflict.
    pub(crate) fn poll_file(&mut self) {
        if read_stamp(&self.path) != self.file_stamp {
            self.sync_with_file();
        }
    }

    /// Reads the file. Loads any external change, or records a conflict with unsaved changes.
    fn sync_with_file(&mut self) {
        if self.is_untitled {
            return;
        }
        self.file_stamp = read_stamp(&self.path);
        self.conflicting_text = match read_file(&self.path) {
            Ok(FileContents { text, is_lossy }) => {
                self.is_lossy = is_lossy;
                (self.saved_text.as_ref() != Some(&text)).then_some(text)
            }
            Err(error) => {
                self.saved_text = None;
                self.is_lossy = error.kind() != io::ErrorKind::NotFound;
                None
            }
        };
        if !self.is_modified() || self.conflicting_text.as_ref() == Some(&self.text) {
            self.accept_external_changes();
        }
    }

    /// Resolves a conflict by loading the file. Undo restores the unsaved changes.
    pub(crate) fn accept_external_changes(&mut self) {
        if let Some(text) = self.conflicting_text.take() {
            self.set_text(&text, None);
            self.saved_text = Some(text);
        }
    }

    /// Resolves a conflict by keeping the text, so that the next save overwrites the file.
    pub(crate) fn reject_external_changes(&mut self) {
        self.saved_text = self.conflicting_text.take().or(self.saved_text.take());
    }

    /// Saves atomically, unless that would lose external changes or bytes that are not UTF-8.
    pub(crate) fn save(&mut self) -> Result<(), SaveError> {
        self.sync_with_file();
        if self.is_untitled {
            Err(SaveError::Untitled)
        } else if self.has_conflict() || self.is_lossy {
            Err(SaveError::WouldOverwrite)
        } else {
            self.save_as(&self.path.clone())
        }
    }

    /// Saves atomically to `path`, overwriting any file. If the directory changes, the document's
    /// relative paths are rewritten to refer to the same files.
    pub fn save_as(&mut self, path: &Path) -> Result<(), SaveError> {
        let old_directory = self.get_directory();
        let new_directory = get_parent_directory(path);
        let rebase = |text: &Arc<str>| rebase_text(text, &old_directory, &new_directory);
        let text = rebase(&self.text);
        embra_preview::write_atomically(path, |file| Ok(file.write_all(text.as_bytes())?))
            .map_err(|error| SaveError::WriteFailed(format!("{error:#}")))?;
        // The history has the same paths, so that an undo does not break them.
        for step in self.undo_stack.iter_mut().chain(&mut self.redo_stack) {
            *step = rebase(step);
        }
        if text != self.text {
            self.swap_text(text.clone());
        }
        let path = path.canonicalize().unwrap_or(path.into());
        self.revision += u64::from(path != self.path);
        self.file_stamp = read_stamp(&path);
        self.path = path;
        self.saved_text = Some(text);
        self.undo_group = None;
        self.is_untitled = false;
        self.is_lossy = false;
        self.conflicting_text = None;
        Ok(())
    }
}
