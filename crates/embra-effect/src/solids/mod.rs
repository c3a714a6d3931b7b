//! Colliders, which files list under `solids`. To add one, add a file here and a line to the list
//! below.

mod collider_set;
mod contact;
mod marching;

pub use collider_set::{ColliderSet, Hit, Segment};
pub(crate) use contact::{Contact, Surface, Trajectory};
use dyn_clone::DynClone;
use embra_kernel::{Bool, Float, Vec3};

use crate::settings::{Entry, Settings, members};
use crate::{Particle, VectorValue, settings};

members! {
    Solid, "solid", ColliderEntry:
    plane::Plane,
    sphere::Sphere,
    cuboid::Cuboid,
    capsule::Capsule,
    height_field::HeightField,
    distance_field::DistanceField,
    physics::Physics,
    depth::Depth,
}

/// The result of [`Solid::sweep`] when nothing is hit.
pub const NO_HIT: f32 = 2.0;

/// Enlarges the bounds in [`Solid::may_hit`] to cover rounding errors.
const BOUNDS_FACTOR: f32 = 1.01;

/// A collider centered on the origin.
pub trait Solid: Settings + DynClone {
    /// Sweeps a point from `from` by `displacement` against the collider, inflated by `margin`.
    /// Returns the fraction of `displacement` at the hit: 0 if `from` is inside, and above 1, such
    /// as [`NO_HIT`], if there is no hit.
    fn sweep<'t>(
        &self,
        p: &Particle<'t>,
        from: Vec3<'t>,
        displacement: Vec3<'t>,
        margin: Float<'t>,
    ) -> Float<'t>;

    /// A cheap test that is true wherever [`sweep`](Self::sweep) with the same arguments finds a hit. The CPU
    /// skips the sweep where the test is false.
    fn may_hit<'t>(
        &self,
        p: &Particle<'t>,
        _from: Vec3<'t>,
        _displacement: Vec3<'t>,
        _margin: Float<'t>,
    ) -> Bool<'t> {
        p.tracer().boolean(true)
    }

    /// Returns the signed distance from `point` to the surface, positive outside, and the surface
    /// normal.
    fn signed_distance<'t>(&self, p: &Particle<'t>, point: Vec3<'t>) -> (Float<'t>, Vec3<'t>);

    /// Whether the collider is convex, so that a straight path cannot hit it again after a bounce.
    fn is_convex(&self) -> bool {
        true
    }

    /// Whether the collider drags particles along when it moves tangentially to its surface.
    fn carries_particles(&self) -> bool {
        true
    }
}

settings! {
    /// The keys that every collider has. Colliders are listed under `solids`.
    pub struct ColliderTransform as "solid" {
        /// The position of the collider's center.
        offset: VectorValue = [0.0; 3], unit "m";
        /// The rotation about Z, then X, then Y.
        orientation: VectorValue = [0.0; 3], unit "degrees";
    }
}

/// A collider with its transform.
pub type ColliderEntry = Entry<dyn Solid, ColliderTransform>;

/// [`Solid::sweep`] for a sphere centered on the origin.
pub(crate) fn sweep_sphere<'t>(
    from: Vec3<'t>,
    displacement: Vec3<'t>,
    radius: Float<'t>,
) -> Float<'t> {
    // Starting from the closest approach preserves precision for a small, distant sphere.
    let length_squared = displacement.dot(displacement).max(1e-30);
    let closest_fraction = -from.dot(displacement) / length_squared;
    let closest_point = from + displacement * closest_fraction;
    let half_chord_squared = radius * radius - closest_point.dot(closest_point);
    let fraction = (closest_fraction - (half_chord_squared / length_squared).sqrt()).max(0.0);
    from.dot(from).lt(radius * radius).select(
        0.0,
        (half_chord_squared.gt(0.0) & closest_fraction.gt(0.0)).select(fraction, NO_HIT),
    )
}

/// [`Solid::may_hit`] for a collider within `radius` of the origin.
fn may_hit_sphere<'t>(from: Vec3<'t>, displacement: Vec3<'t>, radius: Float<'t>) -> Bool<'t> {
    // A hit requires |from| <= radius + |displacement|, and (a + b)² <= 1.25 a² + 5 b². The factors are
    // rounded up to cover rounding errors.
    from.dot(from).le(displacement.dot(displacement) * 5.1 + radius * radius * 1.26)
}

/// [`Solid::signed_distance`] for a sphere centered on the origin.
fn sphere_signed_distance<'t>(point: Vec3<'t>, radius: Float<'t>) -> (Float<'t>, Vec3<'t>) {
    // The center has no nearest surface point, so the offset selects +X.
    let point = Vec3 { x: point.x + 1e-12, ..point };
    (point.length() - radius, point.normalize_or_zero())
}
