//! Whole programs: the optimizer, hoisting and register allocation change no result.

use embra_kernel::{
    BLOCK, Column, Float, Input, Interval, Kernel, Program, Rows, Scratch, SimdLevel, Table, Tracer,
};
use proptest::prelude::*;

use crate::{generate_uniform, seeded_config};

const FIELD_COUNT: usize = 6;
const COLUMNS: [usize; 3] = [1, 2, 3];
const CONSTANTS: [f32; 3] = [0.0, 1.0, -2.0];
const UNIFORMS: [f32; 2] = [3.0, -1.0];
const ROW_COUNT: usize = 300;

/// One operation of a generated program.
#[derive(Clone, Copy, Debug)]
struct Instruction {
    opcode: usize,
    /// For each operand, the distance back from the newest value.
    operand_offsets: [usize; 3],
}

/// Opcodes from this one on select by the sign of a row field.
const FIRST_ROW_SELECT_OPCODE: usize = 9;

fn arbitrary_instruction() -> impl Strategy<Value = Instruction> {
    (0..11_usize, [0..20_usize, 0..60_usize, 0..60_usize])
        .prop_map(|(opcode, operand_offsets)| Instruction { opcode, operand_offsets })
}

/// Returns the value that is `offset` before the last of `values`, wrapping around.
fn get_from_end<T: Copy>(values: &[T], offset: usize) -> T {
    values[values.len() - 1 - offset % values.len()]
}

/// Generates small integers, on which reassociation is exact.
fn generate_integers(seed: u32, count: usize) -> Vec<f32> {
    generate_uniform(seed, count, -3.0, 3.0).into_iter().map(f32::round).collect()
}

/// Compiles `instructions`. `root_offsets` selects the three stored values and the output.
fn build_program(instructions: &[Instruction], root_offsets: [usize; 4]) -> Program {
    let tracer = Tracer::new();
    let inputs = COLUMNS
        .map(Input::Column)
        .into_iter()
        .chain((0..FIELD_COUNT).map(Input::Row))
        .chain([0, 1].map(Input::Uniform));
    let constants = CONSTANTS.into_iter().map(|value| tracer.constant(value));
    let mut values: Vec<Float> = inputs.map(|input| tracer.float(input)).chain(constants).collect();
    for &Instruction { opcode, operand_offsets } in instructions {
        let [a, b, c] = operand_offsets.map(|offset| get_from_end(&values, offset));
        values.push(match opcode {
            0 => a + b,
            1 => a - b,
            2 => (a * b * c).clamp(-9.0, 9.0),
            3 => (a * b + c).clamp(-9.0, 9.0),
            4 => a.lt(b).select(c, a),
            5 => a.abs().min(b),
            6 => (a * 2.0 + b - c + 1.0).clamp(-9.0, 9.0),
            7 => a.equals(2.0).mark_unlikely().select((b * c + a).clamp(-9.0, 9.0).abs(), c),
            8 => {
                let outer = a.gt(1.0).mark_unlikely();
                let inner = (outer & (b * c - a).abs().max(b).lt(3.0)).mark_unlikely();
                outer.select(inner.select((b - c).clamp(-9.0, 9.0).abs(), b.min(c)), c)
            }
            // The condition is often uniform, and then often differs in the next round.
            _ => values[COLUMNS.len() + opcode - FIRST_ROW_SELECT_OPCODE].lt(0.0).select(a, b),
        });
    }
    let [x, y, z, output] = root_offsets.map(|offset| get_from_end(&values, offset).into());
    tracer.compile(&[(1, x), (2, y), (3, z)], &[output])
}

/// Evaluates `instructions` for one lane, whose columns and row fields are in `values`.
fn evaluate_reference(
    instructions: &[Instruction],
    root_offsets: [usize; 4],
    mut values: Vec<f32>,
) -> [f32; 4] {
    values.extend(UNIFORMS.iter().chain(&CONSTANTS));
    for &Instruction { opcode, operand_offsets } in instructions {
        let [a, b, c] = operand_offsets.map(|offset| get_from_end(&values, offset));
        values.push(match opcode {
            0 => a + b,
            1 => a - b,
            2 => (a * b * c).clamp(-9.0, 9.0),
            3 => (a * b + c).clamp(-9.0, 9.0),
            4 if a < b => c,
            4 => a,
            5 => a.abs().min(b),
            6 => (a * 2.0 + b - c + 1.0).clamp(-9.0, 9.0),
            7 if a == 2.0 => (b * c + a).clamp(-9.0, 9.0).abs(),
            8 if a > 1.0 && (b * c - a).abs().max(b) < 3.0 => (b - c).clamp(-9.0, 9.0).abs(),
            8 if a > 1.0 => b.min(c),
            7 | 8 => c,
            _ if values[COLUMNS.len() + opcode - FIRST_ROW_SELECT_OPCODE] < 0.0 => a,
            _ => b,
        });
    }
    root_offsets.map(|offset| get_from_end(&values, offset))
}

