//! What a panel has access to.

use toml::Table;

use crate::menu::Command;
use crate::model::Storage;
use crate::tab::Tab;
use crate::viewport::Viewport;
use crate::widgets::ThumbnailCache;

/// The state that the panels read and modify in one frame.
pub(crate) struct PanelContext<'a> {
    pub(crate) tab: &'a mut Tab,
    /// A copy of the document's data, or `None` if the text is not valid TOML.
    pub(crate) data: Option<Table>,
    /// The new text, if the Text panel has changed the text in this frame.
    pub(crate) edited_text: Option<String>,
    pub(crate) viewport: Option<&'a mut Viewport>,
    pub(crate) thumbnails: &'a mut ThumbnailCache,
    pub(crate) storage: &'a Storage,
    pub(crate) commands: &'a mut Vec<Command>,
}
