//! The mesh of one particle. Shaders use only `VERTEX_ID`, so its vertices are all zero.

use std::rc::Rc;
use std::sync::Arc;

use embra::asset::Model;
use embra::asset::material::Geometry;
use embra_shader::data_texture::{Quad, ROW_QUAD_COUNT, TEXTURE_WIDTH};
use embra_shader::{PipelineLayout, get_vertex_count};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ArrayType, PrimitiveType};
use godot::prelude::*;

use super::images::{ImageData, ImageFormat};
use super::rid::OwnedRid;
use super::weak_cache::WeakCache;

pub(super) struct ParticleMesh {
    pub(super) rid: OwnedRid,
    /// The vertices of a model.
    pub(super) model_texture: Option<OwnedRid>,
    /// Keeps the address in the mesh's key from being reused.
    _model: Option<Arc<Model>>,
}

#[derive(PartialEq, Eq, Hash)]
enum MeshKey {
    Model { address: usize },
    Generated { vertex_count: u32, is_strip: bool },
}

#[derive(Default)]
pub(super) struct MeshCache {
    meshes: WeakCache<MeshKey, ParticleMesh>,
}

fn create_mesh(primitive: PrimitiveType, vertex_count: usize, indices: Option<&[i32]>) -> OwnedRid {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    let vertices = PackedVector3Array::from(vec![Vector3::ZERO; vertex_count]);
    arrays.set(ArrayType::VERTEX.ord() as usize, &vertices.to_variant());
    if let Some(indices) = indices {
        arrays.set(ArrayType::INDEX.ord() as usize, &PackedInt32Array::from(indices).to_variant());
    }
    let mut server = RenderingServer::singleton();
    let mesh = OwnedRid(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, primitive, &arrays);
    mesh
}

fn create_model_mesh(model: &Arc<Model>) -> ParticleMesh {
    const ROW_SIZE: usize = ROW_QUAD_COUNT * size_of::<Quad>();
    let mut bytes: Vec<u8> = bytemuck::cast_slice(&model.vertices).to_vec();
    bytes.resize(bytes.len().next_multiple_of(ROW_SIZE), 0);
    let size = [TEXTURE_WIDTH as u32, (bytes.len() / ROW_SIZE) as u32];
    let image =
        ImageData { size, format: ImageFormat::Rgba16Uint, has_mipmaps: false, bytes: &bytes };
    let indices = bytemuck::cast_slice(&model.triangles);
    ParticleMesh {
        rid: create_mesh(PrimitiveType::TRIANGLES, model.vertices.len(), Some(indices)),
        model_texture: Some(image.create_texture()),
        _model: Some(model.clone()),
    }
}

impl MeshCache {
    pub(super) fn get_or_create(&mut self, material: &embra::Material) -> Rc<ParticleMesh> {
        if let Geometry::Meshes { model, .. } = &material.geometry {
            let key = MeshKey::Model { address: Arc::as_ptr(model).addr() };
            return self.meshes.get_or_insert_with(key, || create_model_mesh(model));
        }
        let vertex_count = get_vertex_count(&material.geometry);
        let is_strip = PipelineLayout::from_material(material).is_triangle_strip;
        self.meshes.get_or_insert_with(MeshKey::Generated { vertex_count, is_strip }, || {
            let primitive =
                if is_strip { PrimitiveType::TRIANGLE_STRIP } else { PrimitiveType::TRIANGLES };
            ParticleMesh {
                rid: create_mesh(primitive, vertex_count as usize, None),
                model_texture: None,
                _model: None,
            }
        })
    }
}
