//! Adds the gas of the sources, burns its fuel, and lets it cool and thin.

use glam::{Vec3A, Vec4};

use crate::cell::Cell;
use crate::description::{Fluid, Source};
use crate::domain::{Domain, TimeStep};

/// A source's noise has about this many features along its smallest radius.
const NOISE_FEATURES_PER_RADIUS: f32 = 1.5;
/// The rate at which a source's noise changes, per second.
const NOISE_RATE: f32 = 5.0;
/// Lower amounts of gas become 0. Subnormal numbers are slow.
const MIN_GAS: f32 = 1e-6;

impl Source {
    /// Returns the fraction of `step` in which the source emits.
    fn compute_active_fraction(&self, step: TimeStep) -> f32 {
        let end = self.duration.map_or(f32::INFINITY, |duration| self.start + duration);
        let overlap = end.min(step.start_time + step.seconds) - self.start.max(step.start_time);
        (overlap / step.seconds).max(0.0)
    }

    /// Returns the source's weight at `position`, from 0 to 1.
    fn compute_weight(&self, domain: &Domain, position: Vec3A, time: f32) -> f32 {
        // A smaller source could lie between the cells' centers.
        let radius = Vec3A::from(self.radius).max(Vec3A::splat(domain.cell_size));
        let distance = ((position - Vec3A::from(self.position)) / radius).length();
        if distance > 1.0 + self.noise {
            return 0.0;
        }
        let point = position * (NOISE_FEATURES_PER_RADIUS / radius.element_sum() * 3.0);
        let noise = self.noise * domain.noise.sample(point, time * NOISE_RATE).w;
        (4.0 * (1.0 - distance + 0.6 * noise)).clamp(0.0, 1.0) * (1.0 + noise).clamp(0.0, 1.0)
    }
}

/// Applies the sources, the combustion and the decay during `step` to `cells`, and sets their expansion.
pub(crate) fn update_gas(fluid: &Fluid, domain: &Domain, step: TimeStep, cells: &mut [Cell]) {
    let Fluid { air, combustion, .. } = fluid;
    let burned_fraction = 1.0 - step.compute_retention(combustion.rate);
    let products = Cell::pack_gas(-1.0, combustion.smoke, combustion.heat);
    let retention = Cell::pack_gas(
        1.0,
        step.compute_retention(air.dissipation),
        step.compute_retention(air.cooling),
    );
    let is_active = |source: &&Source| source.compute_active_fraction(step) > 0.0;
    let sources: Vec<_> = fluid.sources.iter().filter(is_active).collect();
    domain.layout.update_cells(cells, |site, cell| {
        let mut expansion = 0.0;
        for source in &sources {
            let weight = source.compute_weight(domain, domain.get_position(site), step.start_time);
            if weight > 0.0 {
                let gas = Cell::pack_gas(source.fuel, source.smoke, source.temperature);
                cell.gas = cell.gas.max(gas * weight);
                expansion += source.expansion * weight * source.compute_active_fraction(step);
                if let Some(velocity) = source.velocity {
                    cell.velocity = cell.velocity.lerp(Vec3A::from(velocity).extend(0.0), weight);
                }
            }
        }
        if cell.get_temperature() > combustion.ignition {
            let burned_fuel = cell.get_fuel() * burned_fraction;
            cell.gas += products * burned_fuel;
            expansion += combustion.expansion * burned_fuel / step.seconds;
        }
        let gas = cell.gas * retention;
        cell.gas = Vec4::select(gas.cmpgt(Vec4::splat(MIN_GAS)), gas, Vec4::ZERO);
        cell.set_outflow(expansion * domain.cell_size);
    });
}
