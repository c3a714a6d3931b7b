//! Converts a prefab's `Light` and `MeshRenderer` components, each to an emitter of one particle.

use std::collections::HashSet;

use embra_effect::{Diagnostic, limits};
use toml::Table;

use super::lights::{POINT_LIGHT, SPOT_LIGHT, SPOT_LIGHT_DETAIL, convert_light, read_light_type};
use super::material::load_material;
use super::material_converter::get_mesh_side;
use super::prefab_converter::PrefabConverter;
use super::properties::{MaterialProperties, MaterialUsage, ParticleGeometry};
use super::renderer_settings::get_first_material;
use super::scene::{ActiveComponent, to_right_handed, to_right_handed_rotation};
use super::shader::{Shader, ShaderFamily};
use super::textures::load_texture;
use super::yaml::FileId;
use crate::min_max_curve::MinMaxCurve;
use crate::notes::Loss;
use crate::to_toml::{set_keys, table};

impl PrefabConverter<'_> {
    /// Adds the lights and the meshes, which last as long as the emitters that have been added.
    pub(super) fn add_scene_objects(&mut self) {
        let scene = self.scene;
        let coarse_lod_ids = self.list_coarse_lod_renderers();
        for class_name in ["Light", "MeshRenderer"] {
            for component in scene.list_active_components(class_name) {
                if coarse_lod_ids.contains(&component.id) {
                    continue;
                }
                self.imported.current_emitter.clone_from(&component.game_object.name);
                let result = match class_name {
                    _ if self.emitters.len() >= limits::EMITTERS => {
                        Err(Diagnostic::new("the effect has the maximum number of emitters"))
                    }
                    "Light" => self.convert_light_component(component),
                    _ => self.convert_mesh_component(component),
                };
                match result {
                    Ok(keys) => self.add_single_particle(component, keys),
                    Err(diagnostic) => {
                        self.imported.add_note(Loss::Dropped, class_name, diagnostic)
                    }
                }
            }
        }
    }

    /// Lists the renderers that a `LODGroup` uses only after its first level.
    fn list_coarse_lod_renderers(&self) -> HashSet<FileId> {
        let mut ids = HashSet::new();
        for group in self.scene.list_active_components("LODGroup") {
            for (index, level) in group.fields["m_LODs"].items().iter().enumerate().rev() {
                for id in level["renderers"].items().iter().map(|item| item["renderer"].file_id()) {
                    if index == 0 {
                        ids.remove(&id)
                    } else {
                        ids.insert(id)
                    };
                }
            }
        }
        ids
    }

    /// Adds an emitter with `keys`, whose only particle stays at the transform of `component`.
    fn add_single_particle(&mut self, component: ActiveComponent, mut keys: Table) {
        let game_object = component.game_object;
        set_keys!(
            keys,
            "space" = "local",
            "offset" = to_right_handed(game_object.position),
            "orientation" = to_right_handed_rotation(game_object.rotation),
            "bursts" = [table!("count" = 1.0)],
            "speed" = 0.0
        );
        if self.duration.is_finite() {
            set_keys!(keys, "lifetime" = self.duration);
        } else {
            set_keys!(keys, "persistent" = true);
        }
        self.emitters.add(&game_object.name, keys);
    }

    fn convert_light_component(&mut self, light: ActiveComponent) -> Result<Table, Diagnostic> {
        match read_light_type(light.fields) {
            POINT_LIGHT => {}
            SPOT_LIGHT => self.imported.note_approximation("Light", SPOT_LIGHT_DETAIL),
            _ => return Err(Diagnostic::new("only point lights and spot lights are converted")),
        }
        let keys =
            convert_light(light.fields, MinMaxCurve::Constant(1.0), MinMaxCurve::Constant(1.0));
        Ok(table!("light" = keys, "draw" = table!("type" = "none")))
    }

    fn convert_mesh_component(&mut self, renderer: ActiveComponent) -> Result<Table, Diagnostic> {
        let reference = get_first_material(renderer.fields);
        if reference.is_null_reference() {
            return Err(Diagnostic::new("the renderer has no material"));
        }
        // A mesh with a guessed material could hide the particles, so it is dropped.
        let fields = &load_material(self.project, reference)?;
        let shader = Shader::identify(fields, self.project);
        let properties = MaterialProperties { fields, source: &shader.source };
        match shader.find_main_texture(&properties) {
            Some(slot) => drop(load_texture(self.project, &slot.value["m_Texture"])?),
            None if shader.family == ShaderFamily::Unknown => {
                return Err(Diagnostic::new("the material has a custom shader and no texture"));
            }
            None => {}
        }
        let filter = self.scene.find_sibling_component(renderer.id, "MeshFilter");
        let side = get_mesh_side(&properties, &shader);
        let mesh = self.try_convert_mesh(&filter["m_Mesh"], side)?;
        if renderer.fields["m_Materials"].items().len() > 1 {
            self.imported.note_approximation("Materials", "the whole mesh has the first material");
        }
        let usage = MaterialUsage::from_geometry(ParticleGeometry::Mesh);
        let mut material = self.convert_material(reference, &usage);
        self.convert_sorting(&mut material, renderer.fields);
        set_keys!(material.draw, "type" = "mesh", "file" = mesh.path);
        Ok(table!("size" = 1.0, "size_3d" = renderer.game_object.scale, "draw" = material.draw))
    }
}
