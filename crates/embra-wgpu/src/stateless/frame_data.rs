//! Uploads one frame's uniform blocks and row fields, with one write for many draws.

use embra_shader::{ROW_TEXTURE_WIDTH, STATELESS_WORD_COUNT};
use wgpu::{BindingResource, TextureUsages};

use super::bindings::{BLOCK_SIZE, BlockBinding};
use crate::bindings::{create_bind_group, create_buffer, create_texture_descriptor};

const BLOCKS_PER_PAGE: usize = 256;
const WORDS_PER_TEXEL: usize = 4;
const WORDS_PER_LINE: usize = WORDS_PER_TEXEL * ROW_TEXTURE_WIDTH as usize;

// No device requires more alignment of a dynamic offset.
const _: () = assert!(BLOCK_SIZE.is_multiple_of(256));

/// A buffer of [`BLOCKS_PER_PAGE`] uniform blocks.
struct Page {
    buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

pub(super) struct FrameData {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// Created on first use. Each of `pages` binds it.
    row_texture: Option<wgpu::Texture>,
    row_words: Vec<u32>,
    pages: Vec<Page>,
    blocks: Vec<[u32; STATELESS_WORD_COUNT]>,
}

impl FrameData {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
    ) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            row_texture: None,
            row_words: Vec::new(),
            pages: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Discards the previous frame's data, and grows the row texture for `row_word_count` words.
    pub(super) fn begin_frame(&mut self, row_word_count: usize) {
        self.row_words.clear();
        self.blocks.clear();
        let line_count = row_word_count.div_ceil(WORDS_PER_LINE) as u32;
        if line_count > self.row_texture.as_ref().map_or(0, wgpu::Texture::height) {
            let height =
                line_count.next_power_of_two().min(self.device.limits().max_texture_dimension_2d);
            if self.row_texture.as_ref().is_none_or(|texture| texture.height() < height) {
                self.row_texture = Some(create_row_texture(&self.device, height));
                self.pages.clear();
            }
        }
    }

    /// Appends `fields` to the row texture, and returns their first word index. Returns `None` if they exceed the
    /// device's largest texture.
    pub(super) fn push_row_fields<'a>(
        &mut self,
        fields: impl Iterator<Item = &'a [u32]>,
    ) -> Option<u32> {
        let start = self.row_words.len();
        fields.for_each(|words| self.row_words.extend_from_slice(words));
        let capacity =
            WORDS_PER_LINE * self.row_texture.as_ref().map_or(0, wgpu::Texture::height) as usize;
        if self.row_words.len() > capacity {
            self.row_words.truncate(start);
            return None;
        }
        Some(start as u32)
    }

    pub(super) fn push_block(&mut self, block: [u32; STATELESS_WORD_COUNT]) -> BlockBinding {
        let index = self.blocks.len();
        self.blocks.push(block);
        if index / BLOCKS_PER_PAGE == self.pages.len() {
            let page = self.create_page();
            self.pages.push(page);
        }
        BlockBinding {
            bind_group: self.pages[index / BLOCKS_PER_PAGE].bind_group.clone(),
            offset: (index % BLOCKS_PER_PAGE * BLOCK_SIZE) as u32,
        }
    }

    fn create_page(&mut self) -> Page {
        let texture = self.row_texture.get_or_insert_with(|| create_row_texture(&self.device, 1));
        let view = texture.create_view(&Default::default());
        let buffer = create_buffer(
            &self.device,
            (BLOCKS_PER_PAGE * BLOCK_SIZE) as u64,
            wgpu::BufferUsages::UNIFORM,
        );
        let block = wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: wgpu::BufferSize::new(BLOCK_SIZE as u64),
        };
        let resources = [BindingResource::Buffer(block), BindingResource::TextureView(&view)];
        let bind_group = create_bind_group(&self.device, &self.layout, resources);
        Page { buffer, bind_group }
    }

    /// Writes the frame's data to the queue.
    pub(super) fn end_frame(&mut self) {
        for (page, blocks) in self.pages.iter().zip(self.blocks.chunks(BLOCKS_PER_PAGE)) {
            self.queue.write_buffer(&page.buffer, 0, bytemuck::cast_slice(blocks.as_flattened()));
        }
        let Some(texture) = self.row_texture.as_ref().filter(|_| !self.row_words.is_empty()) else {
            return;
        };
        let texel_count = self.row_words.len().div_ceil(WORDS_PER_TEXEL) as u32;
        let size = wgpu::Extent3d {
            width: texel_count.min(ROW_TEXTURE_WIDTH),
            height: texel_count.div_ceil(ROW_TEXTURE_WIDTH),
            depth_or_array_layers: 1,
        };
        let line_word_count = size.width as usize * WORDS_PER_TEXEL;
        self.row_words.resize(line_word_count * size.height as usize, 0);
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some((line_word_count * size_of::<u32>()) as u32),
            ..Default::default()
        };
        self.queue.write_texture(
            texture.as_image_copy(),
            bytemuck::cast_slice(&self.row_words),
            layout,
            size,
        );
    }
}

fn create_row_texture(device: &wgpu::Device, height: u32) -> wgpu::Texture {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    device.create_texture(&create_texture_descriptor(
        [ROW_TEXTURE_WIDTH, height],
        wgpu::TextureFormat::Rgba32Uint,
        usage,
    ))
}
