extends "res://stage.gd"
## A small game around the bundled mannequin. Its settings come as JSON after `--`.

const Smoother: GDScript = preload("res://fadescope_smoother.gd")
const CLIPS: Array[String] = ["Idle", "Walk", "Run", "Wave"]

var settings: Dictionary = {
	# "player", or a tree: "machine", "teleport", "transition", "one_shot", "space" or "layer".
	"mixer": "machine",
	# Each switch's seconds and clip.
	"script": [[0, "Idle"]],
	"seconds": 4.0,
	"fade": 0.0,
	"speeds": {"Walk": 1.2, "Run": 3.6},
	"smoother": false,
	"cures": null,
	"slope": 0.0,
	"platform": [0, 0, 0],
	"teleport": -1,
	# The frames from the first to the second are paused, by "tree" or by "time_scale".
	"pause": [-1, -1, "tree"],
	"physics_rate": null,
	"mixes_in_physics": false,
	"has_seam": false,
	# Whether the clips turn the Skeleton3D itself, and not its bones alone.
	"turns_the_skeleton": false,
	# The degrees by which the model faces to the left of its path.
	"askew": 0.0,
	# Nodes in place of the skeleton.
	"is_rigid": false,
	# Each is an object's name and a line of code for it.
	"changes": [],
	# The second argument of `play`, by "from -> to".
	"blends": {},
	# Its third argument, and where to `seek` after it, by clip.
	"rates": {},
	"starts": {},
	# A file of repaired clips, and their names.
	"repaired": null,
}

var _objects: Dictionary = {}
var _clip: String
var _clock: float = 0.0
var _frame: int = 0
var _floor: AnimatableBody3D


func _initialize() -> void:
	settings.merge(JSON.parse_string(OS.get_cmdline_user_args()[0]), true)
	var rate: Variant = settings["physics_rate"]
	Engine.physics_ticks_per_second = rate if rate != null else settings["fps"]
	physics_interpolation = rate != null and not settings["mixes_in_physics"]
	await process_frame
	_clip = settings["script"].pop_front()[1]
	_build_world()
	_build_character()
	_build_mixer()
	for change: Array in settings["changes"]:
		_change(change[0], change[1])
	capture = Capture.new()
	capture.file = "res://" + settings["file"]
	begin()
	_switch_to(_clip)


func _physics_process(delta: float) -> bool:
	if body == null or paused or delta == 0.0:
		return false
	_clock += delta
	if not settings["script"].is_empty() and _clock >= settings["script"][0][0] - 0.0001:
		_switch_to(settings["script"].pop_front()[1])
	var way: Array = settings["platform"]
	_floor.position += Vector3(way[0], way[1], way[2]) * delta
	body.velocity = Vector3(0, -1, settings["speeds"].get(_clip, 0.0))
	body.move_and_slide()
	return _clock >= settings["seconds"]


func _process(_delta: float) -> bool:
	_frame += 1
	if _frame == settings["teleport"]:
		body.position.x += 20.0
		body.reset_physics_interpolation()
	var pause: Array = settings["pause"]
	var is_paused: bool = _frame >= pause[0] and _frame < pause[1]
	paused = is_paused and pause[2] == "tree"
	Engine.time_scale = 0.0 if is_paused and pause[2] == "time_scale" else 1.0
	return false


func _build_world() -> void:
	_floor = AnimatableBody3D.new()
	_floor.rotation_degrees.x = -settings["slope"]
	add(_floor, CollisionShape3D.new(), "Shape").shape = WorldBoundaryShape3D.new()
	root.add_child(_floor)
	body = CharacterBody3D.new()
	var shape: CollisionShape3D = add(body, CollisionShape3D.new(), "Shape")
	shape.shape = SphereShape3D.new()
	shape.position.y = 0.5 / cos(deg_to_rad(settings["slope"]))


func _load(path: String) -> Node:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(path, state)
	return document.generate_scene(state, 60.0, false, false)


func _build_character() -> void:
	var model: Node = add(body, _load(settings["model"]), "Model")
	model.rotation_degrees.y = settings["askew"]
	_objects["Model"] = model
	player = model.get_node("AnimationPlayer")
	skeleton = model.find_children("*", "Skeleton3D", true, false)[0]
	var bones: String = "%s:" % model.get_path_to(skeleton)
	for clip_name: String in CLIPS:
		var clip: Animation = player.get_animation(clip_name)
		clip.loop_mode = Animation.LOOP_LINEAR
		for track: int in range(clip.get_track_count() - 1, -1, -1):
			if str(clip.track_get_path(track)).ends_with("root"):
				clip.remove_track(track)
	if settings["has_seam"]:
		_open_seam(player.get_animation("Walk"), bones + "upper_arm.L")
	if settings["turns_the_skeleton"]:
		var turns: Dictionary = {"Idle": 0.05, "Walk": 0.0, "Wave": 0.8}
		for clip_name: String in turns:
			var clip: Animation = player.get_animation(clip_name)
			var track: int = clip.add_track(Animation.TYPE_VALUE)
			clip.track_set_path(track, bones + "rotation")
			clip.track_insert_key(track, 0.0, Vector3.UP * turns[clip_name])
	if settings["repaired"] != null:
		var repaired: Node = _load(settings["repaired"][0])
		for clip_name: String in settings["repaired"][1]:
			var clip: Animation = repaired.get_node("AnimationPlayer").get_animation(clip_name)
			load("res://readme.gd").copy_keys(clip, player.get_animation(clip_name))
		repaired.free()
	var parent: Node = _make_rigid(model) if settings["is_rigid"] else skeleton
	if settings["smoother"]:
		var smoother: Node = add(parent, Smoother.new(), "Smoother")
		smoother.cures = load(settings["cures"]) if settings["cures"] != null else null


