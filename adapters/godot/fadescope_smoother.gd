# gdlint: disable=max-file-lines
class_name FadescopeSmoother
extends SkeletonModifier3D
## Hides a character's pops and keeps its planted feet still. Add it as a child of the Skeleton3D,
## above any other modifier. Under any other node, it smooths the Node3Ds below that node.
##
## It is a port of fadescope's src/runtime, whose comments explain the rules and the numbers.
## For Godot 4.6 and later. MIT or Apache-2.0.

const DEFAULT_DURATION: float = 0.25
## A mixer may leave the rest pose for so many frames, and gliding out of that would show it longer.
const FIRST_FRAMES: int = 2
## The properties of a track that moves a node. A 3D track names none.
const MOVES: Array[String] = [
	"", "position", "rotation", "rotation_degrees", "quaternion", "scale", "basis", "transform"
]

## The file that `fadescope cure --runtime cures.json` writes. With none, it hides pops alone.
@export var cures: JSON = null
## Empty: the nearest active AnimationTree above the character, or else the nearest AnimationPlayer.
@export var mixer: AnimationMixer = null

var _smoother: _Smoother = null
var _mix: _Mix = null
var _body: CharacterBody3D = null
var _frame: _Frame = _Frame.new()
var _frames_to_wait: int = FIRST_FRAMES


func _ready() -> void:
	# Animated nodes are smoothed after their mixer, wherever that is in the scene.
	process_priority = 1 << 20
	process_physics_priority = process_priority


func _exit_tree() -> void:
	_stop()
	_frames_to_wait = FIRST_FRAMES


func _process(delta: float) -> void:
	if not active:
		_stop()
	elif get_skeleton() == null and not _steps_with_physics():
		_process_modification_with_delta(delta)


func _physics_process(delta: float) -> void:
	if active and get_skeleton() == null and _steps_with_physics():
		_process_modification_with_delta(delta)


func _process_modification_with_delta(delta: float) -> void:
	if _frames_to_wait > 0:
		_frames_to_wait -= int(delta > 0.0)
		return
	if _smoother == null or not _smoother.pose.is_intact():
		_start()
	if not is_instance_valid(mixer):
		return
	if _mix == null or _mix.mixer != mixer:
		_follow_mixer()
	_frame.seconds = delta
	_frame.plays = _mix.plays
	_frame.is_early = _mix.is_early
	_mix.is_early = _mix.is_early and delta == 0.0
	if _smoother.lock != null:
		_frame.base = _smoother.pose.base(_smoother.lock.joints[0], not _steps_with_physics())
		if is_instance_valid(_body):
			_frame.ground_velocity = _body.get_platform_velocity()
			_frame.is_grounded = _body.is_on_floor()
	_smoother.update(_frame)


func _start() -> void:
	_stop()
	var above: Array[Node] = [get_parent()]
	while above[-1].get_parent() != null and not above[-1] is PhysicsBody3D:
		above.append(above[-1].get_parent())
	_body = above[-1] as CharacterBody3D
	if not is_instance_valid(mixer):
		mixer = _find_mixer(above)
	if mixer == null:
		push_warning("fadescope: the smoother found no mixer; set its `mixer`")
	var settings: Dictionary = {"duration": DEFAULT_DURATION}
	if cures != null and cures.data is Dictionary and cures.data.get("fadescope_cures") == 1:
		settings = cures.data
	elif cures != null:
		push_warning(
			"fadescope: the smoother cannot read %s, and hides pops alone" % cures.resource_path
		)
	var skeleton: Skeleton3D = get_skeleton()
	if skeleton != null:
		_smoother = _Smoother.new(settings, _Bones.new(skeleton, _carriers(above)))
	else:
		var nodes: Array[Node] = get_parent().find_children("*", "Node3D", true, false)
		_smoother = _Smoother.new(settings, _Nodes.new(nodes))


## The skeleton and its ancestors, as far up as any clip moves one.
func _carriers(above: Array[Node]) -> Array[Node]:
	var count: int = 0
	var top: Node = mixer.get_node_or_null(mixer.root_node) if mixer != null else null
	for clip_name: String in mixer.get_animation_list() if top != null else PackedStringArray():
		var clip: Animation = mixer.get_animation(clip_name)
		for track: int in clip.get_track_count():
			var path: NodePath = clip.track_get_path(track)
			var property: String = path.get_subname(0) if path.get_subname_count() > 0 else &""
			if property in MOVES and clip.track_get_type(track) != Animation.TYPE_METHOD:
				var moved: Node = top.get_node_or_null(path)
				if path != mixer.root_motion_track and moved is not PhysicsBody3D:
					count = maxi(count, above.find(moved) + 1)
	return above.slice(0, count).filter(func(node: Node) -> bool: return node is Node3D)


func _stop() -> void:
	if _smoother != null:
		_smoother.pose.restore()
	_smoother = null
	_mix = null


func _find_mixer(above: Array[Node]) -> AnimationMixer:
	for type: String in ["AnimationTree", "AnimationPlayer"]:
		for scope: Node in above:
			for found: AnimationMixer in scope.find_children("*", type, true, false):
				if found.active and _animates_parent(found):
					return found
	return null


func _animates_parent(candidate: AnimationMixer) -> bool:
	var top: Node = candidate.get_node_or_null(candidate.root_node)
	if top == null or not (top.is_ancestor_of(self) or get_parent().is_ancestor_of(top)):
		return false
	var clip_names: PackedStringArray = candidate.get_animation_list()
	for clip_name: String in clip_names:
		var clip: Animation = candidate.get_animation(clip_name)
		for track: int in clip.get_track_count():
			var moved: Node = top.get_node_or_null(clip.track_get_path(track))
			if moved == get_parent() or (get_skeleton() == null and moved is Node3D):
				return true
	return clip_names.is_empty()


# A pose that is sampled at another rate than it changes at would seem to jump on every frame.
func _follow_mixer() -> void:
	_mix = _Mix.new(mixer)
	if get_skeleton() != null and _steps_with_physics():
		get_skeleton().modifier_callback_mode_process = (
			Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS
		)
	elif (
		get_skeleton() != null
		and mixer.callback_mode_process == mixer.ANIMATION_CALLBACK_MODE_PROCESS_IDLE
	):
		get_skeleton().modifier_callback_mode_process = (
			Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_IDLE
		)


func _steps_with_physics() -> bool:
	if not is_instance_valid(mixer):
		return false
	return mixer.callback_mode_process == AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS


# The classes below start with an underscore, so that none is named like one of the game's.


## What the game did in one frame, apart from the pose.
class _Frame:
	var seconds: float
	## By an id: the time, the length of a lap that has no seam, and the weight.
	var plays: Dictionary[int, Vector3] = {}
	## Whether a cut among them may show only in the next pose.
	var is_early: bool = false
	## The parent of the legs' topmost joint, in the world.
	var base: Transform3D
	var ground_velocity: Vector3
	## Null where the game does not say.
	var is_grounded: Variant = null


