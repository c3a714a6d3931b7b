//! Follows `Engine.time_scale` and the scene tree's pause.

use std::time::Instant;

use embra::{Effects, Handle};
use godot::classes::Engine;
use godot::prelude::*;

use crate::owners::Owners;

/// The longest step that is measured by the system's clock, when Godot's is stopped.
const MAX_MEASURED_SECONDS: f32 = 0.1;

pub(crate) struct Clock {
    last_step_time: Instant,
    /// The instances that have been made `unscaled`, so that they play while the tree is paused.
    exempt_handles: Vec<Handle>,
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self { last_step_time: Instant::now(), exempt_handles: Vec::new() }
    }

    /// Sets the time scale of `effects` for this frame, and returns the unscaled duration of the frame.
    pub(crate) fn begin_step(
        &mut self,
        effects: &mut Effects,
        owners: &Owners,
        root: &Gd<Node>,
    ) -> f32 {
        let is_paused = root.get_tree().is_paused();
        let can_process = |effects: &Effects, handle| {
            let node = effects.get_owner(handle).and_then(|owner| owners.find_node(owner));
            is_paused && node.is_some_and(|node| node.is_inside_tree() && node.can_process())
        };
        self.exempt_handles.retain(|&handle| {
            let is_exempt = can_process(effects, handle);
            if !is_exempt {
                effects.configure(handle, |rules| rules.unscaled = false);
            }
            is_exempt
        });
        if is_paused {
            let is_scaled =
                |handle: &Handle| effects.rules(*handle).is_some_and(|rules| !rules.unscaled);
            let handles = effects
                .iter_handles()
                .filter(is_scaled)
                .filter(|&handle| can_process(effects, handle));
            for handle in handles.collect::<Vec<_>>() {
                effects.configure(handle, |rules| rules.unscaled = true);
                self.exempt_handles.push(handle);
            }
        }

        let time_scale = Engine::singleton().get_time_scale().max(0.0);
        let new_scale = if is_paused { 0.0 } else { time_scale as f32 };
        if effects.get_time_scale() != new_scale {
            effects.set_time_scale(new_scale);
        }
        let measured_seconds =
            std::mem::replace(&mut self.last_step_time, Instant::now()).elapsed().as_secs_f32();
        let scaled_seconds = root.get_process_delta_time();
        match time_scale {
            0.0 => measured_seconds.min(MAX_MEASURED_SECONDS),
            _ if is_paused => scaled_seconds as f32,
            _ => (scaled_seconds / time_scale) as f32,
        }
    }
}
