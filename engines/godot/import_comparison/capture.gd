extends SceneTree
## Renders Godot scenes and their imports from the same camera. `scripts/compare-godot-imports` runs
## this with an output directory, and then the paths of the scenes. Each image has a row for each
## time, and a column for each run. A path that ends in `:NODE` converts and renders only that node.

const FRAME_RATE := 60
const MIN_VIEW_SIZE := 160
const MAX_VIEW_SIZE := 640
## A 2D scene is drawn at its own scale. Both scales give way to the limits on the size.
const PIXELS_PER_METER_IN_3D := 200
## White, gray and black particles all show on this color.
const BACKGROUND := Color(0, 0.15, 0.4)
## The sample times, as fractions of the longest lifetime.
const TIME_FRACTIONS: Array[float] = [0.2, 0.45, 0.7, 1.3]
const MAX_LIFETIME := 3.0
## Few particles give noisy measurements, so a scene is run until it has shown about this many.
const PARTICLE_COUNT := 1500
const MIN_RUN_COUNT := 2
const MAX_RUN_COUNT := 64
const MAX_GPU_RUN_COUNT := 8
const KEPT_CLASSES: PackedStringArray = [
	"CPUParticles2D",
	"CPUParticles3D",
	"GPUParticles2D",
	"GPUParticles3D",
	"GPUParticlesAttractor3D",
	"GPUParticlesCollision3D",
	"LightOccluder2D"
]


func _initialize() -> void:
	ResourceLoader.set_abort_on_missing_resources(false)
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	for argument in arguments.slice(1):
		var output_name := argument.replace("/", "~").replace(".tscn", "")
		await _capture_scene(argument, arguments[0].path_join(output_name))
	quit()


func _capture_scene(argument: String, output_stem: String) -> void:
	var scene_path := "res://corpus/" + argument.get_slice(":", 0)
	var node_path := argument.get_slice(":", 1) if ":" in argument else ""
	var original := _load_particles(scene_path, node_path)
	var systems := _list_systems(original)
	var effect_path := "res://imported/%s.fx.toml" % argument.replace(".tscn", "").replace(":", "/")
	var imported := _create_import(original, node_path, effect_path)
	var lifetime := 0.0
	var amount := 0
	for system in systems:
		lifetime = maxf(lifetime, system.get("lifetime") / system.get("speed_scale"))
		amount += system.get("amount")
	lifetime = minf(lifetime, MAX_LIFETIME)
	var bounds := _measure_bounds(effect_path, lifetime, imported)
	var run_count := clampi(ceili(float(PARTICLE_COUNT) / amount), MIN_RUN_COUNT, MAX_RUN_COUNT)
	var has_gpu_node := systems.any(func(node: Node) -> bool: return "GPU" in node.get_class())
	if has_gpu_node:
		run_count = mini(run_count, MAX_GPU_RUN_COUNT)
	var is_2d := systems[0] is Node2D
	var size := roundi(bounds.get_longest_axis_size() * (1 if is_2d else PIXELS_PER_METER_IN_3D))
	size = clampi(size, MIN_VIEW_SIZE, MAX_VIEW_SIZE)
	run_count = mini(run_count, MAX_RUN_COUNT * MIN_VIEW_SIZE / size)
	var expected := _add_views(original, run_count, size, bounds, is_2d)
	var actual := _add_views(imported, run_count, size, bounds, is_2d)
	var images := await _record(expected, actual, lifetime, has_gpu_node)
	images[0].save_png(output_stem + ".godot.png")
	images[1].save_png(output_stem + ".embra.png")
	for node: Node in expected + actual + [original, imported]:
		node.free()
	await process_frame


## Returns the scene with only its particles, or only the node `node_path` and its sub-emitters.
func _load_particles(scene_path: String, node_path: String) -> Node:
	var scene := _strip((load(scene_path) as PackedScene).instantiate())
	for node in scene.find_children("*", "", true, false):
		node.owner = scene
	if "position" in scene:
		scene.set("position", scene.get("position") * 0)
	var sub_emitters: Array[Node] = []
	for system in _list_systems(scene):
		sub_emitters.append(_find_sub_emitter(system))
	var selected: Array[Node] = []
	var next := scene.get_node(node_path) if node_path else null
	while next:
		selected.append(next)
		next = _find_sub_emitter(next)
	for system in _list_systems(scene):
		system.set("emitting", system not in sub_emitters)
		# A sub-emitter's rectangle can be outside the view while its particles are inside.
		system.set("visibility_rect", Rect2(-1e4, -1e4, 2e4, 2e4))
		if selected and system not in selected:
			system.replace_by(_create_stand_in(system))
			system.free()
	return scene


func _find_sub_emitter(system: Node) -> Node:
	var path: Variant = system.get("sub_emitter")
	return system.get_node_or_null(path) if path else null


func _list_systems(scene: Node) -> Array[Node]:
	var nodes := scene.find_children("*", "", true, false)
	nodes.push_front(scene)
	return nodes.filter(func(node: Node) -> bool: return "one_shot" in node and "amount" in node)


## Replaces each node that neither is nor acts on particles by one that draws nothing.
func _strip(node: Node) -> Node:
	for child in node.get_children():
		_strip(child)
	for kept_class in KEPT_CLASSES:
		if node.is_class(kept_class):
			return node
	var stand_in := _create_stand_in(node)
	node.replace_by(stand_in)
	node.free()
	return stand_in