## What a mixer plays, read each time that it has posed the character.
class _Mix:
	## A loop whose ends differ by more than this in any track has a seam.
	const SEAM: float = 0.005

	var mixer: AnimationMixer
	var plays: Dictionary[int, Vector3] = {}
	var is_early: bool = false
	var _top: _Part = null
	var _is_seamless: Dictionary[Animation, bool] = {}
	var _finishes: int = 0

	func _init(source: AnimationMixer) -> void:
		mixer = source
		mixer.mixer_applied.connect(read)
		mixer.property_list_changed.connect(_on_edited)
		mixer.animation_finished.connect(_on_finished)
		read()
		is_early = false

	func is_seamless(clip: Animation) -> bool:
		if clip not in _is_seamless:
			var gap: float = 0.0
			for track: int in clip.get_track_count():
				if clip.track_get_path(track) != mixer.root_motion_track:
					gap = maxf(gap, _gap_at_wrap(clip, track))
			_is_seamless[clip] = gap <= SEAM
		return _is_seamless[clip]

	func _gap_at_wrap(clip: Animation, track: int) -> float:
		var type: int = clip.track_get_type(track) if clip.track_get_key_count(track) > 1 else -1
		var end: float = clip.length - 0.0001
		if type == Animation.TYPE_ROTATION_3D:
			var first: Quaternion = clip.rotation_track_interpolate(track, 0.0)
			return first.angle_to(clip.rotation_track_interpolate(track, end)) / 2.0
		if type == Animation.TYPE_POSITION_3D:
			var first: Vector3 = clip.position_track_interpolate(track, 0.0)
			return first.distance_to(clip.position_track_interpolate(track, end))
		return 0.0

	func _on_edited() -> void:
		_top = null

	# A player drops its fades when a clip ends, and has started the next before it shows it.
	func _on_finished(_clip_name: StringName) -> void:
		if mixer is AnimationPlayer:
			_finishes += 1
			is_early = true

	func read() -> void:
		plays.clear()
		var tree: AnimationTree = mixer as AnimationTree
		var player: AnimationPlayer = mixer as AnimationPlayer
		if tree != null:
			if _top == null or _top.node != tree.tree_root:
				_top = _Part.new(tree, tree.tree_root, "parameters/")
			_top.list(self, 1.0)
		elif player != null and player.is_animation_active():
			# It tells no weights. So each switch is a cut, and one that is faded shows no jump.
			var clip: Animation = player.get_animation(player.assigned_animation)
			var loops: bool = clip.loop_mode == Animation.LOOP_LINEAR and is_seamless(clip)
			var play := Vector3(player.current_animation_position, clip.length * float(loops), 1.0)
			plays[hash(player.assigned_animation) + _finishes] = play


## A node of an AnimationTree. Its weights need only move as Godot's do, so curves are left out.
class _Part:
	## The parameters that each kind is read from.
	const PARAMETERS: Dictionary[String, Array] = {
		"Animation": ["current_position", "current_length"],
		"Blend2": ["blend_amount"],
		"Blend3": ["blend_amount"],
		"Add2": ["add_amount"],
		"Add3": ["add_amount"],
		"Sub2": ["sub_amount"],
		"BlendSpace1D": ["blend_position"],
		"BlendSpace2D": ["blend_position"],
		"OneShot": ["active", "internal_active", "fade_in_remaining", "fade_out_remaining"],
		"Transition": ["current_index", "prev_index", "prev_xfading"],
		"StateMachine": ["playback"],
	}

	var node: AnimationNode
	var _tree: AnimationTree
	var _path: String
	var _id: int
	var _keys: Array[StringName] = []
	## By an index or a state's name. Each is made when it first plays.
	var _inputs: Dictionary = {}
	## In a blend tree: that tree, its parameters' path and this node's name there.
	var _within: Array = []
	var _method: StringName = &"_list_first"
	var _shares: Dictionary[int, float] = {}
	## The blend position or the state, as it was last read.
	var _state: Variant = null

	func _init(tree: AnimationTree, source: AnimationNode, path: String) -> void:
		_tree = tree
		node = source
		_path = path
		_id = hash(path)
		var kind: String = "" if node == null else node.get_class().trim_prefix("AnimationNode")
		for parameter: String in PARAMETERS.get(kind, []):
			_keys.append(StringName(path + parameter))
		if kind in PARAMETERS:
			var is_amount: bool = _keys[0].ends_with("_amount")
			_method = "_list_" + ("amount" if is_amount else kind.rstrip("12D").to_snake_case())

	func list(mix: _Mix, weight: float) -> void:
		call(_method, mix, weight)

	func _pass(mix: _Mix, input: Variant, weight: float) -> void:
		if weight != 0.0 and is_finite(weight):
			if input not in _inputs:
				_inputs[input] = _make_input(input)
			var part: _Part = _inputs[input]
			part.call(part._method, mix, weight)

	func _make_input(input: Variant) -> _Part:
		var path: String = "%s%s/" % [_path, input]
		if node is AnimationNodeStateMachine:
			return _Part.new(_tree, node.get_node(input) if node.has_node(input) else null, path)
		if node is AnimationNodeBlendSpace1D or node is AnimationNodeBlendSpace2D:
			if node.has_method(&"get_blend_point_name"):
				path = "%s%s/" % [_path, node.call(&"get_blend_point_name", input)]
			return _Part.new(_tree, node.call(&"get_blend_point_node", input), path)
		var within: Array = [node, _path, "output"] if node is AnimationNodeBlendTree else _within
		# No method lists the wires, but the saved property does: a node, its input, the source.
		var wires: Array = [] if within.is_empty() else within[0].get(&"node_connections")
		for at: int in range(0, len(wires), 3):
			if wires[at] == within[2] and wires[at + 1] == input:
				var label: String = wires[at + 2]
				var part := _Part.new(_tree, within[0].get_node(label), within[1] + label + "/")
				part._within = [within[0], within[1], label]
				return part
		return _Part.new(_tree, null, path)

	func _list_first(mix: _Mix, weight: float) -> void:
		if node != null:
			_pass(mix, 0, weight)

	func _list_animation(mix: _Mix, weight: float) -> void:
		var source: AnimationNodeAnimation = node
		if _tree.has_animation(source.animation):
			var clip: Animation = _tree.get_animation(source.animation)
			var length: float = _tree.get(_keys[1])
			var loop: int = source.loop_mode if source.use_custom_timeline else clip.loop_mode
			var is_whole: bool = source.stretch_time_scale or is_equal_approx(length, clip.length)
			var loops: bool = loop == Animation.LOOP_LINEAR and is_whole and mix.is_seamless(clip)
			var time: float = _tree.get(_keys[0]) + source.start_offset
			mix.plays[_id + clip.get_instance_id()] = Vector3(time, length * float(loops), weight)

	func _list_amount(mix: _Mix, weight: float) -> void:
		var amount: float = _tree.get(_keys[0])
		var blends: bool = node is AnimationNodeBlend2 or node is AnimationNodeBlend3
		var kept: float = 1.0 - absf(amount) if blends and not node.filter_enabled else 1.0
		var base: int = node.get_input_count() - 2
		_pass(mix, base, weight * kept)
		_pass(mix, 0 if base == 1 and amount < 0.0 else base + 1, weight * absf(amount))

	func _list_blend_space(mix: _Mix, weight: float) -> void:
		var at: Variant = _tree.get(_keys[0])
		if not is_same(at, _state):
			_state = at
			_share_out(at if at is Vector2 else Vector2(at, 0.0))
		for point: int in _shares:
			_pass(mix, point, weight * _shares[point])

	# Each point's share falls to 0 toward every other point. On a line that is exact.
	func _share_out(at: Vector2) -> void:
		var places: PackedVector2Array = []
		for point: int in node.call(&"get_blend_point_count"):
			var place: Variant = node.call(&"get_blend_point_position", point)
			places.append(place if place is Vector2 else Vector2(place, 0.0))
		var is_discrete: bool = node.get(&"blend_mode") != 0
		_shares.clear()
		for point: int in len(places):
			var share: float = 1.0
			for other: Vector2 in places:
				var way: Vector2 = other - places[point]
				share = minf(share, 1.0 - (at - places[point]).dot(way) / maxf(way.dot(way), 1e-12))
				if share <= 0.0:
					break
			if share > 0.0:
				_shares[point] = float(share >= 0.5) if is_discrete else share

	func _list_one_shot(mix: _Mix, weight: float) -> void:
		var shot: AnimationNodeOneShot = node
		var share: float = 0.0
		var stage: int = 1 + int(_tree.get(_keys[1])) if _tree.get(_keys[0]) else 0
		if stage == 2:
			share = 1.0 - _left(_tree.get(_keys[2]), shot.fadein_time)
		elif stage == 1:
			share = _left(_tree.get(_keys[3]), shot.fadeout_time)
		var covers: bool = shot.mix_mode == shot.MIX_MODE_BLEND and not shot.filter_enabled
		_note(mix, stage)
		_pass(mix, 0, weight * (1.0 - share) if covers else weight)
		if share > 0.0:
			_pass(mix, 1, weight * share)

	func _list_transition(mix: _Mix, weight: float) -> void:
		var previous: int = _tree.get(_keys[1])
		var left: float = _left(_tree.get(_keys[2]), node.xfade_time) if previous >= 0 else 0.0
		_note(mix, _tree.get(_keys[0]))
		_pass(mix, previous, weight * left)
		_pass(mix, _tree.get(_keys[0]), weight * (1.0 - left))

	func _list_state_machine(mix: _Mix, weight: float) -> void:
		var playback: AnimationNodeStateMachinePlayback = _tree.get(_keys[0])
		var state: StringName = playback.get_current_node()
		var from: StringName = playback.get_fading_from_node()
		var left: float = 0.0
		if from != &"" and from != &"Start":
			var length: float = playback.get_fading_length()
			left = _left(length - playback.get_fading_position(), length)
			left = 1.0 if state == &"End" else left
		_note(mix, state)
		_pass(mix, from, weight * left)
		_pass(mix, state, weight * (1.0 - left))

	# One-shots, transitions and machines may move on after they have blended.
	func _note(mix: _Mix, state: Variant) -> void:
		if not is_same(state, _state):
			_state = state
			mix.is_early = true

	func _left(seconds: float, length: float) -> float:
		return clampf(seconds / length, 0.0, 1.0) if length > 0.0 else 0.0


