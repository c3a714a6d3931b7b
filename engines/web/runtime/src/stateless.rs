//! Encodes the uploads and draws of stateless batches.

use embra::glam::Vec3;
use embra_render::{MIN_MIRRORED_SIZE, RecordRing};
use embra_shader::{ROW_TEXTURE_WIDTH, StatelessUniforms};
use embra_sim::stateless::StatelessDrawData;

use crate::commands::{
    BufferOffset, CommandList, DrawCommand, FIRST_PERSISTENT_BUFFER, Header, get_address,
};
use crate::materials::MaterialId;

const WORDS_PER_TEXEL: usize = 4;
/// A mirror is freed after this many frames in which its batch was not drawn.
const MAX_IDLE_FRAME_COUNT: u32 = 120;

/// A batch's records in a buffer that keeps them between frames.
struct Mirror {
    storage_key: usize,
    ring: RecordRing,
    idle_frame_count: u32,
}

#[derive(Default)]
pub(crate) struct StatelessEncoder {
    /// Indexed by buffer, from [`FIRST_PERSISTENT_BUFFER`].
    mirrors: Vec<Option<Mirror>>,
    row_words: Vec<u32>,
}

impl StatelessEncoder {
    pub(crate) fn begin_frame(&mut self, commands: &mut CommandList) {
        self.row_words.clear();
        let is_unused = |mirror: &mut Mirror| {
            mirror.idle_frame_count += 1;
            mirror.idle_frame_count > MAX_IDLE_FRAME_COUNT
        };
        for (mirror, buffer_index) in self.mirrors.iter_mut().zip(FIRST_PERSISTENT_BUFFER..) {
            if mirror.take_if(is_unused).is_some() {
                commands.set_buffer_size(buffer_index, 0);
            }
        }
    }

    /// Returns the index in `mirrors` for `storage_key`, which may be vacant.
    fn find_mirror_index(&mut self, storage_key: usize) -> usize {
        let has_key = |mirror: &Option<Mirror>| {
            mirror.as_ref().is_some_and(|mirror| mirror.storage_key == storage_key)
        };
        let index = self.mirrors.iter().position(has_key);
        index.or_else(|| self.mirrors.iter().position(Option::is_none)).unwrap_or_else(|| {
            self.mirrors.push(None);
            self.mirrors.len() - 1
        })
    }

    pub(crate) fn encode_draws(
        &mut self,
        data: StatelessDrawData,
        material_id: MaterialId,
        commands: &mut CommandList,
    ) {
        let uniforms = StatelessUniforms {
            data,
            first_row_word: self.row_words.len() as u32,
            forward: Vec3::ZERO,
            depth_offset: 0.0,
            depths: f32::MIN..=f32::MAX,
        };
        data.iter_varying_fields().for_each(|words| self.row_words.extend_from_slice(words));
        let block_offset = commands.stage_block(&uniforms.encode_block()).offset;
        let create_draw = |start, record_count: u64| DrawCommand {
            material_id,
            instance_count: record_count as u32,
            block_offset,
            streams: [start; 3],
        };

        let positions = data.get_positions();
        let record_count = positions.end - positions.start;
        if record_count * (data.get_record_size() as u64) < MIN_MIRRORED_SIZE {
            let start = commands.stage_bytes(&[]);
            data.iter_segments(positions)
                .for_each(|segment| _ = commands.stage_bytes(segment.bytes));
            return commands.draws.push(create_draw(start, record_count));
        }

        let storage_key = data.get_storage_key();
        let index = self.find_mirror_index(storage_key);
        let buffer_index = FIRST_PERSISTENT_BUFFER + index as u32;
        let ring = RecordRing::default();
        let mirror =
            self.mirrors[index].get_or_insert(Mirror { storage_key, ring, idle_frame_count: 0 });
        mirror.idle_frame_count = 0;
        if mirror.ring.fit_capacity(&data, u64::MAX) {
            commands.set_buffer_size(buffer_index, mirror.ring.get_buffer_size() as u32);
        }
        mirror.ring.upload_changes(&data, |slice| {
            let mut offset = slice.offset as u32;
            for segment in data.iter_segments(slice.positions) {
                commands.write_buffer(BufferOffset { buffer_index, offset }, segment.bytes);
                offset += segment.bytes.len() as u32;
            }
        });
        for slice in mirror.ring.iter_slices(positions) {
            let start = BufferOffset { buffer_index, offset: slice.offset as u32 };
            commands.draws.push(create_draw(start, slice.count_records()));
        }
    }

    /// Pads the row texture's texels to a rectangle, and enters them in `header`.
    pub(crate) fn end_frame(&mut self, header: &mut Header) {
        let texel_count = self.row_words.len().div_ceil(WORDS_PER_TEXEL) as u32;
        let width = texel_count.min(ROW_TEXTURE_WIDTH);
        let height = texel_count.div_ceil(ROW_TEXTURE_WIDTH);
        self.row_words.resize((width * height) as usize * WORDS_PER_TEXEL, 0);
        header.row_address = get_address(&self.row_words);
        header.row_texture_size = [width, height];
    }
}
