"""Lists what is public, a fact to a line, and finds the facts of a release that no longer hold.

To pin release N, run `python tests/releases/surface.py tests/releases/N` with a checkout of that
release installed. First add its new names to `PLUGIN_NAMES` and `HANDED_OUT`. A release's listing
is never rewritten.

A line is `subject: kind detail`. Annotations, and the module that defines a name, are not facts.
"""

import argparse
import ast
import contextlib
import dataclasses
import functools
import inspect
import io
import pkgutil
import re
import sys
import textwrap
import tomllib
from importlib import import_module
from pathlib import Path
from types import ModuleType
from unittest import mock

import ecsphys as ep

FILE = "surface.txt"
PLUGIN_NAMES = {
    "buoyancy": "Water",
    "explosions": "Blast BlastHit Explosions Explosive detonate explode",
    "fields": "Attractor UniformField Wind",
    "fracture": "Breakable Fracture shatter",
    "liquid": "Liquid",
    "terrain": "Terrain draw_terrain",
    "tracer": "Event Tracer",
    "tracks": "PointOnCurve RackAndPinion",
}
# ecsphys makes these and hands them out, so their constructors are private. Likewise all of tiled.
HANDED_OUT = """
    Audio Blast BlastHit BroadphaseSystem Canvas CcdSystem Contact ContactBatch ConvexShape
    DebugView Entity Event Group Hit Input Joint Menu NarrowphaseSystem Nearest Overlap Plugins
    Ragdoll RayHits Recording Registry Rope Scene Script Shape ShapePairs SleepSystem Snapshot
    SolverBodies SolverContacts SolverSystem Stats Step Subscription TimeOfImpact Timer Tween
    BodyEdit BodyView ContactEdit ContactView FlowField JointEnd MaterialPairs PartView Player
    SceneSnapshot ShapeArrays ShapeSweeps SolverJoints SolverProblem TextLayout Voice Wait
"""
OPERATORS = """
    abs add await bool call contains enter eq exit float getitem index int iter len lt mul neg radd
    rmul rsub setitem sub truediv
"""
# How the bundled plugins' components check themselves; their page does not show it.
UNDOCUMENTED = {"CHECKS"}
SLOTS = ["broadphase", "narrowphase", "manifold", "toi", "solver", "mixer"]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("ecsphys")


def literal(value):
    """A default as Python. Equal values look alike, and what is not small plain data is `...`."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, tuple) and len(value) <= 4:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return repr(value) if isinstance(value, int | float | str | None) else "..."


class Verbatim(str):
    __repr__ = str.__str__


def signature(function, bound=False):
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.empty if each.default is each.empty else Verbatim(literal(each.default)),
        )
        for each in list(inspect.signature(function).parameters.values())[bound:]
        if not each.name.startswith("_")
    ]
    return str(inspect.Signature(parameters))


@functools.cache
def instance_attributes(kind):
    """What a class declares, and what its methods assign to `self`. `dir` shows neither."""
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind))))
    targets = (n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
    assigned = {each.attr for each in targets if ast.unparse(each.value) == "self"}
    return assigned | inspect.get_annotations(kind).keys()


def describe_member(kind, name):
    found = inspect.getattr_static(kind, name, None)
    if isinstance(found, classmethod | staticmethod):
        return f"classmethod {signature(getattr(kind, name))}"
    if inspect.isfunction(found):
        return f"method {signature(found, bound=True)}"
    if isinstance(found, property):
        assignable = found.fset is not None
    elif isinstance(found, functools.cached_property) or issubclass(kind, tuple):
        assignable = False
    elif dataclasses.is_dataclass(kind):
        assignable = not kind.__dataclass_params__.frozen
    elif found is None or hasattr(found, "__get__"):
        assignable = found is None or hasattr(found, "__set__")
    else:
        assignable = False
    return "attribute assignable" if assignable else "attribute"


def describe_class(path, kind, public):
    """`public` has the listed name of each public class."""
    yield path, "class"
    for base in kind.__mro__[1:-1]:
        if base in public or base.__module__ in ("builtins", "esper"):
            yield path, f"extends {public.get(base, base.__name__)}"
    if issubclass(kind, BaseException):
        return
    own = [base for base in kind.__mro__ if is_ours(base)]
    names = {name for base in own for name in (*vars(base), *instance_attributes(base))}
    names = sorted(name for name in names - UNDOCUMENTED if not name.startswith("_"))
    if getattr(kind, "_is_protocol", False):
        yield path, f"requires {' '.join(names)}"
    elif kind.__name__ not in HANDED_OUT.split() and ".tiled." not in path:
        # A base's `__new__` may take anything.
        written = inspect.isfunction(kind.__init__)
        yield path, f"constructor {signature(kind.__init__ if written else kind, written)}"
    if hasattr(kind, "_fields"):
        yield path, f"unpacks {' '.join(kind._fields)}"
    elif dataclasses.is_dataclass(kind):
        fields = [each.name for each in dataclasses.fields(kind) if each.name in names]
        yield path, f"fields {' '.join(fields)}"
    # Those of a built-in base come with `extends`.
    operators = [n for n in OPERATORS.split() if any(vars(base).get(f"__{n}__") for base in own)]
    if operators := operators + ["hash"] * (kind.__hash__ is not None):
        yield path, f"supports {' '.join(operators)}"
    for name in names:
        found = inspect.getattr_static(kind, name, None)
        # Neither a plugin's own hooks nor a descriptor that only explains a mistake is a member.
        if not hasattr(found, "ecsphys_impl") and (found is None or hasattr(kind, name)):
            yield f"{path}.{name}", describe_member(kind, name)


def exported(module):
    """A module's `__all__`, or else the functions, classes and numbers that it defines."""
    if hasattr(module, "__all__"):
        return sorted(module.__all__)
    return sorted(
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and name != "TYPE_CHECKING"
        if isinstance(value, int | float)
        or ((inspect.isfunction(value) or inspect.isclass(value)) and is_ours(value))
        if getattr(value, "__module__", module.__name__) == module.__name__
    )


