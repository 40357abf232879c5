extends MeshInstance3D
## One run of a trail through its clip. An old one may still fade as a new one starts.

const Sweep := preload("sweep.gd")

var sweep: Sweep
## In the clip. It runs on by itself once the clip has moved on.
var time := -INF
## The last birth time that shows.
var stop := 0.0
## At which the clip last ran forward.
var speed := 1.0

var _rest: PackedVector3Array
var _births: PackedVector2Array
var _points: PackedVector3Array


func _init() -> void:
	material_override = ShaderMaterial.new()
	cast_shadow = SHADOW_CASTING_SETTING_OFF


func start(played: Sweep, duration: float, in_world: bool) -> void:
	if played != sweep:
		sweep = played
		_rest = sweep.arrays[Mesh.ARRAY_VERTEX]
		_births = sweep.arrays[Mesh.ARRAY_TEX_UV2]
		mesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, sweep.arrays)
	time = -INF
	stop = duration
	speed = 1.0
	top_level = in_world
	transform = Transform3D.IDENTITY
	_points = _rest.duplicate()
	_upload()


## Puts each vertex in the world where the character stood at its birth. The unborn go along.
func pin(new_time: float, before: Transform3D, now: Transform3D) -> void:
	for at in _rest.size():
		var born := _births[at].x
		if born > minf(time, new_time):
			var share := inverse_lerp(time, new_time, born) if born < new_time and is_finite(time) else 1.0
			_points[at] = (before * _rest[at]).lerp(now * _rest[at], share)
	_upload()


func _upload() -> void:
	mesh.surface_update_vertex_region(0, 0, _points.to_byte_array())
	var bounds := AABB(_points[0], Vector3.ZERO)
	for point in _points:
		bounds = bounds.expand(point)
	custom_aabb = bounds
