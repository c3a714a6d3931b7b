use embra_kernel::{Bool, Float};

use super::Module;
use crate::particle::is_constant_zero;
use crate::solids::{ColliderEntry, ColliderSet, Contact, Plane, Surface, Trajectory};
use crate::{Particle, ParticleEvent, Space, Value, choice, limits, settings};

choice! {
    /// The response of a particle to a collision.
    pub enum Response {
        /// The particle bounces, and slides once it is too slow to bounce.
        Bounce as "bounce",
        /// The particle sticks to the collider and moves with it.
        Stick as "stick",
        /// The particle dies.
        Kill as "kill",
    }
}

settings! {
    /// Collides particles with colliders, at any speed. A particle inside a collider is moved to
    /// the surface.
    pub struct Collision as "collision" {
        /// The colliders. List all of them in one module, so that particles cannot tunnel through a
        /// corner.
        solids: Vec<ColliderEntry> = vec![Plane::new().into()], to limits::SOLIDS as f32;
        /// Whether the colliders are in emitter space or world space.
        space: Space = Space::World;
        /// The response to a collision.
        response: Response = Response::Bounce;
        /// The restitution: the fraction of the speed toward the surface that is kept in a bounce.
        bounce: Value = 0.5, from 0.0, to 1.0;
        /// The friction coefficient. At 1, a particle can rest on a slope of 45 degrees.
        friction: Value = 0.3, from 0.0;
        /// The fraction of the initial lifetime that each impact removes. Resting contact removes
        /// none.
        lifetime_loss: Value = 0.0, from 0.0, to 1.0;
        /// A particle dies if it leaves a contact slower than this speed.
        least_speed: Value = 0.0, unit "m/s", from 0.0;
        /// The collision radius, as a fraction of the particle's initial size.
        radius: Value = 0.0, from 0.0;
    }
}

/// The state index of the initial lifetime.
const INITIAL_LIFETIME: usize = 0;
/// The state index of the collider that the particle is stuck to: its index plus 1, or 0 for none.
const STUCK: usize = 1;
/// The state index of the [`TouchedColliders`] of the last step.
const TOUCHED: usize = 2;

/// The number of contacts resolved in one step, enough to slide into a corner of three surfaces.
const MAX_CONTACTS: usize = 3;
/// The approximate maximum seconds that a particle is held at the last contact, unless it would
/// move less than [`MAX_SKIPPED_DISTANCE`] meters.
const MAX_HOLD_SECONDS: f32 = 5e-4;
const MAX_SKIPPED_DISTANCE: f32 = 1e-3;

/// A set of up to [`MAX_CONTACTS`] colliders, packed as digits. Each digit is a collider's index
/// plus 1.
#[derive(Clone, Copy)]
struct TouchedColliders<'t> {
    digits: Float<'t>,
    digit_count: usize,
}

impl<'t> TouchedColliders<'t> {
    /// Greater than the maximum collider count, in which `physics` counts twice.
    const RADIX: f32 = 4.0 * limits::SOLIDS as f32;

