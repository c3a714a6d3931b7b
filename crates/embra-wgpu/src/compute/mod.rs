//! Simulates particles with compute shaders.

mod allocator;
mod backend;
mod bind_groups;
mod buffers;
mod child_bounds;
mod command_list;
mod commands;
mod context;
mod depth_sort;
mod drawable;
mod kernels;
mod layout;
mod migration;
mod origin_shift;
mod params;
mod plan;
mod plan_cache;
mod pool;
mod pool_set;
mod radix_sort;
mod read_back;
mod readback_layout;
mod readback_queue;
mod recorder;
mod ribbons;
mod simulation_pools;
mod source;
mod step;
mod step_dispatches;
mod step_readback;
mod timer;

pub use backend::Compute;
pub(crate) use depth_sort::{DepthSorter, SortBuffers};
pub(crate) use drawable::DrawablePool;
pub use read_back::ReadBack;
pub use recorder::ComputeStats;
