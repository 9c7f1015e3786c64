"""What may join an entity. Everything here runs before anything has changed.

Most of the answer follows from the components' types and tags alone. A game spawns the same few
sets of those over and over, so that part is worked out once for each, as its archetype.
"""

from typing import TYPE_CHECKING, Any

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.joints import Joint
from ecsphys.components.parent import Parent
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.scale import THICKEST, read_thickness, warn_of_pixels
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity, Key, kinds_of, name_of
from ecsphys.errors import InvalidTypeError
from ecsphys.geometry.base import Shape

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding

BODY_PARTS = frozenset({Transform, RigidBody, Collider})

MOST_ARCHETYPES = 1024
"""A game may make up a tag for each entity."""


class Archetype:
    """What holds for every entity that is spawned with the same types and tags."""

    __slots__ = ("attached", "body_parts", "listener_bits")

    def __init__(self, components: dict[Key, Any], listener_bits: int) -> None:
        physics = [key for key, each in components.items() if isinstance(each, PhysicsComponent)]
        # Without a Transform there is no body, and its other parts wait.
        parts: frozenset[Key] = BODY_PARTS if Transform in components else frozenset()
        self.body_parts: list[Key] = [key for key in physics if key in parts]
        self.attached = [key for key in physics if key not in parts]
        self.listener_bits = listener_bits


class Admission:
    def __init__(self, binding: "TableBinding") -> None:
        self._binding = binding
        self._bodies, self._fixtures = binding.store.bodies, binding.store.fixtures
        self.archetypes: dict[tuple[Key, ...], Archetype] = {}
        self._warned_of_scale = False

    def check_spawn(self, components: dict[Key, Any]) -> Archetype:
        """Raise if these cannot make an entity."""
        archetype = self.archetypes.get(tuple(components)) or self._new_archetype(components)
        for key in archetype.body_parts:
            if components[key]._entity is not None:
                components[key]._check(self._binding, None)
        for key in archetype.attached:
            components[key]._check(self._binding, None)
            if key is Parent:
                self._binding.hierarchy.check(None, components)
        if archetype.body_parts or Collider in components:
            self._check_size(components)
        return archetype

    def check_addition(self, entity: Entity, components: dict[Key, Any]) -> None:
        """Raise if these cannot be added to an entity."""
        for key, component in components.items():
            if key is not component:
                _check_type(key, component)
                if isinstance(component, PhysicsComponent):
                    component._check(self._binding, entity)
        self._binding.hierarchy.check(entity, components)
        self._check_size(components)

    def _new_archetype(self, components: dict[Key, Any]) -> Archetype:
        for key, component in components.items():
            _check_type(key, component)
        if len(self.archetypes) >= MOST_ARCHETYPES:
            self.archetypes.clear()
        archetype = Archetype(components, self._binding.bits_of(components))
        self.archetypes[tuple(components)] = archetype
        return archetype

    def _check_size(self, components: dict[Key, Any]) -> None:
        bodies, fixtures = self._bodies, self._fixtures
        if len(bodies.owners) >= bodies.limit and Transform in components:
            bodies.check_room(1)
        if Collider in components:
            count = 0
            for fixture in components[Collider]._fixtures:
                parts = fixture._shape._parts
                count += len(parts)
                if read_thickness(parts[0])[0] >= THICKEST:
                    self._doubt_scale(fixture._shape, components.get(RigidBody))
            if len(fixtures.owners) + count > fixtures.limit:
                fixtures.check_room(count)

    def _doubt_scale(self, shape: Shape, body: RigidBody | None) -> None:
        if not self._warned_of_scale and body is not None and body.kind == "dynamic":
            self._warned_of_scale = True
            warn_of_pixels(shape)


def _check_type(key: Key, component: Any) -> None:
    if isinstance(component, PhysicsComponent):
        kind = type(component)
        is_known = kind.__module__.startswith("ecsphys.") or kind in kinds_of(Joint)
        if key is not kind or not is_known:
            raise InvalidTypeError(
                f"{name_of(key)} stands in for a physics component, and esper would not"
                " find it as one. Put your own data in a separate component."
            )
    elif isinstance(component, (Shape, Fixture)):
        raise InvalidTypeError(f"{component!r} is no component; wrap it in a Collider.")
    elif key in BODY_PARTS:
        raise InvalidTypeError(f"{component!r} cannot stand in for a {name_of(key)}.")
