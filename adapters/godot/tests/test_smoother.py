"""The smoother against the Rust one, and in a small game."""

import json
import math
import os
import pathlib

from captures import applied, chunks, matrix
from motion import apart, skating, worst_pop
from support import MILLIMETRE, Case

CUTS = [[0, "Walk"], [1.2, "Wave"], [2.1, "Walk"], [2.9, "Wave"]]
STOPS = {
    "script": [[0, "Idle"], [0.6, "Walk"], [2.1, "Idle"], [3.4, "Walk"], [4.7, "Idle"]],
    "seconds": 6,
    "fade": 0.25,
}
MIXERS = ["player", "machine", "teleport", "transition", "one_shot", "space", "layer"]


def points(joints, pose):
    """Each joint's origin, and a point 10 cm along each of two of its axes."""
    worlds = []
    for joint, numbers in zip(joints, chunks(pose, 10)):
        local = matrix(numbers[:3], numbers[3:7], numbers[7:])
        worlds.append(local if joint["parent"] is None else [applied(worlds[joint["parent"]], axis) for axis in local])
    return [applied(world, at) for world in worlds for at in ((0, 0, 0, 1), (0.1, 0, 0, 1), (0, 0.1, 0, 1))]


class Vectors(Case):
    def test_it_draws_what_the_rust_one_does(self):
        path = os.environ["SMOOTHER_VECTORS"]
        self.assertEqual(self.finish(self.start_godot(path, script="vectors.gd")), [])
        vectors = json.loads(pathlib.Path(path).read_text())
        joints, drawn = vectors["joints"], json.loads((self.folder / "drawn.json").read_text())
        for scene, poses in zip(vectors["scenes"], drawn, strict=True):
            with self.subTest(scene["name"]):
                pairs = zip(scene["frames"], poses, strict=True)
                gaps = [max(map(math.dist, points(joints, one["drawn"]), points(joints, pose))) for one, pose in pairs]
                self.assertEqual([(at, gap) for at, gap in enumerate(gaps) if not gap < MILLIMETRE / 10][:3], [])


class Pops(Case):
    def hidden(self, **settings):
        plain, smoothed = self.game(**settings), self.game(smoother=True, **settings)
        self.assertGreater(worst_pop(plain), 0.06)
        self.assertLess(worst_pop(smoothed), 0.03)
        self.assertLess(apart(plain, smoothed)[-1], MILLIMETRE / 10)
        return smoothed

    def test_a_cut_needs_no_trigger_in_any_mixer(self):
        for mixer in MIXERS:
            with self.subTest(mixer):
                self.hidden(mixer=mixer, script=CUTS)

    def test_at_any_frame_rate(self):
        for fps in (30, 144):
            with self.subTest(fps):
                self.hidden(fps=fps, script=CUTS)

    def test_a_mixer_that_runs_in_physics_is_followed(self):
        self.hidden(fps=144, physics_rate=50, mixes_in_physics=True, script=CUTS)

    def test_an_interrupted_fade_and_a_restart(self):
        self.hidden(mixer="transition", fade=0.3, script=[[0, "Walk"], [1, "Wave"], [1.15, "Idle"]])
        self.hidden(mixer="teleport", script=[[0, "Walk"], [1.3, "Walk"]])

    def test_a_seam(self):
        self.hidden(script=[[0, "Walk"]], has_seam=True, seconds=3.8)

    def test_clips_that_turn_the_skeleton_itself(self):
        self.hidden(script=CUTS, turns_the_skeleton=True)

    def test_nodes_in_place_of_a_skeleton(self):
        self.hidden(mixer="player", script=CUTS, is_rigid=True)

    def test_ordinary_fades_and_clean_laps_are_left_alone(self):
        for mixer in ("player", "machine", "transition", "one_shot"):
            with self.subTest(mixer):
                settings = {"mixer": mixer, "script": CUTS, "fade": 0.25}
                self.assertLess(max(apart(self.game(**settings), self.game(smoother=True, **settings))), 1e-5)


class Feet(Case):
    def setUp(self):
        super().setUp()
        self.game(**STOPS)
        both = ["--set", "foot_lock.enabled=true", "--set", "smoother.enabled=true"]
        self.fadescope("cure", self.last, *both, "--runtime", "cures.json")

    def both(self, **settings):
        return self.game(**settings), self.game(smoother=True, cures="res://cures.json", **settings)

    def test_starts_and_stops_skate_a_third_as_far(self):
        worlds = [
            {},
            {"fps": 30},
            {"fps": 144},
            {"fps": 144, "physics_rate": 60},
            {"slope": 15},
            {"platform": [1, 0.3, -0.5]},
            {"teleport": 130},
            {"mixer": "player"},
        ]
        for world in worlds:
            with self.subTest(world):
                plain, smoothed = self.both(**STOPS, **world)
                before, after = (skating(one, world.get("platform", (0, 0, 0))) for one in (plain, smoothed))
                self.assertGreater(before, 0.5)
                self.assertLess(after, before / 3)
                self.assertLess(worst_pop(smoothed), 0.03 * max(1, 60 / world.get("fps", 60)))

    def test_legs_under_a_skeleton_that_clips_turn(self):
        settings = {**STOPS, "turns_the_skeleton": True}
        self.game(**settings)
        self.fadescope("cure", self.last, "--set", "foot_lock.enabled=true", "--runtime", "cures.json")
        chain = json.loads((self.folder / "cures.json").read_text())["lock"]["chain"]
        self.assertEqual(chain[0]["name"], "Skeleton3D")
        before, after = map(skating, self.both(**settings))
        self.assertLess(after, before / 3)

    def test_steady_play_is_left_alone(self):
        worlds = [{}, {"fps": 30}, {"fps": 144}, {"platform": [1, 0.3, -0.5]}, {"teleport": 130}]
        for clip, world in [(clip, world) for clip in ("Idle", "Walk", "Run") for world in worlds]:
            with self.subTest(clip=clip, **world):
                gaps = apart(*self.both(script=[[0, clip]], **world))
                self.assertLess(max(gaps[len(gaps) // 2 :]), MILLIMETRE)

    def test_a_gait_that_is_nearly_right_is_left_alone(self):
        self.assertLess(max(apart(*self.both(script=[[0, "Walk"]], speeds={"Walk": 1.22}))), MILLIMETRE)

    def test_a_pause_holds_the_pose_and_changes_nothing_after_it(self):
        settings = {**STOPS, "fade": 0, "smoother": True, "cures": "res://cures.json"}
        unpaused = self.game(**settings)
        for kind in ("tree", "time_scale"):
            with self.subTest(kind):
                paused = self.game(pause=[131, 160, kind], **settings)
                by_time = {round(frame["time"] * 60): frame for frame in unpaused.frames}
                unpaused.frames, every = (
                    [by_time[round(one["time"] * 60)] for one in paused.frames[:-2]],
                    unpaused.frames,
                )
                del paused.frames[-2:]
                self.assertLess(max(apart(unpaused, paused)), MILLIMETRE)
                unpaused.frames = every

    def test_a_wrong_file_is_one_warning_and_pops_are_still_hidden(self):
        text = (self.folder / "cures.json").read_text()
        (self.folder / "renamed.json").write_text(text.replace("shin.L", "calf.L"))
        (self.folder / "other.json").write_text("[1]")
        for name, warning in (("renamed", "there is no joint `calf.L`"), ("other", "cannot read res://other.json")):
            smoothed = self.game(script=CUTS, smoother=True, cures=f"res://{name}.json", warns=[warning])
            self.assertLess(worst_pop(smoothed), 0.03)
