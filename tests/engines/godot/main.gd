extends SceneTree
## Plays jobs.json into results.json. A job has the shots of suite.mjs or the steps of scenes.mjs.

const Vertices := preload("vertices.gd")

var at_run_time: bool
var viewport: SubViewport
var model: Node3D
var player: AnimationPlayer


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false
	await process_frame
	var input: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json"))
	at_run_time = input.atRunTime
	var results := []
	for job: Dictionary in input.jobs:
		open(job)
		results.append(await play_steps(job) if job.has("steps") else await play_shots(job))
		viewport.free()
	FileAccess.open("res://results.json", FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func instantiate(file: String) -> Node3D:
	if not at_run_time:
		return load(file).instantiate()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(file, state)
	return document.generate_scene(state)


func open(job: Dictionary) -> void:
	viewport = SubViewport.new()
	viewport.size = Vector2i(job.side, job.side)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(job.get("ground", "#000000"))
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	viewport.add_child(camera)
	model = TrailbakeTrail.load_baked(job.file).instantiate() if at_run_time and job.get("mipmaps") else instantiate(job.file)
	viewport.add_child(model)
	root.add_child(viewport)
	player = model.get_node_or_null("AnimationPlayer")


## Draws the meshes that are named, or all for a `character`, and gives the vertices of those named.
func shoot(names: Array, view: Variant, character := false) -> Dictionary:
	var result := {vertices = {}}
	for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
		if not mesh.get_parent() is TrailbakeTrail:
			mesh.visible = character or mesh.name in names
		if mesh.name in names:
			result.vertices[mesh.name] = Vertices.in_world(mesh)
			result.shadows = mesh.cast_shadow
			var uvs: PackedVector2Array = mesh.mesh.surface_get_arrays(0)[Mesh.ARRAY_TEX_UV]
			result.levels = result.get("levels", 0) + mesh.mesh._surfaces[0].get("lods", []).size() / 2
			result.uvs = Array(uvs.to_byte_array().to_float32_array())
	if view:
		var camera := viewport.get_camera_3d()
		camera.set_perspective(view.degrees, view.near, view.far)
		camera.look_at_from_position(vector(view.eye), vector(view.target))
		for node: Node3D in viewport.find_children("*", "Node3D", true, false):
			node.force_update_transform()
		RenderingServer.force_draw(false)
		var image := viewport.get_texture().get_image()
		image.convert(Image.FORMAT_RGBA8)
		result.pixels = Marshalls.raw_to_base64(image.get_data())
	return result


func play_shots(job: Dictionary) -> Array:
	var results := []
	for shot: Dictionary in job.shots:
		# A clip that was loaded at run time keeps the last clip's pose in the bones that it never moves.
		if at_run_time and job.get("fromRest"):
			for skeleton: Skeleton3D in model.find_children("*", "Skeleton3D"):
				skeleton.reset_bone_poses()
		if shot.clip:
			player.speed_scale = 0
			player.play(shot.clip)
			player.seek(shot.time, true)
		# A pose reaches the skeleton's meshes and attachments at the end of the frame.
		await process_frame
		results.append(shoot(job.effects, shot.get("view"), shot.get("character", false)))
	return results


## A state machine with a state for each clip, in place of the player. In a blend tree, each state is
## a blend space whose nearest point is that clip, behind a node that changes its speed.
func add_tree(blends: bool) -> AnimationTree:
	var tree := AnimationTree.new()
	tree.tree_root = AnimationNodeStateMachine.new()
	for clip in player.get_animation_list():
		var state := AnimationNodeAnimation.new()
		state.animation = clip
		tree.tree_root.add_node(clip, blend_tree(state) if blends else state)
	model.add_child(tree)
	tree.anim_player = tree.get_path_to(player)
	return tree


func blend_tree(clip: AnimationNodeAnimation) -> AnimationNodeBlendTree:
	var space := AnimationNodeBlendSpace1D.new()
	var other := AnimationNodeAnimation.new()
	other.animation = "Spin"
	space.add_blend_point(other, -0.9)
	space.add_blend_point(clip, 0.1)
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("space", space)
	graph.add_node("speed", AnimationNodeTimeScale.new())
	graph.connect_node("speed", 0, "space")
	graph.connect_node("output", 0, "speed")
	return graph


func play_steps(job: Dictionary) -> Array:
	var mixer: AnimationMixer = player
	if job.get("tree"):
		mixer = add_tree(job.tree == "blend tree")
		mixer.advance(0)
	# A clip from another file, which keys none of an effect's bones.
	if not player.has_animation("Foreign"):
		player.get_animation_library("").add_animation("Foreign", Animation.new())
	var trail: TrailbakeTrail
	if job.has("trail"):
		trail = TrailbakeTrail.new()
		trail.animation = mixer
		trail.baked = TrailbakeTrail.load_baked(job.trail.file) if at_run_time else load(job.trail.file)
		for key: String in job.trail.settings:
			trail.set(key.to_snake_case(), job.trail.settings[key])
		model.add_child(trail)
	var results := []
	for step: Dictionary in job.steps:
		if step.has("weapon"):
			trail.weapon = step.weapon
		if step.has("play"):
			player.get_animation(step.play).loop_mode = Animation.LOOP_LINEAR if step.get("loop") else Animation.LOOP_NONE
			if mixer is AnimationTree:
				mixer.get("parameters/playback").start(step.play)
			else:
				if player.assigned_animation == step.play:
					player.stop(true)
				player.play(step.play, step.get("fade", 0.0))
			mixer.advance(0)
		if step.has("speed"):
			player.speed_scale = step.speed
		if step.has("seek"):
			player.seek(step.seek, true)
		for _frame in int(step.get("frames", 0)):
			model.position += vector(step.get("move", [0, 0, 0])) / 60
			await process_frame
		if step.has("view"):
			results.append(shoot(job.effects, step.view))
			results[-1].said = trail._said.size() if trail else 0
	return results
