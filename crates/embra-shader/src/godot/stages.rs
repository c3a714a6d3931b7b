//! Assembles a shader: its render modes, uniforms and varyings, and the main function of each stage.

use embra_asset::Material;
use embra_asset::material::{Blend, Geometry};
use naga::{AddressSpace, Binding, Handle, Interpolation, Module, ShaderStage, Type, TypeInner};

use super::blocks::Block;
use super::function_writer::{ModuleWriter, WrittenFunction};
use super::target::Target;
use super::types::{
    Translation, declare_structs, format_constructor, format_global_expression, format_type,
    format_zero_value,
};
use super::vertex_inputs::VertexInputs;
use crate::data_texture::{LAYER_ROW_COUNT, ROW_QUAD_COUNT};
use crate::layout::{Blending, PipelineLayout};
use crate::source::Source;

const SPATIAL_CAMERA: &str = include_str!("spatial_camera.gdshaderinc");
const CANVAS_CAMERA: &str = include_str!("canvas_camera.gdshaderinc");

fn format_render_modes(material: &Material, target: Target) -> String {
    let layout = PipelineLayout::from_material(material);
    let mut modes = vec!["skip_vertex_transform"];
    match layout.blending {
        Blending::Multiply if target != Target::SpatialCompatibility => modes.push("blend_mul"),
        _ if layout.writes_depth && !target.is_canvas() => modes.push("depth_draw_always"),
        _ if target != Target::SpatialCompatibility => modes.push("blend_premul_alpha"),
        _ => modes.push(match material.settings.blend {
            Blend::Additive => "blend_add",
            Blend::Premultiplied => "blend_premul_alpha",
            _ => "blend_mix",
        }),
    }
    // On a canvas, what covers the scene takes 2D lights and `CanvasModulate`, as a sprite does.
    let is_covering =
        matches!(material.settings.blend, Blend::Alpha | Blend::Cutout | Blend::Opaque);
    if !target.is_canvas() || !is_covering || material.settings.reads_scene_color {
        modes.push("unshaded");
    }
    if !target.is_canvas() {
        // Godot's front faces are clockwise.
        modes.push(if layout.culls_front { "cull_back" } else { "cull_disabled" });
        modes.extend((!layout.writes_depth).then_some("depth_draw_never"));
        modes.extend((!target.uses_engine_fog(material)).then_some("fog_disabled"));
    }
    let shader_type = if target.is_canvas() { "canvas_item" } else { "spatial" };
    format!("shader_type {shader_type};\nrender_mode {};\n", modes.join(", "))
}

fn declare_uniforms(module: &Module, material: &Material, srgb_slots: &[bool]) -> String {
    let mut text = format!(
        "const uint ROW_QUAD_COUNT = {ROW_QUAD_COUNT}u;\nconst uint LAYER_ROW_COUNT = {LAYER_ROW_COUNT}u;\n{}",
        include_str!("data_texture.gdshaderinc")
    );
    if matches!(material.geometry, Geometry::Meshes { .. }) {
        text += include_str!("model_texture.gdshaderinc");
    }
    for (_, variable) in module.global_variables.iter() {
        let declaration = match variable.binding.and_then(Block::from_binding) {
            Some(Block::Material) => "vec4 material_block",
            Some(Block::Program) => "uvec4 program_block",
            _ => continue,
        };
        let quad_count = module.types[variable.ty].inner.size(module.to_ctx()) / 16;
        text += &format!("uniform highp {declaration}[{quad_count}];\n");
    }
    let filter = if material.settings.pixelated { "nearest" } else { "linear" };
    for (slot, (sampling, is_srgb)) in material.sampling.iter().zip(srgb_slots).enumerate() {
        let repeat = if sampling.repeats.contains(&true) { "enable" } else { "disable" };
        let color_hint = if *is_srgb { "source_color, " } else { "" };
        text += &format!(
            "uniform sampler2D texture_{slot} : {color_hint}filter_{filter}_mipmap, repeat_{repeat};\n"
        );
    }
    text
}

/// The code that passes a `VertexOutput` from the vertex stage to the fragment stage.
struct Varyings {
    declarations: String,
    /// Copies the variable `result` to the varyings.
    assignments: String,
    /// The `VertexOutput` of the current fragment.
    input: String,
}

