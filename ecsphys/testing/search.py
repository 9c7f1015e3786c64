"""The search for a failing case, and for a smaller one."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from random import Random
from typing import Any, Protocol, Self, TypeVar

from ecsphys import checks
from ecsphys.algorithms.outputs import BadOutputError
from ecsphys.algorithms.registry import SLOTS, SlotName
from ecsphys.errors import EcsphysError, InvalidTypeError

MOST_TRIES = 2000


class ConformanceError(EcsphysError, AssertionError):
    """An algorithm broke its slot's contract. The message holds the case, as code."""


class BreachError(Exception):
    """What one case found wrong."""


class Case(Protocol):
    def simpler(self) -> Iterable[Self]:
        """Cases like this one, each strictly smaller in some way."""

    def code(self) -> str: ...


C = TypeVar("C", bound=Case)


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise BreachError(complaint)


def factory_of(slot: SlotName, given: Any) -> Callable[[], Any]:
    method = SLOTS[slot].method
    is_instance = not isinstance(given, type) and hasattr(given, method)
    factory: Callable[[], Any] = (lambda: deepcopy(given)) if is_instance else given
    if not callable(factory) or not callable(getattr(factory(), method, None)):
        raise InvalidTypeError(f"A {slot} is a class with a {method}() method, not {given!r}.")
    return factory


def search(
    slot: SlotName,
    given: Any,
    make: Callable[[Random, float], C],
    verify: Callable[[Any, C], None],
    cases: int,
    seed: int,
) -> list[C]:
    """Gives the cases. `make` is told how far along the search is, so that it can start small."""
    __tracebackhide__ = True
    factory, random = factory_of(slot, given), Random(seed)

    def attempt(case: C) -> Exception | None:
        try:
            verify(factory(), case)
        except Exception as error:
            return error
        return None

    passed = []
    for index in range(checks.integer(cases, "cases", 1)):
        passed.append(case := make(random, index / cases))
        if error := attempt(case):
            case, error = _shrink(case, error, attempt)
            expected = isinstance(error, BreachError | BadOutputError)
            complaint = str(error) if expected else f"It raised {error!r}."
            raise ConformanceError(
                f"{type(factory()).__name__} fails as a {slot}. {complaint}\n\n{case.code()}"
            ) from (None if expected else error)
    return passed


def _shrink(
    case: C, error: Exception, attempt: Callable[[C], Exception | None]
) -> tuple[C, Exception]:
    waiting = iter(case.simpler())
    for _ in range(MOST_TRIES):
        if (smaller := next(waiting, None)) is None:
            break
        if found := attempt(smaller):
            case, error, waiting = smaller, found, iter(smaller.simpler())
    return case, error
