use embra_asset::{Diagnostic, limits};

/// Why a call was rejected. A rejected call changes no state.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The instance has ended.
    #[error("the instance has ended")]
    Stale,
    /// A duration, factor or color channel is negative or not finite.
    #[error("{name} must be finite and not negative, but is {value}")]
    InvalidNumber {
        /// The name of the argument.
        name: &'static str,
        /// The rejected value.
        value: f32,
    },
    /// A component of a pose's position is not finite or exceeds [`limits::NUMBER`].
    #[error("the pose's `position` must be finite and within ±{:e}", limits::NUMBER)]
    InvalidPosition,
    /// A pose's rotation cannot be normalized.
    #[error("the pose's `rotation` must be finite and have a nonzero length")]
    InvalidRotation,
    /// A component of a pose's scale is not finite or exceeds [`limits::NUMBER`].
    #[error("the pose's `scale` must be finite and within ±{:e}", limits::NUMBER)]
    InvalidScale,
    /// A value of a [`ForceField`](crate::ForceField) is not finite or exceeds [`limits::NUMBER`].
    #[error("`ForceField::{field}` must be finite and within ±{:e}", limits::NUMBER)]
    InvalidForceField {
        /// The name of the struct field.
        field: &'static str,
    },
    /// A skin's triangle refers to a vertex that does not exist.
    #[error("a skin's triangle has vertex index {index}, but the vertex count is {vertex_count}")]
    VertexIndexOutOfRange {
        /// The rejected index.
        index: u32,
        /// The number of vertices.
        vertex_count: usize,
    },
    /// The parent of a skin's joint does not exist.
    #[error("a skin's joint has parent index {index}, but the joint count is {joint_count}")]
    JointIndexOutOfRange {
        /// The rejected index.
        index: u16,
        /// The number of joints.
        joint_count: usize,
    },
    /// A skin has more than `u16::MAX` joints.
    #[error("a skin can have at most {} joints, but has {joint_count}", u16::MAX)]
    TooManyJoints {
        /// The number of joints.
        joint_count: usize,
    },
    /// A position, normal or weight of a skin is not finite.
    #[error("a skin's positions, normals and weights must be finite")]
    NonFiniteSkin,
    /// Fewer bone matrices were supplied than the skin uses.
    #[error("the skin uses {required_count} bones, but `bones` has {actual_count} matrices")]
    MissingBones {
        /// The number of bones that the skin uses.
        required_count: usize,
        /// The number of matrices supplied.
        actual_count: usize,
    },
    /// A bone matrix is not finite.
    #[error("the skin's matrix `bones[{index}]` must be finite")]
    NonFiniteBone {
        /// The index of the first such matrix.
        index: usize,
    },
    /// A parameter or emitter name is unknown, or a value has the wrong type for its parameter.
    #[error(transparent)]
    Param(Box<Diagnostic>),
}

impl Error {
    /// Returns `value` clamped to [`limits::NUMBER`], or an [`InvalidNumber`](Self::InvalidNumber)
    /// error for the argument `name` if `value` is negative or not finite.
    #[inline]
    pub fn check_non_negative(name: &'static str, value: f32) -> Result<f32, Self> {
        match value.is_finite() && value >= 0.0 {
            true => Ok(value.min(limits::NUMBER)),
            false => Err(Self::InvalidNumber { name, value }),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Param(Box::new(diagnostic))
    }
}
