use embra_kernel::{Float, Vec3};

use super::{Shape, ShapeSample, with_upward_direction};
use crate::{Particle, VectorValue, settings};

settings! {
    /// Evenly spaced points centered on the origin, ordered along X, then Z, then Y. Particles move
    /// upward.
    pub struct Grid as "grid" {
        /// The number of points along each axis, rounded.
        count: VectorValue = [4.0, 1.0, 4.0], from 1.0, to 128.0;
        /// The distance between adjacent points.
        spacing: VectorValue = [0.25; 3], unit "m";
    }
}

impl Shape for Grid {
    fn get_point_count<'t>(&self, p: &Particle<'t>) -> Float<'t> {
        let Vec3 { x, y, z } = p.vector(&self.count).map(|count| (count + 0.5).floor());
        x * y * z
    }

    fn sample<'t>(&self, p: &Particle<'t>, fraction: Float<'t>) -> ShapeSample<'t> {
        let count = p.vector(&self.count).map(|count| (count + 0.5).floor());
        let mut remainder = fraction;
        let [y, z, x] = [count.y, count.z, count.x].map(|count| {
            let cell = (remainder * count).floor().clamp(0.0, count - 1.0);
            remainder = remainder * count - cell;
            cell - (count - 1.0) * 0.5
        });
        with_upward_direction(Vec3::new(x, y, z) * p.vector(&self.spacing))
    }
}
