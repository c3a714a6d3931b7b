//! Applies a vector function either to a block of lanes or to a single value.

use fearless_simd::prelude::*;

use super::level::is_baseline_x86;
use super::memory::{
    BlockMemory, LoadVector, Operand, load_block_vectors, store_block_vector, vector_len,
    vectors_per_chunk,
};
use crate::column::{BLOCK, CHUNK_LEN, ChunkCells};
use crate::plan::{AddressSpace, Step};

/// The operands and the result of an operation.
pub(super) trait Target: Sized {
    /// Whether only the first lane of the result is used.
    const IS_SCALAR: bool;

    /// Applies `f` to vectors of the first `ARITY` operands. `f` must ignore the other operands.
    /// The code of `f` is generated for one loop, which loads every operand from memory.
    #[inline(always)]
    fn map<S: Simd, const ARITY: usize>(self, simd: S, f: impl Fn([S::u32s; 3]) -> S::u32s) {
        self.map_prepared::<S, ARITY, 2, _>(
            simd,
            #[inline(always)]
            move || f,
        );
    }

    /// Like [`map`](Self::map), with the function that `prepare` returns. `prepare` runs directly before the loop, so
    /// that the vectors it loads stay in registers. An iteration covers at most `UNROLL_COUNT` vectors.
    fn map_prepared<
        S: Simd,
        const ARITY: usize,
        const UNROLL_COUNT: usize,
        F: Fn([S::u32s; 3]) -> S::u32s,
    >(
        self,
        simd: S,
        prepare: impl FnOnce() -> F,
    );

    /// Like [`map`](Self::map), for an `f` so short that its loop is unrolled at every SIMD level.
    #[inline(always)]
    fn map_short<S: Simd, const ARITY: usize>(self, simd: S, f: impl Fn([S::u32s; 3]) -> S::u32s) {
        self.map::<S, ARITY>(simd, f);
    }

    /// Like [`map`](Self::map), with a loop for each combination of uniform and per-lane operands, so
    /// that uniforms stay in registers. This is faster only if loads are most of the cost of `f`.
    #[inline(always)]
    fn map_specialized<S: Simd, const ARITY: usize>(
        self,
        simd: S,
        f: impl Fn([S::u32s; 3]) -> S::u32s,
    ) {
        self.map::<S, ARITY>(simd, f);
    }
}

/// The locations that a step names.
#[derive(Clone, Copy)]
pub(super) struct BlockTarget<'a> {
    pub(super) step: &'a Step,
    pub(super) memory: &'a BlockMemory<'a>,
}

impl<'a> BlockTarget<'a> {
    /// Returns the first `ARITY` operands, and repeats the first for the others.
    #[inline(always)]
    pub(super) fn get_operands<const ARITY: usize>(self) -> [Operand<'a>; 3] {
        let [a, b, c] = self.step.operands;
        let a = self.memory.get_operand(a);
        let b = if ARITY > 1 { self.memory.get_operand(b) } else { a };
        let c = if ARITY > 2 { self.memory.get_operand(c) } else { a };
        [a, b, c]
    }

    /// Applies `f` to the operands of `self` and `second`, and writes its two values to their results.
    #[inline(always)]
    pub(super) fn map_pair<S: Simd>(
        self,
        simd: S,
        second: Self,
        f: impl Fn([S::u32s; 3], [S::u32s; 3]) -> [S::u32s; 2],
    ) {
        let first_result = self.memory.get_chunks(self.step.result);
        let second_result = self.memory.get_chunks(second.step.result);
        let first_operands = self.get_operands::<3>();
        let second_operands = second.get_operands::<3>();
        for index in 0..self.memory.lane_count.min(BLOCK).div_ceil(vector_len::<S>()) {
            let [first_value, second_value] = f(
                load_block_vectors(simd, &first_operands, index),
                load_block_vectors(simd, &second_operands, index),
            );
            store_block_vector::<S>(first_value, first_result, index);
            store_block_vector::<S>(second_value, second_result, index);
        }
    }

    /// Applies `f` in a loop within the caller's function. An iteration covers at most `UNROLL_COUNT` vectors.
    #[inline(always)]
    pub(super) fn map_inline<S: Simd, const ARITY: usize, const UNROLL_COUNT: usize>(
        self,
        simd: S,
        f: impl Fn([S::u32s; 3]) -> S::u32s,
    ) {
        let result = self.memory.get_chunks(self.step.result);
        let [a, b, c] = self.get_operands::<ARITY>();
        map_vectors::<S, UNROLL_COUNT>(simd, result, self.memory, a, b, c, f);
    }
}

