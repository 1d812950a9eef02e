"""Plays the scenes of `scenes/` in Godot, and checks what the adapter sends. Run it through `../test`."""

import itertools
import json
import math
import re
import socket

from captures import Capture
from support import FADESCOPE, GODOT, MILLIMETRE, STRICT, TIMEOUT, Case


def weights(frame, layer=0):
    return {clip["name"]: round(clip["weight"], 3) for clip in frame["layers"][layer]["clips"]}


class Trees(Case):
    def test_a_blend_space_is_one_node_and_only_the_machine_switches(self):
        capture = self.remixed("machine_fades")
        self.assertEqual(capture.switches(), [(31, "Idle -> Move", "xfade_time", 0.2), (90, "Move -> Idle", None, 0)])
        currents = [frame["layers"][0]["current"] for frame in capture.frames]
        self.assertEqual([at for at in range(1, 120) if currents[at] != currents[at - 1]], [31, 90])
        self.assertEqual(weights(capture.frames[33]), {"walk": 0.25, "idle": 0.75})
        self.assertEqual(weights(capture.frames[65]), {"walk": 0.75, "run": 0.25})
        leaves = capture.frames[65]["layers"][0]["clips"]
        self.assertEqual([(clip["node"], clip["id"]) for clip in leaves], [("Move", currents[65])] * 2)
        self.assertIn({"name": "Move", "kind": "BlendSpace1D", "by": ["Move/blend_position"]}, capture.tree["nodes"])
        self.assertEqual(capture.frames[65]["params"], {"Move/blend_position": 0.25})

    def test_fades_from_start_and_to_end_keep_the_whole_weight(self):
        capture = self.remixed("machine_ends")
        self.assertEqual([weights(frame) for frame in capture.frames], [{"wave": 1}] * 30)

    def test_a_group_fades_in_and_out(self):
        names = [(at, name) for at, name, _, _ in self.remixed("machine_group").switches()]
        self.assertEqual(names, [(31, "Idle -> Move"), (61, "Walk -> Run"), (91, "Move -> Idle")])

    def test_a_one_shot_names_both_of_its_fades(self):
        capture = self.remixed("one_shot")
        self.assertEqual(capture.switches(), [(10, "Greet", "fadein_time", 0.1), (29, "Greet", "fadeout_time", 0.2)])
        self.assertEqual(weights(capture.frames[40]), {"idle": 0.917, "wave": 0.083})

    def test_a_filter_is_a_layer_with_a_mask(self):
        capture = self.remixed("filtered")
        self.assertEqual(capture.tree["layers"][1], {"additive": False, "mask": [capture.names.index("Arm")]})
        upper = capture.frames[50]["layers"][1]
        self.assertEqual((upper["name"], upper["weight"], weights(capture.frames[50], 1)), ("Aim", 0.75, {"wave": 1}))
        self.assertEqual(weights(capture.frames[50]), {"walk": 1})

    def test_the_base_is_what_moves_the_body(self):
        capture = self.remixed("body_added_to_a_blink")
        self.assertEqual(capture.switches(), [(31, "Idle -> Walk", "xfade_time", 0.2)])
        self.assertEqual(
            (weights(capture.frames[50], 1), capture.tree["layers"][1]), ({"blink": 1}, {"additive": True})
        )

    def test_a_tree_may_be_edited_while_it_plays(self):
        frames = self.remixed("tree_edited").frames
        self.assertEqual(len({frame["layers"][0]["current"] for frame in frames[:31]}), 1)
        self.assertEqual([weights(frames[at]) for at in (5, 15, 45)], [{"idle": 1}, {"walk": 1}, {"run": 1}])

    def test_random_trees_give_their_poses_back(self):
        scenes = [f"random_tree:{number}" for number in range(1, 61)]
        self.assertEqual(self.finish(self.start_godot(*scenes, script="random.gd")), [])
        gaps = [gap for scene in scenes for gap in self.read(scene).gaps()]
        self.assertEqual(len(gaps), 60 * 240)
        # The README's limit: a machine that changes state as it comes into play can be wrong for that frame.
        wrong = [at for at, gap in enumerate(gaps) if gap > MILLIMETRE]
        self.assertLessEqual(len(wrong), len(gaps) / 5000, wrong)
        self.assertEqual([at for at in wrong if at + 1 in wrong], [])


