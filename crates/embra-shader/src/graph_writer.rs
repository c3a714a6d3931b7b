//! Writes a material's graph as straight-line WGSL functions.

use std::fmt::Write;

use embra_asset::material::{
    Function, Graph, Input, Node, NodeIndex, Operation, TextureFunction, ValueSource,
};

use crate::fixed_wgsl::{FileSet, Library};

const COMPONENT_NAMES: &str = "xyzw";

/// The shader stage of a function. A vertex has no derivatives.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Vertex,
    Fragment,
}

/// Returns the WGSL type that has `component_count` components.
pub(crate) fn get_type_name(component_count: usize) -> &'static str {
    match component_count {
        2 => "vec2f",
        3 => "vec3f",
        4 => "vec4f",
        _ => "f32",
    }
}

/// Returns the expression for `component_count` scalars of `material.values`, from the scalar `index`.
fn format_uniform(index: u16, component_count: usize) -> String {
    let first_component = usize::from(index % 4);
    let end = (first_component + component_count).min(4);
    format!("material.values[{}].{}", index / 4, &COMPONENT_NAMES[first_component..end])
}

/// Returns the expression that reads `source`, where `input` is a `VertexOutput`.
pub(crate) fn format_value_source(source: ValueSource) -> String {
    match source {
        ValueSource::Uniform(index) => format_uniform(index, 1),
        ValueSource::Record(index @ ..4) => format!("input.custom[{index}]"),
        // The dissolved fraction precedes the edge color in a record, and follows it here.
        ValueSource::Record(index) => format!("input.edge_and_dissolve[{}]", (index - 1) % 4),
    }
}

fn get_input_expression(input: Input) -> &'static str {
    match input {
        Input::Position => "point.position",
        Input::Normal => "point.normal",
        Input::ToCamera => "get_direction_to_camera(point.position)",
        Input::Uv => "point.uv",
        Input::Color => "input.color",
        Input::Life => "input.position_and_life.w",
        Input::Frame => "input.frame_time_and_random.x",
        Input::Time => "input.frame_time_and_random.y",
        Input::Random => "input.frame_time_and_random.z",
        Input::Along => "input.weighted_uv_and_along.w",
        Input::EdgeAndDissolve => "input.edge_and_dissolve",
        Input::ViewDepth => "dot(view.eye - point.position, view.back)",
        Input::Size => "size",
        Input::Coverage => "coverage",
        Input::SceneDistance => "compute_scene_distance(input)",
        Input::BlendsSrgb => "select(0.0f, 1.0f, ENCODES_SRGB)",
    }
}

/// Returns the WGSL name or operator of `function`, and the file that defines it.
fn resolve_function(function: Function, stage: Stage) -> (&'static str, Option<Library>) {
    let name = match function {
        Function::Add => "+",
        Function::Subtract => "-",
        Function::Multiply => "*",
        Function::Divide => "/",
        Function::Min => "min",
        Function::Max => "max",
        Function::Mix => "mix",
        Function::Step => "step",
        Function::Abs => "abs",
        Function::Sign => "sign",
        Function::Floor => "floor",
        Function::Fract => "fract",
        Function::Sqrt => "sqrt",
        Function::Pow => "pow",
        Function::Exp => "exp",
        Function::Log => "log",
        Function::Sin => "sin",
        Function::Cos => "cos",
        Function::Asin => "asin",
        Function::Atan2 => "atan2",
        Function::Length => "length",
        Function::Dot => "dot",
        Function::Cross => "cross",
        Function::Rehash => "rehash_random",
        Function::GradientNoise => "sample_gradient_noise",
        Function::CellularNoise => "sample_cellular_noise",
        Function::PolarAngle if stage == Stage::Vertex => "compute_polar_angle",
        Function::PolarAngle => "compute_seamless_polar_angle",
        Function::NextFrame => "get_next_frame",
        Function::TangentToWorld => "apply_tangent_normal",
        Function::DiffuseLight => "compute_diffuse_light",
        Function::SpecularLight => "compute_specular_light",
        Function::SixWayLight => "compute_six_way_light",
        Function::SceneColor => "sample_scene_color",
    };
    let library = match function {
        Function::Rehash | Function::GradientNoise | Function::CellularNoise => {
            Some(Library::Noise)
        }
        Function::PolarAngle => Some(Library::Polar),
        Function::NextFrame => Some(Library::Flipbook),
        Function::TangentToWorld => Some(Library::Tangent),
        Function::DiffuseLight | Function::SpecularLight | Function::SixWayLight => {
            Some(Library::Lighting)
        }
        Function::SceneColor => Some(Library::SceneColor),
        _ => None,
    };
    (name, library)
}

