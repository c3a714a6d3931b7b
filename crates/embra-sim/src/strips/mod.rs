//! Builds the points of strips, which are ribbons and beams, from particles' draw records.

mod beams;
mod corners;
mod ends;
mod frames;
mod groups;
mod ribbons;
mod state;
mod tangents;

use bytemuck::Zeroable;
use embra_asset::material::{Across, Strip, Wrap};
use glam::{Vec3, Vec4};

use crate::capacity::count_allocated_bytes;
use crate::draw::{EmitterOrigin, Extra, Form, Link, Sprite};
pub(crate) use beams::BeamShape;
use corners::{CornerRounder, MIN_TIGHTNESS};
use ends::EndFractions;
use groups::RibbonGroups;
pub(crate) use groups::StripKey;
use tangents::{LANES, SegmentBlock, TangentBlock};

/// The draw records of an emitter's particles.
#[derive(Clone, Copy)]
pub(crate) struct ParticleRecords<'a> {
    pub(crate) sprites: &'a [Sprite],
    pub(crate) forms: &'a [Form],
    pub(crate) extras: &'a [Extra],
    pub(crate) anchors: &'a [EmitterOrigin],
}

/// The draw records of an emitter's strip points, and the scratch memory to build them.
#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Strips {
    pub(crate) sprites: Vec<Sprite>,
    pub(crate) links: Vec<Link>,
    pub(crate) extras: Vec<Extra>,
    /// One item for each particle, or none if the ribbons have no state.
    states: Vec<state::PointState>,
    groups: RibbonGroups,
    /// For each attached ribbon of `groups`, the position of its head.
    head_positions: Vec<Option<[f32; 3]>>,
    /// The ribbon whose head was attached last.
    last_attached_index: usize,
    /// The particles of the ribbon that is being built, youngest first.
    particle_indices: Vec<u32>,
    /// The segments of the strip that is being built.
    segment_blocks: Vec<SegmentBlock>,
    corner_rounder: CornerRounder,
}

impl Strips {
    fn clear(&mut self) {
        self.sprites.clear();
        self.links.clear();
        self.extras.clear();
    }

    pub(crate) fn count_bytes(&self) -> usize {
        count_allocated_bytes(&self.sprites)
            + count_allocated_bytes(&self.links)
            + count_allocated_bytes(&self.extras)
    }

    /// Appends a link and material data for each point that was just appended to `sprites`.
    /// `particle_indices` has each point's index in `particles`.
    #[inline]
    fn append_attributes(
        &mut self,
        particles: ParticleRecords,
        particle_indices: impl Iterator<Item = usize> + Clone,
    ) {
        let first_point = self.links.len();
        self.links.resize(self.sprites.len(), Link::zeroed());
        if !particles.forms.is_empty() {
            for (link, index) in self.links[first_point..].iter_mut().zip(particle_indices.clone())
            {
                link.direction = particles.forms[index].up;
                link.frame = particles.forms[index].frame;
            }
        }
        if !particles.extras.is_empty() {
            self.extras.extend(particle_indices.map(|index| particles.extras[index]));
        }
    }

