//! A renderer that prepares frames and draws none, for `embra bench`.

use anyhow::Result;
use embra::{Camera, Effects};
use embra_wgpu::{Compute, Gpu, Renderer, View};

pub(crate) struct FramePreparer<'a> {
    gpu: &'a Gpu,
    renderer: Renderer,
    view: View,
}

impl<'a> FramePreparer<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue).with_blocking_loads();
        Self { gpu, view: renderer.view(wgpu::TextureFormat::Rgba16Float), renderer }
    }

    /// Culls, sorts and uploads the particles of `manager` for `camera`.
    pub(crate) fn prepare_frame(&mut self, manager: &Effects, camera: Camera) {
        self.view.camera = camera;
        self.renderer.prepare(manager, &mut [&mut self.view]);
    }

    pub(crate) fn wait_for_uploads(&self) -> Result<()> {
        self.gpu.queue.submit([]);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Sorts for `camera`, and returns the GPU time since the last statistics of `manager` were taken.
    pub(crate) fn measure_sort_seconds(
        &mut self,
        manager: &mut Effects,
        camera: Camera,
    ) -> Result<f64> {
        self.prepare_frame(manager, camera);
        manager.wait_for_gpu().result()?;
        Ok(Compute::of(manager).map_or(0.0, |compute| compute.take_stats().gpu_seconds))
    }

    pub(crate) fn get_draw_call_count(&self) -> usize {
        self.view.get_draw_call_count()
    }
}
