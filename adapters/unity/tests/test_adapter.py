"""Judges what Wire.exe and Scenes.exe send. ../test builds them, and sets BUILD and FADESCOPE."""

import contextlib
import json
import os
import socket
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
    return [(c["name"], c["id"], c["weight"], c["time"]) for c in frame["layers"][layer]["clips"]]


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
        return self.lines()[1:]


class Json(Case):
    def test_text_is_escaped_and_numbers_ignore_the_locale(self):
        self.play("Wire", "awkward")
        header, first, *_ = self.lines()
        self.assertEqual(header["character"], AWKWARD)
        self.assertEqual(first["root"], [1.5, 0, -2.25, 0, 0, 0, 1])
        self.assertEqual((first["keys"], first["yaw"]), ("W Shift", -45.5))
        self.assertEqual(first["params"], {AWKWARD: 0.25, "grounded": True})
        self.assertEqual(first["events"], [AWKWARD])
        self.assertEqual(clips(first), [(AWKWARD, 0, 1, 0.5)])

    def test_what_is_not_finite_is_held_back_and_marked_once(self):
        good, bad, later, *_ = self.frames("Wire", "awkward")
        self.assertEqual((bad["root"], bad["pose"]), (good["root"], good["pose"]))
        self.assertEqual((bad["params"], clips(bad), bad["events"]), ({}, [], ["not finite"]))
        self.assertNotIn("yaw", bad)
        self.assertNotIn("events", later)

    def test_time_never_goes_back(self):
        frames = self.frames("Wire", "awkward")
        self.assertEqual([f["time"] for f in frames], [10, 10.5, 11, 11, 11.25])
        self.assertEqual(["teleport" in f for f in frames], [False, False, True, True, False])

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

    def test_it_waits_for_a_viewer_and_greets_each_with_the_header(self):
        self.launch()
        self.tell("away")
        self.server.listen()
        headers, times = [], []
        for last in (False, True):
            viewer = self.accept()
            self.tell("ready")
            self.tell(1)
            headers.append(parse(viewer.readline()))
            times.append(parse(viewer.readline())["time"])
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
            frames.append(parse(viewer.readline()))
            self.tell(1)
        self.assertLess(len(frames), 15000)
        self.assertTrue(all(len(frame["pose"]) == 7 * 60 for frame in frames))
        for before, frame in zip(frames, frames[1:]):
            self.assertEqual("teleport" in frame, frame["time"] != before["time"] + 1)

    def test_a_stalled_viewer_does_not_keep_the_thread_alive(self):
        self.server.listen()
        self.launch()
        self.accept()
        self.tell(20000)
        self.finish(self.game)


