//! The vertex shader code and the uniforms that evaluate stateless particles.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::sync::Arc;

use embra_asset::kernel::{Program, Wgsl};
use embra_asset::layout::uniform;
use embra_asset::{CompiledEmitter, Material, StatelessPrograms};
use embra_sim::stateless::{RowValues, StatelessDrawData, TICKS_PER_SECOND, count_record_quads};
use glam::Vec3;

use crate::layout::{STREAM_FIELDS, ScalarType, get_present_streams};

/// The number of words in the uniform block at binding 0 of group 3.
pub const STATELESS_WORD_COUNT: usize = 24 + StatelessPrograms::MAX_ROW_FIELD_COUNT;
/// The width of the `Rgba32Uint` texture at binding 1 of group 3, which has the row fields that vary.
pub const ROW_TEXTURE_WIDTH: u32 = 1024;

/// The smallest uniform block of a program, in vectors. Sizes are rounded up, so that similar programs share a shader.
const MIN_PROGRAM_VECTOR_COUNT: usize = 256;
/// The names in the generated code that the rest of a material's module refers to.
const EXPORTED_NAMES: [&str; 2] = ["Instance", "load_particle"];

/// The draw program of one renderer of a stateless emitter.
#[derive(Clone, Debug)]
pub struct StatelessProgram {
    draw: Arc<Program>,
    row_fields: Vec<usize>,
    column_count: usize,
}

/// The result of [`StatelessProgram::write_wgsl`].
pub(crate) struct StatelessWgsl {
    /// Declares `Instance` and `load_particle`.
    pub(crate) text: String,
    pub(crate) program_words: Vec<u32>,
}

impl StatelessProgram {
    /// Returns the program of the renderer at `renderer_index`, or `None` if `emitter` is never stateless.
    pub fn from_emitter(emitter: &CompiledEmitter, renderer_index: usize) -> Option<Self> {
        let programs = emitter.stateless.as_ref().ok()?;
        Some(Self {
            draw: programs.draws[renderer_index].clone(),
            row_fields: programs.row_fields.clone(),
            column_count: emitter.columns,
        })
    }

    /// Returns the number of `vec4u` attributes in a spawn record, which have the locations from 0.
    pub fn count_attributes(&self) -> usize {
        count_record_quads(self.column_count)
    }

    pub(crate) fn write_wgsl(&self, material: &Material) -> StatelessWgsl {
        let mut wgsl = Wgsl::default();
        wgsl.add("run_draw_program", &self.draw);
        let mut program_words =
            [&[wgsl.constants.len() as u32, 0, 0, 0], &wgsl.constants[..], &wgsl.data].concat();
        let vector_count =
            program_words.len().div_ceil(4).next_power_of_two().max(MIN_PROGRAM_VECTOR_COUNT);
        program_words.resize(4 * vector_count, 0);

        let mut text = wgsl.source + include_str!("wgsl/stateless.wgsl");
        for (name, value) in [
            ("COLUMN_COUNT", self.column_count),
            ("RECORD_WORD_COUNT", 4 * self.count_attributes()),
            ("OUTPUT_COUNT", self.draw.output_count()),
            ("PROGRAM_VECTOR_COUNT", vector_count),
            ("ROW_FIELD_VECTOR_COUNT", StatelessPrograms::MAX_ROW_FIELD_COUNT / 4),
            ("ROW_TEXTURE_WIDTH", ROW_TEXTURE_WIDTH as usize),
        ] {
            let _ = writeln!(text, "const {name} = {value}u;");
        }
        let _ = writeln!(text, "const TICKS_PER_SECOND = {TICKS_PER_SECOND:?};");
        self.write_record_loader(&mut text);
        text += "fn row(field: u32) -> u32 {\n    switch field {\n";
        for (index, field) in self.row_fields.iter().enumerate() {
            let _ = writeln!(text, "        case {field}u: {{ return read_row_field({index}u); }}");
        }
        text += "        default: { return 0u; }\n    }\n}\n";
        write_output_unpacker(material, &mut text);
        StatelessWgsl { text: prefix_declared_names(&text), program_words }
    }

