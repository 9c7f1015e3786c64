"""Checks for the arguments of public calls. Each returns the value in its plain form."""

from collections.abc import Collection
from operator import index
from reprlib import repr as brief
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecsphys.errors import InvalidTypeError, InvalidValueError, unknown_name

Name = TypeVar("Name", bound=str)

# The solver's lanes are float32, so the product of two inputs must stay under 3e38.
LARGEST = 1e15
_LARGEST_SQUARED = LARGEST * LARGEST
_PLAIN = float, int


def number(value: Any, name: str) -> float:
    """A finite float."""
    kind = type(value)
    if kind is float and abs(value) <= LARGEST:
        return value  # type: ignore[no-any-return]
    if kind is not int:
        if isinstance(value, str | bytes | complex) or getattr(value, "ndim", None):
            raise InvalidTypeError(f"{name} must be a number, not {brief(value)}.")
        try:
            value = float(value)
        except (TypeError, ValueError, OverflowError):
            raise InvalidTypeError(f"{name} must be a number, not {brief(value)}.") from None
    if not -LARGEST <= value <= LARGEST:
        raise InvalidValueError(
            f"{name} must be finite and within ±{LARGEST:g}, not {brief(value)}."
        )
    return float(value)


def positive(value: Any, name: str) -> float:
    """A finite float above zero."""
    result = number(value, name)
    if result <= 0.0:
        raise InvalidValueError(f"{name} must be positive, not {value}.")
    return result


def non_negative(value: Any, name: str) -> float:
    """A finite float, zero or more."""
    result = number(value, name)
    if result < 0.0:
        raise InvalidValueError(f"{name} must not be negative, but is {value}.")
    return result


def integer(value: Any, name: str, low: int = 0, high: int = 2**63 - 1) -> int:
    """A whole number from `low` to `high`."""
    try:
        result = index(value)
    except TypeError:
        raise InvalidTypeError(f"{name} must be a whole number, not {brief(value)}.") from None
    if not low <= result <= high:
        bound = f"at least {low}" if result < low else f"at most {high}"
        raise InvalidValueError(f"{name} must be {bound}, not {brief(value)}.")
    return result


def flag(value: Any, name: str) -> bool:
    """True or False; 0 and 1 pass too."""
    if value is True or value is False:
        return value
    if isinstance(value, int | np.bool_ | np.integer) and value in (0, 1):
        return bool(value)
    raise InvalidTypeError(f"{name} must be True or False, not {brief(value)}.")


def choice(value: Any, name: str, options: Collection[Name]) -> Name:
    """One of a few names."""
    if not isinstance(value, str) or value not in options:
        raise unknown_name(name, value, options)
    return value  # type: ignore[return-value]


def pair(value: Any, name: str) -> tuple[float, float]:
    """Two finite floats, from a tuple, list, numpy array or pyglet vector."""
    try:
        if type(value) is not tuple and isinstance(value, str | bytes | set | frozenset | dict):
            raise TypeError
        x, y = value
    except TypeError:
        raise InvalidTypeError(f"{name} must be a pair (x, y), not {brief(value)}.") from None
    except ValueError:
        raise InvalidValueError(f"{name} must hold two numbers, not {brief(value)}.") from None
    if type(x) is float and type(y) is float and x * x + y * y <= _LARGEST_SQUARED:
        return x, y
    if type(x) in _PLAIN and type(y) in _PLAIN and abs(x) <= LARGEST >= abs(y):
        return float(x), float(y)
    return number(x, name), number(y, name)


def array(value: Any, name: str, *shape: int) -> NDArray[np.float64]:
    """A contiguous array of finite floats. In `shape`, -1 stands for any length."""
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "fiub":
            raise TypeError
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{name} must be an array of numbers, not {brief(value)}.") from None
    if given.size == 0 and shape[0] <= 0:
        given = given.reshape(0, *shape[1:])
    if given.ndim != len(shape) or any(
        want not in (-1, got) for want, got in zip(shape, given.shape, strict=True)
    ):
        wanted = ", ".join("n" if size < 0 else str(size) for size in shape)
        raise InvalidValueError(f"{name} must have shape ({wanted}), not {given.shape}.")
    result = np.ascontiguousarray(given, dtype=np.float64)
    usable = np.abs(result) <= LARGEST
    if np.count_nonzero(usable) < usable.size:
        row = int(np.argwhere(~usable)[0][0])
        raise InvalidValueError(
            f"{name} must be finite and within ±{LARGEST:g}, but row {row} is {result[row]}."
        )
    return result
