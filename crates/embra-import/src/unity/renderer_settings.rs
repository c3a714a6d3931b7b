//! Reads the renderer settings that several modules depend on.

use super::yaml::Node;

/// Unity's `ParticleSystemRenderMode`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RenderMode {
    Billboard,
    Stretched,
    Horizontal,
    Vertical,
    Mesh,
    None,
}

/// Unity's `ParticleSystemRenderSpace`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RenderAlignment {
    View,
    World,
    Local,
    Facing,
    Velocity,
}

pub(super) fn get_render_mode(renderer: &Node) -> RenderMode {
    use RenderMode::*;
    renderer["m_RenderMode"].to_variant(&[Billboard, Stretched, Horizontal, Vertical, Mesh, None])
}

pub(super) fn get_render_alignment(renderer: &Node) -> RenderAlignment {
    match renderer["m_RenderAlignment"].to_i64() {
        1 => RenderAlignment::World,
        2 => RenderAlignment::Local,
        3 => RenderAlignment::Facing,
        4 => RenderAlignment::Velocity,
        _ => RenderAlignment::View,
    }
}

pub(super) fn get_first_material(renderer: &Node) -> &Node {
    renderer["m_Materials"].items().first().unwrap_or(&Node::Absent)
}

/// Whether `renderer` is set to draw particles, which also takes a material.
pub(super) fn is_renderer_enabled(renderer: &Node) -> bool {
    renderer["m_Enabled"].is_true() && get_render_mode(renderer) != RenderMode::None
}

pub(super) fn draws_particles(renderer: &Node) -> bool {
    is_renderer_enabled(renderer) && !get_first_material(renderer).is_null_reference()
}

/// Whether the particles of `system` are rotated to face their initial direction.
pub(super) fn aligns_to_direction(system: &Node, renderer: &Node) -> bool {
    let shape = &system["ShapeModule"];
    let shape_aligns = shape["enabled"].is_true() && shape["alignToDirection"].is_true();
    let renderer_aligns = get_render_alignment(renderer) == RenderAlignment::Velocity;
    match get_render_mode(renderer) {
        RenderMode::Billboard => shape_aligns || renderer_aligns,
        RenderMode::Mesh => shape_aligns && !renderer_aligns,
        _ => false,
    }
}

/// Whether the orientation of the particles of `system` depends on the emitter's axes.
pub(super) fn rotates_with_emitter(system: &Node, renderer: &Node) -> bool {
    let mode = get_render_mode(renderer);
    let alignment = get_render_alignment(renderer);
    // Before version 4 of the renderer, meshes always rotated with their system.
    let is_legacy_mesh = mode == RenderMode::Mesh && renderer["serializedVersion"].to_i64() < 4;
    matches!(mode, RenderMode::Billboard | RenderMode::Mesh)
        && (matches!(alignment, RenderAlignment::World | RenderAlignment::Local)
            || is_legacy_mesh
            || aligns_to_direction(system, renderer))
}
