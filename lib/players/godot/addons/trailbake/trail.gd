class_name TrailbakeTrail
extends Node3D
## Plays a static trail that trailbake baked, in step with a character's animation.
##
## Make it a child of the character's imported scene, with no offset.

const Metadata := preload("metadata.gd")
const Swing := preload("swing.gd")
const BLENDED := preload("blended.gdshader")
const ADDITIVE := preload("additive.gdshader")

## The character's AnimationPlayer, or an AnimationTree with a state machine.
@export var animation: AnimationMixer
## A file that was baked with --playback static.
@export var baked: PackedScene
## The animation, or the state of a state machine. Empty takes the clip that the file names.
@export var clip := ""
## Where an AnimationTree keeps the playback of the state machine.
@export var state_machine := "parameters/playback"
## Each part stays where it was drawn when the character moves on.
@export var stay_in_world := false

@export_group("Look")
## How long the trail stays. 0 takes the file's lifetime.
@export_range(0, 2, 0.01, "or_greater", "suffix:s") var lifetime := 0.0
## The power of a fade by age, on top of the texture's own.
@export_range(0, 4, 0.01) var fade := 0.0
## How much of the tail the noise eats.
@export_range(0, 1, 0.01) var dissolve := 0.0
## Tiles a second by which the noise and a tiled texture slide toward the tail.
@export var scroll := 0.0
## Multiplies the colour. 0 takes the file's glow.
@export_range(0, 16, 0.01, "or_greater") var glow := 0.0
## A glTF file that was baked with --alpha add turns it on by itself.
@export var additive := false
## For a trail that was baked with --uv repeat. A glTF file turns it on by itself.
@export var tiled := false

var _metadata := {}
var _options := {}
var _arrays := []
var _map: Texture2D
var _first_birth := INF
var _last_birth := -INF
var _swings: Array[Swing] = []
## The one that follows the clip.
var _live: Swing
var _transform_before: Transform3D


## Loads a glTF file that was not imported, for [member baked]. Null if it cannot be read.
static func load_baked(path: String) -> PackedScene:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) != OK:
		return null
	var root := document.generate_scene(state)
	Metadata.new()._import_post(state, root)
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func _init() -> void:
	# After the animation has run and the character has moved.
	process_priority = 100


func _ready() -> void:
	var problem := _read_sweep() if baked and animation else "set both Animation and Baked."
	if not problem:
		problem = _find_clip()
	if problem:
		push_error("%s: %s" % [get_path(), problem])
		set_process(false)


func _process(delta: float) -> void:
	var head := _playhead()
	var elapsed: float = delta * (animation.speed_scale if animation is AnimationPlayer else 1.0)
	var playing: bool = not head.is_empty() and head.time < head.duration

	# A jump of more than halfway back is a loop or a new attack. Any other is a seek.
	if _live and (not playing or (head.speed * elapsed > 0 and head.time < _live.time / 2)):
		if _live.time + elapsed * _live.speed < _live.stop:
			_live.stop = _live.time
		_live = null
	for swing in _swings:
		if swing != _live and swing.visible:
			_show(swing, swing.time + absf(elapsed) * swing.speed)
	if playing:
		if not _live:
			_live = _idle_swing()
			_live.start(head.duration, stay_in_world)
		if head.speed > 0:
			_live.speed = head.speed
		_show(_live, head.time)
	_transform_before = global_transform


## Gives what is wrong with the file, if anything.
func _read_sweep() -> String:
	var scene := baked.instantiate()
	scene.queue_free()
	var meshes := scene.find_children("*", "MeshInstance3D", true, false)
	var source: Array = meshes[0].mesh.surface_get_arrays(0) if meshes else []
	if source.is_empty() or source[Mesh.ARRAY_TEX_UV2] == null:
		return "the file has no birth times. Bake a trail with --playback static."
	_arrays.resize(Mesh.ARRAY_MAX)
	for kind in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_COLOR, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2, Mesh.ARRAY_INDEX]:
		_arrays[kind] = source[kind]
	var node: Node = meshes[0]
	while node is Node3D:
		_arrays[Mesh.ARRAY_VERTEX] = node.transform * _arrays[Mesh.ARRAY_VERTEX]
		node = node.get_parent()
	for birth: Vector2 in _arrays[Mesh.ARRAY_TEX_UV2]:
		_first_birth = minf(_first_birth, birth.x)
		_last_birth = maxf(_last_birth, birth.x)
	_map = meshes[0].get_active_material(0).albedo_texture
	_metadata = scene.get_meta("trailbake", {})
	_options = _metadata.get("options", {})
	tiled = tiled or _options.get("uv") == "repeat"
	additive = additive or _options.get("alpha") == "add"
	if glow == 0:
		glow = _options.get("glow", 0.0)
	return ""


## Settles [member clip], and gives what is wrong with it, if anything.
func _find_clip() -> String:
	if not clip:
		clip = _metadata.get("clip", "")
	if not clip:
		return "set Clip. For a glTF file, you can enable the trailbake plugin and reimport it instead."
	if animation is AnimationTree:
		var found := animation.get(state_machine) is AnimationNodeStateMachinePlayback
		return "" if found else "the tree has no '%s'. Set State Machine." % state_machine
	if animation.has_animation(clip):
		return ""
	for candidate in animation.get_animation_list():
		if candidate.ends_with("/" + clip):
			clip = candidate
			return ""
	return "there is no animation '%s'. Set Clip to one of: %s." % [clip, ", ".join(animation.get_animation_list())]


## The clip's time, duration and own speed; or nothing while it is not the one that plays.
func _playhead() -> Dictionary:
	if animation is AnimationTree:
		var machine: AnimationNodeStateMachinePlayback = animation.get(state_machine)
		if machine.get_current_node() != clip:
			return {}
		return {time = machine.get_current_play_position(), duration = machine.get_current_length(), speed = 1.0}
	var player := animation as AnimationPlayer
	if player.assigned_animation != clip:
		return {}
	var time := player.current_animation_position
	if time == 0 and not player.is_playing():
		return {}
	var speed := player.get_playing_speed() / player.speed_scale if player.speed_scale else 0.0
	return {time = time, duration = player.current_animation_length, speed = speed}


func _idle_swing() -> Swing:
	for swing in _swings:
		if not swing.visible:
			return swing
	_swings.append(Swing.new(_arrays))
	add_child(_swings[-1])
	return _swings[-1]


func _lifetime_at(time: float) -> float:
	var curve: Variant = lifetime if lifetime > 0 else _options.get("lifetime", 0.25)
	if not curve is Array:
		return curve
	var before: Array = curve[0]
	for key: Array in curve:
		if key[0] > time:
			return key[1] if key == before else remap(time, before[0], key[0], before[1], key[1])
		before = key
	return before[1]


func _show(swing: Swing, time: float) -> void:
	var life := _lifetime_at(time)
	if swing.top_level and swing.time < swing.stop:
		swing.pin(time, _transform_before, global_transform)
	swing.time = time
	swing.visible = minf(time, swing.stop) > _first_birth and time - life < minf(swing.stop, _last_birth)
	var material: ShaderMaterial = swing.material_override
	var shader := ADDITIVE if additive else BLENDED
	if material.shader != shader:
		material.shader = shader
	var values := {
		map = _map, time = time, stop = swing.stop, lifetime = life, fade = fade,
		dissolve = dissolve, scroll = scroll, glow = glow if glow > 0 else 1.0,
		tiled = float(tiled), masked = float(_options.get("alpha") == "mask"),
	}
	for key: String in values:
		material.set_shader_parameter("trail_" + key, values[key])
