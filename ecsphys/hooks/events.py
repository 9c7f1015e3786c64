"""What listeners are told. Events are copies, so they stay valid after the step."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypeAlias, cast

from ecsphys import checks
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.entity import Entity
from ecsphys.errors import StateError
from ecsphys.geometry.vector import Vec2
from ecsphys.jit.layouts import split_layout
from ecsphys.storage.contacts import END, REASONS, ContactEvent

Side = tuple[Fixture, Entity]

Reason: TypeAlias = Literal[
    "parted", "despawned", "removed", "filtered", "disabled", "outside", "changed"
]

HEAD, _TAIL = split_layout(ContactEvent, "reason")
"""Unpacks an event's type and its two fixtures, and leaves the rest as bytes."""
_unpack = _TAIL.unpack


class ContactData(NamedTuple):
    """A `ContactEvent` from its `reason` on, flattened."""

    reason: int
    row: int
    point_count: int
    touching: bool
    sensor: bool
    recycled: bool
    normal_x: float
    normal_y: float
    x1: float
    y1: float
    x2: float
    y2: float
    separation_1: float
    separation_2: float
    normal_impulse: float
    tangent_impulse: float
    approach_speed: float
    friction: float
    restitution: float
    tangent_speed: float
    key: int


Record = ContactData  # as release 1's pickles name it


class Overrides(dict[str, Any]):
    """What `pre_solve` has assigned. A contact shares it with its flipped copies."""

    __slots__ = ("open",)
    open: bool


class Contact:
    """Two fixtures that touch, or are about to.

    In `pre_solve`, assigning to `friction`, `restitution`, `tangent_speed` or `sensor` overrides it
    for that step.
    """

    __slots__ = ("_edits", "_event_type", "_report", "_sign", "a", "b", "fixture_a", "fixture_b")

    def __init__(self, event_type: int, report: ContactData | bytes, a: Side, b: Side) -> None:
        self._event_type, self._report, self._sign = event_type, report, 1.0
        self.fixture_a, self.a = a
        self.fixture_b, self.b = b
        self._edits: Overrides | None = None

    @property
    def _record(self) -> ContactData:
        """Unpacked when first needed, since many handlers only want the entities."""
        if isinstance(report := self._report, bytes):
            self._report = report = tuple.__new__(ContactData, _unpack(report))
        return report

    @property
    def normal(self) -> Vec2:
        """The unit vector from `a` to `b`."""
        return Vec2(self._record.normal_x * self._sign, self._record.normal_y * self._sign)

    @property
    def points(self) -> tuple[Vec2, ...]:
        """One or two points in the world; an end may have none."""
        record = self._record
        return (Vec2(record.x1, record.y1), Vec2(record.x2, record.y2))[: record.point_count]

    @property
    def separations(self) -> tuple[float, ...]:
        """The gap at each point; negative where the shapes overlap."""
        record = self._record
        return (record.separation_1, record.separation_2)[: record.point_count]

    @property
    def normal_impulse(self) -> float:
        """The impulse that kept them apart, over the whole of the last solve."""
        return self._record.normal_impulse

    @property
    def tangent_impulse(self) -> float:
        """The impulse of friction on `b`, along the normal turned a quarter clockwise."""
        return self._record.tangent_impulse

    @property
    def approach_speed(self) -> float:
        """How fast they were closing along the normal, before the solver stopped them."""
        return self._record.approach_speed

    @property
    def touching(self) -> bool:
        """False for a speculative contact, whose shapes are still apart."""
        return self._record.touching

    @property
    def recycled(self) -> bool:
        """Whether the manifold was kept from an earlier step."""
        return self._record.recycled

    @property
    def reason(self) -> Reason | None:
        """Why it ended: parted, despawned, removed, filtered, disabled, outside or changed."""
        return cast(Reason, REASONS[self._record.reason]) if self._event_type == END else None

    @property
    def friction(self) -> float:
        """As mixed from both fixtures."""
        return float(self._read("friction"))

    @friction.setter
    def friction(self, value: float) -> None:
        self._write("friction", checks.non_negative(value, "friction"))

    @property
    def restitution(self) -> float:
        """As mixed from both fixtures."""
        return float(self._read("restitution"))

    @restitution.setter
    def restitution(self, value: float) -> None:
        self._write("restitution", checks.non_negative(value, "restitution"))

    @property
    def tangent_speed(self) -> float:
        """The speed at which friction drives each body clockwise around the other."""
        return float(self._read("tangent_speed"))

    @tangent_speed.setter
    def tangent_speed(self, value: float) -> None:
        self._write("tangent_speed", checks.number(value, "tangent_speed"))

    @property
    def sensor(self) -> bool:
        """Whether the pair only overlaps, and does not push."""
        return bool(self._read("sensor"))

    @sensor.setter
    def sensor(self, value: bool) -> None:
        self._write("sensor", checks.flag(value, "sensor"))

    def flipped(self) -> Contact:
        """The same contact, with `a` and `b` exchanged."""
        other = object.__new__(Contact)
        other._event_type, other._report = self._event_type, self._report
        other._sign, other._edits = -self._sign, self._edits
        other.a, other.fixture_a = self.b, self.fixture_b
        other.b, other.fixture_b = self.a, self.fixture_a
        return other

    def __repr__(self) -> str:
        return f"<Contact of {self.a!r} and {self.b!r}>"

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        for name, value in state[1].items():
            # Release 1's pickles say `_topic`, and hold the overrides as a plain dict.
            setattr(self, "_event_type" if name == "_topic" else name, value)
        if self._edits is not None:
            self._edits = Overrides(self._edits)
            self._edits.open = False

    def _flip(self) -> Contact:
        self.a, self.b, self._sign = self.b, self.a, -self._sign
        self.fixture_a, self.fixture_b = self.fixture_b, self.fixture_a
        return self

    def _read(self, name: str) -> Any:
        edits = self._edits
        return edits[name] if edits and name in edits else getattr(self._record, name)

    def _write(self, name: str, value: Any) -> None:
        if self._edits is None or not self._edits.open:
            raise StateError(f"A contact's {name} can be changed only during pre_solve.")
        self._edits[name] = value


class TimeOfImpact(NamedTuple):
    """Where two sweeps met."""

    a: Entity
    b: Entity
    fixture_a: Fixture
    fixture_b: Fixture
    fraction: float
    """Of the step."""
    point: Vec2
    normal: Vec2
    """From `a` to `b`."""
