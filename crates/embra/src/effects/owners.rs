//! Commands to owners, and their effects on attached instances.

use embra_sim::Pose;

use super::Effects;
use crate::error::{Error, Outcome};
use crate::event::EndReason;
use crate::handles::{Handle, Owner};
use crate::ids::Label;
use crate::instance::{Attachment, DirtyFlags, InstanceFlags, Lifecycle, WaitReasons};
use crate::owners::DEFAULT_MASK;
use crate::rules::{Attach, Facing};

impl Effects {
    /// Adds an owner with `sockets`. Instances wait until their owner and socket have a pose.
    pub fn add_owner(&mut self, sockets: &[&str]) -> Owner {
        let owner = self.owners.insert();
        self.add_sockets(owner, sockets);
        owner
    }

    pub(super) fn add_sockets(&mut self, owner: Owner, sockets: &[&str]) {
        for socket in sockets {
            self.owners.find_or_add_socket(owner, self.names.intern(socket));
        }
    }

    /// Adds an owner at `pose`.
    #[inline]
    pub fn add_owner_at(&mut self, pose: impl Into<Pose>) -> Owner {
        let owner = self.owners.insert();
        self.move_owner(owner, pose);
        owner
    }

    /// Adds an owner with dynamic sockets: any socket that a play call or a cue names is created. This
    /// suits a skeleton of which few joints are used. Instances wait until their socket is
    /// [set](Self::set_socket).
    pub fn add_open_owner(&mut self) -> Owner {
        let owner = self.owners.insert();
        self.owners.enable_dynamic_sockets(owner);
        owner
    }

    /// Returns whether `owner` has not been removed.
    pub fn has_owner(&self, owner: Owner) -> bool {
        self.owners.contains(owner)
    }

    /// Moves `owner` to `pose` during the next update, and distributes spawns along the path.
    #[inline]
    pub fn move_owner(&mut self, owner: Owner, pose: impl Into<Pose>) -> Outcome {
        self.run_command(|fx| {
            fx.owners.set_pose(owner, pose.into(), &mut fx.instances, &mut fx.groups)
        })
    }

    /// Moves `owner` to `pose` immediately, with no spawns along the path.
    pub fn teleport_owner(&mut self, owner: Owner, pose: impl Into<Pose>) -> Outcome {
        self.run_command(|fx| {
            fx.owners.teleport(owner, pose.into(), &mut fx.instances, &mut fx.groups)
        })
    }

    /// Shows or hides the instances that are attached to `owner`. Their time continues while hidden.
    pub fn set_owner_visible(&mut self, owner: Owner, is_visible: bool) -> Outcome {
        self.run_command(|fx| {
            fx.owners.set_visible(owner, is_visible, &mut fx.instances, &mut fx.groups)
        })
    }

    /// Sets the default [mask](crate::Rules::mask) of the instances that are attached to `owner`, and of
    /// the cues that it casts.
    pub fn set_owner_mask(&mut self, owner: Owner, mask: u32) -> Outcome {
        self.run_command(|fx| fx.owners.set_mask(owner, mask, &mut fx.instances, &mut fx.groups))
    }

    /// Returns the socket names of `owner`, in the order in which they were added.
    pub fn sockets(&self, owner: Owner) -> impl ExactSizeIterator<Item = &str> {
        self.owners.iter_socket_names(owner, &self.names)
    }

    /// Sets the pose of `socket` relative to `owner`, and adds the socket if it is new.
    pub fn set_socket(&mut self, owner: Owner, socket: &str, pose: impl Into<Pose>) -> Outcome {
        self.run_command(|fx| {
            fx.owners.set_socket_pose(owner, fx.names.intern(socket), pose.into())
        })
    }

    /// Declares that an [open owner](Self::add_open_owner) lacks `socket`, until that is [set](Self::set_socket).
    /// Cues then play at the owner's root with one warning, instead of waiting for the socket.
    pub fn mark_socket_missing(&mut self, owner: Owner, socket: &str) -> Outcome {
        self.run_command(|fx| fx.owners.mark_socket_missing(owner, fx.names.intern(socket)))
    }

    /// Sets the `surface` that selects variants for the cues that hit `owner`, unless their cast names one.
    /// A projectile's impact uses the surface that its target has on arrival.
    pub fn set_owner_surface(&mut self, owner: Owner, surface: Option<Label>) -> Outcome {
        self.run_command(|fx| Ok(fx.owners.set_surface(owner, surface)?))
    }

    /// Removes `owner`. Its instances end according to their [`OwnerPolicy`](crate::OwnerPolicy), and the skills that
    /// belong to it are canceled. Cues that still name it, as for a killing blow, play at its last pose.
    pub fn remove_owner(&mut self, owner: Owner) -> Outcome {
        self.run_command(|fx| {
            let dependents = fx.owners.take_dependents(owner)?;
            for link in dependents.iter_links() {
                if link.resolve(&mut fx.instances).is_some() {
                    fx.orphan_instance(link.handle);
                }
            }
            let is_needed_by_cues = !fx.cues.is_empty() || !dependents.get_scopes().is_empty();
            fx.owners.remove(owner, is_needed_by_cues.then(|| fx.get_moment().time));
            for &scope in dependents.get_scopes() {
                if fx.scopes.get(scope).is_ok_and(|state| state.get_holder() == Some(owner)) {
                    fx.cancel_scope(scope);
                }
            }
            fx.owners.recycle_dependents(owner, dependents);
            Ok(())
        })
    }

