//! One simulation, with the mapping from its slots to handles.

use std::sync::Arc;

use embra_sim::{Batch, BatchStore, LayerSplitter, Simulation, SpawnRatio};
use glam::{DVec3, Vec3};

use crate::bucket_key::{BucketKey, DrawMode, UpdateMode, is_bucket_due};
use crate::frame::FrameState;
use crate::handles::Handle;
use crate::instance::{BucketSlot, InstanceStore};
use crate::loaded_effect::LoadedEffect;
use crate::peak_tracker::{PARTICLE_SLACK, PeakTracker, RECORD_SLACK};
use crate::settings::Settings;
use crate::stateless_policy::StatelessPolicy;

/// An update interval never produces a longer step than this, because a short-lived particle could
/// then go undrawn.
const MAX_INTERVAL_SECONDS: f32 = 0.25;

/// `Instant::now` panics on `wasm32-unknown-unknown`.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// The inputs that are common to all buckets in one step of an update group.
pub(crate) struct StepContext<'a> {
    pub(crate) frame: &'a FrameState,
    pub(crate) settings: &'a Settings,
    pub(crate) stateless: StatelessPolicy,
    /// The group's step count, or `None` if this step does not count toward update intervals.
    pub(crate) step_number: Option<u64>,
}

/// Reusable buffers for splitting draw data by layer.
#[derive(Default)]
pub(crate) struct LayerScratch {
    slot_layers: Vec<i16>,
    splitter: LayerSplitter,
}

/// The spawns of one slot in the current step.
#[derive(Clone, Copy, Default)]
struct SpawnCounts {
    requested: u64,
    allowed: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct SimulationBucket {
    pub(crate) key: BucketKey,
    pub(crate) loaded: Arc<LoadedEffect>,
    pub(crate) simulation: Simulation,
    /// The instance in each slot of the simulation. A free slot has the default handle.
    handles: Vec<Handle>,
    /// The seconds that have elapsed since the last step.
    pending_seconds: f32,
    /// Whether the draw data must be regenerated even if no step is due.
    needs_redraw: bool,
    /// True between the two halves of a step.
    is_stepping: bool,
    /// Whether the last step moved a particle of a [`DrawMode::Measured`] bucket into view.
    is_revealed: bool,
    /// The layer of all instances. With `None`, the draw data is in `split_batches`.
    common_layer: Option<i16>,
    /// Whether an instance has been seen on a layer other than `common_layer`.
    has_layer_mismatch: bool,
    split_batches: BatchStore,
    /// The seconds before the end of the last step that no earlier update has drawn.
    undrawn_seconds: f32,
    last_step_frame: u64,
    /// The registry time at which the bucket last had an instance.
    last_used_time: f64,
    /// Indexed by slot. Valid only while budgets are enforced.
    spawn_counts: Vec<SpawnCounts>,
    spawn_ratios: Vec<SpawnRatio>,
    // The peaks are part of a snapshot, because compaction renumbers the slots.
    instance_peaks: PeakTracker,
    particle_peaks: PeakTracker,
    /// The group time at the start of the peak trackers' current window.
    window_start_time: Option<f64>,
}

impl SimulationBucket {
    pub(super) fn new(key: BucketKey, loaded: Arc<LoadedEffect>, origin: DVec3, time: f64) -> Self {
        Self {
            key,
            simulation: loaded.create_simulation(origin),
            loaded,
            handles: Vec::new(),
            pending_seconds: 0.0,
            needs_redraw: false,
            is_stepping: false,
            is_revealed: false,
            common_layer: key.layer,
            has_layer_mismatch: false,
            split_batches: BatchStore::default(),
            undrawn_seconds: 0.0,
            last_step_frame: 0,
            last_used_time: time,
            spawn_counts: Vec::new(),
            spawn_ratios: Vec::new(),
            instance_peaks: PeakTracker::default(),
            particle_peaks: PeakTracker::default(),
            window_start_time: None,
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.simulation.instance_count() == 0
    }

    /// Returns the handle in each slot. A free slot has the default handle.
    #[inline]
    pub(crate) fn get_handles(&self) -> &[Handle] {
        &self.handles
    }

    /// Associates the simulation's instance `id` with `handle`, whose layer is `layer`.
    #[inline]
    pub(crate) fn bind_slot(&mut self, id: embra_sim::Instance, handle: Handle, layer: i16) {
        if self.handles.len() <= id.slot() {
            self.handles.resize(id.slot() + 1, Handle::default());
        }
        self.handles[id.slot()] = handle;
        self.simulation.set_tag(id, slotmap::Key::data(&handle).as_ffi());
        if self.key.layer.is_none() && self.simulation.instance_count() == 1 {
            self.common_layer = Some(layer);
            self.has_layer_mismatch = false;
            self.split_batches.clear();
        }
        self.observe_layer(layer);
        self.needs_redraw = true;
    }

    #[inline]
    pub(super) fn unbind_slot(&mut self, id: embra_sim::Instance) {
        self.handles[id.slot()] = Handle::default();
    }

    /// Removes the instance `id` and its particles.
    #[inline]
    pub(crate) fn kill(&mut self, id: embra_sim::Instance) {
        self.unbind_slot(id);
        let was_alive = self.simulation.kill(id).is_ok();
        self.needs_redraw |= was_alive && self.key.update_mode != UpdateMode::EVERY_FRAME;
    }

    /// Unbinds and yields the instances that completed in the last step. A killed instance yields the
    /// default handle.
    pub(crate) fn drain_ended_handles(&mut self) -> impl Iterator<Item = Handle> {
        self.simulation
            .ended_instances()
            .iter()
            .map(|id| std::mem::take(&mut self.handles[id.slot()]))
    }

    pub(crate) fn reserve_total(&mut self, instance_count: usize, stateless: StatelessPolicy) {
        self.simulation.options.allows_stateless = stateless.allows_bucket(&self.key);
        self.simulation.reserve(instance_count);
        self.handles.reserve(instance_count.saturating_sub(self.handles.len()));
    }

    pub(super) fn shift_origin(&mut self, new_origin: Vec3) {
        self.simulation.shift_origin(new_origin.as_dvec3());
        self.split_batches.translate(-new_origin);
    }
}

/// Stepping.
impl SimulationBucket {
    #[inline]
    pub(crate) fn get_pending_seconds(&self) -> f32 {
        self.pending_seconds
    }

