//! The interpreter: one tight loop over a block for each operation.

use std::cell::Cell;

use fearless_simd::{dispatch, prelude::*};

use super::chain::execute_chain;
use super::level::{SimdLevel, is_baseline_x86};
use super::math;
use super::memory::BlockMemory;
use super::noise::{derive_noise_keys, evaluate_noise, evaluate_slope_pair};
use super::spline::{pack_scaled, sample_four_splines, sample_splines};
use super::target::{BlockTarget, ScalarTarget, Target, run_out_of_line};
use super::transpose::{get_record_offset, look_up_quads};
use crate::column::{CHUNK_LEN, Chunk};
use crate::data::{InterpreterData, ProgramData};
use crate::op::Op;
use crate::plan::Step;
use crate::prefetch::IncrementalPrefetch;
use crate::scalar_steps::{ScalarStep, StepFilter};

/// Up to this lane count, the most frequent operations run within the interpreter's loop. That saves a call and
/// the mispredicted branches that choose a specialized loop.
const MAX_INLINE_LANES: usize = 128;

/// Fills each of `chunks` with the item of `node_values` at the corresponding item of `node_ids`.
pub(crate) fn broadcast_uniforms(
    level: SimdLevel,
    node_ids: &[u32],
    node_values: &[u32],
    chunks: &[Cell<Chunk>],
) {
    dispatch!(level.0, _ => {
        for (chunk, &id) in chunks.iter().zip(node_ids) {
            chunk.set([node_values[id as usize]; CHUNK_LEN]);
        }
    });
}

/// Runs `steps` over the lanes of `memory`.
pub(crate) fn execute_steps(
    level: SimdLevel,
    steps: &[Step],
    data: &InterpreterData,
    memory: &BlockMemory,
    prefetch: &mut IncrementalPrefetch,
) {
    dispatch!(level.0, simd => execute_steps_simd(simd, steps, data, memory, prefetch));
}

#[inline(always)]
fn execute_steps_simd<S: Simd>(
    simd: S,
    steps: &[Step],
    data: &InterpreterData,
    memory: &BlockMemory,
    prefetch: &mut IncrementalPrefetch,
) {
    let is_inline = memory.lane_count <= MAX_INLINE_LANES;
    let mut steps = steps;
    while let [step, later_steps @ ..] = steps {
        let target = BlockTarget { step, memory };
        if is_inline && matches!(step.op, Op::MulAdd) {
            target.map_inline::<S, 3, 4>(
                simd,
                #[inline(always)]
                |[a, b, c]| math::multiply_add::<S>(a, b, c),
            );
            steps = later_steps;
            continue;
        }
        prefetch.advance();
        let fused_count =
            if step.is_fused { execute_fused_steps(simd, steps, data, memory) } else { 0 };
        if fused_count == 0 {
            apply_operation(simd, &step.op, data, target);
        }
        steps = &steps[fused_count.max(1)..];
    }
}

/// Runs the [fused](Step::is_fused) steps at the start of `steps` in one loop, and returns their number. Returns 0 if
/// the SIMD level has no such loop for them.
#[inline(always)]
fn execute_fused_steps<S: Simd>(
    simd: S,
    steps: &[Step],
    data: &InterpreterData,
    memory: &BlockMemory,
) -> usize {
    let [first, second, ..] = steps else { return 0 };
    let first = BlockTarget { step: first, memory };
    let second = BlockTarget { step: second, memory };
    match (first.step.op, second.step.op) {
        (Op::LookUp { table, field }, _) => run_out_of_line(
            simd,
            #[inline(always)]
            move || {
                let table = &data.tables[table as usize];
                let [record_indices, ..] = first.step.operands;
                look_up_quads(
                    simd,
                    table,
                    field,
                    record_indices,
                    second.step.get_destinations(),
                    first.memory,
                );
            },
        ),
        _ if is_baseline_x86(simd) => return 0,
        (Op::MulAdd, _) => return execute_chain(simd, steps, memory),
        (Op::NoiseSlope { salt, axis }, _) => run_out_of_line(
            simd,
            #[inline(always)]
            move || {
                let keys = derive_noise_keys(salt, axis);
                first.map_pair(
                    simd,
                    second,
                    #[inline(always)]
                    |[x, y, z], _| {
                        evaluate_slope_pair::<S>([x.bitcast(), y.bitcast(), z.bitcast()], keys)
                    },
                );
            },
        ),
        (Op::PackSamples { splines: [a, b] }, Op::PackSamples { splines: [c, d] }) => {
            run_out_of_line(
                simd,
                #[inline(always)]
                move || {
                    sample_four_splines(simd, &data.splines, [a, b, c, d], first, second);
                },
            );
        }
        _ => return 0,
    }
    2
}

