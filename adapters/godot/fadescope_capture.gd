class_name FadescopeCapture
extends Node
## Sends a character's poses and animation weights to fadescope. Add it as a child of the character.
##
## For Godot 4.3 and later. MIT or Apache-2.0.

const QUEUE_BYTES: int = 1 << 20
const RETRY_MSEC: int = 500
const MAX_JOINTS: int = 4096
const MAX_EVENTS: int = 256
const LAST_PRIORITY: int = 1 << 30
## Godot keeps an idle input alive with a weight of 0.00001.
const NEGLIGIBLE: float = 0.0001

## Empty: the first under this node's parent.
@export var skeleton: Skeleton3D = null
## Empty: the first AnimationTree under this node's parent, or else the first AnimationPlayer.
@export var mixer: AnimationMixer = null
## The node that moves and turns with the character. Empty: the root of the skeleton's scene.
@export var root: Node3D = null
## An IP address, since looking up a name would block the game.
@export var host: String = "127.0.0.1"
@export var port: int = 7420
## A capture to write in place of the socket, such as "user://run.capture".
@export var file: String = ""
@export var run_in_release: bool = false

## The keys that are held, such as "W Shift".
var keys: String = ""
## The camera's yaw in degrees. It is not sent while it is NAN.
var yaw: float = NAN

var _running: bool = false
var _clock: float = 0.0
var _teleport: bool = false
var _events: Array[String] = []
var _params: Dictionary = {}
var _controls: RegEx = RegEx.create_from_string("[\\x01-\\x1f]")

var _bones: Array[Transform3D] = []
# The last usable world transform of each bone, and then of the root.
var _held: Array[Transform3D] = []
var _finite: bool = true
var _was_finite: bool = true

var _tree: AnimationTree = null
var _tree_params: Array[String] = []
# These four are keyed by a node's path among the tree's parameters.
var _layers: Dictionary = {}
var _wiring: Dictionary = {}
var _machines: Dictionary = {}
var _machines_before: Dictionary = {}

var _header: PackedByteArray = PackedByteArray()
var _queue: PackedByteArray = PackedByteArray()
# True from the start, so that the first frames wait for the first attempt to connect.
var _accepting: bool = true
var _peer: StreamPeerTCP = null
var _retry_at: int = 0
var _file: FileAccess = null
var _task: int = -1


func _ready() -> void:
	if run_in_release or OS.is_debug_build():
		var problem: String = _start()
		_running = problem == ""
		if not _running:
			push_warning("fadescope stopped: " + problem)
	process_priority = LAST_PRIORITY
	process_physics_priority = LAST_PRIORITY
	set_process(_running)
	set_physics_process(_running)


func _process(delta: float) -> void:
	if not _steps_with_physics():
		# The skeleton defers its modifiers, so this has to be deferred behind them.
		_report.call_deferred(delta)


func _physics_process(delta: float) -> void:
	if _steps_with_physics():
		_report.call_deferred(delta)


func _exit_tree() -> void:
	_teleport = true
	if _file != null:
		_finish_task()
		_store(_queue)
		_queue = PackedByteArray()
	elif _peer != null:
		_pump_socket()
		_hang_up()


## Says that the character was moved on purpose, so nothing is measured across this frame.
func mark_teleport() -> void:
	_teleport = true


## Marks this frame. It can be called from an animation's method track.
func mark_event(label: String) -> void:
	if _running and label != "" and len(_events) < MAX_EVENTS:
		_events.append(_text(label))


## Plots a number of the game's own beside the tree's parameters.
func set_param(label: String, value: float) -> void:
	_params[label] = value


