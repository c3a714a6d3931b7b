//! The expression language of effect files. Expressions are evaluated during parsing: into the same
//! operations that Rust modules record, or into the nodes of a material's graph.

mod functions;
mod parser;
mod tokens;
mod trace;
mod value;

pub(crate) use functions::{FUNCTIONS, find_overload};
pub(crate) use parser::{Semantics, evaluate};
pub(crate) use tokens::{is_name, list_variables};
pub(crate) use trace::{Environment, trace};
pub(crate) use value::ExpressionValue;
