//! Casts skills, and triggers their phases.

use std::sync::Arc;

use embra_asset::ParamValue;

use super::Effects;
use super::cue_plays::EntryOptions;
use crate::error::{Error, Outcome, StaleHandle};
use crate::event::EndReason;
use crate::handle_table::{create_stable_handle, get_handle_bits};
use crate::handles::{Owner, Scope};
use crate::ids::{Label, mix_hashes};
use crate::property::check_property_value;
use crate::skills::{
    CastInputs, Context, CueOrigin, CueTarget, LinkedSkill, StandardPhase, define_context_setters,
};

/// A builder that begins a skill. It has no effect unless it is started.
#[must_use = "call `start` to cast the skill"]
pub struct Cast<'a> {
    fx: &'a mut Effects,
    skill: Result<Arc<LinkedSkill>, Error>,
    inputs: CastInputs,
}

impl Cast<'_> {
    /// Sets every input but the parameters.
    pub fn context(mut self, context: Context) -> Self {
        self.inputs.context = context;
        self
    }

    /// Sets the caster. Removing the caster cancels the skill, unless the skill belongs to its target.
    pub fn by(mut self, caster: Owner) -> Self {
        self.inputs.context.caster = Some(caster);
        self
    }

    define_context_setters!(inputs.context);

    /// Sets `param` on each cue whose effect has that parameter.
    pub fn set(mut self, param: &str, value: impl Into<ParamValue>) -> Self {
        self.fx.write_input_param(&mut self.inputs, param, value.into());
        self
    }

    /// Opens the skill's scope, and plays its `start` cues. After an error, returns a stale scope.
    pub fn start(self) -> Scope {
        let result = self.skill.and_then(|skill| self.fx.begin_skill(skill, self.inputs));
        result.inspect_err(|error| self.fx.events.report_error(error)).unwrap_or_default()
    }

    /// Like [`start`](Self::start), but returns the error.
    pub fn try_start(self) -> Result<Scope, Error> {
        self.fx.begin_skill(self.skill?, self.inputs)
    }
}

/// A builder that plays one phase of a running skill. Its inputs start as those of the cast, and a change
/// applies only to this phase. It has no effect unless it is started.
#[must_use = "call `start` to play the phase"]
pub struct Trigger<'a> {
    fx: &'a mut Effects,
    scope: Scope,
    phase: &'a str,
    inputs: CastInputs,
}

impl Trigger<'_> {
    /// Replaces the context with the result of `modify`.
    pub fn modify_context(mut self, modify: impl FnOnce(Context) -> Context) -> Self {
        self.inputs.context = modify(self.inputs.context);
        self
    }

    define_context_setters!(inputs.context);

    /// Sets `param` on each cue whose effect has that parameter.
    pub fn set(mut self, param: &str, value: impl Into<ParamValue>) -> Self {
        self.fx.write_input_param(&mut self.inputs, param, value.into());
        self
    }

    /// Plays the phase once.
    pub fn start(self) -> Outcome {
        self.run(|fx, phase, inputs| fx.play_phase(phase, inputs))
    }

    /// Plays the phase once for each of `targets`, as for an area attack.
    pub fn start_on_each(self, targets: &[Owner]) -> Outcome {
        self.run(|fx, phase, inputs| {
            for &target in targets {
                inputs.context.target = Some(target);
                fx.play_phase(phase, inputs);
            }
        })
    }

    /// Plays the phase once for each link of a chain from the caster through `targets`. In each later link,
    /// the cues of the caster play on the previous target.
    pub fn start_chain(self, targets: &[Owner]) -> Outcome {
        self.run(|fx, phase, inputs| {
            for (link_index, &target) in (0..).zip(targets) {
                inputs.context.target = Some(target);
                inputs.link_index = link_index;
                fx.play_phase(phase, inputs);
                inputs.origin = CueOrigin::PreviousTarget(target);
            }
        })
    }

    /// Calls `play`, unless the skill has no cues for the phase.
    fn run(mut self, play: impl FnOnce(&mut Effects, &PhaseRef, &mut CastInputs)) -> Outcome {
        self.fx.run_command(|fx| {
            let phase = fx.begin_phase(self.scope, self.phase, &self.inputs)?;
            phase.inspect(|phase| play(fx, phase, &mut self.inputs));
            fx.scopes.recycle_inputs(&mut self.inputs);
            Ok(())
        })
    }
}

