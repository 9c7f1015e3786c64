"""Joints as a plugin's solver gets them: constraint rows, whatever their kind.

The rows are read from the built-in solver's own blocks, so each kind's geometry is written once. A
joint gives each of its rows that is in use, and then two for its point constraint.
"""

from ecsphys.bridge.solver_problem import Problem
from ecsphys.dynamics.joints.blocks import lay_out_joints
from ecsphys.dynamics.joints.jacobians import update_jacobians
from ecsphys.dynamics.joints.plugin import FIRST_LOCK
from ecsphys.dynamics.joints.rows import leverage_of
from ecsphys.dynamics.joints.solve import find_broken_joints, prepare_joints, store_joints
from ecsphys.dynamics.solver.integration import gather_bodies
from ecsphys.jit import LANES, TAU, Row, Table, Vec, inner, kernel, lane_of, select, with_lane
from ecsphys.storage.joints import PLUGIN, POINT, ROW_BITS, ROWS, UNLIMITED, WHOLE_ROW, Joint
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock

INFINITY = float("inf")


class RowJacobian(Row):
    linear_a: Vec
    angular_a: float
    linear_b: Vec
    angular_b: float


class PartImpulses(Row):
    spring: float
    motor: float
    limit: float


class JointColumns(Row):
    """`SolverJoints`, by the same names."""

    bodies: Table[int]
    positions: Table[float]
    jacobians: Table[RowJacobian]
    paired: Table[bool]
    low: Table[float]
    high: Table[float]
    targets: Table[float]
    stiffness: Table[float]
    damping: Table[float]
    spring_strengths: Table[float]
    motor_speeds: Table[float]
    motor_strengths: Table[float]
    impulses: Table[PartImpulses]


class JointPlaces(Row):
    firsts: Table[int]  # by joint, its first constraint row
    parts: Table[int]  # by joint, as they were when the plugin got it


@inner
def _has_row(parts: int, k: int) -> bool:
    return parts >> (ROW_BITS * k) & WHOLE_ROW != 0


@inner
def _bound(value: float) -> float:
    return select(abs(value) < 0.5 * UNLIMITED, value, value * INFINITY)


