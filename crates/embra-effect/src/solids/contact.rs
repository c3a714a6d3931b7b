//! The response of a particle to one contact with a collider.
//!
//! Vectors are in the anchored form of the colliders' space. No computation depends on the step
//! length, so a particle has the same impacts at any frame rate.

use embra_kernel::{Bool, Float, Vec3};

use super::{ColliderSet, Hit, Segment};
use crate::layout::MAX_STEP_SECONDS;
use crate::{Particle, Space};

/// The penetration depth in meters at which a particle hits a collider again within one step.
const PENETRATION_TOLERANCE: f32 = 1e-4;

/// The motion of a particle from the start of the step, or from a contact, to the end of the step.
#[derive(Clone, Copy)]
pub(crate) struct Trajectory<'t> {
    pub(crate) segment: Segment<'t>,
    seconds: Float<'t>,
    /// The particle's velocity at the start of the trajectory, without drift.
    pub(crate) start_velocity: Vec3<'t>,
    pub(crate) end_velocity: Vec3<'t>,
    /// The normal of the surface that the particle slides on, or zero.
    support: Vec3<'t>,
    /// The displacement of the supporting surface over the full step.
    support_displacement: Vec3<'t>,
}

impl<'t> Trajectory<'t> {
    /// Returns `self` where `condition` is true, and `other` elsewhere.
    pub(crate) fn select(self, condition: Bool<'t>, other: Self) -> Self {
        Self {
            segment: Segment {
                to: condition.select_vector(self.segment.to, other.segment.to),
                ..self.segment
            },
            end_velocity: condition.select_vector(self.end_velocity, other.end_velocity),
            ..self
        }
    }
}

/// The restitution and friction coefficients of a surface.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'t> {
    pub(crate) bounce: Float<'t>,
    pub(crate) friction: Float<'t>,
}

/// The influences on a particle's motion other than its velocity.
#[derive(Clone, Copy)]
struct Environment<'t> {
    acceleration: Vec3<'t>,
    drag: Float<'t>,
    drift: Vec3<'t>,
    displacement_scale: Float<'t>,
    /// The reciprocal of the step length.
    step_rate: Float<'t>,
    space_displacement: Vec3<'t>,
}

/// A vector constrained to the line where two surfaces meet.
struct Crease<'t> {
    is_blocked: Bool<'t>,
    /// The projection of the vector onto the line.
    vector: Vec3<'t>,
}

/// The first contact along a trajectory.
pub(crate) struct Contact<'t> {
    pub(crate) hit: Hit<'t>,
    trajectory: Trajectory<'t>,
    environment: Environment<'t>,
    /// Seconds from the contact to the end of the step.
    pub(crate) seconds_to_end: Float<'t>,
    /// The offset along the surface from the hit on the straight segment to the contact on the
    /// curved path.
    pub(crate) correction: Vec3<'t>,
    /// The particle's velocity at the contact, without drift.
    velocity: Vec3<'t>,
    surface_velocity: Vec3<'t>,
    /// The distance from the start of the trajectory to the surface.
    start_height: Float<'t>,
}

impl<'t> Contact<'t> {
    /// Finds the first contact in the step of `p`, which is a sphere of `radius`.
    pub(crate) fn find_first(
        p: &Particle<'t>,
        colliders: &ColliderSet<'t>,
        space: Space,
        radius: Float<'t>,
    ) -> Self {
        let to_space = p.get_anchored_transform(space).to_space;
        let trajectory = Trajectory {
            segment: Segment { radius, ..colliders.get_particle_path(p) },
            seconds: p.step(),
            start_velocity: to_space.vector(p.start_velocity()),
            end_velocity: to_space.vector(p.velocity),
            support: p.tracer().vector([0.0; 3]),
            support_displacement: p.tracer().vector([0.0; 3]),
        };
        let environment = Environment {
            acceleration: to_space.vector(p.acceleration()),
            drag: p.forces.drag,
            drift: to_space.vector(p.forces.drift),
            displacement_scale: p.forces.displacement_scale,
            step_rate: p.step().recip_or_zero(),
            space_displacement: colliders.space_displacement,
        };
        Self::new(colliders.sweep_nearby(&trajectory.segment), trajectory, environment)
    }

    /// Finds the contact along `trajectory`, which starts at this contact.
    pub(crate) fn find_next(
        &self,
        trajectory: Trajectory<'t>,
        colliders: &ColliderSet<'t>,
    ) -> Self {
        let mut next =
            Self::new(colliders.sweep(&trajectory.segment), trajectory, self.environment);
        // Depenetration can lift the particle off the supporting surface.
        let is_lifted =
            next.depenetration().dot(trajectory.support).gt(10.0 * PENETRATION_TOLERANCE);
        next.trajectory.support = trajectory.support * is_lifted.select(0.0, 1.0);
        next
    }