    /// Sets each link's `direction`, and its `along` to the distance from the head, in the last strip.
    /// That strip starts at `first_point` and must have two or more points.
    ///
    /// Returns whether a corner may be too tight for a half width of `radius_scale` times the size.
    fn measure_links(&mut self, first_point: usize, settings: &Strip, radius_scale: f32) -> bool {
        // The padding lets each block read and write all of its lanes.
        let end = self.sprites.len();
        self.sprites.extend_from_slice(&[self.sprites[end - 1]; LANES]);
        self.links.extend_from_slice(&[Link::zeroed(); LANES - 1]);
        // A single loop would have too long a chain of dependent instructions to overlap its iterations.
        let windows = self.sprites[first_point..].windows(LANES + 1).step_by(LANES);
        self.segment_blocks.clear();
        self.segment_blocks.extend(windows.map(SegmentBlock::new));
        self.sprites.truncate(end);
        let points = &self.sprites[first_point..];
        let links = &mut self.links[first_point..];
        let mut length = 0.0;
        let mut tight_lanes = 0;
        let tight_length_scale = 2.0 * radius_scale / MIN_TIGHTNESS;
        let mut previous = &SegmentBlock::ZERO;
        for (segments, start) in self.segment_blocks.iter().zip((0..).step_by(LANES)) {
            let block_links = &mut links[start..start + LANES];
            let block = TangentBlock::new(std::mem::replace(&mut previous, segments), segments);
            let mut distances = [0.0; LANES];
            for (lane, segment_length) in segments.lengths.to_array().into_iter().enumerate() {
                distances[lane] = length;
                block_links[lane].along = length;
                length += segment_length;
            }
            // The head has no incoming direction, so it is not a corner.
            let is_after_head = Vec4::from(distances).cmpgt(Vec4::ZERO);
            tight_lanes |=
                (block.find_tight_lanes(segments, tight_length_scale) & is_after_head).bitmask();
            if settings.across == Across::Emitter {
                continue;
            }
            for (link, tangent) in block_links.iter_mut().zip(block.get_tangents()) {
                link.direction = tangent.truncate().into();
            }
            // Coincident points and 180° reversals keep the previous tangent.
            let point_count = (points.len() - start).min(LANES);
            let mut undefined_lanes = block.undefined_lanes & ((1 << point_count) - 1);
            while undefined_lanes != 0 {
                let index = start + undefined_lanes.trailing_zeros() as usize;
                undefined_lanes &= undefined_lanes - 1;
                links[index].direction = match index.checked_sub(1) {
                    Some(previous) => links[previous].direction,
                    None => find_first_direction(points).into(),
                };
            }
        }
        self.links.truncate(end);
        if settings.across != Across::Camera {
            for link in &mut self.links[first_point..] {
                let direction = Vec3::from(link.direction);
                link.direction = match settings.across {
                    Across::Emitter => direction.normalize_or_zero(),
                    _ => Vec3::Y.cross(direction).normalize_or(Vec3::X),
                }
                .into();
            }
        }
        tight_lanes != 0
    }

    /// Normalizes `along` and sets the remaining link fields, after [`Self::measure_links`].
    fn finish_links(&mut self, first_point: usize, settings: &Strip, ends: EndFractions) {
        let points = &self.sprites[first_point..];
        let links = &mut self.links[first_point..];
        let last_index = points.len() - 1;
        let length = links[last_index].along;
        let last_segment = last_index as f32 - (1.0 - ends.tail);
        let head_gap = 1.0 - ends.head;
        // An emitter-aligned ribbon, such as a sword trail, can sweep a large area by rotation alone,
        // with a path length of zero.
        let uses_point_index = length < 1e-6 || settings.across == Across::Emitter;
        let inverse_length = 1.0 / length;
        let inverse_segment_count = 1.0 / (last_segment - head_gap);
        for ((link, point), index) in links.iter_mut().zip(points).zip(0..) {
            let segment = (index as f32).min(last_segment);
            let fraction = match uses_point_index {
                true => (segment - head_gap).max(0.0) * inverse_segment_count,
                false => link.along * inverse_length,
            };
            link.u = match settings.wrap {
                Wrap::Stretch => fraction,
                Wrap::Tile | Wrap::World => link.along,
                Wrap::Life => point.life,
                Wrap::Segment => segment,
            };
            link.along = fraction;
            link.remaining = (last_index as i32 - index) as f32;
            link.length = length;
        }
    }
}

/// Returns the unit direction from the first of `points` to the first point at another position.
#[cold]
fn find_first_direction(points: &[Sprite]) -> Vec3 {
    let head = Vec3::from(points[0].position);
    points
        .iter()
        .find_map(|point| (Vec3::from(point.position) - head).try_normalize())
        .unwrap_or(Vec3::Y)
}
