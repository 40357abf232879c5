@tool
extends EditorPlugin

var _metadata := preload("metadata.gd").new()


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_metadata)


func _exit_tree() -> void:
	GLTFDocument.unregister_gltf_document_extension(_metadata)
