@tool
extends GLTFDocumentExtension
## Keeps a baked file's metadata, which Godot would drop, on the root of its scene, and makes
## what was baked with --alpha add additive.


func _import_post(state: GLTFState, root: Node) -> Error:
	var extras: Variant = state.json.get("asset", {}).get("extras")
	if extras is Dictionary and extras.has("trailbake"):
		root.set_meta("trailbake", extras.trailbake)
	var materials := state.get_materials()
	var sources: Array = state.json.get("materials", [])  # An FBX has none.
	for index in sources.size():
		var marks: Variant = sources[index].get("extras")
		if marks is Dictionary and marks.has("trailbake_additive"):
			materials[index].blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	return OK
