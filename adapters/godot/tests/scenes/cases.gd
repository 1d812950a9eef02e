# gdlint: disable=max-public-methods
extends "res://stage.gd"
## Small characters, each with something that a real game does.

const ROTATION: Animation.TrackType = Animation.TYPE_ROTATION_3D
const POSITION: Animation.TrackType = Animation.TYPE_POSITION_3D


## Stands in for IK.
class Reach:
	extends SkeletonModifier3D

	func _process_modification() -> void:
		get_skeleton().set_bone_pose_position(3, Vector3(0.9, 0, 0))


func machine_fades() -> void:
	_figure()
	var move := AnimationNodeBlendSpace1D.new()
	move.add_blend_point(leaf("walk"), 0.0)
	move.add_blend_point(leaf("run"), 1.0)
	use_tree(machine({"Idle": leaf("idle"), "Move": move}, 0.2))
	begin()
	await frames(30)
	playback().travel("Move")
	await frames(30)
	for step: int in 21:
		put("Move/blend_position", step / 20.0)
		await frames(1)
	await frames(9)
	playback().start("Idle")
	await frames(30)


func machine_ends() -> void:
	_figure()
	var top: AnimationNodeStateMachine = machine({"Wave": leaf("wave")}, 0.0)
	top.get_transition(0).xfade_time = 0.2
	var last: AnimationNodeStateMachineTransition = link(top, "Wave", "End", 0.2)
	last.switch_mode = AnimationNodeStateMachineTransition.SWITCH_MODE_AT_END
	last.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	use_tree(top)
	begin()
	await frames(30)


func machine_group() -> void:
	_figure()
	var group: AnimationNodeStateMachine = machine({"Walk": leaf("walk"), "Run": leaf("run")}, 0.1)
	group.state_machine_type = AnimationNodeStateMachine.STATE_MACHINE_TYPE_GROUPED
	link(group, "Run", "End", 0.0)
	use_tree(machine({"Idle": leaf("idle"), "Move": group}, 0.2))
	begin()
	for state: String in ["Move/Walk", "Move/Run", "Idle"]:
		await frames(30)
		playback().travel(state)
	await frames(30)


func one_shot() -> void:
	_figure()
	var shot := AnimationNodeOneShot.new()
	shot.fadein_time = 0.1
	shot.fadeout_time = 0.2
	use_tree(graph("Greet", shot, {"Idle": leaf("idle"), "Wave": leaf("wave")}))
	begin()
	await frames(10)
	put("Greet/request", AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE)
	await frames(50)


func filtered() -> void:
	_figure()
	var aim := AnimationNodeBlend2.new()
	aim.filter_enabled = true
	aim.set_filter_path("Rig:Arm", true)
	var legs: AnimationNode = machine({"Idle": leaf("idle"), "Walk": leaf("walk")}, 0.2)
	use_tree(graph("Aim", aim, {"Legs": legs, "Wave": leaf("wave")}))
	begin()
	put("Aim/blend_amount", 0.75)
	await frames(30)
	playback("Legs/").travel("Walk")
	await frames(30)


func body_added_to_a_blink() -> void:
	_figure()
	add_track(add_clip("blink", 1.0), Animation.TYPE_VALUE, "Rig:visible", {0.0: true})
	var moves: AnimationNode = machine({"Idle": leaf("idle"), "Walk": leaf("walk")}, 0.2)
	use_tree(graph("Add", AnimationNodeAdd2.new(), {"Blink": leaf("blink"), "Body": moves}))
	begin()
	put("Add/add_amount", 1.0)
	await frames(30)
	playback("Body/").travel("Walk")
	await frames(30)


func tree_edited() -> void:
	_figure()
	var node: AnimationNodeAnimation = leaf("idle")
	use_tree(machine({"Any": node}, 0.0))
	begin()
	await frames(10)
	node.animation = "walk"
	await frames(10)
	tree.tree_root.add_node("Run", leaf("run"))
	link(tree.tree_root, "Any", "Run", 0.1)
	await frames(10)
	playback().travel("Run")
	await frames(20)


