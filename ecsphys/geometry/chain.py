"""Chains: lines of links that bodies slide along without catching on the joints."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

from ecsphys import checks, maths
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.base import vectors
from ecsphys.geometry.core import ORIGIN, Core, edges, place
from ecsphys.geometry.packing import pack
from ecsphys.geometry.rings import SMALLEST, distinct, read_points
from ecsphys.geometry.values import Value, read_placement
from ecsphys.geometry.vector import Vec2, VecLike


class Chain(Value):
    """A two-sided line through points, for terrain. A loop is hollow.

    Each link knows its neighbours, so nothing bumps on the joints. A chain that ends where it
    began is a loop. Where a line is split into several chains, `before` and `after` are the
    points on either side of this one, its ghost vertices. Nothing then bumps at its ends either.

    >>> Chain([(0, 0), (4, 0), (4, 3), (0, 0)]).loop
    True
    """

    def __init__(
        self,
        points: Iterable[VecLike],
        loop: bool = False,
        *,
        before: VecLike | None = None,
        after: VecLike | None = None,
    ) -> None:
        given = read_points(points, "Chain")
        kept = [given[i] for i in distinct(given)]
        self._loop = checks.flag(loop, "Chain loop")
        while len(kept) > 2 and maths.dist(kept[0], kept[-1]) < SMALLEST:
            kept.pop()
            self._loop = self._loop or len(kept) > 2
        if len(kept) < (least := 3 if self._loop else 2):
            kind = "A looped Chain" if self._loop else "Chain"
            raise InvalidValueError(
                f"{kind} needs at least {least} distinct points, but has {len(kept)}."
            )
        self._points = tuple(kept)
        ghosts = {"before": before, "after": after}
        self._ghosts = {k: checks.pair(v, f"Chain {k}") for k, v in ghosts.items() if v is not None}
        if self._loop and self._ghosts:
            raise InvalidValueError("A looped Chain has no ends; leave out `before` and `after`.")

    @property
    def points(self) -> tuple[Vec2, ...]:
        """The points, without repeats."""
        return vectors(self._points)

    @property
    def loop(self) -> bool:
        """Whether a link joins the last point to the first."""
        return self._loop

    @property
    def before(self) -> Vec2 | None:
        """The ghost vertex before the first point, or None at a free end."""
        return Vec2(*self._ghosts["before"]) if "before" in self._ghosts else None

    @property
    def after(self) -> Vec2 | None:
        """The ghost vertex after the last point, or None at a free end."""
        return Vec2(*self._ghosts["after"]) if "after" in self._ghosts else None

    def outline(self, tolerance: float = 0.005) -> tuple[Vec2, ...]:
        """The points to draw lines through. A loop does not repeat its first."""
        checks.positive(tolerance, "tolerance")
        return self.points

    def moved(self, offset: VecLike = ORIGIN, angle: float = 0.0) -> Chain:
        """A copy that is turned about the origin by `angle`, then shifted by `offset`."""
        placement = read_placement(offset, angle)
        ghosts = {name: place([point], *placement)[0] for name, point in self._ghosts.items()}
        return Chain(place(self._points, *placement), self._loop, **ghosts)

    def _arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self._points,), {"loop": self._loop, **self._ghosts}

    @property
    def _cores(self) -> tuple[Core, ...]:
        return tuple(map(Core, edges(self._points) if self._loop else pairwise(self._points)))

    @cached_property
    def _parts(self) -> tuple[bytes, ...]:
        points = self._points
        # A free end is its own neighbour.
        before, after = self._ghosts.get("before", points[0]), self._ghosts.get("after", points[-1])
        around = (points[-1], *points, *points[:2]) if self._loop else (before, *points, after)
        return tuple([pack(core, (around[i], around[i + 3])) for i, core in enumerate(self._cores)])
