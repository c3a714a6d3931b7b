//! Converts the Renderer module.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3};
use toml::Table;

use super::mesh::MeshSide;
use super::properties::{MaterialUsage, ParticleGeometry};
use super::renderer_settings::{
    RenderAlignment, RenderMode, draws_particles, get_first_material, get_render_alignment,
    is_renderer_enabled,
};
use super::system_converter::SystemConverter;
use super::yaml::Node;
use crate::gamma_blending::estimate_layer_count;
use crate::notes::Loss;
use crate::to_toml::{round_significant, set_keys, table};

/// Unity's default for Max Particle Size, as a fraction of the screen.
const DEFAULT_MAX_PARTICLE_SIZE: f32 = 0.5;
/// The suffixes of the keys of a renderer's four meshes.
const MESH_SLOT_SUFFIXES: [&str; 4] = ["", "1", "2", "3"];
/// The value of `m_MeshDistribution` with which the meshes have weights.
const NON_UNIFORM_MESH_DISTRIBUTION: i64 = 1;

impl SystemConverter<'_, '_> {
    /// Sets the emitter's `draw` table, and its size, which depends on the geometry.
    pub(super) fn convert_renderer(&mut self) {
        let renderer = self.renderer;
        if !draws_particles(renderer) {
            self.note_invisible_renderer();
            self.convert_start_size(Vec3::ONE);
            return set_keys!(self.emitter, "draw" = table!("type" = "none"));
        }
        let sheet = self.read_texture_sheet();
        let is_mesh = self.render_mode == RenderMode::Mesh;
        let usage = MaterialUsage {
            geometry: match self.render_mode {
                RenderMode::Mesh => ParticleGeometry::Mesh,
                RenderMode::Stretched => ParticleGeometry::Stretched,
                _ => ParticleGeometry::Billboard,
            },
            frame_grid: sheet.grid,
            sprite_sheet: sheet.sprites.as_ref().map(|sprites| &sprites.texture),
            custom_data: self.get_module("CustomDataModule").unwrap_or(&Node::Absent),
            layer_count: self.estimate_overlap(),
            has_min_screen_size: !is_mesh && renderer["m_MinParticleSize"].to_f32() > 0.0,
            uv_scale: Vec2::ONE,
        };
        let mut material = self.prefab.convert_material(get_first_material(renderer), &usage);
        self.prefab.convert_sorting(&mut material, renderer);
        // Unity's shaders read no custom data, and NOVA Shader's use of it is converted.
        if usage.custom_data.is_present() && material.is_inferred {
            let detail = "for a custom shader, only data that drives a dissolve is converted";
            self.add_note(Loss::Dropped, "Custom Data", detail);
        }
        let mut draw = material.draw;
        let pivot = renderer["m_Pivot"].to_vec3_or(0.0);
        set_keys!(draw, "facing" = self.convert_facing(), "pivot" = [-pivot.x, -pivot.y]);
        if pivot.z != 0.0 {
            self.note_approximation("Pivot", "Z is ignored");
        }
        let geometry_scale = if is_mesh {
            self.convert_mesh_renderer(&mut draw, material.mesh_side);
            self.convert_mesh_flip();
            Vec3::ONE
        } else {
            let sprite_scale =
                sheet.sprites.as_ref().map_or(Vec2::ONE, |sprites| sprites.quad_scale);
            self.convert_billboard(&mut draw, pivot) * sprite_scale.extend(1.0)
        };
        self.convert_start_size(geometry_scale);
        if let Some(mut flipbook) = self.convert_flipbook(&sheet).filter(|_| material.has_frames) {
            set_keys!(flipbook, "blend" = material.blends_frames);
            set_keys!(draw, "flipbook" = flipbook);
        }
        set_keys!(self.emitter, "draw" = draw);
    }

    /// Reports why the particles are not drawn, unless the render mode is None.
    fn note_invisible_renderer(&mut self) {
        if is_renderer_enabled(self.renderer) {
            let detail = "the renderer has no material, so the emitter draws nothing: set `draw`";
            self.note_approximation("Material", detail);
        } else if self.render_mode != RenderMode::None {
            let detail = "the renderer is disabled, so the emitter draws nothing: set `draw`";
            self.note_approximation("Renderer", detail);
        }
    }

    /// Estimates the number of layers at a typical pixel of the system.
    fn estimate_overlap(&self) -> f32 {
        let particle_count = self.estimate_particle_count(&self.read_emission());
        let travel = self.get_start_speed().mean().abs() * self.get_lifetime().mean();
        let extent = self.estimate_shape_width() + Vec2::new(travel / 2.0, travel / 4.0);
        let size = self.get_start_size().mean() * self.uniform_scale;
        // Of particles that fade or shrink, about half count.
        let fades =
            ["ColorModule", "SizeModule"].iter().any(|name| self.get_module(name).is_some());
        let weight = if fades { 0.5 } else { 1.0 };
        estimate_layer_count(particle_count.min(self.get_max_particles()) * weight, size, extent)
    }

