"""The state of running scripts, noted so that it can be put back in place.

It follows the rules for components, in `world.saving.contents`, and adds what only scripts hold:
cells, calls, iterators and lambdas. A game takes a snapshot in every tick for rollback, so the way
to note each type is looked up once, and a call that has not run since the last one is skipped.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass
from enum import Enum
from functools import lru_cache, partial
from types import CellType, CoroutineType, FunctionType, GeneratorType, MethodType, SimpleNamespace
from typing import Any, NamedTuple

from ecsphys.components.base import PhysicsComponent
from ecsphys.errors import SaveError, StateError
from ecsphys.gameplay.marked.calls import Awaiting, Call
from ecsphys.gameplay.marked.functions import program_around
from ecsphys.gameplay.marked.iterators import STEADY, Recipe, recipe_of
from ecsphys.gameplay.scripts import Script
from ecsphys.gameplay.waitable import Waitable
from ecsphys.gameplay.waits import Delay
from ecsphys.world.saving.contents import (
    ATOMS,
    CONTAINERS,
    Note,
    note_attributes,
    note_value,
    put_back,
)

_EMPTY = object()
_CONSTANT = ATOMS | {range, type}


class Frame(NamedTuple):
    """A call's place and variables."""

    point: int
    awaiting: Any
    cells: list[tuple[CellType, Any]]
    loops: list[tuple[CellType, Recipe]]
    held: list[Any]
    """What hangs from it, and so may change while it waits."""
    steady: bool
    """Whether only running the call can change the rest."""


class Notes:
    def __init__(self, apart: object) -> None:
        """`apart` is left as it is, unless it is data: what the scene's function made."""
        self.seen: dict[int, Any] = {}
        self.scripts: list[Script] = []
        """All that are live, those inside `wait.first` and `wait.all` too."""
        self._apart = apart
        self._waiting: list[Any] = []
        # Each thing is followed by its note, since a pair for each would set the collector going.
        self._dicts: list[Any] = []
        self._frames: list[Any] = []
        self._closures = Frame(0, None, [], [], self._waiting, False)
        self._contents: list[Note] = []
        self._steady = True
        self._recipes: dict[int, Recipe] = {}

    def add(self, values: Iterable[Any]) -> None:
        """Note some values, and all that hangs from them."""
        waiting, seen = self._waiting, self.seen
        waiting += values
        noters: dict[type, Callable[[Notes, Any], None] | None] = dict.fromkeys(_CONSTANT)
        while waiting:
            value = waiting.pop()
            try:
                noter = noters[type(value)]
            except KeyError:
                noter = noters[type(value)] = _noter_for(type(value))
            if noter is not None and (key := id(value)) not in seen:
                seen[key] = value
                if noter is not _leave:
                    noter(self, value)

    def put_back(self) -> None:
        for own, attributes in _pairs(self._dicts):
            own.update(attributes)
            if len(own) > len(attributes):
                for name in own.keys() - attributes.keys():
                    del own[name]
        frames = [self._closures]
        for call, frame in _pairs(self._frames):
            if call.frame is not frame:
                call.point, call.awaiting = frame.point, frame.awaiting
                call.frame = frame if frame.steady else None
                frames.append(frame)
        put_back(self._contents)
        made: dict[int, Any] = {}
        for frame in frames:
            for cell, value in frame.cells:
                cell.cell_contents = value
                if value is _EMPTY:
                    del cell.cell_contents
            # Iterators come after containers, in which they find their places.
            for cell, recipe in frame.loops:
                cell.cell_contents = _iterator(recipe, made)

    def _note_object(self, thing: Any) -> None:
        own = thing.__dict__
        self._dicts += own, own.copy()
        self._waiting += own.values()

    def _note_numbers(self, thing: Any) -> None:
        self._dicts += (own := thing.__dict__), own.copy()

    def _note_script(self, script: Script) -> None:
        own = script.__dict__
        self._dicts += own, own.copy()
        if script.done:
            self._waiting.append(script.result)
        else:
            self.scripts.append(script)
            inner, seen = script._coroutine, self.seen
            if type(inner) is not Call:
                check_driver(inner, script.name)
            # Most calls have not run since the last note, and hold only what they await.
            while type(inner) is Call and (frame := inner.frame) and len(frame.held) == 1:
                if id(inner) in seen:
                    break
                seen[id(inner)] = inner
                self._frames += inner, frame
                (inner,) = frame.held
            self._waiting.append(inner)
            if script._waiting is not inner:
                self._waiting.append(script._waiting)

    def _note_call(self, call: Call) -> None:
        frame = call.frame or self._frame_of(call)
        self._frames += call, frame
        self._waiting += frame.held

    def _frame_of(self, call: Call) -> Frame:
        function, program, awaiting = call.function, call.function.program, call.awaiting
        frame = Frame(call.point, awaiting, [], [], [], False)
        if awaiting is not None:
            check_driver(awaiting, function.name)
            frame.held.append(awaiting.wait if type(awaiting) is Awaiting else awaiting)
        self._steady = program.private
        for name, cell in zip(program.variables, call.cells, strict=True):
            # An iterator that has a name may have been handed to others.
            loops = len(frame.loops)
            if not self._note_cell(cell, frame):
                raise _cannot_rewind(call.describe(name), cell.cell_contents)
            if frame.loops[loops:] and name not in program.temporaries:
                self._steady = False
        for name in program.nonlocals:
            if not self._note_cell(cell := function.enclosing[name], frame):
                raise _cannot_rewind(call.describe(name), cell.cell_contents)
        if self._steady:
            held = [each for each in frame.held if not _is_constant(each)]
            frame = call.frame = Frame(*frame[:-2], held, True)
        return frame

    def _note_function(self, function: FunctionType) -> None:
        """One that a script made keeps that script's variables, and may outlive it."""
        if (program := program_around(function.__code__)) is None:
            return
        self._waiting += (function.__defaults__, function.__kwdefaults__)
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if name not in program.enclosing and not self._note_cell(cell, self._closures):
                raise _cannot_rewind(f"`{name}` in {function.__name__}", cell.cell_contents)

    def _note_cell(self, cell: CellType, frame: Frame) -> bool:
        """Returns whether it can be put back."""
        try:
            value = cell.cell_contents
        except ValueError:
            frame.cells.append((cell, _EMPTY))
            return True
        if (kind := type(value)) not in _CONSTANT:
            if _noter_for(kind) is _note_iterator:
                if (recipe := self._recipe(value, frame)) is not None:
                    frame.loops.append((cell, recipe))
                return recipe is not None
            frame.held.append(value)
        frame.cells.append((cell, value))
        return True

    def _recipe(self, iterator: Any, frame: Frame) -> Recipe | None:
        known = self._recipes.get(id(iterator))
        self._steady &= type(iterator) in STEADY and known is None
        if known is not None or (recipe := recipe_of(iterator)) is None:
            return known
        arguments = list(recipe.arguments)
        for index, argument in enumerate(arguments):
            if _noter_for(type(argument)) is not _note_iterator:
                frame.held.append(argument)
            elif (inner := self._recipe(argument, frame)) is None:
                return None
            else:
                arguments[index] = inner
        recipe.arguments = tuple(arguments)
        self._recipes[id(iterator)] = recipe
        return recipe

    def _note_data(self, value: Any) -> None:
        note_value(value, self._contents, self._waiting)

    def _note_own(self, thing: Any) -> None:
        if thing is not self._apart:
            note_attributes(thing, self._contents, self._waiting)

    def _note_method(self, method: MethodType) -> None:
        self._waiting.append(method.__self__)

    def _note_partial(self, function: partial[Any]) -> None:
        self._waiting += (function.func, function.args, function.keywords)


