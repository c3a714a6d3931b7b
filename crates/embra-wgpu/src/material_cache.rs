//! The pipelines and bindings of each live material.

use std::sync::{Arc, Mutex, MutexGuard};

use embra::{Batch, LoadBudget, ResourceLoader};
use embra_asset::{Effect, Material};
use embra_shader::{MaterialVariant, Source};

use crate::asset_cache::AssetCache;
use crate::jobs::{Deferred, JobQueue, PIPELINE_MICROSECONDS};
use crate::material_resources::{MaterialBindings, MaterialResources};
use crate::pass::Pass;
use crate::pipeline_cache::{DeferredPipeline, PipelineCache};
use crate::stateless::StatelessLayouts;
use crate::sync::lock;

/// The maximum number of shader errors that are kept for [`MaterialFactory::errors`].
const MAX_ERROR_COUNT: usize = 64;
/// The estimated cost of writing a material's WGSL, if none of it needs validation.
const SOURCE_MICROSECONDS: u32 = 50;

/// The GPU resources that draw one material in one pass.
#[derive(Clone, Copy)]
pub(crate) struct GpuMaterial<'a> {
    pub(crate) pipeline: &'a Arc<wgpu::RenderPipeline>,
    pub(crate) bindings: &'a MaterialBindings,
    /// The constants and tables of a stateless variant.
    pub(crate) program_group: Option<&'a wgpu::BindGroup>,
}

type MaterialEntries = AssetCache<Material, MaterialEntry, bool>;

fn get_entry<'a>(
    entries: &'a mut MaterialEntries,
    variant: MaterialVariant,
) -> &'a mut MaterialEntry {
    entries.get_or_create(variant.material, variant.is_stateless(), MaterialEntry::default)
}

/// Iterates over the variants of `effect`, without the stateless ones unless `has_stateless` is set.
fn list_variants(
    effect: &Effect,
    has_stateless: bool,
) -> impl Iterator<Item = MaterialVariant<'_>> {
    MaterialVariant::list_for_effect(effect)
        .filter(move |variant| has_stateless || !variant.is_stateless())
}

/// The result of [`Source::from_material`].
struct CheckedSource {
    source: Source,
    /// A stateless variant has none, since its material's other variant reports that.
    error: Option<embra_asset::Error>,
    program_group: Option<wgpu::BindGroup>,
}

/// The resources of one material, each of which may be pending.
#[derive(Default)]
struct MaterialEntry {
    source: Arc<Deferred<CheckedSource>>,
    has_reported_error: bool,
    bindings: Option<MaterialBindings>,
    /// Holds the shared bind group, from when its textures are ready.
    bind_group: Option<Arc<Deferred<wgpu::BindGroup>>>,
    /// Indexed by pass. A pass that does not draw the material has `None`.
    pipelines: Vec<Option<Arc<DeferredPipeline>>>,
    /// Whether the resources for all passes are ready.
    is_complete: bool,
    /// Whether the material has been preloaded, with the passes of that time.
    was_preloaded: bool,
}

impl MaterialEntry {
    /// Returns `None` until the resources for the pass at `pass_index` are ready.
    fn get_gpu_material(&self, pass_index: usize) -> Option<GpuMaterial<'_>> {
        let pipeline = self.pipelines.get(pass_index)?.as_ref()?.get_value()?;
        let program_group = self.source.get_value()?.program_group.as_ref();
        Some(GpuMaterial { pipeline, bindings: self.bindings.as_ref()?, program_group })
    }
}

/// Creates the resources of materials.
pub(crate) struct MaterialFactory {
    resources: MaterialResources,
    pub(crate) stateless_layouts: StatelessLayouts,
    pub(crate) pipelines: PipelineCache,
    /// The errors in custom shaders that the host has not taken yet.
    pub(crate) errors: Vec<embra_asset::Error>,
    /// Declared last, so that it skips the jobs whose results have been dropped.
    jobs: JobQueue,
}

impl MaterialFactory {
    /// Polls the jobs of `entry` for the pass at `only_pass_index`, or for all passes. Returns whether they are done.
    fn poll_entry(
        &mut self,
        entry: &mut MaterialEntry,
        variant: MaterialVariant,
        only_pass_index: Option<usize>,
        budget: &mut LoadBudget,
    ) -> bool {
        if entry.is_complete {
            return true;
        }
        let has_pipelines = self.poll_pipelines(entry, variant, only_pass_index, budget);
        if entry.bindings.is_none() {
            entry.bindings = self.resources.poll_bindings(
                variant.material,
                &mut entry.bind_group,
                &self.jobs,
                budget,
            );
        }
        let is_ready = has_pipelines && entry.bindings.is_some();
        entry.is_complete = is_ready && only_pass_index.is_none();
        is_ready
    }

