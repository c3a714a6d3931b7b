//! Reads the dictionary of a cast's inputs.

use embra::asset::Diagnostic;
use embra::cues::{Context, Label, Relation};
use embra::{Owner, ParamValue};
use godot::prelude::*;

use super::playback::uses_skin;
use crate::convert::to_linear_color;
use crate::runtime::Runtime;

const KEYS: [&str; 10] = [
    "target",
    "aim",
    "normal",
    "surface",
    "relation",
    "label",
    "tint",
    "seed",
    "projectile",
    "parameters",
];

/// The inputs of a cast, or the changes to them for one phase.
#[derive(Default)]
pub(super) struct CastInputs {
    pub(super) context: Context,
    pub(super) parameters: Vec<(String, ParamValue)>,
}

fn convert_input<T: FromGodot>(value: &Variant, expected_type: &str) -> Result<T, String> {
    value.try_to_relaxed().map_err(|_| format!("expected {expected_type}, got {value:?}"))
}

/// Returns the owner of the node in `value`.
pub(super) fn convert_owner(runtime: &mut Runtime, value: &Variant) -> Result<Owner, String> {
    let owner =
        runtime.get_or_add_owner(&convert_input(value, "a Node that has not been freed")?)?;
    // Any cue may play on the node.
    if runtime.effects.loaded_effects().any(|effect| uses_skin(effect)) {
        runtime.owners.request_skin(owner);
    }
    Ok(owner)
}

impl CastInputs {
    /// Returns `context` with the entries of `inputs` applied.
    pub(super) fn parse(
        runtime: &mut Runtime,
        context: Context,
        inputs: &VarDictionary,
    ) -> Result<Self, String> {
        let mut result = Self { context, parameters: Vec::new() };
        for (key, value) in inputs.iter_shared().filter(|(_, value)| !value.is_nil()) {
            let key = key.to_string();
            if !KEYS.contains(&key.as_str()) {
                return Err(Diagnostic::unknown("input", &key, KEYS).to_string());
            }
            result
                .apply_input(runtime, &key, &value)
                .map_err(|error| format!("the input `{key}`: {error}"))?;
        }
        Ok(result)
    }

    /// Applies the input `key`, which is one of [`KEYS`].
    fn apply_input(
        &mut self,
        runtime: &mut Runtime,
        key: &str,
        value: &Variant,
    ) -> Result<(), String> {
        let space = runtime.spaces.canvas_space;
        let context = &mut self.context;
        let convert_text = || convert_input::<String>(value, "a String");
        match key {
            "target" => context.target = Some(convert_owner(runtime, value)?),
            "projectile" => context.projectile = Some(convert_owner(runtime, value)?),
            "aim" => context.aim = Some(space.to_placement(value)?.pose.position),
            "normal" => {
                context.normal = Some(space.to_placement(value)?.pose.position.normalize_or_zero())
            }
            "surface" => context.surface = Some(Label::of(&convert_text()?)),
            "label" => context.label = Some(Label::of(&convert_text()?)),
            "tint" => context.tint = Some(to_linear_color(convert_input(value, "a Color")?)),
            "seed" => context.seed = Some(convert_input::<i64>(value, "an int")? as u32),
            "relation" => {
                let name = convert_text()?;
                let relation = Relation::ALL.iter().find(|relation| relation.as_str() == name);
                let names = Relation::ALL.iter().map(|relation| relation.as_str());
                context.relation =
                    Some(*relation.ok_or_else(|| {
                        Diagnostic::unknown("relation", &name, names).to_string()
                    })?);
            }
            _ => {
                for (name, value) in
                    convert_input::<AnyDictionary>(value, "a Dictionary")?.iter_shared()
                {
                    self.parameters.push((name.to_string(), space.to_param(&value)?));
                }
            }
        }
        Ok(())
    }

    /// Finds the sockets that the cues have just named, since a node may be freed before the next update.
    pub(super) fn find_sockets(runtime: &mut Runtime, owners: impl IntoIterator<Item = Owner>) {
        for owner in owners {
            runtime.owners.add_requested_sockets(&mut runtime.effects, &runtime.spaces, owner);
        }
    }
}
