"""Which components each entity has, and what its physics components hold outside the tables.

A record is kept in `Database.records` until its entity changes. Snapshots share records, so taking
or restoring one costs Python time only for the entities that differ.
"""

from typing import Any, NamedTuple

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.context import Components
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import NOTHING, Entity, Key
from ecsphys.errors import StateError
from ecsphys.world.saving.contents import attributes_of

News = tuple[Entity, Key, Any, bool]
"""A component that came (True) or went, for observers."""


class Record(NamedTuple):
    row: int
    components: dict[Key, Any]
    parts: list[tuple[Any, dict[str, Any]]]
    """Its physics components and fixtures, each with its attributes."""
    own: list[Any]
    """The game's components, which may change at any time without notice."""
    data: list[Any]
    """Its fixtures' data, likewise."""


Records = dict[Entity, Record]


def record_of(entity: Entity, components: dict[Key, Any]) -> Record:
    parts, own = [], []
    for component in components.values():
        if isinstance(component, PhysicsComponent):
            parts.append(component)
        elif not isinstance(component, str):
            own.append(component)
    everything: list[Any] = [*parts, *_fixtures(components)]
    data = [each._data for each in _fixtures(components) if each._data is not None]
    noted = [(part, attributes_of(part)) for part in everything]
    for _, attributes in noted:
        # Renderers cache by revision, so it must never go back.
        attributes.pop("_revision", None)
    return Record(entity._row, dict(components), noted, own, data)


def take_records(database: Database) -> Records:
    records, entities = database.records, database.entities
    if len(records) < len(entities):
        for entity in entities.keys() - records.keys():
            components = entities[entity]
            records[components.entity] = record_of(components.entity, components)
    return records.copy()


class Rewind:
    """The change from a world's entities to those of a snapshot."""

    def __init__(self, binding: TableBinding, wanted: Records, departed: Records) -> None:
        self.binding, self.wanted, self.despawned = binding, wanted, departed
        self.database = database = binding.database
        current = database.records.get
        self.coming = [entity for entity, record in wanted.items() if current(entity) is not record]
        self.going: list[Any] = []
        if self.coming or len(wanted) != len(database.entities):
            self.going = sorted(database.entities.keys() - wanted.keys())
        for record in (*map(wanted.__getitem__, self.coming), *departed.values()):
            self._check_free(record)

    def _check_free(self, record: Record) -> None:
        for part, _ in record.parts:
            owner = part.entity
            if owner is not None and owner._components and owner._database is not self.database:
                raise StateError(
                    f"This snapshot needs {part!r}, which has since been spawned in another world."
                    " Give that world a copy instead."
                )

    def let_go(self) -> None:
        """Detach what will change. Components keep their last values, so the tables must be old."""
        self.database.release_despawned()
        self.before = {entity: entity._components for entity in self.going + self.coming}
        self.shapes = {
            collider: _shapes(collider)
            for entity in self.coming
            if (collider := self.wanted[entity].components.get(Collider))
        }
        for entity, components in self.before.items():
            stays = entity in self.wanted
            for key, component in components.items():
                self.database.esper_context.unindex(entity, (key,))
                if isinstance(component, PhysicsComponent):
                    _release(component)
                    component._entity = None if stays else entity
            for fixture in _fixtures(components):
                fixture._rows = ()
            entity._components, entity._row = NOTHING, -1
        for entity in self.going:
            dict.__delitem__(self.database.entities, entity)

    def take_on(self) -> list[News]:
        """Give the entities their old components. The tables must be those of the snapshot."""
        database, binding = self.database, self.binding
        for entity, record in self.despawned.items():
            _put_parts(record)
            entity._last_components = dict(record.components)
            database.despawned.append(entity)
        if not self.before:
            return []
        revived = any(self.before[entity] is NOTHING for entity in self.coming)
        for entity in self.coming:
            record = self.wanted[entity]
            _put_parts(record)
            enter(entity, record.components, record.row)
        if revived:
            self._sort_entities()
        for collider, shapes in self.shapes.items():
            changed = shapes != _shapes(collider)
            collider._revision += changed
            binding.shape_revision += changed
        database.records = self.wanted.copy()
        if binding.listener_bits or any(entity._subscriptions for entity in self.coming):
            for entity in self.coming:
                binding.update_listener_bits(entity)
        binding.body_revision += 1
        database.forget_queries()
        return self._news() if database.observers else []

    def _sort_entities(self) -> None:
        entities = self.database.entities
        # As plain ints they compare without calling `Entity.__eq__`.
        ordered = sorted(entities, key=int)
        filed = list(map(entities.__getitem__, ordered))
        dict.clear(entities)
        dict.update(entities, zip(ordered, filed, strict=True))

    def _news(self) -> list[News]:
        went: list[News] = []
        came: list[News] = []
        for entity, old in sorted(self.before.items(), key=lambda item: int(item[0])):
            new = entity._components
            went += [(entity, k, c, False) for k, c in old.items() if not _has(new, k, c)]
            came += [(entity, k, c, True) for k, c in new.items() if not _has(old, k, c)]
        return went + came


def enter(entity: Entity, components: dict[Key, Any], row: int) -> None:
    """File an entity with esper, without touching the tables."""
    database = entity._database
    entity._components = filed = Components(components)
    entity._row, filed.entity = row, entity
    dict.__setitem__(database.entities, entity, filed)
    for key in components:
        if key not in database.index:
            database.on_new_type(key)
        database.index.setdefault(key, set()).add(entity)


def _has(components: dict[Key, Any], key: Key, component: Any) -> bool:
    return key in components and (isinstance(key, str) or components[key] is component)


def _fixtures(components: dict[Key, Any]) -> tuple[Fixture, ...]:
    collider: Collider | None = components.get(Collider)
    return () if collider is None else collider._fixtures


def _shapes(collider: Collider) -> list[tuple[int, int]]:
    return [(id(fixture), id(fixture._shape)) for fixture in collider._fixtures]


def _release(component: Any) -> None:
    if component._row >= 0 and hasattr(component, "_release"):
        component._release()
    component._row = -1


def _put_parts(record: Record) -> None:
    for part, attributes in record.parts:
        if isinstance(part, Collider):
            for fixture in part._fixtures:
                if fixture._collider is part:
                    fixture._collider = None
        holder = part._collider if isinstance(part, Fixture) else None
        if holder is not None and holder._row < 0:
            holder._fixtures = tuple(each for each in holder._fixtures if each is not part)
        for name, value in attributes.items():
            setattr(part, name, value)
