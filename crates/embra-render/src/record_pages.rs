//! Copies of large stateless batches in pages, to which each frame adds only the new spawn records.

use std::collections::HashMap;

use embra_shader::data_texture::{LAYER_QUAD_COUNT, Quad};
use embra_sim::stateless::StatelessDrawData;

use crate::record_ring::RecordRing;

const PAGE_SIZE: u64 = (LAYER_QUAD_COUNT * size_of::<Quad>()) as u64;

/// One layer of the data texture.
pub(crate) struct Page {
    pub(crate) quads: Vec<Quad>,
    pub(crate) is_dirty: bool,
}

/// The copy of one batch: a ring whose buffers are pages.
#[derive(Default)]
pub(crate) struct Mirror {
    pub(crate) ring: RecordRing,
    /// The index in [`RecordPages::pages`] of each of the ring's buffers.
    pub(crate) page_indices: Vec<usize>,
    is_used: bool,
}

#[derive(Default)]
pub(crate) struct RecordPages {
    pub(crate) pages: Vec<Page>,
    free_indices: Vec<usize>,
    /// Keyed by [`StatelessDrawData::get_storage_key`].
    mirrors: HashMap<usize, Mirror>,
}

impl RecordPages {
    /// Frees the pages of the batches that have not been updated since the last call.
    pub(crate) fn free_unused_pages(&mut self) {
        self.mirrors.retain(|_, mirror| {
            if !mirror.is_used {
                self.free_indices.extend(&mirror.page_indices);
            }
            std::mem::take(&mut mirror.is_used)
        });
    }

    /// Copies the records of `data` that are new or have changed.
    pub(crate) fn update_mirror(&mut self, data: &StatelessDrawData) -> &Mirror {
        let mirror = self.mirrors.entry(data.get_storage_key()).or_default();
        mirror.is_used = true;
        if mirror.ring.fit_capacity(data, PAGE_SIZE) {
            self.free_indices.append(&mut mirror.page_indices);
            mirror.page_indices.resize_with(mirror.ring.get_buffer_count(), || {
                self.free_indices.pop().unwrap_or_else(|| {
                    self.pages.push(Page { quads: vec![[0; 4]; LAYER_QUAD_COUNT], is_dirty: true });
                    self.pages.len() - 1
                })
            });
        }
        mirror.ring.upload_changes(data, |slice| {
            let page = &mut self.pages[mirror.page_indices[slice.buffer_index]];
            page.is_dirty = true;
            let page_bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut page.quads);
            let mut offset = slice.offset as usize;
            for segment in data.iter_segments(slice.positions) {
                page_bytes[offset..][..segment.bytes.len()].copy_from_slice(segment.bytes);
                offset += segment.bytes.len();
            }
        });
        mirror
    }
}
