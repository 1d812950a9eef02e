# gdlint: disable=max-file-lines
class_name FadescopeCapture
extends Node
## Sends a character's poses, weights, clips and meshes to fadescope. Add it as a child of the
## character.
##
## It only reads: no node, clip or tree of the game's is changed, copied over or played again.
## For Godot 4.3 and later. MIT or Apache-2.0.

const MAX_JOINTS: int = 4096
const MAX_EVENTS: int = 256
const MAX_PARAMS: int = 512
const LAST_PRIORITY: int = 1 << 30
## Godot keeps an idle input alive with a weight of 0.00001.
const NEGLIGIBLE: float = 0.0001
## How near Godot takes two times to be equal.
const EPSILON: float = 0.00001

## Empty: the first under this node's parent. With none, the nodes that clips move are the joints.
@export var skeleton: Skeleton3D = null
## Empty: the AnimationTree or AnimationPlayer under this node's parent that moves the character.
@export var mixer: AnimationMixer = null
## The node that moves and turns with the character. Empty: the model, however it is turned.
@export var root: Node3D = null
## An IP address, since looking up a name would block.
@export var host: String = "127.0.0.1"
@export var port: int = 7420
## A capture to write in place of the socket, such as "user://run.capture".
@export var file: String = ""
@export var send_meshes: bool = true
@export var run_in_release: bool = false

## The keys that are held, such as "W Shift".
var keys: String = ""
## The camera's yaw in degrees. It is not sent while it is NAN.
var yaw: float = NAN

var _running: bool = false
var _clock: float = 0.0
var _teleport: bool = false
var _dropped: int = 0
var _events: Array[String] = []
var _params: Dictionary = {}

var _rig: _Rig = null
var _ground: _Ground = null
var _reader: _Reader = null
var _assets: _Assets = null
var _outlet: _Outlet = null


func _ready() -> void:
	process_priority = LAST_PRIORITY
	process_physics_priority = LAST_PRIORITY
	_set_running(false)
	if run_in_release or OS.is_debug_build():
		# The parent's own _ready comes later, and may still add clips or choose the mixer.
		_start.call_deferred()


func _process(delta: float) -> void:
	if not _steps_with_physics():
		# The skeleton defers its modifiers, so this has to be deferred behind them.
		_report.call_deferred(delta)


func _physics_process(delta: float) -> void:
	if _ground != null and _assets != null and _rig.is_alive():
		_ground.probe(_rig.placement(false).origin)
	if _steps_with_physics():
		_report.call_deferred(delta)


func _exit_tree() -> void:
	_teleport = true
	if _running:
		while _assets != null and _assets.send_next(_outlet):
			pass
		_outlet.flush()


## Says that the character was moved on purpose, so nothing is measured across this frame.
func mark_teleport() -> void:
	_teleport = true


## Marks this frame. It can be called from an animation's method track.
func mark_event(label: String) -> void:
	if label != "" and len(_events) < MAX_EVENTS:
		_events.append(label)


## Plots a number of the game's own beside the tree's parameters.
func set_param(label: String, value: float) -> void:
	_params[label] = value


func _start() -> void:
	if not is_inside_tree():
		request_ready()
		return
	_rig = _Rig.new()
	_outlet = _Outlet.new()
	var problem: String = _rig.survey(get_parent(), skeleton, mixer, root)
	if problem == "":
		problem = _outlet.open(file, host, port)
	if problem != "":
		push_warning("fadescope stopped: " + problem)
		return
	skeleton = _rig.skeleton
	mixer = _rig.targets.mixer
	var carrier: Node = _rig.anchor
	while carrier != null and not carrier is CharacterBody3D:
		carrier = carrier.get_parent()
	_ground = _Ground.new(carrier) if carrier != null else null
	if skeleton != null:
		skeleton.skeleton_updated.connect(_on_skeleton_updated)
	if mixer != null:
		mixer.mixer_applied.connect(_on_mixer_applied)
	_set_running(true)
	_begin_take()


func _set_running(running: bool) -> void:
	_running = running
	set_process(running)
	set_physics_process(running)


func _steps_with_physics() -> bool:
	if not is_instance_valid(mixer):
		return false
	return mixer.callback_mode_process == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS


# A file is one take, and so is each connection.
func _begin_take() -> void:
	_dropped = 0
	_rig.read_bones()
	_outlet.begin(_rig.header)
	_assets = _Assets.new(_rig, send_meshes)
	if not is_instance_valid(mixer):
		_reader = _Reader.new()
	elif mixer is AnimationTree:
		_reader = _TreeReader.new(_rig, _assets)
	elif mixer is AnimationPlayer:
		_reader = _PlayerReader.new(_rig, _assets)
	else:
		_reader = _Reader.new()


func _end_take() -> void:
	_assets = null
	_reader = null


# Only during this signal do the bones show what the modifiers did.
func _on_skeleton_updated() -> void:
	if _assets != null:
		_rig.read_bones()


func _on_mixer_applied() -> void:
	if _reader != null and is_inside_tree():
		var physics: bool = _steps_with_physics()
		_reader.read(get_physics_process_delta_time() if physics else get_process_delta_time())


func _report(delta: float) -> void:
	if not _running or not is_inside_tree():
		return
	if not _rig.is_intact():
		push_warning("fadescope stopped: the character's bones changed, or its nodes were freed")
		_exit_tree()
		_end_take()
		_set_running(false)
		return
	if is_finite(delta):
		_clock += maxf(delta, 0.0)

	var due: bool = _outlet.is_due()
	if due:
		_outlet.poll()
	if _outlet.link == _Outlet.Link.DOWN:
		_end_take()
		_events.clear()
	elif _outlet.link == _Outlet.Link.NEW:
		_begin_take()
	elif _outlet.is_full() or not _rig.is_alive():
		if _dropped == 0 and _outlet.is_full():
			push_warning("fadescope: the viewer is not keeping up; frames are dropped")
		_dropped += 1
	else:
		_outlet.push_frame(_frame())
		if _outlet.has_room_for_assets():
			_assets.send_next(_outlet)
	if due:
		_outlet.send(_reader != null and _reader.is_measuring())


func _frame() -> _Frame:
	var frame: _Frame = _Frame.new()
	var fields: Dictionary = {"time": _clock, "keys": keys}
	frame.fields = fields
	_rig.pose(frame, not _steps_with_physics() and get_tree().physics_interpolation)
	frame.params = _params.duplicate()
	if is_instance_valid(mixer):
		_reader.report(frame, mixer.active)
	if _ground != null and not _ground.latest.is_empty():
		fields["ground"] = _ground.latest
	if is_finite(yaw):
		fields["yaw"] = yaw
	if len(_events) > 0:
		fields["events"] = _events
		_events = []
	if _teleport:
		fields["teleport"] = true
	if _dropped > 0:
		fields["dropped"] = _dropped
	_teleport = false
	_dropped = 0
	return frame


# The classes below start with an underscore, since Godot refuses one that is named like a global
# class or an autoload of the game's.


## What the main thread reads in a frame. The worker does the arithmetic and the text.
class _Frame:
	var fields: Dictionary
	var params: Dictionary
	var placement: Transform3D
	var world_from_skeleton: Transform3D
	## In the skeleton's space.
	var bones: Array[Transform3D]
	## In the world.
	var nodes: Array[Transform3D]


## A position, rotation or scale of a bone or a node, or one axis of it, that clips move.
class _Channel:
	const PATHS: Dictionary = {
		"position": "position",
		"rotation": "rotation",
		"rotation_degrees": "rotation",
		"quaternion": "rotation",
		"scale": "scale",
	}

	var node: Node3D
	var bone: int = -1
	## A value of PATHS.
	var path: String
	## The node's property, which is a key of PATHS.
	var property: String
	## "x", "y" or "z" where a value track or a Bezier track moves one axis.
	var axis: String = ""
	## What Godot blends from.
	var initial: Variant
	## The property when no clip moves it, all axes together.
	var resting: Variant
	var joint: int = -1

	static func sample(clip: Animation, track: int, time: float) -> Variant:
		match clip.track_get_type(track):
			Animation.TYPE_POSITION_3D:
				return clip.position_track_interpolate(track, time)
			Animation.TYPE_ROTATION_3D:
				return clip.rotation_track_interpolate(track, time)
			Animation.TYPE_SCALE_3D:
				return clip.scale_track_interpolate(track, time)
			Animation.TYPE_BEZIER:
				return clip.bezier_track_interpolate(track, time)
		return clip.value_track_interpolate(track, time)

	func factor() -> float:
		return (node as Skeleton3D).motion_scale if bone >= 0 and path == "position" else 1.0

	func applied() -> Variant:
		if bone >= 0:
			return node.call("get_bone_pose_" + path, bone)
		return node.get(property) if axis == "" else node.get(property)[axis]

	## Turns a value of the property into a position, a quaternion or a scale.
	func converted(value: Variant, euler_order: int) -> Variant:
		if path != "rotation" or value is Quaternion:
			return value
		var angles: Vector3 = value * (PI / 180.0 if property == "rotation_degrees" else 1.0)
		return Basis.from_euler(angles, euler_order).get_rotation_quaternion()


## What the tracks of a mixer's clips point to.
class _Targets:
	const PROPERTIES: Dictionary = {
		Animation.TYPE_POSITION_3D: "position",
		Animation.TYPE_ROTATION_3D: "quaternion",
		Animation.TYPE_SCALE_3D: "scale",
		Animation.TYPE_VALUE: "",
		Animation.TYPE_BEZIER: "",
	}

	var mixer: AnimationMixer = null
	var channels: Array[_Channel] = []
	# By a track's type, and then by its path. A path that moves nothing has null.
	var _resolved: Dictionary = {}
	var _tracks_by_clip: Dictionary = {}

	func _init(source: AnimationMixer) -> void:
		mixer = source
		for type: int in PROPERTIES:
			_resolved[type] = {}
		if mixer != null:
			for clip_name: String in mixer.get_animation_list():
				tracks(mixer.get_animation(clip_name))

	## Each channel that the clip moves, with the index of its track.
	func tracks(clip: Animation) -> Dictionary:
		var known: Array = _tracks_by_clip.get(clip, [-1])
		if known[0] == clip.get_track_count():
			return known[1]
		var found: Dictionary = {}
		for track: int in clip.get_track_count():
			var type: int = clip.track_get_type(track)
			if type in PROPERTIES and clip.track_is_enabled(track):
				var path: NodePath = clip.track_get_path(track)
				var by_path: Dictionary = _resolved[type]
				if path not in by_path:
					by_path[path] = _resolve(path, type)
				if by_path[path] != null and clip.track_get_key_count(track) > 0:
					found[by_path[path]] = track
		_tracks_by_clip[clip] = [clip.get_track_count(), found]
		return found

	func joints_at(path: NodePath) -> Array[int]:
		var joints: Array[int] = []
		for by_path: Dictionary in _resolved.values():
			var channel: _Channel = by_path.get(path)
			if channel != null and channel.joint >= 0:
				joints.append(channel.joint)
		return joints

	func _resolve(path: NodePath, type: int) -> _Channel:
		var base: Node = mixer.get_node_or_null(mixer.root_node)
		# Godot takes the root motion track out of the pose, and leaves it to the game to apply.
		if base == null or path == mixer.root_motion_track:
			return null
		var channel: _Channel = _Channel.new()
		channel.node = base.get_node_or_null(path) as Node3D
		channel.property = PROPERTIES[type]
		var by_value: bool = channel.property == ""
		var subnames: PackedStringArray = str(path).split(":").slice(1)
		if by_value and len(subnames) > 0:
			channel.property = subnames[0]
			channel.axis = subnames[1] if len(subnames) > 1 else ""
		if channel.node == null or channel.property not in _Channel.PATHS:
			return null
		channel.path = _Channel.PATHS[channel.property]
		if not by_value and channel.node is Skeleton3D and len(subnames) == 1:
			channel.bone = (channel.node as Skeleton3D).find_bone(subnames[0])
			if channel.bone < 0:
				return null
		_find_initial(channel, path, type)
		channels.append(channel)
		return channel

	# A bone blends from its rest, and a node from RESET or else from no transform at all.
	func _find_initial(channel: _Channel, path: NodePath, type: int) -> void:
		var rest: Transform3D = Transform3D.IDENTITY
		if channel.bone >= 0:
			rest = (channel.node as Skeleton3D).get_bone_rest(channel.bone)
		if PROPERTIES[type] == "":
			channel.initial = channel.applied()
		else:
			channel.initial = _Rig.decomposed(rest)[channel.path]
		if channel.bone < 0 and mixer.has_animation(&"RESET"):
			var reset: Animation = mixer.get_animation(&"RESET")
			var track: int = reset.find_track(path, type)
			if track >= 0 and reset.track_get_key_count(track) > 0:
				channel.initial = _Channel.sample(reset, track, reset.track_get_key_time(track, 0))
		channel.resting = channel.initial
		if channel.axis != "":
			channel.resting = channel.node.get(channel.property)
			channel.resting[channel.axis] = channel.initial


