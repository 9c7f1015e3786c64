"""The contents of the game's own objects, noted so that they can be put back in place.

Nothing is replaced by a copy, so references between components, shared lists and cycles all hold.
"""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from enum import Enum
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from ecsphys.components.appearance import APPEARANCE
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.attributes import attributes_of, slots_of
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.base import Shape
from ecsphys.geometry.vector import Vec2

Note = tuple[Callable[[Any, Any], object], Any, Any]
"""A function that puts contents back, an object, and its contents."""

ATOMS = frozenset({type(None), bool, int, float, str, bytes, Vec2, Entity})
CONTAINERS = (
    tuple,
    frozenset,
    list,
    deque,
    set,
    dict,
    bytearray,
    np.ndarray,
    Random,
    np.random.Generator,
)


def note_contents(components: Iterable[Any], values: Iterable[Any]) -> list[Note]:
    """Note components of any class, and the containers and dataclasses that hang from them."""
    notes: list[Note] = []
    waiting = list(values)
    seen = set()
    for component in components:
        kind: type = type(component)
        if kind in APPEARANCE:
            notes.append((_put_checked, component, vars(component).copy()))
        elif _is_plain_object(kind):
            seen.add(id(component))
            note_attributes(component, notes, waiting)
        else:
            waiting.append(component)
    while waiting:
        value = waiting.pop()
        if type(value) not in ATOMS and id(value) not in seen:
            seen.add(id(value))
            note_value(value, notes, waiting)
    return notes


def reachable(waiting: list[Any]) -> dict[int, Any]:
    """By their `id`, some values and all that containers and dataclasses lead to from them."""
    seen = {}
    while waiting:
        value = waiting.pop()
        if type(value) not in ATOMS and id(value) not in seen:
            seen[id(value)] = value
            note_value(value, [], waiting)
    return seen


def find_parts(values: list[Any]) -> list[Any]:
    """The physics components, fixtures and shapes that some values refer to."""
    found = reachable(values).values()
    return [each for each in found if isinstance(each, PhysicsComponent | Fixture | Shape)]


def put_back(notes: list[Note]) -> None:
    for put, thing, contents in notes:
        put(thing, contents)


@lru_cache(maxsize=1024)
def _is_plain_object(kind: type) -> bool:
    return not issubclass(kind, (*CONTAINERS, Enum, type))


def note_attributes(thing: object, notes: list[Note], waiting: list[Any]) -> None:
    attributes = attributes_of(thing)
    if slots_of(type(thing)):
        notes.append((_put_slots, thing, attributes))
    elif hasattr(thing, "__dict__"):
        notes.append((_put_dict, thing, attributes))
    if not ATOMS.issuperset(map(type, attributes.values())):
        waiting += attributes.values()


def note_value(value: Any, notes: list[Note], waiting: list[Any]) -> None:
    if isinstance(value, tuple | frozenset):
        waiting += value
    elif isinstance(value, list | deque | bytearray):
        notes.append((_put_sequence, value, tuple(value)))
        waiting += value
    elif isinstance(value, dict):
        notes.append((_put_members, value, dict(value)))
        waiting += (*value, *value.values())
    elif isinstance(value, set):
        notes.append((_put_members, value, tuple(value)))
        waiting += value
    elif isinstance(value, np.ndarray):
        if value.flags.writeable:
            notes.append((np.copyto, value, value.copy()))
    elif type(value) is Random:
        notes.append((Random.setstate, value, value.getstate()))
    elif isinstance(value, np.random.Generator):
        notes.append((_put_generator, value, value.bit_generator.state))
    elif type(value) in APPEARANCE:
        notes.append((_put_checked, value, vars(value).copy()))
    elif is_dataclass(value) and not isinstance(value, type):
        note_attributes(value, notes, waiting)


def _put_dict(thing: object, attributes: dict[str, Any]) -> None:
    own = thing.__dict__
    own.clear()
    own.update(attributes)


def _put_slots(thing: object, attributes: dict[str, Any]) -> None:
    for name in attributes_of(thing).keys() - attributes.keys():
        object.__delattr__(thing, name)
    for name, value in attributes.items():
        object.__setattr__(thing, name, value)


def _put_checked(thing: object, attributes: dict[str, Any]) -> None:
    """Assign the fields, since that is how the renderer hears of a change."""
    if vars(thing) != attributes:
        for name, value in attributes.items():
            setattr(thing, name, value)


def _put_sequence(sequence: Any, items: tuple[Any, ...]) -> None:
    sequence.clear()
    sequence.extend(items)


def _put_members(container: Any, members: Any) -> None:
    container.clear()
    container.update(members)


def _put_generator(generator: np.random.Generator, state: Any) -> None:
    generator.bit_generator.state = state
