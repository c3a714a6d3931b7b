//! Splits a step that a kernel has rejected into substeps.

use embra_asset::layout::{ALIVE, MAX_STEP_SECONDS, retry, substep};
use embra_kernel::{Column, Kernel, LaneSet, Outputs, Rows, Scratch, SimdLevel};

use crate::event_record::EventRecordBuffers;
use crate::workspace::ScratchBlock;

/// The number of substeps at the start of a step that are at most [`MAX_STEP_SECONDS`] long.
pub const FINE_SUBSTEPS: u32 = 1280;
/// The number of substeps for the remainder of a longer step, which bounds the cost of any step.
pub const COARSE_SUBSTEPS: u32 = 128;

// The columns that hold each lane's progress, after the substep program's inputs.
/// The lane in the caller's block.
const SOURCE_LANE: usize = 3;
/// The duration of the whole step.
const TOTAL_SECONDS: usize = 4;
/// The index of the current substep.
const SUBSTEP_INDEX: usize = 5;
/// The seconds of the current substep that have not been simulated.
const SECONDS_LEFT: usize = 6;
/// The number of retries within the current substep.
const RETRY_COUNT: usize = 7;
const COLUMN_COUNT: usize = 8;

const _: () = assert!(substep::SECONDS < 3 && substep::REMAINING < 3 && substep::MAY_RETRY < 3);

/// One subdivision of a step.
struct Substep {
    seconds: f32,
    /// The seconds from the end of the substep to the end of the step.
    remaining_seconds: f32,
}

impl Substep {
    /// Computes the substep at `index` in a step of `total_seconds`. The GPU shaders do the same.
    fn new(total_seconds: f32, index: u32) -> Self {
        let count = (total_seconds / MAX_STEP_SECONDS).ceil().max(1.0);
        let count_later_substeps = |count: f32| count - 1.0 - index as f32;
        let max_count = (FINE_SUBSTEPS + COARSE_SUBSTEPS) as f32;
        if count <= max_count {
            return Self {
                seconds: total_seconds / count,
                remaining_seconds: total_seconds / count * count_later_substeps(count),
            };
        }
        let coarse_seconds = total_seconds - FINE_SUBSTEPS as f32 * MAX_STEP_SECONDS;
        if index < FINE_SUBSTEPS {
            let remaining_seconds =
                coarse_seconds + MAX_STEP_SECONDS * count_later_substeps(FINE_SUBSTEPS as f32);
            return Self { seconds: MAX_STEP_SECONDS, remaining_seconds };
        }
        let seconds = coarse_seconds / COARSE_SUBSTEPS as f32;
        Self { seconds, remaining_seconds: seconds * count_later_substeps(max_count) }
    }
}

/// Returns the lanes whose step the kernel has rejected.
#[inline]
pub(super) fn find_rejected_lanes(outputs: &Outputs) -> LaneSet {
    outputs.false_lanes(outputs.count() - retry::IS_ACCEPTED)
}

/// A particle's death in a substep.
pub(super) struct SubstepDeath {
    pub(super) lane: usize,
    /// The duration of the substep.
    pub(super) seconds: f32,
    /// The seconds from the end of the substep to the end of the step.
    pub(super) remaining_seconds: f32,
}

/// Runs an emitter's substep program.
pub(super) struct Substepper<'a> {
    /// The bound substep program.
    pub(super) kernel: &'a Kernel,
    pub(super) simd: SimdLevel,
    pub(super) rows: &'a Rows,
    /// The number of columns that the programs store.
    pub(super) stored_column_count: usize,
    pub(super) scratch: &'a mut Scratch,
    pub(super) block: &'a mut ScratchBlock,
    pub(super) event_records: Option<&'a mut EventRecordBuffers>,
}

/// Sets the inputs of `lane` to attempt the next `seconds` of its current substep.
fn set_attempt(state: &mut [Column], lane: usize, seconds: f32) {
    let substep = Substep::new(state[TOTAL_SECONDS].floats()[lane], state[SUBSTEP_INDEX].0[lane]);
    let may_retry = state[RETRY_COUNT].0[lane] < retry::MAX_COUNT;
    let remaining_seconds =
        substep.remaining_seconds + (state[SECONDS_LEFT].floats()[lane] - seconds);
    state[substep::SECONDS].floats_mut()[lane] = seconds;
    state[substep::REMAINING].floats_mut()[lane] = remaining_seconds;
    state[substep::MAY_RETRY].floats_mut()[lane] = f32::from(may_retry);
}

