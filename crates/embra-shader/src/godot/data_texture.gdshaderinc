// Reads the data texture, whose layout is in `data_texture.rs`. `stages.rs` generates the upper-case constants.

uniform highp usampler2DArray data_texture : filter_nearest;
uniform int draw_index;

uvec4 join_texels(uvec4 low, uvec4 high) {
	return uvec4(low.xz, high.xz) | (uvec4(low.yw, high.yw) << uvec4(16u));
}

uvec4 load_quad(int address) {
	uint row = uint(address) / ROW_QUAD_COUNT;
	ivec3 texel = ivec3(uvec3(uint(address) % ROW_QUAD_COUNT * 2u, row % LAYER_ROW_COUNT, row / LAYER_ROW_COUNT));
	return join_texels(texelFetch(data_texture, texel, 0), texelFetch(data_texture, texel + ivec3(1, 0, 0), 0));
}

int get_header_address() {
	return int(load_quad(0).x) + 2 * draw_index;
}

// Returns whether the camera at `eye` with the axis `back` shows the draw whose header ends with `cameras`.
bool is_shown_by_camera(uvec4 cameras, vec3 eye, vec3 back) {
	int nearest_index = 0;
	float min_distance = 0.0;
	for (int index = 0; index < int(cameras.y); index++) {
		int address = int(cameras.x) + 2 * index;
		float pose_distance = distance(eye, uintBitsToFloat(load_quad(address).xyz))
				+ distance(back, uintBitsToFloat(load_quad(address + 1).xyz));
		if (index == 0 || pose_distance < min_distance) {
			nearest_index = index;
			min_distance = pose_distance;
		}
	}
	return nearest_index == int(cameras.z);
}
