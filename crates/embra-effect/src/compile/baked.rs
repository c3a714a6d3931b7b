//! Loads and validates the baked paths of an emitter.
//!
//! A baked particle stores only the origin and orientation of its path. Modules are still traced,
//! because they affect appearance, and dead-code elimination removes the motion that they compute.

use std::borrow::Cow;

use super::fingerprint::fingerprint_motion;
use super::hierarchy::EventConsumers;
use crate::error::quote_text;
use crate::files::{BakedPaths, Files, PathTables};
use crate::settings::Family;
use crate::{Diagnostic, Emitter, Params, ParticleEventKind};

/// Loads the file that `emitter.baked` names. Returns `None` if the emitter is not baked.
pub(super) fn load_paths(
    emitter: &Emitter,
    consumers: &EventConsumers,
    files: Files,
) -> Result<Option<PathTables>, Diagnostic> {
    if emitter.baked.is_empty() {
        return Ok(None);
    }
    let is_unsupported = |event_kind: &&ParticleEventKind| {
        matches!(
            event_kind,
            ParticleEventKind::Collision | ParticleEventKind::Enter | ParticleEventKind::Exit
        )
    };
    if let Some(event_kind) = consumers.event_kinds.iter().find(is_unsupported) {
        let message = format!("baked paths have no `{}` events", event_kind.as_str());
        return Err(
            Diagnostic::new(message).help("use `birth`, `life` or `death`, or remove `baked`")
        );
    }
    read_tables(&emitter.baked, files).map(Some)
}

fn read_tables(path: &str, files: Files) -> Result<PathTables, Diagnostic> {
    files.get_or_build(path, "tables", || {
        Ok(BakedPaths::from_bytes(&files.read(path)?)?.build_tables())
    })
}

/// Returns `emitter` without its `baked` key if the file was recorded from different settings, so
/// that the emitter is simulated. Calls `warn` if the file is stale or cannot be verified.
pub(super) fn drop_stale_paths<'a>(
    emitter: &'a Emitter,
    params: &Params,
    files: Files,
    warn: impl FnOnce(Diagnostic),
) -> Cow<'a, Emitter> {
    // `load_paths` reports an unreadable file.
    let tables = (!emitter.baked.is_empty()).then(|| read_tables(&emitter.baked, files));
    let Some(Ok(tables)) = tables else { return Cow::Borrowed(emitter) };
    let is_stale = match tables.fingerprint {
        Some(fingerprint) => fingerprint != fingerprint_motion(emitter, params, files),
        None => outlives_emitter(&tables, emitter),
    };
    let name = quote_text(&emitter.baked);
    let report = |message: String| {
        warn(
            Diagnostic::new(message)
                .help("record the paths again with `embra bake`")
                .with_parent_key("baked"),
        )
    };
    if is_stale {
        report(format!(
            "{name} is stale: the emitter's motion has changed, so it is simulated instead"
        ));
        return Cow::Owned(emitter.clone().baked(""));
    }
    if tables.fingerprint.is_none() {
        report(format!("{name} has version 1, so it is played even if the motion has changed"));
    }
    Cow::Borrowed(emitter)
}

/// Whether a path in `tables` lasts longer than `emitter.lifetime`. The default `lifetime` is
/// ignored, because an emitter may only replay a file. So is an emitter with a script, which can
/// set the lifetime.
fn outlives_emitter(tables: &PathTables, emitter: &Emitter) -> bool {
    let has_script =
        emitter.modules.iter().any(|module| module.member.settings().type_name() == "script");
    emitter.lifetime != Emitter::new().lifetime
        && !has_script
        && emitter.lifetime.get_max().is_some_and(|max| tables.max_lifetime > max * 1.001)
}
