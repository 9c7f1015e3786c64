"""Write docs/reference.md from the package: `python tools/reference.py`.

Docstrings and return types are read from the source, since what Python makes of them at run time
differs between its versions.
"""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import ecsphys
from ecsphys.hooks import specs

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"

INTRODUCTION = """\
# API reference

<!-- Written by `python tools/reference.py`. Edit the docstrings, not this page. -->

Everything on this page is public, and later releases keep it working: the names, their arguments,
and the hooks. So are the commands and the [bundled plugins](bundled-plugins.md), as their pages
show them. Releases may add names, keywords and attributes, but a named tuple gains no field.
`ecsphys.__version__` names the release.

Anything else may change: other modules, names that start with an underscore, the constructors that
are not shown, the wording of messages, and the games' code. Import names from `ecsphys` or from the
modules below, and not from where they are defined.

A point or vector is any pair of numbers, and comes back as a `Vec2`. A pose is `(x, y, angle)` or a
`Transform`, and comes back as a `Pose`. `help(ecsphys.World.spawn)` and the like give the
whole of each docstring.
"""

# Each topic's guide, and its names in reading order.
TOPICS = {
    "Worlds": (
        "worlds",
        "World Settings Entity Group ShapeArrays Snapshot Stats DebugView use_kernels",
    ),
    "Bodies": (
        "bodies",
        "Transform RigidBody Collider Fixture Filter TypeFilter OneWay Path Parent",
    ),
    "Shapes": (
        "shapes",
        "Vec2 Pose Shape ConvexShape Circle Box Polygon RegularPolygon Capsule Segment Ellipse "
        "HalfEllipse Slice Chain Bounds MassProperties",
    ),
    "Outlines": ("outlines", "convex_hull decompose simplify trace_image Outline"),
    "Pairs of shapes": (
        "shapes",
        "distance penetration manifold time_of_impact Distance Penetration Manifold ManifoldPoint "
        "Impact",
    ),
    "Query results": ("queries", "Hit Overlap Nearest RayHits"),
    "Joints": (
        "joints",
        "spawn_rope spawn_ragdoll Joint RevoluteJoint PrismaticJoint WheelJoint DistanceJoint "
        "WeldJoint MotorJoint PinJoint PulleyJoint FrictionJoint AngleJoint Rope Ragdoll",
    ),
    "Events": ("events", "Contact ContactBatch TimeOfImpact Subscription"),
    "Systems and plugins": (
        "plugins",
        "hookimpl hookspec Plugins Step SolverSystem SleepSystem CcdSystem BroadphaseSystem "
        "NarrowphaseSystem",
    ),
    "Games": (
        "games",
        "Game Scene Menu Playtest Recording PlaytestError DisplayError",
    ),
    "Sound": ("sound", "Audio Voice Sound"),
    "Text": ("text", "Text TextLayout"),
    "Input": ("input", "Input Player"),
    "Images": ("images", "Assets Animation Clip"),
    "Drawing": ("drawing", "Style Sprite Particles Canvas Camera Layer"),
    "Effects": ("effects", "Light Shader"),
    "Scripting": ("scripting", "Timer Tween Script script Wait SceneSnapshot"),
    "Tile maps": ("tile-maps", "TileMap Tile FlowField"),
    "Characters": ("characters", "Character"),
}
MODULES = {
    "ui": "ui",
    "wait": "scripting",
    "tiled": "maps",
    "units": "shapes",
    "maths": "limits",
    "algorithms": "plugins",
    "compiled": "compiled",
    "testing": "plugins",
    "checks": "plugins",
    "errors": "",
}
# The classes of these topics and modules, and these classes, are handed out by ecsphys. Their
# constructors are private.
HANDED_OUT = {
    *("Query results", "Events", "Systems and plugins", "Scripting", "tiled"),
    *("Entity", "Group", "Snapshot", "Stats", "DebugView", "Shape", "ConvexShape", "Joint", "Rope"),
    *("Ragdoll", "Scene", "Menu", "Audio", "Canvas", "Recording", "Input", "Registry"),
    *("Player", "Widget"),
    *("BodyView", "BodyEdit", "PartView", "ContactView", "ContactEdit", "JointEnd"),
    *("ShapePairs", "SolverBodies", "SolverContacts", "FlowField", "ShapeArrays"),
    *("ShapeSweeps", "MaterialPairs", "SolverJoints", "SolverProblem"),
}
# An object has no docstring of its own.
NOTES = {"hookimpl": "Marks a plugin's method or function as one of the [hooks](#hooks)."}