    pub(crate) fn get_last_step_frame(&self) -> u64 {
        self.last_step_frame
    }

    #[inline]
    pub(crate) fn is_stepping(&self) -> bool {
        self.is_stepping
    }

    #[inline]
    pub(crate) fn needs_redraw(&self) -> bool {
        self.needs_redraw
    }

    #[inline]
    pub(crate) fn request_redraw(&mut self) {
        self.needs_redraw = true;
    }

    /// Includes the bucket in the second half of the current step, even if no step was due.
    pub(crate) fn join_current_step(&mut self) {
        self.is_stepping = true;
    }

    /// Resets the state of the previous step. Returns false if there is nothing to step or redraw, and
    /// otherwise records the registry's `time` as the last use.
    #[inline]
    pub(crate) fn prepare_step(&mut self, time: f64) -> bool {
        self.is_revealed = false;
        let has_work = !self.is_empty() || self.needs_redraw;
        if has_work {
            self.last_used_time = time;
        } else {
            self.pending_seconds = 0.0;
        }
        has_work
    }

    /// Runs the first half of a step, which computes spawn counts, if a step or a redraw is due.
    #[inline]
    pub(crate) fn begin_step(&mut self, context: &StepContext) {
        let frame = context.frame;
        let step_seconds = self.take_step_seconds(context);
        // Only the last step of an update is drawn, as it was `lag` seconds before its end.
        let options = &mut self.simulation.options;
        options.undrawn_seconds = match self.last_step_frame == frame.number {
            true => self.undrawn_seconds,
            false => options.interpolation_lag_seconds.unwrap_or(0.0),
        };
        self.undrawn_seconds = options.undrawn_seconds + step_seconds.unwrap_or(0.0);
        // Only a bucket that is redrawn in every update can interpolate between steps.
        let can_interpolate = self.key.update_mode == UpdateMode::EVERY_FRAME;
        options.interpolation_lag_seconds =
            frame.timestep.get_render_lag().map(|lag| if can_interpolate { lag } else { 0.0 });
        options.pose_lead_seconds = frame.timestep.get_pose_lead(frame.remaining_step_count);
        if step_seconds.is_some() || self.needs_redraw {
            self.apply_settings(context.settings);
            self.simulation.options.allows_stateless =
                context.stateless.allows_bucket(&self.key) && !self.may_split_layers();
            // Without a step, the second half only removes killed particles and redraws.
            self.is_stepping =
                step_seconds.is_none_or(|seconds| self.simulation.begin_step(seconds).is_ok());
        }
    }

