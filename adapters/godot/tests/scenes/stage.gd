extends SceneTree
## Plays the methods that are named after `--`, one after another. Each writes NAME.capture.
## An argument with a colon, such as `random_tree:7`, passes a number.

const Capture: GDScript = preload("res://fadescope_capture.gd")

var title: String
var body: Node3D
var skeleton: Skeleton3D
var library: AnimationLibrary
var player: AnimationPlayer
var tree: AnimationTree
var capture: Node


func _initialize() -> void:
	await process_frame
	for argument: String in OS.get_cmdline_user_args():
		title = argument.replace(":", "_")
		var words: PackedStringArray = argument.split(":")
		_set_stage()
		await Callable(self, words[0]).callv(Array(words.slice(1)).map(str_to_var))
		body.free()
	quit()


func _set_stage() -> void:
	body = Node3D.new()
	body.name = "Hero"
	skeleton = add(body, Skeleton3D.new(), "Rig")
	library = AnimationLibrary.new()
	player = add(body, AnimationPlayer.new(), "Player")
	player.add_animation_library("", library)
	tree = null
	capture = Capture.new()
	capture.file = "res://%s.capture" % title


## The frame that follows is the capture's first, and each `await frames(1)` is one more.
func begin() -> void:
	body.add_child(capture)
	root.add_child(body)


func frames(count: int) -> void:
	for _frame: int in count:
		await process_frame


func add(parent: Node, node: Node, label: String) -> Node:
	node.name = label
	parent.add_child(node)
	return node


func add_bone(label: String, parent: String, at: Vector3, turn := Quaternion.IDENTITY) -> void:
	var bone: int = skeleton.add_bone(label)
	skeleton.set_bone_parent(bone, skeleton.find_bone(parent))
	skeleton.set_bone_rest(bone, Transform3D(Basis(turn), at))
	skeleton.reset_bone_pose(bone)


func add_clip(label: String, length: float, loop := Animation.LOOP_NONE) -> Animation:
	var clip := Animation.new()
	clip.length = length
	clip.loop_mode = loop
	library.add_animation(label, clip)
	return clip


func add_track(clip: Animation, type: Animation.TrackType, path: String, keys: Dictionary) -> int:
	var track: int = clip.add_track(type)
	clip.track_set_path(track, path)
	for time: float in keys:
		clip.track_insert_key(track, time, keys[time])
	return track


## Triangles that all follow one bone, and are where the points say while it rests.
func add_skinned(points: PackedVector3Array, bone: int) -> MeshInstance3D:
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(range(len(points)))
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for _point: Vector3 in points:
		arrays[Mesh.ARRAY_BONES].append_array([0, 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	var instance := MeshInstance3D.new()
	instance.mesh = ArrayMesh.new()
	instance.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	instance.skin = Skin.new()
	var rest: Transform3D = skeleton.transform * skeleton.get_bone_global_rest(bone)
	instance.skin.add_named_bind(skeleton.get_bone_name(bone), rest.affine_inverse())
	instance.skeleton = ".."
	return add(skeleton, instance, "Skin")


func use_tree(top: AnimationRootNode) -> void:
	tree = add(body, AnimationTree.new(), "Tree")
	tree.tree_root = top
	tree.anim_player = "../Player"


func leaf(clip_name: String) -> AnimationNodeAnimation:
	var node := AnimationNodeAnimation.new()
	node.animation = clip_name
	return node


## A machine that starts in its first state, and can go from any state to any other.
func machine(states: Dictionary, fade: float) -> AnimationNodeStateMachine:
	var result := AnimationNodeStateMachine.new()
	for state: String in states:
		result.add_node(state, states[state])
	var entry: AnimationNodeStateMachineTransition = link(result, "Start", states.keys()[0], 0.0)
	entry.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	for from: String in states:
		for to: String in states:
			if from != to:
				link(result, from, to, fade)
	return result


func link(
	within: AnimationNodeStateMachine, from: String, to: String, fade: float
) -> AnimationNodeStateMachineTransition:
	var transition := AnimationNodeStateMachineTransition.new()
	transition.xfade_time = fade
	within.add_transition(from, to, transition)
	return transition


## A blend tree of one node and its inputs, by their names.
func graph(label: String, node: AnimationNode, inputs: Dictionary) -> AnimationNodeBlendTree:
	var result := AnimationNodeBlendTree.new()
	result.add_node(label, node)
	result.connect_node("output", 0, label)
	for index: int in len(inputs):
		result.add_node(inputs.keys()[index], inputs.values()[index])
		result.connect_node(label, index, inputs.keys()[index])
	return result


func put(parameter: String, value: Variant) -> void:
	tree.set("parameters/" + parameter, value)


func playback(path: String = "") -> AnimationNodeStateMachinePlayback:
	return tree.get("parameters/" + path + "playback")