    fn poll_pipelines(
        &mut self,
        entry: &mut MaterialEntry,
        variant: MaterialVariant,
        only_pass_index: Option<usize>,
        budget: &mut LoadBudget,
    ) -> bool {
        let material = variant.material;
        let cost =
            if material.has_custom_code() { PIPELINE_MICROSECONDS } else { SOURCE_MICROSECONDS };
        let owned_material = material.clone();
        let program = variant.get_program();
        let layouts = self.stateless_layouts.clone();
        let check_source = move || {
            let (source, error) = Source::from_material(&owned_material);
            let Some(program) = program else {
                return CheckedSource { source, error, program_group: None };
            };
            let (source, program_words) = source.to_stateless(&owned_material, &program);
            CheckedSource {
                source,
                error: None,
                program_group: Some(layouts.create_program_group(&program_words)),
            }
        };
        let Some(CheckedSource { source, error, .. }) =
            self.jobs.poll_job(&entry.source, budget, cost, check_source)
        else {
            return false;
        };
        if let Some(error) = error
            && !std::mem::replace(&mut entry.has_reported_error, true)
        {
            log::error!("{error}");
            self.errors.truncate(MAX_ERROR_COUNT - 1);
            self.errors.push(error.clone());
        }
        self.pipelines.add_missing_pipelines(material, source, &mut entry.pipelines);
        let mut is_ready = true;
        for (index, pipeline) in entry.pipelines.iter().enumerate() {
            if let Some(pipeline) = pipeline
                && only_pass_index.is_none_or(|only_index| only_index == index)
            {
                is_ready &= self
                    .pipelines
                    .poll_pipeline(pipeline, index, material, source, &self.jobs, budget);
            }
        }
        is_ready
    }
}

pub(crate) struct MaterialCache {
    /// Each material has an entry for whether it is stateless.
    entries: MaterialEntries,
    /// Whether loading an effect includes its stateless variants.
    pub(crate) has_stateless: bool,
    pub(crate) factory: MaterialFactory,
}

impl MaterialCache {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            entries: AssetCache::default(),
            has_stateless: false,
            factory: MaterialFactory {
                resources: MaterialResources::new(device, queue),
                stateless_layouts: StatelessLayouts::new(device, queue),
                pipelines: PipelineCache::new(device),
                errors: Vec::new(),
                jobs: JobQueue::new(device),
            },
        }
    }

    /// Returns the index of `pass`. The pipelines of a new pass are created by later polls.
    pub(crate) fn register_pass(&mut self, pass: Pass) -> usize {
        let MaterialFactory { pipelines, resources, stateless_layouts, .. } = &mut self.factory;
        pipelines.find_pass_index(pass).unwrap_or_else(|| {
            self.entries.iter_mut().for_each(|entry| entry.is_complete = false);
            pipelines.add_pass(pass, &resources.layout, stateless_layouts)
        })
    }

    /// Creates all resources of the materials of `effect`, and blocks until they are ready. A material that has been
    /// preloaded before can only lack the pipelines of newer passes, which are created within `budget`.
    pub(crate) fn preload_effect(&mut self, effect: &Effect, budget: &mut LoadBudget) {
        for variant in list_variants(effect, self.has_stateless) {
            let entry = get_entry(&mut self.entries, variant);
            let mut unlimited = LoadBudget::UNLIMITED;
            let was_preloaded = std::mem::replace(&mut entry.was_preloaded, true);
            let budget = if was_preloaded { &mut *budget } else { &mut unlimited };
            self.factory.poll_entry(entry, variant, None, budget);
        }
    }

    /// Returns the resources of the material of `batch` for the pass at `pass_index`, which must draw it. Blocks until they are
    /// ready, so that no frame lacks a draw.
    pub(crate) fn get_or_create(&mut self, batch: &Batch, pass_index: usize) -> GpuMaterial<'_> {
        let variant = MaterialVariant::from_batch(batch);
        let entry = get_entry(&mut self.entries, variant);
        let mut budget = LoadBudget::UNLIMITED;
        self.factory.poll_entry(entry, variant, Some(pass_index), &mut budget);
        entry.get_gpu_material(pass_index).expect("the pass draws the material")
    }

    /// Frees the resources of materials, textures and models that have been dropped.
    pub(crate) fn remove_unused(&mut self) {
        self.entries.remove_unused();
        self.factory.resources.remove_unused();
    }
}

/// The cache of a renderer, which the manager polls during its updates.
pub(crate) struct SharedMaterialCache(Mutex<MaterialCache>);

impl SharedMaterialCache {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Arc<Self> {
        Arc::new(Self(Mutex::new(MaterialCache::new(device, queue))))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, MaterialCache> {
        lock(&self.0)
    }
}

impl ResourceLoader for SharedMaterialCache {
    fn poll_effect(&self, effect: &Arc<Effect>, budget: &mut LoadBudget) -> bool {
        let MaterialCache { entries, has_stateless, factory } = &mut *self.lock();
        let mut is_ready = true;
        for variant in list_variants(effect, *has_stateless) {
            let entry = get_entry(entries, variant);
            is_ready &= factory.poll_entry(entry, variant, None, budget);
        }
        is_ready
    }
}
