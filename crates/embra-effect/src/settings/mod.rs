//! Self-describing structs. One [`settings!`](crate::settings!) block generates a type's defaults,
//! builder, file syntax, validation, schema and reference entry.

mod asset_types;
mod entry;
mod family;
mod macros;
mod primitives;
mod reflection;
mod table;

use std::any::Any;
use std::fmt::Debug;

pub use embra_asset::keys::{IntoField, Key, ViaInto, ViaRounding};
pub use embra_asset::{fold_name, is_same_name};
pub use entry::Entry;
pub use family::Family;
pub(crate) use family::{
    Constructor, describe_members, family, members, select_member, write_member_keys,
};
pub use primitives::{check_number, create_type_error, number_to_toml, read_choice, read_number};
pub(crate) use primitives::{number_schema, read_list};
pub use reflection::{FieldInfo, FieldType, StructInfo};
pub use table::{allow_shorthand, check_keys, read_keys, read_table, table_schema, write_keys};
pub(crate) use table::{find_keys, keys_schema};

use crate::Diagnostic;
pub use crate::error::PathSegment;

/// A parsed TOML value.
pub type Data = toml::Value;

/// A JSON Schema.
pub type Schema = serde_json::Value;

/// A struct whose fields are keys. Implement it with [`settings!`](crate::settings!).
pub trait Settings: Any + Debug + Send + Sync {
    /// The type's name in a file, such as `drag`.
    fn type_name(&self) -> &'static str;
    /// The type's help text.
    fn help(&self) -> &'static str;
    /// The keys, in the order of the fields.
    fn keys(&self) -> &'static [Key];
    /// The fields, in declaration order.
    fn fields(&self) -> Vec<&dyn Setting>;
    /// The mutable fields, in declaration order.
    fn fields_mut(&mut self) -> Vec<&mut dyn Setting>;
}

/// A type that a key can hold.
pub trait Setting: Any {
    /// Sets the value from `data`.
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic>;

    /// Converts the value to TOML. Returns `None` if the key should be omitted.
    fn write(&self) -> Option<Data>;

    /// Validates the value against the key's limits. Runs for both parsed and built values.
    fn check(&self, _key: &Key) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// The JSON Schema of the values that `key` accepts.
    fn schema(&self, key: &Key) -> Schema;

    /// The value's type, for an editor.
    fn field_type(&self) -> FieldType {
        FieldType::Other
    }

    /// The type's name in the reference page.
    fn format_type_name(&self) -> String;
}

/// A field as a trait object, for [`Fields`](embra_asset::keys::Fields).
pub struct FieldRef<'a>(pub &'a dyn Setting);

impl<'a, T: Setting> From<&'a T> for FieldRef<'a> {
    fn from(field: &'a T) -> Self {
        Self(field)
    }
}

/// A mutable field as a trait object, for [`FieldsMut`](embra_asset::keys::FieldsMut).
pub struct FieldMut<'a>(pub &'a mut dyn Setting);

impl<'a, T: Setting> From<&'a mut T> for FieldMut<'a> {
    fn from(field: &'a mut T) -> Self {
        Self(field)
    }
}
