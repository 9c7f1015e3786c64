"""Contact recycling (Erin Catto, 2026): keep a manifold while its shapes barely move together.

The normal and the anchors keep their directions, and only the separations follow the bodies. A
pair with no points is skipped for as long as its motion could not have closed the gap.
"""

from ecsphys.collision.convex.types import Manifold
from ecsphys.jit import Lanes, Vec, Wide, WideVec, dot, inner, rotate, select, unrotate
from ecsphys.storage.bodies import STATIC, Body, WrappedPose
from ecsphys.storage.contacts import NO_POINT, Contact, RecycleCache, SolverManifold
from ecsphys.storage.state import State

MOST_TURN = 0.2
"""About 11.5 degrees. Beyond it the fixed normal is too far from the true one."""

PERIOD = 8.0
"""Traces wrap at this. A pair that moves a quarter of it in a step is never recycled."""

_ROUNDER = 12582912.0  # adding this to a float32 leaves no bits for a fraction


@inner
def _wrapped(value: float) -> float:
    return value - PERIOD * int(value * (1.0 / PERIOD))


@inner
def update_wrapped_pose(s: State, row: int, motion: float) -> None:
    """Call whenever a body's centre or angle has changed."""
    body, wrapped = s.bodies[row], s.wrapped_poses[row]
    center = body.center - s.origin
    wrapped.center, wrapped.angle = (
        Vec(_wrapped(center.x), _wrapped(center.y)),
        _wrapped(body.angle),
    )
    wrapped.motion = select(body.fast, -max(motion, 1e-9), motion)


@inner
def _nearest(difference: Wide) -> Wide:
    """The smallest change that a difference of traces can stand for."""
    return difference - PERIOD * ((difference * (1.0 / PERIOD) + _ROUNDER) - _ROUNDER)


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
    """How a vector changes in a frame that turns by a small angle."""
    square = angle * angle
    cosine_less_one = square * (square * (1 / 24) - 0.5)
    return unrotate(Vec(cosine_less_one, angle * (1.0 - square * (1 / 6))), v)


@inner
def is_fresh(cache: Lanes[RecycleCache], moved: WideVec, turn_a: Wide, turn_b: Wide) -> bool:
    """Whether no point of one shape has moved, in the other's frame, beyond the tolerance."""
    room = cache.tolerance - abs((turn_b - turn_a) * cache.signed_extent)
    drift = moved + _swing(select(cache.signed_extent < 0.0, turn_b, turn_a), cache.offset + moved)
    steady = max(abs(turn_a), abs(turn_b)) <= MOST_TURN
    return steady & (room > 0.0) & (dot(drift, drift) <= room * room)


@inner
def update_separations(
    manifold: Lanes[SolverManifold],
    cache: Lanes[RecycleCache],
    moved: WideVec,
    turn_a: Wide,
    turn_b: Wide,
) -> None:
    lift_a, lift_b = _swing(turn_a, manifold.normal), _swing(turn_b, manifold.normal)
    # It is the cores that turn: a rolling ball's lowest point stays under its centre.
    shared = dot(moved + lift_a * cache.radii[0] + lift_b * cache.radii[1], manifold.normal)
    for k in range(2):
        own = dot(lift_b, manifold.anchor_b[k]) - dot(lift_a, manifold.anchor_a[k])
        manifold.separation[k] = cache.separation[k] + (shared + own)


@inner
def store_manifold(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Store a fresh manifold, given in A's frame. Points that remain keep their impulses."""
    a: Body = s.bodies[contact.bodies[0]]
    b: Body = s.bodies[contact.bodies[1]]
    reach_a, reach_b = (
        s.fixtures[contact.fixtures[0]].max_extent,
        s.fixtures[contact.fixtures[1]].max_extent,
    )
    # Either frame bounds the motion. A static body's, or else the larger one's, bounds it best.
    in_b = (b.options.kind == STATIC) | ((a.options.kind != STATIC) & (reach_b > reach_a))
    contact.frame = int(in_b)
    cache, offset = contact.cache, b.center - a.center
    wrapped_a, wrapped_b = s.wrapped_poses[contact.bodies[0]], s.wrapped_poses[contact.bodies[1]]
    cache.wrapped_offset, cache.offset = wrapped_b.center - wrapped_a.center, offset
    cache.angle_a, cache.angle_b = wrapped_a.angle, wrapped_b.angle
    cache.signed_extent = select(in_b, -max(reach_a, 1e-9), reach_b)
    tolerance = s.settings.recycle_distance
    if manifold.count == 0 and tolerance > 0.0:
        tolerance = manifold.gap - margin
    elif manifold.points[0].separation > s.settings.slop:
        tolerance = min(tolerance, margin)
    contact.grazing = manifold.count > 0 and manifold.grazing
    if contact.grazing:
        tolerance = min(tolerance, s.settings.slop)
    cache.tolerance = min(tolerance, 0.125 * PERIOD)
    contact.manifold_rejected = False

    patch, impulses = contact.manifold, contact.impulses
    first_id, first_impulse = contact.ids[0], impulses.normal[0]
    second_id, second_impulse = contact.ids[1], impulses.normal[1]
    for index in range(2):
        if index < manifold.count:
            point = manifold.points[index]
            anchor = rotate(a.rotation, point.point - a.local_center)
            patch.anchor_a[index], patch.anchor_b[index] = anchor, anchor - offset
            patch.separation[index] = point.separation
            contact.ids[index] = point.id
            kept = select(point.id == second_id, second_impulse, 0.0)
            impulses.normal[index] = select(point.id == first_id, first_impulse, kept)
        else:
            patch.separation[index] = NO_POINT
            impulses.normal[index] = 0.0
        cache.separation[index] = patch.separation[index]
    if manifold.count > 0:
        patch.normal = rotate(a.rotation, manifold.normal)
    if impulses.normal[0] + impulses.normal[1] == 0.0:
        impulses.tangent = impulses.rolling = 0.0
    contact.count = manifold.count
