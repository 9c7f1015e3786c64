"""Contact recycling (Erin Catto, 2026): keep a manifold while its shapes barely move together.

The motion bound. When the manifold was computed, B's centre was at `offset` from A's. Since then
the offset has changed by `moved`, and the bodies have turned by `turn_a` and `turn_b`. Write R(t)
for a rotation, and `swing(t, v) = R(-t) v - v` for how a vector changes as seen from a frame that
turns by t. Seen from A, B's centre has moved by

    drift = moved + swing(turn_a, offset + moved)

and B has turned about it by `turn_b - turn_a`. So no point of B's core, all of which is within
`max_extent` of the centre, has moved farther than

    |drift| + |turn_b - turn_a| * max_extent

The manifold is kept while that is within `tolerance`. The same holds with A and B exchanged, and
`signed_extent` says which was chosen. For a pair with no points, the tolerance is the gap that must
close before it could have any, so skipping such a pair loses nothing.

The separations. The normal and the anchors keep their directions, and only the separations follow
the bodies. A turn by t moves the point at r along the normal by `dot(swing(t, normal), r)`. It is
the cores that turn, since a rolling ball's lowest point stays under its centre. So, with
`lift_a = swing(turn_a, normal)` and likewise for B,

    separation = cache.separation + dot(moved, normal)
                 + dot(lift_b, anchor_b + radius_b * normal)
                 - dot(lift_a, anchor_a - radius_a * normal)

Why poses wrap. These tests run in float32 lanes, and 10 km from the origin a float32 moves in steps
of a millimetre. Only changes of pose matter, so each body keeps its centre and its angle modulo
`PERIOD`, where the steps are under a micrometre. A change is then known only modulo `PERIOD` too,
and is taken to be the smallest that fits. That is right while it is under half a period, which is
what `MOST_MOTION` is for.
"""

from ecsphys.collision.convex.types import Manifold
from ecsphys.jit import Lanes, Vec, Wide, WideVec, dot, inner, rotate, round_lanes, select, unrotate
from ecsphys.storage.bodies import STATIC, Body, WrappedPose
from ecsphys.storage.contacts import NO_POINT, Contact, RecycleCache, SolverManifold
from ecsphys.storage.state import State

MOST_TURN = 0.2
"""About 11.5 degrees. Beyond it the fixed normal is too far from the true one."""

PERIOD = 8.0
"""Wrapped poses repeat at this many metres, or radians. A power of two divides exactly."""

MOST_MOTION = PERIOD / 8
"""The limit on a tolerance, and on a body's motion in a step after which its pairs are kept.

A pair within its tolerance, whose two bodies each move this far, is still short of half a period.
"""

_NOT_ZERO = 1e-9  # the least size of a number whose sign carries a flag


@inner
def _wrapped(value: float) -> float:
    return value - PERIOD * int(value * (1.0 / PERIOD))


@inner
def update_wrapped_pose(s: State, row: int, motion: float) -> None:
    """Call whenever a body's centre or angle has changed.

    `motion` is how far its farthest point moved. Above `MOST_MOTION`, all its pairs are computed.
    """
    body, wrapped = s.bodies[row], s.wrapped_poses[row]
    center = body.center - s.origin
    wrapped.center = Vec(_wrapped(center.x), _wrapped(center.y))
    wrapped.angle = _wrapped(body.angle)
    wrapped.motion = select(body.fast, -max(motion, _NOT_ZERO), motion)


@inner
def _nearest(difference: Wide) -> Wide:
    """The smallest change that a difference of wrapped values can stand for."""
    return difference - PERIOD * round_lanes(difference * (1.0 / PERIOD))


@inner
def change_since(
    cache: Lanes[RecycleCache], a: Lanes[WrappedPose], b: Lanes[WrappedPose]
) -> tuple[WideVec, Wide, Wide]:
    """How the offset between the centres has changed, and how far each body has turned."""
    moved = b.center - a.center - cache.wrapped_offset
    turn_a, turn_b = _nearest(a.angle - cache.angle_a), _nearest(b.angle - cache.angle_b)
    return Vec(_nearest(moved.x), _nearest(moved.y)), turn_a, turn_b


@inner
def _swing(angle: Wide, v: WideVec) -> WideVec:
    """R(-angle) v - v, by the Taylor series of the cosine and sine of a small angle."""
    square = angle * angle
    cosine_less_one = square * (square * (1 / 24) - 0.5)
    return unrotate(Vec(cosine_less_one, angle * (1.0 - square * (1 / 6))), v)


