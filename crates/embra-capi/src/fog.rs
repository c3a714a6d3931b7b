//! The uniform block of distance fog.

use embra_shader::{FOG_FLOAT_COUNT, FogFalloff};

use crate::boundary::{Status, parse_enum, read_argument, run_guarded};
use crate::types::Vec3;

/// How the fog grows with the distance from the camera.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern)]
pub enum Falloff {
    /// The fog grows at a constant rate from `start` to `end`.
    Linear,
    /// The transmittance is `exp(-distance * density)`.
    Exponential,
    /// The transmittance is `exp(-(distance * density)²)`.
    ExponentialSquared,
    /// Exponential fog with `extinction` and `inscattering` for each color channel.
    Atmospheric,
}

/// Distance fog. Colors are linear. Zero-initialize the fields that are not needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Fog {
    /// The color of the fog.
    pub color: Vec3,
    /// The amount of fog at an infinite distance, from 0 to 1.
    pub opacity: f32,
    /// The color that is added to `color` in the direction of the view's sun.
    pub sun_glow: Vec3,
    /// The power of the cosine of the angle to the sun that scales `sun_glow`.
    pub sun_exponent: f32,
    /// An `EmbraFalloff`.
    pub falloff: u32,
    /// For linear fog, the distance at which it begins.
    pub start: f32,
    /// For linear fog, the distance from which only the fog is visible.
    pub end: f32,
    /// For exponential fog, squared or not, the density per meter.
    pub density: f32,
    /// For atmospheric fog, the density per meter at which a surface's color is lost.
    pub extinction: Vec3,
    /// For atmospheric fog, the density per meter at which the fog's color is added.
    pub inscattering: Vec3,
}

/// The contents of uniform block 2, which the shaders of `embra_fog_shaders` read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FogUniforms {
    /// The values to upload.
    pub values: [f32; 20],
}

const _: () = assert!(size_of::<FogUniforms>() == size_of::<[f32; FOG_FLOAT_COUNT]>());

/// Writes the uniform block of `fog` to `uniforms`. Returns `INVALID` if the falloff is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_fog_uniforms(fog: *const Fog, uniforms: *mut FogUniforms) -> Status {
    run_guarded(|| {
        let fog = read_argument!(get_reference(fog));
        let Fog { opacity, sun_exponent, start, end, density, .. } = *fog;
        let falloff = match parse_enum("EmbraFog.falloff", fog.falloff)? {
            Falloff::Linear => FogFalloff::Linear { start, end },
            Falloff::Exponential => FogFalloff::Exponential { density },
            Falloff::ExponentialSquared => FogFalloff::ExponentialSquared { density },
            Falloff::Atmospheric => FogFalloff::Atmospheric {
                extinction: fog.extinction.into(),
                inscattering: fog.inscattering.into(),
            },
        };
        let fog = embra_shader::Fog {
            color: fog.color.into(),
            opacity,
            sun_glow: fog.sun_glow.into(),
            sun_exponent,
            falloff,
        };
        read_argument!(get_output(uniforms)).write(FogUniforms { values: fog.encode_block() });
        Ok(())
    })
}
