//! The shaders that a pack carries for browsers, whose runtime is too small to translate them.

use std::sync::{Arc, Weak};

use embra_asset::Material;
use embra_asset::pack::PackedEffect;
use serde::{Deserialize, Serialize};

use crate::material_variant::MaterialVariant;

/// One shader, with fog, in both of the web's languages.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct WebShader {
    /// For a linear target and a single-sampled scene depth.
    pub wgsl: String,
    /// In GLSL ES 3.00.
    pub vertex_glsl: String,
    /// In GLSL ES 3.00. The host appends the definitions of `vec3 encode_srgb(vec3)`, which converts linear color to the
    /// target's encoding, and of its inverse, `vec3 decode_from_target(vec3)`.
    pub fragment_glsl: String,
}

/// The inputs of a stateless shader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StatelessInputs {
    /// The number of attributes in a spawn record.
    pub attribute_count: usize,
    /// The uniform block at binding 0 of group 2.
    pub program_words: Vec<u32>,
}

/// A material, and its shader for either simulated or stateless particles.
#[derive(Clone, Debug)]
pub struct WebMaterial {
    /// The material, while its effect is loaded.
    pub material: Weak<Material>,
    /// The shader.
    pub shader: Arc<WebShader>,
    /// Set for stateless particles.
    pub stateless: Option<StatelessInputs>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MaterialEntry {
    pub(crate) shader_index: usize,
    pub(crate) stateless: Option<StatelessInputs>,
}

/// The shaders of a pack's effects.
#[derive(Default, Serialize, Deserialize)]
pub struct WebShaders {
    pub(crate) shaders: Vec<WebShader>,
    /// One for each item of [`MaterialVariant::list_for_effect`], in the order of the effects.
    pub(crate) materials: Vec<MaterialEntry>,
}

impl WebShaders {
    /// Pairs the shaders with the materials of `effects`. Returns `None` if they were made for other effects.
    pub fn into_materials(self, effects: &[PackedEffect]) -> Option<Vec<WebMaterial>> {
        let shaders: Vec<_> = self.shaders.into_iter().map(Arc::new).collect();
        let mut entries = self.materials.into_iter();
        let variants =
            effects.iter().flat_map(|packed| MaterialVariant::list_for_effect(&packed.effect));
        variants
            .map(|MaterialVariant { material, .. }| {
                let MaterialEntry { shader_index, stateless } = entries.next()?;
                let shader = shaders.get(shader_index)?.clone();
                Some(WebMaterial { material: Arc::downgrade(material), shader, stateless })
            })
            .collect()
    }
}