## An offset that comes to rest by a deadline, with the least jerk. It is four plain numbers.
class _Glide:
	const NONE: Quaternion = Quaternion(0.0, 0.0, 0.0, 0.0)

	var offset: Quaternion = NONE
	var speed: Quaternion = NONE
	var push: Quaternion = NONE

	## One frame of the quintic: each axis gives a new value from the three old ones.
	static func stride(seconds: float, t: float) -> Basis:
		if seconds >= t:
			return Basis(Vector3.ZERO, Vector3.ZERO, Vector3.ZERO)
		var p: float = seconds / t
		var q: float = 1.0 - p
		var x := Vector3(1.0 + 3.0 * p + 6.0 * p * p, p * (1.0 + 3.0 * p) * t, p * p * t * t / 2.0)
		var v := Vector3(-30.0 * p * p / t, 1.0 + 2.0 * p - 15.0 * p * p, p * (1.0 - 2.5 * p) * t)
		var a := Vector3(-60.0 * p * (1.0 - 2.0 * p) / (t * t), -12.0 * p * (3.0 - 5.0 * p) / t, 0)
		a.z = 1.0 - 8.0 * p + 10.0 * p * p
		return Basis(x * (q * q * q), v * (q * q), a * q)

	static func decay(spans: float) -> float:
		return 1.0 / (1.0 + spans + 0.5 * spans * spans)

	static func eased(from: float, to: float, spans: float) -> float:
		var left: float = (from - to) * decay(spans)
		return to if absf(left) < 1e-6 else to + left


## A joint's rotation, position or scale, as the mixer gives it.
class _Channel:
	extends _Glide

	enum Kind { ROTATION, POSITION, SCALE }

	var joint: int
	var kind: Kind
	var is_rotation: bool
	var given: Quaternion
	var last: Quaternion
	var velocity: Quaternion = NONE
	var usual: float = 0.0
	## The lag that trails each change of velocity: its offset, its velocity and its drift.
	var lag: Quaternion = NONE
	var lag_speed: Quaternion = NONE
	var drift: Quaternion = NONE

	func stop() -> void:
		offset = NONE
		speed = NONE
		push = NONE
		lag = NONE
		lag_speed = NONE
		drift = NONE


## The joints. One whose value has never changed needs no channel, which saves most of the work.
class _Pose:
	var names: PackedStringArray = []
	var channels: Array[_Channel] = []
	var _rotations: Array[Quaternion] = []
	var _positions: PackedVector3Array = []
	var _scales: PackedVector3Array = []
	var _slots: Array[_Channel] = []

	## Brings the channels up to the mixer's pose.
	func read() -> void:
		pass

	## Takes back what was written, where the mixer has not.
	func restore() -> void:
		pass

	func is_intact() -> bool:
		return true

	func write(_joint: int, _kind: _Channel.Kind, _value: Quaternion) -> void:
		pass

	func local(_joint: int) -> Transform3D:
		return Transform3D.IDENTITY

	func rotation(_joint: int) -> Quaternion:
		return Quaternion.IDENTITY

	## The joint's parent in the world.
	func base(_joint: int, _as_drawn: bool) -> Transform3D:
		return Transform3D.IDENTITY

	func _add(label: String, turn: Quaternion, at: Vector3, size: Vector3) -> void:
		names.append(label)
		_rotations.append(turn)
		_positions.append(at)
		_scales.append(size)
		_slots.resize(3 * len(names))

	func _channel(joint: int, kind: _Channel.Kind, last: Quaternion) -> _Channel:
		var channel: _Channel = _Channel.new()
		channel.joint = joint
		channel.kind = kind
		channel.is_rotation = kind == _Channel.Kind.ROTATION
		channel.last = last
		channels.append(channel)
		_slots[3 * joint + kind] = channel
		return channel

	func _set_vector(joint: int, kind: _Channel.Kind, all: PackedVector3Array, to: Vector3) -> void:
		var channel: _Channel = _slots[3 * joint + kind]
		if channel == null:
			channel = _channel(joint, kind, Quaternion(all[joint].x, all[joint].y, all[joint].z, 0))
		channel.given = Quaternion(to.x, to.y, to.z, 0.0)
		all[joint] = to


## A node keeps what is written to it, so that is taken back before each frame is read.
class _Nodes:
	extends _Pose

	const PROPERTIES: Array[StringName] = [&"quaternion", &"position", &"scale"]

	## By their joints.
	var _nodes: Dictionary[int, Node3D] = {}
	## By a slot: the mixer's value, and the one that was written over it.
	var _written: Dictionary[int, Array] = {}

	func _init(nodes: Array[Node]) -> void:
		for node: Node3D in nodes:
			if node is not SkeletonModifier3D and node.basis.determinant() != 0.0:
				_nodes[len(names)] = node
				_add(node.name, node.quaternion, node.position, node.scale)

	func is_intact() -> bool:
		return _nodes.values().all(func(node: Variant) -> bool: return is_instance_valid(node))

	func restore() -> void:
		for slot: int in _written:
			var node: Variant = _nodes[floori(slot / 3.0)]
			var property: StringName = PROPERTIES[slot % 3]
			if is_instance_valid(node) and _is_near(node.get(property), _written[slot][1]):
				node.set(property, _written[slot][0])
		_written.clear()

	func read() -> void:
		restore()
		for joint: int in _nodes:
			var node: Node3D = _nodes[joint]
			if node.basis.determinant() != 0.0:
				if _slots[3 * joint] == null:
					_channel(joint, _Channel.Kind.ROTATION, _rotations[joint])
				_slots[3 * joint].given = node.quaternion
			if node.position != _positions[joint]:
				_set_vector(joint, _Channel.Kind.POSITION, _positions, node.position)
			if not node.scale.is_equal_approx(_scales[joint]):
				_set_vector(joint, _Channel.Kind.SCALE, _scales, node.scale)

	func write(joint: int, kind: _Channel.Kind, value: Quaternion) -> void:
		var node: Node3D = _nodes[joint]
		if node.basis.determinant() != 0.0:
			var pair: Array = _written.get_or_add(3 * joint + kind, [node.get(PROPERTIES[kind]), 0])
			pair[1] = value
			if kind != _Channel.Kind.ROTATION:
				pair[1] = Vector3(value.x, value.y, value.z)
			node.set(PROPERTIES[kind], pair[1])

	func local(joint: int) -> Transform3D:
		return _nodes[joint].transform

	func rotation(joint: int) -> Quaternion:
		return _nodes[joint].quaternion

	func base(joint: int, as_drawn: bool) -> Transform3D:
		var parent: Node3D = _nodes[joint].get_parent_node_3d()
		if parent == null:
			return Transform3D.IDENTITY
		return parent.get_global_transform_interpolated() if as_drawn else parent.global_transform

	# A node stores a matrix, so a value comes back rounded, and a rotation perhaps negated.
	func _is_near(a: Variant, b: Variant) -> bool:
		return (a - b).length() < 1e-6 or (a is Quaternion and (a + b).length() < 1e-6)


