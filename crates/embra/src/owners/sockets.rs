//! Looks up, poses and validates the sockets of owners.

use embra_asset::Diagnostic;
use embra_sim::Pose;

use super::{OwnerStore, Socket};
use crate::error::Error;
use crate::handles::Owner;
use crate::instance::{Attachment, DirtyFlags, InstanceStore};
use crate::names::{Name, NameInterner};
use crate::update_groups::UpdateGroups;
use crate::visit_count::count_visit;

/// This many sockets of each owner are found by linear search, which is faster than hashing.
const LINEAR_SEARCH_COUNT: usize = 8;

impl OwnerStore {
    /// Returns the index of the socket `name` of `owner`, which must be alive.
    #[inline]
    fn find_socket(&self, owner: Owner, name: Name) -> Option<usize> {
        let first_sockets = self.owners[owner].sockets.iter().take(LINEAR_SEARCH_COUNT);
        first_sockets
            .inspect(|_| count_visit())
            .position(|socket| socket.name == name)
            .or_else(|| self.socket_indices.get(&(owner, name)).map(|&index| index as usize))
    }

    /// Returns the index of the socket `name` of `owner`, which must be alive. A new socket has no pose.
    pub(crate) fn find_or_add_socket(&mut self, owner: Owner, name: Name) -> usize {
        self.find_socket(owner, name).unwrap_or_else(|| {
            let sockets = &mut self.owners[owner].sockets;
            let index = sockets.len();
            self.socket_pool
                .push(sockets, Socket { name, pose: None, has_moved: false, is_missing: false });
            if index >= LINEAR_SEARCH_COUNT {
                self.socket_indices.insert((owner, name), index as u32);
            }
            index
        })
    }

    /// Removes the index entries of the `sockets` of a removed `owner`.
    pub(super) fn unindex_sockets(&mut self, owner: Owner, sockets: &[Socket]) {
        for socket in sockets.iter().skip(LINEAR_SEARCH_COUNT) {
            self.socket_indices.remove(&(owner, socket.name));
        }
    }

    /// Adds the index entries of the sockets of `owner`, which must be alive.
    pub(super) fn index_sockets(&mut self, owner: Owner) {
        for (index, socket) in (0..).zip(&self.owners[owner].sockets).skip(LINEAR_SEARCH_COUNT) {
            self.socket_indices.insert((owner, socket.name), index);
        }
    }

    /// Makes any reference to an unknown socket of `owner`, which must be alive, add that socket.
    pub(crate) fn enable_dynamic_sockets(&mut self, owner: Owner) {
        self.owners[owner].has_dynamic_sockets = true;
    }

