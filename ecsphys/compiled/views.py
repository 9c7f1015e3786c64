"""What a plugin's function sees of a body and its shapes.

A view holds the rows that it shows, and is itself written in the dialect. So compiled, it costs
only the reads that its user makes, and interpreted, it is an ordinary object.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from ecsphys import maths
from ecsphys.compiler.kinds import Array
from ecsphys.compiler.memory import reinterpret
from ecsphys.geometry.packed import ARC, CIRCLE, Geometry
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.jit import Vec
from ecsphys.storage.bodies import DYNAMIC, NONE, Body
from ecsphys.storage.state import State

CHORDS = 32
"""How many chords stand for a whole turn of a curve."""

# The columns of a link: a fixture, a sensor that it overlaps, and the body's next link.
FIXTURE, SENSOR, NEXT = range(3)


def vec(stored: Vec) -> Vec2:
    return Vec2(stored.x, stored.y)


def turned(vector: VecLike, rotation: Vec2) -> Vec2:
    x, y = vector
    return Vec2(rotation.x * x - rotation.y * y, rotation.y * x + rotation.x * y)


def unturned(vector: VecLike, rotation: Vec2) -> Vec2:
    return turned(vector, Vec2(rotation.x, -rotation.y))


class View:
    """In Python, it allows just the assignments that compiled code does."""

    __slots__ = ()
    WRITABLE: ClassVar[tuple[str, ...]] = ()

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(self, name):
            if name not in self.WRITABLE:
                raise AttributeError(f"{type(self).__name__}.{name} is read-only.")
            kind = type(getattr(self, name))
            value = Vec2(*value) if kind is Vec2 else kind(value)
        object.__setattr__(self, name, value)


@dataclass(slots=True, eq=False, repr=False)
class BodyView(View):
    """A body, as a rule reads it."""

    _body: Body
    velocity: Vec2
    """Of its centre of mass."""
    angular_velocity: float

    @property
    def entity(self) -> int:
        """Its entity's id."""
        return self._body.entity

    @property
    def dynamic(self) -> bool:
        return self._body.options.kind == DYNAMIC

    @property
    def position(self) -> Vec2:
        """Of its origin."""
        return vec(self._body.position)

    @property
    def center(self) -> Vec2:
        """Its centre of mass, in the world."""
        return vec(self._body.center)

    @property
    def angle(self) -> float:
        return self._body.angle

    @property
    def mass(self) -> float:
        return self._body.mass

    @property
    def inertia(self) -> float:
        """About its centre of mass; 0 if it cannot be turned."""
        return self._body.inertia

    @property
    def gravity_scale(self) -> float:
        return self._body.options.gravity_scale

    def to_world(self, point: VecLike) -> Vec2:
        return self.position + turned(point, vec(self._body.rotation))

    def to_local(self, point: VecLike) -> Vec2:
        return unturned(point - self.position, vec(self._body.rotation))

    def velocity_at(self, point: VecLike) -> Vec2:
        """The velocity of a point of the world that moves with it."""
        return self.velocity + (point - self.center).perpendicular() * self.angular_velocity


def body_view(body: Body) -> BodyView:
    return BodyView(body, vec(body.velocity), body.spin)


@dataclass(slots=True, eq=False, repr=False)
class PartView(View):
    """A convex fixture, or one link of a chain, where it now is in the world."""

    _state: State
    _fixture: int
    _sensor: int

    @property
    def _body(self) -> Body:
        return self._state.bodies[self._state.fixtures[self._fixture].body]

    @property
    def _shape(self) -> Geometry:
        cell = self._state.fixtures[self._fixture].geometry
        return reinterpret(Geometry, self._state.geometry[cell])

    @property
    def category(self) -> int:
        """The bits of its `Filter.category`."""
        return self._state.fixtures[self._fixture].material.category

    @property
    def area(self) -> float:
        """0 for a segment or a link."""
        shape = self._shape
        return shape.area if shape.count > 2 or shape.radius > 0.0 or shape.kind == ARC else 0.0

    @property
    def centroid(self) -> Vec2:
        return self._placed(vec(self._shape.centroid))

    @property
    def inertia(self) -> float:
        """The second moment of its area, about its centroid."""
        return self._shape.inertia if self.area else 0.0

    @property
    def radius(self) -> float:
        """Of a circle about its centroid that holds all of it."""
        return self._shape.max_extent + self._shape.radius

    @property
    def region(self) -> "PartView":
        """The sensor that it overlaps, in a field that was applied inside a region."""
        if self._sensor == NONE:
            raise ValueError("This part has no region, since the field was applied to a world.")
        return PartView(self._state, self._sensor, NONE)

    def support(self, direction: Vec2) -> Vec2:
        """Its farthest point in a direction."""
        shape, along = self._shape, unturned(direction, vec(self._body.rotation))
        best = vec(shape.vertices[0].point)
        for index in range(1, shape.count):
            point = vec(shape.vertices[index].point)
            best = point if along.dot(point - best) > 0.0 else best
        if shape.kind == ARC:
            first, second = shape.vertices[shape.count], shape.vertices[shape.count + 1]
            on_circle = Vec2(along.dot(vec(first.normal)), along.dot(vec(second.point)))
            if on_circle.length > 0.0 and on_circle.x >= second.normal.x * on_circle.length:
                best = _on_arc(shape, on_circle.normalized())
        return self._placed(best + along.normalized() * shape.radius if shape.radius else best)

    def outline(self, out: Array[Vec2]) -> int:
        """Fill an array with up to 600 corners, anticlockwise, and return how many.

        Curves become chords, and the polygon is then scaled to have the part's own area.
        """
        shape = self._shape
        if shape.kind == CIRCLE:
            # Not turned with the body, so that no turn of a circle can matter.
            count = _fan(out, 0, self.centroid, Vec2(shape.radius, 0.0), math.tau) - 1
        else:
            count = _rounded(shape, out) if shape.radius > 0.0 else _cornered(shape, out)
            for index in range(count):
                out[index] = self._placed(out[index])
        if shape.radius > 0.0 or shape.kind == ARC:
            _scale_to(out, count, self.centroid, shape.area)
        return count

    def _placed(self, point: Vec2) -> Vec2:
        return vec(self._body.position) + turned(point, vec(self._body.rotation))