/// Appends the functions of a graph to `text`, and adds the files that they call to `files`.
pub(crate) struct GraphWriter<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) text: &'a mut String,
    pub(crate) files: &'a mut FileSet,
}

impl GraphWriter<'_> {
    /// Writes `evaluate_fragment`, and either `evaluate_vertex_offset` or an `offset_vertex` that does nothing.
    pub(crate) fn write_functions(&mut self) {
        let Graph { color, fade, cutoff, vertex_offset, .. } = *self.graph;
        *self.text += "fn evaluate_fragment(input: VertexOutput, point: SurfacePoint, coverage: f32) \
            -> MaterialOutput {\n";
        self.write_nodes(&[color, fade, cutoff], Stage::Fragment);
        let _ = writeln!(self.text, "    return MaterialOutput(n{color}, n{fade}, n{cutoff});\n}}");
        let Some(vertex_offset) = vertex_offset else {
            *self.text += "fn offset_vertex(output: VertexOutput, size: f32) -> VertexOutput { return output; }\n";
            return;
        };
        self.files.insert(Library::VertexOffset);
        *self.text += "fn evaluate_vertex_offset(input: VertexOutput, point: SurfacePoint, size: f32) \
            -> vec3f {\n";
        self.write_nodes(&[vertex_offset], Stage::Vertex);
        let _ = writeln!(self.text, "    return n{vertex_offset};\n}}");
    }

    /// Writes a statement for each node that `outputs` depend on.
    fn write_nodes(&mut self, outputs: &[NodeIndex], stage: Stage) {
        let is_used = self.graph.find_used_nodes(outputs);
        for (index, node) in self.graph.nodes.iter().enumerate() {
            if is_used[index] {
                let expression = self.format_node(node, stage);
                let _ = writeln!(self.text, "    let n{index} = {expression};");
            }
        }
    }

    fn format_node(&mut self, node: &Node, stage: Stage) -> String {
        let join_operands = |separator: &str| {
            let mut text = String::new();
            for (index, operand) in node.operands.iter().enumerate() {
                let _ = write!(text, "{}n{operand}", if index > 0 { separator } else { "" });
            }
            text
        };
        let arguments = join_operands(", ");
        let component_count = usize::from(node.component_count);
        match node.operation {
            Operation::Input(input) => get_input_expression(input).into(),
            Operation::Literal(bits) => format!("{:?}f", f32::from_bits(bits)),
            Operation::Uniform(index) => format_uniform(index, component_count),
            Operation::ParticleValue(index) => {
                format_value_source(self.graph.particle_values[usize::from(index)])
            }
            Operation::Lookup(start) => {
                self.files.insert(Library::Lookup);
                let kind = if component_count == 1 { "scalar" } else { "vector" };
                format!("look_up_{kind}({start}, {arguments})")
            }
            Operation::Swizzle(indices) => {
                let get_name = |position: usize| {
                    let index = usize::from(indices >> (2 * position) & 3);
                    &COMPONENT_NAMES[index..=index]
                };
                format!("{arguments}.{}", (0..component_count).map(get_name).collect::<String>())
            }
            Operation::Construct => format!("{}({arguments})", get_type_name(component_count)),
            Operation::Call(function) => match resolve_function(function, stage) {
                (operator @ ("+" | "-" | "*" | "/"), _) => join_operands(&format!(" {operator} ")),
                (name, library) => {
                    library.into_iter().for_each(|library| self.files.insert(library));
                    format!("{name}({arguments})")
                }
            },
            Operation::Texture(function, slot) => {
                self.format_texture_call(function, slot, &arguments, stage)
            }
            Operation::Custom(index) => format!("custom_function_{index}({arguments})"),
            Operation::Shade => format!("call_shade(input, point, {arguments})"),
        }
    }

    fn format_texture_call(
        &mut self,
        function: TextureFunction,
        slot: u8,
        arguments: &str,
        stage: Stage,
    ) -> String {
        if function != TextureFunction::Sample {
            self.files.insert(Library::Flipbook);
        }
        let texture = format!("material_texture_{slot}");
        let sampled = format!("{texture}, material_sampler_{slot}, {arguments}");
        match (function, stage) {
            (TextureFunction::Sample, Stage::Fragment) => format!("textureSample({sampled})"),
            (TextureFunction::Sample, Stage::Vertex) => {
                format!("textureSampleLevel({sampled}, 0.0)")
            }
            (TextureFunction::SheetLod, Stage::Fragment) => {
                format!("compute_sheet_lod({texture}, {arguments})")
            }
            (TextureFunction::SheetLod, Stage::Vertex) => "0.0".into(),
            (TextureFunction::SampleFrame, _) => format!("sample_frame({sampled})"),
        }
    }
}
