//! Assembles a material's WGSL from the files in `wgsl/` and generated declarations.

use std::fmt::Write;

use embra_asset::material::{Across, Blend, CustomFunction, Facing, Geometry, ShaderSource};
use embra_asset::{Material, TexelConversion};

use crate::fixed_wgsl::{FOG_WGSL, FileSet, Library, SHADOWS_WGSL, VertexStage};
use crate::graph_writer::{GraphWriter, format_value_source, get_type_name};
use crate::layout::{Field, STREAM_FIELDS, get_present_streams};
use crate::texture_slots::get_texture_slots;

/// Starts every module, on the same line as a custom shader's first line. Browsers otherwise reject
/// a texture sample or a derivative in non-uniform control flow, which native back ends accept.
pub(crate) const DIRECTIVES: &str = "diagnostic(off, derivative_uniformity); ";

/// The last member of `Params`, which is there because WGSL forbids an empty struct.
pub(crate) const PARAMS_PLACEHOLDER: &str = "embra_end";

/// The start of what follows the custom code and its interface in a module.
pub(crate) const FIRST_GENERATED_DECLARATION: &str = "const VALUE_VECTOR_COUNT";

/// The statement that calls a custom shader.
pub(crate) const SHADE_CALL: &str = "result = shade(surface);";

/// Which of the WGSL that a user wrote is part of a module.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CustomCode {
    All,
    /// The custom shader changes nothing, and each custom function returns 0.
    None,
    /// Only the custom shader.
    #[cfg_attr(not(feature = "validate"), expect(dead_code, reason = "only validation uses it"))]
    Shader,
    /// Only the custom function at this index.
    Function(usize),
}

/// The WGSL that is specific to a material, and the files that it calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MaterialWgsl {
    pub(crate) text: String,
    files: FileSet,
}

/// The shader options that depend on the render target and the graphics API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// Whether the scene depth texture is multisampled.
    pub reads_multisampled_depth: bool,
    /// Whether every fragment adds 1 to the red channel instead of being shaded.
    pub counts_overdraw: bool,
    /// Whether clip depth runs from -1 to 1, and the first row of a target is its bottom row.
    pub is_opengl: bool,
    /// Whether the target stores sRGB values without converting them, so the shader must encode them.
    pub encodes_srgb: bool,
    /// Whether the shader applies the [`Fog`](crate::Fog) at binding 4 of group 0.
    pub has_fog: bool,
    /// Whether fog is mixed into the encoded color, as three.js's `WebGLRenderer` does. Its color must be encoded too.
    pub fogs_encoded_color: bool,
    /// Whether the shader reads [`SunShadows`](crate::SunShadows), a depth texture array and a comparison
    /// sampler, at bindings 5 to 7 of group 0.
    pub receives_shadows: bool,
    /// Whether the target is a shadow map, into which both sides of a mesh are drawn.
    pub is_shadow_map: bool,
}

/// Returns the fog and shadow functions of `variant`, or substitutes that do nothing.
fn write_view_effects(files: FileSet, variant: Variant) -> String {
    const NO_FOG: &str =
        "fn embra_apply_fog(color: vec4f, position: vec3f) -> vec4f { return color; }\n";
    const NO_SHADOWS: &str =
        "fn embra_compute_sun_visibility(position: vec3f, normal: vec3f) -> f32 { return 1.0; }\n";
    let lacks_scene_color = variant.has_fog && !files.contains(Library::SceneColor);
    [
        if variant.has_fog { FOG_WGSL } else { NO_FOG },
        if lacks_scene_color { "const embra_sampled_scene_color = vec3f();\n" } else { "" },
        if variant.receives_shadows { SHADOWS_WGSL } else { NO_SHADOWS },
    ]
    .concat()
}

/// Returns a complete module: the directives, `material_wgsl` and its files, and the declarations of `variant`.
pub(crate) fn write_module(material_wgsl: &MaterialWgsl, variant: Variant) -> String {
    let files = material_wgsl.files.join() + &write_view_effects(material_wgsl.files, variant);
    let material_wgsl = &material_wgsl.text;
    let Variant {
        reads_multisampled_depth,
        counts_overdraw,
        is_opengl,
        encodes_srgb,
        fogs_encoded_color,
        is_shadow_map,
        ..
    } = variant;
    let depth_type =
        if reads_multisampled_depth { "texture_multisampled_2d" } else { "texture_2d" };
    format!(
        "{DIRECTIVES}{material_wgsl}\n{files}@group(0) @binding(1) var scene_depth: {depth_type}<f32>;\n\
        const COUNTS_OVERDRAW = {counts_overdraw};\nconst IS_OPENGL = {is_opengl};\n\
        const ENCODES_SRGB = {encodes_srgb};\nconst IS_SHADOW_MAP = {is_shadow_map};\n\
        const FOGS_ENCODED_COLOR = {fogs_encoded_color};\n"
    )
}

