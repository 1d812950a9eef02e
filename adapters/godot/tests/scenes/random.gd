extends "res://stage.gd"
## Mixers that are built and driven at random. The poses that Godot makes are the truth about them.

const BONES: Array[String] = ["Hips", "Spine", "Head", "Arm", "Hand"]
const CLIPS: int = 6
const FRAMES: int = 240

var _random := RandomNumberGenerator.new()
var _actions: Array[Callable] = []


func random_tree(number: int) -> void:
	_make_clips(number, true)
	use_tree(_root_node("", 3))
	await _drive(0.04)


func random_player(number: int) -> void:
	_make_clips(number, false)
	player.deterministic = number % 3 == 0
	player.playback_default_blend_time = _pick([0.0, 0.15, 0.3])
	player.set_blend_time("c0", "c1", 0.4)
	_actions.append(_play_another)
	_actions.append(func() -> void: player.speed_scale = _pick([0.5, 1.0, 2.0]))
	if number % 2 == 0:
		player.animation_finished.connect(func(_ended: String) -> void: player.play("c0"))
	player.autoplay = "c0"
	await _drive(0.06)


func _play_another() -> void:
	var next: String = _clip_name()
	if next != player.assigned_animation and player.current_animation_position > 0.0:
		player.play(next, _pick([-1.0, _fade()]), _pick([1.0, 1.5]))


func _drive(chance: float) -> void:
	begin()
	for _frame: int in FRAMES:
		await frames(1)
		for action: Callable in _actions:
			if _random.randf() < chance:
				action.call()


func _make_clips(number: int, with_gaps: bool) -> void:
	_random.seed = number
	_actions.clear()
	for index: int in len(BONES):
		add_bone(BONES[index], BONES[index - 1] if index > 0 else "", Vector3.UP * 0.3, _turn())
	for index: int in CLIPS:
		var length: float = _random.randf_range(0.3, 1.2)
		var clip: Animation = add_clip("c%d" % index, length, index % 3 as Animation.LoopMode)
		var places := {0.0: _vector(), length * 0.6: _vector()}
		add_track(clip, Animation.TYPE_POSITION_3D, "Rig:Hips", places)
		for bone: String in BONES:
			if not with_gaps or _random.randf() < 0.85:
				var turns := {0.0: _turn(), length * 0.4: _turn(), length: _turn()}
				add_track(clip, Animation.TYPE_ROTATION_3D, "Rig:" + bone, turns)


func _root_node(path: String, depth: int) -> AnimationRootNode:
	if depth == 0:
		return _leaf()
	return _pick([_machine, _machine, _graph, _graph, _graph, _line, _plane]).call(path, depth)


func _child(path: String, depth: int) -> AnimationRootNode:
	return _root_node(path + "/", _random.randi_range(0, depth - 1))


func _leaf() -> AnimationNodeAnimation:
	var node: AnimationNodeAnimation = leaf(_clip_name())
	node.play_mode = _pick([0, 0, 0, 1])
	node.advance_on_start = _random.randf() < 0.2
	if _random.randf() < 0.2:
		node.use_custom_timeline = true
		node.timeline_length = _random.randf_range(0.3, 1.0)
		node.start_offset = _random.randf_range(0.0, 0.2)
		node.stretch_time_scale = _pick([true, false])
		node.loop_mode = _pick([0, 1, 2])
	return node


func _machine(path: String, depth: int) -> AnimationNodeStateMachine:
	var result := AnimationNodeStateMachine.new()
	result.state_machine_type = _pick([0, 1])
	result.reset_ends = _random.randf() < 0.2
	var states: Array[String] = ["a", "b", "c"]
	for state: String in states:
		result.add_node(state, _child(path + state, depth))
	link(result, "Start", "a", _pick([0.0, 0.0, 0.1])).advance_mode = 2
	for from: String in states:
		for to: String in states + ["End"]:
			if from != to and _random.randf() < (0.15 if to == "End" else 0.7):
				var transition := link(result, from, to, _fade())
				transition.xfade_curve = _curve()
				transition.switch_mode = _pick([0, 0, 1, 2])
				transition.reset = _random.randf() < 0.8
				transition.advance_mode = 2 if transition.switch_mode == 2 else 1
	_actions.append(func() -> void: playback(path).travel(_pick(states)))
	_actions.append(
		func() -> void:
			if _random.randf() < 0.3:
				playback(path).start(_pick(states))
	)
	return result


