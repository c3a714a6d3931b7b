//! The expressions that fetch a vertex shader's inputs from textures.

use embra_asset::Material;
use naga::{Binding, BuiltIn, Handle, Module, Type, TypeInner};

use super::types::{Translation, create_unsupported_error, format_constructor};
use crate::data_texture::Quad;
use crate::layout::{BufferContents, PipelineLayout, ScalarType};
use crate::source::Source;

const QUAD_SIZE: u32 = size_of::<Quad>() as u32;
/// Reads the page table of a stateless batch.
const FIND_SPAWN_RECORD: &str = "int stateless_address = records.z;
int page_record_count = int(load_quad(records.x).y);
int page_address = int(load_quad(records.x + (records.y + INSTANCE_ID) / page_record_count).x);
int index_in_page = (records.y + INSTANCE_ID) % page_record_count;
";

/// The code that loads the current vertex's attributes.
pub(super) struct VertexInputs {
    /// The statements that load quads, given `records`, the first quad of the draw's header.
    pub(super) statements: String,
    /// The value at each shader location.
    attributes: Vec<Option<String>>,
}

impl VertexInputs {
    pub(super) fn new(source: &Source, material: &Material) -> Self {
        let mut inputs = Self { statements: String::new(), attributes: Vec::new() };
        let mut layout = PipelineLayout::from_material(material);
        if let Some(attribute_count) = source.get_stateless_attribute_count() {
            layout = layout.with_spawn_records(attribute_count);
            inputs.statements += FIND_SPAWN_RECORD;
        }
        for (buffer_index, buffer) in layout.buffers.iter().enumerate() {
            let quad_count = buffer.stride / QUAD_SIZE;
            let first_quad = match buffer.contents {
                BufferContents::ModelVertices => {
                    format!("load_model_quad(VERTEX_ID * {quad_count}")
                }
                BufferContents::Records { .. }
                    if source.get_stateless_attribute_count().is_some() =>
                {
                    format!("load_quad(page_address + index_in_page * {quad_count}")
                }
                BufferContents::Records { stream_index, record_offset } => format!(
                    "load_quad(records[{stream_index}] + (INSTANCE_ID + {record_offset}) * {quad_count}"
                ),
            };
            for index in 0..quad_count {
                inputs.statements +=
                    &format!("uvec4 buffer{buffer_index}_{index} = {first_quad} + {index});\n");
            }
            for attribute in &buffer.attributes {
                let word_count = attribute.component_count * attribute.scalar_type.get_size() / 4;
                let words = (attribute.offset / 4..).take(word_count as usize).map(|word_index| {
                    let word =
                        format!("buffer{buffer_index}_{}[{}]", word_index / 4, word_index % 4);
                    match attribute.scalar_type {
                        ScalarType::Float32 => format!("uintBitsToFloat({word})"),
                        ScalarType::Float16 => format!("unpackHalf2x16({word})"),
                        ScalarType::Uint32 => word,
                    }
                });
                let prefix = if attribute.scalar_type == ScalarType::Uint32 { "u" } else { "" };
                let value = format!(
                    "{prefix}vec{}({})",
                    attribute.component_count,
                    Vec::from_iter(words).join(", ")
                );
                inputs.set_attribute(attribute.location as usize, value);
            }
        }
        inputs
    }

    fn set_attribute(&mut self, location: usize, value: String) {
        self.attributes.resize(self.attributes.len().max(location + 1), None);
        self.attributes[location] = Some(value);
    }

    /// Returns the value of an argument or struct member of type `ty`, which has `binding` unless it is a struct.
    pub(super) fn format_input(
        &self,
        module: &Module,
        ty: Handle<Type>,
        binding: Option<&Binding>,
    ) -> Translation {
        match (binding, &module.types[ty].inner) {
            (Some(Binding::BuiltIn(BuiltIn::VertexIndex)), _) => Ok("uint(VERTEX_ID)".into()),
            (Some(&Binding::Location { location, .. }), _)
                if let Some(Some(value)) = self.attributes.get(location as usize) =>
            {
                Ok(value.clone())
            }
            (None, TypeInner::Struct { members, .. }) => {
                let values = members
                    .iter()
                    .map(|member| self.format_input(module, member.ty, member.binding.as_ref()));
                format_constructor(module, ty, values.collect::<Translation<_>>()?)
            }
            _ => create_unsupported_error(&binding),
        }
    }
}
