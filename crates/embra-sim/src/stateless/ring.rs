//! The spawn records of one emitter, oldest first.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use embra_asset::layout::{EXPIRY_TOLERANCE, row};
use embra_kernel::{BLOCK, Column, LaneSet, Rows, SimdLevel};
use glam::Vec3;

use super::chunk::{Chunk, ChunkSource, ExpiryColumns, Quad, TICKS_PER_SECOND, is_alive_at};
use super::origin_bounds::OriginBounds;
use crate::capacity::reserve_total;

/// The clock advances by at most this many seconds in a step. That outlasts any particle, and is too short for a
/// tick to wrap.
const MAX_STEP_SECONDS: f32 = 512.0;
/// The words of a record after the stored columns: the spawn tick and the death tick.
const TIME_WORD_COUNT: usize = 2;

/// Returns the number of four-word vertex attributes in the record of a particle with `column_count` columns.
pub fn count_record_quads(column_count: usize) -> usize {
    (column_count + TIME_WORD_COUNT).div_ceil(4)
}

fn create_history_id() -> usize {
    static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

/// The row fields that move the deaths of a synchronized emitter's particles towards its spawns.
#[derive(Clone, Copy)]
pub(crate) struct ExpiryShifts<'a> {
    pub(crate) rows: &'a Rows,
    /// The index of the emitter's [`EXPIRY_SHIFT`](embra_asset::layout::clock::EXPIRY_SHIFT) field.
    pub(crate) field: usize,
}

/// A queue of spawn records, and the clock that their times refer to.
pub(crate) struct SpawnRing {
    /// A copy has another id, since its records can come to differ.
    pub(super) history_id: usize,
    pub(super) chunks: VecDeque<Chunk>,
    free_chunks: Vec<Chunk>,
    /// The number of chunks that have left the queue.
    pub(super) removed_chunk_count: u64,
    /// Increases whenever existing records change.
    pub(super) revision: u64,
    /// The stored columns of a particle.
    pub(super) column_count: usize,
    pub(crate) live_count: usize,
    seconds: f64,
    /// `seconds` in ticks.
    pub(crate) tick: u64,
}

/// Reuses the destination's chunks.
impl Clone for SpawnRing {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.column_count);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let mut chunks = std::mem::take(&mut self.chunks);
        let mut free_chunks = std::mem::take(&mut self.free_chunks);
        free_chunks.extend(chunks.drain(..));
        free_chunks.retain(|_| self.column_count == source.column_count);
        *self = Self { history_id: create_history_id(), chunks, free_chunks, ..*source };
        self.allocate_chunks(source.chunks.len());
        for source_chunk in &source.chunks {
            self.push_free_chunk().copy_from(source_chunk);
        }
    }
}

impl SpawnRing {
    /// A particle's life is at most this many times longer in simulation time than in its own.
    pub(crate) const MAX_TIME_DILATION: f32 = 8.0;

    pub(crate) fn new(column_count: usize) -> Self {
        Self {
            history_id: create_history_id(),
            chunks: VecDeque::new(),
            free_chunks: Vec::new(),
            removed_chunk_count: 0,
            revision: 0,
            column_count,
            live_count: 0,
            seconds: 0.0,
            tick: 0,
        }
    }

    #[inline]
    pub(crate) fn get_column_count(&self) -> usize {
        self.column_count
    }

    #[inline]
    pub(super) fn count_quads(&self) -> usize {
        count_record_quads(self.column_count)
    }

    /// Allocates chunks for `record_count` records in total.
    pub(crate) fn reserve(&mut self, record_count: usize) {
        self.allocate_chunks(record_count.div_ceil(BLOCK) + 1);
    }

    fn allocate_chunks(&mut self, total_count: usize) {
        let quad_count = self.count_quads();
        let free_count = self.free_chunks.len().max(total_count.saturating_sub(self.chunks.len()));
        self.chunks.reserve(free_count);
        reserve_total(&mut self.free_chunks, self.chunks.len() + free_count);
        self.free_chunks.resize_with(free_count, || Chunk::new(quad_count));
    }

