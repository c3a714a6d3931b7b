//! Launches, moves and lands projectiles. A projectile is an instance without particles, which carries its
//! flight cues.

use embra_sim::Pose;

use super::Effects;
use super::cue_plays::EntryOptions;
use crate::error::{Error, Outcome};
use crate::event::{EndReason, Event, ProjectileEvent};
use crate::handles::Handle;
use crate::ids::CueId;
use crate::instance::{Instance, create_look_rotation};
use crate::skills::{
    CastInputs, CompiledProjectile, Context, CueOrigin, Flight, LinkedContent, SharedCue,
};

/// A homing projectile expires when it has flown this much longer than it would to a stationary target.
const MAX_PURSUIT_SECONDS: f64 = 10.0;

/// The lists of a projectile's cues.
#[derive(Clone, Copy)]
enum ProjectileStage {
    Launch,
    Flight,
    Impact,
}

fn get_settings(cue: &SharedCue) -> Option<&CompiledProjectile> {
    match &cue.content {
        LinkedContent::Projectile(settings) => Some(settings),
        _ => None,
    }
}

/// Moves a projectile to the position of its `flight`, with -Z along its motion.
fn apply_flight_pose(instance: &mut Instance, flight: &Flight) {
    let rotation =
        flight.get_direction().map_or(instance.world_pose.rotation, create_look_rotation);
    instance.base_pose = Pose::at(flight.get_position()).rotated(rotation);
    instance.world_pose = instance.base_pose;
}

impl Effects {
    /// Makes the projectile `handle` arrive now, as when the game finds that it has hit a wall. Its impact
    /// cues play with the context that `modify` returns, whose aim point starts as the projectile's position.
    /// [`Event::Launched`] reports the handle.
    pub fn land_projectile(
        &mut self,
        handle: Handle,
        modify: impl FnOnce(Context) -> Context,
    ) -> Outcome {
        let context = self.get_impact_context(handle).map(modify);
        self.run_command(|fx| {
            let context = context?;
            context.validate()?;
            fx.land(handle, context, 0.0);
            Ok(())
        })
    }

    /// Starts the flight of a projectile that is at its launch pose.
    pub(super) fn launch_projectile(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        let Some(cue) = instance.cue.clone() else { return };
        let Some(settings) = get_settings(&cue) else { return };
        let Some(projectile) = &mut instance.projectile else { return };
        let mut remaining_seconds = None;
        if projectile.inputs.context.projectile.is_none() {
            let start = instance.world_pose.position;
            let flight = Flight::new(settings, start, instance.aim_point.unwrap_or(start));
            projectile.flight = flight;
            let seconds = flight.get_remaining_seconds(settings);
            remaining_seconds = Some(seconds as f32);
            instance.rules.time_limit.get_or_insert((seconds + MAX_PURSUIT_SECONDS) as f32);
            self.detach_instance(handle);
            let instance = &mut self.instances[handle];
            instance.rules.offset = Pose::IDENTITY;
            apply_flight_pose(instance, &flight);
        }
        let instance = &self.instances[handle];
        let event = create_event(handle, instance, remaining_seconds);
        self.events.push_from(instance, Event::Launched(event));
        let delay_seconds = (-self.groups.get_age(instance)).max(0.0) as f32;
        if let Some(context) = instance.projectile.as_ref().map(|state| state.inputs.context) {
            self.play_stage(handle, ProjectileStage::Launch, context, delay_seconds);
            self.play_stage(handle, ProjectileStage::Flight, context, delay_seconds);
        }
    }

