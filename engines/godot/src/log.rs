//! Reports the manager's errors in Godot's output.

use embra::Error;
use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};

/// Logs `error`. If it is in a file, Godot links to that file, and not to this library's source.
fn log_at_level(level: PrintLevel, error: &Error) {
    let file_error = if let Error::File(error) = error { Some(error) } else { None };
    let source = PrintSource {
        function: "",
        file: file_error.and_then(|error| error.file()).unwrap_or("Embra"),
        line: file_error
            .and_then(|error| error.location())
            .map_or(0, |location| location.line as u32),
    };
    let message = &format!("Embra: {error}");
    print_custom(PrintRecord {
        level,
        message,
        rationale: None,
        source: Some(source),
        editor_notify: false,
    });
}

pub(crate) fn log_error(error: &Error) {
    log_at_level(PrintLevel::Error, error);
}

pub(crate) fn log_warning(warning: &Error) {
    log_at_level(PrintLevel::Warn, warning);
}
