//! The splines and tables that operations refer to by index.

use std::sync::{Arc, LazyLock};

use crate::op::Op;
use crate::packed_splines::PackedSplines;
use crate::spline::Spline;
use crate::table::Table;

/// The splines and tables of a graph or a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProgramData {
    pub(crate) splines: Vec<Spline>,
    pub(crate) tables: Vec<Table>,
}

/// [`ProgramData`] in the layout that the interpreter reads. Clones share their memory.
#[derive(Clone, Debug)]
pub(crate) struct InterpreterData {
    pub(crate) splines: PackedSplines,
    pub(crate) tables: Arc<[Table]>,
}

impl InterpreterData {
    pub(crate) fn new(data: &ProgramData) -> Self {
        Self {
            splines: PackedSplines::new(data.splines.iter()),
            tables: data.tables.as_slice().into(),
        }
    }

    /// Converts only the entries of `data` that `op` refers to, and renumbers the indices in `op`
    /// to match.
    pub(crate) fn for_operation(op: &mut Op, data: &ProgramData) -> Self {
        static EMPTY: LazyLock<InterpreterData> =
            LazyLock::new(|| InterpreterData::new(&ProgramData::default()));
        let mut subset = EMPTY.clone();
        if let Op::LookUp { table, .. } = op {
            subset.tables = [data.tables[std::mem::take(table) as usize].clone()].into();
        } else if let indices @ [_, ..] = op.spline_indices_mut() {
            subset.splines =
                PackedSplines::new(indices.iter().map(|&index| &data.splines[index as usize]));
            indices.iter_mut().zip(0..).for_each(|(index, new_index)| *index = new_index);
        }
        subset
    }
}
