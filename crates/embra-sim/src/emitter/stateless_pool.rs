//! The stateless particles of an emitter, and their conversion to simulated ones.
//!
//! Any change that the closed form does not cover moves an instance's particles to the emitter's simulated pool. So an
//! instance's simulated particles are always older than its stateless ones, and are drawn first.

use embra_asset::layout::{clock, column, row};
use embra_asset::{CompiledEmitter, Space, StatelessPrograms};
use embra_kernel::{Column, Interval, Kernel, Rows, Scratch};
use glam::Vec3;

use super::particle_counts::InstanceParticleCounts;
use crate::bounds::Bounds;
use crate::instances::{Instance, Instances};
use crate::pool::Pool;
use crate::spawn_batch::SpawnBatch;
use crate::stateless::{
    DrawState, ExpiryShifts, OriginBounds, RowValues, SpawnRing, TICKS_PER_SECOND,
};
use crate::step_context::{DrawMode, StepContext};
use crate::workspace::with_workspace;

/// After a change to its motion, an instance spawns simulated particles for this many ticks. So one that changes in
/// each step is rarely converted.
const SIMULATED_TICKS: u64 = TICKS_PER_SECOND as u64;

/// An instance that may have stateless particles.
#[derive(Clone, Copy)]
struct Spawner {
    instance: Instance,
    /// The tick before which its spawns are simulated.
    resume_tick: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct StatelessPool {
    pub(crate) ring: SpawnRing,
    pub(crate) draw_state: DrawState,
    /// The spawn batches of the current step that go to `ring`.
    pub(super) batches: Vec<SpawnBatch>,
    /// For each slot, the last instance that has had a stateless spawn.
    spawners: Vec<Option<Spawner>>,
    remaining_time_kernel: Kernel,
    advance_kernel: Kernel,
    draw_kernels: Vec<Kernel>,
}

impl StatelessPool {
    #[cold]
    pub(super) fn new(compiled: &CompiledEmitter, programs: &StatelessPrograms) -> Box<Self> {
        Box::new(Self {
            ring: SpawnRing::new(compiled.columns),
            draw_state: DrawState::default(),
            batches: Vec::new(),
            spawners: Vec::new(),
            remaining_time_kernel: Kernel::new(programs.remaining_time.clone()),
            advance_kernel: Kernel::new(programs.advance.clone()),
            draw_kernels: programs.draws.iter().cloned().map(Kernel::new).collect(),
        })
    }

    /// Preallocates storage for `instance_count` instances with `particle_count` particles in total.
    pub(super) fn reserve(
        &mut self,
        programs: &StatelessPrograms,
        instance_count: usize,
        particle_count: usize,
    ) {
        // A dead particle keeps its record until the older ones have died.
        self.ring.reserve(2 * particle_count);
        self.draw_state.rows.reserve(programs.row_fields.len(), instance_count);
        self.spawners.resize(self.spawners.len().max(instance_count), None);
        with_workspace(|workspace| {
            for kernel in [&mut self.remaining_time_kernel, &mut self.advance_kernel] {
                kernel.reserve(instance_count, &mut workspace.scratch);
            }
        });
    }

    /// Moves those of `batches` whose particles can be stateless to `self.batches`.
    #[inline]
    pub(super) fn take_batches(&mut self, batches: &mut Vec<SpawnBatch>, instances: &Instances) {
        if self.spawners.len() < instances.rows.slot_count() {
            self.spawners.resize(instances.records.capacity(), None);
        }
        let is_stateless = |batch: &mut SpawnBatch| {
            let slot = batch.slot as usize;
            let instance = instances.get_handle(batch.slot);
            let spawner = &mut self.spawners[slot];
            spawner.take_if(|spawner| spawner.instance != instance);
            instances.read_f32(slot, row::TIME_SCALE) * SpawnRing::MAX_TIME_DILATION >= 1.0
                && spawner.get_or_insert(Spawner { instance, resume_tick: 0 }).resume_tick
                    <= self.ring.tick
        };
        self.batches.extend(batches.extract_if(.., is_stateless));
    }

