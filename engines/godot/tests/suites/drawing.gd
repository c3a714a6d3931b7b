extends TestCase
## What a 3D camera sees.


func test_wall_hides_effect() -> void:
	var stage := add_stage()
	add_effect_3d(stage, "square")
	var wall := stage.add_quad(Color.GREEN, Vector3(0, 0, 1))
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "behind the wall")
	wall.position.z = -1
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.RED, "in front of the wall")


func test_one_batch_sorts_against_glass() -> void:
	for effect_name: String in ["square", "flash"]:
		var stage := add_stage()
		stage.add_quad(Color(0, 0, 0, 0.999), Vector3.ZERO, 4)
		var near := add_effect_3d(stage, effect_name, Vector3(-0.8, 0, 1))
		var far := add_effect_3d(stage, effect_name, Vector3(0.8, 0, -1))
		assert_color(
			await stage.get_color_at(near.position), Color.RED, effect_name + " before glass"
		)
		assert_color(
			await stage.get_color_at(far.position), Color.BLACK, effect_name + " behind glass"
		)
		stage.queue_free()


func test_each_camera_of_a_world_has_its_own_order() -> void:
	var front := add_stage()
	var back := Stage.new()
	back.world_3d = front.world_3d
	add_child(back)
	back.camera.look_at_from_position(Vector3(0, 0, -5), Vector3.ZERO)
	add_effect_3d(front, "square", Vector3(0, 0, 1))
	add_effect_3d(front, "square", Vector3(0, 0, -1)).set_parameter("color", Color.GREEN)
	assert_color(await front.get_color_at(Vector3.ZERO), Color.RED, "from the front")
	assert_color(await back.get_color_at(Vector3.ZERO), Color.GREEN, "from the back")


func test_worlds_and_layers_are_separate() -> void:
	var stage := add_stage()
	var other := add_stage()
	var node := add_effect_3d(stage, "square")
	assert_color(await other.get_color_at(Vector3.ZERO), Color.BLACK, "in another world")
	node.layers = 4
	stage.camera.cull_mask = 3
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLACK, "on a culled layer")
	stage.camera.cull_mask = 4
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.RED, "on the camera's layer")
	node.reparent(other)
	assert_color(await other.get_color_at(Vector3.ZERO), Color.RED, "after a move to that world")
	node.hide()
	assert_color(await other.get_color_at(Vector3.ZERO), Color.BLACK, "while hidden")


func test_effect_follows_bone() -> void:
	var stage := add_stage()
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("Hand")
	stage.add_child(skeleton)
	Embra.play_on(load_effect("square"), skeleton, "hand")
	await wait_frames(2)
	skeleton.set_bone_pose_position(0, Vector3(1.2, 0.5, 0))
	assert_color(await stage.get_color_at(Vector3(1.2, 0.5, 0)), Color.RED, "at the bone")
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLACK, "at the skeleton's origin")


func test_orthographic_camera_far_from_origin() -> void:
	var stage := add_stage()
	var center := Vector3(3000, 0, -4000)
	stage.camera.set_orthogonal(4, 0.1, 100)
	stage.camera.position += center
	stage.add_quad(Color(0, 0, 0, 0.999), center, 4)
	var near := add_effect_3d(stage, "square", center + Vector3(-0.8, 0, 0.5))
	var far := add_effect_3d(stage, "square", center + Vector3(0.8, 0, -0.5))
	assert_color(await stage.get_color_at(near.position), Color.RED, "before glass")
	assert_color(await stage.get_color_at(far.position), Color.BLACK, "behind glass")


func test_soft_particle_fades_near_geometry() -> void:
	var stage := add_stage()
	add_effect_3d(stage, "soft")
	var wall := stage.add_quad(Color.BLACK, Vector3(0, 0, -0.001))
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLACK, "touching the wall")
	wall.position.z = -1.5
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.RED, "far from the wall")


func test_decal_is_projected_onto_geometry() -> void:
	var stage := add_stage()
	stage.camera.look_at_from_position(Vector3(0, 3, 3), Vector3.ZERO)
	var ground := stage.add_quad(Color.GREEN, Vector3(0, -0.1, 0), 6)
	ground.rotation_degrees.x = -90
	add_effect_3d(stage, "decal")
	assert_color(await stage.get_color_at(Vector3(0.2, -0.1, 0.2)), Color.RED, "inside the box")
	assert_color(await stage.get_color_at(Vector3(0, -0.1, 0.7)), Color.GREEN, "beside the box")
	ground.position.y = -1
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "above distant ground")


func test_distortion_offsets_scene() -> void:
	var stage := add_stage()
	stage.add_quad(Color.GREEN, Vector3(0, 2.0, -0.1), 3)
	stage.add_quad(Color.BLUE, Vector3(0, -2.0, -0.1), 3)
	add_effect_3d(stage, "lens")
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "the scene above")


