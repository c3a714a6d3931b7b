//! Parses Godot's text format, which `.tscn`, `.tres` and `project.godot` files share.

use std::collections::BTreeMap;

use base64::Engine;
use embra_effect::Diagnostic;
use embra_effect::asset::error::quote_text;

use super::value::{Object, ResourceId, Value};

const MAX_NESTING_DEPTH: usize = 64;

/// A heading in brackets, and the properties below it.
pub(super) struct Section {
    /// The attributes in the heading. Its class is the heading's first word.
    pub(super) heading: Object,
    pub(super) properties: Object,
}

/// Returns the resource for a constructor, which is `SubResource` or `ExtResource`, and an id.
pub(super) type ResolveResource<'a> = &'a dyn Fn(&str, &str) -> Option<ResourceId>;

pub(super) struct Parser<'a> {
    text: &'a str,
    /// The suffix of `text` that has not been parsed.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    fn create_error(&self, message: &str) -> Diagnostic {
        let line = self.text[..self.text.len() - self.rest.len()].split('\n').count();
        match self.rest.lines().next() {
            None => Diagnostic::new(format!("line {line}: {message}, but the file is truncated"))
                .help("save the file again in Godot"),
            Some(found) => {
                Diagnostic::new(format!("line {line}: {message}, found {}", quote_text(found)))
            }
        }
    }

    fn skip_whitespace_and_comments(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    /// Consumes `token` if it is next, and returns whether it was.
    fn accept(&mut self, token: char) -> bool {
        self.skip_whitespace_and_comments();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: char) -> Result<(), Diagnostic> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.create_error(&format!("expected `{token}`")))
        }
    }

    /// Consumes the characters before the first that `is_end` accepts.
    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn parse_word(&mut self) -> &'a str {
        self.skip_whitespace_and_comments();
        self.take_until(|character| !character.is_alphanumeric() && !"_.+-".contains(character))
    }

    /// Parses a string whose opening quote has been consumed.
    fn parse_string(&mut self) -> Result<String, Diagnostic> {
        let mut string = String::new();
        loop {
            string += self.take_until(|character| character == '"' || character == '\\');
            let mut characters = self.rest.chars();
            let is_escape = characters.next() == Some('\\');
            let Some(escaped) = characters.clone().next().filter(|_| is_escape) else {
                self.expect('"')?;
                return Ok(string);
            };
            self.rest = &characters.as_str()[escaped.len_utf8()..];
            let digit_count = match escaped {
                'u' => 4,
                'U' => 6,
                _ => 0,
            };
            let (digits, rest) = self.rest.split_at_checked(digit_count).unwrap_or(("", self.rest));
            self.rest = rest;
            let code_point = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            string.push(match escaped {
                'n' => '\n',
                't' => '\t',
                _ => code_point.unwrap_or(escaped),
            });
        }
    }

    /// Calls `parse_item` for each comma-separated item before `closing`.
    fn parse_items(
        &mut self,
        closing: char,
        mut parse_item: impl FnMut(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        while !self.accept(closing) {
            parse_item(self)?;
            // The arguments of `Object(Class, "name": value)` have colons.
            if !self.accept(',') && !self.accept(':') {
                return self.expect(closing);
            }
        }
        Ok(())
    }

    fn parse_list(
        &mut self,
        closing: char,
        depth: usize,
        resolve: ResolveResource,
    ) -> Result<Vec<Value>, Diagnostic> {
        let mut items = Vec::new();
        self.parse_items(closing, |parser| {
            items.push(parser.parse_value(depth + 1, resolve)?);
            Ok(())
        })?;
        Ok(items)
    }

    fn parse_dictionary(
        &mut self,
        depth: usize,
        resolve: ResolveResource,
    ) -> Result<Value, Diagnostic> {
        let mut entries = BTreeMap::new();
        self.parse_items('}', |parser| {
            let key = parser.parse_value(depth + 1, resolve)?;
            parser.expect(':')?;
            let value = parser.parse_value(depth + 1, resolve)?;
            entries.extend(key.as_str().map(|key| (key.to_owned(), value)));
            Ok(())
        })?;
        Ok(Value::Dictionary(entries))
    }

    /// Parses the contents of a `PackedByteArray`, which are Base64 or decimal numbers.
    fn parse_bytes(&mut self) -> Result<Value, Diagnostic> {
        if self.accept('"') {
            let bytes = base64::prelude::BASE64_STANDARD.decode(self.parse_string()?);
            let bytes = bytes.map_err(|_| self.create_error("the string before is not Base64"))?;
            self.expect(')')?;
            return Ok(Value::Bytes(bytes));
        }
        let mut bytes = Vec::new();
        self.parse_items(')', |parser| {
            let byte = parser.parse_word().parse();
            bytes.push(byte.map_err(|_| parser.create_error("expected a byte"))?);
            Ok(())
        })?;
        Ok(Value::Bytes(bytes))
    }

    /// Parses the arguments of the constructor `name`, whose opening parenthesis has been consumed.
    fn parse_constructor(
        &mut self,
        name: &str,
        depth: usize,
        resolve: ResolveResource,
    ) -> Result<Value, Diagnostic> {
        if name == "PackedByteArray" {
            return self.parse_bytes();
        }
        let start = self.rest;
        let mut arguments = self.parse_list(')', depth, resolve)?;
        match (name, &arguments[..]) {
            ("SubResource" | "ExtResource", [id]) => {
                resolve(name, &format_id(id)).map(Value::Resource).ok_or_else(|| {
                    self.rest = start;
                    self.create_error(&format!("expected the id of a {name} that is defined above"))
                })
            }
            ("NodePath" | "StringName" | "Array" | "Dictionary", [_]) => Ok(arguments.remove(0)),
            _ => Ok(Value::List(arguments)),
        }
    }

    fn parse_value(&mut self, depth: usize, resolve: ResolveResource) -> Result<Value, Diagnostic> {
        if depth > MAX_NESTING_DEPTH {
            return Err(self
                .create_error(&format!("expected at most {MAX_NESTING_DEPTH} levels of nesting")));
        }
        // These prefixes mark a `StringName` and a `NodePath`.
        _ = self.accept('&') || self.accept('^');
        if self.accept('"') {
            return self.parse_string().map(Value::Text);
        }
        if self.accept('[') {
            return self.parse_list(']', depth, resolve).map(Value::List);
        }
        if self.accept('{') {
            return self.parse_dictionary(depth, resolve);
        }
        let start = self.rest;
        let word = self.parse_word();
        if matches!(word, "Array" | "Dictionary") && self.accept('[') {
            let _element_types = self.parse_list(']', depth, resolve)?;
        }
        match word {
            "true" => Ok(Value::Number(1.0)),
            "false" => Ok(Value::Number(0.0)),
            "null" | "nil" => Ok(Value::Null),
            "inf_neg" => Ok(Value::Number(f64::NEG_INFINITY)),
            _ if let Ok(number) = word.parse() => Ok(Value::Number(number)),
            _ if !word.is_empty() && self.accept('(') => {
                self.parse_constructor(word, depth, resolve)
            }
            // A class name, in an element type or in `Object(...)`.
            _ if depth > 0
                && word.starts_with(char::is_alphabetic)
                && !self.rest.starts_with(')') =>
            {
                Ok(Value::Null)
            }
            _ => {
                self.rest = start;
                Err(self.create_error("expected a value"))
            }
        }
    }

    /// Parses `name = value` into `object`.
    fn parse_property(
        &mut self,
        object: &mut Object,
        resolve: ResolveResource,
    ) -> Result<(), Diagnostic> {
        if self.rest.starts_with("<<<<<<<") {
            return Err(self
                .create_error("expected no merge conflict")
                .help("resolve the conflict"));
        }
        let name = match self.accept('"') {
            true => self.parse_string()?,
            false => {
                self.take_until(|character| character == '=' || character.is_whitespace()).into()
            }
        };
        self.expect('=')?;
        object.set(&name, self.parse_value(0, resolve)?);
        Ok(())
    }

    /// Parses the next section, or returns `None` at the end. Properties before the first heading are a
    /// section with an empty heading.
    pub(super) fn parse_section(
        &mut self,
        resolve: ResolveResource,
    ) -> Result<Option<Section>, Diagnostic> {
        self.skip_whitespace_and_comments();
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut heading = Object::default();
        if self.accept('[') {
            heading.class = self.parse_word().into();
            while !self.accept(']') {
                self.parse_property(&mut heading, resolve)?;
            }
        }
        let mut properties = Object::new(heading.get("type").as_str().unwrap_or_default());
        loop {
            self.skip_whitespace_and_comments();
            if self.rest.is_empty() || self.rest.starts_with('[') {
                return Ok(Some(Section { heading, properties }));
            }
            self.parse_property(&mut properties, resolve)?;
        }
    }
}

/// Formats the id of a resource, which is a string or a number.
pub(super) fn format_id(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_f64().unwrap_or_default().to_string(), str::to_owned)
}
