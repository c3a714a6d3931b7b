//! A program's splines, packed into one allocation for the interpreter.

use std::sync::Arc;

use crate::spline::{COEFFICIENT_COUNT, Spline};

/// Trailing words, so that two of the widest vectors can be loaded from the start of any row.
const PADDING_LEN: usize = 32;
/// A row, and the unrelated values that follow it.
pub(crate) type PaddedRow = [f32; PADDING_LEN];
/// Shorter rows are padded to this length.
pub(crate) const MIN_ROW_LEN: usize = 4;

// Word offsets within one packed spline.
const PIECE_COUNT_OFFSET: usize = 0;
const IS_LINEAR_OFFSET: usize = 1;
const ROWS_OFFSET: usize = 2;

/// The offset of each spline, followed by the splines. A spline is its piece count, its linearity
/// flag, a row of knots, and a row of coefficients for each power.
#[derive(Clone, Debug)]
pub(crate) struct PackedSplines {
    words: Arc<[u32]>,
}

impl PackedSplines {
    pub(crate) fn new<'a>(splines: impl ExactSizeIterator<Item = &'a Spline>) -> Self {
        let mut words = vec![0; splines.len()];
        for (index, spline) in splines.enumerate() {
            words[index] = words.len() as u32;
            let piece_count = spline.knots().len();
            words.extend([piece_count as u32, spline.is_linear.into()]);
            let coefficient_rows = spline.coefficients.iter().map(Vec::as_slice);
            for row in std::iter::once(spline.knots()).chain(coefficient_rows) {
                // `x >= NaN` is false, so a knot search never selects the padding.
                let padded = row.iter().copied().chain([f32::NAN; MIN_ROW_LEN]);
                words.extend(padded.take(piece_count.max(MIN_ROW_LEN)).map(f32::to_bits));
            }
        }
        words.extend([0; PADDING_LEN]);
        Self { words: words.into() }
    }

    /// The words without the trailing padding.
    #[inline]
    pub(crate) fn words(&self) -> &[u32] {
        &self.words[..self.words.len() - PADDING_LEN]
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> PackedSpline<'_> {
        let words = &self.words[self.words[index as usize] as usize..];
        PackedSpline {
            piece_count: words[PIECE_COUNT_OFFSET] as usize,
            is_linear: words[IS_LINEAR_OFFSET] != 0,
            rows: bytemuck::cast_slice(&words[ROWS_OFFSET..]),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PackedSpline<'a> {
    pub(crate) piece_count: usize,
    pub(crate) is_linear: bool,
    rows: &'a [f32],
}

impl<'a> PackedSpline<'a> {
    /// The knots. The slice continues with unrelated values, so that vector loads stay in bounds.
    #[inline(always)]
    pub(crate) fn knots(self) -> &'a [f32] {
        self.rows
    }

    /// Each piece's coefficient of `power`. The slice continues as that of [`knots`](Self::knots) does.
    #[inline(always)]
    pub(crate) fn coefficients(self, power: usize) -> &'a [f32] {
        debug_assert!(power < COEFFICIENT_COUNT);
        &self.rows[(power + 1) * self.piece_count.max(MIN_ROW_LEN)..]
    }
}
