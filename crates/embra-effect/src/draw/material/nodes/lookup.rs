//! Nodes that map a number through a table.

use super::super::values::sample_curve;
use super::{Expr, MaterialNode, NodeInput, NodeScope};
use crate::values::{Profile, Ramp};
use crate::{Diagnostic, settings};

settings! {
    /// A gradient's color, as a vec4.
    pub struct GradientLookup as "gradient" {
        /// The gradient.
        colors: Ramp = Ramp::default();
        /// The time in the gradient, from 0 to 1.
        at: NodeInput = "life";
    }
}

impl MaterialNode for GradientLookup {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let fraction = scope.evaluate_as("at", &self.at, 1)?;
        Ok(scope.builder.add_lookup(self.colors.to_lookup_table().as_flattened(), fraction))
    }
}

settings! {
    /// A curve's value.
    pub struct CurveLookup as "curve" {
        /// The curve.
        values: Profile = Profile::default();
        /// The time in the curve, from 0 to 1.
        at: NodeInput = "life";
    }
}

impl MaterialNode for CurveLookup {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let fraction = scope.evaluate_as("at", &self.at, 1)?;
        Ok(scope.builder.add_lookup(&sample_curve(&self.values.0), fraction))
    }
}
