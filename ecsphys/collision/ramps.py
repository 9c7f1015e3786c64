"""Carrying a fast body on round a ramp, for the rest of a step.

A body that is stopped at an impact loses the rest of the step. On a ramp that is too tight for its
speed it would be stopped in every step, and move in slow motion. So an impact with the surface that
it is riding is settled on the spot, by one impulse with friction:

    normal impulse  = (1 + restitution) approach / k(normal)
    tangent impulse = -slip / k(tangent), within friction * the normal impulse
    k(direction)    = inverse_mass + inverse_inertia cross(arm, direction)^2

The body is lifted out of the overlap, and swept again with its new velocity over what is left of
the step. That repeats until the step is used up, or the body really strikes something.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import inflated, stretched
from ecsphys.collision.broadphase.pairs import ensure_contact, find_contact, key_of, may_collide
from ecsphys.collision.convex.support_mapping import extent
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.poses import sweep_of
from ecsphys.collision.sweeps import (
    is_stopped_by,
    move_along,
    path_against,
    stop_at_impact,
    sweep_pair,
)
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import Vec, clamp, cross, dot, inner, left, lerp, local, right, select, unrotate
from ecsphys.storage.active import is_wanted, revisit_contact
from ecsphys.storage.bodies import DYNAMIC, KINEMATIC, NONE, Body, Fixture
from ecsphys.storage.contacts import PRE_SOLVE, ToiPair
from ecsphys.storage.state import CCD_ALL, State, geometry_of, tree_of

MOST_LEGS = 32
"""The most impacts and sensors that one body is taken past in a step. It then loses the rest."""


@inner
def mark_swept_sensor(s: State, toi: ToiPair) -> None:
    """Have a sensor that was crossed count as touched."""
    row = ensure_contact(s, toi.a, toi.b)
    s.contacts[row].swept_sensor = not s.contacts[row].was_touching
    revisit_contact(s, row)


@inner
def _push(body: Body, arm: Vec, direction: Vec, wanted: float, low: float, high: float) -> float:
    """Apply the impulse, within limits, that changes a point's speed along a direction."""
    lever = cross(arm, direction)
    impulse = clamp(wanted / (body.inverse_mass + body.inverse_inertia * lever * lever), low, high)
    body.velocity += direction * (impulse * body.inverse_mass)
    body.spin += lever * impulse * body.inverse_inertia
    return impulse


@inner
def _reach(s: State, fixture: Fixture, point: Vec, direction: Vec) -> float:
    """How far a fixture extends past a point, along a direction."""
    body, shape = s.bodies[fixture.body], geometry_of(s, fixture)
    own = extent(shape, unrotate(body.rotation, direction)) + shape.radius
    return dot(body.position - point, direction) + own


@inner
def _deflect(s: State, body: Body, toi: ToiPair) -> None:
    """Settle an impact with a static fixture, and leave it on the contact for listeners."""
    row = ensure_contact(s, toi.a, toi.b)
    contact, first, second = s.contacts[row], s.fixtures[toi.a], s.fixtures[toi.b]
    a, b = s.bodies[first.body], s.bodies[second.body]
    outward, arm = select(second.tree == DYNAMIC, toi.normal, -toi.normal), toi.point - body.center
    approach = -dot(body.velocity + body.spin * left(arm), outward)
    bounce = select(approach > s.settings.restitution_threshold, contact.restitution, 0.0)
    impulse = _push(body, arm, outward, max((1.0 + bounce) * approach, 0.0), 0.0, 1e300)
    slip = dot(body.velocity + body.spin * left(arm), right(outward)) - contact.tangent_speed
    limit, impulses = contact.friction * impulse, contact.impulses
    impulses.step_tangent += _push(body, arm, right(outward), -slip, -limit, limit)
    impulses.step_normal += impulse
    impulses.approach = max(impulses.approach, approach)
    if contact.count == 0:
        manifold = contact.manifold
        manifold.normal = toi.normal
        manifold.anchor_a[0], manifold.anchor_b[0] = toi.point - a.center, toi.point - b.center
    revisit_contact(s, row)
    s.active[contact.entry].solved = True

    depth = _reach(s, first, toi.point, toi.normal) + _reach(s, second, toi.point, -toi.normal)
    lift = outward * clamp(depth, 0.0, body.min_extent)
    body.position += lift
    body.center += lift


@inner
def _last_part(path: Sweep, share: float) -> Sweep:
    start = lerp(path.end, path.start, share)
    angle = path.end_angle + (path.start_angle - path.end_angle) * share
    return Sweep(path.local_center, start, path.end, angle, path.end_angle)


