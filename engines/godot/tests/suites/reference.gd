extends TestCase
## Compares built-in effects with the images and cameras that `embra render` has written to the
## directory `$EMBRA_REFERENCES`.

const FRAME_RATE := 60
## The constants of the tone mapping in `embra render`.
const KNEE := 0.7
const CHANNEL_CROSSTALK := 0.035
## The largest sum of all differences, as a fraction of the sum of the reference's channels.
const MAX_ERROR := 0.04
## The same for the effects with shapes thinner than a pixel, which only the reference multisamples.
const MAX_THIN_EFFECT_ERROR := 0.3
const THIN_EFFECTS: PackedStringArray = [
	"confetti", "crescent_slash", "fireflies", "fireworks", "rain", "snow", "sparks", "tornado"
]
## The Compatibility renderer blends sRGB values, which dims faint particles. So its images must
## only be nearly proportional: this is the least cosine between the two as vectors.
const MIN_COMPATIBILITY_SIMILARITY := 0.9
## The same for the effects whose image is mostly a faint glow.
const MIN_FAINT_EFFECT_SIMILARITY := 0.8
const FAINT_EFFECTS: PackedStringArray = ["fireflies", "snow"]


func test_hosts_match_reference() -> void:
	var directory := OS.get_environment("EMBRA_REFERENCES")
	var stage := add_stage()
	stage.use_hdr_2d = not is_compatibility()
	stage.size = Vector2i(256, 256)
	_add_reference_lighting(stage)
	var method := RenderingServer.get_current_rendering_method()
	for file in DirAccess.get_files_at(directory):
		if file.get_extension() != "json":
			continue
		var effect_name := file.get_basename()
		var reference: Dictionary = JSON.parse_string(
			FileAccess.get_file_as_string(directory.path_join(file))
		)
		var actual := await _draw_effect(stage, effect_name, reference)
		actual.save_png(directory.path_join("%s.%s.png" % [effect_name, method]))
		var expected := Image.load_from_file(directory.path_join(effect_name + ".png"))
		_compare_images(effect_name, _get_block_means(actual), _get_block_means(expected))


## Adds the sun and the ambient light of `embra render`.
func _add_reference_lighting(stage: Stage) -> void:
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-Vector3(-0.45, 0.8, 0.4))
	sun.light_color = Color(0.8, 0.76, 0.68).linear_to_srgb()
	stage.add_child(sun)
	stage.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	stage.environment.ambient_light_color = Color(0.2, 0.23, 0.3).linear_to_srgb()


func _draw_effect(stage: Stage, effect_name: String, reference: Dictionary) -> Image:
	var view := PackedFloat32Array(reference["camera"]["view"])
	var projection := PackedFloat32Array(reference["camera"]["projection"])
	var columns: Array[Vector3] = []
	for index in range(0, 16, 4):
		columns.append(Vector3(view[index], view[index + 1], view[index + 2]))
	stage.camera.transform = (
		Transform3D(columns[0], columns[1], columns[2], columns[3]).affine_inverse()
	)
	stage.camera.fov = rad_to_deg(2 * atan(1 / projection[5]))

	await get_tree().process_frame
	var node := EmbraEffect3D.new()
	node.effect = EmbraEffect.new()
	node.effect.source = "builtin:" + effect_name
	node.use_fixed_seed = true
	node.exit_mode = EmbraEffect3D.EXIT_MODE_KILL
	node.position = Vector3(-0.5 * reference["span"], reference["height"], 0)
	stage.add_child(node)
	if reference["span"] > 0:
		var target := Node3D.new()
		target.position.x = reference["span"]
		node.add_child(target)
		node.target = node.get_path_to(target)
	# Nothing is drawn until the last step, which saves the time of a software rasterizer.
	stage.render_target_update_mode = SubViewport.UPDATE_DISABLED
	await wait_frames(roundi(reference["time"] * FRAME_RATE) - 1)
	stage.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var image := await stage.capture()
	node.queue_free()
	return _apply_tone_mapping(image, stage.use_hdr_2d)


func _apply_tone_mapping(image: Image, is_linear: bool) -> Image:
	var result := Image.create_empty(
		image.get_width(), image.get_height(), false, Image.FORMAT_RGB8
	)
	for y in image.get_height():
		for x in image.get_width():
			var pixel := (
				image.get_pixel(x, y) if is_linear else image.get_pixel(x, y).srgb_to_linear()
			)
			var color := Vector3(pixel.r, pixel.g, pixel.b)
			color += Vector3.ONE * CHANNEL_CROSSTALK * maxf(color[color.max_axis_index()] - 1, 0)
			var excess := (color - Vector3.ONE * KNEE).maxf(0)
			color = color.minf(KNEE) + (1 - KNEE) * excess / (excess + Vector3.ONE * (1 - KNEE))
			# `set_pixel` truncates.
			result.set_pixel(
				x, y, Color(color.x, color.y, color.z).linear_to_srgb() + Color(1, 1, 1) * 0.5 / 255
			)
	return result


## Returns the RGB channels of `image`, averaged over blocks of 4 × 4 pixels.
func _get_block_means(image: Image) -> PackedByteArray:
	image.convert(Image.FORMAT_RGB8)
	image.shrink_x2()
	image.shrink_x2()
	return image.get_data()


func _compare_images(
	effect_name: String, actual: PackedByteArray, expected: PackedByteArray
) -> void:
	var difference_sum := 0.0
	var expected_sum := 0.0
	var dot_product := 0.0
	var actual_square_sum := 0.0
	var expected_square_sum := 0.0
	for index in expected.size():
		difference_sum += absi(actual[index] - expected[index])
		expected_sum += expected[index]
		dot_product += actual[index] * expected[index]
		actual_square_sum += actual[index] ** 2
		expected_square_sum += expected[index] ** 2
	var error := difference_sum / expected_sum
	var similarity := dot_product / sqrt(actual_square_sum * expected_square_sum)
	print("  %s: error %.3f, similarity %.3f" % [effect_name, error, similarity])
	if is_compatibility():
		var is_faint := effect_name in FAINT_EFFECTS
		var minimum := MIN_FAINT_EFFECT_SIMILARITY if is_faint else MIN_COMPATIBILITY_SIMILARITY
		assert_near(similarity, 1, 1 - minimum, effect_name + "'s similarity")
	else:
		var max_error := MAX_THIN_EFFECT_ERROR if effect_name in THIN_EFFECTS else MAX_ERROR
		assert_near(error, 0, max_error, effect_name + "'s error")
