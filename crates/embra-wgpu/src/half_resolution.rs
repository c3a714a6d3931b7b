//! Draws a view's blended particles at half its resolution, and composites them over the scene.

use embra_render::Phase;
use wgpu::{BindingResource, TextureFormat, TextureUsages, TextureView};

use crate::attachments::Attachments;
use crate::bindings::{self, UNIFORMS, get_texture_binding_type};
use crate::pass::Pass;
use crate::pipeline::{create_pipeline_descriptor, create_shader_module};
use crate::renderer::Renderer;
use crate::target::{Depth, Target};
use crate::view::View;

const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The textures and bind groups for one scene depth texture.
struct HalfTextures {
    scene_depth: TextureView,
    color: TextureView,
    tested_depth: TextureView,
    /// A copy of `tested_depth`, since WebGL2 cannot sample an attachment.
    sampled_depth: TextureView,
    scene_group: wgpu::BindGroup,
    half_group: wgpu::BindGroup,
}

/// Shades a quarter of the fragments of a view's blended particles. Each frame, call
/// [`split_view`](Self::split_view), prepare both views, and then [`render`](Self::render) and
/// [`composite`](Self::composite).
pub struct HalfResolutionPass {
    /// The view of the blended particles, for [`Renderer::prepare`].
    pub view: View,
    device: wgpu::Device,
    queue: wgpu::Queue,
    scene_layout: wgpu::BindGroupLayout,
    half_layout: wgpu::BindGroupLayout,
    depth_pipeline: wgpu::RenderPipeline,
    composite_pipeline: wgpu::RenderPipeline,
    depth_coefficients: wgpu::Buffer,
    /// `None` while the main view has no scene depth.
    textures: Option<HalfTextures>,
}

/// Returns the target that stands in for `main`. It blends in the same color space, and has alpha.
fn get_half_target(main: Target) -> Target {
    let encodes_srgb = Pass::Color(main).get_variant().encodes_srgb;
    let color = if encodes_srgb { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba16Float };
    let reversed = main.depth.is_some_and(|depth| depth.reversed);
    let depth = Depth { format: DEPTH_FORMAT, reversed, writable: false };
    Target { depth: Some(depth), has_fog: main.has_fog, ..color.into() }
}

/// Returns a depth state that passes every fragment.
fn create_untested_state(format: TextureFormat, writes_depth: bool) -> wgpu::DepthStencilState {
    let state = Depth { format, reversed: false, writable: true }.to_state(writes_depth);
    wgpu::DepthStencilState { depth_compare: Some(wgpu::CompareFunction::Always), ..state }
}

