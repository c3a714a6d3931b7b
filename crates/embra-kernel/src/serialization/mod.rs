//! Serialization of programs and tables, with validation of deserialized data.

mod program;
mod table;
mod validate;

pub use table::SharedTables;
