"""Draws the tile layers of a Tiled map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ecsphys.geometry.vector import Vec2
from ecsphys.render import quads
from ecsphys.render.quads import DrawCall, Family, Rank, View

if TYPE_CHECKING:
    from collections.abc import Callable

    from ecsphys.render.atlas import Atlas
    from ecsphys.tiled.layers import TileLayer
    from ecsphys.tiled.model import Map
    from ecsphys.tiled.tiles import Tile


class TileView:
    """One tile layer. It keeps quads for the tiles around the view, however large the map is."""

    def __init__(
        self, level: Map, layer: TileLayer, number: float, name_of: Callable[[Tile], str]
    ) -> None:
        self.offset = Vec2(0.0, 0.0)
        self._level, self._layer, self._number, self._name_of = level, layer, number, name_of
        self._boxes = np.hstack([layer.centers - layer.sizes / 2, layer.centers + layer.sizes / 2])
        self._kept = View(0, 0, -1, -1)
        self._showing: list[Tile] | None = None

    def draw_calls(self, view: View, atlas: Atlas, time: float) -> list[DrawCall]:
        # The view, in the layer's own coordinates.
        origin, parallax = self._level.parallax_origin, self._layer.parallax
        x = origin.x + (view.x - self.offset.x - origin.x) * parallax.x
        y = origin.y + (view.y - self.offset.y - origin.y) * parallax.y
        kept = self._kept
        if (
            2 * abs(x - kept.x) + view.width > kept.width
            or 2 * abs(y - kept.y) + view.height > kept.height
            or kept.height > 4 * view.height
        ):
            kept = self._keep(View(x, y, 2 * view.width, 2 * view.height))
        showing = [_frame(tile, time) if tile.animation else tile for tile in self._tiles]
        if showing != self._showing:
            regions = np.array([atlas.region(self._name_of(tile)) for tile in showing])
            regions = regions.reshape(-1, 5)[self._tile_of]
            self._rows[:, quads.REGION], self._rows[:, quads.PAGE] = regions[:, :4], regions[:, 4]
            self._showing, self._spans = showing, quads.spans(self._rows)
        self._poses[:, :2] = kept.x - x, kept.y - y
        return [
            DrawCall(
                (self._number, Rank.MAP), page, self._rows[a:b], self._poses[a:b], quads.NO_POINTS
            )
            for a, b, page in self._spans
        ]

    def _keep(self, area: View) -> View:
        layer, boxes = self._layer, self._boxes - (area.x, area.y, area.x, area.y)
        reach = area.width / 2, area.height / 2
        near = ((boxes[:, :2] < reach) & (-boxes[:, 2:] < reach)).all(axis=1)
        gids, self._tile_of = np.unique(layer.gids[near], return_inverse=True)
        self._tiles = [self._level.tile(gid) for gid in gids.tolist()]
        red, green, blue, alpha = (channel / 255 for channel in layer.tint)
        row = quads.quad(Family.IMAGE, (0, 0, 0, 0), (red, green, blue, alpha * layer.opacity))
        self._rows = np.tile(np.array(row, np.float32), (len(self._tile_of), 1))
        # Rounding makes one number of an edge that two tiles reached by different sums.
        self._rows[:, quads.BOX] = boxes[near].round(7)
        self._rows[:, quads.FLAGS] = layer.flips[near]
        self._poses = np.zeros((len(self._rows), 3), np.float32)
        self._kept, self._showing = area, None
        return area


def _frame(tile: Tile, time: float) -> Tile:
    time %= sum(frame.duration for frame in tile.animation) or 1.0
    for frame in tile.animation:
        time -= frame.duration
        if time < 0:
            return frame.tile
    return tile.animation[0].tile
