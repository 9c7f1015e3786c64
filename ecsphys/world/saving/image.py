"""All that a new world needs to carry on from an old one, and the building of that world."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys import checks
from ecsphys.components.base import PhysicsComponent
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.database import by_key
from ecsphys.ecs.entity import Entity, Key
from ecsphys.errors import SaveError
from ecsphys.jit.rows import dtype_of
from ecsphys.settings import Settings
from ecsphys.storage.bodies import BodyOptions, Material
from ecsphys.storage.store import MOST_CONTACTS, Store
from ecsphys.world.invariants import check_tables
from ecsphys.world.invariants.rules import require
from ecsphys.world.saving import file
from ecsphys.world.saving.columns import Columns, columns_of, fill_columns, stored_tables
from ecsphys.world.saving.names import name_of_class
from ecsphys.world.saving.records import enter
from ecsphys.world.saving.snapshot import (
    follow_listeners,
    listener_flags,
    load_state,
    plugin_states,
    row_keepers,
)

if TYPE_CHECKING:
    from ecsphys.world.saving.methods import Saving

_STATIC = RigidBody("static")._options


class Image(NamedTuple):
    objects: dict[str, Any]
    """Plain data that refers to entities, components and fixtures."""
    columns: Columns
    version: int = 1
    """Of the format. Release 1 pickled none."""


def take_image(world: Saving) -> Image:
    """It shares the world's objects and memory, so use it before the world changes."""
    database, binding, context = world._database, world._binding, world._context
    states = {id(plugin): state for plugin, state in plugin_states(context)}
    objects = {
        "settings": asdict(world._settings),
        "algorithms": dict(context.algorithm_names),
        "audience": listener_flags(context),
        "time": world._time,
        "accumulator": world._accumulator,
        "alpha": binding.alpha,
        "last_id": database.last_id,
        "entities": [_listed(each.entity, each) for each in database.entities.values()],
        "departed": [_listed(each, each._last_components or {}) for each in database.despawned],
        "doomed": [world.entity(each) for each in database.deferred_deletes],
        "destroyed": binding.destroyed,
        "joint_news": binding.pending_joint_events,
        "rows": {
            name: {"owners": rows.owners, "free": rows.free, "retired": rows.retired}
            for name, rows in row_keepers(binding.store).items()
        },
        "plugins": {
            name: states[id(plugin)]
            for name, plugin in _named_plugins(world).items()
            if id(plugin) in states
        },
    }
    return Image(objects, columns_of(world._state), file.VERSION)


def _listed(entity: Entity, components: dict[Key, Any]) -> list[Any]:
    """An entity, then its components. One that esper files under another type is a pair."""
    return [
        entity,
        *(c if k is type(c) or isinstance(k, str) else (k, c) for k, c in components.items()),
    ]


def _named_plugins(world: Saving) -> dict[str, Any]:
    named, seen = {}, Counter[str]()
    for plugin in world._context.plugins:
        name = getattr(plugin, "__name__", None) or name_of_class(type(plugin))
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = plugin
    return named


def build(world: Saving, image: Image) -> None:
    """Fill a new world. No kernel reads the tables until they have passed every check."""
    objects, database, binding = image.objects, world._database, world._binding
    # Whatever plugins spawned on joining is in the image too.
    world._empty()
    world.settings = Settings(**objects["settings"])
    for slot, name in objects["algorithms"].items():
        world._context.choose(slot, name)
    world._time = checks.non_negative(objects["time"], "time")
    world._accumulator = checks.non_negative(objects["accumulator"], "accumulator")
    world.alpha = min(objects["alpha"], 1.0)
    database.last_id = checks.integer(objects["last_id"], "the last id", 0, 2**62)
    _fill_tables(binding.store, image)
    _fill_rows(binding.store, objects["rows"])
    _fill_entities(binding, objects)
    _bind_bodies(binding)
    _bind_fixtures(binding)
    for row, joint in _in_use(binding.store, "joints"):
        joint._row = row
    _rebuild_trees(binding.store)
    check_tables(binding)
    for components in database.entities.values() if binding.listener_bits else ():
        binding.update_listener_bits(components.entity)
    follow_listeners(world._context, objects["audience"])


