//! A manager's settings and budgets.

use std::ffi::c_char;

use bytemuck::CheckedBitPattern;

use crate::boundary::{
    Status, create_argument_error, parse_enum, read_argument, write_array, write_c_string,
};
use crate::element_types::Lod;
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Manager, impl_enum_conversions};

/// A quality level, which selects each emitter's `quality` factor.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
#[expect(missing_docs, reason = "the variant names are self-explanatory")]
pub enum Quality {
    Low,
    Medium,
    High,
    Ultra,
}

impl_enum_conversions!(Quality <=> embra::Quality {
    Low <=> [embra::Quality::Low],
    Medium <=> [embra::Quality::Medium],
    High <=> [embra::Quality::High],
    Ultra <=> [embra::Quality::Ultra],
});

/// A set of scalability settings.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Preset {
    /// High quality, with no limits and no levels of detail.
    Default,
    /// Medium quality, 20,000 particles, and levels of detail from 15 m.
    Mobile,
    /// High quality, 500,000 particles, and levels of detail from 50 m.
    Desktop,
}

/// The limits on a set of instances. A limit of 0 means unlimited.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::AnyBitPattern)]
pub struct Budget {
    /// The maximum number of playing instances.
    pub instances: u32,
    /// The maximum number of live particles.
    pub particles: u32,
    /// The maximum number of particles spawned per frame.
    pub births: u32,
}

impl From<Budget> for embra::Budget {
    fn from(budget: Budget) -> Self {
        let to_limit = |limit| (limit > 0).then_some(limit);
        Self {
            instances: to_limit(budget.instances),
            particles: to_limit(budget.particles),
            births: to_limit(budget.births),
        }
    }
}

/// The settings of a manager.
#[repr(C)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub struct Settings {
    /// The quality level. The default is high.
    pub quality: Quality,
    /// The limits on all instances together.
    pub budget: Budget,
    /// The LOD distance scale: multiplies the distance of every level of detail.
    pub detail: f32,
    /// The cull distance of effects that do not set one, or 0 for unlimited.
    pub cull_distance: f32,
    /// The timeout in seconds after which unused storage is freed.
    pub keep_unused: f32,
    /// The fixed timestep in seconds, or 0 to step by the time of each update.
    pub fixed_step: f32,
    /// The seed from which instances without an explicit seed derive theirs.
    pub seed: u32,
    /// The maximum number of lights that `embra_lights` returns.
    pub max_lights: u32,
    /// Whether modified files are hot-reloaded.
    pub reload: bool,
    /// Whether files load on a background thread, and large scenes are simulated on multiple threads. If
    /// false, the manager starts no thread and uses no job system, and files load inside updates.
    pub threads: bool,
    /// Whether `embra_list_pools` reports CPU times.
    pub measures_cpu_time: bool,
}

/// Writes the manager's settings to `settings`. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_settings(manager: Manager, settings: *mut Settings) -> Status {
    with_effects(manager, |fx| {
        let current = &fx.settings;
        read_argument!(get_output(settings)).write(Settings {
            quality: current.quality.into(),
            budget: Budget {
                instances: current.budget.instances.unwrap_or_default(),
                particles: current.budget.particles.unwrap_or_default(),
                births: current.budget.births.unwrap_or_default(),
            },
            detail: current.detail,
            cull_distance: current.cull_distance.unwrap_or_default(),
            keep_unused: current.keep_unused,
            fixed_step: current.fixed_step.unwrap_or_default(),
            seed: current.seed,
            max_lights: current.max_lights as u32,
            reload: current.reload,
            threads: current.threads,
            measures_cpu_time: current.measures_cpu_time,
        });
        Ok(())
    })
}

