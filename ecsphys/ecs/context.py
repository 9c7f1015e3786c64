"""A world's own esper context. Only this file and `switching.py` know esper's private tables.

esper has no change notifications. Its entity table and each entity's components are dicts, so ours
are subclasses that route every change through the `Database`. esper's own index of types is a
dummy, so that each of its calls comes down to one of ours, which is whole and in turn.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from ecsphys.ecs import switching
from ecsphys.ecs.entity import Entity, Key
from ecsphys.ecs.turns import TakesTurns, Turn, out_of_turn
from ecsphys.errors import StateError

if TYPE_CHECKING:
    from ecsphys.ecs.database import Database

_names = count()


class Components(dict[Key, Any], TakesTurns, turn="self.entity._database.turn"):
    """One entity's components."""

    __slots__ = ("entity",)
    entity: Entity

    def __setitem__(self, key: Key, component: Any) -> None:
        database = self.entity._database
        database.add_all(self.entity, (component,), None if key is type(component) else key)

    def pop(self, key: Key, *default: Any) -> Any:
        if key not in self or self is not self.entity._components:
            return dict[Key, Any]().pop(key, *default)
        component = self[key]
        self.entity._database.remove(self.entity, key)
        return component


class _Entities(dict[int, Components], TakesTurns, turn="self.database.turn"):
    database: Database

    def __setitem__(self, entity: Any, components: dict[Key, Any]) -> None:
        # Another thread may have had a turn since esper took the id.
        if entity > self.database.last_id or int(entity) in self:
            raise StateError("Another thread restored this world during esper.create_entity.")
        overtaken = entity < self.database.last_id
        try:
            self.database.spawn(tuple(components.values()), entity)
        finally:
            if overtaken:
                self.database.sort_entities()

    def __delitem__(self, entity: int) -> None:
        self.database.despawn(self[entity].entity, True)

    def clear(self) -> None:
        switching.restore_ids()
        self.database.clear()


class _DeferredDeletes(set[int], TakesTurns, turn="self.entities.database.turn", brief=True):
    """esper's deferred deletes. One that names a missing entity would break every `process`."""

    entities: _Entities

    def add(self, entity: int) -> None:
        if entity in self.entities:
            super().add(entity)

    @out_of_turn
    def __iter__(self) -> Iterator[int]:
        return (entity for entity in sorted(set.copy(self)) if entity in self.entities)


class _Ids(TakesTurns, turn="self.database.turn", brief=True):
    """Makes `esper.create_entity` return an `Entity`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def __next__(self) -> Entity:
        return self.database.new_handle()


class _Nobody:
    """A set that forgets what it is given, and never admits to being empty."""

    add = discard = staticmethod(id)

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Entity]:
        return iter(())


_NOBODY = _Nobody()


class _DummyIndex(dict[Key, _Nobody]):
    real: dict[Key, set[Entity]]

    def __missing__(self, key: Key) -> _Nobody:
        return _NOBODY

    def __setitem__(self, key: Key, members: object) -> None:
        super().__setitem__(key, _NOBODY)

    def get(self, key: Key) -> _Nobody | None:  # type: ignore[override]
        return _NOBODY if key in self.real else None


class _Answers(dict[Any, list[Any]], TakesTurns, turn="self.database.turn", brief=True):
    """esper's cache of queries. It files the empty list that it is to return, and we fill that."""

    database: Database

    def __setitem__(self, asked: Any, rows: list[Any]) -> None:
        index = self.database.index
        if type(asked) is not tuple:
            rows += [(each, each._components[asked]) for each in index.get(asked, ())]
        elif asked:
            fewest, *others = sorted((index.get(key, set()) for key in asked), key=len)
            members = fewest.intersection(*others)
            rows += [(each, tuple(map(each._components.__getitem__, asked))) for each in members]
        super().__setitem__(asked, rows)


class EsperContext:
    def __init__(self, database: Database) -> None:
        self.entities, self.deferred_deletes = _Entities(), _DeferredDeletes()
        self.deferred_deletes.entities = self.entities
        self.caches = _Answers(), _Answers()
        self.entities.database = self.caches[0].database = self.caches[1].database = database
        index = _DummyIndex()
        index.real = database.index
        tables = (_Ids(database), index, self.entities, self.deferred_deletes, *self.caches)
        name = f"ecsphys {next(_names)}"
        self.enter = partial(switching.enter, name, (*tables, [], {}, False, {}, {}))
        self.exit = partial(switching.leave, name)
        # `with world:` must not wait for the world's turn, but Ctrl-C must wait for it.
        self._turn = Turn()

    def begin_block(self) -> None:
        depth = switching.depth()
        try:
            self._turn.run(self.enter)
        except BaseException:
            if switching.depth() > depth:
                self.end_block()
            raise

    def end_block(self) -> None:
        self._turn.run(self.exit)
