//! Runs a plan over blocks, and gives access to the outputs.

use std::cell::Cell;

use bytemuck::Zeroable;

use crate::column::{self, BLOCK, CHUNK_LEN, CHUNKS_PER_BLOCK, Chunk, Column, LaneSet};
use crate::data::InterpreterData;
use crate::plan::{Constant, Plan};
use crate::planner::Planner;
use crate::prefetch::IncrementalPrefetch;
use crate::regions::RegionRunner;
use crate::rows::{QUAD_LEN, Quad, QuadRows};
use crate::simd::{self, Bank, BlockMemory, Extent, Operand, SimdLevel, StoreMode};

/// The initial size of [`Scratch::memory`], which few plans exceed.
const INITIAL_COLUMN_COUNT: usize = 128;

/// Scratch memory for binding and running. Runners that are in use at the same time need one each.
#[derive(Debug)]
pub struct Scratch {
    /// Holds the uniforms, the registers, and the lanes that a region selects. The first uniforms are constant.
    memory: Vec<Column>,
    /// A block with only the column of row indices, for running hoisted row work.
    pub(crate) row_index_block: Vec<Column>,
    pub(crate) planner: Planner,
}

impl Default for Scratch {
    fn default() -> Self {
        let mut memory = vec![Column::zeroed(); INITIAL_COLUMN_COUNT];
        for (chunk, bits) in column::as_cells(&mut memory).iter().zip(Constant::BITS) {
            chunk.set([bits; CHUNK_LEN]);
        }
        Self { memory, row_index_block: vec![Column::zeroed()], planner: Planner::default() }
    }
}

/// Runs a bound [`Kernel`](crate::Kernel) on one thread.
pub struct Runner<'a> {
    level: SimdLevel,
    plan: &'a Plan,
    data: &'a InterpreterData,
    /// The rows that the plan gathers from.
    rows: QuadRows<'a>,
    uniforms: Bank<'a>,
    /// The registers, followed by the memory of a [`RegionRunner`].
    registers: &'a [Cell<Chunk>],
    prefetch: IncrementalPrefetch,
}

impl<'a> Runner<'a> {
    #[inline]
    pub(crate) fn new(
        level: SimdLevel,
        plan: &'a Plan,
        data: &'a InterpreterData,
        node_values: &[u32],
        rows: QuadRows<'a>,
        scratch: &'a mut Scratch,
    ) -> Self {
        let uniform_count = Constant::BITS.len() + plan.uniform_nodes.len();
        // One more register leaves room for aligning the others.
        let chunk_count = uniform_count
            + Bank::count_packed_chunks(plan.register_count + 1 + RegionRunner::count_values(plan));
        // The last value is followed by padding.
        let column_count = chunk_count.div_ceil(CHUNKS_PER_BLOCK) + 1;
        if scratch.memory.len() < column_count {
            scratch.memory.resize(column_count.next_power_of_two(), Column::zeroed());
        }
        let chunks = column::as_cells(&mut scratch.memory);
        let node_chunks = &chunks[Constant::BITS.len()..];
        simd::broadcast_uniforms(level, &plan.uniform_nodes, node_values, node_chunks);
        let uniforms = Bank::from_uniforms(chunks);
        let registers = &chunks[uniform_count..];
        let prefetch = IncrementalPrefetch::default();
        Self { level, plan, data, uniforms, rows, registers, prefetch }
    }

    /// Makes the next [`run`](Self::run) prefetch `memory`, a part with each operation.
    #[inline]
    pub fn prefetch<T>(&mut self, memory: &[T]) {
        self.prefetch = IncrementalPrefetch::new(memory, self.plan.count_unguarded_steps());
    }

