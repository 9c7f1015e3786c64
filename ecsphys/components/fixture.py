"""A shape with its material."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ecsphys import checks
from ecsphys.components.base import Option, cached_check
from ecsphys.components.filters import EVERYTHING, Filter, signed
from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns
from ecsphys.errors import InvalidTypeError
from ecsphys.geometry.base import Shape
from ecsphys.jit.layouts import layout_of
from ecsphys.storage.bodies import Material

if TYPE_CHECKING:
    from ecsphys.components.collider import Collider


class Surface(NamedTuple):
    """The checked, immutable settings of a fixture."""

    density: float
    friction: float
    restitution: float
    tangent_speed: float
    rolling_resistance: float
    sensor: bool
    filter: Filter
    tag: str | None
    packed: bytes


@cached_check
def check_surface(*values: Any) -> Surface:
    """Takes the fields of `Surface` in order, without the last. No filter means the default."""
    given = Surface._make((*values, b""))
    numbers = (
        checks.non_negative(given.density, "density"),
        checks.non_negative(given.friction, "friction"),
        checks.non_negative(given.restitution, "restitution"),
        checks.number(given.tangent_speed, "tangent_speed"),
        checks.non_negative(given.rolling_resistance, "rolling_resistance"),
    )
    sensor = checks.flag(given.sensor, "sensor")
    rule = EVERYTHING if values[6] is None else given.filter
    if not isinstance(rule, Filter):
        raise InvalidTypeError(f"filter must be an instance of ecsphys.Filter, not {rule!r}.")
    if not isinstance(given.tag, str | None):
        raise InvalidTypeError(f"tag must be a string, not {given.tag!r}; use `data` for others.")
    bits = (signed(rule.category), signed(rule.mask), rule.group)
    packed = layout_of(Material).pack(*bits, sensor, rule._asks(), *numbers)
    return Surface(*numbers, sensor, rule, given.tag, packed)


def check_shape(shape: Any) -> Shape:
    if not isinstance(shape, Shape):
        hint = " Unpack a list with *." if isinstance(shape, list | tuple) else ""
        raise InvalidTypeError(f"Expected a shape, such as Box(1, 1), not {shape!r}.{hint}")
    # A shape defined in Python is sampled here, and may prove unusable.
    shape._parts  # noqa: B018
    return shape


class Fixture(
    TakesTurns,
    turn="_entity._database.turn",
    unless="(_entity := _c._entity if (_c := self._collider) else self._despawned) is None",
):
    """One shape of a `Collider`, with its own material. Every argument is an attribute too.

    Listeners can filter on `tag` as on an entity's tags. `data` is yours.
    """

    __slots__ = ("_collider", "_data", "_despawned", "_options", "_rows", "_shape")

    density = Option[float]("In kilograms per square metre.")
    friction = Option[float]("Mixed with another's as the geometric mean.")
    restitution = Option[float]("Mixed with another's as the maximum.")
    tangent_speed = Option[float]("The speed at which its surface runs clockwise, like a belt.")
    rolling_resistance = Option[float](
        "The torque against rolling, as a share of load times radius."
    )
    sensor = Option[bool]("A sensor reports overlaps, and pushes nothing.")
    filter = Option[Filter]("Which other fixtures it meets.")
    tag = Option[str | None]("A name for listeners to filter on.")

    def __init__(
        self,
        shape: Shape,
        *,
        density: float = 1.0,
        friction: float = 0.6,
        restitution: float = 0.0,
        tangent_speed: float = 0.0,
        rolling_resistance: float = 0.0,
        sensor: bool = False,
        filter: Filter | None = None,
        tag: str | None = None,
        data: Any = None,
    ) -> None:
        options = check_surface(
            density, friction, restitution, tangent_speed, rolling_resistance, sensor, filter, tag
        )
        self._start(check_shape(shape), options, data, None)

    def _start(self, shape: Shape, options: Surface, data: Any, owner: Collider | None) -> Fixture:
        self._shape, self._options, self._data = shape, options, data
        self._collider = owner
        self._despawned: Entity | None = None  # counts only while it has no collider
        self._rows: tuple[int, ...] = ()  # one for each convex part, while in a world
        return self

    @property
    def shape(self) -> Shape:
        """Assigning another shape ends the fixture's contacts, and updates the body's mass."""
        return self._shape

    @shape.setter
    def shape(self, value: Shape) -> None:
        shape = check_shape(value)
        if self._collider is None:
            self._check_not_despawned()
            self._shape = shape
        else:
            self._collider._reshape(self, shape)

    @property
    def data(self) -> Any:
        """Anything of yours."""
        return self._data

    @data.setter
    def data(self, value: Any) -> None:
        self._data = value
        if (entity := self.entity) is not None:
            entity._database.records.pop(entity, None)

    @property
    def entity(self) -> Entity | Any:
        """The entity whose collider holds this fixture, or None."""
        # With `Any` for None, a checker asks for no test of a fixture that a world handed out.
        return self._despawned if self._collider is None else self._collider._entity

    def __repr__(self) -> str:
        return f"Fixture({self._shape!r}{'' if self.tag is None else f', tag={self.tag!r}'})"

    def __reduce__(self) -> tuple[Any, ...]:
        keywords: dict[str, Any] = dict(zip(Surface._fields[:-1], self._options, strict=False))
        return partial(Fixture, **keywords), (self._shape,), (None, {"data": self.data})

    def _edit(self, **changes: Any) -> None:
        old, new = self._options, check_surface(*self._options._replace(**changes)[:-1])
        if (collider := self._collider) is None:
            self._check_not_despawned()
        live = collider is not None and collider._editable()
        self._options = new
        if live and collider is not None and self._rows and new != old:
            collider._binding.set_surface(self, old)

    def _check_not_despawned(self) -> None:
        if self._despawned is not None:
            self._despawned._usable()