@inner
def can_keep(cache: Lanes[RecycleCache], moved: WideVec, turn_a: Wide, turn_b: Wide) -> bool:
    """Whether no point of one shape has moved, in the other's frame, beyond the tolerance."""
    room = cache.tolerance - abs((turn_b - turn_a) * cache.signed_extent)
    drift = moved + _swing(select(cache.signed_extent < 0.0, turn_b, turn_a), cache.offset + moved)
    barely_turned = max(abs(turn_a), abs(turn_b)) <= MOST_TURN
    return barely_turned & (room > 0.0) & (dot(drift, drift) <= room * room)


@inner
def update_separations(
    manifold: Lanes[SolverManifold],
    cache: Lanes[RecycleCache],
    moved: WideVec,
    turn_a: Wide,
    turn_b: Wide,
) -> None:
    """Make a recycled manifold's separations follow its bodies."""
    lift_a, lift_b = _swing(turn_a, manifold.normal), _swing(turn_b, manifold.normal)
    shared = dot(moved + lift_a * cache.radii[0] + lift_b * cache.radii[1], manifold.normal)
    for k in range(2):
        own = dot(lift_b, manifold.anchor_b[k]) - dot(lift_a, manifold.anchor_a[k])
        manifold.separation[k] = cache.separation[k] + (shared + own)


@inner
def _tolerance(s: State, manifold: Manifold, margin: float, grazing: bool) -> float:
    """How far the shapes may move before this manifold must be computed again."""
    tolerance = s.settings.recycle_distance
    if manifold.count == 0 and tolerance > 0.0:
        tolerance = manifold.gap - margin
    elif manifold.points[0].separation > s.settings.slop:
        # The shapes have yet to touch, and may do so at other features than these.
        tolerance = min(tolerance, margin)
    if grazing:
        # The solver ignores it, so the least motion into a real contact must be seen.
        tolerance = min(tolerance, s.settings.slop)
    return min(tolerance, MOST_MOTION)


@inner
def _cache_poses(s: State, contact: Contact, a: Body, b: Body) -> None:
    """Note where the bodies are, and choose the frame in which to measure their motion."""
    extent_a = s.fixtures[contact.fixtures[0]].max_extent
    extent_b = s.fixtures[contact.fixtures[1]].max_extent
    # Either frame bounds the motion. A static body's, or else the larger one's, bounds it best.
    in_b = (b.options.kind == STATIC) | ((a.options.kind != STATIC) & (extent_b > extent_a))
    contact.frame = int(in_b)
    cache = contact.cache
    wrapped_a, wrapped_b = s.wrapped_poses[contact.bodies[0]], s.wrapped_poses[contact.bodies[1]]
    cache.offset = b.center - a.center
    cache.wrapped_offset = wrapped_b.center - wrapped_a.center
    cache.angle_a, cache.angle_b = wrapped_a.angle, wrapped_b.angle
    cache.signed_extent = select(in_b, -max(extent_a, _NOT_ZERO), extent_b)


@inner
def store_manifold(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Store a computed manifold, given in A's frame.

    A point whose feature id was there before keeps its impulse, for warm starting.
    """
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    stored, cache, impulses = contact.manifold, contact.cache, contact.impulses
    offset = b.center - a.center
    _cache_poses(s, contact, a, b)
    contact.grazing = manifold.count > 0 and manifold.grazing
    cache.tolerance = _tolerance(s, manifold, margin, contact.grazing)
    contact.manifold_rejected = False

    first_id, first_impulse = contact.ids[0], impulses.normal[0]
    second_id, second_impulse = contact.ids[1], impulses.normal[1]
    for index in range(2):
        if index < manifold.count:
            point = manifold.points[index]
            anchor = rotate(a.rotation, point.point - a.local_center)
            stored.anchor_a[index], stored.anchor_b[index] = anchor, anchor - offset
            stored.separation[index] = point.separation
            contact.ids[index] = point.id
            kept = select(point.id == second_id, second_impulse, 0.0)
            impulses.normal[index] = select(point.id == first_id, first_impulse, kept)
        else:
            stored.separation[index] = NO_POINT
            impulses.normal[index] = 0.0
        cache.separation[index] = stored.separation[index]
    if manifold.count > 0:
        stored.normal = rotate(a.rotation, manifold.normal)
    if impulses.normal[0] + impulses.normal[1] == 0.0:
        impulses.tangent = impulses.rolling = 0.0
    contact.count = manifold.count
