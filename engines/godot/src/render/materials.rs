//! The shader, textures and mesh of each material.

use std::rc::Rc;

use embra::asset::Error;
use embra_shader::godot::{Target, translate_source};
use embra_shader::{MaterialVariant, Source, encode_material_uniforms, get_texture_slots};
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::meshes::{MeshCache, ParticleMesh};
use super::rid::OwnedRid;
use super::textures::{SlotTexture, TextureCache};
use super::weak_cache::WeakCache;

/// What the draws of one [`MaterialVariant`] share.
pub(super) struct MaterialResources {
    pub(super) mesh: Rc<ParticleMesh>,
    shader: Rc<OwnedRid>,
    textures: Vec<Rc<SlotTexture>>,
    material_block: PackedFloat32Array,
    program_block: Option<PackedInt32Array>,
}

impl MaterialResources {
    /// Returns a new Godot material, for the draw at `draw_index`.
    pub(super) fn create_material(&self, data_texture: Rid, draw_index: usize) -> OwnedRid {
        let mut server = RenderingServer::singleton();
        let material = OwnedRid(server.material_create());
        server.material_set_shader(material.0, self.shader.0);
        let mut set_uniform =
            |name: &str, value: Variant| server.material_set_param(material.0, name, &value);
        set_uniform("data_texture", data_texture.to_variant());
        set_uniform("draw_index", (draw_index as i32).to_variant());
        set_uniform("material_block", self.material_block.to_variant());
        if let Some(words) = &self.program_block {
            set_uniform("program_block", words.to_variant());
        }
        if let Some(texture) = &self.mesh.model_texture {
            set_uniform("model_texture", texture.0.to_variant());
        }
        for (slot, texture) in self.textures.iter().enumerate() {
            set_uniform(&format!("texture_{slot}"), texture.rid.0.to_variant());
        }
        material
    }
}

#[derive(Default)]
pub(super) struct MaterialFactory {
    /// Keyed by their code.
    shaders: WeakCache<String, OwnedRid>,
    textures: TextureCache,
    meshes: MeshCache,
}

impl MaterialFactory {
    pub(super) fn create_resources(
        &mut self,
        variant: MaterialVariant,
        target: Target,
    ) -> Result<MaterialResources, Error> {
        let material = variant.material;
        // An error in custom WGSL is reported when the effect is loaded.
        let (mut source, _) = Source::from_material(material);
        let program_block = variant.get_program().map(|program| {
            let words;
            (source, words) = source.to_stateless(material, &program);
            PackedInt32Array::from(bytemuck::cast_slice(&words))
        });
        let slots = get_texture_slots(material);
        let textures: Vec<_> =
            slots.iter().map(|slot| self.textures.get_or_create(slot, target)).collect();
        let srgb_slots: Vec<_> = textures.iter().map(|texture| texture.is_srgb).collect();
        let code = translate_source(&source, material, target, &srgb_slots)?;
        let shader = self.shaders.get_or_insert_with(code.clone(), || {
            let mut server = RenderingServer::singleton();
            let shader = OwnedRid(server.shader_create());
            server.shader_set_code(shader.0, &code);
            shader
        });
        Ok(MaterialResources {
            mesh: self.meshes.get_or_create(material),
            shader,
            textures,
            material_block: encode_material_uniforms(material).into(),
            program_block,
        })
    }
}
