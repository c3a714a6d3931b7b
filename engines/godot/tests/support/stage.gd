class_name Stage
extends SubViewport
## A viewport with a world of its own, a black background, and a camera 5 m in front of the origin.

const SIZE := 128
const CENTER := Vector2(SIZE, SIZE) / 2

var camera := Camera3D.new()
var environment := Environment.new()


func _init() -> void:
	size = Vector2i(SIZE, SIZE)
	world_3d = World3D.new()
	render_target_update_mode = UPDATE_ALWAYS
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.BLACK
	camera.environment = environment
	camera.position = Vector3(0, 0, 5)
	camera.fov = 40
	add_child(camera)


## Returns the last frame. Waits for the current frame first.
func capture() -> Image:
	await RenderingServer.frame_post_draw
	return get_texture().get_image()


## Returns the sRGB color at which the world position `point` is drawn.
func get_color_at(point: Vector3) -> Color:
	return await get_pixel_color(camera.unproject_position(point))


func get_pixel_color(pixel: Vector2) -> Color:
	var color := (await capture()).get_pixelv(pixel)
	await get_tree().process_frame
	return color.linear_to_srgb() if use_hdr_2d else color


## Adds a square of `color` that faces +Z. It is transparent if the alpha of `color` is below 1.
func add_quad(color: Color, position: Vector3, side: float = 2.0) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	if color.a < 1:
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	var mesh := QuadMesh.new()
	mesh.size = Vector2(side, side)
	mesh.material = material
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.position = position
	add_child(instance)
	return instance
