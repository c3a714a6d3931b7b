//! Interleaves a view's draws with Godot's transparent objects.
//!
//! Godot draws transparent instances by decreasing **key**: a distance from the camera, minus a sorting offset. Every
//! draw is an instance at the origin, whose offset gives it the key that its position in the draw order needs.

use embra::Bounds;
use embra::glam::Vec3;
use embra_render::Frustum;
use godot::prelude::*;

use crate::convert::to_vec3;
use crate::scene::transparency::TransparentObjects;
use crate::scene::views::View;

/// The most transparent objects that split a view's draws. Those that are largest on the screen are chosen.
const MAX_SPLIT_COUNT: usize = 16;
/// A stateless batch is drawn once for each section that it spans. This limits the particles of those repeats.
const MAX_REPEATED_PARTICLE_COUNT: usize = 1_000_000;

/// Measures distances as Godot does for one camera.
#[derive(Clone, Copy)]
struct KeyMetric {
    eye: Vec3,
    forward: Vec3,
    is_orthographic: bool,
}

impl KeyMetric {
    fn get_depth(self, position: Vec3) -> f32 {
        self.forward.dot(position - self.eye)
    }

    fn get_key(self, position: Vec3) -> f32 {
        if self.is_orthographic { self.get_depth(position) } else { self.eye.distance(position) }
    }
}

struct SplittingObject {
    depth: f32,
    key: f32,
    screen_size: f32,
}

pub(super) struct SortKeys {
    metric: KeyMetric,
    /// The depths at which the draws are split into sections.
    pub(super) split_depths: Vec<f32>,
    /// The keys of the objects at those depths, in decreasing order.
    object_keys: Vec<f32>,
    previous_key: f32,
}

impl SortKeys {
    pub(super) fn new(
        view: &View,
        objects: &TransparentObjects,
        stateless_particle_count: usize,
    ) -> Self {
        let metric = KeyMetric {
            eye: view.world_from_camera.w_axis.truncate(),
            forward: -view.world_from_camera.z_axis.truncate(),
            is_orthographic: view.camera.projection.z_axis.w == 0.0,
        };
        let frustum = Frustum::new(&view.camera);
        let mut splitting_objects = Vec::new();
        for object in objects.iter_visible(view.world.instance_id()) {
            let transform = object.node.get_global_transform();
            let bounds: Aabb = transform * object.bounds;
            if !frustum
                .may_see(Bounds { min: to_vec3(bounds.position), max: to_vec3(bounds.end()) }, 0.0)
            {
                continue;
            }
            let position = to_vec3(if object.is_sorted_by_bounds {
                bounds.center()
            } else {
                transform.origin
            });
            let mut key = metric.get_key(position) - object.sorting_offset;
            // An orthographic camera sorts by the nearest corner.
            if metric.is_orthographic && object.is_sorted_by_bounds {
                key -= 0.5 * metric.forward.abs().dot(to_vec3(bounds.size));
            }
            splitting_objects.push(SplittingObject {
                depth: metric.get_depth(position) - object.sorting_offset,
                key,
                screen_size: bounds.size.length() / metric.eye.distance(position),
            });
        }
        splitting_objects.sort_by(|a, b| b.screen_size.total_cmp(&a.screen_size));
        splitting_objects.truncate(
            (MAX_REPEATED_PARTICLE_COUNT / stateless_particle_count.max(1))
                .clamp(1, MAX_SPLIT_COUNT),
        );
        splitting_objects.sort_by(|a, b| b.key.total_cmp(&a.key));
        Self {
            metric,
            split_depths: splitting_objects.iter().map(|object| object.depth).collect(),
            object_keys: splitting_objects.iter().map(|object| object.key).collect(),
            previous_key: f32::INFINITY,
        }
    }

    /// Returns the sorting offsets of the `draw_count` draws of `section`, in their order. Call it for the sections in
    /// ascending order. The keys are as near as they can be to that of `center`, for the objects that split nothing.
    pub(super) fn assign_offsets(
        &mut self,
        section: usize,
        draw_count: usize,
        center: Vec3,
    ) -> impl Iterator<Item = f32> + use<> {
        let origin_key = self.metric.get_key(Vec3::ZERO);
        let preferred_key =
            Some(self.metric.get_key(center)).filter(|key| key.is_finite()).unwrap_or(0.0);
        let lower_key = self.object_keys.get(section).copied().unwrap_or(f32::NEG_INFINITY);
        let upper_key =
            section.checked_sub(1).map_or(f32::INFINITY, |index| self.object_keys[index]);
        let upper_key = upper_key.min(self.previous_key);
        let key = preferred_key.max(lower_key).min(upper_key);
        // Godot subtracts in 32 bits, which must keep the keys distinct.
        let step = (4.0 * f32::EPSILON * (origin_key.abs() + key.abs())).max(1e-5);
        let start_key = key.max(lower_key + step * (draw_count + 1) as f32).min(upper_key);
        self.previous_key = start_key - step * draw_count as f32;
        (1..=draw_count).map(move |index| origin_key - (start_key - step * index as f32))
    }
}
