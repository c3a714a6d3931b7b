//! The render targets that pipelines are created for.

/// The attachments of the render pass that particles are drawn in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The color format. A float or sRGB format blends in linear space, as effects are authored.
    /// `Rgba8Unorm`, `Bgra8Unorm` and `Rgb10a2Unorm` are assumed to hold sRGB values, and blend in sRGB space.
    pub color: wgpu::TextureFormat,
    /// The depth buffer to test against.
    pub depth: Option<Depth>,
    /// The number of samples per pixel.
    pub samples: u32,
    /// Whether the depth texture passed to [`View::set_scene`](crate::View::set_scene) is
    /// multisampled. WebGL2 cannot read such a texture.
    pub reads_multisampled_depth: bool,
    /// Whether every fragment adds 1 to the red channel instead of being shaded.
    pub counts_overdraw: bool,
    /// Whether particles take the view's [`fog`](crate::View::fog).
    pub has_fog: bool,
    /// Whether opaque and cutout meshes receive [the sun's shadows](crate::View::set_sun_shadows).
    pub receives_shadows: bool,
}

impl From<wgpu::TextureFormat> for Target {
    /// Returns a single-sampled target with no depth buffer.
    fn from(color: wgpu::TextureFormat) -> Self {
        Self {
            color,
            depth: None,
            samples: 1,
            reads_multisampled_depth: false,
            counts_overdraw: false,
            has_fog: false,
            receives_shadows: false,
        }
    }
}

/// A depth buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Depth {
    /// The depth format.
    pub format: wgpu::TextureFormat,
    /// Whether the near plane has a depth of 1 instead of 0.
    pub reversed: bool,
    /// Whether the pass may write depth, which `opaque` and `cutout` particles then do.
    pub writable: bool,
}

impl Depth {
    pub(crate) fn to_state(self, writes_depth: bool) -> wgpu::DepthStencilState {
        use wgpu::CompareFunction::{GreaterEqual, LessEqual};
        wgpu::DepthStencilState {
            format: self.format,
            depth_write_enabled: Some(writes_depth && self.writable),
            depth_compare: Some(if self.reversed { GreaterEqual } else { LessEqual }),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }
}
