use glam::{Vec2, Vec3};

use super::surface::{Frame, iter_fractions, sample_evenly};
use super::{MeshCommon, MeshGenerator, Resolution, Surface};
use crate::values::Profile;
use crate::{Diagnostic, Path, settings};

settings! {
    /// An open tube along a spline, as for a vine or a tentacle. U runs along it, and V around it.
    pub struct Tube as "tube" {
        /// The points that the spline passes through. It is closed if the last point equals the first.
        points: Path = [[0.0; 3], [0.0, 1.0, 0.0]], unit "m";
        /// The radius.
        radius: f32 = 0.1, unit "m", from 0.0, to 1e6;
        /// Multiplies the radius along U.
        radius_along: Profile = Profile::default(), from 0.0, to 100.0;
    }
}

/// Returns a frame at each of `positions`, each turned as little as possible from the previous one. On a closed
/// line, the last frame equals the first.
fn create_frames(positions: &[Vec3], is_closed: bool) -> Vec<Frame> {
    let last_index = positions.len() - 1;
    let mut frames: Vec<Frame> = Vec::new();
    for (index, &position) in positions.iter().enumerate() {
        let is_seam = is_closed && (index == 0 || index == last_index);
        let [before, after] = match is_seam {
            true => [last_index - 1, 1],
            false => [index.saturating_sub(1), last_index.min(index + 1)],
        };
        let tangent = (positions[after] - positions[before]).normalize_or(Vec3::Y);
        let side = frames
            .last()
            .and_then(|previous| previous.side.reject_from_normalized(tangent).try_normalize());
        let side = side.unwrap_or_else(|| tangent.any_orthonormal_vector());
        frames.push(Frame { position, side, up: side.cross(tangent) });
    }
    if is_closed {
        // A line that leaves its plane returns turned, so that turn is undone evenly along it.
        let first = frames[0];
        let last = frames[last_index];
        let mismatch = libm::atan2f(first.side.dot(last.up), first.side.dot(last.side));
        for (frame, fraction) in frames.iter_mut().zip(iter_fractions(last_index as u32)) {
            let Vec2 { x: cosine, y: sine } = Vec2::from_angle(mismatch * fraction);
            let Frame { side, up, .. } = *frame;
            frame.side = side * cosine + up * sine;
            frame.up = up * cosine - side * sine;
        }
        frames[last_index] = first;
    }
    frames
}

impl MeshGenerator for Tube {
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic> {
        let points = &self.points.0;
        if points.iter().all(|point| Some(point) == points.first()) {
            let diagnostic = Diagnostic::new("a tube needs two different points");
            return Err(diagnostic.help("add a point").with_parent_key("points"));
        }
        let default = Resolution { u: (16 * points.len() as u32).min(512), v: 16 };
        let resolution = common.resolve_resolution(default);
        let positions = self.points.sample_positions(iter_fractions(resolution.u));
        let frames = create_frames(&positions, points.first() == points.last());
        let factors = sample_evenly(&self.radius_along.0, resolution.u);
        Ok(Surface::sweep(common, resolution, &frames, 0.0, |point| {
            let direction = Vec2::from_angle(-std::f32::consts::TAU * point.uv.y.fract());
            direction * self.radius * factors[point.column]
        }))
    }
}