class Players(Case):
    def test_each_fade_has_its_length_and_the_setting_that_gave_it(self):
        capture = self.remixed("player_blends")
        expected = [
            (30, "idle -> walk", "playback_default_blend_time", 0.3),
            (60, "walk -> run", "blend_times", 0.15),
            (90, "run -> idle", "custom_blend", 0.1),
            (120, "idle -> walk", "custom_blend", 0),
        ]
        self.assertEqual(capture.switches(), expected)
        self.assertEqual(weights(capture.frames[92]), {"idle": 0.4, "run": 0.6})

    def test_play_in_every_frame_is_one_switch(self):
        switches = self.remixed("player_called_every_frame").switches()
        self.assertEqual(switches, [(30, "idle -> walk", "playback_default_blend_time", 0.3)])

    def test_a_flicker_between_clips_loses_no_frame(self):
        capture = self.play("player_flickers")
        self.assertEqual((len(capture.frames), len(capture.switches())), (1200, 599))
        self.assertLess(max(capture.gaps()), MILLIMETRE)

    def test_stop_queue_and_advance(self):
        switches = [switch[1:3] for switch in self.remixed("player_queues_and_stops").switches()]
        default = "playback_default_blend_time"
        self.assertEqual(switches, [("wave -> wave", None), ("wave -> walk", default), ("walk -> run", default)])

    def test_a_joint_that_the_next_clip_lacks_stays_as_it_was(self):
        self.assertTrue(self.remixed("player_with_unlike_clips").header["normalize"])

    def test_the_header_says_whether_the_mixer_has_root_motion(self):
        self.assertIs(self.play("imported_clips").header["root_motion"], True)
        self.assertNotIn("root_motion", self.play("in_physics").header)

    def test_a_mixer_in_physics_sends_a_frame_a_step(self):
        frames = self.remixed("in_physics").frames
        self.assertEqual([round(frame["time"] * 30, 6) for frame in frames], list(range(1, 31)))

    def test_random_players_give_their_poses_back(self):
        scenes = [f"random_player:{number}" for number in range(1, 25)]
        self.assertEqual(self.finish(self.start_godot(*scenes, script="random.gd")), [])
        for scene in scenes:
            gaps = self.read(scene).gaps()
            self.assertEqual((len(gaps), [at for at, gap in enumerate(gaps) if gap > MILLIMETRE]), (240, []), scene)


