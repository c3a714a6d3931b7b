//! Draw records: 32 bytes each, and independent of any renderer.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The base vertex record of every particle, whether it is drawn as a sprite, a mesh or a strip point.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Sprite {
    /// The center, in world space.
    pub position: [f32; 3],
    /// The side length. With a [`Form`], the length of the longest axis. In a strip, the width.
    pub size: f32,
    /// The rotation in degrees, counterclockwise on the screen. A [`Form`] already includes it. For a
    /// list of meshes, the index of the particle's mesh instead.
    pub rotation: f32,
    /// The particle's age as a fraction of its lifetime, from 0 to 1.
    pub life: f32,
    /// Linear red, green and blue, and straight alpha, as IEEE half floats. Clamp alpha to 1.
    pub color: [u16; 4],
}

impl Sprite {
    /// Returns `color` converted to `f32`.
    pub fn rgba(&self) -> [f32; 4] {
        self.color.map(|bits| half::f16::from_bits(bits).to_f32())
    }
}

/// The orientation basis and flipbook frame of a particle that is not a plain square.
///
/// The axes are in world space for decals and for a
/// [world-space facing](embra_asset::material::Facing::is_in_world). Otherwise they are relative to
/// the axes of the facing.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Form {
    /// The X axis, whose length is the particle's width.
    pub right: [f32; 3],
    /// The flipbook frame index. The fractional part blends to the next frame.
    pub frame: f32,
    /// The Y axis, whose length is the particle's height.
    pub up: [f32; 3],
    /// The signed length of the Z axis, along `right × up`.
    pub depth: f32,
}

/// The vertex record of a point of a ribbon or beam, which replaces the [`Form`]. The points of a
/// strip are consecutive, head first.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Link {
    /// A unit vector: the tangent if the strip faces the camera, and otherwise the width direction.
    /// A cross or a tube has both, [packed](Self::unpack_frame).
    pub direction: [f32; 3],
    /// The flipbook frame index.
    pub frame: f32,
    /// The horizontal texture coordinate.
    pub u: f32,
    /// The point's position along the strip, from 0 at the head to 1 at the tail.
    pub along: f32,
    /// The number of later points in the strip. At 0, no segment is drawn to the next record.
    pub remaining: f32,
    /// The strip's total length.
    pub length: f32,
}

/// The components of a packed tangent are multiples of one over this number.
const TANGENT_STEPS: f32 = 1023.0;

impl Link {
    /// Packs two unit vectors: the tangent as multiples of 4, and the width direction in the remainders.
    pub(crate) fn pack_frame(tangent: Vec3, side: Vec3) -> [f32; 3] {
        ((tangent * TANGENT_STEPS + 0.5).floor() * 4.0 + side).into()
    }

    /// Returns the tangent, toward the tail, and the width direction at a point of a cross or a tube. Both are
    /// unit vectors to within 0.001.
    pub fn unpack_frame(&self) -> [Vec3; 2] {
        let steps = (Vec3::from(self.direction) * 0.25 + 0.5).floor();
        [steps / TANGENT_STEPS, Vec3::from(self.direction) - steps * 4.0]
    }
}

/// The per-particle material data, for UV scrolling, dissolve, rim lighting and custom shaders.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Extra {
    /// The results of the material's expressions. Further results are in `dissolve` and the edge color, if the
    /// material does not use those.
    pub custom: [f32; 4],
    /// The time in seconds that drives UV scrolling.
    pub time: f32,
    /// The dissolve amount.
    pub dissolve: f32,
    /// The edge's emissive RGB color, then a random value from 0 to 1, as half floats.
    pub edge_and_random: [u16; 4],
}

/// A particle's emitter origin, for sorting by age, and the inputs for building strips.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct EmitterOrigin {
    /// The emitter's position, in world space.
    pub origin: [f32; 3],
    /// A beam's noise amplitude, or a ribbon point's age.
    amplitude_or_age: f32,
    /// A beam's target position, or the width direction of a ribbon's head.
    target_or_direction: [f32; 3],
    /// A beam's noise phase, or the seconds until a ribbon point dies.
    phase_or_remaining_seconds: f32,
}

impl EmitterOrigin {
    pub(crate) fn get_beam_amplitude(&self) -> f32 {
        self.amplitude_or_age
    }

    pub(crate) fn get_beam_target(&self) -> Vec3 {
        self.target_or_direction.into()
    }

    pub(crate) fn get_beam_phase(&self) -> f32 {
        self.phase_or_remaining_seconds
    }

    pub(crate) fn get_age(&self) -> f32 {
        self.amplitude_or_age
    }

    pub(crate) fn get_head_direction(&self) -> Vec3 {
        self.target_or_direction.into()
    }

    pub(crate) fn get_remaining_seconds(&self) -> f32 {
        self.phase_or_remaining_seconds
    }
}

/// A particle's point light.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Light {
    /// The position, in world space.
    pub position: [f32; 3],
    /// The distance at which the intensity reaches zero.
    pub range: f32,
    /// The linear RGB that the light adds to a white surface that faces it from 1 m away.
    pub color: [f32; 3],
    /// In the manager's list, the light's priority for the nearest camera. Otherwise 0.
    pub importance: f32,
}

/// Adds `offset` to a `point` of a draw record.
pub(crate) fn translate_point(point: &mut [f32; 3], offset: Vec3) {
    *point = (Vec3::from(*point) + offset).into();
}
