//! Converts a material to keys of an emitter's `draw` table.

use embra_effect::Diagnostic;
use glam::Vec4;
use toml::Table;

use super::material_converter::{AlphaUsage, MaterialConverter, get_mesh_side};
use super::mesh::MeshSide;
use super::prefab_converter::PrefabConverter;
use super::project::{Project, ProjectColorSpace, is_built_in};
use super::properties::{MaterialProperties, MaterialUsage};
use super::shader::{Shader, ShaderFamily};
use super::yaml::{FileId, Node, split_documents};
use crate::files::{decode_text, read_file};
use crate::gamma_blending::compensate_gamma_blending;
use crate::material_graph::MaterialGraph;
use crate::to_toml::{set_keys, table};

/// The ids of Unity's built-in Default-Particle and Default-ParticleSystem materials.
const DEFAULT_PARTICLE_MATERIALS: [FileId; 2] = [10301, 10308];
/// The ids of Unity's built-in Default-Diffuse and Default-Material materials.
const DEFAULT_SOLID_MATERIALS: [FileId; 2] = [10302, 10303];
/// The render queue of transparent materials.
const TRANSPARENT_QUEUE: i64 = 3000;
/// Unity draws the render queues up to this one as opaque geometry.
pub(super) const MAX_OPAQUE_QUEUE: i64 = 2500;
const MAX_QUEUE_OFFSET: i64 = 50;

/// A custom shader that replaces the particle's alpha by the parameter `alpha`.
const REPLACE_ALPHA_SHADER: &str = "\
// Replaces the particle's alpha, which has multiplied the material's, by `params.alpha`.
fn shade(surface: Surface) -> vec4f {
    let alpha = surface.color.a * surface.params.alpha / max(surface.tint.a, 1e-12);
    return vec4f(surface.color.rgb, alpha);
}
";
/// A custom shader that makes the alpha 1.
const IGNORE_ALPHA_SHADER: &str = "\
// The color already includes the alpha, where it applies.
fn shade(surface: Surface) -> vec4f {
    return vec4f(surface.color.rgb, 1.0);
}
";

pub(super) struct Material {
    pub(super) draw: Table,
    /// The value of `draw.color`. The brightness above 1 is in `draw.intensity`.
    pub(super) tint: Vec4,
    /// Whether a texture can have the frames of a flipbook.
    pub(super) has_frames: bool,
    pub(super) blends_frames: bool,
    /// The side that the mesh must have as its front.
    pub(super) mesh_side: MeshSide,
    /// The render queue, relative to that of transparent materials.
    pub(super) queue_offset: i64,
    /// Whether the shader's behavior is inferred from the names of its properties.
    pub(super) is_inferred: bool,
}

/// Reads the fields of the material that `reference` points to. A built-in material has none.
pub(super) fn load_material(project: &Project, reference: &Node) -> Result<Node, Diagnostic> {
    if is_built_in(reference) || reference.is_null_reference() {
        return Ok(Node::Absent);
    }
    let bytes = read_file(project.resolve_path(reference)?)?;
    split_documents(&decode_text(&bytes))?
        .iter()
        .find(|document| document.class_name == "Material")
        .ok_or_else(|| Diagnostic::new("the referenced file contains no material"))?
        .parse()
}

