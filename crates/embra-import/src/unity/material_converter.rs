//! The state for converting one material, and the parts that all shaders share.

use glam::Vec4;
use toml::Table;

use super::mesh::MeshSide;
use super::project::{Project, ProjectColorSpace};
use super::properties::{MaterialProperties, MaterialUsage, ParticleGeometry};
use super::shader::Shader;
use crate::imported::Imported;
use crate::material_graph::MaterialGraph;
use crate::min_max_gradient::srgb_to_linear;
use crate::notes::Loss;
use crate::to_toml::set_keys;

// The values of Unity's `CullMode`.
const CULL_FRONT: i64 = 1;
const CULL_BACK: i64 = 2;
/// The value of Unity's `CompareFunction` that passes every pixel.
const COMPARE_ALWAYS: i64 = 8;

/// Which factors make up the alpha that a pixel is blended with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlphaUsage {
    GraphAndParticle,
    GraphOnly,
    /// The alpha is 1.
    Neither,
}

pub(super) struct MaterialConverter<'a> {
    pub(super) project: &'a Project,
    pub(super) imported: &'a mut Imported,
    pub(super) properties: MaterialProperties<'a>,
    pub(super) shader: &'a Shader,
    pub(super) usage: &'a MaterialUsage<'a>,
    pub(super) draw: Table,
    pub(super) graph: MaterialGraph,
    /// The value of `draw.blend`.
    pub(super) blend: &'static str,
    /// The linear color that multiplies the particle's color.
    pub(super) tint: Vec4,
    /// Whether a texture can have the frames of a flipbook, as no built-in fallback can.
    pub(super) has_frames: bool,
    pub(super) alpha_usage: AlphaUsage,
}

/// Returns the side of a mesh that must become its front, so that the same faces are culled.
pub(super) fn get_mesh_side(properties: &MaterialProperties, shader: &Shader) -> MeshSide {
    let culls_front =
        shader.fixed_blend.is_none() && properties.get_float("_Cull").to_i64() == CULL_FRONT;
    if culls_front { MeshSide::Inside } else { MeshSide::Outside }
}

impl MaterialConverter<'_> {
    /// Returns the linear value of the color property `name`, or `default` if the material lacks it.
    pub(super) fn read_linear_color(&self, name: &str, default: Vec4) -> Vec4 {
        let node = self.properties.get_color(name);
        if !node.is_present() {
            return default;
        }
        let color = node.to_color();
        let is_linear = self.project.color_space != ProjectColorSpace::Gamma
            && self.shader.is_hdr_property(name, color);
        if is_linear { color } else { srgb_to_linear(color) }
    }

    /// Converts face culling and the depth test.
    pub(super) fn convert_render_state(&mut self) {
        let properties = self.properties;
        if self.usage.geometry == ParticleGeometry::Mesh && self.shader.fixed_blend.is_none() {
            let cull_mode = properties.get_float("_Cull").to_i64();
            set_keys!(self.draw, "two_sided" = !matches!(cull_mode, CULL_FRONT | CULL_BACK));
        }
        if self.shader.is_custom() && properties.get_float("_ZTest").to_i64() == COMPARE_ALWAYS {
            let detail = "the scene hides particles that are behind it";
            self.imported.add_note(Loss::Dropped, "Depth Test", detail);
        }
    }
}