def _pairs(items: list[Any]) -> Iterator[tuple[Any, Any]]:
    each = iter(items)
    return zip(each, each, strict=True)


def _is_constant(value: Any) -> bool:
    return type(value) in _CONSTANT or (
        type(value) is tuple and _CONSTANT.issuperset(map(type, value))
    )


def _leave(notes: Notes, value: Any) -> None:
    """It is the world's to rewind, or nobody's."""


def _note_iterator(notes: Notes, value: Any) -> None:
    """Only one in a variable can be replaced. Inside an object it is left, as in a component."""


def _look_up(kind: type) -> Callable[[Notes, Any], None]:
    exact: dict[type, Callable[[Notes, Any], None]] = {
        Script: Notes._note_script,
        Call: Notes._note_call,
        Delay: Notes._note_numbers,
        Awaiting: Notes._note_object,
        FunctionType: Notes._note_function,
        MethodType: Notes._note_method,
        partial: Notes._note_partial,
        SimpleNamespace: Notes._note_own,
    }
    package = kind.__module__.partition(".")[0]
    if kind in exact:
        return exact[kind]
    if issubclass(kind, PhysicsComponent | Enum | type):
        return _leave
    if issubclass(kind, Waitable) and package == "ecsphys":
        return Notes._note_object
    if is_dataclass(kind) or issubclass(kind, CONTAINERS):
        return Notes._note_data
    if package == "__main__" or package not in (*sys.stdlib_module_names, "ecsphys", "numpy"):
        return Notes._note_own
    return _note_iterator if issubclass(kind, Iterator) else _leave


_noter_for: Callable[[type], Callable[[Notes, Any], None]] = lru_cache(maxsize=1024)(_look_up)


def _iterator(recipe: Recipe, made: dict[int, Any]) -> Any:
    if id(recipe) not in made:
        parts = [
            _iterator(each, made) if type(each) is Recipe else each for each in recipe.arguments
        ]
        made[id(recipe)] = recipe.make(parts)
    return made[id(recipe)]


def check_driver(driver: Any, name: str) -> None:
    """Raise unless what a script is waiting in is data."""
    if type(driver) is not Call and type(driver) is not Awaiting:
        known = isinstance(driver, CoroutineType | GeneratorType)
        what = driver.__qualname__ if known else f"a {type(driver).__name__}"
        raise StateError(
            f"Cannot save while scripts are running: {name}. It waits in {what}, which is not "
            "data; mark that with @ecsphys.script."
        )


def _cannot_rewind(what: str, iterator: Any) -> SaveError:
    return SaveError(
        f"Cannot save {what}: a {type(iterator).__name__} does not say where it has got to, and "
        "nor does what draws on one. Loop over a list, or `del` the variable before the wait."
    )
