"""Chooses the stand-in for each thing of a script's that is not data."""

import builtins
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType, TracebackType
from typing import Any

from ecsphys import errors
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.attributes import attributes_of
from ecsphys.errors import SaveError
from ecsphys.gameplay.marked import stand_ins as saved
from ecsphys.gameplay.marked.calls import Call
from ecsphys.gameplay.marked.functions import MarkedFunction, program_around
from ecsphys.gameplay.marked.iterators import recipe_of
from ecsphys.geometry.base import Shape
from ecsphys.hooks.events import Contact
from ecsphys.hooks.saved_contacts import SavedContact
from ecsphys.world.saving.contents import ATOMS, CONTAINERS
from ecsphys.world.saving.live_state import StandIn

STATE = "state"
MISSING = object()
ERRORS: dict[str, type[BaseException]] = {
    name: kind
    for module in (builtins, errors)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
}


def parts_of(scene: Any) -> dict[str, Any]:
    """What a script may refer to that a resumed scene has its own of."""
    parts = {"scene": scene, "world": scene.world, "input": scene.input, "game": scene.game}
    parts |= {f"game.{name}": getattr(scene.game, name) for name in ("assets", "audio", "random")}
    parts |= {f"player {each.number}": each for each in scene.input.players}
    parts |= {f"camera {number}": each for number, each in enumerate(scene.cameras)}
    owners = {"scene": scene} | {f"layer {number}": each for number, each in scene.layers.items()}
    parts |= owners
    parts |= {f"shader of {name}": each.shader for name, each in owners.items() if each.shader}
    if not _is_constant(scene.state):
        parts[STATE] = scene.state
    own = attributes_of(scene.state).items()
    return parts | {f"{STATE}.{name}": each for name, each in own if not _is_data(each)}


def value_of(script: MarkedFunction, name: str) -> Any:
    """What a name that is not one of a script's own variables stands for."""
    if name not in script.program.names:
        return MISSING
    if name in script.enclosing:
        return next(iter(_contents(script.enclosing[name])), MISSING)
    return script.module.get(name, getattr(builtins, name, MISSING))


class Describer:
    def __init__(self, scene: Any, live: Iterable[Any], listed: Iterable[MarkedFunction]) -> None:
        """`live` is all that the scripts hold, and `listed` the scripts that are marked."""
        self._parts = {id(part): name for name, part in reversed(parts_of(scene).items())}
        running = [each.function for each in live if type(each) is Call]
        self._running = list(dict.fromkeys(running))
        self._listed = list(listed)
        self._labels: dict[int, str] = {}
        self._described: dict[tuple[str, str], MarkedFunction] = {}

    def is_part(self, value: Any) -> bool:
        return id(value) in self._parts

    def stand_in(self, value: Any) -> StandIn | None:
        if (name := self._parts.get(id(value))) is not None:
            contents = _shallow_copy(value) if name == STATE else None
            return StandIn(saved.SavedPart(name, contents), "scene.state")
        if type(value) is CellType:
            return StandIn(saved.SavedCell(_contents(value)), self._labels.get(id(value), ""))
        if _is_data(value):
            return None
        data = self._of_script(value) or _of_value(value) or self._by_name(value)
        return None if data is None else StandIn(data)

    def _of_script(self, value: Any) -> Any:
        if type(value) is MarkedFunction:
            return self._script(value)
        if type(value) is Call:
            return self._call(value)
        if type(value) is FunctionType and (program := program_around(value.__code__)):
            for script in self._running + self._listed:
                if script.program is program:
                    return self._function(value, script)
        return None

    def _script(self, script: MarkedFunction) -> saved.SavedScript:
        if not script.listed:
            raise SaveError(
                f"Cannot save the script {script.name}: it was defined during play, so a resumed "
                "scene would lack it. Define it in the scene's function or at the top of its "
                "module, and pass it what it needs."
            )
        shared = {
            name: cell for name, cell in script.enclosing.items() if self._saves(script, name)
        }
        twin = self._described.setdefault((script.__module__, script.name), script)
        for name in script.enclosing.keys() - shared.keys():
            if value_of(twin, name) is not value_of(script, name):
                raise SaveError(
                    f"Cannot save the script {script.name}: it was defined twice, each time with "
                    f"its own `{name}`. Pass that as an argument."
                )
        for name, cell in shared.items():
            self._labels[id(cell)] = f"the variable `{name}` of the script {script.name}"
        return saved.SavedScript(script.__module__, script.name, script.program.fingerprint, shared)

    def _saves(self, script: MarkedFunction, name: str) -> bool:
        """A container or an object of the enclosing function's is that function's to make again."""
        value = value_of(script, name)
        in_world = isinstance(value, PhysicsComponent) or self._parts.get(id(value)) == "world"
        return name in script.program.nonlocals or in_world or _is_constant(value)

    def _call(self, call: Call) -> saved.SavedCall:
        program = call.function.program
        dead = program.dead[call.point - 1] if call.point > 0 else ()
        cells = {}
        for index, (name, cell) in enumerate(zip(program.variables, call.cells, strict=True)):
            if index not in dead and call.point >= 0:
                cells[name], self._labels[id(cell)] = cell, call.describe(name)
        return saved.SavedCall(call.function, call.point, cells, call.awaiting)

    def _function(self, function: FunctionType, script: MarkedFunction) -> saved.SavedFunction:
        code, program = function.__code__, script.program
        closure = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        outer = {name: closure.pop(name) for name in program.enclosing if name in closure}
        # The same source may have been defined more than once.
        twins = (each for each in self._running if each.program is program)
        fitting = (each for each in twins if all(each.enclosing[n] is c for n, c in outer.items()))
        for name, cell in closure.items():
            self._labels.setdefault(id(cell), f"the variable `{name}` of the script {script.name}")
        index = [id(each) for each in program.functions].index(id(code))
        defaults = function.__defaults__, function.__kwdefaults__
        return saved.SavedFunction(next(fitting, script), index, closure, *defaults)

    def _by_name(self, value: Any) -> Any:
        for script in self._running:
            for name in sorted(script.program.names):
                if value_of(script, name) is value:
                    return saved.SavedName(script, name)
        for script in self._running:
            for owner, name in _owners(value, script):
                if name in script.program.attributes:
                    return saved.SavedMethod(script, owner, name)
        if isinstance(value, MethodType) and type(value.__func__) is MarkedFunction:
            return saved.SavedValue("method", (value.__func__, value.__self__))
        return None


