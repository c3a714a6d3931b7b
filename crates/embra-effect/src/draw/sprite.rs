use embra_kernel::{Float, Vec3};

use super::{BoundsPadding, Draw, Facing, Geometry};
use crate::files::Files;
use crate::particle::is_constant_zero;
use crate::shapes::ShapeEntry;
use crate::{Diagnostic, Particle, Value, settings};

settings! {
    /// A textured quad.
    pub struct Sprite as "sprite" {
        /// How the quad is oriented. With `velocity` and `axis`, `rotation` is ignored.
        facing: Facing = Facing::Camera;
        /// With `facing = "velocity"`, the quad is lengthened by the distance that it travels in
        /// this time.
        stretch: Value = 0.03, unit "s", from 0.0;
        /// The point of the quad that is placed at the particle, in widths and heights from the
        /// center.
        pivot: [f32; 2] = [0.0; 2], from -100.0, to 100.0;
        /// The probability that the quad is mirrored horizontally.
        flip_x: Value = 0.0, from 0.0, to 1.0;
        /// The probability that the quad is mirrored vertically.
        flip_y: Value = 0.0, from 0.0, to 1.0;
        /// The minimum and maximum width, as fractions of the view's height. A smaller sprite is
        /// enlarged and faded, so that it does not flicker. A maximum of 0 means no limit.
        screen_size: [f32; 2] = [0.0; 2], from 0.0;
        /// Draws an octagon around the texture's visible texels instead of the whole quad, which
        /// reduces overdraw. The texture must not move on the quad.
        trim: bool = false;
    }
}

impl Sprite {
    /// Returns `p` with the random flips applied, no thickness, and no rotation if the facing ignores it.
    fn apply_flips<'t>(&self, p: &Particle<'t>) -> Particle<'t> {
        let flip = |name, probability: Float<'t>| match probability.as_constant() {
            Some(0.0) => probability + 1.0,
            _ => p.random(name, 0.0, 1.0).lt(probability).select(-1.0, 1.0),
        };
        let mut p = p.clone();
        p.size_3d.x *= flip("flip x", p.number(&self.flip_x));
        p.size_3d.y *= flip("flip y", p.number(&self.flip_y));
        p.size_3d.z = p.tracer().constant(0.0);
        if matches!(self.facing, Facing::Velocity | Facing::Axis) {
            p.rotation = p.size_3d.z;
        }
        p
    }
}

impl Draw for Sprite {
    fn build_geometry(&self, _: &ShapeEntry, _: Files) -> Result<Geometry, Diagnostic> {
        let Self { facing, pivot, screen_size, trim, .. } = *self;
        // The material fits the outline, once it has loaded the texture.
        Ok(Geometry::Sprites { facing, pivot, screen_size, outline: trim.then(Default::default) })
    }

    fn needs_axes(&self, p: &Particle) -> bool {
        let p = self.apply_flips(p);
        let is_square =
            [p.size_3d.x, p.size_3d.y].iter().all(|scale| scale.as_constant() == Some(1.0));
        !is_square || !is_constant_zero(p.rotation_3d) || self.facing.is_in_world()
    }

    fn trace_axes<'t>(&self, p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        let p = self.apply_flips(p);
        Some(p.get_draw_axes(self.facing, p.number(&self.stretch)))
    }

    fn get_bounds_padding<'t>(&self, p: &Particle<'t>) -> BoundsPadding<'t> {
        match self.facing {
            Facing::Velocity => {
                BoundsPadding { stretch_seconds: p.number(&self.stretch), ..BoundsPadding::zero(p) }
            }
            _ => BoundsPadding::zero(p),
        }
    }
}
