//! Parses expressions by precedence climbing.

use std::ops::Range;

use super::tokens::{self, Token};
use crate::error::{SpanKind, quote_text};
use crate::{Color, Diagnostic, limits};

/// The meaning of each construct of an expression. The parser adds the location to an error.
pub(crate) trait Semantics {
    /// The result of a subexpression.
    type Term;

    fn create_number(&mut self, number: f32) -> Self::Term;
    fn create_color(&mut self, color: Color) -> Self::Term;
    fn read_variable(&mut self, name: &str) -> Result<Self::Term, Diagnostic>;
    fn call(&mut self, name: &str, arguments: Vec<Self::Term>) -> Result<Self::Term, Diagnostic>;
    fn apply_operator(
        &mut self,
        left: Self::Term,
        symbol: &str,
        right: Self::Term,
    ) -> Result<Self::Term, Diagnostic>;
    fn negate(&mut self, term: Self::Term) -> Result<Self::Term, Diagnostic>;
    fn apply_conditional(
        &mut self,
        condition: Self::Term,
        if_true: Self::Term,
        if_false: Self::Term,
    ) -> Result<Self::Term, Diagnostic>;
    fn invert_condition(&mut self, condition: Self::Term) -> Result<Self::Term, Diagnostic>;
    fn swizzle(&mut self, term: Self::Term, letters: &str) -> Result<Self::Term, Diagnostic>;
}

/// Parses the expression `text`, and evaluates it with `semantics`.
pub(crate) fn evaluate<S: Semantics>(text: &str, semantics: S) -> Result<S::Term, Diagnostic> {
    if text.len() > limits::EXPRESSION_BYTES {
        let message = format!(
            "this expression has {} bytes, and the limit is {}",
            text.len(),
            limits::EXPRESSION_BYTES
        );
        return Err(Diagnostic::new(message).help("shorten the expression, or use a curve"));
    }
    let (token, span) = tokens::next(text, 0)?;
    let mut parser = Parser { text, token, span, semantics, depth: 0 };
    let term = parser.parse_expression(Precedence::Conditional)?;
    match parser.token {
        Token::End => Ok(term),
        Token::Symbol(",") => {
            Err(parser.create_syntax_error("an operator").help("write decimals with a point: 0.5"))
        }
        _ => Err(parser.create_syntax_error("an operator")),
    }
}

/// Operator precedence, from lowest to highest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Conditional,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Unary,
    Power,
}

/// The precedence of the operator `symbol`, and the minimum precedence of its right operand.
fn get_precedence(symbol: &str) -> Option<(Precedence, Precedence)> {
    Some(match symbol {
        "?" => (Precedence::Conditional, Precedence::Conditional),
        "||" => (Precedence::Or, Precedence::And),
        "&&" => (Precedence::And, Precedence::Comparison),
        "<" | "<=" | ">" | ">=" | "==" | "!=" => (Precedence::Comparison, Precedence::Sum),
        "+" | "-" => (Precedence::Sum, Precedence::Product),
        "*" | "/" | "%" => (Precedence::Product, Precedence::Unary),
        "^" => (Precedence::Power, Precedence::Unary),
        _ => return None,
    })
}

fn with_span<T>(span: Range<usize>, result: Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    result.map_err(|diagnostic| diagnostic.with_span_kind(SpanKind::Text(span)))
}

struct Parser<'a, S> {
    text: &'a str,
    token: Token<'a>,
    span: Range<usize>,
    semantics: S,
    depth: usize,
}

