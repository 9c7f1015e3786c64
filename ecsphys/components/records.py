"""Which components each entity has, and what its physics components hold outside the tables.

A record is kept in `Database.records` until its entity changes. Snapshots share records, so taking
or restoring one costs Python time only for the entities that differ.
"""

from itertools import chain
from typing import Any, NamedTuple

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.joints import Joint
from ecsphys.ecs.attributes import attributes_of
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import NOTHING, Entity, Key
from ecsphys.ecs.watchers import share_with_partners
from ecsphys.errors import StateError

Change = tuple[Entity, Key, Any, bool]
"""A component that came (True) or went, for observers."""


class EntityRecord(NamedTuple):
    row: int
    components: dict[Key, Any]
    parts: list[tuple[Any, dict[str, Any]]]
    """Its physics components and fixtures, each with its attributes."""
    own: tuple[Any, ...]
    """The game's components, which may change at any time without notice."""
    data: tuple[Any, ...]
    """Its fixtures' data, likewise."""


Records = dict[Entity, EntityRecord]


def record_of(entity: Entity, components: dict[Key, Any]) -> EntityRecord:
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
    return EntityRecord(entity._row, dict(components), noted, tuple(own), tuple(data))


def take_records(database: Database) -> Records:
    records, entities = database.records, database.entities
    if len(records) < len(entities):
        for entity in entities.keys() - records.keys():
            components = entities[entity]
            records[components.entity] = record_of(components.entity, components)
    return records.copy()


class Rewind:
    """The change from a world's entities to those of a snapshot."""

    def __init__(self, binding: TableBinding, wanted: Records, despawned: Records) -> None:
        self.binding, self.wanted, self.despawned = binding, wanted, despawned
        self.database = database = binding.database
        current = database.records.get
        self.coming = [entity for entity, record in wanted.items() if current(entity) is not record]
        self.going: list[Any] = []
        if self.coming or len(wanted) != len(database.entities):
            self.going = sorted(database.entities.keys() - wanted.keys())
        for record in (*map(wanted.__getitem__, self.coming), *despawned.values()):
            self._check_free(record)

    def _check_free(self, record: EntityRecord) -> None:
        for part, _ in record.parts:
            owner = part.entity
            if owner is not None and owner._components and owner._database is not self.database:
                raise StateError(
                    f"This snapshot needs {part!r}, which has since been spawned in another world."
                    " Give that world a copy instead."
                )

    def detach(self) -> None:
        """Let go of what will change, before the tables do: components keep their last values."""
        self.database.release_despawned()
        self.before = {entity: entity._components for entity in self.going + self.coming}
        self.shapes = {
            collider: _shapes(collider)
            for entity in self.coming
            if (collider := self.wanted[entity].components.get(Collider))
        }
        for entity, components in self.before.items():
            for component in components.values():
                if isinstance(component, PhysicsComponent):
                    _release(component)
            for fixture in _fixtures(components):
                fixture._rows = ()
            self.database.withdraw(entity, keep_place=entity in self.wanted)

    def attach(self) -> list[Change]:
        """Give the entities their old components. The tables must be those of the snapshot."""
        database, binding = self.database, self.binding
        for entity, record in self.despawned.items():
            _put_parts(record)
            database.enter_despawned(entity, dict(record.components))
        if not self.before:
            return []
        revived = any(self.before[entity] is NOTHING for entity in self.coming)
        for entity in self.coming:
            record = self.wanted[entity]
            _put_parts(record)
            database.enter(entity, record.components, record.row)
            for part, _ in record.parts:
                if isinstance(part, Joint) and part._row >= 0:
                    part._rebind()
            for key, component in self.before[entity].items():
                # Until now it kept its entity, by which another thread knows to wait.
                lost = not _has(record.components, key, component)
                if lost and isinstance(component, PhysicsComponent) and component._entity is entity:
                    component._entity = None
        if revived:
            database.sort_entities()
        for collider, shapes in self.shapes.items():
            changed = shapes != _shapes(collider)
            collider._revision += changed
            binding.shape_revision += changed
        database.records = self.wanted.copy()
        watched = [entity for entity in self.coming if entity._subscriptions is not None]
        if binding.listener_bits or watched:
            for entity in {*self.coming, *chain.from_iterable(map(share_with_partners, watched))}:
                binding.update_listener_bits(entity)
        binding.body_revision += 1
        database.forget_queries()
        return self._changes() if database.observers else []

    def _changes(self) -> list[Change]:
        went: list[Change] = []
        came: list[Change] = []
        for entity, old in sorted(self.before.items(), key=lambda item: int(item[0])):
            new = entity._components
            went += [(entity, k, c, False) for k, c in old.items() if not _has(new, k, c)]
            came += [(entity, k, c, True) for k, c in new.items() if not _has(old, k, c)]
        return went + came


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


def _put_parts(record: EntityRecord) -> None:
    collider: Any = record.components.get(Collider)
    for part, attributes in record.parts:
        if part is collider:
            part._take_back_fixtures()
            for fixture in set(part._fixtures).difference(attributes["_fixtures"]):
                fixture._collider = fixture._despawned = None
        holder = part._collider if isinstance(part, Fixture) else None
        if holder is not None and holder is not collider and holder._row < 0:
            holder._fixtures = tuple(each for each in holder._fixtures if each is not part)
        for name, value in attributes.items():
            setattr(part, name, value)
