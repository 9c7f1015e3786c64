"""What a manifold means: whether the shapes touch, and whether the solver should part them."""

from ecsphys.collision.convex import support
from ecsphys.jit import Vec, dot, inner, left, length, rotate, unrotate
from ecsphys.storage.active import bucket_of
from ecsphys.storage.bodies import AT_REST, NONE, Body, Fixture
from ecsphys.storage.contacts import Active, Contact
from ecsphys.storage.state import State, geometry_of

# The cosine of the steepest normal, 60 degrees off its direction, that a one-way fixture holds.
ONE_WAY_COSINE = 0.5
# A path this nearly along a surface is sliding on it, and is not tested for a near miss.
SLIDING_SINE = 0.01
SLOWEST_MISS = 0.01


@inner
def horizon(s: State) -> float:
    """How far ahead a step's solve sees: its last pass already guards the sub-step after it."""
    return s.tuning.dt + s.tuning.dt / s.tuning.substeps


@inner
def approach_speed(contact: Contact, a: Body, b: Body, index: int) -> float:
    patch = contact.patch
    at_a = a.velocity + a.spin * left(patch.anchor_a[index])
    at_b = b.velocity + b.spin * left(patch.anchor_b[index])
    return dot(at_a - at_b, patch.normal)


@inner
def faces_the_right_way(s: State, first: int, second: int, normal: Vec) -> bool:
    """Whether one-way fixtures hold against a normal that points from the first to the second."""
    a, b = s.fixtures[first], s.fixtures[second]
    up_a = rotate(s.bodies[a.body].rotation, a.one_way)
    up_b = rotate(s.bodies[b.body].rotation, b.one_way)
    holds_a = dot(up_a, normal) >= ONE_WAY_COSINE * dot(up_a, up_a)
    return holds_a and -dot(up_b, normal) >= ONE_WAY_COSINE * dot(up_b, up_b)


@inner
def _passes_one_way(s: State, contact: Contact, a: Body, b: Body, gap: float) -> bool:
    """A body that is partway through carries on, whichever way the normal has come to point."""
    if not faces_the_right_way(s, contact.fixtures[0], contact.fixtures[1], contact.patch.normal):
        return True
    if contact.links:
        return False
    # It has landed if it was clear a step ago.
    speed = max(approach_speed(contact, a, b, 0), approach_speed(contact, a, b, contact.count - 1))
    fall = 0.0 if contact.passing else max(speed, 0.0) * s.tuning.dt
    return gap + fall < -2.0 * s.tuning.slop


@inner
def _extent_along(s: State, fixture: Fixture, body: Body, axis: Vec) -> float:
    """How far a fixture may reach along an axis in the next step, from its body's origin."""
    geometry = geometry_of(s, fixture)
    direction = unrotate(body.rotation, axis)
    turning = abs(body.spin) * s.tuning.dt * fixture.reach
    return dot(support(geometry, direction), direction) + geometry.radius + turning


@inner
def _passes_by(s: State, contact: Contact, a: Body, b: Body, gap: float) -> bool:
    """Whether the shapes will miss, though they are closing along the normal.

    A speculative point treats a corner as a whole wall. That is what snags a box on the seam
    between two floor tiles, and deflects a ball that would have passed clear. The shapes miss if
    the line of their relative motion separates them.
    """
    velocity = b.velocity - a.velocity
    closing = -dot(velocity, contact.patch.normal)
    if closing * horizon(s) < gap or closing < SLOWEST_MISS:
        return False
    speed = length(velocity)
    if closing < SLIDING_SINE * speed:
        return False
    axis = left(velocity) / speed
    first, second = s.fixtures[contact.fixtures[0]], s.fixtures[contact.fixtures[1]]
    allowance = min(s.tuning.slop, 0.1 * max(a.thickness, b.thickness))
    for _ in range(2):
        reach = _extent_along(s, first, a, axis) + _extent_along(s, second, b, -axis)
        if dot(b.position - a.position, axis) - reach > -allowance:
            return True
        axis = -axis
    return False


@inner
def judge(s: State, entry: Active, contact: Contact, a: Body, b: Body) -> None:
    """Set a contact's flags from its manifold, and note in its entry if the graph must follow."""
    gap = min(contact.patch.separation[0], contact.patch.separation[1])
    near = contact.count > 0 and not (contact.rejected or contact.vetoed)
    if contact.one_way:
        passing = near and _passes_one_way(s, contact, a, b, gap)
        contact.passing = passing and gap < 0.0
        near = near and not passing
    close = near and gap <= s.tuning.slop
    pushed = contact.load.total > 0.0 or contact.crossed
    contact.touches = close or (pushed and not (contact.rejected or contact.vetoed))
    contact.links = near and not (contact.sensor or contact.unresolved)
    contact.solid = contact.links and not contact.grazing
    if contact.solid and not pushed and gap > -s.tuning.slop:
        contact.solid = not _passes_by(s, contact, a, b, gap)
    entry.bucket = bucket_of(s, contact)
    entry.steady = contact.solid & close & (not contact.one_way)
    entry.idle = (contact.count == 0) & (not contact.touches)
    entry.changed = (
        (contact.touches != contact.touching)
        | (contact.links != (contact.colour != NONE))
        | contact.apart
        | (a.slot == AT_REST and b.slot == AT_REST)
    )
