//! Answers the rays of `physics` colliders with Godot's ray casts.

use embra::{Effects, Ray, RayHit};
use godot::classes::ClassDb;
use godot::prelude::*;

use crate::convert::{CanvasSpace, to_vec3, to_vector3};
use crate::dynamic::DynamicObject;
use crate::mask::Destination;
use crate::scene::spaces::Spaces;

/// Casts `rays` in `world`, which is a `World2D` if there is a `canvas_space`, and otherwise a `World3D`.
fn cast_in_world(rays: &mut [Ray], world: &Gd<Object>, canvas_space: Option<CanvasSpace>) {
    let Some(mut space_state) = world.find_object("get_direct_space_state") else { return };
    let query_class = if canvas_space.is_some() {
        "PhysicsRayQueryParameters2D"
    } else {
        "PhysicsRayQueryParameters3D"
    };
    let query_argument = ClassDb::singleton().instantiate(query_class);
    let mut query: Gd<Object> = query_argument.to();
    let [from, to, collision_mask, intersect_ray] =
        ["from", "to", "collision_mask", "intersect_ray"].map(StringName::from);
    let to_variant = |point| match canvas_space {
        Some(space) => space.to_pixels(point).to_variant(),
        None => to_vector3(point).to_variant(),
    };
    for ray in rays {
        query.set(&from, &to_variant(ray.from));
        query.set(&to, &to_variant(ray.to));
        query.set(&collision_mask, &ray.layers.to_variant());
        let result: VarDictionary =
            space_state.call(&intersect_ray, std::slice::from_ref(&query_argument)).to();
        ray.hit = result.get("position").zip(result.get("normal")).map(|(position, normal)| {
            match canvas_space {
                Some(space) => RayHit {
                    point: space.to_meters(position.to()).with_z(ray.from.z),
                    normal: space.to_meters(normal.to()).normalize_or_zero(),
                },
                None => RayHit { point: to_vec3(position.to()), normal: to_vec3(normal.to()) },
            }
        });
    }
}

/// Casts each ray in the physics world of its instance.
pub(crate) fn cast_rays(effects: &mut Effects, spaces: &mut Spaces) {
    effects.cast_rays_by_mask(|rays, mask| {
        let destination = Destination::from_mask(mask);
        let world = match destination {
            Destination::World { world_index, .. } => spaces.worlds.find_world(world_index),
            Destination::Canvas { target_id } => spaces
                .canvas_targets
                .use_target(target_id)
                .and_then(|parent| parent.viewport.find_object("find_world_2d")),
        };
        if let Some(world) = world {
            cast_in_world(rays, &world, destination.is_canvas().then_some(spaces.canvas_space));
        }
    });
}
