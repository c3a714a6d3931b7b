//! The SSA graph. Adding a node folds constants, applies identities and reuses an equal node.

use foldhash::HashMap;

use crate::data::ProgramData;
use crate::node::{Input, Node, NodeId};
use crate::op::{Op, Type};
use crate::simd::{self, SimdLevel};
use crate::spline::Spline;
use crate::table::Table;

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) data: ProgramData,
    /// For each node, whether the node depends on a column.
    reads_column: Vec<bool>,
    node_ids: HashMap<Node, NodeId>,
}

impl Graph {
    pub(crate) fn with_data(data: ProgramData) -> Self {
        Self { data, ..Self::default() }
    }

    /// Returns the id of `node`, and adds `node` if the graph has no equal one.
    pub(crate) fn intern(&mut self, node: Node) -> NodeId {
        *self.node_ids.entry(node).or_insert_with(|| {
            let reads_column = matches!(node, Node::Input(_, Input::Column(_)))
                || node.operands().iter().any(|&operand| self.reads_column[operand]);
            self.reads_column.push(reads_column);
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// Whether node `id` depends on a column, and so can never be hoisted.
    pub(crate) fn reads_column(&self, id: NodeId) -> bool {
        self.reads_column[id]
    }

    fn intern_float(&mut self, value: f32) -> NodeId {
        self.intern(Node::Constant(Type::Float, value.to_bits()))
    }

    /// The bits of node `id`, if the node is a constant.
    pub(crate) fn constant_bits(&self, id: NodeId) -> Option<u32> {
        match self.nodes[id] {
            Node::Constant(_, bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether node `id` is a constant that equals `value`.
    pub(crate) fn is_constant(&self, id: NodeId, value: f32) -> bool {
        self.constant_bits(id).map(f32::from_bits) == Some(value)
    }

    /// Returns a node with the value of `op` applied to `operands`.
    pub(crate) fn apply(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let signature = op.signature();
        let operand_types = operands.iter().map(|&id| self.nodes[id].result_type());
        debug_assert!(operand_types.eq(signature.operands.iter().copied()));
        let mut padded = [operands[0]; 3];
        padded[..operands.len()].copy_from_slice(operands);

        if let [Some(a), Some(b), Some(c)] = padded.map(|id| self.constant_bits(id)) {
            let bits = simd::evaluate(SimdLevel::best(), op, &self.data, [a, b, c]);
            return self.intern(Node::Constant(signature.result, bits));
        }
        let [a, b, _] = padded;
        if op == Op::Sub && a == b {
            return self.intern_float(0.0);
        }
        // Constants sort last, so that `find_identity` tests only the second operand.
        let sort_key = |id| (self.constant_bits(id).is_some(), id);
        if op.is_commutative() && sort_key(a) > sort_key(b) {
            padded = [b, a, b];
        }
        self.find_identity(op, padded).unwrap_or_else(|| self.intern(Node::Op(op, padded)))
    }

    /// Finds an existing node that equals the result of `op`. Values are assumed to be finite, and
    /// -0 to equal 0.
    fn find_identity(&self, op: Op, [a, b, c]: [NodeId; 3]) -> Option<NodeId> {
        match op {
            Op::Add | Op::Sub if self.is_constant(b, 0.0) => Some(a),
            Op::Mul | Op::Div if self.is_constant(b, 1.0) => Some(a),
            Op::Mul if self.is_constant(b, 0.0) => Some(b),
            Op::Div if self.is_constant(a, 0.0) => Some(a),
            Op::Min | Op::Max | Op::And | Op::Or if a == b => Some(a),
            Op::And => self.constant_bits(b).map(|bits| if bits == 0 { b } else { a }),
            Op::Or => self.constant_bits(b).map(|bits| if bits == 0 { a } else { b }),
            Op::Not => match self.nodes[a] {
                Node::Op(Op::Not, [inner, ..]) => Some(inner),
                _ => None,
            },
            Op::Select if b == c => Some(b),
            Op::Select => self.constant_bits(a).map(|bits| if bits == 0 { c } else { b }),
            Op::Random { .. } if self.is_constant(b, 0.0) => Some(c),
            _ => None,
        }
    }

    /// Returns a node that reads `field` of the record of `table` at `record_index`.
    pub(crate) fn look_up(&mut self, table: &Table, field: usize, record_index: NodeId) -> NodeId {
        let bounds = table.field_bounds(field);
        if bounds.min == bounds.max {
            return self.intern_float(bounds.min);
        }
        let tables = &mut self.data.tables;
        let index = tables.iter().position(|other| other.ptr_eq(table)).unwrap_or_else(|| {
            tables.push(table.clone());
            tables.len() - 1
        });
        self.apply(Op::LookUp { table: index as u32, field: field as u32 }, &[record_index])
    }

    /// Returns a node that evaluates `spline` at `x`.
    pub(crate) fn sample(&mut self, spline: &Spline, x: NodeId) -> NodeId {
        if let Some(value) = spline.as_constant() {
            return self.intern_float(value);
        }
        let splines = &mut self.data.splines;
        let index = splines.iter().position(|other| other == spline).unwrap_or_else(|| {
            splines.push(spline.clone());
            splines.len() - 1
        });
        let scale = self.intern_float(1.0);
        self.apply(Op::Sample { spline: index as u32 }, &[x, scale])
    }
}
