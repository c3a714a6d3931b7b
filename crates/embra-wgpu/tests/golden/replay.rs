//! Plays one effect through a fixed sequence of calls, and hashes the output of every frame.
//!
//! The programs in `trials/` include this file and `world.rs`, so both use only the crate `embra`.

use std::fmt;

use embra::glam::{Quat, Vec3};
use embra::{Batch, Camera, DrawOrder, EffectId, Effects, Error, Event, Pose, Property};

use crate::world::{cast_rays_at_floor, populate_world};

const FRAME_COUNT: usize = 150;
/// The durations of consecutive frames, in seconds. The last is long enough to need substeps.
const FRAME_SECONDS: [f32; 5] = [1.0 / 60.0, 1.0 / 60.0, 1.0 / 144.0, 0.0, 0.07];
/// This frame lasts [`LONG_FRAME_SECONDS`], so that the simulation skips spawns.
const LONG_FRAME_INDEX: usize = 120;
const LONG_FRAME_SECONDS: f32 = 7.0;

/// A hash of a sequence of words that is equal on every target, which `std::hash::Hash` is not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct WordHash(u64);

impl WordHash {
    fn add_word(&mut self, word: u64) {
        // The increment makes a leading zero word change the hash.
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x0100_0000_01b3).wrapping_add(1);
    }

    fn add_integers<T: Copy + Into<u64>>(&mut self, integers: &[T]) {
        integers.iter().for_each(|&integer| self.add_word(integer.into()));
    }

    fn add_floats(&mut self, floats: &[f32]) {
        floats.iter().for_each(|float| self.add_word(float.to_bits().into()));
    }

    fn add_records(&mut self, batch: &Batch) {
        self.add_word(batch.sprites.len() as u64);
        self.add_integers::<u32>(bytemuck::cast_slice(batch.sprites));
        self.add_integers::<u32>(bytemuck::cast_slice(batch.forms));
        self.add_integers::<u32>(bytemuck::cast_slice(batch.links));
        self.add_integers::<u32>(bytemuck::cast_slice(batch.extras));
    }
}

/// The output of all frames of a replay, with one hash for each kind of output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ReplayHashes {
    /// The sum of the frames' particle counts.
    particle_count: usize,
    particles: WordHash,
    draw_data: WordHash,
    draw_list: WordHash,
    lights: WordHash,
    events: WordHash,
}

/// Writes the particle count and then the hashes, in the order of the fields.
impl fmt::Display for ReplayHashes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:>6}", self.particle_count)?;
        [self.particles, self.draw_data, self.draw_list, self.lights, self.events]
            .iter()
            .try_for_each(|hash| write!(formatter, " {:016x}", hash.0))
    }
}

impl ReplayHashes {
    /// Adds the last update of `fx`, whose batches `order` has sorted.
    fn add_frame(&mut self, fx: &Effects, effect: EffectId, order: &DrawOrder) {
        self.particle_count += fx.stats().particles;
        self.particles.add_word(fx.hash());
        let batches: Vec<_> = fx.batches().collect();
        for batch in &batches {
            self.draw_data.add_records(batch);
            self.draw_data.add_floats(&batch.bounds.min.to_array());
            self.draw_data.add_floats(&batch.bounds.max.to_array());
        }
        self.add_draw_list(&batches, order);
        for light in fx.lights() {
            self.lights.add_floats(bytemuck::cast_ref::<_, [f32; 8]>(light));
        }
        self.add_events(fx.events(), effect);
    }

    fn add_draw_list(&mut self, batches: &[Batch], order: &DrawOrder) {
        for draw in order.get_draws() {
            let indices = [draw.batch, draw.records.start, draw.records.end];
            self.draw_list.add_integers(&indices.map(|index| index as u64));
            if draw.is_sorted {
                let sorted = order.get_sorted_batch(draw.batch, batches[draw.batch]);
                let sprites = &sorted.sprites[draw.records.clone()];
                self.draw_list.add_integers::<u32>(bytemuck::cast_slice(sprites));
            }
        }
    }

    fn add_events(&mut self, events: &[Event], effect: EffectId) {
        // A pack also loads other effects.
        let is_relevant = |event: &&Event| !matches!(event, Event::Loaded(id) if *id != effect);
        self.events.add_word(events.iter().filter(is_relevant).count() as u64);
        for event in events {
            if let Event::Particle { event, .. } = event {
                self.events.add_integers(event.name.as_bytes());
                self.events.add_word(event.time.to_bits());
                for vector in [event.position, event.velocity, event.normal] {
                    self.events.add_floats(&vector.to_array());
                }
            }
        }
    }
}

/// Plays `effect` on a moving owner, mirrored, delayed, towards a target, fading out and across an
/// origin shift. `fx` must be a manager that has played nothing.
pub(crate) fn replay_effect(mut fx: Effects, effect: EffectId) -> Result<ReplayHashes, Error> {
    let camera = Camera::looking_at(Vec3::new(3.0, 2.0, 12.0), Vec3::Y, 60.0, 1.5);
    let owner = populate_world(&mut fx, Vec3::X)?;
    fx.play(effect).on(owner, "").try_start()?;
    let mirrored_pose =
        Pose::at([-2.0, 0.5, 1.0]).rotated(Quat::from_rotation_z(0.7)).scaled([-1.5; 3]);
    let mirrored = fx.play(effect).at(mirrored_pose).warm_up(0.02).try_start()?;
    fx.tween(mirrored, Property::TimeScale, 0.5, 1.0).result()?;

    let mut order = DrawOrder::default();
    let mut hashes = ReplayHashes::default();
    for frame_index in 0..FRAME_COUNT {
        let rotation = Quat::from_rotation_y(frame_index as f32 * 0.05);
        fx.move_owner(owner, Pose::at(rotation * Vec3::X).rotated(rotation)).result()?;
        match frame_index {
            20 => _ = fx.play(effect).on(owner, "").to_point([3.0, 1.0, -2.0]).try_start()?,
            40 | 125 => _ = fx.play(effect).at([0.0, 0.0, -3.0]).delay(0.01).try_start()?,
            // A short one-shot has ended by now, so the handle may be stale.
            60 => _ = fx.fade_out(mirrored, 0.3),
            80 => fx.shift_origin([0.5, 0.0, 0.25]).result()?,
            _ => {}
        }
        let seconds = match frame_index {
            LONG_FRAME_INDEX => LONG_FRAME_SECONDS,
            _ => FRAME_SECONDS[frame_index % FRAME_SECONDS.len()],
        };
        cast_rays_at_floor(&mut fx);
        fx.update(seconds, &[camera]).result()?;
        order.build(fx.batches(), &camera.view, |_| true);
        hashes.add_frame(&fx, effect, &order);
    }
    Ok(hashes)
}
