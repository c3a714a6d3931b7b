//! Distance fog, and its uniform block.

use encase::{ShaderSize, ShaderType};
use glam::Vec3;

use crate::uniform_block::encode_block;

/// The size of the fog's uniform block, in `f32`s.
pub const FOG_FLOAT_COUNT: usize = FogBlock::SHADER_SIZE.get() as usize / size_of::<f32>();

/// How the fog grows with the distance from the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FogFalloff {
    /// The fog grows at a constant rate between two distances.
    Linear {
        /// The distance at which the fog begins.
        start: f32,
        /// The distance from which only the fog is visible.
        end: f32,
    },
    /// The transmittance is `exp(-distance * density)`.
    Exponential {
        /// The density, per meter.
        density: f32,
    },
    /// The transmittance is `exp(-(distance * density)²)`.
    ExponentialSquared {
        /// The density, per meter.
        density: f32,
    },
    /// As in three.js, the fog follows `smoothstep` between two depths along the view direction.
    SmoothDepth {
        /// The depth at which the fog begins.
        start: f32,
        /// The depth from which only the fog is visible.
        end: f32,
    },
    /// As in three.js, the transmittance is `exp(-(depth * density)²)`.
    ExponentialSquaredDepth {
        /// The density, per meter.
        density: f32,
    },
    /// Exponential fog with separate densities for each color channel.
    Atmospheric {
        /// The density, per meter, at which a surface's color is lost.
        extinction: Vec3,
        /// The density, per meter, at which the fog's color is added.
        inscattering: Vec3,
    },
}

/// Distance fog. Colors are linear. The default has no effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// The color of the fog.
    pub color: Vec3,
    /// The amount of fog at an infinite distance, from 0 to 1.
    pub opacity: f32,
    /// The color that is added to `color` in the direction of the sun.
    pub sun_glow: Vec3,
    /// The power of the cosine of the angle to the sun that scales `sun_glow`.
    pub sun_exponent: f32,
    /// How the fog grows with distance.
    pub falloff: FogFalloff,
}

impl Default for Fog {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            opacity: 1.0,
            sun_glow: Vec3::ZERO,
            sun_exponent: 8.0,
            falloff: FogFalloff::Exponential { density: 0.0 },
        }
    }
}

/// `EmbraFog` in `fog.wgsl`. Every falloff is a case of one formula, whose other terms are 0.
#[derive(Default, ShaderType)]
struct FogBlock {
    color: Vec3,
    opacity: f32,
    sun_glow: Vec3,
    sun_exponent: f32,
    extinction: Vec3,
    squared_density: f32,
    inscattering: Vec3,
    linear_start: f32,
    linear_slope: f32,
    uses_smooth_depth: f32,
}

impl Fog {
    /// Returns the contents of the uniform block.
    pub fn encode_block(&self) -> [f32; FOG_FLOAT_COUNT] {
        let Self { color, opacity, sun_glow, sun_exponent, falloff } = *self;
        let mut block = FogBlock { color, opacity, sun_glow, sun_exponent, ..FogBlock::default() };
        let uses_depth = matches!(
            falloff,
            FogFalloff::SmoothDepth { .. } | FogFalloff::ExponentialSquaredDepth { .. }
        );
        block.uses_smooth_depth = uses_depth.into();
        match falloff {
            FogFalloff::Linear { start, end } | FogFalloff::SmoothDepth { start, end } => {
                block.linear_start = start;
                block.linear_slope = (end - start).recip().clamp(-1e9, 1e9);
            }
            FogFalloff::Exponential { density } => {
                block.extinction = Vec3::splat(density);
                block.inscattering = block.extinction;
            }
            FogFalloff::ExponentialSquared { density }
            | FogFalloff::ExponentialSquaredDepth { density } => {
                block.squared_density = density * density
            }
            FogFalloff::Atmospheric { extinction, inscattering } => {
                block.extinction = extinction;
                block.inscattering = inscattering;
            }
        }
        encode_block(&block)
    }
}
