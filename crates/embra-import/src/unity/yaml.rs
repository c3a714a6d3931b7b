//! Parses Unity's YAML. Every scalar stays a string, since YAML would read some GUIDs as numbers, and
//! `y` as a boolean.

use std::cell::Cell;
use std::collections::HashSet;

use embra_effect::Diagnostic;
use glam::{Vec3, Vec4};
use saphyr_parser::{Event, Parser, ScanError};

const MAX_DEPTH: usize = 64;
/// Floats are clamped to this magnitude, so that `Infinity` is finite.
pub(super) const MAX_FLOAT: f32 = 1e9;
/// Color channels are clamped to this value, which a half float can hold.
const MAX_COLOR_CHANNEL: f32 = 6e4;

/// The id of an object within its file.
pub(super) type FileId = i64;

/// The file id of a null reference.
pub(super) const NULL_ID: FileId = 0;

/// The key of a map's entry.
#[derive(Clone, Debug)]
pub(super) struct Key {
    name: Box<str>,
    /// Whether the entry has been looked up.
    is_read: Cell<bool>,
}

impl Key {
    fn new(name: impl Into<Box<str>>) -> Self {
        Self { name: name.into(), is_read: Cell::new(false) }
    }
}

impl std::ops::Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum Node {
    /// The result of indexing with a missing key, so that lookups can be chained.
    #[default]
    Absent,
    Scalar(Box<str>),
    List(Vec<Node>),
    /// A list of entries, since old materials have duplicate keys.
    Map(Vec<(Key, Node)>),
}

impl std::ops::Index<&str> for Node {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        let entry = self.entries().iter().find(|(name, _)| **name == *key);
        entry.inspect(|(name, _)| name.is_read.set(true)).map_or(&Self::Absent, |(_, value)| value)
    }
}

/// A list or map whose end the parser has not reached yet.
#[derive(Default)]
struct OpenCollection {
    node: Node,
    /// For a map, the key of the next value.
    pending_key: Option<Box<str>>,
}

impl OpenCollection {
    fn push(&mut self, child: Node) {
        match &mut self.node {
            Node::Map(entries) => match (self.pending_key.take(), child) {
                (Some(key), value) => entries.push((Key::new(key), value)),
                (None, Node::Scalar(key)) => self.pending_key = Some(key),
                (None, _) => self.pending_key = Some("".into()),
            },
            Node::List(items) => items.push(child),
            Node::Absent | Node::Scalar(_) => {}
        }
    }
}