/// One phase of the skill of an open scope.
struct PhaseRef {
    scope: Scope,
    skill: Arc<LinkedSkill>,
    index: usize,
}

impl Effects {
    /// Returns a builder that begins `skill`, from a loaded cue file. Continue the skill with
    /// [`execute`](Self::execute) or [`trigger`](Self::trigger), and end it with [`end_scope`](Self::end_scope)
    /// or [`cancel_scope`](Self::cancel_scope).
    pub fn cast(&mut self, skill: &str) -> Cast<'_> {
        Cast { skill: self.cues.find_skill(skill), fx: self, inputs: CastInputs::default() }
    }

    /// Plays the `execute` cues of the skill of `scope`. A skill can be executed any number of times.
    pub fn execute(&mut self, scope: Scope) -> Outcome {
        self.run_command(|fx| fx.play_standard_phase(scope, StandardPhase::Execute))
    }

    /// Returns a builder that plays `phase` of the skill of `scope`, which stays open. A skill without that
    /// phase plays nothing, and it is an error only if no loaded skill has the phase.
    pub fn trigger<'a>(&'a mut self, scope: Scope, phase: &'a str) -> Trigger<'a> {
        let inputs = self.scopes.copy_inputs(scope).unwrap_or_default();
        Trigger { fx: self, scope, phase, inputs }
    }

    /// Makes the casts and cues of `owner` use the override `sets` from now on, in place of any others. A later
    /// set takes precedence. A set whose file is unloaded afterward replaces nothing.
    pub fn set_override_sets(&mut self, owner: Owner, sets: &[&str]) -> Outcome {
        self.run_command(|fx| {
            let ids = sets.iter().map(|name| fx.cues.find_override_set(name));
            let ids: Vec<_> = ids.collect::<Result<_, _>>()?;
            Ok(fx.owners.set_override_sets(owner, (!ids.is_empty()).then(|| ids.into()))?)
        })
    }

    fn write_input_param(&mut self, inputs: &mut CastInputs, param: &str, value: ParamValue) {
        let name = self.intern_cast_param(param);
        self.scopes.write_param(inputs, name, value);
    }

    fn begin_skill(
        &mut self,
        skill: Arc<LinkedSkill>,
        mut inputs: CastInputs,
    ) -> Result<Scope, Error> {
        validate_inputs(&inputs)?;
        let Context { caster, target, key, .. } = inputs.context;
        let stable_handle = key.map(|key| create_stable_handle(mix_hashes(key, 0)));
        if let Some(scope) = stable_handle.filter(|&scope| self.scopes.contains(scope)) {
            self.scopes.recycle_inputs(&mut inputs);
            return Ok(scope);
        }
        if skill.belongs_to == CueTarget::Caster || target.is_none() {
            caster.map(|caster| self.owners.check_alive(caster)).transpose()?;
        }
        inputs.skill_id = Some(skill.id);
        inputs.override_sets = caster.and_then(|caster| self.owners.get_override_sets(caster));
        let scope = self.scopes.open(stable_handle, inputs, Some(skill.clone()));
        if let Some(caster) = caster {
            self.owners.add_scope(caster, scope, |&scope| self.scopes.contains(scope));
        }
        let phase = PhaseRef { scope, skill, index: StandardPhase::Start as usize };
        self.play_phase_with_scope_inputs(&phase)?;
        self.register_target(scope);
        Ok(scope)
    }

    /// Returns the latest version of the skill of `scope`, if it has one.
    #[inline]
    fn get_scope_skill(&self, scope: Scope) -> Result<Option<Arc<LinkedSkill>>, StaleHandle> {
        Ok(self.scopes.get(scope)?.skill.as_ref().map(|skill| self.cues.get_latest_version(skill)))
    }

    pub(super) fn play_standard_phase(
        &mut self,
        scope: Scope,
        phase: StandardPhase,
    ) -> Result<(), Error> {
        let Some(skill) = self.get_scope_skill(scope)? else { return Ok(()) };
        let index = phase as usize;
        self.stop_members_at(scope, skill.phases[index].id);
        self.play_phase_with_scope_inputs(&PhaseRef { scope, skill, index })
    }

    fn play_phase_with_scope_inputs(&mut self, phase: &PhaseRef) -> Result<(), Error> {
        if !phase.skill.phases[phase.index].entries.is_empty() {
            let mut inputs = self.scopes.copy_inputs(phase.scope)?;
            self.play_phase(phase, &mut inputs);
            self.scopes.recycle_inputs(&mut inputs);
        }
        Ok(())
    }

    /// Validates a trigger of the phase `name`, and stops the cues that last until it. Returns the phase, if
    /// the skill has it.
    fn begin_phase(
        &mut self,
        scope: Scope,
        name: &str,
        inputs: &CastInputs,
    ) -> Result<Option<PhaseRef>, Error> {
        let Some(skill) = self.get_scope_skill(scope)? else { return Ok(None) };
        validate_inputs(inputs)?;
        let id = Label::of(name);
        let index = skill.phases.iter().position(|phase| phase.id == id);
        if index.is_none() {
            self.cues.check_phase(name)?;
        }
        self.stop_members_at(scope, id);
        Ok(index.map(|index| PhaseRef { scope, skill, index }))
    }

    /// Stops the members of `scope` that last until the phase `phase_id`.
    #[inline]
    fn stop_members_at(&mut self, scope: Scope, phase_id: Label) {
        if self.scopes.get(scope).is_ok_and(|state| state.has_stop_phases) {
            self.for_each_member(scope, &mut |fx, handle| {
                if fx.instances[handle].get_stop_phase() == Some(phase_id) {
                    fx.stop_by_rules(handle, EndReason::Stopped, None);
                }
            });
        }
    }

    /// Plays the cues of `phase` with `inputs`, which it leaves unchanged.
    fn play_phase(&mut self, phase: &PhaseRef, inputs: &mut CastInputs) {
        let Ok(state) = self.scopes.get(phase.scope) else { return };
        let context = inputs.context;
        // The cast's aim point belongs to the cast's target.
        let cast_context = &state.inputs.context;
        if context.target != cast_context.target && context.aim == cast_context.aim {
            inputs.context.aim = None;
        }
        let linked = &phase.skill.phases[phase.index];
        if context.seed.is_some() || context.key.is_some() {
            let salt = self.count_trigger(phase.scope, linked.id, &context);
            inputs.context.derive_identity(salt);
        }
        let is_final =
            [StandardPhase::End as usize, StandardPhase::Cancel as usize].contains(&phase.index);
        let options =
            EntryOptions { scope: (!is_final).then_some(phase.scope), ..EntryOptions::default() };
        self.play_entries(&phase.skill.cues, &linked.entries, inputs, &options);
        inputs.context = context;
    }

    /// Counts a trigger of the phase `phase_id`, and returns a hash that identifies it within `scope`. With a
    /// key, each target is counted apart, so that a mispredicted hit on one target does not affect another.
    fn count_trigger(&mut self, scope: Scope, phase_id: Label, context: &Context) -> u64 {
        let target = context.target.filter(|_| context.key.is_some());
        let target_id = target.map_or(0, |target| {
            self.owners.get_last_network_id(target).unwrap_or_else(|| get_handle_bits(target))
        });
        let trigger_id = mix_hashes(phase_id.0, target_id);
        mix_hashes(trigger_id, self.scopes.count_trigger(scope, trigger_id).into())
    }
}

#[inline]
fn validate_inputs(inputs: &CastInputs) -> Result<(), Error> {
    inputs.context.validate()?;
    inputs.params.iter().try_for_each(|&(_, value)| check_property_value(value))
}
