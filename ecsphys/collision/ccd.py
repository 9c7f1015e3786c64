"""Continuous collision: find what fast bodies struck between two poses, and stop them there.

A stopped body keeps its velocity and loses the rest of the step; the next solve deals with the
contact. All sweeps use the paths that the solver made, so their order does not matter.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import inflated, overlaps, stretched
from ecsphys.collision.broadphase.fat_boxes import (
    cover_sweep,
    fit_strayed_boxes,
    settle_tree,
    swept_box,
)
from ecsphys.collision.broadphase.pairs import ensure_contact, find_contact, key_of, may_collide
from ecsphys.collision.convex import separation, time_of_impact
from ecsphys.collision.convex.types import Sweep, pose_at, relative_pose
from ecsphys.collision.narrowphase.classify import faces_the_right_way
from ecsphys.collision.narrowphase.recycling import PERIOD, retrace
from ecsphys.collision.poses import sweep_of
from ecsphys.geometry.packed import POLYGON, Aabb
from ecsphys.jit import Vec, dot, inner, kernel, length, rotate, rotation_of, unrotate
from ecsphys.storage.active import revisit_contact
from ecsphys.storage.bodies import AT_REST, DYNAMIC, FIRST_SLOT, KINEMATIC, NONE, Body, Fixture
from ecsphys.storage.contacts import Strike
from ecsphys.storage.sorting import add_keyed, can_sort, sort_keyed
from ecsphys.storage.state import CCD_ALL, CCD_BULLETS, CCD_STATIC, State, geometry_of, tree_of


@inner
def _is_stopped_by(s: State, body: Body, other: Body) -> bool:
    """Whether the mode keeps a body from passing through another."""
    if body.options.kind != DYNAMIC or s.tuning.ccd < CCD_BULLETS or s.detect_only:
        return False
    if body.options.bullet or s.tuning.ccd == CCD_ALL:
        return True
    return s.tuning.ccd == CCD_STATIC and other.options.kind != DYNAMIC


@inner
def _may_strike(s: State, small: Fixture, large: Fixture) -> bool:
    """A cheap test on the smaller fixture's bounding circle, in the larger one's frame."""
    mover, wall = s.bodies[small.body], s.bodies[large.body]
    shape, barrier = geometry_of(s, small), geometry_of(s, large)
    turn = wall.angle - wall.previous_angle
    was_turned = wall.rotation if turn == 0.0 else rotation_of(wall.previous_angle)
    before, after = mover.previous_center - wall.previous_center, mover.center - wall.center
    start = unrotate(was_turned, before) + wall.local_center
    end = unrotate(wall.rotation, after) + wall.local_center
    # A turning frame bends the path away from the straight line between them.
    bend = abs(turn) * (
        0.25 * length(after - before) + 0.125 * abs(turn) * (length(before) + length(after))
    )
    spin = abs(mover.angle - mover.previous_angle - turn) * small.reach
    if length(end - start) + bend + spin <= 0.5 * max(shape.thickness, s.tuning.slop):
        return False
    clear = small.reach + shape.radius + barrier.radius + bend + s.tuning.slop
    for index in range(barrier.count if barrier.kind == POLYGON else 0):
        face = barrier.vertices[index]
        if min(dot(face.normal, start - face.point), dot(face.normal, end - face.point)) > clear:
            return False
    return True


@inner
def _list_candidates(s: State, body: Body, last_tree: int) -> None:
    s.found.count = 0
    disc = inflated(Aabb(body.center, body.center), body.reach)
    path = stretched(disc, body.previous_center - body.center)
    for kind in range(last_tree + 1):
        trees.find_overlaps(tree_of(s, kind), path, s.found)
    row = body.first_fixture if s.found.count > 0 else NONE
    while row != NONE:
        fixture = s.fixtures[row]
        box = path if fixture.next == NONE else swept_box(s, row)
        for index in range(s.found.count):
            hit = s.found[index]
            other = s.fixtures[hit]
            target = s.bodies[other.body]
            matters = fixture.material.sensor or other.material.sensor
            matters = matters or _is_stopped_by(s, body, target) or _is_stopped_by(s, target, body)
            if matters and overlaps(box, s.boxes[hit]):
                small, large = (fixture, other) if fixture.reach < other.reach else (other, fixture)
                if _may_strike(s, small, large) and may_collide(s, fixture, other):
                    first, second = (row, hit) if fixture.serial < other.serial else (hit, row)
                    add_keyed(s.keyed, key_of(fixture, other), first, second)
        row = fixture.next


@kernel
def find_candidates(s: State) -> int:
    """Fill `keyed` with the pairs to sweep, and return how many there are or would be."""
    # Most fast bodies only need the static and kinematic trees, which are cheap to keep up.
    everything = s.tuning.ccd == CCD_ALL or s.dynamic_sensors > 0
    for slot in range(FIRST_SLOT, s.awake.count):
        entry = s.awake[slot]
        everything |= entry.fast and (entry.kinematic or s.bodies[entry.body].options.bullet)
    if everything:
        fit_strayed_boxes(s)
    for slot in range(FIRST_SLOT, s.awake.count):
        entry = s.awake[slot]
        if entry.kinematic or (everything and entry.fast):
            cover_sweep(s, s.bodies[entry.body])
            entry.strayed = s.straying = True
    last_tree = DYNAMIC if everything else KINEMATIC
    for kind in range(last_tree + 1):
        settle_tree(s, kind)
    s.keyed.count = 0
    for slot in range(FIRST_SLOT, s.awake.count):
        if s.awake[slot].fast:
            _list_candidates(s, s.bodies[s.awake[slot].body], last_tree)
    if can_sort(s.keyed):
        sort_keyed(s.keyed)
    return s.keyed.count


@inner
def path_against(body: Body, other: Body) -> Sweep:
    """A slow dynamic body is met where it ended, since only its fast partner will be moved back."""
    if body.fast or body.options.kind != DYNAMIC or other.options.kind != DYNAMIC:
        return sweep_of(body)
    return Sweep(body.local_center, body.center, body.center, body.angle, body.angle)


@inner
def _sweep(s: State, strike: Strike, a: Fixture, b: Fixture) -> None:
    body_a, body_b = s.bodies[a.body], s.bodies[b.body]
    shape_a, shape_b = geometry_of(s, a), geometry_of(s, b)
    strike.sensor = a.material.sensor or b.material.sensor
    strike.hit = False
    row = find_contact(s, a, b)
    if row != NONE and (s.contacts[row].rejected or s.contacts[row].passing):
        return
    if not strike.sensor and shape_a.thickness + shape_b.thickness == 0.0:
        return
    path_a, path_b = path_against(body_a, body_b), path_against(body_b, body_a)
    slop = s.tuning.slop
    thickness = shape_a.thickness + shape_b.thickness
    # Aiming for a slight overlap lets a body slide along what it merely brushes.
    target = 0.5 * slop if strike.sensor else -min(0.5 * slop, 0.25 * thickness)
    if row != NONE and s.contacts[row].count > 0 and not strike.sensor:
        # The solver knows this pair, so step in only if it is failing to hold them apart.
        start = relative_pose(pose_at(path_a, 0.0), pose_at(path_b, 0.0))
        gap = min(separation(shape_a, shape_b, start).distance, 0.0)
        thinnest = min(shape_a.thickness, shape_b.thickness)
        allowed = min(0.25 * (thinnest if thinnest > 0.0 else thickness), 0.5 * (thickness + gap))
        if allowed < 0.02 * thickness and gap < -0.5 * thickness:
            return
        target = gap - allowed
    impact = time_of_impact(shape_a, path_a, shape_b, path_b, target, 0.25 * abs(target))
    strike.hit = impact.hit and 0.0 < impact.fraction < 1.0
    strike.fraction, strike.point, strike.normal = impact.fraction, impact.point, impact.normal
    if strike.hit and not strike.sensor:
        strike.hit = faces_the_right_way(s, strike.a, strike.b, impact.normal)


@kernel
def sweep_candidates(s: State) -> int:
    """Fill `strikes` from `keyed`, and return how many are hits."""
    s.strikes.count = hits = 0
    for index in range(s.keyed.count):
        pair = s.keyed[index]
        if index == 0 or pair.key != s.keyed[index - 1].key:
            strike = s.strikes[s.strikes.count]
            s.strikes.count += 1
            strike.a, strike.b = pair.first, pair.second
            _sweep(s, strike, s.fixtures[pair.first], s.fixtures[pair.second])
            hits += int(strike.hit)
    return hits


@kernel
def still_stands(s: State, first: int, second: int) -> bool:
    """Since the sweep, a listener may have removed either fixture, or forbidden the pair."""
    a, b = s.fixtures[first], s.fixtures[second]
    return min(a.tree, b.tree) != NONE and may_collide(s, a, b)


@kernel
def contact_for(s: State, first: int, second: int) -> int:
    """The contact of a struck pair, which is where the pair filters' answer is kept."""
    return ensure_contact(s, first, second)


