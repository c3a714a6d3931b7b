//! Binds aim points and parameters to the positions of sockets.

use glam::Vec3;

use super::Effects;
use crate::error::{Error, Outcome};
use crate::handles::{Handle, Owner};
use crate::instance::{Attachment, BindingTarget, DirtyFlags, SocketBinding};
use crate::property::PropertyKey;

impl Effects {
    /// Keeps the vector parameter `param` at the world position of `socket`, or of `owner` itself if
    /// `socket` is `""`, until the parameter is set or bound again. If `owner` is removed, the parameter
    /// keeps its last value.
    pub fn bind(&mut self, handle: Handle, param: &str, owner: Owner, socket: &str) -> Outcome {
        self.run_command(|fx| {
            let effect_index = fx.instances.get_mut(handle)?.effect_index;
            if let Some(loaded) = fx.registry[effect_index].get_loaded() {
                loaded.effect.param(param)?.coerce_value(Vec3::ZERO.into())?;
            }
            fx.bind_param(handle, param, owner, socket)?;
            fx.mark_dirty(handle, DirtyFlags::TIME);
            Ok(())
        })
    }

    /// Sets the aim point, which the instance is [stretched to](crate::Facing::Span) or
    /// [faces](crate::Facing::Aim).
    pub fn aim(&mut self, handle: Handle, point: impl Into<Vec3>) -> Outcome {
        self.modify_instance(handle, DirtyFlags::POSE, |instance| {
            instance.set_aim_point(point.into())
        })
    }

    pub(super) fn bind_param(
        &mut self,
        handle: Handle,
        param: &str,
        owner: Owner,
        socket: &str,
    ) -> Result<(), Error> {
        let source = self.resolve_attachment(owner, socket)?;
        let target = BindingTarget::Param(self.names.intern(param));
        self.add_binding(handle, source, target);
        Ok(())
    }

    /// Binds `target` to the position of `source`, and evaluates the binding immediately.
    pub(super) fn add_binding(
        &mut self,
        handle: Handle,
        source: Attachment,
        target: BindingTarget,
    ) {
        let teleport_count = self.owners.get_teleport_count(source.owner).unwrap_or(0);
        self.instances.set_binding(handle, SocketBinding { source, target, teleport_count });
        self.evaluate_bindings(handle);
    }

    /// Copies the position of each binding's source to its target, if the source has a pose.
    pub(super) fn evaluate_bindings(&mut self, handle: Handle) {
        let mut dirty = DirtyFlags::empty();
        for index in 0..self.instances[handle].bindings.len() {
            let instance = &mut self.instances[handle];
            let binding = &mut instance.bindings[index];
            let Some(pose) = self.owners.get_last_pose(binding.source) else { continue };
            let teleport_count = self
                .owners
                .get_teleport_count(binding.source.owner)
                .unwrap_or(binding.teleport_count);
            let has_teleported =
                std::mem::replace(&mut binding.teleport_count, teleport_count) != teleport_count;
            match binding.target {
                BindingTarget::Param(name) => {
                    // Expressions see positions without the origin shift.
                    let position = (pose.position.as_dvec3() + self.buckets.get_origin()).as_vec3();
                    let result = self.instances.write_property(
                        handle,
                        PropertyKey::Param(name),
                        position.into(),
                    );
                    dirty |= result.unwrap_or_default();
                }
                BindingTarget::AimPoint => {
                    if has_teleported {
                        dirty |= DirtyFlags::POSE | DirtyFlags::TELEPORT;
                    }
                    if instance.aim_point.replace(pose.position) != Some(pose.position) {
                        dirty |= DirtyFlags::POSE;
                    }
                }
            }
        }
        self.mark_dirty(handle, dirty);
    }

    /// Removes the bindings whose source has been removed, and ends a beam that has lost its end that way.
    pub(super) fn remove_dead_bindings(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        // A waiting instance whose aim point never had a pose ends when it tries to start.
        if instance.get_pending_aim_owner().is_some() {
            return;
        }
        if instance.remove_bindings_if(|source| !self.owners.contains(source.owner)) {
            self.end_beam(handle);
        }
    }
}
