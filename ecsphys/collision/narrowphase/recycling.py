"""Contact recycling (Erin Catto, 2026): keep a manifold while its shapes barely move together.

The normal and the anchors keep their directions, and only the separations follow the bodies. A
pair with no points is skipped for as long as its motion could not have closed the gap.
"""

from ecsphys.collision.convex.types import Manifold
from ecsphys.jit import Lanes, Vec, Wide, WideVec, dot, inner, rotate, select, unrotate
from ecsphys.storage.bodies import STATIC, Body, Trace
from ecsphys.storage.contacts import NO_POINT, Contact, Memory, Patch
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
def retrace(s: State, row: int, motion: float) -> None:
    """Call whenever a body's centre or angle has changed."""
    body, trace = s.bodies[row], s.traces[row]
    center = body.center - s.origin
    trace.center, trace.angle = Vec(_wrapped(center.x), _wrapped(center.y)), _wrapped(body.angle)
    trace.motion = select(body.fast, -max(motion, 1e-9), motion)


@inner
def _nearest(difference: Wide) -> Wide:
    """The smallest change that a difference of traces can stand for."""
    return difference - PERIOD * ((difference * (1.0 / PERIOD) + _ROUNDER) - _ROUNDER)


@inner
def change_since(
    memory: Lanes[Memory], a: Lanes[Trace], b: Lanes[Trace]
) -> tuple[WideVec, Wide, Wide]:
    """How the offset between the centres has changed, and how far each body has turned."""
    moved = b.center - a.center - memory.trace
    turn_a, turn_b = _nearest(a.angle - memory.angle_a), _nearest(b.angle - memory.angle_b)
    return Vec(_nearest(moved.x), _nearest(moved.y)), turn_a, turn_b


@inner
def _swing(angle: Wide, v: WideVec) -> WideVec:
    """How a vector changes in a frame that turns by a small angle."""
    square = angle * angle
    cosine_less_one = square * (square * (1 / 24) - 0.5)
    return unrotate(Vec(cosine_less_one, angle * (1.0 - square * (1 / 6))), v)


@inner
def is_fresh(memory: Lanes[Memory], moved: WideVec, turn_a: Wide, turn_b: Wide) -> bool:
    """Whether no point of one shape has moved, in the other's frame, beyond the tolerance."""
    room = memory.tolerance - abs((turn_b - turn_a) * memory.reach)
    drift = moved + _swing(select(memory.reach < 0.0, turn_b, turn_a), memory.offset + moved)
    steady = max(abs(turn_a), abs(turn_b)) <= MOST_TURN
    return steady & (room > 0.0) & (dot(drift, drift) <= room * room)


@inner
def update_separations(
    patch: Lanes[Patch], memory: Lanes[Memory], moved: WideVec, turn_a: Wide, turn_b: Wide
) -> None:
    lift_a, lift_b = _swing(turn_a, patch.normal), _swing(turn_b, patch.normal)
    # It is the cores that turn: a rolling ball's lowest point stays under its centre.
    shared = dot(moved + lift_a * memory.radii[0] + lift_b * memory.radii[1], patch.normal)
    for k in range(2):
        own = dot(lift_b, patch.anchor_b[k]) - dot(lift_a, patch.anchor_a[k])
        patch.separation[k] = memory.separation[k] + (shared + own)


@inner
def adopt(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Store a fresh manifold, given in A's frame. Points that remain keep their impulses."""
    a: Body = s.bodies[contact.bodies[0]]
    b: Body = s.bodies[contact.bodies[1]]
    reach_a, reach_b = s.fixtures[contact.fixtures[0]].reach, s.fixtures[contact.fixtures[1]].reach
    # Either frame bounds the motion. A static body's, or else the larger one's, bounds it best.
    in_b = (b.options.kind == STATIC) | ((a.options.kind != STATIC) & (reach_b > reach_a))
    contact.frame = int(in_b)
    memory, offset = contact.memory, b.center - a.center
    trace_a, trace_b = s.traces[contact.bodies[0]], s.traces[contact.bodies[1]]
    memory.trace, memory.offset = trace_b.center - trace_a.center, offset
    memory.angle_a, memory.angle_b = trace_a.angle, trace_b.angle
    memory.reach = select(in_b, -max(reach_a, 1e-9), reach_b)
    tolerance = s.tuning.recycle_distance
    if manifold.count == 0 and tolerance > 0.0:
        tolerance = manifold.gap - margin
    elif manifold.points[0].separation > s.tuning.slop:
        tolerance = min(tolerance, margin)
    contact.grazing = manifold.count > 0 and manifold.grazing
    if contact.grazing:
        tolerance = min(tolerance, s.tuning.slop)
    memory.tolerance = min(tolerance, 0.125 * PERIOD)
    contact.vetoed = False

    patch, load = contact.patch, contact.load
    first_id, first_impulse = contact.ids[0], load.normal[0]
    second_id, second_impulse = contact.ids[1], load.normal[1]
    for index in range(2):
        if index < manifold.count:
            point = manifold.points[index]
            anchor = rotate(a.rotation, point.point - a.local_center)
            patch.anchor_a[index], patch.anchor_b[index] = anchor, anchor - offset
            patch.separation[index] = point.separation
            contact.ids[index] = point.id
            kept = select(point.id == second_id, second_impulse, 0.0)
            load.normal[index] = select(point.id == first_id, first_impulse, kept)
        else:
            patch.separation[index] = NO_POINT
            load.normal[index] = 0.0
        memory.separation[index] = patch.separation[index]
    if manifold.count > 0:
        patch.normal = rotate(a.rotation, manifold.normal)
    if load.normal[0] + load.normal[1] == 0.0:
        load.tangent = load.rolling = 0.0
    contact.count = manifold.count