impl Varyings {
    fn new(module: &Module, output_type: Handle<Type>, geometry: &Geometry) -> Translation<Self> {
        let TypeInner::Struct { members, .. } = &module.types[output_type].inner else {
            return Err("the vertex stage does not return a struct".into());
        };
        let mut declarations = String::new();
        let mut assignments = String::new();
        let mut values = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let name = member.name.as_deref().unwrap_or_default();
            // Godot leaves a shader few varyings, so those of other geometry types are omitted.
            let is_unused = name.starts_with("decal_") && !matches!(geometry, Geometry::Decals)
                || name == "overlap" && geometry.strip().is_none();
            values.push(match member.binding {
                _ if is_unused => format_zero_value(module, member.ty)?,
                Some(Binding::Location { interpolation, .. }) => {
                    let qualifier =
                        if interpolation == Some(Interpolation::Flat) { "flat " } else { "" };
                    let ty = format_type(module, member.ty)?;
                    declarations += &format!("varying {qualifier}{ty} varying_{name};\n");
                    assignments += &format!("varying_{name} = result.m{index};\n");
                    format!("varying_{name}")
                }
                _ => "FRAGCOORD".into(),
            });
        }
        Ok(Self {
            declarations,
            assignments,
            input: format_constructor(module, output_type, values)?,
        })
    }
}

/// Returns the declarations of the private variables that `function` captures.
fn declare_private_variables(module: &Module, function: &WrittenFunction) -> Translation {
    let mut text = String::new();
    for (handle, variable) in module.global_variables.iter() {
        let name = format!("private{}", handle.index());
        if variable.space == AddressSpace::Private && function.captures.contains_key(&name) {
            let value = match variable.init {
                Some(expression) => format_global_expression(module, expression)?,
                None => format_zero_value(module, variable.ty)?,
            };
            text += &format!("{} {name} = {value};\n", format_type(module, variable.ty)?);
        }
    }
    Ok(text)
}

/// Returns the main vertex function. `evaluation` declares `result`, and `assignments` copies it to the varyings.
fn format_vertex_stage(
    material: &Material,
    target: Target,
    evaluation: &str,
    assignments: &str,
) -> String {
    let header = "void vertex() {
int header_address = get_header_address();
ivec4 records = ivec4(load_quad(header_address));
uvec4 cameras = load_quad(header_address + 1);
int view_address = records.w;
varying_view_address = view_address;";
    if target.is_canvas() {
        return format!(
            "{header}
float pixels_per_meter = uintBitsToFloat(cameras.w);
float view_projection_scale = pixels_per_meter * length(CANVAS_MATRIX[1].xy) * abs(SCREEN_MATRIX[1][1]);
float view_aspect = abs(SCREEN_MATRIX[1][1] / SCREEN_MATRIX[0][0]);
vec2 clip_position = vec2(0.0);
{CANVAS_CAMERA}VERTEX = vec2(0.0);
if (cameras.z == 0u) {{
{evaluation}{assignments}VERTEX = result.m1.xy * vec2(pixels_per_meter, -pixels_per_meter);
}}
}}\n"
        );
    }
    // A decal's box is moved to the near plane.
    let is_decal = matches!(material.geometry, Geometry::Decals);
    let position = if is_decal { "POSITION = engine_clip_from_clip * result.m0;\n" } else { "" };
    let hidden_position = if is_decal { "POSITION = vec4(0.0, 0.0, 0.0, 1.0);\n" } else { "" };
    format!(
        "{header}
mat4 world_from_camera = MAIN_CAM_INV_VIEW_MATRIX;
{SPATIAL_CAMERA}VERTEX = vec3(0.0, 0.0, 1.0);
{hidden_position}if (is_shown_by_camera(cameras, view_eye, view_back)) {{
{evaluation}{assignments}VERTEX = (VIEW_MATRIX * vec4(result.m1.xyz, 1.0)).xyz;
{position}}}
}}\n"
    )
}

/// Returns the statements that give Godot the premultiplied color `result`.
fn format_fragment_output(material: &Material, target: Target) -> &'static str {
    let layout = PipelineLayout::from_material(material);
    match (target, layout.blending) {
        (Target::Canvas | Target::CanvasHdr, Blending::Multiply) => {
            "COLOR = vec4(mix(vec3(1.0), result.rgb + (1.0 - result.a), COLOR.a), 1.0);"
        }
        (Target::Canvas | Target::CanvasHdr, _) => "COLOR = result * vec4(COLOR.rgb * COLOR.a, COLOR.a);",
        (Target::Spatial, Blending::Multiply) => "ALBEDO = result.rgb + (1.0 - result.a);\nALPHA = 1.0;",
        (Target::SpatialHalved, Blending::Multiply) => "ALBEDO = 2.0 * (result.rgb + (1.0 - result.a));\nALPHA = 1.0;",
        // This renderer would tone-map the factor, and scale it for glow, which shows the whole quad. So it only darkens.
        (Target::SpatialCompatibility, Blending::Multiply) => {
            "ALBEDO = vec3(0.0);\nALPHA = clamp(result.a - dot(result.rgb, vec3(0.2126, 0.7152, 0.0722)), 0.0, 1.0);"
        }
        _ if layout.writes_depth => "ALBEDO = result.rgb;",
        // Godot mixes fog into `ALBEDO` before it applies the factor. With the least possible factor, added light
        // is attenuated and takes almost none of the fog's color.
        (Target::Spatial | Target::SpatialHalved, _) => {
            "float factor = max(max(result.a, 0.0001), max(result.r, max(result.g, result.b)) / 1024.0);
ALBEDO = result.rgb / factor;\nALPHA = result.a;\nPREMUL_ALPHA_FACTOR = factor;"
        }
        // This renderer tone-maps `ALBEDO` before it blends, and cannot compile `PREMUL_ALPHA_FACTOR` in Godot 4.6.
        (Target::SpatialCompatibility, _) => match material.settings.blend {
            Blend::Additive => {
                "ALPHA = clamp(max(result.r, max(result.g, result.b)), 0.0001, 1.0);\nALBEDO = result.rgb / ALPHA;"
            }
            Blend::Premultiplied => "ALPHA = result.a;\nALBEDO = result.rgb;",
            _ => "ALPHA = result.a;\nALBEDO = result.rgb / max(result.a, 0.0001);",
        },
    }
}

