//! The functions that an expression can call.

use std::f32::consts::FRAC_PI_2;

use embra_kernel::{Float, Vec3};

use super::ExpressionValue;
use crate::Diagnostic;
use crate::settings::is_same_name;
use crate::vector_noise::sample_curl_noise;

pub(crate) struct Function {
    /// The call syntax, such as `min(a, b)`.
    pub(crate) signature: &'static str,
    pub(crate) help: &'static str,
    body: Body,
}

enum Body {
    /// Applied componentwise.
    Componentwise(for<'t> fn(&[Float<'t>]) -> Float<'t>),
    /// Applied componentwise, with a random number from 0 to 1 as an extra first argument.
    Random(for<'t> fn(&[Float<'t>]) -> Float<'t>),
    /// Takes vector arguments.
    Vectors(for<'t> fn(&[Vec3<'t>]) -> ExpressionValue<'t>),
    /// Concatenates the arguments into this many components.
    Concatenate(usize),
}

impl Function {
    pub(crate) fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub(super) fn arity(&self) -> usize {
        if self.signature.ends_with("()") { 0 } else { self.signature.split(',').count() }
    }

    pub(super) fn call<'t>(
        &self,
        arguments: Vec<ExpressionValue<'t>>,
        random: impl FnOnce() -> Float<'t>,
    ) -> Result<ExpressionValue<'t>, Diagnostic> {
        match self.body {
            Body::Componentwise(f) => ExpressionValue::zip(&arguments, f),
            Body::Random(f) => {
                ExpressionValue::zip(&[vec![random().into()], arguments].concat(), f)
            }
            Body::Vectors(f) => {
                let vectors =
                    arguments.into_iter().map(|argument| argument.into_vector().map(Vec3::from));
                Ok(f(&vectors.collect::<Result<Vec<_>, _>>()?))
            }
            Body::Concatenate(component_count) => {
                let mut components: Vec<_> =
                    arguments.into_iter().flat_map(|argument| argument.0).collect();
                if components.len() != component_count {
                    let message = format!(
                        "these arguments have {} components, expected {component_count}",
                        components.len()
                    );
                    return Err(
                        Diagnostic::new(message).help(format!("write `{}`", self.signature))
                    );
                }
                if self.name() == "rgb" {
                    components.push(components[0].tracer().constant(1.0));
                }
                Ok(ExpressionValue(components))
            }
        }
    }
}

/// Returns the function `name` that takes `argument_count` arguments.
pub(crate) fn find_overload(
    name: &str,
    argument_count: usize,
) -> Result<&'static Function, Diagnostic> {
    let overloads: Vec<_> =
        FUNCTIONS.iter().filter(|function| is_same_name(function.name(), name)).collect();
    if overloads.is_empty() {
        return Err(Diagnostic::unknown("function", name, FUNCTIONS.iter().map(Function::name)));
    }
    overloads.iter().copied().find(|function| function.arity() == argument_count).ok_or_else(|| {
        let signatures: Vec<_> = overloads.iter().map(|function| function.signature).collect();
        let message = format!("`{name}` does not take {argument_count} argument(s)");
        Diagnostic::new(message).help(format!("write `{}`", signatures.join("` or `")))
    })
}

/// Returns `a / b`, or 0 where `b` is 0, so that a division by zero gives no NaN.
pub(super) fn divide<'t>(a: Float<'t>, b: Float<'t>) -> Float<'t> {
    let bounds = b.bounds();
    if bounds.min > 0.0 || bounds.max < 0.0 { a / b } else { b.equals(0.0).select(0.0, a / b) }
}

/// The floored remainder of `a / b`, which has the sign of `b`.
pub(super) fn modulo<'t>(a: Float<'t>, b: Float<'t>) -> Float<'t> {
    a - b * divide(a, b).floor()
}

pub(super) fn power<'t>(base: Float<'t>, exponent: Float<'t>) -> Float<'t> {
    match exponent.as_constant() {
        Some(integer @ 0.0..=8.0) if integer.fract() == 0.0 => {
            (0..integer as u32).fold(base.tracer().constant(1.0), |product, _| product * base)
        }
        _ => {
            let magnitude = base
                .equals(0.0)
                .select(exponent.equals(0.0).select(1.0, 0.0), (base.abs().ln() * exponent).exp());
            let is_odd = (exponent * 0.5 - (exponent * 0.5).floor()).equals(0.5);
            (base.lt(0.0) & is_odd).select(-magnitude, magnitude)
        }
    }
}

fn arcsine(x: Float) -> Float {
    x.atan2((1.0 - x * x).sqrt())
}

fn smoothstep<'t>(arguments: &[Float<'t>]) -> Float<'t> {
    let [from, to, x] = [0, 1, 2].map(|index| arguments[index]);
    let t = divide(x - from, to - from).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

