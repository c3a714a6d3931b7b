//! Converts how a node draws its particles: its texture in 2D, its draw passes in 3D, and its trails.

use std::rc::Rc;

use glam::{Quat, Vec3, Vec4};
use toml::Table;

use super::appearance::{AngleUse, ColorUse};
use super::curves::read_curve;
use super::materials::MaterialContext;
use super::meshes::{Plane, build_triangles};
use super::project::Resource;
use super::system::SystemConverter;
use super::value::{Object, Value};
use crate::files::{get_extension, get_stem};
use crate::glb::encode_glb;
use crate::notes::Loss;
use crate::to_toml::{set_keys, table};

const MAX_DRAW_PASSES: i64 = 4;

/// The renderers of a node, and how they show its particles.
pub(super) struct Renderers {
    pub(super) draws: Vec<Table>,
    /// Whether `draws` are ribbons, which need an emitter of their own.
    pub(super) is_trail: bool,
    /// The size in meters of a particle whose scale is 1. A sprite has no Z.
    pub(super) base_size: Vec3,
    pub(super) keeps_scale: bool,
    pub(super) angle_use: AngleUse,
    pub(super) color_use: ColorUse,
}

/// One mesh of a 3D node.
struct DrawPass {
    /// The path of the copied OBJ file, if the mesh is one.
    file: Option<String>,
    mesh: Rc<Object>,
    material: Rc<Object>,
}

/// How a draw pass is oriented.
struct Orientation {
    facing: &'static str,
    angle_use: AngleUse,
}