/// Evaluates `op` on one set of operands, with the same code that runs blocks.
pub(crate) fn evaluate(
    level: SimdLevel,
    mut op: Op,
    data: &ProgramData,
    [a, b, c]: [u32; 3],
) -> u32 {
    let data = InterpreterData::for_operation(&mut op, data);
    let mut values = [0, a, b, c];
    let step = ScalarStep { inputs: 1, op, result: 0, operands: [1, 2, 3] };
    let filter = StepFilter { changed: step.inputs, varying: 0 };
    evaluate_steps(level, &[step], filter, &data, &mut values);
    values[step.result as usize]
}

/// Runs the `steps` that `filter` selects. The steps read and write `values`.
pub(crate) fn evaluate_steps(
    level: SimdLevel,
    steps: &[ScalarStep],
    filter: StepFilter,
    data: &InterpreterData,
    values: &mut [u32],
) {
    // A step uses one lane, so code for wider vectors would be no faster.
    #[cfg(target_arch = "x86_64")]
    evaluate_steps_simd(level.0.as_sse2().expect("x86-64 has SSE2"), steps, filter, data, values);
    #[cfg(not(target_arch = "x86_64"))]
    dispatch!(level.0, simd => evaluate_steps_simd(simd, steps, filter, data, values));
}

#[inline(always)]
fn evaluate_steps_simd<S: Simd>(
    simd: S,
    steps: &[ScalarStep],
    filter: StepFilter,
    data: &InterpreterData,
    values: &mut [u32],
) {
    for step in steps {
        if filter.selects(step) {
            let [a, b, c] = step.operands;
            let operands = [values[a as usize], values[b as usize], values[c as usize]];
            let result = &mut values[step.result as usize];
            apply_operation(simd, &step.op, data, ScalarTarget { operands, result });
        }
    }
}

