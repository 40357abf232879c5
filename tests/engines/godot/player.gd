# Plays the engine suite's jobs, from jobs.json to results.json. See suite.mjs.
extends SceneTree


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func find_meshes(node: Node) -> Array:
	var meshes := [node] if node is MeshInstance else []
	for child in node.get_children():
		meshes += find_meshes(child)
	return meshes


# Godot deforms only on the GPU. These two apply its weights and poses as its shaders do.
func morphed(instance: MeshInstance, points: Array) -> Array:
	var result := points.duplicate()
	var shapes: Array = instance.mesh.surface_get_blend_shape_arrays(0)
	for shape in shapes.size():
		var weight: float = instance.get("blend_shapes/" + instance.mesh.get_blend_shape_name(shape))
		for index in points.size() if weight else 0:
			result[index] += weight * (shapes[shape][Mesh.ARRAY_VERTEX][index] - points[index])
	return result


func skinned(instance: MeshInstance, points: Array, bones: Array, weights: Array) -> Array:
	var skeleton: Skeleton = instance.get_node(instance.skeleton)
	var matrices := []
	for bind in instance.skin.get_bind_count():
		var bone := skeleton.find_bone(instance.skin.get_bind_name(bind))
		matrices.append(skeleton.get_bone_global_pose(bone) * instance.skin.get_bind_pose(bind))
	var result := []
	for index in points.size():
		var sum := Vector3()
		for slot in range(4 * index, 4 * index + 4):
			sum += weights[slot] * matrices[bones[slot]].xform(points[index])
		result.append(sum)
	return result


func world_vertices(instance: MeshInstance) -> Array:
	var arrays := instance.mesh.surface_get_arrays(0)
	var points := morphed(instance, arrays[Mesh.ARRAY_VERTEX])
	if instance.skin:
		points = skinned(instance, points, arrays[Mesh.ARRAY_BONES], arrays[Mesh.ARRAY_WEIGHTS])
	var numbers := []
	for point in points:
		var world := instance.global_transform.xform(point) as Vector3
		numbers += [world.x, world.y, world.z]
	return numbers


# Godot 3.2 repeats every texture, which draws the head's colour along a trail's last edge.
func turn_off_repeat(instance: MeshInstance) -> void:
	var texture: Texture = instance.mesh.surface_get_material(0).albedo_texture
	if texture:
		texture.flags &= ~Texture.FLAG_REPEAT


func make_viewport(side: int) -> Viewport:
	var viewport := Viewport.new()
	viewport.size = Vector2(side, side)
	viewport.own_world = true
	viewport.render_target_v_flip = true
	viewport.render_target_update_mode = Viewport.UPDATE_ALWAYS
	var camera := Camera.new()
	camera.environment = Environment.new()
	camera.environment.ambient_light_color = Color.white
	viewport.add_child(camera)
	return viewport


func play(job: Dictionary):
	var viewport := make_viewport(job.side)
	var model: Node = load("res://" + job.file.get_file()).instance()
	viewport.add_child(model)
	root.add_child(viewport)
	var effects := []
	for mesh in find_meshes(model):
		if mesh.name in job.effects:
			effects.append(mesh)
			turn_off_repeat(mesh)
	var results := []
	for shot in job.shots:
		if shot.clip:
			var player: AnimationPlayer = model.get_node("AnimationPlayer")
			player.playback_speed = 0
			player.play(shot.clip)
			player.seek(shot.time, true)
		for mesh in find_meshes(model):
			mesh.visible = shot.character or mesh in effects
		var camera := viewport.get_camera()
		camera.set_perspective(shot.view.degrees, shot.view.near, shot.view.far)
		camera.look_at_from_position(vector(shot.view.eye), vector(shot.view.target), Vector3.UP)
		# A skeleton's pose reaches the renderer a frame late.
		for _frame in 2:
			yield(VisualServer, "frame_post_draw")
		var image := viewport.get_texture().get_data()
		image.convert(Image.FORMAT_RGBA8)
		var vertices := {}
		for mesh in effects:
			vertices[mesh.name] = world_vertices(mesh)
		results.append({"vertices": vertices, "pixels": Marshalls.raw_to_base64(image.get_data())})
	viewport.queue_free()
	return results


func _initialize() -> void:
	yield(self, "idle_frame")
	var file := File.new()
	file.open("res://jobs.json", File.READ)
	var results := []
	for job in parse_json(file.get_as_text()):
		results.append(yield(play(job), "completed"))
	file.open("res://results.json", File.WRITE)
	file.store_string(to_json(results))
	file.close()
	quit()