class Characters(Case):
    def test_clips_are_sent_as_godot_plays_them(self):
        capture = self.remixed("imported_clips")
        tracks = capture.clips["Moves/stride"]["tracks"]
        self.assertEqual(sorted(capture.names[joint] for joint in tracks), ["Arm", "Spine"])
        self.assert_near(tracks[1]["position"]["values"][1], (0, 0.6, 0))

    def test_only_clips_that_play_are_sent(self):
        self.assertEqual(list(self.remixed("compressed_clip").clips), ["walk"])

    def test_with_no_skeleton_the_animated_nodes_are_the_joints(self):
        capture = self.remixed("no_skeleton")
        self.assertEqual(
            [(joint["name"], joint.get("parent")) for joint in capture.joints],
            [("Model", None), ("Torso", 0), ("Arm", 1)],
        )
        self.assertEqual(capture.joints[1]["local"], [0, 1, 0, 0, 0, 0, 1, 1, 1, 1])
        self.assertEqual([mesh["joints"] for mesh in capture.meshes.values()], [[1], [2]])

    def test_the_root_is_upright_and_follows_the_node_that_turns(self):
        frames = self.remixed("child_turns").frames
        self.assert_near(frames[29]["root"], (0, 0, 0, 0, 0, 0, 1))
        self.assert_near(frames[30]["root"], (0, 0, 0, 0, 0.5**0.5, 0, 0.5**0.5))

    def test_a_chosen_root_may_be_scaled_and_meshes_left_out(self):
        capture = self.remixed("chosen_root")
        self.assert_near(capture.frames[5]["root"], (5, 0, 0, 0, 0, 0, 1))
        self.assert_near(capture.position(capture.frames[5], "Hips"), (5, 2, 0))
        self.assertEqual(capture.meshes, {})

    def test_visible_meshes_are_where_godot_draws_them(self):
        capture = self.remixed("meshes")
        self.assert_near(capture.header["rest"][7:10], (0, 1.6, 0))
        skin, hat = capture.meshes.values()
        self.assertEqual((skin["material"], skin["indices"]), ("Cloth", list(range(30000))))
        self.assert_near(skin["color"], (1, 0.214, 0))
        worlds = list(capture.remixed())[-1][1]
        self.assert_near(capture.vertices(skin, worlds)[-1], (0.3, 2.1, 2))
        self.assert_near([max(axis) for axis in zip(*capture.vertices(hat, worlds))], (0.005, 2.305, 0.005))

    def test_the_ground_is_sent_in_the_air_on_a_platform_and_at_its_edge(self):
        frames = self.play("ground").frames
        self.assertEqual(frames[5]["ground"], {"grounded": False, "height": 2, "normal": [0, 1, 0]})
        for ground in (frames[40]["ground"], frames[85]["ground"]):
            self.assertTrue(ground["grounded"])
            self.assert_near([ground["height"], *ground["normal"], *ground["velocity"]], (2, 0, 1, 0, 0.5, 0, 0))

    def test_the_pose_is_read_after_modifiers(self):
        capture = self.play("modifier")
        for frame in capture.frames:
            self.assertAlmostEqual(math.dist(capture.position(frame, "Hand"), capture.position(frame, "Arm")), 0.9, 4)

    def test_marks_last_a_frame_and_a_nan_is_no_teleport(self):
        frames = self.play("marks").frames
        self.assertEqual([at for at, frame in enumerate(frames) if "teleport" in frame], [2])
        self.assertEqual([frame.get("events") for frame in frames[1:4]], [None, ["step  \\v"], None])
        self.assertEqual((frames[3]["keys"], frames[3]["yaw"], frames[3]["params"]), ("W Shift", 90, {"slope": 0.5}))
        self.assertEqual((frames[4]["nan"], "pose" in frames[4], "root" in frames[4]), ("Arm", False, False))
        self.assertEqual(frames[5]["pose"][14:21], frames[3]["pose"][14:21])


class Manners(Case):
    def test_the_game_does_and_saves_the_same(self):
        self.assertEqual(self.finish(self.start_godot("untouched:0", "untouched:1")), [])
        stories = [(self.folder / f"untouched_{watched}.txt").read_text() for watched in (0, 1)]
        self.assertEqual(stories[0], stories[1])
        self.assertEqual(stories[1].count("stepped"), 2)
        saved = [(self.folder / f"untouched_{watched}.tscn").read_text() for watched in (0, 1)]
        self.assertEqual(*(re.sub(r'_\w{5}"| unique_id=\d+', "", text) for text in saved))
        self.assertEqual(len(self.read("untouched:1").frames), 100)

    def test_a_file_gets_every_frame_of_a_game_that_outruns_its_writer(self):
        self.assertEqual(self.finish(self.start_godot("slow_writer")), [])
        frames = self.read("slow_writer").frames
        self.assertEqual((len(frames), [frame for frame in frames if "dropped" in frame]), (3000, []))

    def test_earlier_captures_are_moved_aside(self):
        self.assertEqual(self.finish(self.start_godot("same_file:3", "same_file:4", "same_file:5")), [])
        self.assertEqual([len(self.read(name).frames) for name in ("same.1", "same.2", "same")], [3, 4, 5])

    def test_it_compiles_beside_a_games_own_names_and_strict_warnings(self):
        scripts = list(self.folder.glob("fadescope_*.gd"))
        names = {name for script in scripts for name in re.findall(r"(?m)^class _?(\w+):", script.read_text())}
        (self.folder / "own.gd").write_text("extends Node\n")
        with (self.folder / "project.godot").open("a") as settings:
            settings.write("[autoload]\n" + "".join(f'{name}="*res://own.gd"\n' for name in names))
            settings.write("[debug]\n" + "".join(f"gdscript/warnings/{name}=2\n" for name in STRICT))
        for script in scripts:
            self.assertEqual(self.finish(self.start(GODOT, "--headless", "--check-only", "-s", script.name)), [])

    def test_a_failure_is_one_warning(self):
        warnings = self.finish(self.start_godot("nothing_to_watch", "bad_host", "skeleton_freed"))
        self.assertEqual(len(warnings), 3, warnings)
        for warning, cause in zip(warnings, ("no Skeleton3D", "IP address", "freed")):
            self.assertRegex(warning, f"^WARNING: fadescope stopped: .*{cause}")
        self.assertEqual(len(self.read("skeleton_freed").frames), 5)


