"""Replaces the stand-ins in what a file held by what they stand for. It runs no script."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from inspect import getattr_static
from types import CellType, FunctionType, MethodType
from typing import Any

from ecsphys.ecs.attributes import attributes_of
from ecsphys.errors import SaveError
from ecsphys.gameplay.marked import stand_ins as saved
from ecsphys.gameplay.marked.calls import FINISHED, Awaiting, Call
from ecsphys.gameplay.marked.describing import ERRORS, MISSING, parts_of, value_of
from ecsphys.gameplay.marked.functions import Catalogue, MarkedFunction
from ecsphys.gameplay.marked.iterators import Recipe
from ecsphys.hooks.saved_contacts import SavedContact
from ecsphys.storage.invariants.rules import require
from ecsphys.world.saving.contents import ATOMS

_MAKERS: dict[str, Callable[..., Any]] = {
    **{maker.__name__: maker for maker in (range, slice, complex, suppress)},
    "partial": lambda function, arguments, keywords: partial(
        function, *_only(tuple, arguments), **_only(dict, keywords)
    ),
    "method": MethodType,
    "error class": ERRORS.__getitem__,
    "traceback": lambda: None,
}


def find_script(wanted: saved.SavedScript, catalogue: Catalogue) -> MarkedFunction:
    """The script of a name, if its code is as it was. It may have moved to another module."""
    named = [each for (_, name), each in catalogue.items() if name == wanted.name]
    if (own := catalogue.get((wanted.module, wanted.name))) is not None:
        named = [own]
    if not named:
        raise SaveError(
            f"it was saved in the middle of the script {wanted.name:.80}, and there is none of "
            "that name. Define it, marked with @ecsphys.script, before the scene's function ends."
        )
    same = [each for each in named if each.program.fingerprint == wanted.fingerprint]
    if not same:
        raise SaveError(
            f"it was saved in the middle of the script {wanted.name}, whose code has changed "
            "since. Load it with the version of the game that saved it, or use another save."
        )
    if same[1:]:
        raise SaveError(f"it was saved in the script {wanted.name}, which several modules define.")
    return same[0]


class Reviver:
    def __init__(self, scene: Any, catalogue: Catalogue) -> None:
        self.revived: dict[int, tuple[Any, Any]] = {}
        """By its `id`, each thing that the file held, and what it has become."""
        self._parts, self._catalogue = parts_of(scene), catalogue
        self._claimed: set[MarkedFunction] = set()
        self._unfilled: deque[tuple[CellType, tuple[Any, ...]]] = deque()

    def whole(self, value: Any) -> Any:
        made = self._revive(value)
        # Cells are filled last, since every cycle of calls and functions passes through one.
        while self._unfilled:
            cell, contents = self._unfilled.popleft()
            for each in contents:
                cell.cell_contents = self._revive(each)
        return made

    def _revive(self, value: Any) -> Any:
        if type(value) in ATOMS:
            return value
        if id(value) not in self.revived:
            self.revived[id(value)] = value, value
            self.revived[id(value)] = value, self._make(value)
        return self.revived[id(value)][1]

    def _make(self, value: Any) -> Any:
        revive = self._revive
        match value:
            case saved.SavedScript():
                return self._script(value)
            case saved.SavedCall():
                return self._call(value)
            case saved.SavedCell():
                return self._fill(CellType(), value)
            case saved.SavedFunction():
                return self._function(value)
            case saved.SavedName():
                return self._named(revive(value.script), value.name)
            case saved.SavedMethod():
                mentioned = revive(value.script).program.attributes
                require(value.name in mentioned, "a method is not the script's")
                return _method(revive(value.owner), value.name)
            case saved.SavedPart():
                return self._part(value)
            case saved.SavedError():
                return self._error(value)
            case saved.SavedValue():
                return _MAKERS[value.maker](*_only(tuple, revive(value.arguments)))
            case SavedContact():
                return value.make()
            case Recipe():
                return value.make(_only(tuple, revive(value.arguments)))
        return self._inside(value)

    def _inside(self, value: Any) -> Any:
        if isinstance(value, tuple | frozenset | list | deque | set):
            items = list(map(self._revive, value))
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            if isinstance(value, tuple | frozenset):
                return getattr(value, "_make", type(value))(items)
            _refill(value, items)
        elif isinstance(value, dict):
            _refill(value, {self._revive(key): self._revive(each) for key, each in value.items()})
        elif is_dataclass(type(value)):
            for name, old in attributes_of(value).items():
                if (new := self._revive(old)) is not old:
                    object.__setattr__(value, name, new)
        return value

    def _fill(self, cell: CellType, stand_in: saved.SavedCell) -> CellType:
        self.revived[id(stand_in)] = stand_in, cell
        self._unfilled.append((cell, _only(tuple, stand_in.contents)))
        return cell

    def _script(self, stand_in: saved.SavedScript) -> MarkedFunction:
        script = find_script(stand_in, self._catalogue)
        if script in self._claimed:
            # Its `def` had run more than once, and each time had variables of its own.
            return MarkedFunction(script.original, _only(dict, self._revive(stand_in.shared)))
        self._claimed.add(script)
        for name, cell in stand_in.shared.items():
            self._fill(script.enclosing[name], cell)
        return script

    def _call(self, stand_in: saved.SavedCall) -> Call:
        script, cells = self._revive(stand_in.script), _only(dict, self._revive(stand_in.cells))
        program, point = script.program, stand_in.point
        call = Call(script, tuple(cells.get(name) or CellType() for name in program.variables))
        call.point, call.awaiting = point, self._revive(stand_in.awaiting)
        require(type(point) is int and FINISHED <= point <= len(program.points), "a script is lost")
        require(isinstance(call.awaiting, Call | Awaiting) == (point > 0), "a script has no wait")
        return call

    def _function(self, stand_in: saved.SavedFunction) -> FunctionType:
        script = self._revive(stand_in.script)
        code = script.program.functions[stand_in.index]
        cells = script.enclosing | _only(dict, self._revive(stand_in.cells))
        closure = tuple(cells[name] for name in code.co_freevars)
        function = FunctionType(code, script.module, None, self._revive(stand_in.defaults), closure)
        function.__kwdefaults__ = self._revive(stand_in.keyword_defaults)
        return function

    def _named(self, script: MarkedFunction, name: str) -> Any:
        if (value := value_of(script, name)) is MISSING:
            raise SaveError(f"the script {script.name} holds {name:.80}, which is not defined.")
        return value

    def _part(self, stand_in: saved.SavedPart) -> Any:
        if stand_in.name not in self._parts:
            raise SaveError(
                f"a script holds the scene's {stand_in.name:.80}, which this scene lacks. Its "
                "function must set up, and return, what that of the saved scene did."
            )
        part = self._parts[stand_in.name]
        self.revived[id(stand_in)] = stand_in, part
        contents = self._revive(stand_in.contents)
        if contents is not None and is_dataclass(type(part)):
            for name in contents.keys() & attributes_of(part).keys():
                object.__setattr__(part, name, contents[name])
        elif contents is not None and type(part) is type(contents):
            _refill(part, contents)
        return part

    def _error(self, stand_in: saved.SavedError) -> BaseException:
        """Made without calling an `__init__` of the game's."""
        named, arguments = (
            self._revive(stand_in.kind),
            _only(tuple, self._revive(stand_in.arguments)),
        )
        kind = ERRORS[named] if isinstance(named, str) else named
        require(issubclass(kind, BaseException), "an exception is none")
        error: BaseException = kind(*arguments) if kind is not named else kind.__new__(kind)
        if kind is named:
            error.args = arguments
        vars(error).update(_only(dict, self._revive(stand_in.attributes)))
        if stand_in.cause is not None:
            error.__cause__ = self._revive(stand_in.cause)
        return error


def _only(kind: type, value: Any) -> Any:
    """Unpacking anything else might call a function, as a `map` would."""
    require(type(value) is kind, f"a script's {kind.__name__} is none")
    return value


def _method(owner: Any, name: str) -> Any:
    """Reading a property would run it."""
    found = getattr_static(owner, name, None)
    require(callable(found) or isinstance(found, classmethod | None), "a method is none")
    return getattr(owner, name)


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)
