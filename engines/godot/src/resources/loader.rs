//! Lets Godot load `.fx.toml` and `.cues.toml` files.

use std::cell::Cell;

use godot::classes::{FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

use super::cues::EmbraCues;
use super::effect::EmbraEffect;

const EFFECT_CLASS: &str = "EmbraEffect";
const CUES_CLASS: &str = "EmbraCues";

thread_local! {
    static LOADER: Cell<Option<Gd<EmbraResourceLoader>>> = const { Cell::new(None) };
}

/// Returns the class of the resource at `path`, if that is one of Embra's files.
pub(crate) fn find_resource_class(path: &GString) -> Option<&'static str> {
    let path = path.to_string().to_ascii_lowercase();
    match path {
        _ if embra::cues::is_cue_file(&path) => Some(CUES_CLASS),
        _ if path.ends_with(".fx.toml") => Some(EFFECT_CLASS),
        _ => None,
    }
}

/// A resource only names its file. So a scene whose effect has an error still loads, and plays once that is fixed.
#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatLoader)]
struct EmbraResourceLoader {}

#[godot_api]
impl IResourceFormatLoader for EmbraResourceLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        // The editor's file system looks only at the last extension.
        PackedStringArray::from([GString::from("toml")])
    }

    fn recognize_path(&self, path: GString, _type: StringName) -> bool {
        find_resource_class(&path).is_some()
    }

    fn handles_type(&self, class_name: StringName) -> bool {
        class_name == EFFECT_CLASS || class_name == CUES_CLASS || class_name == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        // Other TOML files stay the text files that they are without this loader.
        let fallback = if path.get_extension().to_lower() == "toml" { "TextFile" } else { "" };
        find_resource_class(&path).unwrap_or(fallback).into()
    }

    fn load(
        &self,
        path: GString,
        _original_path: GString,
        _use_sub_threads: bool,
        _cache_mode: i32,
    ) -> Variant {
        if !FileAccess::file_exists(&path) {
            return Error::ERR_FILE_NOT_FOUND.to_variant();
        }
        if !path.begins_with("res://") {
            godot_error!(
                "Embra: cannot load `{path}`: effect files and cue files must be under res://"
            );
            return Error::ERR_FILE_BAD_PATH.to_variant();
        }
        if find_resource_class(&path) == Some(CUES_CLASS) {
            return EmbraCues::from_path(&path.to_string()).to_variant();
        }
        let mut effect = EmbraEffect::new_gd();
        effect.bind_mut().set_source(path);
        effect.to_variant()
    }
}

pub(crate) fn register_loader() {
    let loader = EmbraResourceLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub(crate) fn unregister_loader() {
    // Godot may have removed the loader already, together with those of scripts.
    if let Some(loader) = LOADER.take().filter(|loader| loader.get_reference_count() > 1) {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}