## Returns why it cannot run, or nothing.
func _start() -> String:
	if skeleton == null:
		skeleton = _find("Skeleton3D")
	if mixer == null:
		mixer = _find("AnimationTree")
	if mixer == null:
		mixer = _find("AnimationPlayer")
	if skeleton == null or skeleton.get_bone_count() == 0:
		return "there is no Skeleton3D with bones under this node's parent"
	if skeleton.get_bone_count() > MAX_JOINTS:
		return "the skeleton has more than 4,096 bones"

	if file != "":
		_file = FileAccess.open(file, FileAccess.WRITE)
		if _file == null:
			return file + ": " + error_string(FileAccess.get_open_error())
	elif not host.is_valid_ip_address() or port < 1 or port > 65535:
		return "the host must be an IP address, and the port from 1 to 65535"

	var model: Node3D = skeleton
	if skeleton.owner is Node3D:
		model = skeleton.owner
	if root == null:
		root = model
	_header = _line(_describe(model))
	_queue = _header.duplicate()
	_read_bones()
	skeleton.skeleton_updated.connect(_read_bones)
	if mixer is AnimationTree:
		_tree = mixer
		for property: Dictionary in _tree.get_property_list():
			var path: String = property["name"]
			if path.begins_with("parameters/") and (property["usage"] & PROPERTY_USAGE_EDITOR) != 0:
				_tree_params.append(path)
	if mixer != null:
		mixer.mixer_applied.connect(_read_mixer)
	return ""


func _find(type: String) -> Node:
	var found: Array[Node] = get_parent().find_children("*", type, true, false)
	return found[0] if len(found) > 0 else null


func _steps_with_physics() -> bool:
	if not is_instance_valid(mixer):
		return false
	return mixer.callback_mode_process == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS


func _describe(model: Node3D) -> Dictionary:
	var joints: Array[Dictionary] = []
	var rest: Array[float] = []
	var bind_pose: Dictionary = _bind_pose()
	# The rest pose stands at the origin, as the model's file has it.
	var to_origin: Transform3D = model.global_transform.orthonormalized().inverse()
	var to_model: Transform3D = to_origin * skeleton.global_transform
	for bone: int in range(skeleton.get_bone_count()):
		var joint: Dictionary = {"name": _text(skeleton.get_bone_name(bone))}
		if skeleton.get_bone_parent(bone) >= 0:
			joint["parent"] = skeleton.get_bone_parent(bone)
		joints.append(joint)
		_held.append(Transform3D.IDENTITY)
		var bound: Transform3D = bind_pose.get(bone, skeleton.get_bone_global_rest(bone))
		_append_transform(rest, to_model * bound, bone)
	_held.append(Transform3D.IDENTITY)

	var header: Dictionary = {
		"format": "fadescope capture",
		"version": 1,
		"source": "Godot " + str(Engine.get_version_info()["string"]),
		"character": _text(str(get_parent().name)),
		"joints": joints,
	}
	if _finite:
		header["rest"] = rest
	return header


func _bind_pose() -> Dictionary:
	var poses: Dictionary = {}
	for node: Node in skeleton.find_children("*", "MeshInstance3D", false, false):
		var skin: Skin = node.get("skin")
		if skin == null:
			continue
		for bind: int in range(skin.get_bind_count()):
			var bone: int = skin.get_bind_bone(bind)
			if str(skin.get_bind_name(bind)) != "":
				bone = skeleton.find_bone(str(skin.get_bind_name(bind)))
			if _is_usable(skin.get_bind_pose(bind)):
				poses[bone] = skin.get_bind_pose(bind).affine_inverse()
	return poses


# Only during skeleton_updated do the bones show what the modifiers did.
func _read_bones() -> void:
	_bones.clear()
	for bone: int in range(skeleton.get_bone_count()):
		_bones.append(skeleton.get_bone_global_pose(bone))


func _report(delta: float) -> void:
	if not _running or not is_inside_tree():
		return
	if not is_instance_valid(skeleton) or not is_instance_valid(root):
		_stop("the skeleton or the root was freed")
		return
	if len(_bones) != len(_held) - 1:
		_stop("the skeleton's bones changed")
		return

	if is_finite(delta):
		_clock += maxf(delta, 0.0)
	var queued: bool = false
	if _accepting and skeleton.is_inside_tree() and root.is_inside_tree():
		var line: PackedByteArray = _line(_frame())
		queued = len(_queue) + len(line) <= QUEUE_BYTES
		if queued:
			_queue.append_array(line)
	# After a dropped frame, the gap must not be taken for a fault.
	_teleport = not queued
	_events.clear()
	if _file != null:
		_pump_file()
	else:
		_pump_socket()


