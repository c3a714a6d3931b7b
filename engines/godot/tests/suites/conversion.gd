extends TestCase
## Converts particle nodes with `EmbraParticleConverter`.


func test_converted_node_draws_where_the_original_does() -> void:
	var stage := add_stage()
	var parent := Node2D.new()
	parent.modulate = Color(1, 0.5, 1)
	stage.add_child(parent)
	var particles := CPUParticles2D.new()
	particles.transform = Transform2D(PI / 2, Vector2(2, 2), 0, Vector2(64, 20))
	particles.amount = 1
	particles.lifetime = 5
	particles.spread = 0
	particles.initial_velocity_min = 40
	particles.gravity = Vector2(240, 0)
	particles.scale_amount_min = 12
	particles.color = Color(1, 1, 0)
	parent.add_child(particles)
	particles.owner = parent
	# After 0.5 s: 40 pixels by the node's rotated and doubled velocity, and 30 by gravity.
	var center := Vector2(94, 60)
	var outside := center + Vector2(0, 10)
	await wait_frames(29)
	var expected := await stage.get_pixel_color(center)
	assert_color(expected, Color(1, 0.5, 0), "the original")

	var converted := EmbraParticleConverter.convert(particles, "res://effects/converted.fx.toml")
	particles.replace_by(converted)
	await wait_frames(29)
	assert_color(await stage.get_pixel_color(center), expected, "the converted node")
	assert_color(await stage.get_pixel_color(outside), Color.BLACK, "outside the particle")

	var second := EmbraParticleConverter.convert(particles, "res://effects/square.fx.toml")
	assert_equal(second, null, "the result for an existing file")
	assert_logged(["square.fx.toml", "already exists"])
	particles.free()