fn begin_substep(state: &mut [Column], lane: usize, index: u32) {
    let seconds = Substep::new(state[TOTAL_SECONDS].floats()[lane], index).seconds;
    state[SUBSTEP_INDEX].0[lane] = index;
    state[SECONDS_LEFT].floats_mut()[lane] = seconds;
    state[RETRY_COUNT].0[lane] = 0;
    set_attempt(state, lane, seconds);
}

/// Advances `lane` after an accepted attempt. Returns whether the lane's whole step is complete.
fn accept_attempt(state: &mut [Column], lane: usize) -> bool {
    let seconds_left = state[SECONDS_LEFT].floats()[lane] - state[substep::SECONDS].floats()[lane];
    if seconds_left > 0.0 {
        state[SECONDS_LEFT].floats_mut()[lane] = seconds_left;
        set_attempt(state, lane, seconds_left);
    } else if state[substep::REMAINING].floats()[lane] > 0.0 {
        begin_substep(state, lane, state[SUBSTEP_INDEX].0[lane] + 1);
    } else {
        return true;
    }
    false
}

impl Substepper<'_> {
    /// Steps each of `lanes` in `columns` by the seconds that `get_seconds` returns for that lane.
    /// Calls `on_death` for each particle that dies.
    pub(super) fn step_lanes(
        self,
        columns: &mut [Column],
        lanes: LaneSet,
        get_seconds: impl Fn(&[Column], usize) -> f32,
        mut on_death: impl FnMut(SubstepDeath),
    ) {
        let Self { kernel, simd, rows, stored_column_count, scratch, block, mut event_records } =
            self;
        let block =
            &mut block.get_columns(stored_column_count)[..stored_column_count + COLUMN_COUNT];
        let mut lane_count = 0;
        for source_lane in lanes.lanes() {
            let (stored, state) = block.split_at_mut(stored_column_count);
            stored
                .iter_mut()
                .zip(&*columns)
                .for_each(|(target, source)| target.0[lane_count] = source.0[source_lane]);
            state[SOURCE_LANE].0[lane_count] = source_lane as u32;
            state[TOTAL_SECONDS].floats_mut()[lane_count] = get_seconds(columns, source_lane);
            begin_substep(state, lane_count, 0);
            lane_count += 1;
        }
        let mut retry_seconds = Column::splat(0.0);
        while lane_count > 0 {
            let mut runner = kernel.runner(rows, scratch);
            let outputs = runner.run(block, lane_count);
            if let Some(event_records) = &mut event_records {
                event_records.collect_outputs(&outputs);
            }
            let dead_lanes = outputs.false_lanes(ALIVE);
            let rejected_lanes = find_rejected_lanes(&outputs);
            for lane in rejected_lanes.lanes() {
                retry_seconds.0[lane] = outputs.lane(outputs.count() - retry::SECONDS, lane);
            }

            let (stored, state) = block.split_at_mut(stored_column_count);
            let finished_lanes = LaneSet::from_fn(lane_count, |lane| {
                let source_lane = state[SOURCE_LANE].0[lane] as usize;
                if dead_lanes.contains(lane) {
                    on_death(SubstepDeath {
                        lane: source_lane,
                        seconds: state[substep::SECONDS].floats()[lane],
                        remaining_seconds: state[substep::REMAINING].floats()[lane],
                    });
                    return true;
                }
                // The limit also ends the retries of a program from an inconsistent pack.
                if rejected_lanes.contains(lane) && state[RETRY_COUNT].0[lane] < retry::MAX_COUNT {
                    state[RETRY_COUNT].0[lane] += 1;
                    set_attempt(state, lane, retry_seconds.floats()[lane]);
                    return false;
                }
                let is_complete = accept_attempt(state, lane);
                if is_complete {
                    let pairs = columns.iter_mut().zip(&*stored);
                    pairs.for_each(|(target, source)| target.0[source_lane] = source.0[lane]);
                }
                is_complete
            });
            lane_count = finished_lanes.remove_from(simd, block, lane_count);
        }
    }
}
