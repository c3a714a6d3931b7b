//! Copies draw records from the GPU, for tools and tests.

use std::sync::mpsc;

use bytemuck::pod_collect_to_vec;
use embra::{Batch, Extra, Form, Link, Sprite};

use super::drawable::DrawablePool;
use super::layout::{NONE, RECORD_WORDS, header};
use super::readback_queue::CAN_BLOCK;
use super::recorder::Recorder;
use crate::Error;

/// The draw records of a batch, in the form that the CPU produces. A strip's points have a rotation of 0.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Batch`")]
pub struct ReadBack {
    pub sprites: Vec<Sprite>,
    pub forms: Vec<Form>,
    pub links: Vec<Link>,
    pub extras: Vec<Extra>,
}

impl ReadBack {
    /// Copies the records of `batch`. For a batch on the GPU this blocks, and on the web it fails.
    pub fn of(batch: &Batch) -> Result<Self, Error> {
        if batch.stateless.is_some() {
            return Err(Error::StatelessBatch);
        }
        let mut records = Self {
            sprites: batch.sprites.into(),
            forms: batch.forms.into(),
            links: batch.links.into(),
            extras: batch.extras.into(),
        };
        for pool in DrawablePool::list_pools(batch) {
            records.append_visible(&Self::download_pool(&pool)?, pool.mesh_index);
        }
        Ok(records)
    }

    /// Returns the records of `pool`, including the hidden ones.
    fn download_pool(pool: &DrawablePool) -> Result<Self, Error> {
        if !CAN_BLOCK {
            return Err(Error::Device(
                "`ReadBack` needs a blocking wait, which the web lacks".into(),
            ));
        }
        let mut recorder = Recorder::default();
        let layout = pool.layout;
        let starts = [layout.sprites_start, layout.forms_start, layout.extras_start];
        let stream_ids = starts.map(|start| {
            (start != NONE).then(|| {
                let word_count = RECORD_WORDS * layout.max_count;
                recorder
                    .request_readback(pool.records.slice_words(RECORD_WORDS * start, word_count))
            })
        });
        let count_id =
            recorder.request_readback(pool.metadata.slice_words(header::DRAW_ARGUMENTS + 1, 1));
        let is_strip = pool.is_strip;
        let (sender, receiver) = mpsc::channel();
        recorder.add_readback_callback(move |data, _| {
            let [sprites, forms, extras] =
                stream_ids.map(|id| id.map_or(&[][..], |id| data.get_words(id)));
            let mut records = Self {
                sprites: pod_collect_to_vec(sprites),
                extras: pod_collect_to_vec(extras),
                ..Self::default()
            };
            if is_strip {
                records.links = pod_collect_to_vec(forms);
                records.sprites.iter_mut().for_each(|sprite| sprite.rotation = 0.0);
            } else {
                records.forms = pod_collect_to_vec(forms);
                records.sprites.truncate(data.get_words(count_id)[0] as usize);
            }
            _ = sender.send(records);
        });
        recorder.submit_commands(&pool.context.get_submit_target());
        let device = &pool.context.device;
        recorder.readbacks.wait_for_readbacks(device, &mut Vec::new()).map_err(Error::Device)?;
        receiver.try_recv().map_err(|_| Error::Device("the readback did not complete".into()))
    }

    /// Appends the records of `source`, except those that a negative `life` hides and those of another
    /// mesh than `mesh_index`.
    fn append_visible(&mut self, source: &Self, mesh_index: u32) {
        for (index, sprite) in source.sprites.iter().enumerate() {
            if sprite.life >= 0.0 && (mesh_index == NONE || sprite.rotation == mesh_index as f32) {
                self.sprites.push(*sprite);
                self.forms.extend(source.forms.get(index));
                self.links.extend(source.links.get(index));
                self.extras.extend(source.extras.get(index));
            }
        }
    }
}