## The character's joints: the bones first, then the nodes that carry them or that clips move.
class _Rig:
	var skeleton: Skeleton3D = null
	var targets: _Targets = null
	## The lowest node that carries the whole character and that no clip moves. It is the top joint.
	var anchor: Node3D = null
	## The node under which meshes belong to the character.
	var model: Node3D = null
	## Gear may also hang on a bone from outside the model.
	var attachments: Array[Node] = []
	var header: Dictionary = {}

	var _bone_count: int = 0
	var _bones: Array[Transform3D] = []
	var _nodes: Array[Node3D] = []
	var _joint_by_node: Dictionary = {}
	# The root is this node's transform times the offset.
	var _follows: Node3D = null
	var _offset: Transform3D = Transform3D.IDENTITY

	static func decomposed(local: Transform3D) -> Dictionary:
		var turn: Quaternion = Quaternion.IDENTITY
		if has_rotation(local):
			turn = local.basis.get_rotation_quaternion()
		return {"position": local.origin, "rotation": turn, "scale": local.basis.get_scale()}

	# A joint that is hidden by a scale of 0 has none, and asking for one prints an error.
	static func has_rotation(transform: Transform3D) -> bool:
		return transform.is_finite() and absf(transform.basis.determinant()) > 1e-18

	static func numbers(value: Variant) -> Array:
		if value is Quaternion:
			return [value.x, value.y, value.z, value.w]
		return [value.x, value.y, value.z]

	static func holds(above: Node, node: Node) -> bool:
		return above == node or above.is_ancestor_of(node)

	## Returns why there is no character, or nothing.
	func survey(
		parent: Node, chosen: Skeleton3D, mixer: AnimationMixer, explicit_root: Node3D
	) -> String:
		skeleton = chosen if chosen != null else _find_skeleton(parent)
		_bone_count = 0 if skeleton == null else skeleton.get_bone_count()
		targets = _Targets.new(mixer) if mixer != null else _find_targets(parent)
		var moved: Dictionary = {}
		for channel: _Channel in targets.channels:
			if channel.bone < 0:
				moved[channel.node] = true
		var parts: Array[Node3D] = _find_parts(parent, moved)
		if parts.is_empty():
			return "there is no Skeleton3D and no animated Node3D under this node's parent"
		_find_anchor(parent, parts, moved)
		_choose_root(parent, explicit_root)
		_add_node(anchor)
		for part: Node3D in parts:
			_add_node(part)
		if _bone_count + len(_nodes) > MAX_JOINTS:
			return "the character has more than 4,096 joints"
		for channel: _Channel in targets.channels:
			bind(channel)
		for node: Node in parent.find_children("*", "BoneAttachment3D", true, false):
			if _attached_bone(node) >= 0 and not holds(model, node):
				attachments.append(node)
		header = _describe(str(parent.name))
		return ""

	## Gives the channel its joint, if it has one.
	func bind(channel: _Channel) -> void:
		if channel.bone >= 0:
			channel.joint = channel.bone if channel.node == skeleton else -1
		elif channel.node != anchor:
			channel.joint = _joint_by_node.get(channel.node, -1)

	## The joint that a node is, or is attached to. Otherwise -1.
	func joint_of(node: Node) -> int:
		return _joint_by_node.get(node, _attached_bone(node))

	func is_intact() -> bool:
		for node: Variant in _nodes:
			if not is_instance_valid(node):
				return false
		if skeleton != null and skeleton.get_bone_count() != _bone_count:
			return false
		return is_instance_valid(_follows)

	func is_alive() -> bool:
		if not is_instance_valid(anchor) or not is_instance_valid(_follows):
			return false
		return anchor.is_inside_tree() and _follows.is_inside_tree()

	func read_bones() -> void:
		if skeleton != null and skeleton.get_bone_count() == _bone_count:
			# A new array each time, since the worker may still hold the last.
			var bones: Array[Transform3D] = []
			bones.resize(_bone_count)
			for bone: int in _bone_count:
				bones[bone] = skeleton.get_bone_global_pose(bone)
			_bones = bones

	func placement(interpolated: bool) -> Transform3D:
		return _drawn(_follows, interpolated) * _offset

	func pose(frame: _Frame, interpolated: bool) -> void:
		frame.placement = placement(interpolated)
		frame.bones = _bones
		for node: Node3D in _nodes:
			frame.nodes.append(_drawn(node, false))
		if interpolated and has_rotation(frame.nodes[0]):
			# As with bones, the whole is placed between two steps, and the pose is the mixer's last.
			var lag: Transform3D = _drawn(anchor, true) * frame.nodes[0].affine_inverse()
			for index: int in len(_nodes):
				frame.nodes[index] = lag * frame.nodes[index]
		if skeleton != null:
			frame.world_from_skeleton = frame.nodes[_joint_by_node[skeleton] - _bone_count]

	# With physics interpolation, which 3D has from Godot 4.4, a node is drawn between two steps.
	func _drawn(node: Node3D, interpolated: bool) -> Transform3D:
		if not node.is_inside_tree():
			return node.transform
		if interpolated and node.has_method(&"get_global_transform_interpolated"):
			return node.call(&"get_global_transform_interpolated")
		return node.global_transform

	func _find_skeleton(parent: Node) -> Skeleton3D:
		var hidden: Skeleton3D = null
		for found: Skeleton3D in parent.find_children("*", "Skeleton3D", true, false):
			if found.get_bone_count() > 0 and found.is_visible_in_tree():
				return found
			if found.get_bone_count() > 0 and hidden == null:
				hidden = found
		return hidden

	# Of the mixers that move the character, a tree wins over the player that lends it clips.
	func _find_targets(parent: Node) -> _Targets:
		var trees: Array[Node] = parent.find_children("*", "AnimationTree", true, false)
		var players: Array[Node] = parent.find_children("*", "AnimationPlayer", true, false)
		var active: Array[Node] = trees.filter(func(tree: Node) -> bool: return tree.get("active"))
		var playing: Array[Node] = players.filter(
			func(player: Node) -> bool: return player.call("is_playing")
		)
		var groups: Array = [active, playing, trees, players]
		if skeleton == null:
			groups = [active, players + trees]
		for group: Array in groups:
			var best: _Targets = null
			var most: int = 0
			for candidate: AnimationMixer in group:
				var found: _Targets = _Targets.new(candidate)
				var count: int = len(found.channels.filter(_moves_character))
				if count > most:
					best = found
					most = count
			if best != null:
				return best
		# Its clips may be loaded later.
		var any: Array[Node] = trees + players
		return _Targets.new(any[0] if len(any) > 0 else null)

	func _moves_character(channel: _Channel) -> bool:
		return skeleton == null or (channel.node == skeleton and channel.bone >= 0)

	# Clips also move cameras and hitboxes, which are told from the character by having no mesh.
	func _find_parts(parent: Node, moved: Dictionary) -> Array[Node3D]:
		var scope: Node = parent if skeleton == null else _model_of(skeleton, parent)
		var all: Array[Node3D] = []
		var parts: Array[Node3D] = []
		if skeleton != null:
			parts.append(skeleton)
		for node: Node3D in moved:
			if scope.is_ancestor_of(node):
				all.append(node)
				var meshes: Array[Node] = node.find_children("*", "MeshInstance3D", true, false)
				if node is MeshInstance3D or len(meshes) > 0:
					parts.append(node)
		return all if parts.is_empty() else parts

	func _find_anchor(parent: Node, parts: Array[Node3D], moved: Dictionary) -> void:
		anchor = parts[0]
		var node: Node3D = anchor
		while node != parent and node.get_parent() is Node3D:
			var too_low: bool = node in moved
			for part: Node3D in parts:
				too_low = too_low or not holds(node, part)
			node = node.get_parent()
			if too_low:
				anchor = node
		model = _model_of(anchor, parent)

	# The root of the node's own scene, or else its highest ancestor under the parent.
	func _model_of(node: Node3D, parent: Node) -> Node3D:
		if node.owner is Node3D and not holds(node.owner, parent):
			return node if node.scene_file_path != "" else node.owner
		while not holds(node, parent) and node.get_parent() is Node3D:
			if holds(node.get_parent(), parent):
				break
			node = node.get_parent()
		return node

	# A game may turn any node above the anchor, so the root is fixed to the anchor itself, in the
	# place where the model stands.
	func _choose_root(parent: Node, explicit_root: Node3D) -> void:
		if explicit_root != null:
			_follows = explicit_root
			if holds(explicit_root, anchor):
				anchor = explicit_root
			return
		_follows = anchor
		var stand: Transform3D = model.global_transform
		if not has_rotation(stand) or not has_rotation(anchor.global_transform):
			return
		stand.basis = Basis(stand.basis.get_rotation_quaternion())
		var upright: Basis = Basis.IDENTITY
		if parent is Node3D and has_rotation(parent.global_transform):
			upright = Basis((parent as Node3D).global_basis.get_rotation_quaternion())
		if stand.basis.y.dot(upright.y) < 0.999:
			stand.basis = upright
		_offset = anchor.global_transform.affine_inverse() * stand

	func _attached_bone(node: Node) -> int:
		var attachment: BoneAttachment3D = node as BoneAttachment3D
		if attachment == null or skeleton == null:
			return -1
		var carrier: Node = attachment.get_parent()
		if attachment.get_use_external_skeleton():
			carrier = attachment.get_node_or_null(attachment.get_external_skeleton())
		return attachment.bone_idx if carrier == skeleton else -1

	func _add_node(node: Node3D) -> void:
		if node == null or node in _joint_by_node or not holds(anchor, node):
			return
		_add_node(node.get_parent() as Node3D)
		_joint_by_node[node] = _bone_count + len(_nodes)
		_nodes.append(node)

	func _describe(character: String) -> Dictionary:
		var world_from_root: Transform3D = placement(false)
		var root_from_world: Transform3D = Transform3D.IDENTITY.translated(-world_from_root.origin)
		root_from_world = (
			Transform3D(Basis(decomposed(world_from_root)["rotation"].inverse())) * root_from_world
		)
		var joints: Array[Dictionary] = []
		var rests: Array[Transform3D] = []
		for bone: int in _bone_count:
			var above: int = skeleton.get_bone_parent(bone)
			var joint: Dictionary = decomposed(skeleton.get_bone_pose(bone))
			joint["name"] = skeleton.get_bone_name(bone)
			joint["parent"] = above if above >= 0 else _joint_by_node[skeleton]
			joints.append(joint)
			var rest: Transform3D = skeleton.get_bone_global_rest(bone)
			rests.append(root_from_world * skeleton.global_transform * rest)
		for node: Node3D in _nodes:
			rests.append(root_from_world * node.global_transform)
			joints.append(_describe_node(node, rests[-1]))
		for channel: _Channel in targets.channels:
			if channel.joint >= 0:
				var order: int = channel.node.rotation_order
				joints[channel.joint][channel.path] = channel.converted(channel.resting, order)

		var described: Dictionary = {
			"format": "fadescope capture",
			"version": 2,
			"source": "Godot " + str(Engine.get_version_info()["string"]),
			"character": character,
			"mixing": "from_rest",
			"normalize": targets.mixer != null and not targets.mixer.deterministic,
			"joints": _listed(joints),
		}
		if targets.mixer != null and not targets.mixer.root_motion_track.is_empty():
			described["root_motion"] = true
		if rests.all(func(rest: Transform3D) -> bool: return rest.is_finite()):
			var flat: Array = []
			for rest: Transform3D in rests:
				flat.append_array(numbers(rest.origin) + numbers(decomposed(rest)["rotation"]))
			described["rest"] = flat
		return described

	func _describe_node(node: Node3D, in_root: Transform3D) -> Dictionary:
		var joint: Dictionary = decomposed(node.transform)
		joint["parent"] = _joint_by_node.get(node.get_parent(), -1)
		if node == anchor:
			joint = decomposed(in_root)
			joint["parent"] = -1
		elif _attached_bone(node) >= 0:
			joint = decomposed(Transform3D.IDENTITY)
			joint["parent"] = _attached_bone(node)
		joint["name"] = str(node.name)
		return joint

	func _listed(joints: Array[Dictionary]) -> Array[Dictionary]:
		var listed: Array[Dictionary] = []
		var taken: Dictionary = {}
		for joint: Dictionary in joints:
			var label: String = joint["name"]
			if label in taken:
				label += " %d" % len(listed)
			taken[label] = true
			var entry: Dictionary = {"name": label}
			if joint["parent"] >= 0:
				entry["parent"] = joint["parent"]
			var local: Array = numbers(joint["position"]) + numbers(joint["rotation"])
			local += numbers(joint["scale"])
			if local.all(is_finite):
				entry["local"] = local
			listed.append(entry)
		return listed


