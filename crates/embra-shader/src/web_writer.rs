//! Translates the shaders of a pack's effects for browsers.

use std::collections::HashMap;
use std::sync::Arc;

use embra_asset::{Diagnostic, Effect, Error};

use crate::material_variant::MaterialVariant;
use crate::source::Source;
use crate::translate::{Language, translate_variant};
use crate::web::{MaterialEntry, StatelessInputs, WebShader, WebShaders};
use crate::wgsl_writer::Variant;

/// The functions of `fragment.wgsl` and `scene_color.wgsl` that a WebGL2 host defines.
const HOST_FUNCTIONS: [&str; 2] = ["encode_srgb", "decode_from_target"];

/// Replaces the definition of the function `name` in `glsl`, if there is one, with its prototype.
fn remove_definition(glsl: String, name: &str) -> String {
    let parts = glsl.split_once(&format!("\nvec3 {name}("));
    match parts.and_then(|(before, rest)| Some([before, rest.split_once("\n}\n")?.1])) {
        Some([before, after]) => format!("{before}\nvec3 {name}(vec3);\n{after}"),
        None => glsl,
    }
}

fn translate_for_web(source: &Source) -> Result<WebShader, Diagnostic> {
    let variant = Variant { has_fog: true, ..Variant::default() };
    let gl_variant = Variant { encodes_srgb: true, fogs_encoded_color: true, ..variant };
    let [vertex_glsl, fragment_glsl] = translate_variant(source, Language::WebGl2, gl_variant)?;
    let fragment_glsl = HOST_FUNCTIONS.into_iter().fold(fragment_glsl, remove_definition);
    Ok(WebShader { wgsl: source.to_wgsl(variant), vertex_glsl, fragment_glsl })
}

impl WebShaders {
    /// Returns the shaders of `effects` in postcard's encoding, for `Cooker::finish_for_web`.
    pub fn encode_effects(effects: &[Arc<Effect>]) -> Result<Vec<u8>, Error> {
        let mut shaders = Self::default();
        let mut indices = HashMap::new();
        for variant in effects.iter().flat_map(|effect| MaterialVariant::list_for_effect(effect)) {
            let (mut source, error) = Source::from_material(variant.material);
            error.map_or(Ok(()), Err)?;
            let stateless = variant.get_program().map(|program| {
                let (stateless_source, program_words) =
                    source.to_stateless(variant.material, &program);
                source = stateless_source;
                StatelessInputs { attribute_count: program.count_attributes(), program_words }
            });
            let shader_index = *indices.entry(source.clone()).or_insert(shaders.shaders.len());
            if shader_index == shaders.shaders.len() {
                shaders.shaders.push(translate_for_web(&source)?);
            }
            shaders.materials.push(MaterialEntry { shader_index, stateless });
        }
        Ok(postcard::to_vec(&shaders).expect("the shaders are plain data"))
    }
}
