//! The modules of an emitter's stack. To add one, add a file here and a line to the list below.

use dyn_clone::DynClone;
use embra_kernel::{Float, Vec3};

pub use collision::Response;
pub use inherit_velocity::Inheritance;
pub use kill_volume::Side;
pub use noise::{FieldMode, Pattern};

use crate::settings::{Entry, Settings, members};
use crate::{Particle, Value, settings};

members! {
    Module, "module", ModuleEntry:
    gravity::Gravity,
    drag::Drag,
    force::Force,
    radial_force::RadialForce,
    velocity::Velocity,
    speed_limit::SpeedLimit,
    inherit_velocity::InheritVelocity,
    attractor::Attractor,
    vortex::Vortex,
    wind::Wind,
    noise::Noise,
    vector_field::VectorField,
    force_fields::ForceFields,
    homing::Homing,
    follow_path::FollowPath,
    collision::Collision,
    kill_volume::KillVolume,
    trigger::Trigger,
    color_over_life::ColorOverLife,
    size_over_life::SizeOverLife,
    spin::Spin,
    by_speed::BySpeed,
    script::Script,
}

/// A module: one stage of an emitter's stack that acts on every particle.
///
/// These methods run at compile time, several times each. They record the operations to apply to
/// every particle, and must record the same operations on each call.
pub trait Module: Settings + DynClone {
    /// The number of per-particle values that the module stores in [`Particle::state`].
    fn state(&self) -> usize {
        0
    }

    /// Whether the module can only reduce a particle's speed. Bounds analysis skips such a module.
    /// Any other module that assigns the velocity makes the effect's bounds infinite.
    fn only_reduces_speed(&self) -> bool {
        false
    }

    /// Modifies a particle at its spawn, after the emitter's keys and in emitter space.
    fn spawn(&self, _p: &mut Particle) {}

    /// Adds forces for a step. The particle's age and position are those of the midpoint of the
    /// step, and assigning the position has no effect.
    fn forces(&self, _p: &mut Particle) {}

    /// Modifies a particle after integration. The changes are stored.
    fn update(&self, _p: &mut Particle) {}

    /// Modifies a particle's appearance for one frame. The changes are not stored.
    fn draw(&self, _p: &mut Particle) {}
}

settings! {
    /// The keys that every module has.
    pub struct ModuleCommon as "module" {
        /// The name in tools. The name also seeds the module's random values. Without names,
        /// modules of one type are seeded by their order.
        name: String = "";
        /// Whether the module is active.
        enabled: bool = true;
    }
}

/// A module with its common keys.
pub type ModuleEntry = Entry<dyn Module, ModuleCommon>;

/// A linear falloff from 1 at a zero `offset` to 0 at `range`, a field of the current module.
fn falloff<'t>(p: &Particle<'t>, offset: Vec3<'t>, range: &Option<Value>) -> Float<'t> {
    let factor = p.optional(range).map(|range| (1.0 - offset.length() / range).clamp(0.0, 1.0));
    factor.unwrap_or(p.tracer().constant(1.0))
}
