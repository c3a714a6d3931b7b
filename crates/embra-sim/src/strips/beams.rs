//! Builds beams: one strip from each particle to its target.

use embra_asset::limits;
use embra_asset::material::{Strip, StripProfile};
use embra_kernel::hash;
use glam::{Vec2, Vec3};

use super::ends::EndFractions;
use super::{ParticleRecords, Strips};
use crate::draw::Sprite;

/// The relative frequency and amplitude of each noise octave of a jagged beam.
const JAGGED_OCTAVES: [[f32; 2]; 3] = [[1.0, 1.0], [2.7, 0.45], [7.1, 0.2]];
/// The noise fades in over the reciprocal of this fraction of the length, at both ends of a beam.
const TAPER_SLOPE: f32 = 6.0;

/// The subdivision and noise settings of a beam.
#[derive(Clone, Copy)]
pub(crate) struct BeamShape {
    pub(crate) segment_count: u32,
    /// The number of noise cells along the beam.
    pub(crate) noise_frequency: f32,
    pub(crate) is_jagged: bool,
}

/// Samples 1D value noise with two components from -1 to 1. `ease` shapes the interpolation between
/// integer values of `x`.
#[inline]
fn sample_noise(x: f32, seed: u32, ease: impl Fn(f32) -> f32) -> Vec2 {
    let get_lattice_value = |index: u32| {
        let bits = hash(seed.wrapping_add(index));
        Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)) / 32_768.0
    };
    let index = x as u32;
    get_lattice_value(index).lerp(get_lattice_value(index + 1), ease(x - index as f32))
}

fn smoothstep(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}

/// Sums octaves of linearly interpolated noise at `x`.
fn sample_jagged_offset(x: f32, seed: u32) -> Vec2 {
    let octaves = JAGGED_OCTAVES.map(|[frequency, amplitude]| {
        sample_noise(x * frequency + frequency * 300.0, seed, std::convert::identity) * amplitude
    });
    octaves.into_iter().sum()
}

/// Samples smooth noise at `x` with both `seeds`, and blends the results by the fraction of `phase`.
fn sample_smooth_offset(x: f32, seeds: [u32; 2], phase: f32) -> Vec2 {
    let [current, next] = seeds.map(|seed| sample_noise(x, seed, smoothstep));
    current.lerp(next, smoothstep(phase.fract()))
}

impl Strips {
    /// Replaces the strips with one beam for each of `particles`.
    pub(crate) fn build_beams(
        &mut self,
        particles: ParticleRecords,
        settings: &Strip,
        shape: BeamShape,
    ) {
        self.clear();
        let point_count = shape.segment_count + 1;
        let max_beam_count = (limits::PARTICLES / point_count) as usize;
        let beams = particles.sprites.iter().zip(particles.anchors).take(max_beam_count);
        for (particle_index, (sprite, anchor)) in beams.enumerate() {
            let start = Vec3::from(sprite.position);
            let end = anchor.get_beam_target();
            let first_point = self.sprites.len();
            let (x_axis, y_axis) = (end - start).normalize_or(Vec3::Y).any_orthonormal_pair();
            let phase = anchor.get_beam_phase();
            let seed = hash(phase as u32);
            let next_seed = hash((phase as u32).wrapping_add(1));
            let sample_offset = |x: f32| match shape.is_jagged {
                true => sample_jagged_offset(x, seed),
                false => sample_smooth_offset(x, [seed, next_seed], phase),
            };
            self.sprites.extend((0..point_count).map(|point_index| {
                let fraction = point_index as f32 / shape.segment_count as f32;
                let taper = smoothstep((fraction.min(1.0 - fraction) * TAPER_SLOPE).min(1.0));
                let amplitude = anchor.get_beam_amplitude() * taper;
                let offset = match amplitude > 0.0 {
                    true => sample_offset(fraction * shape.noise_frequency) * amplitude,
                    false => Vec2::ZERO,
                };
                let position = start.lerp(end, fraction) + x_axis * offset.x + y_axis * offset.y;
                Sprite { position: position.into(), ..*sprite }
            }));
            self.append_attributes(
                particles,
                std::iter::repeat_n(particle_index, point_count as usize),
            );
            self.measure_links(first_point, settings, 0.0);
            self.finish_links(first_point, settings, EndFractions::WHOLE);
            if settings.profile != StripProfile::Flat {
                self.pack_frames(first_point, settings, x_axis, &mut |_, _| {});
            }
        }
    }
}
