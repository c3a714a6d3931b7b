//! The serialized form of a table, and the sharing of tables between serialized programs.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::validate::validate_table_size;
use crate::table::Table;

/// Serializes a value so that each distinct [`Table`] within the value is stored once.
///
/// The first occurrence of a table is stored in full, and later tables with the same contents refer
/// to it. After deserialization, all occurrences share their memory. Outside this wrapper, every
/// occurrence is stored in full.
///
/// ```
/// use embra_kernel::{Input, Program, SharedTables, Table, Tracer};
///
/// let table = Table::new(&Vec::from_iter((0..1000_u16).map(|index| [f32::from(index)])));
/// let tracer = Tracer::new();
/// let value = tracer.float(Input::Column(0)).look_up(&table, 0);
/// let programs = vec![tracer.compile(&[], &[value.into()]); 10];
///
/// let bytes = postcard::to_vec(&SharedTables(&programs))?;
/// assert!(bytes.len() < 5000);
/// let SharedTables::<Vec<Program>>(loaded) = postcard::from_bytes_exact(&bytes)?;
/// assert_eq!(loaded.len(), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct SharedTables<T>(pub T);

impl<T: Serialize> Serialize for SharedTables<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let _scope = SharingScope::enter();
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for SharedTables<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let _scope = SharingScope::enter();
        T::deserialize(deserializer).map(Self)
    }
}

thread_local! {
    /// The tables stored in full so far in the innermost [`SharedTables`], or `None` outside one.
    /// This state is thread-local because derived serde implementations pass on no context.
    static STORED_TABLES: RefCell<Option<Vec<Table>>> = const { RefCell::new(None) };
}

/// Starts an empty list in [`STORED_TABLES`], and restores the outer list when dropped.
struct SharingScope {
    outer_tables: Option<Vec<Table>>,
}

impl SharingScope {
    fn enter() -> Self {
        Self { outer_tables: STORED_TABLES.replace(Some(Vec::new())) }
    }
}

impl Drop for SharingScope {
    fn drop(&mut self) {
        STORED_TABLES.set(self.outer_tables.take());
    }
}

fn register_stored_table(table: &Table) {
    STORED_TABLES.with_borrow_mut(|tables| {
        if let Some(tables) = tables {
            tables.push(table.clone());
        }
    });
}

#[derive(Serialize, Deserialize)]
enum SerializedTable<'a> {
    Inline {
        field_count: usize,
        /// The fields of all records, as little-endian floats.
        #[serde(borrow, with = "serde_bytes")]
        bytes: Cow<'a, [u8]>,
    },
    /// An index into [`STORED_TABLES`].
    Reference(usize),
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored_index = STORED_TABLES.with_borrow(|tables| {
            tables.as_ref()?.iter().position(|stored| stored.has_same_contents(self))
        });
        if let Some(index) = stored_index {
            return SerializedTable::Reference(index).serialize(serializer);
        }
        register_stored_table(self);
        let bytes = self.values().iter().flat_map(|value| value.to_le_bytes()).collect();
        SerializedTable::Inline { field_count: self.field_count(), bytes }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match SerializedTable::deserialize(deserializer)? {
            SerializedTable::Inline { field_count, bytes } => {
                validate_table_size(bytes.len(), field_count).map_err(D::Error::custom)?;
                let values = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
                let table = Self::from_values(values, field_count);
                register_stored_table(&table);
                Ok(table)
            }
            SerializedTable::Reference(index) => {
                let table =
                    STORED_TABLES.with_borrow(|tables| tables.as_ref()?.get(index).cloned());
                table.ok_or_else(|| {
                    D::Error::custom(format_args!(
                        "table reference {index} matches no earlier table in a `SharedTables`"
                    ))
                })
            }
        }
    }
}