@kernel
def prepare_blocks(s: State) -> bool:
    """Lay out the joints as the step begins. Returns False if they need more room."""
    if not lay_out_joints(s):
        return False
    s.work.h = s.settings.dt / s.settings.substeps
    gather_bodies(s, 0, (s.awake.count + LANES - 1) // LANES)
    prepare_joints(s, 0, s.work.joint_blocks.count)
    return True


@kernel
def count_rows(s: State, places: JointPlaces) -> int:
    total = 0
    for index in range(s.work.joint_blocks.count):
        block = s.work.joint_blocks[index]
        for lane in range(block.count):
            parts = s.joints[block.joints[lane]].parts
            places.firsts[block.joints[lane]], places.parts[block.joints[lane]] = total, parts
            total += 2 * int(parts & POINT != 0)
            for k in range(ROWS):
                total += int(_has_row(parts, k))
    return total


@inner
def _set_spring(out: JointColumns, row: int, mass: float, hertz: float, ratio: float) -> None:
    omega = TAU * hertz
    out.stiffness[row], out.damping[row] = mass * omega * omega, 2.0 * mass * ratio * omega


@inner
def _read_point(
    s: State, block: JointBlock, lane: int, joint: Joint, out: JointColumns, row: int
) -> None:
    point, bodies = joint.point, block.bodies
    linear = lane_of(bodies.inverse_mass_a + bodies.inverse_mass_b, lane)
    if linear == 0.0:
        linear = lane_of(leverage_of(bodies, block.now.arm_a, block.now.arm_b), lane)
    rigid = point.rigid > 0.0
    springy, rubs = point.hertz > 0.0 and not rigid, point.hertz == 0.0 and not rigid
    impulse = joint.reaction.point_impulse * s.settings.substeps
    for k in range(2):
        at, along = row + k, select(k == 0, impulse.x, impulse.y)
        out.paired[at], out.targets[at], out.motor_speeds[at] = k == 0, 0.0, 0.0
        out.low[at], out.high[at] = select(rigid, 0.0, -INFINITY), select(rigid, 0.0, INFINITY)
        mass = 1.0 / linear if springy and linear > 0.0 else 0.0
        _set_spring(out, at, mass, point.hertz, point.damping_ratio)
        out.spring_strengths[at] = select(springy, _bound(point.strength), 0.0)
        out.motor_strengths[at] = select(rubs, _bound(point.strength), 0.0)
        impulses = out.impulses[at]
        impulses.spring, impulses.motor = select(springy, along, 0.0), select(rubs, along, 0.0)
        impulses.limit = select(rigid, along, 0.0)


@kernel
def read_joints(s: State, p: Problem, places: JointPlaces, out: JointColumns) -> None:
    """All but what `measure_joints` gives."""
    substeps = s.settings.substeps
    for index in range(s.work.joint_blocks.count):
        block = s.work.joint_blocks[index]
        for lane in range(block.count):
            joint = s.joints[block.joints[lane]]
            row = first = places.firsts[block.joints[lane]]
            for k in range(ROWS):
                if _has_row(joint.parts, k):
                    settings, last = joint.settings.rows[k], joint.impulses.rows[k]
                    out.low[row], out.high[row] = _bound(settings.low), _bound(settings.high)
                    is_lock = joint.kind == PLUGIN and k == FIRST_LOCK
                    out.paired[row] = is_lock and _has_row(joint.parts, k + 1)
                    out.targets[row] = settings.target
                    mass = lane_of(block.rows[k].effective_mass, lane)
                    _set_spring(out, row, mass, settings.hertz, settings.damping_ratio)
                    out.spring_strengths[row] = _bound(settings.spring_strength)
                    out.motor_speeds[row] = settings.motor_speed
                    out.motor_strengths[row] = _bound(settings.motor_strength)
                    impulses = out.impulses[row]
                    impulses.spring, impulses.motor = last.spring * substeps, last.motor * substeps
                    impulses.limit = (last.low - last.high) * substeps
                    row += 1
            if joint.parts & POINT != 0:
                _read_point(s, block, lane, joint, out, row)
                row += 2
            for each in range(first, row):
                out.bodies[2 * each] = p.places[block.bodies.read_a[lane]]
                out.bodies[2 * each + 1] = p.places[block.bodies.read_b[lane]]


@kernel
def move_joints(s: State, p: Problem, offsets: Table[Vec], turns: Table[float]) -> None:
    work = s.work
    for index in range(p.bodies.count):
        delta = work.delta_poses[p.bodies[index].index]
        delta.offset, delta.turn = offsets[index + 1], turns[index + 1]
    for index in range(work.joint_blocks.count):
        update_jacobians(work, work.joint_blocks[index], True)


@kernel
def measure_joints(s: State, places: JointPlaces, out: JointColumns) -> None:
    """Give the rows' positions and Jacobians. One that can move nothing gets a Jacobian of zero."""
    for index in range(s.work.joint_blocks.count):
        block = s.work.joint_blocks[index]
        for lane in range(block.count):
            row, parts = places.firsts[block.joints[lane]], places.parts[block.joints[lane]]
            for k in range(ROWS):
                if _has_row(parts, k):
                    lanes, jacobian = block.rows[k].jacobian, out.jacobians[row]
                    live = select(lane_of(block.rows[k].effective_mass, lane) > 0.0, 1.0, 0.0)
                    out.positions[row] = lane_of(block.rows[k].position, lane)
                    jacobian.linear_a = lane_of(lanes.linear_a, lane) * -live
                    jacobian.angular_a = lane_of(lanes.angular_a, lane) * -live
                    jacobian.linear_b = lane_of(lanes.linear_b, lane) * live
                    jacobian.angular_b = lane_of(lanes.angular_b, lane) * live
                    row += 1
            if parts & POINT != 0:
                a, b = lane_of(block.now.arm_a, lane), lane_of(block.now.arm_b, lane)
                gap, x, y = lane_of(block.now.gap, lane), out.jacobians[row], out.jacobians[row + 1]
                out.positions[row], out.positions[row + 1] = gap.x, gap.y
                x.linear_a, x.angular_a = Vec(-1.0, 0.0), a.y
                x.linear_b, x.angular_b = Vec(1.0, 0.0), -b.y
                y.linear_a, y.angular_a = Vec(0.0, -1.0), -a.x
                y.linear_b, y.angular_b = Vec(0.0, 1.0), b.x


@inner
def _sum(impulses: PartImpulses) -> float:
    return impulses.spring + impulses.motor + impulses.limit


@kernel
def take_joint_impulses(s: State, places: JointPlaces, given: Table[PartImpulses]) -> None:
    """Store a plugin's totals, and the reactions that they make at the blocks' present pose."""
    share = 1.0 / s.settings.substeps
    for index in range(s.work.joint_blocks.count):
        block = s.work.joint_blocks[index]
        for lane in range(LANES):
            # A spare lane repeats the first, and so writes just what the first writes.
            row, parts = places.firsts[block.joints[lane]], places.parts[block.joints[lane]]
            for k in range(ROWS):
                if _has_row(parts, k):
                    own, last = given[row], block.impulses.rows[k]
                    settings = s.joints[block.joints[lane]].settings.rows[k]
                    low = select(settings.low >= settings.high, own.limit, max(own.limit, 0.0))
                    last.spring = with_lane(last.spring, lane, own.spring * share)
                    last.motor = with_lane(last.motor, lane, own.motor * share)
                    last.low = with_lane(last.low, lane, low * share)
                    last.high = with_lane(last.high, lane, (low - own.limit) * share)
                    total = block.rows[k].step_impulse
                    block.rows[k].step_impulse = with_lane(total, lane, _sum(own))
                    row += 1
            if parts & POINT != 0:
                point, both = block.point, Vec(_sum(given[row]), _sum(given[row + 1]))
                point.step_impulse = with_lane(point.step_impulse, lane, both)
                point.impulse = with_lane(point.impulse, lane, both * share)
    store_joints(s, 0, s.work.joint_blocks.count)


@kernel
def finish_joints(s: State) -> None:
    find_broken_joints(s)


@inner
def _share_out(total: float, out: PartImpulses) -> None:
    """Give what a row's parts lack of its total to the one that is likeliest to have done it."""
    lack = total - _sum(out)
    if out.limit != 0.0 or (out.motor == 0.0 and out.spring == 0.0):
        out.limit += lack
    elif out.motor != 0.0:
        out.motor += lack
    else:
        out.spring += lack


@kernel
def read_trial_joints(s: State, places: JointPlaces, out: Table[PartImpulses]) -> None:
    """The totals of the built-in solver. A rigid island's blocks come last, and so prevail."""
    substeps = s.settings.substeps
    for index in range(s.work.joint_blocks.count):
        block = s.work.joint_blocks[index]
        for lane in range(block.count):
            joint = s.joints[block.joints[lane]]
            row, parts = places.firsts[block.joints[lane]], places.parts[block.joints[lane]]
            for k in range(ROWS):
                if _has_row(parts, k):
                    own, last = out[row], joint.impulses.rows[k]
                    own.spring, own.motor = last.spring * substeps, last.motor * substeps
                    own.limit = (last.low - last.high) * substeps
                    _share_out(lane_of(block.rows[k].step_impulse, lane), own)
                    row += 1
            for k in range(2 if parts & POINT != 0 else 0):
                both, own = lane_of(block.point.step_impulse, lane), out[row + k]
                along, rigid = select(k == 0, both.x, both.y), joint.point.rigid > 0.0
                own.limit = select(rigid, along, 0.0)
                own.spring = select(joint.point.hertz > 0.0 and not rigid, along, 0.0)
                own.motor = along - own.limit - own.spring
