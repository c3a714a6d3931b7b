use embra_kernel::Float;

use super::{Shape, ShapeSample};
use crate::{Particle, Path, settings};

settings! {
    /// A spline through points. Particles move along the spline.
    pub struct Spline as "spline" {
        /// The control points. The spline is closed if the last point equals the first.
        points: Path = [[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0]], unit "m";
        /// Whether corners are rounded.
        smooth: bool = true;
    }
}

impl Shape for Spline {
    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let sample_path = self.points.create_sampler(self.smooth);
        let chord =
            sample_path((fraction + 1e-3).min(1.0)) - sample_path((fraction - 1e-3).max(0.0));
        ShapeSample { position: sample_path(fraction), direction: p.direction(chord) }
    }
}
