pub use embra_asset::SkinPart;
use embra_kernel::Float;

use super::{Shape, ShapeSample};
use crate::{Particle, settings};

settings! {
    /// The skinned mesh or skeleton that the game supplies for the effect's owner. Particles move
    /// along the normals, or away from a bone. Without a skin, particles spawn at the origin.
    pub struct Skin as "skin" {
        /// The elements that particles spawn on. If the game supplies only a mesh or only joints,
        /// that is used.
        from: SkinPart = SkinPart::Surface;
    }
}

impl Shape for Skin {
    fn sample<'t>(&self, p: &Particle<'t>, _: Float<'t>) -> ShapeSample<'t> {
        p.context.requirements.borrow_mut().skin = Some(self.from);
        p.skin_sample
    }
}
