//! Curves and gradients that a renderer reads as short tables.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// The number of samples in a [`Ramp`].
pub const RAMP_POINTS: usize = 64;

/// A curve or gradient, sampled at evenly spaced points from 0 to 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<T>", into = "Vec<T>")]
pub struct Ramp<T: Clone>(Box<[T; RAMP_POINTS]>);

impl<T: Clone> Deref for Ramp<T> {
    type Target = [T; RAMP_POINTS];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Clone> From<[T; RAMP_POINTS]> for Ramp<T> {
    fn from(samples: [T; RAMP_POINTS]) -> Self {
        Self(samples.into())
    }
}

impl<T: Clone> From<Ramp<T>> for Vec<T> {
    fn from(ramp: Ramp<T>) -> Self {
        ramp.to_vec()
    }
}

impl<T: Clone> TryFrom<Vec<T>> for Ramp<T> {
    type Error = String;

    fn try_from(samples: Vec<T>) -> Result<Self, String> {
        samples.try_into().map(Self).map_err(|samples: Vec<T>| {
            format!("a ramp must have {RAMP_POINTS} samples, got {}", samples.len())
        })
    }
}
