//! Orients the cross-sections of a cross or a tube. `ribbons/state.wgsl` does the same.

use embra_asset::material::Strip;
use glam::Vec3;

use super::Strips;
use crate::draw::Link;

/// Returns the part of `side` that is perpendicular to the unit vector `direction`, as a unit vector. If there is
/// no such part, the result is horizontal.
fn orthonormalize(side: Vec3, direction: Vec3) -> Vec3 {
    let perpendicular = side.reject_from_normalized(direction);
    let horizontal = Vec3::new(direction.z, 0.0, -direction.x);
    normalize_or(perpendicular, 1e-6, normalize_or(horizontal, 1e-6, Vec3::X))
}

fn normalize_or(vector: Vec3, min_length_squared: f32, fallback: Vec3) -> Vec3 {
    let length_squared = vector.length_squared();
    if length_squared > min_length_squared { vector / length_squared.sqrt() } else { fallback }
}

/// Rotates `side` by the least rotation that turns the unit vector `from` to `to`. `side` is perpendicular to `from`.
#[inline(never)]
fn transport_side(side: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    orthonormalize(side - (from + to) * (side.dot(to) / (1.0 + from.dot(to)).max(1e-3)), to)
}

impl Strips {
    /// Replaces the direction of each link of the last strip, which starts at `first_point`, with a packed frame.
    ///
    /// The side starts as `tail_side`, and is carried to the head without twist. `store_side` receives each point's
    /// index from the head, and the side of the segment from that point toward the head. The next frame starts
    /// from one of those, so a strip does not roll when its tail retracts.
    pub(super) fn pack_frames(
        &mut self,
        first_point: usize,
        settings: &Strip,
        tail_side: Vec3,
        store_side: &mut dyn FnMut(usize, Vec3),
    ) {
        let points = &self.sprites[first_point..];
        let get_direction = |index: usize, fallback| {
            let next_position = Vec3::from(points[index.saturating_sub(1)].position);
            normalize_or(next_position - Vec3::from(points[index].position), 1e-12, fallback)
        };
        let mut incoming =
            (1..points.len()).fold(Vec3::Y, |later, index| get_direction(index, later));
        let mut side = orthonormalize(tail_side, incoming);
        for (index, link) in self.links[first_point..].iter_mut().enumerate().rev() {
            let outgoing = get_direction(index, incoming);
            let tangent = normalize_or(incoming + outgoing, 1e-3, incoming);
            let mut point_side = link.direction.into();
            if settings.has_transported_frames() {
                point_side = transport_side(side, incoming, tangent);
                side = transport_side(point_side, tangent, outgoing);
                store_side(index, side);
            }
            link.direction = Link::pack_frame(-tangent, point_side);
            incoming = outgoing;
        }
    }
}