    /// Finds the contact on the curved path of `trajectory`, given the `hit` of its straight segment.
    fn new(hit: Hit<'t>, trajectory: Trajectory<'t>, environment: Environment<'t>) -> Self {
        let chord = trajectory.segment.to - trajectory.segment.from;
        let collider_displacement = hit.surface_displacement + environment.space_displacement;
        let normal_displacement =
            (chord - collider_displacement * trajectory.segment.remaining_at_from).dot(hit.normal);
        // The path is the parabola `from + chord s + sag (s² - s)`. Its height above the tangent
        // plane is `start_height + slope s + curvature s²`, whose first root is the contact.
        let sag = (trajectory.end_velocity - trajectory.start_velocity)
            * (trajectory.seconds * environment.displacement_scale * 0.5);
        let curvature = sag.dot(hit.normal);
        let slope = normal_displacement - curvature;
        let start_height = (-normal_displacement * hit.fraction).max(0.0);
        let root = (slope * slope - curvature * start_height * 4.0).sqrt();
        let fraction = (start_height * 2.0 / (root - slope).max(1e-30)).min(1.0);
        // `get_hit_point_at_end` adds the motion of the simulation's space.
        let simulation_chord =
            chord - environment.space_displacement * trajectory.segment.remaining_at_from;
        Self {
            hit,
            trajectory,
            environment,
            seconds_to_end: trajectory.seconds * (1.0 - fraction),
            correction: simulation_chord * (fraction - hit.fraction)
                + sag * (fraction * fraction - fraction),
            velocity: trajectory.start_velocity.lerp(trajectory.end_velocity, fraction),
            surface_velocity: hit.surface_displacement * environment.step_rate,
            start_height,
        }
    }