@inner
def _sweep_leg(s: State, toi: ToiPair, row: int, hit: int, path: Sweep, share: float) -> None:
    """Sweep the body's fixture `row` along a path, against the fixture `hit`."""
    own, other = s.fixtures[row], s.fixtures[hit]
    body, wall = s.bodies[own.body], s.bodies[other.body]
    toi.hit = False
    matters = own.material.sensor or other.material.sensor or is_stopped_by(s, body, wall)
    if not (matters and may_collide(s, own, other)):
        return
    wall_path, is_first = _last_part(path_against(wall, body), share), own.serial < other.serial
    toi.a, toi.b, toi.fraction = select(is_first, row, hit), select(is_first, hit, row), 1.0
    sweep_pair(s, toi, path if is_first else wall_path, wall_path if is_first else path, True)
    if toi.sensor:
        # A leg may begin in a sensor, so it is being marked that keeps one from counting twice.
        contact = s.contacts[max(find_contact(s, own, other), 0)]
        toi.hit = toi.fraction < 1.0 and not (contact.swept_sensor or contact.was_touching)


@inner
def _find_first_hit(s: State, body: Body, path: Sweep, share: float, first: ToiPair) -> None:
    """Of hits at the same time, the oldest pair's counts."""
    s.index_buffer.count, toi = 0, local(ToiPair)
    box = stretched(inflated(Aabb(path.start, path.start), body.max_extent), path.end - path.start)
    everything = body.options.bullet or s.settings.ccd == CCD_ALL or s.dynamic_sensors > 0
    for kind in range(select(everything, DYNAMIC, KINEMATIC) + 1):
        trees.find_overlaps(tree_of(s, kind), box, s.index_buffer)
    first.hit, best_key, row = False, 0, body.first_fixture
    while row != NONE:
        for index in range(s.index_buffer.count):
            _sweep_leg(s, toi, row, s.index_buffer[index], path, share)
            if not toi.hit:
                continue
            key = key_of(s.fixtures[toi.a], s.fixtures[toi.b])
            is_tie = toi.fraction == first.fraction and key < best_key
            if not first.hit or toi.fraction < first.fraction or is_tie:
                first.a, first.b, first.hit, best_key = toi.a, toi.b, True, key
                first.sensor, first.riding = toi.sensor, toi.riding
                first.fraction, first.point, first.normal = toi.fraction, toi.point, toi.normal
        row = s.fixtures[row].next


@inner
def _other_fixture(s: State, toi: ToiPair, row: int) -> Fixture:
    return s.fixtures[select(s.fixtures[toi.a].body == row, toi.b, toi.a)]


@inner
def _may_be_vetoed(s: State, toi: ToiPair, has_veto_hooks: bool) -> bool:
    """Whether Python would have to be asked before this pair could push."""
    contact = s.contacts[ensure_contact(s, toi.a, toi.b)]
    return has_veto_hooks or contact.needs_filter or is_wanted(s, PRE_SOLVE, contact)


@inner
def ride_on(s: State, row: int, toi: ToiPair, has_veto_hooks: bool) -> None:
    """Take a body from an impact with what it rides to the step's end, overwriting `toi`.

    Needs room for `MOST_LEGS` contacts. Only the first impact has been put to the vetoes, so the
    body stops at any other fixture that one might refuse.
    """
    body, allowed = s.bodies[row], _other_fixture(s, toi, row).owner
    path, share = sweep_of(body), 1.0
    for leg in range(MOST_LEGS):
        other = _other_fixture(s, toi, row)
        goes_on = leg + 1 < MOST_LEGS and (toi.sensor or toi.riding)
        if goes_on and not toi.sensor and other.owner != allowed:
            goes_on = not _may_be_vetoed(s, toi, has_veto_hooks)
        if not goes_on:
            wall = s.bodies[other.body]
            stop_at_impact(s, body, path, wall, _last_part(sweep_of(wall), share), toi, share)
            return
        move_along(body, path, toi.fraction, Vec(0.0, 0.0))
        if toi.sensor:
            mark_swept_sensor(s, toi)
        else:
            _deflect(s, body, toi)
        share *= 1.0 - toi.fraction
        time = share * s.settings.dt
        end, end_angle = body.center + body.velocity * time, body.angle + body.spin * time
        path = Sweep(body.local_center, body.center, end, body.angle, end_angle)
        _find_first_hit(s, body, path, share, toi)
        if not toi.hit:
            move_along(body, path, 1.0, Vec(0.0, 0.0))
            return
