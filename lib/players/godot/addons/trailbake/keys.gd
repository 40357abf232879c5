@tool
extends EditorScenePostImportPlugin
## Keeps the keys of a baked file and the triangles of its effects, unless you have said otherwise,
## and then mends it.

const Mend := preload("mend.gd")


func _pre_process(scene: Node) -> void:
	for effect: Dictionary in Mend.effects_of(scene.get_meta("trailbake", {})):
		_default("nodes", "PATH:AnimationPlayer", "optimizer/enabled", false)
		for node: Node in Mend.meshes_of(scene, effect):
			const DISABLE := 2
			_default("meshes", node.mesh.get_meta("import_id", node.mesh.resource_name), "generate/lods", DISABLE)


func _post_process(scene: Node) -> void:
	Mend.mend(scene, scene.get_meta("trailbake", {}))


func _default(group: String, id: String, key: String, value: Variant) -> void:
	get_option_value("_subresources").get_or_add(group, {}).get_or_add(id, {}).get_or_add(key, value)
