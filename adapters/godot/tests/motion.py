"""Measures of the mannequin's motion in a capture, which owe nothing to fadescope."""

import math

from captures import chunks, inverse, rotated


def minus(a, b):
    return [x - y for x, y in zip(a, b)]


def places(frame):
    """Each joint in the root's space."""
    back = inverse(frame["root"][3:])
    return [rotated(back, minus(joint[:3], frame["root"])) for joint in chunks(frame["pose"], 7)]


def apart(one, other):
    """For each frame of two captures, how far their furthest joints are apart."""
    return [max(map(math.dist, places(a), places(b))) for a, b in zip(one.frames, other.frames, strict=True)]


def bend(before, now, after):
    """How far a step is from every blend of the steps before and after it."""
    way, off = minus(after, before), minus(now, before)
    share = sum(x * y for x, y in zip(way, off)) / max(math.hypot(*way) ** 2, 1e-12)
    return math.dist(off, [x * min(max(share, 0), 1) for x in way])


def worst_pop(capture):
    """The most by which a joint's path bends more on one frame than on both beside it, as no quick arc does."""
    worst = 0
    for path in zip(*map(places, capture.frames[2:])):
        steps = list(map(minus, path[1:], path))
        bends = list(map(bend, steps, steps[1:], steps[2:]))
        worst = max(worst, *(now - max(before, after) for before, now, after in zip(bends, bends[1:], bends[2:])))
    return worst


def skating(capture, platform=(0, 0, 0)):
    """How far the feet go over the ground while they are down. The character stands at first, and may be teleported."""
    total = 0
    for side in "LR":
        joints = [capture.names.index(name) for name in capture.names if name in (f"foot.{side}", f"toe.{side}")]
        standing = places(capture.frames[2])
        for before, now in zip(capture.frames[2:], capture.frames[3:]):
            carried = [speed * (now["time"] - before["time"]) for speed in platform]
            own = [places(before), places(now)]
            down = [joint for joint in joints if all(pose[joint][1] < standing[joint][1] + 0.02 for pose in own)]
            slips = [minus(minus(now["pose"][7 * j :], before["pose"][7 * j :]), carried) for j in down]
            if slips and math.dist(before["root"][:3], now["root"][:3]) < 1:
                total += min(math.hypot(x, z) for x, _, z in slips)
    return total
