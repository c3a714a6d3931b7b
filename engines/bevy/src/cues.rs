//! Resolves each cue file that the game requests to a pack or to a source file.

use async_channel::Sender;
use bevy::asset::LoadState;
use bevy::prelude::*;
use embra::{Effects, Error};

use crate::assets::{CueAsset, is_same_path};
use crate::packs::{PackRegistry, convert_load_error};

struct CueRequest {
    path: String,
    /// The handle that the game was given.
    handle: Handle<CueAsset>,
    /// The asset of the source file, once no pack is going to supply the cues.
    source_handle: Option<Handle<CueAsset>>,
    /// Completes the load of `handle`. `None` afterwards, or if `handle` is `source_handle`.
    result_sender: Option<Sender<Result<CueAsset, Error>>>,
}

impl CueRequest {
    /// Returns the result for `handle`, or `None` while the source file is loading.
    fn poll_result(
        &mut self,
        effects: &mut Effects,
        packs: &PackRegistry,
        server: &AssetServer,
        assets: &Assets<CueAsset>,
    ) -> Option<Result<CueAsset, Error>> {
        if let Some(file) = packs.find_cue_file(&self.path) {
            // The game may have unloaded the file since the pack was added.
            return Some(effects.add_compiled_cues(file).map(|()| default()));
        }
        if let Some(error) = packs.get_source_load_error(&self.path) {
            return Some(Err(error));
        }
        let source = self.source_handle.get_or_insert_with(|| server.load(self.path.clone())).id();
        match (assets.get(source), server.load_state(source)) {
            (Some(file), _) => {
                let mut asset = CueAsset::default();
                asset.effects.clone_from(&file.effects);
                Some(Ok(asset))
            }
            (None, LoadState::Failed(error)) => Some(Err(convert_load_error(&error))),
            (None, _) => None,
        }
    }
}

/// The cue files of [`Fx::load_cues`](crate::Fx::load_cues).
#[derive(Default)]
pub(crate) struct CueRequests {
    requests: Vec<CueRequest>,
    /// The requested source files whose cues the manager does not have yet.
    pub(crate) pending_source_ids: Vec<AssetId<CueAsset>>,
}

impl CueRequests {
    /// Requests the cue file at `path`. Returns a handle that loads when the file's skills can be cast.
    pub(crate) fn load(
        &mut self,
        packs: &PackRegistry,
        server: &AssetServer,
        path: &str,
    ) -> Handle<CueAsset> {
        if let Some(request) =
            self.requests.iter().find(|request| is_same_path(&request.path, path))
            && !server.load_state(&request.handle).is_failed()
        {
            return request.handle.clone();
        }
        self.remove(path);
        let is_source_file = !packs.is_any_pending()
            && packs.find_cue_file(path).is_none()
            && packs.get_source_load_error(path).is_none();
        let request = if is_source_file {
            let handle = server.load(path.to_owned());
            self.pending_source_ids.push(handle.id());
            let source_handle = Some(handle.clone());
            CueRequest { path: path.into(), handle, source_handle, result_sender: None }
        } else {
            let (sender, receiver) = async_channel::bounded(1);
            // The channel closes without a result if the game unloads the file meanwhile.
            let result = async move { receiver.recv().await.unwrap_or_else(|_| Ok(default())) };
            let handle = server.add_async(result);
            let result_sender = Some(sender);
            CueRequest { path: path.into(), handle, source_handle: None, result_sender }
        };
        self.requests.push_mut(request).handle.clone()
    }

    /// Returns whether `source_id` is the source file of a request.
    #[cfg(feature = "compiler")]
    pub(crate) fn is_requested(&self, source_id: AssetId<CueAsset>) -> bool {
        let mut handles = self.requests.iter().filter_map(|request| request.source_handle.as_ref());
        handles.any(|handle| handle.id() == source_id)
    }

    /// Releases the assets of the cue file at `path`.
    pub(crate) fn remove(&mut self, path: &str) {
        for request in self.requests.extract_if(.., |request| is_same_path(&request.path, path)) {
            let source_id = request.source_handle.as_ref().map(Handle::id);
            self.pending_source_ids.retain(|&id| Some(id) != source_id);
        }
    }

    /// Completes the requests that have waited for packs. Call this when no pack is pending.
    pub(crate) fn complete_deferred(
        &mut self,
        effects: &mut Effects,
        packs: &PackRegistry,
        server: &AssetServer,
        assets: &Assets<CueAsset>,
    ) {
        self.requests.retain_mut(|request| {
            if request.result_sender.is_some()
                && let Some(result) = request.poll_result(effects, packs, server, assets)
                && let Some(sender) = request.result_sender.take()
            {
                // Sending fails only if Bevy has canceled the load.
                let _ = sender.try_send(result);
                self.pending_source_ids.extend(request.source_handle.as_ref().map(Handle::id));
            }
            request.result_sender.is_some() || request.source_handle.is_some()
        });
    }
}
