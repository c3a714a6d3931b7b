//! Tracing: values that record the operations applied to them.

mod scalar;
mod tracer;
mod vector;

pub use scalar::{Bool, Float, IntoFloat, Uint};
pub use tracer::{DependencyInfo, Traced, Tracer};
pub use vector::{Quat, Vec3};
