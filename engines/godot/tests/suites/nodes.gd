extends TestCase
## The nodes' interface, and how instances follow the scene tree.

var _events: Array[Variant] = []


func _record_position(
	_name: StringName, position: Variant, _velocity: Variant, _normal: Variant
) -> void:
	_events.append(position)


func test_effect_ends_when_its_node_is_freed() -> void:
	var loop := add_effect_3d(self, "square")
	var killed := add_effect_3d(self, "flash")
	killed.exit_mode = EmbraEffect3D.EXIT_MODE_KILL
	await wait_frames(2)
	assert_equal(get_statistic("particles"), 2, "particles")
	loop.free()
	killed.free()
	await wait_frames(3)
	assert_equal(get_statistic("particles"), 1, "particles, while the loop's completes its life")
	await wait_frames(65)
	assert_equal(get_statistic("instances"), 0, "instances")
	assert_equal(get_statistic("owners"), 0, "owners")


func test_play_on_a_node_in_its_last_frame_is_shown() -> void:
	var enemy := Node3D.new()
	enemy.position = Vector3(1, 2, 3)
	add_child(enemy)
	var instance := Embra.play_on(load_effect("flash"), enemy)
	instance.particle_event.connect(_record_position)
	enemy.queue_free()
	await instance.finished
	assert_equal(_events, [Vector3(1, 2, 3)], "the burst's position")


func test_one_shots_overlap_and_finish() -> void:
	var node := add_effect_3d(self, "flash")
	node.finished.connect(func() -> void: _events.append("finished"))
	await wait_frames(15)
	assert_true(not node.emitting, "emission has ended")
	node.emitting = true
	await wait_frames(2)
	assert_equal(get_statistic("particles"), 2, "particles")
	await wait_frames(65)
	assert_equal(_events, ["finished", "finished"], "signals")


func test_loop_resumes_after_pooling() -> void:
	var node := add_effect_3d(self, "square")
	await wait_frames(2)
	remove_child(node)
	await wait_frames(70)
	assert_equal(get_statistic("instances"), 0, "instances outside the tree")
	add_child(node)
	await wait_frames(2)
	assert_equal(get_statistic("particles"), 1, "particles")


func test_scene_stores_only_overridden_parameters() -> void:
	var node := add_effect_3d(self, "square")
	assert_equal(node.get("parameters/size"), 1.0, "the default")
	node.set("parameters/size", 2.5)
	var scene := PackedScene.new()
	scene.pack(node)
	var names: PackedStringArray = []
	for index in scene.get_state().get_node_property_count(0):
		names.append(scene.get_state().get_node_property_name(0, index))
	assert_equal(names, PackedStringArray(["effect", "parameters/size"]), "stored properties")
	var copy: EmbraEffect3D = scene.instantiate()
	add_child(copy)
	assert_equal(copy.get_parameter("size"), 2.5, "the copy's value")
	assert_equal(copy.property_get_revert("parameters/size"), 1.0, "the value to revert to")


func test_animation_player_drives_node() -> void:
	var stage := add_stage()
	var node := add_effect_3d(stage, "square")
	node.name = "Effect"
	node.emitting = false
	var animation := Animation.new()
	var emitting_track := animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(emitting_track, "Effect:emitting")
	animation.value_track_set_update_mode(emitting_track, Animation.UPDATE_DISCRETE)
	animation.track_insert_key(emitting_track, 0, false)
	animation.track_insert_key(emitting_track, 0.1, true)
	var color_track := animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(color_track, "Effect:parameters/color")
	animation.track_insert_key(color_track, 0, Color.RED)
	animation.track_insert_key(color_track, 0.05, Color.GREEN)
	var library := AnimationLibrary.new()
	library.add_animation("cast", animation)
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)
	stage.add_child(player)
	player.play("cast")
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.BLACK, "before the key")
	await wait_frames(10)
	assert_color(await stage.get_color_at(Vector3.ZERO), Color.GREEN, "after the keys")


func test_pause_follows_process_mode() -> void:
	var menu := Node2D.new()
	menu.process_mode = PROCESS_MODE_ALWAYS
	add_child(menu)
	var disabled := Node3D.new()
	disabled.process_mode = PROCESS_MODE_DISABLED
	add_child(disabled)
	var effect := load_effect("flash")
	var unowned := Embra.play(effect, Vector3.ZERO)
	var in_menu := Embra.play_on(effect, menu)
	var in_disabled := Embra.play_on(effect, disabled)
	get_tree().paused = true
	await wait_frames(70)
	assert_true(unowned.is_playing() and not in_menu.is_playing(), "only the menu's has ended")
	get_tree().paused = false
	await wait_frames(70)
	assert_true(
		in_disabled.is_playing() and not unowned.is_playing(), "only the disabled one is left"
	)


