//! Gives expressions their meaning in a particle's programs.

use embra_kernel::{Bool, Float, Tracer, Uint, hash};

use super::ExpressionValue;
use super::functions::{divide, find_overload, modulo, power};
use super::parser::{Semantics, evaluate};
use crate::{Color, Diagnostic};

/// Supplies the variables and the random seed of an expression.
pub(crate) trait Environment<'t> {
    fn get_tracer(&self) -> &'t Tracer;
    /// The seed of `rand()`.
    fn get_seed(&self) -> Uint<'t>;
    fn read_variable(&self, name: &str) -> Result<ExpressionValue<'t>, Diagnostic>;
}

/// Parses and traces the expression `text`. `salt` makes its random values independent of other
/// expressions.
pub(crate) fn trace<'t>(
    text: &str,
    environment: &dyn Environment<'t>,
    salt: u32,
) -> Result<ExpressionValue<'t>, Diagnostic> {
    evaluate(text, ParticleSemantics { environment, salt })?.into_value()
}

enum Term<'t> {
    Value(ExpressionValue<'t>),
    Condition(Bool<'t>),
}

impl<'t> Term<'t> {
    fn into_value(self) -> Result<ExpressionValue<'t>, Diagnostic> {
        match self {
            Term::Value(numbers) => Ok(numbers),
            Term::Condition(_) => Err(Diagnostic::new("expected a value, found a condition")
                .help("write `condition ? 1 : 0`")),
        }
    }

    fn into_float(self) -> Result<Float<'t>, Diagnostic> {
        self.into_value()?.into_scalar().map(|[number]| number)
    }

    fn into_condition(self) -> Result<Bool<'t>, Diagnostic> {
        match self {
            Term::Condition(condition) => Ok(condition),
            Term::Value(numbers) => {
                Err(Diagnostic::new(format!("expected a condition, found {}", numbers.type_name()))
                    .help("use a comparison: `x > 0`"))
            }
        }
    }
}

fn apply_operator<'t>(
    left: Term<'t>,
    symbol: &str,
    right: Term<'t>,
) -> Result<Term<'t>, Diagnostic> {
    let condition = match symbol {
        "&&" => left.into_condition()? & right.into_condition()?,
        "||" => left.into_condition()? | right.into_condition()?,
        "<" => left.into_float()?.lt(right.into_float()?),
        "<=" => left.into_float()?.le(right.into_float()?),
        ">" => left.into_float()?.gt(right.into_float()?),
        ">=" => left.into_float()?.ge(right.into_float()?),
        "==" => left.into_float()?.equals(right.into_float()?),
        "!=" => !left.into_float()?.equals(right.into_float()?),
        _ => {
            let arithmetic = |operands: &[Float<'t>]| match symbol {
                "+" => operands[0] + operands[1],
                "-" => operands[0] - operands[1],
                "*" => operands[0] * operands[1],
                "/" => divide(operands[0], operands[1]),
                "%" => modulo(operands[0], operands[1]),
                _ => power(operands[0], operands[1]),
            };
            return ExpressionValue::zip(&[left.into_value()?, right.into_value()?], arithmetic)
                .map(Term::Value);
        }
    };
    Ok(Term::Condition(condition))
}

fn apply_conditional<'t>(
    condition: Term<'t>,
    if_true: Term<'t>,
    if_false: Term<'t>,
) -> Result<Term<'t>, Diagnostic> {
    let condition = condition.into_condition()?;
    ExpressionValue::zip(&[if_true.into_value()?, if_false.into_value()?], |arms| {
        condition.select(arms[0], arms[1])
    })
    .map(Term::Value)
}

struct ParticleSemantics<'a, 't> {
    environment: &'a dyn Environment<'t>,
    salt: u32,
}

impl<'t> Semantics for ParticleSemantics<'_, 't> {
    type Term = Term<'t>;

    fn create_number(&mut self, number: f32) -> Term<'t> {
        Term::Value(self.environment.get_tracer().constant(number).into())
    }

    fn create_color(&mut self, color: Color) -> Term<'t> {
        let t = self.environment.get_tracer();
        Term::Value(ExpressionValue(color.0.map(|channel| t.constant(channel)).into()))
    }

    fn read_variable(&mut self, name: &str) -> Result<Term<'t>, Diagnostic> {
        self.environment.read_variable(name).map(Term::Value)
    }

    fn call(&mut self, name: &str, arguments: Vec<Term<'t>>) -> Result<Term<'t>, Diagnostic> {
        let arguments =
            arguments.into_iter().map(Term::into_value).collect::<Result<Vec<_>, _>>()?;
        let result = find_overload(name, arguments.len())?.call(arguments, || {
            self.salt = hash(self.salt.wrapping_add(1));
            self.environment.get_seed().random(self.salt, 0.0, 1.0)
        });
        result.map(Term::Value)
    }

    fn apply_operator(
        &mut self,
        left: Term<'t>,
        symbol: &str,
        right: Term<'t>,
    ) -> Result<Term<'t>, Diagnostic> {
        apply_operator(left, symbol, right)
    }

    fn negate(&mut self, term: Term<'t>) -> Result<Term<'t>, Diagnostic> {
        apply_operator(term, "*", self.create_number(-1.0))
    }

    fn apply_conditional(
        &mut self,
        condition: Term<'t>,
        if_true: Term<'t>,
        if_false: Term<'t>,
    ) -> Result<Term<'t>, Diagnostic> {
        apply_conditional(condition, if_true, if_false)
    }

    fn invert_condition(&mut self, condition: Term<'t>) -> Result<Term<'t>, Diagnostic> {
        Ok(Term::Condition(!condition.into_condition()?))
    }

    fn swizzle(&mut self, term: Term<'t>, letters: &str) -> Result<Term<'t>, Diagnostic> {
        term.into_value()?.swizzle(letters).map(Term::Value)
    }
}
