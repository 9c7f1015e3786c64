"""Spawn many copies of some components. It works a column at a time, where `spawn` does a row."""

import gc
from collections import deque
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from itertools import chain, repeat
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecsphys.bridge.spawning import BatchDef, Part, create_batch
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.binding import TableBinding
from ecsphys.components.body_options import KINDS
from ecsphys.components.collider import Collider
from ecsphys.components.joints import Joint
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.database import by_key
from ecsphys.ecs.entity import Entity, Key
from ecsphys.errors import InvalidTypeError
from ecsphys.jit import Table
from ecsphys.jit.rows import dtype_of, offset_of
from ecsphys.storage.bodies import BodyDef

T = TypeVar("T")

_MOTION = offset_of(BatchDef, "pose") // 8


def spawn_many(
    binding: TableBinding, given: Sequence[object], motion: NDArray[np.float64]
) -> list[Entity]:
    """Each row of `motion` is a pose and a velocity."""
    design = _design(binding, given, len(motion))
    if not len(motion):
        return []
    # None of these objects is garbage, and searching them over and over would double the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        entities = _build(binding, design, motion)
    finally:
        if collecting:
            gc.enable()
    binding.database.announce(entities)
    return entities


def _build(
    binding: TableBinding, design: dict[Key, Any], motion: NDArray[np.float64]
) -> list[Entity]:
    database, count = binding.database, len(motion)
    columns = {key: _copies(template, count) for key, template in design.items()}
    entities = database.enter_many(columns)
    rows = binding.store.bodies.take_many(entities)
    _fill(entities, "_row", rows)
    attached = []
    for key, column in columns.items():
        if isinstance(column[0], PhysicsComponent):
            _fill(column, "_entity", entities)
            _fill(column, "_binding", repeat(binding))
            if key in (Transform, RigidBody, Collider):
                _fill(column, "_row", rows)
            else:
                attached.append(column)
    parts, fixture_rows = _add_fixtures(binding, entities, columns.get(Collider, []))

    body = design.get(RigidBody) or RigidBody("static")
    definition = np.zeros(1, dtype_of(BodyDef))
    definition["asleep"] = body.asleep and binding.may_sleep
    packed: Any = definition.tobytes()[: offset_of(BodyDef, "options")] + body._options.packed
    batch = np.empty(count, dtype_of(BatchDef))
    batch["row"], batch["entity"] = rows, np.arange(count) + int(entities[0])
    batch.view(np.float64).reshape(count, -1)[:, _MOTION:] = motion
    create_batch(binding.state, packed, parts, Table.wrap(BatchDef, batch), fixture_rows)
    binding.store.fit_tree(KINDS.index(body.kind))
    for column in attached:
        for entity, component in zip(entities, column, strict=True):
            component._attach(binding, entity)
    return entities


def _design(binding: TableBinding, given: Sequence[object], count: int) -> dict[Key, Any]:
    """Check everything before anything changes."""
    design: dict[Key, Any] = {Transform: Transform()}
    for key, template in by_key(given).items():
        if isinstance(template, Transform):
            raise InvalidTypeError("spawn_many makes the Transforms; pass positions and angles.")
        if isinstance(template, Joint):
            raise InvalidTypeError(f"{template!r} cannot be copied for each body; spawn it alone.")
        is_ours = isinstance(template, PhysicsComponent) and key.__module__.startswith("ecsphys.")
        design[key] = copy(template) if is_ours else template
    binding.admission.check_spawn(design)
    binding.store.bodies.check_room(count)
    fixtures = design[Collider]._fixtures if Collider in design else ()
    binding.store.fixtures.check_room(count * sum(len(each._shape._parts) for each in fixtures))
    return design


def _add_fixtures(
    binding: TableBinding, entities: list[Entity], colliders: list[Collider]
) -> tuple[Table[Part], Table[int]]:
    """Give each collider fixtures of its own. Returns one body's parts, and every body's rows."""
    templates, count = colliders[0]._fixtures if colliders else (), len(entities)
    columns = [_slot_copies(template, count) for template in templates]
    if columns:
        _fill(colliders, "_fixtures", zip(*columns, strict=True))
    bits, packed = binding.own_bits(entities[0]), b""
    owners: list[list[Any]] = []
    spans = []
    for template, column in zip(templates, columns, strict=True):
        _fill(column, "_collider", colliders)
        first, pairs = len(owners), list(zip(column, entities, strict=True))
        own_bits = bits | binding.listener_bits.get(template.tag or "", 0)
        for part in template._shape._parts:
            cell = binding.store.shapes.take(part, count)
            packed += np.array([cell, first, own_bits], np.int64).tobytes()
            packed += template._options.packed
            owners.append(pairs)
        spans.append(range(first, len(owners)))
    rows = binding.store.fixtures.take_many(list(chain.from_iterable(zip(*owners, strict=True))))
    for column, span in zip(columns, spans, strict=True):
        _fill(column, "_rows", zip(*(rows[k :: len(owners)] for k in span), strict=True))
    parts: Table[Part] = Table.wrap(Part, np.frombuffer(packed, np.uint8))
    return parts, Table.wrap(int, np.array(rows, np.int64))


def _copies(template: Any, count: int) -> list[Any]:
    if isinstance(template, str):
        return [template] * count
    if isinstance(template, PhysicsComponent):
        return _slot_copies(template, count)
    return list(map(copy if _holds_only_values(template) else deepcopy, repeat(template, count)))


def _holds_only_values(component: object) -> bool:
    """Whether copies may share all that it holds. What can be hashed is taken as fixed."""
    state: Any = component.__getstate__()
    try:
        for fields in state if isinstance(state, tuple) else (state,):
            hash(tuple(fields.values()) if isinstance(fields, dict) else fields)
    except TypeError:
        return False
    return not isinstance(component, Iterable)


def _slot_copies(template: T, count: int) -> list[T]:
    copies = list(map(object.__new__, repeat(type(template), count)))
    state: Any = object.__getstate__(template)
    for name, value in state[1].items():
        _fill(copies, name, repeat(value))
    return copies


def _fill(objects: Iterable[Any], name: str, values: Iterable[Any]) -> None:
    """Set an attribute of each, without a Python loop."""
    deque(map(setattr, objects, repeat(name), values), maxlen=0)
