"""A world's entities. Every change of structure passes through here, whoever made it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, product
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np

from ecsphys.ecs.answers import Answers
from ecsphys.ecs.context import Components, EsperContext
from ecsphys.ecs.entity import FAMILIES, NOTHING, Entity, Key, kinds_of, name_of
from ecsphys.ecs.turns import Turn, takes_turn
from ecsphys.ecs.watchers import take_from_partners
from ecsphys.errors import DespawnedError, InvalidTypeError, InvalidValueError, StateError

Callback = Callable[[Entity, Any], object]

# Values that are far more likely a slip than a component.
_NOT_COMPONENTS = frozenset({type, type(None), list, tuple, dict, set, int, float, bool, Entity})

# This goes round the watch that is kept on esper, as `setdefault` and `pop` do.
_file = dict.__setitem__


class Admission(Protocol):
    """What raises if some components cannot be had, before anything has changed."""

    def check_spawn(self, components: dict[Key, Any]) -> Any:
        """Returns their archetype, for the binding."""

    def check_addition(self, entity: Entity, components: dict[Key, Any]) -> None: ...


class Binding(Protocol):
    """What keeps the physics in step with the entities."""

    def spawned(self, entity: Entity, components: dict[Key, Any], archetype: Any) -> None: ...
    def added(self, entity: Entity, key: Key, component: Any, replaced: Any) -> None: ...
    def removed(self, entity: Entity, key: Key, component: Any) -> None: ...
    def despawning(self, entity: Entity, components: dict[Key, Any], wake: bool) -> bool:
        """Returns whether an event may yet name the entity."""


class Observer(NamedTuple):
    added: Callback | None
    removed: Callback | None


class Database:
    admission: Admission
    binding: Binding
    on_new_type: Callable[[Key], None]  # told of a key that no entity had

    def __init__(self, world: Any) -> None:
        self.world = world
        self.turn = Turn()
        self.index: dict[Key, set[Entity]] = {}
        self.esper_context = EsperContext(self)
        self.entities = self.esper_context.entities
        self.deferred_deletes = self.esper_context.deferred_deletes
        self.last_id = 0
        self.observers: dict[Key, tuple[Observer, ...]] = {}
        self.despawned: list[Entity] = []  # and still readable, until the step ends
        # Changes that the binding wants made once the one under way is complete.
        self.deferred_edits: list[Callable[[], None]] = []
        self.answers = Answers()
        self.queries = self.answers.rows
        self._filed = self.answers.filed
        self._esper_one, self._esper_several = self.esper_context.caches
        # What snapshots last noted of each entity. Whatever changes an entity drops its record.
        self.records: dict[Entity, Any] = {}
        self.has_watchers = False  # whether any entity has ever had a listener of its own
        self.stepping = False
        self.closed = False

    def check_open(self) -> None:
        if self.closed:
            raise StateError("This world is closed.")

    def entity(self, id: object) -> Entity:
        """The live entity with an id."""
        if not isinstance(id, int | np.integer):
            raise InvalidTypeError(f"Expected an entity or its id, not {id!r}.")
        self.check_open()
        components = self.entities.get(id if isinstance(id, int) else int(id))
        if components is None:
            raise DespawnedError(f"There is no entity {int(id)} in this world.")
        return components.entity

    def own(self, entity: int) -> Entity:
        """Check that an argument is a live entity of this world."""
        if isinstance(entity, Entity) and entity._database is not self:
            raise InvalidValueError(f"{entity!r} belongs to another world.")
        return self.entity(entity)

    def body_row(self, entity: int) -> int:
        """An argument's row in the body table, or -1 if it has no `Transform`."""
        return self.own(entity)._row

    def handle(self, id: int) -> Entity:
        """A handle on an entity that a save or a copy is about to bring to life."""
        entity = Entity(id)
        entity._database = self
        return entity

    def new_handle(self) -> Entity:
        self.last_id += 1
        entity = Entity(self.last_id)
        # Made whole, its dict takes half the memory on Python 3.13.
        entity.__dict__ = {"_database": self, "_components": NOTHING, "_row": -1}
        return entity

    def spawn(self, given: Sequence[object], entity: Entity | None = None) -> Entity:
        if self.closed:
            self.check_open()
        components = by_key(given)
        archetype = self.admission.check_spawn(components)
        filed = Components(components)
        filed.entity = entity = self.new_handle() if entity is None else entity
        entity._components = filed
        self.entities.setdefault(entity, filed)
        index = self.index
        for key in components:
            try:
                index[key].add(entity)
            except KeyError:
                index[key] = {entity}
                self.on_new_type(key)
        if self.records or self._filed or self._esper_one or self._esper_several:
            self._changed(entity, components)
        self.binding.spawned(entity, components, archetype)
        if self.observers:
            for key, component in tuple(components.items()):
                self.tell(entity, key, component, True)
        return entity

    def enter_many(self, columns: dict[Key, list[Any]]) -> list[Entity]:
        """An entity for each row. The caller binds them, and then calls `announce`."""
        entities = []
        for row in zip(*columns.values(), strict=True):
            components = Components(zip(columns, row, strict=True))
            components.entity = entity = self.new_handle()
            entity._components = components
            entities.append(entity)
        dict.update(self.entities, {entity: entity._components for entity in entities})  # type: ignore[misc]
        for key in columns:
            is_new = key not in self.index
            self.index.setdefault(key, set()).update(entities)
            if is_new:
                self.on_new_type(key)
        self._changed(entities[0], columns)
        return entities

    def enter(self, entity: Entity, components: dict[Key, Any], row: int = -1) -> None:
        """File an entity of a save or a snapshot. Neither the binding nor any observer is told."""
        entity._components = filed = Components(components)
        entity._row, filed.entity = row, entity
        _file(self.entities, entity, filed)
        for key in components:
            if key not in self.index:
                self.on_new_type(key)
            self.index.setdefault(key, set()).add(entity)

    def withdraw(self, entity: Entity, keep_place: bool) -> None:
        """Undo `enter`. One that is to enter again keeps its place in the order of entities."""
        self._unindex(entity, entity._components)
        entity._components, entity._row = NOTHING, -1
        if not keep_place:
            take_from_partners(entity)
            self.entities.pop(entity)

    def enter_despawned(self, entity: Entity, components: dict[Key, Any]) -> None:
        """Keep an entity readable for the events that still name it."""
        entity._last_components = components
        self.despawned.append(entity)

    def despawned_components(self) -> dict[Entity, dict[Key, Any]]:
        return {entity: entity._last_components or {} for entity in self.despawned}

    def sort_entities(self) -> None:
        """Put them oldest first again, after some have come back to life."""
        entities = self.entities
        # As plain ints they compare without calling `Entity.__eq__`.
        ordered = sorted(entities, key=int)
        filed = list(map(entities.__getitem__, ordered))
        dict.clear(entities)
        dict.update(entities, zip(ordered, filed, strict=True))

    def announce(self, entities: list[Entity]) -> None:
        """Tell the observers of all that some entities have."""
        for entity in entities if self.observers else ():
            for key, component in tuple(entity._components.items()):
                self.tell(entity, key, component, True)

    def add_all(self, entity: Entity, given: Sequence[object], alias: Key | None = None) -> None:
        components = by_key(given) if alias is None else {alias: given[0]}
        self.admission.check_addition(entity, components)
        for key, component in components.items():
            replaced = entity._components.get(key)
            has_it = replaced is component or (replaced is not None and isinstance(key, str))
            if has_it or entity._components is NOTHING:
                continue
            dict.__setitem__(entity._components, key, component)
            if key not in self.index:
                self.on_new_type(key)
            self.index.setdefault(key, set()).add(entity)
            self._changed(entity, entity._components, key)
            self.binding.added(entity, key, component, replaced)
            if replaced is not None:
                self.tell(entity, key, replaced, False)
            self.tell(entity, key, component, True)

    def remove(self, entity: Entity, key: Key) -> None:
        component = dict.pop(entity._components, key)
        self._unindex(entity, (key,))
        self._changed(entity, (key, *entity._components), key)
        self.binding.removed(entity, key, component)
        self.apply_deferred_edits()
        self.tell(entity, key, component, False)

    # An entity's attributes are slow to read, so the turn is taken here and not there.
    @takes_turn("self.turn")
    def despawn(self, entity: Entity, wake: bool) -> None:
        if (components := entity._components) is NOTHING:
            return
        if self.binding.despawning(entity, components, wake):
            entity._last_components = components
            self.despawned.append(entity)
        entity._components = NOTHING
        self.entities.pop(entity)
        if self.has_watchers and entity._subscriptions:
            take_from_partners(entity)
        if self.deferred_deletes:
            self.deferred_deletes.discard(entity)
        index = self.index
        for key in components:
            members = index[key]
            members.discard(entity)
            if not members:
                del index[key]
        if self.records or self._filed or self._esper_one or self._esper_several:
            self._changed(entity, components)
        if self.deferred_edits:
            self.apply_deferred_edits()
        if self.observers:
            for key, component in components.items():
                self.tell(entity, key, component, False)

    def apply_deferred_edits(self) -> None:
        consequences, self.deferred_edits = self.deferred_edits, []
        for consequence in consequences:
            consequence()

    def clear(self) -> None:
        for components in tuple(self.entities.values()):
            components.entity.despawn()

    def flush_deletes(self) -> None:
        for entity in self.deferred_deletes:
            self.entities[entity].entity.despawn()

    def release_despawned(self) -> None:
        """The events about the despawned are over."""
        for entity in self.despawned:
            entity._last_components = None
        self.despawned.clear()

    def query(self, keys: tuple[Key, ...]) -> list[Any]:
        """Entities that have all the keys, oldest first, each followed by its components."""
        if (rows := self.queries.get(keys)) is None:
            rows = self._search(keys)
            # Of two that are as rare, the later is more often the game's own.
            self.answers.keep(keys, min(reversed(keys), key=self.count), rows)
        return rows.copy()

    def count(self, key: Key) -> int:
        if key in FAMILIES:
            return sum(map(self.count, FAMILIES[key]))
        return len(self.index.get(key, ()))

    def observe(self, key: Key, observer: Observer) -> Callable[[], None]:
        """Add an observer, tell it of what is there now, and return what removes it."""
        observers, kinds = self.observers, kinds_of(key)
        for kind in kinds:
            observers[kind] = (*observers.get(kind, ()), observer)

        def cancel() -> None:
            for kind in kinds:
                observers[kind] = tuple(each for each in observers[kind] if each is not observer)

        if observer.added is not None:
            present = [(entity, kind) for kind in kinds for entity in self.index.get(kind, ())]
            for entity, kind in sorted(present, key=itemgetter(0)):
                if kind in entity._components:
                    observer.added(entity, entity._components[kind])
        return cancel

    def forget_queries(self) -> None:
        for cache in (self.answers, *self.esper_context.caches):
            cache.clear()

    def tell(self, entity: Entity, key: Key, component: Any, added: bool) -> None:
        """Call the observers of a key."""
        for observer in self.observers.get(key, ()):
            if callback := observer.added if added else observer.removed:
                callback(entity, component)

    def _search(self, keys: tuple[Key, ...]) -> list[Any]:
        if not FAMILIES.keys().isdisjoint(keys):
            choices = product(*map(kinds_of, keys))
            return sorted(chain.from_iterable(map(self._search, choices)), key=itemgetter(0))
        groups = sorted((self.index.get(key, set()) for key in keys), key=len)
        kinds = [key for key in keys if not isinstance(key, str)]
        return [
            (entity, *map(entity._components.__getitem__, kinds))
            for entity in sorted(groups[0].intersection(*groups[1:]))
        ]

    def _unindex(self, entity: Entity, keys: Iterable[Key]) -> None:
        for key in keys:
            members = self.index[key]
            members.discard(entity)
            if not members:
                del self.index[key]

    def _changed(self, entity: Entity, keys: Collection[Key], key: Key | None = None) -> None:
        """An entity with some keys has come or gone, or else one of its components has."""
        if self.records:
            self.records.pop(entity, None)
        if self._filed and not self._filed.keys().isdisjoint(keys):
            self.answers.drop(keys, key)
        self._esper_one.clear()
        self._esper_several.clear()


def by_key(given: Sequence[object]) -> dict[Key, Any]:
    components: dict[Key, Any] = {}
    for component in given:
        components[component if isinstance(component, str) else type(component)] = component
    if len(components) < len(given) or not _NOT_COMPONENTS.isdisjoint(components):
        _check_each(given)
    return components


def _check_each(given: Sequence[object]) -> None:
    seen = set()
    for component in given:
        kind = type(component)
        if kind in _NOT_COMPONENTS:
            raise InvalidTypeError(_why_not(component))
        if kind in seen and not isinstance(component, str):
            raise InvalidValueError(f"An entity has one {name_of(kind)}, but two were given.")
        seen.add(kind)


def _why_not(value: object) -> str:
    if isinstance(value, type):
        return f"{value.__name__} is a class; pass an instance, {value.__name__}(...)."
    return f"{value!r} is not a component; pass instances of your own classes, or string tags."