## The floor under the CharacterBody3D that carries the character.
class _Ground:
	const RAY_ABOVE: float = 0.5
	const RAY_BELOW: float = 50.0
	## A floor that is further than this below a grounded root is past a ledge.
	const LEDGE: float = 0.25

	var latest: Dictionary = {}
	var _body: CharacterBody3D = null
	var _ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.new()

	func _init(body: CharacterBody3D) -> void:
		_body = body
		_ray.exclude = [body.get_rid()]

	## Physics can be asked only during its own step.
	func probe(at: Vector3) -> void:
		if not is_instance_valid(_body) or not _body.is_inside_tree() or not at.is_finite():
			return
		var grounded: bool = _body.is_on_floor()
		latest = {"grounded": grounded}
		_ray.collision_mask = _body.collision_mask
		_ray.from = at + Vector3.UP * RAY_ABOVE
		_ray.to = at + Vector3.DOWN * RAY_BELOW
		var hit: Dictionary = _body.get_world_3d().direct_space_state.intersect_ray(_ray)
		if grounded and (hit.is_empty() or at.y - hit["position"].y > LEDGE):
			hit = _contact()
		if not hit.is_empty():
			latest["height"] = hit["position"].y
			latest["normal"] = _Rig.numbers(hit["normal"])
		if grounded:
			latest["velocity"] = _Rig.numbers(_body.get_platform_velocity())

	func _contact() -> Dictionary:
		var contact: KinematicCollision3D = KinematicCollision3D.new()
		if not _body.test_move(_body.global_transform, Vector3.DOWN * LEDGE, contact):
			return {}
		return {"position": contact.get_position(), "normal": _body.get_floor_normal()}


## Hands clips and meshes to the outlet, a piece in each frame.
class _Assets:
	const KEYS_PER_PIECE: int = 1000
	const MAX_SURFACES: int = 1024
	const MAX_VERTICES: int = 2_000_000

	var _rig: _Rig
	var _clip_by_name: Dictionary = {}
	var _jobs: Array[Dictionary] = []
	var _surfaces: Array[Dictionary] = []
	var _tree: Dictionary = {}
	var _vertices: int = 0

	func _init(rig: _Rig, with_meshes: bool) -> void:
		_rig = rig
		for node: Variant in [rig.model] + rig.attachments:
			if with_meshes and is_instance_valid(node):
				_list_surfaces(node)

	func want_clip(clip_name: StringName, clip: Animation) -> void:
		if _clip_by_name.get(clip_name) == clip:
			return
		_clip_by_name[clip_name] = clip
		# The axes of a position may each have a track, and are sent as one.
		var groups: Dictionary = {}
		var tracks: Dictionary = _rig.targets.tracks(clip)
		for channel: _Channel in tracks:
			if channel.joint < 0 and is_instance_valid(channel.node):
				_rig.bind(channel)
			if channel.joint >= 0:
				groups.get_or_add(channel.path + str(channel.joint), []).append(channel)
		_jobs.append({"name": clip_name, "clip": clip, "tracks": tracks, "left": groups.values()})

	func want_tree(tree: Dictionary) -> void:
		_tree = tree

	## Returns false when there is nothing left to send.
	func send_next(outlet: _Outlet) -> bool:
		if not _tree.is_empty():
			outlet.push({"tree": _tree})
			_tree = {}
		elif len(_jobs) > 0:
			outlet.push(_next_piece(_jobs[0]))
			if _jobs[0]["left"].is_empty():
				_jobs.pop_front()
		elif len(_surfaces) > 0:
			_send_surface(outlet, _surfaces.pop_front())
		else:
			return false
		return true

	func _send_surface(outlet: _Outlet, surface: Dictionary) -> void:
		var mesh: Mesh = surface["mesh"]
		if surface["index"] >= mesh.get_surface_count():
			return
		var arrays: Array = mesh.surface_get_arrays(surface["index"])
		if arrays.is_empty() or not arrays[Mesh.ARRAY_VERTEX] is PackedVector3Array:
			return
		_vertices += len(arrays[Mesh.ARRAY_VERTEX])
		if _vertices > MAX_VERTICES or surface["fields"]["id"] >= MAX_SURFACES:
			push_warning("fadescope: meshes past 1,024 surfaces or 2,000,000 vertices are left out")
			_surfaces.clear()
		else:
			outlet.push(_Surface.new(surface["fields"], arrays))

	func _next_piece(job: Dictionary) -> _ClipPiece:
		var clip: Animation = job["clip"]
		var piece: _ClipPiece = _ClipPiece.new(job["name"], clip)
		var left: Array = job["left"]
		var copied: int = 0
		while len(left) > 0 and copied < KEYS_PER_PIECE:
			copied += piece.copy(clip, left.pop_front(), job["tracks"])
		piece.more = len(left) > 0
		return piece

	# A character that is hidden as a whole, as in a first-person view, still has its meshes.
	func _list_surfaces(node: Node) -> void:
		if node is Node3D and not node.visible and not _Rig.holds(node, _rig.anchor):
			return
		var instance: MeshInstance3D = node as MeshInstance3D
		if instance != null and instance.mesh != null:
			if instance.cast_shadow != GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY:
				_list_instance(instance)
		for child: Node in node.get_children():
			if not child is Viewport:
				_list_surfaces(child)

	func _list_instance(instance: MeshInstance3D) -> void:
		var mesh: Mesh = instance.mesh
		for index: int in mesh.get_surface_count():
			var skinned: bool = false
			if mesh is ArrayMesh:
				if mesh.surface_get_primitive_type(index) != Mesh.PRIMITIVE_TRIANGLES:
					continue
				skinned = (mesh.surface_get_format(index) & Mesh.ARRAY_FORMAT_BONES) != 0
			skinned = skinned and instance.get_skin_reference() != null
			var fields: Dictionary = _skin(instance) if skinned else _rigid(instance)
			if fields.is_empty():
				continue
			fields["id"] = len(_surfaces)
			var material: Material = instance.get_active_material(index)
			if material != null and material.resource_name != "":
				fields["material"] = material.resource_name
			if material is BaseMaterial3D:
				var color: Color = material.albedo_color.srgb_to_linear()
				fields["color"] = [color.r, color.g, color.b]
			_surfaces.append({"mesh": mesh, "index": index, "fields": fields})

	func _skin(instance: MeshInstance3D) -> Dictionary:
		if instance.get_node_or_null(instance.skeleton) != _rig.skeleton:
			return {}
		var skin: Skin = instance.get_skin_reference().get_skin()
		var joints: Array[int] = []
		var binds: Array[Transform3D] = []
		for bind: int in skin.get_bind_count():
			var bone: int = skin.get_bind_bone(bind)
			if skin.get_bind_name(bind) != &"":
				bone = _rig.skeleton.find_bone(skin.get_bind_name(bind))
			# Godot gives a bind with no bone to the first.
			joints.append(bone if bone >= 0 and bone < _rig.skeleton.get_bone_count() else 0)
			binds.append(skin.get_bind_pose(bind))
		return {"joints": joints, "binds": binds, "skinned": true} if len(joints) > 0 else {}

	func _rigid(instance: MeshInstance3D) -> Dictionary:
		var node: Node3D = instance
		var bind: Transform3D = Transform3D.IDENTITY
		while node != null and _rig.joint_of(node) < 0:
			bind = node.transform * bind
			node = node.get_parent() as Node3D
		if node == null:
			node = _rig.anchor
			bind = node.global_transform.affine_inverse() * instance.global_transform
		return {"joints": [_rig.joint_of(node)], "binds": [bind]} if bind.is_finite() else {}


## A copy of some tracks of a clip, which the worker can sample while the game goes on.
class _ClipPiece:
	const CURVE_RATE: float = 60.0
	const MAX_CURVE_SAMPLES: int = 20000

	var more: bool = false
	var _name: String
	var _clip: Animation = Animation.new()
	var _groups: Array[Dictionary] = []

	func _init(clip_name: String, source: Animation) -> void:
		_name = clip_name
		_clip.length = source.length
		_clip.loop_mode = source.loop_mode

	## Copies the tracks of one position, rotation or scale. Returns how many keys they have.
	func copy(source: Animation, channels: Array, tracks: Dictionary) -> int:
		var group: Dictionary = {"tracks": {}}
		var count: int = 0
		for channel: _Channel in channels:
			if is_instance_valid(channel.node) and tracks[channel] < source.get_track_count():
				group["tracks"][channel] = _clip.get_track_count()
				group["factor"] = channel.factor()
				group["euler_order"] = channel.node.rotation_order
				source.copy_track(tracks[channel], _clip)
				count += source.track_get_key_count(tracks[channel])
				# Godot does not join the ends of a compressed track.
				if source.track_is_compressed(tracks[channel]):
					_clip.track_set_interpolation_loop_wrap(group["tracks"][channel], false)
		if count > 0:
			_groups.append(group)
		return count

	func lines() -> Array[Dictionary]:
		var result: Array[Dictionary] = []
		var tracks: Array[Dictionary] = []
		var size: int = 0
		for group: Dictionary in _groups:
			if size > MAX_CURVE_SAMPLES:
				result.append(_line(tracks, true))
				tracks = []
				size = 0
			var times: PackedFloat32Array = _times(group["tracks"])
			tracks.append(_track(group, times))
			size += len(times)
		result.append(_line(tracks, more))
		return result

	func _line(tracks: Array[Dictionary], continued: bool) -> Dictionary:
		var loops: bool = _clip.loop_mode == Animation.LOOP_LINEAR
		var fields: Dictionary = {"name": _name, "duration": _clip.length, "loop": loops}
		fields.merge({"tracks": tracks, "more": continued})
		return {"clip": fields}

	func _track(group: Dictionary, times: PackedFloat32Array) -> Dictionary:
		var tracks: Dictionary = group["tracks"]
		var first: _Channel = tracks.keys()[0]
		var values: PackedFloat32Array = []
		for time: float in times:
			var value: Variant = first.resting
			for channel: _Channel in tracks:
				if channel.property == first.property:
					var sampled: Variant = _Channel.sample(_clip, tracks[channel], time)
					if channel.axis != "":
						value[channel.axis] = sampled
					elif typeof(sampled) == typeof(value):
						value = sampled
			value = first.converted(
				value if value.is_finite() else first.resting, group["euler_order"]
			)
			values.append_array(_Rig.numbers(value * group["factor"]))
		return {
			"joint": first.joint,
			"path": first.path,
			"step": tracks.values().all(_is_stepped),
			"times": Marshalls.raw_to_base64(times.to_byte_array()),
			"values": Marshalls.raw_to_base64(values.to_byte_array()),
		}

	# Both ends are sampled too, since Godot joins a loop's last key to its first.
	func _times(tracks: Dictionary) -> PackedFloat32Array:
		var unique: Dictionary = {0.0: true, _clip.length: true}
		for channel: _Channel in tracks:
			var track: int = tracks[channel]
			for key: int in _clip.track_get_key_count(track):
				unique[clampf(_clip.track_get_key_time(track, key), 0.0, _clip.length)] = true
			if _is_curved(channel, track):
				var count: int = mini(ceili(_clip.length * CURVE_RATE), MAX_CURVE_SAMPLES)
				for sample: int in count:
					unique[_clip.length * sample / count] = true
		var times: PackedFloat32Array = PackedFloat32Array(unique.keys())
		times.sort()
		return times

	func _is_stepped(track: int) -> bool:
		if _clip.track_get_type(track) == Animation.TYPE_VALUE:
			if _clip.value_track_get_update_mode(track) == Animation.UPDATE_DISCRETE:
				return true
		return _clip.track_get_interpolation_type(track) == Animation.INTERPOLATION_NEAREST

	func _is_curved(channel: _Channel, track: int) -> bool:
		if _is_stepped(track) or _clip.track_get_key_count(track) < 2:
			return false
		for key: int in _clip.track_get_key_count(track):
			if _clip.track_get_key_transition(track, key) != 1.0:
				return true
		return (
			channel.property.begins_with("rotation")
			or _clip.track_get_type(track) == Animation.TYPE_BEZIER
			or _clip.track_get_interpolation_type(track) != Animation.INTERPOLATION_LINEAR
		)


