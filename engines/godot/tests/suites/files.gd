extends TestCase
## Loading, hot reload, and the errors of bad files and bad calls.

const PATH := "res://effects/火 copy.FX.toml"


func _write_effect(text: String) -> void:
	var file := FileAccess.open(PATH, FileAccess.WRITE)
	file.store_string(text)
	file.close()


func _wait_until(condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + 10_000
	while not await condition.call() and Time.get_ticks_msec() < deadline:
		OS.delay_msec(10)
		await wait_frames(1)


func test_saved_file_is_reloaded_and_keeps_last_valid_version() -> void:
	var text := FileAccess.get_file_as_string("res://effects/square.fx.toml")
	_write_effect(text.replace("speed = 0", "sped = 0"))
	var stage := add_stage()
	var node := EmbraEffect3D.new()
	node.effect = load(PATH)
	stage.add_child(node)
	await wait_frames(2)
	assert_logged([PATH + ":9:1", "sped", "speed"])

	_write_effect("\uFEFF" + text.replace("#ff0000", "#00ff00").replace("\n", "\r\n"))
	await _wait_until(func() -> bool: return get_statistic("particles") > 0)
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "after the fix")
	_write_effect(text.replace("#ff0000", "#0000ff"))
	await Embra.effect_loaded
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLUE, "after a change")

	_write_effect("version = ")
	await _wait_until(error_log.has_messages)
	assert_logged([PATH + ":1:"])
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLUE, "after an error")


func test_freed_cue_file_gives_up_its_names() -> void:
	var template := 'version = 1\ncue = [{ name = "shared", effect = "%s" }]'
	for path: String in ["effects/flash.fx.toml", "effects/lamp.fx.toml"]:
		var cue_path := "res://%s.cues.toml" % path.get_file().get_slice(".", 0)
		FileAccess.open(cue_path, FileAccess.WRITE).store_string(template % path)
		var cues: EmbraCues = load(cue_path)
		assert_true(
			Embra.play_cue("shared", self, {}).is_playing(), "the cue of " + cues.resource_path
		)


func test_scene_loads_on_another_thread() -> void:
	var node := EmbraEffect3D.new()
	node.effect = load_effect("square")
	node.set_parameter("size", 3)
	var scene := PackedScene.new()
	scene.pack(node)
	ResourceSaver.save(scene, "user://threaded.tscn")
	node.free()
	var thread := Thread.new()
	thread.start(func() -> Node: return (load("user://threaded.tscn") as PackedScene).instantiate())
	var copy: EmbraEffect3D = thread.wait_to_finish()
	add_child(copy)
	await wait_frames(2)
	assert_equal(get_statistic("particles"), 1, "particles")
	assert_equal(copy.get_parameter("size"), 3, "the parameter")


func test_bad_calls_name_their_cause() -> void:
	var effect := load_effect("flash")
	var outside := Node3D.new()
	var marker := Marker3D.new()
	marker.name = "Hand"
	add_child(marker)
	var calls: Dictionary[String, Callable] = {
		"no effect file `res://none.fx.toml`": Embra.play.bind("res://none.fx.toml", Vector3.ZERO),
		"`fire`": Embra.play.bind("builtin:fier", Vector3.ZERO),
		"EmbraEffect or a String": Embra.play.bind(3, Vector3.ZERO),
		"a position must be": Embra.play.bind(effect, "here"),
		"must be finite": Embra.play.bind(effect, Vector3(NAN, 0, 0)),
		"not inside the scene tree": Embra.play_on.bind(effect, outside),
		"`Hand`": Embra.play_on.bind(effect, self, "hnad"),
		"both be 2D": Embra.play_in.bind(effect, Vector2.ZERO, marker),
		"`none`": Embra.cast.bind("none", marker),
		"`target`": Embra.cast_with.bind("none", marker, {"traget": marker}),
		"from 0 to 3": Embra.set_quality.bind(7),
	}
	for fragment in calls:
		calls[fragment].call()
		await wait_frames(2)
		assert_logged([fragment])
	outside.free()
	Embra.play(effect, Vector3.ZERO).set_parameter("colour", Color.RED)
	await wait_frames(2)
	assert_logged(["`colour`", "`color`"])
	var failed := Embra.play(null, Vector3.ZERO)
	await failed.finished
	assert_logged(["EmbraEffect or a String"])
