//! What a ribbon's points keep from earlier frames. `ribbons/state.wgsl` does the same.

use embra_asset::layout::ribbon_state::{self, U_PERIOD};
use embra_asset::material::{Strip, StripProfile, Wrap};
use glam::Vec3;

use super::{ParticleRecords, Strips};
use crate::pool::Pool;

/// The values of [`ribbon_state`] for one particle.
pub(super) type PointState = [f32; ribbon_state::LEN];

/// Returns `u` plus the multiple of [`U_PERIOD`] that brings it nearest to `reference`.
fn unwrap_u(u: f32, reference: f32) -> f32 {
    u + ((reference - u) * (1.0 / U_PERIOD) + 0.5).floor() * U_PERIOD
}

impl Strips {
    /// Copies each particle's state from the columns of `pool` that start at `first_column`.
    pub(crate) fn load_states(&mut self, pool: &Pool, first_column: usize) {
        self.states.clear();
        for block in &pool.blocks {
            let columns = &block.columns[first_column..][..ribbon_state::LEN];
            let get_state = |lane| std::array::from_fn(|field| columns[field].floats()[lane]);
            self.states.extend((0..block.len).map(get_state));
        }
    }

    /// The inverse of [`Self::load_states`].
    pub(crate) fn store_states(&self, pool: &mut Pool, first_column: usize) {
        let mut states = self.states.iter();
        for block in &mut pool.blocks {
            for (lane, state) in (0..block.len).zip(&mut states) {
                for (column, &value) in block.columns[first_column..].iter_mut().zip(state) {
                    column.floats_mut()[lane] = value;
                }
            }
        }
    }

    /// Sets the world-fixed texture coordinates and the frames of the last ribbon, if `settings` has either.
    /// The ribbon starts at `first_point`, and ends with the `particles` at `indices`. Its last segment has been
    /// shortened to `tail_fraction`.
    #[inline(never)]
    pub(super) fn apply_states(
        &mut self,
        first_point: usize,
        particles: ParticleRecords,
        indices: &[u32],
        tail_fraction: f32,
        settings: &Strip,
    ) {
        let mut states = std::mem::take(&mut self.states);
        let head_count = self.links.len() - first_point - indices.len();
        let get_particle_index =
            |point: usize| Some(indices[point.checked_sub(head_count)?] as usize);
        let oldest = indices[indices.len() - 1] as usize;
        if settings.wrap == Wrap::World && !states.is_empty() {
            let links = &mut self.links[first_point..];
            let mut u = 0.0;
            let mut older_position = Vec3::from(particles.sprites[oldest].position);
            for (point, link) in links.iter_mut().enumerate().rev() {
                let index = get_particle_index(point);
                let sprite =
                    index.map_or(&self.sprites[first_point], |index| &particles.sprites[index]);
                u -= older_position.distance(sprite.position.into());
                older_position = sprite.position.into();
                if let Some(index) = index {
                    let stored_u = &mut states[index][ribbon_state::U];
                    if *stored_u >= U_PERIOD {
                        *stored_u = unwrap_u(u, 0.0);
                    }
                    u = unwrap_u(*stored_u, u);
                }
                link.u = u;
            }
            if let [.., next, tail] = links {
                tail.u = next.u + (tail.u - next.u) * tail_fraction;
            }
        }
        if settings.profile != StripProfile::Flat {
            let tail_state = states.get(oldest).unwrap_or(&ribbon_state::INITIAL);
            let tail_side = Vec3::from_slice(&tail_state[ribbon_state::SIDE..]);
            self.pack_frames(first_point, settings, tail_side, &mut |point, side| {
                if let Some(state) =
                    get_particle_index(point).and_then(|index| states.get_mut(index))
                {
                    side.write_to_slice(&mut state[ribbon_state::SIDE..]);
                }
            });
        }
        self.states = states;
    }
}
