//! Checks the invariants that the interpreter, the interval analysis and the WGSL emitter rely on.
//!
//! Registers are not stored: planning allocates them, at most one for each node.

use crate::data::ProgramData;
use crate::node::{Node, NodeId, Store};
use crate::op::{Op, Type};
use crate::table::Table;

/// The maximum number of nodes, stores, outputs, splines or tables in a program. Below this limit,
/// costs and operand locations fit in 32 bits.
const MAX_LIST_LEN: usize = 1 << 22;
/// The limit on the index of a uniform, row field or column.
const INPUT_INDEX_LIMIT: usize = 1 << 20;
/// The limit on the number of values in a table and on a lookup's field. Below this limit, a
/// lookup's offset fits in 32 bits.
const TABLE_VALUE_LIMIT: usize = 1 << 30;
const AXIS_COUNT: usize = 3;

#[derive(Debug, thiserror::Error)]
pub(super) enum ValidationError {
    #[error("{name} must be < {limit}, got {value}")]
    OutOfRange { name: &'static str, value: usize, limit: usize },
    #[error("operand {operand} of {op:?} must have type {expected:?}, got {actual:?}")]
    OperandType { op: Op, operand: usize, expected: Type, actual: Type },
    #[error("the unused operands of {op:?} must repeat the first, got {operands:?}")]
    UnusedOperand { op: Op, operands: [NodeId; 3] },
    #[error("a boolean constant must be 0 or 0xffffffff, got {0:#x}")]
    BooleanConstant(u32),
    #[error("an input must not have type Bool")]
    BooleanInput,
    #[error("splines {0:?} are sampled together, and must have the same knots")]
    KnotMismatch([u32; 2]),
    #[error(
        "a table must have 1 to {} whole records, got {byte_count} bytes with {field_count} fields in a record",
        Table::MAX_RECORDS
    )]
    TableSize { byte_count: usize, field_count: usize },
    #[error("node {id}: {error}")]
    Node { id: NodeId, error: Box<ValidationError> },
}

type Result = std::result::Result<(), ValidationError>;

fn check_below(name: &'static str, value: usize, limit: usize) -> Result {
    if value < limit { Ok(()) } else { Err(ValidationError::OutOfRange { name, value, limit }) }
}

pub(super) fn validate_program(
    nodes: &[Node],
    data: &ProgramData,
    stores: &[Store],
    outputs: &[NodeId],
) -> Result {
    check_below("the node count", nodes.len(), MAX_LIST_LEN + 1)?;
    check_below("the store count", stores.len(), MAX_LIST_LEN + 1)?;
    check_below("the output count", outputs.len(), MAX_LIST_LEN + 1)?;
    check_below("the spline count", data.splines.len(), MAX_LIST_LEN + 1)?;
    check_below("the table count", data.tables.len(), MAX_LIST_LEN + 1)?;
    for (id, &node) in nodes.iter().enumerate() {
        validate_node(node, &nodes[..id], data)
            .map_err(|error| ValidationError::Node { id, error: error.into() })?;
    }
    for store in stores {
        check_below("a store's column", store.column, INPUT_INDEX_LIMIT)?;
        check_below("a store's node id", store.value, nodes.len())?;
    }
    outputs.iter().try_for_each(|&id| check_below("an output's node id", id, nodes.len()))
}

fn validate_node(node: Node, earlier_nodes: &[Node], data: &ProgramData) -> Result {
    match node {
        Node::Constant(Type::Bool, bits) if bits != 0 && bits != u32::MAX => {
            Err(ValidationError::BooleanConstant(bits))
        }
        Node::Constant(..) => Ok(()),
        Node::Input(Type::Bool, _) => Err(ValidationError::BooleanInput),
        Node::Input(_, input) => check_below("the input index", input.index(), INPUT_INDEX_LIMIT),
        Node::Op(op, operands) => {
            validate_operands(op, operands, earlier_nodes)?;
            validate_immediates(op, data)
        }
    }
}

fn validate_operands(op: Op, operands: [NodeId; 3], earlier_nodes: &[Node]) -> Result {
    let expected_types = op.signature().operands;
    for (operand, (&id, &expected)) in operands.iter().zip(expected_types).enumerate() {
        check_below("an operand's node id", id, earlier_nodes.len())?;
        let actual = earlier_nodes[id].result_type();
        if actual != expected {
            return Err(ValidationError::OperandType { op, operand, expected, actual });
        }
    }
    if operands[expected_types.len()..].iter().any(|&id| id != operands[0]) {
        return Err(ValidationError::UnusedOperand { op, operands });
    }
    Ok(())
}

/// Validates the indices that are stored in `op` itself.
fn validate_immediates(op: Op, data: &ProgramData) -> Result {
    let check_spline =
        |index: u32| check_below("the spline index", index as usize, data.splines.len());
    match op {
        Op::Sample { spline } => check_spline(spline),
        Op::PackSamples { splines } => {
            splines.into_iter().try_for_each(check_spline)?;
            let [low, high] = splines.map(|index| data.splines[index as usize].knots());
            if low == high { Ok(()) } else { Err(ValidationError::KnotMismatch(splines)) }
        }
        Op::LookUp { table, field } => {
            check_below("the table index", table as usize, data.tables.len())?;
            check_below("the table field", field as usize, TABLE_VALUE_LIMIT)
        }
        Op::NoiseSlope { axis, .. } => check_below("the noise axis", axis.into(), AXIS_COUNT),
        _ => Ok(()),
    }
}

/// Checks that `byte_count` bytes are a valid number of records of `field_count` floats.
pub(super) fn validate_table_size(byte_count: usize, field_count: usize) -> Result {
    let record_bytes = field_count.saturating_mul(size_of::<f32>());
    let record_count = byte_count.checked_div(record_bytes).unwrap_or(0);
    if !(1..=Table::MAX_RECORDS).contains(&record_count) || !byte_count.is_multiple_of(record_bytes)
    {
        return Err(ValidationError::TableSize { byte_count, field_count });
    }
    check_below("the table's value count", record_count * field_count, TABLE_VALUE_LIMIT)
}
