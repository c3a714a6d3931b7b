class_name TestCase
extends Node
## The base of every suite. Each test runs in a new instance, which is the current scene.

## The largest difference in an sRGB channel between a drawn color and the expected one.
const COLOR_TOLERANCE := 0.06

var assertion_count := 0
var failure_count := 0
var error_log: ErrorLog


func assert_true(condition: bool, description: String) -> void:
	assertion_count += 1
	if not condition:
		failure_count += 1
		printerr("  assertion failed: " + description)


func assert_equal(actual: Variant, expected: Variant, description: String) -> void:
	assert_true(actual == expected, "%s: expected %s, got %s" % [description, expected, actual])


func assert_near(actual: float, expected: float, tolerance: float, description: String) -> void:
	var message := "%s: expected %s, got %s" % [description, expected, actual]
	assert_true(absf(actual - expected) <= tolerance, message)


func assert_color(actual: Color, expected: Color, description: String) -> void:
	var difference := (
		Vector3(actual.r - expected.r, actual.g - expected.g, actual.b - expected.b).abs()
	)
	var message := "%s: expected %s, got %s" % [description, expected, actual]
	assert_true(difference[difference.max_axis_index()] <= COLOR_TOLERANCE, message)


## Asserts that exactly one message has been logged, and that it contains all of `fragments`.
func assert_logged(fragments: PackedStringArray) -> void:
	var messages := error_log.take_messages()
	assert_equal(messages.size(), 1, "the number of messages in %s" % [messages])
	for fragment in fragments:
		assert_true(fragment in "".join(messages), "%s contains `%s`" % [messages, fragment])


func wait_frames(frame_count: int) -> void:
	for _frame in frame_count:
		await get_tree().process_frame


func add_stage() -> Stage:
	var stage := Stage.new()
	add_child(stage)
	return stage


func load_effect(effect_name: String) -> EmbraEffect:
	return load("res://effects/%s.fx.toml" % effect_name)


func add_effect_3d(parent: Node, effect_name: String, position := Vector3.ZERO) -> EmbraEffect3D:
	var node := EmbraEffect3D.new()
	node.effect = load_effect(effect_name)
	node.position = position
	parent.add_child(node)
	return node


func add_effect_2d(parent: Node, effect_name: String, position: Vector2) -> EmbraEffect2D:
	var node := EmbraEffect2D.new()
	node.effect = load_effect(effect_name)
	node.position = position
	parent.add_child(node)
	return node


func get_statistic(key: String) -> int:
	return Embra.get_statistics()[key]


func is_compatibility() -> bool:
	return RenderingServer.get_current_rendering_method() == "gl_compatibility"
