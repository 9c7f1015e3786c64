"""A loop's place, as data.

A script loops with Python's own iterators. They cannot be wound back, so a snapshot or a save holds
a `Recipe` for one, and a restore makes a new one from it. Those of `itertools` cannot even be read,
so a script that calls the common ones gets equivalents that can.
"""

import gc
import itertools
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from dataclasses import dataclass
from functools import partial
from operator import length_hint
from typing import Any, Self

import numpy as np

from ecsphys.saved_classes import saved_by_name


@saved_by_name
@dataclass(eq=False)
class Recipe:
    """An iterator is `MAKERS[maker](*arguments)`, moved on to `place`."""

    maker: str
    arguments: tuple[Any, ...]
    place: Any = None

    def make(self, arguments: Iterable[Any]) -> Iterator[Any]:
        made: Any = _MAKERS[self.maker](*arguments)
        if self.maker in _VIEWS.values():
            deque(itertools.islice(made, self.place), maxlen=0)
        elif self.place is not None:
            made.__setstate__(self.place)
        return made  # type: ignore[no-any-return]


_VIEWS = {type(iter(getattr({}, view)())): view for view in ("keys", "values", "items")}
_MAKERS: dict[str, Callable[..., Any]] = {
    **{maker.__name__: maker for maker in (iter, reversed, enumerate, zip, map, filter)},
    **{view: lambda items, view=view: iter(getattr(items, view)()) for view in _VIEWS.values()},
}
_SEQUENCES: tuple[Any, ...] = (
    [],
    (),
    "",
    "é",
    b"",
    bytearray(),
    range(0),
    range(2**64),
    np.zeros(0),
)
_BACKWARDS: tuple[Any, ...] = ({}, {}.values(), {}.items())
# These are just an index, and so keep their place while a restore refills their container.
STEADY: set[type] = {type(iter(each)) for each in _SEQUENCES}
STEADY |= {type(reversed(list[Any]())), reversed, enumerate, zip}
_REDUCIBLE = STEADY | {type(iter(set[Any]())), type(iter(OrderedDict[Any, Any]())), map, filter}
_REDUCIBLE |= {type(reversed(each)) for each in _BACKWARDS}
_DEQUE = type(iter(deque[Any]()))


def recipe_of(iterator: Any) -> Recipe | None:
    """None if Python does not say where it is, as with a generator."""
    kind = type(iterator)
    if kind in _VIEWS:
        # Its own reduction is a list of what is left, which would miss a later change of a value.
        left = length_hint(iterator)
        mapping = next((each for each in gc.get_referents(iterator) if isinstance(each, dict)), {})
        return (
            Recipe(_VIEWS[kind], (mapping,), len(mapping) - left) if left else Recipe("iter", ((),))
        )
    if kind is _DEQUE:
        _, (items, index) = iterator.__reduce__()
        return Recipe("iter", (tuple(items)[index:],))
    if kind in _REDUCIBLE:
        maker, arguments, *place = iterator.__reduce__()
        return Recipe(maker.__name__, arguments, *place)
    return None


class _Iterator:
    def __iter__(self) -> Self:
        return self


@saved_by_name
@dataclass(eq=False)
class Count(_Iterator):
    start: Any = 0
    step: Any = 1

    def __next__(self) -> Any:
        value, self.start = self.start, self.start + self.step
        return value


@saved_by_name
@dataclass(eq=False)
class Cycle(_Iterator):
    items: tuple[Any, ...]
    index: int = 0

    def __next__(self) -> Any:
        if not self.items:
            raise StopIteration
        value, self.index = self.items[self.index], (self.index + 1) % len(self.items)
        return value


def _repeat(object: Any, times: int | None = None) -> Iterator[Any]:
    return Cycle((object,)) if times is None else iter((object,) * times)


def _listed(maker: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Work out all the items at once, if there is an end to them."""
    made = maker(*arguments, **keywords)
    return iter(tuple(made)) if all(isinstance(each, Sized | int) for each in arguments) else made


_FINITE = ("chain", "combinations", "islice", "pairwise", "permutations", "product", "zip_longest")
ITERTOOLS: dict[str, Callable[..., Any]] = {
    "count": Count,
    "cycle": lambda items: (
        Cycle(tuple(items)) if isinstance(items, Collection) else itertools.cycle(items)
    ),
    "repeat": _repeat,
    **{name: partial(_listed, getattr(itertools, name)) for name in _FINITE},
}
_EQUIVALENTS = {id(getattr(itertools, name)): made for name, made in ITERTOOLS.items()}


def resumable(function: Any) -> Any:
    """The equivalent of a function of `itertools`. Any other is itself."""
    return _EQUIVALENTS.get(id(function), function)