    /// Runs the first `lane_count` lanes of `block`. In the columns that the program stores to, later
    /// lanes get unspecified values.
    ///
    /// # Panics
    /// If `lane_count` is above [`BLOCK`], or `block` lacks a column that the program uses.
    #[inline]
    pub fn run<'b>(&'b mut self, block: &'b mut [Column], lane_count: usize) -> Outputs<'b> {
        assert!(lane_count <= BLOCK, "`lane_count` must be <= {BLOCK}, got {lane_count}");
        let Self { level, plan, data, rows, uniforms, registers, .. } = *self;
        let columns = Bank::from_columns(column::as_cells(block));
        let register_bank = Bank::from_registers(registers, columns, lane_count);
        let memory = BlockMemory::new(columns, register_bank, uniforms, lane_count);
        if !plan.gathers.is_empty() {
            simd::gather_rows(level, &plan.gathers, rows, &memory);
        }
        let mut prefetch = std::mem::take(&mut self.prefetch);
        let mut first_step = 0;
        for region in &plan.regions {
            let steps = &plan.steps[first_step..region.steps.start];
            simd::execute_steps(level, steps, data, &memory, &mut prefetch);
            let scratch = &registers[Bank::count_packed_chunks(plan.register_count + 1)..];
            RegionRunner { level, plan, data, scratch }.run_region(region, &memory);
            first_step = region.steps.end;
        }
        simd::execute_steps(level, &plan.steps[first_step..], data, &memory, &mut prefetch);
        Outputs { level, plan, memory }
    }
}

/// The outputs of one run, indexed as they were passed to [`Tracer::compile`](crate::Tracer::compile).
pub struct Outputs<'a> {
    level: SimdLevel,
    plan: &'a Plan,
    memory: BlockMemory<'a>,
}

impl Outputs<'_> {
    #[inline(always)]
    fn get_output(&self, output: usize) -> Operand<'_> {
        self.memory.get_operand(self.plan.outputs[output])
    }

    /// The number of outputs.
    #[inline]
    pub fn count(&self) -> usize {
        self.plan.outputs.len()
    }

    /// The bits of `output` in `lane`.
    #[inline]
    pub fn lane(&self, output: usize, lane: usize) -> u32 {
        self.get_output(output).get_lane(lane)
    }

    /// Returns a copy of `output`, whose lanes past the lane count are unspecified.
    #[inline]
    pub fn to_column(&self, output: usize) -> Column {
        let operand = self.get_output(output);
        let mut column = Column::zeroed();
        let chunks = column.0.as_chunks_mut::<CHUNK_LEN>().0.iter_mut();
        for (index, chunk) in chunks.enumerate().take(self.memory.lane_count.div_ceil(CHUNK_LEN)) {
            *chunk = operand.get_chunk(index).get();
        }
        column
    }

    /// Iterates over `lanes`, and yields each lane's index with its `N` outputs from `first_output`.
    #[inline]
    pub fn records<const N: usize>(
        &self,
        first_output: usize,
        lanes: LaneSet,
    ) -> impl Iterator<Item = (usize, [u32; N])> {
        let fields = (!lanes.is_empty())
            .then(|| std::array::from_fn::<_, N, _>(|field| self.get_output(first_output + field)));
        lanes.lanes().filter_map(
            #[inline(always)]
            move |lane| {
                let mut record = [0; N];
                for (word, field) in record.iter_mut().zip(fields.as_ref()?) {
                    *word = field.get_lane(lane);
                }
                Some((lane, record))
            },
        )
    }

    /// The lanes in which the boolean `output` is false.
    #[inline]
    pub fn false_lanes(&self, output: usize) -> LaneSet {
        simd::find_false_lanes(self.level, self.get_output(output), self.memory.lane_count)
    }

    /// Interleaves eight outputs from `first_output` into one of the `records` for each lane, and
    /// returns the extent of the first four of those outputs.
    ///
    /// # Panics
    /// If the length of `records` is not the lane count.
    #[inline]
    pub fn write_records(
        &self,
        first_output: usize,
        records: &mut [[u32; 8]],
        store_mode: StoreMode,
    ) -> Extent {
        assert_eq!(
            records.len(),
            self.memory.lane_count,
            "`records` must have one record for each lane"
        );
        let mut fields = [self.get_output(first_output); 8];
        for (field, output) in fields.iter_mut().zip(first_output..).skip(1) {
            *field = self.get_output(output);
        }
        simd::write_records(self.level, &fields, records, store_mode)
    }

    /// Interleaves all outputs into `quads`, as one row of `quads_per_row` quads for each lane.
    pub(crate) fn write_rows(&self, quads: &mut [Quad], quads_per_row: usize) {
        let last_output = self.count() - 1;
        for quad_index in 0..quads_per_row {
            let fields = std::array::from_fn(|field| {
                self.get_output(last_output.min(quad_index * QUAD_LEN + field))
            });
            simd::write_quads(self.level, &fields, &mut quads[quad_index..], quads_per_row);
        }
    }
}
