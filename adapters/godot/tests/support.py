"""Runs the scenes of `scenes/` in Godot, in a project of their own."""

import contextlib
import json
import math
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

from captures import Capture

HERE = pathlib.Path(__file__).resolve().parent
FADESCOPE = os.environ["FADESCOPE"]
MANNEQUIN = HERE.parents[2] / "assets" / "mannequin.glb"
GODOT = HERE / "godot"
TIMEOUT = 60
MILLIMETRE = 0.001
STRICT = (
    "untyped_declaration unused_variable unused_parameter unused_private_class_variable shadowed_variable "
    "shadowed_variable_base_class shadowed_global_identifier narrowing_conversion integer_division "
    "incompatible_ternary int_as_enum_without_cast static_called_on_instance confusable_local_declaration"
).split()


class Case(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.folder = pathlib.Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(HERE / "scenes", self.folder, dirs_exist_ok=True)
        for script in HERE.parent.glob("*.gd"):
            shutil.copy(script, self.folder)

    def start(self, *command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": self.folder}
        process = self.stack.enter_context(subprocess.Popen(command, **options))
        self.stack.callback(process.kill)
        return process

    def start_godot(self, *scenes, script="cases.gd", fps=60):
        return self.start(GODOT, "--headless", "--fixed-fps", str(fps), "-s", script, "--", *scenes)

    def finish(self, godot):
        """Returns Godot's errors and warnings."""
        errors = godot.communicate(timeout=TIMEOUT)[1]
        self.assertEqual(godot.returncode, 0, errors)
        return [line for line in errors.splitlines() if re.search("ERROR|WARNING", line)]

    def read(self, scene):
        return Capture((self.folder / f"{scene.replace(':', '_')}.capture").read_text())

    def play(self, scene):
        self.assertEqual(self.finish(self.start_godot(scene)), [])
        return self.read(scene)

    def fadescope(self, *arguments):
        process = self.start(FADESCOPE, *arguments)
        output, errors = process.communicate(timeout=TIMEOUT)
        self.assertIn(process.returncode, (0, 1), errors)
        return output

    def inspect(self, scene):
        return json.loads(self.fadescope("inspect", "--json", f"{scene}.capture"))["capture"]

    def remixed(self, scene):
        """Plays a scene whose clips and weights must give its poses back."""
        capture = self.play(scene)
        self.assertLess(max(capture.gaps()), MILLIMETRE)
        self.assertLess(self.inspect(scene)["remix_miss"], MILLIMETRE)
        return capture

    def assert_near(self, got, expected):
        self.assertLess(math.dist(got, expected), MILLIMETRE, f"{got} is not {expected}")

    def game(self, fps=60, **settings):
        """Plays `scenes/game.gd`, which names the settings. The capture's name is in `self.last`."""
        self.last = f"game_{len(list(self.folder.glob('game_*.capture')))}.capture"
        settings = {"model": str(MANNEQUIN), "file": self.last, "fps": fps, **settings}
        warnings = self.finish(self.start_godot(json.dumps(settings), script="game.gd", fps=fps))
        self.assertEqual(len(warnings), len(settings.get("warns", [])), warnings)
        for warning, expected in zip(warnings, settings.get("warns", [])):
            self.assertIn(expected, warning)
        return Capture((self.folder / self.last).read_text())
