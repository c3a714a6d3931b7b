//! A minimal host, which draws particles into its own render pass as an engine would.

use std::sync::{LazyLock, Mutex, PoisonError};

use embra::Effects;
use embra_wgpu::{
    Camera, Depth, Fog, Gpu, HalfResolutionPass, Lighting, Renderer, ShadowCascade, ShadowView,
    SunShadows, Target, View,
};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};
use wgpu::{Backends, TextureFormat, TextureUsages, TextureView};

use crate::rendered_image::{IMAGE_SIZE, RenderedImage};
use crate::scenes::create_scene;

const SHADOW_DEPTH: Depth =
    Depth { format: TextureFormat::Depth32Float, reversed: false, writable: true };

/// Runs `test` on a device of each graphics back end, with WebGL2's limits.
pub(crate) fn for_each_backend(test: impl Fn(&Gpu)) {
    static GPUS: LazyLock<Mutex<Vec<Gpu>>> = LazyLock::new(|| {
        let required_backends = if cfg!(target_os = "linux") {
            &[Backends::VULKAN, Backends::GL][..]
        } else {
            &[Backends::PRIMARY]
        };
        let create_gpu = |&backends| {
            Gpu::with_backends(backends, |_| wgpu::Limits::downlevel_webgl2_defaults())
                .unwrap_or_else(|error| panic!("{backends:?} is required: {error}"))
        };
        Mutex::new(required_backends.iter().map(create_gpu).collect())
    });
    for gpu in &*GPUS.lock().unwrap_or_else(PoisonError::into_inner) {
        println!("on {:?}", gpu.adapter.get_info().backend);
        test(gpu);
    }
}

/// Returns an orthographic camera that looks at the origin from the direction `from`. The camera
/// sees from -1 to 1 along its X and Y, and 5 m to either side of the origin along its Z.
pub(crate) fn create_orthographic_camera(from: Vec3) -> Camera {
    Camera {
        projection: directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 10.0),
        ..Camera::looking_at(from.normalize() * 5.0, Vec3::ZERO, 1.0, 1.0)
    }
}

pub(crate) struct Host {
    pub(crate) camera: Camera,
    pub(crate) target: Target,
    pub(crate) lighting: Lighting,
    pub(crate) fog: Fog,
    /// The camera of the sun's shadow map.
    pub(crate) sun_camera: Option<Camera>,
    /// The gray level that the color is cleared to. The depth is cleared to 0.5.
    pub(crate) clear_gray: f64,
    /// The constant value of the scene depth texture.
    pub(crate) scene_depth: Option<f32>,
    /// The effects that are drawn into the scene color texture.
    pub(crate) background_scene: Option<Effects>,
    pub(crate) has_half_resolution_pass: bool,
    /// The depths that split the view's draws.
    pub(crate) split_depths: Vec<f32>,
    /// The only section that is drawn.
    pub(crate) section: Option<u32>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            camera: create_orthographic_camera(Vec3::Z),
            target: TextureFormat::Rgba16Float.into(),
            lighting: Lighting::default(),
            fog: Fog::default(),
            sun_camera: None,
            clear_gray: 0.0,
            scene_depth: None,
            background_scene: None,
            has_half_resolution_pass: false,
            split_depths: Vec::new(),
            section: None,
        }
    }
}

fn create_attachment(
    gpu: &Gpu,
    format: TextureFormat,
    samples: u32,
    usage: TextureUsages,
) -> TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: IMAGE_SIZE, height: IMAGE_SIZE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

fn create_cleared_depth_attachment(
    view: &TextureView,
    depth: f32,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), ..Default::default() });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

impl Host {
    pub(crate) fn draw_image(&self, gpu: &Gpu, fx: &Effects) -> RenderedImage {
        self.draw_with_renderer(gpu, &mut Renderer::new(&gpu.device, &gpu.queue), fx)
    }

    pub(crate) fn draw_with_renderer(
        &self,
        gpu: &Gpu,
        renderer: &mut Renderer,
        fx: &Effects,
    ) -> RenderedImage {
        RenderedImage::read_back(gpu, self.render_to_texture(gpu, renderer, fx).texture())
    }