#[inline(always)]
fn apply_operation<S: Simd, T: Target>(simd: S, op: &Op, data: &InterpreterData, target: T) {
    /// Maps an expression over `target`. Each operand is cast to the vector type that annotates it.
    macro_rules! map_with {
        ($method:ident, |$($name:ident: $ty:ident),+| $body:expr) => {
            target.$method::<S, { [$(stringify!($name)),+].len() }>(
                simd,
                #[inline(always)]
                move |[$($name),+, ..]| {
                    $(let $name: S::$ty = $name.bitcast();)+
                    Bytes::bitcast($body)
                },
            )
        };
    }
    /// For an operation of a few instructions.
    macro_rules! map {
        ($($closure:tt)+) => { map_with!(map_short, $($closure)+) };
    }
    /// For an operation of many instructions.
    macro_rules! map_long {
        ($($closure:tt)+) => { map_with!(map, $($closure)+) };
    }
    match *op {
        // `Step::new` replaces these, and a lookup step has several results.
        Op::Copy(_)
        | Op::Unlikely
        | Op::Add
        | Op::Sub
        | Op::Mul
        | Op::And
        | Op::Or
        | Op::Not
        | Op::LookUp { .. }
            if !T::IS_SCALAR =>
        {
            unreachable!("a block has no loop for this operation")
        }
        Op::Copy(_) | Op::Unlikely => map!(|a: u32s| a),
        Op::Add => map!(|a: f32s, b: f32s| a + b),
        Op::Sub => map!(|a: f32s, b: f32s| a - b),
        Op::Mul => map!(|a: f32s, b: f32s| a * b),
        Op::Div => map!(|a: f32s, b: f32s| a / b),
        Op::MulAdd => {
            map_with!(map_specialized, |a: u32s, b: u32s, c: u32s| math::multiply_add::<S>(a, b, c))
        }
        Op::Min => map!(|a: f32s, b: f32s| math::min::<S>(a, b)),
        Op::Max => map!(|a: f32s, b: f32s| math::max::<S>(a, b)),
        Op::Abs => map!(|a: f32s| a.abs()),
        Op::Sqrt => map!(|a: f32s| math::clamp_min::<S>(a, 0.0).sqrt()),
        Op::Floor => map!(|a: f32s| a.floor()),
        Op::Sin => map_long!(|a: f32s| math::sin::<S>(a)),
        Op::Cos => map_long!(|a: f32s| math::cos::<S>(a)),
        Op::Exp => map_long!(|a: f32s| math::exp::<S>(a)),
        Op::Ln => map_long!(|a: f32s| math::ln::<S>(a)),
        Op::Atan2 => map_long!(|a: f32s, b: f32s| math::atan2::<S>(a, b)),
        Op::MeanDecay => map_long!(|a: f32s| math::mean_decay::<S>(a)),
        Op::MeanDecayIntegral => map_long!(|a: f32s| math::mean_decay_integral::<S>(a)),
        Op::Less => map!(|a: f32s, b: f32s| a.simd_lt(b).to_vector()),
        Op::LessOrEqual => map!(|a: f32s, b: f32s| a.simd_le(b).to_vector()),
        Op::Equal => map!(|a: f32s, b: f32s| a.simd_eq(b).to_vector()),
        Op::SumIsFinite => {
            map!(|a: f32s, b: f32s, c: f32s| (a + b + c).abs().simd_lt(f32::INFINITY).to_vector());
        }
        Op::And => map!(|a: u32s, b: u32s| a & b),
        Op::Or => map!(|a: u32s, b: u32s| a | b),
        Op::Not => map!(|a: u32s| !a),
        Op::Select => map!(|a: u32s, b: u32s, c: u32s| (a & b) | (!a & c)),
        Op::Hash => map!(|a: u32s| math::hash_lanes::<S>(a)),
        Op::Random { salt } => map!(|a: u32s, b: f32s, c: f32s| math::random::<S>(a, salt) * b + c),
        Op::LookUp { table, field } => {
            let table = &data.tables[table as usize];
            let values = table.padded_values();
            let get_value = |offset: u32| values[(offset as usize).min(values.len() - 1)];
            map_long!(|a: f32s| {
                let offsets = get_record_offset::<S>(a, table.shape()) + field;
                S::f32s::from_fn(simd, |lane| get_value(offsets[lane]))
            });
        }
        Op::Noise { salt } => {
            let keys = derive_noise_keys(salt, 0);
            map_long!(|a: f32s, b: f32s, c: f32s| evaluate_noise::<S, false>([a, b, c], keys));
        }
        Op::NoiseSlope { salt, axis } => {
            let keys = derive_noise_keys(salt, axis);
            map_long!(|a: f32s, b: f32s, c: f32s| evaluate_noise::<S, true>([a, b, c], keys));
        }
        Op::PackHalves => map!(|a: f32s, b: f32s| math::pack_halves::<S>(a, b)),
        Op::Sample { spline } => sample_splines::<S, _, 1, 2>(
            simd,
            [data.splines.get(spline)],
            target,
            #[inline(always)]
            |[value], [scale, _]| (value * scale).to_bits(),
        ),
        Op::PackSamples { splines: [low, high] } => sample_splines::<S, _, 2, 3>(
            simd,
            [data.splines.get(low), data.splines.get(high)],
            target,
            #[inline(always)]
            |values, scales| pack_scaled::<S>(values, scales),
        ),
    }
}
