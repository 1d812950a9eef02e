"""Judges what Wire.exe and Scenes.exe send. ../test builds them, and sets BUILD and FADESCOPE."""

import base64
import contextlib
import json
import math
import os
import re
import socket
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
FADESCOPE = os.environ["FADESCOPE"]
TIMEOUT = 60
AWKWARD = 'a"b\\c\n\t\0 é歩😀 \ufffd \ufffd'


def parse(line):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(line, parse_constant=refuse)


def clips(frame, layer=0):
    return [(c["name"], c["weight"], c["time"]) for c in frame["layers"][layer]["clips"]]


def ids(frame):
    return [c["id"] for c in frame["layers"][0]["clips"]]


def unpack(text, kind="f"):
    return [round(number, 4) for (number,) in struct.iter_unpack("<" + kind, base64.b64decode(text))]


def only_frames(lines):
    return [line for line in lines if "time" in line]


class Case(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.file = self.folder / "runs" / "out.capture"

    def start(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.stack.enter_context(subprocess.Popen(list(map(str, command)), cwd=self.folder, text=True, **pipes))
        self.stack.callback(process.kill)
        return process

    def finish(self, process, status=0):
        output, errors = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, status, errors)
        return output

    def play(self, program, scene, target="runs/out.capture"):
        return self.finish(self.start("mono", BUILD / f"{program}.exe", scene, target))

    def lines(self):
        return [parse(line) for line in self.file.read_text(encoding="utf-8").splitlines()]

    def frames(self, program, scene):
        self.assertEqual(self.play(program, scene), "")
        return only_frames(self.lines())

    def parts(self, kind):
        return [line[kind] for line in self.lines() if kind in line]

    def joint_names(self):
        return [joint["name"] for joint in self.lines()[0]["joints"]]


class Json(Case):
    def test_text_is_escaped_and_numbers_ignore_the_locale(self):
        self.play("Wire", "awkward")
        header, first, *_ = self.lines()
        self.assertEqual(header["character"], AWKWARD)
        self.assertEqual(first["root"], [1.5, 0, -2.25, 0, 0, 0, 1])
        self.assertEqual((first["keys"], first["yaw"]), ("W Shift", -45.5))
        self.assertEqual(first["params"], {AWKWARD: 0.25, "grounded": True})
        self.assertEqual(first["events"], [AWKWARD])
        self.assertEqual(clips(first), [(AWKWARD, 1, 0.5)])
        self.assertEqual(first["ground"], {"grounded": True})

    def test_what_is_not_finite_is_left_out_and_named(self):
        _, bad, later, *_ = self.frames("Wire", "awkward")
        self.assertEqual(bad["nan"], "Joint1")
        self.assertFalse({"root", "pose", "teleport"} & set(bad))
        self.assertEqual((bad["params"], clips(bad), bad["events"]), ({}, [], ["not finite"]))
        self.assertNotIn("yaw", bad)
        self.assertNotIn("events", later)

    def test_time_never_goes_back(self):
        frames = self.frames("Wire", "awkward")
        self.assertEqual([f["time"] for f in frames], [10, 10.5, 11, 11, 11.25])
        self.assertEqual(["teleport" in f for f in frames], [False, False, False, True, False])
        self.assertEqual([f.get("dropped") for f in frames], [None, None, 1, None, None])

    def test_numbers_are_rounded_to_six_decimals(self):
        params = self.frames("Wire", "numbers")[0]["params"]
        self.assertGreater(len(params), 5000)
        for exact, written in params.items():
            self.assertAlmostEqual(written, float(exact), delta=0.5001e-6 + abs(written) * 1e-15)


class Socket(Case):
    def setUp(self):
        super().setUp()
        # Bound but not yet listening: connections are refused, and the port stays ours.
        self.server = self.stack.enter_context(socket.socket())
        self.server.bind(("127.0.0.1", 0))
        self.server.settimeout(TIMEOUT)

    def launch(self):
        self.game = self.start("mono", BUILD / "Wire.exe", "commands", self.server.getsockname()[1])

    def tell(self, command):
        print(command, file=self.game.stdin, flush=True)
        return float(self.game.stdout.readline())

    def accept(self):
        with self.server.accept()[0] as connection:
            connection.settimeout(TIMEOUT)
            return self.stack.enter_context(connection.makefile("rb"))

    def test_it_waits_for_a_viewer_and_greets_each_with_the_header_and_the_clips(self):
        self.launch()
        self.tell("away")
        self.server.listen()
        headers, times = [], []
        for last in (False, True):
            viewer = self.accept()
            self.tell("ready")
            self.tell(1)
            headers.append(parse(viewer.readline()))
            lines = [parse(viewer.readline()) for _ in range(2)]
            self.assertEqual([line["clip"]["name"] for line in lines if "clip" in line], ["Still"])
            times.append(only_frames(lines)[0]["time"])
            if not last:
                viewer.close()
                self.tell("away")
        self.finish(self.game)
        self.assertEqual(headers[0]["format"], "fadescope capture")
        self.assertEqual(headers[0], headers[1])
        self.assertLess(times[0], times[1])

    def test_a_stalled_viewer_costs_whole_frames_and_no_wait(self):
        self.server.listen()
        self.launch()
        viewer = self.accept()
        # 50 MB, of which nothing is read: a game that waited would never answer.
        self.tell(20000)
        viewer.readline()
        frames = []
        while not frames or frames[-1]["time"] < 20000:
            frames += only_frames([parse(viewer.readline())])
            self.tell(1)
        self.assertLess(len(frames), 15000)
        self.assertTrue(all(len(frame["pose"]) == 7 * 60 for frame in frames))
        for before, frame in zip(frames, frames[1:]):
            self.assertEqual(frame.get("dropped", 0), frame["time"] - before["time"] - 1)
            self.assertNotIn("teleport", frame)

    def test_a_stalled_viewer_does_not_keep_the_thread_alive(self):
        self.server.listen()
        self.launch()
        self.accept()
        self.tell(20000)
        self.finish(self.game)


class Component(Case):
    def test_joints_reach_from_the_root_to_the_bones_and_rest_is_the_bind_pose_at_the_origin(self):
        frame = self.frames("Scenes", "Transition")[0]
        header = self.lines()[0]
        self.assertEqual([header[key] for key in ("version", "handed", "up", "character")], [2, "left", "y", "Hero"])
        self.assertNotIn("root_motion", header)
        joints = [(joint["name"], joint.get("parent"), joint["local"]) for joint in header["joints"]]
        chain = [("Hero", None, 0), ("Armature", 0, 0), ("Hips", 1, 1), ("Head", 2, 0.6)]
        self.assertEqual(joints, [(name, parent, [0, y, 0, 0, 0, 0, 1, 1, 1, 1]) for name, parent, y in chain])
        rest = 2 * [0, 0, 0, 0, 0, 0, 1] + [0, 0.9, 0, 0.6, 0, 0, 0.8] + [0, 1.7, 0.2, 0.6, 0, 0, 0.8]
        self.assertEqual([round(number, 4) for number in header["rest"]], rest)
        self.assertEqual(frame["root"], [10, 0, 0, 0, 0.707107, 0, 0.707107])
        self.assertEqual(frame["pose"][21:24], [10, 1.6, 0])

    def test_the_header_says_whether_the_animator_applies_root_motion(self):
        self.frames("Scenes", "RootMotion")
        self.assertIs(self.lines()[0]["root_motion"], True)

    def test_a_controller_gives_states_weights_seconds_and_params(self):
        idle, fade, backwards = frames = self.frames("Scenes", "Transition")
        self.assertEqual([f["layers"][0]["state"] for f in frames], ["Idle", "Move", "Move"])
        layers = [(layer["name"], layer["weight"]) for layer in idle["layers"]]
        self.assertEqual(layers, [("Base Layer", 1), ("Arms", 0.5), ("Breath", 1)])
        self.assertEqual(clips(idle), [("Idle", 1, 0.5)])
        self.assertEqual(clips(idle, 1), [("Jump", 1, 0.8)])
        self.assertEqual(clips(fade), [("Idle", 0.75, 1), ("Walk", 0.125, 0.5), ("Run", 0.125, 0.25)])
        self.assertEqual(clips(backwards), [("Walk", 1, 0.75)])
        self.assertEqual(idle["params"], {"speed": 1.5, "combo": 2, "grounded": True, "slope": 0.25})

    def test_a_blend_tree_is_one_node_and_layers_have_masks(self):
        idle, fade, moving = (frame["layers"][0] for frame in self.frames("Scenes", "Transition"))
        old, new = idle["current"], fade["current"]
        self.assertNotEqual(old, new)
        self.assertEqual([(c["node"], c["id"]) for c in fade["clips"]], [("Idle", old), ("Move", new), ("Move", new)])
        self.assertEqual(fade["switch"], {"name": "Idle -> Move", "setting": "Transition Duration", "duration": 0.25})
        self.assertEqual((moving["current"], "switch" in moving), (new, False))
        node = {"name": "Move", "kind": "Blend Tree Simple1D", "by": ["speed"]}
        self.assertEqual(self.parts("tree")[-1], {"layers": [{}, {"mask": [3]}, {"additive": True}], "nodes": [node]})

    def test_a_humanoid_mask_goes_by_body_parts(self):
        self.frames("Scenes", "Humanoid")
        names = self.joint_names()
        self.assertEqual(
            [" ".join(names[joint] for joint in layer["mask"]) for layer in self.parts("tree")[-1]["layers"][1:]],
            ["Hips", "Spine Chest UpperChest", "Head Neck LeftEye Jaw", "LeftUpperLeg LeftToes", "RightUpperLeg"]
            + ["LeftShoulder LeftHand", "RightHand", "LeftThumbProximal", "RightThumbProximal"],
        )

    def test_a_build_names_states_by_their_clips_and_is_told_its_masks(self):
        (frame,) = self.frames("player/Scenes", "Described")
        self.assertEqual([clip["node"] for clip in frame["layers"][0]["clips"]], ["Run", "Run"])
        self.assertEqual(self.parts("tree")[-1]["layers"], [{}, {"mask": [3], "additive": True}])

    def test_switches_have_the_names_of_the_editor(self):
        layers = [frame["layers"][0] for frame in self.frames("Scenes", "Switches")]
        cut = ("Jump -> Move", 0)
        self.assertEqual(
            [tuple(layer["switch"].values()) for layer in layers if "switch" in layer],
            [("Take off", "Transition Duration", 0.2), cut, ("AnyState -> Jump", "Transition Duration", 0.3), cut]
            + [("Move -> Jump", "the duration passed to CrossFade", 0.4), cut, ("Move -> Move", 0)],
        )
        for before, layer in zip(layers, layers[1:]):
            self.assertEqual("switch" in layer, layer["current"] != before["current"])

    def test_motion_time_sets_the_time_of_a_clip(self):
        frames = self.frames("Scenes", "MotionTime")
        self.assertEqual([clips(frame)[0][2] for frame in frames], [0.4, 0.2, 0.8])
        self.assertEqual(len({frame["layers"][0]["current"] for frame in frames}), 1)

    def test_negative_speeds_of_leaves_states_multipliers_and_playables(self):
        *states, graph = self.frames("Scenes", "Backwards")
        self.assertEqual([clips(frame)[0][2] for frame in states], [0.25, 0.75, 0.25, 0.625])
        self.assertEqual(len({frame["layers"][0]["current"] for frame in states}), 1)
        self.assertEqual(clips(graph), [("Walk", 0.5, 0.75), ("Jump", 0.5, 0)])

    def test_each_play_of_a_state_has_its_own_id(self):
        frames = self.frames("Scenes", "SelfTransition")
        self.assertEqual(
            [[clip[1:] for clip in clips(frame)] for frame in frames],
            [[(1, 0.4)], [(0.75, 0.6), (0.25, 0)], [(1, 0.2)], [(0.5, 0.4), (0.5, 0)]],
        )
        self.assertEqual([ids(frame) for frame in frames], [[1], [1, 2], [2], [2, 3]])

    def test_an_interruption_fades_from_a_held_pose(self):
        frames = self.frames("Scenes", "Interruption")[1:]
        self.assertEqual(
            [clips(frame) for frame in frames],
            [
                [("(held pose)", 0.75, 0), ("Jump", 0.25, 0)],
                [("(held pose)", 0.25, 0), ("Jump", 0.75, 0.2)],
                [("Jump", 1, 0.4)],
                [("Jump", 1, 0.6)],
            ],
        )
        self.assertTrue(frames[0]["layers"][0]["clips"][0]["held"])
        self.assertEqual([frame["layers"][0].get("switch", {}).get("name") for frame in frames], ["Move -> Jump"] + 3 * [None])

    def test_a_graph_multiplies_weights_and_keeps_a_short_sum(self):
        mixers, timeline, own = self.frames("Scenes", "Mixers")
        self.assertEqual(clips(mixers), [("Walk", 0.25, 3.5), ("Run", 0.25, 0.25), ("Walk", 0.25, 0)])
        self.assertEqual([clip.get("node") for clip in mixers["layers"][0]["clips"]], ["Gait", "Gait", None])
        self.assertEqual([id == ids(mixers)[0] for id in ids(mixers)], [True, True, False])
        self.assertEqual((mixers["layers"][1]["weight"], clips(mixers, 1)), (0.5, [("Jump (additive)", 1, 0.8)]))
        self.assertEqual(clips(timeline), [("Idle", 0.75, 0), ("Jump", 0.25, 0)])
        self.assertEqual([frame["layers"][0]["state"] for frame in (mixers, timeline)], ["Move", "Idle"])
        self.assertNotIn("current", timeline["layers"][0])
        self.assertEqual(clips(own), [("Run", 1, 0)])

    def test_the_editor_finds_a_graph_while_it_plays(self):
        self.assertEqual([clips(frame)[0][0] for frame in self.frames("Scenes", "Found")], ["Idle", "Idle", "Run", "Idle"])

    def test_a_build_with_no_controller_asks_for_the_graph(self):
        self.assertRegex(self.play("player/Scenes", "NothingPlays"), r"\Afadescope: .*FadescopeCapture\.Graph.*\n\Z")

    def test_clips_are_sampled_on_a_copy_and_have_only_their_own_tracks(self):
        frames = self.frames("Scenes", "Sampling")
        self.assertTrue(all(frame["pose"] == frames[0]["pose"] for frame in frames))
        self.assertEqual([clip[0] for clip in clips(frames[0])], ["Walk", "Walk (2)"])
        walk, long, long_continued, additive = self.parts("clip")

        (track,) = walk["tracks"]
        self.assertEqual((walk["duration"], walk["loop"], track["joint"], track["path"]), (1, True, 2, "rotation"))
        self.assertEqual(unpack(track["times"]), [round(key / 30, 4) for key in range(31)])
        for key, x in enumerate(unpack(track["values"])[::4]):
            self.assertAlmostEqual(x, math.sin(0.1 + 0.1 * math.sin(2 * math.pi * key / 30)), delta=1e-4)

        self.assertEqual((long["name"], long["more"], "more" in long_continued), ("Walk (2)", True, False))
        tracks = [(t["joint"], t["path"], len(unpack(t["times"]))) for t in long["tracks"] + long_continued["tracks"]]
        self.assertEqual(tracks, [(1, "rotation", 7201), (2, "rotation", 7201), (3, "position", 1), (3, "rotation", 7201)])

        values = unpack(additive["tracks"][0]["values"])
        self.assertEqual((additive["additive"], values[:3], values[-3:]), (True, [0, 0, 0], [0, 0, 0.1]))

    def test_each_surface_that_shows_is_sent_once(self):
        self.frames("Scenes", "Dressed")
        lines = self.parts("mesh")
        hat, cloth, strip = ([line for line in lines if line["id"] == id] for id in range(3))
        self.assertEqual([len(hat), len(cloth), len(strip), len(lines)], [1, 1, 3, 5])
        self.assertEqual(self.joint_names(), ["Hero", "Armature", "Hips", "Head", "Hat"])
        self.assertEqual((hat[0]["material"], hat[0]["joints"], "weights" in hat[0]), ("Hat", [4], False))

        (cloth,) = cloth
        self.assertEqual((cloth["material"], cloth["color"], cloth["joints"]), ("Cloth", [1, 0.214041, 0], [3, 2, 0]))
        self.assertEqual(unpack(cloth["binds"])[28:32], [0, -0.252, 0.864, 1])
        self.assertEqual(unpack(cloth["uvs"]), [0, 0.75, 1, 0.75, 0, 0.75])
        self.assertEqual((unpack(cloth["influences"], "i"), unpack(cloth["weights"])), (3 * [0, 1, 0, 0], 3 * [0.75, 0.25, 0, 0]))

        self.assertEqual([line.get("more") for line in strip], [True, True, None])
        positions = [number for line in strip for number in unpack(line["positions"])]
        indices = [number for line in strip for number in unpack(line["indices"], "i")]
        self.assertEqual(positions, [number for i in range(1, 10000) for number in (i % 2, i // 2, 0)])
        self.assertEqual(indices, [i + corner for i in range(9997) for corner in range(3)])

    def test_the_mesh_can_be_left_out(self):
        self.frames("Scenes", "Undressed")
        self.assertEqual((self.parts("mesh"), len(self.parts("clip"))), ([], 1))

    def test_an_unreadable_mesh_is_read_in_the_editor_and_is_one_warning_in_a_build(self):
        self.frames("Scenes", "Unreadable")
        self.assertEqual({line["id"] for line in self.parts("mesh")}, {0, 1, 2})
        self.assertEqual(self.play("player/Scenes", "Unreadable"), "fadescope: a mesh is not sent: Body: isReadable is false\n")
        self.assertEqual([line["material"] for line in self.parts("mesh")], ["Hat"])

    def test_a_character_controller_gives_the_ground(self):
        up = [0, 1, 0]
        self.assertEqual(
            [frame["ground"] for frame in self.frames("Scenes", "Standing")],
            [
                {"grounded": True, "height": -0.25, "normal": up},
                {"grounded": True, "height": -0.234375, "normal": up, "velocity": [2, 1, 0]},
                {"grounded": True},
                {"grounded": False, "height": -5, "normal": up},
                {"grounded": True, "height": 3},
            ],
        )

    def test_each_play_starts_again_and_moves_the_earlier_file_aside(self):
        self.play("Scenes", "SecondPlay")
        for play, name in enumerate(["out.1.capture", "out.2.capture", "out.capture"]):
            self.file = self.file.with_name(name)
            self.assertEqual([frame["time"] for frame in only_frames(self.lines())], [play + 1 / 64])
            self.assertEqual([clip["name"] for clip in self.parts("clip")], ["Idle"])

    def test_an_addition_that_fails_is_one_warning_and_frames_go_on(self):
        losses = {
            "BrokenExtras": ["a clip is not sent", "a mesh is not sent", "graphs are not looked for"]
            + ["masks and blend trees are not sent", "the ground is not sent"],
            "BrokenAsset": ["meshes are not sent", "only skinned bones are joints", "the controller's asset is not read"],
        }
        for scene, expected in losses.items():
            with self.subTest(scene):
                self.assertEqual(sorted(re.findall(r"^fadescope.*?: (.*?):", self.play("Scenes", scene), re.M)), expected)
                self.assertEqual([clips(frame) for frame in only_frames(self.lines())], 2 * [[("Idle", 1, 0)]])

    def test_marks_last_a_frame_and_a_file_outlives_changes(self):
        marked, ragdoll, enabled_again = self.frames("Scenes", "Lifetime")
        self.assertEqual((marked["events"], marked["teleport"]), (["step"], True))
        self.assertEqual(set(ragdoll), {"time", "root", "pose"})
        self.assertEqual(ragdoll["pose"][21:], [11, 1.6, 0] + marked["pose"][24:], "a destroyed joint follows its parent")
        self.assertTrue(enabled_again["teleport"])

    def test_physics_mode_sends_one_frame_a_step(self):
        self.assertEqual([frame["time"] for frame in self.frames("Scenes", "FixedSteps")], [0, 0.02, 0.04])

    def test_hidden_joints_leave_the_weights(self):
        self.assertIn("Optimize Game Objects", self.play("Scenes", "Optimized"))
        (frame,) = only_frames(self.lines())
        self.assertNotIn("joints", self.lines()[0])
        self.assertEqual(set(frame), {"time", "root", "layers"})

    def test_a_release_build_does_nothing_until_asked(self):
        self.assertEqual(self.play("Scenes", "Release"), "idle\n")
        self.assertEqual([frame["time"] for frame in only_frames(self.lines())], [2 / 64])

    def test_a_failure_is_one_warning(self):
        for scene, target in (("NoAnimator", "a.capture"), ("Throwing", "b.capture"), ("BadFile", self.folder)):
            with self.subTest(scene):
                self.assertRegex(self.play("Scenes", scene, target), r"\Afadescope stopped: .+\n\Z")

    def test_a_steady_frame_makes_no_garbage(self):
        controller, graph = (line.split() for line in self.play("Scenes", "Cost").splitlines())
        print(f"\n60 joints, median frame: {controller[1]} us with a controller, {graph[1]} us with a graph")
        self.assertEqual((controller[0], graph[0]), ("0", "0"))


class Listener(Case):
    def record(self, program, scene):
        """Returns the file that fadescope wrote, and its frames."""
        heard = self.folder / f"{scene}.capture"
        listener = self.start(FADESCOPE, "record", "--listen", "0", "-o", heard)
        greeting = listener.stderr.readline().strip()
        self.assertRegex(greeting, r"^Listening on 127\.0\.0\.1:\d+$")
        self.play(program, scene, greeting.rpartition(":")[2])
        self.finish(listener)
        return heard, only_frames(parse(line) for line in heard.read_text(encoding="utf-8").splitlines())

    def findings(self, capture):
        return parse(self.finish(self.start(FADESCOPE, "check", capture, "--json"), status=1))["findings"]

    def test_every_line_is_accepted(self):
        names = "Transition SelfTransition Interruption Switches Mixers Optimized Humanoid Dressed Standing Backwards"
        for scene in [("Wire", "awkward"), *(("Scenes", name) for name in names.split())]:
            with self.subTest(scene):
                self.play(*scene)
                self.assertEqual([f["time"] for f in self.record(*scene)[1]], [f["time"] for f in only_frames(self.lines())])

    def test_a_cut_is_the_only_pop_over_the_link_and_in_a_file(self):
        heard, frames = self.record("Scenes", "Cut")
        self.assertEqual(len(frames), 128)
        self.play("Scenes", "Cut")
        for capture in (heard, self.file):
            faults = [(f["kind"], f["tick"], f["cause"]) for f in self.findings(capture) if f["kind"] in ("pop", "weights")]
            self.assertEqual(faults, [("pop", 64, "cut")])

    def test_culled_frames_are_dropped_and_no_pop(self):
        self.assertRegex(self.play("Scenes", "Culled"), r"\Afadescope: .*Always Animate.*\n\Z")
        self.assertEqual([(f["time"], f["dropped"]) for f in self.lines() if "dropped" in f], [(65 / 64, 32)])
        findings = [(finding["kind"], finding["subject"]) for finding in self.findings(self.file)]
        self.assertEqual(findings, [("unmeasured", "feet"), ("unmeasured", "dropped frames")])

    def test_the_capture_alone_remixes_to_its_poses(self):
        for scene in ("Layered", "Held"):
            with self.subTest(scene):
                heard, _ = self.record("Scenes", scene)
                capture = parse(self.finish(self.start(FADESCOPE, "inspect", heard, "--json")))["capture"]
                self.assertTrue(capture["has_mesh"])
                # The scene's curves are sines, which 30 keys a second follow to about 3 mm at the head.
                self.assertLess(capture["remix_miss"], 0.005)


def mirrored(pose):
    """Between right-handed joints and Unity's, either way."""
    return [number * (-1 if at % 10 in (0, 4, 5) else 1) for at, number in enumerate(pose)]


def points(joints, pose):
    """Each joint's origin, and a point 10 cm along each of two of its axes."""

    def carried(joint, point):
        if joint is None:
            return point
        (*at, x, y, z, w), scale = pose[10 * joint :][:7], pose[10 * joint + 7 :][:3]
        point = [number * factor for number, factor in zip(point, scale)]
        twice = [2 * number for number in cross((x, y, z), point)]
        moved = [a + p + w * t + c for a, p, t, c in zip(at, point, twice, cross((x, y, z), twice))]
        return carried(joints[joint]["parent"], moved)

    return [carried(joint, at) for joint in range(len(joints)) for at in ((0, 0, 0), (0.1, 0, 0), (0, 0.1, 0))]


def cross(a, b):
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


class Smoother(Case):
    def setUp(self):
        super().setUp()
        self.vectors = json.loads(Path(os.environ["SMOOTHER_VECTORS"]).read_text())

    def smooth(self, scene, cures, mixer):
        """The scene's poses, right-handed, and the component's warnings. Its base only turns about the vertical."""
        frames, ids = [], {}
        for frame in scene["frames"]:
            plays = [[ids.setdefault(play[0], len(ids)), *play[1:]] for play in frame["plays"]]
            half, (x, y, z) = math.atan2(frame["base"][6], frame["base"][8]) / 2, frame["ground_velocity"]
            placement = mirrored([*frame["base"][9:], 0, math.sin(half), 0, math.cos(half), 1, 1, 1])
            turned = {"given": mirrored(frame["given"]), "placement": placement, "ground_velocity": [-x, y, z]}
            frames.append({**frame, **turned, "plays": plays, "drawn": None})
        joints = [{**joint, "name": joint["name"].replace(".", "_")} for joint in self.vectors["joints"]]
        (self.folder / "scene.json").write_text(json.dumps({"joints": joints, "frames": frames}))
        (self.folder / "cures.json").write_text(cures)
        process = self.start("mono", BUILD / "Smoothing.exe", "scene.json", "cures.json", mixer)
        output, warnings = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, 0, warnings)
        return [mirrored(parse(line)) for line in output.splitlines()], warnings

    def test_it_draws_what_the_rust_one_does(self):
        joints = self.vectors["joints"]
        for scene in self.vectors["scenes"]:
            for mixer in ("graph", "controller"):
                with self.subTest(scene["name"], mixer=mixer):
                    poses, warnings = self.smooth(scene, json.dumps(scene["cures"]), mixer)
                    pairs = zip(scene["frames"], poses, strict=True)
                    gaps = [max(map(math.dist, points(joints, one["drawn"]), points(joints, pose))) for one, pose in pairs]
                    self.assertEqual(([(at, gap) for at, gap in enumerate(gaps) if not gap < 1e-4][:3], warnings), ([], ""))

    def test_a_wrong_file_is_one_warning_and_pops_are_still_hidden(self):
        scene = next(scene for scene in self.vectors["scenes"] if scene["name"] == "cuts")
        text = json.dumps(scene["cures"])
        alone, _ = self.smooth(scene, json.dumps({**scene["cures"], "lock": None}), "graph")
        self.assertGreater(max(math.dist(pose, frame["given"]) for pose, frame in zip(alone, scene["frames"])), 0.1)
        for cures, cause in ((text.replace("shin.L", "calf"), "no joint `calf`"), (text[:-1], "cut short"), ("[]", "object")):
            poses, warnings = self.smooth(scene, cures, "graph")
            self.assertRegex(warnings, f"^fadescope smoother: cures: .*{cause}.*\n$")
            self.assertEqual(poses, alone)


if __name__ == "__main__":
    unittest.main()
