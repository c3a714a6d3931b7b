//! Ownership of the RenderingServer's objects.

use godot::classes::RenderingServer;
use godot::prelude::*;

/// A server object, which is freed on drop.
pub(super) struct OwnedRid(pub(super) Rid);

impl Drop for OwnedRid {
    fn drop(&mut self) {
        // The headless server returns invalid ids.
        if self.0.is_valid() {
            RenderingServer::singleton().free_rid(self.0);
        }
    }
}
