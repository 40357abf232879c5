extends RefCounted
## The trail of one clip and weapon.

var arrays := []
var map: Texture2D
## The options that it was baked with.
var options: Dictionary
var crescent: bool
## For each stroke, the [birth, u] of its rows.
var strokes: Array[Array] = []


## Along a crescent's stroke u falls from 1 to 0, and on its fins it is 2 lower.
func _init(node: MeshInstance3D, entry: Dictionary) -> void:
	options = entry.get("options", {})
	crescent = entry.get("crescent", false)
	map = node.get_active_material(0).albedo_texture
	var source := node.mesh.surface_get_arrays(0)
	arrays.resize(Mesh.ARRAY_MAX)
	for kind in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_COLOR, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2, Mesh.ARRAY_INDEX]:
		arrays[kind] = source[kind]
	var above: Node = node
	while above is Node3D:
		arrays[Mesh.ARRAY_VERTEX] = above.transform * arrays[Mesh.ARRAY_VERTEX]
		above = above.get_parent()
	var rows := {}
	for at: int in source[Mesh.ARRAY_TEX_UV].size():
		if source[Mesh.ARRAY_TEX_UV][at].x > -0.5:
			rows[source[Mesh.ARRAY_TEX_UV2][at].x] = source[Mesh.ARRAY_TEX_UV][at].x
	rows.sort()
	for birth: float in rows:
		if strokes.is_empty() or (crescent and rows[birth] > strokes[-1][-1][1] + 0.5):
			strokes.append([])
		strokes[-1].append([birth, rows[birth]])


## [param curve] is a number, or [key, value] pairs.
static func value_at(curve: Variant, time: float) -> float:
	if not curve is Array:
		return curve
	var before: Array = curve[0]
	for key: Array in curve:
		if key[0] > time:
			return key[1] if key == before else remap(time, before[0], key[0], before[1], key[1])
		before = key
	return before[1]


## The last two strokes that have begun, as trailbake_crescent takes them.
func lanes(time: float, stop: float, lifetime: float) -> Array:
	var begun := strokes.filter(func(rows: Array) -> bool: return rows[0][0] < minf(time, stop))
	return begun.slice(-2).map(func(rows: Array) -> Vector4:
		var end := minf(rows[-1][0], stop)
		return Vector4(value_at(rows, minf(time, end)), value_at(rows, minf(time, end) - lifetime), rows[0][0], end))