## One surface of a mesh, for the worker to cut into lines.
class _Surface:
	const VERTICES_PER_LINE: int = 8192
	const LISTS: Dictionary = {
		"positions": Mesh.ARRAY_VERTEX,
		"normals": Mesh.ARRAY_NORMAL,
		"uvs": Mesh.ARRAY_TEX_UV,
		"influences": Mesh.ARRAY_BONES,
		"weights": Mesh.ARRAY_WEIGHTS,
	}

	var _fields: Dictionary
	var _arrays: Array

	func _init(fields: Dictionary, arrays: Array) -> void:
		_fields = fields
		_arrays = arrays

	func lines() -> Array[Dictionary]:
		var result: Array[Dictionary] = []
		if not _fields.erase("skinned"):
			_arrays[Mesh.ARRAY_BONES] = null
			_arrays[Mesh.ARRAY_WEIGHTS] = null
		_fields["binds"] = _columns(_fields["binds"])
		var count: int = len(_arrays[Mesh.ARRAY_VERTEX])
		for start: int in range(0, count, VERTICES_PER_LINE):
			var part: Dictionary = {}
			for label: String in LISTS:
				var list: Variant = _arrays[LISTS[label]]
				if list != null and len(list) > 0:
					var each: int = floori(len(list) / float(count))
					part[label] = _packed(list, start * each, VERTICES_PER_LINE * each)
			result.append(part)
		var indices: Variant = _arrays[Mesh.ARRAY_INDEX]
		var indices_per_line: int = VERTICES_PER_LINE * 24
		for start: int in range(0, 0 if indices == null else len(indices), indices_per_line):
			result.append({"indices": _packed(indices, start, indices_per_line)})
		for index: int in len(result):
			result[index].merge(_fields if index == 0 else {"id": _fields["id"]})
			result[index]["more"] = index < len(result) - 1
			result[index] = {"mesh": result[index]}
		return result

	func _packed(list: Variant, start: int, count: int) -> String:
		return Marshalls.raw_to_base64(list.slice(start, start + count).to_byte_array())

	func _columns(binds: Array) -> Array:
		var flat: Array = []
		for bind: Transform3D in binds:
			for column: Vector3 in [bind.basis.x, bind.basis.y, bind.basis.z]:
				flat.append_array([column.x, column.y, column.z, 0.0])
			flat.append_array([bind.origin.x, bind.origin.y, bind.origin.z, 1.0])
		return flat


## Reads a mixer's weights. This one is for a character with no mixer.
class _Reader:
	## Called right after each time that the mixer has posed the character.
	func read(_step: float) -> void:
		pass

	## Adds the layers and the params to a frame.
	func report(_frame: _Frame, _active: bool) -> void:
		pass

	## True while a frame that was reported still waits for the length of its fade.
	func is_measuring() -> bool:
		return false


## One start of a clip on an AnimationPlayer.
class _Play:
	var name: StringName
	var clip: Animation
	var tracks: Dictionary
	var id: int
	var time: float = 0.0
	var from: float = 0.0
	var to: float
	## Without the player's speed_scale, which Godot applies to old plays too.
	var speed: float = 1.0
	var weight: float = 0.0
	## What is left of its weight by the player's settings, and how fast that falls.
	var left: float = 0.0
	var blend_time: float = 0.0
	var age: float = 0.0

	func advance(step: float) -> void:
		age += absf(step)
		left = maxf(left - absf(step) / blend_time, 0.0) if blend_time > 0.0 else 0.0
		time += step * speed
		if to <= from or clip.loop_mode == Animation.LOOP_NONE:
			time = clampf(time, from, to)
		elif clip.loop_mode == Animation.LOOP_LINEAR:
			time = from + fposmod(time - from, to - from)
		elif time < from or time > to:
			time = from + pingpong(time - from, to - from)
			speed = -speed


## Finds the weights with which some plays give the pose that a mixer has just applied.
class _WeightFit:
	const CHANNELS_PER_PAIR: int = 3
	const MAX_STEPS: int = 6
	## Where the pose cannot tell plays apart, this draws the weights to those that were expected.
	const PULL: float = 1e-9
	const DISTINCT: float = 0.003

	## False if the plays are so alike that the pose says nothing of their weights.
	var is_telling: bool = false
	var _channels: Array[_Channel] = []

	## Picks the few channels in which the plays differ most.
	func choose(plays: Array[_Play]) -> void:
		var shared: Array[_Channel] = []
		for channel: _Channel in plays[0].tracks:
			var in_all: bool = is_instance_valid(channel.node)
			for play: _Play in plays:
				in_all = in_all and channel in play.tracks
			if in_all:
				shared.append(channel)
		_channels = shared
		var offsets: Array[PackedVector3Array] = _offsets(plays)
		var chosen: Dictionary = {}
		for first: int in len(plays):
			# One play alone is told from the initial value.
			for second: int in first if len(plays) > 1 else 1:
				var gaps: Array[Vector2] = []
				for index: int in len(shared):
					var gap: Vector3 = offsets[index][first] - _other(offsets[index], second)
					gaps.append(Vector2(-gap.length(), index))
				gaps.sort()
				for gap: Vector2 in gaps.slice(0, CHANNELS_PER_PAIR):
					chosen[shared[int(gap.y)]] = true
		_channels.assign(chosen.keys())

	## Improves the weights in place, and returns the squared error that is left.
	func solve(plays: Array[_Play], weights: Array[float], sum_is_one: bool) -> float:
		var offsets: Array[PackedVector3Array] = _offsets(plays)
		var seen: Array = []
		is_telling = false
		for index: int in len(_channels):
			seen.append(_from_initial(_channels[index], _channels[index].applied()))
			for offset: Vector3 in offsets[index]:
				is_telling = is_telling or offset.distance_to(_other(offsets[index], 0)) > DISTINCT
		var error: float = 0.0
		for _attempt: int in MAX_STEPS:
			var rows: Array[PackedFloat64Array] = _constraints(weights, sum_is_one)
			error = 0.0
			for index: int in len(_channels):
				error += _add_channel(rows, offsets[index], weights, seen[index])
			if _apply(rows, weights) < NEGLIGIBLE:
				break
		return error

	func _other(offsets: PackedVector3Array, index: int) -> Vector3:
		return offsets[index] if len(offsets) > 1 else Vector3.ZERO

	# For each channel, each play's difference from the initial value. A turn is axis times angle.
	func _offsets(plays: Array[_Play]) -> Array[PackedVector3Array]:
		var offsets: Array[PackedVector3Array] = []
		for channel: _Channel in _channels:
			var each: PackedVector3Array = []
			var factor: float = channel.factor()
			for play: _Play in plays:
				var value: Variant = _Channel.sample(play.clip, play.tracks[channel], play.time)
				var offset: Variant = _from_initial(channel, value * factor)
				each.append(_turn_vector(offset) if offset is Quaternion else offset)
			offsets.append(each)
		return offsets

	func _from_initial(channel: _Channel, value: Variant) -> Variant:
		if value is Quaternion:
			return channel.initial.inverse() * value
		return (
			value - channel.initial if value is Vector3 else Vector3(value - channel.initial, 0, 0)
		)

	func _turn_vector(turn: Quaternion) -> Vector3:
		var axis: Vector3 = Vector3(turn.x, turn.y, turn.z) * (1.0 if turn.w >= 0.0 else -1.0)
		return axis.normalized() * 2.0 * atan2(axis.length(), absf(turn.w))

	# The normal equations of a Gauss-Newton step. The last number of each row is its right side.
	func _constraints(weights: Array[float], sum_is_one: bool) -> Array[PackedFloat64Array]:
		var lack: float = 1.0
		for weight: float in weights:
			lack -= weight
		var rows: Array[PackedFloat64Array] = []
		for index: int in len(weights):
			var row: PackedFloat64Array = []
			row.resize(len(weights) + 1)
			row.fill(1.0 if sum_is_one else 0.0)
			row[index] += PULL
			row[-1] *= lack
			rows.append(row)
		return rows

	func _add_channel(
		rows: Array[PackedFloat64Array],
		offsets: PackedVector3Array,
		weights: Array[float],
		seen: Variant
	) -> float:
		var slopes: PackedVector3Array = offsets.duplicate()
		var miss: Vector3
		if seen is Quaternion:
			var mixed: Quaternion = Quaternion.IDENTITY
			for index: int in len(weights):
				slopes[index] = mixed * offsets[index]
				var angle: float = offsets[index].length()
				if angle > 1e-6:
					mixed = (mixed * Quaternion(offsets[index] / angle, angle * weights[index]))
					mixed = mixed.normalized()
			miss = _turn_vector(seen * mixed.inverse())
		else:
			miss = seen
			for index: int in len(weights):
				miss -= offsets[index] * weights[index]
		for first: int in len(weights):
			for second: int in len(weights):
				rows[first][second] += _dot(slopes[first], slopes[second])
			rows[first][-1] += _dot(slopes[first], miss)
		return miss.length_squared()

	# In double precision, since plays are often nearly alike.
	func _dot(a: Vector3, b: Vector3) -> float:
		return a.x * b.x + a.y * b.y + a.z * b.z

	# Solves the rows by elimination, moves the weights, and returns the largest move.
	func _apply(rows: Array[PackedFloat64Array], weights: Array[float]) -> float:
		for pivot: int in len(rows):
			for row: int in len(rows):
				if row != pivot:
					var ratio: float = rows[row][pivot] / rows[pivot][pivot]
					for column: int in range(pivot, len(rows) + 1):
						rows[row][column] -= ratio * rows[pivot][column]
		var largest: float = 0.0
		for index: int in len(rows):
			var move: float = rows[index][-1] / rows[index][index]
			if is_finite(move):
				weights[index] = clampf(weights[index] + move, 0.0, 1.0)
				largest = maxf(largest, absf(move))
		return largest


