class_name Fighter
extends StaticBody3D
## A mage. Cues find its `Tip` and `Chest` by name.

signal died

const MAX_HEALTH := 3
const SKILLS: Array[String] = ["fireball", "fireball", "fireball", "chain lightning", "heal"]
const COLORS: Dictionary[String, Color] = {"ally": Color("#3060c0"), "enemy": Color("#b03820")}

## `ally` or `enemy`, which also selects the variants of its cues.
var team := "ally"
var health := MAX_HEALTH

@onready var _body: MeshInstance3D = $Body
@onready var _staff: Node3D = $Staff


func _ready() -> void:
	add_to_group(team)
	(_body.material_override as StandardMaterial3D).albedo_color = COLORS[team]
	create_tween().tween_callback(_begin_skill).set_delay(randf())


func take_damage() -> void:
	health -= 1
	if health == 0:
		# Its skill is canceled, and the effects on it end by themselves.
		Embra.play("builtin:dust", global_position)
		died.emit()
		queue_free()


func _list_opponents() -> Array[Node]:
	var opponents := get_tree().get_nodes_in_group("enemy" if team == "ally" else "ally")
	opponents.shuffle()
	return opponents


func _begin_skill() -> void:
	var skill: String = SKILLS.pick_random()
	var cast := Embra.cast_with(skill, self, {"relation": team})
	var tween := create_tween()
	tween.tween_property(_staff, "rotation:x", 0.4, 0.9)
	tween.tween_property(_staff, "rotation:x", -0.7, 0.12)
	tween.tween_callback(_release_skill.bind(skill, cast))
	tween.tween_property(_staff, "rotation:x", 0, 0.5)
	tween.tween_callback(_begin_skill).set_delay(randf_range(0.3, 1.5))


func _release_skill(skill: String, cast: EmbraCast) -> void:
	var opponents := _list_opponents()
	if skill == "heal":
		health = MAX_HEALTH
		cast.set_inputs({"target": self}).execute()
	elif skill == "chain lightning":
		cast.trigger_chain("hit", opponents)
		for opponent: Fighter in opponents:
			opponent.take_damage()
	elif not opponents.is_empty():
		cast.set_inputs({"target": opponents[0]}).execute()
	cast.end()
