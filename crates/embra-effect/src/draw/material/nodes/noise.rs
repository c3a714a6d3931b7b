//! The procedural noise node.

use embra_asset::material::Function;

use super::{Expr, MaterialNode, NodeInput, NodeScope};
use crate::{Diagnostic, choice, settings};

choice! {
    /// The pattern of a noise node.
    pub enum NoisePattern {
        /// Smooth blobs: Perlin's gradient noise.
        Gradient as "gradient",
        /// Cells that are dark at their centers: Worley's noise.
        Cellular as "cellular",
    }
}

settings! {
    /// Procedural noise from 0 to 1. Over a vec2, it repeats at each whole number as a texture does, and so has no
    /// seam around a cylinder or in polar coordinates. Over a vec3, it never repeats.
    pub struct Noise as "noise" {
        /// The vec2 or vec3 at which the noise is sampled.
        position: NodeInput = "uv";
        /// The number of features in one unit of `position`, on all axes or on each. Over a vec2 it is rounded.
        scale: NodeInput = 4.0;
        /// Changes the pattern smoothly. It is a different one after a change of 1.
        evolution: NodeInput = 0.0;
        /// The pattern.
        pattern: NoisePattern = NoisePattern::Gradient;
        /// The number of layers, each with features half as large as those of the last.
        octaves: i64 = 1, from 1.0, to 6.0;
        /// The weight of each layer, relative to the last.
        roughness: NodeInput = 0.5;
    }
}

impl MaterialNode for Noise {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let builder = scope.builder;
        let input = scope.evaluate("position", &self.position)?;
        // Gradient noise has little contrast in the planes of its lattice.
        let evolution = scope.evaluate_as("evolution", &self.evolution, 1)? + 0.37;
        let mut period = builder.add_literal(0.0).repeat(3);
        let mut position = if input.component_count <= 2 {
            let scale = (scope.evaluate_as("scale", &self.scale, 2)? + 0.5).floor().max(1.0);
            period = scale.extend(0.0);
            (input * scale).extend(evolution)
        } else {
            input.rgb() * scope.evaluate_as("scale", &self.scale, 3)? + evolution * [0.0, 0.0, 1.0]
        };
        let roughness = scope.evaluate_as("roughness", &self.roughness, 1)?.saturate();
        let function = match self.pattern {
            NoisePattern::Gradient => Function::GradientNoise,
            NoisePattern::Cellular => Function::CellularNoise,
        };
        let mut weight = builder.add_literal(1.0);
        let mut total = builder.call(function, 1, &[position, period]);
        let mut weight_sum = weight;
        let mut squared_weight_sum = weight;
        for _ in 1..self.octaves {
            position = position * 2.0 + [0.31, 0.57, 7.13];
            period = period * 2.0;
            weight = weight * roughness;
            total = total + builder.call(function, 1, &[position, period]) * weight;
            weight_sum = weight_sum + weight;
            squared_weight_sum = squared_weight_sum + weight * weight;
        }
        Ok(match self.pattern {
            // Independent layers add in variance, so this keeps the contrast.
            NoisePattern::Gradient => (total / squared_weight_sum.sqrt() * 0.5 + 0.5).saturate(),
            NoisePattern::Cellular => total / weight_sum,
        })
    }
}
