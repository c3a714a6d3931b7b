//! Loads and unloads packs.

use embra::Pack;
use embra::asset::pack::{PackedEffect, decode_postcard};
use embra_shader::WebShaders;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::runtime::Runtime;
use crate::values::{to_js_error, to_json};

/// `ParamInfo` in `pack.ts`.
#[derive(Serialize)]
struct ParamInfo<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    type_name: &'static str,
    default: &'a [f32],
    min: Option<f32>,
    max: Option<f32>,
    help: &'a str,
}

/// `EffectInfo` in `pack.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EffectInfo<'a> {
    name: &'a str,
    description: &'a str,
    is_looping: bool,
    params: Vec<ParamInfo<'a>>,
}

impl<'a> From<&'a PackedEffect> for EffectInfo<'a> {
    fn from(PackedEffect { name, effect }: &'a PackedEffect) -> Self {
        let params = effect.params().iter().map(|slot| ParamInfo {
            name: &slot.name,
            type_name: slot.param.value.type_name(),
            default: slot.param.value.components(),
            min: slot.param.min,
            max: slot.param.max,
            help: &slot.param.help,
        });
        Self {
            name,
            description: effect.description(),
            is_looping: effect.is_looping(),
            params: params.collect(),
        }
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Loads the pack in `bytes` as `name`, and returns its effects as JSON.
    pub fn add_pack(&mut self, name: &str, bytes: Vec<u8>) -> Result<String, JsError> {
        let pack = Pack::from_bytes(bytes).map_err(to_js_error)?;
        let effects = pack.get_effects();
        let shaders = decode_postcard::<WebShaders>(pack.get_web_shaders()).ok();
        let materials = shaders.and_then(|shaders| shaders.into_materials(effects));
        let materials = materials.ok_or_else(|| {
            JsError::new("the pack has no shaders for the web\nhelp: cook it with `--web`")
        })?;
        self.fx.add_pack(name, &pack).map_err(to_js_error)?;
        materials.into_iter().for_each(|material| self.materials.insert(material));
        Ok(to_json(&effects.iter().map(EffectInfo::from).collect::<Vec<_>>()))
    }

    /// Unloads the pack `name`, and ends the instances of its effects.
    pub fn unload_pack(&mut self, name: &str) -> Result<(), JsError> {
        self.fx.unload_pack(name).result().map_err(to_js_error)
    }
}