proptest! {
    #![proptest_config(seeded_config(400))]

    #[test]
    fn generated_programs_match_reference(
        instructions in prop::collection::vec(arbitrary_instruction(), 0..40),
        root_offsets in prop::array::uniform4(0..25_usize),
        varying_fields in prop::array::uniform3(0..1_u32 << FIELD_COUNT),
        len in 1..=BLOCK,
    ) {
        let program = build_program(&instructions, root_offsets);
        let bounds = program.bounds(&mut Vec::new(), |_| Interval::new(-3.0, 3.0)).next().unwrap();
        let mut kernel = Kernel::new(program.into());
        let mut rows = Rows::new(FIELD_COUNT);
        let mut scratch = Scratch::default();
        for _ in 0..ROW_COUNT { rows.insert(&[0; FIELD_COUNT]); }
        let mut original = vec![Column(std::array::from_fn(|lane| (lane * 7 % ROW_COUNT) as u32)); 4];
        for column in COLUMNS {
            original[column].floats_mut().copy_from_slice(&generate_integers(column as u32, BLOCK));
        }

        // One kernel sees fields start and stop varying, with and without hoisting.
        for (round, varying) in varying_fields.into_iter().enumerate() {
            for field in 0..FIELD_COUNT {
                let values = generate_integers((round * FIELD_COUNT + field) as u32, ROW_COUNT);
                let value = |row: usize| values[if varying >> field & 1 == 1 { row } else { 0 }];
                (0..ROW_COUNT).for_each(|row| rows.set(row, field, &[value(row).to_bits()]));
            }
            let inputs = |lane: usize| {
                let fields = rows.get(original[0].0[lane] as usize)[..FIELD_COUNT].iter().copied().map(f32::from_bits);
                COLUMNS.iter().map(|&column| original[column].floats()[lane]).chain(fields).collect()
            };
            let expected_lanes: Vec<_> = (0..len).map(|lane| evaluate_reference(&instructions, root_offsets, inputs(lane))).collect();
            for (level, lane_estimate) in SimdLevel::available().into_iter().flat_map(|level| [(level, 1), (level, 1 << 20)]) {
                let mut block = original.clone();
                kernel.bind(level, &UNIFORMS.map(f32::to_bits), &mut rows, lane_estimate, &mut scratch);
                let mut runner = kernel.runner(&rows, &mut scratch);
                let outputs = runner.run(&mut block, len);
                let output: Vec<_> = (0..len).map(|lane| f32::from_bits(outputs.lane(0, lane))).collect();
                for (lane, expected) in expected_lanes.iter().enumerate() {
                    let [x, y, z] = COLUMNS.map(|column| block[column].floats()[lane]);
                    prop_assert_eq!(&[x, y, z, output[lane]], expected, "{} with {} lanes", level, lane_estimate);
                    prop_assert!((bounds.min..=bounds.max).contains(&expected[3]));
                }
            }
        }
    }
}

#[test]
fn optimizer_folds_deduplicates_fuses_and_removes_dead_code() {
    let tracer = Tracer::new();
    let [x, y] = [1, 2].map(|column| tracer.float(Input::Column(column)));
    let count_operations = |value: Float| tracer.compile(&[], &[value.into()]).operation_count();
    assert_eq!(count_operations(x * (tracer.constant(0.0).cos() + 0.0) + y.sin() * 0.0), 0);
    assert_eq!(count_operations((x + y).min(y + x)), 1);
    assert_eq!(count_operations(x * y + 2.0), 1);
    assert_eq!(count_operations(x * 2.0 * 3.0 * 4.0), 1);
    assert_eq!(count_operations(tracer.uint(Input::Column(3)).random(0, 1.0, 2.0).to_radians()), 1);
    assert!(!tracer.compile(&[(1, x.into())], &[y.into()]).reads(Input::Column(1)));
}

#[test]
fn rows_insert_reuses_lowest_free_index() {
    let mut rows = Rows::new(1);
    assert_eq!([0, 0, 0, 0].map(|value| rows.insert(&[value])), [0, 1, 2, 3]);
    [2, 0, 3].into_iter().for_each(|row| rows.remove(row));
    assert_eq!(rows.slot_count(), 2);
    assert_eq!([7, 8].map(|value| rows.insert(&[value])), [0, 2]);
    assert_eq!(rows.get(2)[0], 8);
}

#[test]
fn lookups_made_identical_by_uniform_select_both_get_values() {
    let tracer = Tracer::new();
    let table = Table::new(&[[10.0], [20.0]]);
    let [a, b] = [1, 2].map(|column| tracer.float(Input::Column(column)));
    let selected = tracer.float(Input::Uniform(0)).gt(0.0).select(a, b);
    let sum = a.look_up(&table, 0) + selected.look_up(&table, 0);
    let mut kernel = Kernel::new(tracer.compile(&[(3, sum.into())], &[]).into());
    let mut rows = Rows::new(0);
    let mut scratch = Scratch::default();
    for (condition, expected) in [(1_f32, 40.0), (0.0, 30.0)] {
        let mut block = [0.0, 1.0, 0.0, 0.0].map(Column::splat);
        kernel.bind(SimdLevel::best(), &[condition.to_bits()], &mut rows, 1, &mut scratch);
        kernel.runner(&rows, &mut scratch).run(&mut block, 1);
        assert_eq!(block[3].floats()[0], expected);
    }
}
