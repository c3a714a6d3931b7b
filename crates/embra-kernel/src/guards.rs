//! Finds the operations whose results matter only in the lanes where an unlikely condition is true.
//!
//! Such a condition is the operations' guard. The interpreter runs consecutive operations with the same
//! guard on only those lanes.

use crate::node::{Node, NodeId};
use crate::op::Op;

/// A bit for each of the first 64 [`Op::Unlikely`] nodes of a program.
type GuardMask = u64;

/// Returns the guard of each of `nodes`, or an empty vector if no node has one. Of several guards, a node
/// gets the last, which is the innermost if they are nested.
pub(crate) fn find_guards(
    nodes: &[Node],
    roots: &mut dyn Iterator<Item = NodeId>,
) -> Vec<Option<u32>> {
    let is_guard = |node: &Node| matches!(node, Node::Op(Op::Unlikely, _));
    if !nodes.iter().any(is_guard) {
        return Vec::new();
    }
    // For each node, the guards that are true wherever the node is true.
    let mut implied: Vec<GuardMask> = vec![0; nodes.len()];
    let mut guard_ids = [0; GuardMask::BITS as usize];
    let mut guard_count = 0;
    for (id, node) in nodes.iter().enumerate() {
        implied[id] = match *node {
            Node::Op(Op::Unlikely, [a, ..]) if guard_count < guard_ids.len() => {
                guard_ids[guard_count] = id as u32;
                guard_count += 1;
                implied[a] | 1 << (guard_count - 1)
            }
            Node::Op(Op::And, [a, b, _]) => implied[a] | implied[b],
            Node::Op(Op::Or, [a, b, _]) => implied[a] & implied[b],
            _ => 0,
        };
    }

    // For each node, the guards that are true wherever a root depends on the node.
    let mut required = vec![GuardMask::MAX; nodes.len()];
    roots.for_each(|root| required[root] = 0);
    for (id, node) in nodes.iter().enumerate().rev() {
        let Node::Op(op, operands @ [a, b, _]) = *node else { continue };
        // Only one operand of `And` is guarded, since the other must be false where that one is skipped.
        let operand_guards = match op {
            Op::And if implied[a] == 0 => [implied[b], 0, implied[b]],
            Op::And => [0, implied[a], 0],
            Op::Select => [0, implied[a], 0],
            _ => [0; 3],
        };
        for (operand, guards) in operands.into_iter().zip(operand_guards) {
            required[operand] &= required[id] | guards;
        }
    }
    let all_guards = GuardMask::MAX.unbounded_shr(GuardMask::BITS - guard_count as u32);
    let get_last_guard =
        |mask| Some(guard_ids[GuardMask::checked_ilog2(mask & all_guards)? as usize]);
    required.into_iter().map(get_last_guard).collect()
}
