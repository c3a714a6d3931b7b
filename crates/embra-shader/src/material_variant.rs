//! The ways in which an effect's materials are drawn.

use std::sync::Arc;

use embra_asset::material::Geometry;
use embra_asset::{CompiledEmitter, Effect, Material};
use embra_sim::Batch;

use crate::stateless::StatelessProgram;

/// A material, for either simulated or stateless particles. Each variant has a shader.
#[derive(Clone, Copy)]
pub struct MaterialVariant<'a> {
    /// The material.
    pub material: &'a Arc<Material>,
    stateless: Option<StatelessRenderer<'a>>,
}

#[derive(Clone, Copy)]
struct StatelessRenderer<'a> {
    emitter: &'a CompiledEmitter,
    renderer_index: usize,
}

impl<'a> MaterialVariant<'a> {
    /// Returns the variant that draws `batch`.
    pub fn from_batch(batch: &Batch<'a>) -> Self {
        let stateless = batch.stateless.map(|data| StatelessRenderer {
            emitter: data.emitter,
            renderer_index: data.renderer_index,
        });
        Self { material: batch.material, stateless }
    }

    /// Iterates over the variants that `effect` can draw.
    pub fn list_for_effect(effect: &'a Effect) -> impl Iterator<Item = Self> {
        let emitters = effect.emitters().iter().filter(|emitter| emitter.stateless.is_ok());
        let stateless_variants = emitters.flat_map(|emitter| {
            emitter.renderers.iter().enumerate().map(move |(renderer_index, renderer)| Self {
                material: renderer.get_material(),
                stateless: Some(StatelessRenderer { emitter, renderer_index }),
            })
        });
        let stateless_variants = stateless_variants
            .filter(|variant| !matches!(variant.material.geometry, Geometry::Nothing));
        effect
            .iter_materials()
            .map(|material| Self { material, stateless: None })
            .chain(stateless_variants)
    }

    /// Returns whether the variant draws stateless particles. A material belongs to one renderer, so it has at most
    /// one such variant.
    pub fn is_stateless(&self) -> bool {
        self.stateless.is_some()
    }

    /// Returns the draw program of a stateless variant.
    pub fn get_program(&self) -> Option<StatelessProgram> {
        let StatelessRenderer { emitter, renderer_index } = self.stateless?;
        StatelessProgram::from_emitter(emitter, renderer_index)
    }
}