impl SystemConverter<'_> {
    fn convert_draw_order(&self) -> &'static str {
        match self.node.get_integer("draw_order", 0) {
            2 if self.is_gpu => "oldest_in_front",
            2 | 3 if !self.is_2d => "depth",
            _ => "youngest_in_front",
        }
    }

    fn has_trails(&self) -> bool {
        self.node.ignore(&["trail_lifetime", "trail_sections", "trail_section_subdivisions"]);
        self.node.get_bool("trail_enabled", false)
    }

    fn convert_2d_renderer(&mut self, animation: &str) -> Renderers {
        let is_trail = self.has_trails();
        let material = self.convert_canvas_material(MaterialContext { animation, is_trail });
        let mut draw = material.keys;
        let is_aligned = self.process.get_bool("particle_flag_align_y", false);
        let mut angle_use = AngleUse::Counterclockwise;
        if is_trail {
            set_keys!(draw, "type" = "ribbon");
        } else if is_aligned {
            // The bottom of the texture leads.
            set_keys!(draw, "facing" = "velocity", "stretch" = 0.0, "flip_x" = 1.0, "flip_y" = 1.0);
            angle_use = AngleUse::Ignored;
        } else if self.is_local || !self.is_planar {
            let is_mirrored = self.placement.scale.x < 0.0;
            set_keys!(draw, "facing" = "free", "flip_x" = f32::from(is_mirrored));
            angle_use = if is_mirrored { AngleUse::Clockwise } else { angle_use };
        }
        self.process.ignore(&["particle_flag_rotate_y"]);
        if !self.is_planar {
            // Godot draws the XY plane of such particles, and turns them only with the node.
            angle_use = AngleUse::Ignored;
        }
        let base_size = (material.frame_size * self.get_unit()).extend(0.0);
        Renderers {
            draws: vec![draw],
            is_trail,
            base_size,
            keeps_scale: true,
            angle_use,
            color_use: ColorUse::Srgb,
        }
    }

    /// Reads the mesh in the node's property `name`, and its material.
    fn read_draw_pass(&mut self, name: &str) -> Option<DrawPass> {
        let mut file = None;
        let mut mesh = Rc::<Object>::default();
        match self.project.get_resource(self.node.get(name))? {
            Resource::External(Ok(path)) if get_extension(path.as_str().as_ref()) == "obj" => {
                match self.project.read_file(&path) {
                    Ok(bytes) => {
                        file = Some(self.imported.add_asset(
                            "meshes",
                            &get_stem(path.as_str().as_ref()),
                            "obj",
                            bytes,
                        ))
                    }
                    Err(error) => self.imported.add_note(Loss::Dropped, name, error.message),
                }
            }
            _ => mesh = self.load_object(self.node, name).unwrap_or_default(),
        }
        let mut first_surface = Object::default();
        first_surface.set(
            "material",
            mesh.get("_surfaces")
                .as_list()
                .first()
                .map_or(Value::Null, |surface| surface.get("material").clone()),
        );
        mesh.ignore(&["material"]);
        let sources =
            [(self.node, "material_override"), (&*mesh, "material"), (&first_surface, "material")];
        let material = sources
            .into_iter()
            .find_map(|(owner, name)| self.load_object(owner, name))
            .unwrap_or_else(|| {
                // The color of Godot's default material.
                let mut material = Object::new("StandardMaterial3D");
                material.set("albedo_color", Value::List([0.8; 3].map(Value::Number).into()));
                material.into()
            });
        Some(DrawPass { file, mesh, material })
    }

    fn read_orientation(&self, material: &Object) -> Orientation {
        let is_aligned = self.process.get_bool("particle_flag_align_y", false);
        let angle_use = match self.process.get_bool("particle_flag_rotate_y", false) {
            _ if self.is_planar && !is_aligned => AngleUse::Clockwise,
            true if !self.is_planar => AngleUse::AboutY,
            _ => AngleUse::Ignored,
        };
        let ignoring_angle = |facing| Orientation { facing, angle_use: AngleUse::Ignored };
        match [
            material.get_integer("billboard_mode", 0),
            self.node.get_integer("transform_align", 0),
        ] {
            [1, _] => ignoring_angle("camera"),
            [2, _] => ignoring_angle("vertical"),
            [3, _] => Orientation { facing: "camera", angle_use: AngleUse::Clockwise },
            [_, 1] => Orientation { facing: "camera", angle_use },
            [_, 2 | 3] => ignoring_angle("velocity"),
            _ if is_aligned && angle_use == AngleUse::Ignored => ignoring_angle("velocity"),
            _ => Orientation { facing: "free", angle_use },
        }
    }

    /// Returns the geometry keys of a trail mesh, and sets `base_size` to its width.
    fn convert_trail_mesh(&mut self, mesh: &Object, base_size: &mut Vec3) -> Table {
        const CROSS: i64 = 1;
        mesh.ignore(&[
            "sections",
            "section_length",
            "section_rings",
            "section_segments",
            "cap_top",
            "cap_bottom",
        ]);
        let mut draw = table!("type" = "ribbon");
        if mesh.class == "TubeTrailMesh" {
            *base_size = Vec3::splat(mesh.get_f32("radius", 0.5) * 2.0);
            set_keys!(
                draw,
                "profile" = "tube",
                "sides" = mesh.get_integer("radial_steps", 8).clamp(3, 32)
            );
        } else {
            *base_size = Vec3::splat(mesh.get_f32("size", 1.0));
            set_keys!(
                draw,
                "profile" =
                    if mesh.get_integer("shape", CROSS) == CROSS { "cross" } else { "flat" }
            );
        }
        if let Some(curve) = self
            .load_object(mesh, "curve")
            .map(|curve| read_curve(&curve))
            .filter(|curve| curve.has_curve())
        {
            set_keys!(draw, "width_along" = curve);
        }
        draw
    }

    /// Returns the geometry keys of a mesh renderer for `pass`.
    fn convert_mesh(&mut self, pass: &DrawPass) -> Table {
        let DrawPass { file, mesh, material } = pass;
        let name = mesh.class.trim_end_matches("Mesh");
        let file = file.clone().or_else(|| {
            Some(self.imported.add_asset(
                "meshes",
                name,
                "glb",
                encode_glb(&build_triangles(mesh)?),
            ))
        });
        let file = file.unwrap_or_else(|| {
            self.imported.note_approximation(
                "mesh",
                format!("a sphere replaces the {name} mesh, which is not read"),
            );
            "builtin:sphere".into()
        });
        let is_two_sided =
            material.get_integer("cull_mode", 0) != 0 || mesh.get_bool("flip_faces", false);
        table!("type" = "mesh", "file" = file, "two_sided" = is_two_sided)
    }

    fn convert_3d_renderers(&mut self, animation: &str) -> Renderers {
        let pass_count = self.node.get_integer("draw_passes", 1).min(MAX_DRAW_PASSES);
        let names = if self.is_gpu {
            Vec::from_iter((1..=pass_count).map(|number| format!("draw_pass_{number}")))
        } else {
            vec!["mesh".into()]
        };
        let passes = Vec::from_iter(names.iter().filter_map(|name| self.read_draw_pass(name)));
        let is_trail = self.has_trails()
            && !passes.is_empty()
            && passes.iter().all(|pass| pass.mesh.class.ends_with("TrailMesh"));
        let mut renderers = Renderers {
            draws: Vec::new(),
            is_trail,
            base_size: Vec3::ONE,
            keeps_scale: true,
            angle_use: AngleUse::Ignored,
            color_use: ColorUse::Srgb,
        };
        if passes.is_empty() {
            self.imported.note_approximation(
                "mesh",
                "the node has no mesh, so Godot draws nothing: a dot is drawn",
            );
            renderers.base_size = Vec3::splat(0.1);
            renderers.draws.push(Table::new());
        }
        if passes.array_windows().any(|[a, b]| !Rc::ptr_eq(&a.material, &b.material)) {
            self.imported.note_approximation("draw_passes", "the first pass's material decides whether all take the particle's color, scale and angle");
        }
        // The first pass is converted last, and so decides how the particles are interpreted.
        for pass in passes.iter().rev() {
            let DrawPass { mesh, material, .. } = pass;
            let Orientation { facing, angle_use } = self.read_orientation(material);
            let sprite = Plane::read(mesh).filter(|plane| {
                passes.len() == 1 && plane.rotation == Quat::IDENTITY && plane.center.z == 0.0
            });
            let mut draw = match sprite {
                _ if is_trail => self.convert_trail_mesh(mesh, &mut renderers.base_size),
                Some(plane) => {
                    renderers.base_size = plane.size.extend(0.0);
                    table!("pivot" = (-plane.center.truncate() / plane.size).to_array())
                }
                None => self.convert_mesh(pass),
            };
            if !is_trail {
                set_keys!(draw, "facing" = facing);
            }
            if !is_trail && facing == "velocity" {
                set_keys!(draw, "stretch" = 0.0);
            }
            draw.extend(
                self.convert_spatial_material(material, MaterialContext { animation, is_trail })
                    .keys,
            );
            renderers.draws.insert(0, draw);
            renderers.angle_use = angle_use;
            renderers.keeps_scale = material.get_bool("billboard_keep_scale", false)
                || material.get_integer("billboard_mode", 0) == 0;
            let is_srgb = material.get_bool("vertex_color_is_srgb", false);
            renderers.color_use = match material
                .get_bool("vertex_color_use_as_albedo", material.class == "ShaderMaterial")
            {
                true if is_srgb => ColorUse::Srgb,
                true => ColorUse::Linear,
                false => ColorUse::Ignored,
            };
            material.ignore(&["cull_mode", "use_particle_trails"]);
            if material.class != "ShaderMaterial" {
                self.report_unread_properties(material, Loss::Dropped);
            }
            self.report_unread_properties(mesh, Loss::Dropped);
        }
        let opacity = 1.0 - self.node.get_f32("transparency", 0.0);
        if opacity < 1.0 {
            self.modules.push(table!(
                "type" = "color_over_life",
                "name" = "transparency",
                "color" = Vec4::ONE.with_w(opacity)
            ));
        }
        renderers
    }

    pub(super) fn convert_renderers(&mut self) -> Renderers {
        let animation = self.convert_animation();
        let mut renderers = if self.is_2d {
            self.convert_2d_renderer(&animation)
        } else {
            self.convert_3d_renderers(&animation)
        };
        let sort = self.convert_draw_order();
        let layer = self.scene.get_z_index(self.node_index) * i64::from(!self.frame.replaces_node);
        let bias = self.node.get_f32("sorting_offset", 0.0);
        for draw in &mut renderers.draws {
            if matches!(
                draw.get("blend").and_then(toml::Value::as_str),
                Some("alpha" | "premultiplied")
            ) {
                set_keys!(draw, "sort" = sort);
            }
            set_keys!(draw, "layer" = layer, "bias" = bias);
        }
        renderers
    }

    /// Returns the emitter whose particles are the points of the trails behind the particles of `parent_name`.
    pub(super) fn build_trail_emitter(&mut self, parent_name: &str, draws: Vec<Table>) -> Table {
        const POINT_COUNT: f32 = 12.0;
        self.imported.note_approximation(
            "trail_enabled",
            "a trail's points keep the color and width that the particle had there, and outlive it",
        );
        let lifetime = self.node.get_f32("trail_lifetime", 0.3).max(0.01) / self.speed_scale;
        table!(
            "space" = self.get_space_name(),
            "parent" =
                table!("emitter" = parent_name, "on" = "life", "color" = true, "size" = true),
            "rate" = POINT_COUNT / lifetime,
            "speed" = 0.0,
            "lifetime" = lifetime,
            "size" = 1.0,
            "draw" = draws
        )
    }
}
