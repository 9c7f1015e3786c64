"""Bind the components of a loaded or copied world to rows that are filled already."""

from typing import Any

import numpy as np

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.joints import Joint
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity, Key
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.bodies import BodyOptions, Material
from ecsphys.storage.invariants.rules import require
from ecsphys.storage.store import Rows

_STATIC = RigidBody("static")._options


def enter_live(binding: TableBinding, entity: Entity, components: dict[Key, Any]) -> None:
    for key, component in components.items():
        if isinstance(component, PhysicsComponent):
            require(component._entity is None and key is type(component), "a part is shared")
            component._entity, component._binding = entity, binding
    binding.database.enter(entity, components)


def enter_despawned(binding: TableBinding, entity: Entity, components: dict[Key, Any]) -> None:
    """Call after the live ones, since a component may have moved on to one of them."""
    binding.database.enter_despawned(entity, components)
    for component in components.values():
        if isinstance(component, PhysicsComponent) and component._entity is None:
            component._entity, component._binding = entity, binding


def bind_rows(binding: TableBinding) -> None:
    """Tell each row's owner its row, and write the columns that come from the components."""
    _bind_bodies(binding)
    _bind_fixtures(binding)
    for row, joint in _in_use(binding.store.joints):
        joint._row = row
        if isinstance(joint, Joint):
            joint._rebind()
    binding.hierarchy.rebuild()


def _in_use(rows: Rows) -> list[tuple[int, Any]]:
    unused = {*rows.free, *rows.retired}
    return [(row, owner) for row, owner in enumerate(rows.owners) if row not in unused]


def _bind_bodies(binding: TableBinding) -> None:
    rows, options = [], []
    for row, entity in _in_use(binding.store.bodies):
        require(type(entity) is Entity and entity._row < 0, "a body has no entity of its own")
        components = entity._components
        entity._row = components[Transform]._row = row
        for part in (components.get(RigidBody), components.get(Collider)):
            if part is not None:
                part._row = row
        rows.append(row)
        options.append(getattr(components.get(RigidBody), "_options", _STATIC).packed)
    binding.table.array["options"][rows] = np.frombuffer(b"".join(options), dtype_of(BodyOptions))


def _bind_fixtures(binding: TableBinding) -> None:
    store, table = binding.store, binding.state.fixtures.used
    found: dict[Fixture, list[int]] = {}
    for row, (fixture, _) in _in_use(store.fixtures):
        found.setdefault(fixture, []).append(row)
    serials = table["serial"].tolist()
    rows, materials = [], []
    cells: list[int] = []
    for fixture, own in found.items():
        # A chain's links were made in order.
        own.sort(key=serials.__getitem__)
        fixture._rows = tuple(own)
        require(len(own) == len(fixture._shape._parts), "a fixture has the wrong number of parts")
        rows += own
        cells += map(store.shapes.take, fixture._shape._parts)
        materials += [fixture._options.packed] * len(own)
    table["geometry"][rows] = cells
    table["material"][rows] = np.frombuffer(b"".join(materials), dtype_of(Material))
    table["listener_bits"] = 0