    /// Appends `Instance`, and `load_record`, which copies one to `columns`.
    fn write_record_loader(&self, text: &mut String) {
        let mut members = String::new();
        let mut statements = String::new();
        for location in 0..self.count_attributes() {
            let _ = writeln!(members, "    @location({location}) quad_{location}: vec4u,");
            for component in 0..4 {
                let _ = writeln!(
                    statements,
                    "    columns[{}] = instance.quad_{location}[{component}];",
                    4 * location + component
                );
            }
        }
        let _ = writeln!(
            text,
            "struct Instance {{\n{members}}}\nfn load_record(instance: Instance) {{\n{statements}}}"
        );
    }
}

/// Appends `unpack_outputs`, which reads the draw records in `outputs` as a vertex fetch would.
fn write_output_unpacker(material: &Material, text: &mut String) {
    let mut arguments = Vec::new();
    let mut first = 0;
    for (fields, is_present) in STREAM_FIELDS.iter().zip(get_present_streams(material)) {
        for field in *fields {
            arguments.push(match (field.scalar_type, field.component_count) {
                (_, count) if !is_present => format!("vec{count}f()"),
                (ScalarType::Float16, _) => format!("read_halves({first}u)"),
                (_, 2) => format!("read_floats({first}u)"),
                _ => {
                    format!("vec4f(read_floats({first}u), read_floats({}u))", first + 2)
                }
            });
            first +=
                u32::from(is_present) * field.component_count * field.scalar_type.get_size() / 4;
        }
    }
    let _ = writeln!(
        text,
        "fn unpack_outputs() -> Particle {{ return unpack_particle({}); }}",
        arguments.join(", ")
    );
}

/// Prefixes each name that `text` declares at module scope, since a user's shader can have a `hash` or a `noise` too.
fn prefix_declared_names(text: &str) -> String {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let declarations = text.lines().filter(|line| !line.starts_with([' ', '/', '}']));
    let names = declarations.filter_map(|line| {
        let mut words = line.split(' ');
        words.find(|word| matches!(*word, "fn" | "const" | "struct") || word.starts_with("var"))?;
        words.next()?.split(is_separator).next().filter(|name| !EXPORTED_NAMES.contains(name))
    });
    let names: HashSet<_> = names.collect();
    let mut prefixed = String::new();
    for token in text.split_inclusive(is_separator) {
        if names.contains(token.trim_end_matches(is_separator)) {
            prefixed += "embra_stateless_";
        }
        prefixed += token;
    }
    prefixed
}

/// The inputs of one draw of stateless particles.
#[derive(Clone, Debug)]
pub struct StatelessUniforms<'a> {
    /// The batch's records and rows.
    pub data: StatelessDrawData<'a>,
    /// The word index in the row texture of the batch's varying row fields, which follow each other.
    pub first_row_word: u32,
    /// The view direction that depths are measured along.
    pub forward: Vec3,
    /// The depth of the world's origin.
    pub depth_offset: f32,
    /// The depths of the particles to draw, without the lower bound.
    pub depths: RangeInclusive<f32>,
}

impl StatelessUniforms<'_> {
    /// Returns the uniform block.
    pub fn encode_block(&self) -> [u32; STATELESS_WORD_COUNT] {
        let mut row_fields = [0; StatelessPrograms::MAX_ROW_FIELD_COUNT];
        let mut varying_bits = 0_u128;
        let mut row_word = self.first_row_word;
        for (index, values) in self.data.iter_row_fields().enumerate() {
            row_fields[index] = match values {
                RowValues::Uniform(value) => value,
                RowValues::Varying(values) => {
                    varying_bits |= 1 << index;
                    row_word += values.len() as u32;
                    row_word - values.len() as u32
                }
            };
        }
        let [near_depth, far_depth, depth_offset] =
            [*self.depths.start(), *self.depths.end(), self.depth_offset].map(f32::to_bits);
        let [forward, translation] = [self.forward, self.data.get_translation()]
            .map(|vector| vector.extend(0.0).to_array().map(f32::to_bits));
        let parts: [&[u32]; _] = [
            &[self.data.get_tick(), near_depth, far_depth, depth_offset],
            &forward,
            &translation,
            &[0, 32, 64, 96].map(|shift| (varying_bits >> shift) as u32),
            &self.data.get_uniforms(),
            &[0; 8 - uniform::COUNT],
            &row_fields,
        ];
        let mut block = [0; STATELESS_WORD_COUNT];
        let mut remaining = &mut block[..];
        for part in parts {
            remaining.split_off_mut(..part.len()).unwrap_or_default().copy_from_slice(part);
        }
        block
    }
}
