//! Bounding boxes of draw data.

use embra_kernel::Extent;
use glam::{Vec3, Vec4};

use crate::draw::Sprite;

/// Enlarges a bounding radius to cover rounding errors in a renderer.
pub(crate) const RADIUS_MARGIN: f32 = 1.001;

/// An axis-aligned bounding box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The minimum corner.
    pub min: Vec3,
    /// The maximum corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box that contains no point. It is the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// Returns whether the box contains no point.
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// Returns the smallest box that contains both `self` and `other`.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Moves the box by `offset`.
    #[inline]
    pub fn translate(&mut self, offset: Vec3) {
        self.min += offset;
        self.max += offset;
    }

    /// Returns whether `point` is inside the box or on its surface.
    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }
}

/// The bounds of some sprites' centers, and their maximum size. A union is exact in any order.
#[derive(Clone, Copy)]
pub(crate) struct SpriteExtent {
    centers: Bounds,
    max_size: f32,
}

impl SpriteExtent {
    pub(crate) const EMPTY: Self = Self { centers: Bounds::EMPTY, max_size: 0.0 };

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            centers: self.centers.union(other.centers),
            max_size: self.max_size.max(other.max_size),
        }
    }

    pub(crate) fn from_sprites(sprites: &[Sprite]) -> Self {
        let mut min = Vec4::INFINITY;
        let mut max = Vec4::NEG_INFINITY;
        for sprite in sprites {
            let center_and_size = Vec3::from(sprite.position).extend(sprite.size);
            min = center_and_size.min(min);
            max = center_and_size.max(max);
        }
        Extent { min: min.into(), max: max.into() }.into()
    }

    /// Returns the bounds of all vertices, if each is within `radius_scale` times its sprite's size of
    /// the sprite's center.
    pub(crate) fn to_bounds(self, radius_scale: f32) -> Bounds {
        let radius = self.max_size.max(0.0) * (radius_scale * RADIUS_MARGIN);
        Bounds { min: self.centers.min - radius, max: self.centers.max + radius }
    }
}

/// Converts the range of the first four words of [`Sprite`] records: the position and the size.
impl From<Extent> for SpriteExtent {
    #[inline]
    fn from(Extent { min, max }: Extent) -> Self {
        let [.., max_size] = max;
        Self {
            centers: Bounds { min: Vec3::from_slice(&min), max: Vec3::from_slice(&max) },
            max_size,
        }
    }
}