## An AnimationPlayer tells neither its blends nor the custom_blend that play() was given. So the
## clips that it leaves are followed, and their weights are read from the pose.
class _PlayerReader:
	extends _Reader

	const MAX_PLAYS: int = 5
	const MAX_FRAMES_HELD: int = 3
	## How long a play with no weight is kept, while the pose cannot show whether it has one.
	const DOUBT_SECONDS: float = 0.5
	const FITS: float = 1e-8
	const SPEED_CHANGE: float = 0.1

	var _player: AnimationPlayer
	var _targets: _Targets
	var _assets: _Assets
	var _fit: _WeightFit = _WeightFit.new()
	var _lead: _Play = null
	var _fading: Array[_Play] = []
	# Calling play() in every frame moves the lead's weight behind the clips that fade.
	var _lead_is_last: bool = false
	var _started: StringName = &""
	var _finished: bool = false
	# After stop() or seek(), no setting would have made a fade.
	var _stopped: bool = false
	var _has_sections: bool = ClassDB.class_has_method(&"AnimationPlayer", &"has_section")
	var _count: int = 0
	var _last_tick: int = -1

	var _switch: Dictionary = {}
	var _unmeasured: Dictionary = {}
	var _measured: float = 0.0
	var _frames_held: int = 0

	func _init(rig: _Rig, assets: _Assets) -> void:
		_targets = rig.targets
		_player = _targets.mixer
		_assets = assets
		_player.animation_started.connect(_on_started)
		_player.animation_finished.connect(_on_finished)
		if _player.is_playing():
			_begin(_player.assigned_animation)
			_follow_lead(_player.current_animation_position)

	func read(step: float) -> void:
		var clip_name: StringName = _player.assigned_animation
		var finished: bool = _finished and _lead != null
		_finished = false
		if finished and clip_name != _lead.name:
			# The queue or the game has started another already, but this pose is the old one's.
			_fading.clear()
			_lead.time = _lead.to if _lead.speed * _player.speed_scale >= 0.0 else _lead.from
			_lead.weight = 1.0
			return
		if not _player.has_animation(clip_name) or not _has_position():
			return
		var time: float = _player.current_animation_position
		var is_new: bool = _lead == null or _lead.name != clip_name or _has_restarted(time)
		var by_play: bool = _started != &""
		_started = &""
		var elapsed: float = _elapsed(step, time, is_new)
		if is_new:
			_stopped = _stopped or (_lead != null and _lead.name == clip_name and not by_play)
			_begin(clip_name)
		var changed: bool = is_new or _split_at_new_speed()
		_follow_lead(time)
		var lead_share: float = _lead_share()
		for play: _Play in _fading:
			play.advance(elapsed)
		_weigh(lead_share, changed)
		if is_new:
			_check_switch()
		elif is_measuring():
			_measure(absf(elapsed))
		_stopped = false

	func report(frame: _Frame, active: bool) -> void:
		if _lead == null or not active:
			return
		var clips: Array[Dictionary] = []
		for play: _Play in _ordered():
			if play == _lead or play.weight >= NEGLIGIBLE:
				var entry: Dictionary = {"name": play.name, "id": play.id, "node": play.name}
				entry["weight"] = play.weight
				entry["time"] = play.time
				entry["speed"] = play.speed * _player.speed_scale if _player.is_playing() else 0.0
				entry["order"] = len(clips)
				clips.append(entry)
		var layer: Dictionary = {"name": "Base", "state": _lead.name, "current": _lead.id}
		layer["clips"] = clips
		if not _switch.is_empty():
			layer["switch"] = _switch
			_switch = {}
		frame.fields["layers"] = [layer]
		_frames_held += 1
		if not is_measuring():
			_unmeasured = {}
		_stopped = not _has_position()

	func is_measuring() -> bool:
		return (
			not _unmeasured.is_empty() and _frames_held <= MAX_FRAMES_HELD and _player.is_playing()
		)

	func _on_started(clip_name: StringName) -> void:
		# Where two clips start in one frame, the second may fade from the first.
		if _started != &"" and _started != clip_name and _player.has_animation(_started):
			if _lead == null or _lead.name != _started:
				_begin(_started)
		_started = clip_name

	func _on_finished(_clip_name: StringName) -> void:
		_finished = true

	# After stop(), asking for the position prints an error.
	func _has_position() -> bool:
		if _player.is_playing() or not _player.has_method(&"is_animation_active"):
			return true
		return _player.call(&"is_animation_active")

	func _has_restarted(time: float) -> bool:
		var start: float = _lead.from if _player.get_playing_speed() >= 0.0 else _lead.to
		var rewound: bool = time == start and _lead.clip.loop_mode == Animation.LOOP_NONE
		return (_started != &"" or rewound) and not is_equal_approx(time, _lead.time)

	# play() with the same clip and another speed blends from that clip at its old speed.
	func _split_at_new_speed() -> bool:
		var speed: float = absf(_lead.speed * _player.speed_scale)
		var change: float = absf(absf(_player.get_playing_speed()) - speed)
		if not _player.is_playing() or change <= SPEED_CHANGE * speed:
			return false
		_start_play(_lead.name, _configured(_lead.name, _lead.name)["duration"], _lead.id)
		return true

	# advance() and seek() pose the character too, so a frame's time is counted only once.
	func _elapsed(step: float, time: float, is_new: bool) -> float:
		var mode: int = _player.callback_mode_process
		if mode == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL:
			if is_new or _lead.speed == 0.0 or _lead.to <= _lead.from:
				return 0.0
			var half: float = (_lead.to - _lead.from) / 2.0
			return wrapf(time - _lead.time, -half, half) / _lead.speed
		var tick: int = Engine.get_process_frames()
		if mode == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS:
			tick = Engine.get_physics_frames()
		var counted: bool = tick == _last_tick
		_last_tick = tick
		return 0.0 if counted else step * _player.speed_scale

	func _begin(clip_name: StringName) -> void:
		_unmeasured = {}
		if _lead != null:
			_switch = _configured(_lead.name, clip_name)
		_count += 1
		_start_play(clip_name, _switch.get("duration", 0.0), _count)

	func _start_play(clip_name: StringName, blend_time: float, id: int) -> void:
		if _lead != null:
			_lead.left = _lead_share()
			_lead.blend_time = blend_time
			_fading.append(_lead)
		if len(_fading) >= MAX_PLAYS:
			_fading.pop_front()
		_lead = _Play.new()
		_lead.id = id
		_lead.name = clip_name
		_lead.clip = _player.get_animation(clip_name)
		_lead.to = _lead.clip.length
		_lead.tracks = _targets.tracks(_lead.clip)
		_assets.want_clip(clip_name, _lead.clip)

	func _configured(from: StringName, to: StringName) -> Dictionary:
		var switch: Dictionary = {"name": "%s -> %s" % [from, to], "setting": "blend_times"}
		for pair: Array in [[from, to], [&"*", to], [from, &"*"]]:
			switch["duration"] = _player.get_blend_time(pair[0], pair[1])
			if switch["duration"] > 0.0:
				return switch
		switch["setting"] = "playback_default_blend_time"
		switch["duration"] = _player.playback_default_blend_time
		return switch

	func _follow_lead(time: float) -> void:
		_lead.time = time
		if _has_sections:
			_lead.from = _player.call(&"get_section_start_time")
			_lead.to = _player.call(&"get_section_end_time")
		if _player.is_playing() and _player.speed_scale != 0.0:
			_lead.speed = _player.get_playing_speed() / _player.speed_scale

	func _lead_share() -> float:
		var share: float = 1.0
		for play: _Play in _fading:
			share -= play.left
		return maxf(share, 0.0)

	func _ordered() -> Array[_Play]:
		var plays: Array[_Play] = _fading.duplicate()
		plays.insert(len(plays) if _lead_is_last else 0, _lead)
		return plays

	func _weigh(lead_share: float, changed: bool) -> void:
		_lead.weight = 1.0
		if _fading.is_empty() and not _player.deterministic:
			return
		_lead.left = lead_share
		if changed or not _fit.is_telling:
			_fit.choose(_ordered())
		var best: Array = _solved()
		if best[0] > FITS:
			_lead_is_last = not _lead_is_last
			var other: Array = _solved()
			if other[0] < best[0]:
				best = other
			else:
				_lead_is_last = not _lead_is_last
		var plays: Array[_Play] = _ordered()
		for index: int in len(plays):
			plays[index].weight = best[1][index]
		for index: int in range(len(_fading) - 1, -1, -1):
			var play: _Play = _fading[index]
			if play.weight < NEGLIGIBLE and (_fit.is_telling or play.age > DOUBT_SECONDS):
				_fading.remove_at(index)
		if _fading.is_empty() and not _player.deterministic:
			_lead.weight = 1.0

	# The error, and the weights.
	func _solved() -> Array:
		var plays: Array[_Play] = _ordered()
		var weights: Array[float] = []
		for play: _Play in plays:
			weights.append(play.left)
		_normalize(weights)
		var error: float = _fit.solve(plays, weights, not _player.deterministic)
		_normalize(weights)
		return [error, weights]

	func _normalize(weights: Array[float]) -> void:
		var sum: float = 0.0
		for weight: float in weights:
			sum += weight
		if sum > 0.0 and not _player.deterministic:
			for index: int in len(weights):
				weights[index] /= sum

	# A fade's first frame shows only whether it is a cut.
	func _check_switch() -> void:
		if _switch.is_empty() or not _fit.is_telling:
			return
		if _lead.weight > 1.0 - NEGLIGIBLE:
			_correct(_switch, 0.0)
			if _stopped:
				_switch.erase("setting")
			return
		if _switch["duration"] == 0.0:
			_switch["setting"] = "custom_blend"
			_switch.erase("duration")
		_unmeasured = _switch
		_measured = 0.0
		_frames_held = 0

	# Its second frame shows its length. The third must agree, which it does not if play() is called
	# in every frame.
	func _measure(elapsed: float) -> void:
		if elapsed == 0.0 or (len(_fading) > 0 and _fading[-1].age <= elapsed):
			return
		var length: float = _blend_time(elapsed) if len(_fading) > 0 else _measured
		if length > 0.0 and _measured == 0.0 and len(_fading) == 1:
			_measured = length
			return
		if length > 0.0 and (_measured == 0.0 or absf(length - _measured) < 0.02 * length):
			_correct(_unmeasured, length)
			if len(_fading) > 0:
				_fading[-1].blend_time = length
		_unmeasured = {}

	# The lead has what the others had lost by the frame before, and then all are divided by their
	# sum. This is 0 where that cannot be solved.
	func _blend_time(elapsed: float) -> float:
		var before: float = _fading[-1].age - elapsed
		var others: float = 0.0
		for play: _Play in _fading.slice(0, -1):
			if play.blend_time <= 0.0:
				return 0.0
			others += 1.0 / play.blend_time
		if _lead.weight < NEGLIGIBLE or _fading[-1].weight < NEGLIGIBLE:
			return 0.0
		var shrink: float = 0.0 if _player.deterministic else elapsed
		var rate: float = 1.0 / (before / _lead.weight + shrink) - others
		return snappedf(1.0 / rate, 0.001) if rate > 0.0 else 0.0

	func _correct(switch: Dictionary, length: float) -> void:
		if absf(switch.get("duration", -1.0) - length) > 0.02 * length:
			switch["setting"] = "custom_blend"
			switch["duration"] = length


## What is added, or blended through a filter, and all else as the base.
class _Layer:
	var label: String
	var index: int
	## The joints that it moves, as keys. Null for all.
	var mask: Variant = null
	var additive: bool = false

	var weight: float = 0.0
	## The share that it takes from the clips that it covers.
	var takes: float = 0.0
	var clips: Array[Dictionary] = []
	var lead: _Slot = null
	var current: int = 0
	## Why the lead may have changed in this pass, and why it did since the last frame.
	var cause: Dictionary = {}
	var switch: Dictionary = {}


## A state, or an input of a Transition or a OneShot: what fades in and out as one.
class _Slot:
	var label: String
	var path: String
	var kind: String
	var by: Array[String] = []
	var has_clips: bool = false
	var holds_fades: bool = false
	var id: int = 0
	var last_pass: int = -1
	var position: float = 0.0


## A node of an AnimationTree. This one passes its first input on.
class _Part:
	var tree: AnimationTree
	## Shared by all parts: the position and delta of each clip that played in the last pass.
	var watched: Dictionary
	var node: AnimationNode
	## Where its parameters are, with a slash at the end.
	var path: String
	var label: String
	var inputs: Array[_Part] = []
	## The weight of each input that plays, in the order in which Godot applies them.
	var shares: Dictionary = {0: 1.0}
	## The input that is fading in, or has.
	var leading: int = 0
	## Set in the pass in which `leading` changes.
	var switch: Dictionary = {}
	var by: Array[String] = []

	var layer: _Layer
	var slot: _Slot
	var starts_slot: bool = false
	var starts_layer: bool = false
	## The input that keeps its whole weight, since a layer takes its share on a mask.
	var covered: int = -1

	var position_key: StringName
	var delta_key: StringName
	var length_key: StringName

	static func eased(progress: float, curve: Curve) -> float:
		return progress if curve == null else curve.sample(progress)

	func setup() -> void:
		pass

	## Whether its inputs fade by time, and not by a parameter.
	func fades() -> bool:
		return false

	## Works out `shares`.
	func update(_step: float) -> void:
		pass

	## Whether Godot has moved on a clip under this part, of those that are being watched.
	func has_moved() -> bool:
		for input: _Part in inputs:
			if input.has_moved():
				return true
		return false

	## How far the fastest of those clips went in the last pass, or -1 if there are none.
	func pace() -> float:
		var fastest: float = -1.0
		for input: _Part in inputs:
			fastest = maxf(fastest, input.pace())
		return fastest

	func watch() -> void:
		for input: _Part in inputs:
			input.watch()

	func key(parameter: String) -> StringName:
		return StringName(path + parameter)

	func drive_by(parameter: String, axes: Array[String] = [""]) -> StringName:
		for axis: String in axes:
			by.append((path + parameter + axis).trim_prefix("parameters/"))
		return key(parameter)


class _ClipPart:
	extends _Part

	var covered_by: Array[_Layer] = []
	var spared_by: Array[_Layer] = []
	var _backward_key: StringName

	func setup() -> void:
		_backward_key = key("backward")

	func has_moved() -> bool:
		return position_key in watched and watched[position_key] != _progress()

	func pace() -> float:
		if position_key not in watched:
			return -1.0
		var last: Vector2 = watched[position_key]
		# A clip that has run back to its start still has a delta.
		return 0.0 if last.x == 0.0 and last.y < 0.0 else absf(last.y)

	func watch() -> void:
		watched[position_key] = _progress()

	func _progress() -> Vector2:
		return Vector2(tree.get(position_key), tree.get(delta_key))

	## The time at which Godot sampled the clip, and its speed.
	func entry(clip: Animation, step: float) -> Dictionary:
		var source: AnimationNodeAnimation = node
		var length: float = clip.length
		var loop: int = clip.loop_mode
		var time: float = tree.get(position_key)
		var delta: float = tree.get(delta_key)
		watched[position_key] = Vector2(time, delta)
		time += source.start_offset
		var speed: float = delta / step if step > 0.0 else 0.0
		if source.use_custom_timeline:
			loop = source.loop_mode
			if source.stretch_time_scale and source.timeline_length > 0.0:
				time *= length / source.timeline_length
				speed *= length / source.timeline_length
		if loop == Animation.LOOP_LINEAR:
			time = fposmod(time, length)
		elif loop == Animation.LOOP_PINGPONG:
			time = pingpong(time, length)
			speed = -speed if tree.get(_backward_key) else speed
		else:
			time = clampf(time, 0.0, length)
		if source.play_mode == AnimationNodeAnimation.PLAY_MODE_BACKWARD:
			time = length - time
			speed = -speed
		if clip.loop_mode == Animation.LOOP_LINEAR:
			# At its very end, a loop would be taken to have wrapped.
			time = minf(time, length - EPSILON)
		if not is_finite(time + speed):
			time = 0.0
			speed = 0.0
		return {"name": source.animation, "time": time, "speed": speed}


