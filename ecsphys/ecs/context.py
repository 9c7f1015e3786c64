"""A world's own esper context. This is the only file that knows esper's private tables.

esper has no change notifications. Its entity table and each entity's components are dicts, so ours
are subclasses that route every change through the `Database`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import esper

from ecsphys.ecs.entity import Entity, Key

if TYPE_CHECKING:
    from ecsphys.ecs.database import Database

_names = count()


class Components(dict[Key, Any]):
    """One entity's components. esper updates its index of types before it calls these."""

    __slots__ = ("entity",)
    entity: Entity

    def __setitem__(self, key: Key, component: Any) -> None:
        database = self.entity._database
        if key not in self:
            database.esper_context.unindex(self.entity, (key,))
        database.add_all(self.entity, (component,), None if key is type(component) else key)

    def pop(self, key: Key, *default: Any) -> Any:
        if key not in self:
            return dict.pop(self, key, *default)
        component = self[key]
        self.entity._database.remove(self.entity, key)
        return component


class _Entities(dict[int, Components]):
    database: Database

    def __setitem__(self, entity: Any, components: dict[Key, Any]) -> None:
        self.database.esper_context.unindex(entity, components)
        self.database.spawn(tuple(components.values()), entity)

    def __delitem__(self, entity: int) -> None:
        self.database.despawn(self[entity].entity, True)

    def clear(self) -> None:
        # `clear_database` has just restarted the ids, which would make old handles alias new ones.
        esper._entity_count = self.database.esper_context.ids  # type: ignore[assignment]
        self.database.clear()


class _DeferredDeletes(set[int]):
    """esper's deferred deletes. One that names a missing entity would break every `process`."""

    entities: _Entities

    def add(self, entity: int) -> None:
        if entity in self.entities:
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return (entity for entity in sorted(super().__iter__()) if entity in self.entities)


class _Ids:
    """Makes `esper.create_entity` return an `Entity`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def __next__(self) -> Entity:
        return self.database.new_handle()


class EsperContext:
    def __init__(self, database: Database) -> None:
        self.ids = _Ids(database)
        self.index: dict[Key, set[Entity]] = {}
        self.entities = _Entities()
        self.entities.database = database
        self.deferred_deletes = _DeferredDeletes()
        self.deferred_deletes.entities = self.entities
        self.caches: tuple[dict[Any, Any], ...] = ({}, {})
        tables = (self.ids, self.index, self.entities, self.deferred_deletes, *self.caches)
        self._tables: Any = (*tables, [], {}, False, {}, {})
        self._name = f"ecsphys {next(_names)}"
        self._outer: list[str] = []

    def enter(self) -> None:
        self._outer.append(esper.current_world)
        esper._context_map.setdefault(self._name, self._tables)
        esper.switch_world(self._name)

    def exit(self) -> None:
        esper.switch_world(self._outer.pop())
        # Left in esper's map, the world could never be collected.
        if not self._outer:
            esper._context_map.pop(self._name, None)

    def unindex(self, entity: Entity, keys: Iterable[Key]) -> None:
        for key in keys:
            members = self.index.get(key)
            if members is not None:
                members.discard(entity)
                if not members:
                    del self.index[key]
