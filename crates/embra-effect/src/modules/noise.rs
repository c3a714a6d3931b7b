use embra_kernel::Vec3;

use super::Module;
use crate::vector_noise::{sample_curl_noise, sample_vector_noise};
use crate::{Particle, Space, Value, VectorValue, choice, settings};

choice! {
    /// The pattern of a [`Noise`].
    pub enum Pattern {
        /// Divergence-free curl noise, in which particles stay evenly distributed.
        Curl as "curl",
        /// Independent noise along each axis.
        Plain as "plain",
    }
}

choice! {
    /// How a field acts on particles.
    pub enum FieldMode {
        /// The field is a drift velocity, which particles do not keep.
        Velocity as "velocity",
        /// The field is an acceleration.
        Force as "force",
    }
}

impl FieldMode {
    pub(super) fn apply<'t>(self, p: &mut Particle<'t>, field: Vec3<'t>) {
        match self {
            Self::Velocity => p.add_drift(field),
            Self::Force => p.accelerate(field),
        }
    }
}

settings! {
    /// Turbulence: a smooth random field that moves particles.
    pub struct Noise as "noise" {
        /// The typical magnitude of the field, in m/s or m/s² depending on `acts_as`.
        strength: Value = 1.0;
        /// Multiplies `strength` along each axis.
        axes: VectorValue = [1.0; 3];
        /// The spatial frequency of the noise.
        frequency: Value = 1.0, unit "1/m", from 0.0;
        /// The scroll rate of the pattern, in noise cells per second. The rate is rounded to
        /// sixteenths.
        scroll: VectorValue = [0.0, 0.5, 0.0], unit "1/s";
        /// The number of octaves. Each has twice the frequency of the previous one.
        octaves: i64 = 1, from 1.0, to 6.0;
        /// The ratio of each octave's strength to that of the previous octave.
        roughness: Value = 0.5, from 0.0, to 1.0;
        /// `curl` keeps particles evenly distributed. `plain` is cheaper, and forms clumps.
        pattern: Pattern = Pattern::Curl;
        /// Whether the field is a velocity or an acceleration.
        acts_as: FieldMode = FieldMode::Velocity;
        /// Whether the field moves with the emitter or is fixed in the world.
        space: Space = Space::Local;
    }
}

/// The scroll rate of the pattern that moves particles along `axis`.
///
/// A pattern that scrolls along the axis on which it acts transports particles, as a wave does. To
/// avoid that, the component of `rate` along `axis` is moved to the next axis.
fn transverse_rate(rate: Vec3<'_>, axis: usize) -> Vec3<'_> {
    let mut components = rate.to_array();
    let next = (axis + 1) % 3;
    components[next] += components[axis].abs() * components[next].lt(0.0).select(-1.0, 1.0);
    components[axis] = rate.x.tracer().constant(0.0);
    components.into()
}

impl Module for Noise {
    fn forces(&self, p: &mut Particle) {
        let mut point = p.position_in(self.space) * p.number(&self.frequency);
        if self.space == Space::Local {
            // A random offset gives each instance a different pattern.
            point += Vec3::from(
                ["x", "y", "z"].map(|axis| p.to_instance_level().random(axis, 0.0, 64.0)),
            );
        }
        let rate = p.vector(&self.scroll);
        let rates = match self.pattern {
            Pattern::Curl => [rate; 3],
            Pattern::Plain => [0, 1, 2].map(|axis| transverse_rate(rate, axis)),
        };
        let mut points =
            rates.map(|rate| point - rate.map(|component| p.get_scroll_offset(component)));
        let mut field = p.tracer().vector([0.0; 3]);
        let mut weight = p.number(&self.strength);
        for octave in 0..self.octaves {
            let salt = p.salt(&octave.to_string());
            let layer = match self.pattern {
                Pattern::Curl => sample_curl_noise(points[0], salt),
                Pattern::Plain => sample_vector_noise(points, salt),
            };
            field += layer * weight;
            points = points.map(|point| point * 2.0);
            weight *= p.number(&self.roughness);
        }
        self.acts_as.apply(p, p.vector_from(self.space, field * p.vector(&self.axes)));
    }
}
