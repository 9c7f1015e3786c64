"""A joint as penalty rows: one for each axis of its point, and one for each part of its other rows.

The Jacobians come from `dynamics/joints`, so a kind of joint needs no code here. With C a row's
error, m the island's mass, or its inertia for an angle, and `curvature` from `curvature.py`:

                     penalty             rest                               bounds
    point, lock      JOINT_PENALTY m     -penalty (RECOVERY C + curvature) / h
    limit            the same            the same, with all of a C above 0  impulse >= 0
    spring           mass damping        -mass stiffness C                  h times its strength
    motor            a holding row, as in `rows.py`                         h times its strength

A spring's coefficients and its mass are those of the soft step, so it is as stiff in either.
And as there, a limit does not give way to its own row's spring: that much is added to its rest.

A point that is a spring or friction is bounded in length, which no clamp on x and y can say. So its
first row is turned along the impulse, and the second across it. Once the first is at its bound, the
second only turns the impulse, and is weakened to match.
"""

from ecsphys.dynamics.joints.rows import motor_speed_of, parts_of, spring_terms
from ecsphys.dynamics.rigid.algebra import linear_of, vec3
from ecsphys.dynamics.rigid.rows import (
    UNBOUNDED,
    add_row,
    effective_mass_of,
    guess_state,
    set_bias,
    set_bound,
    speed_of,
)
from ecsphys.jit import (
    Vec,
    clamp,
    cross,
    dot,
    inner,
    lane_of,
    left,
    length,
    select,
    wide,
    with_lane,
)
from ecsphys.storage.joints import (
    ANGULAR,
    DISTANCE,
    LOWER_LIMIT,
    MOTOR,
    PLUGIN,
    POINT,
    PULLEY,
    ROW_BITS,
    ROWS,
    SOFT_POINT,
    SPRING,
    UPPER_LIMIT,
    WHOLE_ROW,
)
from ecsphys.storage.rigid import (
    LOCK,
    LOWER,
    MOTOR_ROW,
    POINT_AXIS,
    SOFT_POINT_AXIS,
    SPRING_ROW,
    SWAY,
    UPPER,
    Constraint,
    PenaltyRow,
    RigidWork,
)
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock

JOINT_PENALTY = 100.0
"""In island masses. Its whole weight then opens a joint by six micrometres."""

RECOVERY = 0.28
"""The share of an error that a sub-step works off, as in the soft step's default joints."""

LEVER_SHARE = 1e-4
"""Bounds the penalty of a plugin's row that is nearly all turning, which the factor must bear."""

ROPE_TANGENT = 1e-3
"""How far off the line between its anchors a plugin's joint may pull, and count as a rope."""

TURNING_SHARE = 0.25
"""Of a point's bound, the most that may turn an impulse which is at that bound."""


@inner
def _island_mass_along(r: RigidWork, row: PenaltyRow) -> float:
    """Only its Jacobian says whether a plugin's row is a length or an angle, and in what unit."""
    a, b = linear_of(row.jacobian_a), linear_of(row.jacobian_b)
    lever_a = select(r.nodes[row.a].inverse_mass.z > 0.0, abs(row.jacobian_a.z), 0.0)
    lever = max(lever_a, select(r.nodes[row.b].inverse_mass.z > 0.0, abs(row.jacobian_b.z), 0.0))
    linear, angular = max(dot(a, a), dot(b, b)) / r.mass, lever * lever / r.inertia
    k = select(linear > 0.0, max(linear, LEVER_SHARE * angular), angular)
    return select(k > 0.0, 1.0 / k, r.mass)


@inner
def _rigid_penalty(r: RigidWork, block: JointBlock, row: PenaltyRow) -> float:
    if block.kind == PLUGIN:
        return JOINT_PENALTY * _island_mass_along(r, row)
    return JOINT_PENALTY * select((row.part >= LOCK) & (row.k == ANGULAR), r.inertia, r.mass)


@inner
def _is_rope(s: State, block: JointBlock, lane: int, parts: int) -> bool:
    """Whether a joint only pulls along the line between its anchors."""
    if block.kind != PLUGIN:
        return block.kind == DISTANCE
    gap, in_use, along = lane_of(block.now.gap, lane), 0, False
    for k in range(ROWS):
        if parts >> (ROW_BITS * k) & WHOLE_ROW != 0:
            pull = lane_of(block.rows[k].jacobian.linear_b, lane)
            in_use, along = in_use + 1, abs(cross(pull, gap)) < ROPE_TANGENT * abs(dot(pull, gap))
    return in_use == 1 and along and length(gap) > s.settings.slop


