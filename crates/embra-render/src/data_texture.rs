//! Packs a frame's draws into the [data texture](embra_shader::data_texture).

use bytemuck::{cast_slice, cast_slice_mut};
use embra_shader::data_texture::{DrawHeader, LAYER_QUAD_COUNT, Quad, VIEW_QUAD_COUNT};
use embra_shader::{Fog, Lighting, StatelessUniforms, ViewUniforms};
use embra_sim::stateless::{RowValues, StatelessDrawData};
use glam::Mat4;

use crate::depth::DepthPlane;
use crate::draw_list::DrawItem;
use crate::record_pages::RecordPages;
use crate::record_ring::MIN_MIRRORED_SIZE;

const QUAD_SIZE: usize = size_of::<Quad>();
const LAYER_SIZE: usize = LAYER_QUAD_COUNT * QUAD_SIZE;
/// The fewest layers that are reserved for the data that every frame rewrites.
const MIN_FRAME_LAYER_COUNT: usize = 8;

/// The records of a draw in the data texture.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawRecords {
    /// The value of [`DrawHeader::records`].
    pub addresses: [u32; 3],
    /// The number of instances to draw.
    pub instance_count: usize,
}

/// The spawn records and row fields of a stateless batch in the current frame.
#[derive(Clone, Copy)]
struct StatelessBatch {
    page_table_address: u32,
    first_record: u32,
    first_row_word: u32,
}

/// The contents of a data texture. In each frame, call [`begin_frame`](Self::begin_frame), add views and draws, and then
/// upload the layers that [`finish_frame`](Self::finish_frame) reports.
///
/// The first layers are rewritten in every frame. The others hold the spawn records of large stateless batches.
#[derive(Default)]
pub struct DataTexture {
    frame_quads: Vec<Quad>,
    frame_layer_count: usize,
    layer_count: usize,
    headers: Vec<DrawHeader>,
    record_pages: RecordPages,
    /// The addresses of the page table entries that are relative to the first of `record_pages`.
    relative_entries: Vec<usize>,
    /// Indexed by batch.
    stateless_batches: Vec<Option<StatelessBatch>>,
}

/// One layer to upload.
pub struct DataLayer<'a> {
    /// The index of the layer.
    pub index: usize,
    /// The texels, with 16-bit channels in the machine's byte order.
    pub bytes: &'a [u8],
}

impl DataTexture {
    /// Discards the previous frame's views and draws.
    pub fn begin_frame(&mut self) {
        self.frame_quads.clear();
        self.frame_quads.push(Quad::default());
        self.headers.clear();
        self.relative_entries.clear();
        self.stateless_batches.clear();
        self.record_pages.free_unused_pages();
    }

    fn get_next_address(&self) -> u32 {
        self.frame_quads.len() as u32
    }