/// Returns the vertex input struct `Instance`, and `load_particle`. A strip also gets
/// `load_next_particle`, for the end point of a segment.
fn write_instance_struct(material: &Material) -> String {
    let mut members = String::new();
    let mut functions = String::new();
    let mut location = 0;
    let prefixes: &[_] = if material.geometry.strip().is_some() { &["", "next_"] } else { &[""] };
    for prefix in prefixes {
        let mut arguments = Vec::new();
        for (fields, is_present) in STREAM_FIELDS.iter().zip(get_present_streams(material)) {
            for Field { name, component_count, .. } in *fields {
                let ty = format!("vec{component_count}f");
                if is_present {
                    let _ = writeln!(members, "    @location({location}) {prefix}{name}: {ty},");
                    arguments.push(format!("instance.{prefix}{name}"));
                } else {
                    arguments.push(format!("{ty}()"));
                }
                location += 1;
            }
        }
        let arguments = arguments.join(", ");
        let _ = writeln!(
            functions,
            "fn load_{prefix}particle(instance: Instance) -> Particle \
             {{ return unpack_particle({arguments}); }}"
        );
    }
    format!("struct Instance {{\n{members}}}\n{functions}")
}

/// Returns the struct `Params` of `shader`, `sample_mask`, and the `call_shade` that the graph calls.
fn write_shader_interface(material: &Material, shader: &ShaderSource) -> String {
    let mut members = String::new();
    let mut arguments = String::new();
    for (name, components) in &shader.params {
        let ty = get_type_name(components.len());
        // The file format allows only letters, digits and `_` in a name.
        let _ = write!(members, "{name}: {ty}, ");
        let _ = write!(arguments, "{ty}(");
        for &component in components {
            let _ = write!(arguments, "{}, ", format_value_source(component));
        }
        arguments += "), ";
    }
    let slot = shader.mask_slot;
    let slots = get_texture_slots(material);
    let [is_texture_straight, is_mask_straight] = [0, slot].map(|index| {
        let slot = slots.get(usize::from(index));
        slot.is_some_and(|slot| {
            slot.texture.get_conversion(slot.usage) == TexelConversion::Premultiply
        })
    });
    format!(
        "struct Params {{ {members}{PARAMS_PLACEHOLDER}: f32 }}
const IS_TEXTURE_STRAIGHT = {is_texture_straight};
fn sample_mask(uv: vec2f) -> f32 {{
    let texel = textureSample(material_texture_{slot}, material_sampler_{slot}, uv);
    return texel.r * select(1.0, texel.a, {is_mask_straight});
}}
fn call_shade(input: VertexOutput, point: SurfacePoint, color: vec4f, normal: vec3f) -> vec4f {{
    let surface = create_surface(input, point, color, normal, Params({arguments}0.0));
    var result = color;
    {SHADE_CALL}
    return vec4f(max(result.rgb, vec3f()), result.a);
}}
"
    )
}

/// Returns the signature of the custom `function` at `index`, up to the brace that opens its body.
pub(crate) fn write_function_header(function: &CustomFunction, index: usize) -> String {
    let mut header = format!("fn custom_function_{index}(");
    for (name, component_count) in &function.parameters {
        let _ = write!(header, "{name}: {}, ", get_type_name((*component_count).into()));
    }
    let _ = write!(header, ") -> {} {{ ", get_type_name(function.component_count.into()));
    header
}

/// Returns the definitions of the `custom_code` of `material`, and substitutes for the rest. What a user wrote
/// comes first, so that an error's position in it is easy to find.
fn write_custom_code(material: &Material, custom_code: CustomCode, files: &mut FileSet) -> String {
    let mut text = String::new();
    let mut substitutes = String::new();
    match &material.shader {
        Some(shader) if matches!(custom_code, CustomCode::All | CustomCode::Shader) => {
            files.insert(Library::Custom);
            let _ = write!(
                text,
                "{}\n{}",
                shader.document.text(),
                write_shader_interface(material, shader)
            );
        }
        Some(_) => {
            substitutes += "fn call_shade(input: VertexOutput, point: SurfacePoint, color: vec4f, \
                normal: vec3f) -> vec4f { return color; }\n";
        }
        None => {}
    }
    for (index, function) in material.graph.functions.iter().enumerate() {
        let header = write_function_header(function, index);
        let _ = if custom_code == CustomCode::All || custom_code == CustomCode::Function(index) {
            writeln!(text, "{header}{}\n}}", function.body.text())
        } else {
            let ty = get_type_name(function.component_count.into());
            writeln!(substitutes, "{header}return {ty}(); }}")
        };
    }
    text + &substitutes
}

