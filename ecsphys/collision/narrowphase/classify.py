"""What a manifold means: whether the shapes touch, and whether the solver should part them."""

from ecsphys.collision.convex import support
from ecsphys.jit import Vec, dot, inner, left, length, rotate, unrotate
from ecsphys.storage.active import bucket_of
from ecsphys.storage.bodies import AT_REST, NONE, Body, Fixture
from ecsphys.storage.contacts import ActiveContact, Contact
from ecsphys.storage.state import State, geometry_of

# The cosine of the steepest normal, 60 degrees off its direction, that a one-way fixture holds.
ONE_WAY_COSINE = 0.5
# A path this nearly along a surface is sliding on it, and is not tested for a near miss.
SLIDING_SINE = 0.01
SLOWEST_MISS = 0.01


@inner
def horizon(s: State) -> float:
    """How far ahead a step's solve sees: its last pass already guards the sub-step after it."""
    return s.settings.dt + s.settings.dt / s.settings.substeps


@inner
def approach_speed(contact: Contact, a: Body, b: Body, index: int) -> float:
    manifold = contact.manifold
    at_a = a.velocity + a.spin * left(manifold.anchor_a[index])
    at_b = b.velocity + b.spin * left(manifold.anchor_b[index])
    return dot(at_a - at_b, manifold.normal)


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
    if not faces_the_right_way(
        s, contact.fixtures[0], contact.fixtures[1], contact.manifold.normal
    ):
        return True
    if contact.in_graph:
        return False
    # It has landed if it was clear a step ago.
    speed = max(approach_speed(contact, a, b, 0), approach_speed(contact, a, b, contact.count - 1))
    fall = 0.0 if contact.passing_one_way else max(speed, 0.0) * s.settings.dt
    return gap + fall < -2.0 * s.settings.slop


@inner
def _extent_along(s: State, fixture: Fixture, body: Body, axis: Vec) -> float:
    """How far a fixture may reach along an axis in the next step, from its body's origin."""
    geometry = geometry_of(s, fixture)
    direction = unrotate(body.rotation, axis)
    turning = abs(body.spin) * s.settings.dt * fixture.max_extent
    return dot(support(geometry, direction), direction) + geometry.radius + turning


@inner
def _passes_by(s: State, contact: Contact, a: Body, b: Body, gap: float) -> bool:
    """Whether the shapes will miss, though they are closing along the normal.

    A speculative point treats a corner as a whole wall. That is what snags a box on the seam
    between two floor tiles, and deflects a ball that would have passed clear. The shapes miss if
    the line of their relative motion separates them.
    """
    velocity = b.velocity - a.velocity
    closing = -dot(velocity, contact.manifold.normal)
    if closing * horizon(s) < gap or closing < SLOWEST_MISS:
        return False
    speed = length(velocity)
    if closing < SLIDING_SINE * speed:
        return False
    axis = left(velocity) / speed
    first, second = s.fixtures[contact.fixtures[0]], s.fixtures[contact.fixtures[1]]
    allowance = min(s.settings.slop, 0.1 * max(a.min_extent, b.min_extent))
    for _ in range(2):
        reach = _extent_along(s, first, a, axis) + _extent_along(s, second, b, -axis)
        if dot(b.position - a.position, axis) - reach > -allowance:
            return True
        axis = -axis
    return False


@inner
def classify_contact(s: State, entry: ActiveContact, contact: Contact, a: Body, b: Body) -> None:
    """Set a contact's flags from its manifold, and note in its entry if the graph must follow."""
    gap = min(contact.manifold.separation[0], contact.manifold.separation[1])
    near = contact.count > 0 and not (contact.pair_rejected or contact.manifold_rejected)
    if contact.one_way:
        passing = near and _passes_one_way(s, contact, a, b, gap)
        contact.passing_one_way = passing and gap < 0.0
        near = near and not passing
    close = near and gap <= s.settings.slop
    pushed = contact.impulses.total > 0.0 or contact.swept_sensor
    contact.is_touching = close or (
        pushed and not (contact.pair_rejected or contact.manifold_rejected)
    )
    contact.in_graph = near and not (contact.sensor or contact.detect_only)
    contact.solvable = contact.in_graph and not contact.grazing
    if contact.solvable and not pushed and gap > -s.settings.slop:
        contact.solvable = not _passes_by(s, contact, a, b, gap)
    entry.bucket = bucket_of(s, contact)
    entry.stable = contact.solvable & close & (not contact.one_way)
    entry.idle = (contact.count == 0) & (not contact.is_touching)
    entry.changed = (
        (contact.is_touching != contact.was_touching)
        | (contact.in_graph != (contact.colour != NONE))
        | contact.boxes_disjoint
        | (a.solver_index == AT_REST and b.solver_index == AT_REST)
    )