    /// Appends an empty chunk to the queue, and returns it.
    fn push_free_chunk(&mut self) -> &mut Chunk {
        if self.free_chunks.is_empty() {
            // The extra chunks absorb the random variation of a steady state.
            let count = self.chunks.len();
            self.allocate_chunks(count + count / 16 + 1 + usize::from(count > 0));
        }
        self.chunks.extend(self.free_chunks.pop());
        let chunk = self.chunks.back_mut().expect("a chunk was free");
        chunk.clear();
        chunk
    }

    /// Frees the unused chunks, if they outnumber the ones that `peak_count` particles may need.
    pub(crate) fn trim_memory(&mut self, peak_count: usize) {
        if self.free_chunks.len() > 4 * peak_count.div_ceil(BLOCK) + 2 {
            self.free_chunks.truncate(2 * peak_count.div_ceil(BLOCK));
        }
    }

    pub(crate) fn count_bytes(&self) -> usize {
        let chunk_bytes =
            BLOCK * self.count_quads() * size_of::<Quad>() + size_of::<ExpiryColumns>();
        (self.chunks.len() + self.free_chunks.len()) * chunk_bytes
    }

    /// Appends the first `lane_count` particles of `block`, which will live on for their `remaining_seconds`, and
    /// at least until the clock next advances. Overwrites the columns after the stored ones.
    pub(crate) fn append(
        &mut self,
        block: &mut [Column],
        lane_count: usize,
        remaining_seconds: &Column,
        origins: OriginBounds,
    ) {
        let tick = self.tick as u32;
        let death_column = self.column_count + 1;
        block[self.column_count].0[..lane_count].fill(tick);
        for (death_tick, seconds) in
            block[death_column].0[..lane_count].iter_mut().zip(remaining_seconds.floats())
        {
            *death_tick = tick.wrapping_add(convert_to_ticks(*seconds));
        }
        let source =
            ChunkSource { columns: &block[..4 * self.count_quads()], death_column, origins };
        let mut appended_count = 0;
        while appended_count < lane_count {
            let tick = self.tick;
            let chunk = match self.chunks.back_mut() {
                Some(chunk) if chunk.lanes.end < BLOCK => chunk,
                _ => self.push_free_chunk(),
            };
            appended_count += chunk.append(source, appended_count..lane_count, tick);
        }
        self.live_count += lane_count;
    }

    /// Advances the clock by `seconds`, and passes the slot column and the lanes of each chunk's expired particles to
    /// `on_expiry`.
    #[inline]
    pub(crate) fn advance_clock(
        &mut self,
        seconds: f32,
        simd: SimdLevel,
        shifts: Option<ExpiryShifts>,
        mut on_expiry: impl FnMut(&Column, LaneSet),
    ) {
        let previous_tick = self.tick;
        self.seconds += f64::from(seconds.min(MAX_STEP_SECONDS));
        self.tick = (self.seconds * f64::from(TICKS_PER_SECOND) + 0.5) as u64;
        let max_shift = shifts.map_or(0.0, |_| EXPIRY_TOLERANCE * Self::MAX_TIME_DILATION);
        let last_tick = self.tick + (max_shift * TICKS_PER_SECOND) as u64;
        for chunk_index in 0..self.chunks.len() {
            let chunk = &self.chunks[chunk_index];
            if chunk.earliest_death_tick > last_tick || chunk.live_count == 0 {
                continue;
            }
            let first_tick = previous_tick + 1;
            let tick_count = (last_tick - previous_tick) as u32;
            let mut lanes = chunk.columns.death_ticks.find_in_range(
                simd,
                chunk.lanes.end,
                first_tick as u32,
                tick_count,
            );
            lanes.remove_below(chunk.lanes.start);
            if let Some(shifts) = shifts {
                lanes = self.shift_deaths(chunk_index, lanes, shifts);
            }
            let chunk = &mut self.chunks[chunk_index];
            chunk.live_count -= lanes.len();
            self.live_count -= lanes.len();
            on_expiry(&chunk.columns.slots, lanes);
        }
        self.remove_dead_chunks();
    }