    /// Returns the value of `draw.facing`.
    fn convert_facing(&mut self) -> &'static str {
        let alignment = get_render_alignment(self.renderer);
        match (self.render_mode, alignment) {
            (RenderMode::Stretched, _) | (RenderMode::Mesh, RenderAlignment::Velocity) => {
                "velocity"
            }
            (RenderMode::Horizontal, _) => "horizontal",
            (RenderMode::Vertical, _) => "vertical",
            _ if !self.swaps_yz => {
                if alignment == RenderAlignment::Velocity
                    || alignment == RenderAlignment::World && !self.align_to_world()
                {
                    self.note_approximation(
                        "Render Alignment",
                        "particles are aligned to the emitter, or to their initial direction",
                    );
                }
                "free"
            }
            (_, RenderAlignment::Facing) => "eye",
            _ if self.renderer["m_AllowRoll"].is_false() => {
                self.note_approximation("Allow Roll", "particles roll with the camera");
                "camera"
            }
            _ => "camera",
        }
    }

    /// Sets the mesh keys of `draw`.
    fn convert_mesh_renderer(&mut self, draw: &mut Table, side: MeshSide) {
        let renderer = self.renderer;
        let mut choices = Vec::new();
        for suffix in MESH_SLOT_SUFFIXES {
            let reference = &renderer[&format!("m_Mesh{suffix}")];
            let weight = match renderer["m_MeshDistribution"].to_i64() {
                NON_UNIFORM_MESH_DISTRIBUTION => {
                    renderer[&format!("m_MeshWeighting{suffix}")].to_f32_or(1.0)
                }
                _ => 1.0,
            };
            if !reference.is_null_reference() && weight > 0.0 {
                choices.push((self.prefab.convert_mesh(reference, side), weight));
            }
        }
        if choices.is_empty() {
            choices.push((self.prefab.convert_mesh(&renderer["m_Mesh"], side), 1.0));
        }
        if choices.iter().all(|(mesh, _)| mesh.path == "builtin:quad")
            && !draw.contains_key("material")
        {
            draw.entry("texture").or_insert("builtin:dot".into());
        }
        // A mesh's pivot is in units of its bounding box.
        let pivot = renderer["m_Pivot"].to_vec3_or(0.0).truncate() * choices[0].0.extent;
        set_keys!(draw, "type" = "mesh", "pivot" = (-pivot).to_array());
        if let [(mesh, _)] = &choices[..] {
            set_keys!(draw, "file" = mesh.path.as_str());
        } else {
            let meshes = choices
                .into_iter()
                .map(|(mesh, weight)| table!("file" = mesh.path, "weight" = weight));
            set_keys!(draw, "meshes" = meshes.collect::<Vec<_>>());
        }
    }

    /// Returns the probability that a particle is mirrored along each axis.
    fn read_flip_probabilities(&self) -> Vec3 {
        let legacy_flip = self.get_module("UVModule").map_or(Vec3::ZERO, |sheet| {
            Vec3::new(sheet["flipU"].to_f32(), sheet["flipV"].to_f32(), 0.0)
        });
        self.renderer["m_Flip"].to_vec3_or(0.0).max(legacy_flip)
    }

    fn convert_mesh_flip(&mut self) {
        let probabilities = self.read_flip_probabilities();
        if probabilities != Vec3::ZERO {
            let signs = probabilities
                .to_array()
                .map(|probability| format!("rand() < {} ? -1 : 1", round_significant(probability)));
            let spawn = table!("size_3d" = format!("size_3d * vec3({})", signs.join(", ")));
            self.modules.push(table!("type" = "script", "name" = "flip", "spawn" = spawn));
        }
    }

    /// Sets the billboard keys of `draw`, and returns the scale that the quad needs.
    fn convert_billboard(&mut self, draw: &mut Table, pivot: Vec3) -> Vec3 {
        let renderer = self.renderer;
        let flip = self.read_flip_probabilities();
        // The U axis of a stretched billboard runs along its length.
        let is_stretched = self.render_mode == RenderMode::Stretched;
        let [flip_x, flip_y] = if is_stretched { [flip.y, flip.x] } else { [flip.x, flip.y] };
        set_keys!(draw, "flip_x" = flip_x, "flip_y" = flip_y);
        let min_size = renderer["m_MinParticleSize"].to_f32();
        let max_size = renderer["m_MaxParticleSize"].to_f32();
        // At or above the default, the limit only reduces overdraw near the camera, so it is dropped.
        let max_size = if max_size < DEFAULT_MAX_PARTICLE_SIZE { max_size } else { 0.0 };
        set_keys!(draw, "screen_size" = [min_size, max_size]);
        match self.render_mode {
            RenderMode::Stretched => {}
            // In these modes the size is the quad's diagonal.
            RenderMode::Horizontal | RenderMode::Vertical => return Vec3::splat(FRAC_1_SQRT_2),
            _ => return Vec3::ONE,
        }
        // The quad extends behind the particle, or ahead of the particle if its length is negative.
        let length_scale = renderer["m_LengthScale"].to_f32_or(2.0);
        let velocity_scale = renderer["m_VelocityScale"].to_f32();
        let extends_ahead =
            if length_scale == 0.0 { velocity_scale < 0.0 } else { length_scale < 0.0 };
        let head_offset = if renderer["m_FreeformStretching"].is_true() { 0.0 } else { 0.5 };
        let head_offset = if extends_ahead { -head_offset } else { head_offset };
        set_keys!(
            draw,
            "stretch" = velocity_scale.abs() / self.simulation_speed,
            "pivot" = [-pivot.x, head_offset - pivot.y / length_scale.abs().max(1.0)]
        );
        if renderer["m_RotateWithStretchDirection"].is_false() && head_offset == 0.0 {
            self.note_approximation("Rotate With Stretch", "particles rotate with their velocity");
        }
        if extends_ahead {
            set_keys!(draw, "flip_y" = 1.0 - flip_y);
        }
        if renderer["m_CameraVelocityScale"].to_f32() != 0.0 {
            self.add_note(
                Loss::Dropped,
                "Camera Scale",
                "camera motion does not stretch particles",
            );
        }
        Vec3::new(1.0, length_scale.abs(), 1.0)
    }
}
