//! The operations of the IR.

use serde::{Deserialize, Serialize};

/// The type of a value. Every type has 32 bits, and a true `Bool` has all bits set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Type {
    Float,
    Uint,
    Bool,
}

/// [`Op::Random`] generates an integer below this value.
pub(crate) const RANDOM_RANGE: f32 = 16_777_216.0;

/// The operand and result types of an operation.
#[derive(Clone, Copy)]
pub(crate) struct Signature {
    pub(crate) operands: &'static [Type],
    pub(crate) result: Type,
}

/// An operation on up to three operands `a`, `b` and `c`. The traced types' methods document each
/// operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Op {
    Copy(Type),
    Add,
    Sub,
    Mul,
    Div,
    /// `a * b + c`, rounded twice, since not every processor has a fused multiply-add.
    MulAdd,
    Min,
    Max,
    Abs,
    Sqrt,
    Floor,
    Sin,
    Cos,
    Exp,
    Ln,
    Atan2,
    MeanDecay,
    MeanDecayIntegral,
    Less,
    LessOrEqual,
    Equal,
    SumIsFinite,
    And,
    Or,
    Not,
    Select,
    Hash,
    /// `random(a, salt) * b + c`.
    Random {
        salt: u32,
    },
    /// The value of `spline` at `a`, times `b`.
    Sample {
        spline: u32,
    },
    /// The `field` of the record of `table` at index `a`.
    LookUp {
        table: u32,
        field: u32,
    },
    /// Value noise at the point `(a, b, c)`.
    Noise {
        salt: u32,
    },
    /// The derivative of value noise along `axis`. The operands are the point's components, starting
    /// with that of `axis`.
    NoiseSlope {
        salt: u32,
        axis: u8,
    },
    PackHalves,
    /// The values at `a` of two splines with the same knots, times `b` and `c`, as half floats.
    PackSamples {
        splines: [u32; 2],
    },
    /// A copy of a condition that is false in most lanes, which makes it a [guard](crate::guards).
    Unlikely,
}

impl Op {
    pub(crate) fn signature(self) -> Signature {
        use Type::{Bool, Float, Uint};
        let (operands, result): (&[Type], Type) = match self {
            Op::Copy(Float) => (&[Float], Float),
            Op::Copy(Uint) => (&[Uint], Uint),
            Op::Copy(Bool) | Op::Not | Op::Unlikely => (&[Bool], Bool),
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Min | Op::Max | Op::Atan2 => {
                (&[Float, Float], Float)
            }
            Op::MulAdd | Op::Noise { .. } | Op::NoiseSlope { .. } => {
                (&[Float, Float, Float], Float)
            }
            Op::Abs | Op::Sqrt | Op::Floor | Op::Sin | Op::Cos | Op::Exp | Op::Ln => {
                (&[Float], Float)
            }
            Op::MeanDecay | Op::MeanDecayIntegral | Op::LookUp { .. } => (&[Float], Float),
            Op::Less | Op::LessOrEqual | Op::Equal => (&[Float, Float], Bool),
            Op::SumIsFinite => (&[Float, Float, Float], Bool),
            Op::And | Op::Or => (&[Bool, Bool], Bool),
            Op::Select => (&[Bool, Float, Float], Float),
            Op::Hash => (&[Uint], Uint),
            Op::Random { .. } => (&[Uint, Float, Float], Float),
            Op::Sample { .. } => (&[Float, Float], Float),
            Op::PackSamples { .. } => (&[Float, Float, Float], Uint),
            Op::PackHalves => (&[Float, Float], Uint),
        };
        Signature { operands, result }
    }

    pub(crate) fn arity(self) -> usize {
        self.signature().operands.len()
    }

    /// The indices of the splines that the operation samples.
    pub(crate) fn spline_indices_mut(&mut self) -> &mut [u32] {
        match self {
            Op::Sample { spline } => std::slice::from_mut(spline),
            Op::PackSamples { splines } => splines,
            _ => &mut [],
        }
    }

    pub(crate) fn is_commutative(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Equal)
    }

    /// The estimated cost for one lane, where an addition costs 1.
    pub(crate) fn cost(self) -> u32 {
        match self {
            Op::Hash | Op::Random { .. } | Op::PackHalves => 2,
            Op::Div | Op::Sqrt | Op::Sample { .. } => 3,
            Op::PackSamples { .. } => 6,
            Op::Sin | Op::Cos | Op::Exp | Op::Ln => 6,
            Op::Atan2 | Op::MeanDecay | Op::MeanDecayIntegral | Op::LookUp { .. } => 12,
            Op::Noise { .. } | Op::NoiseSlope { .. } => 24,
            _ => 1,
        }
    }
}
