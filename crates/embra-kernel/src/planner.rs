//! Decides which nodes are computed once, once for each row, in every lane, or not at all.

use crate::capacity::reserve_total;
use crate::heapsort::heapsort_ascending;
use crate::node::{Input, Node, NodeId};
use crate::op::{Op, Type};
use crate::plan::{Plan, Rate};
use crate::prefetch::prefetch;
use crate::program::Program;
use crate::register_allocator::{GatheredField, PlanRequest, RegisterAllocator, group_by_quad};
use crate::rows::QUAD_LEN;
use crate::scalar_steps::ScalarStep;

/// The cost of gathering or storing four fields, in the units of [`Op::cost`].
const QUAD_COST: u32 = 14;

/// The planner's vectors start with capacity for this many nodes, so that most programs never grow them.
const MIN_NODE_CAPACITY: usize = 1024;

/// Reserves capacity in `plan` for any part of `program`, so that replanning never allocates.
pub(crate) fn reserve_plan(plan: &mut Plan, program: &Program) {
    let node_count = program.nodes.len();
    let root_count = program.stores.len() + program.outputs.len();
    let operation_count = program.scalar_steps.len();
    // A lookup takes two steps.
    let steps_per_operation = if program.data.tables.is_empty() { 1 } else { 2 };
    let max_guarded_count = program.guards.iter().flatten().count();
    reserve_total(&mut plan.uniform_nodes, node_count);
    reserve_total(&mut plan.gathers, program.inputs().count().max(node_count.div_ceil(QUAD_LEN)));
    reserve_total(&mut plan.steps, steps_per_operation * operation_count + root_count);
    reserve_total(&mut plan.outputs, node_count.max(root_count));
    reserve_total(&mut plan.regions, max_guarded_count);
    reserve_total(&mut plan.transfers, 4 * max_guarded_count);
}

/// The work of a program on the row fields that differ between rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowWork {
    /// The cost for one row or one lane.
    cost: u32,
    /// The number of quads that hold one row's results.
    pub(crate) result_quad_count: u32,
}

impl RowWork {
    /// Whether computing the work once for each row and gathering the results is cheaper than
    /// computing the work in every lane.
    #[inline]
    pub(crate) fn is_cheaper_hoisted(self, row_count: u64, lane_count: u64) -> bool {
        let compute_cost = u64::from(self.cost);
        let transfer_cost = u64::from(self.result_quad_count) * u64::from(QUAD_COST);
        row_count * (compute_cost + transfer_cost) + lane_count * transfer_cost
            < lane_count * compute_cost
    }
}

/// A uniform condition, and the value of it that a plan is specialized for.
#[derive(Clone, Copy, Debug)]
struct BranchCondition {
    node: u32,
    value: u32,
}

/// The selects that planning resolves because their conditions are uniform. A plan omits the
/// branch that is not taken.
#[derive(Debug, Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct UniformBranches {
    conditions: Vec<BranchCondition>,
    /// The operations that are uniform only because the selects are resolved.
    pub(crate) steps: Vec<ScalarStep>,
}

impl UniformBranches {
    /// Whether each condition in `node_values` still has the value that the plan is specialized for.
    #[inline]
    pub(crate) fn matches(&self, node_values: &[u32]) -> bool {
        self.conditions
            .iter()
            .all(|condition| node_values[condition.node as usize] == condition.value)
    }

    pub(crate) fn reserve(&mut self, program: &Program) {
        let steps = &program.scalar_steps;
        let select_count = steps.iter().filter(|step| step.op == Op::Select).count();
        reserve_total(&mut self.conditions, select_count);
        reserve_total(&mut self.steps, if select_count > 0 { steps.len() } else { 0 });
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch(&self.conditions);
        prefetch(&self.steps);
    }
}

#[derive(Clone, Copy, Debug)]
struct NodeAnalysis {
    /// The rate that the node would have if no select were resolved.
    unspecialized_rate: Rate,
    /// The node that computes the value. For a resolved select, this is the branch that is taken.
    source: NodeId,
    is_live: bool,
    is_read_by_lanes: bool,
}

