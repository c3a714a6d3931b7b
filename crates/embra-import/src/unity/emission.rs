//! Converts the Emission module, which decides when particles spawn.

use embra_effect::limits;
use toml::Table;

use super::curves::read_curve;
use super::renderer_settings::draws_particles;
use super::sub_emitters::{ParentEmitter, read_sub_emitter_links};
use super::system_converter::SystemConverter;
use super::yaml::Node;
use crate::min_max_curve::MinMaxCurve;
use crate::to_toml::{set_keys, table};

const MAX_BURSTS: f32 = 64.0;
const LEGACY_BURST_SLOT_COUNT: usize = 4;
/// The emitter's speed in m/s that is assumed when estimating the particle count.
const ASSUMED_EMITTER_SPEED: f32 = 10.0;

/// A burst. Times do not include the simulation speed.
#[derive(Clone)]
pub(super) struct Burst {
    pub(super) time: f32,
    pub(super) count: MinMaxCurve,
    pub(super) cycles: f32,
    pub(super) interval: f32,
    pub(super) probability: f32,
}

impl Burst {
    /// The mean number of particles in all cycles.
    fn get_mean_total(&self) -> f32 {
        self.count.mean() * self.probability * self.cycles
    }

    /// Returns the burst's table, for a system with this simulation speed.
    pub(super) fn into_keys(self, time_scale: f32) -> Table {
        let mut keys = table!(
            "time" = self.time / time_scale,
            "count" = self.count,
            "cycles" = self.cycles as i64,
            "probability" = self.probability
        );
        if self.cycles > 1.0 {
            set_keys!(keys, "interval" = self.interval / time_scale);
        }
        keys
    }
}

/// The settings of the Emission module, and the length of the cycle.
#[derive(Clone)]
pub(super) struct Emission {
    pub(super) bursts: Vec<Burst>,
    /// In 1/s, with the simulation speed applied.
    pub(super) rate_over_time: MinMaxCurve,
    pub(super) rate_over_distance: MinMaxCurve,
    /// In seconds, without the simulation speed.
    pub(super) duration: f32,
}

impl Emission {
    /// Removes `fraction` of the particles from `self`, and returns the emission of those.
    fn split_off(&mut self, fraction: f32) -> Self {
        let mut part = self.clone();
        for (emission, factor) in [(&mut part, fraction), (&mut *self, 1.0 - fraction)] {
            emission.rate_over_time = emission.rate_over_time.clone() * factor;
            emission.rate_over_distance = emission.rate_over_distance.clone() * factor;
        }
        for (burst, remainder) in part.bursts.iter_mut().zip(&mut self.bursts) {
            // Whole counts keep the total when each is rounded.
            let total = burst.count.mean().max(1e-3);
            let whole_fraction = ((total * fraction).round() / total).min(1.0);
            burst.count = burst.count.clone() * whole_fraction;
            remainder.count = remainder.count.clone() * (1.0 - whole_fraction);
        }
        part
    }

    /// The mean number of particles in one cycle, for a system with this simulation speed.
    pub(super) fn get_mean_total(&self, time_scale: f32) -> f32 {
        let burst_total: f32 = self.bursts.iter().map(Burst::get_mean_total).sum();
        self.rate_over_time.mean() * self.duration / time_scale + burst_total
    }
}

/// The keys that differ between the emitters that one system converts to.
pub(super) struct Timing {
    pub(super) keys: Table,
    /// Whether the Trails module applies to the emitter's particles.
    pub(super) has_trails: bool,
}

/// Reads a burst, and limits its cycles to those that fit in `duration`.
fn read_burst(node: &Node, duration: f32) -> Burst {
    let time = node["time"].to_f32();
    let interval = node["repeatInterval"].to_f32().max(1e-4);
    let max_cycles = ((duration - time) / interval - 1e-3).ceil().max(1.0);
    // A cycle count of 0 means infinite.
    let cycle_count = node["cycleCount"].to_f32_or(1.0);
    let count = if node["countCurve"].is_present() {
        read_curve(&node["countCurve"])
    } else {
        MinMaxCurve::from_range(node["minCount"].to_f32(), node["maxCount"].to_f32())
    };
    Burst {
        time,
        count,
        cycles: if cycle_count > 0.0 { cycle_count.min(max_cycles) } else { max_cycles },
        interval,
        probability: node["probability"].to_f32_or(1.0),
    }
}

fn read_legacy_burst(module: &Node, slot: usize) -> Burst {
    let min_count = module[&format!("cnt{slot}")].to_f32();
    let max_count = module[&format!("cntmax{slot}")].to_f32_or(min_count);
    Burst {
        time: module[&format!("time{slot}")].to_f32(),
        count: MinMaxCurve::from_range(min_count, max_count),
        cycles: 1.0,
        interval: 0.1,
        probability: 1.0,
    }
}

/// Reads the bursts of the Emission `module` that spawn particles within `duration`.
fn read_bursts(module: &Node, duration: f32) -> Vec<Burst> {
    let bursts = module["m_Bursts"].items().iter().map(|node| read_burst(node, duration));
    let legacy_slot_count = if module["cnt0"].is_present() { LEGACY_BURST_SLOT_COUNT } else { 0 };
    let legacy_bursts = (0..legacy_slot_count).map(|slot| read_legacy_burst(module, slot));
    bursts
        .chain(legacy_bursts)
        .take(module["m_BurstCount"].to_f32_or(MAX_BURSTS).min(MAX_BURSTS) as usize)
        .filter(|burst| burst.time <= duration && burst.count.max_value() > 0.0)
        .collect()
}

