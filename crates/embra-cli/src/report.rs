//! The output of a command, as text or JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use miette::{LabeledSpan, MietteDiagnostic, NamedSource, Severity};
use serde_json::{Value, json};

/// A diagnostic has no source excerpt if a line of the excerpt would exceed this many bytes.
const MAX_EXCERPT_LINE_LENGTH: usize = 300;

pub(crate) struct Report {
    pub(crate) text: String,
    pub(crate) json: Value,
    /// Whether the exit status is 1.
    pub(crate) is_failure: bool,
}

impl Report {
    pub(crate) fn new(text: impl Into<String>, json: Value) -> Self {
        Self { text: text.into(), json, is_failure: false }
    }

    /// Prints `error` to standard error, and returns a failure report that contains `error`.
    pub(crate) fn from_error(error: &anyhow::Error) -> Self {
        let diagnostic = match error.downcast_ref() {
            Some(embra::Error::File(diagnostic)) => Some(diagnostic),
            _ => error.downcast_ref(),
        };
        let json = match diagnostic {
            Some(diagnostic) => print_diagnostic(diagnostic, Severity::Error),
            None => {
                print_to_stderr(&format!("error: {error:#}"));
                json!({ "message": format!("{error:#}") })
            }
        };
        Self { is_failure: true, ..Self::new("", json!({ "error": json })) }
    }

    pub(crate) fn print_text(&self) -> ExitCode {
        self.print_to_stdout(&self.text)
    }

    pub(crate) fn print_json(&self) -> ExitCode {
        self.print_to_stdout(&self.json.to_string())
    }

    fn print_to_stdout(&self, output: &str) -> ExitCode {
        let result = if output.is_empty() { Ok(()) } else { writeln!(io::stdout(), "{output}") };
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                print_to_stderr(&format!("error: cannot write to standard output: {error}"));
                ExitCode::FAILURE
            }
            _ => ExitCode::from(u8::from(self.is_failure)),
        }
    }
}

/// Prints `line` to standard error. Unlike `eprintln!`, does not panic if the stream is closed.
pub(crate) fn print_to_stderr(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints `diagnostic` with a source excerpt to standard error, and returns `diagnostic` as JSON.
pub(crate) fn print_diagnostic(diagnostic: &embra_effect::Error, severity: Severity) -> Value {
    let label = if severity == Severity::Error { "error" } else { "warning" };
    let excerpt_location = diagnostic.location().filter(|location| {
        let mut lines = location.text.lines().skip(location.line.saturating_sub(2)).take(3);
        location.span.len() <= MAX_EXCERPT_LINE_LENGTH
            && lines.all(|line| line.len() <= MAX_EXCERPT_LINE_LENGTH)
    });
    match excerpt_location {
        Some(location) => {
            let mut annotation = MietteDiagnostic::new("")
                .with_severity(severity)
                .with_label(LabeledSpan::underline(location.span.clone()));
            annotation.help = diagnostic.help().map(Into::into);
            let file_name = diagnostic.file().unwrap_or_default();
            let source = NamedSource::new(file_name, location.text.to_string());
            let rendered =
                format!("{:?}", miette::Report::new(annotation).with_source_code(source));
            // The summary stays on one unwrapped line, which editors and `grep` can parse.
            let excerpt = rendered.split_once('\n').map_or("", |(_, excerpt)| excerpt);
            print_to_stderr(&format!(
                "{label}: {}\n{}",
                diagnostic.format_summary(),
                excerpt.trim_end()
            ));
        }
        None => print_to_stderr(&format!("{label}: {diagnostic}")),
    }
    json!({
        "file": diagnostic.file(),
        "line": diagnostic.location().map(|location| location.line),
        "column": diagnostic.location().map(|location| location.column),
        "key": diagnostic.key(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
    })
}