func _stop(reason: String) -> void:
	push_warning("fadescope stopped: " + reason)
	_exit_tree()
	_running = false
	_accepting = false
	set_process(false)
	set_physics_process(false)


func _frame() -> Dictionary:
	_finite = true
	var placed: Array[float] = []
	var pose: Array[float] = []
	_append_transform(placed, _drawn(root), len(_bones))
	var to_world: Transform3D = _drawn(skeleton)
	for bone: int in range(len(_bones)):
		_append_transform(pose, to_world * _bones[bone], bone)

	var frame: Dictionary = {"time": _clock, "root": placed, "pose": pose, "keys": _text(keys)}
	if is_finite(yaw):
		frame["yaw"] = yaw
	frame["params"] = _read_params()
	if is_instance_valid(mixer) and mixer.active and len(_layers) > 0:
		frame["layers"] = _layers.values()
	if _was_finite and not _finite:
		mark_event("not finite")
	_was_finite = _finite
	if len(_events) > 0:
		frame["events"] = _events
	if _teleport:
		frame["teleport"] = true
	return frame


# With physics interpolation, which 3D has from Godot 4.4, a node is drawn between two steps.
func _drawn(node: Node3D) -> Transform3D:
	if not _steps_with_physics() and node.has_method("get_global_transform_interpolated"):
		return node.call("get_global_transform_interpolated")
	return node.global_transform


func _append_transform(numbers: Array[float], world: Transform3D, slot: int) -> void:
	if _is_usable(world):
		_held[slot] = world
	else:
		_finite = false
	var at: Vector3 = _held[slot].origin
	var turn: Quaternion = _held[slot].basis.get_rotation_quaternion()
	for number: float in [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]:
		numbers.append(number)


# A bone that is hidden by a scale of 0 has no rotation, and asking for one prints an error.
func _is_usable(world: Transform3D) -> bool:
	return world.is_finite() and absf(world.basis.determinant()) > 1e-18


func _read_params() -> Dictionary:
	var params: Dictionary = {}
	if is_instance_valid(_tree):
		for path: String in _tree_params:
			_add_param(params, path.trim_prefix("parameters/"), _tree.get(path))
	for label: String in _params:
		_add_param(params, label, _params[label])
	return params


func _add_param(params: Dictionary, label: String, value: Variant) -> void:
	if value is Vector2:
		_add_param(params, label + ".x", value.x)
		_add_param(params, label + ".y", value.y)
	elif value is float and not is_finite(value):
		_finite = false
	elif value is float or value is int or value is bool:
		params[_text(label)] = value


func _read_mixer() -> void:
	_machines_before = _machines
	_machines = {}
	if not _accepting or not is_inside_tree():
		_layers.clear()
	elif is_instance_valid(_tree):
		# A layer keeps its place in the list while its part of the tree is idle.
		for path: String in _layers:
			_layer(path, 0.0)
		var step: float = get_process_delta_time()
		if _steps_with_physics():
			step = get_physics_process_delta_time()
		_walk(_tree.tree_root, "parameters/", _layer("Base", 1.0), 1.0, step)
	elif mixer is AnimationPlayer:
		_read_player(mixer)


func _read_player(player: AnimationPlayer) -> void:
	# One that has stopped leaves the pose as it was, and so the layer.
	if player.is_playing():
		var layer: Dictionary = _layer("Base", 1.0)
		var clip: String = str(player.current_animation)
		layer["state"] = _text(clip)
		_add_clip(layer, clip, "player", 1.0, player.current_animation_position)


func _layer(path: String, weight: float) -> Dictionary:
	var label: String = _text(path.trim_prefix("parameters/").trim_suffix("/"))
	_layers[path] = {"name": label, "weight": weight if is_finite(weight) else 0.0, "clips": []}
	return _layers[path]


