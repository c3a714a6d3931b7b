//! Programs as WGSL functions.

use std::fmt::Write;

use crate::data::ProgramData;
use crate::node::{Input, Node, NodeId};
use crate::op::{Op, Type};
use crate::program::Program;
use crate::simd::{NOISE_PERIOD, derive_noise_keys};
use crate::spline::{COEFFICIENT_COUNT, LINEAR_COEFFICIENT_COUNT, Spline};
use crate::table::Table;

/// WGSL source for several programs, each a function that runs one lane. Constants are not in the
/// source, so programs with the same structure generate the same source.
///
/// The shader that includes the source declares the private `u32` arrays `columns`, `uniforms` and
/// `outputs`, and the functions `row`, `constant` and `datum`, which return the word at an index.
///
/// Results match the interpreter's up to rounding: a GPU may fuse a multiplication with an addition,
/// and has its own elementary functions. Hashes and random numbers are identical.
#[derive(Clone, Debug)]
pub struct Wgsl {
    /// The source of the functions.
    pub source: String,
    /// The words that `constant` returns. The source reads each with a literal index.
    pub constants: Vec<u32>,
    /// The words that `datum` returns: splines and tables.
    pub data: Vec<u32>,
    /// The tables in `data`, each with its offset.
    table_offsets: Vec<(Table, u32)>,
    /// For the program that is being added, the offset in `data` of each spline that is there.
    spline_offsets: Vec<Option<u32>>,
}

impl Default for Wgsl {
    fn default() -> Self {
        let text =
            format!("const NOISE_PERIOD = {NOISE_PERIOD}u;\n{}", include_str!("operations.wgsl"));
        Self {
            source: text,
            constants: Vec::new(),
            data: Vec::new(),
            table_offsets: Vec::new(),
            spline_offsets: Vec::new(),
        }
    }
}

fn format_from_bits(ty: Type, bits: &str) -> String {
    match ty {
        Type::Float => format!("bitcast<f32>({bits})"),
        Type::Uint => bits.into(),
        Type::Bool => format!("({bits} != 0u)"),
    }
}

fn format_to_bits(ty: Type, id: NodeId) -> String {
    match ty {
        Type::Float => format!("bitcast<u32>(v{id})"),
        Type::Uint => format!("v{id}"),
        Type::Bool => format!("select(0u, ~0u, v{id})"),
    }
}

impl Wgsl {
    /// Appends a function called `name` that runs `program`.
    pub fn add(&mut self, name: &str, program: &Program) {
        self.spline_offsets = vec![None; program.data.splines.len()];
        let mut body = String::new();
        for (id, node) in program.nodes.iter().enumerate() {
            let value = match *node {
                Node::Constant(ty, bits) => format_from_bits(ty, &self.add_constant(bits)),
                Node::Input(ty, Input::Uniform(index)) => {
                    format_from_bits(ty, &format!("uniforms[{index}]"))
                }
                Node::Input(ty, Input::Row(field)) => {
                    format_from_bits(ty, &format!("row({field}u)"))
                }
                Node::Input(ty, Input::Column(column)) => {
                    format_from_bits(ty, &format!("columns[{column}]"))
                }
                Node::Op(op, operands) => {
                    self.format_operation(op, operands.map(|id| format!("v{id}")), &program.data)
                }
            };
            let _ = writeln!(body, "    let v{id} = {value};");
        }
        let mut add_assignment = |array: &str, index: usize, id: NodeId| {
            let bits = format_to_bits(program.nodes[id].result_type(), id);
            let _ = writeln!(body, "    {array}[{index}] = {bits};");
        };
        for store in &program.stores {
            add_assignment("columns", store.column, store.value);
        }
        for (index, &id) in program.outputs.iter().enumerate() {
            add_assignment("outputs", index, id);
        }
        let _ = writeln!(self.source, "fn {name}() {{\n{body}}}");
    }

    /// Appends `bits` to `constants`, and returns an expression that reads them.
    fn add_constant(&mut self, bits: u32) -> String {
        self.constants.push(bits);
        format!("constant({}u)", self.constants.len() - 1)
    }