    /// Converts the particles of the instances whose motion has changed since the last step, or that catch up in
    /// this one.
    #[inline]
    pub(super) fn convert_changed_instances(
        &mut self,
        programs: &StatelessPrograms,
        instances: &mut Instances,
        context: &StepContext,
        pool: &mut Pool,
    ) {
        let Self { draw_state, spawners, ring, .. } = self;
        let resume_tick = ring.tick + SIMULATED_TICKS;
        let mut has_changes = false;
        let mut mark_changed = |instances: &Instances, slot: usize| {
            // An instance that is still being simulated has nothing to convert.
            if let Some(Some(spawner)) = spawners.get_mut(slot)
                && spawner.resume_tick <= ring.tick
                && instances.resolve_slot(spawner.instance).is_ok()
            {
                spawner.resume_tick = resume_tick;
                has_changes = true;
            }
        };
        let motion_fields = &programs.row_fields[..programs.motion_field_count];
        for (&field, values) in motion_fields.iter().zip(draw_state.rows.iter_fields()) {
            if matches!(values, RowValues::Uniform(value) if instances.rows.find_uniform_value(field) == Some(value))
            {
                continue;
            }
            for slot in 0..instances.rows.slot_count() {
                if values.get(slot) != Some(instances.rows.get(slot)[field]) {
                    mark_changed(instances, slot);
                }
            }
        }
        if context.update_seconds.is_some() {
            instances
                .catch_up_slots
                .iter()
                .for_each(|&slot| mark_changed(instances, slot as usize));
        }
        if has_changes {
            let spawners = std::mem::take(&mut self.spawners);
            let is_changed = |slot: u32| {
                spawners[slot as usize].is_some_and(|spawner| spawner.resume_tick == resume_tick)
            };
            self.convert_particles(programs, &is_changed, &mut instances.rows, context, pool);
            self.spawners = spawners;
        }
    }

    /// Moves the particles whose instance's slot passes `is_selected` to `pool`, in their state of the last step.
    #[cold]
    pub(crate) fn convert_particles(
        &mut self,
        programs: &StatelessPrograms,
        is_selected: &dyn Fn(u32) -> bool,
        rows: &mut Rows,
        context: &StepContext,
        pool: &mut Pool,
    ) {
        let Self { ring, draw_state, advance_kernel, .. } = self;
        let stored_column_count = ring.get_column_count();
        let motion_fields = &programs.row_fields[..programs.motion_field_count];
        with_workspace(|workspace| {
            // The motion so far has followed the rows of the last step.
            let previous_rows = &mut workspace.previous_rows;
            let previous_rows = previous_rows.get_or_insert_with(|| Rows::new(0));
            previous_rows.clone_from(rows);
            for (&field, values) in motion_fields.iter().zip(draw_state.rows.iter_fields()) {
                for slot in 0..previous_rows.slot_count() {
                    previous_rows.set(slot, field, values.get(slot).as_slice());
                }
            }
            let scratch = &mut workspace.scratch;
            context.bind_kernel(advance_kernel, previous_rows, ring.live_count, scratch);
            let block = workspace.spawn_block.get_columns(stored_column_count);
            ring.visit_particles(is_selected, block, &mut |block, lane_count| {
                advance_kernel.runner(previous_rows, scratch).run(block, lane_count);
                // NaN marks a particle that has no previous position.
                block[stored_column_count..pool.column_count].fill(Column::splat(f32::NAN));
                pool.append(block, lane_count);
            });
        });
        ring.remove_particles(is_selected, &mut |_| {});
    }

    /// Advances the clock by `seconds`, and subtracts the particles that expire from the instances' counts.
    #[inline]
    pub(super) fn expire_particles(
        &mut self,
        seconds: f32,
        compiled: &CompiledEmitter,
        instances: &mut Instances,
        context: &StepContext,
        counts: &mut InstanceParticleCounts,
    ) {
        let shift_field = compiled
            .clock
            .filter(|_| compiled.is_synchronized)
            .map(|first| first + clock::EXPIRY_SHIFT);
        let has_one_slot = instances.rows.slot_count() == 1;
        let (rows, mut totals) = instances.split_particle_counts();
        let shifts = shift_field.map(|field| ExpiryShifts { rows, field });
        self.ring.advance_clock(seconds, context.simd, shifts, |slots, lanes| match has_one_slot {
            true => counts.subtract(0, lanes.len() as u32, &mut totals),
            false => lanes.lanes().for_each(|lane| counts.subtract(slots.0[lane], 1, &mut totals)),
        });
    }

    /// Prepares [`append_block`](Self::append_block) for `spawn_count` spawns.
    #[inline]
    pub(super) fn bind_spawn_kernel(
        &mut self,
        rows: &mut Rows,
        context: &StepContext,
        spawn_count: usize,
        scratch: &mut Scratch,
    ) {
        context.bind_kernel(&mut self.remaining_time_kernel, rows, spawn_count, scratch);
    }

