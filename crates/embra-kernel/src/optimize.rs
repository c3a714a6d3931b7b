//! Turns a traced graph into a program.

use foldhash::HashMap;

use crate::data::ProgramData;
use crate::fuse::fuse_operations;
use crate::graph::Graph;
use crate::node::{Input, Node, NodeId, Store, count_uses};
use crate::node_order::{order_by_chains, order_by_guards};
use crate::op::Op;
use crate::program::Program;

/// Builds a program from the nodes of `graph` that `stores` and `outputs` depend on.
pub(crate) fn build_program(graph: &Graph, stores: &[Store], outputs: &[NodeId]) -> Program {
    let is_no_op = |store: &Store| matches!(graph.nodes[store.value], Node::Input(_, Input::Column(column)) if column == store.column);
    let stores = stores.iter().filter(|store| !is_no_op(store));
    let stored_columns: Vec<_> = stores.clone().map(|store| store.column).collect();
    let mut roots: Vec<_> = stores.map(|store| store.value).collect();
    roots.extend(outputs);

    let mut graph = fuse_operations(graph, &mut roots);
    // A root that is the old value of an overwritten column is copied before the store.
    for root in &mut roots {
        if let Node::Input(ty, Input::Column(column)) = graph.nodes[*root]
            && stored_columns.contains(&column)
        {
            *root = graph.apply(Op::Copy(ty), &[*root]);
        }
    }
    let use_counts = count_uses(&graph.nodes, roots.iter().copied());
    let live_ids = Vec::from_iter((0..graph.nodes.len()).filter(|&id| use_counts[id] > 0));
    let nodes = select_nodes(&graph.nodes, &live_ids, &mut roots);
    let nodes = select_nodes(&nodes, &order_by_chains(&nodes, &roots), &mut roots);
    let mut nodes = select_nodes(&nodes, &order_by_guards(&nodes, &roots), &mut roots);
    let data = eliminate_dead_splines(graph.data, &mut nodes);
    let outputs = roots.split_off(stored_columns.len());
    let stores = stored_columns.into_iter().zip(roots);
    let stores = stores.map(|(column, value)| Store { column, value }).collect();
    Program::new(nodes, data, stores, outputs)
}

/// Returns the `nodes` at `ids`, which must be in a topological order, and renumbers `roots` to match.
fn select_nodes(nodes: &[Node], ids: &[NodeId], roots: &mut [NodeId]) -> Vec<Node> {
    let mut selected = Vec::new();
    let mut new_ids = vec![0; nodes.len()];
    for &id in ids {
        let mut node = nodes[id];
        if let Node::Op(_, operands) = &mut node {
            *operands = operands.map(|operand| new_ids[operand]);
        }
        new_ids[id] = selected.len();
        selected.push(node);
    }
    roots.iter_mut().for_each(|root| *root = new_ids[*root]);
    selected
}

/// Returns `data` with only the splines that `nodes` sample, and renumbers the spline indices in
/// `nodes` to match.
fn eliminate_dead_splines(data: ProgramData, nodes: &mut [Node]) -> ProgramData {
    let mut splines = Vec::new();
    let mut new_indices = HashMap::default();
    for node in nodes {
        let Node::Op(op, _) = node else { continue };
        for index in op.spline_indices_mut() {
            *index = *new_indices.entry(*index).or_insert_with(|| {
                splines.push(data.splines[*index as usize].clone());
                splines.len() as u32 - 1
            });
        }
    }
    ProgramData { splines, tables: data.tables }
}
