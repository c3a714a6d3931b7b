//! Scopes, and changes to a running skill.

use crate::boundary::{Status, read_argument, write_array};
use crate::cast_inputs::{Cast, get_param_name};
use crate::property_types::PropertyValue;
use crate::state::{ManagerState, check_condition, with_effects, with_state};
use crate::types::{Handle, Manager, Scope};

/// Creates a scope, and writes its id to `scope`. The instances that are played in the scope end
/// with it. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_begin_scope(manager: Manager, scope: *mut Scope) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(scope)).write(fx.begin_scope().into());
        Ok(())
    })
}

/// Returns whether `scope` has not ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_scope_open(manager: Manager, scope: Scope) -> bool {
    check_condition(manager, &|fx| fx.is_open(scope.to_key()))
}

/// Gets the `count` `handles` of the live instances of `scope`. The array is valid until the next call of
/// this function. Returns `OK`, with no handles if the scope has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_scope_instances(
    manager: Manager,
    scope: Scope,
    handles: *mut *const Handle,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            handles,
            count,
            outputs.members.fill(fx.members(scope.to_key()), |handle, _| handle.into())
        )
    })
}

/// Ends `scope` and its instances, and plays the `end` cues of its skill. Returns `STALE` if the
/// scope has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_end_scope(manager: Manager, scope: Scope) -> Status {
    with_effects(manager, |fx| fx.end_scope(scope.to_key()).result())
}

/// Ends `scope` as interrupted, and plays the `cancel` cues of its skill, but no `end` cue and no cue
/// that is still delayed. Returns `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_cancel_scope(manager: Manager, scope: Scope) -> Status {
    with_effects(manager, |fx| fx.cancel_scope(scope.to_key()).result())
}

/// Changes the target and the aim point of the skill in `scope` to those of `cast`, whose other
/// fields are ignored. Returns `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_retarget(
    manager: Manager,
    scope: Scope,
    cast: *const Cast,
) -> Status {
    with_effects(manager, |fx| {
        let context = read_argument!(get_reference(cast)).to_context()?;
        fx.retarget(scope.to_key(), context.target, context.aim).result()
    })
}

/// Writes to `cast` the current inputs of the skill in `scope`, without the parameters. Returns
/// `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_scope_cast(
    manager: Manager,
    scope: Scope,
    cast: *mut Cast,
) -> Status {
    with_effects(manager, |fx| {
        let context = fx.get_scope_context(scope.to_key()).ok_or(embra::StaleHandle::Scope)?;
        read_argument!(get_output(cast)).write(Cast::from_context(context));
        Ok(())
    })
}

/// Replaces the inputs of the skill in `scope` with `cast`, which usually comes from
/// `embra_get_scope_cast`. Its caster, key and parameters are ignored. Cues that are playing take a
/// new tint or mask, and beams and homing projectiles turn to a new target or aim point. Returns
/// `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_scope_cast(
    manager: Manager,
    scope: Scope,
    cast: *const Cast,
) -> Status {
    with_effects(manager, |fx| {
        let context = read_argument!(get_reference(cast)).to_context()?;
        fx.modify_scope_context(scope.to_key(), |current| embra::cues::Context {
            caster: current.caster,
            key: current.key,
            ..context
        })
        .result()
    })
}

/// Sets `param` on each cue of the skill in `scope` whose effect has that parameter, and on its
/// later cues. Returns `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_scope_param(
    manager: Manager,
    scope: Scope,
    param: *const PropertyValue,
) -> Status {
    with_effects(manager, |fx| {
        let param = read_argument!(get_reference(param));
        fx.set_scope_param(scope.to_key(), get_param_name(param)?, param.get_value()?).result()
    })
}

/// Pauses the current and later instances of `scope` if `is_paused`, and otherwise resumes them.
/// Unscaled instances continue, and the pause ends with the scope. Returns `STALE` if the scope has
/// ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_pause_scope(manager: Manager, scope: Scope, is_paused: bool) -> Status {
    with_effects(manager, |fx| {
        let scope = scope.to_key();
        if is_paused { fx.pause_scope(scope) } else { fx.resume_scope(scope) }.result()
    })
}

/// Multiplies the time of the current and later instances of `scope` by `scale`, until the scope
/// ends. Returns `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_set_scope_time_scale(manager: Manager, scope: Scope, scale: f32) -> Status {
    with_effects(manager, |fx| fx.set_scope_time_scale(scope.to_key(), scale).result())
}
