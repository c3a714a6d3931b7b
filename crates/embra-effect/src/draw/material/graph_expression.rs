//! Gives expressions their meaning within a material's graph, where they run for each pixel or vertex.

use std::f32::consts::{FRAC_PI_2, PI};

use embra_asset::material::Function;

use super::builder::{Expr, GraphBuilder};
use crate::expression::{Semantics, find_overload};
use crate::settings::is_same_name;
use crate::{Color, Diagnostic};

/// The functions that join their arguments into a vector, with its component count.
const CONSTRUCTORS: [(&str, usize); 5] =
    [("vec2", 2), ("vec3", 3), ("vec4", 4), ("rgb", 3), ("rgba", 4)];

/// Evaluates expressions to graph nodes. A condition is a number: 1 or 0. No operation gives NaN for finite
/// arguments, since bloom would spread it over the screen.
pub(super) struct GraphSemantics<'a, 'g> {
    pub(super) builder: &'g GraphBuilder,
    pub(super) read_variable: &'a dyn Fn(&str) -> Result<Expr<'g>, Diagnostic>,
}

/// Returns the name of the type with `component_count` components.
pub(super) fn get_type_name(component_count: usize) -> &'static str {
    ["a number", "a vec2", "a vec3", "a vec4"][component_count - 1]
}

/// Checks that all vectors among `operands` have the same number of components.
fn check_operands(operands: &[Expr]) -> Result<(), Diagnostic> {
    let mut counts =
        operands.iter().map(|operand| operand.component_count).filter(|&count| count > 1);
    let Some(first) = counts.next() else { return Ok(()) };
    counts.find(|&count| count != first).map_or(Ok(()), |other| {
        let message =
            format!("{} and {} cannot be combined", get_type_name(first), get_type_name(other));
        Err(Diagnostic::new(message).help("select components, as in `.rgb` or `.xy`"))
    })
}

fn is_nonzero(value: Expr<'_>) -> Expr<'_> {
    value.apply(Function::Sign).abs()
}

/// Returns `a / b`, or 0 where `b` is 0.
fn divide_or_zero<'g>(a: Expr<'g>, b: Expr<'g>) -> Expr<'g> {
    a * is_nonzero(b) / (b + (1.0 - is_nonzero(b)))
}

/// A negative `base` keeps its sign only for an odd integer `exponent`.
fn raise_to_power<'g>(base: Expr<'g>, exponent: Expr<'g>) -> Expr<'g> {
    let is_odd = 1.0 - is_nonzero((exponent * 0.5).fract() - 0.5);
    let is_negative = is_odd * (1.0 - base.is_at_least(0.0));
    let is_zero = (1.0 - is_nonzero(base)) * is_nonzero(exponent);
    let magnitude = base.abs().max(1e-30).combine(Function::Pow, exponent).min(1e30);
    magnitude * (1.0 - is_negative * 2.0 - is_zero)
}

fn get_arcsine(x: Expr<'_>) -> Expr<'_> {
    x.max(-1.0).min(1.0).apply(Function::Asin)
}

/// Applies the function `name` of the expression language to `arguments`, of which there is the right number.
fn apply_function<'g>(name: &str, arguments: &[Expr<'g>]) -> Result<Expr<'g>, Diagnostic> {
    let to_vec3 = |argument: Expr<'g>| match argument.component_count {
        1 | 3 => Ok(argument.repeat(3)),
        count => Err(Diagnostic::new(format!("expected a vec3, found {}", get_type_name(count)))
            .help("select three components, or add one with `vec3(v, 0)`")),
    };
    Ok(match (name, arguments) {
        ("mix" | "lerp", &[a, b, weight]) => weight.blend(a, b),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("saturate", &[x]) => x.saturate(),
        ("step", &[edge, x]) => x.is_at_least(edge),
        ("smoothstep", &[from, to, x]) => {
            ((x - from) / (to - from + (1.0 - is_nonzero(to - from)) * 1e-9)).ease()
        }
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => x.apply(Function::Sign),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => 0.0 - (0.0 - x).floor(),
        ("round", &[x]) => (x + 0.5).floor(),
        ("fract", &[x]) => x.fract(),
        ("sqrt", &[x]) => x.sqrt(),
        ("pow", &[x, y]) => raise_to_power(x, y),
        ("exp", &[x]) => x.min(80.0).apply(Function::Exp),
        ("log", &[x]) => x.max(f32::MIN_POSITIVE).apply(Function::Log),
        ("sin", &[x]) => x.apply(Function::Sin),
        ("cos", &[x]) => x.apply(Function::Cos),
        ("tan", &[x]) => divide_or_zero(x.apply(Function::Sin), x.apply(Function::Cos)),
        ("asin", &[x]) => get_arcsine(x),
        ("acos", &[x]) => FRAC_PI_2 - get_arcsine(x),
        ("atan2", &[y, x]) => y.combine(Function::Atan2, x + 1e-30),
        ("radians", &[x]) => x * (PI / 180.0),
        ("degrees", &[x]) => x * (180.0 / PI),
        ("length", &[v]) => v.length(),
        ("distance", &[a, b]) => (a - b).length(),
        ("normalize", &[v]) => divide_or_zero(v, v.length()),
        ("dot", &[a, b]) => a.dot(b),
        ("cross", &[a, b]) => a.builder.call(Function::Cross, 3, &[to_vec3(a)?, to_vec3(b)?]),
        ("noise", &[v]) => {
            let position = if v.component_count == 2 { v.extend(0.5) } else { to_vec3(v)? };
            v.builder.call(
                Function::GradientNoise,
                1,
                &[position, v.builder.add_literal(0.0).repeat(3)],
            )
        }
        _ => {
            return Err(Diagnostic::new(format!("`{name}` cannot be used in a material's graph"))
                .help("use `random`, a `noise` node, or a parameter with this expression"));
        }
    })
}

