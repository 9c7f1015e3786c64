"""The objects of a map: shapes, text and placed tiles."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ecsphys.components.collider import Collider
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.records import Color, Record, inside
from ecsphys.tiled.tiles import Tile

if TYPE_CHECKING:
    from ecsphys.tiled.layers import ObjectLayer


@dataclass(frozen=True)
class Text:
    """What a text object says, and how. `size` is the height of the font in metres."""

    text: str
    color: Color
    font: str
    size: float
    bold: bool
    italic: bool
    underline: bool
    strikeout: bool
    wrap: bool
    halign: str
    valign: str
    kerning: bool = True


@dataclass(eq=False)
class MapObject:
    """An object, with what it inherits from its template and its tile filled in."""

    id: int
    name: str
    kind: str
    """Its class in Tiled."""
    shape: str
    """One of rectangle, ellipse, capsule, point, polygon, polyline, text and tile."""
    position: Vec2
    """Its centre in the world; for a polygon or polyline, the origin of its points."""
    angle: float
    size: Vec2
    properties: dict[str, Any]
    points: tuple[Vec2, ...] = field(default=(), repr=False)
    """The corners of a polygon or polyline, in the object's own frame."""
    tile: Tile | None = field(default=None, repr=False)
    flip_x: bool = False
    flip_y: bool = False
    text: Text | None = field(default=None, repr=False)
    visible: bool = True
    opacity: float = 1.0
    layer: ObjectLayer | None = field(default=None, repr=False)
    """None for the collision shapes of a tile."""

    @property
    def world_points(self) -> tuple[Vec2, ...]:
        """`points` in the world, as for a patrol route."""
        return tuple(self.position + point.rotated(self.angle) for point in self.points)

    def collider(self, *, trace: bool = False, **options: Any) -> Collider:
        """A `Collider` of this object's shape, which takes `options` such as `sensor=True`.

        A tile object has its tile's collision shapes; without any, its box, or with `trace` its
        opaque pixels. The custom properties `density`, `friction`, `restitution`, `sensor` and
        `trace` override the arguments, so that a level can make exceptions.
        """
        from ecsphys.tiled.footprints import object_shapes

        given = Record({name: value for name, value in self.properties.items() if value != ""})
        with inside(self):
            numbers = [name for name in ("density", "friction", "restitution") if name in given]
            options |= {name: given.number(name) for name in numbers}
            options |= {"sensor": given.flag("sensor")} if "sensor" in given else {}
            trace = given.flag("trace", trace)
        return Collider(*object_shapes(self, trace), **options)

    def __str__(self) -> str:
        return f"object {self.id}" + (f" ({self.name!r})" if self.name else "")
