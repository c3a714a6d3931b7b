//! Simulates effects, and generates renderer-independent draw data.
//!
//! A [`Simulation`] holds every instance of one effect. The instances share one pool for each emitter, so a
//! thousand small instances cost about as much as one large one.
//!
//! ```
//! use embra_effect::{Description, Emitter};
//! use embra_sim::{Pose, Simulation};
//!
//! let sparks = Description::new().emitter(Emitter::new().burst(0.0, 20).speed(2.0..4.0));
//! let mut simulation = Simulation::new(sparks.compile()?);
//! for seed in 0..100 {
//!     simulation.play(Pose::at([seed as f32, 0.0, 0.0]), seed)?;
//! }
//! simulation.step(1.0 / 60.0)?;
//! assert_eq!(simulation.batches().map(|batch| batch.sprites.len()).collect::<Vec<_>>(), [2000]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod batch_iterator;
mod batch_store;
mod bounds;
mod capacity;
mod control;
mod draw;
mod emitter;
mod error;
mod event_record;
mod events;
mod force_fields;
pub mod gpu;
mod inspection;
mod instances;
#[cfg(feature = "threads")]
mod jobs;
mod layer_splitter;
mod manual_triggers;
mod options;
mod pool;
mod pose;
mod rays;
mod schedule;
mod simulation;
mod skin;
mod spawn_batch;
mod spawn_inputs;
pub mod stateless;
mod step;
mod step_context;
mod step_progress;
mod strips;
mod tracking;
mod transfer;
mod workspace;

pub use batch::Batch;
pub use batch_store::BatchStore;
pub use bounds::Bounds;
pub use draw::{EmitterOrigin, Extra, Form, Light, Link, Sprite};
pub use embra_kernel::SimdLevel;
pub use emitter::{EmitterStats, PARALLEL_WORK_THRESHOLD};
pub use error::Error;
pub use events::ParticleEvent;
pub use force_fields::ForceField;
pub use inspection::InstanceExtent;
pub use instances::Instance;
#[cfg(feature = "threads")]
pub use jobs::{JobSystem, Scheduler, set_job_system};
pub use layer_splitter::LayerSplitter;
pub use manual_triggers::find_manual_emitters;
pub use options::Options;
pub use pose::Pose;
pub use rays::{Ray, RayHit};
pub use schedule::compute_max_effect_lifetime;
pub use simulation::Simulation;
pub use skin::{Joint, Skin, SkinVertex};
pub use spawn_batch::SpawnRatio;
