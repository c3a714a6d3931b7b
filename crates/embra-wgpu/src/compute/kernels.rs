//! Compiles and caches the compute pipelines.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use embra::LoadBudget;
use wgpu::{BindGroupLayout, ComputePipeline, Device, PipelineLayout};

use super::bind_groups::Layouts;
use super::params::{
    BuildStripsParams, CopyMigratingParams, CountMigratingParams, DepthKeyParams,
    EmitterHeadsParams, GatherRecordsParams, OffsetParticlesParams, ParentHeadsParams,
    RadixPassParams, RibbonPointsParams, ScanMigratingParams, StepParams,
};
use super::source::{EmitterSource, assemble_module};
use crate::jobs::{Deferred, JobQueue, PIPELINE_MICROSECONDS};
use crate::pipeline;
use crate::sync::lock;
use crate::weak_cache::WeakCache;

/// A compute pipeline whose parameters have the type `P`. It is compiled by polling.
pub(super) struct Kernel<P> {
    module: Arc<KernelModule>,
    entry_point: &'static str,
    pipeline: Arc<Deferred<ComputePipeline>>,
    params_type: PhantomData<fn(P)>,
}

impl<P> Kernel<P> {
    fn new(module: &Arc<KernelModule>, entry_point: &'static str) -> Self {
        let module = module.clone();
        Self { module, entry_point, pipeline: Arc::default(), params_type: PhantomData }
    }

    /// Returns whether the pipeline is ready.
    fn poll_pipeline(&self, jobs: &JobQueue, budget: &mut LoadBudget) -> bool {
        let module = self.module.clone();
        let entry_point = self.entry_point;
        let create_pipeline = move || module.create_pipeline(entry_point);
        jobs.poll_job(&self.pipeline, budget, PIPELINE_MICROSECONDS, create_pipeline).is_some()
    }

    pub(super) fn get_pipeline(&self) -> &ComputePipeline {
        self.pipeline.get_value().expect("an effect's plan is created after all of its kernels")
    }
}

/// A shader module, and the layout of its kernels.
struct KernelModule {
    device: Device,
    source: Arc<str>,
    /// Compiled for the first of its kernels.
    module: OnceLock<wgpu::ShaderModule>,
    layout: PipelineLayout,
    pipeline_count: Arc<AtomicUsize>,
}

impl KernelModule {
    fn create_pipeline(&self, entry_point: &str) -> ComputePipeline {
        self.pipeline_count.fetch_add(1, Ordering::Relaxed);
        let create_module = || pipeline::create_shader_module(&self.device, &self.source);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.layout),
            module: self.module.get_or_init(create_module),
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                // The kernels initialize their workgroup memory themselves.
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }
}

/// Creates kernels, and counts their pipelines.
pub(super) struct KernelCompiler {
    device: Device,
    /// The layouts whose group 1 is the field of [`Layouts`] with the same name.
    step: PipelineLayout,
    storage: PipelineLayout,
    /// By the text of their module, so that emitters of equal structure share kernels.
    emitter_kernels: Mutex<WeakCache<Arc<str>, EmitterKernels>>,
    pub(super) pipeline_count: Arc<AtomicUsize>,
}

impl KernelCompiler {
    pub(super) fn new(device: &Device, layouts: &Layouts) -> Self {
        let create_layout = |buffers_layout: &BindGroupLayout| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layouts.submission), Some(buffers_layout)],
                ..Default::default()
            })
        };
        Self {
            device: device.clone(),
            step: create_layout(&layouts.step),
            storage: create_layout(&layouts.storage),
            emitter_kernels: Mutex::default(),
            pipeline_count: Arc::default(),
        }
    }

    fn create_module(&self, source: Arc<str>, layout: &PipelineLayout) -> Arc<KernelModule> {
        Arc::new(KernelModule {
            device: self.device.clone(),
            source,
            module: OnceLock::new(),
            layout: layout.clone(),
            pipeline_count: self.pipeline_count.clone(),
        })
    }

    /// Returns the cached kernels for `source`, or new ones that are not compiled yet.
    pub(super) fn get_emitter_kernels(&self, source: &EmitterSource) -> Arc<EmitterKernels> {
        let text: Arc<str> = source.text.as_str().into();
        lock(&self.emitter_kernels).get_or_create(text.clone(), || {
            let module = self.create_module(text, &self.step);
            EmitterKernels {
                update_particles: Kernel::new(&module, "update_particles"),
                admit_batches: (source.has_admission_pass)
                    .then(|| Kernel::new(&module, "admit_batches")),
                spawn_particles: Kernel::new(&module, "spawn_particles"),
            }
        })
    }
}

