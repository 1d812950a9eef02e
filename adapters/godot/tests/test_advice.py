"""Each test captures a small game, does what `cure` says as it is written, and captures the game again."""

import json
import re

from motion import apart
from support import HERE, Case

CUTS = {"script": [[0, "Idle"], [1, "Wave"], [2.5, "Idle"]]}
STOPS = {
    "script": [[0, "Idle"], [0.6, "Walk"], [2.1, "Idle"], [3.4, "Walk"], [4.7, "Idle"]],
    "seconds": 6,
    "fade": 0.25,
}
ASSIGNMENT = r"`(\w+ = [^`]+)`"


def changes_for(line, settings):
    """Adds what one line of advice asks for to the game's settings."""
    if named := re.match(r"On (?:the state machine's transition|the \w+ node|the OneShot|each .* plays) `(.+?)`", line):
        curves = [f"{field} = eased" for field in re.findall(r"give `(\w+)` a `Curve` from \(0, 0\) to \(1, 1\)", line)]
        settings["changes"] += [[named[1], code] for code in re.findall(ASSIGNMENT, line) + curves]
        if rate := re.search(r"pass (\S+) as the third argument of `play`", line):
            settings.setdefault("rates", {})[named[1]] = float(rate[1])
    elif added := re.search(rf"Add the state machine's transition `(.+?)` with {ASSIGNMENT}, and go by `travel", line):
        settings["changes"].append([added[1], added[2]])
        settings["blends"][added[1]] = None
    elif call := re.match(r"On the AnimationPlayer, once: `(.+)`", line):
        settings["changes"].append(["player", call[1]])
    elif call := re.match(r'On the AnimationPlayer, leave `(.+)` with `play\("(.+)", (.+)\)`', line):
        settings["blends"][f"{call[1]} -> {call[2]}"] = float(call[3])
    elif turn := re.match(r"On the model, below .*`(.+)`", line):
        settings["changes"].append(["Model", turn[1]])
    elif repaired := re.search(r"writes (.+) repaired.*`copy_keys`", line):
        settings.setdefault("repaired", ["res://clips.glb", []])[1].append(repaired[1])
    elif "FadescopeSmoother" in line:
        settings.update(smoother=True, cures="res://cures.json")
    elif not re.match("Make .* a cut|No node carries|The next switch", line):
        raise AssertionError(f"this cannot be followed: {line}")


class Advice(Case):
    def setUp(self):
        super().setUp()
        code = re.search(
            r"```gdscript\n(static func copy_keys.*?)```", (HERE.parent / "README.md").read_text(), re.DOTALL
        )
        (self.folder / "readme.gd").write_text(code[1])

    def follow(self, expected, **game):
        """The advice must match, and the worst of each kind of fault must then be as predicted."""
        self.game(**game)
        options = ["--runtime", "cures.json"] if "Smoother" in expected else ["--values-only"]
        report = json.loads(self.fadescope("cure", self.last, "--json", "--clips", "clips.glb", *options))
        advice = "\n".join(change["how"] for change in report["changes"])
        self.assertRegex(advice, expected)
        cured = {**game, "changes": [], "blends": dict(game.get("blends", {}))}
        for line in advice.splitlines():
            changes_for(line, cured)
        self.game(**cured)
        findings = json.loads(self.fadescope("check", self.last, "--json"))["findings"]
        gains = []
        for kind in ("pop", "foot_slide", "loop_seam"):
            was, predicted = (report[side].get(kind, {"worst": 0})["worst"] for side in ("before", "after"))
            real = max([one["value"] for one in findings if one["kind"] == kind], default=0)
            self.assertAlmostEqual(
                real, predicted, delta=max(0.01, 0.2 * predicted), msg=f"{kind}, from {was}\n{advice}"
            )
            gains.append(was - real)
        self.assertGreater(max(gains), 0.03, advice)

    def test_a_state_machines_transition(self):
        self.follow(r"transition `Idle -> Wave`: `xfade_time = ", mixer="machine", **CUTS)

    def test_a_state_machine_that_has_no_transition_to_set(self):
        self.follow(r"Add the state machine's transition `Idle -> Wave`", mixer="teleport", **CUTS)

    def test_a_transition_node(self):
        self.follow(r"Transition node `Mix`: `xfade_time = ", mixer="transition", **CUTS)

    def test_a_one_shot(self):
        self.follow(r"(?s)OneShot `Mix`: `fadein_time = ", mixer="one_shot", **CUTS)

    def test_a_players_blend_time(self):
        self.follow(r'set_blend_time\("Idle", "Wave", ', mixer="player", **CUTS)

    def test_a_players_own_argument(self):
        blends = {"Idle -> Wave": 0, "Wave -> Idle": 0}
        self.follow(r'leave `Idle` with `play\("Wave", ', mixer="player", fade=0.3, blends=blends, **CUTS)

    def test_a_rate_leaves_a_loop_looping(self):
        self.follow(r"plays `Walk`: .*clip.length / 1\.2[3-7]", script=[[0, "Walk"]], speeds={"Walk": 1.5})

    def test_a_players_rate(self):
        self.follow(r"pass 1\.2[3-7] as the third", mixer="player", script=[[0, "Walk"]], speeds={"Walk": 1.5})

    def test_a_turn_for_a_model_that_faces_off_its_path(self):
        for askew in (35, -150):
            self.follow(r"On the model, .*`rotation_degrees\.y \+= ", script=[[0, "Walk"]], askew=askew)

    def test_a_repaired_clip(self):
        self.follow("writes Walk repaired", script=[[0, "Walk"]], has_seam=True)

    def test_the_smoother_for_feet_that_slide(self):
        self.follow("FadescopeSmoother", **STOPS)

    def test_the_smoother_for_interrupted_fades(self):
        taps = [[0, "Idle"], [1, "Wave"], [1.1, "Idle"], [2.5, "Wave"], [2.65, "Idle"]]
        self.follow("FadescopeSmoother", mixer="transition", script=taps, fade=0.25)

    def test_the_smoother_for_a_layer_that_snaps_on(self):
        self.follow("FadescopeSmoother", mixer="layer", **CUTS)

    def test_a_layer_that_snaps_on_is_told_to_move_its_weight(self):
        self.game(mixer="layer", **CUTS)
        pops = [
            one for one in json.loads(self.fadescope("check", self.last, "--json"))["findings"] if one["kind"] == "pop"
        ]
        self.assertEqual(len(pops), 2)
        for pop in pops:
            self.assertIn("Mix", pop["message"])
            self.assertNotIn("summing", json.dumps(pop))

    def test_a_players_weights_sum_to_1_once_it_is_not_deterministic(self):
        def faults(**game):
            self.game(mixer="player", fade=0.1, **CUTS, **game)
            findings = json.loads(self.fadescope("check", self.last, "--json"))["findings"]
            return [one for one in findings if one["cause"] == "weights"]

        found = faults(changes=[["player", "deterministic = true"]])
        self.assertEqual({one["advice"].split(" on the ")[0] for one in found}, {"Turn off `deterministic`"})
        self.assertEqual(faults(), [])


