//! Moves values between records and columns.

use std::cell::Cell;

use fearless_simd::{dispatch, prelude::*};

use super::level::SimdLevel;
use super::math;
use super::memory::{
    BlockMemory, LoadVector, Operand, load, load_block_vectors, store, vector_len,
    vectors_per_chunk,
};
use crate::column::{CHUNK_LEN, CHUNKS_PER_BLOCK, Chunk};
use crate::node::ROW_INDEX_COLUMN;
use crate::plan::{AddressSpace, Gather, OperandLocation, QuadDestinations};
use crate::rows::{QUAD_LEN, Quad, QuadRows};
use crate::table::{Table, TableShape};

/// Loads fields of each lane's row into registers. Copying four fields at once and transposing them
/// is faster than gather instructions, and works at every SIMD level.
pub(crate) fn gather_rows(
    level: SimdLevel,
    gathers: &[Gather],
    rows: QuadRows,
    memory: &BlockMemory,
) {
    dispatch!(level.0, simd => gather_rows_simd(simd, gathers, rows, memory));
}

#[inline(always)]
fn gather_rows_simd<S: Simd>(simd: S, gathers: &[Gather], rows: QuadRows, memory: &BlockMemory) {
    let row_indices = memory.get_chunks(OperandLocation::column(ROW_INDEX_COLUMN));
    let row_indices = &row_indices[..memory.lane_count.div_ceil(CHUNK_LEN)];
    let QuadRows { quads, quads_per_row } = rows;
    for gather in gathers {
        let quads = &quads[gather.quad_index..];
        // Lanes past `lane_count` hold arbitrary row indices.
        let get_quad =
            |row: u32| &quads[(row as usize).wrapping_mul(quads_per_row).min(quads.len() - 1)];
        fetch_fields(simd, gather.destinations, memory, row_indices, get_quad);
    }
}

/// Loads four consecutive values of `table` into `destinations`, starting at `field` of the record
/// that each lane of `record_indices` selects.
#[inline(always)]
pub(super) fn look_up_quads<S: Simd>(
    simd: S,
    table: &Table,
    field: u32,
    record_indices: OperandLocation,
    destinations: QuadDestinations,
    memory: &BlockMemory,
) {
    let record_indices = memory.get_chunks(record_indices);
    let words: &[u32] = bytemuck::cast_slice(table.padded_values());
    let Some(max_offset) = words.len().checked_sub(QUAD_LEN) else { return };
    let get_quad = |offset: u32| {
        let offset = (offset as usize).min(max_offset);
        <&Quad>::try_from(&words[offset..offset + QUAD_LEN]).expect("the slice has four words")
    };
    // The offsets go through memory in a separate pass, since extracting each from a vector is slow.
    let shape = table.shape();
    let mut offsets = [[0; CHUNK_LEN]; CHUNKS_PER_BLOCK];
    let offsets = &mut offsets[..memory.lane_count.div_ceil(CHUNK_LEN)];
    for (chunk_index, chunk) in offsets.iter_mut().enumerate() {
        for vector_index in 0..vectors_per_chunk::<S>() {
            let record = record_indices.load_vector(simd, chunk_index, vector_index).bitcast();
            store::<S>(get_record_offset::<S>(record, shape) + field, chunk, vector_index);
        }
    }
    fetch_fields(simd, destinations, memory, Cell::from_mut(offsets).as_slice_of_cells(), get_quad);
}

/// Returns the offset in a table's values of the record at `record_index`, which is clamped to the
/// table and rounded down.
#[inline(always)]
pub(super) fn get_record_offset<S: Simd>(record_index: S::f32s, shape: TableShape) -> S::u32s {
    const INDEX_MASK: u32 = Table::MAX_RECORDS as u32 - 1;
    let index = math::clamp::<S>(record_index, 0.0, shape.last_record_index).floor();
    ((index + math::ROUNDING_BIAS).to_bits() & INDEX_MASK) * shape.field_count
}

