"""numba, used so that a game never stalls to compile.

A kernel that is given its signature compiles when its module is imported, and can never compile
again. So each algorithm imports its kernels in `__init__`, which runs when a world chooses it.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def helper(function: F) -> F:
    """A function that only kernels call. It is compiled, and cached, as part of them."""
    return cast("F", numba.njit(error_model="numpy", _nrt=False)(function))


def kernel(*examples: Any) -> Callable[[F], F]:
    """Compile a function now, for arguments of the same types as the examples."""
    signature = tuple(map(numba.typeof, examples))

    def compile_now(function: F) -> F:
        try:
            return cast("F", numba.njit(signature, error_model="numpy", cache=True)(function))
        except (RuntimeError, OSError):
            # There is nowhere to keep the code, as in a read-only install.
            return cast("F", numba.njit(signature, error_model="numpy")(function))

    return compile_now
