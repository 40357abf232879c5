# Only the editor imports files, and it never exits by itself. This ends it once all are imported.
tool
extends Node


func count_files(folder: String, extension: String) -> int:
	var directory := Directory.new()
	var count := 0
	if directory.open(folder) == OK and directory.list_dir_begin(true) == OK:
		var entry := directory.get_next()
		while entry != "":
			count += int(entry.ends_with(extension))
			entry = directory.get_next()
	return count


func _process(_delta: float) -> void:
	if Engine.editor_hint and count_files("res://.import", ".md5") >= count_files("res://", ".glb"):
		get_tree().quit()
