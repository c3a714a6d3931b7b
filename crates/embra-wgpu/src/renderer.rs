//! Translates each view's draw list into wgpu draw calls.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use embra::{Batch, Effects, LoadBudget};
use embra_asset::Effect;
use embra_render::{BatchScratch, DepthPlane, Phase};
use embra_shader::has_shadows;

use crate::compute::{Compute, DepthSorter, DrawablePool};
use crate::draw_call::{DrawCall, VIEW_GROUP};
use crate::draw_merging::{IndexedItem, group_additive_items, merge_adjacent_calls};
use crate::material_cache::SharedMaterialCache;
use crate::pass::Pass;
use crate::shadow_view::{ShadowCaster, ShadowTarget, ShadowView};
use crate::sorted_draws::sort_gpu_batches;
use crate::stateless::{DepthFilter, StatelessUploader};
use crate::target::{Depth, Target};
use crate::uploader::BatchUploader;
use crate::view::View;
use crate::view_bindings::ViewBindings;

/// Draws particles. Each frame, call [`prepare`](Self::prepare) once, and then
/// [`draw`](Self::draw) for each view. Submit that work before the next `prepare`, and with a
/// [`Compute`] attached, before the next `update` or `shift_origin`.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    materials: Arc<SharedMaterialCache>,
    has_blocking_loads: bool,
    uploader: BatchUploader,
    stateless_uploader: StatelessUploader,
    gpu_sorter: DepthSorter,
    batch_scratch: BatchScratch,
    shadow_targets: Vec<ShadowTarget>,
    /// Whether the previous `prepare` had a scene depth for GPU collisions.
    had_collision_depth: bool,
}

