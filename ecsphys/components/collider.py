"""What makes an entity solid."""

from copy import copy
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.filters import Filter
from ecsphys.components.fixture import Fixture, Surface, check_shape, check_surface
from ecsphys.dynamics.fixtures import end_contacts_unless, finish_materials, write_material
from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns
from ecsphys.errors import InvalidValueError, NotFoundError
from ecsphys.geometry.base import Shape
from ecsphys.storage.contacts import CHANGED, REMOVED

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding

T = TypeVar("T")

_new = object.__new__


class _ForAll(
    TakesTurns, Generic[T], turn="collider._binding.turn", unless="collider._entity is None"
):
    """A fixture's attribute, set on every fixture and read from the first."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, collider: Any, owner: type) -> T:
        if collider is None:
            return self  # type: ignore[return-value]
        fixtures = collider._fixtures
        value: T = getattr(fixtures[0] if fixtures else collider._options, self.name)
        return value

    def __set__(self, collider: Any, value: T) -> None:
        collider._set_for_all(self.name, value)


class Collider(PhysicsComponent):
    """One or more shapes. With no `RigidBody` beside it, the entity is static.

    A bare shape takes the keywords, and a `Fixture` keeps its own. Assigning to one of the
    keywords later sets it on every fixture. Mass and contacts follow each edit.

    >>> parts = ep.Collider(ep.Box(2, 1), ep.Box(1, 1, offset=(0, 1)), density=10)
    >>> cart = ep.World().spawn(ep.Transform(), ep.RigidBody(), parts)
    >>> cart[ep.RigidBody].mass
    30.0
    """

    __slots__ = ("_fixtures", "_options", "_revision")

    density = _ForAll[float]()
    friction = _ForAll[float]()
    restitution = _ForAll[float]()
    tangent_speed = _ForAll[float]()
    rolling_resistance = _ForAll[float]()
    sensor = _ForAll[bool]()
    filter = _ForAll[Filter]()

    def __init__(
        self,
        *shapes: Shape | Fixture,
        density: float = 1.0,
        friction: float = 0.6,
        restitution: float = 0.0,
        tangent_speed: float = 0.0,
        rolling_resistance: float = 0.0,
        sensor: bool = False,
        filter: Filter | None = None,
    ) -> None:
        self._options: Surface = check_surface(
            density, friction, restitution, tangent_speed, rolling_resistance, sensor, filter, None
        )
        self._entity, self._row, self._revision = None, -1, 0
        if len(shapes) == 1 and isinstance(shapes[0], Shape):
            shapes[0]._parts  # noqa: B018 (as in `check_shape`)
            self._fixtures: tuple[Fixture, ...] = (
                _new(Fixture)._start(shapes[0], self._options, None, self),
            )
            return
        self._fixtures = fixtures = tuple(map(self._as_fixture, shapes))
        if len(fixtures) > 1 and len(set(fixtures)) < len(fixtures):
            raise InvalidValueError("The same Fixture was given twice.")
        for fixture in fixtures:
            fixture._collider = self

    @property
    def fixtures(self) -> tuple[Fixture, ...]:
        """In the order in which they were added."""
        return self._fixtures

    @property
    def revision(self) -> int:
        """Goes up whenever a shape is added, removed or replaced."""
        return self._revision

    def add(self, shape: Shape | Fixture) -> Fixture:
        """Add a fixture, or a shape with the collider's keywords."""
        fixture = self._as_fixture(shape)
        live = self._editable()
        if live:
            self._binding.store.fixtures.check_room(len(fixture._shape._parts))
        fixture._collider = self
        self._fixtures += (fixture,)
        self._revision += 1
        if live:
            self._binding.add_fixtures(self, (fixture,), len(self._fixtures) == 1)
        return fixture

    def remove(self, fixture: Fixture) -> None:
        """Take a fixture out, which ends its contacts."""
        if not isinstance(fixture, Fixture) or fixture not in self._fixtures:
            raise NotFoundError(f"{fixture!r} is not one of this collider's `fixtures`.")
        if self._editable():
            self._binding.remove_fixtures(self, (fixture,), REMOVED)
        self._fixtures = tuple(other for other in self._fixtures if other is not fixture)
        self._revision += 1
        fixture._collider = fixture._despawned = None

    def __repr__(self) -> str:
        return f"Collider({', '.join(repr(fixture._shape) for fixture in self._fixtures)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._fixtures, self._options)

    def _check(self, binding: "TableBinding", entity: Entity | None) -> None:
        super()._check(binding, entity)
        self._take_back_fixtures()

    def _take_back_fixtures(self) -> None:
        """A despawned collider's fixtures leave it, and some may have joined another since."""
        for fixture in self._fixtures:
            if fixture._collider is None and fixture._despawned is self._entity:
                fixture._collider, fixture._despawned = self, None
        kept = tuple(fixture for fixture in self._fixtures if fixture._collider is self)
        if len(kept) < len(self._fixtures):
            self._fixtures, self._revision = kept, self._revision + 1

    def _as_fixture(self, given: Shape | Fixture) -> Fixture:
        if not isinstance(given, Fixture):
            return _new(Fixture)._start(check_shape(given), self._options, None, None)
        owner = given._collider
        if owner is not None and (owner._entity is None or owner._entity._components):
            raise InvalidValueError(f"{given!r} is in a Collider already; make another.")
        return given

    def _set_for_all(self, name: str, value: object) -> None:
        """The body's mass and contacts are gone over once, and not once for each fixture."""

        def edited(surface: Surface) -> Any:
            return check_surface(*surface._replace(**{name: value})[:-1])  # type: ignore[arg-type]

        options = edited(self._options)
        live, self._options = self._editable(), options
        changed = []
        for fixture in self._fixtures:
            old, fixture._options = fixture._options, edited(fixture._options)
            if live and fixture._options != old:
                changed.append(fixture)
        if not changed:
            return
        binding, row = self._binding, self._row
        binding.store.reserve_ends(row)
        if name == "sensor":
            end_contacts_unless(binding.state, row, options.sensor)
        for fixture in changed:
            material: Any = fixture._options.packed
            write_material(binding.state, fixture._rows[0], material)
        finish_materials(binding.state, row)
        if name in ("sensor", "filter"):
            binding.refilter(row)

    def _reshape(self, fixture: Fixture, shape: Shape) -> None:
        live = self._editable()
        if live:
            self._binding.store.fixtures.check_room(len(shape._parts))
            self._binding.remove_fixtures(self, (fixture,), CHANGED)
        fixture._shape = shape
        self._revision += 1
        if live:
            self._binding.add_fixtures(self, (fixture,), False)


def _rebuilt(fixtures: tuple[Fixture, ...], options: Surface) -> Collider:
    free = (copy(each) if each._collider or each._despawned else each for each in fixtures)
    collider = Collider(*free)
    collider._options = options
    return collider
