extends RefCounted
## Finds the clips that an AnimationPlayer or an AnimationTree is showing.
##
## A playhead has the [code]clip[/code], its [code]time[/code] and [code]duration[/code], and a
## [code]path[/code] that tells it from others. A player's also has its own [code]speed[/code].


static func of(mixer: AnimationMixer) -> Array:
	if mixer is AnimationTree:
		return _in_node(mixer, mixer.tree_root, "parameters/") if mixer.active else []
	var player := mixer as AnimationPlayer
	if not player.assigned_animation or (player.current_animation_position == 0 and not player.is_playing()):
		return []
	return [{
		path = String(player.assigned_animation), clip = player.assigned_animation,
		time = player.current_animation_position, duration = player.current_animation_length,
		speed = player.get_playing_speed() / player.speed_scale if player.speed_scale else 0.0,
	}]


static func _in_node(tree: AnimationTree, node: AnimationNode, path: String) -> Array:
	if node is AnimationNodeAnimation and tree.has_animation(node.animation):
		var duration := tree.get_animation(node.animation).length
		var time: float = tree.get(path + "current_position")
		if node.use_custom_timeline:
			time = (time + node.start_offset) * (duration / node.timeline_length if node.stretch_time_scale else 1.0)
		var backward: bool = node.play_mode == AnimationNodeAnimation.PLAY_MODE_BACKWARD
		return [{path = path, clip = node.animation, time = duration - time if backward else time, duration = duration}]
	if node is AnimationNodeStateMachine:
		var state: StringName = tree.get(path + "playback").get_current_node()
		return _in_node(tree, node.get_node(state), path + state + "/") if node.has_node(state) else []
	if node is AnimationNodeBlendTree:
		return _in_graph(tree, node, path, "output")
	if (node is AnimationNodeBlendSpace1D or node is AnimationNodeBlendSpace2D) and node.get_blend_point_count() > 0:
		var place: Variant = tree.get(path + "blend_position")
		var gaps := range(node.get_blend_point_count()).map(func(point: int) -> float:
			var gap: Variant = node.get_blend_point_position(point) - place
			return gap.length() if gap is Vector2 else absf(gap))
		var nearest := gaps.find(gaps.min())
		return _in_node(tree, node.get_blend_point_node(nearest), "%s%d/" % [path, nearest])
	return []


static func _in_graph(tree: AnimationTree, graph: AnimationNodeBlendTree, path: String, name: String) -> Array:
	var node := graph.get_node(name)
	if node is AnimationRootNode:
		return _in_node(tree, node, path + name + "/")
	var inputs := _leading_inputs(tree, node, path + name + "/")
	var links: Array = graph.get("node_connections")
	var found := []
	for at in range(0, links.size(), 3):
		if links[at] == name and links[at + 1] in inputs:
			found += _in_graph(tree, graph, path, links[at + 2])
	return found


## The input with most weight. Both count where one is laid over the other.
static func _leading_inputs(tree: AnimationTree, node: AnimationNode, path: String) -> Array:
	if node is AnimationNodeTransition:
		return [tree.get(path + "current_index")]
	if node is AnimationNodeBlend3:
		return [_input_of_three(tree.get(path + "blend_amount"))]
	if node is AnimationNodeAdd3:
		return [1, _input_of_three(tree.get(path + "add_amount"))]
	if node is AnimationNodeAdd2:
		return [0, 1] if tree.get(path + "add_amount") >= 0.5 else [0]
	var second := false
	if node is AnimationNodeBlend2:
		second = tree.get(path + "blend_amount") >= 0.5
	if node is AnimationNodeOneShot:
		second = tree.get(path + "active")
	if not second:
		return [0]
	return [0, 1] if node.filter_enabled else [1]


## The inputs of Blend3 and Add3 stand at amounts of -1, 0 and 1.
static func _input_of_three(amount: float) -> int:
	return clampi(roundi(amount), -1, 1) + 1
