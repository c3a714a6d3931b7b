//! Cameras, and frustum tests.

use embra_asset::Material;
use embra_asset::material::{Facing, Geometry};
use embra_sim::{Batch, Bounds};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3, Vec4};

/// The view and projection of a camera. Any projection works, including orthographic and reversed depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Transforms world space to view space, in which X is right, Y is up and the camera looks along -Z.
    pub view: Mat4,
    /// Transforms view space to clip space, with depth from 0 to 1.
    pub projection: Mat4,
    /// The camera sees the instances whose mask shares a bit with this mask, and
    /// does not affect the culling or the level of detail of other instances.
    pub mask: u32,
}

impl Camera {
    /// Creates a camera whose mask has every bit set.
    pub const fn new(view: Mat4, projection: Mat4) -> Self {
        Self { view, projection, mask: u32::MAX }
    }

    /// Sets the [`mask`](Self::mask).
    #[must_use]
    pub const fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Creates a perspective camera with Y up. `fov` is the vertical field of view in degrees, and
    /// `aspect` is width divided by height.
    pub fn looking_at(eye: Vec3, target: Vec3, fov: f32, aspect: f32) -> Self {
        let is_vertical = (target - eye).normalize_or_zero().y.abs() > 0.999_999;
        let up = if is_vertical { Vec3::NEG_Z } else { Vec3::Y };
        let near = eye.distance(target) * 0.01;
        let projection = directx::perspective_infinite(fov.to_radians(), aspect, near);
        Self::new(view::look_at_mat4(eye, target, up), projection)
    }

    /// Creates an orthographic camera for 2D, in which one meter is one pixel. X is right and Y is up from
    /// the bottom left corner of a view of `[width, height]` pixels. Z ranges from -10,000 to 10,000.
    pub fn pixels([width, height]: [f32; 2]) -> Self {
        Self::new(Mat4::IDENTITY, directx::orthographic(0.0, width, 0.0, height, -1e4, 1e4))
    }

    /// Returns false only if the mask or the bounds of `batch` show that none of it is visible.
    pub fn may_see(&self, batch: &Batch) -> bool {
        Frustum::new(self).may_see_batch(batch)
    }
}

/// Returns how far a minimum `screen_size` can move a vertex beyond the bounds of the particles of
/// `material`, as a fraction of the view's height.
pub fn get_screen_margin(material: &Material) -> f32 {
    match material.geometry {
        Geometry::Sprites { facing, screen_size: [min_width, _], .. } if min_width > 0.0 => {
            // A stretched sprite keeps its length. Any other keeps its aspect ratio, which is unbounded.
            let is_stretched = matches!(facing, Facing::Velocity | Facing::Axis);
            match is_stretched || !material.has_forms {
                true => min_width * material.radius(),
                false => f32::INFINITY,
            }
        }
        _ => 0.0,
    }
}

/// The position, the mask and the four side planes of a camera.
#[derive(Clone)]
pub struct Frustum {
    eye: Vec3,
    /// The [mask](Camera::mask) of the camera.
    pub mask: u32,
    is_orthographic: bool,
    /// The dot product of this vector with a homogeneous point is the view's height at the point's depth.
    view_height: Vec4,
    // Each plane is one lane of these vectors, so that all four planes are tested at once.
    normal_x: Vec4,
    normal_y: Vec4,
    normal_z: Vec4,
    plane_offset: Vec4,
}

impl Frustum {
    /// Omits the near and far planes, whose conventions vary between engines. The side planes of a
    /// perspective camera already exclude everything behind it.
    pub fn new(camera: &Camera) -> Self {
        let rows = (camera.projection * camera.view).transpose();
        let [left, right, bottom, top] =
            [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis].map(|row| rows.w_axis + row);
        let planes = Mat4::from_cols(left, right, bottom, top).transpose();
        // Solves for the eye with Cramer's rule, because the rounding of glam's inverse varies by platform.
        let [x_axis, y_axis, z_axis, translation] =
            std::array::from_fn(|index| camera.view.col(index).truncate());
        let adjugate_rows = [y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis)];
        let determinant = x_axis.dot(y_axis.cross(z_axis));
        let zoom = (camera.projection.y_axis.y * camera.view.row(1).truncate().length()).abs();
        Self {
            eye: Vec3::from(adjugate_rows.map(|row| row.dot(translation))) / -determinant,
            mask: camera.mask,
            is_orthographic: rows.w_axis.truncate() == Vec3::ZERO,
            view_height: rows.w_axis * (2.0 / zoom),
            normal_x: planes.x_axis,
            normal_y: planes.y_axis,
            normal_z: planes.z_axis,
            plane_offset: planes.w_axis,
        }
    }

    /// Returns the squared distance to `position` for LOD selection. Size does not depend on distance in
    /// an orthographic view, so there the result is 0 if `is_in_view`, and infinite otherwise.
    #[inline]
    pub fn get_distance_squared(&self, position: Vec3, is_in_view: bool) -> f32 {
        match self.is_orthographic {
            false => self.eye.distance_squared(position),
            true if is_in_view => 0.0,
            true => f32::INFINITY,
        }
    }

    /// Returns false only if the mask or the bounds of `batch` show that none of it is visible.
    pub(crate) fn may_see_batch(&self, batch: &Batch) -> bool {
        self.mask & batch.mask != 0
            && (batch.on_device.is_some()
                || self.may_see(batch.bounds, get_screen_margin(batch.material)))
    }

    /// Returns false only if `bounds` is certainly outside the frustum, so bounds that are not finite pass.
    /// `screen_margin` expands the bounds by that fraction of the view's height.
    #[inline]
    pub fn may_see(&self, bounds: Bounds, screen_margin: f32) -> bool {
        let get_max_product = |normal: Vec4, min: f32, max: f32| (normal * min).max(normal * max);
        let Bounds { mut min, mut max } = bounds;
        if screen_margin > 0.0 {
            let gradient = self.view_height.truncate();
            let center_height = (gradient * (min + max) * 0.5).element_sum() + self.view_height.w;
            let height_variation = (gradient.abs() * (max - min) * 0.5).element_sum();
            let margin = screen_margin * (center_height.abs() + height_variation);
            min -= margin;
            max += margin;
        }
        let max_dot_products = get_max_product(self.normal_x, min.x, max.x)
            + get_max_product(self.normal_y, min.y, max.y)
            + get_max_product(self.normal_z, min.z, max.z);
        !(max_dot_products + self.plane_offset).cmplt(Vec4::ZERO).any() || !(max - min).is_finite()
    }
}

/// Returns whether any of the `frusta` that share a bit with `mask` [may see](Frustum::may_see) `bounds`.
#[inline]
pub fn may_any_see(frusta: &[Frustum], mask: u32, bounds: Bounds, screen_margin: f32) -> bool {
    frusta.iter().any(|frustum| frustum.mask & mask != 0 && frustum.may_see(bounds, screen_margin))
}
