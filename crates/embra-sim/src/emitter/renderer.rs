//! The draw kernel and the draw data of one of an emitter's renderers.

use std::sync::Arc;

use embra_asset::layout::Stream;
use embra_asset::material::Geometry;
use embra_asset::{CompiledRenderer, Material};
use embra_kernel::{Kernel, StoreMode};
use glam::Vec3;

use super::records::{DrawRecords, RecordWriter};
use super::threading::{for_each_block, run_block_tasks};
use super::{Threading, create_boxed_kernel};
use crate::batch::Batch;
use crate::batch_store::MeshBatches;
use crate::bounds::{Bounds, SpriteExtent};
use crate::draw::{EmitterOrigin, Light, Sprite, translate_point};
use crate::instances::Instances;
use crate::pool::{Block, Pool};
use crate::stateless::StatelessDrawData;
use crate::step_context::StepContext;
use crate::strips::Strips;
use crate::workspace::with_workspace;

/// The pool size, in words, from which draw records would be evicted from the cache before any read.
const MIN_STREAMED_WORDS: usize = 3_000_000;

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct Renderer {
    pub(super) kernel: Kernel,
    /// Replaces `kernel` while render interpolation is enabled.
    pub(super) interpolated_kernel: Option<Box<Kernel>>,
    pub(crate) records: DrawRecords,
    pub(super) strips: Option<Box<Strips>>,
    /// For a list of meshes, the records grouped by mesh.
    pub(super) mesh_batches: Option<Box<MeshBatches>>,
    /// The first material.
    pub(crate) material: Arc<Material>,
    /// The material's layer, or `None` if the material has no geometry. Reading the material would
    /// probably miss the cache.
    layer: Option<i32>,
    /// The number of materials.
    pub(crate) batch_count: u32,
    /// The maximum distance from a particle's center to a vertex, in units of the particle's size.
    pub(crate) radius_scale: f32,
    pub(crate) bounds: Bounds,
}

impl Renderer {
    pub(super) fn new(compiled: &CompiledRenderer) -> Self {
        let material = compiled.get_material();
        let has_geometry = !matches!(material.geometry, Geometry::Nothing);
        Self {
            kernel: Kernel::new(compiled.draw.clone()),
            interpolated_kernel: None,
            records: DrawRecords::new(&compiled.streams),
            strips: material.geometry.strip().map(|_| Box::default()),
            mesh_batches: compiled.has_mesh_list().then(Box::default),
            material: material.clone(),
            layer: has_geometry.then_some(material.settings.layer as i32),
            batch_count: compiled.materials.len() as u32,
            radius_scale: compiled.compute_radius(),
            bounds: Bounds::EMPTY,
        }
    }

    pub(super) fn set_interpolated(&mut self, compiled: &CompiledRenderer, is_interpolated: bool) {
        self.interpolated_kernel =
            is_interpolated.then(|| create_boxed_kernel(&compiled.draw_interpolated));
    }

    /// Returns whether the batches are built from the records, instead of being the records.
    #[inline]
    pub(crate) fn needs_assembly(&self) -> bool {
        self.strips.is_some() || self.mesh_batches.is_some()
    }

    /// Selects non-temporal stores for the records of a very large `pool`, unless they are read back at once.
    pub(super) fn select_store_mode(&self, pool: &Pool) -> StoreMode {
        let is_streamed = pool.count_words() >= MIN_STREAMED_WORDS && !self.needs_assembly();
        if is_streamed { StoreMode::Streamed } else { StoreMode::Cached }
    }

    #[inline]
    pub(super) fn clear_records(&mut self) {
        self.records.len = 0;
        self.bounds = Bounds::EMPTY;
    }

    /// Grows the draw records and binds the draw kernel for up to `particle_count` particles.
    #[inline]
    pub(super) fn prepare_drawing(
        &mut self,
        instances: &mut Instances,
        context: &StepContext,
        particle_count: usize,
    ) {
        if self.records.capacity() < particle_count {
            self.records.set_capacity(particle_count + particle_count / 4 + 16);
        }
        let kernel = self.interpolated_kernel.as_deref_mut().unwrap_or(&mut self.kernel);
        with_workspace(|workspace| {
            context.bind_kernel(kernel, &mut instances.rows, particle_count, &mut workspace.scratch)
        });
    }

    /// Generates the draw records of every particle of `pool`, after [`Self::prepare_drawing`].
    pub(super) fn draw_pool(
        &mut self,
        pool: &mut Pool,
        instances: &Instances,
        threading: Threading,
    ) {
        let needs_prefetching = pool.needs_prefetching();
        let store_mode = self.select_store_mode(pool);
        let kernel = self.interpolated_kernel.as_deref().unwrap_or(&self.kernel);
        let draw_blocks = |blocks: &mut [Block], mut writer: RecordWriter| {
            for_each_block(blocks, |block, next_columns, workspace| {
                let mut runner = kernel.runner(&instances.rows, &mut workspace.scratch);
                if needs_prefetching {
                    runner.prefetch(next_columns);
                }
                writer.draw_block(runner, &mut block.columns, block.len);
            });
            writer.extent
        };
        let writer = self.records.create_writer(store_mode);
        let extent = match threading {
            Threading::Serial => draw_blocks(&mut pool.blocks, writer),
            Threading::Parallel => run_block_tasks(&mut pool.blocks, writer, &draw_blocks),
        };
        self.finish_drawing(pool.len, extent);
    }