    /// Yields the socket names of `owner` in the order in which they were added.
    pub(crate) fn iter_socket_names<'a>(
        &'a self,
        owner: Owner,
        names: &'a NameInterner,
    ) -> impl ExactSizeIterator<Item = &'a str> {
        let sockets = self.owners.get(owner).map_or(&[][..], |state| &state.sockets);
        sockets.iter().map(|socket| names.resolve(socket.name))
    }

    /// Sets the pose of the socket `name` relative to `owner`, and adds the socket if it is new.
    pub(crate) fn set_socket_pose(
        &mut self,
        owner: Owner,
        name: Name,
        pose: Pose,
    ) -> Result<(), Error> {
        self.check_alive(owner)?;
        let pose = Some(pose.checked()?);
        let index = self.find_or_add_socket(owner, name);
        let state = &mut self.owners[owner];
        let socket = &mut state.sockets[index];
        if socket.pose != pose {
            socket.pose = pose;
            socket.has_moved = true;
            if !std::mem::replace(&mut state.has_moved_sockets, true) {
                self.owners_with_moved_sockets.push(owner);
            }
        }
        Ok(())
    }

    pub(crate) fn mark_socket_missing(&mut self, owner: Owner, name: Name) -> Result<(), Error> {
        self.check_alive(owner)?;
        let index = self.find_or_add_socket(owner, name);
        self.owners[owner].sockets[index].is_missing = true;
        Ok(())
    }

    /// Returns the socket of `attachment`, if it has been marked as missing and has had no pose since.
    pub(crate) fn find_missing_socket(&self, attachment: Attachment) -> Option<Name> {
        let state = self.owners.get(attachment.owner)?;
        let socket = &state.sockets[self.find_socket(attachment.owner, attachment.socket?)?];
        (socket.is_missing && socket.pose.is_none()).then_some(socket.name)
    }

    /// Returns the world pose of `attachment`, if its owner is alive and the pose has been set.
    pub(crate) fn get_attachment_pose(&self, attachment: Attachment) -> Option<Pose> {
        let state = self.owners.get(attachment.owner)?;
        let Some(name) = attachment.socket else { return state.pose };
        let socket = &state.sockets[self.find_socket(attachment.owner, name)?];
        Some(state.pose?.transform_pose(&socket.pose?))
    }

    /// Marks the pose of the instances on moved sockets, in one pass over each owner's instances.
    pub(crate) fn mark_instances_on_moved_sockets(
        &mut self,
        instances: &mut InstanceStore,
        groups: &mut UpdateGroups,
    ) {
        while let Some(owner) = self.owners_with_moved_sockets.pop() {
            let Some(state) = self.owners.get(owner) else { continue };
            for link in &state.dependents.active_links {
                let Some(instance) = link.resolve(instances) else { continue };
                let name = instance.attachment.and_then(|attachment| attachment.socket);
                let index = name.and_then(|name| self.find_socket(owner, name));
                if index.is_some_and(|index| state.sockets[index].has_moved) {
                    groups.mark_dirty(link.handle, instance, DirtyFlags::POSE);
                }
            }
            let state = &mut self.owners[owner];
            state.has_moved_sockets = false;
            state.sockets.iter_mut().for_each(|socket| socket.has_moved = false);
        }
    }

    /// Returns the attachment to `socket`, or to `owner` itself with `None`. An unknown socket is added
    /// if the owner has dynamic sockets, and is an error otherwise.
    #[inline]
    pub(crate) fn resolve_attachment(
        &mut self,
        owner: Owner,
        socket: Option<Name>,
        names: &NameInterner,
    ) -> Result<Attachment, Error> {
        self.check_alive(owner)?;
        match socket.filter(|&name| !self.ensure_socket(owner, name)) {
            Some(name) => Err(self.create_unknown_socket_error(owner, name, names)),
            None => Ok(Attachment { owner, socket }),
        }
    }

    /// Returns whether `owner`, which must be alive, has the socket `name`. Adds a dynamic socket.
    #[inline]
    pub(crate) fn ensure_socket(&mut self, owner: Owner, name: Name) -> bool {
        if self.owners[owner].has_dynamic_sockets {
            self.find_or_add_socket(owner, name);
            return true;
        }
        self.find_socket(owner, name).is_some()
    }

    #[cold]
    fn create_unknown_socket_error(&self, owner: Owner, name: Name, names: &NameInterner) -> Error {
        let message = format!("unknown socket `{}`", names.resolve(name));
        Diagnostic::new(message).help(self.describe_sockets(owner, name, names)).into()
    }

    /// Returns the help text for an `owner` that lacks the socket `name`.
    pub(crate) fn describe_sockets(
        &self,
        owner: Owner,
        name: Name,
        names: &NameInterner,
    ) -> String {
        let mut socket_names: Vec<_> = self.iter_socket_names(owner, names).collect();
        socket_names.retain(|&other| other != names.resolve(name));
        let name_list = socket_names.join(", ");
        match embra_asset::find_closest_name(names.resolve(name), socket_names.iter().copied()) {
            _ if socket_names.is_empty() => {
                "this owner has no sockets: add one with `set_socket`".into()
            }
            Some(suggestion) => format!("did you mean `{suggestion}`? This owner has: {name_list}"),
            None => format!("this owner has: {name_list}"),
        }
    }
}