    /// Moves a launched projectile to the end of the current step, and lands it if it arrives.
    pub(super) fn advance_projectile(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        let start_age = self.groups.get_age(instance);
        let end_age = self.groups.get_age_after_step(instance, self.frame.step_seconds);
        let Some(settings) = instance.cue.as_ref().and_then(get_settings) else { return };
        let Some(projectile) = &mut instance.projectile else { return };
        let arrival_age = if projectile.inputs.context.projectile.is_some() {
            self.owners.update_instance_pose(instance);
            // Removing the game's projectile detaches the instance.
            instance.attachment.is_none().then_some(start_age)
        } else {
            let flight = &mut projectile.flight;
            if !flight.is_fixed {
                flight.destination = instance.aim_point.unwrap_or(flight.destination);
            }
            let arrival_age = flight.advance(settings, end_age);
            let flight = *flight;
            apply_flight_pose(instance, &flight);
            arrival_age
        };
        if let Some(arrival_age) = arrival_age
            && let Ok(context) = self.get_impact_context(handle)
        {
            self.land(handle, context, (arrival_age - start_age).max(0.0) as f32);
        }
    }

    fn get_impact_context(&mut self, handle: Handle) -> Result<Context, Error> {
        let instance = self.instances.get_mut(handle)?;
        if instance.attachment.is_some() && instance.has_started() {
            self.owners.update_instance_pose(instance);
        }
        match &instance.projectile {
            Some(projectile) if instance.has_started() => Ok(Context {
                target: instance.target,
                aim: Some(instance.world_pose.position),
                projectile: None,
                ..projectile.inputs.context
            }),
            _ => Err(Error::invalid("the instance is not a projectile that has been launched")),
        }
    }

    /// Ends the flight at the aim point of `context`, and plays the impact cues after `delay_seconds`. A
    /// projectile that has landed or been stopped does nothing.
    fn land(&mut self, handle: Handle, context: Context, delay_seconds: f32) {
        let instance = &mut self.instances[handle];
        if instance.is_stopping() {
            return;
        }
        instance.target = context.target;
        instance.world_pose.position = context.aim.unwrap_or(instance.world_pose.position);
        instance.base_pose.position = instance.world_pose.position;
        let event = create_event(handle, instance, Some(0.0));
        self.events.push_from(instance, Event::Arrived(event));
        self.play_stage(handle, ProjectileStage::Impact, context, delay_seconds);
        self.begin_stop(handle, EndReason::Finished, 0.0, None);
    }

    fn play_stage(
        &mut self,
        handle: Handle,
        stage: ProjectileStage,
        mut context: Context,
        delay_seconds: f32,
    ) {
        let instance = &self.instances[handle];
        let Some(cue) = instance.cue.clone() else { return };
        let Some(settings) = get_settings(&cue) else { return };
        let Some(projectile) = &instance.projectile else { return };
        let scope = instance.scope.filter(|&scope| self.scopes.contains(scope));
        let mut options = EntryOptions { scope, carrier: None, is_nested: true, delay_seconds };
        context.derive_identity(stage as u64);
        let mut inputs = CastInputs {
            context,
            params: self.scopes.copy_params(&instance.params),
            override_sets: projectile.inputs.override_sets.clone(),
            ..projectile.inputs
        };
        let entries = match stage {
            ProjectileStage::Launch => &settings.launch,
            ProjectileStage::Flight => {
                options.carrier = Some(handle);
                &settings.flight
            }
            ProjectileStage::Impact => {
                inputs.origin = CueOrigin::Impact;
                &settings.impact
            }
        };
        self.play_entries(&cue.list, entries, &mut inputs, &options);
        self.scopes.recycle_inputs(&mut inputs);
    }
}

fn create_event(
    handle: Handle,
    instance: &Instance,
    remaining_seconds: Option<f32>,
) -> ProjectileEvent {
    ProjectileEvent {
        handle,
        cue: instance.cue.as_ref().map_or(CueId(0), |cue| cue.id),
        skill: instance.projectile.as_ref().and_then(|projectile| projectile.inputs.skill_id),
        scope: instance.scope,
        caster: instance.caster,
        target: instance.target,
        position: instance.world_pose.position,
        remaining_seconds,
    }
}
