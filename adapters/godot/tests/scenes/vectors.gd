extends SceneTree
## Gives the smoother each frame of the vectors that are named after `--`, and writes drawn.json.

const Smoother: GDScript = preload("res://fadescope_smoother.gd")


func _initialize() -> void:
	var path: String = OS.get_cmdline_user_args()[0]
	var vectors: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	var skeleton := Skeleton3D.new()
	for joint: Dictionary in vectors["joints"]:
		var bone: int = skeleton.add_bone(joint["name"].replace(".", "_"))
		skeleton.set_bone_parent(bone, -1 if joint["parent"] == null else joint["parent"])
	var drawn: Array = vectors["scenes"].map(_play.bind(skeleton))
	FileAccess.open("drawn.json", FileAccess.WRITE).store_string(JSON.stringify(drawn))
	skeleton.free()
	quit()


func _play(scene: Dictionary, skeleton: Skeleton3D) -> Array:
	_set_pose(skeleton, scene["frames"][0]["given"])
	var bones: RefCounted = Smoother._Bones.new(skeleton, [])
	var smoother: RefCounted = Smoother._Smoother.new(scene["cures"], bones)
	var poses: Array = []
	for fields: Dictionary in scene["frames"]:
		var frame: RefCounted = Smoother._Frame.new()
		frame.seconds = fields["seconds"]
		for play: Array in fields["plays"]:
			frame.plays[int(play[0])] = _vector(play, 1)
		frame.base = Smoother._Leg.matrix(fields["base"])
		frame.ground_velocity = _vector(fields["ground_velocity"], 0)
		frame.is_grounded = fields["is_grounded"]
		_set_pose(skeleton, fields["given"])
		smoother.update(frame)
		poses.append(_pose(skeleton))
	return poses


func _vector(numbers: Array, at: int) -> Vector3:
	return Vector3(numbers[at], numbers[at + 1], numbers[at + 2])


func _set_pose(skeleton: Skeleton3D, numbers: Array) -> void:
	for bone: int in skeleton.get_bone_count():
		var axis: Vector3 = _vector(numbers, 10 * bone + 3)
		var turn := Quaternion(axis.x, axis.y, axis.z, numbers[10 * bone + 6])
		skeleton.set_bone_pose_position(bone, _vector(numbers, 10 * bone))
		skeleton.set_bone_pose_rotation(bone, turn)
		skeleton.set_bone_pose_scale(bone, _vector(numbers, 10 * bone + 7))


func _pose(skeleton: Skeleton3D) -> Array:
	var numbers: Array = []
	for bone: int in skeleton.get_bone_count():
		var at: Vector3 = skeleton.get_bone_pose_position(bone)
		var turn: Quaternion = skeleton.get_bone_pose_rotation(bone)
		var size: Vector3 = skeleton.get_bone_pose_scale(bone)
		numbers += [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, size.x, size.y, size.z]
	return numbers
