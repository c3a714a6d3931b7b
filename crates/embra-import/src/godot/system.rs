//! The state that is shared while one particle node is converted to an emitter.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use toml::Table;

use super::curves::{Range, read_curve};
use super::gradients::Gradient;
use super::project::Project;
use super::scene::{Placement, Scene};
use super::value::{Object, Value};
use crate::imported::Imported;
use crate::min_max_curve::MinMaxCurve;
use crate::notes::Loss;
use crate::to_toml::table;

/// The prefixes of the properties that do not affect an effect: editor data, and what Embra or the game decides.
const IRRELEVANT_PREFIXES: [&str; 24] = [
    "metadata/",
    "resource_",
    "editor_description",
    "unique_name_in_owner",
    "process_",
    "physics_interpolation_mode",
    "visibility_",
    "extra_cull_margin",
    "custom_aabb",
    "ignore_occlusion_culling",
    "lod_bias",
    "gi_",
    "cast_shadow",
    "layers",
    "light_mask",
    "emitting",
    "fixed_fps",
    "fract_delta",
    "interpolate",
    "draw_skin",
    "subdivide_",
    "add_uv2",
    "uv2_padding",
    "lightmap_size_hint",
];

/// How the effect relates to the scene.
#[derive(Clone, Copy)]
pub(super) struct EffectFrame {
    pub(super) effect_from_scene: Affine3A,
    /// Whether the effect is for a node that takes a particle node's transform, modulation, order and visibility.
    pub(super) replaces_node: bool,
    /// The factor by which that node's scale multiplies sizes and forces in Embra, and not in Godot.
    pub(super) instance_scale: f32,
}

pub(super) struct SystemConverter<'a> {
    pub(super) project: &'a Project,
    pub(super) scene: &'a Scene,
    pub(super) imported: &'a mut Imported,
    pub(super) node_index: usize,
    pub(super) node: &'a Object,
    /// The object with the particles' settings: a GPU node's process material, or a CPU node.
    pub(super) process: &'a Object,
    pub(super) is_2d: bool,
    pub(super) is_gpu: bool,
    /// Whether particles stay in the XY plane.
    pub(super) is_planar: bool,
    /// Whether particles move with the node.
    pub(super) is_local: bool,
    pub(super) speed_scale: f32,
    pub(super) frame: EffectFrame,
    /// The node's transform in the effect.
    pub(super) placement: Placement,
    /// The node's position in emitter space. Only a sub-emitter's is not zero.
    pub(super) origin: Vec3,
    pub(super) emitter: Table,
    pub(super) attributes: Table,
    pub(super) modules: Vec<Table>,
}

