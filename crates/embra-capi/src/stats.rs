//! Statistics, and descriptions of the loaded effects.

use crate::boundary::{Status, create_argument_error, read_argument, write_array};
use crate::element_types::{EffectInfo, ParamInfo, PoolStats, Stats};
use crate::property_types::pad_components;
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Effect, Manager};

/// Writes to `stats` the statistics of `effect`, or of all effects if `effect` is 0. Returns `INVALID` if
/// the effect is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_stats(
    manager: Manager,
    effect: Effect,
    stats: *mut Stats,
) -> Status {
    with_effects(manager, |fx| {
        let counts = match effect.bits {
            0 => fx.stats(),
            _ => {
                let entry = fx.effect_stats().find(|entry| entry.id == effect.to_id());
                entry.ok_or(embra::Error::UnknownEffectId(effect.to_id()))?.stats
            }
        };
        read_argument!(get_output(stats)).write(counts.into());
        Ok(())
    })
}

/// Gets the `count` `effects` that calls or cues have referred to. The array and its strings are valid
/// until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_effects(
    manager: Manager,
    effects: *mut *const EffectInfo,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            effects,
            count,
            outputs.effects.fill(fx.effect_stats(), |entry, arena| {
                let loaded = fx.effect(entry.id);
                EffectInfo {
                    effect: entry.id.into(),
                    name: arena.store_string(&entry.name),
                    stats: entry.stats.into(),
                    max_duration: loaded.map_or(0.0, |effect| effect.max_duration()),
                    emission_duration: loaded.map_or(0.0, |effect| effect.emission_duration()),
                    is_loaded: entry.is_loaded,
                    is_looping: loaded.is_some_and(|effect| effect.is_looping()),
                }
            })
        )
    })
}

/// Gets the `count` `params` of `effect`. The array and its strings are valid until the next call of this
/// function. Returns `INVALID` if the effect is not loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_params(
    manager: Manager,
    effect: Effect,
    params: *mut *const ParamInfo,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        let loaded = fx
            .effect(effect.to_id())
            .ok_or_else(|| create_argument_error("`effect` is not loaded"))?;
        write_array!(
            params,
            count,
            outputs.params.fill(loaded.params(), |slot, arena| {
                let components = slot.param.value.components();
                ParamInfo {
                    name: arena.store_string(&slot.name),
                    help: arena.store_string(&slot.param.help),
                    default_value: pad_components(components),
                    width: components.len() as u32,
                }
            })
        )
    })
}

/// Gets the statistics of all `count` `pools`. The array and its strings are valid until the next call of
/// this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_pools(
    manager: Manager,
    pools: *mut *const PoolStats,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            pools,
            count,
            outputs.pools.fill(fx.pool_stats(), |pool, arena| PoolStats {
                effect_name: arena.store_string(&pool.effect),
                emitter_name: arena.store_string(&pool.emitter.name),
                instance_count: pool.instances as u64,
                particle_count: pool.emitter.live as u64,
                spawned_count: pool.emitter.born,
                dropped_count: pool.emitter.dropped,
                state_bytes: pool.emitter.state_bytes as u64,
                draw_bytes: pool.emitter.draw_bytes as u64,
                cpu_seconds: pool.emitter.cpu_time.as_secs_f32(),
                update_every: pool.update_every.unwrap_or(0).into(),
                is_drawn: pool.is_drawn,
            })
        )
    })
}

/// Writes a hash of all particle state to `hash`. The same calls give the same hash on every
/// machine and in every language. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_hash(manager: Manager, hash: *mut u64) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(hash)).write(fx.hash());
        Ok(())
    })
}
