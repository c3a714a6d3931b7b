//! The value of an emitter's `draw` key.

use serde_json::json;

use super::RendererEntry;
use crate::settings::{Data, FieldType, Key, Schema, Setting};
use crate::{Diagnostic, limits};

/// The renderers of an emitter, which a file writes as one table or as a list.
#[derive(Clone, Debug)]
pub enum Renderers {
    /// One renderer.
    One(Box<RendererEntry>),
    /// A list of renderers, which draw the same particles.
    List(Vec<RendererEntry>),
}

impl Renderers {
    /// Returns the renderers, in draw order.
    pub fn as_slice(&self) -> &[RendererEntry] {
        match self {
            Self::One(renderer) => std::slice::from_ref(renderer),
            Self::List(renderers) => renderers,
        }
    }

    /// Returns the segment that follows `draw` in the key path of the renderer at `index`.
    pub(crate) fn get_path_index(&self, index: usize) -> Option<usize> {
        matches!(self, Self::List(_)).then_some(index)
    }

    /// Prefixes the key path of `diagnostic` with that of the renderer at `index` within its emitter.
    pub(crate) fn locate(&self, index: usize, diagnostic: Diagnostic) -> Diagnostic {
        let indices = self.get_path_index(index).into_iter();
        indices.fold(diagnostic, Diagnostic::with_parent_key).with_parent_key("draw")
    }
}

impl<T: Into<RendererEntry>> From<T> for Renderers {
    fn from(renderer: T) -> Self {
        Self::One(Box::new(renderer.into()))
    }
}

impl<const N: usize> From<[RendererEntry; N]> for Renderers {
    fn from(renderers: [RendererEntry; N]) -> Self {
        Self::List(renderers.into())
    }
}

fn create_list_key() -> Key {
    let mut key = Key::DEFAULT;
    key.limits.max = limits::RENDERERS as f32;
    key
}

impl Setting for Renderers {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        *self = if data.is_array() { Self::List(Vec::new()) } else { Self::One(Box::default()) };
        match self {
            Self::One(renderer) => RendererEntry::read(renderer, data),
            Self::List(renderers) => renderers.read(data),
        }
    }

    fn write(&self) -> Option<Data> {
        match self {
            Self::One(renderer) => RendererEntry::write(renderer),
            Self::List(renderers) => renderers.write(),
        }
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        match self {
            Self::One(renderer) => RendererEntry::check(renderer, key),
            Self::List(renderers) if renderers.is_empty() => {
                let diagnostic = Diagnostic::new("the list of renderers is empty");
                Err(diagnostic.help("to draw nothing, write `draw = \"none\"`"))
            }
            Self::List(renderers) => renderers.check(&create_list_key()),
        }
    }

    fn schema(&self, key: &Key) -> Schema {
        let mut list_schema = Vec::<RendererEntry>::new().schema(&create_list_key());
        list_schema["minItems"] = 1.into();
        json!({ "anyOf": [RendererEntry::default().schema(key), list_schema] })
    }

    fn field_type(&self) -> FieldType {
        RendererEntry::default().field_type()
    }

    fn format_type_name(&self) -> String {
        format!("draw, or a list of up to {}", limits::RENDERERS)
    }
}
