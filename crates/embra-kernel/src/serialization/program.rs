//! The serialized form of a program.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::validate::validate_program;
use crate::data::ProgramData;
use crate::node::{Node, NodeId, Store};
use crate::program::Program;
use crate::spline::Spline;
use crate::table::Table;

/// The parts of a [`Program`] that are stored. [`Program::new`] derives the other parts in linear time.
#[derive(Serialize, Deserialize)]
struct SerializedProgram<'a> {
    nodes: Cow<'a, [Node]>,
    stores: Cow<'a, [Store]>,
    outputs: Cow<'a, [NodeId]>,
    splines: Cow<'a, [Spline]>,
    tables: Cow<'a, [Table]>,
}

impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let serialized = SerializedProgram {
            nodes: Cow::from(&self.nodes),
            stores: Cow::from(&self.stores),
            outputs: Cow::from(&self.outputs),
            splines: Cow::from(&self.data.splines),
            tables: Cow::from(&self.data.tables),
        };
        serialized.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SerializedProgram { nodes, stores, outputs, splines, tables } =
            SerializedProgram::deserialize(deserializer)?;
        let data = ProgramData { splines: splines.into_owned(), tables: tables.into_owned() };
        validate_program(&nodes, &data, &stores, &outputs).map_err(D::Error::custom)?;
        Ok(Self::new(nodes.into_owned(), data, stores.into_owned(), outputs.into_owned()))
    }
}
