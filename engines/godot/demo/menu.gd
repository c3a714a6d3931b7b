extends CanvasLayer
## Switches between the demo's scenes.

const SCENES: Dictionary[StringName, String] = {
	&"Fight": "res://fight/fight.tscn",
	&"Gallery": "res://gallery/gallery.tscn",
}


func _ready() -> void:
	for button: Button in get_children():
		button.pressed.connect(_open_scene.bind(button))


func _open_scene(button: Button) -> void:
	# The same effects play in 2D, here at the center of a Control.
	Embra.play_on("builtin:hit", button).set_scale(0.8)
	get_tree().change_scene_to_file(SCENES[button.name])