def public_names():
    things = {f"ecsphys.{name}": getattr(ep, name) for name in exported(ep)}
    for path in [path for path, thing in things.items() if isinstance(thing, ModuleType)]:
        module = import_module(path)
        things |= {f"{path}.{name}": getattr(module, name) for name in exported(module)}
    for plugin, names in PLUGIN_NAMES.items():
        module = import_module(f"ecsphys_plugins.{plugin}")
        found = (name for name in names.split() if hasattr(module, name))
        things |= {f"ecsphys_plugins.{plugin}.{name}": getattr(module, name) for name in found}
    return things


def describe_names(things):
    public = {thing: path for path, thing in reversed(things.items()) if isinstance(thing, type)}
    for path, thing in things.items():
        if isinstance(thing, ModuleType):
            yield path, "module"
        elif isinstance(thing, type):
            yield from describe_class(path, thing, public)
        elif inspect.isroutine(thing):
            yield path, f"function {signature(thing)}"
        elif isinstance(thing, int | float):
            yield path, f"constant {thing:.15g}"
        else:
            yield path, "object"


def describe_hooks():
    """They are found by pluggy's mark, since the module that declares them is private."""
    modules = [module for name, module in sys.modules.items() if name.startswith("ecsphys.")]
    functions = (f for module in modules for f in vars(module).values() if inspect.isfunction(f))
    hooks = {each.__name__: each for each in functions if hasattr(each, "ecsphys_spec")}
    for name, hook in sorted(hooks.items()):
        yield f"hook {name}", " ".join(["offers", *inspect.signature(hook).parameters])


def describe_world():
    world = ep.World()
    world.step()
    yield "world.systems", f"order {' '.join(system.name for system in world.systems)}"
    yield "stats.times", f"offers {' '.join(world.stats.times)}"
    for slot in SLOTS:
        yield f"slot {slot}", f"offers {' '.join(world.algorithms(slot))}"


def describe_parser(path, parser):
    yield path, "command"
    places = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from describe_parser(f"{path} {name}", command)
            continue
        places += not action.option_strings
        for name in action.option_strings or [f"#{places}"]:
            subject = f"{path} {name}"
            # Python's versions disagree about whether a `*` positional is required.
            if action.required and action.nargs != "*":
                yield subject, "required"
            if action.nargs == 0:
                yield subject, "flag"
                continue
            count = "repeated" if isinstance(action, argparse._AppendAction) else action.nargs
            yield subject, f"takes {count or 1} {getattr(action.type, '__name__', 'str')}"
            if action.default is not None:
                yield subject, f"default {literal(action.default)}"
            if action.choices:
                yield subject, f"offers {' '.join(map(str, action.choices))}"


