//! Converts between the samples of a file and RGBA pixels.

use dds::ColorFormat;
use image::{DynamicImage, ImageBuffer, Rgba};

/// The type of a decoded channel.
pub(super) trait Sample: bytemuck::Pod + Into<f32> {
    /// The value of full intensity.
    const ONE: Self;
    /// The format of four samples.
    const RGBA: ColorFormat;

    /// Returns the sample that is nearest to `fraction` of [`Self::ONE`].
    fn from_fraction(fraction: f32) -> Self;

    fn wrap_buffer(size: [u32; 2], samples: Vec<Self>) -> Option<DynamicImage>;

    fn to_fraction(self) -> f32 {
        self.into() / Self::ONE.into()
    }
}

macro_rules! impl_sample {
    ($type:ty, $one:expr, $rounding:expr, $format:ident) => {
        impl Sample for $type {
            const ONE: Self = $one;
            const RGBA: ColorFormat = ColorFormat::$format;

            fn from_fraction(fraction: f32) -> Self {
                (fraction * Self::ONE as f32 + $rounding) as Self
            }

            fn wrap_buffer([width, height]: [u32; 2], samples: Vec<Self>) -> Option<DynamicImage> {
                ImageBuffer::<Rgba<Self>, _>::from_vec(width, height, samples).map(Into::into)
            }
        }
    };
}

impl_sample!(u8, u8::MAX, 0.5, RGBA_U8);
impl_sample!(u16, u16::MAX, 0.5, RGBA_U16);
impl_sample!(f32, 1.0, 0.0, RGBA_F32);

/// Returns the image of `pixels`, whose length must match `size`.
pub(super) fn create_image<T: Sample>(size: [u32; 2], pixels: Vec<[T; 4]>) -> DynamicImage {
    T::wrap_buffer(size, pixels.into_flattened()).expect("the length of `pixels` matches `size`")
}

/// The channels of a file's pixel: gray or RGB, and then any others. The first of those is alpha.
#[derive(Clone, Copy)]
pub(super) struct Channels {
    pub(super) is_gray: bool,
    pub(super) count: usize,
}

impl Channels {
    pub(super) fn count_color_channels(self) -> usize {
        if self.is_gray { 1 } else { 3 }
    }

    /// Returns the RGBA pixel whose channels `get_sample` returns by index.
    pub(super) fn gather_pixel<T: Sample>(self, get_sample: impl Fn(usize) -> T) -> [T; 4] {
        let alpha_index = self.count_color_channels();
        let alpha = if alpha_index < self.count { get_sample(alpha_index) } else { T::ONE };
        let [r, g, b] = if self.is_gray { [0; 3] } else { [0, 1, 2] }.map(get_sample);
        [r, g, b, alpha]
    }
}

/// Returns the straight color of `pixel`, which was composited over the gray level `matte`.
pub(super) fn remove_matte<T: Sample>(pixel @ [r, g, b, a]: [T; 4], matte: f32) -> [T; 4] {
    let alpha = a.to_fraction();
    if alpha <= 0.0 {
        return pixel;
    }
    let [r, g, b] = [r, g, b]
        .map(|sample| T::from_fraction((sample.to_fraction() - matte * (1.0 - alpha)) / alpha));
    [r, g, b, a]
}
