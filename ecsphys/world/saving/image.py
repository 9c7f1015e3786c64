"""All that a new world needs to carry on from an old one, and the building of that world."""

from collections import Counter
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from ecsphys import checks
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.invariants import check_tables
from ecsphys.components.rebinding import bind_rows, enter_despawned, enter_live
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.database import by_key
from ecsphys.ecs.entity import Entity, Key
from ecsphys.errors import SaveError
from ecsphys.hooks.specs import JOINT_HOOKS
from ecsphys.settings import Settings
from ecsphys.storage.invariants.rules import require
from ecsphys.storage.store import MOST_CONTACTS, Store
from ecsphys.world.engine import Engine
from ecsphys.world.saving import file
from ecsphys.world.saving.columns import Columns, columns_of, fill_columns, stored_tables
from ecsphys.world.saving.names import name_of_class
from ecsphys.world.saving.snapshot import (
    follow_listeners,
    listener_flags,
    row_keepers,
)
from ecsphys.world.saving.tables import Tables


class Image(NamedTuple):
    objects: dict[str, Any]
    """Plain data that refers to entities, components and fixtures."""
    columns: Columns
    version: int = 1
    """Of the format. Release 1 pickled none."""


def take_image(engine: Engine) -> Image:
    """It shares the world's objects and memory, so use it before the world changes."""
    database, binding, clock = engine.database, engine.binding, engine.clock
    states = {id(plugin): state for plugin, state in engine.roster.save_states()}
    objects = {
        "settings": asdict(engine.settings),
        "algorithms": dict(engine.slots.names),
        "audience": listener_flags(engine),
        "time": clock.time,
        "accumulator": clock.accumulator,
        "alpha": clock.alpha,
        "last_id": database.last_id,
        "entities": [_listed(each.entity, each) for each in database.entities.values()],
        "departed": [_listed(*each) for each in database.despawned_components().items()],
        "doomed": [database.entity(each) for each in database.deferred_deletes],
        "destroyed": binding.destroyed,
        "joint_news": binding.pending_joint_events,
        "rows": {
            name: {"owners": rows.owners, "free": rows.free, "retired": rows.retired}
            for name, rows in row_keepers(binding.store).items()
        },
        "plugins": {
            name: states[id(plugin)]
            for name, plugin in _named_plugins(engine).items()
            if id(plugin) in states
        },
    }
    return Image(objects, columns_of(engine.state), file.VERSION)


def _listed(entity: Entity, components: dict[Key, Any]) -> list[Any]:
    """An entity, then its components. One that esper files under another type is a pair."""
    return [
        entity,
        *(c if k is type(c) or isinstance(k, str) else (k, c) for k, c in components.items()),
    ]


def _named_plugins(engine: Engine) -> dict[str, Any]:
    named, seen = {}, Counter[str]()
    for plugin in engine.roster.plugins:
        name = getattr(plugin, "__name__", None) or name_of_class(type(plugin))
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = plugin
    return named


def build(engine: Engine, image: Image) -> None:
    """Fill a new world. No kernel reads the tables until they have passed every check."""
    objects, database, binding = image.objects, engine.database, engine.binding
    # Whatever plugins spawned on joining is in the image too.
    _empty(engine)
    engine.replace_settings(Settings(**objects["settings"]))
    for slot, name in objects["algorithms"].items():
        engine.slots.choose(slot, name)
    engine.clock.time = checks.non_negative(objects["time"], "time")
    engine.clock.accumulator = checks.non_negative(objects["accumulator"], "accumulator")
    engine.clock.alpha = checks.non_negative(min(objects["alpha"], 1.0), "alpha")
    database.last_id = checks.integer(objects["last_id"], "the last id", 0, 2**62)
    _fill_tables(binding.store, image)
    _fill_rows(binding.store, objects["rows"])
    _fill_entities(binding, objects)
    bind_rows(binding)
    _rebuild_trees(binding.store)
    check_tables(binding)
    for components in database.entities.values() if binding.listener_bits else ():
        binding.update_listener_bits(components.entity)
    follow_listeners(engine, objects["audience"])


def announce(engine: Engine, image: Image) -> None:
    """Tell the plugins of a new world what it holds."""
    plugins = _named_plugins(engine)
    for name, state in image.objects["plugins"].items():
        if name in plugins:
            engine.roster.load_state(plugins[name], state)
    engine.database.announce([each.entity for each in engine.database.entities.values()])


def check_plugins(engine: Engine, image: Image) -> None:
    plugins = _named_plugins(engine)
    for name, state in image.objects["plugins"].items():
        # A game's save is still a world without the game around it.
        if name not in plugins and state is not None and not name.startswith("ecsphys."):
            raise SaveError(f"it holds the state of the plugin {name}; pass one in `plugins`.")


def _empty(engine: Engine) -> None:
    """Make the tables those of a world that has never held anything."""
    if engine.database.last_id:
        engine.database.clear()
        engine.binding.drop_pending_events()
        fresh = Store()
        Tables(engine.state).write(Tables(fresh.state).read())
        engine.store.shapes.free.clear()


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
    # A save of version 1 does not say.
    lightest = state.bodies.used["inverse_mass"].max(initial=0.0)
    state.greatest_inverse_mass = max(state.greatest_inverse_mass, float(lightest))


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
        enter_live(binding, entity, _components(listed))
    for entity, *listed in objects["departed"]:
        require(type(entity) is Entity and not entity.alive, "a despawned entity is alive")
        enter_despawned(binding, entity, _components(listed))
    for entity in objects["doomed"]:
        database.deferred_deletes.add(entity)
    binding.destroyed[:] = objects["destroyed"]
    require(all(type(each) is Entity for each in binding.destroyed), "an event has no entity")
    for hook, entity in objects["joint_news"]:
        require(hook in JOINT_HOOKS, "a joint's event has no hook")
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


def _rebuild_trees(store: Store) -> None:
    """Leave every fixture pending, for its tree to take in when it is first asked."""
    fixtures = store.state.fixtures.used
    for kind, tree in enumerate(store.trees):
        fixtures["queued"][:, kind] = queued = fixtures["tree"] == kind
        tree.pending.count = int(queued.sum())
        tree.pending.used[:] = np.flatnonzero(queued)
        store.fit_tree(kind)
