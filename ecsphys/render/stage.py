"""Draws a world's entities. One that only moves costs no Python at all."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys.components.appearance import Edits, Sprite, Style, Text
from ecsphys.components.collider import Collider
from ecsphys.components.color import Rgba, faded, rgba, shaded
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.base import Shape
from ecsphys.render import quads
from ecsphys.render.batches import Part, Slots
from ecsphys.render.quads import NOWHERE, Rank, Row, Run, View
from ecsphys.render.shapes import Paint, shape_rows
from ecsphys.render.sprites import repeated, sprite_row

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.render.atlas import Atlas
    from ecsphys.render.text import Typesetter
    from ecsphys.world.world import World

DYNAMIC_COLORS = ("#f28f6b", "#f6c85f", "#6fc9a8", "#62b3ec", "#b79af0", "#ef87b0")
KIND_COLORS = {"static": "#66789c", "kinematic": "#a3b4d6"}
SENSOR_OPACITY = 0.4

_DEFAULT_STYLE = Style()


class Stage:
    """Watches a world, and remakes an entity's quads only when its looks have changed."""

    def __init__(self, world: World, atlas: Atlas, typesetter: Typesetter) -> None:
        self.world = world
        self._atlas = atlas
        self._typesetter = typesetter
        self._slots = Slots()
        self._group = world.group([])
        self._edits = Edits()
        self._changed: set[Entity] = set()
        self._wearers: dict[int, set[Entity]] = {}
        self._revisions: dict[Entity, tuple[Collider, int]] = {}
        self._shape_revision = world.shape_revision
        self._backdrops: dict[Entity, tuple[Sprite, Row]] = {}
        for kind in (Transform, RigidBody, Collider):
            world.observe(kind, added=self._touch, removed=self._touch)
        for look in (Style, Sprite, Text):
            world.observe(look, added=partial(self._wear, True), removed=partial(self._wear, False))

    def redraw(self) -> None:
        """Remake everything, because images have been replaced."""
        self._changed.update(self.world.entities)

    def runs(self, view: View) -> list[Run]:
        """This frame's draw calls."""
        self._find_changes()
        while self._changed:
            entity = self._changed.pop()
            try:
                self._slots.put(entity, self._parts(entity))
            except BaseException:
                self._changed.add(entity)
                raise
        if self._slots.sort():
            self._group = self.world.group(self._slots.entities)
        runs = self._slots.runs(view, self._group.interpolated_poses())
        for entity, (sprite, row) in sorted(self._backdrops.items()):
            x, y, _ = entity[Transform].interpolated
            at = x - view.x * sprite.parallax[0], y - view.y * sprite.parallax[1]
            copies = repeated(row, at, view, (sprite.repeat_x, sprite.repeat_y))
            order = sprite.layer, Rank.BACKDROP
            runs.append(Run(order, int(row[quads.PAGE]), *copies, quads.NO_POINTS))
        return runs

    def _touch(self, entity: Entity, component: object) -> None:
        self._changed.add(entity)

    def _wear(self, worn: bool, entity: Entity, look: object) -> None:
        self._changed.add(entity)
        wearers = self._wearers.setdefault(id(look), set())
        (wearers.add if worn else wearers.discard)(entity)
        if not wearers:
            del self._wearers[id(look)]

    def _find_changes(self) -> None:
        for edited in self._edits.ids:
            self._changed.update(self._wearers.get(edited, ()))
        self._edits.ids.clear()
        if self._shape_revision != self.world.shape_revision:
            self._shape_revision = self.world.shape_revision
            self._changed.update(
                entity
                for entity, (collider, seen) in self._revisions.items()
                if collider.revision != seen
            )

    def _parts(self, entity: Entity) -> list[Part]:
        self._revisions.pop(entity, None)
        self._backdrops.pop(entity, None)
        if not entity.alive or Transform not in entity:
            return []
        collider, sprite, text = entity.get(Collider), entity.get(Sprite), entity.get(Text)
        style = entity.get(Style) or (None if sprite else _DEFAULT_STYLE)
        fixtures = collider.fixtures if collider is not None else ()
        if collider is not None:
            self._revisions[entity] = collider, collider.revision
        parts = []
        if style and style.visible:
            shapes = [(fixture.shape, fixture.sensor) for fixture in fixtures]
            if style.shapes is not None:
                shapes = [(shape, False) for shape in style.shapes]
            if shapes:
                parts.append(self._shapes(entity, style, shapes))
        if sprite and sprite.visible:
            row = sprite_row(sprite, self._atlas, [fixture.shape for fixture in fixtures])
            if sprite.repeat_x or sprite.repeat_y:
                self._backdrops[entity] = sprite, row
            else:
                parts.append(Part(quads.table([row]), sprite.layer, Rank.SPRITE, sprite.parallax))
        if text and text.visible:
            parts.append(self._text(text))
        return parts

    def _shapes(self, entity: Entity, style: Style, shapes: list[tuple[Shape, bool]]) -> Part:
        default_fill = "white" if style.texture else _default_color(entity)
        fill = rgba(style.fill or default_fill)
        edge = rgba(style.outline) if style.outline else shaded(fill, 0.55)
        texture = self._atlas.region(style.texture, repeating=True) if style.texture else NOWHERE
        flags = quads.BEVEL | (quads.SPOKE if style is _DEFAULT_STYLE else 0)
        rows, outlines = [], []
        for shape, sensor in shapes:
            ghostly = sensor and style is _DEFAULT_STYLE
            paint = Paint(
                faded(fill, SENSOR_OPACITY if ghostly else style.opacity),
                faded(fill if ghostly else edge, style.opacity),
                style.outline_width,
                0 if ghostly else flags,
                texture,
                style.texture_size,
            )
            new, corners = shape_rows(shape, paint, 2 * style.outline_width)
            rows += new
            if corners is not None:
                outlines.append(corners)
        return Part(quads.table(rows), style.layer, Rank.SHAPE, style.parallax, outlines)

    def _text(self, text: Text) -> Part:
        def shown(color: Any) -> Rgba:
            return faded(color, text.opacity)

        outline = shown(text.outline) if text.outline else None
        rows = self._typesetter.rows(
            text.text, text.size, shown(text.color), outline, text.anchor, text.font, text.bold
        )
        rows[:, quads.BOX] += np.tile(text.offset, 2)
        return Part(rows, text.layer, Rank.TEXT)


def _default_color(entity: Entity) -> str:
    body = entity.get(RigidBody)
    kind = "static" if body is None else body.kind
    return KIND_COLORS.get(kind) or DYNAMIC_COLORS[entity % len(DYNAMIC_COLORS)]
