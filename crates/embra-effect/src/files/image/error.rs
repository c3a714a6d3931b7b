//! The reasons that an image file cannot be decoded.

use super::FORMAT_HELP;
use crate::Diagnostic;
use crate::error::quote_text;

pub(super) enum DecodeError {
    /// The file starts with no known signature.
    UnknownFormat,
    /// The file ends before its last pixel.
    Truncated,
    /// The file is invalid, for the given reason.
    Damaged(String),
    /// The file is valid, but has `contents` that a material cannot sample.
    Unsupported { contents: String, help: &'static str },
    /// The width or height is out of range.
    Size(Diagnostic),
}

impl DecodeError {
    pub(super) fn unsupported(contents: impl Into<String>, help: &'static str) -> Self {
        Self::Unsupported { contents: contents.into(), help }
    }

    /// Returns the diagnostic for the file `name`.
    pub(super) fn into_diagnostic(self, name: &str) -> Diagnostic {
        const DAMAGE_HELP: &str = "copy or export the file again";
        let describe = |cause: &str, help: &str| {
            Diagnostic::new(format!("cannot decode {}: {cause}", quote_text(name))).help(help)
        };
        match self {
            Self::UnknownFormat => describe("the file has no known image signature", FORMAT_HELP),
            Self::Truncated => describe("the file is truncated", DAMAGE_HELP),
            Self::Damaged(cause) => describe(cause.trim_end(), DAMAGE_HELP),
            Self::Unsupported { contents, help } => {
                describe(&format!("{contents} is not supported"), help)
            }
            Self::Size(diagnostic) => diagnostic,
        }
    }
}

impl<E: std::error::Error> From<E> for DecodeError {
    fn from(error: E) -> Self {
        Self::Damaged(error.to_string())
    }
}
