//! Converts the rotation of particles.

use glam::{Vec2, Vec3Swizzles};

use super::curves::read_axis_curves;
use super::renderer_settings::{
    RenderAlignment, RenderMode, aligns_to_direction, get_render_alignment,
};
use super::system_converter::SystemConverter;
use super::yaml::Node;
use crate::min_max_curve::MinMaxCurve;
use crate::to_toml::{ToToml, round_significant, set_keys, table};

/// The Euler angles of a rotation by `rotation` about the unit vector `rotation_axis`, whose Z is 0.
const AXIS_ANGLE_TO_EULER: &str = "degrees(vec3(\
    asin(rotation_axis.x * sine), \
    atan2(rotation_axis.y * sine, cosine), \
    atan2(rotation_axis.x * rotation_axis.y * (1 - cosine), mix(cosine, 1, rotation_axis.y * rotation_axis.y))))";

/// The axis about which a particle's single angle rotates it.
#[derive(Clone, Copy, PartialEq)]
enum RotationAxis {
    Z,
    Y,
    /// Perpendicular to Z and to the spawn position, or Y for a position on the Z axis.
    FromPosition,
}

/// Converts `angle`, which each particle negates with `flip_probability`.
fn apply_random_flip(angle: MinMaxCurve, flip_probability: f32) -> toml::Value {
    if flip_probability <= 0.0 || angle.is_zero() {
        angle.into_toml()
    } else if flip_probability >= 1.0 {
        (-angle).into_toml()
    } else {
        format!("{} * (rand() < {flip_probability} ? -1 : 1)", angle.to_expression()).into_toml()
    }
}

impl SystemConverter<'_, '_> {
    /// Whether the particles have rotations about several axes.
    fn has_euler_angles(&self) -> bool {
        let mut spin_modules = ["RotationModule", "RotationBySpeedModule"]
            .into_iter()
            .filter_map(|name| self.get_module(name));
        self.fields["InitialModule"]["rotation3D"].is_true()
            || spin_modules.any(|module| module["separateAxes"].is_true())
            || aligns_to_direction(self.fields, self.renderer)
            || get_render_alignment(self.renderer) == RenderAlignment::Velocity
    }

    /// A mesh that spawns on a shape, and has no 3D rotation, rotates about an axis of its own.
    fn get_rotation_axis(&self) -> RotationAxis {
        match self.get_module("ShapeModule") {
            Some(shape) if self.render_mode == RenderMode::Mesh && !self.has_euler_angles() => {
                let is_on_z_axis = shape["m_Scale"].to_vec3_or(1.0).xy() == Vec2::ZERO
                    && shape["m_Position"].to_vec3_or(0.0).xy() == Vec2::ZERO;
                if is_on_z_axis { RotationAxis::Y } else { RotationAxis::FromPosition }
            }
            _ => RotationAxis::Z,
        }
    }

    /// Converts the Euler angles under the `keys` of `module` from radians to degrees. X and Y are 0
    /// unless the flag under `separate_axes_key` is set. In Unity, a billboard rotates clockwise on the
    /// screen, and a mesh rotates as a transform does.
    fn convert_angles(
        &self,
        module: &Node,
        keys: [&str; 3],
        separate_axes_key: &str,
    ) -> [MinMaxCurve; 3] {
        let [x, y, z] = read_axis_curves(module, keys).map(|angle| angle * 1_f32.to_degrees());
        let [x, y] = [x, y].map(|angle| angle * f32::from(module[separate_axes_key].is_true()));
        match self.render_mode {
            RenderMode::Mesh if self.get_rotation_axis() == RotationAxis::Y => [x, -z, y],
            RenderMode::Mesh => [-x, -y, z],
            RenderMode::Stretched => [x, y, z].map(|angle| angle * 0.0),
            _ => [x, y, -z],
        }
    }

    pub(super) fn convert_angular_velocity(&self, module: &Node) -> [MinMaxCurve; 3] {
        self.convert_angles(module, ["x", "y", "curve"], "separateAxes")
            .map(|speed| speed * self.simulation_speed)
    }

    pub(super) fn convert_rotation(&mut self) {
        let main_module = &self.fields["InitialModule"];
        let flip_probability =
            round_significant(main_module["randomizeRotationDirection"].to_f32());
        let angle_keys = ["startRotationX", "startRotationY", "startRotation"];
        let [mut x, y, z] = self.convert_angles(main_module, angle_keys, "rotation3D");
        if self.render_mode == RenderMode::Mesh
            && get_render_alignment(self.renderer) == RenderAlignment::Velocity
        {
            // Unity aligns a mesh's Z axis to the velocity, and Embra aligns its Y axis.
            x = x + 90.0;
        }
        set_keys!(
            self.emitter,
            "rotation" = apply_random_flip(z, flip_probability),
            "rotation_3d" = [x, y, MinMaxCurve::Constant(0.0)]
        );
        let Some(module) = self.get_module("RotationModule") else { return };
        let speeds = self.convert_angular_velocity(module);
        let has_curve = speeds.iter().any(MinMaxCurve::has_curve);
        if has_curve && flip_probability > 0.0 {
            self.note_approximation("Flip Rotation", "the angular velocity curve became its mean");
        }
        let [x, y, z] = speeds.map(|speed| apply_random_flip(speed, flip_probability));
        if has_curve {
            self.modules.push(table!("type" = "spin", "speed" = z, "speed_3d" = [x, y, 0.into()]));
        } else {
            set_keys!(self.emitter, "spin" = z, "spin_3d" = [x, y, 0.into()]);
        }
    }

    /// Cancels the emitter's orientation in the particles' rotation. Returns false if the orientation
    /// remains, because the particles have a 3D rotation.
    pub(super) fn align_to_world(&mut self) -> bool {
        let orientation = self.emitter_orientation();
        if orientation.w.abs() > 0.9999 {
            return true;
        }
        let rotates_only_about_z =
            !self.has_euler_angles() && self.get_rotation_axis() == RotationAxis::Z;
        if rotates_only_about_z {
            set_keys!(self.emitter, "rotation_3d" = orientation.inverse());
        }
        rotates_only_about_z
    }

    /// Turns a mesh's `rotation` into a rotation about its own axis. This must follow every module that
    /// changes the spawn position or `rotation`.
    pub(super) fn convert_rotation_axis(&mut self) {
        let is_rotated = self.emitter["rotation"] != 0.0.into_toml()
            || ["RotationModule", "RotationBySpeedModule"]
                .iter()
                .any(|name| self.get_module(name).is_some());
        if !is_rotated || self.get_rotation_axis() != RotationAxis::FromPosition {
            return;
        }
        let [_, y, _] = self.convert_magnitudes(["position.x", "position.y", "position.z"]);
        let axis = format!("normalize(vec3({y}, -position.x - 0.000001, 0))");
        set_keys!(self.attributes, "rotation_axis" = [0.0; 3]);
        let angles = AXIS_ANGLE_TO_EULER
            .replace("cosine", "cos(radians(rotation))")
            .replace("sine", "sin(radians(rotation))");
        self.modules.push(table!(
            "type" = "script",
            "name" = "rotation axis",
            "spawn" = table!("rotation_axis" = axis),
            "draw" = table!("rotation_3d" = angles, "rotation" = 0.0)
        ));
    }
}
