//! Global state: the time scale, the origin and force fields.

use crate::boundary::{Status, read_argument};
use crate::state::with_effects;
use crate::types::{Field, Manager, Vec3};

/// A spherical field that accelerates particles with a `force_fields` module. The strength falls to
/// 0 at `range`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ForceField {
    /// The center.
    pub position: Vec3,
    /// The radius, which may be infinite.
    pub range: f32,
    /// A directional acceleration.
    pub push: Vec3,
    /// The attraction: the acceleration towards the center.
    pub pull: f32,
    /// The vortex axis. Its length is the acceleration around the axis.
    pub swirl: Vec3,
    /// The rate at which particle velocities approach `wind`.
    pub drag: f32,
    /// The air velocity inside the field.
    pub wind: Vec3,
    /// The field affects the modules whose `layers` share a bit with this mask.
    pub layers: u16,
}

impl From<ForceField> for embra::ForceField {
    fn from(field: ForceField) -> Self {
        Self {
            position: field.position.into(),
            range: field.range,
            push: field.push.into(),
            pull: field.pull,
            swirl: field.swirl.into(),
            drag: field.drag,
            wind: field.wind.into(),
            layers: field.layers,
        }
    }
}

/// Sets the global time `scale`, which multiplies the time of every instance that is not
/// `unscaled`. Returns `INVALID` if it is negative.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_time_scale(manager: Manager, scale: f32) -> Status {
    with_effects(manager, |fx| fx.set_time_scale(scale).result())
}

/// Rebases world coordinates so that `new_origin` becomes the origin, for large worlds. The
/// rendered image does not change. Returns `INVALID` if the point is not finite.
#[unsafe(no_mangle)]
pub extern "C" fn embra_shift_origin(manager: Manager, new_origin: Vec3) -> Status {
    with_effects(manager, |fx| fx.shift_origin(new_origin).result())
}

/// Adds a force field with `settings`, and writes its id to `field`. Returns `INVALID` if a value
/// is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_add_force_field(
    manager: Manager,
    settings: *const ForceField,
    field: *mut Field,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(field))
            .write(fx.add_force_field((*read_argument!(get_reference(settings))).into())?.into());
        Ok(())
    })
}

/// Replaces the settings of `field` with `settings`. Returns `STALE` if the field was removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_force_field(
    manager: Manager,
    field: Field,
    settings: *const ForceField,
) -> Status {
    with_effects(manager, |fx| {
        fx.set_force_field(field.to_key(), (*read_argument!(get_reference(settings))).into())
            .result()
    })
}

/// Removes the force field `field`. Returns `STALE` if it was already removed.
#[unsafe(no_mangle)]
pub extern "C" fn embra_remove_force_field(manager: Manager, field: Field) -> Status {
    with_effects(manager, |fx| fx.remove_force_field(field.to_key()).result())
}

/// Writes the global time scale to `scale`. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_time_scale(manager: Manager, scale: *mut f32) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(scale)).write(fx.get_time_scale());
        Ok(())
    })
}
