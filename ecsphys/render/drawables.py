"""The components that are drawn, each registered by the function that makes its quads.

That function runs when the entity's looks or its collider change, and never because it has moved,
so the quads lie about the entity's origin. The component has a field `visible`, and derives from
`appearance._Checked`, which reports each edit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ecsphys.components.appearance import Sprite, Style, Text
from ecsphys.components.color import Rgba, faded, rgba, shaded
from ecsphys.components.rigid_body import RigidBody
from ecsphys.render import quads
from ecsphys.render.batches import Mesh
from ecsphys.render.quads import NOWHERE, Rank
from ecsphys.render.shapes import Paint, shape_rows
from ecsphys.render.sprites import Backdrop, sprite_row

if TYPE_CHECKING:
    from ecsphys.components.fixture import Fixture
    from ecsphys.ecs.entity import Entity
    from ecsphys.render.atlas import Atlas
    from ecsphys.render.text.typesetter import Typesetter

DYNAMIC_COLORS = ("#f28f6b", "#f6c85f", "#6fc9a8", "#62b3ec", "#b79af0", "#ef87b0")
KIND_COLORS = {"static": "#66789c", "kinematic": "#a3b4d6"}
SENSOR_OPACITY = 0.4

_DEFAULT_STYLE = Style()


class Resources(NamedTuple):
    """The images and glyphs that quads can show."""

    atlas: Atlas
    typesetter: Typesetter


Maker: TypeAlias = Callable[[Any, "Entity", Sequence["Fixture"], Resources], Mesh | Backdrop | None]
M = TypeVar("M", bound=Maker)


class Drawable(NamedTuple):
    make: Maker
    replaces_default: bool
    """Whether a collider that has this component, visible or not, loses its default look."""


DRAWABLES: dict[type[Any], Drawable] = {}


def drawable(kind: type, *, replaces_default: bool = False) -> Callable[[M], M]:
    """Decorate `make(component, entity, fixtures, resources)` to draw a class of component."""

    def register(make: M) -> M:
        DRAWABLES[kind] = Drawable(make, replaces_default)
        return make

    return register


def make_quads(
    entity: Entity, fixtures: Sequence[Fixture], resources: Resources
) -> list[Mesh | Backdrop]:
    """All that an entity shows."""
    made, has_default = [], True
    for kind, (make, replaces_default) in DRAWABLES.items():
        if (component := entity.get(kind)) is not None:
            has_default &= not replaces_default
            if component.visible and (new := make(component, entity, fixtures, resources)):
                made.append(new)
    if has_default and (default := _style(_DEFAULT_STYLE, entity, fixtures, resources)):
        made.insert(0, default)
    return made


def parallax_of(entity: Entity) -> tuple[float, float]:
    """How far an entity moves with the world. If its drawables differ, the last registered wins."""
    for kind in reversed(DRAWABLES):
        if parallax := getattr(entity.get(kind), "parallax", None):
            return parallax[0], parallax[1]
    return 1.0, 1.0


@drawable(Style, replaces_default=True)
def _style(
    style: Style, entity: Entity, fixtures: Sequence[Fixture], resources: Resources
) -> Mesh | None:
    if style.shapes is None:
        shapes = [(fixture.shape, fixture.sensor) for fixture in fixtures]
    else:
        shapes = [(shape, False) for shape in style.shapes]
    if not shapes:
        return None
    default_fill = "white" if style.texture else _default_color(entity)
    fill = rgba(style.fill or default_fill)
    edge = rgba(style.outline) if style.outline else shaded(fill, 0.55)
    texture = resources.atlas.region(style.texture, repeating=True) if style.texture else NOWHERE
    flags = quads.BEVEL | (quads.SPOKE if style is _DEFAULT_STYLE else 0)
    rows, outlines = [], []
    for shape, sensor in shapes:
        translucent = sensor and style is _DEFAULT_STYLE
        paint = Paint(
            faded(fill, SENSOR_OPACITY if translucent else style.opacity),
            faded(fill if translucent else edge, style.opacity),
            style.outline_width,
            0 if translucent else flags,
            texture,
            style.texture_size,
        )
        new, corners = shape_rows(shape, paint, 2 * style.outline_width)
        rows += new
        if corners is not None:
            outlines.append(corners)
    table = quads.table(rows)
    table[:, quads.FLAGS] += quads.blend_flags(style.blend)
    table[:, quads.FLASH] = faded(rgba(style.flash_color), style.flash)
    return Mesh(table, style.layer, Rank.SHAPE, style.parallax, outlines)


def _default_color(entity: Entity) -> str:
    body = entity.get(RigidBody)
    kind = "static" if body is None else body.kind
    return KIND_COLORS.get(kind) or DYNAMIC_COLORS[entity % len(DYNAMIC_COLORS)]


@drawable(Sprite, replaces_default=True)
def _sprite(
    sprite: Sprite, entity: Entity, fixtures: Sequence[Fixture], resources: Resources
) -> Mesh | Backdrop:
    row = sprite_row(sprite, resources.atlas, [fixture.shape for fixture in fixtures])
    if sprite.repeat_x or sprite.repeat_y:
        return Backdrop(row, sprite.layer, sprite.parallax, (sprite.repeat_x, sprite.repeat_y))
    return Mesh(quads.table([row]), sprite.layer, Rank.SPRITE, sprite.parallax)


@drawable(Text)
def _text(text: Text, entity: Entity, fixtures: Sequence[Fixture], resources: Resources) -> Mesh:
    def shown(color: Any) -> Rgba:
        return faded(color, text.opacity)

    outline = shown(text.outline) if text.outline else None
    rows = resources.typesetter.rows(
        text.text,
        text.size,
        shown(text.color),
        outline,
        text.anchor,
        text.font,
        text.bold,
        text.width,
        text.align,
        text.reveal,
    ).copy()
    rows[:, quads.BOX] += np.tile(text.offset, 2)
    return Mesh(rows, text.layer, Rank.TEXT)
