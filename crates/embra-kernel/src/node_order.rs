//! Orders a program's nodes so that the interpreter can run consecutive operations together.

use crate::guards::find_guards;
use crate::node::{Input, Node, NodeId, count_uses};
use crate::op::Op;

/// Returns the ids of `nodes` in a topological order in which the links of each possible
/// [chain](crate::plan::ChainLink) are consecutive. Each link moves down to its only reader.
pub(crate) fn order_by_chains(nodes: &[Node], roots: &[NodeId]) -> Vec<NodeId> {
    let use_counts = count_uses(nodes, roots.iter().copied());
    let reads_column = find_column_readers(nodes);
    // The operands that can be the input of node `id` as a link, which is linear in those that read columns.
    let get_link_inputs = |id: NodeId| match nodes[id] {
        Node::Op(Op::Add | Op::Sub, [a, b, _]) => Some([a, b]),
        Node::Op(Op::Mul | Op::MulAdd, [a, b, _]) if reads_column[a] && reads_column[b] => None,
        Node::Op(Op::Mul, [a, b, _]) => Some([a, b]),
        Node::Op(Op::MulAdd, [a, b, c]) => Some([c, if reads_column[a] { a } else { b }]),
        _ => None,
    };
    let is_movable =
        |&id: &NodeId| use_counts[id] == 1 && reads_column[id] && get_link_inputs(id).is_some();
    let mut positions = Vec::from_iter(0..nodes.len());
    for id in (0..nodes.len()).rev() {
        if let Some(input) = get_link_inputs(id).into_iter().flatten().find(is_movable) {
            positions[input] = positions[id];
        }
    }
    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_key(|&id| positions[id]);
    order
}

/// Returns whether each of `nodes` depends on a column. The other nodes are usually hoisted.
fn find_column_readers(nodes: &[Node]) -> Vec<bool> {
    let mut reads_column = Vec::new();
    for node in nodes {
        let has_reading_operand = node.operands().iter().any(|&operand| reads_column[operand]);
        reads_column.push(has_reading_operand || matches!(node, Node::Input(_, Input::Column(_))));
    }
    reads_column
}

/// Returns the ids of `nodes` in a topological order in which each node follows its [guard](crate::guards), and
/// nodes with the same guard are consecutive where possible.
///
/// The order consists of rounds. A round has one stage for the unguarded nodes and then one for each guard,
/// and each node is in the first stage of its guard at which its operands are available.
pub(crate) fn order_by_guards(nodes: &[Node], roots: &[NodeId]) -> Vec<NodeId> {
    let mut order = Vec::from_iter(0..nodes.len());
    let mut guards = find_guards(nodes, &mut roots.iter().copied());
    let reads_column = find_column_readers(nodes);
    for (node, guard) in nodes.iter().zip(&mut guards) {
        *guard = guard.filter(|_| node.operands().iter().any(|&operand| reads_column[operand]));
    }

    let stages_per_round = nodes.len() + 1;
    let mut stages = vec![0; nodes.len()];
    // A guard can have a higher id than the nodes that it guards, so the stages take several passes to converge.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (id, guard) in guards.iter().enumerate() {
            let guard = guard.map(|guard| guard as NodeId);
            let dependencies = nodes[id].operands().iter().chain(&guard);
            let earliest: usize = dependencies.map(|&other| stages[other]).max().unwrap_or(0);
            let offset = guard.map_or(0, |guard| guard + 1);
            let stage = earliest.saturating_sub(offset).next_multiple_of(stages_per_round) + offset;
            has_changed |= std::mem::replace(&mut stages[id], stage) != stage;
        }
    }
    order.sort_by_key(|&id| stages[id]);
    order
}
