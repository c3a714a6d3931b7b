//! Determines how an emitter's particles age and when they are removed.

use embra_kernel::{Bool, Float, Input};

use super::stack::ModuleStack;
use super::step_time::StepTime;
use crate::draw::Geometry;
use crate::layout::{EXPIRY_TOLERANCE, MAX_SYNCHRONIZED_RATE, clock, column, row, uniform};
use crate::particle::{EvaluationStage, Lifespan};
use crate::{Particle, Value, limits};

/// Up to this age in seconds, a sum of time steps in one `f32` is accurate to 0.03% at 240 Hz.
const MAX_UNSPLIT_AGE: f32 = 30.0;
/// Up to this age in seconds, the error of the sum is below [`EXPIRY_TOLERANCE`] at 1,000 Hz.
const MAX_UNSPLIT_SYNCHRONIZED_AGE: f32 = 2.0;
/// A particle with at least this lifetime in seconds is drawn at any playable frame rate.
const MIN_VISIBLE_LIFETIME: f32 = 0.25;

impl<'t> ModuleStack<'t> {
    /// Computes the emitter's [`Lifespan`] from the traced `spawned` particle.
    pub(super) fn analyze_lifespan(&self, spawned: &Particle<'t>) -> Lifespan {
        let emitter = self.emitter;
        if emitter.persistent {
            return Lifespan {
                max_age: limits::NUMBER,
                is_persistent: true,
                splits_age: true,
                ..Lifespan::default()
            };
        }
        let lifetime = spawned.lifetime.bounds();
        let instance = self.create_particle(spawned.seed, spawned.clock, EvaluationStage::Clock);
        let rate = instance.number(&emitter.rate).bounds();
        let has_distance_rate = emitter.rate_over_distance != Value::Constant(0.0);

        let inputs = self.tracer().analyze_dependencies([spawned.lifetime.into()]).inputs;
        let firing_count: i64 = emitter.bursts.iter().map(|burst| burst.cycles).sum();
        let repeats_bursts = firing_count > i64::from(!emitter.looping);
        let is_sparse_stream = rate.max > 0.0 && rate.min <= MAX_SYNCHRONIZED_RATE;
        let is_synchronized = emitter.parent.is_none()
            && !inputs.contains(&Input::Column(column::SEED))
            && (repeats_bursts || is_sparse_stream);

        // Of repeated spawns only the latest is kept, so that a slow frame is no brighter than a
        // fast one.
        let cycle = match emitter.looping {
            true => instance.number(&emitter.duration).bounds().min,
            false => f32::INFINITY,
        };
        let spawn_interval =
            if has_distance_rate { 0.0 } else { cycle.min(1.0 / rate.max.max(0.0)) };
        let max_expired_age = spawn_interval - 2.0 * EXPIRY_TOLERANCE;
        let is_visible = self.drafts.iter().any(|draft| match draft.get_geometry() {
            Geometry::Nothing | Geometry::Ribbons { .. } => emitter.light.is_some(),
            _ => true,
        });
        let may_expire_undrawn =
            is_visible && lifetime.min < max_expired_age.min(MIN_VISIBLE_LIFETIME);

        let max_unsplit_age =
            if is_synchronized { MAX_UNSPLIT_SYNCHRONIZED_AGE } else { MAX_UNSPLIT_AGE };
        Lifespan {
            max_age: lifetime.max,
            is_persistent: false,
            splits_age: lifetime.max > max_unsplit_age,
            is_synchronized,
            max_expired_age: may_expire_undrawn.then_some(max_expired_age),
        }
    }

    /// Whether `p` is unexpired at `age`, which `p` reaches `remaining` seconds before the end of
    /// the step.
    pub(super) fn is_within_lifetime(
        &self,
        p: &Particle<'t>,
        age: Float<'t>,
        remaining: Float<'t>,
    ) -> Bool<'t> {
        let lifespan = self.context.lifespan.get();
        if lifespan.is_persistent {
            return self.tracer().boolean(true);
        }
        if !lifespan.is_synchronized {
            return age.lt(p.lifetime);
        }
        let shift = self.tracer().float(Input::Row(self.clock_field + clock::EXPIRY_SHIFT));
        age.lt(p.lifetime + remaining.gt(0.0).select(0.0, shift))
    }

    /// Keeps `p` alive if `p` `has_expired` without being drawn. `true_age` is the number of
    /// seconds from the spawn to the end of `time`.
    pub(super) fn keep_undrawn(
        &self,
        p: &mut Particle<'t>,
        has_expired: Bool<'t>,
        true_age: Float<'t>,
        time: StepTime<'t>,
    ) {
        let Some(max_expired_age) = self.context.lifespan.get().max_expired_age else { return };
        let t = self.tracer();
        let time_scale = t.float(Input::Row(row::TIME_SCALE));
        let undrawn_seconds =
            t.float(Input::Uniform(uniform::UNDRAWN)) * time_scale + EXPIRY_TOLERANCE;
        let is_undrawn = (true_age + time.remaining)
            .lt(undrawn_seconds.min(max_expired_age.min(limits::NUMBER)));
        let is_paused = p.is_expired() & time.seconds.le(0.0);
        let is_kept = has_expired & p.lifetime.gt(0.0) & (is_undrawn | is_paused);
        p.alive = p.alive | is_kept;
        p.expired_age = is_kept.select(true_age, 0.0);
    }

    /// Returns `p` with its age for drawing. A particle that expired undrawn is shown at half its
    /// lifetime.
    pub(super) fn with_drawn_age(&self, p: &Particle<'t>) -> Particle<'t> {
        let mut drawn = p.clone();
        let rewind = p.is_expired().select(p.lifetime * 0.5 - p.age, 0.0);
        if rewind.as_constant() != Some(0.0) {
            drawn.add_age(rewind);
        }
        drawn
    }
}
