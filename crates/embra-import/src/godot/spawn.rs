//! Converts the emission shape and the initial velocity.

use glam::{Quat, Vec3, Vec4};
use toml::Table;

use super::curves::Range;
use super::system::SystemConverter;
use super::timing::SubEmitterLink;
use crate::glb::{Vertex, encode_glb};
use crate::material_graph::format_constant;
use crate::min_max_curve::MinMaxCurve;
use crate::notes::Loss;
use crate::to_toml::{round_significant, set_keys, table};

const SPHERE: i64 = 1;
const SPHERE_SURFACE: i64 = 2;
const BOX: i64 = 3;
const POINTS: i64 = 4;
const DIRECTED_POINTS: i64 = 5;
const RING: i64 = 6;

/// An expression for the normal of an emission point, along which a mesh shape launches a particle.
const NORMAL: &str = "normalize(velocity)";

/// The properties of all shapes, of which each shape reads a few.
const SHAPE_PROPERTIES: [&str; 18] = [
    "emission_shape",
    "emission_shape_offset",
    "emission_shape_scale",
    "emission_sphere_radius",
    "emission_box_extents",
    "emission_rect_extents",
    "emission_points",
    "emission_normals",
    "emission_colors",
    "emission_point_texture",
    "emission_normal_texture",
    "emission_color_texture",
    "emission_point_count",
    "emission_ring_axis",
    "emission_ring_height",
    "emission_ring_radius",
    "emission_ring_inner_radius",
    "emission_ring_cone_angle",
];

