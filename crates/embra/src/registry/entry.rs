//! The registry's record of one effect.

use std::sync::Arc;

use embra_asset::{AssetPath, Effect};

use crate::error::Error;
use crate::event::EndReason;
use crate::ids::{EffectId, TagId};
use crate::loaded_effect::LoadedEffect;
use crate::visit_count::count_visit;

#[derive(Clone)]
pub(crate) enum LoadState {
    Unloaded,
    Loading,
    Loaded(Arc<LoadedEffect>),
    Failed(Error),
}

/// A tag was stopped or killed while an effect was loading, when the effect's tags were unknown.
#[derive(Clone)]
pub(crate) struct PendingTagStop {
    pub(crate) tag: TagId,
    pub(crate) reason: EndReason,
    /// Instances with a higher play number were launched after the command, and are not affected.
    pub(crate) last_play_number: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct EffectEntry {
    pub(super) id: EffectId,
    /// The path, or the name under which the effect was added or declared.
    pub(super) label: String,
    pub(super) path: Option<AssetPath>,
    pub(super) is_host_loaded: bool,
    /// The version in the newest loaded pack. It takes precedence over the host and over a file.
    pub(super) packed_effect: Option<Arc<Effect>>,
    pub(super) state: LoadState,
    /// The number of versions that have been loaded.
    pub(super) version_count: u32,
    /// Incremented to invalidate the results of earlier load requests.
    pub(super) request_generation: u32,
    /// The tags that the effect defines.
    pub(super) tags: Arc<[TagId]>,
    pub(super) pending_tag_stops: Vec<PendingTagStop>,
    /// The number of live handles.
    pub(super) instance_count: u32,
    pub(super) play_count: u64,
    /// The registry time of the last use.
    pub(super) last_used_time: f64,
    /// Set by `load` and `preload`, and cleared by `unload`. A pinned effect is never unloaded as unused.
    pub(super) is_pinned: bool,
    /// The number of loaded cues that play the effect.
    pub(super) cue_count: u32,
    /// Whether a load has failed, and neither `load` nor `finish_loading` has returned the error yet.
    pub(super) has_unreported_failure: bool,
    /// The number of instances for which storage is reserved.
    pub(super) reserved_count: usize,
}

impl EffectEntry {
    pub(super) fn new(label: String, path: Option<AssetPath>, time: f64) -> Self {
        Self {
            id: EffectId::from_name(&label),
            label,
            path,
            is_host_loaded: false,
            packed_effect: None,
            state: LoadState::Unloaded,
            version_count: 0,
            request_generation: 0,
            tags: Arc::default(),
            pending_tag_stops: Vec::new(),
            instance_count: 0,
            play_count: 0,
            last_used_time: time,
            is_pinned: false,
            cue_count: 0,
            has_unreported_failure: false,
            reserved_count: 0,
        }
    }

    pub(crate) fn get_id(&self) -> EffectId {
        self.id
    }

    pub(crate) fn get_label(&self) -> &str {
        &self.label
    }

    /// Returns the file name up to the first dot, or the label if there is no path.
    pub(super) fn get_name(&self) -> &str {
        count_visit();
        self.path
            .as_ref()
            .map_or(&self.label, |path| path.file_name().split('.').next().unwrap_or_default())
    }

    #[inline]
    pub(crate) fn get_state(&self) -> &LoadState {
        &self.state
    }

    #[inline]
    pub(crate) fn get_loaded(&self) -> Option<&LoadedEffect> {
        match &self.state {
            LoadState::Loaded(loaded) => Some(loaded),
            _ => None,
        }
    }

    /// Returns the version that is loaded, if any.
    pub(crate) fn get_version(&self) -> Option<u32> {
        self.get_loaded().map(|loaded| loaded.version)
    }

    #[inline]
    pub(crate) fn get_tags(&self) -> &[TagId] {
        &self.tags
    }

    pub(crate) fn get_instance_count(&self) -> u32 {
        self.instance_count
    }

    pub(crate) fn get_play_count(&self) -> u64 {
        self.play_count
    }

    pub(crate) fn get_reserved_count(&self) -> usize {
        self.reserved_count
    }

    pub(crate) fn is_loading(&self) -> bool {
        matches!(self.state, LoadState::Loading)
    }

    /// Returns whether the manager itself is loading the effect, so that a call can block on the load.
    #[cfg(feature = "compiler")]
    pub(crate) fn is_loading_from_file(&self) -> bool {
        self.is_loading() && !self.is_host_loaded
    }

    /// Returns whether nothing references the effect, and it could be loaded again.
    pub(super) fn can_unload(&self) -> bool {
        let is_unreferenced = match &self.state {
            // A second reference belongs to a snapshot or a bucket.
            LoadState::Loaded(loaded) => {
                !self.is_pinned && self.cue_count == 0 && Arc::strong_count(loaded) == 1
            }
            // Clearing a failure makes the next play call read the file again.
            LoadState::Failed(_) => !self.has_unreported_failure || !self.is_pinned,
            LoadState::Unloaded | LoadState::Loading => false,
        };
        is_unreferenced
            && (self.path.is_some() || self.is_host_loaded)
            && self.instance_count == 0
            && self.reserved_count == 0
    }

    /// Restores the usage counts of `saved`. The loaded version is kept, or restored if there is none.
    pub(super) fn restore(&mut self, saved: &Self, time: f64) {
        if self.get_loaded().is_none() && saved.get_loaded().is_some() {
            self.state = saved.state.clone();
            self.tags = saved.tags.clone();
            self.is_pinned |= saved.is_pinned;
        }
        self.is_host_loaded = saved.is_host_loaded;
        self.pending_tag_stops.clone_from(&saved.pending_tag_stops);
        self.instance_count = saved.instance_count;
        self.play_count = saved.play_count;
        self.last_used_time = time;
    }
}
