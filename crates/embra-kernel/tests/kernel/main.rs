//! Compares the kernel with scalar references, at every SIMD level that this processor supports.

mod blocks;
mod fusion;
mod guards;
mod operations;
mod programs;
mod serialization;
mod splines;

use embra_kernel::{BLOCK, Column, Kernel, Program, Rows, Scratch, SimdLevel, hash};
use proptest::test_runner::{Config, RngSeed};

fn seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Generates `count` pseudorandom values, uniformly distributed from `low` to `high`.
fn generate_uniform(seed: u32, count: usize, low: f32, high: f32) -> Vec<f32> {
    let unit = |index| hash(hash(seed).wrapping_add(index)) as f32 / u32::MAX as f32;
    (0..count as u32).map(|index| low + (high - low) * unit(index)).collect()
}

/// Returns output 0 of `program` for each lane of `columns`. Every level must give the same bits,
/// apart from NaN payloads.
fn run_at_every_level(program: Program, columns: &[&[f32]]) -> Vec<u32> {
    let mut kernel = Kernel::new(program.into());
    let mut rows = Rows::new(0);
    let mut scratch = Scratch::default();
    let lane_count = columns[0].len();
    let mut results = SimdLevel::available().into_iter().map(|level| {
        kernel.bind(level, &[], &mut rows, lane_count, &mut scratch);
        let mut runner = kernel.runner(&rows, &mut scratch);
        let mut result = Vec::new();
        for start in (0..lane_count).step_by(BLOCK) {
            let len = BLOCK.min(lane_count - start);
            let mut block = vec![Column::splat(0.0); columns.len()];
            for (column, values) in block.iter_mut().zip(columns) {
                column.floats_mut()[..len].copy_from_slice(&values[start..][..len]);
            }
            let outputs = runner.run(&mut block, len);
            result.extend((0..len).map(|lane| outputs.lane(0, lane)));
        }
        (level, result)
    });
    let (best, expected) = results.next().unwrap();
    for (level, result) in results {
        for (lane, (&a, &b)) in expected.iter().zip(&result).enumerate() {
            let both_nan = f32::from_bits(a).is_nan() && f32::from_bits(b).is_nan();
            assert!(a == b || both_nan, "lane {lane}: {a:#x} on {best}, {b:#x} on {level}");
        }
    }
    expected
}
