//! Creates render pipelines, and shares them between materials with the same shader.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use embra::LoadBudget;
use embra_asset::Material;
use embra_shader::Source;

use crate::jobs::{Deferred, JobQueue, PIPELINE_MICROSECONDS};
use crate::pass::Pass;
use crate::pipeline::create_particle_pipeline;
use crate::stateless::StatelessLayouts;
use crate::view_bindings::create_view_layout;
use crate::weak_cache::WeakCache;

pub(crate) type DeferredPipeline = Deferred<Arc<wgpu::RenderPipeline>>;

/// The layouts for one kind of render pass.
struct PassLayouts {
    pass: Pass,
    view_layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
    stateless_pipeline_layout: wgpu::PipelineLayout,
}

pub(crate) struct PipelineCache {
    device: wgpu::Device,
    passes: Vec<PassLayouts>,
    /// Keyed by shader source and specialized pass.
    pipelines: WeakCache<(Source, Pass), DeferredPipeline>,
    pub(crate) created_count: Arc<AtomicUsize>,
}

impl PipelineCache {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            passes: Vec::new(),
            pipelines: WeakCache::default(),
            created_count: Arc::default(),
        }
    }

    pub(crate) fn find_pass_index(&self, pass: Pass) -> Option<usize> {
        self.passes.iter().position(|layouts| layouts.pass == pass)
    }

    /// Creates the layouts for `pass`, and returns its pass index.
    pub(crate) fn add_pass(
        &mut self,
        pass: Pass,
        material_layout: &wgpu::BindGroupLayout,
        stateless_layouts: &StatelessLayouts,
    ) -> usize {
        let view_layout = create_view_layout(&self.device, pass);
        let groups =
            [&view_layout, material_layout, &stateless_layouts.program, &stateless_layouts.frame]
                .map(Some);
        let [pipeline_layout, stateless_pipeline_layout] =
            [&groups[..2], &groups].map(|bind_group_layouts| {
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: Some("embra"),
                    bind_group_layouts,
                    immediate_size: 0,
                })
            });
        self.passes.push(PassLayouts {
            pass,
            view_layout,
            pipeline_layout,
            stateless_pipeline_layout,
        });
        self.passes.len() - 1
    }

    pub(crate) fn get_view_layout(&self, pass_index: usize) -> &wgpu::BindGroupLayout {
        &self.passes[pass_index].view_layout
    }

    /// Extends `material_pipelines`, which is indexed by pass, with an entry for each newer pass.
    pub(crate) fn add_missing_pipelines(
        &mut self,
        material: &Material,
        source: &Source,
        material_pipelines: &mut Vec<Option<Arc<DeferredPipeline>>>,
    ) {
        for layouts in &self.passes[material_pipelines.len()..] {
            let get_pipeline =
                |pass| self.pipelines.get_or_create((source.clone(), pass), Deferred::default);
            material_pipelines.push(layouts.pass.specialize(material).map(get_pipeline));
        }
    }

    /// Polls the job that creates `pipeline`, which draws `material` in the pass at `pass_index`. Returns whether
    /// the pipeline is ready.
    pub(crate) fn poll_pipeline(
        &self,
        pipeline: &Arc<DeferredPipeline>,
        pass_index: usize,
        material: &Arc<Material>,
        source: &Source,
        jobs: &JobQueue,
        budget: &mut LoadBudget,
    ) -> bool {
        let layouts = &self.passes[pass_index];
        let Some(pass) = layouts.pass.specialize(material) else { return true };
        let device = self.device.clone();
        let layout = match source.get_stateless_attribute_count() {
            Some(_) => layouts.stateless_pipeline_layout.clone(),
            None => layouts.pipeline_layout.clone(),
        };
        let material = material.clone();
        let source = source.clone();
        let created_count = self.created_count.clone();
        let create_pipeline = move || {
            created_count.fetch_add(1, Ordering::Relaxed);
            create_particle_pipeline(&device, &layout, &material, &source, pass).into()
        };
        jobs.poll_job(pipeline, budget, PIPELINE_MICROSECONDS, create_pipeline).is_some()
    }
}