class Definition(NamedTuple):
    summary: str = ""
    returns: str = ""
    node: ast.stmt | None = None


def summary(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]


def definitions(body: list[ast.stmt]) -> dict[str, Definition]:
    """What a module or a class defines, in order, with the attributes that `__init__` sets."""
    found: dict[str, Definition] = {}
    for node, following in zip_longest(body, body[1:]):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            returns = getattr(node, "returns", None)
            text = summary(ast.get_docstring(node))
            # A setter must not hide its getter, while overloads give way to the real function.
            if node.name not in found or text:
                found[node.name] = Definition(text, ast.unparse(returns) if returns else "", node)
            if node.name == "__init__":
                own = definitions(node.body).items()
                found |= {
                    name[5:]: each
                    for name, each in own
                    if name.startswith("self.") and name[5:] not in found
                }
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            text = ""
            if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant):
                text = summary(str(following.value.value))
            for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                if re.fullmatch(r"(self\.)?\w+", name := ast.unparse(each)):
                    found[name] = Definition(text)
    return found


@cache
def defined_in(module: str) -> dict[str, Definition]:
    return definitions(ast.parse(inspect.getsource(sys.modules[module])).body)


def definition_of(thing: Any) -> Definition:
    return defined_in(thing.__module__)[thing.__name__]


def exported(module: ModuleType) -> list[str]:
    """A module's `__all__`, or else the public names that it defines."""
    own = (name for name in defined_in(module.__name__) if not name.startswith("_"))
    return list(getattr(module, "__all__", own))


@cache
def public_classes() -> set[type]:
    modules = [ecsphys, *(import_module(f"ecsphys.{name}") for name in MODULES)]
    things = (getattr(module, name) for module in modules for name in exported(module))
    return {thing for thing in things if isinstance(thing, type)}


class Shown(str):
    """Text that a signature prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def default(value: Any) -> Any:
    if value is inspect.Parameter.empty:
        return value
    text = repr(tuple(value) if isinstance(value, ecsphys.Vec2) else value).replace("'", '"')
    if isinstance(value, float):
        text = f"{value:g}"
    text = text.replace(str(2**64 - 1), "2**64 - 1").replace(str(2**63 - 1), "2**63 - 1")
    return Shown("..." if "<" in text or len(text) > 24 else text)


def call(name: str, function: Any, returns: str = "") -> str:
    parameters = [
        each.replace(annotation=each.empty, default=default(each.default))
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    arrow = "" if returns in ("", "None", "Any") else f" -> {returns}"
    return f"{name}{inspect.Signature(parameters)}{arrow}"


def entry(code: str, text: str) -> str:
    return f"- `{code}`" + (f": {text}" if text else "")


def members(kind: type) -> Iterator[str]:
    """Those of a class and of its private bases. Attributes with no docstring share a line."""
    public = [base for base in kind.__mro__[1:] if base in public_classes()]
    found: dict[str, Definition] = {}
    for base in kind.__mro__:
        if base.__module__.startswith("ecsphys") and not any(base in p.__mro__ for p in public):
            for name, each in definitions(getattr(definition_of(base).node, "body", [])).items():
                inherited = any(hasattr(parent, name) for parent in public)
                if not (name.startswith("_") or inherited or found.get(name, Definition()).summary):
                    found[name] = each
    bare, lines = [], []
    for name, each in found.items():
        value = getattr(kind, name, None)
        if inspect.isfunction(value) or inspect.ismethod(value):
            prefix = f"{kind.__name__}." if inspect.ismethod(value) else ""
            text = each.summary or summary(value.__doc__)
            lines.append(entry(call(prefix + name, value, each.returns), text))
            continue
        # A descriptor such as `Option` is given its docstring as an argument.
        given = value.__doc__ if isinstance(value, property) else None
        if text := each.summary or summary(given or getattr(value, "__dict__", {}).get("__doc__")):
            lines.append(entry(name, text))
        else:
            bare.append(f"`{name}`")
    if bare:
        yield f"- {', '.join(bare)}"
    yield from lines


def describe_class(kind: type, handed_out: bool) -> list[str]:
    bases = [f"`{base.__name__}`" for base in kind.__bases__ if base in public_classes()]
    bases = bases or [f"`{b.__name__}`" for b in kind.__mro__[1:] if b in public_classes()][:1]
    text = definition_of(kind).summary + (f" Extends {' and '.join(bases)}." if bases else "")
    if not (handed_out or kind.__name__ in HANDED_OUT or getattr(kind, "_is_protocol", False)):
        text = f"`{call(kind.__name__, constructor(kind))}`\n\n{text}"
    return [f"### {kind.__name__}", text.strip(), "\n".join(members(kind))]


def constructor(kind: Any) -> Any:
    """The `__init__` if ecsphys wrote one, since a base's `__new__` may take anything."""
    return kind.__init__ if inspect.isfunction(kind.__init__) else kind


