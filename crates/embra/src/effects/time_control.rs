//! Pauses and scales the time of all instances of an owner or a scope.

use super::Effects;
use crate::error::{Error, Outcome, check_non_negative};
use crate::handles::{Owner, Scope};
use crate::instance::{DirtyFlags, Instance};
use crate::time_control::TimeControl;

impl Effects {
    /// Stops the time of the instances that are attached to `owner`, and of those that are attached later.
    /// [Unscaled](crate::Rules::unscaled) instances continue.
    pub fn pause_owner(&mut self, owner: Owner) -> Outcome {
        self.run_command(|fx| fx.modify_owner_time(owner, &|control| control.is_paused = true))
    }

    /// Reverts [`pause_owner`](Self::pause_owner).
    pub fn resume_owner(&mut self, owner: Owner) -> Outcome {
        self.run_command(|fx| fx.modify_owner_time(owner, &|control| control.is_paused = false))
    }

    /// Multiplies by `scale` the time of the instances that are attached to `owner`, now or later.
    pub fn set_owner_time_scale(&mut self, owner: Owner, scale: f32) -> Outcome {
        self.run_command(|fx| {
            let scale = check_non_negative("the time scale", scale)?;
            fx.modify_owner_time(owner, &|control| control.scale = scale)
        })
    }

    /// Stops the time of the members of `scope`, and of its later cues, until the scope is resumed or ends.
    /// [Unscaled](crate::Rules::unscaled) instances continue.
    pub fn pause_scope(&mut self, scope: Scope) -> Outcome {
        self.run_command(|fx| fx.modify_scope_time(scope, &|control| control.is_paused = true))
    }

    /// Reverts [`pause_scope`](Self::pause_scope).
    pub fn resume_scope(&mut self, scope: Scope) -> Outcome {
        self.run_command(|fx| fx.modify_scope_time(scope, &|control| control.is_paused = false))
    }

    /// Multiplies by `scale` the time of the members of `scope`, and of its later cues, until the scope ends.
    pub fn set_scope_time_scale(&mut self, scope: Scope, scale: f32) -> Outcome {
        self.run_command(|fx| {
            let scale = check_non_negative("the time scale", scale)?;
            fx.modify_scope_time(scope, &|control| control.scale = scale)
        })
    }

    /// Returns the combined time control of the owner and the scope of `instance`.
    #[inline]
    pub(super) fn get_inherited_time(&self, instance: &Instance) -> TimeControl {
        let takes_owner_time = || {
            !instance.rules.unscaled && instance.cue.as_ref().is_none_or(|cue| cue.takes_owner_time)
        };
        match instance.attachment.filter(|_| takes_owner_time()) {
            Some(attachment) => self
                .owners
                .get_time_control(attachment.owner)
                .combine(self.get_scope_time(instance)),
            None => self.get_scope_time(instance),
        }
    }

    /// Returns the time control that `instance` inherits from its scope.
    #[inline]
    pub(super) fn get_scope_time(&self, instance: &Instance) -> TimeControl {
        let scope = instance.scope.filter(|_| !instance.rules.unscaled);
        let state = scope.and_then(|scope| self.scopes.get(scope).ok());
        state.map_or(TimeControl::DEFAULT, |state| state.time_control)
    }

    fn modify_owner_time(
        &mut self,
        owner: Owner,
        modify: &dyn Fn(&mut TimeControl),
    ) -> Result<(), Error> {
        let control = self.owners.get_time_control_mut(owner)?;
        let previous = *control;
        modify(control);
        if *control != previous {
            let mut handles = std::mem::take(&mut self.scratch.members);
            self.owners.collect_attached(owner, &mut self.instances, &mut handles);
            handles.drain(..).for_each(|handle| self.mark_dirty(handle, DirtyFlags::PAUSE));
            self.scratch.members = handles;
        }
        Ok(())
    }

    fn modify_scope_time(
        &mut self,
        scope: Scope,
        modify: &dyn Fn(&mut TimeControl),
    ) -> Result<(), Error> {
        let control = &mut self.scopes.get_mut(scope)?.time_control;
        let previous = *control;
        modify(control);
        if *control != previous {
            self.for_each_member(scope, &mut |fx, handle| fx.mark_dirty(handle, DirtyFlags::PAUSE));
        }
        Ok(())
    }
}
