"""Runs the adapter's GDScript as Python, against stand-ins for the engine's classes.

That exercises its logic and its use of the socket. It cannot show that Godot accepts the script,
or that the stand-ins behave as Godot does. The script keeps to what the two languages share.
"""

import __future__

import ast
import functools
import ipaddress
import json
import math
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

SCRIPT = Path(__file__).parent.parent / "fadescope_capture.gd"


def is_ip_address(text):
    try:
        return bool(ipaddress.ip_address(text))
    except ValueError:
        return False


STRING_METHODS = {
    "begins_with": str.startswith,
    "trim_prefix": str.removeprefix,
    "trim_suffix": str.removesuffix,
    "is_valid_ip_address": is_ip_address,
    "to_utf8_buffer": lambda text: PackedByteArray(text.encode()),
}


class Translator(ast.NodeTransformer):
    """Makes the script's members globals, so that one namespace is one node."""

    def __init__(self, members):
        self.members = members

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        node.body.insert(0, ast.Global(self.members))
        node.decorator_list.append(ast.Name("Callable", ast.Load()))
        return node

    def visit_Compare(self, node):
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Is):
            return ast.Call(ast.Name("isinstance", ast.Load()), [node.left, node.comparators[0]], [])
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in STRING_METHODS:
            return ast.Call(ast.Name(node.func.attr, ast.Load()), [node.func.value, *node.args], [])
        return node


@functools.cache
def translate():
    text = SCRIPT.read_text(encoding="utf-8")
    members = re.findall(r"^(?:@export )?var (\w+)", text, re.M)
    for pattern, replacement in (
        (r"^(class_name|extends) .*", ""),
        (r"^(\t*)(@export )?(var|const) ", r"\1"),
        (r"^func ", "def "),
        (r"\bfor (\w+): \w+ in\b", r"for \1 in"),
        (r"\bfrom\b", "from_"),
    ):
        text = re.sub(pattern, replacement, text, flags=re.M)
    tree = ast.fix_missing_locations(Translator(members).visit(ast.parse(text)))
    return compile(tree, str(SCRIPT), "exec", __future__.annotations.compiler_flag)


class Game:
    """One adapter under `parent`, and the loop that drives it."""

    def __init__(self, parent, debug=True, **settings):
        self.warnings, self.deferred, self.msec, self.processing, self.step = [], [], 0, False, 1 / 64
        game = self

        class Callable(functools.partial):
            def call_deferred(self, *args):
                game.deferred.append(self.bind(*args))

            def bind(self, *args):
                return functools.partial(self, *args)

        self.script = {
            **globals(),
            **STRING_METHODS,
            **dict(true=True, false=False, null=None, OK=0, NAN=math.nan, INF=math.inf, PROPERTY_USAGE_EDITOR=4),
            **dict(absf=abs, maxf=max, maxi=max, is_finite=math.isfinite, error_string=str),
            "clampf": lambda value, low, high: min(max(value, low), high),
            "is_instance_valid": lambda node: node is not None and not node.freed,
            "Callable": Callable,
            "OS": SimpleNamespace(is_debug_build=lambda: debug),
            "Time": SimpleNamespace(get_ticks_msec=lambda: self.msec),
            "push_warning": self.warnings.append,
            "get_parent": lambda: parent,
            "is_inside_tree": lambda: True,
            "get_process_delta_time": lambda: self.step,
            "get_physics_process_delta_time": lambda: self.step,
            "set_process": lambda on: setattr(self, "processing", on),
            "set_physics_process": lambda on: None,
        }
        exec(translate(), self.script)
        self.script.update(settings)
        self.script["_ready"]()

    def tick(self, callback="_process"):
        self.msec += 16
        if self.processing:
            self.script["mixer"].mixer_applied.emit()
            self.script[callback](self.step)
            self.script["skeleton"].update()
        while self.deferred:
            self.deferred.pop(0)()

    def quit(self):
        self.script["_exit_tree"]()
        if self.script["_file"]:
            self.script["_file"].stream.close()


