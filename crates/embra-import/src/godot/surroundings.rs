//! Converts the scene's attractors and colliders that act on a node's particles.

use embra_effect::limits;
use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec4};
use toml::Table;

use super::meshes::build_flat_quad;
use super::scene::{Node, Placement};
use super::system::SystemConverter;
use crate::glb::encode_glb;
use crate::notes::Loss;
use crate::to_toml::{set_keys, table};

const RIGID: i64 = 1;
const HIDE_ON_CONTACT: i64 = 2;
/// Under gravity, a particle at 0.5 m/s then slides equally far with friction and with an exponential decay.
const FRICTION_PER_DECAY_RATE: f32 = 0.025;
const MAX_ATTRACTORS: usize = 32;

/// An attractor or a collider.
struct Volume<'a> {
    node: &'a Node,
    /// The volume's transform in emitter space.
    placement: Placement,
    /// Half of the size along each of the volume's axes.
    extents: Vec3,
}

impl<'a> SystemConverter<'a> {
    /// Returns the transform from the scene to emitter space.
    fn get_emitter_from_scene(&self) -> Affine3A {
        Affine3A::from_translation(self.origin)
            * self.placement.to_rigid_transform().inverse()
            * self.frame.effect_from_scene
    }

    /// Lists the visible nodes whose class starts with `class_prefix`, and that overlap the particle node's
    /// visibility box and share one of its layers.
    fn list_volumes(&self, class_prefix: &str) -> Vec<Volume<'a>> {
        let [x, y, z, width, height, depth] = self
            .node
            .get("visibility_aabb")
            .to_numbers()
            .try_into()
            .unwrap_or([-4.0, -4.0, -4.0, 8.0, 8.0, 8.0]);
        let half_size = Vec3::new(width, height, depth) / 2.0;
        let center = (Vec3::new(x, y, z) + half_size) * self.placement.scale + self.origin;
        let reach =
            half_size * self.placement.scale.abs() + self.node.get_f32("extra_cull_margin", 0.0);
        let layers = self.node.get_integer("layers", 1);
        let candidates =
            self.scene.iter_class(class_prefix).filter(|&index| self.scene.is_visible(index));
        let volumes = candidates.filter_map(|index| {
            let node = &self.scene.nodes[index];
            let transform = self.get_emitter_from_scene() * self.scene.get_transform(index);
            let extents = match node.object.class.contains("Sphere") {
                true => Vec3::splat(node.object.get_f32("radius", 1.0)),
                false => node.object.get_vec3("size", Vec3::splat(2.0)) / 2.0,
            };
            let distance = (Vec3::from(transform.translation) - center).abs();
            let overlaps = distance
                .cmple(reach + Vec3::from(transform.matrix3.abs() * Vec3A::from(extents)))
                .all();
            let placement = Placement::from_transform(transform);
            let volume = Volume { node, placement, extents: extents * placement.scale.abs() };
            (overlaps && node.object.get_integer("cull_mask", -1) & layers != 0).then_some(volume)
        });
        volumes.collect()
    }

    pub(super) fn convert_attractors(&mut self) {
        if !self.process.get_bool("attractor_interaction_enabled", true)
            || !self.is_gpu
            || self.is_2d
        {
            return;
        }
        for Volume { node, placement, extents } in
            self.list_volumes("GPUParticlesAttractor").into_iter().take(MAX_ATTRACTORS)
        {
            let attractor = &node.object;
            if attractor.class.contains("VectorField") {
                self.imported.add_note(Loss::DroppedSimulation, &node.name, "a vector field texture is not converted: export it as an .fga file for the `vector_field` module");
                continue;
            }
            let strength = attractor.get_f32("strength", 1.0) * self.speed_scale.powi(2);
            let attenuation = attractor.get_f32("attenuation", 1.0).max(0.0);
            let directionality = attractor.get_f32("directionality", 0.0).clamp(0.0, 1.0);
            if !attractor.class.contains("Sphere") || attenuation != 1.0 || directionality > 0.0 {
                self.imported.note_approximation(&node.name, "an attractor becomes a sphere with a linear falloff, and its direction a uniform force");
            }
            let range = extents.element_sum() / 3.0;
            if directionality < 1.0 {
                // The factor keeps the mean of the falloff.
                let strength = strength * (1.0 - directionality) * 2.0 / (1.0 + attenuation);
                self.modules.push(table!(
                    "type" = "attractor",
                    "name" = node.name.as_str(),
                    "center" = placement.position,
                    "strength" = strength,
                    "range" = range
                ));
            }
            if directionality > 0.0 {
                let offset =
                    placement.rotation.inverse() * (self.origin - placement.position) / extents;
                let falloff = (1.0 - offset.abs().max_element()).max(0.0).powf(attenuation);
                let acceleration =
                    placement.rotation * Vec3::NEG_Z * strength * directionality * falloff;
                self.modules.push(table!("type" = "force", "acceleration" = acceleration));
            }
        }
    }

    fn convert_3d_colliders(&mut self) -> Vec<Table> {
        let mut solids = Vec::new();
        for Volume { node, placement, extents } in self.list_volumes("GPUParticlesCollision") {
            let mut solid = match node.object.class.as_str() {
                _ if solids.len() == limits::SOLIDS => {
                    self.imported.add_note(
                        Loss::DroppedSimulation,
                        &node.name,
                        format!("a module has at most {} colliders", limits::SOLIDS),
                    );
                    continue;
                }
                "GPUParticlesCollisionSphere3D" => {
                    table!("type" = "sphere", "radius" = extents.element_sum() / 3.0)
                }
                "GPUParticlesCollisionBox3D" => table!(
                    "type" = "box",
                    "size" = extents * 2.0,
                    "orientation" = placement.rotation
                ),
                class => {
                    let detail = format!(
                        "a {class} holds the level's geometry, and is not converted: use the `physics` collider"
                    );
                    self.imported.add_note(Loss::DroppedSimulation, &node.name, detail);
                    continue;
                }
            };
            set_keys!(solid, "offset" = placement.position);
            solids.push(solid);
        }
        solids
    }

    /// Converts the outlines of the light occluders to the walls of one mesh.
    fn convert_2d_colliders(&mut self) -> Vec<Table> {
        /// Half of the walls' extent along Z, in pixels.
        const HALF_DEPTH: f32 = 10.0;
        let scene = self.scene;
        let mut vertices = Vec::new();
        for index in scene.iter_class("LightOccluder2D").filter(|&index| scene.is_visible(index)) {
            let object = &scene.nodes[index].object;
            let Some(occluder) = self
                .load_object(object, "occluder")
                .filter(|_| object.get_bool("sdf_collision", true))
            else {
                continue;
            };
            let transform = scene.get_transform(index);
            let to_scene = |&point: &[f32; 2]| {
                transform.transform_point3(
                    Vec2::from(point).extend(0.0) * self.get_axis_signs() * scene.pixel_size,
                )
            };
            let mut points = Vec::from_iter(
                occluder.get("polygon").to_numbers().as_chunks().0.iter().map(to_scene),
            );
            points.extend(points.first().copied());
            // Counterclockwise, so that the walls face outward.
            if points.array_windows().map(|[a, b]| a.cross(*b).z).sum::<f32>() < 0.0 {
                points.reverse();
            }
            let depth = Vec3::Z * HALF_DEPTH * scene.pixel_size;
            for &[start, end] in points.array_windows() {
                vertices.extend(build_flat_quad(
                    [start + depth, start - depth, end - depth, end + depth],
                    Vec4::ZERO,
                ));
            }
        }
        if vertices.is_empty() {
            return Vec::new();
        }
        let file = self.imported.add_asset("meshes", "occluders", "glb", encode_glb(&vertices));
        // The mesh is in the scene's space, so that all emitters share one field.
        let Placement { scale, rotation, position } =
            Placement::from_transform(self.get_emitter_from_scene());
        vec![table!(
            "type" = "distance_field",
            "file" = file,
            "resolution" = 128_i64,
            "scale" = scale.x.abs(),
            "offset" = position,
            "orientation" = rotation
        )]
    }

    /// Converts collision. `mean_size` is the mean of the emitter's `size`, and `base_radius` the radius in meters
    /// for a `collision_base_size` of 1.
    pub(super) fn convert_collision(&mut self, mean_size: f32, base_radius: f32) {
        let process = self.process;
        let bounce = process.get_f32("collision_bounce", 0.0);
        let friction = process.get_f32("collision_friction", 0.0);
        let scale = if process.get_bool("collision_use_scale", false) {
            self.read_scale_range().to_value().mean()
        } else {
            1.0
        };
        let radius = self.node.get_f32("collision_base_size", if self.is_2d { 1.0 } else { 0.01 })
            * base_radius
            * scale;
        let response = match process.get_integer("collision_mode", 0) {
            RIGID => "bounce",
            HIDE_ON_CONTACT => "kill",
            _ => return,
        };
        let mut module = table!(
            "type" = "collision",
            "response" = response,
            "bounce" = bounce,
            "radius" = radius / mean_size
        );
        // Godot removes this fraction of the sliding velocity in each step.
        let decay_rate = -(1.0 - friction.clamp(0.0, 0.999)).ln() * self.get_step_rate();
        set_keys!(module, "friction" = decay_rate * FRICTION_PER_DECAY_RATE);
        if friction > 0.0 {
            self.imported.note_approximation(
                "collision_friction",
                "friction depends on the contact force, and not on the frame rate",
            );
        }
        let solids =
            if self.is_2d { self.convert_2d_colliders() } else { self.convert_3d_colliders() };
        if solids.is_empty() {
            self.imported.note_approximation("collision_mode", "no collider in the scene is converted, so particles collide with the game's physics");
            set_keys!(module, "solids" = ["physics"]);
        } else {
            set_keys!(module, "space" = "local", "solids" = solids);
        }
        self.modules.push(module);
    }
}
