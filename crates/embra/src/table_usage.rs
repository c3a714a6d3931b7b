//! Tracks the peak sizes of the manager's tables, and schedules the freeing of unused storage.

use crate::peak_tracker::{PeakTracker, RECORD_SLACK};

/// The interval between searches for unused effects and storage.
const SWEEP_INTERVAL_SECONDS: f64 = 1.0;
/// The bytes that a slot map retains for each slot that it has ever had.
const SLOT_BYTES: usize = 8;

pub(crate) struct TableSizes {
    pub(crate) instance_count: usize,
    pub(crate) reserved_instance_count: usize,
    pub(crate) owner_count: usize,
    pub(crate) scope_count: usize,
    pub(crate) event_count: usize,
}

#[derive(Default)]
pub(crate) struct TableUsage {
    instances: PeakTracker,
    owners: PeakTracker,
    scopes: PeakTracker,
    events: PeakTracker,
    /// The peak of the total number of instances, owners and scopes.
    max_slot_count: usize,
    next_sweep_time: f64,
    window_start_time: f64,
}

impl TableUsage {
    pub(crate) fn observe(&mut self, sizes: &TableSizes) {
        let slot_count = sizes.instance_count + sizes.owner_count + sizes.scope_count;
        self.max_slot_count = self.max_slot_count.max(slot_count);
        self.instances.observe(sizes.instance_count.max(sizes.reserved_instance_count));
        self.owners.observe(sizes.owner_count);
        self.scopes.observe(sizes.scope_count);
        self.events.observe(sizes.event_count);
    }

    /// Returns whether a sweep is due at `time`, and if so schedules the next.
    pub(crate) fn poll_sweep(&mut self, time: f64) -> bool {
        let is_due = time >= self.next_sweep_time;
        if is_due {
            self.next_sweep_time = time + SWEEP_INTERVAL_SECONDS;
        }
        is_due
    }

    pub(crate) fn has_window_elapsed(&self, time: f64, window_seconds: f64) -> bool {
        time - self.window_start_time >= window_seconds
    }

    /// Starts a new window at `time`. Returns whether any table is oversized, in which case the caller
    /// must shrink all of them.
    pub(crate) fn close_window(&mut self, time: f64) -> bool {
        self.window_start_time = time;
        let trackers = [&mut self.instances, &mut self.owners, &mut self.scopes, &mut self.events];
        trackers.map(|tracker| tracker.close_window(RECORD_SLACK)).contains(&true)
    }

    pub(crate) fn count_slot_bytes(&self) -> usize {
        self.max_slot_count * SLOT_BYTES
    }
}