@inner
def add_joint_rows(s: State, r: RigidWork, joint: Constraint) -> None:
    """Call while its block is as the soft step prepares it, with the springs' effective masses."""
    block, lane = s.work.joint_blocks[joint.block], joint.lane
    stored = s.joints[block.joints[lane]]
    joint.point_impulse, joint.step_point_impulse = stored.reaction.point_impulse, Vec(0.0, 0.0)
    if stored.parts & POINT != 0 and lane_of(block.point.mass_xx + block.point.mass_yy, lane) > 0.0:
        part = select(stored.parts & SOFT_POINT != 0, SOFT_POINT_AXIS, POINT_AXIS)
        add_row(r, joint, part, 0, joint.point_impulse.x)
        add_row(r, joint, part, 1, joint.point_impulse.y)
    for k in range(ROWS):
        parts, impulses = stored.parts >> (ROW_BITS * k), stored.impulses.rows[k]
        first = joint.end
        if parts_of(block, k) == 0 or lane_of(block.rows[k].effective_mass, lane) == 0.0:
            continue
        if parts & SPRING != 0:
            add_row(r, joint, SPRING_ROW, k, impulses.spring)
        if parts & MOTOR != 0:
            add_row(r, joint, MOTOR_ROW, k, impulses.motor)
        if parts & UPPER_LIMIT != 0:
            add_row(r, joint, LOWER, k, impulses.low).low = 0.0
            add_row(r, joint, UPPER, k, impulses.high).low = 0.0
        elif parts & LOWER_LIMIT != 0:
            add_row(r, joint, LOCK, k, impulses.low)
        for place in range(first, joint.end):
            r.rows[place].effective_mass = lane_of(block.rows[k].effective_mass, lane)
    for k in range(int(_is_rope(s, block, lane, stored.parts)) + 2 * int(block.kind == PULLEY)):
        add_row(r, joint, SWAY, k, 0.0)


@inner
def position_of(block: JointBlock, lane: int, row: PenaltyRow) -> float:
    """C for a point, a lock or a limit, with the block as it now is."""
    if row.part == POINT_AXIS:
        gap = lane_of(block.now.gap, lane)
        return select(row.k == 0, gap.x, gap.y)
    position, settings = lane_of(block.rows[row.k].position, lane), block.settings.rows[row.k]
    if row.part == UPPER:
        return lane_of(settings.high, lane) - position
    return position - lane_of(settings.low, lane)


@inner
def is_rigid(row: PenaltyRow) -> bool:
    return (row.part == POINT_AXIS) | ((row.part >= LOCK) & (row.part <= UPPER))


@inner
def set_anchor_jacobian(block: JointBlock, lane: int, row: PenaltyRow, direction: Vec) -> None:
    """Make a row measure the motion of b's anchor against a's, along a direction."""
    row.jacobian_a = vec3(-direction, -cross(lane_of(block.now.arm_a, lane), direction))
    row.jacobian_b = vec3(direction, cross(lane_of(block.now.arm_b, lane), direction))


@inner
def _copy_jacobian(block: JointBlock, lane: int, row: PenaltyRow) -> None:
    lanes, sign = block.rows[row.k].jacobian, select(row.part == UPPER, -1.0, 1.0)
    angular_a, angular_b = lane_of(lanes.angular_a, lane), lane_of(lanes.angular_b, lane)
    row.jacobian_a = vec3(lane_of(lanes.linear_a, lane) * -sign, -sign * angular_a)
    row.jacobian_b = vec3(lane_of(lanes.linear_b, lane) * sign, sign * angular_b)


@inner
def _aim_rigid(r: RigidWork, block: JointBlock, lane: int, row: PenaltyRow, spring: float) -> None:
    """`spring` is the impulse of a spring on the same row, which may far exceed any weight."""
    row.position = c = position_of(block, lane, row)
    row.last_change = UNBOUNDED
    row.penalty = _rigid_penalty(r, block, row)
    gap = select(row.low == 0.0, max(c, 0.0), 0.0)
    set_bias(row, (gap + row.curvature) / r.h, RECOVERY * (c - gap) / r.h)
    against = select(row.part == UPPER, spring, -spring)
    row.rest += clamp(against, min(row.impulse, 0.0), max(row.impulse, 0.0))


@inner
def _aim_spring(r: RigidWork, block: JointBlock, lane: int, row: PenaltyRow) -> None:
    settings = block.settings.rows[row.k]
    stiffness, damping = spring_terms(settings.hertz, settings.damping_ratio, r.h, wide(1.0))
    stretch = lane_of(block.rows[row.k].position - settings.target, lane)
    row.penalty = row.effective_mass * lane_of(damping, lane)
    row.rest = -row.effective_mass * lane_of(stiffness, lane) * stretch
    row.high = r.h * lane_of(settings.spring_strength, lane)
    row.low = -row.high


@inner
def _aim_motor(r: RigidWork, block: JointBlock, lane: int, row: PenaltyRow) -> None:
    settings = block.settings.rows[row.k]
    bound = r.h * lane_of(settings.motor_strength, lane)
    row.impulse = set_bound(r, row, bound, _rigid_penalty(r, block, row))
    speed = lane_of(motor_speed_of(block.rows[row.k], settings, r.h), lane)
    row.rest = row.impulse + row.penalty * speed