impl SystemConverter<'_> {
    fn is_cpu_2d(&self) -> bool {
        self.is_2d && !self.is_gpu
    }

    /// Reads the vectors in a CPU node's `array_name`, or in a process material's `texture_name`, with Y up.
    fn read_point_vectors(&mut self, array_name: &str, texture_name: &str) -> Vec<Vec3> {
        let vectors = if self.is_gpu {
            let mut vectors = self.read_vector_texture(texture_name);
            vectors.truncate(self.process.get_integer("emission_point_count", 0).max(1) as usize);
            vectors
        } else {
            let numbers = self.process.get(array_name).to_numbers();
            let chunks = numbers.chunks_exact(if self.is_2d { 2 } else { 3 });
            chunks
                .map(|numbers| Vec3::new(numbers[0], numbers[1], *numbers.get(2).unwrap_or(&0.0)))
                .collect()
        };
        vectors.into_iter().map(|vector| vector * self.get_axis_signs()).collect()
    }

    /// Converts emission points to the vertices of a mesh.
    fn convert_points(&mut self) -> Table {
        let points = self.read_point_vectors("emission_points", "emission_point_texture");
        if points.is_empty() {
            return table!("type" = "point");
        }
        if self.has_resource("emission_color_texture")
            || !self.process.get("emission_colors").as_list().is_empty()
        {
            self.imported.add_note(
                Loss::Dropped,
                "emission_colors",
                "emission points have no colors of their own",
            );
        }
        let normals = self.read_point_vectors("emission_normals", "emission_normal_texture");
        let normals = normals.into_iter().chain(std::iter::repeat(Vec3::X));
        let mut vertices =
            Vec::from_iter(points.iter().zip(normals).map(|(&point, normal)| Vertex {
                position: (point * self.get_unit()).into(),
                normal: normal.normalize_or(Vec3::X).into(),
                uv: [0.0; 2],
                color: Vec4::ONE.into(),
            }));
        vertices.resize(vertices.len().next_multiple_of(3), vertices[0]);
        let name = format!("{}_points", self.imported.current_emitter);
        let file = self.imported.add_asset("meshes", &name, "glb", encode_glb(&vertices));
        table!("type" = "mesh", "file" = file, "from" = "vertices")
    }

    fn convert_ring(&mut self) -> Table {
        let unit = self.get_unit();
        let radius = self.process.get_f32("emission_ring_radius", 1.0).max(1e-3);
        let inner_radius = self
            .process
            .get_f32("emission_ring_inner_radius", if self.is_cpu_2d() { 0.8 } else { 0.0 });
        let height =
            if self.is_cpu_2d() { 0.0 } else { self.process.get_f32("emission_ring_height", 1.0) };
        if self.process.get_f32("emission_ring_cone_angle", 90.0) != 90.0 && height > 0.0 {
            self.imported
                .note_approximation("emission_ring_cone_angle", "the cone becomes a cylinder");
        }
        let axis = self.process.get_vec3("emission_ring_axis", Vec3::Z) * self.get_axis_signs();
        table!(
            "type" = "cylinder",
            "radius" = radius * unit,
            "height" = height * unit,
            "thickness" = 1.0 - inner_radius / radius,
            "orientation" = Quat::from_rotation_arc(Vec3::Y, axis.normalize_or(Vec3::Z))
        )
    }

    fn convert_shape(&mut self) {
        let process = self.process;
        let radius = process.get_f32("emission_sphere_radius", 1.0) * self.get_unit();
        // The distance from the center is uniform, and not the density.
        let random_radius = MinMaxCurve::from_range(0.0, radius);
        let mut shape = match process.get_integer("emission_shape", 0) {
            SPHERE if self.is_cpu_2d() => {
                table!(
                    "type" = "circle",
                    "radius" = random_radius,
                    "thickness" = 0.0,
                    "orientation" = [90.0, 0.0, 0.0]
                )
            }
            SPHERE => table!("type" = "sphere", "radius" = random_radius, "thickness" = 0.0),
            SPHERE_SURFACE => table!("type" = "sphere", "radius" = radius, "thickness" = 0.0),
            BOX => {
                let name =
                    if self.is_cpu_2d() { "emission_rect_extents" } else { "emission_box_extents" };
                table!(
                    "type" = "box",
                    "size" = process.get_vec3(name, Vec3::ONE).abs() * 2.0 * self.get_unit()
                )
            }
            POINTS | DIRECTED_POINTS => self.convert_points(),
            RING => self.convert_ring(),
            _ => table!("type" = "point"),
        };
        let scale = self.get_spawn_scale() * process.get_vec3("emission_shape_scale", Vec3::ONE);
        let offset = process.get_vec3("emission_shape_offset", Vec3::ZERO)
            * self.get_axis_signs()
            * self.get_unit()
            * self.get_spawn_scale();
        let is_circle = shape["type"].as_str() == Some("circle");
        let scale = if is_circle { Vec3::new(scale.x, 1.0, scale.y) } else { scale };
        // A shape's `scale` applies along its own, rotated axes.
        if shape["type"].as_str() == Some("cylinder")
            && !scale.abs_diff_eq(Vec3::splat(scale.x), 1e-4)
        {
            let position = format!(
                "position * {} + {}",
                format_constant(&scale.to_array()),
                format_constant(&offset.to_array())
            );
            self.add_script("shape scale", Table::new(), "spawn", table!("position" = position));
        } else if shape["type"].as_str() == Some("point") {
            set_keys!(shape, "offset" = offset);
        } else {
            set_keys!(shape, "scale" = scale, "offset" = offset);
        }
        set_keys!(self.emitter, "shape" = shape);
    }

    /// Returns an expression for the random direction of a particle, and adds the angles that it reads to `inputs`.
    fn build_direction(&self, inputs: &mut Table, has_normals: bool) -> String {
        let direction = self.process.get_vec3("direction", Vec3::X);
        let spread = self.process.get_f32("spread", 45.0);
        let flatness = self.process.get_f32("flatness", 0.0);
        if self.is_planar {
            let heading = (direction.y * self.get_axis_signs().y).atan2(direction.x).to_degrees();
            set_keys!(
                inputs,
                "heading" = MinMaxCurve::from_range(heading - spread, heading + spread)
            );
            return match has_normals {
                true => format!(
                    "({NORMAL} * cos(radians(heading)) + cross({NORMAL}, vec3(0, 0, 1)) * sin(radians(heading)))"
                ),
                false => "vec3(cos(radians(heading)), sin(radians(heading)), 0)".into(),
            };
        }
        let forward = direction.normalize_or(Vec3::Z);
        let side = Vec3::Y.cross(forward).normalize_or(Vec3::Z);
        let [forward, side, up] = [forward, side, side.cross(forward)].map(|axis| {
            let axis = axis * self.get_axis_signs();
            // With directed points, Z is the normal.
            match has_normals {
                true => {
                    let tangent = format!("normalize(cross(abs({NORMAL}.z) < 0.999 ? vec3(0, 0, 1) : vec3(0, 1, 0), velocity))");
                    let [x, y, z] = axis.to_array().map(round_significant);
                    format!("({tangent} * {x} + cross({tangent}, {NORMAL}) * {y} + {NORMAL} * {z})")
                }
                false => format_constant(&axis.to_array()),
            }
        });
        if spread == 0.0 {
            return forward;
        }
        let pitch_spread = spread * (1.0 - flatness);
        set_keys!(
            inputs,
            "yaw" = MinMaxCurve::from_range(-spread, spread),
            "pitch" = MinMaxCurve::from_range(-pitch_spread, pitch_spread)
        );
        let level = if self.is_gpu {
            "sign(cos(radians(pitch))) * sqrt(abs(cos(radians(pitch))))"
        } else {
            "cos(radians(pitch))"
        };
        format!(
            "normalize(({forward} * cos(radians(yaw)) + {side} * sin(radians(yaw))) * {level} + {up} * sin(radians(pitch)))"
        )
    }

    fn convert_initial_velocity(&mut self, has_normals: bool) {
        let range = Range::read(self.process, "initial_velocity", 0.0);
        let speed = range.to_value() * self.get_unit() * self.speed_scale;
        let mut inputs = Table::new();
        let direction = self.build_direction(&mut inputs, has_normals);
        if speed.is_zero() {
            return set_keys!(self.emitter, "speed" = 0.0);
        }
        // The variable `speed` has no sign.
        let mut velocity = if range.min >= 0.0 {
            set_keys!(self.emitter, "speed" = speed);
            format!("{direction} * speed")
        } else {
            set_keys!(inputs, "initial_speed" = speed);
            format!("{direction} * initial_speed")
        };
        let scale =
            if self.is_planar { self.placement.scale.with_z(1.0) } else { self.placement.scale };
        if !scale.abs_diff_eq(Vec3::ONE, 1e-4) {
            velocity += &format!(" * {}", format_constant(&scale.to_array()));
        }
        self.add_script("direction", inputs, "spawn", table!("velocity" = velocity));
    }

    /// Converts the spawn position and velocity. `parent_link` is given for a sub-emitter, which spawns at its parent's position.
    pub(super) fn convert_spawn(&mut self, parent_link: Option<&SubEmitterLink>) {
        if parent_link.is_none() {
            self.convert_shape();
        }
        self.process.ignore(&SHAPE_PROPERTIES);
        if parent_link.is_some_and(|link| link.keeps_velocity) {
            self.process.ignore(&[
                "direction",
                "spread",
                "flatness",
                "initial_velocity_min",
                "initial_velocity_max",
            ]);
            set_keys!(self.emitter, "speed" = 0.0);
        } else {
            let is_directed = self.process.get_integer("emission_shape", 0) == DIRECTED_POINTS;
            let is_mesh =
                self.emitter.get("shape").is_some_and(|shape| shape.get("file").is_some());
            self.convert_initial_velocity(is_directed && is_mesh);
        }
        let inherited_fraction = self.process.get_f32("inherit_velocity_ratio", 0.0);
        if inherited_fraction != 0.0 && !self.is_local {
            self.modules.push(table!("type" = "inherit_velocity", "amount" = inherited_fraction));
        }
    }
}