class PackedByteArray(bytearray):
    append_array = bytearray.extend

    def duplicate(self):
        return PackedByteArray(self)

    def slice(self, begin):
        return PackedByteArray(self[begin:])


class Vector2:
    def __init__(self, x, y):
        self.x, self.y = float(x), float(y)

    def __add__(self, other):
        return Vector2(self.x + other.x, self.y + other.y)

    def __sub__(self, other):
        return self + other * -1

    def __mul__(self, scale):
        return Vector2(self.x * scale, self.y * scale)

    def dot(self, other):
        return self.x * other.x + self.y * other.y

    def cross(self, other):
        return self.x * other.y - self.y * other.x


class Transform3D:
    """A position, a turn about y in radians, and a uniform scale."""

    def __init__(self, x=0, y=0, z=0, turn=0, scale=1):
        self.origin, self.turn, self.scale = SimpleNamespace(x=x, y=y, z=z), turn, scale
        self.basis = self

    def __mul__(self, other):
        at, to = self.origin, other.origin
        cos, sin = math.cos(self.turn) * self.scale, math.sin(self.turn) * self.scale
        x, y, z = at.x + cos * to.x + sin * to.z, at.y + self.scale * to.y, at.z - sin * to.x + cos * to.z
        return Transform3D(x, y, z, self.turn + other.turn, self.scale * other.scale)

    def affine_inverse(self):
        return Transform3D(turn=-self.turn, scale=1 / self.scale) * Transform3D(*(-n for n in vars(self.origin).values()))

    inverse = affine_inverse

    def orthonormalized(self):
        return Transform3D(**vars(self.origin), turn=self.turn)

    def is_finite(self):
        return math.isfinite(sum(vars(self.origin).values()) + self.turn + self.scale)

    def determinant(self):
        return self.scale**3

    def get_rotation_quaternion(self):
        return SimpleNamespace(x=0, y=math.sin(self.turn / 2), z=0, w=math.cos(self.turn / 2))


Transform3D.IDENTITY = Transform3D()
Engine = SimpleNamespace(get_version_info=lambda: {"string": "stand-in"})


class JSON:
    @staticmethod
    def stringify(data, indent, sort_keys):
        # Godot leaves most control characters as they are.
        return json.dumps(data, ensure_ascii=False, default=list).replace("\\u0001", "\x01")


class RegEx:
    @staticmethod
    def create_from_string(pattern):
        return SimpleNamespace(sub=lambda subject, replacement, every: re.sub(pattern, replacement, subject, count=int(not every)))


class StreamPeerTCP:
    STATUS_NONE, STATUS_CONNECTING, STATUS_CONNECTED, STATUS_ERROR = range(4)
    new = classmethod(lambda cls: cls())

    def connect_to_host(self, host, port):
        self.socket = socket.socket()
        self.socket.setblocking(False)
        self.socket.connect_ex((host, port))
        self.status = self.STATUS_CONNECTING

    def poll(self):
        if self.status == self.STATUS_CONNECTING and select.select([], [self.socket], [], 0)[1]:
            failed = self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            self.status = self.STATUS_ERROR if failed else self.STATUS_CONNECTED

    def get_status(self):
        return self.status

    def put_partial_data(self, data):
        try:
            return [0, self.socket.send(data)]
        except BlockingIOError:
            return [0, 0]
        except OSError:
            return [1, 0]

    def disconnect_from_host(self):
        self.socket.close()


class FileAccess:
    WRITE = 2
    get_open_error = staticmethod(lambda: "cannot open")

    @staticmethod
    def open(path, flags):
        try:
            stream = open(path, "wb")
        except OSError:
            return None
        return SimpleNamespace(stream=stream, store_buffer=stream.write, flush=stream.flush)


class WorkerThreadPool:
    pool, tasks = ThreadPoolExecutor(2), []

    @classmethod
    def add_task(cls, action):
        cls.tasks.append(cls.pool.submit(action))
        return len(cls.tasks) - 1

    @classmethod
    def is_task_completed(cls, task):
        return cls.tasks[task].done()

    @classmethod
    def wait_for_task_completion(cls, task):
        cls.tasks[task].result()


