//! Types that describe their own keys, independent of a file format.
//!
//! A few tables of an effect file, such as `scalability`, are used at run time as they were written. They are
//! defined once, here, and the compiler derives their file syntax from these descriptions.

mod conversion;
mod macros;

pub use conversion::{IntoField, ViaInto, ViaRounding};
use embra_kernel::Interval;

/// The definition of one key.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// The key in a file.
    pub name: &'static str,
    /// The field's doc comment. [`Key::help`] returns the trimmed text.
    pub doc: &'static str,
    /// The unit, or an empty string.
    pub unit: &'static str,
    /// The valid range of a number, or of the length of an array.
    pub limits: Interval,
}

impl Key {
    /// A key with no unit, which accepts any number within the format's limit.
    pub const DEFAULT: Self = Self {
        name: "",
        doc: "",
        unit: "",
        limits: Interval::new(-crate::limits::NUMBER, crate::limits::NUMBER),
    };

    /// Returns the help text of the key.
    pub fn help(&self) -> &'static str {
        self.doc.trim()
    }
}

/// A struct whose fields are keys. [`keyed_struct!`](crate::keyed_struct!) implements this trait.
pub trait Keyed {
    /// The name of the struct in a file, such as `drag`.
    const TYPE_NAME: &str;
    /// The doc comment of the struct.
    const DOC: &str;
    /// The key of each field, in declaration order.
    const KEYS: &[Key];
}

/// Converts a reference to each field of a [`Keyed`] struct to the common type `Field`.
pub trait Fields<'a, Field> {
    /// Returns the fields in declaration order.
    fn collect_fields(&'a self) -> Vec<Field>;
}

/// [`Fields`] for mutable references.
pub trait FieldsMut<'a, Field> {
    /// Returns the fields in declaration order.
    fn collect_fields_mut(&'a mut self) -> Vec<Field>;
}

/// An enum that a file spells as a string. [`string_enum!`](crate::string_enum!) implements this trait.
pub trait StringEnum {
    /// The string and the doc comment of each variant, in declaration order.
    const VARIANTS: &[(&str, &str)];
}