    /// Returns those of the `candidates` of a chunk that die in this step once their instances' shifts apply, and
    /// makes their records agree.
    #[cold]
    fn shift_deaths(
        &mut self,
        chunk_index: usize,
        candidates: LaneSet,
        shifts: ExpiryShifts,
    ) -> LaneSet {
        let mut dead_lanes = LaneSet::default();
        for lane in candidates.lanes() {
            let ExpiryColumns { death_ticks, slots } = &*self.chunks[chunk_index].columns;
            let row = shifts.rows.get(slots.0[lane] as usize);
            let [shift, time_scale] =
                [shifts.field, row::TIME_SCALE].map(|field| f32::from_bits(row[field]));
            let shift_ticks = (shift / time_scale * TICKS_PER_SECOND) as i32;
            let is_alive =
                is_alive_at(death_ticks.0[lane].wrapping_add_signed(shift_ticks), self.tick);
            if is_alive != is_alive_at(death_ticks.0[lane], self.tick) {
                self.set_death_tick(chunk_index, lane, self.tick + u64::from(is_alive));
            }
            if !is_alive {
                dead_lanes.insert(lane);
            }
        }
        dead_lanes
    }

    fn set_death_tick(&mut self, chunk_index: usize, lane: usize, tick: u64) {
        let word_index = 4 * self.count_quads() * lane + self.column_count + 1;
        let chunk = &mut self.chunks[chunk_index];
        self.revision += 1;
        chunk.revision = self.revision;
        chunk.columns.death_ticks.0[lane] = tick as u32;
        chunk.quads.as_flattened_mut()[word_index] = tick as u32;
    }

    /// Recycles the leading chunks without a live particle.
    #[inline]
    fn remove_dead_chunks(&mut self) {
        while let Some(chunk) = self.chunks.front_mut() {
            if chunk.live_count > 0 {
                return chunk.trim_dead_lanes(self.tick);
            }
            self.free_chunks.extend(self.chunks.pop_front());
            self.removed_chunk_count += 1;
        }
    }

    /// Returns the live particles of a chunk whose instance's slot passes `is_selected`.
    fn select_lanes(&self, chunk_index: usize, is_selected: &dyn Fn(u32) -> bool) -> LaneSet {
        let chunk = &self.chunks[chunk_index];
        let ExpiryColumns { death_ticks, slots } = &*chunk.columns;
        let mut lanes = LaneSet::default();
        let mut first_lane = chunk.lanes.start;
        for equal_slots in slots.0[chunk.lanes.clone()].chunk_by(PartialEq::eq) {
            let run = first_lane..first_lane + equal_slots.len();
            first_lane = run.end;
            if is_selected(equal_slots[0]) {
                run.filter(|&lane| is_alive_at(death_ticks.0[lane], self.tick))
                    .for_each(|lane| lanes.insert(lane));
            }
        }
        lanes
    }

    /// Copies the live particles whose instance's slot passes `is_selected` to `block`, a chunk at a time and in
    /// order, and calls `visit` with their count. The column after the stored ones has the seconds since each was
    /// appended. `is_selected` can also get the slots of instances that have ended.
    pub(crate) fn visit_particles(
        &self,
        is_selected: &dyn Fn(u32) -> bool,
        block: &mut [Column],
        visit: &mut dyn FnMut(&mut [Column], usize),
    ) {
        let word_count = 4 * self.count_quads();
        for (chunk_index, chunk) in self.chunks.iter().enumerate() {
            let lanes = self.select_lanes(chunk_index, is_selected);
            for (target_lane, lane) in lanes.lanes().enumerate() {
                let record = &chunk.quads.as_flattened()[lane * word_count..][..=self.column_count];
                block
                    .iter_mut()
                    .zip(record)
                    .for_each(|(column, &word)| column.0[target_lane] = word);
                let elapsed_ticks = (self.tick as u32).wrapping_sub(record[self.column_count]);
                block[self.column_count].floats_mut()[target_lane] =
                    elapsed_ticks as f32 / TICKS_PER_SECOND;
            }
            if !lanes.is_empty() {
                visit(block, lanes.len());
            }
        }
    }