## The bones, and then the nodes that carry them. Godot takes a modifier's changes to bones back by
## itself, once it has skinned the meshes.
class _Bones:
	extends _Nodes

	var _skeleton: Skeleton3D
	var _count: int

	func _init(skeleton: Skeleton3D, carriers: Array[Node]) -> void:
		_skeleton = skeleton
		_count = skeleton.get_bone_count()
		for bone: int in _count:
			var turn: Quaternion = skeleton.get_bone_pose_rotation(bone)
			var at: Vector3 = skeleton.get_bone_pose_position(bone)
			_add(skeleton.get_bone_name(bone), turn, at, skeleton.get_bone_pose_scale(bone))
		super(carriers)

	func is_intact() -> bool:
		return _skeleton.get_bone_count() == _count and super()

	func read() -> void:
		super()
		var skeleton: Skeleton3D = _skeleton
		for bone: int in _count:
			var channel: _Channel = _slots[3 * bone]
			if channel != null:
				channel.given = skeleton.get_bone_pose_rotation(bone)
			elif skeleton.get_bone_pose_rotation(bone) != _rotations[bone]:
				_channel(bone, _Channel.Kind.ROTATION, _rotations[bone]).given = rotation(bone)
			var at: Vector3 = skeleton.get_bone_pose_position(bone)
			if at != _positions[bone]:
				_set_vector(bone, _Channel.Kind.POSITION, _positions, at)
			if skeleton.get_bone_pose_scale(bone) != _scales[bone]:
				_set_vector(bone, _Channel.Kind.SCALE, _scales, skeleton.get_bone_pose_scale(bone))

	func write(joint: int, kind: _Channel.Kind, value: Quaternion) -> void:
		if joint >= _count:
			super(joint, kind, value)
		elif kind == _Channel.Kind.ROTATION:
			_skeleton.set_bone_pose_rotation(joint, value)
		elif kind == _Channel.Kind.POSITION:
			_skeleton.set_bone_pose_position(joint, Vector3(value.x, value.y, value.z))
		else:
			_skeleton.set_bone_pose_scale(joint, Vector3(value.x, value.y, value.z))

	func local(joint: int) -> Transform3D:
		return _skeleton.get_bone_pose(joint) if joint < _count else super(joint)

	func rotation(joint: int) -> Quaternion:
		return _skeleton.get_bone_pose_rotation(joint) if joint < _count else super(joint)

	func base(joint: int, as_drawn: bool) -> Transform3D:
		if joint >= _count:
			return super(joint, as_drawn)
		var world: Transform3D = _skeleton.global_transform
		if as_drawn:
			world = _skeleton.get_global_transform_interpolated()
		var parent: int = _skeleton.get_bone_parent(joint)
		return world if parent < 0 else world * _skeleton.get_bone_global_pose(parent)


class _Smoother:
	var pose: _Pose
	var lock: _Lock = null
	var _duration: float
	var _watch: _Watch = _Watch.new()
	var _inertializer: _Inertializer = _Inertializer.new()
	var _is_cut_due: bool = false

	func _init(settings: Dictionary, joints: _Pose) -> void:
		pose = joints
		_duration = settings["duration"]
		if settings.get("lock") != null:
			lock = _Lock.new(settings["lock"], pose)
			if -1 in lock.joints:
				var missing: String = settings["lock"]["chain"][lock.joints.find(-1)]["name"]
				push_warning("fadescope: there is no joint `%s`, so no foot is locked" % missing)
				lock = null

	func update(frame: _Frame) -> void:
		_watch.update(frame.plays, frame.seconds)
		var is_cut: bool = _watch.is_cut or _is_cut_due
		if frame.seconds > 0.0:
			_is_cut_due = _watch.is_cut and frame.is_early
		pose.read()
		var duration: float = _duration if is_cut or _watch.is_changing else 0.0
		_inertializer.update(is_cut, _watch.is_quick, duration, frame.seconds, pose)
		if lock != null:
			lock.update(frame, _watch.is_changing or _inertializer.is_blending())


class _Followed:
	var play: Vector3
	var rate: float = 0.0
	var pace: float = 0.0


## Whether the mixer did anything that may make the pose jump.
class _Watch:
	const UNSEEN: float = 0.02
	const SHORTEST_FADE: float = 0.09
	const QUICK_FADE: float = 0.22
	const EASING: float = 3.2
	const PLAY_IN_TIME: float = 2.5

	var is_cut: bool = false
	var is_quick: bool = false
	var is_changing: bool = false
	var _followed: Dictionary[int, _Followed] = {}
	var _was_fading: bool = false

	func update(plays: Dictionary[int, Vector3], seconds: float) -> void:
		for id: int in plays:
			if id not in _followed:
				_followed[id] = _Followed.new()
				_followed[id].play = plays[id] * Vector3(1.0, 1.0, 0.0)
		is_cut = false
		is_quick = false
		is_changing = false
		var is_fading: bool = false
		for id: int in _followed.keys():
			var known: _Followed = _followed[id]
			var was: Vector3 = known.play
			known.play = plays.get(id, Vector3(was.x, was.y, 0.0))
			if seconds > 0.0:
				var step: float = known.play.z - was.z
				if absf(step) > seconds / QUICK_FADE:
					is_quick = is_quick or _is_midway(was.z) or _is_midway(known.play.z)
				var has_leapt: bool = _has_leapt(known, was.z, seconds)
				is_cut = _was_set(known, was, seconds) or has_leapt or is_cut
				is_changing = is_changing or is_cut or absf(step) > UNSEEN * seconds
				is_fading = is_fading or (absf(step) > seconds and _is_midway(known.play.z))
			if known.play.z == 0.0:
				_followed.erase(id)
		if seconds > 0.0:
			_was_fading = is_fading

	func _is_midway(weight: float) -> bool:
		return weight > UNSEEN and weight < 1.0 - UNSEEN

	func _has_leapt(known: _Followed, was: float, seconds: float) -> bool:
		var step: float = known.play.z - was
		var due: float = known.pace * seconds
		known.pace = step / seconds
		var most: float = minf(EASING * absf(due), 2.0 * seconds / SHORTEST_FADE)
		if due == 0.0 or (step * due < 0.0 and not _is_midway(was)):
			most = 0.0 if _was_fading else seconds / SHORTEST_FADE
		elif step * due < 0.0:
			most = 0.0
		return absf(step) > maxf(most, UNSEEN)

	func _was_set(known: _Followed, was: Vector3, seconds: float) -> bool:
		var due: float = known.rate * seconds
		var step: float = known.play.x - was.x
		if known.play.y > 0.0:
			step -= known.play.y * roundf(step / known.play.y)
		var is_off_course: bool = absf(step - due) > PLAY_IN_TIME * maxf(absf(due), seconds)
		known.rate = step / seconds
		return is_off_course and minf(was.z, known.play.z) > UNSEEN


