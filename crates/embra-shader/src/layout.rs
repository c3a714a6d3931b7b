//! A material's vertex layout and fixed-function pipeline state.

use embra_asset::Material;
use embra_asset::Vertex;
use embra_asset::material::{Blend, Geometry, StripProfile};

/// The size in bytes of one record, in every per-instance vertex stream.
pub const RECORD_SIZE: usize = size_of::<embra_sim::Sprite>();

const QUAD_VERTEX_COUNT: u32 = 4;
const OUTLINE_VERTEX_COUNT: u32 = 8;
/// Two quads, and two vertices that join them with degenerate triangles.
const CROSS_VERTEX_COUNT: u32 = 10;
const BOX_VERTEX_COUNT: u32 = 36;

/// The type of a vertex attribute's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    /// A 32-bit float.
    Float32,
    /// A 16-bit float.
    Float16,
    /// A 32-bit unsigned integer, which only spawn records have.
    Uint32,
}

impl ScalarType {
    pub(crate) fn get_size(self) -> u32 {
        match self {
            Self::Float32 | Self::Uint32 => 4,
            Self::Float16 => 2,
        }
    }
}

/// One field of a vertex record.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) scalar_type: ScalarType,
    pub(crate) component_count: u32,
}

impl Field {
    const fn new(name: &'static str, scalar_type: ScalarType, component_count: u32) -> Self {
        Self { name, scalar_type, component_count }
    }
}

/// The fields of each per-instance stream: sprites, forms or links, and extras.
pub(crate) const STREAM_FIELDS: [&[Field]; 3] = [
    &[
        Field::new("position_and_size", ScalarType::Float32, 4),
        Field::new("rotation_and_life", ScalarType::Float32, 2),
        Field::new("color", ScalarType::Float16, 4),
    ],
    &[
        Field::new("form_or_link_low", ScalarType::Float32, 4),
        Field::new("form_or_link_high", ScalarType::Float32, 4),
    ],
    &[
        Field::new("custom", ScalarType::Float32, 4),
        Field::new("time_and_dissolve", ScalarType::Float32, 2),
        Field::new("edge_and_random", ScalarType::Float16, 4),
    ],
];

const MODEL_FIELDS: &[Field] = &[
    Field::new("position", ScalarType::Float32, 3),
    Field::new("normal", ScalarType::Float32, 3),
    Field::new("uv", ScalarType::Float32, 2),
    Field::new("color", ScalarType::Float32, 4),
];

/// Returns, for each of [`STREAM_FIELDS`], whether the batches of `material` have that stream.
pub(crate) fn get_present_streams(material: &Material) -> [bool; 3] {
    [true, material.has_forms || material.geometry.strip().is_some(), material.has_extras]
}

/// One input of the vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The shader location.
    pub location: u32,
    /// The offset in bytes from the start of the record.
    pub offset: u32,
    /// The type of each component.
    pub scalar_type: ScalarType,
    /// The number of components.
    pub component_count: u32,
}

/// The data in a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferContents {
    /// One record for each instance.
    Records {
        /// 0 for sprites, 1 for forms or links, and 2 for extras.
        stream_index: usize,
        /// The number of records to skip: 1 for the end point of a strip segment, otherwise 0.
        record_offset: u32,
    },
    /// The model's vertices.
    ModelVertices,
}

/// One vertex buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VertexBuffer {
    /// The data to bind.
    pub contents: BufferContents,
    /// The size in bytes of each element.
    pub stride: u32,
    /// The attributes of each element.
    pub attributes: Vec<Attribute>,
}

/// A blend state. With blending enabled, the destination factor is one minus the source alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blending {
    /// Blending is disabled.
    None,
    /// The source factor is one.
    PremultipliedAlpha,
    /// The source factor is the destination color for RGB, and one for alpha.
    Multiply,
}

/// The vertex layout and fixed-function state of a material's pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineLayout {
    /// The vertex buffers, in binding order.
    pub buffers: Vec<VertexBuffer>,
    /// Whether the topology is a triangle strip. Otherwise it is a triangle list.
    pub is_triangle_strip: bool,
    /// Whether counterclockwise triangles are culled. Clockwise triangles are never culled.
    pub culls_front: bool,
    /// The blend state.
    pub blending: Blending,
    /// Whether depth writes are enabled. The depth test is always enabled.
    pub writes_depth: bool,
}

