//! Parses TOML documents, and locates errors in their text.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use embra_asset::SourceText;
use embra_asset::source::{Source, create_size_error};
use toml::de::{DeTable, DeValue};

use super::AssetPath;
use super::source::read_file;
use crate::error::{Diagnostic, Error, Location, PathSegment, SpanKind};
use crate::limits;
use crate::settings::{Data, Settings, check_keys, is_same_name, read_keys, read_number};

/// The text of a file, with the file name for error messages.
#[derive(Clone, Debug)]
pub struct Document {
    source_text: SourceText,
    /// The parsed text, if the caller has provided that.
    table: Option<Arc<toml::Table>>,
}

impl Deref for Document {
    type Target = SourceText;

    fn deref(&self) -> &SourceText {
        &self.source_text
    }
}

impl Document {
    /// Creates a document from `text`, without a leading byte order mark.
    pub fn new(name: Option<String>, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).into();
        Self { source_text: SourceText { name, text }, table: None }
    }

    /// Uses `table`, if there is one, in place of parsing the text.
    pub(crate) fn with_table(self, table: Option<Arc<toml::Table>>) -> Self {
        Self { table, ..self }
    }

    /// Reads the UTF-8 file at `path`.
    pub fn open(source: &dyn Source, path: &AssetPath) -> Result<Self, Error> {
        let name = path.built_in().map_or_else(|| source.describe(path), |_| path.to_string());
        if embra_asset::pack::has_pack_extension(path.as_str()) {
            let diagnostic = Diagnostic::new("expected a source file, found a pack")
                .help("use the source file. A game loads a pack with `load_pack`");
            return Err(Error::in_file(name, diagnostic));
        }
        let bytes = read_file(source, path, limits::FILE_BYTES)
            .map_err(|diagnostic| Error::in_file(&name, diagnostic))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let valid: Arc<str> = String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into();
            let diagnostic = Diagnostic::new("the file is not UTF-8 text")
                .help("save the file with the UTF-8 encoding");
            Error::at(
                Some(name.clone()),
                Some(Location::new(&valid, valid.len()..valid.len())),
                diagnostic,
            )
        })?;
        Ok(Self::new(Some(name), text))
    }

    /// Parses and validates the document, which must have a `version` key.
    pub fn read<T: Settings + Default>(&self) -> Result<T, Error> {
        if self.text.len() as u64 > limits::FILE_BYTES {
            return Err(self.error(None, create_size_error(limits::FILE_BYTES)));
        }
        self.check_tokens()?;
        // A table that is parsed here is dropped before `locate` parses the text again, which limits peak memory.
        let settings = match &self.table {
            Some(table) => read_settings(table),
            None => read_settings(
                &self.text.parse().map_err(|error| self.convert_syntax_error(&error))?,
            ),
        };
        settings.map_err(|diagnostic| self.locate(diagnostic))
    }

    /// Returns the items of the top-level list `key` as they were written. Returns nothing if the document is
    /// invalid, or has no such list.
    pub fn read_list(&self, key: &str) -> Cow<'_, [Data]> {
        if let Some(table) = &self.table {
            let list = table.iter().find(|(other, _)| is_same_name(other, key));
            return list.and_then(|(_, list)| list.as_array()).map_or(Cow::default(), Cow::from);
        }
        let table = self.text.parse::<toml::Table>().unwrap_or_default();
        match table.into_iter().find(|(other, _)| is_same_name(other, key)) {
            Some((_, Data::Array(items))) => items.into(),
            _ => Cow::default(),
        }
    }

    fn check_tokens(&self) -> Result<(), Error> {
        let mut tokens = toml_parser::Source::new(&self.text).lex();
        let Some(span) = tokens.nth(limits::FILE_TOKENS).map(|token| token.span()) else {
            return Ok(());
        };
        // An empty token marks the end of the text.
        if span.is_empty() {
            return Ok(());
        }
        let max = limits::FILE_TOKENS;
        let message = format!("the file has more than {max} tokens, which is the limit");
        let diagnostic = Diagnostic::new(message).help("shrink or split the file");
        Err(self.error(Some(span.start()..span.end()), diagnostic))
    }

    /// Converts `diagnostic` to an error with a location in the text.
    pub fn locate(&self, diagnostic: Diagnostic) -> Error {
        self.locate_all(vec![diagnostic]).remove(0)
    }

    /// Converts each of `diagnostics` to an error with a location in the text.
    pub fn locate_all(&self, diagnostics: Vec<Diagnostic>) -> Vec<Error> {
        let root = (!diagnostics.is_empty()).then(|| DeTable::parse(&self.text).ok()).flatten();
        let root = root.map(|table| DeValue::Table(table.into_inner()));
        // Lines are counted from the previous location, because a file can have thousands of
        // problems.
        let mut previous = Location::new(&self.text, 0..0);
        let locate = |diagnostic| {
            let location = root.as_ref().map(|root| {
                previous = previous.with_span(self.find_span(root, &diagnostic));
                previous.clone()
            });
            Error::at(self.name.clone(), location, diagnostic)
        };
        diagnostics.into_iter().map(locate).collect()
    }

    /// The byte range of `diagnostic`. If the file omits a key of the path, returns the range of the
    /// enclosing value.
    fn find_span(&self, root: &DeValue, diagnostic: &Diagnostic) -> Range<usize> {
        let mut value = root;
        let mut span = 0..0;
        for (depth, step) in diagnostic.path.iter().enumerate() {
            let found = match (value, step) {
                (DeValue::Table(table), PathSegment::Key(name)) => {
                    let exact = table.iter().find(|(key, _)| key.get_ref() == name);
                    let entry = exact.or_else(|| {
                        table.iter().find(|(key, _)| is_same_name(key.get_ref(), name))
                    });
                    entry.map(|(key, value)| (key.span(), value))
                }
                (DeValue::Array(items), PathSegment::Index(index)) => {
                    items.get(*index).map(|item| (item.span(), item))
                }
                _ => None,
            };
            let Some((key_span, next)) = found else { return span };
            if diagnostic.span_kind == SpanKind::Key && depth + 1 == diagnostic.path.len() {
                return key_span;
            }
            value = next.get_ref();
            span = next.span();
        }
        match (&diagnostic.span_kind, value) {
            // Escape sequences would shift the offsets, so the span of a string with escapes is the
            // whole string.
            (SpanKind::Text(range), DeValue::String(string)) => {
                self.text[span.clone()].find(&**string).map_or(span.clone(), |offset| {
                    span.start + offset + range.start..span.start + offset + range.end
                })
            }
            _ => span,
        }
    }

    fn convert_syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or(0..0);
        let start = self.text.floor_char_boundary(span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let help = if line.contains('\r') {
            "save the file with LF or CRLF line ends"
        } else if line.trim_start().starts_with("```") {
            "remove this Markdown code fence, and the matching fence"
        } else if line.starts_with("<<<<<<<") {
            "resolve this merge conflict"
        } else if line.contains('\\') {
            "write paths with `/`, or put them in single quotes: 'textures\\smoke.png'"
        } else if line.contains(['“', '”', '‘', '’', '，', '＝', '\u{a0}', '\u{3000}']) {
            "this line has typographic quotes, full-width punctuation or special spaces: use ASCII characters"
        } else if line.contains("= #") {
            "put a hex color in quotes: \"#ff8800\""
        } else {
            "the file is TOML: `key = value`, with strings in quotes and numbers like 0.5"
        };
        self.error(Some(span), Diagnostic::new(error.message().trim_end()).help(help))
    }
}

fn read_settings<T: Settings + Default>(table: &toml::Table) -> Result<T, Diagnostic> {
    let mut settings = T::default();
    check_version(table)?;
    read_keys(&mut [&mut settings], table, &["version"])?;
    check_keys(&settings).map(|()| settings)
}

fn check_version(table: &toml::Table) -> Result<(), Diagnostic> {
    let current = limits::FORMAT_VERSION;
    let help = format!("start the file with `version = {current}`");
    let Some((_, version)) = table.iter().find(|(key, _)| is_same_name(key, "version")) else {
        return Err(Diagnostic::new("the file has no `version`").help(help));
    };
    let diagnostic = match read_number(version) {
        Ok(version) if version == current as f32 => return Ok(()),
        Ok(version) if version > current as f32 => Diagnostic::new(format!(
            "the file has version {version}, and this Embra reads version {current}"
        ))
        .help("open the file with a newer Embra"),
        Ok(version) => Diagnostic::new(format!("there is no version {version}")).help(help),
        Err(diagnostic) => diagnostic.help(help),
    };
    Err(diagnostic.with_parent_key("version"))
}