## Blend2, Blend3, Add2, Add3 and Sub2.
class _AmountPart:
	extends _Part

	var _amount_key: StringName

	func setup() -> void:
		var verb: String = node.get_class().trim_prefix("AnimationNode").left(-1).to_lower()
		_amount_key = drive_by(verb + "_amount")

	func update(_step: float) -> void:
		var amount: float = tree.get(_amount_key)
		if node is AnimationNodeBlend2:
			shares = {0: 1.0 - amount, 1: amount}
		elif node is AnimationNodeAdd2:
			shares = {0: 1.0, 1: amount}
		elif node is AnimationNodeSub2:
			shares = {1: -amount, 0: 1.0}
		else:
			var middle: float = 1.0 if node is AnimationNodeAdd3 else 1.0 - absf(amount)
			shares = {0: maxf(-amount, 0.0), 1: middle, 2: maxf(amount, 0.0)}


class _SpacePart:
	extends _Part

	var _position_key: StringName

	func setup() -> void:
		var is_line: bool = node is AnimationNodeBlendSpace1D
		_position_key = (
			drive_by("blend_position") if is_line else drive_by("blend_position", [".x", ".y"])
		)

	func update(_step: float) -> void:
		if node is AnimationNodeBlendSpace1D and len(inputs) < 2:
			shares = {0: 1.0}
		elif node.get(&"blend_mode") != AnimationNodeBlendSpace1D.BLEND_MODE_INTERPOLATED:
			shares = {_closest(tree.get(_position_key)): 1.0}
		elif node is AnimationNodeBlendSpace1D:
			shares = _on_line(node, tree.get(_position_key))
		else:
			var unordered: Dictionary = _on_plane(node, tree.get(_position_key))
			var points: Array = unordered.keys()
			points.sort()
			shares = {}
			for point: int in points:
				shares[point] = unordered[point]

	func _closest(at: Variant) -> int:
		var closest: int = -1
		var least: float = INF
		for point: int in len(inputs):
			var gap: Variant = node.call(&"get_blend_point_position", point) - at
			var distance: float = gap.length() if gap is Vector2 else absf(gap)
			if distance < least:
				closest = point
				least = distance
		return closest

	func _on_line(space: AnimationNodeBlendSpace1D, at: float) -> Dictionary:
		var below: int = -1
		var above: int = -1
		var gap_below: float = INF
		var gap_above: float = INF
		for point: int in space.get_blend_point_count():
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
		if below < above:
			return {below: 1.0 - share, above: share}
		return {above: share, below: 1.0 - share}

	# The corners of the triangle that holds the position, or else the ends of the nearest edge.
	func _on_plane(space: AnimationNodeBlendSpace2D, at: Vector2) -> Dictionary:
		var nearest: Dictionary = {}
		var least: float = INF
		for triangle: int in space.get_triangle_count():
			var areas: Dictionary = {}
			var total: float = 0.0
			var unsigned: float = 0.0
			for corner: int in 3:
				var first: int = space.get_triangle_point(triangle, corner)
				var second: int = space.get_triangle_point(triangle, (corner + 1) % 3)
				var start: Vector2 = space.get_blend_point_position(first) - at
				var edge: Vector2 = space.get_blend_point_position(second) - at - start
				var area: float = start.cross(edge)
				areas[space.get_triangle_point(triangle, (corner + 2) % 3)] = area
				total += area
				unsigned += absf(area)
				var along: float = clampf(-start.dot(edge) / maxf(edge.dot(edge), 1e-12), 0.0, 1.0)
				var miss: float = (start + edge * along).length_squared()
				if miss < least:
					least = miss
					nearest = {first: 1.0 - along, second: along}
			if total != 0.0 and absf(total) == unsigned:
				for point: int in areas:
					areas[point] /= total
				return areas
		return nearest


## Godot counts a fade down after it has blended, so the weight comes from the pass before.
class _ShotPart:
	extends _Part

	var _keys: Array[StringName] = []
	var _was_active: bool = false
	var _was_shooting: bool = false
	var _fade_in_left: float = 0.0
	var _fade_out_left: float = 0.0

	func setup() -> void:
		for parameter: String in [
			"active", "internal_active", "fade_in_remaining", "fade_out_remaining"
		]:
			_keys.append(key(parameter))

	func fades() -> bool:
		return true

	func update(_step: float) -> void:
		var active: bool = tree.get(_keys[0])
		if not active and not _was_active:
			if len(shares) > 1:
				_end()
			elif not switch.is_empty():
				switch = {}
			return
		var shot: AnimationNodeOneShot = node
		var shooting: bool = tree.get(_keys[1])
		var fade_in_left: float = tree.get(_keys[2])
		var aborted: bool = not active and (not inputs[1].has_moved() or _cut_short(shot))
		var fired: bool = active and (not _was_active or (shooting and not _was_shooting))
		var amount: float = 1.0
		switch = {}
		if fired:
			_fade_in_left = shot.fadein_time
			leading = 1
			switch = {"name": label, "setting": "fadein_time", "duration": shot.fadein_time}
		if not fired and not _was_shooting:
			amount = 0.0
			if shot.fadeout_time > 0.0:
				amount = 1.0 - eased(1.0 - _fade_out_left / shot.fadeout_time, shot.fadeout_curve)
			_lead_back(shot.fadeout_time)
		elif _fade_in_left > EPSILON and shot.fadein_time > 0.0 and (shooting or not active):
			amount = eased(1.0 - _fade_in_left / shot.fadein_time, shot.fadein_curve)
		var adds: bool = shot.mix_mode == AnimationNodeOneShot.MIX_MODE_ADD
		shares = {0: 1.0 if adds else 1.0 - amount, 1: amount}
		if aborted:
			_end()
		_was_active = active
		_was_shooting = shooting
		_fade_in_left = fade_in_left
		_fade_out_left = tree.get(_keys[3])

	# A request to fade out, where there is no time to fade in.
	func _cut_short(shot: AnimationNodeOneShot) -> bool:
		if shot.fadeout_time > 0.0 or shot.break_loop_at_end or inputs[1].node == null:
			return false
		return tree.get(inputs[1].position_key) < tree.get(inputs[1].length_key) - EPSILON

	func _end() -> void:
		shares = {0: 1.0}
		switch = {}
		_lead_back(0.0)

	func _lead_back(duration: float) -> void:
		if leading == 1:
			leading = 0
			switch = {"name": label, "duration": duration}
			if duration == node.get(&"fadeout_time"):
				switch["setting"] = "fadeout_time"


class _TransitionPart:
	extends _Part

	var _keys: Array[StringName] = []
	var _previous: int = -1
	var _left: float = 0.0

	func setup() -> void:
		for parameter: String in ["current_index", "prev_index", "prev_xfading"]:
			_keys.append(key(parameter))
		leading = tree.get(_keys[0])

	func fades() -> bool:
		return true

	func update(_step: float) -> void:
		var transition: AnimationNodeTransition = node
		var length: float = transition.xfade_time
		var current: int = tree.get(_keys[0])
		var previous: int = tree.get(_keys[1])
		switch = {}
		if current != leading:
			_previous = previous
			_left = length
			leading = current
			switch = {"name": label, "setting": "xfade_time", "duration": length}
		shares = {current: 1.0}
		# A fade that is over is blended once more, and may then be a little past its end.
		var cancelled: bool = previous < 0 and _left > EPSILON
		if _previous >= 0 and _previous != current and length > 0.0 and not cancelled:
			var share: float = eased(_left / length, transition.xfade_curve)
			shares = {current: 1.0 - share, _previous: share}
		_previous = previous
		_left = tree.get(_keys[2])


## A machine jumps to a state before it blends, and takes a transition after. It may do both in one
## pass, so the state that it blended is found by whose clips moved.
class _MachinePart:
	extends _Part

	var index_by_state: Dictionary = {}
	var _playback_key: StringName
	var _playback: AnimationNodeStateMachinePlayback = null
	var _tells_fades: bool = false
	var _transitions: Dictionary = {}

	# As the last pass left them.
	var _state: StringName = &""
	var _from: StringName = &""
	var _faded: float = 0.0
	var _was_playing: bool = false
	var _fade_length: float = 0.0
	var _curve: Curve = null
	var _next_switch: Dictionary = {}

	# The states that it has entered in this pass, and which of them it blended. -1 is `_state`.
	var _entered: Array[StringName] = []
	var _blended: Variant = null

	func setup() -> void:
		_playback_key = key("playback")
		var machine: AnimationNodeStateMachine = node
		for index: int in machine.get_transition_count():
			var ends: Array = [machine.get_transition_from(index), machine.get_transition_to(index)]
			_transitions[ends] = machine.get_transition(index)

	func fades() -> bool:
		return true

	func update(step: float) -> void:
		if tree.get(_playback_key) != _playback:
			_listen()
		var state: StringName = _playback.get_current_node()
		var from: StringName = _playback.get_fading_from_node()
		var playing: bool = _playback.is_playing()
		if _was_playing and not playing:
			shares = {}
			return
		switch = _next_switch
		if not switch.is_empty():
			_next_switch = {}
		var faded: float = _faded + step if state == _state else 0.0
		if from != &"" and _tells_fades:
			faded = _playback.call(&"get_fading_position")
		if state != _state or len(_entered) > 0:
			_change(state, from, faded, step)
		elif from != &"":
			_blend(state, from, faded)
		elif _from != &"" or len(shares) != 1 or leading != index_by_state.get(state, -1):
			_blend(state, _from, INF)
		_state = state
		_from = from
		_faded = faded
		_was_playing = playing

	func _listen() -> void:
		_playback = tree.get(_playback_key)
		_tells_fades = _playback.has_method(&"get_fading_position")
		if _playback.has_signal(&"state_started"):
			_playback.connect(&"state_started", _on_state_started)

	# A group's states are signalled here too, by their paths.
	func _on_state_started(state: StringName) -> void:
		if state in index_by_state:
			_enter(state)

	func _enter(state: StringName) -> void:
		if _blended != -1 and _has_moved(_state if _entered.is_empty() else _entered[-1]):
			_blended = len(_entered) - 1
		_entered.append(state)
		if state in index_by_state:
			inputs[index_by_state[state]].watch()

	func _has_moved(state: StringName) -> bool:
		return state in index_by_state and inputs[index_by_state[state]].has_moved()

	func _change(state: StringName, from: StringName, faded: float, step: float) -> void:
		var signalled: bool = len(_entered) > 0 and _entered[-1] == state
		if not signalled:
			_enter(state)
		var last: int = len(_entered) - 1
		var before: StringName = _state if last == 0 else _entered[-2]
		var transition: AnimationNodeStateMachineTransition = _transitions.get([before, state])
		var may_follow: bool = transition != null and (from != &"" or _was_cut(transition))
		var old_pace: float = (
			inputs[index_by_state[_state]].pace() if _state in index_by_state else -1.0
		)
		# A transition in sync moves the next state on without blending it.
		var syncs: bool = may_follow and transition.switch_mode == transition.SWITCH_MODE_SYNC
		if _has_moved(state) and not (syncs and (_blended == -1 or old_pace == 0.0)):
			_blended = last
		if _blended == null:
			# No clip moved, as when they have ended, so what the machine allows has to decide.
			var may_be_late: bool = may_follow and [_state, _entered[0]] in _transitions
			may_be_late = may_be_late and old_pace <= 0.0 and (signalled or _state != &"Start")
			_blended = -1 if may_be_late else last
		if from != &"" and faded > 0.0:
			_blended = last

		if _blended == last:
			switch = _begin_fade(from if from != &"" else before, state, from != &"" or last > 0)
			_blend(state, from, faded)
		else:
			if _blended == -1:
				# next() takes a transition before the last fade is over.
				_blend(_state, _from, _faded + step if _faded + step < _fade_length else INF)
			else:
				_blend(_entered[_blended], &"", INF)
			_next_switch = _begin_fade(from if from != &"" else before, state, true)
		_entered.clear()
		_blended = null

	func _was_cut(transition: AnimationNodeStateMachineTransition) -> bool:
		if _tells_fades and _playback.call(&"get_fading_length") != 0.0:
			return false
		return transition.xfade_time == 0.0

	func _begin_fade(from: StringName, to: StringName, by_transition: bool) -> Dictionary:
		var described: Dictionary = {"name": "%s -> %s" % [from, to], "duration": 0.0}
		if not by_transition:
			return described
		var transition: AnimationNodeStateMachineTransition = _transitions.get([from, to])
		_curve = null if transition == null else transition.xfade_curve
		_fade_length = 0.0 if transition == null else transition.xfade_time
		if _tells_fades:
			_fade_length = _playback.call(&"get_fading_length")
		return described.merged({"setting": "xfade_time", "duration": _fade_length}, true)

	func _blend(state: StringName, from: StringName, faded: float) -> void:
		var share: float = 1.0
		if from != &"" and _fade_length > 0.0:
			share = minf(faded / _fade_length, 1.0)
		share = eased(share, _curve)
		if from == &"Start" or state == &"End":
			var machine: AnimationNodeStateMachine = node
			if (
				machine.state_machine_type == machine.STATE_MACHINE_TYPE_GROUPED
				or not machine.reset_ends
			):
				share = 1.0 if from == &"Start" else 0.0
		leading = index_by_state.get(state, -1)
		shares = {leading: share}
		if from != state and from in index_by_state:
			shares[index_by_state[from]] = 1.0 - share


