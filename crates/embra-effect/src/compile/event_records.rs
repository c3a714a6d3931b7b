//! Traces the event records that the spawn and update programs output.

use embra_kernel::{Bool, Float, Input, Traced, Vec3};

use super::stack::ModuleStack;
use super::step_time::StepTime;
use crate::layout::{column, event_record};
use crate::{Particle, ParticleEvent, ParticleEventKind, Space};

/// In a step of fewer seconds than this, the fitted acceleration would be mostly rounding error.
const MIN_CURVED_STEP: f32 = 1e-3;

/// The state of a particle before and after a step.
pub(super) struct StepStates<'a, 't> {
    pub(super) before: &'a Particle<'t>,
    pub(super) after: &'a Particle<'t>,
    /// The full step, even if the particle dies within the step.
    pub(super) time: StepTime<'t>,
    /// Whether the program [accepts](crate::layout::retry) the step.
    pub(super) is_accepted: Bool<'t>,
    /// For a particle that spawns in this step, the seconds from the spawn to the end of the step.
    pub(super) spawn_age: Option<Float<'t>>,
}

/// The fields of an [`event_record`] that do not depend on the particle's appearance.
struct EventFields<'t> {
    /// The event, with `seconds_to_end` measured to the end of the instance's step.
    event: ParticleEvent<'t>,
    start_age: Float<'t>,
    end_age: Float<'t>,
    counter: Float<'t>,
}

