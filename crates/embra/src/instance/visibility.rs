//! The culling and level-of-detail (LOD) state of an instance.

use embra_sim::Bounds;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CullReason {
    /// The conservative bounds are outside every frustum.
    Frustum,
    /// The measured bounds are outside every frustum.
    MeasuredBounds,
    Distance,
}

/// Bounds the recent poses of an instance, and so the spawn positions of its live particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoseHistory {
    /// The positions since `interval_start_age`.
    current_bounds: Bounds,
    /// The positions in the previous interval, which lasted at least one particle lifetime.
    previous_bounds: Bounds,
    interval_start_age: f64,
    pub(super) max_scale: f32,
    /// The maximum ratio of the largest scale component to the smallest nonzero component.
    pub(super) max_scale_ratio: f32,
}

impl PoseHistory {
    pub(super) const fn new(start_age: f64) -> Self {
        Self {
            current_bounds: Bounds::EMPTY,
            previous_bounds: Bounds::EMPTY,
            interval_start_age: start_age,
            max_scale: 1.0,
            max_scale_ratio: 1.0,
        }
    }

    #[inline(always)]
    pub(crate) fn add_pose(&mut self, pose: &embra_sim::Pose) {
        self.current_bounds =
            self.current_bounds.union(Bounds { min: pose.position, max: pose.position });
        if pose.scale == Vec3::ONE {
            return;
        }
        let scale = pose.scale.abs();
        let largest = scale.max_element();
        self.max_scale = self.max_scale.max(largest);
        if scale.min_element() < largest {
            let smallest = scale.map(|axis| if axis > 0.0 { axis } else { largest }).min_element();
            self.max_scale_ratio = self.max_scale_ratio.max(largest / smallest);
        }
    }

    #[inline]
    pub(super) fn get_position_bounds(&self) -> Bounds {
        self.current_bounds.union(self.previous_bounds)
    }

    /// Starts a new interval at `position` if the current interval exceeds `min_seconds` at `age`.
    #[inline]
    pub(super) fn advance_interval(&mut self, age: f64, min_seconds: f64, position: Vec3) {
        if age - self.interval_start_age > min_seconds {
            self.previous_bounds = self.current_bounds;
            self.current_bounds = Bounds { min: position, max: position };
            self.interval_start_age = age;
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VisibilityState {
    pub(crate) cull_reason: Option<CullReason>,
    pub(crate) lod: u8,
    /// The spawn rate multiplier of `lod`.
    pub(crate) lod_rate: f32,
    pub(crate) forced_lod: Option<u8>,
    /// The number of frames per step at `lod`.
    pub(crate) update_interval: u8,
    /// Whether a parameter that affects the conservative bounds has been set since the start.
    pub(crate) uses_worst_case_bounds: bool,
    /// The distance to the nearest camera.
    pub(crate) camera_distance: f32,
    pub(crate) pose_history: PoseHistory,
    /// The instance changed recently, so it must not sleep before this age.
    pub(crate) awake_until_age: Option<f64>,
    /// The measured bounds, while they are out of view.
    pub(crate) measured_bounds: Option<Bounds>,
    /// The group time at which the instance started, until it joins a bucket with an update interval
    /// above 1. Meanwhile the instance is stepped in every frame.
    pub(crate) full_rate_since: Option<f64>,
    /// The age at which the instance started to sleep, while it is sleeping.
    pub(crate) sleep_start_age: Option<f64>,
}

impl VisibilityState {
    pub(super) const INITIAL: Self = Self {
        cull_reason: None,
        lod: 0,
        lod_rate: 1.0,
        forced_lod: None,
        update_interval: 1,
        uses_worst_case_bounds: false,
        camera_distance: 0.0,
        pose_history: PoseHistory::new(0.0),
        awake_until_age: None,
        measured_bounds: None,
        full_rate_since: None,
        sleep_start_age: None,
    };

    pub(super) fn translate(&mut self, translation: Vec3) {
        let history = &mut self.pose_history;
        let history_bounds = [&mut history.current_bounds, &mut history.previous_bounds];
        for bounds in history_bounds.into_iter().chain(&mut self.measured_bounds) {
            bounds.translate(translation);
        }
    }
}