impl Target for BlockTarget<'_> {
    const IS_SCALAR: bool = false;

    #[inline(always)]
    fn map_prepared<
        S: Simd,
        const ARITY: usize,
        const UNROLL_COUNT: usize,
        F: Fn([S::u32s; 3]) -> S::u32s,
    >(
        self,
        simd: S,
        prepare: impl FnOnce() -> F,
    ) {
        run_out_of_line(
            simd,
            #[inline(always)]
            move || match is_baseline_x86(simd) {
                true => self.map_inline::<S, ARITY, 1>(simd, prepare()),
                false => self.map_inline::<S, ARITY, UNROLL_COUNT>(simd, prepare()),
            },
        );
    }

    #[inline(always)]
    fn map_short<S: Simd, const ARITY: usize>(self, simd: S, f: impl Fn([S::u32s; 3]) -> S::u32s) {
        run_out_of_line(
            simd,
            #[inline(always)]
            move || self.map_inline::<S, ARITY, 4>(simd, f),
        );
    }

    #[inline(always)]
    fn map_specialized<S: Simd, const ARITY: usize>(
        self,
        simd: S,
        f: impl Fn([S::u32s; 3]) -> S::u32s,
    ) {
        run_out_of_line(
            simd,
            #[inline(always)]
            move || {
                let Self { step, memory } = self;
                let [a, b, c] = step.operands;
                if a.is_in(AddressSpace::Uniform) || is_baseline_x86(simd) {
                    return self.map_inline::<S, ARITY, 4>(simd, f);
                }
                let is_uniform = [b.is_in(AddressSpace::Uniform), c.is_in(AddressSpace::Uniform)];
                let result = memory.get_chunks(step.result);
                let a = memory.get_chunks(a);
                let b = memory.get_chunks(b);
                let c = memory.get_chunks(c);
                let b_value = b[0].as_array_of_cells()[0].get();
                let c_value = c[0].as_array_of_cells()[0].get();
                // Each arm instantiates the loop for one combination of operand types.
                match is_uniform {
                    [true, true] => {
                        map_vectors::<S, 4>(simd, result, memory, a, b_value, c_value, f)
                    }
                    [false, true] => map_vectors::<S, 4>(simd, result, memory, a, b, c_value, f),
                    [true, false] => map_vectors::<S, 4>(simd, result, memory, a, b_value, c, f),
                    [false, false] => map_vectors::<S, 4>(simd, result, memory, a, b, c, f),
                }
            },
        );
    }
}

/// Runs `body` in a function of its own. Inlined into one large function, the loops would spill
/// their pointers to the stack.
#[inline(never)]
pub(super) fn run_out_of_line<S: Simd>(simd: S, body: impl FnOnce()) {
    simd.vectorize(body);
}

/// Writes `f([a, b, c])` to `result`. An iteration covers one chunk or two vectors, whichever is more, but at most
/// `UNROLL_COUNT` vectors. So lanes past the lane count of `memory` may be written too.
#[inline(always)]
fn map_vectors<S: Simd, const UNROLL_COUNT: usize>(
    simd: S,
    result: &ChunkCells,
    memory: &BlockMemory,
    a: impl LoadVector,
    b: impl LoadVector,
    c: impl LoadVector,
    f: impl Fn([S::u32s; 3]) -> S::u32s,
) {
    let vectors_per_iteration = vectors_per_chunk::<S>().max(2).min(UNROLL_COUNT);
    let lanes_per_iteration = vectors_per_iteration * vector_len::<S>();
    for iteration in 0..memory.lane_count.min(BLOCK).div_ceil(lanes_per_iteration) {
        let first_lane = iteration * lanes_per_iteration;
        for offset in 0..vectors_per_iteration {
            let lane = first_lane + offset * vector_len::<S>();
            let chunk_index = first_lane / CHUNK_LEN + offset / vectors_per_chunk::<S>();
            let vector_index =
                (first_lane % CHUNK_LEN / vector_len::<S>() + offset) % vectors_per_chunk::<S>();
            let value = f([
                a.load_vector(simd, chunk_index, vector_index),
                b.load_vector(simd, chunk_index, vector_index),
                c.load_vector(simd, chunk_index, vector_index),
            ]);
            store_block_vector::<S>(value, result, lane / vector_len::<S>());
        }
    }
}

/// One value for each operand, and one result.
pub(super) struct ScalarTarget<'a> {
    pub(super) operands: [u32; 3],
    pub(super) result: &'a mut u32,
}

impl Target for ScalarTarget<'_> {
    const IS_SCALAR: bool = true;

    #[inline(always)]
    fn map_prepared<
        S: Simd,
        const ARITY: usize,
        const UNROLL_COUNT: usize,
        F: Fn([S::u32s; 3]) -> S::u32s,
    >(
        self,
        simd: S,
        prepare: impl FnOnce() -> F,
    ) {
        let f = prepare();
        let [a, b, c] = self.operands;
        *self.result = simd.vectorize(
            #[inline(always)]
            || f([S::u32s::splat(simd, a), S::u32s::splat(simd, b), S::u32s::splat(simd, c)])[0],
        );
    }
}
