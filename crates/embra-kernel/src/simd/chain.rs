//! Runs consecutive multiply-add steps in one loop, which keeps their intermediate results in registers.

use fearless_simd::prelude::*;

use super::memory::{BlockMemory, LoadVector, store_block_vector, vectors_per_chunk};
use super::target::run_out_of_line;
use crate::column::{BLOCK, CHUNK_LEN};
use crate::plan::{ChainLink, MAX_CHAIN_LEN, OperandLocation, Step};

/// Runs the chain of [fused](Step::is_fused) multiply-add steps at the start of `steps`, and returns its length.
#[inline(always)]
pub(super) fn execute_chain<S: Simd>(simd: S, steps: &[Step], memory: &BlockMemory) -> usize {
    const _: () = assert!(MAX_CHAIN_LEN == 4);
    macro_rules! execute {
        ($len:literal, $steps:expr) => {{
            run_out_of_line(
                simd,
                #[inline(always)]
                move || execute_links::<S, $len>(simd, $steps, memory),
            );
            $len
        }};
    }
    match steps {
        [_, second, ..] if !second.is_fused => execute!(2, steps),
        [_, _, third, ..] if !third.is_fused => execute!(3, steps),
        _ => execute!(4, steps),
    }
}

#[inline(always)]
fn execute_links<S: Simd, const LEN: usize>(simd: S, steps: &[Step], memory: &BlockMemory) {
    let mut input_location = steps[0].operands[0];
    let input = memory.get_operand(input_location);
    let mut terms = [input; LEN];
    let mut factors = [[S::f32s::splat(simd, 0.0); 2]; LEN];
    for index in 0..LEN {
        let link = ChainLink::new(&steps[index], input_location);
        terms[index] = memory.get_operand(link.term);
        factors[index] = [
            load_uniform(simd, memory, link.input_factor),
            load_uniform(simd, memory, link.term_factor),
        ];
        input_location = steps[index].result;
    }
    let result = memory.get_chunks(input_location);
    for chunk_index in 0..memory.lane_count.min(BLOCK).div_ceil(CHUNK_LEN) {
        for vector_index in 0..vectors_per_chunk::<S>() {
            let mut value = S::f32s::from_bits(input.load_vector(simd, chunk_index, vector_index));
            for index in 0..LEN {
                let term =
                    S::f32s::from_bits(terms[index].load_vector(simd, chunk_index, vector_index));
                let [input_factor, term_factor] = factors[index];
                value = value * input_factor + if index == 0 { term } else { term * term_factor };
            }
            store_block_vector::<S>(
                value.to_bits(),
                result,
                chunk_index * vectors_per_chunk::<S>() + vector_index,
            );
        }
    }
}

#[inline(always)]
fn load_uniform<S: Simd>(simd: S, memory: &BlockMemory, location: OperandLocation) -> S::f32s {
    S::f32s::from_bits(memory.get_chunks(location).load_vector(simd, 0, 0))
}