/// Fills `destinations` with the fields of `get_quad(key)`, for the key of each lane in `keys`.
#[inline(always)]
fn fetch_fields<'a, S: Simd>(
    simd: S,
    destinations: QuadDestinations,
    memory: &BlockMemory,
    keys: &[Cell<Chunk>],
    get_quad: impl Fn(u32) -> &'a Quad,
) {
    let mut registers = [None; QUAD_LEN];
    for (register, &location) in registers.iter_mut().zip(&destinations) {
        if !location.is_in(AddressSpace::Uniform) {
            *register = Some(memory.get_chunks(location));
        }
    }
    let mut used_fields =
        registers.iter().enumerate().filter_map(|(field, register)| Some((field, (*register)?)));
    // A single field needs no transpose.
    if let Some((field, register)) = used_fields.next()
        && used_fields.next().is_none()
    {
        for (chunk, keys) in register.iter().zip(keys) {
            for (lane, key) in chunk.as_array_of_cells().iter().zip(keys.as_array_of_cells()) {
                lane.set(get_quad(key.get())[field % QUAD_LEN]);
            }
        }
        return;
    }
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        let key_vectors = keys.iter().flat_map(|keys| keys.as_array_of_cells().as_chunks::<8>().0);
        for (vector_index, keys) in key_vectors.enumerate() {
            let mut quads = [&[0; QUAD_LEN]; 8];
            quads.iter_mut().zip(keys).for_each(|(quad, key)| *quad = get_quad(key.get()));
            let fields =
                super::x86::from_arrays(simd, super::x86::transpose_quads_avx2(avx2, quads));
            for (register, field) in registers.iter().zip(fields) {
                if let Some(register) = register {
                    super::memory::store_block_vector::<S>(field, register, vector_index);
                }
            }
        }
        return;
    }
    // Fetching runs several chunks ahead, since a wide load stalls on recent narrow stores.
    const CHUNKS_PER_BATCH: usize = 4;
    let mut fetched = [[[0; QUAD_LEN]; CHUNK_LEN]; CHUNKS_PER_BATCH];
    for (batch_index, keys) in keys.chunks(CHUNKS_PER_BATCH).enumerate() {
        for (quads, keys) in fetched.iter_mut().zip(keys) {
            quads
                .iter_mut()
                .zip(keys.as_array_of_cells())
                .for_each(|(quad, key)| *quad = *get_quad(key.get()));
        }
        let chunk_indices = batch_index * CHUNKS_PER_BATCH..;
        for (quads, chunk_index) in fetched[..keys.len()].iter().zip(chunk_indices) {
            for (register, field) in registers.iter().zip(deinterleave(simd, quads)) {
                if let Some(register) = register {
                    register[chunk_index % CHUNKS_PER_BLOCK].set(field);
                }
            }
        }
    }
}

/// Transposes `quads` into one chunk for each field.
#[inline(always)]
fn deinterleave<S: Simd>(simd: S, quads: &[Quad; CHUNK_LEN]) -> [Chunk; QUAD_LEN] {
    let words = quads.as_flattened();
    let mut fields = [[0; CHUNK_LEN]; QUAD_LEN];
    for vector_index in 0..vectors_per_chunk::<S>() {
        let first = vector_index * QUAD_LEN;
        let (even_low, odd_low) =
            load(simd, words, first).deinterleave(load(simd, words, first + 1));
        let (even_high, odd_high) =
            load(simd, words, first + 2).deinterleave(load(simd, words, first + 3));
        let (x, z) = even_low.deinterleave(even_high);
        let (y, w) = odd_low.deinterleave(odd_high);
        for (field, value) in fields.iter_mut().zip([x, y, z, w]) {
            store::<S>(value, field, vector_index);
        }
    }
    fields
}

/// Returns the lanes of the `N` `fields` as consecutive records, by log₂ N perfect shuffles.
#[inline(always)]
pub(super) fn interleave<S: Simd, const N: usize>(fields: [S::u32s; N]) -> [S::u32s; N] {
    let mut vectors = fields;
    for _ in 0..N.ilog2() {
        let previous = vectors;
        for pair in 0..N / 2 {
            let (low, high) = previous[pair].interleave(previous[pair + N / 2]);
            vectors[2 * pair] = low;
            vectors[2 * pair + 1] = high;
        }
    }
    vectors
}

/// Writes each lane of `fields` as one quad of `output`, `stride` quads apart.
pub(crate) fn write_quads(
    level: SimdLevel,
    fields: &[Operand; QUAD_LEN],
    output: &mut [Quad],
    stride: usize,
) {
    dispatch!(level.0, simd => write_quads_simd(simd, fields, output, stride));
}

#[inline(always)]
fn write_quads_simd<S: Simd>(
    simd: S,
    fields: &[Operand; QUAD_LEN],
    output: &mut [Quad],
    stride: usize,
) {
    for (vector_index, rows) in output.chunks_mut(vector_len::<S>() * stride).enumerate() {
        let mut quads = [[0; QUAD_LEN]; CHUNK_LEN];
        let vectors = interleave::<S, QUAD_LEN>(load_block_vectors(simd, fields, vector_index));
        for (index, vector) in vectors.into_iter().enumerate() {
            store::<S>(vector, quads.as_flattened_mut(), index);
        }
        rows.iter_mut().step_by(stride).zip(quads).for_each(|(row, quad)| *row = quad);
    }
}
