extends TestCase
## What a 2D canvas shows. The test effects are 100 pixels wide at a scale of 1.

const CENTER := Stage.CENTER


func _add_rectangle(parent: Node, color: Color, rectangle := Rect2(0, 0, 128, 128)) -> ColorRect:
	var control := ColorRect.new()
	control.color = color
	control.position = rectangle.position
	control.size = rectangle.size
	parent.add_child(control)
	return control


func _add_canvas() -> Stage:
	var stage := add_stage()
	stage.disable_3d = true
	return stage


func test_effect_shows_in_2d_at_its_node() -> void:
	var stage := _add_canvas()
	var node := add_effect_2d(stage, "square", Vector2(30, 90))
	node.scale = Vector2(0.3, 0.3)
	assert_color(await stage.get_pixel_color(Vector2(38, 98)), Color.RED, "inside")
	assert_color(await stage.get_pixel_color(Vector2(50, 90)), Color.BLACK, "outside")
	var camera := Camera2D.new()
	camera.position = node.position
	stage.add_child(camera)
	assert_color(await stage.get_pixel_color(CENTER), Color.RED, "under a camera")
	stage.use_hdr_2d = not is_compatibility()
	node.set_parameter("color", Color.WEB_GRAY)
	node.restart()
	assert_color(await stage.get_pixel_color(CENTER), Color.WEB_GRAY, "with HDR")


func test_effect_keeps_canvas_order_and_modulation() -> void:
	var stage := _add_canvas()
	_add_rectangle(stage, Color.BLUE)
	var node := add_effect_2d(stage, "square", CENTER)
	_add_rectangle(stage, Color.GREEN, Rect2(0, 0, 64, 128))
	assert_color(await stage.get_pixel_color(Vector2(80, 64)), Color.RED, "over an earlier node")
	assert_color(await stage.get_pixel_color(Vector2(50, 64)), Color.GREEN, "under a later node")
	node.z_index = 1
	assert_color(await stage.get_pixel_color(Vector2(50, 64)), Color.RED, "with a higher z_index")
	node.modulate.a = 0.5
	assert_color(await stage.get_pixel_color(Vector2(80, 64)), Color(0.5, 0, 0.5), "half faded")


func test_control_clips_effect_on_a_canvas_layer() -> void:
	var stage := _add_canvas()
	var layer := CanvasLayer.new()
	layer.offset = Vector2(10, 0)
	stage.add_child(layer)
	var control := _add_rectangle(layer, Color.BLUE, Rect2(34, 44, 40, 40))
	Embra.play_on(load_effect("flash"), control)
	assert_color(await stage.get_pixel_color(CENTER), Color.MAGENTA, "added to the control")
	assert_color(await stage.get_pixel_color(Vector2(30, 64)), Color.RED, "beside the control")
	control.clip_contents = true
	assert_color(await stage.get_pixel_color(Vector2(30, 64)), Color.BLACK, "clipped")


func test_particles_outlive_their_node() -> void:
	var stage := _add_canvas()
	var node := add_effect_2d(stage, "flash", CENTER)
	await wait_frames(2)
	node.free()
	await wait_frames(2)
	assert_color(await stage.get_pixel_color(CENTER), Color.RED, "after the node was freed")


func test_one_shot_stays_where_it_was_played() -> void:
	var stage := _add_canvas()
	var parent := Node2D.new()
	parent.position = Vector2(500, 20)
	stage.add_child(parent)
	Embra.play_in(load_effect("square"), Vector2(100, 30), parent).set_scale(0.3)
	await wait_frames(2)
	parent.position.x += 60
	assert_color(await stage.get_pixel_color(Vector2(100, 30)), Color.RED, "at its position")
	Embra.play(load_effect("flash"), Vector2(64, 64))
	await RenderingServer.frame_post_draw
	var color := get_viewport().get_texture().get_image().get_pixel(64, 64)
	assert_color(color, Color.RED, "in the root viewport")


func test_distortion_offsets_canvas() -> void:
	var stage := _add_canvas()
	_add_rectangle(stage, Color.GREEN, Rect2(0, 0, 128, 50))
	_add_rectangle(stage, Color.BLUE, Rect2(0, 78, 128, 50))
	add_effect_2d(stage, "lens", CENTER)
	assert_color(await stage.get_pixel_color(CENTER), Color.GREEN, "the canvas above")


func test_canvas_modulate_darkens_only_what_covers() -> void:
	var stage := _add_canvas()
	var night := CanvasModulate.new()
	night.color = Color.BLACK
	stage.add_child(night)
	add_effect_2d(stage, "square", Vector2(0, 64))
	add_effect_2d(stage, "flash", Vector2(128, 64))
	assert_color(await stage.get_pixel_color(Vector2(10, 64)), Color.BLACK, "alpha-blended")
	assert_color(await stage.get_pixel_color(Vector2(118, 64)), Color.RED, "additive")