func _add_clip(layer: Dictionary, clip: String, id: String, weight: float, time: float) -> void:
	if clip != "" and is_finite(weight) and is_finite(time):
		var clips: Array = layer["clips"]
		clips.append({"name": _text(clip), "id": _text(id), "weight": weight, "time": time})


# Godot does not tell its weights, so they are worked out again from the tree's parameters.
func _walk(
	node: AnimationNode, path: String, layer: Dictionary, weight: float, step: float
) -> void:
	if node == null or absf(weight) < NEGLIGIBLE:
		return
	if node is AnimationNodeAnimation:
		_walk_clip(node, path, layer, weight)
	elif node is AnimationNodeStateMachine:
		_walk_machine(node, path, layer, weight, step)
	elif node is AnimationNodeBlendTree:
		_walk_wired(node, path, "output", layer, weight, step)
	elif node is AnimationNodeBlendSpace1D or node is AnimationNodeBlendSpace2D:
		var shares: Dictionary = {}
		if node.get("blend_mode") != AnimationNodeBlendSpace1D.BLEND_MODE_INTERPOLATED:
			shares[int(_number(path + "closest"))] = 1.0
		elif node is AnimationNodeBlendSpace1D:
			shares = _line_shares(node, _number(path + "blend_position"))
		else:
			shares = _plane_shares(node, _tree.get(path + "blend_position"))
		for point: int in shares:
			if point >= 0:
				var child: AnimationNode = node.call("get_blend_point_node", point)
				var child_path: String = path + _point_name(node, point) + "/"
				_walk(child, child_path, layer, weight * shares[point], step)


# Newer versions of Godot let the points of a blend space be named.
func _point_name(space: AnimationNode, point: int) -> String:
	if space.has_method("get_blend_point_name"):
		return str(space.call("get_blend_point_name", point))
	return str(point)


func _walk_clip(
	node: AnimationNodeAnimation, path: String, layer: Dictionary, weight: float
) -> void:
	var time: float = _number(path + "current_position")
	if node.play_mode == AnimationNodeAnimation.PLAY_MODE_BACKWARD:
		time = _number(path + "current_length") - time
	_add_clip(layer, str(node.animation), path, weight, time)


func _walk_machine(
	machine: AnimationNodeStateMachine, path: String, layer: Dictionary, weight: float, step: float
) -> void:
	var playback: AnimationNodeStateMachinePlayback = _tree.get(path + "playback")
	if playback == null:
		return
	var state: String = str(playback.get_current_node())
	var from: String = str(playback.get_fading_from_node())
	var before: Array = _machines_before.get(path, [state, 0.0])
	var last_state: String = before[0]
	var elapsed: float = (before[1] + absf(step)) if state == last_state else 0.0
	if playback.has_method("get_fading_position"):
		elapsed = playback.call("get_fading_position")
	_machines[path] = [state, elapsed]

	var share: float = 1.0
	if from != "":
		var transition: AnimationNodeStateMachineTransition = _transition(machine, from, state)
		if transition != null and transition.xfade_time > 0.0:
			share = _eased(elapsed / transition.xfade_time, transition.xfade_curve)
	elif state != last_state and _transition(machine, last_state, state) != null:
		# A machine takes a transition after it has blended, so this pose is still the old state's.
		state = last_state

	if "state" not in layer and state != "":
		layer["state"] = _text(state)
	if machine.has_node(from):
		_walk(machine.get_node(from), path + from + "/", layer, weight * (1.0 - share), step)
	if machine.has_node(state):
		_walk(machine.get_node(state), path + state + "/", layer, weight * share, step)


func _transition(
	machine: AnimationNodeStateMachine, from: String, to: String
) -> AnimationNodeStateMachineTransition:
	for index: int in range(machine.get_transition_count()):
		if str(machine.get_transition_from(index)) == from:
			if str(machine.get_transition_to(index)) == to:
				return machine.get_transition(index)
	return null


