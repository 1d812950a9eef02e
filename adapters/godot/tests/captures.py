"""Reads a capture, and poses it from its clips by the rules of docs/formats.md, apart from fadescope's own code."""

import base64
import bisect
import json
import math
import struct

IDENTITY = (0.0, 0.0, 0.0, 1.0)
PATHS = {"position": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


def numbers(value, kind="f"):
    if not isinstance(value, str):
        return list(value or [])
    data = base64.b64decode(value)
    return list(struct.unpack(f"<{len(data) // 4}{kind}", data))


def chunks(values, size):
    return [tuple(values[at : at + size]) for at in range(0, len(values), size)]


def times(a, b):
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(turn):
    return (-turn[0], -turn[1], -turn[2], turn[3])


def rotated(turn, point):
    return times(times(turn, (*point, 0.0)), inverse(turn))[:3]


def matrix(position, rotation, scale):
    """Four columns."""
    x, y, z = scale
    return [(*rotated(rotation, axis), 0) for axis in ((x, 0, 0), (0, y, 0), (0, 0, z))] + [(*position, 1)]


def applied(columns, vector):
    return [sum(column[row] * factor for column, factor in zip(columns, vector)) for row in range(4)]


def part_of(turn, share):
    sine = math.hypot(*turn[:3])
    if sine < 1e-9:
        return IDENTITY
    half = math.atan2(sine, abs(turn[3])) * share * (1 if turn[3] >= 0 else -1)
    return (*(axis / sine * math.sin(half) for axis in turn[:3]), math.cos(half))


def moved(value, start, end, share):
    """`value`, after a share of the difference from `start` to `end`."""
    if len(value) == 4:
        return times(value, part_of(times(inverse(start), end), share))
    return tuple(v + (e - s) * share for v, s, e in zip(value, start, end))


def sample(track, time):
    key = bisect.bisect_right(track["times"], time) - 1
    values = track["values"]
    if key < 0 or key == len(values) - 1 or track.get("step"):
        return values[max(key, 0)]
    start, end = track["times"][key : key + 2]
    return moved(values[key], values[key], values[key + 1], (time - start) / (end - start))


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


class Capture:
    def __init__(self, text):
        self.lines = [json.loads(line, parse_constant=refuse) for line in text.splitlines()]
        self.header = self.lines[0]
        self.joints = self.header["joints"]
        self.names = [joint["name"] for joint in self.joints]
        self.frames = [line for line in self.lines if "time" in line]
        self.tree = next((line["tree"] for line in reversed(self.lines) if "tree" in line), {})
        self.clips = {}
        self.meshes = {}
        for line in self.lines:
            if "clip" in line:
                self._add_clip(line["clip"])
            if "mesh" in line:
                self._add_mesh(line["mesh"])

    def _add_clip(self, fields):
        if not self.clips.get(fields["name"], {}).get("more"):
            self.clips[fields["name"]] = {**fields, "tracks": {}}
        clip = self.clips[fields["name"]]
        clip["more"] = fields["more"]
        for track in fields["tracks"]:
            values = chunks(numbers(track["values"]), 4 if track["path"] == "rotation" else 3)
            decoded = {**track, "times": numbers(track["times"]), "values": values}
            clip["tracks"].setdefault(track["joint"], {})[track["path"]] = decoded

    def _add_mesh(self, fields):
        mesh = self.meshes.setdefault(fields["id"], {})
        for name, value in fields.items():
            if name in ("positions", "normals", "uvs", "weights", "indices", "influences"):
                mesh.setdefault(name, []).extend(numbers(value, "i" if name.startswith("in") else "f"))
            else:
                mesh[name] = value

    def position(self, frame, name):
        return frame["pose"][7 * self.names.index(name) :][:3]

    def switches(self, layer=0):
        """The frame, name, setting and duration of each."""
        found = [
            (at, frame["layers"][layer].get("switch")) for at, frame in enumerate(self.frames) if "layers" in frame
        ]
        return [
            (at, switch.get("name"), switch.get("setting"), round(switch.get("duration", -1), 3))
            for at, switch in found
            if switch
        ]

    def weights(self, layers, joint):
        """Each clip that moves the joint and its weight there, in the order in which they are applied."""
        plans = self.tree.get("layers", [{}])
        found = []
        for index, (layer, plan) in enumerate(zip(layers, plans)):
            if joint not in plan.get("mask", [joint]):
                continue
            weight = layer.get("weight", 1)
            for pair in found:
                if not plan.get("additive") and index not in pair[0].get("spared_by", []):
                    pair[1] *= 1 - layer.get("takes", weight)
            playing = [clip for clip in layer["clips"] if joint in self.clips[clip["name"]]["tracks"]]
            found += [[clip, clip["weight"] * weight] for clip in playing]
        return sorted(found, key=lambda pair: pair[0]["order"])

    def mix(self, layers, joint, before):
        rest = {path: tuple(self.joints[joint]["local"][span]) for path, span in PATHS.items()}
        weights = self.weights(layers, joint)
        total = sum(weight for _, weight in weights) if self.header["normalize"] else 1
        if abs(total) < 1e-5:
            return before or rest
        local = dict(rest)
        for clip, weight in weights:
            for path, track in self.clips[clip["name"]]["tracks"][joint].items():
                local[path] = moved(local[path], rest[path], sample(track, clip["time"]), weight / total)
        return local

    def place(self, joint, locals_, worlds):
        if joint not in worlds:
            parent = self.place(self.joints[joint].get("parent", -1), locals_, worlds)
            worlds[joint] = [applied(parent, column) for column in matrix(**locals_[joint])]
        return worlds[joint]

    def remixed(self):
        """Each frame that has layers, with each joint's matrix in the world."""
        locals_ = [None] * len(self.joints)
        for frame in self.frames:
            if "layers" in frame and "pose" in frame:
                locals_ = [self.mix(frame["layers"], joint, before) for joint, before in enumerate(locals_)]
                worlds = {-1: matrix(frame["root"][:3], frame["root"][3:], (1, 1, 1))}
                yield frame, [self.place(joint, locals_, worlds) for joint in range(len(self.joints))]

    def gaps(self):
        """For each such frame, the metres by which the remix misses a joint, or a point 10 cm along its x."""
        gaps = []
        for frame, worlds in self.remixed():
            gap = 0
            for (x, _, _, at), drawn in zip(worlds, chunks(frame["pose"], 7)):
                along = [axis / math.hypot(*x) for axis in x[:3]]
                gap = max(gap, math.dist(at[:3], drawn[:3]), 0.1 * math.dist(along, rotated(drawn[3:], (1, 0, 0))))
            gaps.append(gap)
        return gaps

    def vertices(self, mesh, worlds):
        """The world position of each of a mesh's vertices."""
        positions = chunks(mesh["positions"], 3)
        each = len(mesh.get("weights", positions)) // len(positions)
        influences = chunks(mesh.get("influences", [0] * len(positions)), each)
        weights = chunks(mesh.get("weights", [1] * len(positions)), each)
        binds = chunks(chunks(mesh["binds"], 4), 4)
        result = []
        for position, places, shares in zip(positions, influences, weights):
            placed = [applied(worlds[mesh["joints"][place]], applied(binds[place], (*position, 1))) for place in places]
            result.append(applied(placed, shares)[:3])
        return result
