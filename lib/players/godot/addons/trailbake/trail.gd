class_name TrailbakeTrail
extends Node3D
## Plays the static trails that trailbake baked, in step with a character's animation.
##
## Make it a child of the character's imported scene, with no offset.

const Mend := preload("mend.gd")
const Playheads := preload("playheads.gd")
const Sweep := preload("sweep.gd")
const Swing := preload("swing.gd")
const BLENDED := preload("blended.gdshader")
const ADDITIVE := preload("additive.gdshader")

## The character's AnimationPlayer or AnimationTree.
@export var animation: AnimationMixer
## A file that was baked with --playback static.
@export var baked: PackedScene
## Of a pack: the weapon's file name, without its extension. Empty takes the first.
@export var weapon := "": set = set_weapon
## For a file of one clip: the animation or the state that it goes with. Empty takes the file's.
@export var clip := ""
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
## A file that was baked with --alpha add turns it on by itself.
@export var additive := false
## For a trail that was baked with --uv repeat. The file turns it on by itself.
@export var tiled := false

var _scene: Node
## By weapon and then by clip: what the metadata says, with its Sweep once that has played.
var _entries := {}
var _said := {}
var _swings: Array[Swing] = []
## Those that follow a clip, by its playhead's path.
var _live := {}
var _transform_before: Transform3D


## Loads a glTF file that was not imported, for [member baked]. Null if it cannot be read.
static func load_baked(path: String) -> PackedScene:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) != OK:
		return null
	# Only the editor's import makes mipmaps, and speed lines sparkle without them.
	for texture: ImageTexture in state.get_images():
		var image := texture.get_image()
		image.generate_mipmaps()
		texture.set_image(image)
	var root := document.generate_scene(state)
	Mend.mend(root, Mend.gltf_metadata(state.json))
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func _init() -> void:
	# After the animation has run and the character has moved.
	process_priority = 100


func _ready() -> void:
	if not baked or not animation:
		_say("set both Animation and Baked.")
	else:
		_read_entries()
	set_process(not _entries.is_empty())
	set_weapon(weapon)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _scene:
		_scene.free()


## Trails that start from now on are those of this weapon.
func set_weapon(value: String) -> void:
	weapon = value
	if weapon and _entries and not _entries.has(weapon):
		_say("the file has no weapon '%s'. It has %s." % [weapon, _entries.keys()])


func _process(delta: float) -> void:
	var elapsed: float = delta * (animation.speed_scale if animation is AnimationPlayer else 1.0)
	var heads := {}
	for head: Dictionary in Playheads.of(animation):
		head.sweep = _sweep_of(head)
		if head.sweep and head.time < head.duration:
			heads[head.path] = head

	# A jump of more than halfway back is a loop or a new attack. Any other is a seek.
	for path: String in _live.keys():
		var live: Swing = _live[path]
		var head: Dictionary = heads.get(path, {})
		if head.get("sweep") != live.sweep or (head.get("speed", 1.0) * elapsed > 0 and head.time < live.time / 2):
			if live.time + elapsed * live.speed < live.stop:
				live.stop = live.time
			_live.erase(path)
	for swing in _swings:
		if swing.visible and swing not in _live.values():
			_show(swing, swing.time + absf(elapsed) * swing.speed)
	for head: Dictionary in heads.values():
		if not _live.has(head.path):
			_live[head.path] = _idle_swing()
			_live[head.path].start(head.sweep, head.duration, stay_in_world)
		var live: Swing = _live[head.path]
		# A tree does not tell a clip's speed, so it is measured.
		var measured: float = (head.time - live.time) / elapsed if is_finite(live.time) and elapsed else 1.0
		var speed: float = head.get("speed", measured)
		if speed > 0:
			live.speed = speed
		_show(live, head.time)
	_transform_before = global_transform


func _say(problem: String) -> void:
	if not _said.has(problem):
		push_error("%s: %s" % [get_path(), problem])
	_said[problem] = true