impl Renderer {
    /// Creates a renderer on the host's `device`. The renderer needs no device features, and stays
    /// within WebGL2's limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let materials = SharedMaterialCache::new(device, queue);
        let stateless_uploader =
            StatelessUploader::new(device, queue, &materials.lock().factory.stateless_layouts);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            materials,
            stateless_uploader,
            has_blocking_loads: false,
            uploader: BatchUploader::new(device, queue),
            gpu_sorter: DepthSorter::default(),
            batch_scratch: BatchScratch::default(),
            shadow_targets: Vec::new(),
            had_collision_depth: false,
        }
    }

    /// Makes [`prepare`](Self::prepare) create all pipelines and textures, however long that takes. No load then
    /// waits for this renderer, so a capture does not depend on the machine's speed.
    pub fn with_blocking_loads(mut self) -> Self {
        self.has_blocking_loads = true;
        self
    }

    /// Creates a view, which the host keeps across frames. If no earlier view had an equal `target`,
    /// the next `prepare` starts to create a pipeline for each loaded material, and waits for those that it draws.
    pub fn view(&mut self, target: impl Into<Target>) -> View {
        let target = target.into();
        View::new(target, self.create_bindings(Pass::Color(target)))
    }

    /// Creates a view for one shadow map, cascade or cube face with `depth`, which the host keeps across frames.
    /// While one exists, [`prepare`](Self::prepare) uploads every opaque and cutout mesh.
    pub fn create_shadow_view(&mut self, depth: Depth) -> ShadowView {
        let pass = Pass::ShadowMap(depth);
        let bindings = self.create_bindings(pass);
        if let Some(target) = self.shadow_targets.iter().find(|target| *target.depth == depth) {
            return ShadowView::new(target, bindings);
        }
        let target = ShadowTarget {
            depth: depth.into(),
            pass_index: self.materials.lock().register_pass(pass),
            casters: Vec::new(),
            sort_buffers: Vec::new(),
        };
        let view = ShadowView::new(&target, bindings);
        self.shadow_targets.push(target);
        view
    }

    fn create_bindings(&mut self, pass: Pass) -> ViewBindings {
        let mut materials = self.materials.lock();
        let pass_index = materials.register_pass(pass);
        ViewBindings::new(
            &self.device,
            &self.queue,
            materials.factory.pipelines.get_view_layout(pass_index),
            pass,
        )
    }

    /// Creates the pipelines and uploads the textures of `effect` now, instead of at its first draw.
    pub fn preload(&mut self, effect: &Effect) {
        let mut budget = LoadBudget::UNLIMITED;
        self.materials.lock().preload_effect(effect, &mut budget);
    }

    /// Preloads the effects that `fx` has loaded, and makes its background loads wait for this renderer.
    fn preload_loaded_effects(&mut self, fx: &Effects) {
        let mut budget = LoadBudget::UNLIMITED;
        if !self.has_blocking_loads {
            budget = LoadBudget::for_frame(fx.settings.threads);
            fx.add_resource_loader(Arc::<SharedMaterialCache>::downgrade(&self.materials));
        }
        let mut materials = self.materials.lock();
        materials.has_stateless |= fx.has_stateless_drawing();
        fx.loaded_effects().for_each(|effect| materials.preload_effect(effect, &mut budget));
    }

    /// Returns the number of pipelines that this renderer has created.
    pub fn get_created_pipeline_count(&self) -> usize {
        self.materials.lock().factory.pipelines.created_count.load(Ordering::Relaxed)
    }

    /// Returns the errors found in custom shaders since the last call. Each is also logged.
    pub fn take_errors(&mut self) -> Vec<embra_asset::Error> {
        std::mem::take(&mut self.materials.lock().factory.errors)
    }

    /// Culls, sorts and uploads the particles and particle lights of the last update of `fx`, for
    /// each of `views`. Also [preloads](Self::preload) every loaded effect. From the first call on, the background
    /// loads of `fx` include their pipelines and textures, which are then created outside this call.
    pub fn prepare(&mut self, fx: &Effects, views: &mut [&mut View]) {
        self.preload_loaded_effects(fx);
        for view in views.iter_mut() {
            view.lighting.lights.clear();
            view.lighting.lights.extend(fx.get_lights_for_mask(view.mask & view.camera.mask));
        }
        self.set_collision_depth(fx, views);
        self.prepare_batches(fx.batches(), views);
        Compute::of(fx).into_iter().for_each(Compute::submit_recorded_work);
        let mut emitters = fx.loaded_effects().flat_map(|effect| effect.emitters());
        if fx.gpu().is_some() && emitters.any(|emitter| emitter.requirements.depth.is_some()) {
            views.iter_mut().for_each(|view| view.reads_depth = true);
        }
    }

    /// Gives the GPU back end of `fx` the first single-sampled scene depth among `views`, for
    /// collisions.
    fn set_collision_depth(&mut self, fx: &Effects, views: &[&mut View]) {
        let mut single_sampled = views.iter().filter(|view| !view.target.reads_multisampled_depth);
        let scene =
            single_sampled.find_map(|view| Some((view.bindings.get_scene_depth()?, view.camera)));
        let had_depth = std::mem::replace(&mut self.had_collision_depth, scene.is_some());
        let Some(compute) = Compute::of(fx) else { return };
        match scene {
            Some((depth, camera)) => compute.set_scene(depth, &camera),
            None if had_depth => compute.clear_scene(),
            None => {}
        }
    }

    /// Culls, sorts and uploads `batches` for each of `views`. An unsorted batch is uploaded once for
    /// all views.
    ///
    /// # Panics
    ///
    /// May panic if another renderer created one of `views`.
    pub fn prepare_batches<'a>(
        &mut self,
        batches: impl Iterator<Item = Batch<'a>>,
        views: &mut [&mut View],
    ) {
        let batches = self.batch_scratch.collect_batches(batches);
        self.materials.lock().remove_unused();
        self.uploader.begin_frame(batches.len());
        self.stateless_uploader.begin_frame(&batches);
        for view in views {
            view.build_draw_list(&batches);
            view.upload_uniforms();
            self.create_draw_calls(&batches, view);
        }
        self.create_shadow_casters(&batches);
        self.uploader.end_frame();
        self.stateless_uploader.end_frame();
        self.gpu_sorter.submit();
        self.batch_scratch.recycle_batches(batches);
    }

    /// Replaces the draw calls of `view` with those of its draw list.
    fn create_draw_calls(&mut self, batches: &[Batch], view: &mut View) {
        let pass_index =
            self.materials.lock().factory.pipelines.find_pass_index(Pass::Color(view.target));
        let pass_index = pass_index.expect("`view` was created by another `Renderer`");
        let mut gpu_sorted_records =
            sort_gpu_batches(&self.device, &mut self.gpu_sorter, batches, view);
        view.calls.clear();
        let mut materials = self.materials.lock();
        let items =
            group_additive_items(view.draw_list.iter_items(batches), &mut materials, pass_index);
        for IndexedItem { draw_index, item, .. } in items {
            let material = materials.get_or_create(&item.batch, pass_index);
            let create_call = |records| DrawCall {
                section: item.draw.section,
                ..DrawCall::new(&item.batch, material, records)
            };
            if let Some((data, program)) = item.batch.stateless.zip(material.program_group) {
                let filter = DepthFilter {
                    plane: DepthPlane::new(&view.camera.view, &item.batch),
                    depths: item.draw.get_depth_range(),
                };
                let draws =
                    self.stateless_uploader.create_draws(item.draw.batch, data, program, filter);
                view.calls.extend(draws.map(|draw| DrawCall {
                    section: item.draw.section,
                    ..DrawCall::from_stateless(&item.batch, material, draw)
                }));
            } else if item.batch.on_device.is_none() {
                view.calls.extend(self.uploader.upload_item(&item).map(create_call));
            } else if item.draw.is_sorted || DrawablePool::has_mesh_list(&item.batch) {
                let records = gpu_sorted_records.remove(&draw_index).unwrap_or_default();
                view.calls.extend(records.into_iter().map(create_call));
            } else {
                let pools = DrawablePool::list_on_device(&self.device, &item.batch);
                view.calls.extend(pools.map(|pool| create_call(pool.get_unsorted_records())));
            }
        }
        merge_adjacent_calls(&mut view.calls);
    }

    /// Replaces the casters of each shadow target with those among `batches`.
    fn create_shadow_casters(&mut self, batches: &[Batch]) {
        for target in &mut self.shadow_targets {
            target.casters.clear();
            let has_views = target.has_views();
            let ShadowTarget { pass_index, casters, sort_buffers, .. } = target;
            let mut sorted_pool_count = 0;
            for (batch_index, batch) in batches
                .iter()
                .enumerate()
                .filter(|(_, batch)| has_views && has_shadows(batch.material))
            {
                let mut materials = self.materials.lock();
                let material = materials.get_or_create(batch, *pass_index);
                let create_caster =
                    |records| ShadowCaster::new(DrawCall::new(batch, material, records), batch);
                let pools = DrawablePool::list_on_device(&self.device, batch);
                if let Some((data, program)) = batch.stateless.zip(material.program_group) {
                    let draws = self.stateless_uploader.create_draws(
                        batch_index,
                        data,
                        program,
                        DepthFilter::ALL,
                    );
                    casters.extend(draws.map(|draw| {
                        ShadowCaster::new(DrawCall::from_stateless(batch, material, draw), batch)
                    }));
                } else if batch.on_device.is_none() {
                    let records = self.uploader.upload_batch(batch_index, batch);
                    casters.extend(records.map(create_caster));
                } else if DrawablePool::has_mesh_list(batch) {
                    for pool in pools {
                        sort_buffers.resize_with(
                            sort_buffers.len().max(sorted_pool_count + 1),
                            Default::default,
                        );
                        let buffers = &mut sort_buffers[sorted_pool_count];
                        let records = self.gpu_sorter.sort_pool(
                            &pool,
                            None,
                            std::slice::from_ref(&(0..1)),
                            buffers,
                        );
                        casters.extend(records.into_iter().map(create_caster));
                        sorted_pool_count += 1;
                    }
                } else {
                    casters.extend(pools.map(|pool| create_caster(pool.get_unsorted_records())));
                }
            }
            sort_buffers.truncate(sorted_pool_count);
        }
    }

    /// Returns whether the last `prepare` found any shadow caster. If not, no shadow view needs updating.
    pub fn has_shadow_casters(&self) -> bool {
        self.shadow_targets.iter().any(|target| !target.casters.is_empty())
    }

    /// Returns whether [`draw_shadows`](Self::draw_shadows) has anything to draw for `view`.
    pub fn has_shadow_draws(&self, view: &ShadowView) -> bool {
        view.iter_visible_calls(&self.shadow_targets).next().is_some()
    }

    /// Records the prepared shadow casters that the light of `view` may see into `pass`, whose only attachment
    /// has the view's depth format and one sample.
    pub fn draw_shadows(&self, view: &ShadowView, pass: &mut wgpu::RenderPass) {
        view.record_into(&self.shadow_targets, pass);
    }

    /// Records all prepared draws of `view` into `pass`, whose attachments match the view's target.
    pub fn draw(&self, view: &View, pass: &mut wgpu::RenderPass) {
        self.draw_part(view, pass, |_, _| true);
    }

    /// Records the draws in one of the [sections](View::sections) of `view`, except distortion.
    pub fn draw_section(&self, view: &View, pass: &mut wgpu::RenderPass, section: u32) {
        pass.set_bind_group(VIEW_GROUP, &view.bindings.bind_group, &[]);
        let start = view.calls.partition_point(|call| call.section < section);
        view.calls[start..]
            .iter()
            .take_while(|call| call.section == section)
            .filter(|call| call.phase != Phase::Distortion)
            .for_each(|call| call.record_into(pass));
    }

    /// Records the draws of `view` for which `should_draw(layer, phase)` returns true, so that the
    /// host can record its draws between layers or phases.
    pub fn draw_part(
        &self,
        view: &View,
        pass: &mut wgpu::RenderPass,
        should_draw: impl Fn(i32, Phase) -> bool,
    ) {
        pass.set_bind_group(VIEW_GROUP, &view.bindings.bind_group, &[]);
        view.calls
            .iter()
            .filter(|call| should_draw(call.layer, call.phase))
            .for_each(|call| call.record_into(pass));
    }
}
