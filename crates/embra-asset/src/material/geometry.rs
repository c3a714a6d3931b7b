//! The geometry that a renderer builds from draw records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ramp::Ramp;
use crate::model::Model;
use crate::string_enum;

/// The texture coordinates of a convex octagon, in the order of a triangle strip.
pub type Outline = [[f32; 2]; 8];

/// The geometry that a renderer builds from each draw record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the keys of the same names")]
pub enum Geometry {
    /// No geometry.
    Nothing,
    /// One quad per particle, or one `outline` if the sprite has `trim`.
    Sprites { facing: Facing, pivot: [f32; 2], screen_size: [f32; 2], outline: Option<Outline> },
    /// One mesh instance per particle.
    Meshes {
        #[serde(skip)]
        model: Arc<Model>,
        facing: Facing,
        pivot: [f32; 2],
        two_sided: bool,
    },
    /// One box per particle, which projects the texture onto the scene.
    Decals,
    /// Strips that connect particles.
    Ribbons { strip: Strip, is_attached: bool, strands: u32 },
    /// One strip per particle.
    Beams { strip: Strip, segments: u32, bends: f32, is_jagged: bool },
}

impl Geometry {
    /// Returns the number of ribbons that spawns are assigned to, or `None` for other geometry.
    pub fn get_strand_count(&self) -> Option<u32> {
        if let Self::Ribbons { strands, .. } = self { Some(*strands) } else { None }
    }

    /// Returns whether the geometry is a ribbon or a beam with the profile of a tube.
    pub fn is_tube(&self) -> bool {
        self.strip().is_some_and(|strip| strip.profile == StripProfile::Tube)
    }

    /// Returns the strip settings of ribbons or beams.
    pub fn strip(&self) -> Option<&Strip> {
        match self {
            Self::Ribbons { strip, .. } | Self::Beams { strip, .. } => Some(strip),
            _ => None,
        }
    }
}

/// The settings that ribbons and beams share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strip {
    /// The direction of the strip's width.
    pub across: Across,
    /// The shape of the cross-section.
    pub profile: StripProfile,
    /// The number of sides of a tube.
    pub side_count: u32,
    /// The texture mapping along the strip.
    pub wrap: Wrap,
    /// The width multiplier, sampled uniformly from head to tail.
    pub widths: Ramp<f32>,
    /// The color multiplier, sampled uniformly from head to tail.
    pub colors: Ramp<[f32; 4]>,
}

impl Strip {
    /// Returns 1 for a flat strip, 2 for a cross, and the number of sides of a tube.
    pub fn count_bands(&self) -> u32 {
        match self.profile {
            StripProfile::Flat => 1,
            StripProfile::Cross => 2,
            StripProfile::Tube => self.side_count,
        }
    }

    /// Returns whether the points of a ribbon store [state](crate::layout::ribbon_state).
    pub fn needs_state(&self) -> bool {
        self.wrap == Wrap::World || self.has_transported_frames()
    }

    /// Returns whether the cross-sections are oriented by parallel transport along the path.
    pub fn has_transported_frames(&self) -> bool {
        self.profile != StripProfile::Flat && self.across == Across::Camera
    }
}

string_enum! {
    /// The shape of a strip's cross-section.
    #[derive(Serialize, Deserialize)]
    pub enum StripProfile {
        /// One band.
        Flat as "flat",
        /// Two bands at a right angle, which do not turn with the camera.
        Cross as "cross",
        /// A tube with open ends, whose diameter is the width. The texture's V axis runs around it.
        Tube as "tube",
    }
}

string_enum! {
    /// The orientation of a sprite or mesh, before the particle's rotation is applied.
    #[derive(Serialize, Deserialize)]
    pub enum Facing {
        /// Parallel to the screen.
        Camera as "camera",
        /// Toward the camera's position, which suits wide fields of view and VR.
        Eye as "eye",
        /// The Y axis follows the velocity.
        Velocity as "velocity",
        /// Horizontal: the Z axis points up, and the Y axis points along world -Z.
        Horizontal as "horizontal",
        /// Upright, and rotated toward the camera.
        Vertical as "vertical",
        /// The Y axis follows the emitter's Y axis, and the particle rotates about that axis toward the
        /// camera.
        Axis as "axis",
        /// The emitter's orientation at spawn, or the emitter's current orientation in local space.
        Free as "free",
    }
}

impl Facing {
    /// Returns whether a particle's basis is in world space, and not relative to the camera.
    pub fn is_in_world(self) -> bool {
        matches!(self, Self::Velocity | Self::Axis | Self::Free)
    }
}

string_enum! {
    /// The direction of a strip's width.
    #[derive(Serialize, Deserialize)]
    pub enum Across {
        /// Perpendicular to the view direction. For a cross or a tube, the direction that twists least.
        Camera as "camera",
        /// Horizontal, like a track on the ground.
        Horizontal as "horizontal",
        /// Along the emitter's Y axis at each spawn, and scaled by that axis, like a sword trail.
        Emitter as "emitter",
    }
}

string_enum! {
    /// How the texture's U axis maps along a strip, starting at the head.
    #[derive(Serialize, Deserialize)]
    pub enum Wrap {
        /// Once over the length of the strip.
        Stretch as "stretch",
        /// Once per meter.
        Tile as "tile",
        /// Once over a particle's lifetime.
        Life as "life",
        /// Once per segment between two particles.
        Segment as "segment",
        /// Once per meter, and fixed to a ribbon's points while its head and tail move. On a beam, as `tile`.
        World as "world",
    }
}
