//! Converts errors and warnings for an editor.

use embra::asset::Error;
use serde::Serialize;

/// `Diagnostic` in `compiler.ts`.
#[derive(Serialize)]
pub(crate) struct DiagnosticData<'a> {
    summary: String,
    message: &'a str,
    help: Option<&'a str>,
    file: Option<&'a str>,
    location: Option<LocationData>,
}

#[derive(Serialize)]
struct LocationData {
    line: usize,
    column: usize,
    /// JavaScript indexes strings by UTF-16 code units.
    start: usize,
    end: usize,
}

impl<'a> From<&'a Error> for DiagnosticData<'a> {
    fn from(error: &'a Error) -> Self {
        let location = error.location().map(|location| {
            let count_units = |end: usize| location.text[..end].encode_utf16().count();
            LocationData {
                line: location.line,
                column: location.column,
                start: count_units(location.span.start),
                end: count_units(location.span.end),
            }
        });
        Self {
            summary: error.to_string(),
            message: error.message(),
            help: error.help(),
            file: error.file(),
            location,
        }
    }
}

/// Returns `errors` as a JSON array.
pub(crate) fn format_diagnostics(errors: &[Error]) -> String {
    let diagnostics: Vec<_> = errors.iter().map(DiagnosticData::from).collect();
    serde_json::to_string(&diagnostics).expect("diagnostics are plain data")
}
