## Gives a baked file what Godot's importers leave out. The plugin calls it, and `--engine godot`
## writes it beside its output for projects that have no plugin.


## What trailbake recorded in a glTF or FBX file. Empty for any other file.
static func read_metadata(path: String) -> Dictionary:
	var bytes := FileAccess.get_file_as_bytes(path)
	if path.get_extension().to_lower() == "fbx":
		return _fbx_metadata(bytes)
	if bytes.slice(0, 4).get_string_from_ascii() == "glTF":
		bytes = bytes.slice(20, 20 + bytes.decode_u32(12))
	return gltf_metadata(JSON.parse_string(bytes.get_string_from_utf8()))


static func gltf_metadata(json: Dictionary) -> Dictionary:
	var extras: Variant = json.get("asset", {}).get("extras")
	return extras.get("trailbake", {}) if extras is Dictionary else {}


## A copy of a character lists its effects, and any other file is one.
static func effects_of(metadata: Dictionary) -> Array:
	if metadata.has("effects"):
		return metadata.effects.values()
	return [metadata] if metadata else []


## The nodes that draw an effect.
static func meshes_of(root: Node, effect: Dictionary) -> Array:
	var names := {effect.name.validate_node_name(): true}
	for clip: Dictionary in effect.get("clips", []):
		names[clip.get("node", "")] = true
	return root.find_children("*", "", true, false).filter(
		func(node: Node) -> bool: return names.has(String(node.name)) and node.get("mesh") != null)


static func mend(root: Node, metadata: Dictionary) -> void:
	if metadata:
		root.set_meta("trailbake", metadata)
	for effect: Dictionary in effects_of(metadata):
		for node: Node in meshes_of(root, effect):
			if not _is_lit(effect):
				node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
			_mend_material(node.get_active_material(0), effect)
		if effect.options.get("embed") and effect.playback == "skinned":
			_hide_between_clips(root, _hiding_bone(effect))


## The bone that shrinks to hide an embedded skin.
static func _hiding_bone(effect: Dictionary) -> String:
	return effect.name.validate_node_name() + ("_grip" if effect.kind == "rope" else "_hide")


static func _is_lit(effect: Dictionary) -> bool:
	return effect.kind == "rope" and not effect.options.get("unlit") and not effect.options.has("look")


## FBX cannot say that a material is unlit or has two sides, and glTF not that it adds.
static func _mend_material(material: BaseMaterial3D, effect: Dictionary) -> void:
	if effect.options.get("alpha") == "add":
		material.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	if not effect.get("in_fbx"):
		return
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	if not _is_lit(effect):
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		var glow: float = maxf(effect.options.get("glow", 1.0), 1.0)
		material.albedo_color = (material.albedo_color.srgb_to_linear() * Color(glow, glow, glow)).linear_to_srgb()


## An AnimationPlayer keeps the last pose of a bone that the next clip does not key, as a clip from
## another file does not. So each start of a clip hides the effect, and its own keys show it again.
static func _hide_between_clips(root: Node, bone_name: String) -> void:
	for skeleton: Skeleton3D in root.find_children("*", "Skeleton3D", true, false):
		var bone := skeleton.find_bone(bone_name)
		for player: AnimationPlayer in root.find_children("*", "AnimationPlayer", true, false):
			var hide := skeleton.set_bone_pose_scale.bind(bone, Vector3.ONE * 1e-7).unbind(1)
			if bone >= 0 and not player.animation_started.is_connected(hide):
				player.animation_started.connect(hide, CONNECT_PERSIST)


## Each effect has a user property whose five values are strings, of which the last is JSON. A string
## is one letter, a length of four bytes, and then its text.
static func _fbx_metadata(bytes: PackedByteArray) -> Dictionary:
	var key := "trailbake_metadata".to_ascii_buffer()
	var effects := {}
	var at := bytes.find(key[0], 4)
	while at >= 0:
		if bytes.decode_u32(at - 4) == key.size() and bytes.slice(at, at + key.size()) == key:
			for _value in 4:
				at += bytes.decode_u32(at - 4) + 5
			var effect: Dictionary = JSON.parse_string(bytes.slice(at, at + bytes.decode_u32(at - 4)).get_string_from_utf8())
			effect.in_fbx = true
			if not effect.options.get("embed"):
				return effect
			effects[effect.name] = effect
		at = bytes.find(key[0], at + 1)
	return {effects = effects} if effects else {}
