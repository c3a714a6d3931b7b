//! Execution plans: the steps over registers and columns that the interpreter runs for each block.

use std::ops::Range;

use crate::op::Op;
use crate::prefetch::prefetch;

/// How often a value changes, which decides where the value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rate {
    Uniform,
    Row,
    Lane,
    /// No store or output depends on the value.
    Unused,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AddressSpace {
    Column,
    Register,
    /// Values that are the same in all lanes: each [`Constant`], followed by [`Plan::uniform_nodes`].
    Uniform,
}

/// The uniforms that every plan can read.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Zero,
    True,
    One,
    MinusOne,
    MinusZero,
}

impl Constant {
    /// The bits of each constant, in order.
    pub(crate) const BITS: [u32; 5] =
        [0, u32::MAX, 1_f32.to_bits(), (-1_f32).to_bits(), (-0_f32).to_bits()];

    pub(crate) fn get_location(self) -> OperandLocation {
        OperandLocation::new(AddressSpace::Uniform, self as usize)
    }
}

/// The location of a value while a block runs: an [`AddressSpace`] in the low bits, and an index.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct OperandLocation(u32);

impl OperandLocation {
    const SPACE_BITS: u32 = 2;
    const SPACE_MASK: u32 = (1 << Self::SPACE_BITS) - 1;

    #[inline(always)]
    pub(crate) fn new(space: AddressSpace, index: usize) -> Self {
        Self((index as u32) << Self::SPACE_BITS | space as u32)
    }

    #[inline(always)]
    pub(crate) fn column(column: usize) -> Self {
        Self::new(AddressSpace::Column, column)
    }

    #[inline(always)]
    pub(crate) fn is_in(self, space: AddressSpace) -> bool {
        self.0 & Self::SPACE_MASK == space as u32
    }

    /// Returns the location's [`AddressSpace`] as an integer.
    #[inline(always)]
    pub(crate) fn bank_index(self) -> usize {
        (self.0 & Self::SPACE_MASK) as usize
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize >> Self::SPACE_BITS
    }
}

/// One operation on all lanes of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) op: Op,
    /// Whether the next step can run in the same loop: both are noise slopes at one point, or sample one gradient, or
    /// are [links](ChainLink) of a chain. After a lookup, the next step only holds
    /// [destinations](Self::get_destinations).
    pub(crate) is_fused: bool,
    pub(crate) result: OperandLocation,
    pub(crate) operands: [OperandLocation; 3],
}

impl Step {
    /// Creates a step with the result of `op`. Basic arithmetic becomes [`Op::MulAdd`], and every bitwise
    /// operation becomes [`Op::Select`], with the same bits. So the interpreter has fewer loops, and
    /// mispredicts fewer branches between steps.
    pub(crate) fn new(op: Op, result: OperandLocation, operands: [OperandLocation; 3]) -> Self {
        let [mut a, mut b, c] = operands;
        // The specialized loops require a per-lane first operand.
        if a.is_in(AddressSpace::Uniform) && (op.is_commutative() || op == Op::MulAdd) {
            std::mem::swap(&mut a, &mut b);
        }
        let create_step = |op, operands| Self { op, is_fused: false, result, operands };
        let zero = Constant::Zero.get_location();
        let all_bits = Constant::True.get_location();
        match op {
            Op::Add => create_step(Op::MulAdd, [a, Constant::One.get_location(), b]),
            Op::Sub => create_step(Op::MulAdd, [b, Constant::MinusOne.get_location(), a]),
            Op::Mul => create_step(Op::MulAdd, [a, b, Constant::MinusZero.get_location()]),
            Op::Copy(_) | Op::Unlikely => create_step(Op::Select, [a, all_bits, zero]),
            Op::And => create_step(Op::Select, [a, b, zero]),
            Op::Or => create_step(Op::Select, [a, all_bits, b]),
            Op::Not => create_step(Op::Select, [a, zero, all_bits]),
            _ => create_step(op, [a, b, c]),
        }
    }

