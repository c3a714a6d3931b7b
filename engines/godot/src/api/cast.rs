//! A script's reference to a running skill.

use embra::cues::{Context, Trigger};
use embra::{Effects, Owner, Scope};
use godot::prelude::*;

use super::cast_inputs::{CastInputs, convert_owner};
use crate::main_loop::run_command;

/// A running skill, as returned by [method Embra.cast].
///
/// Call [method end] or [method cancel] when the skill is over. Freeing its caster cancels it. After that, the methods do
/// nothing.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub(crate) struct EmbraCast {
    scope: Scope,
    base: Base<RefCounted>,
}

impl EmbraCast {
    /// Begins `skill`. After an error, returns a cast that has ended.
    pub(super) fn begin(skill: &str, caster: &Gd<Node>, inputs: &VarDictionary) -> Gd<Self> {
        let scope = run_command(|runtime| {
            runtime.assets.load_leased_files(&mut runtime.effects);
            let context = Context::by(convert_owner(runtime, &caster.to_variant())?);
            let CastInputs { context, parameters } = CastInputs::parse(runtime, context, inputs)?;
            let cast = runtime.effects.cast(skill).context(context);
            let scope = parameters
                .iter()
                .fold(cast, |cast, (name, value)| cast.set(name, *value))
                .try_start();
            CastInputs::find_sockets(runtime, context.caster.into_iter().chain(context.target));
            scope.map_err(|error| error.to_string())
        });
        Gd::from_init_fn(|base| Self { scope: scope.unwrap_or_default(), base })
    }

    fn run<R>(&self, command: impl FnOnce(&mut Effects, Scope) -> R) -> Option<R> {
        run_command(|runtime| {
            let context = runtime.effects.get_scope_context(self.scope).unwrap_or_default();
            let result = command(&mut runtime.effects, self.scope);
            CastInputs::find_sockets(runtime, context.caster.into_iter().chain(context.target));
            Ok(result)
        })
    }

    /// Calls `start` with a builder of `phase` and the owners of `targets`.
    fn play_phase(
        &self,
        phase: &str,
        inputs: &VarDictionary,
        targets: &AnyArray,
        start: impl FnOnce(Trigger, &[Owner]),
    ) {
        run_command(|runtime| {
            let Some(context) = runtime.effects.get_scope_context(self.scope) else {
                return Ok(());
            };
            let CastInputs { context, parameters } = CastInputs::parse(runtime, context, inputs)?;
            let owners = targets
                .iter_shared()
                .map(|target| convert_owner(runtime, &target))
                .collect::<Result<Vec<_>, _>>()?;
            let trigger = runtime.effects.trigger(self.scope, phase).modify_context(|_| context);
            start(
                parameters.iter().fold(trigger, |trigger, (name, value)| trigger.set(name, *value)),
                &owners,
            );
            CastInputs::find_sockets(
                runtime,
                owners.into_iter().chain(context.caster).chain(context.target),
            );
            Ok(())
        });
    }
}

#[godot_api]
impl EmbraCast {
    /// Returns `true` until the skill has ended or been canceled.
    #[func]
    fn is_active(&self) -> bool {
        self.run(|effects, scope| effects.is_open(scope)).unwrap_or(false)
    }

    /// Plays the skill's `execute` cues. A skill can be executed any number of times.
    #[func]
    fn execute(&self) -> Gd<Self> {
        self.run(Effects::execute);
        self.to_gd()
    }

    /// Plays the cues of `phase`.
    #[func]
    fn trigger(&self, phase: String) -> Gd<Self> {
        self.trigger_with(phase, VarDictionary::new())
    }

    /// Plays the cues of `phase` with further `inputs`, as for [method Embra.cast_with]. They apply to this phase alone.
    #[func]
    fn trigger_with(&self, phase: String, inputs: VarDictionary) -> Gd<Self> {
        self.play_phase(&phase, &inputs, &VarArray::new(), |trigger, _| _ = trigger.start());
        self.to_gd()
    }

    /// Plays the cues of `phase` once for each node in `targets`, as for an area attack.
    #[func]
    fn trigger_each(&self, phase: String, targets: AnyArray) -> Gd<Self> {
        self.play_phase(&phase, &VarDictionary::new(), &targets, |trigger, owners| {
            _ = trigger.start_on_each(owners)
        });
        self.to_gd()
    }

    /// Plays the cues of `phase` for each link of a chain from the caster through the nodes in `targets`.
    #[func]
    fn trigger_chain(&self, phase: String, targets: AnyArray) -> Gd<Self> {
        self.play_phase(&phase, &VarDictionary::new(), &targets, |trigger, owners| {
            _ = trigger.start_chain(owners)
        });
        self.to_gd()
    }

    /// Changes the cast's `inputs`, as for [method Embra.cast_with]. Cues that are playing take new parameters and a new
    /// tint, and beams and homing projectiles turn to a new target or aim point.
    #[func]
    fn set_inputs(&self, inputs: VarDictionary) -> Gd<Self> {
        run_command(|runtime| {
            let Some(context) = runtime.effects.get_scope_context(self.scope) else {
                return Ok(());
            };
            let CastInputs { context, parameters } = CastInputs::parse(runtime, context, &inputs)?;
            runtime.effects.modify_scope_context(self.scope, |_| context);
            for (name, value) in parameters {
                runtime.effects.set_scope_param(self.scope, &name, value);
            }
            Ok(())
        });
        self.to_gd()
    }

    /// Ends the skill, and plays its `end` cues.
    #[func]
    fn end(&self) {
        self.run(Effects::end_scope);
    }

    /// Ends an interrupted skill. Its `cancel` cues play, but no `end` cue, and no cue that is still delayed.
    #[func]
    fn cancel(&self) {
        self.run(Effects::cancel_scope);
    }
}
