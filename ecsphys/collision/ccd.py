"""Continuous collision: find what fast bodies struck between two poses, and stop them there.

A stopped body keeps its velocity and loses the rest of the step; the next solve deals with the
contact. All sweeps use the paths that the solver made, so their order does not matter.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import inflated, overlaps, stretched
from ecsphys.collision.broadphase.fat_boxes import (
    cover_sweep,
    fit_stale_boxes,
    swept_box,
    update_tree,
)
from ecsphys.collision.broadphase.pairs import ensure_contact, find_contact, key_of, may_collide
from ecsphys.collision.convex import separation, time_of_impact
from ecsphys.collision.convex.types import Sweep, pose_at, relative_pose
from ecsphys.collision.narrowphase.classify import faces_the_right_way
from ecsphys.collision.narrowphase.recycling import PERIOD, update_wrapped_pose
from ecsphys.collision.poses import sweep_of
from ecsphys.geometry.packed import POLYGON, Aabb
from ecsphys.jit import Vec, dot, inner, kernel, length, rotate, rotation_of, unrotate
from ecsphys.storage.active import revisit_contact
from ecsphys.storage.bodies import AT_REST, DYNAMIC, FIRST_AWAKE, KINEMATIC, NONE, Body, Fixture
from ecsphys.storage.contacts import ToiPair
from ecsphys.storage.sorting import add_sort_item, can_sort, sort_by_key
from ecsphys.storage.state import CCD_ALL, CCD_BULLETS, CCD_STATIC, State, geometry_of, tree_of


@inner
def _is_stopped_by(s: State, body: Body, other: Body) -> bool:
    """Whether the mode keeps a body from passing through another."""
    if body.options.kind != DYNAMIC or s.settings.ccd < CCD_BULLETS or s.detect_only:
        return False
    if body.options.bullet or s.settings.ccd == CCD_ALL:
        return True
    return s.settings.ccd == CCD_STATIC and other.options.kind != DYNAMIC


@inner
def _may_hit(s: State, small: Fixture, large: Fixture) -> bool:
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
    spin = abs(mover.angle - mover.previous_angle - turn) * small.max_extent
    if length(end - start) + bend + spin <= 0.5 * max(shape.min_extent, s.settings.slop):
        return False
    clear = small.max_extent + shape.radius + barrier.radius + bend + s.settings.slop
    for index in range(barrier.count if barrier.kind == POLYGON else 0):
        face = barrier.vertices[index]
        if min(dot(face.normal, start - face.point), dot(face.normal, end - face.point)) > clear:
            return False
    return True


@inner
def _list_candidates(s: State, body: Body, last_tree: int) -> None:
    s.index_buffer.count = 0
    disc = inflated(Aabb(body.center, body.center), body.max_extent)
    path = stretched(disc, body.previous_center - body.center)
    for kind in range(last_tree + 1):
        trees.find_overlaps(tree_of(s, kind), path, s.index_buffer)
    row = body.first_fixture if s.index_buffer.count > 0 else NONE
    while row != NONE:
        fixture = s.fixtures[row]
        box = path if fixture.next == NONE else swept_box(s, row)
        for index in range(s.index_buffer.count):
            hit = s.index_buffer[index]
            other = s.fixtures[hit]
            target = s.bodies[other.body]
            matters = fixture.material.sensor or other.material.sensor
            matters = matters or _is_stopped_by(s, body, target) or _is_stopped_by(s, target, body)
            if matters and overlaps(box, s.fat_boxes[hit]):
                small, large = (
                    (fixture, other) if fixture.max_extent < other.max_extent else (other, fixture)
                )
                if _may_hit(s, small, large) and may_collide(s, fixture, other):
                    first, second = (row, hit) if fixture.serial < other.serial else (hit, row)
                    add_sort_item(s.sort_buffer, key_of(fixture, other), first, second)
        row = fixture.next


@kernel
def find_candidates(s: State) -> int:
    """Fill `sort_buffer` with the pairs to sweep, and return how many there are or would be."""
    # Most fast bodies only need the static and kinematic trees, which are cheap to keep up.
    everything = s.settings.ccd == CCD_ALL or s.dynamic_sensors > 0
    for solver_index in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[solver_index]
        everything |= entry.fast and (entry.kinematic or s.bodies[entry.body].options.bullet)
    if everything:
        fit_stale_boxes(s)
    for solver_index in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[solver_index]
        if entry.kinematic or (everything and entry.fast):
            cover_sweep(s, s.bodies[entry.body])
            entry.left_fat_box = s.boxes_stale = True
    last_tree = DYNAMIC if everything else KINEMATIC
    for kind in range(last_tree + 1):
        update_tree(s, kind)
    s.sort_buffer.count = 0
    for solver_index in range(FIRST_AWAKE, s.awake.count):
        if s.awake[solver_index].fast:
            _list_candidates(s, s.bodies[s.awake[solver_index].body], last_tree)
    if can_sort(s.sort_buffer):
        sort_by_key(s.sort_buffer)
    return s.sort_buffer.count


@inner
def path_against(body: Body, other: Body) -> Sweep:
    """A slow dynamic body is met where it ended, since only its fast partner will be moved back."""
    if body.fast or body.options.kind != DYNAMIC or other.options.kind != DYNAMIC:
        return sweep_of(body)
    return Sweep(body.local_center, body.center, body.center, body.angle, body.angle)


@inner
def _sweep(s: State, toi: ToiPair, a: Fixture, b: Fixture) -> None:
    body_a, body_b = s.bodies[a.body], s.bodies[b.body]
    shape_a, shape_b = geometry_of(s, a), geometry_of(s, b)
    toi.sensor = a.material.sensor or b.material.sensor
    toi.hit = False
    row = find_contact(s, a, b)
    if row != NONE and (s.contacts[row].pair_rejected or s.contacts[row].passing_one_way):
        return
    if not toi.sensor and shape_a.min_extent + shape_b.min_extent == 0.0:
        return
    path_a, path_b = path_against(body_a, body_b), path_against(body_b, body_a)
    slop = s.settings.slop
    thickness = shape_a.min_extent + shape_b.min_extent
    # Aiming for a slight overlap lets a body slide along what it merely brushes.
    target = 0.5 * slop if toi.sensor else -min(0.5 * slop, 0.25 * thickness)
    if row != NONE and s.contacts[row].count > 0 and not toi.sensor:
        # The solver knows this pair, so step in only if it is failing to hold them apart.
        start = relative_pose(pose_at(path_a, 0.0), pose_at(path_b, 0.0))
        gap = min(separation(shape_a, shape_b, start).distance, 0.0)
        thinnest = min(shape_a.min_extent, shape_b.min_extent)
        allowed = min(0.25 * (thinnest if thinnest > 0.0 else thickness), 0.5 * (thickness + gap))
        if allowed < 0.02 * thickness and gap < -0.5 * thickness:
            return
        target = gap - allowed
    impact = time_of_impact(shape_a, path_a, shape_b, path_b, target, 0.25 * abs(target))
    toi.hit = impact.hit and 0.0 < impact.fraction < 1.0
    toi.fraction, toi.point, toi.normal = impact.fraction, impact.point, impact.normal
    if toi.hit and not toi.sensor:
        toi.hit = faces_the_right_way(s, toi.a, toi.b, impact.normal)


@kernel
def sweep_candidates(s: State) -> int:
    """Fill `toi_pairs` from `sort_buffer`, and return how many are hits."""
    s.toi_pairs.count = hits = 0
    for index in range(s.sort_buffer.count):
        pair = s.sort_buffer[index]
        if index == 0 or pair.key != s.sort_buffer[index - 1].key:
            toi = s.toi_pairs[s.toi_pairs.count]
            s.toi_pairs.count += 1
            toi.a, toi.b = pair.first, pair.second
            _sweep(s, toi, s.fixtures[pair.first], s.fixtures[pair.second])
            hits += int(toi.hit)
    return hits


@kernel
def pair_still_valid(s: State, first: int, second: int) -> bool:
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
def _rewind(s: State, body: Body, other: Body, toi: ToiPair) -> None:
    fraction = toi.fraction
    pose = pose_at(sweep_of(body), fraction)
    carried = Vec(0.0, 0.0)
    if other.options.kind == KINEMATIC:
        # It goes on moving, so the body goes with its surface.
        then = pose_at(sweep_of(other), fraction)
        point = unrotate(then.rotation, toi.point - then.position)
        travel = other.position + rotate(other.rotation, point) - toi.point
        carried = toi.normal * dot(travel, toi.normal)
    body.angle = body.previous_angle + (body.angle - body.previous_angle) * fraction
    body.rotation = rotation_of(body.angle)
    body.position = pose.position + carried
    body.center = body.position + rotate(body.rotation, body.local_center)
    # Time that it loses should not speed up its fall.
    if body.fast and body.inverse_mass > 0.0:
        body.velocity -= s.gravity * (body.options.gravity_scale * (1.0 - fraction) * s.settings.dt)


@kernel
def apply_tois(s: State) -> None:
    """Move each body back to its earliest hit, and mark the sensors that it crossed before that.

    A moved body that is asleep is left in `index_buffer`, for the caller to wake.
    """
    s.index_buffer.count, fractions = 0, s.work.toi_fractions
    for stage in range(4):
        for index in range(s.toi_pairs.count):
            toi = s.toi_pairs[index]
            if not (toi.hit and pair_still_valid(s, toi.a, toi.b)):
                continue
            rows = (s.fixtures[toi.a].body, s.fixtures[toi.b].body)
            a, b = s.bodies[rows[0]], s.bodies[rows[1]]
            if (
                stage == 2
                and toi.sensor
                and toi.fraction <= min(fractions[rows[0]], fractions[rows[1]])
            ):
                row = ensure_contact(s, toi.a, toi.b)
                s.contacts[row].swept_sensor = not s.contacts[row].was_touching
                revisit_contact(s, row)
            for side in range(2):
                body, other = (a, b) if side == 0 else (b, a)
                moved = rows[0] if side == 0 else rows[1]
                halts = not toi.sensor and _can_rewind(body, other)
                if stage == 0:
                    fractions[moved] = 1.0
                elif stage == 1 and halts:
                    fractions[moved] = min(fractions[moved], toi.fraction)
                elif stage == 3 and halts and toi.fraction == fractions[moved]:
                    fractions[moved] = -1.0
                    _rewind(s, body, other, toi)
                    update_wrapped_pose(s, moved, PERIOD)
                    if body.solver_index == AT_REST:
                        s.index_buffer.append(moved)
                    else:
                        s.awake[body.solver_index].left_fat_box = s.boxes_stale = True


@kernel
def filters_ask(s: State) -> bool:
    """Whether any hit is on a fixture whose filter needs Python."""
    for index in range(s.toi_pairs.count):
        toi = s.toi_pairs[index]
        if toi.hit and (
            s.fixtures[toi.a].material.custom_filter or s.fixtures[toi.b].material.custom_filter
        ):
            return True
    return False
