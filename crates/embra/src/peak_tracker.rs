//! Detects storage that a past spike in usage has left oversized.

/// Storage is oversized if its overall peak exceeds this multiple of its recent peak, plus a slack.
const OVERSIZE_FACTOR: usize = 4;
/// The slack for counts of instances, owners, scopes and events.
pub(crate) const RECORD_SLACK: usize = 256;
/// The slack for particle counts.
pub(crate) const PARTICLE_SLACK: usize = 8192;

/// Tracks the peaks of a count over consecutive time windows. A steady count is never reported as
/// oversized, so a steady scene does not reallocate.
#[derive(Clone, Copy, Default)]
pub(crate) struct PeakTracker {
    /// The peak since the storage was last shrunk.
    overall_peak: usize,
    /// The peak in the current window.
    recent_peak: usize,
}

impl PeakTracker {
    #[inline]
    pub(crate) fn observe(&mut self, count: usize) {
        self.recent_peak = self.recent_peak.max(count);
    }

    /// Starts a new window. Returns whether the storage is oversized, in which case the caller must
    /// shrink it.
    pub(crate) fn close_window(&mut self, slack: usize) -> bool {
        let recent_peak = std::mem::take(&mut self.recent_peak);
        let is_oversized = self.overall_peak > recent_peak.saturating_mul(OVERSIZE_FACTOR) + slack;
        self.overall_peak =
            if is_oversized { recent_peak } else { self.overall_peak.max(recent_peak) };
        is_oversized
    }
}