func player_blends() -> void:
	_figure()
	player.playback_default_blend_time = 0.3
	player.set_blend_time("walk", "run", 0.15)
	player.autoplay = "idle"
	begin()
	for arguments: Array in [["walk"], ["run"], ["idle", 0.1], ["walk", 0.0]]:
		await frames(30)
		player.callv("play", arguments)
	await frames(30)


func player_called_every_frame() -> void:
	_figure()
	player.playback_default_blend_time = 0.3
	begin()
	for frame: int in 90:
		player.play("idle" if frame < 30 else "walk")
		await frames(1)


func player_flickers() -> void:
	_figure()
	player.playback_default_blend_time = 0.05
	begin()
	for frame: int in 1200:
		if frame % 2 == 0:
			player.play("idle" if frame % 4 == 0 else "walk")
		OS.delay_msec(1)
		await frames(1)


func player_queues_and_stops() -> void:
	_figure()
	player.playback_default_blend_time = 0.1
	player.animation_finished.connect(func(_clip: String) -> void: player.stop(), CONNECT_ONE_SHOT)
	begin()
	await frames(1)
	player.play("wave")
	await frames(40)
	player.play("wave")
	player.queue("walk")
	await frames(50)
	player.play("run")
	player.advance(0.0)
	await frames(20)


func player_with_unlike_clips() -> void:
	_figure()
	var nod: Animation = add_clip("nod", 1.0)
	add_track(nod, ROTATION, "Rig:Arm", {0.0: _turn(0.0), 1.0: _turn(1.0)})
	player.autoplay = "walk"
	begin()
	await frames(20)
	player.play("nod", 0.2)
	await frames(40)


func imported_clips() -> void:
	_figure()
	skeleton.motion_scale = 2.0
	skeleton.owner = body
	skeleton.unique_name_in_owner = true
	var stride := Animation.new()
	stride.loop_mode = Animation.LOOP_LINEAR
	add_track(stride, POSITION, "%Rig:Hips", {0.0: Vector3.ZERO, 1.0: Vector3.BACK * 3.0})
	add_track(stride, POSITION, "%Rig:Spine", {0.0: Vector3.UP * 0.1, 0.5: Vector3.UP * 0.3})
	var swing: Dictionary = {0.0: _turn(0.0), 0.3: _turn(1.5), 0.6: _turn(-1.0)}
	var cubic: int = add_track(stride, ROTATION, "%Rig:Arm", swing)
	stride.track_set_interpolation_type(cubic, Animation.INTERPOLATION_CUBIC)
	var stepped: int = add_track(stride, ROTATION, "%Rig:Spine", {0.0: _turn(0.5), 0.51: _turn(0)})
	stride.track_set_interpolation_type(stepped, Animation.INTERPOLATION_NEAREST)
	add_track(stride, Animation.TYPE_SCALE_3D, "%Rig:Spine", {0.0: Vector3(1.0, 1.3, 0.8)})
	var moves := AnimationLibrary.new()
	moves.add_animation("stride", stride)
	ResourceSaver.save(moves, "res://moves.res")
	for label: StringName in library.get_animation_list():
		library.remove_animation(label)
	player.add_animation_library("Moves", load("res://moves.res"))
	player.root_motion_track = "%Rig:Hips"
	player.autoplay = "Moves/stride"
	begin()
	await frames(90)


func compressed_clip() -> void:
	_figure()
	library.get_animation("walk").compress()
	player.autoplay = "walk"
	begin()
	await frames(70)


func no_skeleton() -> void:
	skeleton.free()
	var model: Node3D = add(body, Node3D.new(), "Model")
	var torso: Node3D = add(model, _box(), "Torso")
	var arm: Node3D = add(torso, _box(), "Arm")
	arm.position = Vector3(0.5, 0.2, 0.0)
	add(body, Camera3D.new(), "Camera")
	add_track(add_clip("RESET", 0.001), POSITION, "Model/Torso", {0.0: Vector3.UP})
	for lean: float in [-0.5, 0.5]:
		var clip: Animation = add_clip("left" if lean < 0.0 else "right", 1.0)
		add_track(clip, POSITION, "Model/Torso", {0.0: Vector3.UP, 1.0: Vector3(lean, 1.0, 0.0)})
		add_track(clip, POSITION, "Camera", {0.0: Vector3.ZERO, 1.0: Vector3.ONE})
		var angles: Dictionary = {0.0: Vector3.ZERO, 1.0: Vector3(0.0, 0.0, lean * 8.0)}
		add_track(clip, Animation.TYPE_VALUE, "Model/Torso/Arm:rotation", angles)
		add_track(clip, Animation.TYPE_VALUE, "Model/Torso/Arm:position:z", {0.0: 0.0, 1.0: lean})
	player.autoplay = "left"
	begin()
	await frames(15)
	player.play("right", 0.2)
	await frames(60)