    /// The fraction of the step that remains at the hit.
    pub(crate) fn get_remaining_fraction(&self) -> Float<'t> {
        self.trajectory.segment.remaining_at_from * (1.0 - self.hit.fraction)
    }

    /// The position of the hit point at the end of the step, if the point is at rest in simulation
    /// space.
    pub(crate) fn get_hit_point_at_end(&self) -> Vec3<'t> {
        self.hit.point + self.environment.space_displacement * self.get_remaining_fraction()
    }

    /// The displacement from the start of the trajectory to the surface, if the particle starts
    /// inside the collider. Otherwise zero.
    pub(crate) fn depenetration(&self) -> Vec3<'t> {
        (self.hit.point - self.trajectory.segment.from) * self.hit.fraction.le(0.0).select(1.0, 0.0)
    }

    /// The particle's velocity at the contact, including drift and the displacement scale.
    pub(crate) fn apparent_velocity(&self) -> Vec3<'t> {
        (self.velocity + self.environment.drift) * self.environment.displacement_scale
    }

    /// The closing speed of the particle and the surface.
    pub(crate) fn get_impact_speed(&self) -> Float<'t> {
        (self.surface_velocity - self.apparent_velocity()).dot(self.hit.normal)
    }

    /// The closing speed without drift. Only this part of the velocity bounces.
    fn get_rebound_closing_speed(&self) -> Float<'t> {
        (self.surface_velocity - self.velocity).dot(self.hit.normal)
    }

    /// The speed below which a contact is resting. A faster rebound lasts at least as long as any
    /// step.
    fn get_resting_speed(&self) -> Float<'t> {
        self.environment.acceleration.length() * (MAX_STEP_SECONDS * 0.5) + 1e-3
    }

    /// Whether the contact is an impact rather than resting. A particle that `was_touching` this
    /// collider and has not separated has no new impact, even if drift or another collider presses
    /// it onto the surface.
    pub(crate) fn is_impact(&self, was_touching: Bool<'t>) -> Bool<'t> {
        // A concave collider can hit the particle with a different part of its surface.
        let meets_other_surface =
            !self.hit.is_convex & self.get_rebound_closing_speed().gt(self.get_resting_speed());
        let is_new = !was_touching
            | self.start_height.gt(10.0 * PENETRATION_TOLERANCE)
            | meets_other_surface;
        is_new & self.get_impact_speed().gt(self.get_resting_speed())
    }

    /// Computes the trajectory for the rest of the step, in which the particle rebounds or slides.
    pub(crate) fn respond(&self, surface: Surface<'t>) -> Trajectory<'t> {
        let Environment { drift, displacement_scale, .. } = self.environment;
        let normal = self.hit.normal;
        let closing_speed = self.get_rebound_closing_speed().max(0.0);
        let rebounds = (closing_speed * surface.bounce)
            .max(-self.get_rebound_closing_speed())
            .gt(self.get_resting_speed());

        // Coulomb friction. A sliding particle also receives the normal impulse of the rest of the
        // step.
        let incoming = rebounds.select_vector(self.velocity, self.get_unconstrained_end_velocity())
            - self.surface_velocity;
        let normal_speed = incoming.dot(normal);
        let impulse = normal_speed.min(0.0) * (-1.0 - rebounds.select(surface.bounce, 0.0));
        let tangent_velocity = incoming - normal * normal_speed;
        let normal_velocity = normal * (normal_speed + impulse);
        let crease = self.find_crease(
            normal_velocity + tangent_velocity,
            self.environment.step_rate,
            !rebounds,
        );
        let tangent_velocity = crease.is_blocked.select_vector(crease.vector, tangent_velocity);
        let normal_velocity = crease.is_blocked.select_vector(normal * 0.0, normal_velocity);
        // In a crease, both surfaces press on the particle.
        let support = self.trajectory.support;
        let both_impulses =
            (tangent_velocity - incoming).dot(support + normal) / (1.0 + support.dot(normal));
        let impulse = crease.is_blocked.select(both_impulses.max(0.0), impulse);
        let loss_per_impulse = surface.friction / tangent_velocity.length().max(1e-12);
        let loss = (loss_per_impulse * impulse).min(1.0);
        let outgoing = normal_velocity + tangent_velocity * (1.0 - loss) + self.surface_velocity;

        let landing_velocity = self.velocity + normal * closing_speed
            - tangent_velocity * (loss_per_impulse * closing_speed).min(loss);
        let start_velocity = rebounds.select_vector(outgoing, landing_velocity);
        let end_velocity = rebounds.select_vector(self.integrate_velocity(outgoing), outgoing);

        let remaining = self.get_remaining_fraction();
        let surface_displacement = self.hit.surface_displacement * remaining;
        // A rebound that would end within the step does not lift the particle.
        let lift = normal
            * normal_speed.lt(0.0).select(closing_speed - self.get_rebound_closing_speed(), 0.0);
        let free_displacement = ((start_velocity - lift + end_velocity) * 0.5 + drift)
            * (displacement_scale * self.seconds_to_end);
        let relative = self.correction + free_displacement - surface_displacement;
        let relative = relative - normal * relative.dot(normal).min(0.0);
        let crease = self.find_crease(relative, remaining, !rebounds);
        let relative = crease.is_blocked.select_vector(crease.vector, relative);
        let segment = Segment {
            from: self.hit.point,
            to: self.get_hit_point_at_end() + relative + surface_displacement,
            remaining_at_from: remaining,
            tolerance: PENETRATION_TOLERANCE,
            ..self.trajectory.segment
        };
        let support = normal * rebounds.select(0.0, 1.0);
        Trajectory {
            segment,
            seconds: self.seconds_to_end,
            start_velocity,
            end_velocity,
            support,
            support_displacement: self.hit.surface_displacement,
        }
    }

    /// Integrates `velocity` from the contact to the end of the step, ignoring colliders.
    fn integrate_velocity(&self, velocity: Vec3<'t>) -> Vec3<'t> {
        let Environment { acceleration, drag, .. } = self.environment;
        velocity
            + (acceleration - velocity * drag)
                * (self.seconds_to_end * (drag * self.seconds_to_end).mean_decay())
    }

    /// The velocity at the end of the step if this contact did not constrain the particle.
    fn get_unconstrained_end_velocity(&self) -> Vec3<'t> {
        let is_first = self.trajectory.segment.tolerance == 0.0;
        if is_first { self.trajectory.end_velocity } else { self.integrate_velocity(self.velocity) }
    }

    /// Tests whether a particle that `is_sliding` along `vector` would penetrate the previous
    /// supporting surface. `vector` is relative to the current surface. `scale` converts a
    /// displacement over the step to the unit of `vector`.
    fn find_crease(&self, vector: Vec3<'t>, scale: Float<'t>, is_sliding: Bool<'t>) -> Crease<'t> {
        let support = self.trajectory.support;
        let direction = support.cross(self.hit.normal);
        let length_squared = direction.dot(direction);
        let support_rise = (self.trajectory.support_displacement - self.hit.surface_displacement)
            .dot(support)
            * scale;
        // The crease moves along the current surface. The lower bound keeps a closing wedge from
        // ejecting the particle.
        let shift = self.hit.normal.cross(direction) * (support_rise / length_squared.max(0.01));
        Crease {
            is_blocked: is_sliding & vector.dot(support).lt(support_rise) & length_squared.gt(1e-6),
            vector: direction * (direction.dot(vector) / length_squared.max(1e-6)) + shift,
        }
    }
}
