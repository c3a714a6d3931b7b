//! Extends the lifetime of ribbon points, so that the tail moves continuously.
//!
//! The tail is interpolated between the two oldest points, and reaches the younger point when the
//! older one dies. For the tail to have the age `lifetime`, the older point must live one spawn
//! interval longer.

use std::borrow::Cow;

use super::hierarchy::EventConsumers;
use super::renderers::{RendererDraft, find_strand_count};
use crate::draw::{Geometry, MaterialDraft};
use crate::settings::Family;
use crate::{Emitter, Particle, Value};

/// Returns `emitter` with one spawn interval added to `lifetime`, if `emitter` is a ribbon with a
/// constant rate and lifetime, and only the ribbon would be affected.
pub(super) fn extend_lifetime<'a>(
    emitter: &'a Emitter,
    consumers: &EventConsumers,
    drafts: &mut [RendererDraft],
) -> Cow<'a, Emitter> {
    let (Some(strand_count), &Value::Constant(rate), &Value::Constant(lifetime)) =
        (find_strand_count(drafts), &emitter.rate, &emitter.lifetime)
    else {
        return Cow::Borrowed(emitter);
    };
    let interval = strand_count as f32 / rate;
    let uses_lifetime = emitter
        .modules
        .iter()
        .any(|module| matches!(module.member.settings().type_name(), "script" | "follow_path"));
    let is_observed = uses_lifetime
        || drafts.iter().any(|draft| !matches!(draft.get_geometry(), Geometry::Ribbons { .. }))
        || emitter.persistent
        || !consumers.event_kinds.is_empty()
        || consumers.has_manual_child
        || !emitter.bursts.is_empty()
        || !emitter.baked.is_empty()
        || emitter.max_particles.is_some()
        || emitter.light.is_some()
        || emitter.parent.as_ref().is_some_and(|parent| parent.lifetime);
    if is_observed || interval > lifetime {
        return Cow::Borrowed(emitter);
    }
    for draft in drafts {
        draft.material.visible_life_fraction = lifetime / (lifetime + interval);
    }
    Cow::Owned(emitter.clone().lifetime(lifetime + interval))
}

/// Returns `stored` with the emitter's original `lifetime`, so that curves over life end at that
/// age.
pub(super) fn restore_lifetime<'t>(stored: &Particle<'t>, draft: &MaterialDraft) -> Particle<'t> {
    let mut p = stored.clone();
    if draft.visible_life_fraction < 1.0 {
        p.lifetime *= draft.visible_life_fraction;
        p.age = p.age.min(p.lifetime);
    }
    p
}
