extends Node3D
## Prints the main thread's CPU time for one frame of the workload in the first argument, in ms.
## A software Vulkan driver's time is left out, since that is spent on other threads.

const BattlePool := preload("res://battle_pool.gd")

const PLAYS_PER_FRAME := 34
const INSTANCES_PER_MIXED_EFFECT := 3
const WARM_UP_FRAME_COUNT := 130
## The result is the median of this many samples, each of this many frames.
const SAMPLE_COUNT := 9
const SAMPLE_FRAME_COUNT := 10

## Plays one hit at a position. It is invalid for the workloads that are not a battle.
var _play_hit: Callable


func _ready() -> void:
	seed(1)
	var workload := OS.get_cmdline_user_args()[0]
	match workload:
		"embra":
			var effect: EmbraEffect = load("res://hit.fx.toml")
			_play_hit = func(at: Vector3) -> void: Embra.play(effect, at)
		"cpu_particles", "gpu_particles":
			var pool := BattlePool.new(workload == "gpu_particles", PLAYS_PER_FRAME)
			add_child(pool)
			_play_hit = pool.play_hit
		"mixed":
			await _add_mixed_effects()
	await _wait_frames(WARM_UP_FRAME_COUNT)
	var samples: Array[float] = []
	for _sample in SAMPLE_COUNT:
		var start_time := _get_thread_nanoseconds()
		await _wait_frames(SAMPLE_FRAME_COUNT)
		samples.append((_get_thread_nanoseconds() - start_time) / 1e6 / SAMPLE_FRAME_COUNT)
	samples.sort()
	var result := Embra.get_statistics()
	result["workload"] = workload
	result["ms"] = samples[SAMPLE_COUNT >> 1]
	print(JSON.stringify(result))
	get_tree().quit()


func _process(_delta: float) -> void:
	if _play_hit.is_valid():
		for _play in PLAYS_PER_FRAME:
			_play_hit.call(_get_random_position())


## Keeps three instances of each effect alive, at different ages.
func _add_mixed_effects() -> void:
	for _instance in INSTANCES_PER_MIXED_EFFECT:
		for file in DirAccess.get_files_at("res://mixed"):
			var node := EmbraEffect3D.new()
			node.effect = load("res://mixed/" + file)
			node.position = _get_random_position()
			node.finished.connect(node.play)
			add_child(node)
		await _wait_frames(17)


func _get_random_position() -> Vector3:
	return Vector3(randf_range(-20, 20), 0, randf_range(-20, 20))


func _get_thread_nanoseconds() -> int:
	var statistics := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return statistics.get_line().get_slice(" ", 0).to_int()


func _wait_frames(frame_count: int) -> void:
	for _frame in frame_count:
		await get_tree().process_frame