    /// Attaches the instance to `socket` of `owner`, or to `owner` itself if `socket` is `""`.
    pub fn attach(&mut self, handle: Handle, owner: Owner, socket: &str, mode: Attach) -> Outcome {
        self.run_command(|fx| {
            fx.instances.get_mut(handle)?;
            let attachment = fx.resolve_attachment(owner, socket)?;
            let instance = &mut fx.instances[handle];
            match mode {
                Attach::KeepOffset => {}
                Attach::KeepWorld => _ = fx.owners.update_instance_pose(instance),
                Attach::Snap => {
                    instance.rules.offset = Pose::IDENTITY.scaled(instance.rules.offset.scale)
                }
            }
            let keeps_world_pose = mode == Attach::KeepWorld;
            instance.attachment = Some(attachment);
            instance.flags.insert(InstanceFlags::COPY_FULL_POSE);
            instance.flags.set(InstanceFlags::KEEP_WORLD_POSE, keeps_world_pose);
            fx.owners.relink(handle, &mut fx.instances);
            let mut dirty = DirtyFlags::POSE | DirtyFlags::PAUSE | DirtyFlags::SKIN;
            dirty.set(DirtyFlags::TELEPORT, !keeps_world_pose);
            fx.mark_dirty(handle, dirty);
            Ok(())
        })
    }

    /// Returns the owner that the instance is attached to.
    pub fn get_owner(&self, handle: Handle) -> Option<Owner> {
        Some(self.instances.get(handle)?.attachment?.owner)
    }

    /// Detaches the instance from its owner, and keeps its world pose.
    pub fn detach(&mut self, handle: Handle) -> Outcome {
        self.run_instance_command(handle, |fx| _ = fx.detach_instance(handle))
    }

    #[inline]
    pub(super) fn resolve_attachment(
        &mut self,
        owner: Owner,
        socket: &str,
    ) -> Result<Attachment, Error> {
        let socket = self.names.intern_optional(socket);
        self.owners.resolve_attachment(owner, socket, &self.names)
    }

    /// Detaches the instance at its owner's latest pose. Returns whether that pose was set.
    pub(super) fn detach_instance(&mut self, handle: Handle) -> bool {
        let instance = &mut self.instances[handle];
        let has_pose = self.owners.update_instance_pose(instance);
        let mask = self.owners.get_instance_mask(instance);
        instance.rules.mask = instance.rules.mask.or((mask != DEFAULT_MASK).then_some(mask));
        instance.attachment = None;
        if instance.rules.facing != Facing::Span {
            instance.rules.facing = Facing::Anchor;
        }
        self.owners.relink(handle, &mut self.instances);
        self.mark_dirty(handle, DirtyFlags::POSE | DirtyFlags::PAUSE);
        has_pose
    }

    /// Applies the [`OwnerPolicy`] of an instance whose owner is about to be removed.
    pub(super) fn orphan_instance(&mut self, handle: Handle) {
        let instance = &mut self.instances[handle];
        // An instance that its owner hid must not appear when it is detached.
        if self.owners.is_owner_hidden(instance) {
            instance.flags.insert(InstanceFlags::HIDDEN);
        }
        instance.flags.insert(InstanceFlags::ORPHANED);
        // A reload could turn a one-shot effect into a looping effect.
        instance.disable_looping();
        // The socket can no longer get a pose.
        if let Some(attachment) = instance.attachment.as_mut().filter(|_| instance.cue.is_some())
            && self.owners.get_attachment_pose(*attachment).is_none()
        {
            attachment.socket = None;
        }
        let has_pose = self.detach_instance(handle);

        let instance = &self.instances[handle];
        let can_play = match instance.lifecycle {
            Lifecycle::Inactive => false,
            // A cue plays even if it is delayed or loading, since the game has no handle to wait on.
            Lifecycle::Waiting(_) if instance.is_logical() && instance.cue.is_none() => has_pose,
            Lifecycle::Waiting(_) if instance.cue.is_some() && instance.parent.is_none() => {
                has_pose
            }
            // A hit effect is often played in the frame in which its target dies, and must still appear.
            Lifecycle::Waiting(reasons) => {
                has_pose
                    && !reasons.contains(WaitReasons::LOAD)
                    && self.registry[instance.effect_index].get_loaded().is_some()
                    && self.groups.get_age(instance) >= 0.0
            }
            Lifecycle::Running { .. } | Lifecycle::Logical => true,
        };
        match can_play {
            true => self.apply_owner_policy(handle, None),
            false => self.destroy_instance(handle, EndReason::OwnerGone),
        }
    }
}
