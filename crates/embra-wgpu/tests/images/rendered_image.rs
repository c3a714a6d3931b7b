//! An image read back from the GPU, and assertions about its pixels.

use embra_wgpu::Gpu;
use glam::{Vec2, Vec3};
use wgpu::TextureFormat;

/// The width and height of every test image, in pixels.
pub(crate) const IMAGE_SIZE: u32 = 64;

pub(crate) const BLACK: [f32; 3] = [0.0; 3];
pub(crate) const WHITE: [f32; 3] = [1.0; 3];
pub(crate) const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub(crate) const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
pub(crate) const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// The centers of an image's quadrants: top left, top right, bottom left and bottom right.
pub(crate) const QUADRANT_CENTERS: [[f32; 2]; 4] =
    [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]];

/// Positions in the image run from -1 to 1, with Y up.
#[derive(PartialEq)]
pub(crate) struct RenderedImage {
    /// The stored colors, top row first. An 8-bit channel is divided by 255.
    pub(crate) pixels: Vec<Vec3>,
}

impl RenderedImage {
    pub(crate) fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Self {
        let bytes = gpu.read_texture(texture).unwrap();
        let channels: Vec<f32> = match texture.format() {
            TextureFormat::Rgba16Float => {
                let (halves, _) = bytes.as_chunks();
                halves.iter().map(|&bits| half::f16::from_le_bytes(bits).into()).collect()
            }
            _ => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
        };
        Self { pixels: channels.chunks(4).map(Vec3::from_slice).collect() }
    }

    pub(crate) fn get_pixel(&self, [x, y]: [f32; 2]) -> Vec3 {
        let [column, row] = [x, -y].map(|value| ((value + 1.0) * 0.5 * IMAGE_SIZE as f32) as u32);
        self.pixels[(row * IMAGE_SIZE + column) as usize]
    }

    /// Iterates over the center of each pixel that is not black.
    pub(crate) fn iter_covered_positions(&self) -> impl Iterator<Item = Vec2> {
        let get_position = |index: u32| {
            let [x, y] = [index % IMAGE_SIZE, index / IMAGE_SIZE]
                .map(|value| (value as f32 + 0.5) / IMAGE_SIZE as f32 * 2.0 - 1.0);
            Vec2::new(x, -y)
        };
        (0..)
            .zip(&self.pixels)
            .filter(|(_, color)| color.max_element() > 0.01)
            .map(move |(index, _)| get_position(index))
    }

    /// Returns the number of pixels that are not black.
    pub(crate) fn count_covered_pixels(&self) -> usize {
        self.iter_covered_positions().count()
    }

    #[track_caller]
    pub(crate) fn assert_pixel_near(
        &self,
        position: [f32; 2],
        expected: [f32; 3],
        tolerance: f32,
    ) -> &Self {
        let actual = self.get_pixel(position);
        assert!(
            actual.abs_diff_eq(expected.into(), tolerance),
            "expected {expected:?} at {position:?}, got {actual}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn assert_pixel(&self, position: [f32; 2], expected: [f32; 3]) -> &Self {
        self.assert_pixel_near(position, expected, 0.005)
    }

    #[track_caller]
    pub(crate) fn assert_quadrants(&self, expected: [[f32; 3]; 4]) {
        for (position, color) in QUADRANT_CENTERS.into_iter().zip(expected) {
            self.assert_pixel(position, color);
        }
    }

    /// Asserts that the covered pixels have a bounding box with `center` and `half_size`, to within a
    /// pixel, and that they cover `area`, to within 8%.
    #[track_caller]
    pub(crate) fn assert_coverage(&self, center: [f32; 2], half_size: [f32; 2], area: f32) {
        let pixel_size = 2.0 / IMAGE_SIZE as f32;
        let min = self.iter_covered_positions().reduce(Vec2::min).expect("a covered pixel");
        let max = self.iter_covered_positions().fold(min, Vec2::max);
        let actual_center = (min + max) * 0.5;
        let actual_half_size = (max - min + pixel_size) * 0.5;
        let actual_area = self.count_covered_pixels() as f32 * pixel_size * pixel_size;
        assert!(
            actual_center.abs_diff_eq(center.into(), pixel_size)
                && actual_half_size.abs_diff_eq(half_size.into(), pixel_size * 1.01)
                && (actual_area / area - 1.0).abs() < 0.08,
            "expected center {center:?}, half size {half_size:?} and area {area}, \
             got {actual_center}, {actual_half_size} and {actual_area}"
        );
    }

    /// Asserts that the covered pixels form the rectangle with `center` and `half_size`.
    #[track_caller]
    pub(crate) fn assert_rectangle(&self, center: [f32; 2], half_size: [f32; 2]) {
        self.assert_coverage(center, half_size, 4.0 * Vec2::from(half_size).element_product());
    }
}