    /// Runs the first half of a zero-length step, in which waking instances simulate their skipped time.
    pub(crate) fn begin_catch_up_step(&mut self, settings: &Settings) {
        self.apply_settings(settings);
        self.is_stepping = self.simulation.begin_step(0.0).is_ok();
        self.simulation.update_existing_particles();
    }

    /// Accumulates the frame's time, and returns the duration of the step if one is due.
    #[inline]
    fn take_step_seconds(&mut self, context: &StepContext) -> Option<f32> {
        match self.key.update_mode {
            UpdateMode::Interval(interval) => {
                self.pending_seconds += context.frame.step_seconds;
                let is_overdue =
                    self.pending_seconds + context.frame.step_seconds > MAX_INTERVAL_SECONDS;
                let is_due = interval == 1
                    || context.step_number.is_some_and(|number| {
                        is_overdue || is_bucket_due(number, self.key.effect_index, interval)
                    });
                is_due.then(|| std::mem::take(&mut self.pending_seconds))
            }
            UpdateMode::Paused => self.needs_redraw.then_some(0.0),
            UpdateMode::Sleeping => None,
        }
    }

    #[inline]
    fn apply_settings(&mut self, settings: &Settings) {
        let options = &mut self.simulation.options;
        options.quality = settings.quality;
        options.simd = settings.simd;
        options.threads = settings.threads;
        options.measures_cpu_time = settings.measures_cpu_time && HAS_CLOCK;
    }

    /// Updates the bookkeeping after the simulation has finished its step in frame `frame_number`.
    #[inline]
    pub(crate) fn end_step(
        &mut self,
        frame_number: u64,
        instances: &InstanceStore,
        scratch: &mut LayerScratch,
    ) {
        self.is_stepping = false;
        self.needs_redraw = false;
        self.last_step_frame = frame_number;
        self.particle_peaks.observe(self.simulation.particle_count());
        if self.may_split_layers() {
            self.split_by_layer(instances, scratch);
        }
    }
}

/// Draw data.
impl SimulationBucket {
    /// Returns whether the draw data is part of the frame.
    #[inline]
    pub(crate) fn is_drawn(&self) -> bool {
        self.key.draw_mode == DrawMode::Drawn || self.is_revealed
    }

    /// Includes a [`DrawMode::Measured`] bucket in the current frame.
    pub(super) fn reveal(&mut self) {
        self.is_revealed = true;
    }

    /// Yields the draw data, with the instances' layers and mask applied.
    #[inline]
    pub(crate) fn iter_batches(&self) -> impl Iterator<Item = Batch<'_>> + Clone {
        let layer = i32::from(self.common_layer.unwrap_or(0));
        let unsplit_batches = self.simulation.batches().take_while(|_| self.common_layer.is_some());
        unsplit_batches.chain(self.split_batches.batches()).map(move |mut batch| {
            batch.layer += layer;
            batch.mask = self.key.mask;
            batch
        })
    }

    /// Records that an instance in the bucket is on `layer`. While every observed layer equals the
    /// common layer, steps do not read the instances' layers.
    #[inline]
    pub(crate) fn observe_layer(&mut self, layer: i16) {
        self.has_layer_mismatch |= self.common_layer != Some(layer);
    }

    /// Returns whether the instances may be on several layers, so that their records must be split.
    #[inline]
    fn may_split_layers(&self) -> bool {
        self.key.layer.is_none() && (self.common_layer.is_none() || self.has_layer_mismatch)
    }

    /// Recomputes `common_layer`, and fills `split_batches` if the instances are on several layers.
    fn split_by_layer(&mut self, instances: &InstanceStore, scratch: &mut LayerScratch) {
        let layers = self.handles.iter().map(|&handle| Some(instances.get(handle)?.rules.layer));
        // A free slot has no draw data, so it can take any layer that is in use.
        let first_layer = layers.clone().flatten().next().unwrap_or(0);
        scratch.slot_layers.clear();
        scratch.slot_layers.extend(layers.map(|layer| layer.unwrap_or(first_layer)));
        self.has_layer_mismatch = false;
        if scratch.slot_layers.iter().all(|&layer| layer == first_layer) {
            self.common_layer = Some(first_layer);
            self.split_batches.clear();
        } else {
            self.common_layer = None;
            scratch.splitter.split(&self.simulation, &scratch.slot_layers, &mut self.split_batches);
        }
    }
}

/// Spawn counts, which budgets reduce between the two halves of a step.
impl SimulationBucket {
    pub(crate) fn count_pending_spawns(&self) -> u64 {
        self.simulation.iter_scheduled_spawns().fold(0, |sum, (_, count)| sum.saturating_add(count))
    }

