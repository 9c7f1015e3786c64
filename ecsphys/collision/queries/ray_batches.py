"""Many rays at once.

One ray's walk is mostly waiting: for a branch that could not be predicted, or for the node that it
has just chosen. So a bundle of rays take turns, one branch-free step each, and the processor
overlaps them. The fixtures that they reach are examined between rounds.
"""

from typing import Annotated

from ecsphys.collision.broadphase.search import update_trees
from ecsphys.collision.queries.probes import (
    RAY,
    Probe,
    Query,
    Traversal,
    admits,
    enter,
    examine,
    prepare,
    take_nearest,
)
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import Array, Row, Table, Vec, i32, inner, kernel, local
from ecsphys.storage.bodies import DYNAMIC, NONE
from ecsphys.storage.state import State, tree_of
from ecsphys.storage.trees import Tree

BUNDLE = 64
"""Enough rays to keep the processor busy, and few enough to stay in its cache. Empirical."""


class RayHit(Row):
    hit: bool
    fixture: i32
    entity: int
    point: Vec
    normal: Vec
    fraction: float


class _Ray(Row):
    probe: Probe
    depth: int  # of its stack; 0 when it has finished
    reached: int  # the child that it took last
    traversal: Traversal


class Bundle(Row):
    """Scratch, too large for the stack of every thread."""

    refused: Table[bool]  # by fixture; rows past its end are not refused
    query: Query
    first: int  # the place of its first ray in the batch
    size: int
    walking: Annotated[Array[i32], BUNDLE]  # the rays that have not finished
    arrived: Annotated[Array[i32], BUNDLE]  # those that reached a fixture in this round
    rays: Annotated[Array[_Ray], BUNDLE]


@inner
def _step(ray: _Ray, tree: Tree) -> bool:
    """Take the nearest child. Returns whether it is a fixture."""
    forks = ray.traversal.forks
    child, within, more = take_nearest(forks[ray.depth - 1], tree, ray.probe.limit)
    depth, descends = ray.depth - 1 + int(more), within & (child < 0)
    # A ray that is not going down tests the root again, and ignores the answer.
    entered = enter(forks[depth], tree, ~child * int(descends), RAY, ray.probe)
    ray.depth, ray.reached = depth + int(descends & entered), child
    return within & (child >= 0)


@inner
def _test_fixture(s: State, bundle: Bundle, ray: _Ray, hit: RayHit) -> None:
    row = ray.reached
    fixture = s.fixtures[row]
    if not admits(bundle.query, fixture) or (row < bundle.refused.count and bundle.refused[row]):
        return
    impact = examine(s, bundle.query, local(Geometry), ray.probe, row)
    if not impact.hit or impact.fraction > hit.fraction:
        return
    tied = hit.hit and impact.fraction == hit.fraction
    if tied and fixture.serial > s.fixtures[hit.fixture].serial:
        return
    hit.hit, hit.fixture, hit.entity = True, row, s.bodies[fixture.body].entity
    hit.point, hit.normal = impact.point, impact.normal
    hit.fraction = ray.probe.limit = impact.fraction


@inner
def _walk(s: State, tree: Tree, bundle: Bundle, hits: Table[RayHit]) -> None:
    walking = 0
    for index in range(bundle.size):
        ray = bundle.rays[index]
        ray.depth = int(enter(ray.traversal.forks[0], tree, 0, RAY, ray.probe))
        bundle.walking[walking] = index
        walking += ray.depth
    while walking > 0:
        kept = arrived = 0
        for place in range(walking):
            index = bundle.walking[place]
            bundle.walking[kept] = bundle.arrived[arrived] = index
            arrived += int(_step(bundle.rays[index], tree))
            kept += int(bundle.rays[index].depth > 0)
        for place in range(arrived):
            index = bundle.arrived[place]
            _test_fixture(s, bundle, bundle.rays[index], hits[bundle.first + index])
        walking = kept


@kernel
def cast_rays(
    s: State, q: Query, starts: Table[Vec], ends: Table[Vec], bundle: Bundle, hits: Table[RayHit]
) -> None:
    """Cast rays with one query's filters. A miss has no fixture, and stops at its end."""
    update_trees(s)
    bundle.query = q
    for first in range(0, starts.count, BUNDLE):
        bundle.first, bundle.size = first, min(starts.count - first, BUNDLE)
        for index in range(bundle.size):
            bundle.query.start, bundle.query.end = starts[first + index], ends[first + index]
            prepare(bundle.query, local(Geometry), bundle.rays[index].probe)
            miss = hits[first + index]
            miss.hit, miss.fixture, miss.entity = False, NONE, 0
            miss.point, miss.normal, miss.fraction = ends[first + index], Vec(0.0, 0.0), 1.0
        for kind in range(DYNAMIC, NONE, -1):
            if tree_of(s, kind).size > 0:
                _walk(s, tree_of(s, kind), bundle, hits)
