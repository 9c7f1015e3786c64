"""The `@inner` and `@kernel` decorators. They only take note: compiling happens elsewhere."""

import ctypes
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_origin, get_type_hints

from ecsphys.jit.rows import Table

F = TypeVar("F", bound=Callable[..., Any])

CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
"""Whether kernels check their indices."""

INNER: list[Callable[..., Any]] = []
KERNELS: list["Kernel"] = []

_NUMBERS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_int64, type(None): None}


class Kernel:
    """An entry point, which binds itself to its machine code when first called."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.symbol = f"{function.__module__}.{function.__name__}".replace(".", "_")
        self.__doc__ = function.__doc__

    def signature(self) -> tuple[list[Any], Any]:
        """The annotations of the arguments, and of the result."""
        hints = get_type_hints(self.function, include_extras=True)
        result = hints.pop("return")
        return list(hints.values()), result

    def __call__(self, *args: Any) -> Any:
        from ecsphys.jit.loader import address_of

        arguments, result = self.signature()
        c_arguments = [_c_argument(kind) for kind in arguments]
        if CHECKED:
            c_arguments.append(ctypes.POINTER(ctypes.c_char_p))
        native = ctypes.CFUNCTYPE(_NUMBERS[result], *c_arguments)(address_of(self.symbol))
        call = _raising_faults(native) if CHECKED else native
        # A class of its own sends later calls straight to ctypes, with no Python frame between.
        self.__class__ = type("Kernel", (Kernel,), {"__call__": staticmethod(call)})
        return self(*args)


def _c_argument(kind: Any) -> Any:
    if kind in _NUMBERS:
        return _NUMBERS[kind]
    if get_origin(kind) is Table:
        return ctypes.POINTER(Table)
    return ctypes.c_char_p if kind.PACKED else ctypes.POINTER(kind)


def _raising_faults(native: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        fault = ctypes.c_char_p()
        result = native(*args, fault)
        if fault.value:
            raise IndexError(f"A kernel indexed out of bounds at {fault.value.decode()}.")
        return result

    return call


def inner(function: F) -> F:
    """Mark a function that only kernels call."""
    INNER.append(function)
    return function


def kernel(function: F) -> F:
    """Mark a compiled entry point. Other kernels may call it too."""
    KERNELS.append(Kernel(function))
    return cast(F, KERNELS[-1])