## Follows an AnimationTree, by the rules of each kind of node and the state that it leaves.
class _TreeReader:
	extends _Reader

	const MAX_LAYERS: int = 32

	var _tree: AnimationTree
	var _targets: _Targets
	var _assets: _Assets
	var _tree_root: AnimationNode = null
	var _stale: bool = true

	var _top: _Part = null
	var _fading_parts: Array[_Part] = []
	var _clip_parts: Array[_ClipPart] = []
	var _layers: Array[_Layer] = []
	var _slots: Array[_Slot] = []
	var _slot_by_path: Dictionary = {}
	var _param_keys: Array[StringName] = []
	var _param_labels: Array[String] = []

	var _pass: int = 0
	var _step: float = 0.0
	var _order: int = 0
	var _last_id: int = 0
	var _to_spare: Array[Array] = []
	var _watched: Dictionary = {}

	func _init(rig: _Rig, assets: _Assets) -> void:
		_targets = rig.targets
		_tree = _targets.mixer
		_assets = assets
		_tree.property_list_changed.connect(_on_tree_changed)
		_compile()

	func read(step: float) -> void:
		if _stale or _tree.tree_root != _tree_root:
			_compile()
		_pass += 1
		_step = step
		_order = 0
		# Godot moves these on even while they have no weight.
		for part: _Part in _fading_parts:
			part.update(step)
		_watched.clear()
		for layer: _Layer in _layers:
			layer.weight = 0.0
			layer.takes = 0.0
			layer.clips = []
			layer.cause = {}
		_layers[0].weight = 1.0
		_set_lead(_layers[0], _walk(_top, 1.0))
		if len(_to_spare) > 0:
			_mark_spared()
		if not _tree.deterministic:
			_normalize(_layers[0].clips)

	func report(frame: _Frame, active: bool) -> void:
		for index: int in len(_param_keys):
			frame.params[_param_labels[index]] = _tree.get(_param_keys[index])
		if _pass == 0 or not active or len(_layers) > MAX_LAYERS:
			return
		var layers: Array[Dictionary] = []
		for layer: _Layer in _layers:
			var fields: Dictionary = {
				"name": layer.label, "weight": layer.weight, "clips": layer.clips
			}
			if layer.lead != null and len(layer.clips) > 0:
				fields["state"] = layer.lead.label
				fields["current"] = layer.current
				if not layer.switch.is_empty():
					fields["switch"] = layer.switch
					layer.switch = {}
			if layer.index > 0 and not layer.additive:
				if absf(layer.takes - layer.weight) > NEGLIGIBLE:
					fields["takes"] = layer.takes
			layers.append(fields)
		frame.fields["layers"] = layers

	func _on_tree_changed() -> void:
		_stale = true

	# Returns the slot that leads under this part.
	func _walk(part: _Part, weight: float) -> _Slot:
		if part.starts_slot:
			_enter(part)
		if part is _ClipPart:
			_add_clip(part, weight)
			return part.slot
		var fades: bool = part.fades()
		if not fades:
			part.update(_step)
			_keep_leading(part)
		var lead: _Slot = null
		var shares: Dictionary = part.shares
		for index: int in shares:
			var share: float = 1.0 if index == part.covered else shares[index]
			var plays: bool = absf(share) >= NEGLIGIBLE or (fades and index == part.leading)
			if not plays or index < 0 or index >= len(part.inputs) or not is_finite(share):
				continue
			var input: _Part = part.inputs[index]
			if input.starts_layer:
				_walk_layer(part, input, weight, share)
				continue
			var cause: Dictionary = part.layer.cause
			var found: _Slot = _walk(input, weight * share)
			if not fades and not is_same(cause, part.layer.cause):
				part.leading = index
			if found != null and (lead == null or index == part.leading):
				lead = found
		if not part.switch.is_empty() and not part.inputs[-1].starts_layer:
			part.layer.cause = part.switch
		return lead

	# A blend follows one input until it has no weight, so that a parameter makes no switch.
	func _keep_leading(part: _Part) -> void:
		if absf(part.shares.get(part.leading, 0.0)) < NEGLIGIBLE:
			for index: int in part.shares:
				if absf(part.shares[index]) > absf(part.shares.get(part.leading, 0.0)):
					part.leading = index

	func _walk_layer(part: _Part, input: _Part, weight: float, share: float) -> void:
		var layer: _Layer = input.layer
		layer.weight = part.layer.weight * weight * share
		layer.takes = share
		var lead: _Slot = _walk(input, 1.0)
		if not part.switch.is_empty() and part.leading == 1:
			layer.cause = part.switch
		_set_lead(layer, lead)

	func _set_lead(layer: _Layer, lead: _Slot) -> void:
		layer.lead = lead
		if lead != null and lead.id != layer.current:
			layer.switch = layer.cause if layer.current != 0 else {}
			layer.current = lead.id

	func _enter(part: _Part) -> void:
		var slot: _Slot = part.slot
		var is_new: bool = slot.last_pass != _pass - 1
		if not slot.holds_fades and part.node != null:
			var position: float = _tree.get(part.position_key)
			if position == 0.0 and slot.position > 0.0 and not is_new:
				var delta: float = _tree.get(part.delta_key)
				var overrun: float = slot.position + delta - _tree.get(part.length_key)
				is_new = delta == 0.0 or (delta > 0.0 and absf(overrun) > EPSILON)
				if is_new:
					part.layer.cause = {"name": slot.label, "duration": 0.0}
			slot.position = position
		if is_new:
			_last_id += 1
			slot.id = _last_id
		slot.last_pass = _pass

	func _add_clip(part: _ClipPart, weight: float) -> void:
		var clip_name: StringName = (part.node as AnimationNodeAnimation).animation
		if not _tree.has_animation(clip_name):
			return
		var clip: Animation = _tree.get_animation(clip_name)
		_assets.want_clip(clip_name, clip)
		var entry: Dictionary = part.entry(clip, _step)
		entry["weight"] = weight
		entry["node"] = part.slot.label
		entry["id"] = part.slot.id
		entry["order"] = _order
		_order += 1
		part.layer.clips.append(entry)
		if len(part.spared_by) > 0:
			_to_spare.append([entry, part.spared_by])

	func _mark_spared() -> void:
		for pair: Array in _to_spare:
			for layer: _Layer in pair[1]:
				if layer.takes != 0.0:
					pair[0].get_or_add("spared_by", []).append(layer.index)
		_to_spare.clear()

	# With layers, the sum differs from joint to joint, and the header's `normalize` says so.
	func _normalize(clips: Array[Dictionary]) -> void:
		var sum: float = 0.0
		for entry: Dictionary in clips:
			sum += entry["weight"]
		if len(_layers) == 1 and absf(sum) > EPSILON:
			for entry: Dictionary in clips:
				entry["weight"] /= sum

	func _compile() -> void:
		_tree_root = _tree.tree_root
		_fading_parts.clear()
		_clip_parts.clear()
		_layers.clear()
		_slots.clear()
		_list_params()
		_top = _build(_tree_root, "parameters/", "Root")
		var base: _Layer = _Layer.new()
		base.label = "Base"
		_layers.append(base)
		_assign(_top, base, null, [])
		for part: _ClipPart in _clip_parts:
			for layer: _Layer in _layers.slice(part.layer.index + 1):
				if not layer.additive and layer not in part.covered_by:
					part.spared_by.append(layer)
		for part: _Part in _fading_parts:
			part.update(0.0)
		_assets.want_tree(_describe())
		_stale = false

	func _list_params() -> void:
		_param_keys.clear()
		_param_labels.clear()
		for property: Dictionary in _tree.get_property_list():
			var path: String = property["name"]
			var shown: bool = (property["usage"] & PROPERTY_USAGE_EDITOR) != 0
			if path.begins_with("parameters/") and shown:
				if property["type"] in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_VECTOR2]:
					_param_keys.append(StringName(path))
					_param_labels.append(path.trim_prefix("parameters/"))

	func _build(node: AnimationNode, path: String, label: String) -> _Part:
		var part: _Part = _new_part(node, path, label)
		if part is _MachinePart:
			for property: Dictionary in node.get_property_list():
				var words: PackedStringArray = str(property["name"]).split("/")
				if len(words) == 3 and words[0] == "states" and words[2] == "node":
					var state: StringName = StringName(words[1])
					part.index_by_state[state] = len(part.inputs)
					part.inputs.append(
						_build(node.call(&"get_node", state), path + state + "/", state)
					)
		elif part is _SpacePart:
			for point: int in node.call(&"get_blend_point_count"):
				# Newer versions of Godot let the points be named.
				var point_name: String = str(point)
				if node.has_method(&"get_blend_point_name"):
					point_name = node.call(&"get_blend_point_name", point)
				var child: AnimationNode = node.call(&"get_blend_point_node", point)
				part.inputs.append(_build(child, path + point_name + "/", label + "/" + point_name))
		elif node is AnimationNodeBlendTree:
			if not node.changed.is_connected(_on_tree_changed):
				node.changed.connect(_on_tree_changed)
			# No method lists the wires, but the saved property does: a node, its input, the source.
			var wires: Array = node.get(&"node_connections")
			var sources: Dictionary = {}
			for at: int in range(0, len(wires), 3):
				sources[[str(wires[at]), wires[at + 1]]] = str(wires[at + 2])
			part.inputs.append(_build_wired(node, path, sources.get(["output", 0], ""), sources))
		return part

	func _build_wired(
		graph: AnimationNodeBlendTree, graph_path: String, label: String, sources: Dictionary
	) -> _Part:
		var node: AnimationNode = graph.get_node(label) if graph.has_node(label) else null
		var part: _Part = _build(node, graph_path + label + "/", label)
		for index: int in 0 if node == null else node.get_input_count():
			var source: String = sources.get([label, index], "")
			part.inputs.append(_build_wired(graph, graph_path, source, sources))
		return part

	func _new_part(node: AnimationNode, path: String, label: String) -> _Part:
		var part: _Part
		match "" if node == null else node.get_class().trim_prefix("AnimationNode"):
			"Animation":
				part = _ClipPart.new()
				_clip_parts.append(part)
			"Blend2", "Blend3", "Add2", "Add3", "Sub2":
				part = _AmountPart.new()
			"BlendSpace1D", "BlendSpace2D":
				part = _SpacePart.new()
			"OneShot":
				part = _ShotPart.new()
			"Transition":
				part = _TransitionPart.new()
			"StateMachine":
				part = _MachinePart.new()
			_:
				part = _Part.new()
		part.tree = _tree
		part.watched = _watched
		part.node = node
		part.path = path
		part.label = label
		part.position_key = part.key("current_position")
		part.delta_key = part.key("current_delta")
		part.length_key = part.key("current_length")
		part.setup()
		if part.fades():
			_fading_parts.append(part)
		return part

	# Gives each part its layer and slot. `above` holds the layers that take weight from it.
	func _assign(part: _Part, layer: _Layer, slot: _Slot, above: Array[_Layer]) -> void:
		part.layer = layer
		part.starts_slot = slot == null
		part.slot = _new_slot(part) if slot == null else slot
		if part is _ClipPart:
			part.covered_by = above
			part.slot.has_clips = true
		var overlays: Dictionary = _overlays(part)
		var splits: bool = part.fades() and overlays.is_empty()
		part.slot.holds_fades = part.slot.holds_fades or splits
		if overlays.is_empty():
			part.slot.by.append_array(part.by)
		var covering: Array[_Layer] = above.duplicate()
		for overlay: _Layer in overlays.values():
			if not overlay.additive:
				covering.append(overlay)
				part.covered = 0
		for index: int in len(part.inputs):
			if index not in overlays:
				_assign(part.inputs[index], layer, null if splits else part.slot, covering)
		for index: int in overlays:
			var overlay: _Layer = overlays[index]
			overlay.index = len(_layers)
			_layers.append(overlay)
			if len(_layers) == MAX_LAYERS + 1:
				push_warning("fadescope: the tree has more than 32 layers, and only poses are sent")
			part.inputs[index].starts_layer = true
			_assign(part.inputs[index], overlay, null, above)

	# A new layer for each input that is added, or blended through a filter.
	func _overlays(part: _Part) -> Dictionary:
		var node: AnimationNode = part.node
		var adds: bool = node is AnimationNodeAdd2 or node is AnimationNodeAdd3
		adds = adds or node is AnimationNodeSub2
		if node is AnimationNodeOneShot:
			adds = node.mix_mode == AnimationNodeOneShot.MIX_MODE_ADD
		var filtered: bool = node != null and node.filter_enabled
		if not adds and not (filtered and (node is AnimationNodeBlend2 or part is _ShotPart)):
			return {}
		var indices: Array = [0, 2] if node is AnimationNodeAdd3 else [1]
		var mask: Variant = _mask(node, part.layer.mask) if filtered else part.layer.mask
		if node is AnimationNodeAdd2 and _adds_the_body(part, mask):
			indices = [0]
			mask = part.layer.mask
		var overlays: Dictionary = {}
		for index: int in indices:
			var overlay: _Layer = _Layer.new()
			overlay.label = part.label if indices == [1] else part.inputs[index].label
			overlay.additive = adds
			overlay.mask = mask
			overlays[index] = overlay
		return overlays

	# Some games add the whole body to a clip that moves little, such as a blink.
	func _adds_the_body(part: _Part, mask: Variant) -> bool:
		var added: Dictionary = _moved_joints(part.inputs[1])
		if mask != null and not mask.has_all(added.keys()):
			return false
		return len(added) > 2 * len(_moved_joints(part.inputs[0]))

	func _moved_joints(part: _Part) -> Dictionary:
		var joints: Dictionary = {}
		if part is _ClipPart and _tree.has_animation(part.node.get(&"animation")):
			for channel: _Channel in _targets.tracks(
				_tree.get_animation(part.node.get(&"animation"))
			):
				if channel.joint >= 0:
					joints[channel.joint] = true
		for input: _Part in part.inputs:
			joints.merge(_moved_joints(input))
		return joints

	func _mask(node: AnimationNode, within: Variant) -> Dictionary:
		var mask: Dictionary = {}
		for path: Variant in node.get(&"filters"):
			for joint: int in _targets.joints_at(NodePath(path)):
				if within == null or joint in within:
					mask[joint] = true
		return mask

	# A slot is named after its state, or after the first node in it that is more than a wire.
	func _new_slot(part: _Part) -> _Slot:
		var shown: _Part = part
		while len(shown.inputs) == 1 and not shown is _SpacePart and not shown.fades():
			shown = shown.inputs[0]
		var named: _Part = part if part.node is AnimationRootNode and part != _top else shown
		# An edit to the tree must not make what plays seem to start again.
		var slot: _Slot = _slot_by_path.get_or_add(part.path, _Slot.new())
		slot.by = []
		slot.has_clips = false
		slot.holds_fades = false
		slot.label = named.label
		slot.path = named.path.trim_prefix("parameters/").trim_suffix("/")
		slot.kind = (
			"" if shown.node == null else shown.node.get_class().trim_prefix("AnimationNode")
		)
		_slots.append(slot)
		return slot

	func _describe() -> Dictionary:
		var slots: Array[_Slot] = _slots.filter(func(slot: _Slot) -> bool: return slot.has_clips)
		var uses: Dictionary = {}
		for slot: _Slot in slots:
			uses[slot.label] = uses.get(slot.label, 0) + 1
		var nodes: Array[Dictionary] = []
		for slot: _Slot in slots:
			if uses[slot.label] > 1 and slot.path != "":
				slot.label = slot.path
			nodes.append({"name": slot.label, "kind": slot.kind, "by": slot.by})
		var layers: Array[Dictionary] = []
		for layer: _Layer in _layers:
			layers.append({"additive": layer.additive})
			if layer.mask != null:
				var joints: Array = layer.mask.keys()
				joints.sort()
				layers[-1]["mask"] = joints
		return {"layers": layers, "nodes": nodes} if len(layers) <= MAX_LAYERS else {}


