//! The node that passes a value from the simulation.

use super::{Expr, MaterialNode, NodeScope};
use crate::{Diagnostic, choice, settings};

choice! {
    /// The type of a particle's value.
    pub enum AttributeType {
        /// A number.
        Number as "number",
        /// A vec3.
        Vector as "vector",
        /// A vec4.
        Color as "color",
    }
}

settings! {
    /// A value of the particle, which is computed once for each particle and not for each pixel.
    pub struct Attribute as "attribute" {
        /// An expression of the particle's variables and attributes, and of the effect's parameters.
        value: String = "speed";
        /// The type of the expression.
        output: AttributeType = AttributeType::Number;
    }
}

impl MaterialNode for Attribute {
    fn build<'g>(&self, scope: &NodeScope<'_, 'g>) -> Result<Expr<'g>, Diagnostic> {
        let component_count = match self.output {
            AttributeType::Number => 1,
            AttributeType::Vector => 3,
            AttributeType::Color => 4,
        };
        Ok(scope.values.build_expression(
            &self.value,
            &scope.site.get_child("value"),
            component_count,
        ))
    }
}
