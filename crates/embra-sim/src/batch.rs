//! The draw data of one emitter, as renderers receive it.

use std::sync::Arc;

use embra_asset::Material;

use crate::bounds::Bounds;
use crate::draw::{EmitterOrigin, Extra, Form, Link, Sprite};
use crate::stateless::StatelessDrawData;

/// The particles of one emitter over all instances that have one material, oldest first, for one instanced draw call.
///
/// Each slice other than `sprites` is either empty or as long as `sprites`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// The base record of each particle or strip point. It is empty only if `on_device` or `stateless` is set.
    pub sprites: &'a [Sprite],
    /// The orientation records, if the material needs them and does not draw strips.
    pub forms: &'a [Form],
    /// The strip vertex records, if the material draws strips.
    pub links: &'a [Link],
    /// The material data records, if the material needs them.
    pub extras: &'a [Extra],
    /// The emitter origin records, if the material sorts by age and does not draw strips.
    pub anchors: &'a [EmitterOrigin],
    /// The material to draw the records with.
    pub material: &'a Arc<Material>,
    /// The material's sort layer plus the instances' sort layer.
    pub layer: i32,
    /// The instances' visibility mask. A view draws the batch if the view's mask shares a bit with it.
    pub mask: u32,
    /// The bounds of every vertex, for any camera. For a GPU emitter they are a few frames old.
    /// For stateless particles they are conservative, and can be infinite.
    pub bounds: Bounds,
    /// The location of the records, if the emitter is simulated on a GPU.
    pub on_device: Option<crate::gpu::GpuDrawData<'a>>,
    /// The spawn records, if a vertex shader evaluates the particles. Only a renderer that has
    /// [declared its support](crate::Options::allows_stateless) gets such a batch.
    pub stateless: Option<StatelessDrawData<'a>>,
}

/// Identifies a batch within a simulation.
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchId {
    /// An index into the effect's emitters.
    pub emitter_index: usize,
    /// An index into the emitter's renderers.
    pub renderer_index: usize,
    /// An index into the renderer's materials.
    pub material_index: usize,
}