    /// Draws `shadow_view` into the second layer of a shadow map, and binds that to `view`.
    fn render_shadow_map(
        &self,
        gpu: &Gpu,
        renderer: &Renderer,
        shadow_view: &ShadowView,
        view: &mut View,
    ) {
        let shadow_map = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 2 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: SHADOW_DEPTH.format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let layer = shadow_map.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: 1,
            ..Default::default()
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let depth_stencil_attachment = Some(create_cleared_depth_attachment(&layer, 1.0));
        let descriptor =
            wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
        renderer.draw_shadows(shadow_view, &mut encoder.begin_render_pass(&descriptor));
        gpu.queue.submit([encoder.finish()]);
        let cascades = self.sun_camera.iter().map(|camera| ShadowCascade {
            clip_from_world: camera.projection * camera.view,
            far_distance: 10.0,
            normal_bias: 0.03,
            layer: 1,
        });
        view.set_sun_shadows(
            &shadow_map,
            &SunShadows { cascades: cascades.collect(), depth_bias: 0.02, overlap: 0.0 },
        );
    }

    fn render_to_texture(&self, gpu: &Gpu, renderer: &mut Renderer, fx: &Effects) -> TextureView {
        let Target { color: format, depth, samples, .. } = self.target;
        let color = create_attachment(
            gpu,
            format,
            1,
            TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING,
        );
        let multisampled_color =
            (samples > 1).then(|| create_attachment(gpu, format, samples, TextureUsages::empty()));
        let depth = depth
            .map(|depth| create_attachment(gpu, depth.format, samples, TextureUsages::empty()));
        let scene_color = self
            .background_scene
            .as_ref()
            .map(|fx| Self::default().render_to_texture(gpu, renderer, fx));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let scene_depth = self.scene_depth.map(|depth| {
            let samples = if self.target.reads_multisampled_depth { samples } else { 1 };
            let view = create_attachment(
                gpu,
                TextureFormat::Depth32Float,
                samples,
                TextureUsages::TEXTURE_BINDING,
            );
            let depth_stencil_attachment = Some(create_cleared_depth_attachment(&view, depth));
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment,
                ..Default::default()
            });
            view
        });

        let mut view = renderer.view(self.target);
        view.camera = self.camera;
        view.lighting = self.lighting.clone();
        view.set_scene(scene_depth.as_ref(), scene_color.as_ref());
        view.fog = self.fog;
        view.dividers.clone_from(&self.split_depths);
        let shadow_view = self.sun_camera.map(|camera| {
            let mut shadow_view = renderer.create_shadow_view(SHADOW_DEPTH);
            shadow_view.set_cameras(&camera, &self.camera);
            shadow_view
        });
        let mut half_pass = (self.has_half_resolution_pass)
            .then(|| HalfResolutionPass::new(&gpu.device, &gpu.queue, renderer, self.target));
        if let Some(half_pass) = &mut half_pass {
            half_pass.split_view(&mut view);
            renderer.prepare(fx, &mut [&mut view, &mut half_pass.view]);
            half_pass.render(renderer, &mut encoder, None);
        } else {
            renderer.prepare(fx, &mut [&mut view]);
        }
        if let Some(shadow_view) = &shadow_view {
            self.render_shadow_map(gpu, renderer, shadow_view, &mut view);
        }

        let load = wgpu::LoadOp::Clear(wgpu::Color {
            r: self.clear_gray,
            g: self.clear_gray,
            b: self.clear_gray,
            a: 1.0,
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled_color.as_ref().unwrap_or(&color),
                depth_slice: None,
                resolve_target: multisampled_color.as_ref().and(Some(&color)),
                ops: wgpu::Operations { load, ..Default::default() },
            })],
            depth_stencil_attachment: depth
                .as_ref()
                .map(|view| create_cleared_depth_attachment(view, 0.5)),
            ..Default::default()
        });
        match self.section {
            Some(section) => renderer.draw_section(&view, &mut pass, section),
            None => renderer.draw(&view, &mut pass),
        }
        half_pass.iter().for_each(|half_pass| half_pass.composite(&mut pass));
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        color
    }
}

/// Draws one emitter with `keys` from the front, over black.
pub(crate) fn draw_emitter(gpu: &Gpu, keys: &str) -> RenderedImage {
    Host::default().draw_image(gpu, &create_scene(&[keys]))
}

pub(crate) fn create_host_viewing_from(from: Vec3) -> Host {
    Host { camera: create_orthographic_camera(from), ..Host::default() }
}

pub(crate) fn create_host_with_projection(projection: Mat4) -> Host {
    Host { camera: Camera { projection, ..create_orthographic_camera(Vec3::Z) }, ..Host::default() }
}
