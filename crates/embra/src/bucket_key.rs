//! The state that instances must have in common to share a simulation.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UpdateMode {
    /// Stepped once per this number of frames.
    Interval(u8),
    /// Instance time does not advance.
    Paused,
    /// Instance time advances, but the simulation is not stepped until an instance wakes.
    Sleeping,
}

impl UpdateMode {
    pub(crate) const EVERY_FRAME: Self = Self::Interval(1);

    /// Returns the number of frames per step, or `None` if the simulation is not stepped.
    pub(crate) fn get_interval(self) -> Option<u8> {
        match self {
            Self::Interval(frame_count) => Some(frame_count),
            Self::Paused | Self::Sleeping => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DrawMode {
    /// No draw data is generated.
    Hidden,
    /// The measured bounds were out of view. Draw data is generated, and measured after each step.
    Measured,
    Drawn,
}

/// Identifies a simulation bucket. Buckets are drawn in key order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BucketKey {
    pub(crate) group_index: u8,
    pub(crate) effect_index: u32,
    /// After a reload, instances that were already stopping finish in the previous version.
    pub(crate) effect_version: u32,
    pub(crate) update_mode: UpdateMode,
    pub(crate) draw_mode: DrawMode,
    pub(crate) is_pooled: bool,
    /// With `None`, the instances can be on different layers, and the draw data is split by layer.
    pub(crate) layer: Option<i16>,
    pub(crate) mask: u32,
    /// Whether snapshots include the bucket, which follows from its group.
    pub(crate) is_saved: bool,
}

/// Returns whether a bucket of the effect at `effect_index`, stepped once per `interval` frames, is
/// due in its group's step `step_number`. The effect index staggers the buckets across frames.
#[inline]
pub(crate) fn is_bucket_due(step_number: u64, effect_index: u32, interval: u8) -> bool {
    (step_number + u64::from(effect_index)).is_multiple_of(interval.into())
}
