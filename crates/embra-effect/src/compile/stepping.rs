//! Traces one step of a particle.

use embra_kernel::{Float, Input, Traced, Vec3};

use super::stack::ModuleStack;
use super::step_time::StepTime;
use crate::layout::{column, uniform};
use crate::particle::{SplitAge, StepStart, is_constant_zero};
use crate::{Particle, ParticleEventKind};

/// Drag can stop a particle once the drag coefficient times the age exceeds this value.
const MAX_DECAY_WITHOUT_REST: f32 = 7.0;
/// The period in degrees at which the rotation of a long-lived particle wraps.
const ROTATION_PERIOD: f32 = 7200.0;

/// If a sub-emitter follows the particle, a step is split this many seconds before and after a
/// bounce.
const BOUNCE_MARGIN: f32 = 2e-4;

fn to_traced(vector: Vec3<'_>) -> [Traced<'_>; 3] {
    vector.to_array().map(Traced::from)
}

/// Returns `angle` modulo [`ROTATION_PERIOD`], or unchanged if `angle` is the same node as
/// `previous`.
fn wrap_if_changed<'t>(angle: Float<'t>, previous: Float<'t>) -> Float<'t> {
    if Traced::from(angle) == previous.into() {
        return angle;
    }
    angle - (angle * (1.0 / ROTATION_PERIOD) + 0.5).floor() * ROTATION_PERIOD
}

/// Splits the step of `p` on both sides of a bounce, because `life` sub-emitters spawn along one
/// parabola for each step.
fn isolate_bounce(p: &mut Particle) {
    let bounce = p.events.collision.filter(!p.events.death.occurs);
    let has_time_before = (p.step - bounce.seconds_to_end).gt(2.0 * BOUNCE_MARGIN);
    let has_time_after = bounce.seconds_to_end.gt(2.0 * BOUNCE_MARGIN);
    let split_seconds_to_end =
        bounce.seconds_to_end + has_time_before.select(BOUNCE_MARGIN, -BOUNCE_MARGIN);
    p.split_step(bounce.occurs & (has_time_before | has_time_after), split_seconds_to_end);
}

impl<'t> ModuleStack<'t> {
    /// Moves and ages `p`, and updates `p.alive`.
    pub(super) fn step(&self, p: &mut Particle<'t>, time: StepTime<'t>) {
        let was_expired = p.is_expired();
        let true_age = was_expired.select(p.expired_age, p.age) + time.seconds;
        let mut survives = !was_expired;
        p.step = time.seconds;
        // The step is cut at the time of death if events need that, or if a just-spawned particle
        // may be drawn after expiring. Otherwise all particles share one step length, so the drag
        // factor is computed once.
        let is_just_spawned = p.age.as_constant() == Some(0.0);
        let may_be_kept = self.context.lifespan.get().max_expired_age.is_some();
        if !self.consumers.event_kinds.is_empty() || may_be_kept && is_just_spawned {
            survives = self.is_within_lifetime(p, true_age, time.remaining) & !was_expired;
            let lifetime_left =
                was_expired.select(0.0, (p.lifetime - p.age).clamp(0.0, time.seconds));
            p.step = survives.select(time.seconds, lifetime_left);
        }
        match self.paths {
            Some(_) => self.move_along_path(p, time),
            None => self.simulate(p, time),
        }
        let survives = survives & self.is_within_lifetime(p, p.age, time.remaining);
        let has_expired = p.alive & !survives;
        p.alive = p.alive & survives;
        self.keep_undrawn(p, has_expired, true_age, time);

        if self.consumers.event_kinds.contains(&ParticleEventKind::Life) {
            isolate_bounce(p);
        }

        let events = [p.events.collision, p.events.entry, p.events.exit];
        for (count, event) in p.event_counts.iter_mut().zip(events) {
            *count += event.occurs.select(1.0, 0.0);
        }
    }

    /// Ages the baked particle `p` by `p.step`. Only the modules' changes to appearance are kept.
    fn move_along_path(&self, p: &mut Particle<'t>, time: StepTime<'t>) {
        let mut moved = self.apply_baked_path(p);
        self.simulate(&mut moved, time);
        let Particle { position, velocity, lifetime, forces, alive, heading, events, .. } = *p;
        *p = Particle { position, velocity, lifetime, forces, alive, heading, events, ..moved };
    }