fn format_fragment_stage(material: &Material, target: Target, evaluation: &str) -> String {
    let camera = match target.is_canvas() {
        true => format!(
            "float view_projection_scale = 1.0;
float view_aspect = SCREEN_PIXEL_SIZE.y / SCREEN_PIXEL_SIZE.x;
vec2 clip_position = (SCREEN_UV - 0.5) * vec2(2.0, -2.0);\n{CANVAS_CAMERA}"
        ),
        false => format!("mat4 world_from_camera = INV_VIEW_MATRIX;\n{SPATIAL_CAMERA}"),
    };
    let output = format_fragment_output(material, target);
    format!(
        "void fragment() {{\nint view_address = varying_view_address;\n{camera}{evaluation}{output}\n}}\n"
    )
}

/// Writes the entry point of `stage` as a function. Returns its IR and its translation.
fn write_entry_point<'a>(
    writer: &mut ModuleWriter<'a>,
    stage: ShaderStage,
) -> Translation<(&'a naga::Function, WrittenFunction)> {
    let mut entries = writer.module.entry_points.iter().enumerate();
    let (index, entry) =
        entries.find(|(_, entry)| entry.stage == stage).ok_or("a stage is missing")?;
    let written =
        writer.write_function(&entry.function, writer.info.get_entry_point(index), &[])?;
    Ok((&entry.function, written))
}

pub(super) fn write_shader(
    mut writer: ModuleWriter,
    source: &Source,
    target: Target,
    srgb_slots: &[bool],
) -> Translation {
    let ModuleWriter { module, material, .. } = writer;
    let (vertex_entry, vertex_function) = write_entry_point(&mut writer, ShaderStage::Vertex)?;
    let (_, fragment_function) = write_entry_point(&mut writer, ShaderStage::Fragment)?;
    let output_type = vertex_entry.result.as_ref().ok_or("the vertex stage has no result")?.ty;
    let varyings = Varyings::new(module, output_type, &material.geometry)?;

    let inputs = VertexInputs::new(source, material);
    let arguments = vertex_entry.arguments.iter();
    let arguments = arguments
        .map(|argument| inputs.format_input(module, argument.ty, argument.binding.as_ref()));
    let vertex_evaluation = format!(
        "{}{}{} result = {};\n",
        inputs.statements,
        declare_private_variables(module, &vertex_function)?,
        format_type(module, output_type)?,
        vertex_function.format_call(arguments.collect::<Translation<_>>()?),
    );

    // Declaring one of the scene's textures makes Godot copy it.
    let mut scene_textures = String::new();
    let mut fragment_evaluation = declare_private_variables(module, &fragment_function)?;
    if fragment_function.captures.contains_key("scene_depth") && !target.is_canvas() {
        scene_textures += "uniform highp sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;\n";
        fragment_evaluation += "float scene_depth = textureLod(depth_texture, SCREEN_UV, 0.0).r;\n";
    }
    if writer.reads_scene_color {
        scene_textures += "uniform sampler2D screen_texture : hint_screen_texture, filter_linear, repeat_disable;\n";
    }
    fragment_evaluation +=
        &format!("vec4 result = {};\n", fragment_function.format_call(vec![varyings.input]));

    Ok([
        &format_render_modes(material, target),
        &declare_uniforms(module, material, srgb_slots),
        &scene_textures,
        "varying flat int varying_view_address;\n",
        &varyings.declarations,
        &declare_structs(module)?,
        &writer.definitions,
        &format_vertex_stage(material, target, &vertex_evaluation, &varyings.assignments),
        &format_fragment_stage(material, target, &fragment_evaluation),
    ]
    .concat())
}
