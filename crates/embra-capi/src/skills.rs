//! Casting skills, triggering their phases, and playing cues.

use std::ffi::c_char;

use embra::Effects;
use embra::cues::Trigger;

use crate::boundary::{Result, Status, read_argument};
use crate::cast_inputs::{Cast, get_param_name, merge_contexts};
use crate::play::{create_cue_play, write_handles};
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Handle, Manager, Owner, Scope};

/// Begins `skill` with the inputs in `cast`: creates its scope, writes the id to `scope`, and plays
/// its `start` cues. Returns `INVALID` if the skill is unknown, and `STALE` if the owner that it
/// belongs to was removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_cast(
    manager: Manager,
    skill: *const c_char,
    cast: *const Cast,
    scope: *mut Scope,
) -> Status {
    with_effects(manager, |fx| {
        let output = read_argument!(get_output(scope));
        let cast = read_argument!(get_reference(cast));
        let mut builder = fx.cast(read_argument!(get_str(skill))).context(cast.to_context()?);
        for param in cast.get_params()? {
            builder = builder.set(get_param_name(param)?, param.get_value()?);
        }
        output.write(builder.try_start()?.into());
        Ok(())
    })
}

/// Plays the `execute` cues of the skill in `scope`. Returns `STALE` if the scope has ended.
#[unsafe(no_mangle)]
pub extern "C" fn embra_execute(manager: Manager, scope: Scope) -> Status {
    with_effects(manager, |fx| fx.execute(scope.to_key()).result())
}

fn create_trigger(
    fx: &mut Effects,
    scope: Scope,
    phase: *const c_char,
    cast: *const Cast,
) -> Result<Trigger<'_>> {
    let mut trigger = fx.trigger(scope.to_key(), read_argument!(get_str(phase)));
    if let Some(cast) = read_argument!(get_optional_reference(cast)) {
        let changes = cast.to_context()?;
        trigger = trigger.modify_context(|context| merge_contexts(context, changes));
        for param in cast.get_params()? {
            trigger = trigger.set(get_param_name(param)?, param.get_value()?);
        }
    }
    Ok(trigger)
}

/// Replaces `keys` with those of `targets`, and returns them.
fn convert_targets<'a>(targets: &[Owner], keys: &'a mut Vec<embra::Owner>) -> &'a [embra::Owner] {
    keys.clear();
    keys.extend(targets.iter().map(|target| target.to_key()));
    keys
}

/// Plays `phase` of the skill in `scope`, which stays open. `cast` may be null. Each input that it
/// sets replaces that of the skill, for this phase only. Returns `STALE` if the scope has ended,
/// and `INVALID` if no loaded skill has the phase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_trigger(
    manager: Manager,
    scope: Scope,
    phase: *const c_char,
    cast: *const Cast,
) -> Status {
    with_effects(manager, |fx| create_trigger(fx, scope, phase, cast)?.start().result())
}

/// Like `embra_trigger` with `scope`, `phase` and `cast`, but plays the phase once for each of
/// `count` `targets`, as for an area attack. Returns `STALE` if the scope has ended, and `INVALID`
/// if no loaded skill has the phase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_trigger_on_each(
    manager: Manager,
    scope: Scope,
    phase: *const c_char,
    cast: *const Cast,
    targets: *const Owner,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, targets: keys, .. }| {
        let targets = convert_targets(read_argument!(get_slice(targets, count)), keys);
        create_trigger(fx, scope, phase, cast)?.start_on_each(targets).result()
    })
}

/// Like `embra_trigger` with `scope`, `phase` and `cast`, but plays the phase once for each link of
/// a chain from the caster through `count` `targets`. In each later link, the cues of the caster
/// play on the previous target. Returns `STALE` if the scope has ended, and `INVALID` if no loaded
/// skill has the phase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_trigger_chain(
    manager: Manager,
    scope: Scope,
    phase: *const c_char,
    cast: *const Cast,
    targets: *const Owner,
    count: u32,
) -> Status {
    with_state(manager, |ManagerState { fx, targets: keys, .. }| {
        let targets = convert_targets(read_argument!(get_slice(targets, count)), keys);
        create_trigger(fx, scope, phase, cast)?.start_chain(targets).result()
    })
}

/// Plays `cue` outside any skill with the inputs in `cast`, and writes its handle to `handle`,
/// which may be null. To override the cue's settings, use `EmbraPlay.cue`. Returns `INVALID` if the
/// cue or a parameter is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_play_cue(
    manager: Manager,
    cue: *const c_char,
    cast: *const Cast,
    handle: *mut Handle,
) -> Status {
    with_effects(manager, |fx| {
        let results = std::iter::once_with(|| create_cue_play(fx, cue, cast)?.try_start());
        // SAFETY: the caller guarantees that `handle` is null or points to one handle.
        unsafe { write_handles(handle, 1, results) }
    })
}

/// Makes the projectile `handle`, from a `LAUNCHED` event, arrive now, as when it has hit a wall.
/// `cast` may be null. Each input that it sets, but for the parameters, applies to the impact cues,
/// whose default aim point is the projectile's position. Returns `STALE` if the projectile has
/// ended, and `INVALID` if the instance is not a projectile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_land_projectile(
    manager: Manager,
    handle: Handle,
    cast: *const Cast,
) -> Status {
    with_effects(manager, |fx| {
        let changes = read_argument!(get_optional_reference(cast)).map(|cast| cast.to_context());
        let changes = changes.transpose()?.unwrap_or_default();
        fx.land_projectile(handle.to_key(), |context| merge_contexts(context, changes)).result()
    })
}

/// Makes the later casts and cues of `owner` use `count` override `sets`, in place of any others. A
/// later set takes precedence. Returns `STALE` if the owner was removed, and `INVALID` if a set is
/// unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_override_sets(
    manager: Manager,
    owner: Owner,
    sets: *const *const c_char,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        fx.set_override_sets(owner.to_key(), &read_argument!(get_strings(sets, count))).result()
    })
}
