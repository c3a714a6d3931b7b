extends TestCase
## Frees nodes and changes scenes at random for ten minutes of game time.

const SKILLS := preload("res://effects/skills.cues.toml")
const EFFECTS: Array[EmbraEffect] = [
	preload("res://effects/flash.fx.toml"),
	preload("res://effects/square.fx.toml"),
	preload("res://effects/lamp.fx.toml"),
]
const SECONDS := 600.0
## Embra frees idle objects within two periods of 600 frames.
const IDLE_FRAME_COUNT := 1210
const MAX_NODE_COUNT := 12
## Embra submits its draws in every frame, but Godot rasterizes only one in this many.
const DRAW_PERIOD := 7
## The slack for containers that have grown, in the engine and in the process.
const ENGINE_BYTE_TOLERANCE := 200_000
const PROCESS_BYTE_TOLERANCE := 1_000_000

var _random := RandomNumberGenerator.new()
var _nodes: Array[Node] = []
var _peak_instance_count := 0


func _change_scene() -> void:
	var scene := Node.new()
	scene.add_child(Stage.new())
	(scene.get_child(0) as Stage).size = Vector2i(8, 8)
	get_tree().change_scene_to_node(scene)
	_nodes.clear()
	await get_tree().scene_changed


func _add_node() -> void:
	var constructors: Array[Callable] = [
		EmbraEffect3D.new, EmbraEffect2D.new, Node3D.new, Control.new
	]
	var node: Node = constructors[_random.randi() % constructors.size()].call()
	node.set("effect", EFFECTS[_random.randi() % EFFECTS.size()])
	for socket_name: String in ["Hand", "Chest"]:
		var socket := Node.new()
		socket.name = socket_name
		node.add_child(socket)
	get_tree().current_scene.get_child(0).add_child(node)
	_nodes.append(node)


func _run_random_action() -> void:
	if _nodes.size() < 2 or (_nodes.size() < MAX_NODE_COUNT and _random.randf() < 0.4):
		_add_node()
		return
	var node := _nodes[_random.randi() % _nodes.size()]
	var effect := EFFECTS[_random.randi() % EFFECTS.size()]
	match _random.randi() % 6:
		0:
			_nodes.erase(node)
			node.free()
		1:
			_nodes.erase(node)
			node.queue_free()
		2:
			Embra.play_on(effect, node, "hand")
		3:
			Embra.play(effect, Vector3.ZERO)
		4:
			Embra.cast_at("shoot", node, _nodes[0]).execute()
		5:
			node.set("visible", _random.randf() < 0.7)


func _run_for(seconds: float) -> void:
	await _change_scene()
	while seconds > 0:
		_run_random_action()
		if _random.randf() < 0.02:
			_peak_instance_count = maxi(_peak_instance_count, get_statistic("instances"))
			await _change_scene()
		RenderingServer.render_loop_enabled = Engine.get_process_frames() % DRAW_PERIOD == 0
		await wait_frames(1)
		seconds -= get_process_delta_time()
	get_tree().unload_current_scene()
	RenderingServer.render_loop_enabled = false
	await wait_frames(IDLE_FRAME_COUNT)
	RenderingServer.render_loop_enabled = true
	await wait_frames(3)


## Returns the counts that must be equal whenever nothing is playing.
func _count_objects() -> Dictionary:
	var counts := Embra.get_statistics()
	counts.erase("bytes")
	counts["objects"] = Performance.get_monitor(Performance.OBJECT_COUNT)
	counts["texture_bytes"] = Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED)
	return counts


## Returns the memory that the process has written to, which includes the extension's heap.
func _get_process_byte_count() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	var line := status.get_line()
	while not line.begins_with("RssAnon:"):
		line = status.get_line()
	return 1024 * line.to_int()


func test_random_frees_and_scene_changes_leak_nothing() -> void:
	get_tree().current_scene = null
	_random.seed = 1
	# A coroutine holds one more object after its first `await`.
	await wait_frames(1)
	# A graphics driver's own memory varies by megabytes, so the process is measured without one.
	var is_measuring_process := DisplayServer.get_name() == "headless"
	# The manager's bounded histories take minutes to fill.
	await _run_for(SECONDS if is_measuring_process else SECONDS / 10)
	var expected_counts := _count_objects()
	var engine_byte_count := OS.get_static_memory_usage()
	var process_byte_count := _get_process_byte_count()
	await _run_for(SECONDS)
	assert_true(_peak_instance_count > 10, "effects have played")
	assert_equal(get_statistic("instances") + get_statistic("owners"), 0, "instances and owners")
	assert_equal(_count_objects(), expected_counts, "counts")
	assert_near(
		OS.get_static_memory_usage(), engine_byte_count, ENGINE_BYTE_TOLERANCE, "engine bytes"
	)
	if is_measuring_process:
		assert_near(
			_get_process_byte_count(), process_byte_count, PROCESS_BYTE_TOLERANCE, "process bytes"
		)
		print("  the process grew by %d bytes" % (_get_process_byte_count() - process_byte_count))
