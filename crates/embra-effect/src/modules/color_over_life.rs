use super::Module;
use crate::{ColorValue, Gradient, Particle, settings};

settings! {
    /// Tints and fades particles over their life.
    pub struct ColorOverLife as "color_over_life" {
        /// Multiplies the particle's color.
        color: ColorValue = Gradient::new([(0.0, [1.0; 4]), (1.0, [1.0, 1.0, 1.0, 0.0])]);
    }
}

impl Module for ColorOverLife {
    fn draw(&self, p: &mut Particle) {
        p.color = p.color * p.rgba(&self.color);
    }
}
