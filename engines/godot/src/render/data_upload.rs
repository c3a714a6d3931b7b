//! Uploads the data texture.

use embra_render::DataTexture;
use embra_shader::data_texture::{LAYER_QUAD_COUNT, LAYER_ROW_COUNT, Quad, TEXTURE_WIDTH};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::TextureLayeredType;
use godot::prelude::*;

use super::images::{ImageData, ImageFormat};
use super::rid::OwnedRid;
use crate::dynamic::DynamicObject;

/// The most layers that desktop GPUs allow in an array texture, which is 128 MB of records.
const MAX_LAYER_COUNT: usize = 2048;

fn create_layer_image(bytes: &[u8]) -> Variant {
    let size = [TEXTURE_WIDTH as u32, LAYER_ROW_COUNT as u32];
    ImageData { size, format: ImageFormat::Rgba16Uint, has_mipmaps: false, bytes }.create_image()
}

fn create_empty_texture(layer_count: usize) -> Rid {
    let image = create_layer_image(&vec![0; LAYER_QUAD_COUNT * size_of::<Quad>()]);
    let images: VarArray = std::iter::repeat_n(image, layer_count).collect();
    let arguments = vslice![images, TextureLayeredType::LAYERED_2D_ARRAY];
    RenderingServer::singleton().invoke("texture_2d_layered_create", arguments)
}

pub(super) struct DataUploader {
    /// Keeps its id when it grows, so materials need no update.
    pub(super) texture: OwnedRid,
    layer_count: usize,
}

impl DataUploader {
    pub(super) fn new() -> Self {
        Self { texture: OwnedRid(create_empty_texture(2)), layer_count: 0 }
    }

    /// Finishes the frame of `data`, and uploads the layers that have changed.
    pub(super) fn upload_frame(&mut self, data: &mut DataTexture) {
        let mut server = RenderingServer::singleton();
        let layer_count = data.finish_frame();
        if std::mem::replace(&mut self.layer_count, layer_count) != layer_count {
            if layer_count > MAX_LAYER_COUNT {
                godot_error!(
                    "Embra: the draw data needs {layer_count} layers of 64 KB, and the limit is {MAX_LAYER_COUNT}"
                );
            }
            server.texture_replace(
                self.texture.0,
                create_empty_texture(layer_count.min(MAX_LAYER_COUNT)),
            );
        }
        for layer in data.take_changed_layers().filter(|layer| layer.index < MAX_LAYER_COUNT) {
            let arguments = [
                self.texture.0.to_variant(),
                create_layer_image(layer.bytes),
                (layer.index as i32).to_variant(),
            ];
            server.call("texture_2d_update", &arguments);
        }
    }
}