def _owners(value: Any, script: MarkedFunction) -> Iterator[tuple[Any, str]]:
    """How a script may have come by a function: as `thing.method`, or as `module.function`."""
    name = getattr(value, "__name__", None)
    if not isinstance(name, str) or isinstance(value, type):
        return
    owners = [value_of(script, each) for each in sorted(script.program.names)]
    owners = [each for each in owners if isinstance(each, ModuleType | type)]
    if isinstance(value, MethodType | BuiltinMethodType) and not isinstance(
        value.__self__, ModuleType
    ):
        owners = [value.__self__]
    yield from ((owner, name) for owner in owners if getattr(owner, name, None) == value)


def _of_value(value: Any) -> Any:
    kind: Any = type(value)
    if isinstance(value, BaseException):
        name = kind.__name__
        named = name if ERRORS.get(name) is kind else kind
        # An `OSError` keeps its file's name outside `args`.
        arguments = value.__reduce__()[1] if isinstance(value, OSError) else value.args
        return saved.SavedError(named, tuple(arguments), vars(value).copy(), value.__cause__)
    if kind is type and ERRORS.get(name := value.__name__) is value:
        return saved.SavedValue("error class", (name,))
    if kind is TracebackType:
        # An `__aexit__` is given one. Its frames are those of a process that will have ended.
        return saved.SavedValue("traceback", ())
    if kind is Contact:
        return SavedContact.of(value)
    if kind is range or kind is slice:
        return saved.SavedValue(kind.__name__, (value.start, value.stop, value.step))
    if kind is complex:
        return saved.SavedValue("complex", (value.real, value.imag))
    if kind is partial:
        return saved.SavedValue("partial", (value.func, value.args, value.keywords))
    if kind is suppress:
        return saved.SavedValue("suppress", vars(value)["_exceptions"])
    return recipe_of(value)


def _contents(cell: CellType) -> tuple[Any, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def _is_constant(value: Any) -> bool:
    return all(map(_is_constant, value)) if type(value) is tuple else type(value) in ATOMS


def _is_data(value: Any) -> bool:
    data = (*CONTAINERS, Enum, Shape, Fixture, PhysicsComponent)
    return type(value) in ATOMS or isinstance(value, data) or is_dataclass(type(value))


def _shallow_copy(state: Any) -> Any:
    if is_dataclass(type(state)):
        return attributes_of(state)
    return state.copy() if type(state) in (list, dict, set) else None
