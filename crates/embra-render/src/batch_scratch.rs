//! Collects a frame's batches into a slice without allocating.

use embra_sim::Batch;

/// Keeps the allocation of a `Vec<Batch>` between frames, which a borrowed `Batch` cannot outlive.
#[derive(Default)]
pub struct BatchScratch {
    empty_batches: Vec<Batch<'static>>,
}

impl BatchScratch {
    /// Collects `batches` into the stored allocation. Pass the result to
    /// [`recycle_batches`](Self::recycle_batches) after use.
    pub fn collect_batches<'a>(
        &mut self,
        batches: impl Iterator<Item = Batch<'a>>,
    ) -> Vec<Batch<'a>> {
        let mut collected: Vec<Batch<'a>> = std::mem::take(&mut self.empty_batches);
        collected.extend(batches);
        collected
    }

    /// Stores the allocation of `batches` for the next frame.
    pub fn recycle_batches(&mut self, batches: Vec<Batch>) {
        // `collect` reuses the source allocation, because both item types have the same layout.
        self.empty_batches = batches.into_iter().map_while(|_| None).collect();
    }
}
