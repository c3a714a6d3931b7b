//! Writes a triangle list as a binary glTF file.

use std::collections::HashMap;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use gltf::json::accessor::{FLOAT, UNSIGNED_INT};
use serde_json::json;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub(crate) position: [f32; 3],
    pub(crate) normal: [f32; 3],
    pub(crate) uv: [f32; 2],
    pub(crate) color: [f32; 4],
}

/// Encodes `triangle_vertices`, which has three vertices for each triangle, as an indexed mesh.
pub(crate) fn encode_glb(triangle_vertices: &[Vertex]) -> Vec<u8> {
    let mut vertices = Vec::new();
    let mut indices_by_bytes = HashMap::new();
    let indices = Vec::from_iter(triangle_vertices.iter().map(|vertex| {
        *indices_by_bytes.entry(bytemuck::bytes_of(vertex)).or_insert_with(|| {
            vertices.push(*vertex);
            vertices.len() as u32 - 1
        })
    }));
    let build_accessor = |byte_offset: usize, accessor_type: &str| {
        json!({
            "bufferView": 0,
            "byteOffset": byte_offset,
            "componentType": FLOAT,
            "count": vertices.len(),
            "type": accessor_type,
        })
    };
    let positions = vertices.iter().map(|vertex| Vec3::from(vertex.position));
    let mut position_accessor = build_accessor(offset_of!(Vertex, position), "VEC3");
    position_accessor["min"] = json!(positions.clone().fold(Vec3::MAX, Vec3::min).to_array());
    position_accessor["max"] = json!(positions.fold(Vec3::MIN, Vec3::max).to_array());
    let vertex_bytes: &[u8] = bytemuck::cast_slice(&vertices);
    let index_bytes: &[u8] = bytemuck::cast_slice(&indices);
    let buffer = [vertex_bytes, index_bytes].concat();
    let root = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{
            "primitives": [{
                "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "COLOR_0": 3 },
                "indices": 4,
            }],
        }],
        "accessors": [
            position_accessor,
            build_accessor(offset_of!(Vertex, normal), "VEC3"),
            build_accessor(offset_of!(Vertex, uv), "VEC2"),
            build_accessor(offset_of!(Vertex, color), "VEC4"),
            {
                "bufferView": 1,
                "componentType": UNSIGNED_INT,
                "count": indices.len(),
                "type": "SCALAR",
            },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": vertex_bytes.len(), "byteStride": size_of::<Vertex>() },
            { "buffer": 0, "byteOffset": vertex_bytes.len(), "byteLength": index_bytes.len() },
        ],
        "buffers": [{ "byteLength": buffer.len() }],
    });
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: root.to_string().into_bytes().into(), bin: Some(buffer.into()) }
        .to_vec()
        .unwrap_or_default()
}
