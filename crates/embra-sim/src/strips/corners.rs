//! Rounds the corners of a ribbon that are too tight for its width.
//!
//! Where a path's radius is below the ribbon's half width `h`, the inner edge crosses itself. In a
//! ribbon with such a corner, each point moves to the mean of the path within an arc length `L` on both sides.
//! That turns a corner of angle `a` into a parabola with a minimum radius of
//! `L cos²(a/2) / sin(a/2)`, and leaves straight parts unchanged. With `L = 2h`, the radius is at
//! least `h` up to 103°, and no point moves further than `h`. `ribbons.wgsl` does the same.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::draw::Sprite;

/// The half width over the path's radius at which rounding starts.
pub(super) const MIN_TIGHTNESS: f32 = 0.7;
/// The half width over the radius at which `L` reaches `2h`.
const MAX_TIGHTNESS: f32 = 1.2;
/// The maximum number of points on each side that a mean covers.
const MAX_WINDOW_POINTS: usize = 64;

/// A point of the path before rounding.
#[derive(Clone, Copy)]
struct PathNode {
    /// Relative to the first point.
    position: DVec3,
    /// The arc length from the first point.
    distance: f64,
    /// The integral of `position` over that length.
    integral: DVec3,
}

/// Scratch memory for one ribbon at a time.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(super) struct CornerRounder {
    nodes: Vec<PathNode>,
}

impl CornerRounder {
    /// Reserves capacity for `point_count` points, so that the first tight corner allocates nothing.
    #[inline]
    pub(super) fn reserve_points(&mut self, point_count: usize) {
        self.nodes.clear();
        self.nodes.reserve(point_count);
    }

    /// Moves the `points` near tight corners. A point's half width is its size times `radius_scale`.
    pub(super) fn round_corners(&mut self, points: &mut [Sprite], radius_scale: f32) {
        let origin = Vec3::from(points[0].position).as_dvec3();
        self.measure_path(points, origin);
        // One strength for all points, since a window that varies quickly would introduce new kinks.
        let strength = self.measure_strength(points, radius_scale);
        if strength <= 0.0 {
            return;
        }
        let nodes = &self.nodes[..];
        let mut window_start = PathCursor::default();
        let mut window_end = PathCursor::default();
        for (index, point) in points.iter_mut().enumerate() {
            let distance = nodes[index].distance;
            let first = index.saturating_sub(MAX_WINDOW_POINTS);
            let last = (index + MAX_WINDOW_POINTS).min(nodes.len() - 1);
            let available_length =
                (distance - nodes[first].distance).min(nodes[last].distance - distance);
            let window =
                fit_window(strength * f64::from(2.0 * point.size * radius_scale), available_length);
            if available_length > 0.0 && window > 1e-6 {
                let sum = window_end.integrate_to(nodes, index..last, distance + window)
                    - window_start.integrate_to(nodes, first..index, distance - window);
                point.position = (origin + sum / (2.0 * window)).as_vec3().into();
            }
        }
    }

    fn measure_path(&mut self, points: &[Sprite], origin: DVec3) {
        let mut previous_position = DVec3::ZERO;
        let mut distance = 0.0;
        let mut integral = DVec3::ZERO;
        self.nodes.clear();
        for point in points {
            let position = Vec3::from(point.position).as_dvec3() - origin;
            let segment_length = position.distance(previous_position);
            distance += segment_length;
            integral += (position + previous_position) * (0.5 * segment_length);
            previous_position = position;
            self.nodes.push(PathNode { position, distance, integral });
        }
    }

    /// Returns the `L` that the tightest corner needs, as a fraction of `2h`. The value rises from 0 as
    /// a corner moves away from an end of the path, so that the shape changes continuously.
    fn measure_strength(&self, points: &[Sprite], radius_scale: f32) -> f64 {
        let length = self.nodes[self.nodes.len() - 1].distance;
        let mut incoming_direction = DVec3::ZERO;
        let mut incoming_length = 0.0;
        let mut strength = 0.0_f64;
        for ((node, next), point) in self.nodes.iter().zip(&self.nodes[1..]).zip(points) {
            let segment_length = next.distance - node.distance;
            if segment_length > 1e-6 {
                let direction = (next.position - node.position) / segment_length;
                let half_width = f64::from(point.size * radius_scale).max(1e-9);
                let curvature = 2.0 * direction.distance(incoming_direction)
                    / (segment_length + incoming_length);
                let required_strength = (half_width * curvature - f64::from(MIN_TIGHTNESS))
                    / f64::from(MAX_TIGHTNESS - MIN_TIGHTNESS);
                let distance_to_end = node.distance.min(length - node.distance);
                strength = strength.max(required_strength.min(distance_to_end / half_width));
                incoming_direction = direction;
                incoming_length = segment_length;
            }
        }
        strength.min(1.0)
    }
}

/// Reduces `window` smoothly to at most `available_length`.
fn fit_window(window: f64, available_length: f64) -> f64 {
    if available_length < 2.0 * window {
        available_length * (1.0 - available_length / (4.0 * window))
    } else {
        window
    }
}

/// One end of the window, which moves little from one point to the next.
#[derive(Default)]
struct PathCursor {
    /// The index of the first node of the segment that the last search found.
    segment: usize,
}

impl PathCursor {
    /// Returns the integral of the position up to the arc length `distance`, which lies within `segments`.
    #[inline]
    fn integrate_to(&mut self, nodes: &[PathNode], segments: Range<usize>, distance: f64) -> DVec3 {
        let mut segment = self.segment.min(segments.end - 1).max(segments.start);
        while segment + 1 < segments.end && nodes[segment + 1].distance < distance {
            segment += 1;
        }
        while segment > segments.start && nodes[segment].distance >= distance {
            segment -= 1;
        }
        self.segment = segment;
        let start = &nodes[segment];
        let end = &nodes[segment + 1];
        let distance_in_segment = distance - start.distance;
        let fraction = distance_in_segment / (end.distance - start.distance).max(1e-12);
        start.integral
            + (start.position + (end.position - start.position) * (0.5 * fraction))
                * distance_in_segment
    }
}
