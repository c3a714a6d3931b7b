//! The nodes of the SSA form that traces and programs share.

use serde::{Deserialize, Serialize};

use crate::op::{Op, Type};

/// Where a program reads a value from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Input {
    /// An element of the `uniforms` of [`Kernel::bind`](crate::Kernel::bind), the same in every lane.
    Uniform(usize),
    /// A field of the lane's row in [`Rows`](crate::Rows). Column 0 holds each lane's row index.
    Row(usize),
    /// A column of the block.
    Column(usize),
}

impl Input {
    /// The index of the uniform, row field or column.
    pub(crate) fn index(self) -> usize {
        match self {
            Input::Uniform(index) | Input::Row(index) | Input::Column(index) => index,
        }
    }
}

/// The column that holds each lane's row index.
pub(crate) const ROW_INDEX_COLUMN: usize = 0;

/// A node's index in its graph or program. A node's operands have lower ids than the node.
pub(crate) type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Node {
    /// A constant's type and bits.
    Constant(Type, u32),
    Input(Type, Input),
    /// Operands past the operation's arity repeat the first operand.
    Op(Op, [NodeId; 3]),
}

impl Node {
    pub(crate) fn operands(&self) -> &[NodeId] {
        match self {
            Node::Op(op, operands) => &operands[..op.arity()],
            _ => &[],
        }
    }

    pub(crate) fn result_type(&self) -> Type {
        match self {
            Node::Constant(ty, _) | Node::Input(ty, _) => *ty,
            Node::Op(op, _) => op.signature().result,
        }
    }
}

/// An assignment of a node's value to a column.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Store {
    pub(crate) column: usize,
    pub(crate) value: NodeId,
}

/// Counts the uses of each node by `roots` and by the nodes that `roots` depend on.
pub(crate) fn count_uses(nodes: &[Node], roots: impl IntoIterator<Item = NodeId>) -> Vec<u32> {
    let mut use_counts = vec![0; nodes.len()];
    for root in roots {
        use_counts[root] += 1;
    }
    for (id, node) in nodes.iter().enumerate().rev() {
        if use_counts[id] > 0 {
            node.operands().iter().for_each(|&operand| use_counts[operand] += 1);
        }
    }
    use_counts
}