impl Node {
    pub(super) fn parse(text: &str) -> Result<Self, ScanError> {
        let mut stack: Vec<OpenCollection> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let completed = match event {
                _ if stack.len() > MAX_DEPTH => {
                    let message = format!("the nesting depth exceeds {MAX_DEPTH}");
                    return Err(ScanError::new_str(span.start, &message));
                }
                Event::Scalar(text, ..) => Self::Scalar(text.into()),
                Event::Alias(_) => Self::Absent,
                Event::SequenceEnd | Event::MappingEnd => stack.pop().unwrap_or_default().node,
                Event::SequenceStart(..) => {
                    stack.push(OpenCollection { node: Self::List(Vec::new()), pending_key: None });
                    continue;
                }
                Event::MappingStart(..) => {
                    stack.push(OpenCollection { node: Self::Map(Vec::new()), pending_key: None });
                    continue;
                }
                _ => continue,
            };
            match stack.last_mut() {
                Some(parent) => parent.push(completed),
                None => return Ok(completed),
            }
        }
        Ok(Self::Absent)
    }

    pub(super) fn is_present(&self) -> bool {
        !matches!(self, Self::Absent)
    }

    /// Returns `self` if it is present, and otherwise `fallback`. Keys differ between Unity versions.
    pub(super) fn or<'a>(&'a self, fallback: &'a Self) -> &'a Self {
        if self.is_present() { self } else { fallback }
    }

    /// The text of a scalar, or an empty string.
    pub(super) fn as_str(&self) -> &str {
        if let Self::Scalar(text) = self { text } else { "" }
    }

    /// The items of a list, or an empty slice.
    pub(super) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The entries of a map, or an empty slice.
    pub(super) fn entries(&self) -> &[(Key, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// Lists the keys of a map that have never been looked up.
    pub(super) fn list_unread_keys(&self) -> Vec<&str> {
        let keys = self.entries().iter().map(|(key, _)| key);
        // A lookup finds only the first of several equal keys.
        let read_names: HashSet<_> =
            keys.clone().filter(|key| key.is_read.get()).map(|key| &**key).collect();
        keys.map(|key| &**key).filter(|name| !read_names.contains(name)).collect()
    }

    /// The values of a map.
    pub(super) fn values(&self) -> impl Iterator<Item = &Self> {
        self.entries().iter().map(|(_, value)| value)
    }

    /// Parses a float and clamps it to ±[`MAX_FLOAT`]. Returns `default` for NaN or a non-number.
    pub(super) fn to_f32_or(&self, default: f32) -> f32 {
        self.as_str()
            .parse()
            .ok()
            .filter(|value: &f32| !value.is_nan())
            .map_or(default, |value| value.clamp(-MAX_FLOAT, MAX_FLOAT))
    }

    pub(super) fn to_f32(&self) -> f32 {
        self.to_f32_or(0.0)
    }

    pub(super) fn to_i64(&self) -> i64 {
        self.as_str().parse().unwrap_or(self.to_f32() as i64)
    }

    /// Returns the element of `variants` that this enum value indexes. The index is clamped.
    pub(super) fn to_variant<T: Copy>(&self, variants: &[T]) -> T {
        variants[self.to_i64().clamp(0, variants.len() as i64 - 1) as usize]
    }

    /// Whether the node is present and nonzero.
    pub(super) fn is_true(&self) -> bool {
        self.to_i64() != 0
    }

    /// Whether the node is present and zero.
    pub(super) fn is_false(&self) -> bool {
        self.is_present() && !self.is_true()
    }

    /// Parses a vector. Each missing component is `default`.
    pub(super) fn to_vec3_or(&self, default: f32) -> Vec3 {
        ["x", "y", "z"].map(|axis| self[axis].to_f32_or(default)).into()
    }

    /// Parses a color from four floats, or in old files from one packed integer.
    pub(super) fn to_color(&self) -> Vec4 {
        if self["rgba"].is_present() {
            let bytes = (self["rgba"].to_i64() as u32).to_le_bytes();
            return bytes.map(|byte| f32::from(byte) / 255.0).into();
        }
        ["r", "g", "b", "a"]
            .map(|channel| self[channel].to_f32_or(1.0).clamp(0.0, MAX_COLOR_CHANNEL))
            .into()
    }

    /// The id of the object that this reference points to, or [`NULL_ID`].
    pub(super) fn file_id(&self) -> FileId {
        self["fileID"].to_i64()
    }

    /// Whether the node is a null reference, or is not a reference.
    pub(super) fn is_null_reference(&self) -> bool {
        self.file_id() == NULL_ID
    }

    /// Calls `visitor` on this node and on each descendant, in pre-order.
    pub(super) fn visit_nodes(&mut self, visitor: &mut impl FnMut(&mut Self)) {
        visitor(self);
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.visit_nodes(visitor)),
            Self::Map(entries) => {
                entries.iter_mut().for_each(|(_, value)| value.visit_nodes(visitor));
            }
            _ => {}
        }
    }

    /// Returns the value of `key`, and inserts `key` if it is missing. A node that is not a map first
    /// becomes an empty map.
    pub(super) fn get_or_insert(&mut self, key: &str) -> &mut Self {
        if !matches!(self, Self::Map(_)) {
            *self = Self::Map(Vec::new());
        }
        let Self::Map(entries) = self else { unreachable!() };
        let index = entries.iter().position(|(name, _)| **name == *key).unwrap_or_else(|| {
            entries.push((Key::new(key), Self::Absent));
            entries.len() - 1
        });
        let (_, value) = &mut entries[index];
        value
    }
}

/// The unparsed YAML document of one object in a file.
pub(super) struct Document<'a> {
    pub(super) id: FileId,
    pub(super) class_name: &'a str,
    /// Whether the document is only a placeholder for an object of a nested prefab.
    pub(super) is_stripped: bool,
    /// The line number of the document's header.
    header_line: usize,
    body: &'a str,
}

impl Document<'_> {
    /// Parses the object's fields.
    pub(super) fn parse(&self) -> Result<Node, Diagnostic> {
        let mut root = Node::parse(self.body).map_err(|error| {
            let line = self.header_line + error.marker().line().min(self.body.lines().count());
            let help = "check for a merge conflict or a truncated file, \
                and save the file again in Unity";
            Diagnostic::new(format!("invalid YAML on line {line}: {}", error.info())).help(help)
        })?;
        Ok(std::mem::take(root.get_or_insert(self.class_name)))
    }
}

/// Splits the `text` of a Unity file into documents. Each is valid YAML, but the whole file is not.
pub(super) fn split_documents(text: &str) -> Result<Vec<Document<'_>>, Diagnostic> {
    if !text.trim_start().starts_with("%YAML") {
        let help = "in Unity, set Project Settings > Editor > Asset Serialization to Force Text";
        return Err(Diagnostic::new("the file is binary, or is not a Unity asset").help(help));
    }
    if let Some(offset) = text.find("\n<<<<<<< ") {
        let line = text[..offset].lines().count() + 1;
        return Err(Diagnostic::new(format!("line {line} has a merge conflict"))
            .help("resolve the conflict"));
    }
    let mut sections = text.split("\n--- !u!");
    let mut header_line = sections.next().unwrap_or_default().split('\n').count() + 1;
    let mut documents = Vec::new();
    for section in sections {
        // A header has the form `CLASS_ID &FILE_ID [stripped]`.
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let id = header
            .split_whitespace()
            .nth(1)
            .and_then(|anchor| anchor.trim_start_matches('&').parse().ok())
            .unwrap_or(NULL_ID);
        let class_name = body.split(':').next().unwrap_or_default();
        let is_stripped = header.contains("stripped");
        documents.push(Document { id, class_name, is_stripped, header_line, body });
        header_line += section.split('\n').count();
    }
    Ok(documents)
}
