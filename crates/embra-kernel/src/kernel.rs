//! A program bound to its uniforms and rows. Binding hoists the work that lanes have in common.

use std::sync::Arc;

use crate::capacity::reserve_total;
use crate::column::{BLOCK, CHUNK_LEN};
use crate::data::InterpreterData;
use crate::node::{Input, Node, ROW_INDEX_COLUMN};
use crate::plan::{Plan, Rate};
use crate::planner::{RowWork, UniformBranches, reserve_plan};
use crate::prefetch::prefetch;
use crate::program::Program;
use crate::rows::{QUAD_LEN, Quad, QuadRows, Rows};
use crate::runner::{Runner, Scratch};
use crate::scalar_steps::{InputMask, OVERFLOW_BIT, ScalarStep, StepFilter, get_input_bit};
use crate::simd::{self, SimdLevel};

const MAX_PREFETCHED_QUADS: usize = 64;

/// Runs a [`Program`]. Call [`bind`](Self::bind) whenever uniforms or rows have changed, then create
/// a [`runner`](Self::runner) on each thread that has blocks to run.
///
/// Operations on uniforms, and on row fields that are equal in every row, run once in `bind`.
/// Operations on the other row fields run once for each row if that is cheaper than once for each
/// lane. If the condition of a select is the same in all lanes, the branch that is not taken is
/// skipped. These optimizations change no bit of the results, and allocate only until the buffers
/// have grown to fit.
//
// A game has hundreds of kernels, and each is out of the cache when it runs. So all data that a run
// reads is one pointer away from this struct, where `prefetch` can reach it.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Kernel {
    level: SimdLevel,
    is_evaluated: bool,
    is_planned: bool,
    /// Whether the last `bind` saw a changed input, which predicts that the next one will too.
    inputs_changed: bool,
    hoists_rows: bool,
    inputs: Box<[InputBinding]>,
    /// The value of each uniform node, indexed by node id.
    node_values: Box<[u32]>,
    scalar_steps: Arc<[ScalarStep]>,
    /// The number of leading `scalar_steps` that depend on no column.
    hoistable_step_count: u32,
    data: InterpreterData,
    branches: UniformBranches,
    row_work: RowWork,
    lane_plan: Plan,
    /// The outputs of `row_plan` for each row.
    row_results: Vec<Quad>,
    row_plan: Plan,
    program: Arc<Program>,
}

/// An input of the program, and its rate at the last `bind`.
#[derive(Clone, Copy, Debug)]
struct InputBinding {
    /// The index of the uniform, row field or column.
    index: u32,
    node: u32,
    /// [`Rate::Uniform`] for a uniform, [`Rate::Row`] for a row field and [`Rate::Lane`] for a column.
    max_rate: Rate,
    rate: Rate,
}

impl InputBinding {
    fn new(input: Input, node: u32) -> Self {
        let max_rate = match input {
            Input::Uniform(_) => Rate::Uniform,
            Input::Row(_) => Rate::Row,
            Input::Column(_) => Rate::Lane,
        };
        Self { index: input.index() as u32, node, max_rate, rate: max_rate }
    }

    #[inline]
    fn input(self) -> Input {
        match self.max_rate {
            Rate::Uniform => Input::Uniform(self.index as usize),
            Rate::Row => Input::Row(self.index as usize),
            _ => Input::Column(self.index as usize),
        }
    }
}

impl Kernel {
    /// Creates an unbound kernel for `program`.
    pub fn new(program: Arc<Program>) -> Self {
        let inputs = program.nodes.iter().zip(0..).filter_map(|(node, id)| match *node {
            Node::Input(_, input) => Some(InputBinding::new(input, id)),
            _ => None,
        });
        let get_initial_value =
            |node: &Node| if let Node::Constant(_, bits) = *node { bits } else { 0 };
        Self {
            level: SimdLevel::best(),
            is_evaluated: false,
            is_planned: false,
            inputs_changed: false,
            hoists_rows: false,
            inputs: inputs.collect(),
            node_values: program.nodes.iter().map(get_initial_value).collect(),
            scalar_steps: program.scalar_steps.clone(),
            hoistable_step_count: program.hoistable_step_count as u32,
            data: program.interpreter_data.clone(),
            branches: UniformBranches::default(),
            row_work: RowWork::default(),
            lane_plan: Plan::default(),
            row_results: Vec::new(),
            row_plan: Plan::default(),
            program,
        }
    }

