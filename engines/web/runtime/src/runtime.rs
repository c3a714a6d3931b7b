//! The manager, its settings and its update.

use embra::glam::Mat4;
use embra::{Budget, Camera, Effects, Memory, ParamValue, Quality};
use wasm_bindgen::prelude::*;

use crate::materials::MaterialRegistry;
use crate::values::{to_failure, to_js_error, value_from_components};

/// A value for the next play, cast or trigger.
pub(crate) struct PendingValue {
    pub(crate) name: String,
    pub(crate) value: ParamValue,
}

/// A manager, and the materials of its packs.
#[wasm_bindgen]
pub struct Runtime {
    pub(crate) fx: Effects,
    pub(crate) materials: MaterialRegistry,
    pub(crate) pending_values: Vec<PendingValue>,
    /// The cameras of the next update.
    cameras: Vec<Camera>,
}

#[wasm_bindgen]
impl Runtime {
    /// Creates a manager. With `has_stateless_drawing`, a [`View`](crate::view::View) must draw its particles.
    #[wasm_bindgen(constructor)]
    pub fn new(has_stateless_drawing: bool) -> Self {
        let mut fx = Effects::with_source(Memory::new());
        fx.settings.reload = false;
        fx.set_stateless_drawing(has_stateless_drawing);
        let materials = MaterialRegistry::default();
        Self { fx, materials, pending_values: Vec::new(), cameras: Vec::new() }
    }

    /// Sets the seed from which the seeds of plays follow.
    pub fn set_seed(&mut self, seed: u32) {
        self.fx.settings.seed = seed;
    }

    /// Sets the quality level by its name.
    pub fn set_quality(&mut self, name: &str) -> Result<(), JsError> {
        let quality = Quality::ALL.iter().find(|quality| quality.as_str() == name);
        let error = || JsError::new("`quality` must be low, medium, high or ultra");
        self.fx.settings.quality = *quality.ok_or_else(error)?;
        Ok(())
    }

    /// Sets the global budget.
    pub fn set_budget(&mut self, instances: Option<u32>, particles: Option<u32>) {
        self.fx.settings.budget = Budget { instances, particles, births: None };
    }

    /// Sets the global time scale.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<(), JsError> {
        self.fx.set_time_scale(scale).result().map_err(to_js_error)
    }

    /// Returns the global time scale.
    pub fn get_time_scale(&self) -> f32 {
        self.fx.get_time_scale()
    }

    /// Adds a value for the next play, cast or trigger.
    pub fn push_value(&mut self, name: String, components: &[f32], component_count: usize) {
        let value = value_from_components(components, component_count);
        self.pending_values.push(PendingValue { name, value });
    }

    /// Discards the values of a call that has failed.
    pub fn clear_values(&mut self) {
        self.pending_values.clear();
    }

    /// Adds a camera that the next update culls by.
    pub fn push_camera(&mut self, view: &[f32], projection: &[f32], mask: u32) {
        let camera = Camera::new(Mat4::from_cols_slice(view), Mat4::from_cols_slice(projection));
        self.cameras.push(camera.with_mask(mask));
    }

    /// Advances by `seconds`. Returns an error or `undefined`.
    pub fn update(&mut self, seconds: f32) -> JsValue {
        let outcome = self.fx.update(seconds, &self.cameras);
        self.cameras.clear();
        self.materials.remove_unused();
        to_failure(outcome.result().map_err(to_js_error))
    }

    /// Ends every instance and cast, and removes every owner.
    pub fn release_all(&mut self) {
        self.fx.release_all();
    }

    /// Returns the number of instances.
    pub fn count_instances(&self) -> usize {
        self.fx.stats().instances
    }

    /// Returns the number of live particles.
    pub fn count_particles(&self) -> usize {
        self.fx.stats().particles
    }

    /// Returns the hash of all particles, which is equal on every platform.
    pub fn compute_hash(&self) -> u64 {
        self.fx.hash()
    }

    /// Returns the address of the particle lights, each of which has a position, a range, a color and an importance.
    pub fn get_lights_address(&self) -> usize {
        self.fx.lights().as_ptr().expose_provenance()
    }

    /// Returns the number of particle lights, which are sorted by descending importance.
    pub fn count_lights(&self) -> usize {
        self.fx.lights().len()
    }
}
