//! Splits an expression into tokens.

use std::ops::Range;

use crate::error::{SpanKind, quote_text};
use crate::{Color, Diagnostic};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f32),
    Color(Color),
    Name(&'a str),
    Symbol(&'a str),
    End,
}

const SYMBOLS: [&str; 21] = [
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "^", "(", ")", ",",
    "?", ":", ".",
];

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c)
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_identifier_char)
}

/// Returns the first token at or after the byte offset `from`, and the token's byte range.
pub(super) fn next(text: &str, from: usize) -> Result<(Token<'_>, Range<usize>), Diagnostic> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let find_word_end = |skip: usize| {
        rest[skip..].find(|c| !is_identifier_char(c)).map_or(rest.len(), |end| skip + end)
    };
    let is_number =
        rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
    let (len, token) = match rest.chars().next() {
        None => (0, Ok(Token::End)),
        Some(_) if is_number => {
            let len = number_len(rest);
            let number = rest[..len].parse().ok().filter(|number: &f32| number.is_finite());
            let diagnostic =
                || Diagnostic::new(format!("{} is not a number", quote_text(&rest[..len])));
            (
                len,
                number.map(Token::Number).ok_or_else(|| {
                    diagnostic().help("write a number such as 2, 0.5 or 1e-3, with no unit")
                }),
            )
        }
        Some('#') => (find_word_end(1), Color::hex(&rest[..find_word_end(1)]).map(Token::Color)),
        Some(first) if is_identifier_char(first) => {
            (find_word_end(0), Ok(Token::Name(&rest[..find_word_end(0)])))
        }
        Some(first) => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => (symbol.len(), Ok(Token::Symbol(symbol))),
            None => {
                let diagnostic = Diagnostic::new(format!(
                    "{} has no meaning in an expression",
                    quote_text(&first.to_string())
                ));
                (
                    first.len_utf8(),
                    Err(diagnostic.help(format!("the symbols are: {}", SYMBOLS.join(" ")))),
                )
            }
        },
    };
    let span = start..start + len;
    token
        .map(|token| (token, span.clone()))
        .map_err(|diagnostic| diagnostic.with_span_kind(SpanKind::Text(span)))
}

/// Returns the variables that `text` reads, up to its first invalid token.
pub(crate) fn list_variables(text: &str) -> Vec<&str> {
    let mut tokens = vec![Token::End];
    let mut offset = 0;
    while let Ok((token, span)) = next(text, offset)
        && token != Token::End
    {
        tokens.push(token);
        offset = span.end;
    }
    tokens.push(Token::End);
    let variables = tokens.windows(3).filter_map(|window| match *window {
        [Token::Symbol("."), _, _] | [_, _, Token::Symbol("(")] => None,
        [_, Token::Name(name), _] => Some(name),
        _ => None,
    });
    variables.collect()
}

/// The byte length of the number that starts `text`. Trailing letters are included, so that `2m` is
/// one invalid number.
fn number_len(text: &str) -> usize {
    let mut previous = ' ';
    let end = text.find(|c: char| {
        let is_exponent_sign = matches!((previous, c), ('e' | 'E', '+' | '-'));
        previous = c;
        !(is_identifier_char(c) || c == '.' || is_exponent_sign)
    });
    end.unwrap_or(text.len())
}
