//! A polymorphic table: one member of a type family, with the keys that all members share.

use std::fmt::{self, Debug};

use super::{
    Data, Family, FieldType, Key, Schema, Setting, Settings, StructInfo, check_keys, write_keys,
};
use crate::Diagnostic;

/// A member of the [`Family`] `T`, with the common keys `C`.
pub struct Entry<T: ?Sized, C> {
    /// The keys that all members share.
    pub common: C,
    /// The member, with its type-specific keys.
    pub member: Box<T>,
}

impl<T: Family + ?Sized, C> Entry<T, C> {
    /// Combines `member` with the `common` keys.
    pub fn new(member: impl Into<Box<T>>, common: C) -> Self {
        Self { common, member: member.into() }
    }
}

impl<T: ?Sized, C: Clone> Clone for Entry<T, C>
where
    Box<T>: Clone,
{
    fn clone(&self) -> Self {
        Self { common: self.common.clone(), member: self.member.clone() }
    }
}

impl<T: Debug + ?Sized, C: Debug> Debug for Entry<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} with {:?}", self.member, self.common)
    }
}

impl<T: Family + ?Sized, C: Default> Default for Entry<T, C> {
    fn default() -> Self {
        Self::new(T::members().swap_remove(0), C::default())
    }
}

impl<T: Family + ?Sized, C: Settings + Default> Setting for Entry<T, C> {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        T::read_member(&mut self.member, Some(&mut self.common), data)
    }

    fn write(&self) -> Option<Data> {
        let mut table = self.member.write_member();
        table.extend(write_keys(&self.common));
        Some(table.into())
    }

    fn check(&self, _: &Key) -> Result<(), Diagnostic> {
        check_keys(self.member.settings()).and_then(|()| check_keys(&self.common))
    }

    fn schema(&self, _: &Key) -> Schema {
        T::members_schema(Some(&C::default()))
    }

    fn field_type(&self) -> FieldType {
        FieldType::Member(T::groups(), StructInfo::from_defaults(&C::default()).fields)
    }

    fn format_type_name(&self) -> String {
        T::NOUN.into()
    }
}
