//! What a renderer needs to draw stateless particles.

use std::fmt;
use std::ops::Range;

use embra_asset::CompiledEmitter;
use embra_asset::layout::uniform;
use embra_kernel::BLOCK;
use glam::Vec3;

use super::ring::SpawnRing;
use super::row_table::{RowTable, RowValues};
use crate::bounds::Bounds;

/// The inputs of an emitter's stateless draw programs, as of the end of a step.
#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct DrawState {
    pub(crate) rows: RowTable,
    pub(crate) uniforms: [u32; uniform::COUNT],
    /// The sum of the offsets by which the world has moved since the step.
    pub(crate) translation: Vec3,
    /// Empty if the step was not drawn.
    pub(crate) bounds: Bounds,
}

impl Default for DrawState {
    fn default() -> Self {
        Self {
            rows: RowTable::default(),
            uniforms: [0; _],
            translation: Vec3::ZERO,
            bounds: Bounds::EMPTY,
        }
    }
}

/// Consecutive spawn records.
#[derive(Clone, Copy, Debug)]
pub struct RecordSegment<'a> {
    /// The position of the first record.
    pub position: u64,
    /// The records.
    pub bytes: &'a [u8],
    /// The [revision](StatelessDrawData::get_revision) at which one of the records last changed.
    pub revision: u64,
}

/// The spawn records of a batch whose particles a vertex shader evaluates.
///
/// A record has the emitter's stored columns, then its spawn tick and its death tick, and is padded to
/// [whole quads](super::count_record_quads). It is drawn while the death tick minus the current tick is a positive
/// `i32`. Each record has a position, which counts up from 0 and is not reused. So a renderer can keep a copy, and
/// upload only the new positions and the segments with a newer revision.
#[derive(Clone, Copy)]
pub struct StatelessDrawData<'a> {
    /// The emitter, which has [stateless programs](CompiledEmitter::stateless).
    pub emitter: &'a CompiledEmitter,
    /// The index of the batch's renderer in `emitter`.
    pub renderer_index: usize,
    pub(crate) ring: &'a SpawnRing,
    pub(crate) state: &'a DrawState,
}

impl<'a> StatelessDrawData<'a> {
    /// Returns a number that no other emitter's records have at the same time. It rarely changes.
    pub fn get_storage_key(&self) -> usize {
        std::ptr::from_ref(self.ring).addr()
    }

    /// Returns the number within which positions and revisions are comparable. It changes when a snapshot is restored.
    pub fn get_history_id(&self) -> usize {
        self.ring.history_id
    }

    /// Returns a number that increases whenever existing records change.
    pub fn get_revision(&self) -> u64 {
        self.ring.revision
    }

    /// Returns the size of a record in bytes.
    pub fn get_record_size(&self) -> usize {
        self.ring.count_quads() * size_of::<[u32; 4]>()
    }

    /// Returns the positions of the records to draw.
    pub fn get_positions(&self) -> Range<u64> {
        let chunks = &self.ring.chunks;
        let start = chunks.front().map_or(0, |chunk| chunk.lanes.start);
        let end = chunks.back().map_or(0, |chunk| (chunks.len() - 1) * BLOCK + chunk.lanes.end);
        let first_position = self.ring.removed_chunk_count * BLOCK as u64;
        first_position + start as u64..first_position + end as u64
    }

    /// Iterates over the records at `positions`, in order.
    ///
    /// # Panics
    /// If `positions` is not within [`get_positions`](Self::get_positions).
    pub fn iter_segments(
        &self,
        positions: Range<u64>,
    ) -> impl Iterator<Item = RecordSegment<'a>> + use<'a> {
        const CHUNK_LEN: u64 = BLOCK as u64;
        let ring = self.ring;
        let quad_count = ring.count_quads();
        (positions.start / CHUNK_LEN..positions.end.div_ceil(CHUNK_LEN)).map(move |chunk_number| {
            let chunk = &ring.chunks[(chunk_number - ring.removed_chunk_count) as usize];
            let chunk_start = chunk_number * CHUNK_LEN;
            let position = positions.start.max(chunk_start);
            let end = positions.end.min(chunk_start + CHUNK_LEN);
            let [start, end] =
                [position, end].map(|position| (position - chunk_start) as usize * quad_count);
            RecordSegment {
                position,
                bytes: bytemuck::cast_slice(&chunk.quads[start..end]),
                revision: chunk.revision,
            }
        })
    }

    /// Returns the current time, in [ticks](super::TICKS_PER_SECOND).
    pub fn get_tick(&self) -> u32 {
        self.ring.tick as u32
    }

    /// Returns the [uniforms](uniform) of the draw program.
    pub fn get_uniforms(&self) -> [u32; uniform::COUNT] {
        self.state.uniforms
    }

    /// Returns the offset to add to each position that the draw program outputs.
    pub fn get_translation(&self) -> Vec3 {
        self.state.translation
    }

    /// Iterates over the values of each of the programs' [row fields](embra_asset::StatelessPrograms::row_fields).
    pub fn iter_row_fields(&self) -> impl Iterator<Item = RowValues<'a>> + use<'a> {
        self.state.rows.iter_fields()
    }

    /// Iterates over the values of the [row fields](Self::iter_row_fields) that differ between instances.
    pub fn iter_varying_fields(&self) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        self.iter_row_fields().filter_map(|values| match values {
            RowValues::Uniform(_) => None,
            RowValues::Varying(words) => Some(words),
        })
    }
}

impl fmt::Debug for StatelessDrawData<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("StatelessDrawData")
            .field("positions", &self.get_positions())
            .finish_non_exhaustive()
    }
}