    fn format_operation(&mut self, op: Op, [a, b, c]: [String; 3], data: &ProgramData) -> String {
        match op {
            Op::Copy(_) | Op::Unlikely => a,
            Op::Add => format!("{a} + {b}"),
            Op::Sub => format!("{a} - {b}"),
            Op::Mul => format!("{a} * {b}"),
            Op::Div => format!("{a} / {b}"),
            Op::MulAdd => format!("{a} * {b} + {c}"),
            Op::Min => format!("op_min({a}, {b})"),
            Op::Max => format!("op_max({a}, {b})"),
            Op::Abs => format!("abs({a})"),
            Op::Sqrt => format!("sqrt(op_max({a}, 0.0))"),
            Op::Floor => format!("floor({a})"),
            Op::Sin => format!("sin(wrap_angle({a}))"),
            Op::Cos => format!("cos(wrap_angle({a}))"),
            Op::Exp => format!("op_exp({a})"),
            Op::Ln => format!("log(op_clamp({a}, 1.1754944e-38, 3.4028234e38))"),
            Op::Atan2 => format!("op_atan2({a}, {b})"),
            Op::MeanDecay => format!("mean_decay({a})"),
            Op::MeanDecayIntegral => format!("mean_decay_integral({a})"),
            Op::Less => format!("{a} < {b}"),
            Op::LessOrEqual => format!("{a} <= {b}"),
            Op::Equal => format!("{a} == {b}"),
            Op::SumIsFinite => format!("is_finite({a} + {b} + {c})"),
            Op::And => format!("{a} & {b}"),
            Op::Or => format!("{a} | {b}"),
            Op::Not => format!("!{a}"),
            Op::Select => format!("select({c}, {b}, {a})"),
            Op::Hash => format!("hash({a})"),
            Op::Random { salt } => format!("random({a}, {}) * {b} + {c}", self.add_constant(salt)),
            Op::Sample { spline } => {
                format!("{} * {b}", self.format_sample(&data.splines, spline, &a))
            }
            Op::LookUp { table, field } => {
                self.format_lookup(&data.tables[table as usize], field, &a)
            }
            Op::Noise { salt } => {
                format!("noise(vec3f({a}, {b}, {c}), {}, false)", self.format_noise_keys(salt, 0))
            }
            Op::NoiseSlope { salt, axis } => {
                format!("noise(vec3f({a}, {b}, {c}), {}, true)", self.format_noise_keys(salt, axis))
            }
            Op::PackHalves => format!("pack_halves({a}, {b})"),
            Op::PackSamples { splines } => {
                let [low, high] =
                    splines.map(|spline| self.format_sample(&data.splines, spline, &a));
                format!("pack_halves({low} * {b}, {high} * {c})")
            }
        }
    }

    fn format_noise_keys(&mut self, salt: u32, axis: u8) -> String {
        let keys = derive_noise_keys(salt, axis).map(|key| self.add_constant(key));
        format!("vec3u({})", keys.join(", "))
    }

    /// Returns an expression that samples `splines[index]` at `x`. A spline is stored in `data` as its
    /// knots, followed by the coefficients of each piece.
    fn format_sample(&mut self, splines: &[Spline], index: u32, x: &str) -> String {
        let spline = &splines[index as usize];
        let knots = spline.knots();
        let coefficient_count =
            if spline.is_linear { LINEAR_COEFFICIENT_COUNT } else { COEFFICIENT_COUNT };
        let offset = *self.spline_offsets[index as usize].get_or_insert_with(|| {
            let offset = self.data.len() as u32;
            let rows = &spline.coefficients[..coefficient_count];
            let coefficients =
                (0..knots.len()).flat_map(|piece| rows.iter().map(move |row| &row[piece]));
            self.data.extend(knots.iter().chain(coefficients).map(|value| value.to_bits()));
            offset
        });
        let arguments = [offset, knots.len() as u32, coefficient_count as u32]
            .map(|word| self.add_constant(word));
        format!("sample_spline({}, {x})", arguments.join(", "))
    }

    /// Returns an expression that reads `field` of the record of `table` at `record_index`.
    fn format_lookup(&mut self, table: &Table, field: u32, record_index: &str) -> String {
        let offset = self.add_table(table);
        let max_offset = offset + table.padded_values().len() as u32 - 1;
        let shape = table.shape();
        let arguments =
            [offset + field, max_offset, shape.last_record_index.to_bits(), shape.field_count]
                .map(|word| self.add_constant(word));
        format!("look_up({}, {record_index})", arguments.join(", "))
    }

    /// Returns the offset of `table` in `data`, and appends `table` if it is not there yet.
    fn add_table(&mut self, table: &Table) -> u32 {
        if let Some(&(_, offset)) = self.table_offsets.iter().find(|(other, _)| other.ptr_eq(table))
        {
            return offset;
        }
        let offset = self.data.len() as u32;
        self.table_offsets.push((table.clone(), offset));
        self.data.extend_from_slice(bytemuck::cast_slice(table.padded_values()));
        offset
    }
}
