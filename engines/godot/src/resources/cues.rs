//! The resource of a cue file.

use godot::prelude::*;

use super::external_editor::open_in_editor;
use crate::assets::AssetLease;

/// The cues and skills of a `.cues.toml` file.
///
/// While this resource is loaded, [method Embra.cast] can cast its skills. Keep it in a constant or an exported variable:
/// `const SKILLS := preload("res://skills.cues.toml")`.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub(crate) struct EmbraCues {
    /// Opens the cue file in Embra's editor.
    #[export_tool_button(fn = Self::open_in_editor, name = "Edit in Embra", icon = "Edit")]
    edit_button: PhantomVar<Callable>,
    lease: Option<AssetLease>,
    base: Base<Resource>,
}

impl EmbraCues {
    pub(super) fn from_path(path: &str) -> Gd<Self> {
        let mut cues = Self::new_gd();
        cues.bind_mut().lease = Some(AssetLease::new(path));
        cues
    }

    fn open_in_editor(&mut self) {
        if self.lease.is_some() {
            open_in_editor(&self.base().get_path().to_string());
        }
    }
}
