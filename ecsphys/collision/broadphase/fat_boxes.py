"""The enlarged boxes that stand for fixtures in the broadphase.

They belong to the engine, so every broadphase finds the same pairs. A box reaches ahead of its
body, and is replaced only when the fixture leaves it.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import clearance, empty_box, inflated, stretched, union
from ecsphys.collision.convex import bounds
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import inner, length, pointer_to
from ecsphys.storage.bodies import DYNAMIC, FIRST_AWAKE, NONE, STATIC, Body
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.state import CCD_SPECULATIVE, State, geometry_of, tree_of

# A box has this much room, as a share of the shape's size and at most in metres.
MARGIN_SHARE = 0.05
MOST_MARGIN = 0.1
# In margins: how far a box may reach ahead, and how much too large it may become.
MOST_AHEAD = 30.0
MOST_SPARE = 36.0
STEPS_AHEAD = 1.5


@inner
def swept_box(s: State, row: int) -> Aabb:
    """A box around all that a fixture covered in this step."""
    fixture = s.fixtures[row]
    body = s.bodies[fixture.body]
    geometry = geometry_of(s, fixture)
    motion = body.previous_center - body.center
    turned = inflated(
        bounds(geometry, pose_of(body)), abs(body.angle - body.previous_angle) * fixture.max_extent
    )
    disc = inflated(Aabb(body.center, body.center), fixture.max_extent + geometry.radius)
    return stretched(Aabb(max(turned.low, disc.low), min(turned.high, disc.high)), motion)


@inner
def set_box(s: State, row: int, box: Aabb) -> None:
    fixture = s.fixtures[row]
    s.fat_boxes[row] = box
    if not fixture.moved:
        fixture.moved = True
        s.moved.append(row)
    if not fixture.queued[fixture.tree]:
        fixture.queued[fixture.tree] = True
        tree_of(s, fixture.tree).pending.append(row)


@inner
def _replace_boxes(s: State, body: Body) -> bool:
    """Give a new box to each fixture that has left its own, or is lost in it."""
    renewed = False
    dt = s.settings.dt
    fat_box_margin = 1e9
    row = body.first_fixture
    while row != NONE:
        fixture = s.fixtures[row]
        geometry = geometry_of(s, fixture)
        needed = inflated(bounds(geometry, pose_of(body)), _speculative_margin(s))
        if body.fast and s.settings.ccd == CCD_SPECULATIVE:
            turn = min(abs(body.spin) * dt, 2.0) * fixture.max_extent
            needed = stretched(inflated(needed, turn), body.velocity * dt)
            fat_box_margin = -1.0
        margin = min(MARGIN_SHARE * (geometry.max_extent + geometry.radius), MOST_MARGIN)
        margin *= int(body.options.kind != STATIC)
        # Looking far ahead of a bullet would only pair it with all that it might pass.
        travel = length(body.velocity) * dt * STEPS_AHEAD
        ahead = min(1.0, MOST_AHEAD * margin / max(travel, 1e-9)) * STEPS_AHEAD * dt
        fresh = stretched(inflated(needed, margin), body.velocity * ahead)
        box = s.fat_boxes[row]
        lost = clearance(inflated(fresh, MOST_SPARE * margin), box) < 0.0
        if lost or clearance(box, needed) < 0.0:
            s.fat_boxes[row] = box = fresh
            fixture.box_replaced = renewed = True
        fat_box_margin = min(fat_box_margin, clearance(box, needed))
        row = fixture.next
    body.fat_box_margin = fat_box_margin
    return renewed


@inner
def _list_replaced(s: State, body: Body) -> None:
    row = body.first_fixture
    while row != NONE:
        if s.fixtures[row].box_replaced:
            s.fixtures[row].box_replaced = False
            set_box(s, row, s.fat_boxes[row])
        row = s.fixtures[row].next


@inner
def fit_boxes(s: State, body: Body) -> None:
    if _replace_boxes(s, body):
        _list_replaced(s, body)


@inner
def _speculative_margin(s: State) -> float:
    """Boxes must overlap while shapes can have points, which SAT measures across a corner."""
    return 0.75 * max(s.settings.speculative_distance, s.settings.slop)


@inner
def _replace_range(s: State, unused: int, begin: int, end: int) -> None:
    for solver_index in range(begin, end):
        entry = s.awake[solver_index]
        if entry.left_fat_box:
            entry.left_fat_box = _replace_boxes(s, s.bodies[entry.body])


@inner
def fit_stale_boxes(s: State) -> None:
    s.boxes_stale = False
    parallel_for(s, pointer_to(_replace_range, s), 0, FIRST_AWAKE, s.awake.count, 128)
    for solver_index in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[solver_index]
        if entry.left_fat_box:
            entry.left_fat_box = False
            _list_replaced(s, s.bodies[entry.body])


@inner
def cover_sweep(s: State, body: Body) -> None:
    """Stretch a body's boxes over its path, so that other sweeps can find it there."""
    row = body.first_fixture
    while row != NONE:
        set_box(s, row, union(s.fat_boxes[row], swept_box(s, row)))
        row = s.fixtures[row].next


@inner
def enter_tree(s: State, row: int, kind: int) -> None:
    """The fixture's box is left empty, for `fit_boxes` to fill."""
    fixture = s.fixtures[row]
    fixture.tree = kind
    s.fat_boxes[row] = s.old_fat_boxes[row] = empty_box()
    s.dynamic_sensors += int(kind == DYNAMIC and fixture.material.sensor)


@inner
def leave_tree(s: State, row: int) -> None:
    fixture = s.fixtures[row]
    if fixture.tree != NONE:
        trees.remove(tree_of(s, fixture.tree), row)
        s.dynamic_sensors -= int(fixture.tree == DYNAMIC and fixture.material.sensor)
        fixture.tree = NONE
    s.fat_boxes[row] = s.old_fat_boxes[row] = empty_box()


@inner
def update_tree(s: State, kind: int) -> None:
    """Bring a tree up to date. Trees are lazy, so one that nobody asks costs nothing."""
    tree = tree_of(s, kind)
    pending = tree.pending
    kept = 0
    for index in range(pending.count):
        row = pending[index]
        s.fixtures[row].queued[kind] = False
        pending[kept] = row
        kept += int(s.fixtures[row].tree == kind)
    pending.count = kept
    if kept > 0:
        trees.apply_pending(tree, s.fat_boxes)
