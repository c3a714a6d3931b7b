//! Lets emitters be stateless, unless Bevy's transparent objects make that slower.

use std::sync::atomic::{AtomicUsize, Ordering};

use bevy::prelude::*;
use bevy::render::Extract;

use super::state::RenderState;
use crate::fx::Embra;

/// A stateless batch is drawn again for each transparent object within its bounds. Above this many further particles in a
/// frame, all particles are simulated, and so drawn once.
const MAX_REPEATED_PARTICLE_COUNT: usize = 1_000_000;

/// The number of depths at which transparent objects split the views' draws, summed over the views.
#[derive(Resource, Default)]
pub(super) struct SplitDepthCount(AtomicUsize);

pub(super) fn count_split_depths(state: Res<RenderState>, count: Extract<Res<SplitDepthCount>>) {
    count.0.store(
        state.views.values().map(|camera_view| camera_view.view.dividers.len()).sum(),
        Ordering::Relaxed,
    );
}

pub(super) fn declare_stateless_drawing(mut embra: ResMut<Embra>, count: Res<SplitDepthCount>) {
    let depth_count = count.0.load(Ordering::Relaxed);
    let is_faster =
        depth_count == 0 || embra.stats().particles <= MAX_REPEATED_PARTICLE_COUNT / depth_count;
    embra.set_stateless_drawing(is_faster);
}
