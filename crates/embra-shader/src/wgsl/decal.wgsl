// The vertex shader of decals: the back faces of a box, moved to the near plane so that they pass
// the depth test. Without scene depth, the box is flattened to a quad.

// The quad corner of each of a face's six vertices, in four bits each, lowest first.
const FACE_CORNERS = 0x321210u;

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, instance: Instance) -> VertexOutput {
    let particle = load_particle(instance);
    let face = vertex_index / 6u;
    let index_in_face = vertex_index % 6u;
    let face_offset = f32(face & 1u) - 0.5;
    let corner = get_quad_uv((FACE_CORNERS >> (4u * index_in_face)) & 3u) - 0.5;
    // As in a triangle strip, each face's second triangle needs its winding reversed.
    let face_position = select(corner, corner.yx, (index_in_face > 2u) != (face_offset < 0.0));
    var local_position = vec3f(face_position, face_offset);
    local_position = select(select(local_position.zxy, local_position.yzx, face < 4u), local_position, face < 2u);

    let basis = particle.basis;
    let z = normalize_or(cross(basis.right, basis.up), vec3f()) * abs(basis.depth);
    let axes = mat3x3f(basis.right, basis.up, z);
    let center = particle.position;
    let has_depth = view.has_scene_depth > 0.0;
    let world_position = center + axes * vec3f(local_position.xy, select(0.0, local_position.z, has_depth));
    var output = create_vertex_output(particle, world_position, vec2f(), z);
    if has_depth {
        let near_clip_z = select(view.near_depth, view.near_depth * 2.0 - 1.0, IS_OPENGL);
        output.clip_position.z = mix(near_clip_z, 0.5, 1e-5) * output.clip_position.w;
    } else {
        // A 2 cm offset towards the camera avoids z-fighting with the surface below.
        let offset_position = world_position + get_direction_to_camera(world_position) * 0.02;
        output.clip_position = view.clip_from_world * vec4f(offset_position, 1.0);
    }
    let cofactors = mat3x3f(cross(axes[1], z), cross(z, axes[0]), cross(axes[0], axes[1]));
    let inverse_rows = cofactors * (1.0 / max(determinant(axes), 1e-30));
    output.decal_row_x = vec4f(inverse_rows[0], -dot(inverse_rows[0], center));
    output.decal_row_y = vec4f(inverse_rows[1], -dot(inverse_rows[1], center));
    output.decal_row_z = vec4f(inverse_rows[2], -dot(inverse_rows[2], center));
    return output;
}
