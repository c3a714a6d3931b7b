//! Builds ribbons: strips that pass through particles.

use embra_asset::material::{Across, Strip, StripProfile, Wrap};
use embra_kernel::prefetch_item;
use glam::Vec3;

use super::ends::{EndFractions, get_head_fraction, get_tail_fraction};
use super::{ParticleRecords, StripKey, Strips};
use crate::draw::{EmitterOrigin, Sprite};

/// The number of sprite records by which prefetching runs ahead.
const PREFETCH_DISTANCE: usize = 6;

impl Strips {
    /// Groups the particles by ribbon. `blocks` has the slots and the strands of each pool block.
    pub(crate) fn group_particles<'a>(&mut self, blocks: impl Iterator<Item = [&'a [u32]; 2]>) {
        self.groups.clear();
        blocks.for_each(|[slots, strands]| self.groups.append_particles(slots, strands));
        self.head_positions.clear();
        self.head_positions.resize(self.groups.ribbons.len(), None);
    }

    /// Attaches the ribbon with `key`, if there is one, to `position`.
    #[inline]
    pub(crate) fn attach_head(&mut self, key: StripKey, position: [f32; 3]) {
        if let Ok(index) = self.groups.find_ribbon_near(key, self.last_attached_index) {
            self.last_attached_index = index;
            self.head_positions[index] = Some(position);
        }
    }

    /// Attaches each ribbon for which `is_growing` is true to its emitter's origin in `anchors`.
    pub(crate) fn attach_heads_to_emitters(
        &mut self,
        anchors: &[EmitterOrigin],
        is_growing: impl Fn(StripKey) -> bool,
    ) {
        for (ribbon, position) in self.groups.ribbons.iter().zip(&mut self.head_positions) {
            *position = is_growing(ribbon.key).then(|| anchors[ribbon.youngest as usize].origin);
        }
    }

    /// Replaces the strips with the grouped ribbons. A point's maximum half width is its size times
    /// `radius_scale`.
    pub(crate) fn build_ribbons(
        &mut self,
        particles: ParticleRecords,
        settings: &Strip,
        radius_scale: f32,
    ) {
        self.clear();
        let mut indices = std::mem::take(&mut self.particle_indices);
        for ribbon_index in 0..self.head_positions.len() {
            let head_position = self.head_positions[ribbon_index];
            let mut ribbon = self.groups.ribbons[ribbon_index];
            // With render interpolation, the youngest particles may not have spawned at the drawn time.
            while ribbon.particle_count > 0
                && let Sprite { size: 0.0, life: 0.0, .. } =
                    particles.sprites[ribbon.youngest as usize]
            {
                self.groups.pop_youngest(&mut ribbon);
            }
            if ribbon.particle_count + u32::from(head_position.is_some()) < 2 {
                continue;
            }
            if let Some(position) = head_position {
                self.sprites
                    .push(Sprite { position, ..particles.sprites[ribbon.youngest as usize] });
            }
            indices.resize(ribbon.particle_count as usize, 0);
            self.sprites.extend(indices.iter_mut().map(|index| {
                *index = self.groups.pop_youngest(&mut ribbon);
                // The next ribbons' particles follow this one's, in too many streams for the hardware prefetcher.
                prefetch_item(particles.sprites, *index as usize + PREFETCH_DISTANCE);
                particles.sprites[*index as usize]
            }));
            self.finish_ribbon(particles, &indices, settings, radius_scale);
        }
        self.particle_indices = indices;
    }

    /// Completes the ribbon whose sprites were just appended: those of the `particles` at `indices`, after that of
    /// the head if the ribbon is attached. There must be at least two points.
    #[inline]
    fn finish_ribbon(
        &mut self,
        particles: ParticleRecords,
        indices: &[u32],
        settings: &Strip,
        radius_scale: f32,
    ) {
        let youngest = indices[0];
        let first_point = self.links.len();
        let is_attached = self.sprites.len() - first_point > indices.len();
        let point_indices =
            is_attached.then_some(youngest).into_iter().chain(indices.iter().copied());
        self.append_attributes(particles, point_indices.map(|index| index as usize));
        let get_anchor = |index: u32| &particles.anchors[index as usize];
        let mut ends = EndFractions::WHOLE;
        if is_attached && settings.across == Across::Emitter {
            if let [_, second, ..] = *indices {
                ends.head = get_head_fraction(get_anchor(youngest), get_anchor(second));
            }
            let direction = get_anchor(youngest).get_head_direction();
            if direction != Vec3::ZERO {
                self.links[first_point].direction = direction.into();
            }
        }
        if let [younger @ .., oldest] = indices {
            let next_age = younger.last().map_or(0.0, |&next| get_anchor(next).get_age());
            ends.tail = get_tail_fraction(get_anchor(*oldest), next_age);
        }
        if ends.tail < 1.0 {
            self.shorten_tail(ends.tail);
        }
        self.corner_rounder.reserve_points(indices.len() + 1);
        // The width direction of an emitter-aligned ribbon is independent of its path.
        if self.measure_links(first_point, settings, radius_scale)
            && settings.across != Across::Emitter
        {
            self.corner_rounder.round_corners(&mut self.sprites[first_point..], radius_scale);
            self.measure_links(first_point, settings, radius_scale);
        }
        self.finish_links(first_point, settings, ends);
        if settings.wrap == Wrap::World || settings.profile != StripProfile::Flat {
            self.apply_states(first_point, particles, indices, ends.tail, settings);
        }
    }
}
