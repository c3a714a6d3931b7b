// Moves `vertex_output` by the material's generated `evaluate_vertex_offset`.
fn offset_vertex(vertex_output: VertexOutput, size: f32) -> VertexOutput {
    var output = vertex_output;
    output.position_and_life += vec4f(evaluate_vertex_offset(output, get_surface_point(output), size), 0.0);
    output.clip_position = view.clip_from_world * vec4f(output.position_and_life.xyz, 1.0);
    return output;
}
