//! Limits the time that one frame spends on creating pipelines and textures.

/// The work that a renderer or a GPU back end may still do on the calling thread. Costs are estimates, so that
/// no clock is read and the same calls load an effect in the same frame.
#[derive(Clone, Debug)]
pub struct LoadBudget {
    may_use_threads: bool,
    remaining_microseconds: u32,
}

impl LoadBudget {
    /// Does all work on the calling thread.
    pub const UNLIMITED: Self = Self { may_use_threads: false, remaining_microseconds: u32::MAX };

    /// Returns a budget of 2 ms. With `may_use_threads`, work runs on a background thread where that is
    /// possible, and spends none of the budget.
    pub fn for_frame(may_use_threads: bool) -> Self {
        Self { may_use_threads, remaining_microseconds: 2000 }
    }

    /// Returns a budget with which work starts only on a background thread, and only if `may_use_threads`.
    pub fn empty(may_use_threads: bool) -> Self {
        Self { may_use_threads, remaining_microseconds: 0 }
    }

    /// Returns whether work may run on a background thread.
    pub fn may_use_threads(&self) -> bool {
        self.may_use_threads
    }

    /// Subtracts `microseconds`, unless the budget is already spent. Returns whether the work may run. The last
    /// work can exceed the budget, so that work of any size makes progress.
    pub fn try_spend(&mut self, microseconds: u32) -> bool {
        let has_time = self.remaining_microseconds > 0;
        self.remaining_microseconds = self.remaining_microseconds.saturating_sub(microseconds);
        has_time
    }
}
