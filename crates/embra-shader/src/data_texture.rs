//! The layout of the **data texture**, from which shaders fetch their inputs in an engine that cannot bind custom
//! vertex buffers. `embra_render::DataTexture` fills it.
//!
//! It is an array texture of four 16-bit unsigned channels, since a GPU may flush the bits of a small integer in a
//! float texture to zero. An **address** is the index of a quad. The first word of the texture is the address of a
//! table of [`DrawHeader`]s.

use crate::fog::FOG_FLOAT_COUNT;
use crate::view::VIEW_FLOAT_COUNT;

/// Four words, which occupy two texels.
pub type Quad = [u32; 4];

/// The number of quads in each row of texels.
pub const ROW_QUAD_COUNT: usize = 1024;
/// The number of rows in each layer. A layer is the unit of upload.
pub const LAYER_ROW_COUNT: usize = 4;
/// The number of quads in each layer.
pub const LAYER_QUAD_COUNT: usize = ROW_QUAD_COUNT * LAYER_ROW_COUNT;
/// The width of the texture in texels.
pub const TEXTURE_WIDTH: usize = 2 * ROW_QUAD_COUNT;
/// The offset in quads of a view's fog block, which follows its view block.
pub const FOG_QUAD_OFFSET: usize = VIEW_FLOAT_COUNT / 4;
/// The number of quads of a view's two blocks.
pub const VIEW_QUAD_COUNT: usize = FOG_QUAD_OFFSET + FOG_FLOAT_COUNT / 4;

/// The inputs of one draw. `godot/data_texture.gdshaderinc` reads this layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DrawHeader {
    /// The address of the first record in each stream. For a stateless batch: the address of its page table, the
    /// index of its first record in the first page, and the address of its uniform block. Each quad of a page table has
    /// the address of a page, and the number of records in each page.
    pub records: [u32; 3],
    /// The address of the view block and the fog block. Only their lights and fog are read.
    pub view_address: u32,
    /// The address of the poses of the cameras that share the scene. Each is a position and a back axis.
    pub cameras_address: u32,
    /// The number of those poses. With 0, every camera shows the draw.
    pub camera_count: u32,
    /// The index of the pose that the draw is sorted for. A camera that is nearer to another pose skips the draw.
    pub camera_index: u32,
    /// The scale of a canvas.
    pub pixels_per_meter: f32,
}

impl DrawHeader {
    /// A header that no camera or canvas shows, for a draw that only makes the engine compile a pipeline.
    pub const HIDDEN: Self = Self {
        records: [0; 3],
        view_address: 0,
        cameras_address: 0,
        camera_count: 0,
        camera_index: u32::MAX,
        pixels_per_meter: 0.0,
    };
}
