"""Particles. Each one's path is a formula of its age, so nothing is stepped."""

from __future__ import annotations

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
    templates: quads.Floats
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
        life, speed, heading, place, reach, angle, spin = self._random.random((7, count))
        new = np.empty((count, _WIDTH))
        color = rgba(kind.color)
        new[:] = (
            *(time, 0, kind.drag, 0, 0, kind.size),
            kind.size if kind.end_size is None else kind.end_size,
            *(kind.layer, quads.ADDITIVE * kind.additive),
            self._images.setdefault(kind.image, len(self._images)),
            *(at + Vec2(*kind.offset).rotated(turn)),
            *(0, 0, *kind.gravity, *color),
            *(faded(color, 0) if kind.end_color is None else rgba(kind.end_color)),
        )
        new[:, _LIFE] = kind.life[0] + life * (kind.life[1] - kind.life[0])
        if kind.spin:
            new[:, _ANGLE], new[:, _SPIN] = angle * 2 * np.pi, (2 * spin - 1) * kind.spin
        new[:, _START] += _polar(np.sqrt(reach) * kind.radius, place * 2 * np.pi)
        new[:, _VELOCITY] = _polar(
            kind.speed[0] + speed * (kind.speed[1] - kind.speed[0]),
            kind.direction + turn + (heading - 0.5) * kind.spread,
        )
        self._new.append(new)

    def expire(self, time: float) -> None:
        """Forget those that have died by `time`."""
        if self._rewound_to is not None and not self._muted:
            self._table = self._table[self._table[:, _BORN] <= self._rewound_to + 1e-9]
            self._rewound_to = None
        if self._new:
            self._table = np.concatenate([self._table, *self._new])[-MOST_PARTICLES:]
            self._new.clear()
        if len(self._table):
            alive = self._table[:, _BORN] + self._table[:, _LIFE] > time
            if not alive.all():
                self._table = self._table[alive]

    def rewind(self, time: float) -> None:
        """Forget those that were born later, unless muted ticks come by their time again."""
        self._table = np.concatenate([self._table, *self._new])[-MOST_PARTICLES:]
        self._new.clear()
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
        self.expire(time)
        if not len(self._table):
            return []
        last = self._last
        if not (
            last is not None
            and last.table is self._table
            and last.time == time
            and np.array_equal(last.templates, self._templates(atlas, last.counts))
        ):
            last = self._last = self._picture(atlas, time)
        poses = view.relative(last.poses)
        return [
            DrawCall((layer, Rank.PARTICLE), page, rows, poses[a:b], quads.NO_POINTS)
            for layer, (a, b, page), rows in last.parts
        ]

    def _picture(self, atlas: Atlas, time: float) -> _Picture:
        # Discs and images need different shaders, so within a layer they go one kind at a time.
        table = self._table[np.lexsort((self._table[:, _IMAGE] > 0, self._table[:, _LAYER]))]
        age = np.maximum(time - table[:, _BORN], 0)
        used = age / np.maximum(table[:, _LIFE], 1e-9)
        kinds = table[:, _IMAGE].astype(np.intp)
        counts = np.bincount(kinds).tolist()
        templates = self._templates(atlas, counts)
        rows = templates[kinds]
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

    def _templates(self, atlas: Atlas, counts: list[int]) -> quads.Floats:
        """A quad for each image. One that no particle shows now may be gone from the assets."""
        rows = [quads.quad(Family.SHAPE, (-1, -1, 1, 1))] * len(counts)
        for number, (name, count) in enumerate(zip(self._images, counts, strict=False)):
            if name and count:
                region = atlas.region(name)
                aspect = region.width / region.height
                rows[number] = quads.quad(Family.IMAGE, (-aspect, -1, aspect, 1), region=region)
        return quads.table(rows)


def _poses(table: Doubles, age: Doubles) -> Doubles:
    """The solution of dv/dt = gravity - drag * v."""
    drag = np.maximum(table[:, _DRAG], 1e-6)
    coasted = -np.expm1(-drag * age) / drag
    fallen = (age - coasted) / drag
    poses = np.empty((len(table), 3))
    poses[:, :2] = (
        table[:, _START]
        + table[:, _VELOCITY] * coasted[:, None]
        + table[:, _GRAVITY] * fallen[:, None]
    )
    poses[:, 2] = table[:, _ANGLE] + table[:, _SPIN] * age
    return poses


def _polar(lengths: Doubles, angles: Doubles) -> Doubles:
    return np.column_stack([lengths * np.cos(angles), lengths * np.sin(angles)])
