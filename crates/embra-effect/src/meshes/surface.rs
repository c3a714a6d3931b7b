//! The geometry that a generator returns, and the constructions that generators share.

use glam::{Vec2, Vec3};

use super::MeshCommon;
use crate::Curve;

/// The number of segments in each direction of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    /// Along U.
    pub u: u32,
    /// Along V.
    pub v: u32,
}

/// A vertex of a [`Surface`].
#[derive(Clone, Copy, Debug)]
pub struct SurfaceVertex {
    /// The position.
    pub position: Vec3,
    /// The texture coordinates, from 0 to 1, which also select the vertex color.
    pub uv: Vec2,
}

/// Triangles without normals or colors.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// The vertices. Those at one position share a normal.
    pub vertices: Vec<SurfaceVertex>,
    /// The vertex indices of each triangle, counterclockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Whether each triangle is shaded flat.
    pub is_flat: bool,
}

/// One point of a surface's grid.
#[derive(Clone, Copy)]
pub(super) struct GridPoint {
    pub(super) column: usize,
    pub(super) row: usize,
    pub(super) uv: Vec2,
}

/// The position and the orientation of a cross-section on a center line.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) position: Vec3,
    /// The cross-section's X axis. Its cross product with the direction of U is `up`.
    pub(super) side: Vec3,
    pub(super) up: Vec3,
}

/// Yields `segment_count + 1` evenly spaced numbers from 0 to 1.
pub(super) fn iter_fractions(segment_count: u32) -> impl Iterator<Item = f32> + Clone {
    (0..=segment_count).map(move |index| index as f32 / segment_count as f32)
}

/// Returns the values of `curve` at [`iter_fractions`], none below 0.
pub(super) fn sample_evenly(curve: &Curve, segment_count: u32) -> Vec<f32> {
    curve.values_at(iter_fractions(segment_count)).into_iter().map(|value| value.max(0.0)).collect()
}

/// Returns the horizontal direction `degrees` counterclockwise from -Z, seen from above.
pub(super) fn get_heading(degrees: f32) -> Vec3 {
    // Whole turns are removed first, so that both ends of a closed surface have the same bits.
    let direction = Vec2::from_angle(degrees.rem_euclid(360.0).to_radians());
    Vec3::new(-direction.y, 0.0, -direction.x)
}

/// Returns the number of segments with which an arc of `degrees` looks round.
pub(super) fn count_arc_segments(degrees: f32) -> u32 {
    const DEGREES_PER_SEGMENT: f32 = 5.0;
    (degrees.abs() / DEGREES_PER_SEGMENT).ceil().clamp(16.0, 512.0) as u32
}

impl Surface {
    /// Returns a grid whose front is the side from which U runs to the right and V down.
    pub(super) fn from_grid(
        resolution: Resolution,
        get_position: impl Fn(GridPoint) -> Vec3,
    ) -> Self {
        let mut surface = Self::default();
        for (row, v) in iter_fractions(resolution.v).enumerate() {
            for (column, u) in iter_fractions(resolution.u).enumerate() {
                let uv = Vec2::new(u, v);
                let current = surface.vertices.len() as u32;
                let below = current + resolution.u + 1;
                surface.vertices.push(SurfaceVertex {
                    position: get_position(GridPoint { column, row, uv }),
                    uv,
                });
                if u < 1.0 && v < 1.0 {
                    surface
                        .triangles
                        .extend([[current, below, current + 1], [current + 1, below, below + 1]]);
                }
            }
        }
        surface
    }

    /// Sweeps a profile through `degrees` about Y, centered on -Z. `get_profile` returns the radius and the height for
    /// each of V's fractions, given the number of segments along V.
    pub(super) fn revolve(
        common: &MeshCommon,
        degrees: f32,
        default_row_count: u32,
        get_profile: impl FnOnce(u32) -> Vec<Vec2>,
    ) -> Self {
        let resolution = common.resolve_resolution(Resolution {
            u: count_arc_segments(degrees),
            v: default_row_count,
        });
        let profile = get_profile(resolution.v);
        Self::from_grid(resolution, |GridPoint { row, uv, .. }| {
            let twist = Vec2::from_angle((common.twist * (1.0 - uv.y)).to_radians());
            let heading = get_heading(degrees * (uv.x - 0.5));
            let twisted = twist.rotate(Vec2::new(heading.z, heading.x)) * profile[row].x;
            Vec3::new(twisted.y, profile[row].y, twisted.x)
        })
    }

    /// Sweeps a cross-section along `frames`, of which there is one for each of U's fractions. `get_offset` returns a
    /// point of the cross-section, which is then turned towards `up` by `tilt_degrees` and by the twist.
    pub(super) fn sweep(
        common: &MeshCommon,
        resolution: Resolution,
        frames: &[Frame],
        tilt_degrees: f32,
        get_offset: impl Fn(GridPoint) -> Vec2,
    ) -> Self {
        Self::from_grid(resolution, |point| {
            let degrees = (tilt_degrees + common.twist * point.uv.x).rem_euclid(360.0);
            let offset = Vec2::from_angle(degrees.to_radians()).rotate(get_offset(point));
            let Frame { position, side, up } = frames[point.column];
            position + side * offset.x + up * offset.y
        })
    }
}

impl Frame {
    /// Returns the frame of a center line that circles Y counterclockwise, whose side points outward.
    pub(super) fn on_circle(degrees: f32, radius: f32, height: f32) -> Self {
        let side = get_heading(degrees);
        Self { position: side * radius + Vec3::Y * height, side, up: Vec3::Y }
    }
}
