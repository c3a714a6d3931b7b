//! Source text that diagnostics point into.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Diagnostic, Error, Location};

/// The text of a file, and the file name that errors report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceText {
    /// The file name, or `None` for text that came from memory. A pack does not store the name, which can
    /// be a path on the machine that cooked the pack.
    #[serde(skip)]
    pub name: Option<String>,
    /// The text, without a byte order mark.
    pub text: Arc<str>,
}

impl SourceText {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Locates `diagnostic` at the byte range `span`, or in the whole file if `span` is `None`.
    pub fn error(&self, span: Option<Range<usize>>, diagnostic: Diagnostic) -> Error {
        Error::at(self.name.clone(), span.map(|span| Location::new(&self.text, span)), diagnostic)
    }
}
