//! Operations on single values, for the work that is done once for all lanes.

use crate::node::{Input, Node};
use crate::op::Op;

/// One operation on single values. `result` and `operands` index an array with a value for each node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScalarStep {
    /// The inputs that the result depends on.
    pub(crate) inputs: InputMask,
    pub(crate) op: Op,
    pub(crate) result: u32,
    pub(crate) operands: [u32; 3],
}

/// A bit for each input of a program, in node order.
pub(crate) type InputMask = u64;

/// The bit that the 64th and all later inputs share.
pub(crate) const OVERFLOW_BIT: InputMask = 1 << (InputMask::BITS - 1);

#[inline]
pub(crate) fn get_input_bit(input_index: usize) -> InputMask {
    1 << input_index.min(InputMask::BITS as usize - 1)
}

/// Selects the steps that depend on a `changed` input and on no `varying` input.
#[derive(Clone, Copy)]
pub(crate) struct StepFilter {
    pub(crate) changed: InputMask,
    pub(crate) varying: InputMask,
}

impl StepFilter {
    #[inline(always)]
    pub(crate) fn selects(self, step: &ScalarStep) -> bool {
        step.inputs & self.changed != 0 && step.inputs & self.varying == 0
    }
}

/// A step for each operation of a program.
pub(crate) struct ScalarSteps {
    pub(crate) steps: Vec<ScalarStep>,
    /// The number of steps that depend on no column. Those steps come first.
    pub(crate) hoistable_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Dependencies {
    inputs: InputMask,
    reads_column: bool,
}

impl ScalarSteps {
    pub(crate) fn new(nodes: &[Node]) -> Self {
        let mut dependencies = Vec::<Dependencies>::with_capacity(nodes.len());
        let mut input_count = 0;
        let mut steps = Vec::new();
        let mut lane_steps = Vec::new();
        for (id, node) in nodes.iter().enumerate() {
            dependencies.push(match *node {
                Node::Constant(..) => Dependencies::default(),
                Node::Input(_, input) => {
                    let inputs = get_input_bit(input_count);
                    input_count += 1;
                    Dependencies { inputs, reads_column: matches!(input, Input::Column(_)) }
                }
                Node::Op(op, operands) => {
                    let [a, b, c] = operands.map(|operand| dependencies[operand]);
                    let inputs = a.inputs | b.inputs | c.inputs;
                    let reads_column = a.reads_column || b.reads_column || c.reads_column;
                    let operands = operands.map(|operand| operand as u32);
                    let list = if reads_column { &mut lane_steps } else { &mut steps };
                    list.push(ScalarStep { inputs, op, result: id as u32, operands });
                    Dependencies { inputs, reads_column }
                }
            });
        }
        let hoistable_count = steps.len();
        steps.append(&mut lane_steps);
        Self { steps, hoistable_count }
    }
}
