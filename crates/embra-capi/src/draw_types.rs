//! The structs of a view and its draw list.

use crate::types::{Camera, MaterialId, Vec3, resolve_optional};

/// The base vertex record of every particle and every strip point.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sprite {
    /// The center, in world space.
    pub position: Vec3,
    /// The side length. For a strip point, the width.
    pub size: f32,
    /// The rotation in degrees, counterclockwise on the screen.
    pub rotation: f32,
    /// The normalized age, from 0 at spawn to 1 at death.
    pub life: f32,
    /// Linear RGB and straight alpha, as half floats.
    pub color: [u16; 4],
}

/// A particle's point light.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Light {
    /// The position, in world space.
    pub position: Vec3,
    /// The distance at which the intensity falls to 0.
    pub range: f32,
    /// The linear color that the light adds to a white surface that faces it from 1 m away.
    pub color: Vec3,
    /// The light's priority, with respect to the nearest camera.
    pub importance: f32,
}

const _: () = assert!(
    size_of::<Sprite>() == size_of::<embra::Sprite>()
        && size_of::<Light>() == size_of::<embra::Light>()
);

/// A render queue. Each layer draws its decals, and then its other queues in this order.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Phase {
    /// Opaque and alpha-tested particles.
    Solid,
    /// Unsorted decals.
    Decal,
    /// Particles that sample a copy of the scene color.
    Distortion,
    /// Unsorted particles with alpha, premultiplied or multiply blending.
    Covering,
    /// Sorted particles, back to front.
    Sorted,
    /// Unsorted particles with additive blending.
    Glowing,
}

/// A camera and its render settings. Zero-initialize the fields that are not needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// The view's slot, below 256. Use the same index for a camera in every frame, so that its draw
    /// order is stable.
    pub index: u32,
    /// The view draws the instances whose mask shares a bit with this mask. For 0, see `has_mask`.
    pub mask: u32,
    /// Split depths: the view depths of the host's transparent objects. Draws are split into
    /// sections at these depths.
    pub dividers: *const f32,
    /// The length of `dividers`.
    pub divider_count: u32,
    /// The direction towards the sun. If this vector is 0, `lit` particles use the default
    /// daylight.
    pub to_sun: Vec3,
    /// The linear color that the sun adds to a white surface that faces the sun.
    pub sun: Vec3,
    /// The linear ambient color.
    pub ambient: Vec3,
    /// Whether nearer surfaces have greater values in the depth buffer.
    pub is_depth_reversed: bool,
    /// Whether the host binds the scene depth. If not, particles are not soft and decals are flat.
    pub has_scene_depth: bool,
    /// Whether the host binds a copy of the scene color. If not, distortion is not drawn.
    pub has_scene_color: bool,
    /// Whether a `mask` of 0 is literal, and hides everything. Otherwise 0 means all bits set.
    pub has_mask: bool,
}

impl View {
    /// Returns the view's camera, with the view's mask.
    pub(crate) fn to_camera(self) -> embra::Camera {
        let mask = resolve_optional(self.mask, self.has_mask).unwrap_or(u32::MAX);
        embra::Camera::from(self.camera).with_mask(mask)
    }
}

/// One instanced draw call.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Draw {
    /// The material to draw with.
    pub material: MaterialId,
    /// Vertex stream 0.
    pub sprites: *const Sprite,
    /// Vertex stream 1, or null. Has 32 bytes for each sprite: a form (orientation basis), or for
    /// strips a link (strip vertex).
    pub forms: *const u8,
    /// Vertex stream 2, or null. Has 32 bytes of material data for each sprite.
    pub extras: *const u8,
    /// The number of records in each stream.
    pub records: u32,
    /// The instance count: `records`, or for strips `records - 1`.
    pub instances: u32,
    /// The number of the view's `dividers` behind this draw.
    pub section: u32,
    /// The layer.
    pub layer: i32,
    /// The render queue within the layer.
    pub phase: Phase,
}

/// The draw list of one view. The pointers are valid until the next call, except these read-only
/// calls: `embra_prepare_view` with another index, `embra_lights`, `embra_get_light_masks`,
/// `embra_materials`, `embra_material`, `embra_texture` and `embra_shaders`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Frame {
    /// The draw calls, in submission order.
    pub draws: *const Draw,
    /// The contents of uniform block 0.
    pub uniforms: *const f32,
    /// The length of `draws`.
    pub draw_count: u32,
    /// The size of `uniforms`, in bytes.
    pub uniform_bytes: u32,
}

impl From<embra::Phase> for Phase {
    fn from(phase: embra::Phase) -> Self {
        match phase {
            embra::Phase::Solid => Self::Solid,
            embra::Phase::Decal => Self::Decal,
            embra::Phase::Distortion => Self::Distortion,
            embra::Phase::Covering => Self::Covering,
            embra::Phase::Sorted => Self::Sorted,
            embra::Phase::Glowing => Self::Glowing,
        }
    }
}
