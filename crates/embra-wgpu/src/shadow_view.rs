//! Draws opaque and cutout meshes into a shadow map of the host.

use std::sync::Arc;

use embra::{Batch, Camera};
use embra_render::Frustum;
use embra_shader::{Lighting, ViewUniforms};
use embra_sim::Bounds;

use crate::compute::SortBuffers;
use crate::draw_call::{DrawCall, VIEW_GROUP};
use crate::target::Depth;
use crate::view_bindings::ViewBindings;

/// One draw call of the meshes that cast shadows.
pub(crate) struct ShadowCaster {
    call: DrawCall,
    mask: u32,
    /// `None` for a batch on the GPU, which is not culled.
    bounds: Option<Bounds>,
}

impl ShadowCaster {
    pub(crate) fn new(call: DrawCall, batch: &Batch) -> Self {
        Self { call, mask: batch.mask, bounds: batch.on_device.is_none().then_some(batch.bounds) }
    }
}

/// One format of shadow maps, and the draws of the last `prepare` for it.
pub(crate) struct ShadowTarget {
    /// Each [`ShadowView`] of this format holds a reference.
    pub(crate) depth: Arc<Depth>,
    pub(crate) pass_index: usize,
    pub(crate) casters: Vec<ShadowCaster>,
    /// One entry for each GPU pool of a mesh list, which is sorted by mesh.
    pub(crate) sort_buffers: Vec<SortBuffers>,
}

impl ShadowTarget {
    pub(crate) fn has_views(&self) -> bool {
        Arc::strong_count(&self.depth) > 1
    }
}

/// One shadow map, cascade or cube face of the host.
pub struct ShadowView {
    depth: Arc<Depth>,
    /// `None` until the cameras are set.
    frustum: Option<Frustum>,
    bindings: ViewBindings,
}

impl ShadowView {
    pub(crate) fn new(target: &ShadowTarget, bindings: ViewBindings) -> Self {
        Self { depth: target.depth.clone(), frustum: None, bindings }
    }

    /// Sets the `light` that the shadow map is rendered from, whose mask selects the instances. Meshes that
    /// face the camera face `viewer`. This takes effect at the queue's next submission, so it may follow
    /// [`prepare`](crate::Renderer::prepare).
    pub fn set_cameras(&mut self, light: &Camera, viewer: &Camera) {
        let uniforms = ViewUniforms {
            view_matrix: viewer.view,
            projection_matrix: viewer.projection,
            lighting: &Lighting::default(),
            is_depth_reversed: self.depth.reversed,
            has_scene_depth: false,
        };
        self.bindings.write_view(&uniforms.encode_shadow_map_block(light.projection * light.view));
        self.frustum = Some(Frustum::new(light));
    }

    /// Iterates over the calls for this view's format among `targets` that the light may see.
    pub(crate) fn iter_visible_calls<'a>(
        &'a self,
        targets: &'a [ShadowTarget],
    ) -> impl Iterator<Item = &'a DrawCall> {
        let is_visible = |caster: &&ShadowCaster| {
            self.frustum.as_ref().is_some_and(|frustum| {
                frustum.mask & caster.mask != 0
                    && caster.bounds.is_none_or(|bounds| frustum.may_see(bounds, 0.0))
            })
        };
        let targets = targets.iter().filter(|target| target.depth == self.depth);
        targets.flat_map(|target| &target.casters).filter(is_visible).map(|caster| &caster.call)
    }

    pub(crate) fn record_into(&self, targets: &[ShadowTarget], pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(VIEW_GROUP, &self.bindings.bind_group, &[]);
        self.iter_visible_calls(targets).for_each(|call| call.record_into(pass));
    }
}
