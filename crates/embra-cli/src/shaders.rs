//! `embra shaders`

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use embra_preview::{InputFiles, write_atomically};
use embra_shader::{Source, Variant, translate_variant};
use serde_json::json;

use crate::arguments::{Language, ShadersArguments};
use crate::input::load_effect;
use crate::report::Report;

pub(crate) fn run(arguments: &ShadersArguments) -> Result<Report> {
    let (language, extension) = match arguments.language {
        Language::Glsl => (embra_shader::Language::Glsl, "glsl"),
        Language::GlslEs => (embra_shader::Language::GlslEs, "es.glsl"),
        Language::Webgl2 => (embra_shader::Language::WebGl2, "webgl2.glsl"),
        Language::Hlsl => (embra_shader::Language::Hlsl, "hlsl"),
        Language::Msl => (embra_shader::Language::Msl, "metal"),
        Language::Wgsl => (embra_shader::Language::Wgsl, "wgsl"),
    };
    let inputs: Vec<_> =
        arguments.files.iter().map(|file| InputFiles::find(file)).collect::<Result<_>>()?;
    let output_directory = &arguments.output;
    std::fs::create_dir_all(output_directory)
        .with_context(|| format!("cannot create `{}`", output_directory.display()))?;
    let variant = Variant { has_fog: arguments.fog, ..Variant::default() };
    let mut written_keys = BTreeSet::new();
    let mut emitters = Vec::new();
    for file in &arguments.files {
        let effect = load_effect(file)?;
        let materials = (effect.emitters().iter())
            .flat_map(|emitter| emitter.iter_materials().map(move |material| (emitter, material)));
        for (emitter, material) in materials {
            let (source, _) = Source::from_material(material);
            let key = format!("{:016x}", source.get_key());
            emitters.push(
                json!({ "file": file.display().to_string(), "name": emitter.name, "key": key }),
            );
            if !written_keys.insert(key.clone()) {
                continue;
            }
            for (stage, code) in
                ["vert", "frag"].into_iter().zip(translate_variant(&source, language, variant)?)
            {
                let path = output_directory.join(format!("{key}.{stage}.{extension}"));
                inputs.iter().try_for_each(|inputs| inputs.check_output(&path))?;
                write_atomically(&path, |file| Ok(file.write_all(code.as_bytes())?))?;
            }
        }
    }
    let text = format!(
        "Wrote {} shader pairs for {} materials to {}",
        written_keys.len(),
        emitters.len(),
        output_directory.display()
    );
    Ok(Report::new(text, json!({ "keys": written_keys, "emitters": emitters })))
}
