//! Converts a camera's `DistanceFog`.

use std::f32::consts::PI;

use bevy::pbr::{DistanceFog, FogFalloff as BevyFalloff};
use bevy::prelude::*;
use embra_wgpu::{Fog, FogFalloff, Lighting};

/// Returns the fog that matches `fog` on Bevy's meshes, under the sun of `lighting`.
pub(crate) fn convert_fog(fog: &DistanceFog, lighting: &Lighting) -> Fog {
    let color = fog.color.to_linear();
    let glow = fog.directional_light_color.to_linear();
    Fog {
        color: color.to_vec3(),
        opacity: color.alpha,
        // `lighting` has the light that a white surface reflects, which is the illuminance over π.
        sun_glow: glow.to_vec3() * glow.alpha.max(0.0) * lighting.sun * PI,
        sun_exponent: fog.directional_light_exponent,
        falloff: match fog.falloff {
            BevyFalloff::Linear { start, end } => FogFalloff::Linear { start, end },
            BevyFalloff::Exponential { density } => FogFalloff::Exponential { density },
            BevyFalloff::ExponentialSquared { density } => {
                FogFalloff::ExponentialSquared { density }
            }
            BevyFalloff::Atmospheric { extinction, inscattering } => {
                FogFalloff::Atmospheric { extinction, inscattering }
            }
        },
    }
}