    /// Appends `bytes`, padded to whole quads, and returns their address.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> u32 {
        let address = self.get_next_address();
        let (quads, remainder) = bytes.as_chunks::<QUAD_SIZE>();
        self.frame_quads.extend(quads.iter().map(|&quad| bytemuck::cast::<_, Quad>(quad)));
        if !remainder.is_empty() {
            let mut last_quad = Quad::default();
            cast_slice_mut(&mut last_quad)[..remainder.len()].copy_from_slice(remainder);
            self.frame_quads.push(last_quad);
        }
        address
    }

    /// Appends the blocks of a view, and returns the value of [`DrawHeader::view_address`].
    pub fn push_view(&mut self, lighting: &Lighting, fog: &Fog) -> u32 {
        let view = ViewUniforms {
            view_matrix: Mat4::IDENTITY,
            projection_matrix: Mat4::IDENTITY,
            lighting,
            is_depth_reversed: true,
            has_scene_depth: true,
        };
        let address = self.push_bytes(cast_slice(&view.encode_block()));
        self.push_bytes(cast_slice(&fog.encode_block()));
        debug_assert_eq!(self.get_next_address() - address, VIEW_QUAD_COUNT as u32);
        address
    }

    /// Appends the poses of cameras, and returns the value of [`DrawHeader::cameras_address`].
    pub fn push_cameras(&mut self, world_from_cameras: impl Iterator<Item = Mat4>) -> u32 {
        let address = self.get_next_address();
        for matrix in world_from_cameras {
            self.push_bytes(cast_slice(&[matrix.w_axis, matrix.z_axis]));
        }
        address
    }

    /// Appends the records of `item`, for the camera with `view_matrix`. `batch_index` identifies the item's batch among
    /// all of the frame's.
    pub fn push_records(
        &mut self,
        item: &DrawItem,
        batch_index: usize,
        view_matrix: &Mat4,
    ) -> DrawRecords {
        let Some(data) = item.batch.stateless else {
            let streams = item.get_streams();
            let addresses =
                streams.to_array().map(|bytes| self.push_bytes(bytes.unwrap_or_default()));
            return DrawRecords { addresses, instance_count: streams.get_instance_count() };
        };
        if self.stateless_batches.len() <= batch_index {
            self.stateless_batches.resize(batch_index + 1, None);
        }
        let batch =
            self.stateless_batches[batch_index].unwrap_or_else(|| self.push_stateless_batch(&data));
        self.stateless_batches[batch_index] = Some(batch);
        let plane = DepthPlane::new(view_matrix, &item.batch);
        let uniforms = StatelessUniforms {
            data,
            first_row_word: batch.first_row_word,
            forward: plane.forward,
            depth_offset: plane.offset,
            depths: item.draw.get_depth_range(),
        };
        let block_address = self.push_bytes(cast_slice(&uniforms.encode_block()));
        let positions = data.get_positions();
        DrawRecords {
            addresses: [batch.page_table_address, batch.first_record, block_address],
            instance_count: (positions.end - positions.start) as usize,
        }
    }

    fn push_stateless_batch(&mut self, data: &StatelessDrawData) -> StatelessBatch {
        let first_row_word = 4 * self.frame_quads.len();
        let mut end_word = first_row_word;
        for values in data.iter_row_fields() {
            if let RowValues::Varying(words) = values {
                self.frame_quads.resize((end_word + words.len()).div_ceil(4), Quad::default());
                self.frame_quads.as_flattened_mut()[end_word..][..words.len()]
                    .copy_from_slice(words);
                end_word += words.len();
            }
        }
        let first_row_word = first_row_word as u32;
        let page_table_address = self.get_next_address();
        let positions = data.get_positions();
        let record_size = data.get_record_size() as u64;
        if (positions.end - positions.start) * record_size < MIN_MIRRORED_SIZE {
            self.frame_quads.push([page_table_address + 1, i32::MAX as u32, 0, 0]);
            data.iter_segments(positions).for_each(|segment| _ = self.push_bytes(segment.bytes));
            return StatelessBatch { page_table_address, first_record: 0, first_row_word };
        }
        let mirror = self.record_pages.update_mirror(data);
        let page_record_count = mirror.ring.get_buffer_size() / record_size;
        let first_record = (positions.start % page_record_count) as u32;
        for slice in mirror.ring.iter_slices(positions) {
            let page_address = mirror.page_indices[slice.buffer_index] * LAYER_QUAD_COUNT;
            self.relative_entries.push(self.frame_quads.len());
            self.frame_quads.push([page_address as u32, page_record_count as u32, 0, 0]);
        }
        StatelessBatch { page_table_address, first_record, first_row_word }
    }

    /// Sets the header of the draw whose `draw_index` uniform is `draw_index`.
    pub fn set_header(&mut self, draw_index: usize, header: DrawHeader) {
        if self.headers.len() <= draw_index {
            self.headers.resize(draw_index + 1, DrawHeader::default());
        }
        self.headers[draw_index] = header;
    }

    /// Completes the frame, and returns the number of layers. If that has changed, the host creates a new texture.
    pub fn finish_frame(&mut self) -> usize {
        self.frame_quads[0][0] = self.get_next_address();
        self.frame_quads.extend_from_slice(cast_slice(&self.headers));
        let used_layer_count = self.frame_quads.len().div_ceil(LAYER_QUAD_COUNT);
        self.frame_quads.resize(used_layer_count * LAYER_QUAD_COUNT, Quad::default());

        let pages = &mut self.record_pages.pages;
        if used_layer_count > self.frame_layer_count
            || self.frame_layer_count + pages.len() > self.layer_count
        {
            let add_headroom = |count: usize| count + count / 2;
            if used_layer_count > self.frame_layer_count {
                self.frame_layer_count = add_headroom(used_layer_count).max(MIN_FRAME_LAYER_COUNT);
            }
            self.layer_count =
                self.layer_count.max(self.frame_layer_count + add_headroom(pages.len()));
            pages.iter_mut().for_each(|page| page.is_dirty = true);
        }
        for &address in &self.relative_entries {
            self.frame_quads[address][0] += (self.frame_layer_count * LAYER_QUAD_COUNT) as u32;
        }
        self.layer_count
    }

    /// Iterates over the layers that have changed since they were last returned.
    pub fn take_changed_layers(&mut self) -> impl Iterator<Item = DataLayer<'_>> {
        let frame_layers = cast_slice(&self.frame_quads).chunks(LAYER_SIZE).enumerate();
        let pages = (self.frame_layer_count..).zip(&mut self.record_pages.pages);
        let pages = pages.filter_map(|(index, page)| {
            std::mem::take(&mut page.is_dirty).then(|| (index, cast_slice(&page.quads)))
        });
        frame_layers.chain(pages).map(|(index, bytes)| DataLayer { index, bytes })
    }
}
