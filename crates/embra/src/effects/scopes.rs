//! Opens and closes scopes, and changes the inputs of a running cast.

use embra_asset::{Color, ParamValue};
use glam::Vec3;

use super::Effects;
use crate::error::{Error, Outcome};
use crate::event::EndReason;
use crate::handles::{Handle, Owner, Scope};
use crate::instance::{DirtyFlags, InstanceFlags, LoopMode};
use crate::property::check_property_value;
use crate::rules::Release;
use crate::skills::{CastInputs, Context, StandardPhase};
use crate::time_control::TimeControl;

/// How a scope ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScopeEnding {
    Completed,
    /// Members that are still delayed do not play.
    Canceled,
}

impl Effects {
    /// Opens a scope that [`during`](crate::Play::during) can bind instances to. For a scope with cues, see
    /// [`cast`](Self::cast).
    pub fn begin_scope(&mut self) -> Scope {
        self.scopes.open(None, CastInputs::default(), None)
    }

    /// Returns whether `scope` has not ended.
    pub fn is_open(&self, scope: Scope) -> bool {
        self.scopes.contains(scope)
    }

    /// Returns the live instances of `scope`.
    pub fn members(&self, scope: Scope) -> impl Iterator<Item = Handle> {
        self.scopes.iter_members(scope, &self.instances)
    }

    /// Ends `scope` and the instances bound to it, and plays its skill's `end` cues.
    pub fn end_scope(&mut self, scope: Scope) -> Outcome {
        self.run_command(|fx| {
            fx.play_standard_phase(scope, StandardPhase::End)?;
            fx.close_scope(scope, ScopeEnding::Completed)
        })
    }

    /// Ends an interrupted `scope`, and plays its skill's `cancel` cues. No `end` cue plays, and no cue that
    /// is still delayed.
    pub fn cancel_scope(&mut self, scope: Scope) -> Outcome {
        self.run_command(|fx| {
            fx.play_standard_phase(scope, StandardPhase::Cancel)?;
            fx.close_scope(scope, ScopeEnding::Canceled)
        })
    }

    /// Replaces the target and the aim point of a running skill. See
    /// [`modify_scope_context`](Self::modify_scope_context).
    pub fn retarget(&mut self, scope: Scope, target: Option<Owner>, aim: Option<Vec3>) -> Outcome {
        self.modify_scope_context(scope, |context| Context { target, aim, ..context })
    }

    /// Returns the context of an open `scope`.
    pub fn get_scope_context(&self, scope: Scope) -> Option<Context> {
        Some(self.scopes.get(scope).ok()?.inputs.context)
    }

    /// Replaces the context of a running skill with the result of `modify`, for the cues that it plays from
    /// now on. Cues that are playing take a new tint or mask, and its beams and homing projectiles turn to a new
    /// target or aim point. The caster and the key cannot change.
    pub fn modify_scope_context(
        &mut self,
        scope: Scope,
        modify: impl FnOnce(Context) -> Context,
    ) -> Outcome {
        let context = self.scopes.get(scope).map(|state| modify(state.inputs.context));
        self.run_command(|fx| fx.replace_context(scope, context?))
    }

    /// Sets `param` on each cue of a running skill whose effect has that parameter, and on its later cues.
    pub fn set_scope_param(
        &mut self,
        scope: Scope,
        param: &str,
        value: impl Into<ParamValue>,
    ) -> Outcome {
        let value = value.into();
        self.run_command(|fx| {
            check_property_value(value)?;
            let name = fx.intern_cast_param(param);
            fx.scopes.set_param(scope, name, value)?;
            fx.for_each_member(scope, &mut |fx, handle| {
                if fx.instances[handle].cue.is_some() {
                    fx.write_cast_param(handle, name, value);
                    fx.mark_dirty(handle, DirtyFlags::PARAMS);
                }
            });
            Ok(())
        })
    }

    /// Calls `visit` on each member of `scope`. `visit` may end any instance.
    pub(super) fn for_each_member(
        &mut self,
        scope: Scope,
        visit: &mut dyn FnMut(&mut Self, Handle),
    ) {
        let mut handles = std::mem::take(&mut self.scratch.members);
        handles.extend(self.scopes.iter_members(scope, &self.instances));
        for handle in handles.drain(..) {
            if self.instances.contains(handle) {
                visit(self, handle);
            }
        }
        self.scratch.members = handles;
    }

