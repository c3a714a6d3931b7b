//! Connections from engine signals to closures.

use godot::prelude::*;

/// A connection that is removed on drop.
pub(crate) struct Connection {
    source: Gd<Object>,
    signal: &'static str,
    callback: Callable,
}

impl Connection {
    pub(crate) fn new(
        mut source: Gd<Object>,
        signal: &'static str,
        handle: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        let callback = Callable::from_fn(signal, handle);
        // The typed `connect` records a closure for hot reloads, and then warns whenever the editor quits.
        source.call("connect", vslice![signal, callback]);
        Self { source, signal, callback }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.source.is_instance_valid() {
            self.source.disconnect(self.signal, &self.callback);
        }
    }
}
