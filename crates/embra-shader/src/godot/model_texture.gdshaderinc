// Reads a model's vertices.

uniform highp usampler2D model_texture : filter_nearest;

uvec4 load_model_quad(int address) {
	ivec2 texel = ivec2(uvec2(uint(address) % ROW_QUAD_COUNT * 2u, uint(address) / ROW_QUAD_COUNT));
	return join_texels(texelFetch(model_texture, texel, 0), texelFetch(model_texture, texel + ivec2(1, 0), 0));
}