    /// Returns the step that follows the lookup `self`. It holds the `destinations` of the four values that start at
    /// the lookup's field.
    pub(crate) fn with_destinations(self, [result, operands @ ..]: QuadDestinations) -> Self {
        Self { result, operands, ..self }
    }

    /// Returns the argument of [`with_destinations`](Self::with_destinations).
    #[inline(always)]
    pub(crate) fn get_destinations(&self) -> QuadDestinations {
        let [a, b, c] = self.operands;
        [self.result, a, b, c]
    }
}

/// The maximum number of steps in a chain.
pub(crate) const MAX_CHAIN_LEN: usize = 4;

/// A multiply-add step in the form `input * input_factor + term * term_factor`, where one factor is 1. In a chain, each
/// link's input is the previous link's result, which nothing else reads, and all factors are uniform.
pub(crate) struct ChainLink {
    pub(crate) input_factor: OperandLocation,
    pub(crate) term: OperandLocation,
    pub(crate) term_factor: OperandLocation,
}

impl ChainLink {
    /// Converts `step`, whose first or third operand must be `input`.
    #[inline(always)]
    pub(crate) fn new(step: &Step, input: OperandLocation) -> Self {
        let [a, b, c] = step.operands;
        let one = Constant::One.get_location();
        match a == input {
            true => Self { input_factor: b, term: c, term_factor: one },
            false => Self { input_factor: one, term: a, term_factor: b },
        }
    }
}

/// Returns whether `first` and `second` can be consecutive links of a chain, if nothing else reads the result of `first`.
pub(crate) fn can_chain(first: &Step, second: &Step) -> bool {
    let is_link =
        |step: &Step| step.op == Op::MulAdd && step.operands[1].is_in(AddressSpace::Uniform);
    let [a, _, c] = second.operands;
    is_link(first) && is_link(second) && (a == first.result) != (c == first.result)
}

/// The register for each of four consecutive fields. A field that is not read has the location of a uniform.
pub(crate) type QuadDestinations = [OperandLocation; 4];

/// A load of four consecutive fields from each lane's row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gather {
    pub(crate) quad_index: usize,
    pub(crate) destinations: QuadDestinations,
}

/// Consecutive steps whose results matter only in the lanes where a [guard](crate::guards) is true.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) guard: OperandLocation,
    /// The range of [`Plan::steps`].
    pub(crate) steps: Range<usize>,
    /// The range of [`Plan::transfers`] with the values that the steps read from outside the region.
    pub(crate) inputs: Range<usize>,
    /// The range of [`Plan::transfers`] with the results that are read after the region.
    pub(crate) outputs: Range<usize>,
    /// The sum of [`Op::cost`] over the region's operations.
    pub(crate) cost: u32,
}

#[derive(Debug, Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Plan {
    /// The id of each node that is read as a uniform.
    pub(crate) uniform_nodes: Vec<u32>,
    pub(crate) gathers: Vec<Gather>,
    pub(crate) steps: Vec<Step>,
    pub(crate) outputs: Vec<OperandLocation>,
    /// Disjoint, and in the order of their steps.
    pub(crate) regions: Vec<Region>,
    pub(crate) transfers: Vec<OperandLocation>,
    pub(crate) register_count: usize,
    /// The highest index of a column that is read, plus one.
    pub(crate) column_count: usize,
}

impl Plan {
    pub(crate) fn clear(&mut self) {
        self.uniform_nodes.clear();
        self.gathers.clear();
        self.steps.clear();
        self.outputs.clear();
        self.regions.clear();
        self.transfers.clear();
        self.register_count = 0;
        self.column_count = 0;
    }

    /// Returns the number of steps outside the regions.
    #[inline]
    pub(crate) fn count_unguarded_steps(&self) -> usize {
        self.steps.len() - self.regions.iter().map(|region| region.steps.len()).sum::<usize>()
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch(&self.uniform_nodes);
        prefetch(&self.gathers);
        prefetch(
            &self.steps[..self.regions.first().map_or(self.steps.len(), |first| first.steps.start)],
        );
        prefetch(&self.outputs);
    }
}