    /// Kills the particles whose instance's slot passes `is_selected`, and passes each one's slot to `on_removal`.
    pub(crate) fn remove_particles(
        &mut self,
        is_selected: &dyn Fn(u32) -> bool,
        on_removal: &mut dyn FnMut(u32),
    ) {
        for chunk_index in 0..self.chunks.len() {
            for lane in self.select_lanes(chunk_index, is_selected).lanes() {
                self.set_death_tick(chunk_index, lane, self.tick);
                self.live_count -= 1;
                self.chunks[chunk_index].live_count -= 1;
                on_removal(self.chunks[chunk_index].columns.slots.0[lane]);
            }
        }
        self.remove_dead_chunks();
    }

    /// Adds the component `axis` of `offsets[slot]` to `column` of each live particle.
    pub(crate) fn offset_column(&mut self, column: usize, axis: usize, offsets: &[Vec3]) {
        let word_count = 4 * self.count_quads();
        let has_offset =
            |slot: u32| offsets.get(slot as usize).is_some_and(|offset| offset[axis] != 0.0);
        self.revision += 1;
        for chunk_index in 0..self.chunks.len() {
            let lanes = self.select_lanes(chunk_index, &has_offset);
            let chunk = &mut self.chunks[chunk_index];
            for lane in lanes.lanes() {
                let word = &mut chunk.quads.as_flattened_mut()[lane * word_count + column];
                *word = (f32::from_bits(*word)
                    + offsets[chunk.columns.slots.0[lane] as usize][axis])
                    .to_bits();
                chunk.revision = self.revision;
            }
        }
    }

    /// Iterates over the words of the records, without their padding.
    pub(crate) fn iter_words(&self) -> impl Iterator<Item = &u32> {
        let word_count = 4 * self.count_quads();
        self.chunks.iter().flat_map(move |chunk| {
            let words = &chunk.quads.as_flattened()
                [chunk.lanes.start * word_count..chunk.lanes.end * word_count];
            words
                .chunks(word_count)
                .flat_map(|record| &record[..self.column_count + TIME_WORD_COUNT])
        })
    }

    /// Returns the bounds of the poses at which the particles have spawned.
    #[inline]
    pub(crate) fn compute_origins(&self) -> OriginBounds {
        self.chunks.iter().fold(OriginBounds::EMPTY, |origins, chunk| origins.union(chunk.origins))
    }

    pub(crate) fn translate_origins(&mut self, offset: Vec3) {
        for chunk in &mut self.chunks {
            chunk.origins.positions.translate(offset);
        }
    }
}

/// Converts `seconds` to at least 1 tick, and at most 2²⁹. NaN gives 1.
#[inline]
fn convert_to_ticks(seconds: f32) -> u32 {
    // In an `f64` of this magnitude, the low bits are the nearest integer. Unlike a cast, the sum is vectorized.
    const INTEGER_BIAS: f64 = (1_u64 << 52) as f64;
    let ticks = seconds * TICKS_PER_SECOND - 0.5;
    let ticks = if ticks > 1.0 { ticks } else { 1.0 };
    let ticks = if ticks < MAX_STEP_SECONDS * TICKS_PER_SECOND {
        ticks
    } else {
        MAX_STEP_SECONDS * TICKS_PER_SECOND
    };
    (f64::from(ticks) + INTEGER_BIAS).to_bits() as u32
}