func child_turns() -> void:
	var model: Node3D = add(body, Node3D.new(), "Model")
	var armature: Node3D = add(model, Node3D.new(), "Armature")
	armature.transform = Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3.UP)
	skeleton.reparent(armature, false)
	_figure("Model/Armature/Rig")
	player.autoplay = "idle"
	begin()
	await frames(30)
	armature.rotate_y(PI / 2.0)
	await frames(30)


func chosen_root() -> void:
	body.scale = Vector3.ONE * 2.0
	capture.root = body
	capture.send_meshes = false
	_figure()
	add_skinned([Vector3.ZERO, Vector3.UP, Vector3.ONE], 1)
	player.autoplay = "walk"
	begin()
	body.position.x = 5.0
	await frames(30)


func meshes() -> void:
	skeleton.scale = Vector3.ONE * 0.01
	add_bone("Hips", "", Vector3.UP * 100.0)
	add_bone("Head", "Hips", Vector3.UP * 60.0)
	add_track(add_clip("rise", 1.0), POSITION, "Rig:Hips", {0.0: Vector3.UP * 150.0})
	var points := PackedVector3Array()
	for vertex: int in 30000:
		points.append(Vector3(vertex * 0.00001, 1.6, vertex % 3))
	var material := StandardMaterial3D.new()
	material.resource_name = "Cloth"
	material.albedo_color = Color(1.0, 0.5, 0.0)
	add_skinned(points, 1).material_override = material
	add(skeleton, _box(), "Hidden").visible = false
	var mount: BoneAttachment3D = add(body, BoneAttachment3D.new(), "Mount")
	mount.use_external_skeleton = true
	mount.external_skeleton = "../Rig"
	mount.bone_name = "Head"
	add(mount, _box(), "Hat").position = Vector3.UP * 20.0
	player.autoplay = "rise"
	begin()
	await frames(10)


func ground() -> void:
	var platform := AnimatableBody3D.new()
	_add_shape(platform, Vector3(4, 1, 4), Vector3(0.0, 1.5, 0.0))
	root.add_child(platform)
	var walker := CharacterBody3D.new()
	_add_shape(walker, Vector3.ONE, Vector3.UP * 0.5)
	body.replace_by(walker)
	body.free()
	body = walker
	_figure()
	body.position.y = 3.0
	begin()
	for step: int in 90:
		await physics_frame
		platform.position.x += 0.5 / 60.0
		if step == 60:
			walker.position.z = 2.3
		walker.velocity.y -= 20.0 / 60.0
		walker.move_and_slide()
	await frames(1)
	platform.free()


func modifier() -> void:
	_figure()
	add(skeleton, Reach.new(), "Reach")
	player.autoplay = "idle"
	begin()
	await frames(10)


func in_physics() -> void:
	_figure()
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	player.autoplay = "walk"
	Engine.physics_ticks_per_second = 30
	begin()
	await frames(30)
	player.play("run", 0.2)
	await frames(30)
	Engine.physics_ticks_per_second = 60


## The writer's first task is held up, as by a busy disk, while the game runs on.
func slow_writer() -> void:
	_figure()
	begin()
	await frames(1)
	capture._outlet._finish_task()
	capture._outlet._task = WorkerThreadPool.add_task(OS.delay_msec.bind(1500))
	await frames(2999)


func marks() -> void:
	_figure()
	begin()
	await frames(2)
	capture.mark_teleport()
	capture.mark_event("step\u000b\u0001\\v")
	capture.set_param("slope", 0.5)
	capture.set_param("broken", NAN)
	capture.keys = "W Shift"
	capture.yaw = 90.0
	await frames(2)
	skeleton.set_bone_pose_position(2, Vector3(NAN, 0.0, 0.0))
	await frames(1)
	skeleton.reset_bone_pose(2)
	skeleton.set_bone_pose_scale(2, Vector3.ZERO)
	await frames(1)


