//! Visual effects for games. Gameplay code specifies what to play, where and for how long, and
//! [`Effects`] handles loading, pooling, attachment, culling and cleanup.
//!
//! ```
//! use embra::{Effects, Memory};
//!
//! # let files = Memory::new();
//! # let hit = "bursts = [{ count = 40 }]";
//! # let shield = "looping = true\nrate = '60 * power'";
//! # files.insert("effects/hit.fx.toml", format!("version = 1\n[[emitter]]\n{hit}"))?;
//! # files.insert("shield.fx.toml", format!("version = 1\nparams.power = 1\n[[emitter]]\n{shield}"))?;
//! let mut fx = Effects::with_source(files);
//! let hit = fx.load("effects/hit.fx.toml")?;
//! let shield = fx.load("shield.fx.toml")?;
//! fx.play(hit).at([4.0, 0.0, 1.0]).start();
//!
//! let hero = fx.add_owner_at([0.0, 0.0, 0.0]);
//! fx.set_socket(hero, "chest", [0.0, 1.4, 0.0]);
//! let skill = fx.begin_scope();
//! let aura = fx.play(shield).on(hero, "chest").during(skill).fade_out(0.3).start();
//! fx.set(aura, "power", 2.0);
//!
//! fx.update(1.0 / 60.0, &[]);
//! assert_eq!(fx.batches().map(|batch| batch.sprites.len()).sum::<usize>(), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | Feature | Enables |
//! |---|---|
//! | `compiler` | Effect files, cue files and built-in effects. Without it, the host supplies compiled data. |
//! | `fs` | Reading files from a directory. |
//! | `threads` | Loading on a background thread, and stepping large scenes on rayon's thread pool. |
//!
//! All three are enabled by default.

mod bucket_key;
mod buckets;
mod budgets;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(all(test, feature = "compiler"))]
mod complexity_tests;
pub mod cues;
mod effects;
mod error;
mod event;
mod event_history;
mod event_queue;
mod frame;
mod gpu_backend;
mod handle_table;
mod handles;
mod ids;
mod instance;
mod lights;
mod loaded_effect;
mod names;
mod owners;
mod pack;
mod peak_tracker;
mod property;
mod registry;
mod replay;
mod replication;
mod resource_loader;
mod rules;
mod scopes;
mod settings;
mod skills;
mod stateless_policy;
mod status;
mod table_usage;
mod tags;
mod time_control;
mod timestep;
mod update_groups;
mod vec_pool;
mod visit_count;
mod warnings;

#[cfg(feature = "compiler")]
pub use compiler::{CookedPack, Cooker, PendingEffect, Recording, bake_paths};
pub use effects::{EffectStats, Effects, Play, PoolStats, Snapshot, Stats, Tagged};
pub use embra_asset as asset;
pub use embra_asset::pack::PackError;
pub use embra_asset::signal::{self, Signal};
#[cfg(feature = "fs")]
pub use embra_asset::source::Directory;
pub use embra_asset::source::{Memory, Source};
pub use embra_asset::{
    AssetPath, Axis, Backend, Color, Cull, Effect, Lod, Material, ParamValue, Priority, Quality,
    StatelessBlocker,
};
#[cfg(feature = "compiler")]
pub use embra_effect as effect;
pub use embra_render::{Camera, Draw, DrawOrder, Phase};
pub use embra_sim::gpu::{BackendAssignment, CpuFallbackReason, Device, LoadBudget};
pub use embra_sim::{
    Batch, Bounds, Extra, ForceField, Form, Joint, Light, Link, ParticleEvent, Pose, Ray, RayHit,
    SimdLevel, Skin, SkinVertex, Sprite,
};
#[cfg(feature = "threads")]
pub use embra_sim::{JobSystem, set_job_system};
pub use error::{Error, Outcome, StaleHandle};
pub use event::{EndReason, Event, ProjectileEvent, SignalEvent};
pub use glam;
pub use handles::{FieldId, Handle, Owner, Scope};
pub use ids::EffectId;
pub use pack::Pack;
pub use property::Property;
pub use registry::{EffectRef, Request};
pub use replay::{Replay, ReplayBuffer};
pub use replication::{Anchor, PlayRecord, PlayState, SocketRecord, StopRecord, TweenRecord};
pub use resource_loader::ResourceLoader;
pub use rules::{Attach, Facing, Follow, LateLoadPolicy, OwnerPolicy, Release, Rules};
pub use settings::{Budget, Settings};
pub use status::InstanceStatus;

/// Runs the examples in the manual. Each page is one item, so that a failure names its page and line.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/events.md")]
    struct Events;
    #[doc = include_str!("../../../docs/library.md")]
    struct Library;
    #[doc = include_str!("../../../docs/networking.md")]
    struct Networking;
    #[doc = include_str!("../../../docs/playing.md")]
    struct Playing;
    #[doc = include_str!("../../../docs/recipes.md")]
    struct Recipes;
    #[doc = include_str!("../../../docs/scalability.md")]
    struct Scalability;
    #[doc = include_str!("../../../docs/shipping.md")]
    struct Shipping;
    #[doc = include_str!("../../../docs/skills.md")]
    struct Skills;
    #[doc = include_str!("../../../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../../../docs/world.md")]
    struct World;
}
