//! The state for converting one `ParticleSystem`: its axes, scale and simulation speed, which are
//! baked into every converted value.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use toml::Table;

use super::gradients::ColorSpace;
use super::prefab_converter::PrefabConverter;
use super::renderer_settings::{RenderMode, get_render_mode, rotates_with_emitter};
use super::scene::{GameObject, to_right_handed, to_right_handed_rotation};
use super::sub_emitters::{ParentEmitter, inherit};
use super::yaml::{FileId, Node};
use crate::min_max_curve::MinMaxCurve;
use crate::notes::Loss;
use crate::to_toml::table;

// The values of Unity's `ParticleSystemScalingMode`.
const SCALING_HIERARCHY: i64 = 0;
const SCALING_LOCAL: i64 = 1;

pub(super) struct SystemConverter<'a, 'b> {
    pub(super) prefab: &'b mut PrefabConverter<'a>,
    /// The fields of the `ParticleSystem`.
    pub(super) fields: &'a Node,
    /// The fields of the `ParticleSystemRenderer`.
    pub(super) renderer: &'a Node,
    pub(super) render_mode: RenderMode,
    pub(super) game_object: &'a GameObject,
    pub(super) color_space: ColorSpace,
    pub(super) simulation_speed: f32,
    /// The scale of the particles' motion and size, along Unity's axes.
    pub(super) scale: Vec3,
    /// The scale of the emission shape, along Unity's axes.
    pub(super) shape_scale: Vec3,
    /// The scale of lengths that have no axis: the median of the absolute components of `scale`.
    pub(super) uniform_scale: f32,
    /// Whether the emitter's Y axis is the system's Z axis, so that both emit along the same direction.
    /// Most emitters then need no rotation. This is false if particles rotate with the emitter, since
    /// those need the system's original axes.
    pub(super) swaps_yz: bool,
    /// The `uniform_scale` of a parent whose size the particles inherit, and otherwise 1.
    pub(super) inherited_scale: f32,
    pub(super) is_sub_emitter: bool,
    pub(super) emitter: Table,
    pub(super) attributes: Table,
    pub(super) modules: Vec<Table>,
}

/// The rotation from Embra's emission axis, Y, to Unity's emission axis, which is -Z when right-handed.
pub(super) fn get_emission_axis_rotation() -> Quat {
    Quat::from_rotation_x(-FRAC_PI_2)
}

fn is_local_space(system: &Node) -> bool {
    // `moveWithTransform` was a flag, where 1 is local, and became an enum, where 1 is world.
    let is_flag =
        system["serializedVersion"].to_i64() < 5 && !system["moveWithCustomTransform"].is_present();
    (system["moveWithTransform"].to_i64() == 1) == is_flag
}

impl<'a, 'b> SystemConverter<'a, 'b> {
    pub(super) fn new(
        prefab: &'b mut PrefabConverter<'a>,
        system_id: FileId,
        game_object: &'a GameObject,
        parent: Option<&ParentEmitter>,
    ) -> Self {
        let fields = prefab.scene.get_fields(system_id);
        let renderer = prefab.scene.find_sibling_component(system_id, "ParticleSystemRenderer");
        let scaling_mode = fields["scalingMode"].to_i64();
        let shape_scale =
            if scaling_mode == SCALING_LOCAL { game_object.local_scale } else { game_object.scale };
        let scales_particles = matches!(scaling_mode, SCALING_HIERARCHY | SCALING_LOCAL);
        let scale = if scales_particles { shape_scale } else { Vec3::ONE };
        let mut sorted_scales = scale.abs().to_array();
        sorted_scales.sort_by(f32::total_cmp);
        let [_, uniform_scale, _] = sorted_scales;
        let simulation_speed = parent.map_or(
            fields["simulationSpeed"].or(&fields["speed"]).to_f32_or(1.0).clamp(1e-3, 1e3),
            |parent| parent.simulation_speed,
        );
        Self {
            color_space: ColorSpace::from_renderer(renderer, prefab.project),
            prefab,
            fields,
            renderer,
            render_mode: get_render_mode(renderer),
            game_object,
            simulation_speed,
            scale,
            shape_scale,
            uniform_scale,
            swaps_yz: !rotates_with_emitter(fields, renderer),
            emitter: table!("space" = if is_local_space(fields) { "local" } else { "world" }),
            inherited_scale: parent
                .filter(|parent| parent.link.inherits(inherit::SIZE))
                .map_or(1.0, |parent| parent.uniform_scale.max(1e-6)),
            is_sub_emitter: parent.is_some(),
            attributes: Table::new(),
            modules: Vec::new(),
        }
    }

    /// Returns the fields of the module `name`, if the module is enabled.
    pub(super) fn get_module(&self, name: &str) -> Option<&'a Node> {
        Some(&self.fields[name]).filter(|module| module["enabled"].is_true())
    }

    pub(super) fn note_approximation(&mut self, setting: &str, detail: impl ToString) {
        self.prefab.imported.note_approximation(setting, detail);
    }

    pub(super) fn add_note(&mut self, loss: Loss, setting: &str, detail: impl ToString) {
        self.prefab.imported.add_note(loss, setting, detail);
    }

    pub(super) fn is_world_space(&self) -> bool {
        !is_local_space(self.fields)
    }

    /// Converts `point` from the local space of `game_object` to the emitter's space.
    pub(super) fn convert_point(&self, game_object: &GameObject, point: Vec3) -> Vec3 {
        let position = game_object.position + game_object.rotation * (point * game_object.scale);
        self.emitter_orientation().inverse() * to_right_handed(position - self.game_object.position)
    }

    /// Returns the orientation of `game_object` in the emitter's space.
    pub(super) fn convert_orientation(&self, game_object: &GameObject) -> Quat {
        self.emitter_orientation().inverse() * to_right_handed_rotation(game_object.rotation)
    }

    /// The factor that converts a speed.
    pub(super) fn speed_scale(&self) -> f32 {
        self.uniform_scale * self.simulation_speed
    }

    /// The rotation from the system's right-handed axes to the emitter's axes.
    pub(super) fn system_to_emitter(&self) -> Quat {
        if self.swaps_yz { get_emission_axis_rotation().inverse() } else { Quat::IDENTITY }
    }

    /// The orientation of the emitter within the effect.
    pub(super) fn emitter_orientation(&self) -> Quat {
        to_right_handed_rotation(self.game_object.rotation) * self.system_to_emitter().inverse()
    }

    /// Converts a vector from the system's left-handed axes to the emitter's axes.
    pub(super) fn convert_direction(&self, [x, y, z]: [MinMaxCurve; 3]) -> [MinMaxCurve; 3] {
        if self.swaps_yz { [x, z, y] } else { [x, y, -z] }
    }

    /// Reorders unsigned per-axis values from the system's axes to the emitter's axes.
    pub(super) fn convert_magnitudes<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.swaps_yz { [x, z, y] } else { [x, y, z] }
    }

    /// Scales a vector in the system's space, and converts it to the emitter's axes.
    pub(super) fn convert_local_vector(&self, [x, y, z]: [MinMaxCurve; 3]) -> [MinMaxCurve; 3] {
        self.convert_direction([x * self.scale.x, y * self.scale.y, z * self.scale.z])
    }

    /// Scales a vector in world space, and converts it to right-handed coordinates.
    pub(super) fn convert_world_vector(&self, [x, y, z]: [MinMaxCurve; 3]) -> [MinMaxCurve; 3] {
        [x, y, -z].map(|component| component * self.uniform_scale)
    }
}