fn write_texture_bindings(material: &Material) -> String {
    let mut text = String::new();
    for slot in 0..material.sampling.len() {
        let _ = writeln!(
            text,
            "@group(1) @binding({}) var material_texture_{slot}: texture_2d<f32>;\n\
             @group(1) @binding({}) var material_sampler_{slot}: sampler;",
            2 * slot + 1,
            2 * slot + 2,
        );
    }
    text
}

/// Returns an integer constant for each of `variants`, and the constant `name`, set to `selected`.
fn write_enum_constants<'a>(
    name: &str,
    variants: impl IntoIterator<Item = &'a str>,
    selected: &str,
) -> String {
    let mut text = String::new();
    for (value, variant) in variants.into_iter().enumerate() {
        let _ = writeln!(text, "const {} = {value};", variant.to_ascii_uppercase());
    }
    text + &format!("const {name} = {};\n", selected.to_ascii_uppercase())
}

/// Returns the constants that the files in `wgsl/` depend on.
fn write_feature_constants(material: &Material) -> String {
    let has_screen_size = match material.geometry {
        Geometry::Sprites { screen_size, .. } => screen_size != [0.0; 2],
        _ => false,
    };
    let has_sheet = material.sampling.iter().any(|sampling| sampling.is_sheet);
    let features = [
        ("HAS_FORMS", material.has_forms),
        ("HAS_OUTLINE", matches!(material.geometry, Geometry::Sprites { outline: Some(_), .. })),
        ("HAS_SCREEN_SIZE", has_screen_size),
        ("IS_ONE_SIDED", matches!(material.geometry, Geometry::Meshes { two_sided: false, .. })),
        ("IS_PIXELATED", material.settings.pixelated && has_sheet),
        ("READS_SCENE_COLOR", material.settings.reads_scene_color),
    ];
    let mut text = format!("{FIRST_GENERATED_DECLARATION} = {};\n", material.graph.values.len());
    for (name, is_enabled) in features {
        let _ = writeln!(text, "const {name} = {is_enabled};");
    }
    text
}

fn get_facing(geometry: &Geometry) -> Facing {
    match *geometry {
        Geometry::Sprites { facing, .. } | Geometry::Meshes { facing, .. } => facing,
        _ => match geometry.strip().map(|strip| strip.across) {
            Some(Across::Camera) => Facing::Camera,
            Some(Across::Horizontal) => Facing::Horizontal,
            _ => Facing::Free,
        },
    }
}

/// Returns the WGSL that is specific to `material`. It starts with the `custom_code`.
pub(crate) fn write_material_wgsl(material: &Material, custom_code: CustomCode) -> MaterialWgsl {
    write_wgsl_with_loader(material, custom_code, write_instance_struct(material))
}

/// Like [`write_material_wgsl`], with `loader` as the declarations of `Instance` and `load_particle`.
pub(crate) fn write_wgsl_with_loader(
    material: &Material,
    custom_code: CustomCode,
    loader: String,
) -> MaterialWgsl {
    let stage = VertexStage::from_geometry(&material.geometry);
    let facing_names = Facing::ALL.iter().map(|facing| facing.as_str());
    let blend_names = Blend::ALL.iter().map(|blend| blend.as_str());
    let mut files = FileSet::new(stage);
    let mut text = [
        write_custom_code(material, custom_code, &mut files),
        write_feature_constants(material),
        write_enum_constants("GEOMETRY", VertexStage::NAMES, VertexStage::NAMES[stage as usize]),
        write_enum_constants("FACING", facing_names, get_facing(&material.geometry).as_str()),
        write_enum_constants("BLEND", blend_names, material.settings.blend.as_str()),
        loader,
        material.geometry.strip().map_or(String::new(), |strip| {
            format!("const STRIP_SIDES = {};\n", strip.count_bands())
        }),
        write_texture_bindings(material),
    ]
    .concat();
    GraphWriter { graph: &material.graph, text: &mut text, files: &mut files }.write_functions();
    MaterialWgsl { text, files }
}
