//! The materials that have shadows, and the uniform block of the sun's shadow map.

use embra_asset::Material;
use embra_asset::material::{Blend, Geometry};
use encase::{ShaderSize, ShaderType};
use glam::Mat4;

use crate::uniform_block::encode_block;

/// The size of the uniform block of [`SunShadows`], in `f32`s.
pub const SHADOW_FLOAT_COUNT: usize = SunShadowBlock::SHADER_SIZE.get() as usize / size_of::<f32>();

const MAX_CASCADES: usize = 4;

/// Returns whether `material` casts and receives shadows, as opaque and cutout meshes do.
pub fn has_shadows(material: &Material) -> bool {
    matches!(material.geometry, Geometry::Meshes { .. })
        && matches!(material.settings.blend, Blend::Opaque | Blend::Cutout)
}

/// One layer of the sun's shadow map. `EmbraShadowCascade` in `shadows.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub struct ShadowCascade {
    /// The transform from world space to the layer's clip space, which is orthographic.
    pub clip_from_world: Mat4,
    /// The depth in the view, in meters, up to which this cascade is used.
    pub far_distance: f32,
    /// The distance that a receiver is moved along its normal, in meters.
    pub normal_bias: f32,
    /// The array layer of the shadow map.
    pub layer: u32,
}

/// The cascades of the sun's shadow map. The default has none, and so no shadow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SunShadows {
    /// The cascades, nearest first. The first 4 are used.
    pub cascades: Vec<ShadowCascade>,
    /// The distance that a receiver is moved towards the sun, in meters.
    pub depth_bias: f32,
    /// The fraction of a cascade's `far_distance` over which it blends into the next cascade.
    pub overlap: f32,
}

/// `EmbraSunShadows` in `shadows.wgsl`.
#[derive(ShaderType)]
struct SunShadowBlock {
    cascades: [ShadowCascade; MAX_CASCADES],
    cascade_count: u32,
    depth_bias: f32,
    overlap: f32,
}

impl SunShadows {
    /// Returns the contents of the uniform block.
    pub fn encode_block(&self) -> [f32; SHADOW_FLOAT_COUNT] {
        encode_block(&SunShadowBlock {
            cascades: std::array::from_fn(|index| {
                self.cascades.get(index).copied().unwrap_or_default()
            }),
            cascade_count: self.cascades.len().min(MAX_CASCADES) as u32,
            depth_bias: self.depth_bias,
            overlap: self.overlap,
        })
    }
}
