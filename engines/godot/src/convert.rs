//! Conversions between Godot's values and Embra's.

use embra::glam::{Mat4, Quat, Vec3};
use embra::{ParamValue, Pose};
use godot::prelude::*;

pub(crate) fn to_vec3(vector: Vector3) -> Vec3 {
    vector.to_array().into()
}

pub(crate) fn to_vector3(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.into())
}

pub(crate) fn to_matrix(transform: Transform3D) -> Mat4 {
    let [x, y, z] = transform.basis.to_cols().map(|column| to_vec3(column).extend(0.0));
    Mat4::from_cols(x, y, z, to_vec3(transform.origin).extend(1.0))
}

pub(crate) fn to_pose(transform: Transform3D) -> Pose {
    let matrix = to_matrix(transform);
    let position = to_vec3(transform.origin);
    // A scale of zero, as in the first frame of a pop-in, makes the rotation undefined.
    if matrix.determinant() == 0.0 {
        let scale = transform.basis.to_cols().map(Vector3::length).into();
        return Pose { position, rotation: Quat::IDENTITY, scale };
    }
    let (scale, rotation, _) = matrix.to_scale_rotation_translation();
    Pose { position, rotation, scale }
}

/// Godot's colors are sRGB, and Embra's are linear.
pub(crate) fn to_linear_color(color: Color) -> embra::Color {
    let Color { r, g, b, a } = color.srgb_to_linear();
    embra::Color([r, g, b, a])
}

pub(crate) fn to_srgb_color(embra::Color([r, g, b, a]): embra::Color) -> Color {
    Color { r, g, b, a }.linear_to_srgb()
}

pub(crate) fn param_to_variant(value: ParamValue) -> Variant {
    match value {
        ParamValue::Number(number) => number.to_variant(),
        ParamValue::Vector(vector) => Vector3::from_array(vector).to_variant(),
        ParamValue::Color(color) => to_srgb_color(color).to_variant(),
    }
}

/// A canvas is Embra's XY plane, seen from +Z. Its Y axis points down.
#[derive(Clone, Copy)]
pub(crate) struct CanvasSpace {
    pub(crate) pixels_per_meter: f32,
}

impl CanvasSpace {
    pub(crate) fn to_meters(self, pixels: Vector2) -> Vec3 {
        Vec3::new(pixels.x, -pixels.y, 0.0) / self.pixels_per_meter
    }

    pub(crate) fn to_pixels(self, meters: Vec3) -> Vector2 {
        Vector2::new(meters.x, -meters.y) * self.pixels_per_meter
    }

    pub(crate) fn to_pose(self, transform: Transform2D) -> Pose {
        let Vector2 { x, y } = transform.scale();
        Pose {
            position: self.to_meters(transform.origin),
            rotation: Quat::from_rotation_z(-transform.rotation()),
            scale: Vec3::new(x, y, x.abs().midpoint(y.abs())),
        }
    }

    /// Converts a number, a color, or a vector. A `Vector2` is in pixels.
    pub(crate) fn to_param(self, value: &Variant) -> Result<ParamValue, String> {
        Ok(match value.get_type() {
            VariantType::FLOAT => (value.to::<f64>() as f32).into(),
            VariantType::INT => (value.to::<i64>() as f32).into(),
            VariantType::BOOL => f32::from(value.to::<bool>()).into(),
            VariantType::VECTOR2 => self.to_meters(value.to()).into(),
            VariantType::VECTOR3 => to_vec3(value.to()).into(),
            VariantType::COLOR => to_linear_color(value.to()).into(),
            _ => {
                return Err(format!(
                    "a parameter must be a number, a Vector2, a Vector3 or a Color, got {value:?}"
                ));
            }
        })
    }

    /// Converts a 2D or 3D position or transform.
    pub(crate) fn to_placement(self, value: &Variant) -> Result<Placement, String> {
        let pose = match value.get_type() {
            VariantType::VECTOR2 => Pose::at(self.to_meters(value.to())),
            VariantType::VECTOR3 => Pose::at(to_vec3(value.to())),
            VariantType::TRANSFORM2D => self.to_pose(value.to()),
            VariantType::TRANSFORM3D => to_pose(value.to()),
            _ => {
                return Err(format!(
                    "a position must be a Vector2, a Vector3, a Transform2D or a Transform3D, got {value:?}"
                ));
            }
        };
        let is_canvas = matches!(value.get_type(), VariantType::VECTOR2 | VariantType::TRANSFORM2D);
        Ok(Placement { pose, is_canvas })
    }
}

/// A pose in a world or on a canvas.
pub(crate) struct Placement {
    pub(crate) pose: Pose,
    pub(crate) is_canvas: bool,
}
