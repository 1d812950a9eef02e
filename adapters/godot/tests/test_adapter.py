"""Plays the adapter through standin.py. ../test sets FADESCOPE."""

import contextlib
import json
import math
import os
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

import standin as gd

FADESCOPE = os.environ["FADESCOPE"]
TIMEOUT = 60


def parse(line):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(line, parse_constant=refuse, parse_float=lambda text: round(float(text), 6))


def clip(name, **properties):
    return gd.AnimationNodeAnimation(animation=name, **properties)


def weights(frame, layer=0):
    return {c["name"]: c["weight"] for c in frame["layers"][layer]["clips"]}


def wired(node, *inputs):
    """A blend tree of one node, named Top, over these inputs."""
    nodes = {"output": gd.AnimationNode(), "Top": node} | {f"In{i}": source for i, source in enumerate(inputs)}
    wires = ["output", 0, "Top"] + [part for i in range(len(inputs)) for part in ("Top", i, f"In{i}")]
    return gd.AnimationNodeBlendTree(nodes=nodes, node_connections=wires)


def playback(state, fading=""):
    return gd.Object(get_current_node=lambda: state, get_fading_from_node=lambda: fading)


def machine(fade, curve=None):
    nodes = {name: clip(name) for name in ("Idle", "Walk", "Jump")}
    return gd.AnimationNodeStateMachine(nodes, [("Idle", "Walk", gd.Object(xfade_time=fade, xfade_curve=curve))])


