"""Gathers a world's lights, and the edges that cast their shadows, for one view."""

from __future__ import annotations

import math
from struct import Struct
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ecsphys.components.color import Rgba, rgba
from ecsphys.components.filters import signed
from ecsphys.components.light import Light
from ecsphys.components.transform import Transform
from ecsphys.render.quads import Doubles, Floats, View
from ecsphys.world.drawing import EDGE_WIDTH, LAMP, EdgeFinder, hierarchy_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

# A light's columns, in groups of four as its shader reads them.
X, Y, DIRECTION, SPREAD = range(4)
RADIUS = 7  # after red, green and blue
SOFTNESS, DEPTH, FLICKER, PHASE = range(8, 12)
WIDTH = 12

_pack = Struct(f"{WIDTH}d").pack
_NO_LIGHTS: Floats = np.empty((0, WIDTH), np.float32)
_NO_EDGES: Floats = np.empty((0, EDGE_WIDTH), np.float32)


class Lighting(NamedTuple):
    """The light in a view. Places are relative to its centre, and edges to their light."""

    ambient: Rgba
    time: float = 0.0
    plain: Floats = _NO_LIGHTS
    shadowed: Floats = _NO_LIGHTS
    edges: Floats = _NO_EDGES
    stops: tuple[int, ...] = ()
    """Where the edges of each shadowed light end."""


class Lights:
    """Watches a world's lights. One that only moves costs no Python."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._finder = EdgeFinder(world)
        self._changed: set[Entity] = set()
        # The packed rows of those that shine, without shadows and with them.
        self._plain: dict[Entity, bytes] = {}
        self._shadowed: dict[Entity, bytes] = {}
        self._lamps = np.empty(0, LAMP)
        self._lamps_revision = -1
        self._group = world.group([])
        self._table: Doubles = np.empty((0, WIDTH))
        self._rows = self._table

    def __bool__(self) -> bool:
        return bool(self._plain or self._shadowed)

    def mark(self, entities: Iterable[Entity]) -> None:
        """Note entities whose `Light` or `Transform` has come, gone or been edited."""
        self._changed.update(entities)

    def update(self) -> None:
        """Bring the lights to where they are in this frame."""
        if self._changed:
            for entity in self._changed:
                self._read(entity)
            self._changed.clear()
            packed = b"".join([*self._plain.values(), *self._shadowed.values()])
            self._table = np.frombuffer(packed).reshape(-1, WIDTH)
            self._has_offsets = self._table[:, :2].any()
            self._group = self._world.group([*self._plain, *self._shadowed])
        if not self:
            return
        if self._lamps_revision != hierarchy_of(self._world).revision:
            self._list_lamps()
        poses, rows = self._group.interpolated_poses(), self._table.copy()
        if self._has_offsets:
            offsets = (rows[:, X] + 1j * rows[:, Y]) * np.exp(1j * poses[:, 2])
            rows[:, X], rows[:, Y] = offsets.real, offsets.imag
        rows[:, :3] += poses
        self._rows = rows

    def lighting(self, view: View, ambient: Rgba, time: float) -> Lighting:
        """The lights that reach into an upright view."""
        if not self:
            return Lighting(ambient)
        rows, count = self._rows, len(self._plain)
        x, y, radius = rows[:, X] - view.x, rows[:, Y] - view.y, rows[:, RADIUS]
        seen = (abs(x) - radius < view.width / 2) & (abs(y) - radius < view.height / 2)
        relative = rows.astype(np.float32)
        relative[:, X], relative[:, Y] = x, y
        plain, casting = relative[:count][seen[:count]], np.flatnonzero(seen[count:])
        if not len(casting):
            return Lighting(ambient, time, plain)
        lamps = self._lamps[casting]
        lamps["position"] = rows[count + casting, :2]
        edges = self._finder.find(lamps)
        stops = tuple(lamps["stop"].tolist())
        return Lighting(ambient, time, plain, relative[count + casting], edges, stops)

    def _read(self, entity: Entity) -> None:
        self._plain.pop(entity, None)
        if self._shadowed.pop(entity, None):
            self._lamps_revision = -1
        light = entity.get(Light) if entity.alive and Transform in entity else None
        if light is None or not (light.visible and light.radius and light.intensity):
            return
        *color, alpha = rgba(light.color)
        row = _pack(
            *(*light.offset, light.direction, min(light.spread, math.tau)),
            *(channel * alpha * light.intensity for channel in color),
            *(light.radius, light.softness, light.depth, light.flicker, entity % 1000),
        )
        if light.shadows == "none":
            self._plain[entity] = row
        else:
            self._shadowed[entity], self._lamps_revision = row, -1

    def _list_lamps(self) -> None:
        hierarchy, records = hierarchy_of(self._world), []
        for entity in self._shadowed:
            light, root = entity[Light], hierarchy.roots.get(entity, entity)
            static_only, mask = light.shadows == "static", signed(light.mask)
            records.append(((0, 0), light.radius, static_only, mask, int(entity), int(root), 0))
        self._lamps, self._lamps_revision = np.array(records, LAMP), hierarchy.revision
