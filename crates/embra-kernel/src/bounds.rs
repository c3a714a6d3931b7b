//! Interval analysis: bounds on the values of a program's nodes, without running the program.

use crate::data::ProgramData;
use crate::interval::Interval;
use crate::node::{Input, Node};
use crate::op::{Op, RANDOM_RANGE, Type};
use crate::simd::{self, MAX_NOISE_SLOPE, SimdLevel};

/// Appends an interval to `bounds` for each of the `nodes` from index `bounds.len()` on.
pub(crate) fn extend_bounds(
    bounds: &mut Vec<Interval>,
    nodes: &[Node],
    data: &ProgramData,
    input_bounds: impl Fn(Input) -> Interval,
) {
    for node in &nodes[bounds.len()..] {
        let interval = match *node {
            Node::Constant(Type::Float, bits) => Interval::point(f32::from_bits(bits)),
            Node::Input(Type::Float, input) => input_bounds(input),
            Node::Op(Op::Mul, [a, b, _]) if a == b => square(bounds[a]),
            Node::Op(Op::MulAdd, [a, b, c]) if a == b => square(bounds[a]).add(bounds[c]),
            Node::Op(op, operands) => bound_operation(op, operands.map(|id| bounds[id]), data),
            _ => Interval::ALL,
        };
        bounds.push(if interval.min <= interval.max { interval } else { Interval::ALL });
    }
}

fn square(interval: Interval) -> Interval {
    interval.abs().mul(interval.abs())
}

/// Bounds the result of `op`, given bounds on its operands.
fn bound_operation(op: Op, [a, b, c]: [Interval; 3], data: &ProgramData) -> Interval {
    let evaluate_at = |x: f32| {
        let bits = simd::evaluate(SimdLevel::best(), op, data, [x.to_bits(); 3]);
        Interval::point(f32::from_bits(bits))
    };
    match op {
        Op::Copy(_) => a,
        Op::Add => a.add(b),
        Op::Sub => a.add(Interval::new(-b.max, -b.min)),
        Op::Mul => a.mul(b),
        Op::MulAdd => a.mul(b).add(c),
        Op::Div if b.min > 0.0 || b.max < 0.0 => a.mul(Interval::new(1.0 / b.max, 1.0 / b.min)),
        Op::Min => Interval::new(a.min.min(b.min), a.max.min(b.max)),
        Op::Max => Interval::new(a.min.max(b.min), a.max.max(b.max)),
        Op::Abs => a.abs(),
        // These functions are monotonic.
        Op::Sqrt | Op::Floor | Op::Exp | Op::Ln | Op::MeanDecay | Op::MeanDecayIntegral => {
            evaluate_at(a.min).union(evaluate_at(a.max))
        }
        Op::Sin | Op::Cos if a.min == a.max => evaluate_at(a.min),
        Op::Sin | Op::Cos | Op::Noise { .. } => Interval::new(-1.0, 1.0),
        Op::NoiseSlope { .. } => Interval::new(-MAX_NOISE_SLOPE, MAX_NOISE_SLOPE),
        Op::Atan2 => Interval::new(-std::f32::consts::PI, std::f32::consts::PI),
        Op::LookUp { table, field } => data.tables[table as usize].field_bounds(field as usize),
        Op::Select => b.union(c),
        Op::Random { .. } => Interval::new(0.0, RANDOM_RANGE).mul(b).add(c),
        Op::Sample { spline } => data.splines[spline as usize].bounds().mul(b),
        _ => Interval::ALL,
    }
}