func _graph(path: String, depth: int) -> AnimationNodeBlendTree:
	var kind: String = _pick(
		[
			"OneShot",
			"OneShot",
			"Transition",
			"Blend2",
			"Blend3",
			"Add2",
			"Add3",
			"Sub2",
			"TimeScale"
		]
	)
	var node: AnimationNode = ClassDB.instantiate("AnimationNode" + kind)
	if node is AnimationNodeSync:
		node.sync = _pick([true, false])
	if kind in ["OneShot", "Blend2", "Add2", "Add3", "Sub2"] and _random.randf() < 0.5:
		node.filter_enabled = true
		for bone: String in BONES:
			node.set_filter_path("Rig:" + bone, _pick([true, false]))
	match kind:
		"OneShot":
			node.fadein_time = _fade()
			node.fadeout_time = _fade()
			node.fadein_curve = _curve()
			node.fadeout_curve = _curve()
			node.mix_mode = _pick([0, 0, 1])
			_set_at_random(path + "n/request", [1, 1, 1, 2, 3])
		"Transition":
			node.xfade_time = _fade()
			node.xfade_curve = _curve()
			node.allow_transition_to_self = _pick([true, false])
			for input: String in ["x", "y", "z"]:
				node.add_input(input)
			node.set_input_as_auto_advance(2, true)
			_set_at_random(path + "n/transition_request", ["x", "y", "z"])
		"TimeScale":
			_set_at_random(path + "n/scale", [0.5, 1.0, 2.0, -1.0])
		_:
			var amounts: Array = [0.0, 0.3, 0.8, 1.0] + ([-0.6] if kind.ends_with("3") else [])
			_set_at_random(path + "n/%s_amount" % kind.left(-1).to_lower(), amounts)
	var inputs := {}
	for index: int in node.get_input_count():
		inputs["in%d" % index] = _child(path + "in%d" % index, depth)
	return graph("n", node, inputs)


func _line(path: String, depth: int) -> AnimationNodeBlendSpace1D:
	var space := AnimationNodeBlendSpace1D.new()
	space.blend_mode = _pick([0, 0, 1, 1])
	for point: int in 3:
		space.add_blend_point(_child(path + str(point), depth), [0.0, 1.0, -1.0][point])
	_set_at_random(path + "blend_position", [-1.5, -0.4, 0.0, 0.3, 0.9])
	return space


func _plane(path: String, depth: int) -> AnimationNodeBlendSpace2D:
	var space := AnimationNodeBlendSpace2D.new()
	for point: int in 4:
		space.add_blend_point(_child(path + str(point), depth), Vector2.from_angle(point * 1.5))
	var places: Array = [Vector2.ZERO, Vector2(0.3, 0.2), Vector2(-0.5, -0.1), Vector2(2, 1)]
	_set_at_random(path + "blend_position", places)
	return space


func _set_at_random(parameter: String, values: Array) -> void:
	_actions.append(func() -> void: put(parameter, _pick(values)))


func _curve() -> Curve:
	if _random.randf() < 0.7:
		return null
	var curve := Curve.new()
	curve.add_point(Vector2.ZERO)
	curve.add_point(Vector2.ONE)
	return curve


func _clip_name() -> String:
	return "c%d" % _random.randi_range(0, CLIPS - 1)


func _fade() -> float:
	return _pick([0.0, 0.11, 0.2, 0.27])


func _vector() -> Vector3:
	return Vector3(_random.randf(), _random.randf(), _random.randf()) - Vector3.ONE / 2.0


func _turn() -> Quaternion:
	return Quaternion.from_euler(_vector() * 1.5)


func _pick(values: Array) -> Variant:
	return values[_random.randi_range(0, len(values) - 1)]
