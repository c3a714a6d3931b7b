//! The code that is compiled once for each SIMD level.
//!
//! Results must not depend on the level. So this module uses no fused multiply-add, no approximate
//! instruction, and no instruction whose handling of NaN or signed zero differs between processors.

mod chain;
mod compact;
mod execute;
mod level;
mod math;
mod memory;
mod noise;
mod records;
mod search;
mod spline;
mod store_mode;
mod target;
mod transpose;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use compact::find_false_lanes;
pub(crate) use execute::{broadcast_uniforms, evaluate, evaluate_steps, execute_steps};
pub use level::SimdLevel;
pub use math::hash;
pub(crate) use memory::{Bank, BlockMemory, Operand};
pub use noise::NOISE_PERIOD;
pub(crate) use noise::{MAX_NOISE_SLOPE, derive_noise_keys};
pub use records::Extent;
pub(crate) use records::write_records;
pub use store_mode::StoreMode;
pub(crate) use transpose::{gather_rows, write_quads};
