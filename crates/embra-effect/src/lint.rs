//! Warns about settings that are valid but probably unintended.

use crate::draw::{Blend, Facing, Geometry};
use crate::{Description, Diagnostic, Emitter, Material};

pub(crate) fn lint_effect(description: &Description, used_params: &[bool]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if description.emitters.is_empty()
        && description.includes.is_empty()
        && description.signals.is_empty()
    {
        warnings.push(
            Diagnostic::new("the effect has no emitters").help("add one under `[[emitter]]`"),
        );
    }
    for ((name, _), _) in description.params.0.iter().zip(used_params).filter(|(_, used)| !**used) {
        let diagnostic = Diagnostic::new(format!("no expression uses the parameter `{name}`"));
        let diagnostic =
            diagnostic.help(format!("use it, as in `size = \"0.1 * {name}\"`, or remove it"));
        warnings.push(
            diagnostic.with_parent_key(name.as_str()).with_parent_key("params").with_key_span(),
        );
    }
    warnings
}

/// Upper bounds over all particles of an emitter, for any parameter values.
pub(crate) struct Visibility {
    pub(crate) lifetime: f32,
    pub(crate) size: f32,
    /// For `cutout`, the excess over the cutoff.
    pub(crate) alpha: f32,
    pub(crate) brightness: f32,
    pub(crate) undissolved: f32,
}

/// Returns the first warning for `emitter`. `has_consumers` is whether the game or a sub-emitter
/// consumes its events.
pub(crate) fn lint_emitter(
    emitter: &Emitter,
    material: &Material,
    visibility: Visibility,
    has_consumers: bool,
) -> Option<Diagnostic> {
    let is_zero = |value: &crate::Value| value.get_max() == Some(0.0);
    let has_stream = match (emitter.rate.get_max(), emitter.duration.get_max()) {
        (Some(rate), Some(duration)) if !emitter.looping && emitter.parent.is_none() => {
            rate * duration >= 0.5
        }
        _ => !is_zero(&emitter.rate),
    };
    if !has_stream
        && is_zero(&emitter.rate_over_distance)
        && emitter.bursts.iter().all(|burst| is_zero(&burst.count))
    {
        return Some(
            Diagnostic::new("this emitter emits nothing")
                .help("add `bursts`, or increase `rate` or `duration`"),
        );
    }
    if emitter.max_particles == Some(0) {
        return Some(
            Diagnostic::new("this emitter can have no particles")
                .help("remove the key for no limit")
                .with_parent_key("max_particles"),
        );
    }
    if let Geometry::Sprites { facing, .. } | Geometry::Meshes { facing, .. } = material.geometry
        && emitter.shape.common.align
        && !matches!(facing, Facing::Free | Facing::Axis)
        && emitter.baked.is_empty()
    {
        let diagnostic =
            Diagnostic::new(format!("`align` does nothing with the facing `{}`", facing.as_str()));
        return Some(
            diagnostic
                .help("set `facing = \"free\"` in `draw`")
                .with_parent_key("align")
                .with_parent_key("shape"),
        );
    }
    if has_consumers || emitter.light.is_some() {
        return None;
    }
    lint_visibility(material, visibility)
}

/// Returns a warning if no particle within the `bounds` is visible with `material`.
fn lint_visibility(material: &Material, bounds: Visibility) -> Option<Diagnostic> {
    const CHECK_FACTORS: &str = "check this key, and each module that multiplies it";
    let warn = |cause: &str, key: &str, help: &str| {
        Some(
            Diagnostic::new(format!("particles {cause} are never seen"))
                .help(help)
                .with_parent_key(key),
        )
    };
    let settings = &material.settings;
    let is_transparent = match settings.blend {
        Blend::Opaque => false,
        Blend::Premultiplied => bounds.alpha.max(bounds.brightness) <= 0.0,
        _ => bounds.alpha <= 0.0,
    };
    if bounds.lifetime <= 0.0 {
        warn("with no lifetime", "lifetime", "use a number above 0")
    } else if matches!(material.geometry, Geometry::Nothing) {
        warn("that draw nothing", "draw", "add a `light`, `events` or a sub-emitter")
    } else if bounds.size <= 0.0 {
        warn("with no size", "size", CHECK_FACTORS)
    } else if is_transparent {
        warn("with so little alpha", "color", CHECK_FACTORS)
    } else if settings.blend == Blend::Additive && bounds.brightness <= 0.0 {
        warn(
            "that add no light",
            "color",
            "black needs `blend = \"alpha\"`, and `intensity` must be above 0",
        )
    } else if material.shader.is_none()
        && bounds.undissolved <= 0.0
        && settings.blend != Blend::Opaque
    {
        warn("that are fully dissolved", "draw", "start `dissolve` below 1")
    } else {
        None
    }
}
