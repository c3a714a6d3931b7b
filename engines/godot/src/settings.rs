//! The project settings under `embra/`.

use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::dynamic::{DynamicObject, get_singleton};

const PIXELS_PER_METER: &str = "embra/2d/pixels_per_meter";
const EDITOR_PROGRAM: &str = "embra/editor/program";

fn register_setting(name: &str, default: &Variant, hint: PropertyHint, hint_string: &str) {
    let mut settings = get_singleton("ProjectSettings");
    if !settings.invoke::<bool>("has_setting", vslice![name]) {
        settings.call("set_setting", &[name.to_variant(), default.clone()]);
    }
    settings.call("set_initial_value", &[name.to_variant(), default.clone()]);
    settings.call("set_as_basic", vslice![name, true]);
    let info: VarDictionary = vdict! {
        "name" => name,
        "type" => default.get_type().ord(),
        "hint" => hint.ord(),
        "hint_string" => hint_string,
    };
    settings.call("add_property_info", vslice![info]);
}

pub(crate) fn register_settings() {
    register_setting(
        PIXELS_PER_METER,
        &100.0.to_variant(),
        PropertyHint::RANGE,
        "1,1000,or_greater",
    );
    register_setting(EDITOR_PROGRAM, &"embra".to_variant(), PropertyHint::GLOBAL_FILE, "");
    get_singleton("ProjectSettings")
        .call("set_restart_if_changed", vslice![PIXELS_PER_METER, true]);
}

/// Returns the project setting `name`, with the overrides of the current platform.
pub(crate) fn get_setting(name: &str) -> Variant {
    get_singleton("ProjectSettings").invoke("get_setting_with_override", vslice![name])
}

pub(crate) fn get_pixels_per_meter() -> f32 {
    let value = get_setting(PIXELS_PER_METER);
    value.try_to_relaxed::<f32>().ok().filter(|scale| scale.is_normal() && *scale > 0.0).unwrap_or_else(|| {
        godot_error!("Embra: the project setting `{PIXELS_PER_METER}` must be a number above 0, got {value}");
        100.0
    })
}

/// Returns the name or the path of the `embra` program.
pub(crate) fn get_editor_program() -> String {
    get_setting(EDITOR_PROGRAM).to_string()
}

/// Returns the file system path of the `res://` path `path`.
pub(crate) fn globalize_path(path: &str) -> String {
    get_singleton("ProjectSettings").invoke("globalize_path", vslice![path])
}