/// Replaces the manager's settings with `settings`, at any time. Returns `INVALID` if a number is
/// negative or NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_settings(manager: Manager, settings: *const Settings) -> Status {
    with_effects(manager, |fx| {
        let new = read_argument!(copy_validated(settings));
        for (name, value) in [
            ("detail", new.detail),
            ("cull_distance", new.cull_distance),
            ("keep_unused", new.keep_unused),
            ("fixed_step", new.fixed_step),
        ] {
            if value < 0.0 || value.is_nan() {
                return Err(create_argument_error(format!(
                    "`EmbraSettings.{name}` must be >= 0, got {value}"
                )));
            }
        }
        let current = &mut fx.settings;
        current.quality = new.quality.into();
        current.budget = new.budget.into();
        current.detail = new.detail;
        current.cull_distance = (new.cull_distance > 0.0).then_some(new.cull_distance);
        current.keep_unused = new.keep_unused;
        current.fixed_step = (new.fixed_step > 0.0).then_some(new.fixed_step);
        current.seed = new.seed;
        current.max_lights = new.max_lights as usize;
        current.reload = new.reload;
        current.threads = new.threads;
        current.measures_cpu_time = new.measures_cpu_time;
        Ok(())
    })
}

/// Sets the quality, the budget, the default levels of detail, `detail`, `cull_distance` and `keep_unused`
/// to those of `preset`, an `EmbraPreset`. The other settings are kept. Returns `OK`.
#[unsafe(no_mangle)]
pub extern "C" fn embra_apply_preset(manager: Manager, preset: u32) -> Status {
    with_effects(manager, |fx| {
        let new = match parse_enum("preset", preset)? {
            Preset::Default => embra::Settings::default(),
            Preset::Mobile => embra::Settings::mobile(),
            Preset::Desktop => embra::Settings::desktop(),
        };
        let current = &mut fx.settings;
        current.quality = new.quality;
        current.budget = new.budget;
        current.default_lods = new.default_lods;
        current.detail = new.detail;
        current.cull_distance = new.cull_distance;
        current.keep_unused = new.keep_unused;
        Ok(())
    })
}

/// Gets the `count` default levels of detail `lods`. The array is valid until the next call of this
/// function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_default_lods(
    manager: Manager,
    lods: *mut *const Lod,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            lods,
            count,
            outputs.lods.fill(&fx.settings.default_lods, |lod, _| Lod {
                distance: lod.distance,
                rate: lod.rate,
                update_every: lod.update_every as u32,
            })
        )
    })
}

/// Sets the levels of detail of effects that define none to `count` `lods`, nearest first. Returns
/// `INVALID` if a value is out of range, or the distances do not increase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_default_lods(
    manager: Manager,
    lods: *const Lod,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        let lods = read_argument!(get_slice(lods, count));
        let mut new_lods = Vec::new();
        let mut min_distance = 0.0;
        for (index, &Lod { distance, rate, update_every }) in lods.iter().enumerate() {
            if !(distance >= min_distance
                && (0.0..=1.0).contains(&rate)
                && (1..=16).contains(&update_every))
            {
                return Err(create_argument_error(format!(
                    "`lods[{index}]` must have `distance` >= {min_distance}, `rate` from 0 to 1 and `update_every` \
                     from 1 to 16, got {distance}, {rate} and {update_every}"
                )));
            }
            min_distance = distance;
            new_lods.push(
                embra::Lod::new()
                    .distance(distance)
                    .rate(rate)
                    .update_every(i64::from(update_every)),
            );
        }
        fx.settings.default_lods = new_lods;
        Ok(())
    })
}

/// Writes to `name` the instruction set that the manager uses, such as `avx2` or `neon`. The string is valid
/// until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_simd_level(
    manager: Manager,
    name: *mut *const c_char,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        read_argument!(get_output(name))
            .write(write_c_string(&mut outputs.simd_level, &fx.settings.simd.name()));
        Ok(())
    })
}

/// Selects the instruction set `name`, which changes no result. The default is the widest available. Returns
/// `INVALID` if this processor does not support it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_simd_level(manager: Manager, name: *const c_char) -> Status {
    with_effects(manager, |fx| {
        let name = read_argument!(get_str(name));
        let levels = embra::SimdLevel::available();
        fx.settings.simd = *levels.iter().find(|level| level.name() == name).ok_or_else(|| {
            embra_asset::Diagnostic::unknown(
                "instruction set",
                name,
                levels.iter().map(|level| level.name()),
            )
        })?;
        Ok(())
    })
}
