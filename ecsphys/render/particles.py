"""Particles. Each one's path is a formula of its age, so nothing is stepped."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ecsphys.components.appearance import Particles
from ecsphys.components.color import faded, rgba
from ecsphys.geometry.vector import Vec2
from ecsphys.render import quads
from ecsphys.render.atlas import Atlas
from ecsphys.render.quads import Doubles, DrawCall, Family, Rank, View

# Beyond this the oldest are dropped.
MOST_PARTICLES = 20_000

_BORN, _LIFE, _DRAG, _ANGLE, _SPIN, _SIZE, _END_SIZE, _LAYER, _FLAGS, _IMAGE = range(10)
_START, _VELOCITY, _GRAVITY = slice(10, 12), slice(12, 14), slice(14, 16)
_COLOR, _END_COLOR = slice(16, 20), slice(20, 24)
_WIDTH = 24


class _Picture(NamedTuple):
    """The particles at one time, which every camera of a frame shares."""

    table: Doubles
    time: float
    counts: list[int]
    templates: list[quads.Row]
    poses: Doubles
    parts: list[tuple[float, quads.Span, quads.Floats]]
    """For each draw call: its layer, its span and its rows."""


class ParticleField:
    """All the particles of a scene. It has its own generator, so sparks never change the game."""

    def __init__(self, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._table: Doubles = np.empty((0, _WIDTH))
        self._new: list[Doubles] = []
        self._images: dict[str | None, int] = {None: 0}
        self._muted = False
        self._rewound_to: float | None = None
        self._last: _Picture | None = None

    def __len__(self) -> int:
        return len(self._table) + sum(map(len, self._new))

    def emit(self, kind: Particles, at: Vec2, count: int, time: float, turn: float = 0.0) -> None:
        """Let `count` particles go. `turn` rotates their direction and offset."""
        if self._muted:
            return
        count = min(count, MOST_PARTICLES)
        chances = self._random.random((7, count))
        color = rgba(kind.color)
        # A steady emitter lets go of one at a time, for which floats are far quicker than arrays.
        one = count == 1
        life, speed, heading, place, reach, angle, spin = chances[:, 0].tolist() if one else chances
        cos, sin = (math.cos, math.sin) if one else (np.cos, np.sin)
        x, y = at + Vec2(*kind.offset).rotated(turn)
        reach, place = reach**0.5 * kind.radius, place * math.tau
        speed = kind.speed[0] + speed * (kind.speed[1] - kind.speed[0])
        heading = kind.direction + turn + (heading - 0.5) * kind.spread
        columns = (
            *(time, kind.life[0] + life * (kind.life[1] - kind.life[0]), kind.drag),
            *((angle * math.tau, (2 * spin - 1) * kind.spin) if kind.spin else (0, 0)),
            *(kind.size, kind.size if kind.end_size is None else kind.end_size),
            *(kind.layer, quads.ADDITIVE * kind.additive),
            self._images.setdefault(kind.image, len(self._images)),
            *(x + reach * cos(place), y + reach * sin(place)),
            *(speed * cos(heading), speed * sin(heading), *kind.gravity, *color),
            *(faded(color, 0) if kind.end_color is None else rgba(kind.end_color)),
        )
        new = np.empty((count, _WIDTH))
        if one:
            new[0] = columns
        else:
            for index, column in enumerate(columns):
                new[:, index] = column
        self._new.append(new)

    def expire(self, time: float) -> None:
        """Forget those that have died by `time`."""
        if self._rewound_to is not None and not self._muted:
            self._table = self._table[self._table[:, _BORN] <= self._rewound_to + 1e-9]
            self._rewound_to = None
        self._gather()
        if len(self._table):
            alive = self._table[:, _BORN] + self._table[:, _LIFE] > time
            if np.count_nonzero(alive) < len(alive):
                self._table = self._table.compress(alive, axis=0)

    def rewind(self, time: float) -> None:
        """Forget those that were born later, unless muted ticks come by their time again."""
        self._gather()
        self._rewound_to = time

    @contextmanager
    def muted(self, time: float) -> Iterator[None]:
        """Emit nothing in a tick that ends at `time`, and that has been played before."""
        self._muted = True
        try:
            yield
        finally:
            self._muted = False
            if self._rewound_to is not None:
                self._rewound_to = time

    def shift(self, offset: Vec2) -> None:
        self._last = None
        for part in (self._table, *self._new):
            part[:, _START] += offset

    def draw_calls(self, view: View, atlas: Atlas, time: float) -> list[DrawCall]:
        last = self._last
        if not (
            last is not None
            and not self._new
            and self._rewound_to is None
            and last.table is self._table
            and last.time == time
            and last.templates == self._templates(atlas, last.counts)
        ):
            self.expire(time)
            if not len(self._table):
                return []
            last = self._last = self._picture(atlas, time)
        poses = view.relative(last.poses)
        return [
            DrawCall((layer, Rank.PARTICLE), page, rows, poses[a:b], quads.NO_POINTS)
            for layer, (a, b, page), rows in last.parts
        ]

    def _gather(self) -> None:
        if self._new:
            self._table = np.concatenate([self._table, *self._new])[-MOST_PARTICLES:]
            self._new.clear()

    def _picture(self, atlas: Atlas, time: float) -> _Picture:
        # Discs and images need different shaders, so within a layer they go one kind at a time.
        order = np.lexsort((self._table[:, _IMAGE] > 0, self._table[:, _LAYER]))
        table = self._table.take(order, axis=0)
        age = np.maximum(time - table[:, _BORN], 0)
        used = age / np.maximum(table[:, _LIFE], 1e-9)
        kinds = table[:, _IMAGE].astype(np.intp)
        counts = np.bincount(kinds).tolist()
        templates = self._templates(atlas, counts)
        rows = quads.table(templates).take(kinds, axis=0)
        half = (table[:, _SIZE] + (table[:, _END_SIZE] - table[:, _SIZE]) * used) / 2
        rows[:, quads.BOX] *= half[:, None]
        rows[:, quads.RADIUS] = half
        rows[:, quads.FLAGS] = table[:, _FLAGS]
        # Squared, so that a particle keeps its colour for most of its life.
        change = (table[:, _END_COLOR] - table[:, _COLOR]) * (used * used)[:, None]
        rows[:, quads.FILL] = table[:, _COLOR] + change
        parts = [
            (table[span.start, _LAYER], span, rows[span.start : span.stop])
            for span in quads.spans(rows, table[:, _LAYER])
        ]
        return _Picture(self._table, time, counts, templates, _poses(table, age), parts)

    def _templates(self, atlas: Atlas, counts: list[int]) -> list[quads.Row]:
        """A quad for each image. One that no particle shows now may be gone from the assets."""
        rows = [quads.quad(Family.SHAPE, (-1, -1, 1, 1))] * len(counts)
        for number, (name, count) in enumerate(zip(self._images, counts, strict=False)):
            if name and count:
                region = atlas.region(name)
                aspect = region.width / region.height
                rows[number] = quads.quad(Family.IMAGE, (-aspect, -1, aspect, 1), region=region)
        return rows


def _poses(table: Doubles, age: Doubles) -> Doubles:
    """The solution of dv/dt = gravity - drag * v."""
    drag = np.maximum(table[:, _DRAG], 1e-6)
    coasted = -np.expm1(-drag * age) / drag
    fallen = (age - coasted) / drag
    poses = np.empty((len(table), 3))
    # A column at a time is several times faster than broadcasting over rows of two.
    for axis in (0, 1):
        start, velocity, gravity = (table[:, c.start + axis] for c in (_START, _VELOCITY, _GRAVITY))
        poses[:, axis] = start + velocity * coasted + gravity * fallen
    poses[:, 2] = table[:, _ANGLE] + table[:, _SPIN] * age
    return poses
