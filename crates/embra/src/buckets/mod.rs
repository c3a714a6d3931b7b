//! Simulation buckets. A bucket is one simulation, shared by the instances of an effect that have equal
//! update and draw state.
//!
//! A shared particle pool cannot skip one instance cheaply. An instance that is paused, hidden, culled
//! or updated less often therefore moves, with its particles, to another bucket of its effect.

mod bucket;
mod culling;
#[cfg(feature = "threads")]
mod parallel;
mod set;

pub(crate) use bucket::{LayerScratch, SimulationBucket, StepContext};
pub(crate) use set::{BucketMove, BucketSet};