func _open_seam(clip: Animation, path: String) -> void:
	var track: int = clip.find_track(path, Animation.TYPE_ROTATION_3D)
	for key: int in clip.track_get_key_count(track):
		var turn := Quaternion(Vector3.RIGHT, 0.3 * clip.track_get_key_time(track, key))
		clip.track_set_key_value(track, key, turn * clip.track_get_key_value(track, key))


func _make_rigid(model: Node) -> Node:
	var nodes: Dictionary = {-1: model}
	var paths: Dictionary = {}
	for bone: int in skeleton.get_bone_count():
		var parent: Node = nodes[skeleton.get_bone_parent(bone)]
		nodes[bone] = add(parent, Node3D.new(), skeleton.get_bone_name(bone))
		nodes[bone].transform = skeleton.get_bone_rest(bone)
		paths[skeleton.get_bone_name(bone)] = model.get_path_to(nodes[bone])
	for clip_name: String in player.get_animation_list():
		var clip: Animation = player.get_animation(clip_name)
		for track: int in clip.get_track_count():
			clip.track_set_path(track, paths[str(clip.track_get_path(track)).get_slice(":", 1)])
	skeleton.free()
	return model


func _build_mixer() -> void:
	var leaves: Dictionary = {}
	for clip_name: String in CLIPS:
		leaves[clip_name] = leaf(clip_name)
	_objects.merge(leaves)
	_objects["player"] = player
	player.playback_default_blend_time = settings["fade"]
	if settings["mixer"] != "player":
		use_tree(_top_node(leaves))
		tree.anim_player = tree.get_path_to(player)
		tree.root_node = "../Model"
	if settings["mixes_in_physics"]:
		var mixer: AnimationMixer = player if tree == null else tree
		mixer.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS


func _top_node(leaves: Dictionary) -> AnimationRootNode:
	var node: AnimationNode
	match settings["mixer"]:
		"machine", "teleport":
			node = machine({_clip: leaves[_clip]}.merged(leaves), settings["fade"])
			for index: int in range(node.get_transition_count() - 1, 0, -1):
				var ends: Array = [node.get_transition_from(index), node.get_transition_to(index)]
				_objects["%s -> %s" % ends] = node.get_transition(index)
			node.get_transition(0).xfade_time = 0.0
			return node
		"space":
			node = AnimationNodeBlendSpace2D.new()
			for index: int in len(CLIPS):
				node.add_blend_point(leaves[CLIPS[index]], Vector2(index & 1, index >> 1))
			return node
		"transition":
			node = AnimationNodeTransition.new()
			node.xfade_time = settings["fade"]
			for clip_name: String in CLIPS:
				node.add_input(clip_name)
		"one_shot":
			node = AnimationNodeOneShot.new()
			node.fadein_time = settings["fade"]
			node.fadeout_time = settings["fade"]
		"layer":
			node = AnimationNodeBlend2.new()
			node.filter_enabled = true
			for bone: String in ["upper_arm.R", "forearm.R", "hand.R"]:
				node.set_filter_path(
					"%s:%s" % [body.get_node("Model").get_path_to(skeleton), bone], true
				)
	_objects["Mix"] = node
	if node is AnimationNodeTransition:
		return graph("Mix", node, leaves)
	return graph("Mix", node, {_clip: leaves[_clip], "Wave": leaves["Wave"]})


func _change(label: String, code: String) -> void:
	var object: Object = _objects[label]
	if " += " in code:
		var path := NodePath(code.get_slice(" += ", 0).replace(".", ":"))
		object.set_indexed(path, object.get_indexed(path) + float(code.get_slice(" += ", 1)))
		return
	var sides: PackedStringArray = code.split(" = ")
	var clip: Animation = null
	if object is AnimationNodeAnimation:
		clip = player.get_animation(object.animation)
	var eased := Curve.new()
	eased.add_point(Vector2.ZERO)
	eased.add_point(Vector2.ONE)
	var expression := Expression.new()
	expression.parse(sides[-1], ["clip", "eased"])
	var value: Variant = expression.execute([clip, eased], object)
	if len(sides) > 1:
		assert(sides[0] in object, "%s has no %s" % [label, sides[0]])
		object.set(sides[0], value)


func _switch_to(clip_name: String) -> void:
	var index: int = CLIPS.find(clip_name)
	var pair: String = "%s -> %s" % [_clip, clip_name]
	match settings["mixer"]:
		"player":
			var rate: float = settings["rates"].get(clip_name, 1.0)
			player.play(clip_name, settings["blends"].get(pair, -1.0), rate)
			if clip_name in settings["starts"]:
				player.seek(settings["starts"][clip_name])
		"machine", "teleport":
			if settings["mixer"] == "teleport" and pair not in settings["blends"]:
				playback().start(clip_name)
			elif clip_name != _clip:
				playback().travel(clip_name)
		"transition":
			put("Mix/transition_request", clip_name)
		"one_shot":
			if clip_name != _clip:
				var fires: int = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE
				var ends: int = AnimationNodeOneShot.ONE_SHOT_REQUEST_FADE_OUT
				put("Mix/request", fires if clip_name == "Wave" else ends)
		"space":
			put("blend_position", Vector2(index & 1, index >> 1))
		"layer":
			put("Mix/blend_amount", float(clip_name == "Wave"))
	_clip = clip_name
