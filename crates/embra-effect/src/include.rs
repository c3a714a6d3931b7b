//! The settings of a nested effect.

use crate::{Named, Value, VectorValue, settings};

settings! {
    /// A nested effect, whose emitters play as part of this effect. The nested effect's `tags` and
    /// `scalability` are ignored.
    pub struct Include as "include" {
        /// The path of the nested effect, relative to this effect file.
        file: String = "";
        /// The name in tools and statistics. The name seeds the nested effect's random values.
        name: String = "";
        /// Whether the include is active.
        enabled: bool = true;
        /// The nested effect's position within this effect.
        offset: VectorValue = [0.0; 3], unit "m";
        /// The nested effect's rotation about Z, then X, then Y.
        orientation: VectorValue = [0.0; 3], unit "degrees";
        /// Multiplies the nested effect's positions, speeds, sizes and forces.
        scale: Value = 1.0, from 1e-6;
        /// Adds to the delay of each nested emitter.
        delay: Value = 0.0, unit "s", from 0.0;
        /// Overrides for the nested effect's parameters. Expressions can read this effect's parameters.
        params: Named = Named::default();
    }
}
