extends "res://stage.gd"
## What the capture and the smoother cost the main thread, for 60 bones that keep changing state.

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


class TimedSmoother:
	extends "res://fadescope_smoother.gd"

	var usec: int = 0

	# The mixer's own call of this is not timed, so it is made again.
	func _process_modification_with_delta(delta: float) -> void:
		var since: int = Time.get_ticks_usec()
		if _mix != null:
			_mix.read()
		super(delta)
		usec = Time.get_ticks_usec() - since


func smoother_alone() -> void:
	await _measure_smoother(null)


func smoother_with_lock() -> void:
	var chain: Array = [{"name": "b0", "parent": null}]
	var legs: Array = []
	for hip: int in [4, 6]:
		var first: int = len(chain)
		for link: int in 4:
			var parent: int = first + link - 1 if link > 0 else 0
			chain.append({"name": "b%d" % ((hip << link) >> 1), "parent": parent})
		var leg := {"hip": first + 1, "knee": first + 2, "foot": first + 3, "ankle": "joined"}
		var sole: Array = range(4).map(
			func(at: int) -> Dictionary: return {"joint": first + 3, "at": [at, 0, 0], "lift": 0.5}
		)
		legs.append(leg.merged({"end": [0, 0, 0], "hinge": [1, 0, 0], "sole": sole}))
	var lock := {"height": 1.8, "step": 0.15, "release": 0.12, "chain": chain, "legs": legs}
	lock["character_from_base"] = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]
	var cures := JSON.new()
	cures.data = {"fadescope_cures": 1, "duration": 0.25, "lock": lock}
	await _measure_smoother(cures)


func _measure_smoother(cures: JSON) -> void:
	_build_tree()
	var smoother: TimedSmoother = add(skeleton, TimedSmoother.new(), "Smoother")
	smoother.cures = cures
	capture.free()
	root.add_child(body)
	var costs: Array[Array] = [[], []]
	for frame: int in FRAMES:
		await frames(1)
		if frame > 5:
			costs[int(smoother._smoother._inertializer.is_blending())].append(smoother.usec)
		if frame % 60 == 0:
			playback().start("c%d" % (floori(frame / 60.0) % 3))
	var medians: Array = []
	for each: Array in costs:
		each.sort()
		medians.append(each[len(each) >> 1])
	print("%s: median %d us in steady play, and %d us while it hides a pop" % ([title] + medians))


func with_tree() -> void:
	_build_tree()
	await _measure(func(state: String) -> void: playback().travel(state))


func _build_tree() -> void:
	_build()
	var space := AnimationNodeBlendSpace1D.new()
	space.add_blend_point(leaf("c1"), -1.0)
	space.add_blend_point(leaf("c2"), 1.0)
	use_tree(machine({"c0": leaf("c0"), "c1": space, "c2": leaf("c3")}, 0.2))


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
