//! Manager settings and budgets.

use embra_asset::{Backend, Lod, Quality};
use embra_sim::SimdLevel;

/// Limits on a set of instances. At a limit, instances are evicted or throttled in this order: the
/// lowest priority, then those that are stopping, then those that are not drawn, then the farthest,
/// then the oldest. Critical instances count toward a limit, but are never evicted or throttled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// The maximum number of running instances. Excess instances end.
    pub instances: Option<u32>,
    /// The maximum number of live particles. Excess spawns are dropped, and instances of a lower
    /// priority end to free capacity.
    pub particles: Option<u32>,
    /// The maximum number of particles spawned per frame. Excess spawns are dropped.
    pub births: Option<u32>,
}

impl Budget {
    /// No limits.
    pub const NONE: Self = Self { instances: None, particles: None, births: None };
}

/// The settings of a manager. The defaults reduce no spawn rate and set no limit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Selects each emitter's `quality` factor. Defaults to `High`.
    pub quality: Quality,
    /// The budget of all instances together.
    pub budget: Budget,
    /// The default levels of detail (LODs), nearest first, for effects that define none.
    pub default_lods: Vec<Lod>,
    /// The LOD distance scale, which multiplies the distance of every level. Below 1, detail drops
    /// closer to the camera.
    pub detail: f32,
    /// The default cull distance, for effects that define none.
    pub cull_distance: Option<f32>,
    /// The unload timeout in seconds. Storage that is unused for this long is freed, and so is an
    /// effect that only a play call has loaded. Defaults to 60.
    pub keep_unused: f32,
    /// Enables hot reload, which polls loaded files four times per second. Defaults to true.
    pub reload: bool,
    /// Whether files load on a background thread, and large scenes are stepped on the current rayon pool
    /// or on the host's job system. If false, the manager starts no thread: loads and the polling for
    /// [`reload`](Self::reload) run inside updates. Defaults to true.
    pub threads: bool,
    /// `Cpu` runs every emitter on the CPU. `Gpu` applies to emitters whose backend is `auto`.
    /// Defaults to `Auto`.
    pub backend: Backend,
    /// The SIMD instruction set. Defaults to the widest available.
    pub simd: SimdLevel,
    /// Whether [`pool_stats`](crate::Effects::pool_stats) includes each emitter's CPU time. Defaults
    /// to false. Ignored on `wasm32-unknown-unknown`, which has no clock.
    pub measures_cpu_time: bool,
    /// The base seed for instances that have no explicit seed.
    pub seed: u32,
    /// The maximum number of particle lights per frame. Defaults to 16.
    pub max_lights: usize,
    /// A fixed timestep in seconds. If set, the simulation advances only in steps of this length, and
    /// draw data is interpolated between steps. Defaults to `None`.
    pub fixed_step: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            quality: Quality::High,
            budget: Budget::NONE,
            default_lods: Vec::new(),
            detail: 1.0,
            cull_distance: None,
            keep_unused: 60.0,
            reload: true,
            threads: true,
            backend: Backend::Auto,
            simd: SimdLevel::best(),
            measures_cpu_time: false,
            seed: 0,
            max_lights: 16,
            fixed_step: None,
        }
    }
}

fn create_lod(distance: f32, rate: f32, update_every: i64) -> Lod {
    Lod::new().distance(distance).rate(rate).update_every(update_every)
}

impl Settings {
    /// Returns a preset for phones: medium quality, 20,000 particles, and LODs from 15 m.
    pub fn mobile() -> Self {
        Self {
            quality: Quality::Medium,
            budget: Budget { instances: Some(500), particles: Some(20_000), births: Some(4_000) },
            default_lods: vec![
                create_lod(15.0, 0.6, 1),
                create_lod(35.0, 0.3, 2),
                create_lod(70.0, 0.15, 4),
            ],
            cull_distance: Some(150.0),
            keep_unused: 30.0,
            ..Self::default()
        }
    }

    /// Returns a preset for desktops and consoles: 500,000 particles, and LODs from 50 m.
    pub fn desktop() -> Self {
        Self {
            budget: Budget {
                instances: Some(10_000),
                particles: Some(500_000),
                births: Some(100_000),
            },
            default_lods: vec![create_lod(50.0, 0.6, 1), create_lod(120.0, 0.3, 2)],
            ..Self::default()
        }
    }
}