impl SystemConverter<'_, '_> {
    pub(super) fn read_emission(&self) -> Emission {
        // Old versions have one rate, and `m_Type` selects its meaning.
        const LEGACY_TYPE_TIME: i64 = 0;
        const LEGACY_TYPE_DISTANCE: i64 = 1;
        let module = &self.fields["EmissionModule"];
        let read_rate = |key: &str, legacy_type: i64| {
            let has_legacy_type = module["m_Type"].to_i64() == legacy_type;
            read_curve(module[key].or(if has_legacy_type {
                &module["rate"]
            } else {
                &Node::Absent
            }))
        };
        let duration = self.fields["lengthInSec"].to_f32_or(5.0).max(0.05);
        Emission {
            bursts: read_bursts(module, duration),
            rate_over_time: read_rate("rateOverTime", LEGACY_TYPE_TIME) * self.simulation_speed,
            rate_over_distance: read_rate("rateOverDistance", LEGACY_TYPE_DISTANCE),
            duration,
        }
    }

    /// Returns the timing of each emitter that the system converts to. The result is empty if the
    /// system needs no emitter.
    pub(super) fn convert_emission(&mut self, parent: Option<&ParentEmitter>) -> Vec<Timing> {
        let mut emission = self.read_emission();
        let emits_nothing = emission.bursts.is_empty()
            && emission.rate_over_time.max_value() <= 0.0
            && emission.rate_over_distance.max_value() <= 0.0;
        let is_module_enabled = self.get_module("EmissionModule").is_some();
        if (emits_nothing || !is_module_enabled)
            && !draws_particles(self.renderer)
            && self.get_module("TrailModule").is_none()
            && read_sub_emitter_links(self.fields).is_empty()
        {
            // The system exists only to play its children.
            return Vec::new();
        }
        if emits_nothing {
            self.note_approximation(
                "Emission",
                "the system emits nothing without a script: set `bursts` or `rate`",
            );
        }
        set_keys!(self.emitter, "enabled" = self.game_object.is_active && is_module_enabled);
        let trail_ratio = self.get_trail_ratio();
        if let Some(parent) = parent {
            if trail_ratio < 1.0 {
                self.note_approximation(
                    "Trails Ratio",
                    "every particle of a sub-emitter has a trail",
                );
            }
            let timings = self.convert_sub_emitter_timings(emission, parent);
            return timings.into_iter().map(|keys| Timing { keys, has_trails: true }).collect();
        }
        self.convert_capacity(&emission);
        if trail_ratio >= 1.0 {
            return vec![Timing { keys: self.convert_root_timing(emission), has_trails: true }];
        }
        // The particles with a trail and those without are two emitters.
        let with_trails = emission.split_off(trail_ratio);
        vec![
            Timing { keys: self.convert_root_timing(with_trails), has_trails: true },
            Timing { keys: self.convert_root_timing(emission), has_trails: false },
        ]
    }

    fn convert_root_timing(&mut self, emission: Emission) -> Table {
        let Emission { mut bursts, mut rate_over_time, rate_over_distance, duration } = emission;
        let time_scale = self.simulation_speed;
        let is_looping = self.fields["looping"].is_true();
        let max_cycles = (limits::BURSTS / bursts.len().max(1)) as f32;
        for burst in bursts.extract_if(.., |burst| burst.cycles > max_cycles) {
            rate_over_time = rate_over_time + burst.get_mean_total() / duration * time_scale;
            self.note_approximation(
                "Bursts",
                format!("a burst with more than {max_cycles} cycles became a rate over time"),
            );
        }
        self.prefab.needs_motion |= rate_over_distance.max_value() > 0.0
            && rate_over_time.max_value() <= 0.0
            && bursts.is_empty()
            && self.game_object.is_active;
        let mut timing = table!("duration" = duration / time_scale, "looping" = is_looping);
        let delay = read_curve(&self.fields["startDelay"]).average_curves() * (1.0 / time_scale);
        let end_time = delay.max_value() + duration / time_scale + self.get_lifetime().max_value();
        self.prefab.duration =
            if is_looping { f32::INFINITY } else { self.prefab.duration.max(end_time) };
        if self.fields["prewarm"].is_true() && is_looping {
            set_keys!(timing, "prewarm" = duration / time_scale);
        } else {
            set_keys!(timing, "delay" = delay);
        }
        let bursts = bursts.into_iter().map(|burst| burst.into_keys(time_scale));
        set_keys!(
            timing,
            "rate" = rate_over_time,
            "rate_over_distance" = rate_over_distance,
            "bursts" = bursts.collect::<Vec<_>>()
        );
        timing
    }

    /// Estimates an upper bound on the number of live particles, if there were no limit.
    pub(super) fn estimate_particle_count(&self, emission: &Emission) -> f32 {
        let lifetime = self.get_lifetime().max_value();
        let cycle_seconds = emission.duration / self.simulation_speed;
        let is_looping = self.fields["looping"].is_true();
        let emission_seconds = if is_looping { lifetime } else { lifetime.min(cycle_seconds) };
        let loop_count = if is_looping { (lifetime / cycle_seconds).ceil() } else { 1.0 };
        let max_rate = emission.rate_over_time.max_value()
            + ASSUMED_EMITTER_SPEED * emission.rate_over_distance.max_value();
        let burst_counts =
            emission.bursts.iter().map(|burst| burst.count.max_value() * burst.cycles * loop_count);
        max_rate * emission_seconds + burst_counts.sum::<f32>()
    }
}
