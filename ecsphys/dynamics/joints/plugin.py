"""A plugin's joint: its own compiled function gives each row's position and Jacobian.

The first row is like any other, with a spring, a motor and limits. The other two are locks, and are
solved together, as a point constraint's two directions are:

    K     = [k11 k12; k12 k22],  with kij = J_i M^-1 J_j^T
    total = scale impulse - K^-1 (scale J v + rate position)

K is factored by a step of Gram-Schmidt, which survives long arms in float32. The first lock's
effective mass is that of J_1 - share J_2, where share = k12 / k22. The first row then takes in the
locks' response to it, as a hinge's angular row does, so one pass solves all three.

A joint whose function raises, or returns what is not finite, is slack until it recovers.
"""

from ecsphys.dynamics.joints.rows import (
    DEAD_CENTRE_RATIO,
    MIN_INVERSE_MASS_RATIO,
    add_scaled,
    apply_impulse,
    inverse_effective_mass,
    k_entry,
    leverage_of,
    parts_of,
    relative_velocity,
    update_effective_mass,
)
from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities, inverse
from ecsphys.jit import (
    LANES,
    Vec,
    Wide,
    any_lane,
    call,
    dot,
    inner,
    lane_bits,
    local,
    lowest_bit,
    select,
    wide,
    with_lane,
)
from ecsphys.storage.joints import ROWS, Joint
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ConstraintRow, Jacobian, JointBlock, Workspace

DRIVEN_ROW, FIRST_LOCK, SECOND_LOCK = range(ROWS)
ALL_LANES = (1 << LANES) - 1

USABLE = 1e30
"""A position or a K beyond this is as good as infinite."""


@inner
def fill_plugin_lane(s: State, block: JointBlock, lane: int, joint: Joint) -> None:
    """Call for each lane in turn, once its joint's pose has been measured."""
    lanes, entry = block.plugin, s.work.plugin_joints[block.joints[lane]]
    a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
    lanes.callbacks[lane], lanes.fields[lane] = entry.callback, entry.fields
    lanes.mixed = lane > 0 and (lanes.mixed or entry.callback != lanes.callbacks[0])
    anchor = a.center + joint.pose.arm_a
    lanes.anchor_x[lane], lanes.anchor_y[lane] = anchor.x, anchor.y
    lanes.angle_a[lane], lanes.angle_b[lane] = a.angle, b.angle


@inner
def _measure(work: Workspace, block: JointBlock, lane: int, lanes: int) -> bool:
    """Run one lane's function for some lanes. Returns whether it finished."""
    callback = work.callbacks[block.plugin.callbacks[lane]]
    block.plugin.finished = False
    call(callback.address, block, callback.cells, lanes, 0)
    return block.plugin.finished


@inner
def _measure_alike(work: Workspace, block: JointBlock, lanes: int) -> None:
    """All at once, unless one fails. Then one by one, to find out which."""
    if _measure(work, block, lowest_bit(lanes), lanes):
        return
    for lane in range(LANES):
        if lanes >> lane & 1 != 0 and not _measure(work, block, lane, 1 << lane):
            row = block.rows[SECOND_LOCK]
            row.position = with_lane(row.position, lane, 2.0 * USABLE)


@inner
def _measure_all(work: Workspace, block: JointBlock) -> None:
    """One call for each class of joint in the block."""
    callbacks = block.plugin.callbacks
    for first in range(LANES if block.plugin.mixed else 1):
        alike = 0
        for lane in range(LANES):
            alike |= int(callbacks[lane] == callbacks[first]) << lane
        if lowest_bit(alike) == first:
            _measure_alike(work, block, alike)


@inner
def _slacken(work: Workspace, block: JointBlock, usable: bool) -> None:
    work.failed_joint = 1 + block.joints[lowest_bit(~lane_bits(usable))]
    for k in range(ROWS):
        row, jacobian = block.rows[k], block.rows[k].jacobian
        row.position = select(usable, row.position, 0.0)
        jacobian.linear_a = select(usable, jacobian.linear_a, wide(Vec(0.0, 0.0)))
        jacobian.linear_b = select(usable, jacobian.linear_b, wide(Vec(0.0, 0.0)))
        jacobian.angular_a = select(usable, jacobian.angular_a, 0.0)
        jacobian.angular_b = select(usable, jacobian.angular_b, 0.0)


@inner
def _least_k(block: JointBlock, row: ConstraintRow) -> Wide:
    """Between pinned bodies, a row may be at a dead centre. See `rows.py`."""
    bodies, jacobian = block.bodies, row.jacobian
    pinned = bodies.inverse_mass_a + bodies.inverse_mass_b == 0.0
    if not any_lane(pinned):
        return wide(0.0)
    size = max(dot(jacobian.linear_a, jacobian.linear_a), dot(jacobian.linear_b, jacobian.linear_b))
    leverage = leverage_of(bodies, block.now.arm_a, block.now.arm_b)
    return select(pinned, DEAD_CENTRE_RATIO * size * leverage, 0.0)


