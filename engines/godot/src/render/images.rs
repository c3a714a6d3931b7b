//! Creates Godot images and textures from bytes.

use godot::classes::{ClassDb, RenderingServer};
use godot::prelude::*;

use super::rid::OwnedRid;
use crate::dynamic::DynamicObject;

/// The values of `Image.Format`.
#[derive(Clone, Copy, Hash)]
pub(super) enum ImageFormat {
    Rgba8 = 5,
    RgbaHalf = 15,
    Rgba16Uint = 46,
}

#[derive(Hash)]
pub(super) struct ImageData<'a> {
    pub(super) size: [u32; 2],
    pub(super) format: ImageFormat,
    pub(super) has_mipmaps: bool,
    pub(super) bytes: &'a [u8],
}

impl ImageData<'_> {
    pub(super) fn create_image(&self) -> Variant {
        let [width, height] = self.size;
        let arguments = vslice![
            width,
            height,
            self.has_mipmaps,
            self.format as i32,
            PackedByteArray::from(self.bytes)
        ];
        ClassDb::singleton().class_call_static("Image", "create_from_data", arguments)
    }

    pub(super) fn create_texture(&self) -> OwnedRid {
        OwnedRid(RenderingServer::singleton().invoke("texture_2d_create", &[self.create_image()]))
    }
}
