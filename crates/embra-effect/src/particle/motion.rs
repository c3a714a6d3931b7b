//! Forces, and the integration of a particle over a step.

use embra_kernel::{Float, Tracer, Vec3};

use super::Particle;

/// Below this speed in m/s, a particle is at rest and keeps its previous heading.
const REST_SPEED: f32 = 1e-4;

/// Whether every component of `vector` is the constant 0.
pub(crate) fn is_constant_zero(vector: Vec3) -> bool {
    vector.to_array().iter().all(|component| component.as_constant() == Some(0.0))
}

/// The sum of the [`forces`](crate::modules::Module::forces) of all modules.
#[derive(Clone, Copy)]
pub(crate) struct Forces<'t> {
    pub(crate) acceleration: Vec3<'t>,
    pub(crate) drift: Vec3<'t>,
    pub(crate) drag: Float<'t>,
    pub(crate) displacement_scale: Float<'t>,
}

impl<'t> Forces<'t> {
    pub(crate) fn none(t: &'t Tracer) -> Self {
        let zero = t.vector([0.0; 3]);
        Self { acceleration: zero, drift: zero, drag: zero.x, displacement_scale: t.constant(1.0) }
    }

    pub(crate) fn iter_scalars(self) -> impl Iterator<Item = Float<'t>> {
        let vectors = [self.acceleration, self.drift].into_iter().flat_map(Vec3::to_array);
        vectors.chain([self.drag, self.displacement_scale])
    }
}

/// Call the methods that modify forces from [`forces`](crate::modules::Module::forces).
impl<'t> Particle<'t> {
    /// The duration of this step in seconds. A particle's first step starts at its spawn.
    pub fn step(&self) -> Float<'t> {
        self.step
    }

    /// The position at the start of the step.
    pub fn start(&self) -> Vec3<'t> {
        self.start
    }

    /// The acceleration of this step.
    pub fn acceleration(&self) -> Vec3<'t> {
        self.forces.acceleration
    }

    /// Adds `acceleration` to the acceleration of this step.
    pub fn accelerate(&mut self, acceleration: Vec3<'t>) {
        self.forces.acceleration += acceleration;
    }

    /// Adds `per_second` to the linear drag coefficient of this step.
    pub fn add_drag(&mut self, per_second: Float<'t>) {
        self.forces.drag += per_second;
    }

    /// Adds drag with the coefficient `per_second` toward the `velocity` of a medium, such as air.
    pub fn add_flow(&mut self, velocity: Vec3<'t>, per_second: Float<'t>) {
        self.accelerate(velocity * per_second);
        self.add_drag(per_second);
    }

    /// Adds `velocity` to the drift, which displaces the particle in this step without changing its
    /// velocity.
    pub fn add_drift(&mut self, velocity: Vec3<'t>) {
        self.forces.drift += velocity;
    }

    /// Multiplies the displacement of this step by `factor`.
    pub fn scale_displacement(&mut self, factor: Float<'t>) {
        self.forces.displacement_scale *= factor;
    }

    /// The rate of change of the position: the velocity plus drift, times the displacement scale.
    pub fn apparent_velocity(&self) -> Vec3<'t> {
        (self.velocity + self.forces.drift) * self.forces.displacement_scale
    }

    /// The position after a few `seconds`, which may be negative, to second order.
    pub(crate) fn extrapolate_position(&self, seconds: Float<'t>) -> Vec3<'t> {
        let Forces { acceleration, drag, displacement_scale, .. } = self.forces;
        let apparent_acceleration = (acceleration - self.velocity * drag) * displacement_scale;
        self.position
            + (self.apparent_velocity() + apparent_acceleration * (seconds * 0.5)) * seconds
    }

    /// The apparent velocity, or the last nonzero apparent velocity if the particle is at rest.
    pub(crate) fn get_latest_heading(&self) -> Vec3<'t> {
        let velocity = self.apparent_velocity();
        if is_constant_zero(self.heading) {
            return velocity;
        }
        velocity.dot(velocity).gt(REST_SPEED * REST_SPEED).select_vector(velocity, self.heading)
    }

    /// The length of the simulation-space `vector`, divided by the effect's scale.
    pub fn own_length(&self, vector: Vec3<'t>) -> Float<'t> {
        vector.length() * self.unit_scale.recip_or_zero()
    }

    /// Integrates the position and velocity over the step. The result is exact for constant forces.
    pub(crate) fn integrate(&mut self) {
        let Forces { acceleration, drift, drag, displacement_scale } = self.forces;
        // v' = a - kv gives v(t) = v e^-kt + a t φ₁(kt), and x(t) = x + v t φ₁(kt) + a t² φ₂(kt).
        let decay = drag * self.step;
        let velocity_gain = self.step * decay.mean_decay();
        let acceleration_gain = self.step * self.step * decay.mean_decay_integral();
        // Drag alone would decay a velocity to subnormal numbers, which are slow.
        let subnormal_guard = if drag.as_constant() == Some(0.0) { 0.0 } else { 1e-15 };
        self.position = self.start
            + self.velocity * (velocity_gain * displacement_scale)
            + acceleration * (acceleration_gain * displacement_scale)
            + drift * (self.step * displacement_scale);
        self.velocity = self.velocity * (-decay).exp()
            + acceleration.map(|axis| axis + subnormal_guard) * velocity_gain;
    }
}