func test_multiply_tints_scene() -> void:
	var stage := add_stage()
	stage.add_quad(Color.WHITE, Vector3(0, 0, -1))
	add_effect_3d(stage, "stain")
	var expected := Color("#ff8000")
	if is_compatibility():
		expected = Color(Color.WHITE * expected.get_luminance(), 1)
	assert_color(await stage.get_color_at(Vector3.ZERO), expected, "a stain on white")
	stage.environment.glow_enabled = true
	stage.environment.glow_intensity = 0
	assert_color(await stage.get_color_at(Vector3.ZERO), expected, "with glow enabled")


func test_particle_light_reaches_scene() -> void:
	var stage := add_stage()
	var wall := stage.add_quad(Color.WHITE, Vector3(0, 0, -1))
	wall.material_override = StandardMaterial3D.new()
	var node := add_effect_3d(stage, "lamp")
	await wait_frames(2)
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "under the light")
	node.hide()
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLACK, "without the light")


func test_mesh_takes_sun_and_casts_shadow() -> void:
	var stage := add_stage()
	stage.add_quad(Color.WHITE, Vector3(0, 0, -1), 6).material_override = StandardMaterial3D.new()
	var sun := DirectionalLight3D.new()
	sun.shadow_enabled = true
	sun.directional_shadow_max_distance = 10
	sun.light_color = Color.BLUE
	sun.basis = Basis.looking_at(Vector3(1, 0, -1))
	stage.add_child(sun)
	add_effect_3d(stage, "ball")
	var lit_color := await stage.get_color_at(Vector3(-0.3, 0, 0.35))
	assert_true(lit_color.b > 0.8 and lit_color.r < 0.1, "the ball is blue: %s" % lit_color)
	assert_color(await stage.get_color_at(Vector3(1.1, 0, -1)), Color.BLACK, "in the ball's shadow")
	assert_true((await stage.get_color_at(Vector3(-1, 1, -1))).b > 0.6, "the wall is lit")
	var lamp := OmniLight3D.new()
	lamp.light_color = Color.RED
	lamp.position = Vector3(0, 0, 1.5)
	stage.add_child(lamp)
	assert_true((await stage.get_color_at(Vector3.ZERO)).r > 0.8, "an omni light reaches the ball")


func test_fog_covers_smoke_and_dims_glow() -> void:
	var stage := add_stage()
	stage.environment.fog_enabled = true
	stage.environment.fog_density = 2
	stage.environment.fog_light_color = Color(0, 0.5, 0)
	stage.add_quad(Color.BLACK, Vector3(0, 0, -1), 6)
	var smoke := add_effect_3d(stage, "square", Vector3(-1, 0, 0))
	var glow := add_effect_3d(stage, "flash", Vector3(1, 0, 0))
	var fog_color := await stage.get_color_at(Vector3(0, 1.2, 0))
	assert_true(fog_color.g > 0.3, "the fog is visible")
	assert_color(await stage.get_color_at(smoke.position), fog_color, "an alpha-blended particle")
	assert_color(await stage.get_color_at(glow.position), fog_color, "an additive particle")


func test_bright_particle_glows() -> void:
	var stage := add_stage()
	stage.environment.glow_enabled = true
	stage.environment.glow_intensity = 2
	stage.environment.glow_blend_mode = Environment.GLOW_BLEND_MODE_ADDITIVE
	var node := add_effect_3d(stage, "flash")
	node.tint = Color(0.5, 0.5, 0.5)
	var dim_color := await stage.get_color_at(Vector3(0.65, 0, 0))
	node.tint = Color(3, 3, 3)
	var bright_color := await stage.get_color_at(Vector3(0.65, 0, 0))
	assert_true(
		bright_color.r > dim_color.r + 0.1, "%s beside it, and %s" % [bright_color, dim_color]
	)


func test_custom_wgsl_keeps_its_meaning() -> void:
	var stage := add_stage()
	add_effect_3d(stage, "custom")
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "all checks of the shader")


func test_large_stateless_batch_is_paged() -> void:
	var stage := add_stage()
	stage.render_target_update_mode = SubViewport.UPDATE_DISABLED
	add_effect_3d(stage, "sheet")
	await wait_frames(41)
	stage.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	# Particles are red until 0.5 s and then green, and cross the view in 0.5 s.
	assert_color(await stage.get_color_at(Vector3(0.8, 0, 0)), Color.RED, "the old particles")
	assert_color(await stage.get_color_at(Vector3(-1.2, 0, 0)), Color.GREEN, "the new particles")
	await wait_frames(17)
	for x: float in [-1.3, -0.7, 0, 0.7, 1.3]:
		assert_color(await stage.get_color_at(Vector3(x, 0, 0)), Color.GREEN, "at %s, later" % x)
	assert_true(get_statistic("particles") > 5000, "the records exceed one page")