/// The analysis of the most recently analyzed program. The memory is reused between programs.
#[derive(Debug, Default)]
pub(crate) struct Planner {
    /// The program's nodes, with each guard and each resolved select replaced by a copy.
    nodes: Vec<Node>,
    rates: Vec<Rate>,
    /// The lane-rate value that guards each node. Empty if the program has no guards.
    guards: Vec<Option<u32>>,
    analyses: Vec<NodeAnalysis>,
    /// The row inputs that differ between rows.
    row_inputs: Vec<GatheredField>,
    /// The row-rate values that lanes read, each with its field in the table of hoisted results.
    row_results: Vec<GatheredField>,
    row_result_ids: Vec<NodeId>,
    /// The node that holds each output's value, so that a resolved select costs no copy.
    outputs: Vec<NodeId>,
    allocator: RegisterAllocator,
}

impl Planner {
    /// Analyzes `program` and overwrites `branches`. `input_rates` has the rate of each input of
    /// `program`, and `node_values` has the value of each uniform node.
    pub(crate) fn analyze(
        &mut self,
        program: &Program,
        input_rates: impl Iterator<Item = Rate>,
        node_values: &[u32],
        branches: &mut UniformBranches,
    ) -> RowWork {
        self.reset(program.nodes.len());
        self.propagate_rates(program, input_rates, node_values);
        self.mark_live_nodes(program);
        self.resolve_guards(program);
        self.collect_branches(program, node_values, branches);
        self.collect_row_work()
    }

    fn propagate_rates(
        &mut self,
        program: &Program,
        mut input_rates: impl Iterator<Item = Rate>,
        node_values: &[u32],
    ) {
        for (id, mut node) in program.nodes.iter().copied().enumerate() {
            let mut analysis = NodeAnalysis {
                unspecialized_rate: Rate::Uniform,
                source: id,
                is_live: false,
                is_read_by_lanes: false,
            };
            let rate = match &mut node {
                Node::Constant(..) => Rate::Uniform,
                Node::Input(..) => {
                    analysis.unspecialized_rate = input_rates.next().unwrap_or(Rate::Lane);
                    analysis.unspecialized_rate
                }
                Node::Op(op, operands) => {
                    let a = self.analyses[operands[0]];
                    let b = self.analyses[operands[1]];
                    let c = self.analyses[operands[2]];
                    analysis.unspecialized_rate =
                        a.unspecialized_rate.max(b.unspecialized_rate).max(c.unspecialized_rate);
                    let is_resolved_select = *op == Op::Select
                        && a.unspecialized_rate == Rate::Uniform
                        && analysis.unspecialized_rate > Rate::Uniform;
                    if is_resolved_select || *op == Op::Unlikely {
                        let [condition, ..] = *operands;
                        // The unused operands of a guard repeat its condition.
                        analysis.source =
                            if node_values[condition] != 0 { b.source } else { c.source };
                        *op = Op::Copy(Type::Float);
                        *operands = [analysis.source; 3];
                    } else {
                        *operands = [a.source, b.source, c.source];
                    }
                    let [a, b, c] = *operands;
                    self.rates[a].max(self.rates[b]).max(self.rates[c])
                }
            };
            self.nodes.push(node);
            self.rates.push(rate);
            self.analyses.push(analysis);
        }
    }