impl MaterialConverter<'_> {
    /// Converts the built-in material `id`.
    fn convert_built_in_material(&mut self, id: FileId) {
        if DEFAULT_SOLID_MATERIALS.contains(&id) {
            self.blend = "opaque";
            set_keys!(self.draw, "lit" = 1.0);
        }
        if let Some(sheet) = self.usage.sprite_sheet {
            self.set_main_texture(sheet, sheet.get_alpha_source());
        } else if !DEFAULT_PARTICLE_MATERIALS.contains(&id) {
            set_keys!(self.draw, "texture" = "builtin:square");
        } else if !self.usage.is_quad() {
            set_keys!(self.draw, "texture" = "builtin:dot");
        }
    }

    /// Sets the `shader` key, if the alpha is not the one that Embra computes.
    fn add_alpha_shader(&mut self) {
        if !matches!(self.blend, "alpha" | "additive" | "multiply") {
            return;
        }
        let mut create_shader = |name, source: &str| {
            table!("file" = self.imported.add_asset("shaders", name, "wgsl", source.into()))
        };
        let particle_alpha = match self.alpha_usage {
            AlphaUsage::Neither => {
                return set_keys!(
                    self.draw,
                    "shader" = create_shader("ignore_alpha", IGNORE_ALPHA_SHADER)
                );
            }
            AlphaUsage::GraphOnly => "1",
            // Embra fades a sprite that it enlarges to its minimum size, and Unity does not.
            AlphaUsage::GraphAndParticle if self.usage.has_min_screen_size => "min(color.a, 1)",
            AlphaUsage::GraphAndParticle => return,
        };
        let mut shader = create_shader("replace_alpha", REPLACE_ALPHA_SHADER);
        set_keys!(shader, "params" = table!("alpha" = particle_alpha));
        set_keys!(self.draw, "shader" = shader);
    }

    fn into_material(mut self) -> Material {
        // A graph that sets alpha makes the default texture white.
        if self.graph.alpha.contains("base.") && self.graph.alpha != MaterialGraph::new().alpha {
            self.draw.entry("texture").or_insert(self.usage.get_default_texture().into());
        }
        self.add_alpha_shader();
        self.graph.write_to(&mut self.draw);
        let intensity = self.tint.truncate().max_element().max(1.0);
        let tint = (self.tint.truncate() / intensity).extend(self.tint.w);
        set_keys!(self.draw, "blend" = self.blend, "intensity" = intensity, "color" = tint);
        if self.blend == "premultiplied" && self.shader.premultiplies_particle_color {
            set_keys!(self.draw, "color" = "rgba(color.a, color.a, color.a, color.a)");
        }
        let queue = self.properties.fields["m_CustomRenderQueue"].to_i64();
        let queue_offset = if queue > MAX_OPAQUE_QUEUE { queue - TRANSPARENT_QUEUE } else { 0 };
        Material {
            draw: self.draw,
            tint,
            has_frames: self.has_frames,
            mesh_side: get_mesh_side(&self.properties, self.shader),
            blends_frames: self.properties.has_keyword("_REQUIRE_UV2")
                || self.properties.has_keyword("_FLIPBOOKBLENDING_ON"),
            queue_offset: queue_offset.clamp(-MAX_QUEUE_OFFSET, MAX_QUEUE_OFFSET),
            is_inferred: self.shader.family == ShaderFamily::Unknown,
        }
    }
}

impl PrefabConverter<'_> {
    /// Converts the material that `reference` points to.
    pub(super) fn convert_material(&mut self, reference: &Node, usage: &MaterialUsage) -> Material {
        let loaded = load_material(self.project, reference);
        let fields = loaded.as_ref().unwrap_or(&Node::Absent);
        let shader = Shader::identify(fields, self.project);
        let mut converter = MaterialConverter {
            project: self.project,
            imported: self.imported,
            properties: MaterialProperties { fields, source: &shader.source },
            shader: &shader,
            usage,
            draw: Table::new(),
            graph: MaterialGraph::new(),
            blend: "alpha",
            tint: Vec4::ONE,
            has_frames: false,
            alpha_usage: AlphaUsage::GraphAndParticle,
        };
        match (&loaded, shader.family) {
            (Err(diagnostic), _) => {
                let detail = format!("replaced by a built-in texture: {diagnostic}");
                converter.imported.note_approximation("Material", detail);
                converter.convert_built_in_material(DEFAULT_PARTICLE_MATERIALS[0]);
            }
            _ if !fields.is_present() => converter.convert_built_in_material(reference.file_id()),
            (_, ShaderFamily::NovaUber) => converter.convert_nova_uber_shader(),
            (_, ShaderFamily::NovaDistortion) => converter.convert_nova_distortion_shader(),
            (_, ShaderFamily::Unity) => converter.convert_standard_shader(),
            (_, ShaderFamily::Unknown) => converter.convert_unknown_shader(),
        }
        converter.convert_render_state();
        if self.project.color_space == ProjectColorSpace::Gamma
            && !converter.draw.contains_key("distortion")
            && converter.alpha_usage == AlphaUsage::GraphAndParticle
        {
            compensate_gamma_blending(&mut converter.graph, converter.blend, usage.layer_count);
        }
        converter.into_material()
    }
}
