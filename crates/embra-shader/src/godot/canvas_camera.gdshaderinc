// The camera members of `View` in `view.wgsl`, in a 2D stage that has declared `clip_position`, `view_projection_scale`
// and `view_aspect`. Only a fragment's own position is ever projected, so the transform is constant.
mat4 view_clip_from_world = mat4(vec4(0.0), vec4(0.0), vec4(0.0), vec4(clip_position, 0.5, 1.0));
mat4 view_world_from_clip = mat4(1.0);
vec3 view_right = vec3(1.0, 0.0, 0.0);
vec3 view_up = vec3(0.0, 1.0, 0.0);
vec3 view_back = vec3(0.0, 0.0, 1.0);
vec3 view_eye = vec3(0.0, 0.0, 10.0);
float view_is_perspective = 0.0;
float view_near_depth = 1.0;
float view_has_scene_depth = 0.0;
float scene_depth = 0.0;
float screen_y_scale = 1.0;
