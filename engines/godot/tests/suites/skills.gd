extends TestCase
## Casts, and the signals of cues.

const SKILLS := preload("res://effects/skills.cues.toml")

var _events: Array[Variant] = []


func _add_fighter(parent: Node, position: Vector3) -> Node3D:
	var fighter := Node3D.new()
	fighter.position = position
	for socket_name: String in ["Hand", "Chest"]:
		var socket := Marker3D.new()
		socket.name = socket_name
		socket.position.y = 1
		fighter.add_child(socket)
	parent.add_child(fighter)
	return fighter


func _record_position(
	_name: StringName, position: Variant, _velocity: Variant, _normal: Variant
) -> void:
	_events.append(position)


func _record_sound(
	sound_name: StringName, _position: Variant, volume: float, _pitch: float
) -> void:
	_events.append([sound_name, volume])


func _record_signal(details: Dictionary) -> void:
	_events.append([details["type"], details["caster"]])


func test_cast_emits_signals_in_order() -> void:
	var mage := _add_fighter(self, Vector3.ZERO)
	var goblin := _add_fighter(self, Vector3(3, 0, 0))
	Embra.sound_requested.connect(_record_sound)
	Embra.cue_signal_stopped.connect(_record_signal)
	Embra.cast_at("shoot", mage, goblin).execute().end()
	var arrival: Array = await Embra.projectile_arrived
	assert_equal(arrival.slice(0, 2), [mage, goblin], "the caster and the target")
	await wait_frames(2)
	assert_equal(_events, [["hit_stop", mage], [&"thud", 0.5]], "signals")


func test_inputs_reach_cues() -> void:
	var stage := add_stage()
	var mage := _add_fighter(stage, Vector3.ZERO)
	var cast := Embra.cast_with(
		"shoot", mage, {"parameters": {"color": Color.CYAN}, "tint": Color.YELLOW}
	)
	assert_color(await stage.get_color_at(Vector3.UP), Color.GREEN, "the charge at the hand")
	mage.free()
	await wait_frames(2)
	assert_true(not cast.is_active(), "freeing the caster cancels the skill")


func test_killing_blow_plays_at_socket() -> void:
	var mage := _add_fighter(self, Vector3.ZERO)
	var goblins: Array[Node3D] = [
		_add_fighter(self, Vector3.RIGHT), _add_fighter(self, Vector3.LEFT)
	]
	Embra.particle_event.connect(_record_position)
	Embra.cast("shoot", mage).trigger_each("hit", goblins).end()
	goblins[0].free()
	await wait_frames(3)
	assert_equal(_events, [Vector3(1, 1, 0), Vector3(-1, 1, 0)], "the wounds' positions")


func test_cast_works_in_2d() -> void:
	var mage := Node2D.new()
	mage.name = "Hand"
	add_child(mage)
	Embra.cast_at("shoot", mage, Vector2(200, 100)).execute().end()
	var arrival: Array = await Embra.projectile_arrived
	assert_near(Vector2(200, 100).distance_to(arrival[2]), 0, 0.01, "the distance to the aim point")