/// The kernels that run one emitter's programs.
pub(super) struct EmitterKernels {
    pub(super) update_particles: Kernel<StepParams>,
    pub(super) admit_batches: Option<Kernel<StepParams>>,
    pub(super) spawn_particles: Kernel<StepParams>,
}

impl EmitterKernels {
    /// Polls every kernel, and returns whether all are ready.
    pub(super) fn poll_pipelines(&self, jobs: &JobQueue, budget: &mut LoadBudget) -> bool {
        self.update_particles.poll_pipeline(jobs, budget)
            & self.admit_batches.as_ref().is_none_or(|kernel| kernel.poll_pipeline(jobs, budget))
            & self.spawn_particles.poll_pipeline(jobs, budget)
    }
}

/// Declares [`SharedKernels`]. Each field is named after its entry point, and lists the field of
/// [`Layouts`] that is its group 1 and the files of its module.
macro_rules! declare_shared_kernels {
    ($($entry_point:ident: $params:ty = $layout:ident [$($file:literal),+];)+) => {
        /// The kernels that are the same for all emitters.
        pub(super) struct SharedKernels {
            $(pub(super) $entry_point: Kernel<$params>,)+
        }

        impl SharedKernels {
            pub(super) fn new(compiler: &KernelCompiler) -> Self {
                Self {
                    $($entry_point: {
                        let files = [$(include_str!(concat!("shaders/", $file, ".wgsl"))),+];
                        let module = compiler.create_module(assemble_module(&files).into(), &compiler.$layout);
                        Kernel::new(&module, stringify!($entry_point))
                    },)+
                }
            }

            /// Polls every kernel, and returns whether all are ready.
            pub(super) fn poll_pipelines(&self, jobs: &JobQueue, budget: &mut LoadBudget) -> bool {
                $(self.$entry_point.poll_pipeline(jobs, budget))&+
            }
        }
    };
}

declare_shared_kernels! {
    begin_step: StepParams = step ["step/buffers", "step/begin_step"];
    scan_batches: StepParams = step ["step/buffers", "step/scan_batches"];
    offset_particles: OffsetParticlesParams = storage ["offset_particles"];

    count_migrating: CountMigratingParams = storage ["migration/buffers", "migration/count_migrating"];
    scan_migrating: ScanMigratingParams = storage ["migration/buffers", "migration/scan_migrating"];
    copy_migrating: CopyMigratingParams = storage ["migration/buffers", "migration/copy_migrating"];

    count_digits: RadixPassParams = storage ["sort/buffers", "sort/radix_pass"];
    scan_digits: RadixPassParams = storage ["sort/buffers", "sort/radix_pass"];
    scatter_items: RadixPassParams = storage ["sort/buffers", "sort/radix_pass"];
    sort_single_tile: RadixPassParams = storage ["sort/buffers", "sort/radix_pass"];
    compute_depth_keys: DepthKeyParams = storage ["sort/buffers", "sort/compute_depth_keys"];
    gather_records: GatherRecordsParams = storage ["sort/buffers", "sort/gather_records"];

    list_emitter_heads: EmitterHeadsParams = storage
        ["sort/buffers", "ribbons/items", "ribbons/list_emitter_heads"];
    list_parent_heads: ParentHeadsParams = storage
        ["sort/buffers", "ribbons/items", "ribbons/list_parent_heads"];
    list_ribbon_points: RibbonPointsParams = storage
        ["sort/buffers", "ribbons/items", "ribbons/list_ribbon_points"];
    build_strips: BuildStripsParams = storage
        ["sort/buffers", "ribbons/items", "ribbons/points", "ribbons/corners", "ribbons/state", "ribbons/build_strips"];
}