## Turns frames, clips and meshes into lines. Only the worker uses it.
class _Encoder:
	const PRECISION: float = 0.000001

	var _names: Array = []
	# The last rotation of each joint and of the root, for while it is scaled to nothing.
	var _turns: Array[Quaternion] = []
	var _param_labels: Dictionary = {}
	# JSON.stringify leaves most control characters in, and writes a vertical tab as \v.
	var _controls: RegEx = RegEx.create_from_string(r"\\\\(*SKIP)(*FAIL)|\\v|[\x01-\x1f]")

	func encode(item: Variant) -> PackedByteArray:
		var lines: Array = [item]
		if item is _Frame:
			lines = [_frame(item)]
		elif item is Object:
			lines = item.lines()
		elif "joints" in item:
			_names = item["joints"].map(func(joint: Dictionary) -> String: return joint["name"])
			_turns.resize(len(_names) + 1)
			_param_labels.clear()
		var text: String = ""
		for line: Dictionary in lines:
			text += _controls.sub(JSON.stringify(line, "", false), " ", true) + "\n"
		return text.to_utf8_buffer()

	func _frame(frame: _Frame) -> Dictionary:
		var fields: Dictionary = frame.fields
		var pose: Array[float] = []
		var worlds: Array[Transform3D] = []
		for bone: Transform3D in frame.bones:
			worlds.append(frame.world_from_skeleton * bone)
		worlds.append_array(frame.nodes)
		worlds.append(frame.placement)
		for index: int in len(worlds):
			if not worlds[index].is_finite():
				fields["nan"] = _names[index] if index < len(_names) else "root"
				break
			_append(pose, worlds[index], index)
		if "nan" not in fields:
			fields["root"] = pose.slice(-7)
			fields["pose"] = pose.slice(0, -7)
		fields["params"] = _params(frame.params)
		return fields

	func _append(pose: Array[float], world: Transform3D, index: int) -> void:
		if _Rig.has_rotation(world):
			_turns[index] = world.basis.get_rotation_quaternion()
		var at: Vector3 = world.origin
		var turn: Quaternion = _turns[index]
		for number: float in [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]:
			pose.append(snappedf(number, PRECISION))

	func _params(values: Dictionary) -> Dictionary:
		var params: Dictionary = {}
		for label: String in values:
			var value: Variant = values[label]
			if value is Vector2:
				_add_param(params, label + ".x", value.x)
				_add_param(params, label + ".y", value.y)
			elif value is float or value is int or value is bool:
				_add_param(params, label, value)
		return params

	func _add_param(params: Dictionary, label: String, value: Variant) -> void:
		if is_finite(float(value)) and (label in _param_labels or len(_param_labels) < MAX_PARAMS):
			_param_labels[label] = true
			params[label] = value


## The file or the socket. The main thread queues items, and a task of the worker pool writes them.
class _Outlet:
	## NEW: a viewer has connected, and waits for a header.
	enum Link { UP, DOWN, NEW }

	const MAX_QUEUED_FRAMES: int = 1024
	const MAX_UNSENT_BYTES: int = 1 << 20
	## Waking the worker costs as much as reading a frame, so it is given a few at a time.
	const BATCH_MSEC: int = 45
	const BATCH_FRAMES: int = 32
	## Each frame may be followed by a piece of a clip or a mesh.
	const HELD_ITEMS: int = 2 * _PlayerReader.MAX_FRAMES_HELD
	const RETRY_MSEC: int = 500
	const FAREWELL_MSEC: int = 500

	## UP from the start, so that the first frames wait for the first attempt to connect.
	var link: Link = Link.UP
	var _queue: Array = []
	var _queued_frames: int = 0
	var _stalled: bool = false
	var _task: int = -1
	var _send_at: int = 0
	var _retry_at: int = 0
	var _host: String
	var _port: int

	# While a task runs, these are its alone.
	var _encoder: _Encoder = _Encoder.new()
	var _file: FileAccess = null
	var _peer: StreamPeerTCP = null
	var _unsent: PackedByteArray = []

	## Returns why it cannot, or nothing.
	func open(path: String, host: String, port: int) -> String:
		if path != "":
			return _open_file(path)
		if not host.is_valid_ip_address() or port < 1 or port > 65535:
			return "the host must be an IP address, and the port from 1 to 65535"
		_host = host
		_port = port
		_connect()
		return ""

	func begin(header: Dictionary) -> void:
		link = Link.UP
		_queue = [header]

	func push(item: Variant) -> void:
		_queue.append(item)

	func push_frame(frame: _Frame) -> void:
		_queue.append(frame)
		_queued_frames += 1

	func is_due() -> bool:
		return _queued_frames >= BATCH_FRAMES or Time.get_ticks_msec() >= _send_at

	func is_full() -> bool:
		return _queued_frames >= MAX_QUEUED_FRAMES

	func has_room_for_assets() -> bool:
		return not _stalled

	## Takes in what the last task did, and looks after the connection.
	func poll() -> void:
		# A game with no screen to wait for can outrun the writer. A file must still get every frame.
		var must_wait: bool = _file != null and _queued_frames >= MAX_QUEUED_FRAMES - 1
		if _task >= 0 and not must_wait and not WorkerThreadPool.is_task_completed(_task):
			return
		_finish_task()
		_stalled = len(_unsent) > MAX_UNSENT_BYTES
		if _file != null:
			return
		if _peer == null:
			if Time.get_ticks_msec() >= _retry_at:
				_connect()
			return
		if link == Link.DOWN:
			_peer.poll()
		var status: int = _peer.get_status()
		if status == StreamPeerTCP.STATUS_CONNECTED and link == Link.DOWN:
			link = Link.NEW
		elif status == StreamPeerTCP.STATUS_ERROR or status == StreamPeerTCP.STATUS_NONE:
			_hang_up()

	## With `hold_last`, the newest frames stay behind, since they may still be changed.
	func send(hold_last: bool) -> void:
		if _task >= 0:
			return
		_send_at = Time.get_ticks_msec() + BATCH_MSEC
		if link == Link.UP:
			var items: Array = [] if _stalled else _take_queue()
			if hold_last and not _stalled:
				_queue = items.slice(-HELD_ITEMS) if len(items) > HELD_ITEMS else items.duplicate()
				items.resize(len(items) - len(_queue))
			_task = WorkerThreadPool.add_task(_write.bind(items), true)

	## Waits until all is written. A viewer is given a moment, and then the connection is ended.
	func flush() -> void:
		_finish_task()
		if link == Link.UP:
			_write(_take_queue())
		var deadline: int = Time.get_ticks_msec() + FAREWELL_MSEC
		while len(_unsent) > 0 and Time.get_ticks_msec() < deadline:
			if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
				break
			OS.delay_msec(1)
			_write([])
		if _file == null:
			_hang_up()

	func _open_file(path: String) -> String:
		if FileAccess.file_exists(path):
			var number: int = 1
			while FileAccess.file_exists(_numbered(path, number)):
				number += 1
			var error: Error = DirAccess.rename_absolute(path, _numbered(path, number))
			if error != OK:
				return "%s could not be moved aside: %s" % [path, error_string(error)]
		_file = FileAccess.open(path, FileAccess.WRITE)
		return path + ": " + error_string(FileAccess.get_open_error()) if _file == null else ""

	func _numbered(path: String, number: int) -> String:
		return "%s.%d%s" % [path.get_basename(), number, path.trim_prefix(path.get_basename())]

	func _connect() -> void:
		_peer = StreamPeerTCP.new()
		_peer.connect_to_host(_host, _port)

	func _hang_up() -> void:
		if _peer != null:
			_peer.disconnect_from_host()
		_peer = null
		link = Link.DOWN
		_take_queue()
		_unsent = []
		_stalled = false
		_retry_at = Time.get_ticks_msec() + RETRY_MSEC

	func _take_queue() -> Array:
		var items: Array = _queue
		_queue = []
		_queued_frames = 0
		return items

	func _finish_task() -> void:
		if _task >= 0:
			WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1

	func _write(items: Array) -> void:
		for item: Variant in items:
			_unsent.append_array(_encoder.encode(item))
		if _file != null:
			_file.store_buffer(_unsent)
			_file.flush()
			_unsent = []
			return
		_peer.poll()
		if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED and len(_unsent) > 0:
			var result: Array = _peer.put_partial_data(_unsent)
			if result[0] != OK:
				_peer.disconnect_from_host()
			elif result[1] > 0:
				_unsent = _unsent.slice(result[1])
