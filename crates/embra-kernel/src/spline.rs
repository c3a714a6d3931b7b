//! Piecewise polynomials.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::interval::Interval;

/// The number of coefficients in a piece: enough for the integral of a cubic.
pub(crate) const COEFFICIENT_COUNT: usize = 5;

/// The number of coefficients that a linear piece uses.
pub(crate) const LINEAR_COEFFICIENT_COUNT: usize = 2;

/// The polynomial on one interval of a [`Spline`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// The `x` at which the interval starts. The interval ends at the next piece's `start`.
    pub start: f32,
    /// The coefficients of the powers of `x - start`, lowest power first. The value at `start` is
    /// exactly `coefficients[0]`.
    pub coefficients: [f32; COEFFICIENT_COUNT],
}

/// A piecewise polynomial. Below the first piece's `start`, the value is constant.
#[derive(Clone, Debug)]
pub struct Spline {
    knots: Vec<f32>,
    /// For each power, the coefficient of every piece.
    pub(crate) coefficients: [Vec<f32>; COEFFICIENT_COUNT],
    pub(crate) is_linear: bool,
}

impl PartialEq for Spline {
    fn eq(&self, other: &Self) -> bool {
        self.pieces().eq(other.pieces())
    }
}

impl Serialize for Spline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.pieces())
    }
}

impl<'de> Deserialize<'de> for Spline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(|pieces| Self::new(&pieces))
    }
}

impl Spline {
    /// Joins `pieces`, which must be sorted by `start`. If `pieces` is empty, the spline is zero.
    pub fn new(pieces: &[Piece]) -> Self {
        let zero = [Piece { start: 0.0, coefficients: [0.0; COEFFICIENT_COUNT] }];
        let pieces = if pieces.is_empty() { &zero } else { pieces };
        let is_linear = |piece: &Piece| {
            piece.coefficients[LINEAR_COEFFICIENT_COUNT..].iter().all(|&value| value == 0.0)
        };
        Self {
            knots: pieces.iter().map(|piece| piece.start).collect(),
            coefficients: std::array::from_fn(|power| {
                pieces.iter().map(|piece| piece.coefficients[power]).collect()
            }),
            is_linear: pieces.iter().all(is_linear),
        }
    }

    /// The integral from 0 to `x`, for `x >= 0`.
    ///
    /// # Panics
    /// If a piece has a degree above 3 or a negative `start`.
    pub fn integral(&self) -> Self {
        let first_knot = self.knots[0];
        assert!(first_knot >= 0.0, "the first knot must be >= 0 to integrate, got {first_knot}");
        let constant_prefix =
            Piece { start: 0.0, coefficients: [0.0, self.first_value(), 0.0, 0.0, 0.0] };
        let mut pieces = Vec::from_iter((first_knot > 0.0).then_some(constant_prefix));
        for Piece { start, coefficients: [a, b, c, d, e] } in self.pieces() {
            assert!(e == 0.0, "the quartic coefficient must be 0 to integrate, got {e}");
            let area = pieces.last().map_or(0.0, |previous| {
                let width = start - previous.start;
                previous.coefficients.iter().rev().fold(0.0, |sum, term| sum * width + term)
            });
            pieces.push(Piece { start, coefficients: [area, a, b / 2.0, c / 3.0, d / 4.0] });
        }
        Self::new(&pieces)
    }

    /// Bounds on the spline's value over all `x`.
    pub fn bounds(&self) -> Interval {
        let mut bounds = Interval::point(self.first_value());
        for (index, Piece { start, coefficients: [a, b, c, d, e] }) in self.pieces().enumerate() {
            let width = match self.knots.get(index + 1) {
                Some(end) => end - start,
                None if [b, c, d, e] == [0.0; 4] => 0.0,
                None => return Interval::ALL,
            };
            // A polynomial lies within the convex hull of its Bézier control points.
            let [b, c, d, e] = [b, c * width, d * width * width, e * width * width * width]
                .map(|term| term * width);
            let control_offsets =
                [0.0, b / 4.0, b / 2.0 + c / 6.0, b * 0.75 + c / 2.0 + d / 4.0, b + c + d + e];
            for offset in control_offsets {
                bounds = bounds.union(Interval::point(a + offset));
            }
        }
        bounds
    }

    /// The `start` of each piece.
    pub(crate) fn knots(&self) -> &[f32] {
        &self.knots
    }

    /// Whether the spline is linear and has at most four pieces, as most gradients do.
    pub(crate) fn is_short(&self) -> bool {
        self.is_linear && self.knots.len() <= 4
    }

    pub(crate) fn as_constant(&self) -> Option<f32> {
        let value = self.first_value();
        self.pieces()
            .all(|piece| piece.coefficients == [value, 0.0, 0.0, 0.0, 0.0])
            .then_some(value)
    }

    /// The value at the first knot.
    fn first_value(&self) -> f32 {
        self.coefficients[0][0]
    }

    fn pieces(&self) -> impl Iterator<Item = Piece> {
        (0..self.knots.len()).map(|index| Piece {
            start: self.knots[index],
            coefficients: std::array::from_fn(|power| self.coefficients[power][index]),
        })
    }
}
