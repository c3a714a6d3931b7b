//! Translates a material's WGSL to other shading languages with naga.

use std::error::Error;

use embra_asset::Diagnostic;
use naga::back::{glsl, hlsl, msl};
use naga::valid::ModuleInfo;
use naga::{Module, ResourceBinding, ShaderStage};

use crate::source::{Source, create_validator};
use crate::wgsl_writer::Variant;

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// WGSL, for WebGPU.
    Wgsl,
    /// GLSL 4.20, for OpenGL's clip space.
    Glsl,
    /// GLSL ES 3.10, for OpenGL's clip space.
    GlslEs,
    /// GLSL ES 3.00, for WebGL2. It has no binding qualifiers, so a host finds blocks and samplers by name.
    WebGl2,
    /// HLSL for shader model 5.
    Hlsl,
    /// Metal 2.
    Msl,
}

type TranslationResult = Result<String, Box<dyn Error>>;

const VIEW_GROUP: u32 = 0;
/// The binding of the uniform block in each group.
const UNIFORM_BINDING: u32 = 0;
const SCENE_DEPTH_BINDING: u32 = 1;
const FOG_BINDING: u32 = 4;
const FOG_SLOT: u8 = 2;
/// The scene's two textures lie between the material's first five textures and its others.
const SCENE_DEPTH_SLOT: u8 = 5;
const SCENE_COLOR_SLOT: u8 = 6;

/// Returns the register or texture unit of a WGSL binding. Uniform blocks and textures each count
/// from 0, and a sampler has the slot of its texture.
fn get_slot(ResourceBinding { group, binding }: ResourceBinding) -> u8 {
    match (group, binding) {
        (_, UNIFORM_BINDING) => group as u8,
        (VIEW_GROUP, SCENE_DEPTH_BINDING) => SCENE_DEPTH_SLOT,
        (VIEW_GROUP, FOG_BINDING) => FOG_SLOT,
        (VIEW_GROUP, _) => SCENE_COLOR_SLOT,
        // A material's textures and samplers alternate from binding 1.
        _ => match (binding as u8 - 1) / 2 {
            index @ ..SCENE_DEPTH_SLOT => index,
            index => index + 2,
        },
    }
}

fn iter_binding_slots(module: &Module) -> impl Iterator<Item = (ResourceBinding, u8)> {
    module
        .global_variables
        .iter()
        .filter_map(|(_, variable)| variable.binding)
        .map(|binding| (binding, get_slot(binding)))
}

fn to_glsl(module: &Module, info: &ModuleInfo, version: glsl::Version) -> TranslationResult {
    let options = glsl::Options {
        version,
        writer_flags: glsl::WriterFlags::empty(),
        binding_map: iter_binding_slots(module).collect(),
        ..Default::default()
    };
    let entry = &module.entry_points[0];
    let stage = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &stage, Default::default())?.write()?;
    Ok(text)
}

/// naga loads samplers from a heap, which only Direct3D 12 has. Returns `line` with a heap load
/// replaced by a sampler register, or `None` if `line` declares the heap.
fn remove_sampler_heap(line: &str) -> Option<String> {
    let heap_load = line.strip_prefix("static const SamplerState ").and_then(|rest| {
        let (name, index) = rest.split_once(" = ")?;
        Some((name, index.rsplit_once('[')?.1.strip_suffix("]];")?))
    });
    match heap_load {
        Some((name, slot)) => Some(format!("SamplerState {name} : register(s{slot});\n")),
        None if line.contains("SamplerHeap[") || line.contains("SamplerIndexArray :") => None,
        None => Some(format!("{line}\n")),
    }
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> TranslationResult {
    let create_target = |slot: u8| hlsl::BindTarget { register: slot.into(), ..Default::default() };
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_0,
        binding_map: iter_binding_slots(module)
            .map(|(binding, slot)| (binding, create_target(slot)))
            .collect(),
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    Ok(text.lines().filter_map(remove_sampler_heap).collect())
}

fn to_msl(module: &Module, info: &ModuleInfo) -> TranslationResult {
    let create_target = |slot| msl::BindTarget {
        buffer: Some(slot),
        texture: Some(slot),
        sampler: Some(msl::BindSamplerTarget::Resource(slot)),
        ..Default::default()
    };
    let resources = msl::EntryPointResources {
        resources: iter_binding_slots(module)
            .map(|(binding, slot)| (binding, create_target(slot)))
            .collect(),
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: (2, 0),
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    Ok(msl::write_string(module, info, &options, &Default::default())?.0)
}

fn translate_stage(wgsl: &str, language: Language, stage: ShaderStage) -> TranslationResult {
    let mut module = naga::front::wgsl::parse_str(wgsl)?;
    module.entry_points.retain(|entry| entry.stage == stage);
    // `vertex` and `fragment` are keywords in Metal.
    module.entry_points[0].name += "_main";
    let mut validator = create_validator();
    validator.validate(&module)?;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = validator.validate(&module)?;
    match language {
        Language::Wgsl => Ok(wgsl.into()),
        Language::Glsl => to_glsl(&module, &info, glsl::Version::Desktop(420)),
        Language::GlslEs => to_glsl(&module, &info, glsl::Version::new_gles(310)),
        Language::WebGl2 => {
            to_glsl(&module, &info, glsl::Version::Embedded { version: 300, is_webgl: true })
        }
        Language::Hlsl => to_hlsl(&module, &info),
        Language::Msl => to_msl(&module, &info),
    }
}

/// Returns the vertex shader and the fragment shader of `source` in `language`.
pub fn translate_source(source: &Source, language: Language) -> Result<[String; 2], Diagnostic> {
    translate_variant(source, language, Variant::default())
}

/// Does the same as [`translate_source`] for `variant`, whose `is_opengl` follows from `language`. The shadow
/// map of `receives_shadows` has no slot, so that variant is an error. So is a stateless `source`, unless `language` has no slots.
pub fn translate_variant(
    source: &Source,
    language: Language,
    variant: Variant,
) -> Result<[String; 2], Diagnostic> {
    if variant.receives_shadows {
        return Err(Diagnostic::new("a shader that receives shadows cannot be translated"));
    }
    if source.get_stateless_attribute_count().is_some() && language != Language::WebGl2 {
        return Err(Diagnostic::new("a stateless shader can be translated only for WebGL2"));
    }
    let is_opengl = matches!(language, Language::Glsl | Language::GlslEs | Language::WebGl2);
    let wgsl = source.to_wgsl(Variant { is_opengl, ..variant });
    let translate_to_language = |stage| {
        translate_stage(&wgsl, language, stage).map_err(|error| {
            Diagnostic::new(format!("cannot translate the shader to {language:?}: {error}"))
        })
    };
    Ok([translate_to_language(ShaderStage::Vertex)?, translate_to_language(ShaderStage::Fragment)?])
}
