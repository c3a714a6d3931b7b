//! The state of the gas in one cell.

use glam::Vec4;

/// The state of one cell, as two SIMD vectors.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cell {
    /// In meters per second. The fourth component is 0.
    pub(crate) velocity: Vec4,
    /// The fuel, the smoke, the temperature and the outflow.
    pub(crate) gas: Vec4,
}

impl Cell {
    pub(crate) fn pack_gas(fuel: f32, smoke: f32, temperature: f32) -> Vec4 {
        Vec4::new(fuel, smoke, temperature, 0.0)
    }

    pub(crate) fn get_fuel(&self) -> f32 {
        self.gas.x
    }

    pub(crate) fn get_smoke(&self) -> f32 {
        self.gas.y
    }

    pub(crate) fn get_temperature(&self) -> f32 {
        self.gas.z
    }

    /// Returns the sum of the velocities out of the cell that its expansion requires.
    pub(crate) fn get_outflow(&self) -> f32 {
        self.gas.w
    }

    pub(crate) fn set_outflow(&mut self, outflow: f32) {
        self.gas.w = outflow;
    }
}
