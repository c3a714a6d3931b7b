//! Renders a golden effect, and compares images within a tolerance.

use embra::glam::Vec3;
use embra::{Camera, EffectId, Effects};
use embra_wgpu::{Gpu, Ground, Stage};
use image::RgbaImage;

use crate::world::{cast_rays_at_floor, populate_world};

/// The width and height of an image, in pixels.
const IMAGE_SIZE: u32 = 64;
/// The image shows the effect after this many frames at 60 Hz.
const FRAME_COUNT: usize = 42;

/// A pixel is an outlier if a channel differs by more than this, of 255. Adapters differ by a few
/// levels in texture filtering, half-float blending and the precision of `pow` and `exp`.
const MAX_CHANNEL_DIFFERENCE: u8 = 8;
/// The outliers allowed, 1% of the pixels. Adapters snap vertices to different subpixel grids, so an
/// edge can cover another of a pixel's four samples, which changes the pixel by a quarter.
const MAX_OUTLIER_COUNT: usize = (IMAGE_SIZE * IMAGE_SIZE / 100) as usize;
/// The limit on the mean signed difference of a channel, of 255. Rounding errors cancel in that mean,
/// but a change of brightness that makes no pixel an outlier does not.
const MAX_MEAN_DIFFERENCE: f32 = 1.0;

/// Draws every image with one camera, over one ground.
pub(crate) struct ImageRenderer {
    gpu: Gpu,
    stage: Stage,
}

impl ImageRenderer {
    /// Opens the default adapter, or the back end that `WGPU_BACKEND` names.
    pub(crate) fn new() -> Self {
        let gpu = Gpu::new().unwrap();
        let mut stage = Stage::new(&gpu.device, &gpu.queue);
        stage.ground = Some(Ground { center: Vec3::ZERO, radius: 4.0 });
        Self { gpu, stage }
    }

    /// Draws the current frame of `fx`.
    pub(crate) fn render_frame(&mut self, fx: &Effects) -> RgbaImage {
        let camera = Camera::looking_at(Vec3::new(0.0, 3.2, 5.6), Vec3::Y * 1.2, 40.0, 1.0);
        let pixels =
            self.gpu.read_texture(self.stage.render(fx, &camera, [IMAGE_SIZE; 2])).unwrap();
        RgbaImage::from_raw(IMAGE_SIZE, IMAGE_SIZE, pixels).unwrap()
    }
}

/// Plays `effect` at the origin, up to the frame that its image shows.
pub(crate) fn advance_to_image_frame(fx: &mut Effects, effect: EffectId) {
    let owner = populate_world(fx, Vec3::ZERO).unwrap();
    fx.play(effect).on(owner, "").seed(1).try_start().unwrap();
    for _ in 0..FRAME_COUNT {
        cast_rays_at_floor(fx);
        fx.update(1.0 / 60.0, &[]).result().unwrap();
    }
}

/// Returns a description of the difference if `actual` is not within the tolerance of `expected`.
pub(crate) fn compare_images(actual: &RgbaImage, expected: &RgbaImage) -> Result<(), String> {
    assert_eq!(actual.dimensions(), expected.dimensions());
    let mut outlier_count = 0;
    let mut channel_sums = [0_i32; 4];
    for (actual, expected) in actual.pixels().zip(expected.pixels()) {
        let differences: [i32; 4] = std::array::from_fn(|channel| {
            i32::from(actual[channel]) - i32::from(expected[channel])
        });
        let is_outlier =
            differences.iter().any(|difference| difference.abs() > MAX_CHANNEL_DIFFERENCE.into());
        outlier_count += usize::from(is_outlier);
        channel_sums.iter_mut().zip(differences).for_each(|(sum, difference)| *sum += difference);
    }
    let channel_means = channel_sums.map(|sum| sum as f32 / (IMAGE_SIZE * IMAGE_SIZE) as f32);
    let is_biased = channel_means.iter().any(|mean| mean.abs() > MAX_MEAN_DIFFERENCE);
    if outlier_count > MAX_OUTLIER_COUNT || is_biased {
        return Err(format!(
            "{outlier_count} outlier pixels (limit {MAX_OUTLIER_COUNT}), \
             mean RGBA difference {channel_means:.2?} (limit {MAX_MEAN_DIFFERENCE})"
        ));
    }
    Ok(())
}
