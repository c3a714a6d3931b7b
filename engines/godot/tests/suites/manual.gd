extends TestCase
## Runs the examples of the manual at `$EMBRA_MANUAL`. Each script is attached to a node that has
## the children `Hero` and `Goblin`, and must play something. A TOML block names its file in its
## first line.


func _list_code_blocks(language: String) -> PackedStringArray:
	var manual := FileAccess.get_file_as_string(OS.get_environment("EMBRA_MANUAL"))
	var blocks: PackedStringArray = []
	for found in RegEx.create_from_string("(?s)```%s\\n(.*?)```" % language).search_all(manual):
		blocks.append(found.get_string(1))
	return blocks


func _add_character(parent: Node, character_name: String, position: Vector3) -> void:
	var character := Node3D.new()
	character.name = character_name
	character.position = position
	for socket_name: String in ["Hand", "Chest"]:
		var socket := Marker3D.new()
		socket.name = socket_name
		character.add_child(socket)
	parent.add_child(character)


func test_examples_run() -> void:
	get_tree().current_scene = null
	for text in _list_code_blocks("toml"):
		var path := text.get_slice("\n", 0).trim_prefix("# ")
		var file := FileAccess.open(path, FileAccess.WRITE)
		file.store_string(text)
		file.close()
	for code in _list_code_blocks("gdscript"):
		var script := GDScript.new()
		script.source_code = code
		assert_equal(script.reload(), OK, "the result of compiling\n" + code)
		var scene: Node = script.new()
		_add_character(scene, "Hero", Vector3.ZERO)
		_add_character(scene, "Goblin", Vector3(2, 0, 0))
		get_tree().change_scene_to_node(scene)
		await wait_frames(10)
		assert_true(get_statistic("particles") > 0, "particles play for\n" + code)
		await wait_frames(120)
	get_tree().unload_current_scene()
