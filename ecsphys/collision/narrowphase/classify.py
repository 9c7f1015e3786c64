"""What a manifold means: whether the shapes touch, and whether the solver should part them.

With `gap` the least separation of its points, a contact is

    near         if it has points, no filter rejects it, and it is not passing a one-way fixture
    is_touching  if it is near and gap <= slop, or the solver has just pushed on it: for events
    in_graph     if it is near, and neither a sensor nor `detect_only`: for colours and islands
    solvable     if it is in the graph, unless its shapes only graze or will miss each other

Near misses. A speculative point treats a corner as a whole wall. That is what snags a box on the
seam between two floor tiles, and deflects a ball that would have passed clear. But motion along the
relative `velocity` does not change the shapes' projections on `axis = left(velocity) / speed`. So
they miss if that axis, or its opposite, separates them:

    dot(b.position - a.position, axis) - extents > -allowance

where `extents` is how far A extends along the axis, plus how far B extends against it.
"""

from ecsphys.collision.convex import support
from ecsphys.collision.convex.support_mapping import extent
from ecsphys.collision.convex.types import Pose
from ecsphys.collision.narrowphase.curvature import FLAT, curvature_radius
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import ARC, CIRCLE
from ecsphys.jit import Vec, dot, inner, left, length, rotate, select, unrotate
from ecsphys.storage.active import bucket_of
from ecsphys.storage.bodies import AT_REST, NONE, Body, Fixture
from ecsphys.storage.contacts import ActiveContact, Contact
from ecsphys.storage.state import State, geometry_of

# The cosine of the steepest normal, 60 degrees off its direction, that a one-way fixture holds.
ONE_WAY_COSINE = 0.5
# A path this nearly along a surface is sliding on it, and is not tested for a near miss.
SLIDING_SINE = 0.01
# Nor is a pair that closes more slowly than this, in metres a second. Both are empirical.
SLOWEST_MISS = 0.01
# A near miss may overlap by the slop, but by no more than this share of a small body. Empirical.
_ALLOWANCE_SHARE = 0.1
# A body may rest about a slop deep, so one that was this many deep did not come from above.
_PARTWAY_SLOPS = 2.0


@inner
def horizon(s: State) -> float:
    """How far ahead a step's solve sees: its last pass already guards the sub-step after it."""
    return s.settings.dt + s.settings.dt / s.settings.substeps


@inner
def approach_speed(contact: Contact, a: Body, b: Body, index: int) -> float:
    """How fast the bodies close along the normal, at one of the manifold's points."""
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
def comes_from_the_side(
    s: State, platform: Fixture, visitor: Fixture, pose: Pose, point: Vec, outward: Vec
) -> bool:
    """Whether a visitor, at a pose, came to a one-way platform's corner from beside it.

    A round shape meets a corner with a normal that leans up, wherever it came from. So go by its
    bounding box, which hangs `below` the corner and reaches `beyond` it. Run backwards, the box of
    one that came from above rises clear before it has backed out.
    """
    shape, base, body = geometry_of(s, platform), s.bodies[platform.body], s.bodies[visitor.body]
    if dot(platform.one_way, platform.one_way) == 0.0 or shape.kind == CIRCLE or shape.kind == ARC:
        return False
    if curvature_radius(shape, unrotate(base.rotation, outward)) == FLAT:
        return False
    down = -rotate(base.rotation, platform.one_way)
    inward = select(dot(left(down), outward) < 0.0, left(down), -left(down))
    own, from_corner = geometry_of(s, visitor), pose.position - point
    below = dot(from_corner, down) + extent(own, unrotate(pose.rotation, down)) + own.radius
    beyond = dot(from_corner, inward) + extent(own, unrotate(pose.rotation, inward)) + own.radius
    velocity = body.velocity - base.velocity - base.spin * left(point - base.center)
    fall, advance = dot(velocity, down), dot(velocity, inward)
    from_above = fall > SLOWEST_MISS and below * advance <= beyond * fall
    return below > _PARTWAY_SLOPS * s.settings.slop and not from_above


@inner
def _passes_one_way(s: State, contact: Contact, a: Body, b: Body, gap: float) -> bool:
    """A body that is partway through carries on, whichever way the normal has come to point."""
    first, second = contact.fixtures[0], contact.fixtures[1]
    if not faces_the_right_way(s, first, second, contact.manifold.normal):
        return True
    if contact.in_graph:
        return False
    normal, fixture_a, fixture_b = contact.manifold.normal, s.fixtures[first], s.fixtures[second]
    on_a = a.center + contact.manifold.anchor_a[0] - normal * (0.5 * gap)
    on_b = b.center + contact.manifold.anchor_b[0] + normal * (0.5 * gap)
    if comes_from_the_side(s, fixture_a, fixture_b, pose_of(b), on_a, normal):
        return True
    if comes_from_the_side(s, fixture_b, fixture_a, pose_of(a), on_b, -normal):
        return True
    # It has landed if it was clear a step ago.
    speed = max(approach_speed(contact, a, b, 0), approach_speed(contact, a, b, contact.count - 1))
    fall = 0.0 if contact.passing_one_way else max(speed, 0.0) * s.settings.dt
    return gap + fall < -_PARTWAY_SLOPS * s.settings.slop


@inner
def _extent_along(s: State, fixture: Fixture, body: Body, axis: Vec) -> float:
    """How far a fixture may extend along an axis in the next step, from its body's origin."""
    geometry = geometry_of(s, fixture)
    direction = unrotate(body.rotation, axis)
    turning = abs(body.spin) * s.settings.dt * fixture.max_extent
    return dot(support(geometry, direction), direction) + geometry.radius + turning


@inner
def _passes_by(s: State, contact: Contact, a: Body, b: Body, gap: float) -> bool:
    """Whether the shapes will miss, though they are closing along the normal."""
    velocity = b.velocity - a.velocity
    closing = -dot(velocity, contact.manifold.normal)
    if closing * horizon(s) < gap or closing < SLOWEST_MISS:
        return False
    speed = length(velocity)
    if closing < SLIDING_SINE * speed:
        return False
    axis = left(velocity) / speed
    first, second = s.fixtures[contact.fixtures[0]], s.fixtures[contact.fixtures[1]]
    allowance = min(s.settings.slop, _ALLOWANCE_SHARE * max(a.min_extent, b.min_extent))
    for _ in range(2):
        extents = _extent_along(s, first, a, axis) + _extent_along(s, second, b, -axis)
        if dot(b.position - a.position, axis) - extents > -allowance:
            return True
        axis = -axis
    return False


@inner
def classify_contact(s: State, entry: ActiveContact, contact: Contact, a: Body, b: Body) -> None:
    """Set a contact's flags from its manifold, and note in its entry if the graph must follow."""
    gap = min(contact.manifold.separation[0], contact.manifold.separation[1])
    rejected = contact.pair_rejected or contact.manifold_rejected
    near = contact.count > 0 and not rejected
    if contact.one_way:
        passing = near and _passes_one_way(s, contact, a, b, gap)
        contact.passing_one_way = passing and gap < 0.0
        near = near and not passing
    close = near and gap <= s.settings.slop
    pushed = contact.impulses.step_normal > 0.0 or contact.swept_sensor
    contact.is_touching = close or (pushed and not rejected)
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