def describe_project():
    """Read from the checkout, as the installed metadata may be of an older commit."""
    text = (Path(ep.__file__).parents[1] / "pyproject.toml").read_text("utf-8")
    project = tomllib.loads(text)["project"]
    for group, points in {"scripts": project["scripts"], **project["entry-points"]}.items():
        for name, target in points.items():
            pkgutil.resolve_name(target)
            yield f"entry point {group} {name}", "loads"
    yield "extras", f"offers {' '.join(project['optional-dependencies'])}"

    main = pkgutil.resolve_name(project["scripts"]["ecsphys"])
    stop = {"autospec": True, "side_effect": SystemExit}
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", **stop) as parse,
        contextlib.suppress(SystemExit),
    ):
        main([])
    yield from describe_parser("$ ecsphys", parse.call_args.args[0])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main(["testbed", "--list"])
    for scene in re.findall(r"^  (\S+)", printed.getvalue(), re.MULTILINE):
        yield f"testbed scene {scene}", "listed"


def lines_of(facts):
    return [f"{subject}: {fact}" for subject, fact in facts]


def listing():
    names = describe_names(public_names())
    return lines_of([*names, *describe_hooks(), *describe_world(), *describe_project()])


def parameters_of(text):
    """Each parameter's name, kind and default, from a listed signature."""
    given = ast.parse(f"def _{text}: pass").body[0].args
    placed = [(each.arg, "positional") for each in given.posonlyargs]
    placed += [(each.arg, "either") for each in given.args]
    named = [(each.arg, "keyword") for each in given.kwonlyargs]
    defaults = [*[None] * (len(placed) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    found = [
        (name, kind, default and ast.unparse(default))
        for (name, kind), default in zip(placed + named, defaults, strict=True)
    ]
    return found, {star for star, each in (("*", given.vararg), ("**", given.kwarg)) if each}


def signature_breaks(then, now):
    """The ways in which a call that fitted `then` could fail, or mean something else, `now`."""
    (old, old_stars), (new, new_stars) = parameters_of(then), parameters_of(now)
    placed = [each for each in new if each[1] != "keyword"]
    named = {each[0]: each for each in new if each[1] != "positional"}
    kept = []
    for place, (name, kind, default) in enumerate(old):
        in_place = placed[place] if place < len(placed) else None
        match = in_place if kind == "positional" else named.get(name)
        kept.append(match)
        if match is None:
            yield f"no longer takes {name}"
        elif kind == "either" and match is not in_place:
            yield f"no longer takes {name} in place {place + 1}"
        elif default is not None and match[2] != default and not (default == "..." and match[2]):
            yield f"the default of {name} was {default}, and is {match[2] or 'gone'}"
    for each in new:
        if each not in kept and each[2] is None:
            yield f"requires the new {each[0]}"
        elif each in placed[sum(kind != "keyword" for _, kind, _ in old) :] and "*" in old_stars:
            yield f"{each[0]} takes what went to *"
    for star in sorted(old_stars - new_stars):
        yield f"no longer takes {star}"


def detail_breaks(kind, then, now):
    old, new = then.split(), now.split()
    if kind in ("function", "method", "classmethod", "constructor"):
        yield from signature_breaks(then, now)
    elif kind in ("attribute", "supports", "offers"):
        yield from (f"has lost `{word}`" for word in old if word not in new)
    elif kind == "requires":
        yield from (f"requires the new {word}" for word in new if word not in old)
    else:
        # A named tuple cannot grow, since programs unpack it. A dataclass can, at its end.
        compared = {"fields": new[: len(old)], "order": [word for word in new if word in old]}
        if compared.get(kind, new) != old:
            yield f"was `{kind} {then}`, and is `{kind} {now}`"


def facts_of(lines):
    facts = {}
    for line in lines:
        subject, _, fact = line.partition(": ")
        kind, _, detail = (fact, "", "") if fact.startswith("extends") else fact.partition(" ")
        facts[subject, kind] = detail
    return facts


def breaks(then, now):
    """A message for each way in which the listing `now` could break a program written to `then`."""
    old, new = facts_of(then), facts_of(now)
    found = []
    for (subject, kind), detail in old.items():
        if (subject, kind) in new:
            found += [f"{subject}: {x}" for x in detail_breaks(kind, detail, new[subject, kind])]
        elif kind != "required":
            found.append(f"{subject}: `{f'{kind} {detail}'.strip()}` is gone")
    for subject, kind in new:
        command = subject.rpartition(" ")[0]
        if kind == "required" and (subject, kind) not in old and (command, "command") in old:
            found.append(f"{subject}: is now required")
    return found


if __name__ == "__main__":
    Path(sys.argv[1], FILE).write_text("\n".join(listing()) + "\n", "utf-8", newline="\n")
