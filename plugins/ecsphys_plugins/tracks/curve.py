"""A bead on a wire, or a car on its rails."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

import ecsphys as ep
from ecsphys.compiled import Array, Constraint, JointEnd, JointRow
from ecsphys_plugins._regions import vector
from ecsphys_plugins.tracks.arcs import DISTANCE, arcs_through, nearest, point_at


class PointOnCurve(Constraint, locked=1, driven=True):
    """Keeps a point of `rider` on a smooth curve that is fixed to `track`.

    Its `position` is the distance along the curve, which on a closed one starts again at each lap.
    """

    arcs: Array[Array[float]]
    closed: bool

    def __init__(
        self,
        track: ep.Entity,
        rider: ep.Entity,
        points: Iterable[Iterable[float]],
        anchor: Iterable[float] | None = None,
        *,
        closed: bool = False,
        **options: Any,
    ) -> None:
        """All points are in the world. An open curve's `limits` are its ends, unless given."""
        # The base checks the two bodies, before anything here reads them.
        super().__init__(track, rider, None, anchor, arcs=[], closed=closed, **options)
        local = [track[ep.Transform].to_local(vector(each, "a point")) for each in points]
        self.arcs = arcs_through(local, self.closed)  # type: ignore[assignment]
        if not closed and "limits" not in options:
            self.limits = 0.0, self.length

    def rows(self, a: JointEnd, b: JointEnd) -> tuple[JointRow, JointRow]:
        found = nearest(self.arcs, self.closed, a.to_local(b.anchor))
        across, along, arm = a.rotate(found.normal), a.rotate(found.gradient), b.anchor - a.center
        return (
            JointRow(found.offset, -across, -arm.cross(across), across, b.arm.cross(across)),
            JointRow(found.distance, -along, -arm.cross(along), along, b.arm.cross(along)),
        )

    @property
    def length(self) -> float:
        """Of the whole curve."""
        return float(self.arcs[-1][DISTANCE])

    def point_at(self, distance: float) -> ep.Vec2:
        """The point of the world at a distance along the curve."""
        distance = ep.checks.number(distance, "distance")
        distance = distance % self.length if self.closed else min(max(distance, 0.0), self.length)
        arc = self.arcs[bisect_right(self.arcs, distance, key=lambda arc: arc[DISTANCE]) - 1]
        return self.a[ep.Transform].to_world(point_at(arc, distance))
