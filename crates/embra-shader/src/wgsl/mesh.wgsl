// The vertex shader of mesh particles: one copy of the model for each instance.

struct MeshVertex {
    @location(8) position: vec3f,
    @location(9) normal: vec3f,
    @location(10) uv: vec2f,
    @location(11) color: vec4f,
}

@vertex
fn vertex(model: MeshVertex, instance: Instance) -> VertexOutput {
    var particle = load_particle(instance);
    particle.color *= model.color;
    let axes = compute_particle_axes(particle);
    // The cofactor matrix transforms normals correctly under non-uniform scale.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let normal = normalize_or(cofactors * model.normal, view.back) * select(1.0, -1.0, particle.basis.depth < 0.0);
    let world_position = particle.position + axes * (model.position - vec3f(material.pivot, 0.0));
    var output = offset_vertex(create_vertex_output(particle, world_position, model.uv, normal), particle.size);
    // A caster between an orthographic light and its near plane is flattened onto that plane.
    if IS_SHADOW_MAP && all(transpose(view.clip_from_world)[3].xyz == vec3f()) {
        let z = output.clip_position.z;
        let near_z = select(select(0.0, -1.0, IS_OPENGL), 1.0, view.near_depth > 0.0) * output.clip_position.w;
        output.clip_position.z = select(max(z, near_z), min(z, near_z), view.near_depth > 0.0);
    }
    return output;
}
