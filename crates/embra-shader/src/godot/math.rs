//! Operators, conversions and built-in functions.

use naga::{
    BinaryOperator, Expression, Handle, MathFunction, RelationalFunction, ScalarKind, TypeInner,
    UnaryOperator, VectorSize,
};

use super::function_writer::FunctionWriter;
use super::types::{
    Translation, create_unsupported_error, format_numeric_type, get_padded_size, resize_vector,
};

/// Returns Godot's name of `function`, if that takes the same arguments.
fn find_function_name(function: MathFunction) -> Option<String> {
    use MathFunction::*;
    Some(match function {
        Abs | Min | Max | Clamp | Cos | Cosh | Sin | Sinh | Tan | Tanh | Acos | Asin | Atan
        | Asinh | Acosh | Atanh | Radians | Degrees | Ceil | Floor | Fract | Trunc | Exp | Exp2
        | Log | Log2 | Pow | Dot | Cross | Distance | Length | Normalize | FaceForward
        | Reflect | Refract | Sign | Mix | Step | SmoothStep | Sqrt | InverseSqrt | Transpose
        | Determinant => format!("{function:?}").to_ascii_lowercase(),
        Atan2 => "atan".into(),
        Round => "roundEven".into(),
        Pack4x8snorm => "packSnorm4x8".into(),
        Pack4x8unorm => "packUnorm4x8".into(),
        Pack2x16snorm => "packSnorm2x16".into(),
        Pack2x16unorm => "packUnorm2x16".into(),
        Pack2x16float => "packHalf2x16".into(),
        Unpack4x8snorm => "unpackSnorm4x8".into(),
        Unpack4x8unorm => "unpackUnorm4x8".into(),
        Unpack2x16snorm => "unpackSnorm2x16".into(),
        Unpack2x16unorm => "unpackUnorm2x16".into(),
        Unpack2x16float => "unpackHalf2x16".into(),
        _ => return None,
    })
}

fn get_operator_symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::*;
    match operator {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        Modulo => "%",
        Equal => "==",
        NotEqual => "!=",
        Less => "<",
        LessEqual => "<=",
        Greater => ">",
        GreaterEqual => ">=",
        And => "&",
        ExclusiveOr => "^",
        InclusiveOr => "|",
        LogicalAnd => "&&",
        LogicalOr => "||",
        ShiftLeft => "<<",
        ShiftRight => ">>",
    }
}

/// Returns the function that applies the comparison `operator` to each component.
fn find_vector_comparison(operator: BinaryOperator) -> Option<&'static str> {
    use BinaryOperator::*;
    Some(match operator {
        Equal => "equal",
        NotEqual => "notEqual",
        Less => "lessThan",
        LessEqual => "lessThanEqual",
        Greater => "greaterThan",
        GreaterEqual => "greaterThanEqual",
        _ => return None,
    })
}

impl FunctionWriter<'_, '_> {
    fn get_vector_size(&self, expression: Handle<Expression>) -> Option<VectorSize> {
        match *self.get_type(expression) {
            TypeInner::Vector { size, .. } => Some(size),
            _ => None,
        }
    }

    fn get_scalar_kind(&self, expression: Handle<Expression>) -> Option<ScalarKind> {
        self.get_type(expression).scalar_kind()
    }

    /// Returns the name of a variable with the value of `expression`, for an operand that is written several times.
    fn format_as_variable(&mut self, expression: Handle<Expression>) -> Translation {
        let value = self.format_expression(expression)?;
        Ok(self.declare_temporary(&self.format_expression_type(expression)?, &value))
    }

