//! Delays the end of an asset's load until the pipelines and textures of its effects are ready.

use std::sync::Arc;

use async_channel::{Receiver, Sender};
use bevy::prelude::*;
use embra::{Effect, Effects, LoadBudget};

struct ResourceRequest {
    /// The effects whose resources are not ready yet.
    effects: Vec<Arc<Effect>>,
    /// Dropping this wakes the asset loader.
    completion: Sender<()>,
}

/// The asset loaders' end of the channel. The default never waits.
#[derive(Clone, Default)]
pub(crate) struct ResourceGate {
    requests: Option<Sender<ResourceRequest>>,
}

impl ResourceGate {
    pub(crate) async fn wait_for_resources(&self, effects: Vec<Arc<Effect>>) {
        let Some(requests) = &self.requests else { return };
        let (completion, receiver) = async_channel::bounded(1);
        if requests.send(ResourceRequest { effects, completion }).await.is_ok() {
            let _ = receiver.recv().await;
        }
    }
}

#[derive(Resource)]
pub(crate) struct ResourceRequests {
    receiver: Receiver<ResourceRequest>,
    pending: Vec<ResourceRequest>,
}

impl Drop for ResourceRequests {
    /// Wakes the loaders whose requests are still in the channel.
    fn drop(&mut self) {
        self.receiver.close();
        while self.receiver.try_recv().is_ok() {}
    }
}

/// Returns a gate whose requests go to the [`ResourceRequests`] of `app`.
pub(crate) fn create_gate(app: &mut App) -> ResourceGate {
    let (sender, receiver) = async_channel::unbounded();
    app.insert_resource(ResourceRequests { receiver, pending: Vec::new() });
    ResourceGate { requests: Some(sender) }
}

impl ResourceRequests {
    /// Advances the resources of each request within one frame's budget, and completes those that are ready.
    pub(crate) fn poll_resources(&mut self, effects: &Effects) {
        let Self { receiver, pending } = self;
        pending.extend(std::iter::from_fn(|| receiver.try_recv().ok()));
        let mut budget = LoadBudget::for_frame(effects.settings.threads);
        pending.retain_mut(|request| {
            request.effects.retain(|effect| !effects.poll_resources(effect, &mut budget));
            !request.effects.is_empty() && !request.completion.is_closed()
        });
    }
}
