//! The events of a particle within a step: collisions, trigger crossings and death.

use embra_kernel::{Bool, Float, Tracer, Vec3};

use super::Particle;

/// A step is not split between two events that are closer than this many seconds.
const MIN_EVENT_INTERVAL: f32 = 4e-6;

/// A collision, trigger crossing or death of a particle, in simulation space.
#[derive(Clone, Copy)]
pub struct ParticleEvent<'t> {
    /// Whether the event occurs.
    pub occurs: Bool<'t>,
    /// The position of the event.
    pub position: Vec3<'t>,
    /// The particle's velocity just before the event.
    pub velocity: Vec3<'t>,
    /// The surface normal.
    pub normal: Vec3<'t>,
    /// The closing speed of the particle and the surface, at an effect scale of 1.
    pub speed: Float<'t>,
    /// The seconds from the event to the end of the particle's step.
    pub seconds_to_end: Float<'t>,
}

impl<'t> ParticleEvent<'t> {
    /// An event that does not occur.
    pub fn none(t: &'t Tracer) -> Self {
        let zero = t.vector([0.0; 3]);
        Self {
            occurs: t.boolean(false),
            position: zero,
            velocity: zero,
            normal: zero,
            speed: zero.x,
            seconds_to_end: zero.x,
        }
    }

    /// Returns the event, occurring only where `condition` is also true.
    pub fn filter(self, condition: Bool<'t>) -> Self {
        Self { occurs: self.occurs & condition, ..self }
    }

    /// Returns `self` where it occurs, and `other` elsewhere.
    pub fn or(self, other: Self) -> Self {
        if other.occurs.as_constant() == Some(false) {
            return self;
        }
        self.select(other)
    }

    /// Like [`or`](Self::or), but has the fields of `other` even where `other` does not occur.
    fn select(self, other: Self) -> Self {
        let first = self.occurs;
        Self {
            occurs: first | other.occurs,
            position: first.select_vector(self.position, other.position),
            velocity: first.select_vector(self.velocity, other.velocity),
            normal: first.select_vector(self.normal, other.normal),
            speed: first.select(self.speed, other.speed),
            seconds_to_end: first.select(self.seconds_to_end, other.seconds_to_end),
        }
    }

    /// Returns the event with zeros where it does not occur. If the event is unlikely, the CPU then computes its
    /// fields only where it occurs.
    pub(crate) fn clear_if_absent(self) -> Self {
        self.select(Self::none(self.speed.tracer()))
    }

    /// Returns the earlier of the two events that occur.
    fn earliest(self, other: Self) -> Self {
        let is_later = other.occurs & other.seconds_to_end.gt(self.seconds_to_end);
        Self { occurs: self.occurs | other.occurs, ..self.filter(!is_later).or(other) }
    }
}

/// The first event of each kind in a step.
#[derive(Clone, Copy)]
pub(crate) struct StepEvents<'t> {
    pub(crate) collision: ParticleEvent<'t>,
    pub(crate) entry: ParticleEvent<'t>,
    pub(crate) exit: ParticleEvent<'t>,
    /// A death with a known time within the step.
    pub(crate) death: ParticleEvent<'t>,
    /// The seconds before the end of the step at which to split the step, so that the first part
    /// has at most one event of each kind. 0 if no split is needed.
    pub(crate) split_seconds_to_end: Float<'t>,
    /// The displacement that moved the particle out of colliders. Depenetration is instantaneous,
    /// so it is not part of the path.
    pub(crate) depenetration: Vec3<'t>,
}

impl<'t> StepEvents<'t> {
    pub(crate) fn none(t: &'t Tracer) -> Self {
        let none = ParticleEvent::none(t);
        Self {
            collision: none,
            entry: none,
            exit: none,
            death: none,
            split_seconds_to_end: none.seconds_to_end,
            depenetration: none.position,
        }
    }

    /// Returns the earlier of two events of one kind, and requests a split if both occur.
    fn merge(&mut self, first: ParticleEvent<'t>, second: ParticleEvent<'t>) -> ParticleEvent<'t> {
        let are_distinct =
            (first.seconds_to_end - second.seconds_to_end).abs().gt(MIN_EVENT_INTERVAL);
        let needs_split = first.occurs & second.occurs & are_distinct;
        let between = needs_split.select((first.seconds_to_end + second.seconds_to_end) * 0.5, 0.0);
        self.split_seconds_to_end = self.split_seconds_to_end.max(between);
        first.earliest(second)
    }
}

/// Call these methods from `Module::update`.
impl<'t> Particle<'t> {
    /// Reports the collision `impact` to the game and to sub-emitters.
    pub fn report_impact(&mut self, impact: ParticleEvent<'t>) {
        self.events.collision = self.events.merge(self.events.collision, impact);
    }

    /// Reports the `entry` into a trigger and the `exit` from it to the game and to sub-emitters.
    pub fn report_crossings(&mut self, entry: ParticleEvent<'t>, exit: ParticleEvent<'t>) {
        self.events.entry = self.events.merge(self.events.entry, entry);
        self.events.exit = self.events.merge(self.events.exit, exit);
    }

    /// Removes the particle if `death` occurs. Unlike [`kill_if`](Self::kill_if), this method
    /// reports the time and position within the step.
    pub fn kill_at(&mut self, death: ParticleEvent<'t>) {
        self.events.death = self.events.death.earliest(death);
        self.kill_if(death.occurs);
    }

    /// Where `condition` is true, reruns the step in two parts. The second part lasts `seconds`.
    pub(crate) fn split_step(&mut self, condition: Bool<'t>, seconds: Float<'t>) {
        self.events.split_seconds_to_end =
            self.events.split_seconds_to_end.max(condition.select(seconds, 0.0));
    }

    /// Creates an event without a normal at `fraction` of the particle's path in this step.
    pub fn event_at(&self, occurs: Bool<'t>, fraction: Float<'t>) -> ParticleEvent<'t> {
        let fraction = fraction.clamp(0.0, 1.0);
        let velocity = self.start_velocity().lerp(self.velocity, fraction);
        ParticleEvent {
            occurs: occurs & self.step.gt(0.0),
            position: self.start.lerp(self.position, fraction),
            velocity: (velocity + self.forces.drift) * self.forces.displacement_scale,
            seconds_to_end: self.step * (1.0 - fraction),
            ..ParticleEvent::none(self.tracer())
        }
    }
}
