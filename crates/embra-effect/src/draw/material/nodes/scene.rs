//! Nodes that read the scene behind a pixel.

use embra_asset::material::{Function, Input};

use super::{Expr, MaterialNode, NodeInput, NodeScope};
use crate::{Diagnostic, settings};

settings! {
    /// A number that is 0 where the surface touches the scene, and rises to 1 in front of it. It is 1 in a view
    /// that has no scene depth.
    pub struct SceneDepth as "scene_depth" {
        /// The distance at which the number reaches 1.
        distance: NodeInput = 1.0, unit "m";
    }
}

impl MaterialNode for SceneDepth {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let distance = scope.evaluate_as("distance", &self.distance, 1)?;
        Ok((scope.builder.read_input(Input::SceneDistance) / distance.max(1e-6)).saturate())
    }
}

settings! {
    /// The scene's color, as a vec3. The material is then drawn with those that have `distortion`.
    pub struct SceneColor as "scene_color" {
        /// Moves the point that is read to the right and up, in view heights.
        offset: NodeInput = [0.0; 2];
    }
}

impl MaterialNode for SceneColor {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let position = scope.builder.read_input(Input::Position);
        let offset = scope.evaluate_as("offset", &self.offset, 2)?;
        Ok(scope.builder.call(Function::SceneColor, 3, &[position, offset]))
    }
}
