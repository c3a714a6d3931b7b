//! Opens a file in `embra edit`.

use std::process::Command;

use godot::prelude::*;

use crate::settings::{get_editor_program, globalize_path};

/// Opens `source`, which is a `res://` path or a built-in effect.
pub(super) fn open_in_editor(source: &str) {
    let program = globalize_path(&get_editor_program());
    match Command::new(&program)
        .arg("edit")
        .arg(globalize_path(source))
        .current_dir(globalize_path("res://"))
        .spawn()
    {
        // Waiting frees the process's entry when it exits.
        Ok(mut child) => _ = std::thread::spawn(move || child.wait()),
        Err(error) => godot_error!(
            "Embra: cannot start `{program}`: {error}\nhelp: set `embra/editor/program` in the project settings to the path of the `embra` program"
        ),
    }
}
