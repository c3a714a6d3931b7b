//! The data texture, read as a shader reads it.

use embra::glam::Mat4;
use embra_render::{DataTexture, DrawItem, DrawOrder};
use embra_shader::data_texture::{DrawHeader, LAYER_QUAD_COUNT};

use crate::*;

const QUAD_SIZE: usize = 16;
const LAYER_SIZE: usize = LAYER_QUAD_COUNT * QUAD_SIZE;

/// A host's copy of the texture, which is cleared when its size changes.
#[derive(Default)]
struct HostTexture {
    bytes: Vec<u8>,
}

impl HostTexture {
    /// Returns the number of uploaded layers.
    fn upload_frame(&mut self, data: &mut DataTexture) -> usize {
        let size = data.finish_frame() * LAYER_SIZE;
        if size != self.bytes.len() {
            self.bytes = vec![0; size];
        }
        let copy_layer = |layer: embra_render::DataLayer| {
            self.bytes[layer.index * LAYER_SIZE..][..LAYER_SIZE].copy_from_slice(layer.bytes);
        };
        data.take_changed_layers().map(copy_layer).count()
    }

    fn read_word(&self, address: usize, component: usize) -> usize {
        u32::from_ne_bytes(self.bytes[address * QUAD_SIZE..].as_chunks().0[component]) as usize
    }

    fn read_spawn_record(
        &self,
        draw_index: usize,
        instance_index: usize,
        record_size: usize,
    ) -> &[u8] {
        let header_address = self.read_word(0, 0) + 2 * draw_index;
        let record_index = self.read_word(header_address, 1) + instance_index;
        let page_record_count = self.read_word(self.read_word(header_address, 0), 1);
        let page_address =
            self.read_word(self.read_word(header_address, 0) + record_index / page_record_count, 0);
        &self.bytes[page_address * QUAD_SIZE + record_index % page_record_count * record_size..]
            [..record_size]
    }
}

#[test]
fn paged_records_survive_growth_kills_and_restores() {
    let mut fx = create_manager();
    fx.set_stateless_drawing(true);
    let keys = "looping = true\nrate = 8000\nlifetime = 0.5\ndraw.blend = 'additive'";
    add_effect(&mut fx, "stream", &create_effect_source(keys));
    let mut handles = vec![fx.play("stream").start()];
    let mut data = DataTexture::default();
    let mut texture = HostTexture::default();
    let mut order = DrawOrder::default();
    let mut snapshot = None;
    for frame in 0..200 {
        match frame {
            50 => handles.extend((0..5).map(|_| fx.play("stream").start())),
            100 => snapshot = Some(fx.snapshot().unwrap()),
            110 => _ = fx.kill(handles[2]),
            120 => fx.restore(snapshot.as_ref().unwrap()).result().unwrap(),
            140 => handles[1..].iter().for_each(|&handle| _ = fx.stop(handle)),
            _ => {}
        }
        run_for(&mut fx, FRAME);
        let [batch] = Vec::from_iter(fx.batches())[..] else { panic!("expected one batch") };
        order.build([batch], &Mat4::IDENTITY, |_| true);
        data.begin_frame();
        let item = DrawItem::new(&order, &order.get_draws()[0], batch);
        let records = data.push_records(&item, 0, &Mat4::IDENTITY);
        data.set_header(3, DrawHeader { records: records.addresses, ..DrawHeader::default() });
        let layer_count = texture.upload_frame(&mut data);

        let stateless = batch.stateless.unwrap();
        let record_size = stateless.get_record_size();
        let segments = stateless.iter_segments(stateless.get_positions());
        let expected: Vec<_> =
            segments.flat_map(|segment| segment.bytes.chunks(record_size)).collect();
        let read_record = |index| texture.read_spawn_record(3, index, record_size);
        assert!((0..records.instance_count).map(read_record).eq(expected), "frame {frame}");
        if frame == 99 {
            assert!(records.instance_count * record_size > 10 * LAYER_SIZE);
            assert!(layer_count <= 3, "a steady frame uploads {layer_count} layers");
        }
    }
}