/// Packs `fields` tightly, at consecutive shader locations from `next_location`, which is advanced.
fn create_attributes(fields: &[Field], next_location: &mut u32) -> Vec<Attribute> {
    let mut offset = 0;
    let create_attribute = |&Field { scalar_type, component_count, .. }: &Field| {
        let attribute =
            Attribute { location: *next_location, offset, scalar_type, component_count };
        offset += component_count * scalar_type.get_size();
        *next_location += 1;
        attribute
    };
    fields.iter().map(create_attribute).collect()
}

impl PipelineLayout {
    /// Returns the layout that the shader of `material` requires.
    pub fn from_material(material: &Material) -> Self {
        let geometry = &material.geometry;
        let mut buffers = Vec::new();
        let mut location = 0;
        // A strip binds each stream twice, for the two ends of a segment.
        for record_offset in 0..=u32::from(geometry.strip().is_some()) {
            for (stream_index, is_present) in get_present_streams(material).into_iter().enumerate()
            {
                // An absent stream still reserves its locations.
                let attributes = create_attributes(STREAM_FIELDS[stream_index], &mut location);
                if is_present {
                    buffers.push(VertexBuffer {
                        contents: BufferContents::Records { stream_index, record_offset },
                        stride: RECORD_SIZE as u32,
                        attributes,
                    });
                }
            }
        }
        let is_mesh = matches!(geometry, Geometry::Meshes { .. });
        if is_mesh {
            buffers.push(VertexBuffer {
                contents: BufferContents::ModelVertices,
                stride: size_of::<Vertex>() as u32,
                attributes: create_attributes(MODEL_FIELDS, &mut location),
            });
        }
        let is_decal = matches!(geometry, Geometry::Decals);
        let blending = match material.settings.blend {
            Blend::Opaque | Blend::Cutout => Blending::None,
            Blend::Multiply => Blending::Multiply,
            _ => Blending::PremultipliedAlpha,
        };
        Self {
            buffers,
            is_triangle_strip: !is_mesh && !is_decal,
            // The outside of a tube is clockwise. Its far wall could blend over its near wall.
            culls_front: is_decal || geometry.is_tube() && blending != Blending::None,
            blending,
            // A decal's box is drawn at the near plane, and must not write that depth.
            writes_depth: blending == Blending::None && !is_decal,
        }
    }

    /// Replaces the record streams with one stream of spawn records, for a stateless shader with `attribute_count`
    /// attributes.
    #[must_use]
    pub fn with_spawn_records(mut self, attribute_count: usize) -> Self {
        const QUAD: Field = Field::new("quad", ScalarType::Uint32, 4);
        let fields = vec![QUAD; attribute_count];
        let spawn_records = VertexBuffer {
            contents: BufferContents::Records { stream_index: 0, record_offset: 0 },
            stride: (attribute_count * size_of::<[u32; 4]>()) as u32,
            attributes: create_attributes(&fields, &mut 0),
        };
        self.buffers.retain(|buffer| buffer.contents == BufferContents::ModelVertices);
        self.buffers.insert(0, spawn_records);
        self
    }
}

/// Returns the number of vertices to draw for each instance of `geometry`, or of indices for a mesh.
pub fn get_vertex_count(geometry: &Geometry) -> u32 {
    match geometry {
        Geometry::Meshes { model, .. } => 3 * model.triangles.len() as u32,
        Geometry::Sprites { outline: Some(_), .. } => OUTLINE_VERTEX_COUNT,
        Geometry::Decals => BOX_VERTEX_COUNT,
        Geometry::Ribbons { strip, .. } | Geometry::Beams { strip, .. } => match strip.profile {
            StripProfile::Flat => QUAD_VERTEX_COUNT,
            StripProfile::Cross => CROSS_VERTEX_COUNT,
            StripProfile::Tube => 2 * (strip.side_count + 1),
        },
        _ => QUAD_VERTEX_COUNT,
    }
}
