//! Parses a `.plist` or a `.pex` file into one key-value format.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Cursor;

use embra_effect::Diagnostic;

use crate::files::decode_text;
use crate::min_max_curve::MinMaxCurve;

/// The XML parsers are recursive, and a real file has only a few hundred elements.
const MAX_XML_ELEMENTS: usize = 500;

/// The settings of one emitter, keyed by their `.plist` names in lower case.
#[derive(Default)]
pub(super) struct Settings {
    values: HashMap<String, String>,
    /// The keys that have been looked up.
    read_keys: RefCell<HashSet<String>>,
    /// Whether the file is a `.pex` file, and not a property list.
    pub(super) is_pex: bool,
}

fn parse_error(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("the file is corrupt or truncated: {error}"))
        .help("export the file again")
}

/// Parses a finite float, or a boolean as 0 or 1. Some editors write a decimal comma.
fn parse_f32(text: &str) -> Option<f32> {
    let text = text.trim();
    let boolean = text.to_lowercase().parse::<bool>().ok().map(f32::from);
    boolean.or(text.replace(',', ".").parse().ok()).filter(|value| value.is_finite())
}

impl Settings {
    /// Parses a binary `.plist`, an XML `.plist` or a `.pex`. The result is empty if the XML has more
    /// than [`MAX_XML_ELEMENTS`] elements.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.starts_with(b"bplist") {
            return Self::parse_plist(bytes);
        }
        let text = decode_text(bytes);
        if text.matches('<').count() - text.matches("</").count() > MAX_XML_ELEMENTS {
            Ok(Self::default())
        } else if text.contains("<plist") {
            Self::parse_plist(text.trim_start().as_bytes())
        } else {
            Self::parse_pex(&text)
        }
    }

    fn parse_plist(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let root = plist::Value::from_reader(Cursor::new(bytes)).map_err(parse_error)?;
        let entries = root.into_dictionary().into_iter().flatten().filter_map(|(key, value)| {
            let text = match value {
                plist::Value::String(text) => text,
                plist::Value::Real(real) => real.to_string(),
                plist::Value::Integer(integer) => integer.to_string(),
                plist::Value::Boolean(flag) => u8::from(flag).to_string(),
                plist::Value::Data(bytes) => {
                    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes)
                }
                _ => return None,
            };
            Some((key.to_lowercase(), text))
        });
        Ok(Self { values: entries.collect(), ..Self::default() })
    }

    fn parse_pex(text: &str) -> Result<Self, Diagnostic> {
        let document = roxmltree::Document::parse(text.trim_start()).map_err(parse_error)?;
        let mut values = HashMap::new();
        for element in document.root_element().children() {
            for attribute in element.attributes() {
                let name = format!("{}{}", element.tag_name().name(), attribute.name());
                let name = name.to_lowercase();
                let key = match name.as_str() {
                    "texturename" => "texturefilename",
                    "texturedata" => "textureimagedata",
                    name => name.trim_end_matches("value"),
                };
                values.insert(key.into(), attribute.value().into());
            }
        }
        Ok(Self { values, is_pex: true, ..Self::default() })
    }

    /// Returns the trimmed value of `key`, unless it is missing or empty.
    pub(super) fn get_str(&self, key: &str) -> Option<&str> {
        self.read_keys.borrow_mut().insert(key.to_lowercase());
        self.values.get(&key.to_lowercase()).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    /// Lists the keys that the file has and that were never looked up, in lower case.
    pub(super) fn list_unread_keys(&self) -> BTreeSet<&str> {
        let read_keys = self.read_keys.borrow();
        self.values.keys().filter(|key| !read_keys.contains(*key)).map(String::as_str).collect()
    }

    /// Returns the value of `key`, or 0 if it is missing.
    pub(super) fn get_f32(&self, key: &str) -> f32 {
        self.get_str(key).and_then(parse_f32).unwrap_or(0.0)
    }

    /// Returns the range of the value of `mean_key`, plus or minus the value of `variance_key`.
    pub(super) fn get_range(&self, mean_key: &str, variance_key: &str) -> MinMaxCurve {
        let mean = self.get_f32(mean_key);
        let variance = self.get_f32(variance_key);
        MinMaxCurve::from_range(mean - variance, mean + variance)
    }

    /// Returns an error for the first numeric setting, in key order, whose value does not parse.
    pub(super) fn validate_numbers(&self) -> Result<(), Diagnostic> {
        let is_string_key =
            |key: &str| ["texture", "name", "uuid"].iter().any(|word| key.contains(word));
        let is_valid = |text: &str| text.trim().is_empty() || parse_f32(text).is_some();
        match self.values.iter().filter(|(key, text)| !is_string_key(key) && !is_valid(text)).min()
        {
            Some((key, text)) => Err(Diagnostic::new(format!(
                "`{key}` must be a number, got `{}`",
                text.escape_debug()
            ))),
            None => Ok(()),
        }
    }
}