    fn mark_live_nodes(&mut self, program: &Program) {
        self.outputs.extend(program.outputs.iter().map(|&id| {
            // A store could overwrite the column that holds the source.
            let source = self.analyses[id].source;
            if program.stores.is_empty() && self.rates[source] == Rate::Lane { source } else { id }
        }));
        for &root in self.outputs.iter().chain(program.stores.iter().map(|store| &store.value)) {
            self.analyses[root].is_live = true;
            self.analyses[root].is_read_by_lanes = true;
        }
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if !self.analyses[id].is_live {
                self.rates[id] = Rate::Unused;
            } else if let Node::Op(_, operands) = *node {
                for operand in operands {
                    self.analyses[operand].is_live = true;
                    self.analyses[operand].is_read_by_lanes |= self.rates[id] == Rate::Lane;
                }
            }
        }
    }

    fn resolve_guards(&mut self, program: &Program) {
        let mut previous = None;
        for (id, &guard) in program.guards.iter().enumerate() {
            // A row-rate operation continues a region, but does not begin one.
            let guard = guard
                .map(|guard| self.analyses[guard as usize].source)
                .filter(|&guard| guard < id && self.rates[guard] == Rate::Lane)
                .map(|guard| guard as u32)
                .filter(|&guard| self.rates[id] == Rate::Lane || previous == Some(guard));
            if self.rates[id] == Rate::Lane {
                previous = guard;
            }
            self.guards.push(guard);
        }
    }

    fn collect_branches(
        &self,
        program: &Program,
        node_values: &[u32],
        branches: &mut UniformBranches,
    ) {
        branches.conditions.clear();
        branches.steps.clear();
        // `scalar_steps` lists the hoistable steps first, which is still a topological order.
        for step in program.scalar_steps.iter() {
            let id = step.result as usize;
            let [condition, ..] = step.operands;
            if step.op == Op::Select
                && self.analyses[id].source != id
                && branches.conditions.last().is_none_or(|last| last.node != condition)
            {
                let value = node_values[condition as usize];
                branches.conditions.push(BranchCondition { node: condition, value });
            }
            if let Node::Op(op, operands) = self.nodes[id]
                && self.rates[id] == Rate::Uniform
                && self.analyses[id].unspecialized_rate > Rate::Uniform
            {
                let operands = operands.map(|operand| operand as u32);
                branches.steps.push(ScalarStep { op, operands, ..*step });
            }
        }
    }

    fn collect_row_work(&mut self) -> RowWork {
        let mut operation_cost = 0;
        for (id, node) in
            self.nodes.iter().enumerate().filter(|&(id, _)| self.rates[id] == Rate::Row)
        {
            match *node {
                Node::Input(_, Input::Row(field)) => {
                    self.row_inputs.push(GatheredField { field, node: id });
                }
                Node::Op(op, _) => operation_cost += op.cost(),
                _ => {}
            }
            self.row_result_ids.extend(self.analyses[id].is_read_by_lanes.then_some(id));
        }
        heapsort_ascending(&mut self.row_inputs);
        let result_ids = self.row_result_ids.iter().enumerate();
        self.row_results.extend(result_ids.map(|(field, &node)| GatheredField { field, node }));
        let input_quad_count = group_by_quad(&self.row_inputs).count() as u32;
        RowWork {
            cost: operation_cost + input_quad_count * QUAD_COST,
            result_quad_count: self.row_results.len().div_ceil(QUAD_LEN) as u32,
        }
    }

    /// Builds the plans for `program`, which must be the most recently analyzed program. If there
    /// is a `row_plan`, the row-rate work is hoisted into it. `lane_plan` gets the remaining work.
    pub(crate) fn build_plans(
        &mut self,
        program: &Program,
        lane_plan: &mut Plan,
        row_plan: Option<&mut Plan>,
    ) {
        let mut lane_request = PlanRequest {
            nodes: &self.nodes,
            splines: &program.data.splines,
            rates: &self.rates,
            guards: &self.guards,
            computed_rates: Rate::Row..=Rate::Lane,
            gathered_fields: &self.row_inputs,
            stores: &program.stores,
            outputs: &self.outputs,
        };
        if let Some(row_plan) = row_plan {
            let row_request = PlanRequest {
                computed_rates: Rate::Row..=Rate::Row,
                guards: &[],
                stores: &[],
                outputs: &self.row_result_ids,
                ..lane_request
            };
            self.allocator.build_plan(&row_request, row_plan);
            lane_request.computed_rates = Rate::Lane..=Rate::Lane;
            lane_request.gathered_fields = &self.row_results;
        }
        self.allocator.build_plan(&lane_request, lane_plan);
    }

    /// Clears the analysis, and reserves capacity for any plan of `node_count` nodes, so that a
    /// change of rates never allocates.
    fn reset(&mut self, node_count: usize) {
        fn clear_and_reserve<T>(vector: &mut Vec<T>, capacity: usize) {
            vector.clear();
            vector.reserve(capacity);
        }
        let capacity = node_count.max(MIN_NODE_CAPACITY);
        clear_and_reserve(&mut self.rates, capacity);
        clear_and_reserve(&mut self.guards, capacity);
        clear_and_reserve(&mut self.nodes, capacity);
        clear_and_reserve(&mut self.analyses, capacity);
        clear_and_reserve(&mut self.row_inputs, capacity);
        clear_and_reserve(&mut self.row_results, capacity);
        clear_and_reserve(&mut self.row_result_ids, capacity);
        clear_and_reserve(&mut self.outputs, capacity);
        self.allocator.reserve(capacity);
    }
}
