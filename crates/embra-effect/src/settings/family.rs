//! Type registries: tables whose `type` key selects one of several structs.

use std::sync::{PoisonError, RwLock};

use serde_json::json;

use super::{
    Data, FieldType, Key, Schema, Setting, Settings, StructInfo, check_keys, create_type_error,
    is_same_name, keys_schema, read_choice, read_keys, table_schema, write_keys,
};
use crate::Diagnostic;

/// Creates a member with its defaults.
pub(crate) type Constructor<T> = fn() -> Box<T>;

/// The type registry of a trait, such as `Module`. A file selects an implementation, or member,
/// with the `type` key.
pub trait Family: 'static {
    /// The noun for a member in error messages and in the reference.
    const NOUN: &str;
    /// Whether a table must have a `type` key. If false, a table without one keeps the default
    /// member.
    const NEEDS_TYPE: bool = true;

    /// The built-in members, with their defaults.
    fn built_in() -> Vec<Box<Self>>;

    /// The constructors of the [registered](Self::register) members.
    #[doc(hidden)]
    fn registry() -> &'static RwLock<Vec<Constructor<Self>>>;

    /// Every built-in and registered member, with its defaults.
    fn members() -> Vec<Box<Self>> {
        let registered = Self::registry().read().unwrap_or_else(PoisonError::into_inner);
        let mut members = Self::built_in();
        for member in registered.iter().map(|construct| construct()) {
            let name = member.settings().type_name();
            members.retain(|other| !is_same_name(other.settings().type_name(), name));
            members.push(member);
        }
        members
    }

    /// The key descriptions of each member.
    fn groups() -> Vec<StructInfo> {
        Self::members().iter().map(|member| StructInfo::from_defaults(member.settings())).collect()
    }

    /// Registers `M`, so that files loaded by this process can name it. `M` replaces any member of
    /// the same name, so that a new built-in member never changes the meaning of a program's files.
    fn register<M: Default + Into<Box<Self>>>() {
        let mut registered = Self::registry().write().unwrap_or_else(PoisonError::into_inner);
        let name = M::default().into().settings().type_name();
        registered.retain(|construct| !is_same_name(construct().settings().type_name(), name));
        registered.push(|| M::default().into());
    }

    /// The member as a table of keys.
    fn settings(&self) -> &dyn Settings;

    /// The member as a mutable table of keys.
    fn settings_mut(&mut self) -> &mut dyn Settings;

    /// Reads `member` from `data`, a table that also has the keys of `common`. A string selects
    /// that type with its defaults.
    fn read_member(
        member: &mut Box<Self>,
        common: Option<&mut dyn Settings>,
        data: &Data,
    ) -> Result<(), Diagnostic> {
        let mut members = Self::members();
        let names: Vec<_> = members.iter().map(|member| member.settings().type_name()).collect();
        if let Some(index) = select_member(Self::NOUN, &names, Self::NEEDS_TYPE, data)? {
            *member = members.swap_remove(index);
        }
        let Some(table) = data.as_table() else { return Ok(()) };
        match common {
            Some(common) => read_keys(&mut [member.settings_mut(), common], table, &["type"]),
            None => read_keys(&mut [member.settings_mut()], table, &["type"]),
        }
    }

    /// Writes the member as a table, with `type` as the first key.
    fn write_member(&self) -> toml::Table {
        write_member_keys(self.settings())
    }

    /// The schema that accepts any member, with the keys of `common`.
    fn members_schema(common: Option<&dyn Settings>) -> Schema {
        let members = Self::members();
        let members: Vec<_> = members.iter().map(|member| member.settings()).collect();
        describe_members(&members, common, Self::NEEDS_TYPE)
    }
}

/// Returns the index in `names` of the type that `data` selects, as a string or by its key `type`. Returns
/// `None` for a table without that key, unless `needs_type`.
pub(crate) fn select_member(
    noun: &str,
    names: &[&str],
    needs_type: bool,
    data: &Data,
) -> Result<Option<usize>, Diagnostic> {
    let read_type = |name| read_choice(&format!("{noun} type"), name, names).map(Some);
    let help = format!("write `type = \"{}\"`, or another of: {}", names[0], names.join(", "));
    let table = match data {
        Data::Table(table) => table,
        Data::String(_) => return read_type(data),
        _ => return Err(create_type_error("a table", data, &help)),
    };
    match table.iter().find(|(key, _)| is_same_name(key, "type")) {
        Some((_, name)) => read_type(name).map_err(|diagnostic| diagnostic.with_parent_key("type")),
        None if needs_type => Err(Diagnostic::new(format!("this {noun} has no `type`")).help(help)),
        None => Ok(None),
    }
}

