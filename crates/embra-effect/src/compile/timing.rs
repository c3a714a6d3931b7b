//! The programs that schedule spawns, and bounds on the spawn count.

use std::sync::Arc;

use embra_kernel::{Float, Input, Interval, Program};

use super::firings::{needs_timer, select_by_firing};
use super::stack::ModuleStack;
use crate::layout::{row, uniform};
use crate::particle::{Clock, EvaluationStage};
use crate::{CompiledBurst, Diagnostic, Emitter, Particle, Value, limits};

pub(super) struct Timing {
    pub(super) delay: Arc<Program>,
    pub(super) duration: Arc<Program>,
    pub(super) rate: Arc<Program>,
    pub(super) bursts: Vec<CompiledBurst>,
    /// For a sub-emitter with a [timer](super::timer), the burst that replaces `bursts`. Its count is that of the
    /// firing that the event names.
    pub(super) timed_burst: Option<CompiledBurst>,
}

/// Upper bounds on an emitter's spawns, with the default parameters.
pub(super) struct SpawnBounds {
    /// The maximum live particle count, ignoring `max_particles`.
    pub(super) uncapped_count: f32,
    /// The maximum live particle count, limited by `max_particles`.
    pub(super) capacity: u32,
    /// The seconds until the last spawn of the first cycle.
    pub(super) cycle: f32,
    /// The count of the largest burst, or infinity if the emitter has a rate.
    pub(super) max_burst_count: f32,
}

impl Timing {
    pub(super) fn trace(stack: &ModuleStack) -> Result<Self, Diagnostic> {
        let t = stack.tracer();
        let emitter = stack.emitter;
        let firing_count = emitter.bursts.iter().map(|burst| burst.cycles as usize).sum::<usize>();
        if firing_count > limits::BURSTS {
            let message = format!(
                "the bursts fire {firing_count} times, and the limit is {}",
                limits::BURSTS
            );
            return Err(Diagnostic::new(message)
                .help("use `looping` with a short `duration`")
                .with_parent_key("bursts"));
        }
        let program = |value: Float| Arc::new(t.compile(&[], &[value.into()]));
        let [from, to, duration] = [uniform::FROM, uniform::TO, uniform::DURATION]
            .map(|index| t.float(Input::Uniform(index)));
        let progress = ((from + to) * 0.5).assume(Interval::UNIT);
        let clock = Clock { time: progress * duration, progress, elapsed: progress * duration };
        let [at_start, in_cycle] = [EvaluationStage::Params, EvaluationStage::Clock].map(|stage| {
            stack.create_particle(t.uint(Input::Uniform(uniform::SEED)), clock, stage)
        });

        let rate = match &emitter.rate {
            // The exact mean keeps the total count correct, however narrow the curve's peaks are.
            Value::Curve(curve) => {
                let integral = curve.spline().integral();
                ((to.sample(&integral) - from.sample(&integral)) / (to - from))
                    .clamp(0.0, curve.spline().bounds().max)
            }
            rate => in_cycle.number(rate),
        };
        let speed = t.float(Input::Uniform(uniform::SPEED));
        let rate = rate + in_cycle.number(&emitter.rate_over_distance) * speed;
        let mut counts = Vec::new();
        let bursts = emitter.bursts.iter().enumerate().flat_map(|(index, burst)| {
            let scope = stack.create_scope(burst, &["bursts".into(), index.into()]);
            let [at_start, p] =
                [&at_start, &in_cycle].map(|p| Particle { scope: scope.clone(), ..p.clone() });
            let mut count = p.number(&burst.count);
            // Rounding would make the two endpoints of a range half as likely as the other counts.
            if let Value::Range(min, max) = burst.count {
                let low = min.min(max).round();
                let high = min.max(max).round();
                count = p.random("count", low, high + 1.0).floor().min(high);
            }
            let chance = p.number(&burst.probability);
            if chance.as_constant() != Some(1.0) {
                count = p.random("chance", 0.0, 1.0).lt(chance).select(count, 0.0);
            }
            let time = at_start.number(&burst.time);
            let interval = at_start.number(&burst.interval);
            counts.push(count);
            let count = program(count);
            (0..burst.cycles).map(move |firing_index| CompiledBurst {
                time: program(time + interval * firing_index as f32),
                count: count.clone(),
            })
        });
        let bursts = bursts.collect();
        let firing_index = t.float(Input::Uniform(uniform::EVENT_COUNTER));
        Ok(Self {
            bursts,
            timed_burst: needs_timer(emitter).then(|| CompiledBurst {
                time: program(t.constant(0.0)),
                count: program(select_by_firing(emitter, firing_index, &counts)),
            }),
            delay: program(at_start.number(&emitter.delay) + stack.context.trace_include_delay()),
            duration: program(at_start.number(&emitter.duration)),
            rate: program(rate),
        })
    }