    /// Runs the modules and integrates `p` over the first `p.step` seconds of `time`.
    fn simulate(&self, p: &mut Particle<'t>, time: StepTime<'t>) {
        let before = p.clone();
        let half_step = p.step * 0.5;
        let mut end = p.clone();
        if time.follows_clock {
            self.set_time_before_end(p, time.remaining + time.seconds * 0.5);
            let remaining = time.remaining + (time.seconds - p.step);
            self.set_time_before_end(&mut end, remaining);
            p.step_start = Some(self.trace_step_start(&before, time, remaining));
        }
        // Evaluating forces at the midpoint of the step keeps an orbit from gaining energy.
        p.age += half_step;
        p.start = p.position;
        p.position += p.velocity * half_step;
        self.run_forces(p);
        p.integrate();
        p.age = before.age;
        p.add_age(p.step);
        p.set_context_from(&end);

        let integrated = p.clone();
        self.run_update(p);
        if self.context.lifespan.get().splits_age {
            self.preserve_precision(p, &before, integrated.age);
        }
        let is_velocity_assigned = to_traced(p.velocity) != to_traced(integrated.velocity);
        if is_velocity_assigned || self.may_come_to_rest(p) {
            self.update_heading(p, &before);
        }
        // Forces below this magnitude cannot overflow a finite position within the maximum
        // lifetime.
        let is_bounded = |force: Float| force.bounds().magnitude() <= 1e11;
        let is_position_assigned = to_traced(p.position) != to_traced(integrated.position);
        if is_velocity_assigned || is_position_assigned || !p.forces.iter_scalars().all(is_bounded)
        {
            p.kill_if(!p.position.is_finite());
        }
    }

    /// Whether one long step equals many short steps: the modules change only forces, and the forces
    /// are constant over a particle's life.
    pub(super) fn is_step_independent(&self, stored: &Particle<'t>) -> bool {
        let t = self.tracer();
        let list_state = |p: &Particle<'t>| -> Vec<Traced<'t>> {
            p.copy_attributes().into_iter().map(Traced::from).chain([p.alive.into()]).collect()
        };
        let mut p = stored.clone();
        p.step = t.float(Input::Uniform(uniform::STEP));
        p.start = p.position;
        if self.paths.is_some() {
            let time = StepTime::until_end(p.step);
            self.move_along_path(&mut p, time);
            p.age = stored.age;
            p.split_age = stored.split_age;
            p.heading = stored.heading;
        } else {
            self.run_forces(&mut p);
            self.run_update(&mut p);
        }
        let varying = [p.position, p.velocity].into_iter().flat_map(Vec3::to_array).chain([
            p.age,
            p.clock.time,
            p.clock.progress,
            p.step,
            p.clock.elapsed,
        ]);
        let varying_inputs = t.analyze_dependencies(varying.map(Traced::from)).inputs;
        let force_inputs = t.analyze_dependencies(p.forces.iter_scalars().map(Traced::from)).inputs;
        let has_constant_forces = force_inputs
            .intersection(&varying_inputs)
            .all(|&input| input == Input::Column(column::SEED));
        // A `life` sub-emitter approximates the path by one segment for each step.
        has_constant_forces
            && list_state(&p) == list_state(stored)
            && !self.consumers.event_kinds.contains(&ParticleEventKind::Life)
    }

    /// Traces the state of `p` at the start of `time`. `p` stops `remaining` seconds before the end
    /// of the step.
    fn trace_step_start(
        &self,
        p: &Particle<'t>,
        time: StepTime<'t>,
        remaining: Float<'t>,
    ) -> StepStart<'t> {
        let start_fraction = self.get_step_fraction(time.remaining + time.seconds);
        let mut start = p.clone();
        self.set_time_before_end(&mut start, time.remaining);
        // A value that resets at the start of a cycle jumps, so the rewind must not cross that
        // boundary.
        let clock = self.rewind_clock(start.clock, time.seconds);
        self.set_clock_and_pose(&mut start, clock, start_fraction);
        StepStart::capture(&start, [start_fraction, self.get_step_fraction(remaining)])
    }

    /// Wraps the rotations of a long-lived particle, and rebuilds the split age if a module has set
    /// the age.
    fn preserve_precision(
        &self,
        p: &mut Particle<'t>,
        before: &Particle<'t>,
        stepped_age: Float<'t>,
    ) {
        if Traced::from(p.age) != stepped_age.into() {
            p.split_age = SplitAge::new(p.age);
        }
        p.rotation = wrap_if_changed(p.rotation, before.rotation);
        p.rotation_3d = p.rotation_3d.zip(before.rotation_3d, wrap_if_changed);
    }

    /// Whether the forces on `p` can hold its apparent velocity at zero.
    fn may_come_to_rest(&self, p: &Particle<'t>) -> bool {
        let max_decay = p.forces.drag.bounds().max * self.context.lifespan.get().max_age;
        max_decay > MAX_DECAY_WITHOUT_REST
            || to_traced(p.apparent_velocity()) != to_traced(p.velocity)
    }

    fn update_heading(&self, p: &mut Particle<'t>, before: &Particle<'t>) {
        let is_just_spawned = is_constant_zero(p.heading);
        let heading = if is_just_spawned { before.velocity } else { p.heading };
        p.heading = p.events.collision.occurs.select_vector(p.events.collision.velocity, heading);
        p.heading = p.get_latest_heading();
    }
}
