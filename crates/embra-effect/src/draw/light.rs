use crate::{Color, ColorValue, Value, settings};

settings! {
    /// A point light on each particle. The particle's color tints the light, and its alpha scales
    /// the intensity.
    pub struct Light as "light" {
        /// Multiplies the particle's color.
        color: ColorValue = Color::WHITE;
        /// The brightness of a white surface 1 m from the light.
        intensity: Value = 1.0, from 0.0;
        /// The distance at which the light fades to zero.
        range: Value = 4.0, unit "m", from 0.0;
        /// The probability that a particle has a light.
        chance: Value = 1.0, from 0.0, to 1.0;
    }
}
