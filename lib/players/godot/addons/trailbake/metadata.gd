@tool
extends GLTFDocumentExtension
## Imports a baked glTF or FBX file at the rate of its keys, and keeps its metadata on its root.

const Mend := preload("mend.gd")


func _import_preflight(state: GLTFState, _extensions: PackedStringArray) -> Error:
	var metadata := Mend.gltf_metadata(state.json)
	if state is FBXState:
		var path := state.base_path.path_join(state.filename)
		metadata = Mend.read_metadata(path + (".fbx" if FileAccess.file_exists(path + ".fbx") else ".FBX"))
	if not metadata:
		return ERR_SKIP
	state.set_additional_data("trailbake", metadata)
	state.bake_fps = Mend.effects_of(metadata)[0].get("key_rate", state.bake_fps)
	return OK


func _import_post(state: GLTFState, root: Node) -> Error:
	root.set_meta("trailbake", state.get_additional_data("trailbake"))
	return OK