class Link(Case):
    def serve(self, key_count):
        self.server = self.stack.enter_context(socket.socket())
        self.server.settimeout(TIMEOUT)
        self.server.bind(("127.0.0.1", 0))
        self.godot = self.start_godot(f"until_told:{self.server.getsockname()[1]}:{key_count}")

    def wait_for(self, hundreds_of_frames):
        for _ in range(hundreds_of_frames):
            while (line := self.godot.stdout.readline()) != "played\n":
                self.assertNotEqual(line, "")

    def read_until(self, is_last):
        with self.server.accept()[0] as connection, connection.makefile(encoding="utf-8") as viewer:
            connection.settimeout(TIMEOUT)
            lines = [viewer.readline()]
            while not is_last(json.loads(lines[-1])):
                lines.append(viewer.readline())
        return Capture("".join(lines))

    def stop(self, *warnings):
        (self.folder / "enough").touch()
        self.assertEqual(set(self.finish(self.godot)), set(warnings))

    def test_each_viewer_gets_the_header_the_clips_and_the_mesh(self):
        self.serve(0)
        self.wait_for(2)
        self.server.listen()
        for _ in range(2):
            capture = self.read_until(lambda line: "mesh" in line)
            self.assertEqual((capture.header["version"], list(capture.clips)), (2, ["idle"]))
            self.assertGreater(capture.frames[0]["time"], 3)
        self.stop()

    def test_a_stalled_viewer_costs_whole_frames_and_no_wait(self):
        self.serve(5000)
        self.server.listen()
        self.wait_for(60)
        frames = self.read_until(lambda line: "dropped" in line).frames
        steps = [round((frame["time"] - before["time"]) * 60) for before, frame in itertools.pairwise(frames)]
        self.assertEqual(steps, [1] * (len(frames) - 2) + [frames[-1]["dropped"] + 1])
        self.assertNotIn("teleport", frames[-1])
        self.stop("WARNING: fadescope: the viewer is not keeping up; frames are dropped")

    def test_the_listener_finds_the_cut_and_no_other_pop(self):
        listener = self.start(FADESCOPE, "record", "--listen", "0", "-o", "live.capture")
        greeting = listener.stderr.readline().strip()
        self.assertRegex(greeting, r"^Listening on 127\.0\.0\.1:\d+$")
        self.assertEqual(self.finish(self.start_godot(f"live:{greeting.rpartition(':')[2]}")), [])
        errors = listener.communicate(timeout=TIMEOUT)[1]
        self.assertEqual((listener.returncode, len(self.read("live").frames)), (0, 120), errors)
        findings = json.loads(self.fadescope("check", "live.capture", "--json"))["findings"]
        faults = [(f["kind"], f["tick"], f["cause"]) for f in findings if f["kind"] in ("pop", "weights")]
        self.assertEqual(faults, [("pop", 60, "cut")])
        self.assertTrue(self.inspect("live")["has_mesh"])
        self.assertIn("Unchanged, the remix gives the game's poses back", self.fadescope("inspect", "live.capture"))
