//! Getting and setting the parameters and other properties of an instance.

use std::ffi::c_char;

use crate::boundary::{Status, create_argument_error, merge_results, read_argument};
use crate::instance_status::check_alive;
use crate::property_types::{create_width_error, parse_property, parse_value};
use crate::state::with_effects;
use crate::types::{Handle, Manager};

/// Sets `property`, an `EmbraProperty`, of each of `count` `handles`. `name` is read only for a
/// parameter. `numbers` has `width` floats for each instance: 1 for a scalar, 3 for a vector or 4
/// for a linear color. Returns `STALE` if any instance has ended, and `INVALID` for an unknown name
/// or a wrong type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set(
    manager: Manager,
    handles: *const Handle,
    count: u32,
    property: u32,
    name: *const c_char,
    numbers: *const f32,
    width: u32,
) -> Status {
    with_effects(manager, |fx| {
        if !matches!(width, 1 | 3 | 4) {
            return Err(create_width_error(width as usize));
        }
        let property = parse_property(property, name)?;
        let float_count = count.saturating_mul(width);
        let pairs = read_argument!(get_slice(handles, count))
            .iter()
            .zip(read_argument!(get_slice(numbers, float_count)).chunks(width as usize));
        merge_results(pairs.map(|(handle, numbers)| {
            fx.set(handle.to_key(), property, parse_value(numbers)?).result()
        }))
    })
}

/// Interpolates `property`, an `EmbraProperty`, of the instance `handle` linearly over `seconds`,
/// to the value in the `width` floats of `numbers`. `name` is read only for a parameter. Returns
/// `STALE` if the instance has ended, and `INVALID` for an unknown name or a wrong type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_tween(
    manager: Manager,
    handle: Handle,
    property: u32,
    name: *const c_char,
    numbers: *const f32,
    width: u32,
    seconds: f32,
) -> Status {
    with_effects(manager, |fx| {
        fx.tween(
            handle.to_key(),
            parse_property(property, name)?,
            parse_value(read_argument!(get_slice(numbers, width)))?,
            seconds,
        )
        .result()
    })
}

/// Copies `property`, an `EmbraProperty`, of the instance `handle` to `numbers`. `name` is read
/// only for a parameter. Returns `STALE` if the instance has ended, and `INVALID` unless the
/// property has a value of exactly `width` components.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get(
    manager: Manager,
    handle: Handle,
    property: u32,
    name: *const c_char,
    numbers: *mut f32,
    width: u32,
) -> Status {
    with_effects(manager, |fx| {
        check_alive(fx, handle)?;
        let value = fx.get(handle.to_key(), parse_property(property, name)?).ok_or_else(|| {
            create_argument_error(
                "the property has no value: the limit is not set, or the effect has no parameter with this `name` or is not loaded",
            )
        })?;
        let output = read_argument!(get_output_slice(numbers, width));
        if output.len() != value.components().len() {
            return Err(create_argument_error(format!(
                "`numbers` must have exactly {} elements, got {}",
                value.components().len(),
                output.len()
            )));
        }
        output.write_copy_of_slice(value.components());
        Ok(())
    })
}
