//! The values that expressions evaluate to.

use embra_kernel::{Float, Vec3};

use crate::Diagnostic;

/// A scalar, vector or color: one, three or four traced components.
#[derive(Clone)]
pub(crate) struct ExpressionValue<'t>(pub(crate) Vec<Float<'t>>);

impl<'t> From<Float<'t>> for ExpressionValue<'t> {
    fn from(number: Float<'t>) -> Self {
        Self(vec![number])
    }
}

impl<'t> From<Vec3<'t>> for ExpressionValue<'t> {
    fn from(vector: Vec3<'t>) -> Self {
        Self(vector.to_array().into())
    }
}

impl<'t> ExpressionValue<'t> {
    pub(super) fn type_name(&self) -> &'static str {
        match self.0.len() {
            1 => "a number",
            3 => "a vector",
            _ => "a color",
        }
    }

    /// Applies `f` componentwise to `operands`. A scalar is broadcast to every component.
    pub(super) fn zip(
        operands: &[Self],
        f: impl Fn(&[Float<'t>]) -> Float<'t>,
    ) -> Result<Self, Diagnostic> {
        let len = operands.iter().map(|operand| operand.0.len()).max().unwrap_or(1);
        if operands.iter().any(|operand| ![1, len].contains(&operand.0.len())) {
            let diagnostic = Diagnostic::new("a vector and a color cannot be combined");
            return Err(diagnostic
                .help("take the color's `.rgb`, or make a color with `rgba(vector, alpha)`"));
        }
        let component = |index| {
            f(&operands
                .iter()
                .map(|operand| operand.0[index % operand.0.len()])
                .collect::<Vec<_>>())
        };
        Ok(Self((0..len).map(component).collect()))
    }

    pub(crate) fn into_scalar(self) -> Result<[Float<'t>; 1], Diagnostic> {
        self.into_array("a number", "take one component, such as `.x` or `.a`, or use `length(…)`")
    }

    /// Converts to a vector. A scalar is broadcast to every axis.
    pub(crate) fn into_vector(self) -> Result<[Float<'t>; 3], Diagnostic> {
        match self.0[..] {
            [number] => Ok([number; 3]),
            _ => self.into_array("a vector", "take the color's `.rgb`"),
        }
    }

    /// Converts to a vector. A color loses its alpha.
    pub(crate) fn into_rgb(mut self) -> Result<[Float<'t>; 3], Diagnostic> {
        self.0.truncate(3);
        self.into_vector()
    }

    /// Converts to a color. A vector gets an alpha of 1.
    pub(crate) fn into_color(self) -> Result<[Float<'t>; 4], Diagnostic> {
        match self.0[..] {
            [r, g, b] => Ok([r, g, b, r.tracer().constant(1.0)]),
            _ => {
                self.into_array("a color", "construct a color with `rgba(r, g, b, a)` or `#rrggbb`")
            }
        }
    }

    /// Converts to the type that has `component_count` components.
    pub(crate) fn into_component_count(self, component_count: usize) -> Result<Self, Diagnostic> {
        Ok(Self(match component_count {
            1 => self.into_scalar()?.into(),
            3 => self.into_vector()?.into(),
            _ => self.into_color()?.into(),
        }))
    }

    fn into_array<const N: usize>(
        self,
        expected_type: &str,
        help: &str,
    ) -> Result<[Float<'t>; N], Diagnostic> {
        let found = self.type_name();
        self.0.try_into().map_err(|_| {
            Diagnostic::new(format!("expected {expected_type}, found {found}")).help(help)
        })
    }

    /// Selects the components that `letters` names, such as `y` or `rgb`.
    pub(super) fn swizzle(&self, letters: &str) -> Result<Self, Diagnostic> {
        let component =
            |letter| self.0.get("xyzw".find(letter).or_else(|| "rgba".find(letter))?).copied();
        let components: Option<Vec<_>> = letters.to_lowercase().chars().map(component).collect();
        let components = components
            .filter(|components| self.0.len() > 1 && matches!(components.len(), 1 | 3 | 4));
        let help = "a vector has `.x`, `.y` and `.z`; \
            a color has `.r`, `.g`, `.b`, `.a` and `.rgb`";
        let unknown =
            || Diagnostic::new(format!("{} has no component `{letters}`", self.type_name()));
        components.map(Self).ok_or_else(|| unknown().help(help))
    }
}