    /// Counts the pending spawns of each slot, and allows all of them.
    pub(crate) fn reset_allowed_spawns(&mut self) {
        self.spawn_counts.clear();
        self.spawn_counts.resize(self.handles.len(), SpawnCounts::default());
        for (slot_index, count) in self.simulation.iter_scheduled_spawns() {
            let requested = self.spawn_counts[slot_index].requested.saturating_add(count);
            self.spawn_counts[slot_index] = SpawnCounts { requested, allowed: requested };
        }
    }

    #[inline]
    pub(crate) fn get_allowed_spawns(&self, id: embra_sim::Instance) -> u64 {
        self.spawn_counts[id.slot()].allowed
    }

    pub(crate) fn set_allowed_spawns(&mut self, id: embra_sim::Instance, spawn_count: u64) {
        self.spawn_counts[id.slot()].allowed = spawn_count;
    }

    /// Scales the pending spawns of each slot down to its allowed count.
    pub(crate) fn drop_excess_spawns(&mut self) {
        if self.spawn_counts.iter().any(|counts| counts.allowed < counts.requested) {
            self.spawn_ratios.clear();
            let counts = self.spawn_counts.iter();
            self.spawn_ratios
                .extend(counts.map(|counts| SpawnRatio::new(counts.allowed, counts.requested)));
            self.simulation.reduce_scheduled_spawns(|slot_index, count| {
                self.spawn_ratios[slot_index].scale_count(count)
            });
        }
    }
}

/// Memory.
impl SimulationBucket {
    /// Returns whether the bucket has been empty for `timeout_seconds` at the registry's `time`.
    pub(crate) fn is_unused(&self, time: f64, timeout_seconds: f64) -> bool {
        self.is_empty() && time - self.last_used_time >= timeout_seconds
    }

    /// Returns whether a window of `window_seconds` has ended at `group_time` with the storage
    /// oversized. `get_reserved_count` instances count as in use.
    #[inline]
    pub(crate) fn check_oversized(
        &mut self,
        group_time: f64,
        window_seconds: f32,
        get_reserved_count: impl FnOnce() -> usize,
    ) -> bool {
        self.instance_peaks.observe(self.simulation.instance_count());
        if group_time - *self.window_start_time.get_or_insert(group_time) < window_seconds.into() {
            return false;
        }
        let reserved_count = get_reserved_count();
        self.particle_peaks.observe(self.simulation.particle_count());
        self.instance_peaks.observe(reserved_count);
        self.window_start_time = Some(group_time);
        let has_excess_slots = self.instance_peaks.close_window(RECORD_SLACK);
        let has_excess_particles = self.particle_peaks.close_window(PARTICLE_SLACK);
        has_excess_slots || has_excess_particles && reserved_count == 0
    }

    /// Transfers the instances to a new simulation, which allocates only the storage that they need.
    #[cold]
    pub(crate) fn compact(&mut self, instances: &mut InstanceStore, origin: DVec3) {
        let get_slot = |handle: Handle| Some((handle, instances.get(handle)?.get_slot()?));
        let mut slots: Vec<(Handle, BucketSlot)> =
            self.handles.iter().copied().filter_map(get_slot).collect();
        let mut simulation = self.loaded.create_simulation(origin);
        simulation.options = self.simulation.options;
        self.simulation.transfer(&mut simulation, slots.iter_mut().map(|(_, slot)| &mut slot.id));
        self.simulation = simulation;
        self.handles = Vec::new();
        self.spawn_counts = Vec::new();
        self.spawn_ratios = Vec::new();
        self.split_batches = BatchStore::default();
        self.needs_redraw = true;
        for (handle, slot) in slots {
            let instance = &mut instances[handle];
            instance.set_slot(slot);
            self.bind_slot(slot.id, handle, instance.rules.layer);
        }
    }

    pub(crate) fn count_bytes(&self) -> usize {
        let pool_bytes = self.simulation.stats().map(|pool| pool.state_bytes + pool.draw_bytes);
        pool_bytes.sum::<usize>()
            + self.simulation.estimate_table_bytes()
            + self.split_batches.count_bytes()
            + self.handles.capacity() * size_of::<Handle>()
            + self.spawn_counts.capacity() * size_of::<SpawnCounts>()
    }
}