## Writes all that the game could notice, with the adapter or without.
func untouched(watched: int) -> void:
	_figure()
	var story: Array[String] = []
	var call_key: Dictionary = {"method": &"emit_signal", "args": [&"stepped"]}
	add_track(library.get_animation("walk"), Animation.TYPE_METHOD, ".", {0.25: call_key})
	body.add_user_signal("stepped")
	body.connect("stepped", func() -> void: story.append("stepped"))
	use_tree(machine({"Idle": leaf("idle"), "Walk": leaf("walk")}, 0.2))
	tree.caches_cleared.connect(func() -> void: story.append("caches cleared"))
	for node: Node in body.get_children():
		node.owner = body
	if watched == 1:
		begin()
	else:
		capture.free()
		root.add_child(body)
	await frames(10)
	playback().travel("Walk")
	for _frame: int in 90:
		await frames(1)
		story.append(str(skeleton.get_bone_global_pose(3)))
	var scene := PackedScene.new()
	scene.pack(body)
	ResourceSaver.save(scene, "res://%s.tscn" % title)
	FileAccess.open("res://%s.txt" % title, FileAccess.WRITE).store_string("\n".join(story))


func same_file(count: int) -> void:
	_figure()
	capture.file = "res://same.capture"
	begin()
	await frames(count)


func nothing_to_watch() -> void:
	skeleton.free()
	begin()
	await frames(5)


func bad_host() -> void:
	_figure()
	capture.file = ""
	capture.host = "localhost"
	begin()
	await frames(5)


func skeleton_freed() -> void:
	_figure()
	player.autoplay = "idle"
	begin()
	await frames(5)
	skeleton.free()
	await frames(5)


## A cut at frame 60, and a jump on purpose at frame 90.
func live(port: int) -> void:
	_connect_to(port)
	await frames(60)
	player.play("run")
	await frames(30)
	body.position.x = 50.0
	capture.mark_teleport()
	await frames(30)


## Plays until the test makes the file `enough`. Long `keys` soon fill what a socket holds.
func until_told(port: int, key_count: int) -> void:
	_connect_to(port)
	capture.keys = "W ".repeat(key_count)
	while not FileAccess.file_exists("res://enough"):
		await frames(100)
		print("played")
		OS.delay_msec(20)


func _connect_to(port: int) -> void:
	_figure()
	add_skinned([Vector3.ZERO, Vector3.UP, Vector3.ONE], 1)
	player.autoplay = "idle"
	capture.file = ""
	capture.port = port
	begin()


func _figure(rig: String = "Rig") -> void:
	add_bone("Hips", "", Vector3.UP)
	add_bone("Spine", "Hips", Vector3.UP * 0.4)
	add_bone("Arm", "Spine", Vector3.RIGHT * 0.2, Quaternion(Vector3.UP, 0.4))
	add_bone("Hand", "Arm", Vector3.RIGHT * 0.5)
	var angles: Dictionary = {"idle": -1.2, "walk": -0.4, "run": 0.5, "wave": 1.3}
	for label: String in angles:
		var loop := Animation.LOOP_NONE if label == "wave" else Animation.LOOP_LINEAR
		var clip: Animation = add_clip(label, 0.5 if label == "wave" else 1.0, loop)
		var angle: float = angles[label]
		add_track(clip, ROTATION, rig + ":Arm", {0.0: _turn(angle), 0.5: _turn(angle + 0.2)})
		add_track(clip, ROTATION, rig + ":Spine", {0.0: Quaternion(Vector3.RIGHT, angle / 4.0)})


func _turn(angle: float) -> Quaternion:
	return Quaternion(Vector3.BACK, angle)


func _box() -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = BoxMesh.new()
	return instance


func _add_shape(to: Node3D, size: Vector3, at: Vector3) -> void:
	var shape: CollisionShape3D = add(to, CollisionShape3D.new(), "Shape")
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	shape.position = at
