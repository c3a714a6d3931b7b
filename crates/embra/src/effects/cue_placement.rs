//! Attaches a cue's instance, and finds the far end of its beam or flight.

use embra_asset::Diagnostic;
use embra_sim::Pose;
use glam::Vec3;

use super::Effects;
use crate::error::{Error, StaleHandle};
use crate::handles::{Handle, Owner};
use crate::instance::{Attachment, BindingTarget, InstanceFlags};
use crate::names::Name;
use crate::rules::{Facing, OwnerPolicy};
use crate::skills::{CastInputs, Context, CueBase, CueOrigin, CueTarget, SharedCue};
use crate::warnings::WarningKey;

/// Returns the owner and the socket that `cue` plays on, or `None` if it plays at the aim point.
fn select_attachment(cue: &SharedCue, inputs: &CastInputs) -> Option<Attachment> {
    let context = &inputs.context;
    if let Some(owner) = context.projectile.filter(|_| cue.is_projectile()) {
        return Some(Attachment { owner, socket: None });
    }
    let socket = cue.socket;
    match (cue.target, inputs.origin) {
        _ if cue.base == CueBase::Aim => None,
        (CueTarget::Target, _) => Some(Attachment { owner: context.target?, socket }),
        (CueTarget::Caster, CueOrigin::Caster) => {
            Some(Attachment { owner: context.caster?, socket })
        }
        // A link of a chain starts where the previous link ended.
        (CueTarget::Caster, CueOrigin::PreviousTarget(owner)) => {
            let socket =
                if cue.end_owner == Some(CueTarget::Target) { cue.end_socket } else { socket };
            Some(Attachment { owner, socket })
        }
        (CueTarget::Caster, CueOrigin::Impact) => None,
    }
}

impl Effects {
    /// Sets the attachment, position and aim point of an instance that has not been launched.
    pub(super) fn apply_cue_placement(
        &mut self,
        handle: Handle,
        cue: &SharedCue,
        inputs: &CastInputs,
    ) -> Result<(), Error> {
        let context = &inputs.context;
        let aim_point = self.get_aim_point(context);
        let requested = select_attachment(cue, inputs);
        let attachment = requested.and_then(|requested| self.resolve_cue_socket(cue, requested));
        let removed_attachment = requested.filter(|_| attachment.is_none());
        let last_pose = removed_attachment.and_then(|removed| self.owners.get_last_pose(removed));
        if removed_attachment.is_some()
            && (cue.rules.when_owner_ends == OwnerPolicy::Kill
                || last_pose.is_none() && context.aim.is_none())
        {
            return Err(StaleHandle::Owner.into());
        }
        if requested.is_none()
            && aim_point.is_none()
            && let Some(aimed_owner) = context.target.or(context.caster)
        {
            self.owners.check_alive(aimed_owner)?;
            return Err(Error::invalid("the cue is aimed at an owner that has no pose yet"));
        }

        let instance = &mut self.instances[handle];
        instance.aim_point = aim_point;
        instance.attachment = attachment;
        instance.base_pose = last_pose.unwrap_or(Pose::at(aim_point.unwrap_or(Vec3::ZERO)));
        if removed_attachment.is_some() {
            instance.disable_looping();
        }
        let is_at_impact = requested.is_none() && inputs.origin == CueOrigin::Impact;
        if is_at_impact && instance.rules.facing == Facing::Anchor {
            instance.rules.facing = Facing::Aim;
        }
        if cue.has_end() {
            self.bind_cue_end(handle, cue, context);
        }
        Ok(())
    }

