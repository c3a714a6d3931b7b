//! Reads WGSL uniform blocks as arrays of quads.

use naga::{ArraySize, Handle, Module, ResourceBinding, ScalarKind, Type, TypeInner, VectorSize};

use super::types::{
    Translation, create_unsupported_error, format_constructor, format_numeric_type,
};
use crate::data_texture::FOG_QUAD_OFFSET;

const QUAD_SIZE: u32 = 16;

/// A uniform block of a material's WGSL.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    View,
    Fog,
    Material,
    Program,
    Stateless,
}

impl Block {
    pub(super) fn from_binding(binding: ResourceBinding) -> Option<Self> {
        match [binding.group, binding.binding] {
            [0, 0] => Some(Self::View),
            [0, 4] => Some(Self::Fog),
            [1, 0] => Some(Self::Material),
            [2, 0] => Some(Self::Program),
            [3, 0] => Some(Self::Stateless),
            _ => None,
        }
    }

    /// Returns the variable that has the block's address, if the block is in the data texture.
    pub(super) fn get_address_variable(self) -> Option<&'static str> {
        match self {
            Self::View | Self::Fog => Some("view_address"),
            Self::Stateless => Some("stateless_address"),
            Self::Material | Self::Program => None,
        }
    }

    fn format_quad(self, index: &str) -> String {
        match self {
            Self::View => format!("load_quad(view_address + {index})"),
            Self::Fog => format!("load_quad(view_address + {FOG_QUAD_OFFSET} + {index})"),
            Self::Stateless => format!("load_quad(stateless_address + {index})"),
            Self::Material => format!("material_block[{index}]"),
            Self::Program => format!("program_block[{index}]"),
        }
    }
}

/// The location of a value in a block.
#[derive(Clone)]
pub(super) struct BlockPointer {
    pub(super) block: Block,
    /// The terms of the quad index that are not constant, each followed by ` + `.
    pub(super) dynamic_terms: String,
    pub(super) byte_offset: u32,
}

impl BlockPointer {
    pub(super) fn add_bytes(&self, byte_count: u32) -> Self {
        Self { byte_offset: self.byte_offset + byte_count, ..self.clone() }
    }

    /// Returns the element at `index` of an array with `stride`, which is a multiple of a quad in a uniform block.
    pub(super) fn add_elements(&self, index: &str, stride: u32) -> Self {
        let dynamic_terms =
            format!("{}int({index}) * {} + ", self.dynamic_terms, stride / QUAD_SIZE);
        Self { dynamic_terms, ..self.clone() }
    }

    /// Returns the scalar, or the vector of `size`, at this location.
    pub(super) fn format_numeric_load(&self, kind: ScalarKind, size: Option<VectorSize>) -> String {
        let index = format!("{}{}", self.dynamic_terms, self.byte_offset / QUAD_SIZE);
        let first_component = (self.byte_offset % QUAD_SIZE / 4) as usize;
        let components = &"xyzw"[first_component..][..size.map_or(1, |size| size as usize)];
        let quad = self.block.format_quad(&index);
        // Indexing a swizzle compiles to an instruction that Godot's SPIR-V optimizer lacks.
        let value =
            if size == Some(VectorSize::Quad) { quad } else { format!("{quad}.{components}") };
        match kind {
            // The material block has only floats, and the others are stored as words.
            ScalarKind::Float if self.block != Block::Material => {
                format!("uintBitsToFloat({value})")
            }
            ScalarKind::Sint => format!("{}({value})", format_numeric_type(kind, size)),
            _ => value,
        }
    }

    /// Returns the value of type `ty` at this location.
    pub(super) fn format_load(&self, module: &Module, ty: Handle<Type>) -> Translation {
        let components = match module.types[ty].inner {
            TypeInner::Scalar(scalar) => return Ok(self.format_numeric_load(scalar.kind, None)),
            TypeInner::Vector { size, scalar } => {
                return Ok(self.format_numeric_load(scalar.kind, Some(size)));
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), stride } => (0..length
                .get())
                .map(|index| self.add_bytes(index * stride).format_load(module, base))
                .collect::<Translation<_>>()?,
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .map(|member| self.add_bytes(member.offset).format_load(module, member.ty))
                .collect::<Translation<_>>()?,
            ref other => return create_unsupported_error(other),
        };
        format_constructor(module, ty, components)
    }
}
