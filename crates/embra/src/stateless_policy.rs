//! Decides which buckets may have stateless particles.

use std::sync::atomic::{AtomicBool, Ordering};

use embra_asset::Backend;

use crate::bucket_key::{BucketKey, DrawMode};
use crate::settings::Settings;

/// What the host has declared, and done, that bears on stateless particles.
#[derive(Default)]
pub(crate) struct StatelessSupport {
    /// Whether the host's renderer draws stateless batches.
    pub(crate) is_declared: bool,
    /// Whether the host has asked for a state hash, which must not depend on the renderer.
    is_hashed: AtomicBool,
}

impl StatelessSupport {
    pub(crate) fn record_hash(&self) {
        self.is_hashed.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn get_policy(&self, settings: &Settings) -> StatelessPolicy {
        if !self.is_declared || settings.backend == Backend::Cpu {
            StatelessPolicy::Never
        } else if self.is_hashed.load(Ordering::Relaxed) {
            StatelessPolicy::OutsideSnapshots
        } else {
            StatelessPolicy::Always
        }
    }
}

/// The instances whose particles may be stateless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StatelessPolicy {
    Never,
    /// Those that snapshots and hashes leave out.
    OutsideSnapshots,
    Always,
}

impl StatelessPolicy {
    /// A measured bucket evaluates every particle in each step, for which simulated ones are faster.
    #[inline]
    pub(crate) fn allows_bucket(self, key: &BucketKey) -> bool {
        key.draw_mode != DrawMode::Measured
            && (self == Self::Always || self == Self::OutsideSnapshots && !key.is_saved)
    }
}