class Case(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.file = Path(self.stack.enter_context(tempfile.TemporaryDirectory())) / "out.capture"
        self.model = gd.Node3D(global_transform=gd.Transform3D(10, 0, 0, math.pi / 2))
        self.skeleton = gd.Skeleton3D(["Hips", "Head"], [gd.Transform3D(y=1), gd.Transform3D(y=1.5)], owner=self.model)
        self.skeleton.global_transform = self.model.global_transform
        self.player = gd.AnimationPlayer(current_animation="Idle", current_animation_position=0.5)
        self.model.children = [self.skeleton, self.player]
        self.hero = gd.Node3D(name="Hero", children=[self.model])

    def start(self, **settings):
        self.game = gd.Game(self.hero, **(settings if "port" in settings else {"file": str(self.file)} | settings))
        self.addCleanup(self.game.quit)
        return self.game

    def lines(self):
        self.game.quit()
        return [parse(line) for line in self.file.read_bytes().splitlines()]

    def play(self, root, *steps):
        """One frame for each step, which is a change to the tree's parameters."""
        tree = gd.AnimationTree(tree_root=root, parameters=dict(steps[0]))
        self.hero.children = [self.model, tree]
        game = self.start()
        for step in steps:
            tree.parameters.update(step)
            game.tick()
        return self.lines()[1:]


class Poses(Case):
    def test_rest_is_the_bind_pose_at_the_origin(self):
        skin = gd.Object(get_bind_count=lambda: 1, get_bind_bone=lambda _: -1, get_bind_name=lambda _: "Head")
        skin.get_bind_pose = lambda _: gd.Transform3D(y=-1.75, z=-0.25)
        self.skeleton.children = [gd.MeshInstance3D(), gd.MeshInstance3D(skin=skin)]
        self.start()
        (header,) = self.lines()
        self.assertEqual(header["joints"], [{"name": "Hips"}, {"name": "Head", "parent": 0}])
        self.assertEqual(header["rest"], [0, 1, 0, 0, 0, 0, 1, 0, 1.75, 0.25, 0, 0, 0, 1])

    def test_poses_are_in_the_world_and_after_modifiers(self):
        self.skeleton.modified[1] = gd.Transform3D(y=1.5, z=0.5)
        self.start().tick()
        frame = self.lines()[1]
        self.assertEqual(frame["root"], [10, 0, 0, 0, 0.707107, 0, 0.707107])
        self.assertEqual(frame["pose"][7:10], [10.5, 1.5, 0])
        self.assertEqual(frame["layers"][0]["clips"], [{"name": "Idle", "id": "player", "weight": 1, "time": 0.5}])

    def test_marks_last_a_frame_and_bad_values_are_held_back(self):
        game = self.start()
        game.script["mark_teleport"]()
        game.script["mark_event"]('a"\x01é')
        game.tick()
        self.skeleton.modified = [gd.Transform3D(math.nan), gd.Transform3D(scale=0)]
        self.player.current_animation_position = math.inf
        game.script["set_param"]("slope", math.nan)
        game.step = -1
        game.tick()
        game.tick()
        _, good, bad, later = self.lines()
        self.assertEqual((good["events"], good["teleport"]), (['a" é'], True))
        self.assertEqual((bad["time"], bad["pose"], bad["params"], weights(bad)), (good["time"], good["pose"], {}, {}))
        self.assertEqual(bad["events"], ["not finite"])
        self.assertFalse({"events", "teleport"} & set(later))

    def test_physics_mode_sends_one_frame_a_step(self):
        self.player.callback_mode_process = gd.AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
        game = self.start()
        for callback in ("_physics_process", "_process", "_process") * 2:
            game.tick(callback)
        self.assertEqual([frame["time"] for frame in self.lines()[1:]], [1 / 64, 2 / 64])

    def test_a_release_build_does_nothing_until_asked(self):
        self.assertFalse(self.start(debug=False).processing or self.file.exists())
        self.assertTrue(self.start(debug=False, run_in_release=True).processing)

    def test_a_failure_is_one_warning(self):
        games = [self.start(file=str(self.file.parent)), self.start(port=0), self.start()]
        self.model.freed = True
        self.model.children = []
        for game in [*games, self.start()]:
            game.tick()
            game.tick()
            self.assertEqual((len(game.warnings), game.processing), (1, False))


class Weights(Case):
    def test_a_fade_follows_its_curve(self):
        fading = {"playback": playback("Walk", "Idle"), "Walk/current_position": 0.25}
        steps = [{"playback": playback("Idle")}, fading, {}, {}, {"playback": playback("Walk")}]
        frames = self.play(machine(4 / 64, gd.Object(sample=lambda t: t * t)), *steps)
        self.assertEqual([weights(f).get("Walk", 0) for f in frames], [0, 0, 1 / 16, 1 / 4, 1])
        self.assertEqual({sum(weights(f).values()) for f in frames}, {1})
        self.assertEqual([f["layers"][0]["state"] for f in frames], ["Idle"] + ["Walk"] * 4)
        self.assertEqual(frames[-1]["layers"][0]["clips"][0]["time"], 0.25)

    def test_a_cut_shows_a_frame_later_but_a_jump_with_no_transition_at_once(self):
        frames = self.play(machine(0), *({"playback": playback(state)} for state in ("Idle", "Walk", "Walk", "Jump")))
        self.assertEqual([weights(f) for f in frames], [{"Idle": 1}, {"Idle": 1}, {"Walk": 1}, {"Jump": 1}])

    def test_a_time_scale_hurries_the_fades_under_it(self):
        root = wired(gd.AnimationNodeTimeScale(), machine(4 / 64))
        frames = self.play(root, {"Top/scale": 2.0, "In0/playback": playback("Idle")}, {"In0/playback": playback("Walk", "Idle")}, {})
        self.assertEqual(weights(frames[-1]), {"Idle": 0.5, "Walk": 0.5})

    def test_a_line(self):
        space = gd.AnimationNodeBlendSpace1D([(4, clip("Run")), (0, clip("Idle")), (2, clip("Walk"))])
        frames = self.play(space, *({"blend_position": at} for at in (-1.0, 0.5, 2.0, 9.0)))
        self.assertEqual([weights(f) for f in frames], [{"Idle": 1}, {"Idle": 0.75, "Walk": 0.25}, {"Walk": 1}, {"Run": 1}])
        space.blend_mode = 1
        self.assertEqual([weights(f) for f in self.play(space, {"closest": -1}, {"closest": 2})], [{}, {"Walk": 1}])

    def test_a_plane(self):
        corners = {"A": (0, 0), "B": (1, 0), "C": (0, 1), "D": (1, 1)}
        space = gd.AnimationNodeBlendSpace2D([(gd.Vector2(*at), clip(name)) for name, at in corners.items()], [(0, 1, 2), (1, 2, 3)])
        frames = self.play(space, *({"blend_position": gd.Vector2(*at)} for at in ((0.25, 0.5), (0.75, 0.75), (3, 0.25), (-1, -1))))
        expected = [{"A": 0.25, "B": 0.25, "C": 0.5}, {"B": 0.25, "C": 0.25, "D": 0.5}, {"B": 0.75, "D": 0.25}, {"A": 1}]
        self.assertEqual([weights(f) for f in frames], expected)
        self.assertEqual(frames[0]["params"], {"blend_position.x": 0.25, "blend_position.y": 0.5})

    def test_blends_share_the_base_layer(self):
        shot = gd.AnimationNodeOneShot(fadein_time=4 / 64, fadeout_time=8 / 64)
        switch = gd.AnimationNodeTransition(xfade_time=4 / 64, xfade_curve=None)
        for node, parameters, expected in (
            (gd.AnimationNodeBlend2(), {"blend_amount": 0.25}, {"A": 0.75, "B": 0.25}),
            (gd.AnimationNodeBlend3(), {"blend_amount": -0.25}, {"A": 0.25, "B": 0.75}),
            (shot, {"active": False}, {"A": 1}),
            (shot, {"active": True, "internal_active": True, "fade_in_remaining": 2 / 64}, {"A": 0.75, "B": 0.25}),
            (shot, {"active": True, "internal_active": False, "fade_out_remaining": 3 / 64}, {"A": 0.5, "B": 0.5}),
            (switch, {"current_index": 2, "prev_index": 0, "prev_xfading": 2 / 64}, {"A": 0.75, "C": 0.25}),
            (switch, {"current_index": 1, "prev_index": -1}, {"B": 1}),
        ):
            with self.subTest(parameters):
                (frame,) = self.play(wired(node, *map(clip, "ABC")), {"Top/" + key: value for key, value in parameters.items()})
                self.assertEqual((weights(frame), len(frame["layers"])), (expected, 1))

    def test_what_is_added_or_filtered_is_a_layer(self):
        for node, amount, base, above in (
            (gd.AnimationNodeAdd2(), "add_amount", "A", "B"),
            (gd.AnimationNodeSub2(), "sub_amount", "A", "B"),
            (gd.AnimationNodeAdd3(), "add_amount", "B", "C"),
            (gd.AnimationNodeBlend2(filter_enabled=True), "blend_amount", "A", "B"),
        ):
            with self.subTest(type(node).__name__):
                (frame,) = self.play(wired(node, *map(clip, "ABC")), {"Top/" + amount: 0.25})
                self.assertEqual((weights(frame), weights(frame, -1), frame["layers"][-1]["weight"]), ({base: 1}, {above: 1}, 0.25))

    def test_two_plays_of_a_clip_have_their_own_ids_and_times(self):
        root = wired(gd.AnimationNodeBlend2(), clip("Walk"), clip("Walk", play_mode=1))
        (frame,) = self.play(root, {"Top/blend_amount": 0.5, "In1/current_position": 0.25, "In1/current_length": 1.0})
        self.assertEqual([(c["id"], c["time"]) for c in frame["layers"][0]["clips"]], [("parameters/In0/", 0), ("parameters/In1/", 0.75)])


class Socket(Case):
    def setUp(self):
        super().setUp()
        # Bound but not yet listening: connections are refused, and the port stays ours.
        self.server = self.stack.enter_context(socket.socket())
        self.server.bind(("127.0.0.1", 0))
        self.server.settimeout(TIMEOUT)
        self.start(port=self.server.getsockname()[1])

    def run_for(self, frames):
        for _ in range(frames):
            self.game.tick()

    def accept(self):
        with self.server.accept()[0] as connection:
            connection.settimeout(TIMEOUT)
            return self.stack.enter_context(connection.makefile("rb"))

    def test_it_waits_for_a_viewer_and_greets_each_with_the_header(self):
        self.run_for(100)
        self.server.listen()
        for _ in range(2):
            self.run_for(100)
            with self.accept() as viewer:
                self.assertEqual(parse(viewer.readline())["format"], "fadescope capture")
                self.assertGreater(parse(viewer.readline())["time"], 100 / 64)

    def test_a_stalled_viewer_costs_whole_frames_and_no_wait(self):
        self.server.listen()
        self.game.step = 1
        self.game.script["keys"] = "W " * 10000
        self.run_for(2000)
        viewer = self.accept()
        viewer.readline()
        frames = []
        while not frames or frames[-1]["time"] <= 2000:
            frames.append(parse(viewer.readline()))
            self.run_for(1)
        self.assertLess(len(frames), 1500)
        for before, frame in zip(frames, frames[1:]):
            self.assertEqual("teleport" in frame, frame["time"] != before["time"] + 1)


class Listener(Case):
    def test_a_cut_is_the_only_pop(self):
        command = [FADESCOPE, "record", "--listen", "0", "-o", self.file]
        listener = self.stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        self.stack.callback(listener.kill)
        greeting = listener.stderr.readline().strip()
        self.assertRegex(greeting, r"^Listening on 127\.0\.0\.1:\d+$")

        tree = gd.AnimationTree(tree_root=machine(0), parameters={"blend": gd.Vector2(0, 1), "grounded": True})
        self.hero.children = [self.model, tree]
        game = self.start(port=int(greeting.rpartition(":")[2]))
        for tick in range(128):
            tree.parameters["playback"] = playback("Walk" if tick >= 63 else "Idle")
            tree.parameters |= {"Idle/current_position": tick / 64, "Walk/current_position": tick / 64 - 1}
            self.skeleton.modified[1] = gd.Transform3D(y=1.5, z=0.02 * math.sin(tick / 20) + (0.3 if tick >= 64 else 0))
            if tick == 96:
                self.model.global_transform = self.skeleton.global_transform = gd.Transform3D(x=50)
                game.script["mark_teleport"]()
            game.tick()
        game.quit()
        errors = listener.communicate(timeout=TIMEOUT)[1]
        self.assertEqual((listener.returncode, len(self.lines())), (0, 1 + 128), errors)

        report = subprocess.run([FADESCOPE, "check", self.file, "--json"], capture_output=True, timeout=TIMEOUT)
        faults = [(f["kind"], f["tick"], f["cause"]) for f in parse(report.stdout)["findings"] if f["kind"] in ("pop", "weights")]
        self.assertEqual(faults, [("pop", 64, "cut")])


if __name__ == "__main__":
    unittest.main()