    fn contains(self, collider_index: Float<'t>) -> Bool<'t> {
        let mut remainder = self.digits;
        let mut is_found = remainder.tracer().boolean(false);
        for _ in 0..self.digit_count {
            let higher = (remainder * (1.0 / Self::RADIX)).floor();
            is_found = is_found | (remainder - higher * Self::RADIX).equals(collider_index + 1.0);
            remainder = higher;
        }
        is_found
    }

    fn push(&mut self, occurs: Bool<'t>, collider_index: Float<'t>) {
        self.digits = self.digits * Self::RADIX + occurs.select(collider_index + 1.0, 0.0);
        self.digit_count += 1;
    }
}

impl Collision {
    /// Converts `contact` to an event in simulation space.
    fn create_event<'t>(
        &self,
        p: &Particle<'t>,
        contact: &Contact<'t>,
        occurs: Bool<'t>,
    ) -> ParticleEvent<'t> {
        let transform = p.get_anchored_transform(self.space);
        // A particle that stays at the contact must stay on the collider, and outside all other
        // colliders.
        let point = match self.response {
            Response::Bounce => contact.get_hit_point_at_end() + contact.correction,
            Response::Kill if self.solids.len() == 1 => {
                contact.get_hit_point_at_end() + contact.correction
            }
            _ => contact.get_hit_point_at_end(),
        };
        ParticleEvent {
            occurs,
            position: transform.from_space.point(point),
            velocity: transform.from_space.vector(contact.apparent_velocity()),
            normal: transform.reversed().transform_normal(contact.hit.normal),
            speed: contact.get_impact_speed() * p.size_scale_in(self.space).recip_or_zero(),
            seconds_to_end: contact.seconds_to_end,
        }
    }

    /// Reports `impact`, whose position is the particle's center, and applies `lifetime_loss`.
    fn report_collision<'t>(&self, p: &mut Particle<'t>, impact: ParticleEvent<'t>) {
        let radius = p.size * p.number(&self.radius) * p.unit_scale;
        p.report_impact(ParticleEvent {
            position: impact.position - impact.normal * radius,
            ..impact
        });
        let loss = *p.state(INITIAL_LIFETIME) * p.number(&self.lifetime_loss);
        if loss.as_constant() != Some(0.0) {
            p.lifetime -= impact.occurs.select(loss, 0.0);
            p.kill_at(impact.filter((p.age - impact.seconds_to_end).ge(p.lifetime)));
        }
    }

    /// Adds the depenetration of `contact` to the events of `p`, where `occurs` is true.
    fn record_depenetration<'t>(
        &self,
        p: &mut Particle<'t>,
        contact: &Contact<'t>,
        occurs: Bool<'t>,
    ) {
        let displacement =
            p.get_anchored_transform(self.space).from_space.vector(contact.depenetration());
        p.events.depenetration += occurs.select_vector(displacement, p.tracer().vector([0.0; 3]));
    }

    /// Bounces or slides from `contact` to the end of the step.
    fn bounce_off<'t>(
        &self,
        p: &mut Particle<'t>,
        colliders: &ColliderSet<'t>,
        mut contact: Contact<'t>,
    ) {
        let from_space = p.get_anchored_transform(self.space).from_space;
        let surface =
            Surface { bounce: p.number(&self.bounce), friction: p.number(&self.friction) };
        let min_speed = p.number(&self.least_speed);
        let contact_count = if colliders.allows_second_hit() { MAX_CONTACTS } else { 1 };
        let has_drift = !is_constant_zero(p.forces.drift);
        // Only drift or another collider can press a particle onto a surface, so other particles
        // need no contact history.
        let digit_count = if contact_count > 1 || has_drift { contact_count } else { 0 };
        let touched_before = TouchedColliders { digits: *p.state(TOUCHED), digit_count };
        let mut touched = TouchedColliders { digits: p.tracer().constant(0.0), digit_count: 0 };
        let touches = (contact.hit.occurs() & p.step().gt(0.0)).mark_unlikely();
        let mut occurs = touches;
        let mut last_trajectory: Option<Trajectory> = None;
        for index in 0..contact_count {
            if let Some(trajectory) = last_trajectory {
                contact = contact.find_next(trajectory, colliders);
                occurs = (occurs & contact.hit.occurs()).mark_unlikely();
            }
            let contact_event = self.create_event(p, &contact, occurs);
            self.record_depenetration(p, &contact, occurs);
            let collider_index = contact.hit.collider_index;
            let was_touching =
                touched_before.contains(collider_index) | touched.contains(collider_index);
            touched.push(occurs, collider_index);
            self.report_collision(p, contact_event.filter(contact.is_impact(was_touching)));
            let mut trajectory = contact.respond(surface);
            if min_speed.as_constant() != Some(0.0) {
                let speed = p.own_length(from_space.vector(trajectory.start_velocity));
                p.kill_at(contact_event.filter(speed.lt(min_speed)));
            }
            if index + 1 == MAX_CONTACTS {
                // Nothing is swept after this contact, so the particle is held there. Splitting the
                // step keeps the hold short.
                let skipped = trajectory.segment.to - contact.hit.point;
                let is_held_back =
                    skipped.dot(skipped).gt(MAX_SKIPPED_DISTANCE * MAX_SKIPPED_DISTANCE);
                let is_long = contact.seconds_to_end.gt(2.0 * MAX_HOLD_SECONDS);
                p.split_step(
                    occurs & is_held_back & is_long,
                    contact.seconds_to_end - MAX_HOLD_SECONDS,
                );
                trajectory.segment.to = contact.hit.point;
            }
            last_trajectory = Some(
                last_trajectory.map_or(trajectory, |previous| trajectory.select(occurs, previous)),
            );
        }
        if let Some(trajectory) = last_trajectory {
            p.position = touches.select_vector(from_space.point(trajectory.segment.to), p.position);
            p.velocity =
                touches.select_vector(from_space.vector(trajectory.end_velocity), p.velocity);
        }
        *p.state(TOUCHED) = p.step().gt(0.0).select(touched.digits, touched_before.digits);
    }

    fn stick<'t>(&self, p: &mut Particle<'t>, colliders: &ColliderSet<'t>, contact: &Contact<'t>) {
        let from_space = p.get_anchored_transform(self.space).from_space;
        let stuck = *p.state(STUCK);
        let is_stuck = stuck.gt(0.0);
        let sticks = (contact.hit.occurs() & !is_stuck & p.step().gt(0.0)).mark_unlikely();
        let impact = self.create_event(p, contact, sticks);
        self.report_collision(p, impact);
        self.record_depenetration(p, contact, sticks);
        let min_speed = p.number(&self.least_speed);
        p.kill_at(impact.filter(min_speed.gt(0.0)));

        let surface_displacement =
            colliders.surface_displacement(stuck - 1.0, colliders.get_particle_path(p).from);
        let stuck_position = p.start() + from_space.vector(surface_displacement);
        let after_hit = contact.hit.surface_displacement * contact.get_remaining_fraction();
        let landing_position = from_space.point(contact.get_hit_point_at_end() + after_hit);
        p.position = sticks.select_vector(
            landing_position,
            (is_stuck & p.step().gt(0.0)).select_vector(stuck_position, p.position),
        );
        p.velocity = (sticks | is_stuck).select_vector(p.tracer().vector([0.0; 3]), p.velocity);
        *p.state(STUCK) = sticks.select(contact.hit.collider_index + 1.0, stuck);
    }
}

impl Module for Collision {
    fn state(&self) -> usize {
        3
    }

    fn spawn(&self, p: &mut Particle) {
        *p.state(INITIAL_LIFETIME) = p.lifetime;
        p.contacts.radius = p.size * p.number(&self.radius);
    }

    fn forces(&self, p: &mut Particle) {
        let is_stuck = p.state(STUCK).gt(0.0);
        p.scale_displacement(is_stuck.select(0.0, 1.0));
    }

    fn update(&self, p: &mut Particle) {
        let colliders = ColliderSet::new(p, &self.solids, self.space);
        let radius = p.size * p.number(&self.radius) * p.size_scale_in(self.space);
        let contact = Contact::find_first(p, &colliders, self.space, radius);
        match self.response {
            Response::Bounce => self.bounce_off(p, &colliders, contact),
            Response::Stick => self.stick(p, &colliders, &contact),
            Response::Kill => {
                let touches = (contact.hit.occurs() & p.step().gt(0.0)).mark_unlikely();
                let impact = self.create_event(p, &contact, touches);
                self.report_collision(p, impact);
                p.kill_at(impact);
            }
        }
    }
}
