//! A block of spawn records.

use std::ops::Range;

use bytemuck::Zeroable;
use embra_asset::layout::column;
use embra_kernel::{BLOCK, Column};
use glam::Mat4;

use super::origin_bounds::OriginBounds;

/// The resolution of the times in a spawn record. They are integers that wrap after 4,096 s, so that an age is
/// as precise after days as at the start.
pub const TICKS_PER_SECOND: f32 = (1 << 20) as f32;

/// The records after a chunk's last one, since the transposition writes four at a time.
const PADDING_RECORD_COUNT: usize = 3;

/// Four words of a record: one vertex attribute.
pub(super) type Quad = [u32; 4];

/// Returns whether `death_tick` follows `tick`. Only the low 32 bits of `tick` are compared.
#[inline]
pub(super) fn is_alive_at(death_tick: u32, tick: u64) -> bool {
    death_tick.wrapping_sub(tick as u32) as i32 > 0
}

/// New particles, as the columns of their records.
#[derive(Clone, Copy)]
pub(super) struct ChunkSource<'a> {
    /// The stored columns, the spawn tick and the death tick, and any columns that pad those to whole quads.
    pub(crate) columns: &'a [Column],
    /// The index of the death tick in `columns`.
    pub(crate) death_column: usize,
    pub(crate) origins: OriginBounds,
}

/// The columns that expiry reads, apart from the records so that they fill their cache lines.
#[derive(Clone, Copy)]
pub(super) struct ExpiryColumns {
    pub(super) death_ticks: Column,
    pub(super) slots: Column,
}

/// Up to [`BLOCK`] records, in spawn order. A dead particle keeps its record.
pub(super) struct Chunk {
    pub(super) quads: Vec<Quad>,
    pub(super) columns: Box<ExpiryColumns>,
    /// The lanes that may be alive. Earlier ones are dead, and later ones are free.
    pub(super) lanes: Range<usize>,
    pub(super) live_count: usize,
    /// No particle dies before this tick.
    pub(super) earliest_death_tick: u64,
    /// The ring's revision at the last change to an existing record.
    pub(super) revision: u64,
    pub(super) origins: OriginBounds,
}

impl Chunk {
    pub(super) fn new(quads_per_record: usize) -> Self {
        Self {
            quads: vec![Quad::zeroed(); (BLOCK + PADDING_RECORD_COUNT) * quads_per_record],
            columns: Box::new(ExpiryColumns {
                death_ticks: Column::zeroed(),
                slots: Column::zeroed(),
            }),
            lanes: 0..0,
            live_count: 0,
            earliest_death_tick: u64::MAX,
            revision: 0,
            origins: OriginBounds::EMPTY,
        }
    }

    /// Makes this chunk equal to `source`, whose records have the same size. Dead leading records are not copied.
    pub(super) fn copy_from(&mut self, source: &Self) {
        let stride = self.quads.len() / (BLOCK + PADDING_RECORD_COUNT);
        let quads = source.lanes.start * stride..source.lanes.end * stride;
        self.quads[quads.clone()].copy_from_slice(&source.quads[quads]);
        *self.columns = *source.columns;
        self.lanes = source.lanes.clone();
        self.live_count = source.live_count;
        self.earliest_death_tick = source.earliest_death_tick;
        self.revision = source.revision;
        self.origins = source.origins;
    }

    /// Makes every lane free.
    pub(super) fn clear(&mut self) {
        self.lanes = 0..0;
        self.live_count = 0;
        self.revision = 0;
        self.earliest_death_tick = u64::MAX;
        self.origins = OriginBounds::EMPTY;
    }

    /// Appends as many of the `lanes` of `source` as fit, which are alive at `tick`. Returns the number appended.
    pub(super) fn append(&mut self, source: ChunkSource, lanes: Range<usize>, tick: u64) -> usize {
        let first_lane = self.lanes.end;
        let count = lanes.len().min(BLOCK - first_lane);
        let lanes = lanes.start..lanes.start + count;
        let death_ticks = &source.columns[source.death_column].0[lanes.clone()];
        self.columns.death_ticks.0[first_lane..][..count].copy_from_slice(death_ticks);
        self.columns.slots.0[first_lane..][..count]
            .copy_from_slice(&source.columns[column::INSTANCE].0[lanes.clone()]);
        let min_ticks = death_ticks
            .iter()
            .fold(i32::MAX, |min, death| min.min(death.wrapping_sub(tick as u32) as i32));
        self.earliest_death_tick = self.earliest_death_tick.min(tick + min_ticks as u64);
        self.origins = self.origins.union(source.origins);
        self.lanes.end += count;
        self.live_count += count;

        let (column_quads, _) = source.columns.as_chunks::<4>();
        let stride = column_quads.len();
        for (quad_index, columns) in column_quads.iter().enumerate() {
            interleave_columns(
                columns,
                lanes.clone(),
                &mut self.quads[first_lane * stride + quad_index..],
                stride,
            );
        }
        count
    }

    /// Advances `lanes.start` past the particles that are dead at `tick`.
    #[inline]
    pub(super) fn trim_dead_lanes(&mut self, tick: u64) {
        let death_ticks = &self.columns.death_ticks.0[self.lanes.clone()];
        self.lanes.start +=
            death_ticks.iter().take_while(|&&death_tick| !is_alive_at(death_tick, tick)).count();
    }
}

/// Writes the values of `columns` in each of `lanes` to every `stride`th element of `quads`. Up to three further
/// elements get unspecified values.
fn interleave_columns(
    columns: &[Column; 4],
    lanes: Range<usize>,
    quads: &mut [Quad],
    stride: usize,
) {
    let [x, y, z, w] = columns.each_ref().map(|column| column.0[lanes.start..].as_chunks::<4>().0);
    let groups = x.iter().zip(y).zip(z).zip(w).take(lanes.len().div_ceil(4));
    let grouped_count = 4 * groups.len();
    for ((((&x, &y), &z), &w), group) in groups.zip(quads.chunks_mut(4 * stride)) {
        // A transposition only moves bits, so integers survive it.
        let rows: [Quad; 4] = bytemuck::cast(bytemuck::cast::<_, Mat4>([x, y, z, w]).transpose());
        let group = &mut group[..=3 * stride];
        for (index, row) in rows.into_iter().enumerate() {
            group[index * stride] = row;
        }
    }
    for offset in grouped_count..lanes.len() {
        quads[offset * stride] = columns.each_ref().map(|column| column.0[lanes.start + offset]);
    }
}