    /// The program that the kernel runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Prefetches the memory that binding and running will read.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.inputs);
        prefetch(&self.node_values);
        if self.inputs_changed {
            prefetch(&self.scalar_steps[..self.hoistable_step_count as usize]);
            self.branches.prefetch();
        }
        prefetch(self.data.splines.words());
        self.lane_plan.prefetch();
        if self.hoists_rows {
            self.row_plan.prefetch();
            prefetch(&self.row_results[..self.row_results.len().min(MAX_PREFETCHED_QUADS)]);
        }
    }

    /// Prepares to run with `uniforms` and `rows`. `lane_count` estimates the total number of lanes
    /// that will run, and affects only the speed.
    ///
    /// # Panics
    /// If `uniforms` or `rows` is smaller than the program's [`interface`](Program::interface) requires.
    pub fn bind(
        &mut self,
        level: SimdLevel,
        uniforms: &[u32],
        rows: &mut Rows,
        lane_count: usize,
        scratch: &mut Scratch,
    ) {
        self.level = level;
        let step_count = self.hoistable_step_count as usize;
        let mut changed = self.update_node_values(step_count, |input| match input {
            Input::Uniform(index) => Ok(uniforms[index]),
            Input::Row(field) => rows.find_uniform_value(field).ok_or(Rate::Row),
            Input::Column(_) => Err(Rate::Lane),
        });
        self.inputs_changed = changed != 0;
        self.is_planned &= changed == 0 || self.branches.matches(&self.node_values);
        // A run takes at least the time of one chunk.
        let row_count = rows.slot_count().max(CHUNK_LEN);
        let should_hoist =
            |work: RowWork| work.is_cheaper_hoisted(row_count as u64, lane_count as u64);
        if !self.is_planned || should_hoist(self.row_work) != self.hoists_rows {
            self.reserve_plans();
            let planner = &mut scratch.planner;
            let rates = self.inputs.iter().map(|input| input.rate);
            self.row_work =
                planner.analyze(&self.program, rates, &self.node_values, &mut self.branches);
            self.hoists_rows = should_hoist(self.row_work);
            let row_plan = self.hoists_rows.then_some(&mut self.row_plan);
            planner.build_plans(&self.program, &mut self.lane_plan, row_plan);
            self.is_planned = true;
            changed = InputMask::MAX;
        }
        let branch_steps = &self.branches.steps;
        if changed != 0 && !branch_steps.is_empty() {
            let filter = StepFilter { changed, varying: 0 };
            simd::evaluate_steps(level, branch_steps, filter, &self.data, &mut self.node_values);
        }
        if self.hoists_rows {
            self.run_row_plan(rows, scratch);
        }
    }

    /// Reserves memory for any plan, and for the hoisted results of `row_count` rows whose fields all
    /// differ.
    pub fn reserve(&mut self, row_count: usize, scratch: &mut Scratch) {
        self.reserve_plans();
        self.is_planned = false;
        let rates = self.inputs.iter().map(|input| input.max_rate);
        let work =
            scratch.planner.analyze(&self.program, rates, &self.node_values, &mut self.branches);
        // Resolving a select can increase the number of hoisted results, hence the factor of 2.
        let max_quad_count = self.node_values.len().div_ceil(QUAD_LEN);
        let quads_per_row = (2 * work.result_quad_count as usize).min(max_quad_count);
        reserve_total(&mut self.row_results, row_count * quads_per_row);
    }

    fn reserve_plans(&mut self) {
        self.branches.reserve(&self.program);
        reserve_plan(&mut self.lane_plan, &self.program);
        if self.inputs.iter().any(|input| input.max_rate == Rate::Row) {
            reserve_plan(&mut self.row_plan, &self.program);
        }
    }

    /// Returns output 0 as a float, where `read_input` gives the bits of each input. Call
    /// [`bind`](Self::bind) again before running blocks.
    ///
    /// # Panics
    /// If the program has no outputs.
    pub fn evaluate(&mut self, read_input: impl Fn(Input) -> u32) -> f32 {
        self.update_node_values(self.scalar_steps.len(), |input| Ok(read_input(input)));
        self.is_planned = false;
        f32::from_bits(self.node_values[self.program.outputs[0]])
    }

    /// Creates a runner for blocks. `rows` must be unchanged since the last [`bind`](Self::bind).
    #[inline]
    pub fn runner<'a>(&'a self, rows: &'a Rows, scratch: &'a mut Scratch) -> Runner<'a> {
        let quads_per_row = self.row_work.result_quad_count as usize;
        let row_results = QuadRows { quads: &self.row_results, quads_per_row };
        let rows = if self.hoists_rows { row_results } else { rows.as_quads() };
        Runner::new(self.level, &self.lane_plan, &self.data, &self.node_values, rows, scratch)
    }

    /// Reruns those of the first `step_count` scalar steps whose inputs have changed, and returns the
    /// changed inputs. `read_input` returns the bits of a uniform input, or the rate of a varying one.
    #[inline]
    fn update_node_values(
        &mut self,
        step_count: usize,
        mut read_input: impl FnMut(Input) -> Result<u32, Rate>,
    ) -> InputMask {
        let was_evaluated = std::mem::replace(&mut self.is_evaluated, true);
        let mut changed = if was_evaluated { 0 } else { InputMask::MAX };
        let mut varying = 0;
        for (input_index, binding) in self.inputs.iter_mut().enumerate() {
            let value = read_input(binding.input());
            let rate = value.err().unwrap_or(Rate::Uniform);
            let node_value = &mut self.node_values[binding.node as usize];
            let is_same_rate = std::mem::replace(&mut binding.rate, rate) == rate;
            self.is_planned &= is_same_rate;
            match value {
                Ok(bits) if std::mem::replace(node_value, bits) == bits && is_same_rate => {}
                Ok(_) => changed |= get_input_bit(input_index),
                Err(_) => varying |= get_input_bit(input_index) & !OVERFLOW_BIT,
            }
        }
        if changed != 0 {
            let steps = &self.scalar_steps[..step_count];
            let filter = StepFilter { changed, varying };
            simd::evaluate_steps(self.level, steps, filter, &self.data, &mut self.node_values);
        }
        changed
    }

    /// Runs `row_plan` with one lane for each row, and stores the outputs in `row_results`.
    fn run_row_plan(&mut self, rows: &Rows, scratch: &mut Scratch) {
        let quads_per_row = self.row_work.result_quad_count as usize;
        self.row_results.resize(rows.slot_count() * quads_per_row, [0; QUAD_LEN]);
        let mut block = std::mem::take(&mut scratch.row_index_block);
        let rows = rows.as_quads();
        let mut runner =
            Runner::new(self.level, &self.row_plan, &self.data, &self.node_values, rows, scratch);
        for (block_index, results) in self.row_results.chunks_mut(BLOCK * quads_per_row).enumerate()
        {
            let lane_count = results.len() / quads_per_row;
            let first_row = (block_index * BLOCK) as u32;
            for (lane, row) in block[ROW_INDEX_COLUMN].0[..lane_count].iter_mut().zip(first_row..) {
                *lane = row;
            }
            runner.run(&mut block, lane_count).write_rows(results, quads_per_row);
        }
        scratch.row_index_block = block;
    }
}