impl SystemConverter<'_> {
    /// Returns the length of Godot's unit in meters.
    pub(super) fn get_unit(&self) -> f32 {
        if self.is_2d { self.scene.pixel_size } else { 1.0 }
    }

    /// Returns the factors that turn a direction in Godot into one with Y up.
    pub(super) fn get_axis_signs(&self) -> Vec3 {
        Vec3::new(1.0, if self.is_2d { -1.0 } else { 1.0 }, 1.0)
    }

    /// Converts the axis of a rotation or a cross product, which a mirrored Y reverses.
    pub(super) fn convert_axis(&self, axis: Vec3) -> Vec3 {
        let signs = self.get_axis_signs() * self.get_simulation_scale().signum();
        axis * signs * signs.element_product()
    }

    /// Returns the factors by which the node's scale and planarity multiply spawn positions and velocities.
    pub(super) fn get_spawn_scale(&self) -> Vec3 {
        self.placement.scale * Vec3::new(1.0, 1.0, if self.is_planar { 0.0 } else { 1.0 })
    }

    /// Returns the node's scale if it applies to forces and sizes, which it does only in local coordinates.
    pub(super) fn get_simulation_scale(&self) -> Vec3 {
        if self.is_local {
            self.placement.scale
        } else {
            Vec3::splat(self.frame.instance_scale.recip())
        }
    }

    /// Returns the factor that converts a length without a direction to meters.
    pub(super) fn get_length_scale(&self) -> f32 {
        let scale = self.get_simulation_scale().abs();
        self.get_unit()
            * if self.is_2d { scale.x.midpoint(scale.y) } else { scale.element_sum() / 3.0 }
    }

    /// Returns the factors that convert a vector in the space of Godot's simulation to meters.
    pub(super) fn get_vector_scale(&self) -> Vec3 {
        let scale = self.get_simulation_scale() * self.get_axis_signs() * self.get_unit();
        if self.is_planar { scale.with_z(0.0) } else { scale }
    }

    pub(super) fn get_space_name(&self) -> &'static str {
        if self.is_local { "local" } else { "world" }
    }

    /// Adds a script module with one `stage`.
    pub(super) fn add_script(
        &mut self,
        name: &str,
        inputs: Table,
        stage: &str,
        assignments: Table,
    ) {
        let mut module = table!("type" = "script", "name" = name);
        if !inputs.is_empty() {
            module.insert("inputs".into(), inputs.into());
        }
        module.insert(stage.into(), assignments.into());
        self.modules.push(module);
    }

    /// Loads the resource in the property `name` of `owner`, and reports one that cannot be read.
    pub(super) fn load_object(&mut self, owner: &Object, name: &str) -> Option<Rc<Object>> {
        let result = self.project.load_object(owner.get(name));
        result.map_err(|error| self.imported.add_note(Loss::Dropped, name, error.message)).ok()?
    }

    /// Reads the curves in the process property `name`: those of a `CurveXYZTexture`, or else one curve three times.
    pub(super) fn read_curves(&mut self, name: &str) -> Option<[MinMaxCurve; 3]> {
        let resource = self.load_object(self.process, name)?;
        let mut read = |name| {
            self.load_object(&resource, name)
                .map_or(MinMaxCurve::Constant(0.0), |curve| read_curve(&curve))
        };
        match resource.class.as_str() {
            "Curve" => Some(std::array::repeat(read_curve(&resource))),
            "CurveTexture" => Some(std::array::repeat(read("curve"))),
            "CurveXYZTexture" => Some(["curve_x", "curve_y", "curve_z"].map(read)),
            class => {
                self.imported.add_note(
                    Loss::Dropped,
                    name,
                    format!("a {class} is not read as a curve"),
                );
                None
            }
        }
    }

    pub(super) fn read_curve(&mut self, name: &str) -> Option<MinMaxCurve> {
        self.read_curves(name).map(|[curve, ..]| curve)
    }

    /// Reads the parameter `name`, which is 0 by default: a range times an optional curve over life.
    pub(super) fn read_parameter(&mut self, name: &str) -> MinMaxCurve {
        Range::read(self.process, name, 0.0).multiply_by(self.read_curve(&format!("{name}_curve")))
    }

    /// Reads the gradient or gradient texture in the process property `name`.
    pub(super) fn read_gradient(&mut self, name: &str) -> Option<Gradient> {
        let resource = self.load_object(self.process, name)?;
        match resource.class.as_str() {
            "Gradient" => Some(self.read_gradient_object(&resource, name)),
            "GradientTexture1D" | "GradientTexture2D" => {
                let object = self.load_object(&resource, "gradient")?;
                let mut gradient = self.read_gradient_object(&object, name);
                if !resource.get_bool("use_hdr", false) {
                    gradient.max_channel = 1.0;
                }
                Some(gradient)
            }
            class => {
                self.imported.add_note(
                    Loss::Dropped,
                    name,
                    format!("a {class} is not read as a gradient"),
                );
                None
            }
        }
    }

    /// Reads a `Gradient`, which the report names `setting`.
    pub(super) fn read_gradient_object(&mut self, gradient: &Object, setting: &str) -> Gradient {
        const OKLAB: i64 = 2;
        if gradient.get_integer("interpolation_color_space", 0) == OKLAB {
            self.imported.note_approximation(
                setting,
                "colors are interpolated in linear light, and not in Oklab",
            );
        }
        Gradient::read(gradient)
    }

    /// Reports each property of `object` that the conversion has not read.
    pub(super) fn report_unread_properties(&mut self, object: &Object, loss: Loss) {
        let is_relevant =
            |name: &&str| !IRRELEVANT_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        for name in object.iter_unread_names().filter(is_relevant) {
            self.imported.add_note(
                loss,
                name,
                format!("this property of {} is not converted", object.class),
            );
        }
    }

    /// Whether the process property `name` refers to a resource.
    pub(super) fn has_resource(&self, name: &str) -> bool {
        matches!(self.process.get(name), Value::Resource(_))
    }
}