func _create_stand_in(node: Node) -> Node:
	var stand_in := Node.new()
	if node is Node3D or node is CanvasItem:
		stand_in.free()
		stand_in = Node3D.new() if node is Node3D else Node2D.new()
		stand_in.set("transform", node.call("get_transform"))
	for property: String in [
		"name", "visible", "modulate", "z_index", "material", "texture_filter"
	]:
		if property in node and property in stand_in:
			stand_in.set(property, node.get(property))
	return stand_in


## Returns a node that plays the import of `scene`, or of its node `node_path`.
func _create_import(scene: Node, node_path: String, effect_path: String) -> Node:
	if node_path:
		var system := scene.get_node(node_path)
		var converted := EmbraParticleConverter.convert(system, effect_path)
		var ancestor := system.get_parent()
		while ancestor and "transform" in ancestor:
			converted.set("transform", ancestor.get("transform") * converted.get("transform"))
			ancestor = ancestor.get_parent()
		return converted
	var is_2d := _list_systems(scene)[0] is Node2D
	var node: Node = EmbraEffect2D.new() if is_2d else EmbraEffect3D.new()
	node.set("effect", load(effect_path))
	return node


## Returns a box around the particles of `effect_path` when `node` plays it. 2D is in pixels.
func _measure_bounds(effect_path: String, lifetime: float, node: Node) -> AABB:
	var boxes: Array[AABB] = []
	var file := ProjectSettings.globalize_path(effect_path)
	for fraction in TIME_FRACTIONS:
		var output: Array[String] = []
		var arguments := ["sim", file, "--json", "--time", str(fraction * lifetime)]
		OS.execute(OS.get_environment("EMBRA"), arguments, output)
		var bounds: Variant = JSON.parse_string(output[0])["bounds"]
		if bounds:
			var corner := Vector3(bounds["min"][0], bounds["min"][1], bounds["min"][2])
			var end := Vector3(bounds["max"][0], bounds["max"][1], bounds["max"][2])
			boxes.append(AABB(corner, end - corner))
	var box: AABB = boxes.reduce(func(a: AABB, b: AABB) -> AABB: return a.merge(b))
	if node is Node3D:
		return (node as Node3D).transform * box
	var rectangle := Rect2(box.position.x, -box.end.y, box.size.x, box.size.y)
	rectangle = (node as Node2D).transform.scaled_local(Vector2(100, 100)) * rectangle
	var size := rectangle.size
	return AABB(Vector3(rectangle.position.x, rectangle.position.y, 0), Vector3(size.x, size.y, 0))


func _add_views(
	scene: Node, count: int, size: int, bounds: AABB, is_2d: bool
) -> Array[SubViewport]:
	var views: Array[SubViewport] = []
	for _run in count:
		var view := SubViewport.new()
		view.size = Vector2i(size, size)
		view.own_world_3d = true
		view.disable_3d = is_2d
		root.add_child(view)
		if is_2d:
			var zoom := size / (1.2 * bounds.get_longest_axis_size())
			var center := Vector2(bounds.get_center().x, bounds.get_center().y)
			var origin := Vector2(view.size) / 2 - center * zoom
			view.canvas_transform = Transform2D(0, Vector2(zoom, zoom), 0, origin)
		else:
			_add_camera_and_light(view, bounds)
		view.add_child(scene.duplicate(0))
		views.append(view)
	RenderingServer.set_default_clear_color(BACKGROUND)
	return views


func _add_camera_and_light(view: SubViewport, bounds: AABB) -> void:
	var camera := Camera3D.new()
	camera.fov = 40
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	view.add_child(camera)
	var offset := Vector3(0.6, 0.35, 0.72) * 2 * bounds.get_longest_axis_size()
	camera.look_at_from_position(bounds.get_center() + offset, bounds.get_center())
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(Vector3(0.2, -0.8, -0.5))
	view.add_child(sun)


## Returns the images of `expected` and of `actual`.
func _record(
	expected: Array[SubViewport], actual: Array[SubViewport], lifetime: float, has_gpu_node: bool
) -> Array[Image]:
	var images: Array[Image] = []
	for _side in 2:
		var size := expected[0].size * Vector2i(expected.size(), TIME_FRACTIONS.size())
		images.append(Image.create_empty(size.x, size.y, false, Image.FORMAT_RGB8))
	var views := expected + actual
	var frame := 0
	for row in TIME_FRACTIONS.size():
		var sample_frame := maxi(roundi(TIME_FRACTIONS[row] * lifetime * FRAME_RATE), frame + 1)
		while frame < sample_frame:
			frame += 1
			for view in views:
				# GPU particles advance only while they are drawn.
				var is_drawn := frame == sample_frame or has_gpu_node and view in expected
				view.render_target_update_mode = (
					SubViewport.UPDATE_ALWAYS if is_drawn else SubViewport.UPDATE_DISABLED
				)
			await RenderingServer.frame_post_draw
		for index in views.size():
			var image := views[index].get_texture().get_image()
			image.convert(Image.FORMAT_RGB8)
			var corner := expected[0].size * Vector2i(index % expected.size(), row)
			images[int(index >= expected.size())].blit_rect(image, image.get_used_rect(), corner)
	return images
