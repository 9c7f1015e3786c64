"""The solver's passes over ranges of joint blocks.

Unlike a contact, a joint follows its bodies' turning from one sub-step to the next. The relaxing
pass aims it anew, and the next sub-step's solve goes on with that pose.
"""

from ecsphys.dynamics.islands.awake import rouse
from ecsphys.dynamics.joints.jacobians import aim, measure
from ecsphys.dynamics.joints.point import loosen_tie, relax_tie, solve_tie
from ecsphys.dynamics.joints.rows import (
    add_wrench,
    exert,
    impulse_of,
    parts_of,
    prepare_line,
    running_motors,
    set_wrench,
    solve_line,
)
from ecsphys.dynamics.solver.constraint_bodies import (
    Pair,
    load_masses,
    read_pair,
    set_lane,
    write_pair,
)
from ecsphys.jit import (
    LANES,
    Lanes,
    Row,
    Vec,
    WideVec,
    cross,
    gather_field,
    inner,
    length,
    local,
    prefetch,
    scatter_field,
    wide,
)
from ecsphys.storage.bodies import AT_REST, DISCARD
from ecsphys.storage.joints import (
    ALL_LINES,
    ALL_MOTORS,
    BREAKS,
    HINGE,
    LINES,
    LOOSE_TIE,
    MOTOR,
    PIN,
    TIE,
    JointLoad,
)
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock, Wrench


class _Stored(Row):
    load: Lanes[JointLoad]
    wrench: Wrench


@inner
def _start_wrench(wrench: Wrench, block: JointBlock, tie: WideVec) -> None:
    set_wrench(wrench, tie, block.now.arm_a, block.now.arm_b)


@inner
def _add_lines(wrench: Wrench, block: JointBlock, sign: float) -> None:
    for k in range(LINES):
        if parts_of(block, k) != 0:
            add_wrench(wrench, block.lines[k].wrench, sign * impulse_of(block.efforts.lines[k]))


@inner
def _enter(s: State, block: JointBlock, coming: JointBlock) -> None:
    """A spare lane repeats the first, and so writes just what the first writes."""
    ends, parts = block.ends, 0
    block.kind = s.joints[block.joints[0]].kind
    for lane in range(LANES):
        if lane >= block.count:
            block.joints[lane] = block.joints[0]
        ahead = s.joints[coming.joints[min(lane, coming.count - 1)]]
        prefetch(ahead)
        prefetch(ahead.mounting)
        prefetch(ahead.frame)
        joint = s.joints[block.joints[lane]]
        measure(s, joint)
        set_lane(s, ends, lane, joint.bodies[0], joint.bodies[1])
        if block.kind == PIN:
            ends.read_a[lane], ends.write_a[lane] = AT_REST, DISCARD
        parts |= joint.parts
    block.parts = parts


@inner
def prepare_joints(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.joint_blocks[index]
        _enter(s, block, work.joint_blocks[min(index + 1, end - 1)])
        read_pair(work, block.ends, pair)
        load_masses(work, block.ends, pair)
        block.start = gather_field(s.joints, block.joints, "frame")
        block.tie.impulse = gather_field(s.joints, block.joints, "load").tie
        block.tie.total = wide(Vec(0.0, 0.0))
        if block.kind != HINGE:
            block.bearings = gather_field(s.joints, block.joints, "bearings")
        if block.parts & LOOSE_TIE != 0:
            block.now.arm_a, block.now.arm_b = block.start.arm_a, block.start.arm_b
            loosen_tie(work, block, gather_field(s.joints, block.joints, "tie"))
        aim(work, block)
        _start_wrench(block.owed, block, block.tie.impulse)
        if block.parts & ALL_LINES != 0:
            block.drives = gather_field(s.joints, block.joints, "drives")
            block.efforts = gather_field(s.joints, block.joints, "efforts")
            for k in range(LINES):
                if parts_of(block, k) != 0:
                    prepare_line(block.lines[k], block.drives.lines[k], work.h)
            _add_lines(block.owed, block, 1.0)


@inner
def warm_start_joints(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.joint_blocks[index]
        read_pair(work, block.ends, pair)
        exert(pair, block.ends, block.owed, wide(1.0))
        write_pair(work, block.ends, pair)


@inner
def solve_joints(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.joint_blocks[index]
        read_pair(work, block.ends, pair)
        if work.substep > 0:
            exert(pair, block.ends, block.owed, wide(1.0))
        for k in range(LINES if block.parts & ALL_LINES != 0 else 0):
            if parts_of(block, k) != 0:
                solve_line(work, block, pair, k, True)
        if block.parts & TIE != 0:
            solve_tie(work, block, pair)
        write_pair(work, block.ends, pair)


@inner
def relax_joints(s: State, begin: int, end: int) -> None:
    """The next sub-step repeats this one's impulses as they were aimed, and is owed the rest."""
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.joint_blocks[index]
        owed, now, has_lines = block.owed, block.now, block.parts & ALL_LINES != 0
        arm_a, arm_b = now.arm_a, now.arm_b
        owed.linear_a = owed.linear_b = wide(Vec(0.0, 0.0))
        owed.turn_a = owed.turn_b = 0.0
        if has_lines:
            _add_lines(owed, block, -1.0)
        aim(work, block)
        if has_lines:
            _add_lines(owed, block, 1.0)
        owed.turn_a += cross(now.arm_a - arm_a, block.tie.impulse)
        owed.turn_b += cross(now.arm_b - arm_b, block.tie.impulse)
        read_pair(work, block.ends, pair)
        for k in range(LINES if has_lines else 0):
            if parts_of(block, k) != 0:
                solve_line(work, block, pair, k, False)
        if block.parts & TIE != 0:
            relax_tie(block, pair)
        write_pair(work, block.ends, pair)


@inner
def store_joints(s: State, begin: int, end: int) -> None:
    out, rate = local(_Stored), 1.0 / s.tuning.dt
    load, wrench = out.load, out.wrench
    load.padding[0] = load.padding[1] = load.padding[2] = wide(0.0)
    for index in range(begin, end):
        block = s.work.joint_blocks[index]
        _start_wrench(wrench, block, block.tie.total)
        if block.parts & ALL_LINES != 0:
            scatter_field(s.joints, block.joints, "efforts", block.efforts)
            for k in range(LINES):
                if parts_of(block, k) != 0:
                    add_wrench(wrench, block.lines[k].wrench, block.lines[k].total)
        load.tie, load.force = block.tie.impulse, wrench.linear_b * rate
        load.torque = (wrench.turn_b - cross(block.now.arm_b, wrench.linear_b)) * rate
        scatter_field(s.joints, block.joints, "load", load)


@inner
def review_joints(s: State) -> None:
    """List the joints that broke, and keep running motors awake. Not for threads."""
    work = s.work
    for index in range(work.joint_blocks.count):
        block, running = work.joint_blocks[index], 0
        if block.parts & (ALL_MOTORS | BREAKS) == 0:
            continue
        for k in range(LINES):
            if parts_of(block, k) & MOTOR != 0:
                running |= running_motors(block, k, work.h)
        for lane in range(block.count):
            joint = s.joints[block.joints[lane]]
            if running >> lane & 1 != 0:
                rouse(s, joint.bodies[0])
                rouse(s, joint.bodies[1])
            torn = length(joint.load.force) > joint.mounting.break_force
            if torn or abs(joint.load.torque) > joint.mounting.break_torque:
                work.broken_joints.append(block.joints[lane])