class Settings(Case):
    """Advice that `cure` seldom gives. Every joint must be within 1 cm of the remix under that setting."""

    def assert_like_the_remix(self, setting, mixer="machine", **cured):
        game = {"script": [[0, "Idle"], [1, "Walk"]], "fade": 0.25, "speeds": {}, "mixer": mixer}
        plain = self.game(**game)
        self.fadescope(
            "record", self.last, "--set", f"transitions.Idle.Walk.{setting}", "-o", "remix.capture", "--force"
        )
        remix = self.read("remix")
        self.assertGreater(max(apart(remix, plain)), 0.03)
        self.assertLess(max(apart(remix, self.game(**game, **cured))), 0.01)

    def test_a_curve(self):
        self.assert_like_the_remix("curve=smoothstep", changes=[["Idle -> Walk", "xfade_curve = eased"]])

    def test_a_start(self):
        source = (HERE.parents[2] / "src/analysis/engines/godot.rs").read_text()
        advice = (
            re.search(r"const TIMELINE.*", source)[0] + re.search(r"Step::MatchStart.*?\),\n", source, re.DOTALL)[0]
        )
        lines = [line.replace("start + delta", "0.4 + 1 / 60.0") for line in re.findall(ASSIGNMENT, advice)]
        self.assert_like_the_remix("start=0.4", changes=[["Walk", line] for line in lines])

    def test_an_inertial_blend(self):
        self.assert_like_the_remix("blend=inertial", changes=[["Idle -> Walk", "xfade_time = 0"]], smoother=True)

    def test_a_players_inertial_blend(self):
        self.assert_like_the_remix("blend=inertial", "player", blends={"Idle -> Walk": 0}, smoother=True)


class LateFades(Case):
    """These fades begin a frame or two after the remix's do, so each is held to what its advice promises."""

    def wave(self, field, mixer, **cured):
        capture = self.game(script=[[0, "Idle"], [1, "Wave"]], seconds=1.5, fade=0.25, mixer=mixer, **cured)
        clips = [clip for frame in capture.frames for layer in frame["layers"] for clip in layer["clips"]]
        return [clip[field] for clip in clips if clip["name"] == "Wave"]

    def test_a_curve_makes_the_weight_a_smoothstep(self):
        for mixer, field in (("transition", "xfade_curve"), ("one_shot", "fadein_curve")):
            linear = self.wave("weight", mixer)
            self.assertGreater(sum(0 < weight < 1 for weight in linear), 10)
            for p, eased in zip(linear, self.wave("weight", mixer, changes=[["Mix", f"{field} = eased"]]), strict=True):
                self.assertAlmostEqual(eased, p * p * (3 - 2 * p), delta=0.001)

    def test_a_players_seek_starts_the_clip_there_and_keeps_the_fade(self):
        self.assertAlmostEqual(self.wave("time", "player", starts={"Wave": 0.4})[0], 0.4 + 1 / 60, delta=0.001)
        for plain, moved in zip(self.wave("weight", "player"), self.wave("weight", "player", starts={"Wave": 0.4})):
            self.assertAlmostEqual(plain, moved, delta=0.01)
