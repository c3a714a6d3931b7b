extends Node3D
## The battle's hit as three of Godot's particle nodes, which are pooled and share their resources.

const PARTICLE_COUNTS: Array[int] = [14, 13, 13]
## A hit lasts a second.
const HIT_FRAME_COUNT := 60
## The settings that CPUParticles3D and ParticleProcessMaterial name alike.
const MOTION: Dictionary[String, Variant] = {
	"direction": Vector3.UP,
	"spread": 25.0,
	"initial_velocity_max": 8.0,
	"initial_velocity_min": 4.0,
	"damping_max": 0.5,
	"damping_min": 0.5,
	"angle_max": 360.0,
	"angular_velocity_max": 170.0,
	"angular_velocity_min": -170.0,
	"lifetime_randomness": 0.5,
}

var _capacity: int
var _next_index := 0
var _gradient := Gradient.new()
var _curve := Curve.new()
var _mesh := QuadMesh.new()
## Null for CPUParticles3D.
var _process_material: ParticleProcessMaterial


func _init(uses_gpu: bool, plays_per_frame: int) -> void:
	_capacity = plays_per_frame * HIT_FRAME_COUNT
	_curve.add_point(Vector2(0, 1))
	_curve.add_point(Vector2(1, 0.2))
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	material.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	material.vertex_color_use_as_albedo = true
	_mesh.size = Vector2(0.1, 0.1)
	_mesh.material = material
	if uses_gpu:
		_process_material = ParticleProcessMaterial.new()
		_apply_motion(_process_material)
		_process_material.color_ramp = GradientTexture1D.new()
		_process_material.color_ramp.gradient = _gradient
		_process_material.scale_curve = CurveTexture.new()
		_process_material.scale_curve.curve = _curve


## Restarts the oldest hit at `at`, or adds one while the pool is filling.
func play_hit(at: Vector3) -> void:
	if get_child_count() < _capacity:
		var new_hit := Node3D.new()
		for particle_count in PARTICLE_COUNTS:
			new_hit.add_child(_create_emitter(particle_count))
		add_child(new_hit)
	var hit: Node3D = get_child(_next_index)
	_next_index = (_next_index + 1) % _capacity
	hit.position = at
	for emitter in hit.get_children():
		emitter.restart()


func _apply_motion(target: Object) -> void:
	for property in MOTION:
		target.set(property, MOTION[property])


func _create_emitter(particle_count: int) -> GeometryInstance3D:
	var emitter: GeometryInstance3D
	if _process_material:
		emitter = GPUParticles3D.new()
		emitter.process_material = _process_material
		emitter.draw_pass_1 = _mesh
	else:
		emitter = CPUParticles3D.new()
		_apply_motion(emitter)
		emitter.color_ramp = _gradient
		emitter.scale_amount_curve = _curve
		emitter.mesh = _mesh
	emitter.amount = particle_count
	emitter.one_shot = true
	emitter.explosiveness = 1.0
	emitter.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return emitter
