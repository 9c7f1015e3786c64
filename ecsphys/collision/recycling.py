"""Contact recycling (Erin Catto, 2026): keep a manifold while its shapes barely move together.

The normal and the anchors keep their directions, and only the separations follow the bodies. A
pair with no points is skipped for as long as its motion could not have closed the gap.
"""

from ecsphys.collision.convex.records import Manifold
from ecsphys.jit import Vec, dot, inner, rotate, select, unrotate
from ecsphys.storage.bodies import STATIC, Body
from ecsphys.storage.contacts import NO_POINT, Contact
from ecsphys.storage.state import State

MOST_TURN = 0.2
"""About 11.5 degrees. Beyond it the fixed normal is too far from the true one."""


@inner
def _small_rotation(angle: float) -> Vec:
    square = angle * angle
    return Vec(
        1.0 - square * (0.5 - square * (1 / 24)),
        angle * (1.0 - square * (1 / 6 - square * (1 / 120))),
    )


@inner
def recycle(contact: Contact, a: Body, b: Body) -> bool:
    """Bring the separations up to date, or return False if the manifold has grown too old."""
    turn_a, turn_b = a.angle - contact.angles[0], b.angle - contact.angles[1]
    room = contact.tolerance - abs(turn_b - turn_a) * contact.reach
    if room <= 0.0 or max(abs(turn_a), abs(turn_b)) > MOST_TURN:
        return False
    offset = b.center - a.center
    rotation_a, rotation_b = _small_rotation(turn_a), _small_rotation(turn_b)
    drift = unrotate(select(contact.frame == 0, rotation_a, rotation_b), offset) - contact.offset
    if dot(drift, drift) > room * room:
        return False
    patch = contact.patch
    normal = patch.normal
    # How each unit of anchor has moved along the normal. It is the cores that turn: a rolling
    # ball's lowest point stays under its centre.
    lift_a, lift_b = unrotate(rotation_a, normal) - normal, unrotate(rotation_b, normal) - normal
    shared = dot(offset - contact.offset, normal)
    shared += dot(lift_a * contact.radii[0] + lift_b * contact.radii[1], normal)
    for index in range(2):
        own = dot(lift_b, patch.anchor_b[index]) - dot(lift_a, patch.anchor_a[index])
        patch.separation[index] = contact.base_separation[index] + shared + own
    return True


@inner
def adopt(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Store a fresh manifold, given in A's frame. Points that remain keep their impulses."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    reach_a, reach_b = s.fixtures[contact.fixtures[0]].reach, s.fixtures[contact.fixtures[1]].reach
    # Either frame bounds the motion. A static body's, or else the larger one's, bounds it best.
    in_b = b.options.kind == STATIC or (a.options.kind != STATIC and reach_b > reach_a)
    contact.frame = int(in_b)
    contact.reach = select(in_b, reach_a, reach_b)
    contact.offset = b.center - a.center
    contact.angles[0], contact.angles[1] = a.angle, b.angle
    contact.tolerance = s.tuning.recycle_distance
    if manifold.count == 0 and contact.tolerance > 0.0:
        contact.tolerance = manifold.gap - margin
    contact.grazing = manifold.count > 0 and manifold.grazing
    if contact.grazing:
        contact.tolerance = min(contact.tolerance, s.tuning.slop)
    contact.vetoed = False

    patch, load = contact.patch, contact.load
    first_id, first_impulse = contact.ids[0], load.normal[0]
    second_id, second_impulse = contact.ids[1], load.normal[1]
    for index in range(2):
        if index < manifold.count:
            point = manifold.points[index]
            anchor = rotate(a.rotation, point.point - a.local_center)
            patch.anchor_a[index], patch.anchor_b[index] = anchor, anchor - contact.offset
            patch.separation[index] = point.separation
            contact.ids[index] = point.id
            kept = select(point.id == second_id, second_impulse, 0.0)
            load.normal[index] = select(point.id == first_id, first_impulse, kept)
        else:
            patch.separation[index] = NO_POINT
            load.normal[index] = 0.0
        contact.base_separation[index] = patch.separation[index]
    if manifold.count > 0:
        patch.normal = rotate(a.rotation, manifold.normal)
    if load.normal[0] + load.normal[1] == 0.0:
        load.tangent = load.rolling = 0.0
    contact.count = manifold.count