## Each channel keeps its course through a cut, and then glides to the new animation.
class _Inertializer:
	const LEAST_JUMP: float = 0.005
	const STANDS_OUT: float = 2.0
	const FLIP: float = 0.5
	const LAG: float = 0.018
	const COURSE: float = 20.0
	const SOFT: float = 0.25
	const SHORTEST: float = 0.8
	const MEMORY: float = 0.2
	const FORGOTTEN: float = 1e-4

	var _left: float = 0.0
	var _has_just_jumped: bool = false
	var _has_begun: bool = false
	var _soft_for: float = 0.0

	func is_blending() -> bool:
		return _left > 0.0 or _soft_for > 0.0

	## `duration` is 0 while nothing is to be hidden.
	func update(is_cut: bool, is_quick: bool, duration: float, seconds: float, pose: _Pose) -> void:
		if seconds <= 0.0 or not _has_begun:
			_has_begun = true
			for channel: _Channel in pose.channels:
				var flips: bool = channel.is_rotation and channel.given.dot(channel.last) < 0.0
				channel.last = -channel.given if flips else channel.given
				_draw(pose, channel, channel.last, channel.offset + channel.lag)
			return
		var may_jump: bool = duration > 0.0 and (is_cut or not _has_just_jumped)
		var jumps: bool = may_jump and _has_jumped(pose, seconds, not is_cut)
		if jumps:
			_left = duration
		if jumps or is_quick:
			_soft_for = minf(SOFT, duration)
		if is_blending():
			_blend(pose, jumps, seconds)
		else:
			_follow(pose, seconds)
		if is_blending() and maxf(_left, _soft_for) <= seconds:
			for channel: _Channel in pose.channels:
				channel.stop()
		_left = maxf(_left - seconds, 0.0)
		_soft_for = maxf(_soft_for - seconds, 0.0)
		_has_just_jumped = jumps

	func _has_jumped(pose: _Pose, seconds: float, only_flips: bool) -> bool:
		var least: float = ((FLIP if only_flips else LEAST_JUMP) / seconds) ** 2
		for channel: _Channel in pose.channels:
			if channel.is_rotation or not only_flips:
				var value: Quaternion = channel.given
				if channel.is_rotation and value.dot(channel.last) < 0.0:
					value = -value
				var step: Quaternion = value - channel.last
				var size: float = (step / seconds - channel.velocity).length_squared()
				if size > least and size > STANDS_OUT * STANDS_OUT * channel.usual:
					if not only_flips or step.length() > FLIP:
						return true
		return false

	func _follow(pose: _Pose, seconds: float) -> void:
		var rate: float = 1.0 / seconds
		var kept: float = _Glide.decay(2.0 * seconds / MEMORY)
		for channel: _Channel in pose.channels:
			var value: Quaternion = channel.given
			var last: Quaternion = channel.last
			if value.dot(last) < 0.0 and channel.is_rotation:
				value = -value
			var velocity: Quaternion = (value - last) * rate
			var usual: float = (velocity - channel.velocity).length_squared()
			usual = maxf(usual, channel.usual * kept)
			channel.usual = usual if usual > FORGOTTEN else 0.0
			channel.last = value
			channel.velocity = velocity

	func _blend(pose: _Pose, jumps: bool, seconds: float) -> void:
		var rate: float = 1.0 / seconds
		var kept: float = _Glide.decay(2.0 * seconds / MEMORY)
		var stride: Basis = _Glide.stride(seconds, _left)
		var x: Vector3 = stride.x
		var v: Vector3 = stride.y
		var a: Vector3 = stride.z
		var lag: float = LAG * smoothstep(0.0, SOFT, _soft_for - seconds)
		var of_lag: float = -seconds / (lag + seconds) ** 2
		var of_speed: float = (lag / (lag + seconds)) ** 2
		var of_drift: float = -2.0 * lag * of_lag
		var drift_kept: float = COURSE * lag / (COURSE * lag + seconds)
		for channel: _Channel in pose.channels:
			var value: Quaternion = channel.given
			var last: Quaternion = channel.last
			var trail: Quaternion = channel.lag
			if value.dot(last + channel.offset + trail if jumps else last) < 0.0:
				value = -value if channel.is_rotation else value
			var change: Quaternion = (value - last) * rate - channel.velocity
			if jumps:
				var times: float = sqrt(change.length_squared() / maxf(channel.usual, FORGOTTEN))
				var oddness: float = clampf((times - 1.0) / (STANDS_OUT - 1.0), 0.0, 1.0)
				var jump: Quaternion = change * oddness if _has_just_jumped else change
				channel.offset -= jump * seconds
				change -= jump
			channel.last = value
			channel.velocity += change
			var drift: Quaternion = channel.drift - change
			var speed: Quaternion = (channel.lag_speed - change) * of_speed
			speed += trail * of_lag + drift * of_drift
			trail += speed * seconds
			channel.lag_speed = speed
			channel.lag = trail
			channel.drift = drift * drift_kept
			var usual: float = maxf(change.length_squared(), channel.usual * kept)
			channel.usual = usual if usual > FORGOTTEN else 0.0
			# The glide's step is written out here, since a call costs as much as its sums.
			var was: Quaternion = channel.offset
			var had: Quaternion = channel.speed
			var push: Quaternion = channel.push
			var offset: Quaternion = was * x.x + had * x.y + push * x.z
			channel.offset = offset
			channel.speed = was * v.x + had * v.y + push * v.z
			channel.push = was * a.x + had * a.y + push * a.z
			var moved: Quaternion = value + offset + trail
			var length: float = moved.length()
			if channel.is_rotation and length >= SHORTEST and length < INF and moved != value:
				pose.write(channel.joint, _Channel.Kind.ROTATION, moved / length)
			else:
				_draw(pose, channel, value, offset + trail)

	func _draw(pose: _Pose, channel: _Channel, value: Quaternion, offset: Quaternion) -> void:
		var moved: Quaternion = value + offset
		var length: float = moved.length()
		if moved == value or not length < INF:
			return
		if not channel.is_rotation:
			pose.write(channel.joint, channel.kind, moved)
		elif length > 0.0:
			pose.write(channel.joint, _Channel.Kind.ROTATION, moved / length)
			if length < SHORTEST:
				channel.offset += moved * (SHORTEST / length - 1.0)