def load_plugin_states(world: Saving, image: Image) -> None:
    plugins = _named_plugins(world)
    for name, state in image.objects["plugins"].items():
        if name in plugins:
            load_state(world._context, plugins[name], state)


def check_plugins(world: Saving, image: Image) -> None:
    plugins = _named_plugins(world)
    for name, state in image.objects["plugins"].items():
        # A game's save is still a world without the game around it.
        if name not in plugins and state is not None and not name.startswith("ecsphys."):
            raise SaveError(f"it holds the state of the plugin {name}; pass one in `plugins`.")


def _fill_tables(store: Store, image: Image) -> None:
    state, columns = store.state, image.columns
    counts = {name.partition(".")[0]: len(column) for name, column in columns.items()}
    limits = {name: rows.limit for name, rows in row_keepers(store).items()}
    for name, table in stored_tables(state).items():
        count = counts.get(name, 0)
        require(count <= limits.get(name, MOST_CONTACTS + 1), f"there are too many {name}")
        table.reserve(count)
        table.count = count
    for rows in row_keepers(store).values():
        rows.grown()
    store.fit_contacts()
    fill_columns(state, columns, image.version)
    # Each new contact starts as a copy of the first row, in which only zeros are ever stored.
    state.contacts.used["impulses"][:1] = 0


def _fill_rows(store: Store, described: dict[str, Any]) -> None:
    for name, rows in row_keepers(store).items():
        given = described[name]
        rows.owners[:] = given["owners"]
        rows.free[:] = [checks.integer(row, "a free row") for row in given["free"]]
        rows.retired[:] = [checks.integer(row, "a retired row") for row in given["retired"]]
        require(len(rows.owners) == rows.table.count, f"some {name} have no owner")


def _fill_entities(binding: TableBinding, objects: dict[str, Any]) -> None:
    database, last = binding.database, 0
    for entity, *listed in objects["entities"]:
        require(type(entity) is Entity and last < entity <= database.last_id, "ids are unordered")
        last = entity
        components = _components(listed)
        for key, component in components.items():
            if isinstance(component, PhysicsComponent):
                require(component._entity is None and key is type(component), "a part is shared")
                component._entity, component._binding = entity, binding
        enter(entity, components, -1)
    for entity, *listed in objects["departed"]:
        require(type(entity) is Entity and not entity.alive, "a despawned entity is alive")
        entity._last_components = _components(listed)
        database.despawned.append(entity)
        for component in entity._last_components.values():
            if isinstance(component, PhysicsComponent) and component._entity is None:
                component._entity, component._binding = entity, binding
    for entity in objects["doomed"]:
        database.deferred_deletes.add(entity)
    binding.destroyed[:] = objects["destroyed"]
    require(all(type(each) is Entity for each in binding.destroyed), "an event has no entity")
    for hook, entity in objects["joint_news"]:
        require(hook in ("joint_broken", "joint_destroyed"), "a joint's event has no hook")
        require(type(entity) is Entity, "an event has no entity")
        binding.pending_joint_events.append((hook, entity))
    database.forget_queries()


def _components(listed: list[Any]) -> dict[Key, Any]:
    components: dict[Key, Any] = {}
    for each in listed:
        components.update([each] if type(each) is tuple else by_key([each]))
    for key in (Transform, RigidBody, Collider):
        require(key not in components or type(components[key]) is key, "a part is misfiled")
    return components


def _in_use(store: Store, name: str) -> list[tuple[int, Any]]:
    rows = row_keepers(store)[name]
    unused = {*rows.free, *rows.retired}
    return [(row, owner) for row, owner in enumerate(rows.owners) if row not in unused]


def _bind_bodies(binding: TableBinding) -> None:
    rows, options = [], []
    for row, entity in _in_use(binding.store, "bodies"):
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
    for row, (fixture, _) in _in_use(store, "fixtures"):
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


def _rebuild_trees(store: Store) -> None:
    """Leave every fixture pending, for its tree to take in when it is first asked."""
    fixtures = store.state.fixtures.used
    for kind, tree in enumerate(store.trees):
        fixtures["queued"][:, kind] = queued = fixtures["tree"] == kind
        tree.pending.count = int(queued.sum())
        tree.pending.used[:] = np.flatnonzero(queued)
        store.fit_tree(kind)
