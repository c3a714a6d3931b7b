//! The motion of a projectile.

use glam::Vec3;

use super::compiled::{CompiledProjectile, ProjectilePath};

/// The default height of an arc's apex, as a fraction of the distance to the destination.
const DEFAULT_ARC_RATIO: f32 = 0.25;

/// A projectile in flight. It moves along a baseline towards `destination`, and its arc is a vertical offset
/// from that baseline.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flight {
    /// Whether `destination` stays as it was at the launch. Otherwise the caller updates it.
    pub(crate) is_fixed: bool,
    pub(crate) destination: Vec3,
    baseline_position: Vec3,
    arc_height: f32,
    /// The fraction of the flight that is complete.
    progress: f32,
    /// The projectile's age at `baseline_position`.
    age: f64,
}

impl Flight {
    pub(crate) fn new(projectile: &CompiledProjectile, start: Vec3, destination: Vec3) -> Self {
        let default_height = match projectile.path {
            ProjectilePath::Arc => start.distance(destination) * DEFAULT_ARC_RATIO,
            ProjectilePath::Straight | ProjectilePath::Homing => 0.0,
        };
        let arc_height = projectile.arc_height.unwrap_or(default_height);
        let is_fixed = projectile.path != ProjectilePath::Homing;
        Self {
            is_fixed,
            destination,
            baseline_position: start,
            arc_height,
            progress: 0.0,
            age: 0.0,
        }
    }

    /// Returns the seconds until the arrival, if the destination does not move.
    pub(crate) fn get_remaining_seconds(&self, projectile: &CompiledProjectile) -> f64 {
        match projectile.flight_seconds {
            Some(seconds) => (f64::from(seconds) - self.age).max(0.0),
            None => (self.baseline_position.distance(self.destination) / projectile.speed).into(),
        }
    }

    /// Moves the projectile until `age`. Returns the age at which it arrived, if it did.
    pub(crate) fn advance(&mut self, projectile: &CompiledProjectile, age: f64) -> Option<f64> {
        let step_seconds = (age - self.age).max(0.0);
        let remaining_seconds = self.get_remaining_seconds(projectile);
        let has_arrived = step_seconds >= remaining_seconds;
        let fraction = if has_arrived { 1.0 } else { (step_seconds / remaining_seconds) as f32 };
        self.baseline_position = self.baseline_position.lerp(self.destination, fraction);
        self.progress += (1.0 - self.progress) * fraction;
        self.age += step_seconds.min(remaining_seconds);
        has_arrived.then_some(self.age)
    }

    pub(crate) fn get_position(&self) -> Vec3 {
        let height = 4.0 * self.arc_height * self.progress * (1.0 - self.progress);
        self.baseline_position + Vec3::Y * height
    }

    /// Returns the direction of motion, or `None` at the destination.
    pub(crate) fn get_direction(&self) -> Option<Vec3> {
        let baseline = self.destination - self.baseline_position;
        // Both terms are derivatives by the remaining fraction of the flight.
        let climb = 4.0 * self.arc_height * (1.0 - 2.0 * self.progress) * (1.0 - self.progress);
        (baseline + Vec3::Y * climb).try_normalize()
    }

    pub(crate) fn translate(&mut self, translation: Vec3) {
        self.destination += translation;
        self.baseline_position += translation;
    }
}
