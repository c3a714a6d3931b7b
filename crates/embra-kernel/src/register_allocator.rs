//! Builds a plan from part of a program, and assigns a location to each value.

use std::ops::{Range, RangeInclusive};

use crate::capacity::reserve_total;
use crate::node::{Input, Node, NodeId, Store};
use crate::op::Op;
use crate::plan::{
    AddressSpace, Constant, Gather, MAX_CHAIN_LEN, OperandLocation, Plan, Rate, Region, Step,
    can_chain,
};
use crate::rows::QUAD_LEN;
use crate::spline::Spline;

/// A node whose value is gathered from a field of each lane's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GatheredField {
    pub(crate) field: usize,
    pub(crate) node: NodeId,
}

/// Groups `fields`, which is sorted by field, by the quad that holds each field.
pub(crate) fn group_by_quad(fields: &[GatheredField]) -> impl Iterator<Item = &[GatheredField]> {
    fields.chunk_by(|a, b| a.field / QUAD_LEN == b.field / QUAD_LEN)
}

/// The part of a program that one plan computes.
pub(crate) struct PlanRequest<'a> {
    pub(crate) nodes: &'a [Node],
    pub(crate) splines: &'a [Spline],
    pub(crate) rates: &'a [Rate],
    /// The guard of each node, which precedes the node. Empty if no node has one.
    pub(crate) guards: &'a [Option<u32>],
    /// Operations with these rates become steps.
    pub(crate) computed_rates: RangeInclusive<Rate>,
    /// Sorted by field.
    pub(crate) gathered_fields: &'a [GatheredField],
    pub(crate) stores: &'a [Store],
    pub(crate) outputs: &'a [NodeId],
}

impl PlanRequest<'_> {
    /// Returns the operation of node `id`, if the plan computes it.
    #[inline]
    fn get_operation(&self, id: NodeId) -> Option<Operation> {
        let Node::Op(op, operands) = self.nodes[id] else { return None };
        let guard = self.guards.get(id).copied().flatten().map(|guard| guard as NodeId);
        self.computed_rates.contains(&self.rates[id]).then_some(Operation {
            id,
            op,
            operands,
            guard,
        })
    }

    /// Iterates over the nodes of `ids` that the plan computes.
    fn iter_operations(&self, ids: Range<NodeId>) -> impl Iterator<Item = Operation> {
        ids.filter_map(|id| self.get_operation(id))
    }

    /// Iterates over the operations after `first`, up to the first one with another guard.
    fn iter_later_operations(&self, first: Operation) -> impl Iterator<Item = Operation> {
        self.iter_operations(first.id + 1..self.nodes.len())
            .take_while(move |later| later.guard == first.guard)
    }
}

/// A node that a plan computes.
#[derive(Clone, Copy)]
struct Operation {
    id: NodeId,
    op: Op,
    operands: [NodeId; 3],
    guard: Option<NodeId>,
}

impl Operation {
    /// Returns the nodes that the operation reads, with repeats. The guard is among them.
    fn get_dependencies(&self) -> [NodeId; 4] {
        let [a, b, c] = self.operands;
        [a, b, c, self.guard.unwrap_or(a)]
    }