@inner
def _aim_soft_point(r: RigidWork, block: JointBlock, joint: Constraint) -> None:
    along, across, lane = r.rows[joint.begin], r.rows[joint.begin + 1], joint.lane
    set_anchor_jacobian(block, lane, along, Vec(1.0, 0.0))
    set_anchor_jacobian(block, lane, across, Vec(0.0, 1.0))
    along.effective_mass = max(effective_mass_of(r, along), effective_mass_of(r, across))
    bound = lane_of(block.soft_point.limit, lane)
    compliance, rest = lane_of(block.soft_point.compliance, lane), joint.point_impulse
    set_bound(r, along, bound, _rigid_penalty(r, block, along))
    if compliance > 0.0:
        along.penalty = 1.0 / compliance
        rest = lane_of(block.now.gap * block.soft_point.rate, lane) * -along.penalty
    wanted = rest - Vec(speed_of(r, along), speed_of(r, across)) * along.penalty
    size = length(wanted)
    direction = wanted / size if size > 0.0 else Vec(1.0, 0.0)
    share = bound / size if size > bound else 1.0
    set_anchor_jacobian(block, lane, along, direction)
    set_anchor_jacobian(block, lane, across, left(direction))
    along.rest, along.impulse = dot(rest, direction), min(size, bound)
    across.rest, across.impulse = share * dot(rest, left(direction)), 0.0
    across.penalty, across.effective_mass = share * along.penalty, along.effective_mass
    across.high = select(size > bound, TURNING_SHARE * bound, bound)
    across.low = -across.high


@inner
def aim_joints(s: State, r: RigidWork) -> None:
    """Set each row's Jacobian, bias and bounds for the coming sub-step. Sway rows are left."""
    for index in range(r.joints.count):
        joint = r.joints[index]
        block, lane = s.work.joint_blocks[joint.block], joint.lane
        spring, spring_k = 0.0, -1
        for place in range(joint.begin, joint.end):
            row = r.rows[place]
            if row.part == SWAY:
                continue
            if row.part == POINT_AXIS:
                set_anchor_jacobian(block, lane, row, Vec(float(1 - row.k), float(row.k)))
                row.effective_mass = 0.0
            elif row.part != SOFT_POINT_AXIS:
                _copy_jacobian(block, lane, row)
            if is_rigid(row):
                _aim_rigid(r, block, lane, row, select(row.k == spring_k, spring, 0.0))
            elif row.part == SPRING_ROW:
                _aim_spring(r, block, lane, row)
                spring, spring_k = row.impulse, row.k
            elif row.part == MOTOR_ROW:
                _aim_motor(r, block, lane, row)
            elif row.k == 0:
                _aim_soft_point(r, block, joint)
            row.speed = speed_of(r, row)
            guess_state(r, row)
    r.factored &= r.joints.count == 0


@inner
def sum_point_impulses(r: RigidWork) -> None:
    """After a sub-step, put each point's two impulses together, whichever way its rows lay."""
    for index in range(r.joints.count):
        joint = r.joints[index]
        joint.point_impulse = Vec(0.0, 0.0)
        for place in range(joint.begin, min(joint.begin + 2, joint.end)):
            row = r.rows[place]
            if row.part < LOCK:
                joint.point_impulse += linear_of(row.jacobian_b) * row.impulse
        joint.step_point_impulse += joint.point_impulse


@inner
def store_joint(s: State, r: RigidWork, joint: Constraint, lane: int) -> None:
    """Put its impulses in a lane of its block, from where the soft step's own pass stores them."""
    block = s.work.joint_blocks[joint.block]
    block.point.impulse = with_lane(block.point.impulse, lane, joint.point_impulse)
    block.point.step_impulse = with_lane(block.point.step_impulse, lane, joint.step_point_impulse)
    for place in range(joint.begin, joint.end):
        row = r.rows[place]
        if row.part < LOCK or row.part == SWAY:
            continue
        lanes, impulses = block.rows[row.k], block.impulses.rows[row.k]
        total = select(row.part == UPPER, -row.step_impulse, row.step_impulse)
        total += lane_of(lanes.step_impulse, lane)
        lanes.step_impulse = with_lane(lanes.step_impulse, lane, total)
        if row.part == SPRING_ROW:
            impulses.spring = with_lane(impulses.spring, lane, row.impulse)
        elif row.part == MOTOR_ROW:
            impulses.motor = with_lane(impulses.motor, lane, row.impulse)
        elif row.part == UPPER:
            impulses.high = with_lane(impulses.high, lane, row.impulse)
        else:
            impulses.low = with_lane(impulses.low, lane, row.impulse)