class Signal(list):
    connect = list.append

    def emit(self):
        for action in self:
            action()


class Object:
    freed = False

    def __init__(self, **properties):
        vars(self).update(properties)

    def get(self, name):
        return getattr(self, name, None)

    def has_method(self, name):
        return hasattr(self, name)

    def call(self, name, *args):
        return getattr(self, name)(*args)


class Node(Object):
    children, owner = (), None

    def is_inside_tree(self):
        return True

    def find_children(self, pattern, kind, recursive, owned):
        found = []
        for child in self.children:
            found += [child] if isinstance(child, globals()[kind]) else []
            found += child.find_children(pattern, kind, recursive, owned) if recursive else []
        return found


class Node3D(Node):
    global_transform = Transform3D()


class MeshInstance3D(Node3D):
    skin = None


class Skeleton3D(Node3D):
    """A chain of bones. As in Godot, what the modifiers do is seen only during skeleton_updated."""

    def __init__(self, names, rest, **properties):
        super().__init__(names=names, rest=rest, pose=rest, modified=list(rest), skeleton_updated=Signal(), **properties)
        self.get_bone_count = lambda: len(self.names)
        self.get_bone_name = names.__getitem__
        self.find_bone = names.index
        self.get_bone_parent = lambda bone: bone - 1
        self.get_bone_global_rest = rest.__getitem__
        self.get_bone_global_pose = lambda bone: self.pose[bone]

    def update(self):
        self.pose = self.modified
        self.skeleton_updated.emit()
        self.pose = self.rest


class AnimationMixer(Node):
    ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS = 0
    callback_mode_process, active = 1, True

    def __init__(self, **properties):
        super().__init__(mixer_applied=Signal(), **properties)


class AnimationPlayer(AnimationMixer):
    def is_playing(self):
        return self.current_animation != ""


class AnimationTree(AnimationMixer):
    def get(self, name):
        return self.parameters.get(name.removeprefix("parameters/"))

    def get_property_list(self):
        return [{"name": "parameters/" + name, "usage": 0 if "current_" in name else 6} for name in self.parameters]


class AnimationNode(Object):
    filter_enabled = False


class AnimationRootNode(AnimationNode):
    def has_node(self, name):
        return name in self.nodes

    def get_node(self, name):
        return self.nodes[name]


class AnimationNodeAnimation(AnimationRootNode):
    PLAY_MODE_BACKWARD, play_mode = 1, 0


class AnimationNodeStateMachine(AnimationRootNode):
    def __init__(self, nodes, transitions):
        super().__init__(nodes=nodes)
        self.get_transition_count = lambda: len(transitions)
        self.get_transition_from = lambda index: transitions[index][0]
        self.get_transition_to = lambda index: transitions[index][1]
        self.get_transition = lambda index: transitions[index][2]


class BlendSpace(AnimationRootNode):
    BLEND_MODE_INTERPOLATED = blend_mode = 0

    def __init__(self, points, triangles=()):
        self.get_blend_point_count = lambda: len(points)
        self.get_blend_point_position = lambda point: points[point][0]
        self.get_blend_point_node = lambda point: points[point][1]
        self.get_triangle_count = lambda: len(triangles)
        self.get_triangle_point = lambda triangle, corner: triangles[triangle][corner]


class AnimationNodeOneShot(AnimationNode):
    MIX_MODE_ADD, mix_mode, fadein_curve, fadeout_curve = 1, 0, None, None


class AnimationNodeBlendTree(AnimationRootNode): ...
class AnimationNodeBlendSpace1D(BlendSpace): ...
class AnimationNodeBlendSpace2D(BlendSpace): ...
class AnimationNodeBlend2(AnimationNode): ...
class AnimationNodeBlend3(AnimationNode): ...
class AnimationNodeAdd2(AnimationNode): ...
class AnimationNodeAdd3(AnimationNode): ...
class AnimationNodeSub2(AnimationNode): ...
class AnimationNodeTimeScale(AnimationNode): ...
class AnimationNodeTransition(AnimationNode): ...