    pub(super) fn format_operation(&mut self, expression: Handle<Expression>) -> Translation {
        Ok(match self.function.expressions[expression] {
            Expression::Unary { op, expr } => {
                let operand = self.format_expression(expr)?;
                match op {
                    UnaryOperator::Negate => format!("(-{operand})"),
                    UnaryOperator::BitwiseNot => format!("(~{operand})"),
                    _ if self.get_vector_size(expr).is_some() => format!("not({operand})"),
                    UnaryOperator::LogicalNot => format!("(!{operand})"),
                }
            }
            Expression::Binary { op, left, right } => {
                self.format_binary(expression, op, left, right)?
            }
            Expression::Select { condition, accept, reject } => {
                self.format_select(condition, accept, reject)?
            }
            Expression::Relational { fun, argument } => {
                let value = self.format_expression(argument)?;
                match fun {
                    RelationalFunction::IsNan => format!("isnan({value})"),
                    RelationalFunction::IsInf => format!("isinf({value})"),
                    _ if self.get_vector_size(argument).is_none() => value,
                    RelationalFunction::All => format!("all({value})"),
                    RelationalFunction::Any => format!("any({value})"),
                }
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments: Vec<_> =
                    [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                self.format_math(fun, &arguments)?
            }
            Expression::As { expr, kind, convert } => {
                let function = match (self.get_scalar_kind(expr), kind) {
                    (Some(source_kind), _) if source_kind == kind => {
                        return self.format_expression(expr);
                    }
                    _ if convert.is_some() => self.format_expression_type(expression)?,
                    (Some(ScalarKind::Float), ScalarKind::Sint) => "floatBitsToInt".into(),
                    (Some(ScalarKind::Float), _) => "floatBitsToUint".into(),
                    (Some(ScalarKind::Sint), ScalarKind::Float) => "intBitsToFloat".into(),
                    (_, ScalarKind::Float) => "uintBitsToFloat".into(),
                    _ => self.format_expression_type(expression)?,
                };
                format!("{function}({})", self.format_expression(expr)?)
            }
            ref other => return create_unsupported_error(other),
        })
    }

    fn format_binary(
        &mut self,
        result: Handle<Expression>,
        operator: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Translation {
        use BinaryOperator::*;
        let kind = self.get_scalar_kind(left);
        // GLSL has no `%` for floats, and leaves it undefined for negative integers.
        if operator == Modulo && kind != Some(ScalarKind::Uint) {
            let dividend = self.format_as_variable(left)?;
            let divisor = self.format_as_variable(right)?;
            let rounding = if kind == Some(ScalarKind::Float) { "trunc" } else { "" };
            return Ok(format!("({dividend} - {divisor} * {rounding}({dividend} / {divisor}))"));
        }
        let size = self.get_vector_size(result);
        let symbol = get_operator_symbol(operator);
        let a = self.format_expression(left)?;
        let b = self.format_expression(right)?;
        if size.is_some()
            && let Some(function) = find_vector_comparison(operator)
        {
            return Ok(format!("{function}({a}, {b})"));
        }
        Ok(match (self.get_type(left), self.get_type(right)) {
            _ if matches!(operator, And | InclusiveOr) && kind == Some(ScalarKind::Bool) => {
                let integer_type = format_numeric_type(ScalarKind::Uint, size);
                let result_type = self.format_expression_type(result)?;
                format!("{result_type}({integer_type}({a}) {symbol} {integer_type}({b}))")
            }
            _ if matches!(operator, ShiftLeft | ShiftRight) => {
                format!("({a} {symbol} {}({b}))", self.format_expression_type(left)?)
            }
            (&TypeInner::Matrix { columns, rows, .. }, TypeInner::Vector { .. }) => {
                let padded_size = get_padded_size(columns, rows);
                let vector = resize_vector(b, columns, padded_size);
                resize_vector(format!("({a} * {vector})"), padded_size, rows)
            }
            (TypeInner::Vector { .. }, &TypeInner::Matrix { columns, rows, .. }) => {
                let padded_size = get_padded_size(columns, rows);
                let vector = resize_vector(a, rows, padded_size);
                resize_vector(format!("({vector} * {b})"), padded_size, columns)
            }
            (TypeInner::Matrix { columns, rows, .. }, TypeInner::Matrix { .. })
                if columns != rows =>
            {
                return create_unsupported_error(&"arithmetic on two matrices that are not square");
            }
            _ => format!("({a} {symbol} {b})"),
        })
    }

    fn format_select(
        &mut self,
        condition: Handle<Expression>,
        accept: Handle<Expression>,
        reject: Handle<Expression>,
    ) -> Translation {
        let Some(size) = self.get_vector_size(condition) else {
            let condition = self.format_expression(condition)?;
            let accept = self.format_expression(accept)?;
            return Ok(format!("({condition} ? {accept} : {})", self.format_expression(reject)?));
        };
        let ty = self.format_expression_type(accept)?;
        let condition = self.format_as_variable(condition)?;
        let accept = self.format_as_variable(accept)?;
        let reject = self.format_as_variable(reject)?;
        let select = |axis| format!("{condition}.{axis} ? {accept}.{axis} : {reject}.{axis}");
        let components: Vec<_> = "xyzw".chars().take(size as usize).map(select).collect();
        Ok(format!("{ty}({})", components.join(", ")))
    }

    fn format_math(
        &mut self,
        function: MathFunction,
        arguments: &[Handle<Expression>],
    ) -> Translation {
        let first = arguments[0];
        if function == MathFunction::Dot && self.get_scalar_kind(first) != Some(ScalarKind::Float) {
            let a = self.format_as_variable(first)?;
            let b = self.format_as_variable(arguments[1])?;
            let axes =
                "xyzw".chars().take(self.get_vector_size(first).map_or(0, |size| size as usize));
            let products: Vec<_> = axes.map(|axis| format!("{a}.{axis} * {b}.{axis}")).collect();
            return Ok(format!("({})", products.join(" + ")));
        }
        let values = arguments.iter().map(|&argument| self.format_expression(argument));
        let values = values.collect::<Translation<Vec<_>>>()?;
        let is_scalar = self.get_vector_size(first).is_none();
        Ok(match (function, values.as_slice()) {
            (MathFunction::Saturate, [x]) => format!("clamp({x}, 0.0, 1.0)"),
            (MathFunction::Fma, [a, b, c]) => format!("({a} * {b} + {c})"),
            (MathFunction::Length, [x]) if is_scalar => format!("abs({x})"),
            (MathFunction::Distance, [a, b]) if is_scalar => format!("abs({a} - {b})"),
            (MathFunction::Ldexp, [x, exponent]) => {
                format!("({x} * exp2({}({exponent})))", self.format_expression_type(first)?)
            }
            _ if let Some(name) = find_function_name(function) => {
                format!("{name}({})", values.join(", "))
            }
            _ => return create_unsupported_error(&function),
        })
    }
}