    /// Makes the aim point of a beam or a projectile follow the end that `cue` and `context` select.
    pub(super) fn bind_cue_end(&mut self, handle: Handle, cue: &SharedCue, context: &Context) {
        let end_owner = match cue.end_owner {
            Some(CueTarget::Caster) => context.caster,
            Some(CueTarget::Target) => context.target,
            None => context.target.filter(|_| context.aim.is_none()),
        };
        let requested = end_owner.map(|owner| Attachment { owner, socket: cue.end_socket });
        if let Some(source) =
            requested.and_then(|requested| self.resolve_cue_socket(cue, requested))
        {
            let instance = &mut self.instances[handle];
            // An instance with no aim point waits for the pose of its source.
            instance.aim_point.take_if(|_| !instance.lifecycle.has_started());
            return self.add_binding(handle, source, BindingTarget::AimPoint);
        }
        let last_pose = requested.and_then(|removed| self.owners.get_last_pose(removed));
        let aim_point = last_pose.map(|pose| pose.position).or_else(|| self.get_aim_point(context));
        let instance = &mut self.instances[handle];
        instance.remove_binding(BindingTarget::AimPoint);
        instance.aim_point = aim_point.or(instance.aim_point);
        if requested.is_some() && instance.rules.facing == Facing::Span {
            self.end_beam(handle);
        }
    }

    /// Places an instance that has not been launched on the projectile `carrier`.
    pub(super) fn place_on_carrier(&mut self, handle: Handle, carrier: Handle) {
        let attachment = self.instances[carrier].attachment;
        let pose = self.instances[carrier].world_pose;
        let instance = &mut self.instances[handle];
        instance.parent = Some(carrier);
        instance.attachment = attachment;
        instance.base_pose = pose;
        instance.rules.follow = crate::Follow::ALL;
        // The projectile ends the cues that it carries.
        instance.rules.ends_with_scope = Some(false);
        instance.loop_time_limit = None;
        if instance.rules.facing != Facing::World {
            instance.rules.facing = Facing::Anchor;
            instance.flags.insert(InstanceFlags::AIMED);
        }
    }

    #[inline]
    fn get_aim_point(&self, context: &Context) -> Option<Vec3> {
        context.aim.or_else(|| {
            let owner = context.target.or(context.caster)?;
            Some(self.owners.get_last_pose(Attachment { owner, socket: None })?.position)
        })
    }

    /// Returns `requested`, or its owner's root if the owner lacks the socket. Returns `None` if the owner has
    /// been removed.
    #[inline]
    fn resolve_cue_socket(&mut self, cue: &SharedCue, requested: Attachment) -> Option<Attachment> {
        let Attachment { owner, socket } = requested;
        self.owners.check_alive(owner).ok()?;
        if let Some(name) = socket.filter(|&name| !self.owners.ensure_socket(owner, name)) {
            self.warn_of_missing_socket(cue, owner, name);
            return Some(Attachment { owner, socket: None });
        }
        Some(requested)
    }

    /// Moves a waiting cue, and the end of its beam, from sockets that are marked as missing to their owners' roots.
    pub(super) fn leave_missing_sockets(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        let bound_sources = instance.bindings.iter_mut().map(|binding| &mut binding.source);
        let mut attachments = instance.attachment.iter_mut().chain(bound_sources);
        let missing = attachments.find_map(|attachment| {
            let socket = self.owners.find_missing_socket(*attachment)?;
            attachment.socket = None;
            Some((attachment.owner, socket))
        });
        if let Some((owner, socket)) = missing
            && let Some(cue) = instance.cue.clone()
        {
            self.warn_of_missing_socket(&cue, owner, socket);
            self.evaluate_bindings(handle);
            self.leave_missing_sockets(handle);
        }
    }

    #[cold]
    fn warn_of_missing_socket(&mut self, cue: &SharedCue, owner: Owner, socket: Name) {
        if self.warnings.mark_checked(WarningKey::Socket { cue: cue.id, socket }) {
            let message = format!(
                "the cue `{}` plays at the root of an owner that has no socket `{}`",
                cue.name,
                self.names.resolve(socket)
            );
            let help = self.owners.describe_sockets(owner, socket, &self.names);
            self.events.report_warning(Diagnostic::new(message).help(help).into());
        }
    }
}