def _on_arc(shape: Geometry, unit: Vec2) -> Vec2:
    first, second = shape.vertices[shape.count], shape.vertices[shape.count + 1]
    return vec(first.point) + vec(first.normal) * unit.x + vec(second.point) * unit.y


def _fan(out: Array[Vec2], start: int, center: Vec2, spoke: Vec2, turn: float) -> int:
    """Write points of a circle, both ends included, and return the index after them."""
    chords = max(math.ceil(turn * (CHORDS / math.tau) - 1e-6), 1)
    step = Vec2(1.0, 0.0).rotated(turn / chords)
    for index in range(start, start + chords + 1):
        out[index], spoke = center + spoke, turned(spoke, step)
    return start + chords + 1


def _rounded(shape: Geometry, out: Array[Vec2]) -> int:
    count, before = 0, vec(shape.vertices[shape.count - 1].normal)
    for index in range(shape.count):
        corner, after = vec(shape.vertices[index].point), vec(shape.vertices[index].normal)
        turn = maths.atan2(abs(before.cross(after)), before.dot(after))
        count, before = _fan(out, count, corner, before * shape.radius, turn), after
    return count


def _cornered(shape: Geometry, out: Array[Vec2]) -> int:
    count = shape.count
    if shape.kind == ARC:
        spread = maths.acos(shape.vertices[count + 1].normal.x)
        # The arc's two ends are the last vertex and the first.
        count = _fan(out, count - 1, Vec2(0, 0), Vec2(1, 0).rotated(-spread), 2 * spread) - 1
        for index in range(shape.count, count):
            out[index] = _on_arc(shape, out[index])
    for index in range(shape.count):
        out[index] = vec(shape.vertices[index].point)
    return count


def _scale_to(points: Array[Vec2], count: int, center: Vec2, area: float) -> None:
    doubled, last = 0.0, points[count - 1] - center
    for index in range(count):
        doubled, last = doubled + last.cross(points[index] - center), points[index] - center
    scale = math.sqrt(2.0 * area / doubled) if doubled > 0.0 else 1.0
    for index in range(count):
        points[index] = center + (points[index] - center) * scale


@dataclass(slots=True, eq=False, repr=False)
class Parts(View):
    """A linked list, of links or else of fixtures, that keeps its place between look-ups."""

    WRITABLE: ClassVar = ("_index", "_node")

    _state: State
    _links: Array[Array[int]]
    _first: int
    _index: int
    _node: int

    def __len__(self) -> int:
        count, node = 0, self._first
        while node != NONE:
            count, node = count + 1, self._after(node)
        return count

    def __getitem__(self, index: int) -> PartView:
        place = index + len(self) if index < 0 else index
        if place < self._index:
            self._index, self._node = 0, self._first
        while self._index < place and self._node != NONE:
            self._index, self._node = self._index + 1, self._after(self._node)
        if place < 0 or self._node == NONE:
            raise IndexError(f"The body has no part {index}.")
        if len(self._links):
            link = self._links[self._node]
            return PartView(self._state, link[FIXTURE], link[SENSOR])
        return PartView(self._state, self._node, NONE)

    def _after(self, node: int) -> int:
        if len(self._links):
            return self._links[node][NEXT]
        return _next_solid(self._state, self._state.fixtures[node].next)


def _next_solid(s: State, fixture: int) -> int:
    while fixture != NONE and s.fixtures[fixture].material.sensor:
        fixture = s.fixtures[fixture].next
    return fixture


@dataclass(slots=True, eq=False, repr=False)
class BodyEdit(BodyView):
    """A body in a force field. Its velocities, `force` and `torque` can be assigned."""

    WRITABLE: ClassVar = ("velocity", "angular_velocity", "force", "torque")

    force: Vec2
    """What this field adds for the coming step, through the centre of mass. It starts at zero."""
    torque: float
    _state: State
    _links: Array[Array[int]]
    _first_link: int

    @property
    def parts(self) -> Sequence[PartView]:
        """Its solid parts. Inside a region, each comes once for every sensor that it overlaps."""
        first = self._first_link
        if not len(self._links):
            first = _next_solid(self._state, self._body.first_fixture)
        return cast("Sequence[PartView]", Parts(self._state, self._links, first, 0, first))

    def apply_force(self, force: VecLike, point: VecLike) -> None:
        """Add a force at a point of the world to `force` and `torque`."""
        self.force += force
        self.torque += (point - self.center).cross(force)
