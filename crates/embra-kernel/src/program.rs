//! The optimized, immutable form of a trace.

use std::sync::Arc;

use crate::bounds::extend_bounds;
use crate::data::{InterpreterData, ProgramData};
use crate::guards::find_guards;
use crate::interval::Interval;
use crate::node::{Input, Node, NodeId, ROW_INDEX_COLUMN, Store};
use crate::op::{Op, Type};
use crate::scalar_steps::{ScalarStep, ScalarSteps};

/// Straight-line code that reads inputs, stores into columns and yields outputs.
///
/// Deserializing validates the program and does not optimize it again. Compare the
/// [`interface`](Self::interface) of a deserialized program with the inputs that you supply.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) nodes: Vec<Node>,
    pub(crate) data: ProgramData,
    pub(crate) interpreter_data: InterpreterData,
    /// Every operation, as a step on single values.
    pub(crate) scalar_steps: Arc<[ScalarStep]>,
    /// The number of leading `scalar_steps` that depend on no column.
    pub(crate) hoistable_step_count: usize,
    /// The [guard](crate::guards) of each node. Empty if no node has one.
    pub(crate) guards: Vec<Option<u32>>,
    pub(crate) stores: Vec<Store>,
    pub(crate) outputs: Vec<NodeId>,
}

/// The sizes of the inputs that a [`Program`] requires, and the number of outputs that it yields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgramInterface {
    /// The minimum length of the `uniforms` of [`Kernel::bind`](crate::Kernel::bind).
    pub uniform_count: usize,
    /// The minimum number of fields in each of the [`Rows`](crate::Rows).
    pub row_field_count: usize,
    /// The minimum number of columns in a block. It covers the columns that are read or stored to,
    /// and the column of row indices if the program reads a row field.
    pub column_count: usize,
    /// The number of outputs.
    pub output_count: usize,
}

impl Program {
    /// Assembles a program from valid parts, and derives the interpreter's data from them.
    pub(crate) fn new(
        nodes: Vec<Node>,
        data: ProgramData,
        stores: Vec<Store>,
        outputs: Vec<NodeId>,
    ) -> Self {
        let ScalarSteps { steps, hoistable_count } = ScalarSteps::new(&nodes);
        let mut roots = stores.iter().map(|store| store.value).chain(outputs.iter().copied());
        Self {
            guards: find_guards(&nodes, &mut roots),
            interpreter_data: InterpreterData::new(&data),
            scalar_steps: steps.into(),
            hoistable_step_count: hoistable_count,
            nodes,
            data,
            stores,
            outputs,
        }
    }

    /// Whether the program reads `input`.
    pub fn reads(&self, input: Input) -> bool {
        self.inputs().any(|other| other == input)
    }

    /// The inputs that the program reads.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Input(_, input) = *node { Some(input) } else { None })
    }

    /// The indices of the columns that the program stores to.
    pub fn stored_columns(&self) -> impl Iterator<Item = usize> {
        self.stores.iter().map(|store| store.column)
    }

    /// The input sizes that running the program requires, and the number of outputs.
    pub fn interface(&self) -> ProgramInterface {
        let mut interface =
            ProgramInterface { output_count: self.output_count(), ..Default::default() };
        for input in self.inputs().chain(self.stored_columns().map(Input::Column)) {
            let count = match input {
                Input::Uniform(_) => &mut interface.uniform_count,
                Input::Row(_) => &mut interface.row_field_count,
                Input::Column(_) => &mut interface.column_count,
            };
            *count = (input.index() + 1).max(*count);
        }
        if interface.row_field_count > 0 {
            interface.column_count = interface.column_count.max(ROW_INDEX_COLUMN + 1);
        }
        interface
    }

    /// The number of operations after optimization.
    pub fn operation_count(&self) -> usize {
        self.scalar_steps.len()
    }

    /// The estimated cost of one lane, where an addition costs 1.
    pub fn lane_cost(&self) -> u32 {
        self.scalar_steps[self.hoistable_step_count..].iter().map(|step| step.op.cost()).sum()
    }

    /// Returns the input that the output at `index` copies unchanged, if there is one.
    pub fn get_copied_input(&self, index: usize) -> Option<Input> {
        match self.nodes[*self.outputs.get(index)?] {
            Node::Input(_, input) => Some(input),
            _ => None,
        }
    }

    /// The number of outputs.
    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    /// Upper bounds on the number of words that [`Wgsl::add`](crate::Wgsl::add) appends for this
    /// program: first to [`constants`](crate::Wgsl::constants), then to [`data`](crate::Wgsl::data).
    pub fn count_wgsl_words(&self) -> [usize; 2] {
        const MAX_CONSTANTS_PER_OPERATION: usize = 6;
        const MAX_WORDS_PER_KNOT: usize = 12;
        let count_constants = |node: &Node| match node {
            Node::Constant(..) | Node::Op(Op::Random { .. }, _) => 1,
            Node::Op(op, _) if op.cost() > 2 => MAX_CONSTANTS_PER_OPERATION,
            _ => 0,
        };
        let ProgramData { splines, tables } = &self.data;
        let spline_words = splines.iter().map(|spline| spline.knots().len() * MAX_WORDS_PER_KNOT);
        let table_words = tables.iter().map(|table| table.padded_values().len());
        [self.nodes.iter().map(count_constants).sum(), spline_words.chain(table_words).sum()]
    }

    /// The value of the output at index `output`, if that output is a constant float.
    pub fn constant(&self, output: usize) -> Option<f32> {
        match self.nodes[self.outputs[output]] {
            Node::Constant(Type::Float, bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    /// Bounds on each output, given `input_bounds`. The contents of `scratch` are overwritten.
    pub fn bounds<'a>(
        &'a self,
        scratch: &'a mut Vec<Interval>,
        input_bounds: impl Fn(Input) -> Interval,
    ) -> impl Iterator<Item = Interval> + 'a {
        scratch.clear();
        extend_bounds(scratch, &self.nodes, &self.data, input_bounds);
        self.outputs.iter().map(|&id| scratch[id])
    }
}