func _walk_wired(
	graph: AnimationNodeBlendTree,
	graph_path: String,
	node_name: String,
	layer: Dictionary,
	weight: float,
	step: float
) -> void:
	if absf(weight) < NEGLIGIBLE or not graph.has_node(node_name):
		return
	var node: AnimationNode = graph.get_node(node_name)
	var path: String = graph_path + node_name + "/"
	if node is AnimationRootNode:
		_walk(node, path, layer, weight, step)
		return

	var scale: float = _number(path + "scale") if node is AnimationNodeTimeScale else 1.0
	var shares: Dictionary = _input_shares(node, path, absf(step))
	var base: int = 1 if node is AnimationNodeAdd3 else 0
	var overlays: bool = _overlays(node)
	for input: int in shares:
		var source: String = _source(graph, graph_path, node_name, input)
		var share: float = weight * shares[input]
		if not overlays:
			_walk_wired(graph, graph_path, source, layer, share, step * scale)
		elif input == base:
			_walk_wired(graph, graph_path, source, layer, weight, step)
		else:
			var above: Dictionary = _layer(graph_path + source + "/", share)
			if absf(share) >= NEGLIGIBLE:
				_walk_wired(graph, graph_path, source, above, 1.0, step)


# What is added, or blended through a filter, is a layer of its own and no part of the base's sum.
func _overlays(node: AnimationNode) -> bool:
	if node is AnimationNodeAdd2 or node is AnimationNodeAdd3 or node is AnimationNodeSub2:
		return true
	if node is AnimationNodeOneShot and node.get("mix_mode") == AnimationNodeOneShot.MIX_MODE_ADD:
		return true
	return node.filter_enabled and (node is AnimationNodeOneShot or node is AnimationNodeBlend2)


func _source(graph: AnimationNodeBlendTree, path: String, node_name: String, input: int) -> String:
	if path not in _wiring:
		# No method lists the wires, but the saved property does: a node, its input, and the source.
		var wires: Array = graph.get("node_connections")
		var sources: Dictionary = {}
		for at: int in range(0, len(wires), 3):
			sources[str(wires[at]) + "/" + str(wires[at + 1])] = str(wires[at + 2])
		_wiring[path] = sources
	return _wiring[path].get(node_name + "/" + str(input), "")


func _input_shares(node: AnimationNode, path: String, step: float) -> Dictionary:
	var shares: Dictionary = {0: 1.0}
	if node is AnimationNodeBlend2:
		var amount: float = _number(path + "blend_amount")
		shares = {0: 1.0 - amount, 1: amount}
	elif node is AnimationNodeBlend3 or node is AnimationNodeAdd3:
		var key: String = "add_amount" if node is AnimationNodeAdd3 else "blend_amount"
		var amount: float = _number(path + key)
		shares = {1: 1.0 - absf(amount), 0: maxf(-amount, 0.0), 2: maxf(amount, 0.0)}
	elif node is AnimationNodeAdd2:
		shares[1] = _number(path + "add_amount")
	elif node is AnimationNodeSub2:
		shares[1] = _number(path + "sub_amount")
	elif node is AnimationNodeOneShot:
		var amount: float = _shot_share(node, path, step)
		shares = {0: 1.0 - amount, 1: amount}
	elif node is AnimationNodeTransition:
		shares = _transition_shares(node, path, step)
	return shares


# Here and below, the time that remains has already been counted down past this frame.
func _shot_share(shot: AnimationNodeOneShot, path: String, step: float) -> float:
	if _number(path + "active") == 0.0:
		return 0.0
	if _number(path + "internal_active") == 0.0:
		if shot.fadeout_time <= 0.0:
			return 0.0
		var left: float = (_number(path + "fade_out_remaining") + step) / shot.fadeout_time
		return 1.0 - _eased(1.0 - left, shot.fadeout_curve)
	var remaining: float = _number(path + "fade_in_remaining")
	if remaining <= 0.0 or shot.fadein_time <= 0.0:
		return 1.0
	return _eased(1.0 - (remaining + step) / shot.fadein_time, shot.fadein_curve)


func _transition_shares(node: AnimationNodeTransition, path: String, step: float) -> Dictionary:
	var current: int = int(_number(path + "current_index"))
	var previous: int = int(_number(path + "prev_index"))
	if previous < 0 or previous == current or node.xfade_time <= 0.0:
		return {current: 1.0}
	var remaining: float = _number(path + "prev_xfading") + step
	var share: float = _eased(remaining / node.xfade_time, node.xfade_curve)
	return {previous: share, current: 1.0 - share}


