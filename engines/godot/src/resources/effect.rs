//! The resource of an effect.

use embra::asset::BUILT_IN;
use embra::effect::assets::LIBRARY;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};

use super::external_editor::open_in_editor;
use crate::assets::AssetLease;

/// A visual effect: an `.fx.toml` file, or one of the built-in effects.
///
/// Play it with an [EmbraEffect3D] or [EmbraEffect2D] node, or with [method Embra.play]. It is compiled when it is loaded,
/// and again whenever its file, or a file that it uses, is saved.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub(crate) struct EmbraEffect {
    /// The `res://` path of the effect file, or the name of a built-in effect such as `builtin:fire`.
    #[export]
    #[var(set)]
    source: GString,
    /// Opens the effect in Embra's editor.
    #[export_tool_button(fn = Self::open_in_editor, name = "Edit in Embra", icon = "Edit")]
    edit_button: PhantomVar<Callable>,
    lease: Option<AssetLease>,
    base: Base<Resource>,
}

#[godot_api]
impl EmbraEffect {
    /// Returns the [member source] of each built-in effect.
    #[func]
    fn get_built_in_sources() -> PackedStringArray {
        LIBRARY.iter().map(|(name, _)| GString::from(&format!("{BUILT_IN}{name}"))).collect()
    }

    #[func]
    pub(crate) fn set_source(&mut self, source: GString) {
        self.lease = (!source.is_empty()).then(|| AssetLease::new(&source.to_string()));
        self.source = source;
        self.base_mut().emit_changed();
    }
}

impl EmbraEffect {
    /// Returns the manager's name of the effect.
    pub(crate) fn get_asset_path(&self) -> Option<&str> {
        self.lease.as_ref().map(AssetLease::get_path)
    }

    /// Updates `source` after the editor has moved the file.
    pub(crate) fn follow_moved_file(&mut self) {
        let path = self.base().get_path();
        if path.to_lower().ends_with(".toml") && path != self.source {
            self.lease = Some(AssetLease::new(&path.to_string()));
            self.source = path;
        }
    }

    pub(crate) fn open_in_editor(&mut self) {
        self.follow_moved_file();
        if !self.source.is_empty() {
            open_in_editor(&self.source.to_string());
        }
    }
}

#[godot_api]
impl IResource for EmbraEffect {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name != "source" {
            return;
        }
        if self.base().is_built_in() {
            property.hint_info.hint = PropertyHint::ENUM_SUGGESTION;
            property.hint_info.hint_string = GString::from(",").join(&Self::get_built_in_sources());
        } else if self.base().get_path() == self.source {
            property.usage |= godot::register::info::PropertyUsageFlags::READ_ONLY;
        }
    }
}