    fn replace_context(&mut self, scope: Scope, context: Context) -> Result<(), Error> {
        context.validate()?;
        let stored = &mut self.scopes.get_mut(scope)?.inputs.context;
        let previous = *stored;
        if context.caster != previous.caster || context.key != previous.key {
            return Err(Error::invalid("the caster and the key of a running skill cannot change"));
        }
        *stored = context;
        self.for_each_member(scope, &mut |fx, handle| {
            fx.update_member(handle, &previous, &context)
        });
        if context.target != previous.target {
            self.register_target(scope);
        }
        Ok(())
    }

    /// Applies the differences between the contexts `previous` and `context` to a member of their scope.
    fn update_member(&mut self, handle: Handle, previous: &Context, context: &Context) {
        let instance = &mut self.instances[handle];
        let Some(cue) = instance.cue.clone() else { return };
        // A cue that was triggered on another target stays with that target.
        let is_retargeted = instance.target == previous.target
            && (context.target != previous.target || context.aim != previous.aim);
        let is_retargeted = is_retargeted && !instance.has_fixed_destination();
        if let Some(projectile) = &mut instance.projectile {
            projectile.inputs.context.copy_changed_style(previous, context);
        }
        let mut dirty = DirtyFlags::empty();
        if context.tint != previous.tint && cue.takes_cast_tint {
            instance.cast_tint = context.tint.unwrap_or(Color::WHITE);
            dirty |= DirtyFlags::TINT;
        }
        if context.mask != previous.mask {
            self.apply_cast_mask(handle, context);
            dirty |= DirtyFlags::BUCKET;
        }
        let instance = &mut self.instances[handle];
        if is_retargeted && instance.parent.is_none() && cue.has_end() {
            instance.target = context.target;
            self.bind_cue_end(handle, &cue, context);
            dirty |= DirtyFlags::POSE | DirtyFlags::TIME;
            dirty.set(DirtyFlags::TELEPORT, context.target != previous.target);
        }
        // A beam can end when it is turned to an owner that has been removed.
        if self.instances.contains(handle) {
            self.mark_dirty(handle, dirty);
        }
    }

    /// Records that the target of `scope` takes part in it. Cancels a skill that belongs to a removed target.
    pub(super) fn register_target(&mut self, scope: Scope) {
        let Ok(state) = self.scopes.get(scope) else { return };
        let Some(target) = state.inputs.context.target else { return };
        if state.get_holder() == Some(target) && !self.owners.contains(target) {
            self.cancel_scope(scope);
        } else {
            self.owners.add_scope(target, scope, |&scope| self.scopes.contains(scope));
        }
    }

    /// Removes `scope`, and releases its members.
    fn close_scope(&mut self, scope: Scope, ending: ScopeEnding) -> Result<(), Error> {
        let mut state = self.scopes.close(scope)?;
        for &handle in state.get_members() {
            if self.instances.is_member(handle, scope) {
                self.instances[handle].scope = None;
                if state.time_control != TimeControl::DEFAULT {
                    self.mark_dirty(handle, DirtyFlags::PAUSE);
                }
                self.release_member(handle, ending);
            }
        }
        self.scopes.recycle(&mut state);
        Ok(())
    }

    /// Stops an instance whose scope has ended, or lets it play to its own end.
    pub(super) fn release_member(&mut self, handle: Handle, ending: ScopeEnding) {
        let instance = &self.instances[handle];
        let is_canceled = ending == ScopeEnding::Canceled
            && instance.is_waiting()
            && instance.parent.is_none()
            && self.groups.get_age(instance) < 0.0;
        let stops = is_canceled || self.ends_with_scope(handle);
        let instance = &mut self.instances[handle];
        // An effect that is still loading can turn out to loop.
        if instance.rules.ends_with_scope.is_none() {
            instance.disable_looping();
        }
        if stops {
            if instance.rules.release != Release::Manual {
                instance.flags.insert(InstanceFlags::ORPHANED);
            }
            self.force_resume(handle);
            self.stop_by_rules(handle, EndReason::ScopeEnded, None);
        } else if instance.is_frozen_by_handle() {
            // The game found the instance through the scope, so nothing is left that would resume it.
            instance.unfreeze();
            self.mark_dirty(handle, DirtyFlags::PAUSE);
        }
    }

    fn ends_with_scope(&self, handle: Handle) -> bool {
        let instance = &self.instances[handle];
        instance.rules.ends_with_scope.unwrap_or_else(|| {
            instance.rules.time_limit.is_none()
                && instance.loop_mode == LoopMode::Repeat
                && self.is_endless(handle)
        })
    }
}
