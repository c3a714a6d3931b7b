//! The tracer, and untyped handles to its values.

use std::cell::{RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};

use crate::bounds::extend_bounds;
use crate::graph::Graph;
use crate::interval::Interval;
use crate::node::{Input, Node, NodeId, Store, count_uses};
use crate::op::{Op, Type};
use crate::optimize::build_program;
use crate::program::Program;

/// Records operations. One tracer can compile any number of programs.
#[derive(Default)]
pub struct Tracer {
    pub(super) graph: RefCell<Graph>,
    bounds: RefCell<Vec<Interval>>,
}

/// A traced value of any type. Two values are equal if they are the same expression.
#[derive(Clone, Copy)]
pub struct Traced<'t> {
    pub(super) tracer: &'t Tracer,
    pub(super) id: NodeId,
}

/// The dependencies and the cost of a set of traced values.
#[derive(Clone, Debug, Default)]
pub struct DependencyInfo {
    /// The inputs that the values depend on.
    pub inputs: BTreeSet<Input>,
    /// The estimated cost of computing the values, where an addition costs 1.
    pub cost: u32,
}

impl Tracer {
    /// Creates an empty tracer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of distinct values recorded so far. Memory use is proportional to this number.
    pub fn node_count(&self) -> usize {
        self.graph.borrow().nodes.len()
    }

    /// Compiles a program that yields `outputs` and performs `stores`, which are pairs of a column
    /// index and a value. Every value sees the columns as they were before the stores. Operations that
    /// no store or output depends on are removed.
    pub fn compile(&self, stores: &[(usize, Traced)], outputs: &[Traced]) -> Program {
        let stores: Vec<_> = stores
            .iter()
            .map(|&(column, value)| Store { column, value: self.get_node_id(value) })
            .collect();
        let outputs: Vec<_> = outputs.iter().map(|&value| self.get_node_id(value)).collect();
        build_program(&self.graph.borrow(), &stores, &outputs)
    }

    /// Finds the inputs and the cost of computing `values`.
    pub fn analyze_dependencies<'t>(
        &'t self,
        values: impl IntoIterator<Item = Traced<'t>>,
    ) -> DependencyInfo {
        let roots: Vec<_> = values.into_iter().map(|value| self.get_node_id(value)).collect();
        let nodes = &self.graph.borrow().nodes;
        let mut dependencies = DependencyInfo::default();
        for (node, _) in nodes.iter().zip(count_uses(nodes, roots)).filter(|&(_, count)| count > 0)
        {
            match *node {
                Node::Input(_, input) => drop(dependencies.inputs.insert(input)),
                Node::Op(op, _) => dependencies.cost += op.cost(),
                Node::Constant(..) => {}
            }
        }
        dependencies
    }

    /// The untyped implementation of [`substitute`](Self::substitute).
    pub(super) fn substitute_inputs<'t, const N: usize>(
        &'t self,
        values: [Traced<'t>; N],
        mut replace: impl FnMut(Input) -> Option<Traced<'t>>,
    ) -> [Traced<'t>; N] {
        let roots = values.map(|value| self.get_node_id(value));
        let mut dependencies = BTreeSet::new();
        let mut unvisited = roots.to_vec();
        while let Some(id) = unvisited.pop() {
            if dependencies.insert(id) {
                unvisited.extend(self.graph.borrow().nodes[id].operands());
            }
        }
        let mut new_ids = BTreeMap::new();
        for id in dependencies {
            let node = self.graph.borrow().nodes[id];
            let new_id = match node {
                Node::Input(Type::Float, input) => {
                    replace(input).map_or(id, |replacement| self.get_node_id(replacement))
                }
                Node::Op(op, operands) => {
                    let operands = operands.map(|operand| new_ids[&operand]);
                    self.graph.borrow_mut().apply(op, &operands[..op.arity()])
                }
                _ => id,
            };
            new_ids.insert(id, new_id);
        }
        roots.map(|root| Traced { tracer: self, id: new_ids[&root] })
    }

    /// Returns bounds on every node recorded so far.
    pub(super) fn compute_bounds(&self) -> RefMut<'_, Vec<Interval>> {
        let graph = self.graph.borrow();
        let mut bounds = self.bounds.borrow_mut();
        extend_bounds(&mut bounds, &graph.nodes, &graph.data, |_| Interval::ALL);
        bounds
    }

    pub(super) fn intern_leaf(&self, node: Node) -> Traced<'_> {
        Traced { tracer: self, id: self.graph.borrow_mut().intern(node) }
    }

    fn get_node_id(&self, value: Traced) -> NodeId {
        assert!(std::ptr::eq(self, value.tracer), "`value` belongs to a different tracer");
        value.id
    }
}

impl<'t> Traced<'t> {
    /// Records `op`, with `self` as the first operand and `others` as the remaining operands.
    pub(super) fn apply<const N: usize>(self, op: Op, others: [Traced<'t>; N]) -> Self {
        let mut operands = [self.id; 3];
        operands[1..=N].copy_from_slice(&others.map(|other| self.tracer.get_node_id(other)));
        Self { id: self.tracer.graph.borrow_mut().apply(op, &operands[..=N]), ..self }
    }
}

impl PartialEq for Traced<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tracer, other.tracer) && self.id == other.id
    }
}
