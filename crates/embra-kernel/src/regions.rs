//! Runs the steps of a region on the lanes where its [guard](crate::guards) is true.

use std::cell::Cell;

use crate::column::{BLOCK, CHUNK_LEN, CHUNKS_PER_BLOCK, Chunk, ChunkCells};
use crate::data::InterpreterData;
use crate::plan::{Plan, Region};
use crate::prefetch::IncrementalPrefetch;
use crate::simd::{self, Bank, BlockMemory, SimdLevel};

/// The cost of gathering or scattering one value of one lane, in the units of [`Op::cost`](crate::op::Op::cost).
const TRANSFER_COST: u64 = 8;

/// Runs the regions of `plan`.
pub(crate) struct RegionRunner<'a> {
    pub(crate) level: SimdLevel,
    pub(crate) plan: &'a Plan,
    pub(crate) data: &'a InterpreterData,
    /// Memory for [`count_values`](Self::count_values) packed values.
    pub(crate) scratch: &'a [Cell<Chunk>],
}

impl<'a> RegionRunner<'a> {
    /// Returns the number of values that the regions of `plan` need for the lanes that they select.
    #[inline]
    pub(crate) fn count_values(plan: &Plan) -> usize {
        if plan.regions.is_empty() { 0 } else { plan.column_count + plan.register_count }
    }

    /// Computes the outputs of `region` in the lanes of `memory` where its guard is true. The other lanes of
    /// those outputs get unspecified values.
    pub(crate) fn run_region(&self, region: &Region, memory: &BlockMemory<'a>) {
        let guard = memory.get_operand(region.guard);
        let selected = simd::find_false_lanes(self.level, guard, memory.lane_count)
            .complement(memory.lane_count);
        let selected_count = selected.len();
        if selected_count == 0 {
            return;
        }
        let execute_steps = |memory: &BlockMemory| {
            let steps = &self.plan.steps[region.steps.clone()];
            let prefetch = &mut IncrementalPrefetch::default();
            simd::execute_steps(self.level, steps, self.data, memory, prefetch);
        };
        let skipped_count = memory.lane_count.saturating_sub(selected_count.max(CHUNK_LEN));
        let transfer_count =
            (region.inputs.len() + region.outputs.len()) as u64 * selected_count as u64;
        if skipped_count as u64 * u64::from(region.cost) <= transfer_count * TRANSFER_COST {
            return execute_steps(memory);
        }

        let mut lanes = [0; BLOCK];
        let lanes = &mut lanes[..selected_count];
        lanes.iter_mut().zip(selected.lanes()).for_each(|(item, lane)| *item = lane as u16);
        let registers = &self.scratch[Bank::count_packed_chunks(self.plan.column_count)..];
        let packed = memory.with_lanes(
            Bank::from_packed(self.scratch, selected_count),
            Bank::from_packed(registers, selected_count),
            selected_count,
        );
        for &input in &self.plan.transfers[region.inputs.clone()] {
            let source = memory.get_chunks(input);
            let target = packed.get_chunks(input);
            for (index, &lane) in lanes.iter().enumerate() {
                get_lane(target, index).set(get_lane(source, lane.into()).get());
            }
        }
        execute_steps(&packed);
        for &output in &self.plan.transfers[region.outputs.clone()] {
            let source = packed.get_chunks(output);
            let target = memory.get_chunks(output);
            for (index, &lane) in lanes.iter().enumerate() {
                get_lane(target, lane.into()).set(get_lane(source, index).get());
            }
        }
    }
}

#[inline(always)]
fn get_lane(chunks: &ChunkCells, lane: usize) -> &Cell<u32> {
    &chunks[lane / CHUNK_LEN % CHUNKS_PER_BLOCK].as_array_of_cells()[lane % CHUNK_LEN]
}
