//! Commands to all instances with a tag.

use super::Effects;
use crate::error::{Outcome, check_non_negative};
use crate::event::EndReason;
use crate::handles::Handle;
use crate::ids::TagId;
use crate::instance::DirtyFlags;
use crate::registry::PendingTagStop;
use crate::settings::Budget;
use crate::tags::{TagState, iter_tags};

impl Effects {
    /// Selects every instance that has `tag` from its play call, its cue or its effect.
    pub fn tagged(&mut self, tag: &str) -> Tagged<'_> {
        Tagged { fx: self, tag: TagId::from_name(tag) }
    }

    /// Adds `tag` to the instance, or removes it. A tag that the effect defines cannot be removed.
    pub fn set_tag(&mut self, handle: Handle, tag: &str, has_tag: bool) -> Outcome {
        let tag = TagId::from_name(tag);
        self.run_instance_command(handle, |fx| {
            match has_tag {
                true => fx.instances.add_tag(handle, tag),
                false => fx.instances[handle].tags.retain(|&other| other != tag),
            }
            fx.mark_dirty(handle, DirtyFlags::PAUSE | DirtyFlags::TINT);
        })
    }
}

/// The instances with one tag. The pause, visibility, opacity, time scale and budget are stored on the
/// tag, so they also apply to instances that are played later.
#[must_use = "this only selects instances: call a command on it"]
pub struct Tagged<'a> {
    fx: &'a mut Effects,
    tag: TagId,
}

impl Tagged<'_> {
    /// [Stops](Effects::stop) the instances.
    pub fn stop(self) -> Outcome {
        self.end_instances(EndReason::Stopped, |fx, handle| _ = fx.stop(handle))
    }

    /// [Fades out](Effects::fade_out) the instances.
    pub fn fade_out(self, seconds: f32) -> Outcome {
        match check_non_negative("the fade duration", seconds) {
            Ok(_) => self
                .end_instances(EndReason::Stopped, |fx, handle| _ = fx.fade_out(handle, seconds)),
            Err(error) => self.fx.events.report_result(Err(error)),
        }
    }

    /// [Kills](Effects::kill) the instances.
    pub fn kill(self) -> Outcome {
        self.end_instances(EndReason::Killed, |fx, handle| _ = fx.kill(handle))
    }

    /// Stops the instances' time.
    pub fn pause(self) -> Outcome {
        self.modify_state(DirtyFlags::PAUSE, |state| state.is_paused = true)
    }

    /// Reverts [`pause`](Self::pause).
    pub fn resume(self) -> Outcome {
        self.modify_state(DirtyFlags::PAUSE, |state| state.is_paused = false)
    }

    /// Stops drawing the instances.
    pub fn hide(self) -> Outcome {
        self.modify_state(DirtyFlags::PAUSE, |state| state.is_hidden = true)
    }

    /// Reverts [`hide`](Self::hide).
    pub fn show(self) -> Outcome {
        self.modify_state(DirtyFlags::PAUSE, |state| state.is_hidden = false)
    }

    /// Multiplies the instances' alpha by `opacity`, from 0 to 1.
    pub fn dim(self, opacity: f32) -> Outcome {
        match check_non_negative("the opacity", opacity) {
            Ok(opacity) => {
                self.modify_state(DirtyFlags::TINT, |state| state.opacity = opacity.min(1.0))
            }
            Err(error) => self.fx.events.report_result(Err(error)),
        }
    }

    /// Multiplies the instances' time by `scale`.
    pub fn set_time_scale(self, scale: f32) -> Outcome {
        match check_non_negative("the time scale", scale) {
            Ok(scale) => self.modify_state(DirtyFlags::TIME, |state| state.time_scale = scale),
            Err(error) => self.fx.events.report_result(Err(error)),
        }
    }

    /// Sets the budget that the instances share.
    pub fn set_budget(self, budget: Budget) -> Outcome {
        self.fx.budgets.set_tag_budget(self.tag, budget);
        Outcome(Ok(()))
    }

    /// Calls `end` on the instances. An instance whose effect is still loading ends with `reason` once
    /// the effect is found to define the tag.
    fn end_instances(self, reason: EndReason, end: impl FnMut(&mut Effects, Handle)) -> Outcome {
        let last_play_number = self.fx.instances.get_play_count();
        self.fx.registry.defer_tag_stop(&PendingTagStop {
            tag: self.tag,
            reason,
            last_play_number,
        });
        self.visit_instances(end)
    }

    fn modify_state(self, dirty: DirtyFlags, modify: impl FnOnce(&mut TagState)) -> Outcome {
        self.fx.tags.modify_state(self.tag, modify);
        self.visit_instances(|fx, handle| fx.mark_dirty(handle, dirty))
    }

    fn visit_instances(self, visit: impl FnMut(&mut Effects, Handle)) -> Outcome {
        self.fx.for_each_instance(
            |fx, instance| iter_tags(instance, &fx.registry).any(|tag| tag == self.tag),
            visit,
        );
        Outcome(Ok(()))
    }
}
