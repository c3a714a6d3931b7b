//! The space that an effect's visible particles occupy.

use std::ops::RangeInclusive;

use embra::{Bounds, Effects, Form, Sprite};
use embra_effect::draw::{Facing, Geometry};
use glam::Vec3;

use crate::player::PreviewPlayer;

/// The approximate maximum number of particles sampled from one frame.
const MAX_SAMPLED_PARTICLES: usize = 20_000;
/// The approximate maximum number of vertices sampled from a mesh particle.
const MAX_SAMPLED_VERTICES: usize = 24;
/// The number of poses sampled from a character's animation.
const CHARACTER_SAMPLE_COUNT: u32 = 16;
/// The largest depth of a rooted mesh below the ground, relative to its height above.
const MAX_ROOT_RATIO: f32 = 0.7;
/// A decal nearer than this to y = 0 is meant for the ground, in meters.
const MAX_DECAL_HEIGHT: f32 = 0.25;
/// A particle with less than this fraction of its batch's mean coverage counts as invisible.
const MIN_RELATIVE_COVERAGE: f32 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub(crate) center: Vec3,
    pub(crate) radius: f32,
}

impl Sphere {
    fn from_point(center: Vec3) -> Self {
        Self { center, radius: 0.0 }
    }
}

/// Spheres around a sample of the visible particles. Faded and shrunken particles are excluded.
#[derive(Default)]
pub struct VisibleExtent {
    pub(crate) spheres: Vec<Sphere>,
    /// Total coverage times the diagonal of the bounds, for comparing frames of one effect.
    pub(crate) visibility_score: f32,
    /// Whether a character or a decal needs the ground at y = 0.
    pub(crate) is_grounded: bool,
}

impl VisibleExtent {
    /// Samples the last update of `manager`. Emitters on the GPU are excluded.
    pub fn measure(manager: &Effects) -> Self {
        let mut spheres = Vec::new();
        let mut total_coverage = 0.0;
        let max_sample_count = MAX_SAMPLED_PARTICLES / manager.batches().count().max(1) + 1;
        // Distortion is barely visible, so it counts only in an effect that has nothing else.
        let is_distortion = |batch: &embra::Batch| batch.material.settings.reads_scene_color;
        let has_only_distortion = manager.batches().all(|batch| is_distortion(&batch));
        for batch in manager.batches().filter(|batch| has_only_distortion || !is_distortion(batch))
        {
            let stride = batch.sprites.len() / max_sample_count + 1;
            let samples = batch.sprites.iter().enumerate().step_by(stride);
            let coverages = samples.clone().map(|(_, sprite)| estimate_coverage(sprite));
            let mean_coverage = coverages.sum::<f32>() / samples.len() as f32;
            for (index, sprite) in samples {
                if estimate_coverage(sprite) > mean_coverage * MIN_RELATIVE_COVERAGE {
                    let basis = batch.forms.get(index);
                    spheres.extend(enclose_particle(sprite, basis, &batch.material.geometry));
                }
            }
            total_coverage += mean_coverage * batch.sprites.len() as f32;
        }
        let Bounds { min, max } =
            manager.batches().fold(Bounds::EMPTY, |bounds, batch| bounds.union(batch.bounds));
        let visibility_score =
            if spheres.is_empty() { 0.0 } else { total_coverage * min.distance(max) };
        let is_grounded = manager.batches().any(|batch| {
            matches!(batch.material.geometry, Geometry::Decals)
                && batch.sprites.iter().any(|sprite| sprite.position[1].abs() < MAX_DECAL_HEIGHT)
        });
        Self { spheres, visibility_score, is_grounded }
    }