## A leg, and two-bone IK. Its joints are places in the lock's chain.
class _Leg:
	const REACH: float = 0.98
	const TUCKED: float = 0.7
	const FOLDED: float = 0.97

	## The hip, the knee, the leg's end and each point of the sole, in the character's space.
	var hip: Vector3
	var knee: Vector3
	var end: Vector3
	var sole: PackedVector3Array = []
	var _hip: int
	var _knee: int
	var _foot: int
	var _ankle: String
	var _end: Vector3
	var _hinge: Vector3
	var _sole_links: PackedInt32Array = []
	var _sole_points: PackedVector3Array = []
	var _sole_lifts: PackedVector3Array = []

	static func vector(numbers: Array, at: int = 0) -> Vector3:
		return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])

	static func matrix(numbers: Array) -> Transform3D:
		return Transform3D(
			vector(numbers), vector(numbers, 3), vector(numbers, 6), vector(numbers, 9)
		)

	func _init(fields: Dictionary) -> void:
		_hip = fields["hip"]
		_knee = fields["knee"]
		_foot = fields["foot"]
		_ankle = fields["ankle"]
		_end = vector(fields["end"])
		_hinge = vector(fields["hinge"])
		for point: Dictionary in fields["sole"]:
			_sole_links.append(point["joint"])
			_sole_points.append(vector(point["at"]))
			_sole_lifts.append(Vector3.UP * point["lift"])
		sole.resize(len(_sole_links))

	func place(placed: Array[Transform3D]) -> void:
		hip = placed[_hip].origin
		knee = placed[_knee].origin
		end = placed[_foot] * _end
		for point: int in len(sole):
			sole[point] = placed[_sole_links[point]] * _sole_points[point] - _sole_lifts[point]

	func length() -> float:
		return hip.distance_to(knee) + knee.distance_to(end)

	func within_reach(shift: Vector3) -> Vector3:
		if shift == Vector3.ZERO:
			return shift
		var animated: Vector3 = end - hip
		var nearest: float = minf(animated.length(), (animated + shift).length())
		var wanted: Vector3 = animated + shift * smoothstep(0.0, TUCKED * length(), nearest)
		var room: float = maxf(REACH * length() - animated.length(), 1e-6)
		var more: float = maxf(wanted.length() - animated.length(), 0.0)
		var most: float = animated.length() + more * room / sqrt(room * room + more * more)
		return wanted.limit_length(most) - animated

	func reach(lock: _Lock, shift: Vector3, yaw: float) -> void:
		var thigh: Vector3 = knee - hip
		var shin: Vector3 = end - knee
		var wanted: Vector3 = end + shift - hip
		var parent: Basis = lock.parent_axes(_knee)
		var hinge: Vector3 = (parent * _hinge).normalized() * signf(parent.determinant())
		var upper: Vector3 = thigh - hinge * thigh.dot(hinge)
		var lower: Vector3 = shin - hinge * shin.dot(hinge)
		var lengths: float = upper.length() * lower.length()
		var half := Vector2(lengths + upper.dot(lower), upper.cross(lower).dot(hinge)).normalized()
		half = Vector2(0.0, 1.0) if half == Vector2.ZERO else half
		var nearer: float = ((end - hip).length_squared() - wanted.length_squared()) / (4 * lengths)
		var bend: float = 2.0 * (_bent(half.y, nearer) - half.angle()) if is_finite(nearer) else 0.0
		var at_knee: Quaternion = _unit(hinge * sin(bend / 2.0), cos(bend / 2.0))
		var reached: Vector3 = thigh + at_knee * shin
		var cosine: float = reached.length() * wanted.length() + reached.dot(wanted)
		var at_hip: Quaternion = _unit(reached.cross(wanted), cosine)
		var twist: float = yaw * (0.5 if _ankle == "stiff" else 0.25)
		at_hip = _unit(-wanted.normalized() * sin(twist), cos(twist)) * at_hip
		lock.turn(_knee, at_knee)
		lock.turn(_hip, at_hip)
		if _ankle == "joined":
			lock.turn(_foot, (at_hip * at_knee).inverse() * Quaternion(Vector3.UP, yaw))
		elif _ankle == "loose":
			lock.turn(_foot, Quaternion(Vector3.UP, yaw))
			lock.move(_foot, hip + at_hip * reached - end)

	func _unit(axis: Vector3, cosine: float) -> Quaternion:
		var turn := Quaternion(axis.x, axis.y, axis.z, cosine)
		return turn.normalized() if turn.length_squared() > 0.0 else Quaternion.IDENTITY

	# Half the knee's angle, once the square of its sine has grown by `more`.
	func _bent(sine: float, more: float) -> float:
		var exact: float = sqrt(clampf(sine * sine + more, 0.0, maxf(sine * sine, FOLDED)))
		if sine >= 0.0:
			return asin(exact)
		return asin(exact + 2.0 * sine * clampf(1.0 - 5.0 * (exact + sine), 0.0, 1.0))


## What the animation does with one foot. A Vector2 is an (x, z) on the ground.
class _Contact:
	const LOW: float = 0.018
	const HOVER: float = 0.03
	const BEARING: float = 0.006
	const TELLING: float = 0.045
	const SLIDE: float = 0.045
	const STEEP: float = 0.3
	const SWING_BEGINS: float = 0.3
	const FULL_SWING: float = 1.6
	const SLOW: float = 0.5
	const OVERTAKING: float = 1.2
	const FORESIGHT: float = 0.033
	const PACE_CHANGE: float = 16.0

	var points: PackedVector2Array = []
	var pivot: int = 0
	var lowest: float = INF
	## The height of the lowest point over the foot's own ground.
	var clearance: float
	var swing: float = 0.0
	var stands: bool = false
	## The mean slip of a steady stance that has just ended, or null.
	var steady_slip: Variant = null

	var _ground: float = 0.0
	var _pace: float = 0.0
	var _slide: Vector2
	var _steady_way: Vector2
	var _steady_seconds: float = 0.0
	var _is_disturbed: bool = false

	func _init(sole: PackedVector3Array) -> void:
		for at: Vector3 in sole:
			points.append(Vector2(at.x, at.z))
			lowest = minf(lowest, at.y)
		clearance = lowest

	func observe(lock: _Lock, sole: PackedVector3Array) -> void:
		var size: float = lock.height
		var seconds: float = lock.seconds
		var height: float = INF
		for at: Vector3 in sole:
			height = minf(height, at.y)
		var slip: Vector2 = Vector2.INF
		var own: Vector2 = Vector2.ZERO
		for point: int in len(points):
			var at: Vector3 = sole[point]
			var now := Vector2(at.x, at.z)
			if at.y <= height + LOW * size:
				var velocity: Vector2 = lock.over_the_ground(points[point], now)
				if velocity.length_squared() < slip.length_squared():
					pivot = point
					slip = velocity
					own = (now - points[point]) / seconds
			points[point] = now
		var rise: float = (height - lowest) / seconds
		lowest = height
		var creep: float = 2.0 * LOW * size * seconds if height <= HOVER * size else 0.0
		_ground = maxf(minf(_ground + creep, height), 0.0)
		clearance = height - _ground
		var is_low: bool = lock.is_grounded and clearance <= LOW * size
		stands = is_low and own.length() <= _Lock.STILL * size

		var way: Vector2 = lock.velocity - lock.ground
		var pace: float = (own + way).dot(way) / maxf(way.length_squared(), (SLOW * size) ** 2)
		var change: float = clampf((pace - _pace) / seconds, -PACE_CHANGE, PACE_CHANGE)
		_pace = pace
		swing = smoothstep(SWING_BEGINS, FULL_SWING, pace + FORESIGHT * change)

		steady_slip = null
		if not is_low:
			if not _is_disturbed and _steady_seconds > TELLING:
				steady_slip = _steady_way / _steady_seconds
			_forget_stance(false)
		elif absf(rise) <= STEEP * maxf(size, slip.length()) and pace <= OVERTAKING:
			_slide = lock.back * _slide
			if rise >= -_Lock.STILL * size:
				_slide += lock.unexplained(slip) * seconds
			if height <= lock.lowest + BEARING * size:
				_steady_way += slip * seconds
				_steady_seconds += seconds
				_is_disturbed = _is_disturbed or not lock.is_steady

	func has_slid(is_left_alone: bool) -> bool:
		if is_left_alone:
			_forget_stance(true)
		if _slide.length() <= SLIDE:
			return false
		_slide = Vector2.ZERO
		return true

	func _forget_stance(is_disturbed: bool) -> void:
		_slide = Vector2.ZERO
		_steady_way = Vector2.ZERO
		_steady_seconds = 0.0
		_is_disturbed = is_disturbed