@inner
def _factor_locks(block: JointBlock) -> None:
    bodies, first, second = block.bodies, block.rows[FIRST_LOCK], block.rows[SECOND_LOCK]
    k22 = inverse_effective_mass(second, bodies)
    raised = max(k22, _least_k(block, second))
    second.effective_mass = inverse(raised)
    share = k_entry(bodies, first.jacobian, second.jacobian) * second.effective_mass
    rest = local(Jacobian)
    rest.linear_a, rest.linear_b = first.jacobian.linear_a, first.jacobian.linear_b
    rest.angular_a, rest.angular_b = first.jacobian.angular_a, first.jacobian.angular_b
    add_scaled(rest, second.jacobian, -share)
    k11 = k_entry(bodies, rest, rest) + share * share * (raised - k22)
    least = max(_least_k(block, first), MIN_INVERSE_MASS_RATIO * share * share * raised)
    first.effective_mass, block.plugin.share = inverse(max(k11, least)), share


@inner
def _times_effective_mass(block: JointBlock, first: Wide, second: Wide) -> tuple[Wide, Wide]:
    """K^-1 times a number for each lock."""
    share = block.plugin.share
    on_first = block.rows[FIRST_LOCK].effective_mass * (first - share * second)
    return on_first, block.rows[SECOND_LOCK].effective_mass * second - share * on_first


@inner
def _decouple_driven(block: JointBlock) -> None:
    bodies, row = block.bodies, block.rows[DRIVEN_ROW]
    first, second = block.rows[FIRST_LOCK], block.rows[SECOND_LOCK]
    row.effective_mass = inverse(max(inverse_effective_mass(row, bodies), _least_k(block, row)))
    of_first, of_second = _times_effective_mass(
        block,
        k_entry(bodies, row.jacobian, first.jacobian),
        k_entry(bodies, row.jacobian, second.jacobian),
    )
    add_scaled(row.jacobian, first.jacobian, -of_first)
    add_scaled(row.jacobian, second.jacobian, -of_second)
    row.position -= of_first * first.position + of_second * second.position
    alone = row.effective_mass
    update_effective_mass(row, bodies)
    row.effective_mass = select((of_first == 0.0) & (of_second == 0.0), alone, row.effective_mass)


@inner
def update_plugin_jacobians(work: Workspace, block: JointBlock, decoupled: bool) -> None:
    """Call when `block.now` and `block.plugin` have followed the bodies."""
    block.plugin.driven = parts_of(block, DRIVEN_ROW) != 0
    _measure_all(work, block)
    size = wide(0.0)
    for k in range(DRIVEN_ROW if block.plugin.driven else FIRST_LOCK, ROWS):
        size += abs(block.rows[k].position) + inverse_effective_mass(block.rows[k], block.bodies)
    # NaN fails every comparison.
    if lane_bits(size < USABLE) != ALL_LANES:
        _slacken(work, block, size < USABLE)
    if decoupled:
        _factor_locks(block)
        if block.plugin.driven:
            _decouple_driven(block)


@inner
def prepare_locks(block: JointBlock) -> None:
    """For a block with nothing else, which need not fetch its joints' settings."""
    for k in range(FIRST_LOCK, ROWS):
        block.settings.rows[k].low = block.settings.rows[k].high = 0.0
        block.rows[k].step_impulse = 0.0


@inner
def solve_locks(work: Workspace, block: JointBlock, velocities: BodyVelocities, soft: bool) -> None:
    """The relaxing pass is not `soft`, and corrects no error."""
    first, second = block.rows[FIRST_LOCK], block.rows[SECOND_LOCK]
    scale = work.joint.mass_scale if soft else 1.0
    rate = work.joint.mass_scale * work.joint.bias_rate if soft else 0.0
    answers = _times_effective_mass(
        block,
        scale * relative_velocity(velocities, first.jacobian) + rate * first.position,
        scale * relative_velocity(velocities, second.jacobian) + rate * second.position,
    )
    for k in range(FIRST_LOCK, ROWS):
        row, impulses = block.rows[k], block.impulses.rows[k]
        answer = answers[0] if k == FIRST_LOCK else answers[1]
        total = select(row.effective_mass > 0.0, scale * impulses.low - answer, 0.0)
        apply_impulse(velocities, block.bodies, row.jacobian, total - impulses.low)
        impulses.low = total
        if not soft:
            row.step_impulse += total
