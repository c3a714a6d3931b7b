//! Casts skills.

use embra::cues::{Context, Relation};
use embra::{Color, ParamValue};
use wasm_bindgen::prelude::*;

use crate::instances::check_outcome;
use crate::runtime::{PendingValue, Runtime};
use crate::values::{key_from_bits, key_to_bits, to_js_error, value_from_components};

#[wasm_bindgen]
extern "C" {
    /// The plain values of a cast's options.
    #[wasm_bindgen(typescript_type = "CastLabels")]
    pub type CastLabels;

    #[wasm_bindgen(method, getter)]
    fn surface(this: &CastLabels) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn relation(this: &CastLabels) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn label(this: &CastLabels) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = seed)]
    fn cast_seed(this: &CastLabels) -> Option<u32>;
    #[wasm_bindgen(method, getter, js_name = mask)]
    fn cast_mask(this: &CastLabels) -> Option<u32>;
}

#[wasm_bindgen(typescript_custom_section)]
const CAST_LABELS: &str = "export interface CastLabels {
    /** The surface that was hit, which selects variants. */
    surface?: string;
    /** The relation of the caster to the player, which selects variants. */
    relation?: 'own' | 'ally' | 'enemy' | 'neutral';
    /** A condition that the game defines, which selects variants. */
    label?: string;
    /** Determines the seed of each cue, and the choice among weighted variants. */
    seed?: number;
    /** A camera shows the cues if this shares a bit with its `layers.mask`. */
    mask?: number;
}";

fn parse_relation(name: String) -> Result<Relation, JsError> {
    let relation = Relation::ALL.iter().find(|relation| relation.as_str() == name);
    relation.copied().ok_or_else(|| JsError::new("`relation` must be own, ally, enemy or neutral"))
}

/// The inputs of a cast or a trigger.
struct CastInputs {
    context: Context,
    params: Vec<PendingValue>,
}

impl Runtime {
    fn take_cast_inputs(
        &mut self,
        caster: Option<u64>,
        target: Option<u64>,
        labels: &CastLabels,
    ) -> Result<CastInputs, JsError> {
        let mut params = std::mem::take(&mut self.pending_values);
        let mut context = Context {
            caster: caster.map(key_from_bits),
            target: target.map(key_from_bits),
            surface: labels.surface().map(|name| name.as_str().into()),
            relation: labels.relation().map(parse_relation).transpose()?,
            label: labels.label().map(|name| name.as_str().into()),
            seed: labels.cast_seed(),
            mask: labels.cast_mask(),
            ..Context::default()
        };
        for input in params.extract_if(.., |input| input.name.starts_with('.')) {
            match (input.name.as_str(), input.value) {
                (".aim", ParamValue::Vector(point)) => context.aim = Some(point.into()),
                (".normal", ParamValue::Vector(normal)) => context.normal = Some(normal.into()),
                (".tint", ParamValue::Vector(rgb)) => context.tint = Some(Color::from(rgb)),
                (".tint", ParamValue::Color(color)) => context.tint = Some(color),
                (name, value) => {
                    let message = format!("`{}` cannot be a {}", &name[1..], value.type_name());
                    return Err(JsError::new(&message));
                }
            }
        }
        Ok(CastInputs { context, params })
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Casts `skill` with the pending values, and returns its scope.
    pub fn cast(
        &mut self,
        skill: &str,
        caster: Option<u64>,
        target: Option<u64>,
        labels: &CastLabels,
    ) -> Result<u64, JsError> {
        let CastInputs { context, params } = self.take_cast_inputs(caster, target, labels)?;
        let cast = self.fx.cast(skill).context(context);
        let cast = params.iter().fold(cast, |cast, param| cast.set(&param.name, param.value));
        cast.try_start().map(key_to_bits).map_err(to_js_error)
    }

    /// Plays `phase` of the cast `scope`. The given inputs and the pending values replace the cast's.
    pub fn trigger(
        &mut self,
        scope: u64,
        phase: &str,
        target: Option<u64>,
        labels: &CastLabels,
    ) -> Result<(), JsError> {
        let CastInputs { context, params } = self.take_cast_inputs(None, target, labels)?;
        let trigger = self.fx.trigger(key_from_bits(scope), phase).modify_context(|cast| Context {
            target: context.target.or(cast.target),
            aim: context.aim.or(cast.aim),
            normal: context.normal.or(cast.normal),
            surface: context.surface.or(cast.surface),
            relation: context.relation.or(cast.relation),
            label: context.label.or(cast.label),
            tint: context.tint.or(cast.tint),
            mask: context.mask.or(cast.mask),
            seed: context.seed.or(cast.seed),
            ..cast
        });
        let trigger =
            params.iter().fold(trigger, |trigger, param| trigger.set(&param.name, param.value));
        check_outcome(trigger.start())
    }

    /// Plays the `end` cues of the cast `scope`, and ends it.
    pub fn end_scope(&mut self, scope: u64) -> Result<(), JsError> {
        check_outcome(self.fx.end_scope(key_from_bits(scope)))
    }

    /// Plays the `cancel` cues of the cast `scope`, and ends it.
    pub fn cancel_scope(&mut self, scope: u64) -> Result<(), JsError> {
        check_outcome(self.fx.cancel_scope(key_from_bits(scope)))
    }

    /// Returns whether the cast `scope` has not ended.
    pub fn is_open(&self, scope: u64) -> bool {
        self.fx.is_open(key_from_bits(scope))
    }

    /// Sets the parameter `name` in all cues of the cast `scope`.
    pub fn set_scope_param(
        &mut self,
        scope: u64,
        name: &str,
        components: &[f32],
        component_count: usize,
    ) -> Result<(), JsError> {
        let value = value_from_components(components, component_count);
        check_outcome(self.fx.set_scope_param(key_from_bits(scope), name, value))
    }

    /// Turns the cast `scope` to `target`, or else to the point `aim`.
    pub fn retarget(
        &mut self,
        scope: u64,
        target: Option<u64>,
        aim: &[f32],
    ) -> Result<(), JsError> {
        let aim = target.is_none().then(|| embra::glam::Vec3::from_slice(aim));
        check_outcome(self.fx.retarget(key_from_bits(scope), target.map(key_from_bits), aim))
    }
}