macro_rules! functions {
    ($($signature:literal $body:ident($argument:expr) $help:literal;)+) => {
        pub(crate) const FUNCTIONS: &[Function] =
            &[$(Function { signature: $signature, help: $help, body: Body::$body($argument) }),+];
    };
}

functions! {
    "rand()" Random(|a| a[0]) "A random number from 0 to 1. Each call is independent, and is sampled once, as a range is.";
    "rand(low, high)" Random(|a| a[1].lerp(a[2], a[0])) "A random number from `low` to `high`.";
    "mix(a, b, t)" Componentwise(|a| a[0].lerp(a[1], a[2])) "Linear interpolation: `a` where `t` is 0, and `b` where `t` is 1.";
    "lerp(a, b, t)" Componentwise(|a| a[0].lerp(a[1], a[2])) "An alias of `mix`.";
    "min(a, b)" Componentwise(|a| a[0].min(a[1])) "The minimum of `a` and `b`.";
    "max(a, b)" Componentwise(|a| a[0].max(a[1])) "The maximum of `a` and `b`.";
    "clamp(x, low, high)" Componentwise(|a| a[0].clamp(a[1], a[2])) "`x` clamped to the range from `low` to `high`.";
    "saturate(x)" Componentwise(|a| a[0].clamp(0.0, 1.0)) "`x` clamped to the range from 0 to 1.";
    "step(edge, x)" Componentwise(|a| a[1].lt(a[0]).select(0.0, 1.0)) "0 if `x` is below `edge`, otherwise 1.";
    "smoothstep(from, to, x)" Componentwise(smoothstep) "Eases from 0 to 1 as `x` goes from `from` to `to`.";
    "abs(x)" Componentwise(|a| a[0].abs()) "The absolute value.";
    "sign(x)" Componentwise(|a| a[0].lt(0.0).select(-1.0, a[0].gt(0.0).select(1.0, 0.0))) "-1, 0 or 1.";
    "floor(x)" Componentwise(|a| a[0].floor()) "Rounded down.";
    "ceil(x)" Componentwise(|a| -(-a[0]).floor()) "Rounded up.";
    "round(x)" Componentwise(|a| (a[0] + 0.5).floor()) "Rounded to the nearest integer. Halves round up.";
    "fract(x)" Componentwise(|a| a[0] - a[0].floor()) "`x - floor(x)`.";
    "sqrt(x)" Componentwise(|a| a[0].sqrt()) "The square root, and 0 below 0.";
    "pow(x, y)" Componentwise(|a| power(a[0], a[1])) "`x ^ y`. A negative `x` keeps its sign only for an odd integer `y`.";
    "exp(x)" Componentwise(|a| a[0].exp()) "`e ^ x`.";
    "log(x)" Componentwise(|a| a[0].ln()) "The natural logarithm, never below -87.3.";
    "sin(x)" Componentwise(|a| a[0].sin()) "The sine of radians.";
    "cos(x)" Componentwise(|a| a[0].cos()) "The cosine of radians.";
    "tan(x)" Componentwise(|a| divide(a[0].sin(), a[0].cos())) "The tangent of radians.";
    "asin(x)" Componentwise(|a| arcsine(a[0])) "The arcsine, in radians.";
    "acos(x)" Componentwise(|a| FRAC_PI_2 - arcsine(a[0])) "The arccosine, in radians.";
    "atan2(y, x)" Componentwise(|a| a[0].atan2(a[1])) "The angle of the point, in radians.";
    "radians(x)" Componentwise(|a| a[0].to_radians()) "Degrees as radians.";
    "degrees(x)" Componentwise(|a| a[0] * 1_f32.to_degrees()) "Radians as degrees.";
    "vec3(x, y, z)" Concatenate(3) "A vector.";
    "length(v)" Vectors(|v| v[0].length().into()) "A vector's length.";
    "distance(a, b)" Vectors(|v| (v[0] - v[1]).length().into()) "The distance between two points.";
    "normalize(v)" Vectors(|v| v[0].normalize_or_zero().into()) "The unit vector along `v`, or zero if `v` is zero.";
    "dot(a, b)" Vectors(|v| v[0].dot(v[1]).into()) "The dot product.";
    "cross(a, b)" Vectors(|v| v[0].cross(v[1]).into()) "The cross product.";
    "noise(v)" Vectors(|v| v[0].noise(0).into()) "Smooth noise from -1 to 1, with features about 1 apart.";
    "curl(v)" Vectors(|v| sample_curl_noise(v[0], 0).into()) "Curl noise: a divergence-free vector with a length of about 1.";
    "rgb(r, g, b)" Concatenate(3) "An opaque color, in linear space.";
    "rgba(r, g, b, a)" Concatenate(4) "A color, in linear space.";
    "rgba(rgb, a)" Concatenate(4) "A color from a vector and an alpha.";
}
