//! Everything that a renderer needs to draw an emitter.

mod geometry;
mod graph;
mod ramp;
mod settings;

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

pub use geometry::{Across, Facing, Geometry, Outline, Strip, StripProfile, Wrap};
pub use graph::{
    CustomFunction, Function, Graph, Input, MAX_UNIFORM_VECTORS, Node, NodeIndex, Operation,
    RECORD_SCALAR_COUNT, TextureFunction, ValueSource,
};
pub use ramp::{RAMP_POINTS, Ramp};
use serde::{Deserialize, Serialize};
pub use settings::{Blend, MaterialSettings, Sort};

use crate::source_text::SourceText;
use crate::texture::{Texture, TextureUsage};

/// The maximum number of a material's textures. With the scene's, they fit WebGL2's 16 texture units.
pub const TEXTURE_SLOT_COUNT: usize = 12;

/// The textures of a material, in the order of their slots.
#[derive(Clone, Debug, Default)]
pub struct Textures {
    /// The main texture, in slot 0.
    pub texture: Arc<Texture>,
    /// The textures from slot 1 on.
    pub others: Vec<Arc<Texture>>,
}

impl Textures {
    /// Iterates over the textures, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Texture>> {
        [&self.texture].into_iter().chain(&self.others)
    }
}

/// How a material samples the texture in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextureSampling {
    /// How the channels are interpreted.
    pub usage: TextureUsage,
    /// Whether the texture has the frames of the material's flipbook.
    pub is_sheet: bool,
    /// For each axis, whether the address mode is repeat. Otherwise it is clamp to edge.
    pub repeats: [bool; 2],
}

/// The source and parameters of a custom shader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShaderSource {
    /// The WGSL source, not yet validated.
    pub document: SourceText,
    /// The name and the one, three or four components of each parameter.
    pub params: Vec<(String, Vec<ValueSource>)>,
    /// The slot that `sample_mask` reads.
    pub mask_slot: u8,
}

/// The data that a renderer needs to draw an emitter's particles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Material {
    /// The geometry of each particle.
    pub geometry: Geometry,
    /// The settings that all particles share.
    pub settings: MaterialSettings,
    /// The textures. A pack stores them separately, since materials share them.
    #[serde(skip)]
    pub textures: Textures,
    /// One item for each of the `textures`.
    pub sampling: Vec<TextureSampling>,
    /// The shading program.
    pub graph: Graph,
    /// The flipbook's column count, row count and frame count.
    pub flipbook_grid: [u32; 3],
    /// The custom shader, if any.
    pub shader: Option<ShaderSource>,
    /// Whether batches have `Form` records, or `Link` records for strips.
    pub has_forms: bool,
    /// Whether batches have `Extra` records.
    pub has_extras: bool,
}

impl Material {
    /// Returns whether a user's WGSL is part of the material, as its `shader` or as a node of its graph.
    pub fn has_custom_code(&self) -> bool {
        self.shader.is_some() || !self.graph.functions.is_empty()
    }

    /// Returns an upper bound on the distance of a vertex from its record's position, in units of the
    /// record's size. The bound excludes enlargement by `screen_size`.
    pub fn radius(&self) -> f32 {
        let get_pivot_distance = |pivot: &[f32; 2]| pivot[0].abs() + pivot[1].abs();
        let undisplaced_radius = match &self.geometry {
            Geometry::Nothing => 0.0,
            Geometry::Sprites { pivot, .. } => {
                get_pivot_distance(pivot) + if self.has_forms { 1.0 } else { FRAC_1_SQRT_2 }
            }
            Geometry::Meshes { model, pivot, .. } => {
                get_pivot_distance(pivot) + model.compute_max_l1_norm()
            }
            Geometry::Decals => 1.5,
            Geometry::Ribbons { strip, .. } | Geometry::Beams { strip, .. } => {
                0.5 * strip.widths.iter().copied().fold(0.0, f32::max)
            }
        };
        undisplaced_radius + self.settings.max_displacement
    }
}
