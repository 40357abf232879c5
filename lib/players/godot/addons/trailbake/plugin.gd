@tool
extends EditorPlugin

var _metadata := preload("metadata.gd").new()
var _keys := preload("keys.gd").new()


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_metadata)
	add_scene_post_import_plugin(_keys)


func _exit_tree() -> void:
	GLTFDocument.unregister_gltf_document_extension(_metadata)
	remove_scene_post_import_plugin(_keys)
