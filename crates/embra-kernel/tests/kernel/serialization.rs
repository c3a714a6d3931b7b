//! Serialization round trips, table sharing, and the validation of damaged programs.

use embra_kernel::{
    BLOCK, Column, Input, Interval, Kernel, Piece, Program, ProgramInterface, Rows, Scratch,
    SharedTables, SimdLevel, Spline, Table, Tracer, Vec3, Wgsl,
};
use proptest::prelude::*;
use proptest::sample::Index;
use serde::Serialize;

use crate::{generate_uniform, seeded_config};

const ROW_COUNT: usize = 5;

fn build_table(record_count: usize) -> Table {
    Table::new(generate_uniform(1, 3 * record_count, -1.0, 1.0).as_chunks::<3>().0)
}

fn build_spline(piece_count: usize, slope: f32) -> Spline {
    let build_piece = |index: usize| {
        let start = index as f32 / piece_count as f32;
        Piece { start, coefficients: [start, slope, -start, 0.0, 0.0] }
    };
    Spline::new(&Vec::from_iter((0..piece_count).map(build_piece)))
}

/// Builds a program that uses every operation and every kind of input.
fn build_program(table: &Table) -> Program {
    let tracer = Tracer::new();
    let x = tracer.float(Input::Column(2));
    let y = tracer.float(Input::Row(0)).exp() / tracer.float(Input::Row(5)).abs().sqrt();
    let z = tracer.float(Input::Uniform(1));
    let point = Vec3::new(x, y, z);
    let random = tracer.uint(Input::Column(1)).hash().random(3, -1.0, z);
    let fields = (x * 4.0).look_up(table, 0) - (x * 4.0).look_up(table, 2) + z.look_up(table, 1);
    let branch = z.lt(0.0).select(x.sin().floor(), y.cos().atan2(x));
    let is_valid = point.is_finite() & !x.equals(y) | random.le(0.0) & tracer.boolean(true);
    let [red, green] = [1.0, 2.0].map(|slope| x.sample(&build_spline(3, slope)));
    let noise = point.noise(1) * point.noise_gradient(2).y + x.sample(&build_spline(6, 0.5));
    let decay = x.mean_decay().min(y.mean_decay_integral()).max(x.ln());
    tracer.compile(
        &[(2, (branch + fields).into()), (3, x.into())],
        &[
            noise.into(),
            is_valid.into(),
            red.pack_halves(green).into(),
            decay.pack_halves(y).into(),
        ],
    )
}

/// All that can be observed of a program.
#[derive(Debug, PartialEq)]
struct Results {
    lane_bits: Vec<u32>,
    bound_bits: Vec<[u32; 2]>,
    wgsl_source: String,
    count_wgsl_words: Vec<u32>,
}

/// Runs the interpreter, the interval analysis and the WGSL emitter on `program`, with inputs of the
/// sizes that its interface requires.
fn run_everywhere(program: Program) -> Results {
    let interface = program.interface();
    let generate_bits = |seed: usize, count: usize| {
        Vec::from_iter(
            generate_uniform(seed as u32, count, -1.0, 2.0).into_iter().map(f32::to_bits),
        )
    };
    let bound_bits = program
        .bounds(&mut Vec::new(), |_| Interval::new(-1.0, 2.0))
        .map(|bounds| [bounds.min, bounds.max].map(f32::to_bits))
        .collect();
    let mut wgsl = Wgsl::default();
    wgsl.add("update", &program);

    let mut rows = Rows::new(interface.row_field_count);
    for row in 0..ROW_COUNT {
        rows.insert(&generate_bits(row, interface.row_field_count));
    }
    let mut scratch = Scratch::default();
    let mut kernel = Kernel::new(program.into());
    kernel.reserve(ROW_COUNT, &mut scratch);
    let mut lane_bits = Vec::new();
    // The two estimates select plans without and with hoisted row work.
    for lane_estimate in [1, 1 << 20] {
        let mut block = vec![Column::splat(0.0); interface.column_count];
        for (index, column) in block.iter_mut().enumerate().take(8) {
            column.0.copy_from_slice(&generate_bits(index, BLOCK));
        }
        if let Some(row_indices) = block.first_mut() {
            row_indices.0 = std::array::from_fn(|lane| (lane % ROW_COUNT) as u32);
        }
        let uniforms = generate_bits(lane_estimate, interface.uniform_count);
        kernel.bind(SimdLevel::best(), &uniforms, &mut rows, lane_estimate, &mut scratch);
        let mut runner = kernel.runner(&rows, &mut scratch);
        let outputs = runner.run(&mut block, BLOCK);
        for output in 0..interface.output_count {
            lane_bits.extend((0..BLOCK).map(|lane| outputs.lane(output, lane)));
        }
        lane_bits.extend(kernel.program().stored_columns().flat_map(|column| block[column].0));
    }
    if interface.output_count > 0 {
        lane_bits.push(kernel.evaluate(|_| 0.25_f32.to_bits()).to_bits());
    }
    let count_wgsl_words = [wgsl.constants, wgsl.data].concat();
    Results { lane_bits, bound_bits, wgsl_source: wgsl.source, count_wgsl_words }
}

fn serialize(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).unwrap()
}

#[test]
fn round_trip_preserves_results_and_bytes() {
    let program = build_program(&build_table(8));
    let bytes = serialize(&program);
    let loaded: Program = postcard::from_bytes_exact(&bytes).unwrap();
    assert_eq!(serialize(&loaded), bytes);
    assert_eq!(run_everywhere(loaded), run_everywhere(program));
}