class Component(Case):
    def test_joints_are_the_bones_and_rest_is_the_bind_pose_at_the_origin(self):
        self.play("Scenes", "Transition")
        header, frame, *_ = self.lines()
        self.assertEqual((header["handed"], header["up"], header["character"]), ("left", "y", "Hero"))
        self.assertEqual(header["joints"], [{"name": "Armature"}, {"name": "Hips", "parent": 0}, {"name": "Head", "parent": 1}])
        rest = [0, 0, 0, 0, 0, 0, 1] + [0, 0.9, 0, 0.6, 0, 0, 0.8] + [0, 1.7, 0.2, 0.6, 0, 0, 0.8]
        self.assertEqual([round(number, 4) for number in header["rest"]], rest)
        self.assertEqual(frame["root"], [10, 0, 0, 0, 0.707107, 0, 0.707107])
        self.assertEqual(frame["pose"][14:17], [10, 1.6, 0])

    def test_a_controller_gives_states_weights_seconds_and_params(self):
        idle, fade, backwards = frames = self.frames("Scenes", "Transition")
        self.assertEqual([f["layers"][0]["state"] for f in frames], ["Idle", "Move", "Move"])
        self.assertEqual([(layer["name"], layer["weight"]) for layer in idle["layers"]], [("Base Layer", 1), ("Arms", 0.5)])
        self.assertEqual(clips(idle), [("Idle", 0, 1, 0.5)])
        self.assertEqual(clips(idle, 1), [("Jump", 0, 1, 0.8)])
        self.assertEqual(clips(fade), [("Idle", 0, 0.75, 1), ("Walk", 0, 0.125, 0.5), ("Run", 0, 0.125, 0.25)])
        self.assertEqual(clips(backwards), [("Walk", 0, 1, 0.75)])
        self.assertEqual(idle["params"], {"speed": 1.5, "combo": 2, "grounded": True, "slope": 0.25})

    def test_two_plays_of_a_clip_keep_their_ids(self):
        self.assertEqual(
            [[clip[1:] for clip in clips(frame)] for frame in self.frames("Scenes", "SelfTransition")],
            [[(0, 1, 0.4)], [(0, 0.75, 0.6), (1, 0.25, 0)], [(1, 1, 0.2)], [(1, 0.5, 0.4), (0, 0.5, 0)]],
        )

    def test_an_interruption_fades_from_the_frozen_blend(self):
        self.assertEqual(
            [clips(frame) for frame in self.frames("Scenes", "Interruption")[1:]],
            [
                [("Idle", 0, 0.375, 1), ("Walk", 0, 0.375, 0.25), ("Jump", 0, 0.25, 0)],
                [("Idle", 0, 0.125, 1), ("Walk", 0, 0.125, 0.25), ("Jump", 0, 0.75, 0.2)],
                [("Jump", 0, 1, 0.4)],
                [("Jump", 0, 1, 0.6)],
            ],
        )

    def test_a_graph_multiplies_weights_and_keeps_a_short_sum(self):
        mixers, timeline, own = self.frames("Scenes", "Mixers")
        self.assertEqual(clips(mixers), [("Walk", 0, 0.25, 3.5), ("Run", 0, 0.25, 0.25), ("Walk", 1, 0.25, 0)])
        self.assertEqual((mixers["layers"][1]["weight"], clips(mixers, 1)), (0.5, [("Jump", 0, 1, 0.8)]))
        self.assertEqual(clips(timeline), [("Idle", 0, 0.75, 0), ("Jump", 0, 0.25, 0)])
        self.assertEqual([frame["layers"][0]["state"] for frame in (mixers, timeline)], ["Move", "Idle"])
        self.assertEqual(clips(own), [("Run", 0, 1, 0)])

    def test_marks_last_a_frame_and_a_file_outlives_changes(self):
        marked, ragdoll, enabled_again = self.frames("Scenes", "Lifetime")
        self.assertEqual((marked["events"], marked["teleport"]), (["step"], True))
        self.assertEqual(set(ragdoll), {"time", "root", "pose"})
        self.assertEqual(ragdoll["pose"], marked["pose"])
        self.assertTrue(enabled_again["teleport"])

    def test_physics_mode_sends_one_frame_a_step(self):
        self.assertEqual([frame["time"] for frame in self.frames("Scenes", "Physics")], [0, 0.02, 0.04])

    def test_hidden_joints_leave_the_weights(self):
        self.assertIn("Optimize Game Objects", self.play("Scenes", "Optimized"))
        header, frame = self.lines()
        self.assertNotIn("joints", header)
        self.assertEqual(set(frame), {"time", "root", "layers"})

    def test_a_release_build_does_nothing_until_asked(self):
        self.assertEqual(self.play("Scenes", "Release"), "idle\n")
        self.assertEqual([frame["time"] for frame in self.lines()[1:]], [2 / 64])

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
        listener = self.start(FADESCOPE, "record", "--listen", "0", "-o", "heard.capture")
        greeting = listener.stderr.readline().strip()
        self.assertRegex(greeting, r"^Listening on 127\.0\.0\.1:\d+$")
        self.play(program, scene, greeting.rpartition(":")[2])
        self.finish(listener)
        return [parse(line) for line in (self.folder / "heard.capture").read_text(encoding="utf-8").splitlines()]

    def test_every_frame_is_accepted(self):
        scenes = [("Scenes", name) for name in ("Transition", "SelfTransition", "Interruption", "Mixers", "Optimized")]
        for scene in [("Wire", "awkward"), *scenes]:
            with self.subTest(scene):
                self.play(*scene)
                self.assertEqual([f["time"] for f in self.record(*scene)[1:]], [f["time"] for f in self.lines()[1:]])

    def test_a_cut_is_the_only_pop_over_the_link_and_in_a_file(self):
        self.assertEqual(len(self.record("Scenes", "Cut")), 1 + 128)
        self.play("Scenes", "Cut")
        for capture in ("heard.capture", self.file):
            findings = parse(self.finish(self.start(FADESCOPE, "check", capture, "--json"), status=1))["findings"]
            faults = [(f["kind"], f["tick"], f["cause"]) for f in findings if f["kind"] in ("pop", "weights")]
            self.assertEqual(faults, [("pop", 64, "cut")])


if __name__ == "__main__":
    unittest.main()