impl HalfResolutionPass {
    /// Creates the pass for the views of `renderer` that have the target `main`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        renderer: &mut Renderer,
        main: Target,
    ) -> Self {
        let is_multisampled = main.reads_multisampled_depth;
        let depth_type = if is_multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        let source = format!(
            "@group(0) @binding(1) var scene_depth: {depth_type}<f32>;\n{}",
            include_str!("half_resolution.wgsl")
        );
        let module = create_shader_module(device, &source);
        let scene_types = [UNIFORMS, get_texture_binding_type(false, is_multisampled)];
        let scene_layout = bindings::create_render_layout(device, scene_types);
        let half_layout =
            bindings::create_render_layout(device, [get_texture_binding_type(false, false); 2]);
        let create_layout = |bind_group_layouts: &[_]| {
            let descriptor =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            device.create_pipeline_layout(&descriptor)
        };
        let depth_pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            layout: Some(&create_layout(&[Some(&scene_layout)])),
            depth_stencil: Some(create_untested_state(DEPTH_FORMAT, true)),
            ..create_pipeline_descriptor(&module, Some("halve_depth"), &[])
        });
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let main_targets = [Some(wgpu::ColorTargetState { blend, ..main.color.into() })];
        let composite_pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            layout: Some(&create_layout(&[Some(&scene_layout), Some(&half_layout)])),
            depth_stencil: main.depth.map(|depth| create_untested_state(depth.format, false)),
            multisample: wgpu::MultisampleState { count: main.samples, ..Default::default() },
            ..create_pipeline_descriptor(&module, Some("composite"), &main_targets)
        });
        let coefficients_size = size_of::<[f32; 4]>() as u64;
        Self {
            view: renderer.view(get_half_target(main)),
            device: device.clone(),
            queue: queue.clone(),
            scene_layout,
            half_layout,
            depth_pipeline,
            composite_pipeline,
            depth_coefficients: bindings::create_buffer(
                device,
                coefficients_size,
                wgpu::BufferUsages::UNIFORM,
            ),
            textures: None,
        }
    }

    /// Copies the camera and the settings of `main`, and sets the [phases](View::phases) of both views so that this
    /// pass has the blended particles. If `main` has no [scene depth](View::set_scene), it keeps all particles.
    pub fn split_view(&mut self, main: &mut View) {
        let scene_depth = main.bindings.get_scene_depth();
        if self.textures.as_ref().map(|textures| &textures.scene_depth) != scene_depth {
            self.textures = scene_depth.map(|depth| self.create_textures(depth));
            self.view
                .set_scene(self.textures.as_ref().map(|textures| &textures.sampled_depth), None);
        }
        let is_split = self.textures.is_some();
        main.phases = if is_split { Phase::Decal..=Phase::Distortion } else { Phase::ALL };
        self.view.phases = Phase::Covering..=Phase::Glowing;
        self.view.mask = if is_split { main.mask } else { 0 };
        self.view.camera = main.camera;
        self.view.lighting.clone_from(&main.lighting);
        self.view.fog = main.fog;
        self.view.layers.clone_from(&main.layers);
        self.view.hidden_materials.clone_from(&main.hidden_materials);

        let inverse = main.camera.projection.inverse();
        let coefficients = [inverse.z_axis.z, inverse.w_axis.z, inverse.z_axis.w, inverse.w_axis.w];
        self.queue.write_buffer(&self.depth_coefficients, 0, bytemuck::cast_slice(&coefficients));
    }

    fn create_textures(&self, scene_depth: &TextureView) -> HalfTextures {
        let texture = scene_depth.texture();
        let size = [texture.width(), texture.height()].map(|side| side.div_ceil(2));
        let create_texture =
            |format, usage| bindings::create_attachment(&self.device, size, format, 1, usage);
        let color = create_texture(self.view.target.color, TextureUsages::TEXTURE_BINDING);
        let sampled_depth = create_texture(DEPTH_FORMAT, TextureUsages::TEXTURE_BINDING);
        let scene_resources = [
            self.depth_coefficients.as_entire_binding(),
            BindingResource::TextureView(scene_depth),
        ];
        let half_resources = [&color, &sampled_depth].map(BindingResource::TextureView);
        HalfTextures {
            scene_depth: scene_depth.clone(),
            tested_depth: create_texture(DEPTH_FORMAT, TextureUsages::empty()),
            scene_group: bindings::create_bind_group(
                &self.device,
                &self.scene_layout,
                scene_resources,
            ),
            half_group: bindings::create_bind_group(
                &self.device,
                &self.half_layout,
                half_resources,
            ),
            color,
            sampled_depth,
        }
    }

    /// Returns whether the last `prepare` has left this pass any work. It then reads the scene depth.
    pub fn is_active(&self) -> bool {
        // A `depth` collider may read this view's depth.
        self.textures.is_some() && (self.view.get_draw_call_count() > 0 || self.view.reads_depth())
    }

    /// Records the passes that draw the prepared particles offscreen. `viewport` is the x, y, width and height of the
    /// main view in pixels, if that does not fill its target.
    pub fn render(
        &self,
        renderer: &Renderer,
        encoder: &mut wgpu::CommandEncoder,
        viewport: Option<[u32; 4]>,
    ) {
        let Some(textures) = self.textures.as_ref().filter(|_| self.is_active()) else { return };
        for depth in [&textures.sampled_depth, &textures.tested_depth] {
            let attachments = Attachments { depth: Some(depth), ..Attachments::default() };
            let mut pass = attachments.begin_pass_with_clears(encoder, None, Some(1.0));
            pass.set_pipeline(&self.depth_pipeline);
            pass.set_bind_group(0, &textures.scene_group, &[]);
            pass.draw(0..3, 0..1);
        }
        let depth = Some(&textures.tested_depth);
        let attachments = Attachments { depth, ..Attachments::from_color(&textures.color) };
        let clear_color = Some(wgpu::Color::TRANSPARENT);
        let mut pass = attachments.begin_pass_with_clears(encoder, clear_color, None);
        let scene = textures.scene_depth.texture();
        let viewport = viewport.unwrap_or([0, 0, scene.width(), scene.height()]);
        let [x, y, width, height] = viewport.map(|pixels| pixels as f32 * 0.5);
        pass.set_viewport(x, y, width, height, 0.0, 1.0);
        renderer.draw(&self.view, &mut pass);
    }

    /// Blends the result of [`render`](Self::render) into `pass`, whose attachments match the main view's target.
    pub fn composite(&self, pass: &mut wgpu::RenderPass) {
        let Some(textures) = self.textures.as_ref().filter(|_| self.is_active()) else { return };
        pass.set_pipeline(&self.composite_pipeline);
        pass.set_bind_group(0, &textures.scene_group, &[]);
        pass.set_bind_group(1, &textures.half_group, &[]);
        pass.draw(0..3, 0..1);
    }
}
