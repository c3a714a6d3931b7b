extends TestCase
## Must run in a process that has not drawn its effect before.

const COMPILATION_COUNTERS: Array[RenderingServer.RenderingInfo] = [
	RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_CANVAS,
	RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_MESH,
	RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_SURFACE,
	RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_DRAW,
	RenderingServer.RENDERING_INFO_PIPELINE_COMPILATIONS_SPECIALIZATION,
]


## Returns the number of pipelines that Godot has begun to compile, two frames from now.
func _count_compilations() -> int:
	await wait_frames(2)
	var count := 0
	for counter in COMPILATION_COUNTERS:
		count += RenderingServer.get_rendering_info(counter)
	return count


func test_first_play_compiles_nothing() -> void:
	var stage := add_stage()
	var canvas := add_stage()
	canvas.disable_3d = true
	var count_before_load := await _count_compilations()
	var effect := load_effect("flash")
	var node := EmbraEffect2D.new()
	node.effect = effect
	node.emitting = false
	node.position = Stage.CENTER
	canvas.add_child(node)
	var count_after_load := await _count_compilations()
	assert_true(count_after_load > count_before_load, "loading compiles pipelines")

	var instance := Embra.play_in(effect, Vector3.ZERO, stage)
	node.play()
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.RED, "the first frame in 3D")
	assert_color(await canvas.get_pixel_color(Stage.CENTER), Color.RED, "in 2D")
	# This moves the particle from the stateless shader to the simulated one.
	instance.set_speed_scale(0.01)
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.RED, "in slow motion")
	assert_equal(await _count_compilations(), count_after_load, "the number of pipelines")