impl<'t> ModuleStack<'t> {
    /// Traces the alive flag, then one [`event_record`] for each consumed event kind.
    pub(super) fn trace_step_outputs(&self, states: StepStates<'_, 't>) -> Vec<Traced<'t>> {
        let StepStates { before, after, time, is_accepted, spawn_age } = states;
        let mut outputs = vec![(after.alive | !is_accepted).into()];
        let death = after.events.death;
        let seconds_after_death = death.occurs.select(death.seconds_to_end, 0.0);
        let remaining = time.remaining + (time.seconds - after.step);
        let end = death.or(self.create_state_event(after));
        let [collision_count, entry_count, exit_count] = before.event_counts;
        for kind in &self.consumers.event_kinds {
            let mut fields = self.create_event_fields(end, before);
            let recurring = |event: ParticleEvent<'t>, counter| EventFields {
                event: event.filter(event.seconds_to_end.ge(seconds_after_death)),
                counter,
                ..self.create_event_fields(event, before)
            };
            match kind {
                ParticleEventKind::Death => {
                    fields.event.occurs =
                        (!after.alive | after.is_expired()) & !before.is_expired();
                }
                ParticleEventKind::Collision => {
                    fields = recurring(after.events.collision.clear_if_absent(), collision_count)
                }
                ParticleEventKind::Enter => fields = recurring(after.events.entry, entry_count),
                ParticleEventKind::Exit => fields = recurring(after.events.exit, exit_count),
                ParticleEventKind::Life => {
                    let seconds = after.step - seconds_after_death;
                    fields.event = self.trace_path_segment(before, after, end, seconds);
                    fields.end_age += seconds;
                }
                _ => {
                    let Some(seconds_to_end) = spawn_age else { continue };
                    let event = ParticleEvent { seconds_to_end, ..self.create_state_event(before) };
                    let fields =
                        self.create_event_fields(self.event_to_world(before, event), before);
                    outputs.extend(
                        self.write_event_record(fields, &self.get_inherited_appearance(before)),
                    );
                    continue;
                }
            }
            fields.event.seconds_to_end += remaining;
            fields.event.occurs = fields.event.occurs & is_accepted;
            if *kind != ParticleEventKind::Life {
                fields.event = self.event_to_world(after, fields.event);
            }
            // A death reports the stored appearance, because the drawn one has usually faded out.
            let appearance = match kind {
                ParticleEventKind::Death => after.clone(),
                _ => self.get_inherited_appearance(after),
            };
            outputs.extend(self.write_event_record(fields, &appearance));
        }
        outputs
    }

    /// Traces the outputs of the manual trigger program: an event for each particle at the start of
    /// the step.
    pub(super) fn trace_manual_trigger(&self, p: &Particle<'t>) -> Vec<Traced<'t>> {
        let state = self
            .create_state_event(&Particle { forces: self.evaluate_forces(p).forces, ..p.clone() })
            .filter(!p.is_expired());
        let event = self
            .event_to_world(p, ParticleEvent { seconds_to_end: self.get_step_seconds(), ..state });
        [
            vec![p.alive.into()],
            self.write_event_record(
                self.create_event_fields(event, p),
                &self.get_inherited_appearance(p),
            ),
        ]
        .concat()
    }

    /// An unconditional event with the position and velocity of `p`.
    fn create_state_event(&self, p: &Particle<'t>) -> ParticleEvent<'t> {
        let apply_baked_path = self.apply_baked_path(p);
        ParticleEvent {
            occurs: self.tracer().boolean(true),
            position: apply_baked_path.position,
            velocity: apply_baked_path.apparent_velocity(),
            ..ParticleEvent::none(self.tracer())
        }
    }

    /// The record fields for `event`, with the age of `p` as the start and end age.
    fn create_event_fields(&self, event: ParticleEvent<'t>, p: &Particle<'t>) -> EventFields<'t> {
        let (age, counter) = match self.context.lifespan.get().splits_age {
            true => (p.split_age.fraction, p.split_age.whole),
            false => (p.age, self.tracer().constant(0.0)),
        };
        EventFields { event, start_age: age, end_age: age, counter }
    }

    /// Fits the parabola from `before` to `end` over `seconds`, encoded as a `life` event.
    fn trace_path_segment(
        &self,
        before: &Particle<'t>,
        after: &Particle<'t>,
        mut end: ParticleEvent<'t>,
        seconds: Float<'t>,
    ) -> ParticleEvent<'t> {
        let mut start = self.apply_baked_path(before).position + after.events.depenetration;
        let per_second = 1.0 / seconds.max(MIN_CURVED_STEP);
        if self.emitter.space == Space::Local {
            let start_transform = self.get_emitter_transform(&after.with_start_context());
            let end_transform = self.get_emitter_transform(after);
            let emitter_displacement =
                end_transform.point(end.position) - start_transform.point(end.position);
            start = start_transform.point(start);
            end.position = end_transform.point(end.position);
            end.velocity = end_transform.vector(end.velocity) + emitter_displacement * per_second;
        }
        let chord = end.position - start;
        // A parabola through a bounce would penetrate the surface.
        let bounces = after.events.collision.occurs
            & !after.events.death.occurs
            & seconds.ge(MIN_CURVED_STEP);
        let velocity = bounces.select_vector(chord * per_second, end.velocity);
        ParticleEvent {
            occurs: seconds.gt(0.0),
            position: end.position + after.anchor_offset,
            velocity,
            normal: (velocity * seconds - chord) * (2.0 * per_second * per_second),
            ..end
        }
    }

    /// Transforms `event` from simulation space to world space, with the pose at the time of the
    /// event.
    fn event_to_world(&self, p: &Particle<'t>, event: ParticleEvent<'t>) -> ParticleEvent<'t> {
        if self.emitter.space == Space::World {
            return ParticleEvent { position: event.position + p.anchor_offset, ..event };
        }
        let mut at_event = p.clone();
        self.set_time_before_end(&mut at_event, event.seconds_to_end);
        let transform = at_event.get_anchored_transform(Space::World);
        ParticleEvent {
            position: transform.to_space.point(event.position),
            velocity: transform.to_space.vector(event.velocity),
            normal: transform.transform_normal(event.normal),
            ..event
        }
    }

    /// Returns `p` with the color, size and rotation that sub-emitters inherit.
    fn get_inherited_appearance(&self, p: &Particle<'t>) -> Particle<'t> {
        if self.consumers.inherits_appearance { self.apply_draw_modules(p) } else { p.clone() }
    }

    fn write_event_record(
        &self,
        fields: EventFields<'t>,
        appearance: &Particle<'t>,
    ) -> Vec<Traced<'t>> {
        let EventFields { event, start_age, end_age, counter } = fields;
        let vectors = [event.position, event.velocity, appearance.color.rgb];
        let scalars = (vectors.into_iter().flat_map(Vec3::to_array))
            .chain([
                appearance.color.alpha,
                appearance.size,
                appearance.rotation,
                appearance.lifetime,
            ])
            .chain(event.normal.to_array())
            .chain([event.seconds_to_end, start_age, end_age, counter, event.speed]);
        let source = [self.tracer().uint(Input::Column(column::INSTANCE)), appearance.seed];
        let outputs: Vec<_> = (scalars.map(Traced::from))
            .chain(source.map(Traced::from))
            .chain([(!event.occurs).into()])
            .collect();
        debug_assert_eq!(outputs.len(), event_record::LEN);
        outputs
    }
}
