//! Plays a generated effect in configurations whose results must agree.

use std::collections::BTreeMap;

use embra::{Backend, Effects, ForceField, Memory, Pose};
use embra_wgpu::{Compute, Gpu, ReadBack};
use glam::{Quat, Vec3};

use crate::generator::{Random, RandomEffect};

/// The seconds that each run covers.
const SECONDS: f32 = 3.0;
/// The update that follows a prewarm or a seek.
const LAST_UPDATE_SECONDS: f32 = 1.0 / 64.0;
pub(crate) const SKIPPED_SECONDS: f32 = SECONDS - LAST_UPDATE_SECONDS;

/// The constant velocities of an instance and of its parameter `push`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    velocity: Vec3,
    /// The rotation about the Y axis, in radians per second.
    angular_speed: f32,
    push_speed: f32,
}

impl Motion {
    /// Speeds are multiples of a quarter, so that positions are exact 5 km out too.
    pub(crate) fn generate(random: &mut Random, may_turn: bool) -> Self {
        let mut next_speed = |max: f32| (random.next_in(-max, max) * 4.0).round() / 4.0;
        Self {
            velocity: Vec3::new(next_speed(1.0), 0.0, next_speed(1.0)),
            angular_speed: if may_turn { next_speed(0.6) } else { 0.0 },
            push_speed: next_speed(0.4),
        }
    }
}

/// The division of a run into updates.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stepping {
    /// This many equal updates.
    Frames(u32),
    /// One update, after a prewarm of [`SKIPPED_SECONDS`].
    Prewarm,
    /// One update, after a seek to [`SKIPPED_SECONDS`].
    Seek,
}

/// The configuration of one run.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) stepping: Stepping,
    pub(crate) motion: Motion,
    /// The instance's initial position. The origin is shifted by `-start`, so that world-space forces
    /// are unchanged.
    pub(crate) start: Vec3,
    pub(crate) gpu: Option<&'a Gpu>,
}

/// The position of each live particle at the end of a run, by emitter index and particle id.
pub(crate) type Particles = Vec<BTreeMap<u32, Vec3>>;

impl Run<'_> {
    pub(crate) fn play(&self, effect: &RandomEffect) -> Particles {
        let is_prewarmed = matches!(self.stepping, Stepping::Prewarm);
        let mut fx = Effects::with_source(Memory::new());
        fx.settings.backend = Backend::Gpu;
        self.gpu.iter().for_each(|gpu| fx.attach_gpu(Compute::new(&gpu.device, &gpu.queue)));
        fx.add("it", if is_prewarmed { &effect.prewarmed } else { &effect.compiled }.clone())
            .unwrap();
        fx.add_force_field(ForceField {
            range: 6.0,
            push: Vec3::X,
            drag: 0.5,
            ..ForceField::default()
        })
        .unwrap();
        fx.shift_origin(-self.start).result().unwrap();
        let handle = fx.play("it").at(self.start).seed(1).try_start().unwrap();

        if let Stepping::Frames(count) = self.stepping {
            // The first update sets the initial pose and parameter value that the motion starts from.
            fx.update(1e-7, &[]).result().unwrap();
            for frame in 1..=count {
                let time = SECONDS * frame as f32 / count as f32;
                let rotation = Quat::from_rotation_y(self.motion.angular_speed * time);
                fx.move_to(
                    handle,
                    Pose::at(self.start + self.motion.velocity * time).rotated(rotation),
                );
                fx.set(handle, "push", self.motion.push_speed * time).result().unwrap();
                fx.update(SECONDS / count as f32, &[]).result().unwrap();
            }
        } else {
            if let Stepping::Seek = self.stepping {
                fx.seek(handle, SKIPPED_SECONDS).result().unwrap();
            }
            fx.update(LAST_UPDATE_SECONDS, &[]).result().unwrap();
        }

        fx.wait_for_gpu().result().unwrap();
        let mut particles = vec![BTreeMap::new(); effect.emitters.len()];
        for batch in fx.batches() {
            let sprites = ReadBack::of(&batch).unwrap().sprites;
            let entries = sprites
                .iter()
                .map(|sprite| (sprite.rotation as u32, Vec3::from(sprite.position) - self.start));
            particles[batch.layer as usize].extend(entries);
        }
        particles
    }
}