def section(title: str, lead: str, module: ModuleType, names: list[str], topic: str) -> list[str]:
    constants, lines, classes = [], [], []
    for name in names:
        thing = getattr(module, name)
        if isinstance(thing, type) and issubclass(thing, BaseException):
            bases = ", ".join(base.__name__ for base in thing.__bases__)
            lines.append(entry(f"class {name}({bases})", definition_of(thing).summary))
        elif isinstance(thing, type):
            classes += describe_class(thing, topic in HANDED_OUT)
        elif inspect.isfunction(thing):
            found = definition_of(thing)
            lines.append(entry(call(name, thing, found.returns), found.summary))
        elif name in NOTES:
            lines.append(entry(name, NOTES[name]))
        else:
            constants.append(f"`{name}`")
    if constants:
        lines.append(f"- {', '.join(constants)}")
    return [f"## {title}", lead, "\n".join(lines), *classes]


def guide(name: str) -> str:
    return f"See [{name}]({name}.md)." if name else ""


def page() -> str:
    """The whole text. It fails if a name in `ecsphys.__all__` has no place in it."""
    placed = {name for _, names in TOPICS.values() for name in names.split()}
    blocks = []
    for topic, (about, names) in TOPICS.items():
        blocks += section(topic, guide(about), ecsphys, names.split(), topic)
    hooks = [name for name, value in vars(specs).items() if hasattr(value, "ecsphys_spec")]
    lead = f"A plugin's hook takes any subset of its arguments. {guide('events')}"
    blocks += section("Hooks", lead, specs, hooks, "Hooks")
    for name, about in MODULES.items():
        module = import_module(f"ecsphys.{name}")
        names = exported(module)
        lifted = [n for n in names if getattr(ecsphys, n, None) is getattr(module, n)]
        placed |= {name, *lifted}
        also = f"Also in `ecsphys`: {', '.join(f'`{n}`' for n in lifted)}." if lifted else ""
        lead = " ".join(filter(None, (summary(module.__doc__), guide(about), also)))
        blocks += section(f"ecsphys.{name}", lead, module, names, name)
    if missing := sorted(set(ecsphys.__all__) - placed):
        raise LookupError(f"Add {', '.join(missing)} to TOPICS or MODULES in tools/reference.py.")
    titles = [block[3:] for block in blocks if block.startswith("## ")]
    links = (f"[{t}](#{t.lower().replace('.', '').replace(' ', '-')})" for t in titles)
    return "\n\n".join(filter(None, [INTRODUCTION.strip(), " · ".join(links), *blocks])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