## The ground grips a foot the more, the lower it is drawn.
class _Foot:
	const FIRM: float = 0.002
	const FREE: float = 0.03
	const CLEAR: float = 0.036
	const ROUNDING: float = 0.1
	const SUNK: float = 0.008
	const NEAR: float = 0.015
	const CREEP: float = 0.01
	const LYING: float = 0.35
	const UPRIGHT: float = 0.6
	const HELD: float = 0.6
	const GRIPPING: float = 0.065
	const LIFTING: float = 0.019
	const KNEE_LAG: float = 0.02
	const BENT: float = 0.8
	const FASTEST: float = 5.9
	const FASTEST_TURN: float = 1.5
	const HARDEST: float = 55.0
	const OVERDUE: float = 0.45
	const MOST_YAW: float = 0.6
	const SETTLING: float = 0.45
	const SPRING: float = 4.0
	const STAYING_UP: float = 0.75

	var leg: _Leg
	var contact: _Contact
	## Its shift over the ground as x and y, and its yaw as z.
	var offset: Vector3
	## How far the leg's end is moved.
	var nudge: Vector3

	var _put: PackedVector2Array
	var _velocity: Vector3
	var _held_for: float = 0.0
	var _stays_up: float = 0.0
	var _raised: float = 0.0
	var _lift: Vector2
	var _bend: float = 0.0

	func _init(placed_leg: _Leg) -> void:
		leg = placed_leg
		contact = _Contact.new(leg.sole)
		_put = contact.points.duplicate()

	func is_sound() -> bool:
		return (offset + _velocity).is_finite() and is_finite(_lift.y + _bend + contact.clearance)

	func can_carry() -> bool:
		return _held_for > 0.0 and _stays_up == 0.0

	func follow(lock: _Lock, is_carried: bool) -> void:
		var end := Vector2(leg.end.x, leg.end.z)
		var length: float = leg.length()
		_step(lock, length, is_carried)
		var upright: float = smoothstep(LYING, UPRIGHT, leg.hip.y / length)
		var lift: float = _raise(lock, upright)
		var drawn: float = (contact.clearance + (lift + nudge.y) / 2.0) / lock.height
		var grip: float = (
			(1.0 - smoothstep(FIRM, FREE, drawn)) * upright if lock.is_grounded else 0.0
		)
		_held_for = minf(_held_for + lock.seconds, SETTLING) if grip > HELD else 0.0
		_shift(lock, grip, _holding(lock, end, length))

		var shift: Vector3 = leg.within_reach(Vector3(offset.x, lift, offset.y))
		nudge = _ease_the_knee(shift, length, lock.seconds)
		var moved := Transform2D(-offset.z, end + Vector2(offset.x, offset.y))
		_put = moved.translated_local(-end) * contact.points

	func _step(lock: _Lock, length: float, is_carried: bool) -> void:
		var away: float = Vector2(offset.x, offset.y).length()
		var is_astray: bool = away > NEAR * lock.height or absf(offset.z) > MOST_YAW / 4.0
		var has_settled: bool = _held_for >= SETTLING and contact.stands and is_astray
		var is_strained: bool = has_settled or away > lock.step or absf(offset.z) > 0.9 * MOST_YAW
		if _held_for == 0.0:
			_stays_up = maxf(_stays_up - lock.seconds, 0.0)
		elif away > OVERDUE * length or (is_strained and is_carried and not lock.is_moving()):
			_stays_up = maxf(STAYING_UP * lock.release, lock.seconds)

	func _raise(lock: _Lock, upright: float) -> float:
		var size: float = lock.height
		var swing: float = contact.swing if lock.is_alert else 0.0
		var sunk: float = maxf(-contact.clearance - SUNK * size, 0.0) if lock.is_alert else 0.0
		var whole: float = CLEAR * size - contact.clearance - sunk
		if whole <= ROUNDING * size:
			whole = maxf(whole + ROUNDING * size, 0.0) ** 2 / (4.0 * ROUNDING * size)
		var spans: float = lock.seconds / LIFTING
		_raised = _Glide.eased(_raised, 1.0 if _stays_up > 0.0 else swing, spans)
		_lift.x = _Glide.eased(_lift.x, (sunk + _raised * whole) * upright, spans)
		_lift.y = _Glide.eased(_lift.y, _lift.x, spans)
		return _lift.y

	func _holding(lock: _Lock, end: Vector2, length: float) -> Vector3:
		var shift := Vector2(offset.x, offset.y)
		var yaw: float = offset.z
		var seconds: float = lock.seconds
		if not lock.is_alert:
			var creep: float = CREEP * lock.height
			var way: Vector2 = (shift / seconds).limit_length(creep)
			return -Vector3(way.x, way.y, clampf(yaw / seconds, -10.0 * creep, 10.0 * creep))
		var firmness: float = 1.0
		if yaw * lock.turned < 0.0:
			firmness = maxf(1.0 - (yaw / MOST_YAW) ** 2, 0.0)
		var spin: float = clampf(-lock.turned * firmness / seconds, -FASTEST_TURN, FASTEST_TURN)
		var arm: Vector2 = (contact.points[contact.pivot] - end).rotated(-yaw - spin * seconds)
		var slip: Vector2 = lock.over_the_ground(_put[contact.pivot], end + arm + shift)
		slip = lock.unexplained(slip).limit_length(FASTEST * length)
		return Vector3(-slip.x, -slip.y, spin)

	func _shift(lock: _Lock, grip: float, holding: Vector3) -> void:
		var seconds: float = lock.seconds
		var rate: float = SPRING / maxf(lock.release, seconds) * (1.0 - grip)
		var pull: Vector3 = _velocity + offset * rate
		var kept: float = _Glide.decay(rate * seconds)
		var loose: Vector3 = ((offset + pull * seconds) * kept - offset) / seconds
		var spans: float = 0.0
		if lock.is_alert or grip > HELD:
			spans = seconds / GRIPPING * grip / maxf(1.0 - grip, 1e-6)
		var braking: Vector3 = (holding - loose) * (1.0 - _Glide.decay(spans))
		braking = braking.limit_length(HARDEST * lock.height * seconds)
		offset += (loose + braking) * seconds
		_velocity = (_velocity - pull * rate * seconds) * kept + braking
		if offset.length() < 1e-5 and _velocity.length() < 1e-3:
			offset = Vector3.ZERO
			_velocity = Vector3.ZERO

	func _ease_the_knee(shift: Vector3, length: float, seconds: float) -> Vector3:
		var animated: Vector3 = leg.end - leg.hip
		var had: float = _other_side(animated.length() / length)
		var wanted: float = _other_side((animated + shift).length() / length)
		var lag: float = KNEE_LAG * (1.0 - smoothstep(0.0, BENT, maxf(had, wanted)))
		_bend = _Glide.eased(_bend, wanted - had, seconds / maxf(lag, 1e-6))
		_bend = maxf(_bend, minf(wanted - had, 0.0))
		if _bend == wanted - had:
			return shift
		return (animated + shift).normalized() * _other_side(had + _bend) * length - animated

	func _other_side(side: float) -> float:
		return sqrt(maxf(1.0 - side * side, 0.0))