    /// Records that `record_count` records with this `extent` have been written.
    #[inline]
    pub(super) fn finish_drawing(&mut self, record_count: usize, extent: SpriteExtent) {
        self.records.len = record_count;
        if record_count > 0 {
            self.bounds = extent.to_bounds(self.radius_scale);
        }
    }

    /// Returns the records of all particles as one batch, or `None` if there is nothing to draw.
    #[inline]
    pub(crate) fn get_particle_batch(&self) -> Option<Batch<'_>> {
        let layer = self.layer.filter(|_| self.records.len > 0)?;
        Some(Batch {
            sprites: self.records.get(Stream::Sprite),
            forms: self.records.get(Stream::Form),
            links: &[],
            extras: self.records.get(Stream::Extra),
            anchors: self.records.get(Stream::Anchor),
            material: &self.material,
            layer,
            mask: 1,
            bounds: self.bounds,
            on_device: None,
            stateless: None,
        })
    }

    /// Returns the batch of the stateless particles `data`, or `None` if there is nothing to draw.
    #[inline]
    pub(crate) fn get_stateless_batch<'a>(
        &'a self,
        data: StatelessDrawData<'a>,
    ) -> Option<Batch<'a>> {
        let bounds = data.state.bounds;
        Some(Batch {
            sprites: &[],
            forms: &[],
            links: &[],
            extras: &[],
            anchors: &[],
            material: &self.material,
            layer: self.layer.filter(|_| data.ring.live_count > 0 && !bounds.is_empty())?,
            mask: 1,
            bounds,
            on_device: None,
            stateless: Some(data),
        })
    }

    /// Returns the draw data on the CPU for the material at `material_index`, or `None` if there is none.
    #[inline]
    pub(crate) fn get_batch(&self, material_index: usize) -> Option<Batch<'_>> {
        let batch = self.get_particle_batch()?;
        let batch = match (&self.strips, &self.mesh_batches) {
            (Some(strips), _) => Batch {
                sprites: &strips.sprites,
                links: &strips.links,
                extras: &strips.extras,
                forms: &[],
                anchors: &[],
                ..batch
            },
            (None, Some(meshes)) => meshes.store.get_batch(material_index),
            (None, None) => batch,
        };
        (!batch.sprites.is_empty()).then_some(batch)
    }

    /// Moves all draw data by `offset`.
    pub(crate) fn translate_records(&mut self, offset: Vec3) {
        let strip_points = self.strips.iter_mut().flat_map(|strips| &mut strips.sprites);
        for sprite in strip_points.chain(self.records.get_mut::<Sprite>(Stream::Sprite)) {
            translate_point(&mut sprite.position, offset);
        }
        for anchor in self.records.get_mut::<EmitterOrigin>(Stream::Anchor) {
            translate_point(&mut anchor.origin, offset);
        }
        for light in self.records.get_mut::<Light>(Stream::Light) {
            translate_point(&mut light.position, offset);
        }
        if let Some(meshes) = &mut self.mesh_batches {
            meshes.store.translate(offset);
        }
        self.bounds.translate(offset);
    }

    pub(super) fn count_bytes(&self) -> usize {
        self.records.count_bytes()
            + self.strips.as_ref().map_or(0, |strips| strips.count_bytes())
            + self.mesh_batches.as_ref().map_or(0, |meshes| meshes.store.count_bytes())
    }

    /// Frees storage that far exceeds `peak_count` particles.
    pub(super) fn trim_memory(&mut self, peak_count: usize) {
        if self.records.capacity() > 2 * peak_count + 1024 {
            self.records.set_capacity(peak_count + peak_count / 4);
            if self.records.len == 0 {
                self.strips.iter_mut().for_each(|strips| **strips = Strips::default());
                self.mesh_batches.iter_mut().for_each(|meshes| **meshes = MeshBatches::default());
            }
        }
    }
}

/// The renderers of an emitter. Most emitters have only the first, which is stored inline.
#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct Renderers {
    /// Has the emitter's lights, and can be drawn in the same pass as the update.
    pub(crate) first: Renderer,
    pub(super) others: Vec<Renderer>,
}

impl Renderers {
    pub(super) fn new(compiled: &[CompiledRenderer]) -> Self {
        Self {
            first: Renderer::new(&compiled[0]),
            others: compiled[1..].iter().map(Renderer::new).collect(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        1 + self.others.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &Renderer {
        index.checked_sub(1).map_or(&self.first, |index| &self.others[index])
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Renderer> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Renderer> {
        std::iter::once(&mut self.first).chain(&mut self.others)
    }
}