func _line_shares(space: AnimationNodeBlendSpace1D, at: float) -> Dictionary:
	var below: int = -1
	var above: int = -1
	var gap_below: float = INF
	var gap_above: float = INF
	for point: int in range(space.get_blend_point_count()):
		var gap: float = space.get_blend_point_position(point) - at
		if gap <= 0.0 and -gap < gap_below:
			below = point
			gap_below = -gap
		elif gap > 0.0 and gap < gap_above:
			above = point
			gap_above = gap
	if below < 0 or above < 0:
		return {maxi(below, above): 1.0}
	var share: float = gap_below / (gap_below + gap_above)
	return {below: 1.0 - share, above: share}


# The corners of the triangle that holds the position, or else the ends of the nearest edge.
func _plane_shares(space: AnimationNodeBlendSpace2D, at: Vector2) -> Dictionary:
	var nearest: Dictionary = {0: 1.0} if space.get_blend_point_count() > 0 else {}
	var least: float = INF
	for triangle: int in range(space.get_triangle_count()):
		var areas: Dictionary = {}
		var total: float = 0.0
		var unsigned: float = 0.0
		for corner: int in range(3):
			var first: int = space.get_triangle_point(triangle, (corner + 1) % 3)
			var second: int = space.get_triangle_point(triangle, (corner + 2) % 3)
			var start: Vector2 = space.get_blend_point_position(first) - at
			var edge: Vector2 = space.get_blend_point_position(second) - at - start
			var area: float = start.cross(edge)
			areas[space.get_triangle_point(triangle, corner)] = area
			total += area
			unsigned += absf(area)
			var along: float = clampf(-start.dot(edge) / maxf(edge.dot(edge), 1e-12), 0.0, 1.0)
			var miss: Vector2 = start + edge * along
			if miss.dot(miss) < least:
				least = miss.dot(miss)
				nearest = {first: 1.0 - along, second: along}
		if total != 0.0 and absf(total) == unsigned:
			for point: int in areas:
				areas[point] /= total
			return areas
	return nearest


func _eased(progress: float, curve: Curve) -> float:
	var clamped: float = clampf(progress, 0.0, 1.0)
	return clamped if curve == null else curve.sample(clamped)


func _number(path: String) -> float:
	var value: Variant = _tree.get(path)
	return float(value) if value is float or value is int or value is bool else 0.0


# JSON.stringify does not escape every control character.
func _text(text: String) -> String:
	return _controls.sub(text, " ", true)


func _line(fields: Dictionary) -> PackedByteArray:
	return (JSON.stringify(fields, "", false) + "\n").to_utf8_buffer()


func _pump_socket() -> void:
	if _peer == null:
		if Time.get_ticks_msec() < _retry_at:
			return
		_peer = StreamPeerTCP.new()
		_peer.connect_to_host(host, port)
	_peer.poll()
	if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		return
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		_hang_up()
		return
	_accepting = true
	if len(_queue) > 0:
		var result: Array = _peer.put_partial_data(_queue)
		var sent: int = result[1]
		if result[0] != OK:
			_hang_up()
		elif sent > 0:
			_queue = _queue.slice(sent)


func _hang_up() -> void:
	if _peer != null:
		_peer.disconnect_from_host()
	_peer = null
	_accepting = false
	_queue = _header.duplicate()
	_retry_at = Time.get_ticks_msec() + RETRY_MSEC


func _pump_file() -> void:
	if len(_queue) > 0 and (_task < 0 or WorkerThreadPool.is_task_completed(_task)):
		_finish_task()
		_task = WorkerThreadPool.add_task(_store.bind(_queue))
		_queue = PackedByteArray()


func _finish_task() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
	_task = -1


func _store(bytes: PackedByteArray) -> void:
	if len(bytes) > 0:
		_file.store_buffer(bytes)
		_file.flush()