    /// Bounds the spawns of `emitter` with the parameters in `row`. Fails above
    /// [`limits::PARTICLES`].
    pub(super) fn compute_spawn_bounds(
        &self,
        emitter: &Emitter,
        lifetime: &Program,
        row: &[u32],
    ) -> Result<SpawnBounds, Diagnostic> {
        let bounds = |program: &Program| {
            let input = |input| match input {
                Input::Row(field) if (row::PARAMS..row.len()).contains(&field) => {
                    Interval::point(f32::from_bits(row[field]))
                }
                Input::Uniform(uniform::FROM | uniform::TO | uniform::SPEED) => Interval::UNIT,
                _ => Interval::ALL,
            };
            program.bounds(&mut Vec::new(), input).next().unwrap_or(Interval::ALL)
        };
        // An expression's upper bound can be far too high, and must not cause a valid effect to be
        // rejected.
        let estimate_max = |value: &Value, program: &Program| match value {
            _ if value.has_expression() => bounds(program).min.max(0.0),
            _ => bounds(program).max,
        };
        let duration = bounds(&self.duration);
        if emitter.looping && duration.max < limits::MIN_LOOP_SECONDS {
            let message = format!(
                "the `duration` of a looping emitter must be at least {} s",
                limits::MIN_LOOP_SECONDS
            );
            return Err(Diagnostic::new(message)
                .help("increase `duration`, or remove the key")
                .with_parent_key("duration"));
        }

        let max_age = estimate_max(&emitter.lifetime, lifetime);
        let parent_age_span =
            emitter.parent.as_ref().and_then(|parent| Some((parent.until? - parent.from).max(0.0)));
        let max_age = max_age.min(parent_age_span.unwrap_or(max_age));
        let (stream_seconds, cycles) = match emitter.looping {
            true => (max_age, (max_age / duration.max).ceil()),
            false => (max_age.min(estimate_max(&emitter.duration, &self.duration)), 1.0),
        };
        let distance_rate = &emitter.rate_over_distance;
        let stream_count = estimate_max(
            if distance_rate.has_expression() { distance_rate } else { &emitter.rate },
            &self.rate,
        ) * stream_seconds;
        let counts = emitter
            .bursts
            .iter()
            .flat_map(|burst| std::iter::repeat_n(burst, burst.cycles as usize))
            .zip(&self.bursts)
            .map(|(burst, compiled)| estimate_max(&burst.count, &compiled.count));
        let bursts = counts.sum::<f32>() * cycles;
        let capacity =
            (stream_count + bursts).min(emitter.max_particles.map_or(f32::MAX, |max| max as f32));
        if capacity > limits::PARTICLES as f32 {
            let message = format!(
                "the emitter would keep {capacity:.0} particles alive, and the limit is {}",
                limits::PARTICLES
            );
            let diagnostic = Diagnostic::new(message)
                .help("spawn fewer particles, shorten `lifetime`, or set `max_particles`");
            return Err(diagnostic.with_parent_key(if stream_count >= bursts {
                "rate"
            } else {
                "bursts"
            }));
        }

        let last_burst =
            self.bursts.iter().map(|burst| bounds(&burst.time).max).fold(0.0, f32::max);
        let emission_seconds =
            if bounds(&self.rate).max > 0.0 || emitter.looping { duration.max } else { 0.0 };
        let burst_counts = self.bursts.iter().map(|burst| bounds(&burst.count).max.round());
        Ok(SpawnBounds {
            uncapped_count: stream_count + bursts,
            capacity: capacity.ceil() as u32,
            cycle: bounds(&self.delay).max + emission_seconds.max(last_burst),
            max_burst_count: match bounds(&self.rate).max > 0.0 {
                true => f32::INFINITY,
                false => burst_counts.fold(1.0, f32::max),
            },
        })
    }
}
