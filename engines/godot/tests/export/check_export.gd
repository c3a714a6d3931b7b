extends Node
## An autoload that `scripts/test-godot` adds to the demo before it exports that. It plays the
## fight, and saves a frame to the path in the first argument.

const FRAME_COUNT := 150

var _arrival_count := 0
var _peak_particle_count := 0


func _ready() -> void:
	seed(3)
	Embra.projectile_arrived.connect(_count_arrival.unbind(3))
	RenderingServer.render_loop_enabled = false
	for _frame in FRAME_COUNT:
		await get_tree().process_frame
		_peak_particle_count = maxi(_peak_particle_count, Embra.get_statistics()["particles"])
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	var image := get_viewport().get_texture().get_image()
	image.save_png(OS.get_cmdline_user_args()[0])

	var checks: Dictionary[String, bool] = {
		"this is a release template": OS.has_feature("template_release"),
		"the cue file has no source": not _has_source("res://fight/skills.cues.toml"),
		"the effect file has no source": not _has_source("res://fight/embers.fx.toml"),
		"the effect file plays":
		Embra.play("res://fight/embers.fx.toml", Vector3.ZERO).is_playing(),
		"a projectile has arrived": _arrival_count > 0,
		"particles have played": _peak_particle_count > 100,
		"the campfire is drawn": _is_campfire_drawn(image),
	}
	for description in checks:
		print("%s %s" % ["ok    " if checks[description] else "FAILED", description])
	get_tree().quit(1 if false in checks.values() else 0)


func _count_arrival() -> void:
	_arrival_count += 1


func _has_source(path: String) -> bool:
	return "version" in FileAccess.get_file_as_string(path)


## Looks for a flame's color at several heights, since a projectile can pass in front of one.
func _is_campfire_drawn(image: Image) -> bool:
	var campfire: Node3D = get_tree().current_scene.get_node("Campfire")
	for height: float in [0.1, 0.2, 0.4, 0.8]:
		var point := get_viewport().get_camera_3d().unproject_position(
			campfire.position + height * Vector3.UP
		)
		var color := image.get_pixelv(get_viewport().get_final_transform() * point)
		if color.r > 0.8 and color.b < 0.5:
			return true
	return false