func test_engine_time_scale_applies() -> void:
	for time_scale: float in [4.0, 0.5]:
		Engine.time_scale = time_scale
		await wait_frames(2)
		var first_frame := Engine.get_process_frames()
		await Embra.play(load_effect("flash"), Vector3.ZERO).finished
		assert_near(Engine.get_process_frames() - first_frame, 60 / time_scale, 2, "frames")
	Engine.time_scale = 1


func test_effect_follows_interpolated_transform() -> void:
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	var body_3d := Node3D.new()
	var body_2d := Node2D.new()
	var move_bodies := func() -> void:
		body_3d.position.x += 6
		body_2d.position.x += 6
	for body: Node in [body_3d, body_2d]:
		add_child(body)
		Embra.play_on(load_effect("square"), body)
	await wait_frames(2)
	get_tree().physics_frame.connect(move_bodies)
	await wait_frames(14)
	for body: Node in [body_3d, body_2d]:
		_events.clear()
		for _frame in 8:
			Embra.play_on(load_effect("flash"), body).particle_event.connect(_record_position)
			await wait_frames(1)
		for index in range(1, 8):
			var distance: float = _events[index].x - _events[index - 1].x
			assert_near(distance, 1, 0.05, "the motion of %s in one frame" % body.get_class())
	get_tree().physics_frame.disconnect(move_bodies)
	Engine.physics_ticks_per_second = 60
	get_tree().physics_interpolation = false


func test_scene_change_ends_all_but_persistent_effects() -> void:
	var scene := Node3D.new()
	get_tree().root.add_child(scene)
	get_tree().current_scene = scene
	await wait_frames(1)
	var effect := load_effect("square")
	var unowned := Embra.play(effect, Vector3.ZERO)
	var in_scene := Embra.play_on(load_effect("flash"), scene)
	var persistent := Embra.play_on(effect, self)
	await wait_frames(2)
	var next_scene := EmbraEffect3D.new()
	next_scene.effect = effect
	get_tree().change_scene_to_node(next_scene)
	await wait_frames(3)
	assert_true(
		not unowned.is_playing() and not in_scene.is_playing(), "the old scene's have ended"
	)
	assert_true(persistent.is_playing() and next_scene.emitting, "the others play")
	get_tree().unload_current_scene()
	persistent.kill()


func test_physics_collider_hits_bodies_of_its_world() -> void:
	var stages: Array[Stage] = [add_stage(), add_stage()]
	for index in stages.size():
		var body := StaticBody3D.new()
		var shape := CollisionShape3D.new()
		shape.shape = BoxShape3D.new()
		body.add_child(shape)
		body.position.y = -1 - index
		stages[index].add_child(body)
		add_effect_3d(stages[index], "drop").particle_event.connect(
			_record_position, CONNECT_ONE_SHOT
		)
	var ground := StaticBody2D.new()
	var outline := CollisionShape2D.new()
	outline.shape = WorldBoundaryShape2D.new()
	ground.add_child(outline)
	ground.position.y = 250
	add_child(ground)
	add_effect_2d(self, "drop", Vector2.ZERO).particle_event.connect(
		_record_position, CONNECT_ONE_SHOT
	)
	await wait_frames(55)
	assert_equal(_events.size(), 3, "collisions")
	assert_near(_events[0].y, -0.5, 0.06, "the first world's box")
	assert_near(_events[1].y, -1.5, 0.06, "the second world's box")
	assert_near(_events[2].y, 250, 6, "the 2D ground")


func test_skin_shape_follows_skeleton() -> void:
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("root")
	skeleton.add_bone("arm")
	skeleton.set_bone_rest(1, Transform3D.IDENTITY.translated(Vector3.UP))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(
		[Vector3(0, 1, 0), Vector3(0.1, 1, 0), Vector3(0, 1, 0.1)]
	)
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0])
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0])
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.skin = skeleton.create_skin_from_rest_transforms()
	instance.skeleton = ".."
	skeleton.add_child(instance)
	var character := Node3D.new()
	character.position.z = 5
	character.add_child(skeleton)
	add_child(character)
	skeleton.set_bone_pose_position(1, Vector3(3, 1, 0))
	add_effect_3d(character, "skin").particle_event.connect(_record_position)
	await wait_frames(8)
	assert_equal(_events.size(), 8, "particles")
	for position: Vector3 in _events:
		assert_near(position.distance_to(Vector3(3, 1, 5)), 0, 0.11, "the distance to the triangle")