    /// Stores the first `lane_count` particles of `block`, which have just spawned within `origins`.
    #[inline]
    pub(super) fn append_block(
        &mut self,
        block: &mut [Column],
        lane_count: usize,
        origins: OriginBounds,
        rows: &Rows,
        scratch: &mut Scratch,
    ) {
        let remaining_seconds =
            self.remaining_time_kernel.runner(rows, scratch).run(block, lane_count).to_column(0);
        self.ring.append(block, lane_count, &remaining_seconds, origins);
    }

    /// Copies the inputs of the draw programs at the end of a step, and computes the bounds.
    #[inline]
    pub(super) fn capture_draw_state(
        &mut self,
        compiled: &CompiledEmitter,
        programs: &StatelessPrograms,
        rows: &mut Rows,
        context: &StepContext,
        draw_mode: DrawMode,
    ) {
        self.draw_state.bounds = Bounds::EMPTY;
        if self.ring.live_count == 0 {
            return;
        }
        self.draw_state.rows.capture(rows, &programs.row_fields);
        self.draw_state.uniforms = context.uniforms;
        self.draw_state.translation = Vec3::ZERO;
        if draw_mode == DrawMode::Draw {
            self.draw_state.bounds = self.compute_bounds(compiled, programs);
        }
    }

    /// Returns the emitter's conservative bounds around the poses that its particles depend on.
    fn compute_bounds(&self, compiled: &CompiledEmitter, programs: &StatelessPrograms) -> Bounds {
        let [position_field, _, scale_field] = row::POSE_OFFSETS;
        let mut scales = Interval { min: f32::INFINITY, max: 0.0 };
        let mut positions = Bounds::EMPTY;
        for (&field, values) in programs.row_fields.iter().zip(self.draw_state.rows.iter_fields()) {
            if let axis @ ..3 = field.wrapping_sub(position_field) {
                let range = values.compute_range(|position| position);
                positions.min[axis] = range.min;
                positions.max[axis] = range.max;
            } else if field.wrapping_sub(scale_field) < 3 {
                scales = scales.union(values.compute_range(f32::abs));
            }
        }
        let [_, worst_case] = compiled.conservative_bounds;
        match compiled.space {
            // A displacement along a short axis grows when that axis is scaled up.
            Space::Local => {
                OriginBounds { positions, max_scale: scales.max * scales.max / scales.min }
                    .expand(worst_case.radius)
            }
            Space::World => {
                let origins = self
                    .ring
                    .compute_origins()
                    .union(OriginBounds { max_scale: scales.max, ..OriginBounds::EMPTY });
                // A sub-emitter's radius is from a pose that its spawns do not record.
                origins.expand(if compiled.parent.is_some() {
                    f32::INFINITY
                } else {
                    worst_case.radius
                })
            }
        }
    }

    /// Moves the draw data by `offset`.
    pub(crate) fn translate(&mut self, offset: Vec3) {
        self.ring.translate_origins(offset);
        self.draw_state.translation += offset;
        self.draw_state.bounds.translate(offset);
    }

    /// Evaluates the particles as the vertex shader of the renderer at `renderer_index` does, and calls `visit` with
    /// each one's slot, and the position and size of its sprite.
    pub(crate) fn evaluate_sprites(
        &mut self,
        renderer_index: usize,
        rows: &mut Rows,
        context: &StepContext,
        visit: &mut dyn FnMut(usize, [f32; 4]),
    ) {
        let kernel = &mut self.draw_kernels[renderer_index];
        with_workspace(|workspace| {
            let scratch = &mut workspace.scratch;
            context.bind_kernel(kernel, rows, self.ring.live_count, scratch);
            let block = workspace.spawn_block.get_columns(self.ring.get_column_count());
            self.ring.visit_particles(&|_| true, block, &mut |block, lane_count| {
                let slots = block[column::INSTANCE];
                let mut runner = kernel.runner(rows, scratch);
                let outputs = runner.run(block, lane_count);
                for (lane, &slot) in slots.0[..lane_count].iter().enumerate() {
                    visit(
                        slot as usize,
                        std::array::from_fn(|output| f32::from_bits(outputs.lane(output, lane))),
                    );
                }
            });
        });
    }
}
