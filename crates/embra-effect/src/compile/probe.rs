//! Traces the rays that a particle casts into the game's physics scene.

use embra_kernel::{Input, Traced, Vec3};

use super::stack::ModuleStack;
use crate::layout::{row, uniform};
use crate::{Particle, Space};

/// The offset in meters of a ray's origin from a surface. A particle within this distance is in
/// contact.
const CONTACT_OFFSET: f32 = 2e-3;
/// The length in meters of the ray that tests for the supporting surface.
const SUPPORT_RAY_LENGTH: f32 = 0.05;

impl<'t> ModuleStack<'t> {
    /// Traces the outputs of the [`probe`](crate::layout::probe) program.
    ///
    /// The first ray runs from the last collision-free position to the predicted position, so that
    /// a surface is found even if the result arrives late. For a sliding particle this ray would
    /// always hit the floor, so the ray is projected along the floor, and a second ray tests that
    /// the floor is still there.
    pub(super) fn trace_probe(&self, p: &mut Particle<'t>) -> Vec<Traced<'t>> {
        let t = self.tracer();
        let transform = p.get_anchored_transform(Space::World);
        let with_forces = self.evaluate_forces(p);
        let [position, ray_origin] =
            [p.position, p.contacts.ray_origin].map(|point| transform.to_space.point(point));
        let [velocity, acceleration] =
            [with_forces.apparent_velocity(), with_forces.acceleration()]
                .map(|vector| transform.to_space.vector(vector));
        let radius = p.contacts.radius * p.size_scale_in(Space::World);

        let [(distance_a, normal_a), (distance_b, normal_b)] =
            p.contacts.planes.map(|(normal, offset)| (position.dot(normal) - offset, normal));
        let is_touching = distance_a.min(distance_b).lt(radius + CONTACT_OFFSET);
        let normal = distance_a.le(distance_b).select_vector(normal_a, normal_b);
        // In a corner, the supporting surface is the one that the acceleration points into.
        let touches_both = distance_a.max(distance_b).lt(radius + CONTACT_OFFSET);
        let normal = touches_both.select_vector(
            normal_a
                .dot(acceleration)
                .lt(normal_b.dot(acceleration))
                .select_vector(normal_a, normal_b),
            normal,
        );
        let offset = normal * is_touching.select(CONTACT_OFFSET, 0.0);

        let seconds = t.float(Input::Uniform(uniform::STEP)) * t.float(Input::Row(row::TIME_SCALE));
        let displacement = velocity * seconds + acceleration * (seconds * seconds * 0.5);
        let displacement =
            displacement - normal * is_touching.select(displacement.dot(normal).min(0.0), 0.0);
        let ray = displacement + displacement.normalize_or_zero() * (radius + 2.0 * CONTACT_OFFSET);
        let rays = [
            (ray_origin + offset, position + offset + ray, t.boolean(true)),
            (position + offset, position - normal * (radius + SUPPORT_RAY_LENGTH), is_touching),
        ];
        p.contacts.ray_origin = p.position;
        let anchor = p.anchored_to_world(t.vector([0.0; 3]));
        let fields = rays.into_iter().flat_map(|(from, to, is_cast)| {
            let coordinates = [from + anchor, to + anchor].into_iter().flat_map(Vec3::to_array);
            coordinates.map(Traced::from).chain([(!is_cast).into()])
        });
        fields.chain(anchor.to_array().map(Traced::from)).collect()
    }
}