/// Writes `member` as a table, with `type` as the first key.
pub(crate) fn write_member_keys(member: &dyn Settings) -> toml::Table {
    let mut table = toml::Table::from_iter([("type".into(), member.type_name().into())]);
    table.extend(write_keys(member));
    table
}

/// Returns the schema that accepts any of `members`, with the keys of `common`.
pub(crate) fn describe_members(
    members: &[&dyn Settings],
    common: Option<&dyn Settings>,
    needs_type: bool,
) -> Schema {
    let names: Vec<_> = members.iter().map(|member| member.type_name()).collect();
    let tables = members.iter().map(|&member| {
        let mut schema = table_schema(member);
        schema["properties"]["type"] = json!({ "const": member.type_name() });
        for (key, key_schema) in common.map(keys_schema).unwrap_or_default() {
            schema["properties"][key] = key_schema;
        }
        if needs_type {
            schema["required"] = json!(["type"]);
        }
        schema
    });
    json!({ "anyOf": tables.chain([json!({ "enum": names })]).collect::<Vec<_>>() })
}

impl<T: Family + ?Sized> Setting for Box<T> {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        T::read_member(self, None, data)
    }

    fn write(&self) -> Option<Data> {
        Some(self.write_member().into())
    }

    fn check(&self, _: &Key) -> Result<(), Diagnostic> {
        check_keys(self.settings())
    }

    fn schema(&self, _: &Key) -> Schema {
        T::members_schema(None)
    }

    fn field_type(&self) -> FieldType {
        FieldType::Member(T::groups(), Vec::new())
    }

    fn format_type_name(&self) -> String {
        T::NOUN.into()
    }
}

/// Implements [`Family`] for a trait, with a list of built-in members.
macro_rules! family {
    ($trait:ident, $noun:literal, needs_type: $needs_type:literal, [$($member:ident),+ $(,)?]) => {
        dyn_clone::clone_trait_object!($trait);

        impl<T: $trait> From<T> for Box<dyn $trait> {
            fn from(member: T) -> Self {
                Box::new(member)
            }
        }

        impl $crate::settings::Family for dyn $trait {
            const NOUN: &str = $noun;
            const NEEDS_TYPE: bool = $needs_type;

            fn built_in() -> Vec<Box<Self>> {
                vec![$($member::new().into()),+]
            }

            fn registry() -> &'static std::sync::RwLock<Vec<$crate::settings::Constructor<Self>>> {
                static REGISTRY: std::sync::RwLock<Vec<$crate::settings::Constructor<dyn $trait>>> =
                    std::sync::RwLock::new(Vec::new());
                &REGISTRY
            }

            fn settings(&self) -> &dyn $crate::settings::Settings {
                self
            }

            fn settings_mut(&mut self) -> &mut dyn $crate::settings::Settings {
                self
            }
        }
    };
}

pub(crate) use family;

/// Declares the module of each member of a [`Family`], re-exports the member's type, and implements
/// the family. `$entry` is the family's [`Entry`](super::Entry) type.
macro_rules! members {
    ($trait:ident, $noun:literal, $entry:ident: $($members:tt)+) => {
        $crate::settings::members!($trait, $noun, $entry, needs_type: true: $($members)+);
    };
    ($trait:ident, $noun:literal, $entry:ident, needs_type: $requirements:literal: $($file:ident::$member:ident),+ $(,)?) => {
        $(mod $file; pub use $file::$member;)+
        $crate::settings::family!($trait, $noun, needs_type: $requirements, [$($member),+]);

        impl<T: $trait> From<T> for $entry {
            fn from(member: T) -> Self {
                Self::new(member, Default::default())
            }
        }

        impl From<Box<dyn $trait>> for $entry {
            fn from(member: Box<dyn $trait>) -> Self {
                Self::new(member, Default::default())
            }
        }
    };
}

pub(crate) use members;
