//! The steps that nodes and the singleton share to start an instance.

use embra::{Effect, EffectId, Handle, Owner};
use godot::prelude::*;

use crate::resources::EmbraEffect;
use crate::runtime::Runtime;

pub(super) fn uses_skin(effect: &Effect) -> bool {
    effect.emitters().iter().any(|emitter| emitter.requirements.skin.is_some())
}

/// Loads `effect`, and returns its id. Returns `None` if it has an error, which has been logged.
pub(super) fn find_loaded_id(runtime: &mut Runtime, effect: &Gd<EmbraEffect>) -> Option<EffectId> {
    let id =
        runtime.assets.find_effect_id(&mut runtime.effects, effect.bind().get_asset_path()?)?;
    runtime.effects.effect(id).map(|_| id)
}

/// Returns the owner of `node`, with the socket `socket`.
pub(super) fn prepare_socket(
    runtime: &mut Runtime,
    node: &Gd<Node>,
    socket: &str,
) -> Result<Owner, String> {
    let owner = runtime.get_or_add_owner(node)?;
    let result = runtime.owners.add_socket(&mut runtime.effects, &runtime.spaces, owner, socket);
    result.map_err(|diagnostic| format!("in {}: {diagnostic}", node.get_path()))?;
    Ok(owner)
}

/// Makes `owner` follow its skeleton if the effect `id` emits from one.
pub(super) fn prepare_skin(runtime: &mut Runtime, owner: Owner, id: EffectId) {
    if runtime.effects.effect(id).is_some_and(|effect| uses_skin(effect)) {
        runtime.owners.request_skin(owner);
    }
}

/// Sets the parameter `name` of the instance to `value`.
pub(super) fn set_parameter(
    runtime: &mut Runtime,
    handle: Handle,
    name: &str,
    value: &Variant,
) -> Result<(), String> {
    let value = runtime
        .spaces
        .canvas_space
        .to_param(value)
        .map_err(|error| format!("`{name}`: {error}"))?;
    runtime.effects.set(handle, name, value);
    Ok(())
}
