@tool
extends GLTFDocumentExtension
## Keeps a baked file's metadata, which Godot would drop, on the root of its scene.


func _import_post(state: GLTFState, root: Node) -> Error:
	var extras: Variant = state.json.get("asset", {}).get("extras")
	if extras is Dictionary and extras.has("trailbake"):
		root.set_meta("trailbake", extras.trailbake)
	return OK
