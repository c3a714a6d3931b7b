// The vertex shader of sprites: one quad or octagon for each instance.

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, instance: Instance) -> VertexOutput {
    var particle = load_particle(instance);
    var axes = compute_particle_axes(particle);
    if HAS_SCREEN_SIZE {
        let clip_w = (view.clip_from_world * vec4f(particle.position, 1.0)).w;
        // The sprite's width, as a fraction of the view's height.
        let screen_size = max(length(axes[0]) * view.projection_scale * 0.5 / abs(clip_w), 1e-12);
        let max_screen_size = select(1e12, material.max_screen_size, material.max_screen_size > 0.0);
        let scale = min(max(screen_size, material.min_screen_size), max_screen_size) / screen_size;
        // A stretched sprite keeps its length.
        let scales = vec2f(scale, select(scale, 1.0, FACING == VELOCITY || FACING == AXIS));
        axes = mat3x3f(axes[0] * scales.x, axes[1] * scales.y, axes[2]);
        particle.color.a = min(particle.color.a, 1.0) / max(scales.x * scales.y, 1.0);
    }
    var uv = get_quad_uv(vertex_index);
    if HAS_OUTLINE {
        let uv_pair = material.outline[vertex_index / 2u];
        uv = select(uv_pair.xy, uv_pair.zw, (vertex_index & 1u) != 0u);
    }
    let local_position = vec2f(uv.x - 0.5, 0.5 - uv.y) - material.pivot;
    let world_position = particle.position + axes * vec3f(local_position, 0.0);
    return offset_vertex(create_vertex_output(particle, world_position, uv, cross(axes[0], axes[1])), particle.size);
}
