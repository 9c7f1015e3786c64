"""A compiled function as Python holds it: checked arguments in, a result or an exception out."""

import ctypes
import inspect
import os
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar
from weakref import WeakSet

from ecsphys.compiler import native
from ecsphys.compiler.arguments import codes_of, for_python, packer_of, unpacked
from ecsphys.compiler.builder import FAULT_CELLS, Site
from ecsphys.compiler.kinds import BOOL, Kind, Refusal, hints_of, kind_of, parts_of
from ecsphys.compiler.programs import FIRST_ARGUMENT, Program, refused, translate
from ecsphys.compiler.source import start_of
from ecsphys.errors import InvalidTypeError

P = ParamSpec("P")
R = TypeVar("R")

_ROUTINES: WeakSet["Routine"] = WeakSet()


class mode:
    in_python = os.environ.get("ECSPHYS_INTERPRET", "0") not in ("", "0")


@contextmanager
def interpreted() -> Iterator[None]:
    """Run every compiled function as ordinary Python, for `print`, a debugger or coverage.

    The environment variable `ECSPHYS_INTERPRET=1` does the same for a whole program.
    """
    before, mode.in_python = mode.in_python, True
    try:
        yield
    finally:
        mode.in_python = before


def programs() -> list[Program]:
    """The program of every compiled function that has been defined."""
    found = {each.program.symbol: each.program for each in list(_ROUTINES)}
    return [found[symbol] for symbol in sorted(found)]


def plain_function(function: Any) -> FunctionType:
    if not isinstance(function, FunctionType):
        raise InvalidTypeError(f"Only a function written with def is compiled, not {function!r}.")
    return function


def parameters_of(function: FunctionType, skip: int = 0) -> dict[str, Kind]:
    """The type of each parameter after the first few, from its annotation."""
    hints, kinds = hints_of(function), {}
    for name, each in list(inspect.signature(function).parameters.items())[skip:]:
        if name not in hints or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise Refusal(f"Its parameter {name} needs an annotation, and cannot have * or **.")
        kinds[name] = kind_of(hints[name])
    return kinds


class Routine:
    """An entry point: an author's own function, or a loop of the engine's around one."""

    is_callback = False

    def __init__(self, function: Any, author: Any) -> None:
        self.python, self.author = plain_function(function), plain_function(author)
        _ROUTINES.add(self)

    def read_signature(self) -> tuple[dict[str, Kind], Kind]:
        """The types of the arguments, and of the result."""
        result = kind_of(hints_of(self.python).get("return"))
        if "ptr" in parts_of(result):
            raise Refusal("It cannot return an array; fill one that it is given.")
        return parameters_of(self.python), result

    @cached_property
    def signature(self) -> tuple[dict[str, Kind], Kind]:
        try:
            return self.read_signature()
        except Refusal as refusal:
            raise refused(self.author, refusal) from None

    @cached_property
    def program(self) -> Program:
        return translate(self.python, *self.signature, self.author, self.is_callback)

    @cached_property
    def address(self) -> int:
        return native.address_of(self.program)

    @cached_property
    def _cells(self) -> tuple[Any, ...]:
        arguments, result = self.signature
        passed = list(arguments.items())[2 * self.is_callback :]
        given = "".join(codes_of(kind) for _, kind in passed)
        layout = struct.Struct(f"={8 * FAULT_CELLS}x{given}{8 * len(parts_of(result))}x")
        answer = struct.Struct(f"={8 * (FIRST_ARGUMENT + len(given))}x{codes_of(result)}")
        packers = [packer_of(kind, name) for name, kind in passed]
        return packers, layout, answer, ctypes.c_int64 * (layout.size // 8)

    @cached_property
    def _native(self) -> Any:
        return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.address)

    @cached_property
    def _is_available(self) -> bool:
        return native.is_available(self.program)

    @property
    def is_native(self) -> bool:
        return not mode.in_python and self._is_available

    def prepare(self) -> None:
        if self.is_native:
            _ = self.address

    def pack(self, arguments: Sequence[Any]) -> tuple[Any, list[Any]]:
        """The cells for a call, and the arrays that they point to."""
        packers, layout, _, cells_type = self._cells
        parts: list[Any] = []
        kept: list[Any] = []
        for pack, argument in zip(packers, arguments, strict=True):
            pack(argument, parts, kept)
        return cells_type.from_buffer_copy(layout.pack(*parts)), kept

    def run(self, *arguments: Any) -> Any:
        kinds, result = self.signature
        if not self.is_native:
            return self.python(*map(for_python, kinds.values(), arguments, kinds))
        cells, _kept = self.pack(arguments)
        self._native(cells)
        if cells[0]:
            raise self.fault(cells)
        return unpacked(result, iter(self._cells[2].unpack(cells)))

    def fault(self, cells: Any) -> BaseException:
        """The exception that Python would have raised, and where."""
        site: Site = self.program.sites[cells[0] - 1]
        found = struct.unpack_from("=8x" + "".join(kind.code for kind in site.details), cells)
        pairs = zip(site.details, found, strict=True)
        message = site.message.format(*(bool(it & 1) if kind is BOOL else it for kind, it in pairs))
        return site.error(f"{message}\n{site.place or start_of(self.author)}")


def positional(signature: inspect.Signature, args: Any, keywords: Any) -> Any:
    """A call's arguments, one for each parameter."""
    if not keywords and len(args) == len(signature.parameters):
        return args
    given = signature.bind(*args, **keywords)
    given.apply_defaults()
    return tuple(given.arguments.values())


class compiled(Generic[P, R]):
    """Compile a function of numbers, vectors and numpy arrays. Its annotations are its signature.

    It is compiled at its first call, and cached. Whatever it calls is compiled as part of it.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._routine = Routine(function, function)
        self._parameters = inspect.signature(function)
        self.python = function
        """The function as it was written."""
        update_wrapper(self, function)

    def prepare(self) -> None:
        """Compile it now, so that a game does not pause for that later."""
        self._routine.prepare()

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R:
        result: R = self._routine.run(*positional(self._parameters, args, keywords))
        return result
