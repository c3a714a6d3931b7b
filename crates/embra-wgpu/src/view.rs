//! The per-camera state of a renderer.

use std::ops::RangeInclusive;
use std::sync::Arc;

use embra::{Batch, Camera, Material};
use embra_render::{DrawList, Phase, ViewSettings};
use embra_shader::{Fog, Lighting, SunShadows, ViewUniforms};
use glam::Mat4;

use crate::compute::SortBuffers;
use crate::draw_call::DrawCall;
use crate::target::Target;
use crate::view_bindings::ViewBindings;

/// One camera on one kind of render target. Changes to the fields take effect at the next
/// [`prepare`](crate::Renderer::prepare).
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// The lights of `lit` particles.
    pub lighting: Lighting,
    /// The fog, if the target [has fog](Target::has_fog).
    pub fog: Fog,
    /// The layers to draw. The default is all layers.
    pub layers: RangeInclusive<i32>,
    /// The render queues to draw. The default is all queues.
    pub phases: RangeInclusive<Phase>,
    /// An instance is drawn only if its [mask](embra::Rules::mask) shares a bit with this mask. The
    /// default has every bit set.
    pub mask: u32,
    /// Split depths: the view depths of the host's transparent objects, in any order. They split the
    /// draws into [sections](Self::sections), between which the host draws those objects.
    pub dividers: Vec<f32>,
    /// The materials of the emitters that are not drawn.
    pub hidden_materials: Vec<Arc<Material>>,
    pub(crate) target: Target,
    pub(crate) bindings: ViewBindings,
    pub(crate) reads_depth: bool,
    pub(crate) draw_list: DrawList,
    pub(crate) calls: Vec<DrawCall>,
    /// One entry for each GPU pool that this view sorts.
    pub(crate) sort_buffers: Vec<SortBuffers>,
}

impl View {
    pub(crate) fn new(target: Target, bindings: ViewBindings) -> Self {
        Self {
            camera: Camera::new(Mat4::IDENTITY, Mat4::IDENTITY),
            lighting: Lighting::default(),
            fog: Fog::default(),
            layers: i32::MIN..=i32::MAX,
            phases: Phase::ALL,
            mask: u32::MAX,
            dividers: Vec::new(),
            hidden_materials: Vec::new(),
            target,
            bindings,
            reads_depth: false,
            draw_list: DrawList::default(),
            calls: Vec::new(),
            sort_buffers: Vec::new(),
        }
    }

    /// Binds the scene's `depth`, for `soft` particles and decals, and a copy of the scene's `color`,
    /// for `distortion`. `depth` must have the size of the target, and the pass must not write to
    /// either texture. Without `depth`, particles are not soft and decals are flat. Without `color`,
    /// distortion is not drawn.
    pub fn set_scene(
        &mut self,
        depth: Option<&wgpu::TextureView>,
        color: Option<&wgpu::TextureView>,
    ) {
        self.bindings.set_scene(depth, color);
    }

    /// Binds the sun's `shadow_map`, a depth texture with an array layer for each cascade of `shadows`, for a
    /// target that [receives shadows](Target::receives_shadows). Its depth is reversed if that of the target
    /// is. This takes effect at the queue's next submission, so it may follow `prepare`.
    pub fn set_sun_shadows(&mut self, shadow_map: &wgpu::Texture, shadows: &SunShadows) {
        self.bindings.set_sun_shadows(shadow_map, shadows);
    }

    /// Returns the number of draw calls from the last `prepare`.
    pub fn get_draw_call_count(&self) -> usize {
        self.calls.len()
    }

    /// Iterates over the sections (depth slices) that have draws, back to front. Section `n` is in
    /// front of the furthest `n` [dividers](Self::dividers). Distortion is in no section.
    pub fn sections(&self) -> impl Iterator<Item = u32> {
        self.calls
            .chunk_by(|a, b| a.section == b.section)
            .filter(|calls| calls.iter().any(|call| call.phase != Phase::Distortion))
            .map(|calls| calls[0].section)
    }

    /// Returns whether a prepared draw, or a `depth` collider on the GPU, uses the scene depth.
    pub fn reads_depth(&self) -> bool {
        self.reads_depth
    }

    /// Returns whether a visible emitter has `distortion`, and so needs the scene color.
    pub fn reads_scene_color(&self) -> bool {
        self.draw_list.reads_scene_color()
    }

    pub(crate) fn build_draw_list(&mut self, batches: &[Batch]) {
        let settings = ViewSettings {
            camera: self.camera,
            layers: self.layers.clone(),
            phases: self.phases.clone(),
            mask: self.mask,
            hidden_materials: &self.hidden_materials,
            split_depths: &self.dividers,
            has_scene_color: self.bindings.has_scene_color(),
        };
        self.draw_list.build(batches, &settings);
        self.reads_depth = self.draw_list.reads_scene_depth();
    }

    pub(crate) fn upload_uniforms(&self) {
        let uniforms = ViewUniforms {
            view_matrix: self.camera.view,
            projection_matrix: self.camera.projection,
            lighting: &self.lighting,
            is_depth_reversed: self.target.depth.is_some_and(|depth| depth.reversed),
            has_scene_depth: self.bindings.get_scene_depth().is_some(),
        };
        self.bindings.write_view(&uniforms.encode_block());
        if self.target.has_fog {
            self.bindings.write_fog(&self.fog);
        }
    }
}