## While the mix changes, or steps slide, a foot that is low stays still.
class _Lock:
	const AFTER_A_CHANGE: float = 0.35
	const AFTER_A_SLIDE: float = 1.05
	const LONGEST_FRAME: float = 0.2
	const TELEPORT: float = 0.25
	const SNAP_TURN: float = 0.8
	const FALLING: float = 3.0
	const STEADY_SPEED: float = 1.0
	const STEADY_TURN: float = 0.3
	const STILL: float = 0.05
	const MOVING: float = 0.2
	const LEARNING: float = 0.25
	const TOO_FAR_OFF: float = 0.4

	## The pose's joint for each link of the chain, or -1.
	var joints: PackedInt32Array = []
	var height: float
	var step: float
	var release: float

	# What all feet are told on one frame, in the character's space.
	var seconds: float
	var velocity: Vector2
	var turned: float = 0.0
	var back: Transform2D
	var ground: Vector2
	var lowest: float
	var is_grounded: bool = false
	var is_steady: bool = false
	var is_alert: bool = false

	var _pose: _Pose
	var _parents: PackedInt32Array = []
	## Each link in the character's space, and last the base.
	var _placed: Array[Transform3D] = []
	var _legs: Array[_Leg] = []
	var _feet: Array[_Foot] = []
	var _base_from_character: Transform3D
	var _last: Transform3D
	var _climb: float = 0.0
	var _is_climb_changing: bool = false
	var _is_ground_sure: bool = false
	var _alert: float = 0.0

	func _init(fields: Dictionary, pose: _Pose) -> void:
		_pose = pose
		height = fields["height"]
		step = fields["step"]
		release = fields["release"]
		var signs: RegEx = RegEx.create_from_string(r"[^\p{L}\p{N}]")
		var plain: Array = Array(pose.names).map(signs.sub.bind("", true))
		for link: Dictionary in fields["chain"]:
			var exact: int = pose.names.find(link["name"])
			joints.append(exact if exact >= 0 else plain.find(signs.sub(link["name"], "", true)))
			_parents.append(-1 if link["parent"] == null else link["parent"])
		_placed.resize(len(joints) + 1)
		_placed[-1] = _Leg.matrix(fields["character_from_base"])
		_base_from_character = _placed[-1].affine_inverse()
		for leg: Dictionary in fields["legs"]:
			_legs.append(_Leg.new(leg))

	func update(frame: _Frame, is_changing: bool) -> void:
		for link: int in len(joints):
			_placed[link] = _placed[_parents[link]] * _pose.local(joints[link])
		for leg: _Leg in _legs:
			leg.place(_placed)
		seconds = frame.seconds
		var world: Transform3D = frame.base * _base_from_character
		var restarts: bool = _feet.is_empty() or seconds > LONGEST_FRAME
		for foot: _Foot in _feet:
			restarts = restarts or not foot.is_sound()
		if restarts:
			_restart()
		elif seconds > 0.0:
			_measure_travel(frame, world)
			_follow(is_changing)
		if restarts or seconds > 0.0:
			_last = world
		for foot: _Foot in _feet:
			if (foot.nudge != Vector3.ZERO or foot.offset.z != 0.0) and foot.nudge.is_finite():
				foot.leg.reach(self, foot.nudge, foot.offset.z)

	func over_the_ground(from: Vector2, to: Vector2) -> Vector2:
		return (to - back * from) / seconds + velocity

	func unexplained(slip: Vector2) -> Vector2:
		return slip - ground * clampf(slip.dot(ground) / maxf(ground.dot(ground), 1e-12), 0.0, 1.0)

	func is_moving() -> bool:
		return velocity.distance_to(ground) > MOVING * height

	func parent_axes(link: int) -> Basis:
		return _placed[_parents[link]].basis

	## `by` is in the character's space. The parent may be scaled or mirrored.
	func turn(link: int, by: Quaternion) -> void:
		var given := Vector3(by.x, by.y, by.z)
		var axes: Basis = parent_axes(link)
		var axis: Vector3 = (given * axes).normalized() * given.length() * signf(axes.determinant())
		if axis != Vector3.ZERO and axis.is_finite():
			var turn_by := Quaternion(axis.x, axis.y, axis.z, by.w)
			_pose.write(
				joints[link], _Channel.Kind.ROTATION, turn_by * _pose.rotation(joints[link])
			)

	func move(link: int, by: Vector3) -> void:
		if parent_axes(link).determinant() != 0.0 and by.is_finite():
			var to: Vector3 = _pose.local(joints[link]).origin + parent_axes(link).inverse() * by
			_pose.write(joints[link], _Channel.Kind.POSITION, Quaternion(to.x, to.y, to.z, 0.0))

	func _restart() -> void:
		_feet.assign(_legs.map(_Foot.new))
		velocity = Vector2.ZERO
		ground = Vector2.ZERO
		is_grounded = false
		_climb = 0.0
		_is_climb_changing = false
		_alert = 0.0

	func _measure_travel(frame: _Frame, world: Transform3D) -> void:
		turned = 0.0
		is_steady = false
		if world.basis.determinant() == 0.0:
			return
		var from_world: Basis = world.basis.inverse()
		var in_world: Vector3 = (world.origin - _last.origin) / seconds - frame.ground_velocity
		var own: Vector3 = from_world * in_world
		var climb: float = in_world.y / world.basis.y.length()
		var ahead: Vector3 = from_world * _last.basis.z
		var angle: float = 0.0 if world.basis == _last.basis else -atan2(ahead.x, ahead.z)
		var change: float = maxf(velocity.distance_to(Vector2(own.x, own.z)), absf(climb - _climb))
		if change * seconds <= TELEPORT * height and absf(angle) <= SNAP_TURN:
			var was_climb_changing: bool = _is_climb_changing
			_is_climb_changing = absf(climb - _climb) > FALLING * seconds
			is_grounded = not (_is_climb_changing and was_climb_changing and absf(climb) > 0.01)
			if frame.is_grounded != null:
				is_grounded = frame.is_grounded
			is_steady = change <= STEADY_SPEED * height * seconds
			is_steady = is_steady and absf(angle) <= STEADY_TURN * seconds
			velocity = Vector2(own.x, own.z)
			turned = angle
			_climb = climb

	func _follow(is_changing: bool) -> void:
		var still: float = STILL * height
		back = Transform2D(turned, Vector2.ZERO)
		ground = Vector2.ZERO if is_changing and not _is_ground_sure else back * ground
		is_steady = is_steady and not is_changing
		lowest = INF
		for foot: _Foot in _feet:
			lowest = minf(lowest, foot.contact.lowest)
		var stands: bool = not is_changing
		for foot: _Foot in _feet:
			foot.contact.observe(self, foot.leg.sole)
			stands = stands and foot.contact.stands

		var learnt: Vector2 = ground
		if stands and is_steady:
			_is_ground_sure = true
			learnt = velocity.lerp(ground, _Glide.decay(seconds / LEARNING))
			learnt = velocity if learnt.distance_to(velocity) < 0.1 * still else learnt
		_alert = maxf(_alert - seconds, AFTER_A_CHANGE if is_changing else 0.0)
		for foot: _Foot in _feet:
			if foot.contact.steady_slip != null:
				var slip: Vector2 = foot.contact.steady_slip
				var is_far_off: bool = slip.length() > TOO_FAR_OFF * slip.distance_to(velocity)
				var is_nearer: bool = slip.distance_to(ground) < slip.length()
				is_nearer = is_nearer and ground.length() > 0.1 * still
				learnt = slip if is_far_off or is_nearer else Vector2.ZERO
				_is_ground_sure = _is_ground_sure and is_nearer
			if foot.contact.has_slid(stands and (velocity.length() > still or turned == 0.0)):
				_alert = AFTER_A_SLIDE

		is_alert = _alert > 0.0 and is_grounded
		for foot: _Foot in _feet:
			var is_carried: bool = false
			for other: _Foot in _feet:
				is_carried = is_carried or (other != foot and other.can_carry())
			foot.follow(self, is_carried)
		ground = learnt
