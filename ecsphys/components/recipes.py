"""Physics components, fixtures and shapes as the calls that make them again, for saves.

What lives in the tables is left out, unless the component has no row.
"""

from typing import Any

from ecsphys.components.body_options import keywords_of
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.joints import JOINT_TYPES, Joint
from ecsphys.components.joints.options import JointOptions, checked
from ecsphys.components.one_way import OneWay
from ecsphys.components.parent import Parent
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.tiles.pieces import TilePiece
from ecsphys.components.tiles.tile_map import TileMap, arguments_of, tile_map_of
from ecsphys.components.transform import Transform
from ecsphys.geometry.arcs import Ellipse, HalfEllipse, Slice
from ecsphys.geometry.base import ConvexShape, Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import vector
from ecsphys.storage.invariants.rules import require
from ecsphys.storage.joints import PLUGIN

_SHAPES: tuple[Any, ...] = (
    Box,
    Capsule,
    Chain,
    Circle,
    Ellipse,
    HalfEllipse,
    Polygon,
    RegularPolygon,
    Segment,
    Slice,
)
_PARTS = (Collider, Fixture, OneWay, Parent, RigidBody, TilePiece, Transform, *JOINT_TYPES)
MAKERS: dict[str, Any] = {kind.__name__: kind for kind in (*_SHAPES, *_PARTS)}
MAKERS["TileMap"] = tile_map_of

_BODY, _SURFACE = keywords_of(RigidBody()._options), Collider()._options

Call = tuple[str, tuple[Any, ...], dict[str, Any]]


def call_for(part: Any) -> Call:
    """The name, arguments and keywords of the call that makes a part."""
    name = type(part).__name__
    if isinstance(part, Shape):
        return _shape_call(part)
    if isinstance(part, Fixture):
        return name, (part._shape,), _changes(part._options, _SURFACE)
    if isinstance(part, Collider):
        return name, part._fixtures, _changes(part._options, _SURFACE)
    if isinstance(part, Transform):
        return name, (part.position, part.angle) if part._row < 0 else (), {}
    if isinstance(part, RigidBody):
        given = keywords_of(part._options).items()
        keywords = {option: value for option, value in given if value != _BODY[option]}
        if part._row < 0:
            keywords.update(
                velocity=part.velocity, angular_velocity=part.angular_velocity, asleep=part.asleep
            )
        return name, (), keywords
    if isinstance(part, Parent):
        return name, (part.entity, part.offset, part.angle), {}
    if isinstance(part, Joint) and part._KIND == PLUGIN:
        plugged: Any = part
        arguments = type(part), part._a, part._b, dict(plugged._values)
        return "Constraint", arguments, _changes(part._options, JointOptions())
    if isinstance(part, Joint):
        return name, (part._a, part._b), _changes(part._options, JointOptions())
    if isinstance(part, TileMap):
        return name, arguments_of(part), {}
    if isinstance(part, TilePiece):
        return name, (part.owner, *part.chunk, part.surface), {}
    return name, (part.direction,), {}


def make(name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if name == "Constraint":
        kind, a, b, values = arguments
        require(getattr(kind, "_KIND", None) == PLUGIN, "a joint's class is not a Constraint")
        return kind._with_fields(a, b, JointOptions(**checked(keywords)), values)
    kind = MAKERS[name]
    if kind not in JOINT_TYPES:
        return kind(*arguments, **keywords)
    options = checked(keywords)
    if "local_axis" in options:
        # Made a unit vector again, it could differ in the last bit.
        options["local_axis"] = vector(keywords["local_axis"], "axis")
    return kind._of(*arguments, JointOptions(**options))


def _shape_call(shape: Shape) -> Call:
    kind: Any
    for kind in type(shape).__mro__:
        if kind in _SHAPES:
            return kind.__name__, *kind._arguments(shape)
    # The engine only ever saw a shape of the user's as this polygon.
    assert isinstance(shape, ConvexShape)
    return _shape_call(shape.to_polygon())


def _changes(options: Any, defaults: Any) -> dict[str, Any]:
    if options is defaults:
        return {}
    fields = zip(options._fields, options, defaults, strict=True)
    return {name: value for name, value, usual in fields if value != usual and name != "packed"}