## Godot changes some marks in a clip's name, and drops a "loop" or "cycle" from either end.
static func _plain(name: String) -> String:
	for mark in ["/", ":", ",", "[", ".", "@", "%", "\""]:
		name = name.replace(mark, "_")
	return RegEx.create_from_string("(?i)^(loop|cycle)[-_]?|[-_$](loop_mode|loop|cycle)(?=[0-9_ ]*$)").sub(name, "", true)


func _read_entries() -> void:
	_scene = baked.instantiate()
	var metadata: Dictionary = _scene.get_meta("trailbake", {})
	var meshes := {}
	for node: MeshInstance3D in _scene.find_children("*", "MeshInstance3D", true, false):
		if node.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2 and not node.skin:
			meshes[String(node.name)] = node
	if meshes.is_empty():
		_say("the file has no birth times. Bake a trail with --playback static.")
		return
	var names := Array(animation.get_animation_list()).map(func(each: String) -> String: return each.get_file())
	var plain_names := names.map(_plain)
	var listed: Array = metadata.get("clips", [metadata.merged({clip = clip} if clip else {}, true)])
	for entry: Dictionary in listed:
		var name: String = entry.get("clip", "").get_file() if clip else entry.get("clip", "")
		var found := names.find(name) if name in names else plain_names.find(_plain(name))
		var mesh: Variant = meshes.get(entry.node) if entry.has("node") else meshes.values()[0]
		if mesh and (found >= 0 or (clip and animation is AnimationTree)):
			var own := entry.merged({options = metadata.get("options", {}), mesh = mesh})
			_entries.get_or_add(entry.get("weapon", ""), {})[names[found] if found >= 0 else clip] = own
	if not metadata and not clip:
		_say("enable the trailbake plugin and reimport the file, or set Clip to one of %s." % [names])
	elif _entries.is_empty():
		_say("the file has trails for %s, and the character has %s." % [listed.map(func(entry): return entry.clip), names])


func _sweep_of(head: Dictionary) -> Sweep:
	var clips: Dictionary = _entries.get(weapon if weapon else _entries.keys()[0], {})
	var entry: Variant = clips.get(clip if clip and head.path.ends_with("/%s/" % clip) else String(head.clip).get_file())
	if entry and not entry.has("sweep"):
		entry.sweep = Sweep.new(entry.mesh, entry)
	return entry.sweep if entry else null


func _idle_swing() -> Swing:
	for swing in _swings:
		if not swing.visible and swing not in _live.values():
			return swing
	_swings.append(Swing.new())
	add_child(_swings[-1])
	return _swings[-1]


func _show(swing: Swing, time: float) -> void:
	var options := swing.sweep.options
	var life := maxf(lifetime if lifetime > 0 else Sweep.value_at(options.get("lifetime", 0.25), time), 0.0001)
	if swing.top_level and swing.time < swing.stop:
		swing.pin(time, _transform_before, global_transform)
	swing.time = time
	var lanes := swing.sweep.lanes(time, swing.stop, life)
	swing.visible = not lanes.is_empty() and time - life < lanes[-1].w
	if not swing.visible:
		return
	var material: ShaderMaterial = swing.material_override
	var shader := ADDITIVE if additive or options.get("alpha") == "add" else BLENDED
	if material.shader != shader:
		material.shader = shader
	var strength: float = glow if glow > 0 else options.get("glow", 0.0)
	var values := {
		map = swing.sweep.map, time = time, stop = swing.stop, lifetime = life, fade = fade,
		dissolve = dissolve, scroll = scroll, glow = strength if strength > 0 else 1.0,
		tiled = float(tiled or options.get("uv") == "repeat"), masked = float(options.get("alpha") == "mask"),
		crescent = swing.sweep.crescent, older = lanes[0], newer = lanes[-1],
		pivot = options.get("pivot", 0.5 if options.has("width") else 1.0),
	}
	for key: String in values:
		material.set_shader_parameter("trail_" + key, values[key])
