// The camera members of `View` in `view.wgsl`, in a 3D stage that has declared `world_from_camera`.
// Godot's clip space can have Y down and depth from -1. The WGSL has Y up and depth from 0. Depth is reversed in both.
float screen_y_scale = PROJECTION_MATRIX[1][1] < 0.0 ? 1.0 : -1.0;
float depth_scale = 1.0 / (1.0 - CLIP_SPACE_FAR);
mat4 clip_from_engine_clip = mat4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, -screen_y_scale, 0.0, 0.0),
		vec4(0.0, 0.0, depth_scale, 0.0), vec4(0.0, 0.0, 1.0 - depth_scale, 1.0));
mat4 engine_clip_from_clip = mat4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, -screen_y_scale, 0.0, 0.0),
		vec4(0.0, 0.0, 1.0 - CLIP_SPACE_FAR, 0.0), vec4(0.0, 0.0, CLIP_SPACE_FAR, 1.0));
mat4 view_clip_from_world = clip_from_engine_clip * PROJECTION_MATRIX * VIEW_MATRIX;
mat4 view_world_from_clip = INV_VIEW_MATRIX * INV_PROJECTION_MATRIX * engine_clip_from_clip;
vec3 view_right = world_from_camera[0].xyz;
vec3 view_up = world_from_camera[1].xyz;
vec3 view_back = world_from_camera[2].xyz;
vec3 view_eye = world_from_camera[3].xyz;
float view_projection_scale = abs(PROJECTION_MATRIX[1][1]);
float view_aspect = view_projection_scale / abs(PROJECTION_MATRIX[0][0]);
float view_is_perspective = PROJECTION_MATRIX[2][3] != 0.0 ? 1.0 : 0.0;
float view_near_depth = 1.0;
float view_has_scene_depth = 1.0;