    /// Returns whether `self` can be [fused](Step::is_fused) with `next`.
    fn can_fuse(&self, next: &Self, splines: &[Spline]) -> bool {
        let [a, b, c] = self.operands;
        match (self.op, next.op) {
            (Op::NoiseSlope { salt, axis }, _) => {
                next.op == Op::NoiseSlope { salt, axis: (axis + 1) % 3 }
                    && next.operands == [b, c, a]
            }
            (Op::PackSamples { splines: first }, Op::PackSamples { splines: second }) => {
                let knots = splines[first[0] as usize].knots();
                let mut used_splines =
                    first.iter().chain(&second).map(|&index| &splines[index as usize]);
                next.operands[0] == a
                    && used_splines.all(|spline| spline.is_short() && spline.knots() == knots)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct NodeState {
    location: OperandLocation,
    /// The last node that reads the value, or [`LIVE_AT_END`], or [`NEVER_USED`] if no node or no further node does.
    last_use: NodeId,
    /// The first node of the last region that has computed the value or has it as an input.
    region_start: Option<NodeId>,
    /// Whether a step or a gather already writes the value to a register.
    is_computed: bool,
}

/// A linear-scan allocator. Between two plans, the fields are only reused memory.
#[derive(Debug, Default)]
pub(crate) struct RegisterAllocator {
    /// The plan that is being built.
    plan: Plan,
    states: Vec<NodeState>,
    /// The nodes that read a column.
    column_nodes: Vec<NodeId>,
    free_registers: Vec<OperandLocation>,
}

const NEVER_USED: NodeId = 0;
const LIVE_AT_END: NodeId = NodeId::MAX;
/// Below this cost, running a region takes no longer than testing its guard.
const MIN_REGION_COST: u32 = 4;

impl RegisterAllocator {
    pub(crate) fn reserve(&mut self, node_count: usize) {
        reserve_total(&mut self.states, node_count);
        reserve_total(&mut self.column_nodes, node_count);
        reserve_total(&mut self.free_registers, node_count);
    }

    /// Overwrites `plan` with the steps that compute `request`.
    pub(crate) fn build_plan(&mut self, request: &PlanRequest, plan: &mut Plan) {
        std::mem::swap(&mut self.plan, plan);
        self.plan.clear();
        self.states.clear();
        self.states.resize(request.nodes.len(), NodeState::default());
        self.column_nodes.clear();
        self.free_registers.clear();

        self.find_last_uses(request);
        self.assign_input_locations(request);
        let mut start = 0;
        while let Some(first) = request.iter_operations(start..request.nodes.len()).next() {
            let first_step = self.plan.steps.len();
            let operations = request.iter_operations(first.id..request.nodes.len());
            for operation in operations.take_while(|operation| operation.guard == first.guard) {
                self.add_operation(
                    operation,
                    (operation.id > first.id).then(|| start - 1),
                    request,
                );
                start = operation.id + 1;
            }
            if let Some(guard) = first.guard {
                self.add_region(guard, first.id..start, first_step, request);
            }
        }
        self.add_stores(request);
        self.plan.outputs.extend(request.outputs.iter().map(|&id| self.states[id].location));
        std::mem::swap(&mut self.plan, plan);
    }

    fn find_last_uses(&mut self, request: &PlanRequest) {
        for operation in request.iter_operations(0..request.nodes.len()) {
            for dependency in operation.get_dependencies() {
                self.states[dependency].last_use = operation.id;
            }
        }
        for &root in request.outputs.iter().chain(request.stores.iter().map(|store| &store.value)) {
            self.states[root].last_use = LIVE_AT_END;
        }
    }

    fn assign_input_locations(&mut self, request: &PlanRequest) {
        let plan = &mut self.plan;
        for (id, state) in self.states.iter_mut().enumerate() {
            if state.last_use == NEVER_USED {
                continue;
            }
            if let Node::Input(_, Input::Column(column)) = request.nodes[id] {
                state.location = OperandLocation::column(column);
                plan.column_count = plan.column_count.max(column + 1);
                self.column_nodes.push(id);
            } else if request.rates[id] == Rate::Uniform {
                let index = Constant::BITS.len() + plan.uniform_nodes.len();
                state.location = OperandLocation::new(AddressSpace::Uniform, index);
                plan.uniform_nodes.push(id as u32);
            }
        }
        for fields in group_by_quad(request.gathered_fields) {
            let mut destinations = [Constant::Zero.get_location(); QUAD_LEN];
            for &GatheredField { field, node } in fields {
                destinations[field % QUAD_LEN] = self.assign_register(node);
            }
            self.plan.gathers.push(Gather { quad_index: fields[0].field / QUAD_LEN, destinations });
        }
    }

    fn get_operand_locations(&self, operation: Operation) -> [OperandLocation; 3] {
        let [a, b, c] = operation.operands;
        [self.states[a].location, self.states[b].location, self.states[c].location]
    }

    /// Adds the step of `operation`, unless an earlier step computes it. `previous` is the previous operation's node, if
    /// that has the same guard.
    fn add_operation(
        &mut self,
        operation: Operation,
        previous: Option<NodeId>,
        request: &PlanRequest,
    ) {
        let Operation { id, op, .. } = operation;
        match op {
            _ if self.states[id].is_computed => {}
            Op::LookUp { table, field } => self.add_lookup(operation, table, field, request),
            Op::NoiseSlope { .. } | Op::PackSamples { .. } => {
                self.add_fused_pair(operation, request)
            }
            _ => {}
        }
        self.release_dependencies(operation);
        if !self.states[id].is_computed {
            let result = match self.find_destination_column(id, request) {
                Some(column) => column,
                None => self.assign_register(id),
            };
            self.states[id].location = result;
            let step = Step::new(op, result, self.get_operand_locations(operation));
            if let Some(previous) = previous
                && self.states[previous].last_use == NEVER_USED
            {
                self.extend_chain(&step, self.states[previous].location);
            }
            self.plan.steps.push(step);
        }
    }

    /// Fuses the last step with `step` if they form a chain. No later step may read the value at `input`.
    fn extend_chain(&mut self, step: &Step, input: OperandLocation) {
        let Some((last, earlier)) = self.plan.steps.split_last_mut() else { return };
        let fused_count = earlier.iter().rev().take_while(|step| step.is_fused).count();
        last.is_fused =
            fused_count + 2 <= MAX_CHAIN_LEN && last.result == input && can_chain(last, step);
    }

    /// Adds one step for `lookup` and for the later lookups of the next three fields of its record.
    fn add_lookup(&mut self, lookup: Operation, table: u32, field: u32, request: &PlanRequest) {
        let mut destinations = [Constant::Zero.get_location(); QUAD_LEN];
        destinations[0] = self.assign_register(lookup.id);
        for other in request.iter_later_operations(lookup) {
            if let Op::LookUp { table: other_table, field: other_field } = other.op
                && other_table == table
                && other.operands == lookup.operands
                && !self.states[other.id].is_computed
                && let Some(destination) =
                    destinations.get_mut(other_field.wrapping_sub(field) as usize)
                && destination.is_in(AddressSpace::Uniform)
            {
                *destination = self.assign_register(other.id);
            }
        }
        let step = Step::new(lookup.op, destinations[0], self.get_operand_locations(lookup));
        self.plan
            .steps
            .extend([Step { is_fused: true, ..step }, step.with_destinations(destinations)]);
    }

    /// Adds the steps of `operation` and of the next operation, if the two can be fused in either order.
    fn add_fused_pair(&mut self, operation: Operation, request: &PlanRequest) {
        let Some(next) = request.iter_later_operations(operation).next() else { return };
        if next.operands.contains(&operation.id) {
            return;
        }
        let pair = match operation.can_fuse(&next, request.splines) {
            true => [operation, next],
            false if next.can_fuse(&operation, request.splines) => [next, operation],
            false => return,
        };
        for (member, is_fused) in pair.into_iter().zip([true, false]) {
            let result = self.assign_register(member.id);
            let step = Step::new(member.op, result, self.get_operand_locations(member));
            self.plan.steps.push(Step { is_fused, ..step });
        }
    }

    /// Adds a region for the operations of `ids`, whose steps have just been added from `first_step` on.
    fn add_region(
        &mut self,
        guard: NodeId,
        ids: Range<NodeId>,
        first_step: usize,
        request: &PlanRequest,
    ) {
        let transfers = &mut self.plan.transfers;
        let first_input = transfers.len();
        let mut cost = 0;
        for Operation { id, op, operands, .. } in request.iter_operations(ids.clone()) {
            cost += op.cost();
            self.states[id].region_start = Some(ids.start);
            for operand in operands {
                let state = &mut self.states[operand];
                if state.region_start.replace(ids.start) != Some(ids.start)
                    && !state.location.is_in(AddressSpace::Uniform)
                {
                    transfers.push(state.location);
                }
            }
        }
        let first_output = transfers.len();
        for operation in request.iter_operations(ids.clone()) {
            let state = self.states[operation.id];
            transfers.extend((state.last_use >= ids.end).then_some(state.location));
        }
        self.plan.regions.extend((cost >= MIN_REGION_COST).then_some(Region {
            guard: self.states[guard].location,
            steps: first_step..self.plan.steps.len(),
            inputs: first_input..first_output,
            outputs: first_output..transfers.len(),
            cost,
        }));
    }

    fn add_stores(&mut self, request: &PlanRequest) {
        for store in request.stores {
            let column = OperandLocation::column(store.column);
            let source = self.states[store.value].location;
            if source != column {
                let copy = Op::Copy(request.nodes[store.value].result_type());
                self.plan.steps.push(Step::new(copy, column, [source; 3]));
            }
        }
    }

    /// Frees the registers whose last use is `reader`. Operations work lane by lane, so the result of `reader`
    /// may reuse one of those registers.
    fn release_dependencies(&mut self, reader: Operation) {
        for dependency in reader.get_dependencies() {
            let state = &mut self.states[dependency];
            if state.last_use == reader.id && state.location.is_in(AddressSpace::Register) {
                // The dependency may be repeated.
                state.last_use = NEVER_USED;
                self.free_registers.push(state.location);
            }
        }
    }

    /// Finds the column that node `id` is stored to, unless a later node reads the column's old value.
    fn find_destination_column(
        &self,
        id: NodeId,
        request: &PlanRequest,
    ) -> Option<OperandLocation> {
        if self.states[id].last_use != LIVE_AT_END {
            return None;
        }
        let store = request.stores.iter().find(|store| store.value == id)?;
        let column = OperandLocation::column(store.column);
        let mut readers = self.column_nodes.iter().map(|&node| self.states[node]);
        (!readers.any(|state| state.location == column && state.last_use > id)).then_some(column)
    }

    /// Allocates a register for the value of node `id`.
    fn assign_register(&mut self, id: NodeId) -> OperandLocation {
        let register = self.free_registers.pop().unwrap_or_else(|| {
            self.plan.register_count += 1;
            OperandLocation::new(AddressSpace::Register, self.plan.register_count - 1)
        });
        self.states[id].location = register;
        self.states[id].is_computed = true;
        register
    }
}
