extends Node3D
## Shows each built-in effect in turn.

## The height at which an effect is shown, if that is not the ground.
const HEIGHTS: Dictionary[String, float] = {
	"builtin:fireball": 1.0,
	"builtin:hit": 1.0,
	"builtin:portal": 1.35,
	"builtin:shield": 0.9,
	"builtin:sparks": 0.9,
}
## The effects that stretch to a target, and the distance to it.
const SPANS: Dictionary[String, float] = {
	"builtin:laser": 4.0,
	"builtin:muzzle_flash": 1.0,
	"builtin:sword_slash": 1.1,
}
## The effects that need motion to leave a trail.
const MOVING_EFFECTS: PackedStringArray = ["builtin:fireball", "builtin:sword_slash"]

var _angle := 0.0
var _source := ""

@onready var _effect: EmbraEffect3D = $Effect
@onready var _names: ItemList = $Names
@onready var _target: Node3D = $Target


func _ready() -> void:
	var sources := EmbraEffect.get_built_in_sources()
	for source in sources:
		_names.add_item(source.trim_prefix("builtin:").capitalize())
	_names.select(sources.find("builtin:portal"))
	show_effect(sources.find("builtin:portal"))


func _process(delta: float) -> void:
	_angle += 4 * delta
	var direction := Vector3.RIGHT
	if _source in MOVING_EFFECTS:
		direction = direction.rotated(Vector3.UP, _angle)
	var span: float = SPANS.get(_source, 0.0)
	var offset := 1.5 * direction if _source in MOVING_EFFECTS else -0.5 * span * direction
	_effect.position = offset + Vector3.UP * HEIGHTS.get(_source, signf(span))
	_target.position = _effect.position + span * direction


func show_effect(index: int) -> void:
	_source = EmbraEffect.get_built_in_sources()[index]
	var effect := EmbraEffect.new()
	effect.source = _source
	_effect.effect = effect
	_effect.target = _effect.get_path_to(_target) if _source in SPANS else NodePath()
	_effect.emitting = true