    /// Adds the figures of the character of `player`, as they are during `times`, in seconds.
    pub fn add_character(&mut self, player: &PreviewPlayer, times: RangeInclusive<f64>) {
        let Some(character) = player.character() else { return };
        self.is_grounded = true;
        let duration = times.end() - times.start();
        let sample_count = if duration > 0.0 { CHARACTER_SAMPLE_COUNT } else { 1 };
        for sample_index in 0..sample_count {
            let time = times.start() + duration * f64::from(sample_index) / f64::from(sample_count);
            let points =
                player.figures.iter().flat_map(|&figure| character.list_hull_points(figure, time));
            self.spheres.extend(points.map(Sphere::from_point));
        }
    }

    /// The bounding box, or `None` if no particle is visible.
    pub fn bounds(&self) -> Option<Bounds> {
        self.spheres
            .iter()
            .map(|&Sphere { center, radius }| Bounds { min: center - radius, max: center + radius })
            .reduce(Bounds::union)
    }

    /// Returns 0, or the bottom of the extent if over 10% of the extent is lower and no character
    /// or decal is at 0.
    pub fn find_ground_height(&self) -> f32 {
        let is_underground = |sphere: &&Sphere| sphere.center.y < -0.25 * sphere.radius - 0.01;
        let underground_count = self.spheres.iter().filter(is_underground).count();
        let bounds = self
            .bounds()
            .filter(|_| !self.is_grounded && underground_count * 10 > self.spheres.len());
        bounds.map_or(0.0, |bounds| bounds.min.y)
    }

    /// Whether no particle is visible.
    pub fn is_empty(&self) -> bool {
        self.spheres.is_empty()
    }
}

/// Returns the area of `sprite`, weighted by its opacity.
fn estimate_coverage(sprite: &Sprite) -> f32 {
    let [.., alpha] = sprite.rgba();
    alpha.min(1.0) * sprite.size * sprite.size
}

/// Returns spheres that approximately enclose one particle.
fn enclose_particle(sprite: &Sprite, basis: Option<&Form>, geometry: &Geometry) -> Vec<Sphere> {
    let center = Vec3::from(sprite.position);
    let half_size = sprite.size * 0.5;
    let enclose_quad = |center: Vec3, right: Vec3, up: Vec3| {
        [right, -right, up, -up].map(|offset| Sphere::from_point(center + offset)).into()
    };
    let axes = basis.map(|basis| [basis.right, basis.up].map(Vec3::from));
    match (geometry, axes) {
        (Geometry::Sprites { facing: Facing::Horizontal, .. }, _) => {
            enclose_quad(center, Vec3::X * half_size, Vec3::Z * half_size)
        }
        (Geometry::Decals, Some([right, up])) => enclose_quad(center, right * 0.4, up * 0.4),
        (Geometry::Sprites { pivot: [pivot_x, pivot_y], .. }, Some([right, up])) => {
            enclose_quad(center - (right * pivot_x + up * pivot_y), right * 0.45, up * 0.45)
        }
        (Geometry::Meshes { model, pivot, .. }, Some([right, up])) => {
            let normal =
                right.cross(up).normalize_or_zero() * basis.map_or(0.0, |basis| basis.depth);
            let pivot = glam::Vec2::from(*pivot).extend(0.0);
            let stride = model.vertices.len() / MAX_SAMPLED_VERTICES + 1;
            let vertices = model.vertices.iter().step_by(stride);
            let points = vertices
                .map(|vertex| Vec3::from(vertex.position) - pivot)
                .map(|local| center + right * local.x + up * local.y + normal * local.z);
            let bottom = points.clone().fold(0.0, |bottom, point| point.y.min(bottom));
            let top = points.clone().fold(0.0, |top, point| point.y.max(top));
            // A mesh that stands mostly above the ground is rooted in it, and the rest is meant to be hidden.
            let min_height = if -bottom < MAX_ROOT_RATIO * top { 0.0 } else { bottom };
            points.map(|point| Sphere::from_point(point.with_y(point.y.max(min_height)))).collect()
        }
        _ => vec![Sphere { center, radius: half_size * 0.8 }],
    }
}
