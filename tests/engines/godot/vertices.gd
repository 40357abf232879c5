## Godot deforms only on the GPU. This applies its weights and poses as its shaders do.


static func in_world(instance: MeshInstance3D) -> Array:
	var arrays := instance.mesh.surface_get_arrays(0)
	var points := _morphed(instance, arrays[Mesh.ARRAY_VERTEX])
	if instance.skin:
		points = _skinned(instance, points, arrays[Mesh.ARRAY_BONES], arrays[Mesh.ARRAY_WEIGHTS])
	return Array((instance.global_transform * points).to_byte_array().to_float32_array())


static func _morphed(instance: MeshInstance3D, points: PackedVector3Array) -> PackedVector3Array:
	var result := points.duplicate()
	var shapes := instance.mesh.surface_get_blend_shape_arrays(0)
	for shape in shapes.size():
		var weight := instance.get_blend_shape_value(shape)
		if weight == 0:
			continue
		for at in points.size():
			result[at] += weight * (shapes[shape][Mesh.ARRAY_VERTEX][at] - points[at])
	return result


static func _skinned(instance: MeshInstance3D, points: PackedVector3Array,
		bones: PackedInt32Array, weights: PackedFloat32Array) -> PackedVector3Array:
	var skeleton: Skeleton3D = instance.get_node(instance.skeleton)
	var matrices: Array[Transform3D] = []
	for bind in instance.skin.get_bind_count():
		var named := instance.skin.get_bind_name(bind)
		var bone := skeleton.find_bone(named) if named else instance.skin.get_bind_bone(bind)
		matrices.append(skeleton.get_bone_global_pose(bone) * instance.skin.get_bind_pose(bind))
	var result := PackedVector3Array()
	for at in points.size():
		var sum := Vector3.ZERO
		for slot in range(4 * at, 4 * at + 4):
			sum += weights[slot] * (matrices[bones[slot]] * points[at])
		result.append(sum)
	return result