impl<'g> Semantics for GraphSemantics<'_, 'g> {
    type Term = Expr<'g>;

    fn create_number(&mut self, number: f32) -> Expr<'g> {
        self.builder.add_uniform(&[number])
    }

    fn create_color(&mut self, color: Color) -> Expr<'g> {
        self.builder.add_uniform(&color.0)
    }

    fn read_variable(&mut self, name: &str) -> Result<Expr<'g>, Diagnostic> {
        (self.read_variable)(name)
    }

    fn call(&mut self, name: &str, arguments: Vec<Expr<'g>>) -> Result<Expr<'g>, Diagnostic> {
        let Some(&(name, expected_count)) =
            CONSTRUCTORS.iter().find(|(constructor, _)| is_same_name(constructor, name))
        else {
            check_operands(&arguments)?;
            return apply_function(find_overload(name, arguments.len())?.name(), &arguments);
        };
        let component_count: usize =
            arguments.iter().map(|argument| argument.component_count).sum();
        if component_count != expected_count && component_count != 1 {
            let message = format!(
                "these arguments have {component_count} components, expected {expected_count}"
            );
            return Err(
                Diagnostic::new(message).help(format!("give `{name}` {expected_count} numbers"))
            );
        }
        let vector = self.builder.concatenate(&arguments).repeat(expected_count);
        Ok(if name == "rgb" { vector.extend(1.0) } else { vector })
    }

    fn apply_operator(
        &mut self,
        left: Expr<'g>,
        symbol: &str,
        right: Expr<'g>,
    ) -> Result<Expr<'g>, Diagnostic> {
        check_operands(&[left, right])?;
        Ok(match symbol {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "/" => divide_or_zero(left, right),
            "%" => left - right * divide_or_zero(left, right).floor(),
            "^" => raise_to_power(left, right),
            "<" => 1.0 - left.is_at_least(right),
            "<=" => right.is_at_least(left),
            ">" => 1.0 - right.is_at_least(left),
            ">=" => left.is_at_least(right),
            "==" => 1.0 - is_nonzero(left - right),
            "!=" => is_nonzero(left - right),
            "&&" => is_nonzero(left) * is_nonzero(right),
            _ => is_nonzero(left).max(is_nonzero(right)),
        })
    }

    fn apply_conditional(
        &mut self,
        condition: Expr<'g>,
        if_true: Expr<'g>,
        if_false: Expr<'g>,
    ) -> Result<Expr<'g>, Diagnostic> {
        check_operands(&[condition, if_true, if_false])?;
        Ok(is_nonzero(condition).blend(if_false, if_true))
    }

    fn negate(&mut self, term: Expr<'g>) -> Result<Expr<'g>, Diagnostic> {
        Ok(0.0 - term)
    }

    fn invert_condition(&mut self, condition: Expr<'g>) -> Result<Expr<'g>, Diagnostic> {
        Ok(1.0 - is_nonzero(condition))
    }

    fn swizzle(&mut self, term: Expr<'g>, letters: &str) -> Result<Expr<'g>, Diagnostic> {
        let find_index = |letter| {
            let index = "xyzw".find(letter).or_else(|| "rgba".find(letter))?;
            (index < term.component_count).then_some(index as u8)
        };
        let indices: Option<Vec<_>> = letters.to_lowercase().chars().map(find_index).collect();
        let indices = indices.filter(|indices| indices.len() <= 4).ok_or_else(|| {
            let type_name = get_type_name(term.component_count);
            Diagnostic::new(format!("{type_name} has no component `{letters}`"))
                .help("select up to four of `x`, `y`, `z` and `w`, or of `r`, `g`, `b` and `a`")
        })?;
        Ok(term.swizzle(&indices))
    }
}