#[test]
fn interface_covers_reads_stores_and_row_indices() {
    let expected =
        ProgramInterface { uniform_count: 2, row_field_count: 6, column_count: 4, output_count: 4 };
    assert_eq!(build_program(&build_table(8)).interface(), expected);

    let tracer = Tracer::new();
    let program = tracer.compile(&[], &[tracer.float(Input::Row(2)).into()]);
    let expected =
        ProgramInterface { uniform_count: 0, row_field_count: 3, column_count: 1, output_count: 1 };
    assert_eq!(program.interface(), expected);
}

#[test]
fn shared_tables_are_stored_and_loaded_once() {
    // The first and last tables are equal, but are separate allocations.
    let record_counts = [1000, 500, 1000];
    let programs = record_counts.map(|record_count| build_program(&build_table(record_count)));
    let bytes = serialize(&SharedTables(&programs));
    let duplicate_bytes = 1000 * size_of::<[f32; 3]>();
    assert!(bytes.len() <= serialize(&programs).len() - duplicate_bytes);

    let SharedTables::<[Program; 3]>(loaded) = postcard::from_bytes_exact(&bytes).unwrap();
    // The WGSL emitter stores a table once for each allocation.
    let count_data_words = |programs: &[Program]| {
        let mut wgsl = Wgsl::default();
        programs.iter().for_each(|program| wgsl.add("update", program));
        wgsl.data.len()
    };
    assert!(count_data_words(&loaded) <= count_data_words(&programs) - duplicate_bytes / 4);
    assert_eq!(loaded.map(run_everywhere), programs.map(run_everywhere));
}

#[test]
fn table_reference_outside_shared_tables_is_rejected() {
    let table = build_table(2);
    let bytes = serialize(&SharedTables([&table, &table]));
    assert!(postcard::from_bytes_exact::<SharedTables<[Table; 2]>>(&bytes).is_ok());
    let error = postcard::from_bytes_exact::<[Table; 2]>(&bytes).unwrap_err();
    assert!(error.to_string().contains("table reference 0"), "{error}");
}

#[test]
fn oversized_input_index_is_rejected() {
    let tracer = Tracer::new();
    let program = tracer.compile(&[], &[tracer.float(Input::Column(1 << 20)).into()]);
    let error = postcard::from_bytes_exact::<Program>(&serialize(&program)).unwrap_err();
    assert!(error.to_string().contains("node 0: the input index must be < 1048576"), "{error}");
}

#[test]
fn truncated_program_is_rejected() {
    let bytes = serialize(&build_program(&build_table(2)));
    for len in 0..bytes.len() {
        assert!(postcard::from_bytes::<Program>(&bytes[..len]).is_err(), "{len} bytes");
    }
}

#[derive(Clone, Debug)]
enum Mutation {
    Set(Index, u8),
    Add(Index, i8),
    Insert(Index, u8),
    Remove(Index),
}

impl Mutation {
    fn apply(&self, bytes: &mut Vec<u8>) {
        match *self {
            Self::Set(index, value) => *index.get_mut(bytes) = value,
            Self::Add(index, delta) => {
                let byte = index.get_mut(bytes);
                *byte = byte.wrapping_add_signed(delta);
            }
            Self::Insert(index, value) => bytes.insert(index.index(bytes.len()), value),
            Self::Remove(index) => drop(bytes.remove(index.index(bytes.len()))),
        }
    }
}

fn arbitrary_mutation() -> impl Strategy<Value = Mutation> {
    prop_oneof![
        2 => any::<(Index, u8)>().prop_map(|(index, value)| Mutation::Set(index, value)),
        // Small changes often give another valid operation or operand.
        6 => (any::<Index>(), -4..=4_i8).prop_map(|(index, delta)| Mutation::Add(index, delta)),
        1 => any::<(Index, u8)>().prop_map(|(index, value)| Mutation::Insert(index, value)),
        1 => any::<Index>().prop_map(Mutation::Remove),
    ]
}

#[test]
fn mutated_programs_are_rejected_or_run_without_panic() {
    const CASE_COUNT: u32 = 3000;
    // A valid program may name more columns than this test allocates.
    const MAX_COLUMN_COUNT: usize = 1 << 14;
    let program = build_program(&build_table(4));
    let original = serialize(&SharedTables([&program, &program]));
    let accepted_count = std::cell::Cell::new(0);
    proptest!(seeded_config(CASE_COUNT), |(mutations in prop::collection::vec(arbitrary_mutation(), 1..4))| {
        let mut bytes = original.clone();
        mutations.iter().for_each(|mutation| mutation.apply(&mut bytes));
        if let Ok(SharedTables::<[Program; 2]>(programs)) = postcard::from_bytes(&bytes) {
            accepted_count.update(|count| count + 1);
            for program in programs {
                if program.interface().column_count <= MAX_COLUMN_COUNT {
                    let output_count = program.output_count();
                    prop_assert_eq!(run_everywhere(program).bound_bits.len(), output_count);
                }
            }
        }
    });
    let accepted_count = accepted_count.get();
    assert!(
        (CASE_COUNT / 10..CASE_COUNT * 9 / 10).contains(&accepted_count),
        "both outcomes must be frequent, but {accepted_count} of {CASE_COUNT} cases were accepted"
    );
}
