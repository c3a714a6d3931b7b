extends Node3D
## Two teams of mages, whose fallen are replaced.

## The skills can be cast while this resource is loaded.
const SKILLS := preload("res://fight/skills.cues.toml")
const FIGHTER := preload("res://fight/fighter.tscn")
const TEAM_SIZE := 3
const RESPAWN_SECONDS := 1.5

var _shake_amplitude := 0.0

@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	Embra.load_effect("builtin:dust")
	Embra.projectile_arrived.connect(_handle_arrival)
	Embra.cue_signal_started.connect(_handle_cue_signal)
	for index in TEAM_SIZE:
		_spawn_fighter("ally", Vector3(-3.5 - 0.6 * (index % 2), 0, 2.2 * index - 2.5))
		_spawn_fighter("enemy", Vector3(3.5 + 0.6 * (index % 2), 0, 2.2 * index - 2.5))


func _process(delta: float) -> void:
	_shake_amplitude = move_toward(_shake_amplitude, 0, 0.25 * delta)
	_camera.h_offset = randf_range(-1, 1) * _shake_amplitude
	_camera.v_offset = randf_range(-1, 1) * _shake_amplitude


func _spawn_fighter(team: String, at: Vector3) -> void:
	var fighter: Fighter = FIGHTER.instantiate()
	fighter.team = team
	add_child(fighter)
	fighter.look_at_from_position(at, Vector3(0, 0, at.z))
	fighter.died.connect(_schedule_respawn.bind(team, at))


func _schedule_respawn(team: String, at: Vector3) -> void:
	create_tween().tween_callback(_spawn_fighter.bind(team, at)).set_delay(RESPAWN_SECONDS)


func _handle_arrival(_caster: Node, target: Node, _position: Variant) -> void:
	if target is Fighter:
		(target as Fighter).take_damage()


func _handle_cue_signal(details: Dictionary) -> void:
	if details["type"] == "camera_shake":
		_shake_amplitude = details["amplitude"]
