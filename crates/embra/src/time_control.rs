//! The pause and time scale of an owner or a scope.

/// Applies to every instance of the owner or scope that is not [unscaled](crate::Rules::unscaled).
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TimeControl {
    pub(crate) is_paused: bool,
    pub(crate) scale: f32,
}

impl TimeControl {
    pub(crate) const DEFAULT: Self = Self { is_paused: false, scale: 1.0 };

    #[inline]
    pub(crate) fn combine(self, other: Self) -> Self {
        Self { is_paused: self.is_paused || other.is_paused, scale: self.scale * other.scale }
    }
}