@inner
def _can_rewind(body: Body, other: Body) -> bool:
    return body.options.kind == DYNAMIC and (body.fast or other.options.kind == KINEMATIC)


@inner
def _rewind(s: State, body: Body, other: Body, strike: Strike) -> None:
    fraction = strike.fraction
    pose = pose_at(sweep_of(body), fraction)
    carried = Vec(0.0, 0.0)
    if other.options.kind == KINEMATIC:
        # It goes on moving, so the body goes with its surface.
        then = pose_at(sweep_of(other), fraction)
        point = unrotate(then.rotation, strike.point - then.position)
        travel = other.position + rotate(other.rotation, point) - strike.point
        carried = strike.normal * dot(travel, strike.normal)
    body.angle = body.previous_angle + (body.angle - body.previous_angle) * fraction
    body.rotation = rotation_of(body.angle)
    body.position = pose.position + carried
    body.center = body.position + rotate(body.rotation, body.local_center)
    # Time that it loses should not speed up its fall.
    if body.fast and body.inverse_mass > 0.0:
        body.velocity -= s.gravity * (body.options.gravity_scale * (1.0 - fraction) * s.tuning.dt)


@kernel
def apply_strikes(s: State) -> None:
    """Move each body back to its earliest hit, and mark the sensors that it crossed before that.

    A moved body that is asleep is left in `found`, for the caller to wake.
    """
    s.found.count, stops = 0, s.work.stops
    for stage in range(4):
        for index in range(s.strikes.count):
            strike = s.strikes[index]
            if not (strike.hit and still_stands(s, strike.a, strike.b)):
                continue
            rows = (s.fixtures[strike.a].body, s.fixtures[strike.b].body)
            a, b = s.bodies[rows[0]], s.bodies[rows[1]]
            if (
                stage == 2
                and strike.sensor
                and strike.fraction <= min(stops[rows[0]], stops[rows[1]])
            ):
                row = ensure_contact(s, strike.a, strike.b)
                s.contacts[row].crossed = not s.contacts[row].touching
                revisit_contact(s, row)
            for side in range(2):
                body, other = (a, b) if side == 0 else (b, a)
                moved = rows[0] if side == 0 else rows[1]
                halts = not strike.sensor and _can_rewind(body, other)
                if stage == 0:
                    stops[moved] = 1.0
                elif stage == 1 and halts:
                    stops[moved] = min(stops[moved], strike.fraction)
                elif stage == 3 and halts and strike.fraction == stops[moved]:
                    stops[moved] = -1.0
                    _rewind(s, body, other, strike)
                    retrace(s, moved, PERIOD)
                    if body.slot == AT_REST:
                        s.found.append(moved)
                    else:
                        s.awake[body.slot].strayed = s.straying = True


@kernel
def filters_ask(s: State) -> bool:
    """Whether any hit is on a fixture whose filter needs Python."""
    for index in range(s.strikes.count):
        strike = s.strikes[index]
        if strike.hit and (
            s.fixtures[strike.a].material.asks or s.fixtures[strike.b].material.asks
        ):
            return True
    return False