impl<S: Semantics> Parser<'_, S> {
    /// Consumes the current token, and returns its byte range.
    fn advance(&mut self) -> Result<Range<usize>, Diagnostic> {
        let (token, span) = tokens::next(self.text, self.span.end)?;
        self.token = token;
        Ok(std::mem::replace(&mut self.span, span))
    }

    fn consume(&mut self, symbol: &str) -> Result<bool, Diagnostic> {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Diagnostic> {
        if self.consume(symbol)? {
            Ok(())
        } else {
            Err(self.create_syntax_error(&format!("`{symbol}`")))
        }
    }

    fn create_syntax_error(&self, expected_token: &str) -> Diagnostic {
        let found = if self.token == Token::End {
            "the end".into()
        } else {
            quote_text(&self.text[self.span.clone()])
        };
        Diagnostic::new(format!("expected {expected_token} in this expression, found {found}"))
            .help("an example of an expression is `mix(0.1, 0.3, rand()) * 2`")
            .with_span_kind(SpanKind::Text(self.span.clone()))
    }

    /// Parses an operand and all following operators with at least `min_precedence`.
    fn parse_expression(&mut self, min_precedence: Precedence) -> Result<S::Term, Diagnostic> {
        let mut left = self.parse_operand()?;
        while let Token::Symbol(symbol) = self.token
            && let Some((precedence, right_precedence)) = get_precedence(symbol)
            && precedence >= min_precedence
        {
            let span = self.advance()?;
            // Right-associative operators can nest without parentheses.
            let right = if right_precedence <= precedence {
                self.parse_nested(right_precedence)?
            } else {
                self.parse_expression(right_precedence)?
            };
            left = if symbol == "?" {
                self.expect(":")?;
                let otherwise = self.parse_nested(Precedence::Conditional)?;
                with_span(span, self.semantics.apply_conditional(left, right, otherwise))?
            } else {
                with_span(span, self.semantics.apply_operator(left, symbol, right))?
            };
        }
        Ok(left)
    }

    fn parse_nested(&mut self, min_precedence: Precedence) -> Result<S::Term, Diagnostic> {
        if self.depth == limits::EXPRESSION_DEPTH {
            let message = format!(
                "this expression nests deeper than the limit of {}",
                limits::EXPRESSION_DEPTH
            );
            return with_span(
                self.span.clone(),
                Err(Diagnostic::new(message).help("use fewer nested parentheses")),
            );
        }
        self.depth += 1;
        let term = self.parse_expression(min_precedence);
        self.depth -= 1;
        term
    }

    fn parse_operand(&mut self) -> Result<S::Term, Diagnostic> {
        let token = self.token;
        if !matches!(
            token,
            Token::Number(_)
                | Token::Color(_)
                | Token::Name(_)
                | Token::Symbol("(" | "-" | "+" | "!")
        ) {
            return Err(self.create_syntax_error("a value"));
        }
        let span = self.advance()?;
        let mut term = match token {
            Token::Number(number) => self.semantics.create_number(number),
            Token::Color(color) => self.semantics.create_color(color),
            Token::Name(name) if self.consume("(")? => {
                let arguments = self.parse_arguments()?;
                with_span(span, self.semantics.call(name, arguments))?
            }
            Token::Name(name) => with_span(span, self.semantics.read_variable(name))?,
            Token::Symbol("(") => {
                let inner = self.parse_nested(Precedence::Conditional)?;
                self.expect(")").map(|()| inner)?
            }
            _ => {
                let operand = self.parse_nested(Precedence::Unary)?;
                match token {
                    Token::Symbol("!") => {
                        with_span(span, self.semantics.invert_condition(operand))?
                    }
                    Token::Symbol("-") => with_span(span, self.semantics.negate(operand))?,
                    _ => operand,
                }
            }
        };
        while self.consume(".")? {
            let Token::Name(letters) = self.token else {
                return Err(self.create_syntax_error("a component such as `x`"));
            };
            term = with_span(self.advance()?, self.semantics.swizzle(term, letters))?;
        }
        Ok(term)
    }

    /// Parses the arguments of a call, and its closing parenthesis.
    fn parse_arguments(&mut self) -> Result<Vec<S::Term>, Diagnostic> {
        let mut arguments = Vec::new();
        while !self.consume(")")? {
            if !arguments.is_empty() && !self.consume(",")? {
                return Err(self.create_syntax_error("`,` or `)`"));
            }
            arguments.push(self.parse_nested(Precedence::Conditional)?);
        }
        Ok(arguments)
    }
}
