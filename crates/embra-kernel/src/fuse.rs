//! Fuses frequent sequences into single operations, since each operation costs a pass over a block.

use crate::graph::Graph;
use crate::node::{Node, NodeId, count_uses};
use crate::op::Op;

/// Returns a fused copy of the nodes that `roots` depend on, and renumbers `roots` to match.
pub(crate) fn fuse_operations(graph: &Graph, roots: &mut [NodeId]) -> Graph {
    let use_counts = count_uses(&graph.nodes, roots.iter().copied());
    // An operand with other uses has to be computed anyway, so fusing it saves nothing.
    let has_one_use = |id: NodeId| use_counts[id] == 1;
    let mut fused = Graph::with_data(graph.data.clone());
    let mut new_ids = vec![0; graph.nodes.len()];
    for (id, node) in graph.nodes.iter().enumerate().filter(|&(id, _)| use_counts[id] > 0) {
        new_ids[id] = match *node {
            Node::Op(op, operands @ [a, b, _]) => {
                let fused_id = if op == Op::PackHalves && has_one_use(a) && has_one_use(b) {
                    fuse_packed_samples(&mut fused, new_ids[a], new_ids[b])
                } else {
                    let mut fuse_operand = |inner: NodeId, other: NodeId| {
                        if !has_one_use(inner) {
                            return None;
                        }
                        fuse_pair(&mut fused, op, new_ids[inner], new_ids[other])
                    };
                    fuse_operand(a, b).or_else(|| fuse_operand(b, a))
                };
                let operands = operands.map(|operand| new_ids[operand]);
                fused_id.unwrap_or_else(|| fused.apply(op, &operands[..op.arity()]))
            }
            leaf => fused.intern(leaf),
        };
    }
    roots.iter_mut().for_each(|root| *root = new_ids[*root]);
    fused
}

/// Returns `outer(inner, other)` as one per-lane operation, if such an operation exists.
fn fuse_pair(graph: &mut Graph, outer: Op, inner: NodeId, other: NodeId) -> Option<NodeId> {
    let Node::Op(op, [a, b, c]) = graph.nodes[inner] else { return None };
    let is_hoistable = |id| !graph.reads_column(id);
    // Fusing a hoistable value into a per-lane operation would prevent its hoisting.
    if is_hoistable(inner) && !is_hoistable(other) {
        return None;
    }
    match (outer, op) {
        (Op::Add, Op::Mul) => Some(graph.apply(Op::MulAdd, &[a, b, other])),
        (Op::Mul, Op::Sample { .. }) if graph.is_constant(b, 1.0) => {
            Some(graph.apply(op, &[a, other]))
        }
        // A hoistable factor moves into the hoistable operand of a product.
        (Op::Mul, _) if is_hoistable(other) && !is_hoistable(inner) => match op {
            Op::Random { .. } if is_hoistable(b) && is_hoistable(c) => {
                let [b, c] = [b, c].map(|operand| graph.apply(Op::Mul, &[operand, other]));
                Some(graph.apply(op, &[a, b, c]))
            }
            Op::Mul if is_hoistable(a) => {
                fuse_factor(graph, a, other).map(|a| graph.apply(op, &[a, b]))
            }
            Op::Mul | Op::Sample { .. } => {
                fuse_factor(graph, b, other).map(|b| graph.apply(op, &[a, b]))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Returns `value * factor` for a hoistable `factor`, if the product adds no per-lane operation.
fn fuse_factor(graph: &mut Graph, value: NodeId, factor: NodeId) -> Option<NodeId> {
    match graph.nodes[value] {
        _ if !graph.reads_column(value) => Some(graph.apply(Op::Mul, &[value, factor])),
        Node::Op(Op::Random { .. }, _) => fuse_pair(graph, Op::Mul, value, factor),
        _ => None,
    }
}

/// Fuses the packing of `low` and `high`, if both sample splines with the same knots at the same
/// `x`. Two channels of a gradient then need one knot search.
fn fuse_packed_samples(graph: &mut Graph, low: NodeId, high: NodeId) -> Option<NodeId> {
    let Node::Op(Op::Sample { spline: low_spline }, [low_x, low_scale, _]) = graph.nodes[low]
    else {
        return None;
    };
    let Node::Op(Op::Sample { spline: high_spline }, [high_x, high_scale, _]) = graph.nodes[high]
    else {
        return None;
    };
    let get_knots = |spline: u32| graph.data.splines[spline as usize].knots();
    let op = Op::PackSamples { splines: [low_spline, high_spline] };
    (low_x == high_x && get_knots(low_spline) == get_knots(high_spline))
        .then(|| graph.apply(op, &[low_x, low_scale, high_scale]))
}
