extends "res://stage.gd"
## What the adapter costs the main thread, for a character of 60 bones that keeps changing state.

const BONES: int = 60
const FRAMES: int = 1200
const VERTICES: int = 20000


## Adds up the time that the adapter spends in each frame.
class Timed:
	extends "res://fadescope_capture.gd"

	var start_usec: int = 0
	var usec: int = 0

	func _start() -> void:
		var since: int = Time.get_ticks_usec()
		super()
		start_usec = Time.get_ticks_usec() - since

	func _process(delta: float) -> void:
		var since: int = Time.get_ticks_usec()
		super(delta)
		usec += Time.get_ticks_usec() - since

	func _physics_process(delta: float) -> void:
		var since: int = Time.get_ticks_usec()
		super(delta)
		usec += Time.get_ticks_usec() - since

	func _on_mixer_applied() -> void:
		var since: int = Time.get_ticks_usec()
		super()
		usec += Time.get_ticks_usec() - since

	func _on_skeleton_updated() -> void:
		var since: int = Time.get_ticks_usec()
		super()
		usec += Time.get_ticks_usec() - since

	func _report(delta: float) -> void:
		var since: int = Time.get_ticks_usec()
		super(delta)
		usec += Time.get_ticks_usec() - since


func with_tree() -> void:
	_build()
	var space := AnimationNodeBlendSpace1D.new()
	space.add_blend_point(leaf("c1"), -1.0)
	space.add_blend_point(leaf("c2"), 1.0)
	use_tree(machine({"c0": leaf("c0"), "c1": space, "c2": leaf("c3")}, 0.2))
	await _measure(func(state: String) -> void: playback().travel(state))


func with_player() -> void:
	_build()
	await _measure(func(clip_name: String) -> void: player.play(clip_name, 0.2))


func _build() -> void:
	for bone: int in BONES:
		add_bone("b%d" % bone, "b%d" % (bone >> 1) if bone > 0 else "", Vector3.UP * 0.1)
	for index: int in 4:
		var clip: Animation = add_clip("c%d" % index, 2.0, Animation.LOOP_LINEAR)
		for bone: int in BONES:
			var turns := {}
			for key: int in 60:
				turns[key / 30.0] = Quaternion.from_euler(
					Vector3(sin(key * 0.1 + index), bone, index)
				)
			add_track(clip, Animation.TYPE_ROTATION_3D, "Rig:b%d" % bone, turns)
	var points := PackedVector3Array()
	for vertex: int in VERTICES + 1:
		points.append(Vector3(sin(vertex), vertex * 0.0001, cos(vertex)))
	add_skinned(points, 1)


func _measure(switch_to: Callable) -> void:
	var timed := Timed.new()
	timed.file = capture.file
	capture.free()
	capture = timed
	begin()
	var costs: Array[int] = []
	var total: int = 0
	for frame: int in FRAMES:
		await frames(1)
		costs.append(timed.usec)
		total += timed.usec
		timed.usec = 0
		if frame % 60 == 0:
			switch_to.call("c%d" % (floori(frame / 60.0) % 3))
	costs.sort()
	var figures: Array = [total / float(FRAMES), costs[FRAMES >> 1], costs[-1], timed.start_usec]
	var words := "%s: mean %.3f ms, median %.3f ms, worst %.2f ms; %.1f ms once, to start"
	print(words % ([title] + figures.map(func(usec: float) -> float: return usec / 1000.0)))
