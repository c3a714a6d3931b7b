//! Translates a material's WGSL to Godot's shading language, from naga's IR.
//!
//! That language has no mutable globals and no uniform blocks, and only a stage's main function can read the camera. So
//! each function takes the variables that it uses as further parameters, and a block is an array of quads. Particles
//! come from the [data texture](crate::data_texture), by `INSTANCE_ID`.
//!
//! | Uniform | Value |
//! |---|---|
//! | `data_texture` | The data texture |
//! | `draw_index` | The index of the draw's header |
//! | `material_block` | [`encode_material_uniforms`](crate::encode_material_uniforms) |
//! | `program_block` | The words from [`Source::to_stateless`] |
//! | `model_texture` | A model's vertices, in rows like those of the data texture |
//! | `texture_0`, `texture_1`, ... | The [texture slots](crate::get_texture_slots) |

mod blocks;
mod expressions;
mod function_writer;
mod functions;
mod math;
mod stages;
mod statements;
mod target;
mod types;
mod vertex_inputs;

use embra_asset::{Diagnostic, Error, Material};

pub use self::target::Target;
use crate::source::{Source, create_validator};
use crate::wgsl_writer::write_module;

/// Returns the shader of `source`, which belongs to `material`. `srgb_slots` has, for each texture slot, whether the
/// texture is stored in sRGB.
pub fn translate_source(
    source: &Source,
    material: &Material,
    target: Target,
    srgb_slots: &[bool],
) -> Result<String, Error> {
    let translate = || -> Result<String, Box<dyn std::error::Error>> {
        let wgsl = write_module(source.get_material_wgsl(), target.get_variant(material));
        let mut module = naga::front::wgsl::parse_str(&wgsl)?;
        let mut validator = create_validator();
        validator.validate(&module)?;
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let info = validator.validate(&module)?;
        let writer = function_writer::ModuleWriter::new(&module, &info, material);
        Ok(stages::write_shader(writer, source, target, srgb_slots)?)
    };
    translate().map_err(|error| {
        let diagnostic = Diagnostic::new(format!("cannot translate the shader for Godot: {error}"));
        // Only custom code can be the cause.
        let function_bodies = material.graph.functions.iter().map(|function| &function.body);
        match material.shader.iter().map(|shader| &shader.document).chain(function_bodies).next() {
            Some(document) => document.error(None, diagnostic),
            None => diagnostic.into(),
        }
    })
}
