"""A line: one way in which two bodies move against each other, and what drives or stops it."""

from ecsphys.dynamics.solver.constraint_bodies import Pair, inverse
from ecsphys.dynamics.solver.softness import TAU
from ecsphys.jit import Lanes, Vec, Wide, WideVec, clamp, cross, dot, inner, lane_bits, select, wide
from ecsphys.storage.joints import LINE_BITS, MOTOR, RANGE, SPRING, STOP, WHOLE_LINE, Drive, Effort
from ecsphys.storage.workspace import Ends, JointBlock, Line, Workspace, Wrench

# What is left of a line's mobility below this share, once others are taken out of it, is rounding.
FAINT = 1e-7


@inner
def parts_of(block: JointBlock, k: int) -> int:
    """The parts that line `k` has in any lane. The other lanes get impulses of exactly zero."""
    return block.parts >> (LINE_BITS * k) & WHOLE_LINE


@inner
def speed_of(pair: Pair, wrench: Wrench) -> Wide:
    linear = dot(pair.b.linear, wrench.linear_b) - dot(pair.a.linear, wrench.linear_a)
    return linear + (pair.b.spin * wrench.turn_b - pair.a.spin * wrench.turn_a)


@inner
def exert(pair: Pair, ends: Ends, wrench: Wrench, impulse: Wide) -> None:
    pair.a.linear -= wrench.linear_a * (ends.inverse_mass_a * impulse)
    pair.b.linear += wrench.linear_b * (ends.inverse_mass_b * impulse)
    pair.a.spin -= wrench.turn_a * (ends.inverse_inertia_a * impulse)
    pair.b.spin += wrench.turn_b * (ends.inverse_inertia_b * impulse)


@inner
def add_wrench(total: Wrench, wrench: Wrench, amount: Wide) -> None:
    total.linear_a += wrench.linear_a * amount
    total.linear_b += wrench.linear_b * amount
    total.turn_a += wrench.turn_a * amount
    total.turn_b += wrench.turn_b * amount


@inner
def set_wrench(wrench: Wrench, direction: WideVec, arm_a: WideVec, arm_b: WideVec) -> None:
    wrench.linear_a = wrench.linear_b = direction
    wrench.turn_a, wrench.turn_b = cross(arm_a, direction), cross(arm_b, direction)


@inner
def coupling(ends: Ends, first: Wrench, second: Wrench) -> Wide:
    """The speed that a unit impulse on one line gives along another."""
    a = ends.inverse_mass_a * dot(first.linear_a, second.linear_a)
    b = ends.inverse_mass_b * dot(first.linear_b, second.linear_b)
    turning_a = ends.inverse_inertia_a * first.turn_a * second.turn_a
    return a + b + turning_a + ends.inverse_inertia_b * first.turn_b * second.turn_b


@inner
def mobility(line: Line, ends: Ends) -> Wide:
    return coupling(ends, line.wrench, line.wrench)


@inner
def aim_slide(line: Line, ends: Ends, direction: WideVec, arm_a: WideVec, arm_b: WideVec) -> None:
    set_wrench(line.wrench, direction, arm_a, arm_b)
    line.mass = inverse(mobility(line, ends))


@inner
def aim_turn(line: Line, ends: Ends, angle: Wide, ratio: Wide) -> None:
    line.wrench.linear_a = line.wrench.linear_b = wide(Vec(0.0, 0.0))
    line.wrench.turn_a, line.wrench.turn_b = ratio, 1.0
    line.position = angle
    line.mass = inverse(ends.inverse_inertia_a * ratio * ratio + ends.inverse_inertia_b)


@inner
def reweigh(line: Line, ends: Ends) -> None:
    """Find a line's mass again, after others were taken out of it."""
    least = FAINT * inverse(line.mass)
    line.mass = inverse(max(mobility(line, ends), least))


@inner
def decouple(line: Line, ends: Ends, locked: Line) -> None:
    """Make a line's impulses leave a locked line alone, so that one pass solves both exactly."""
    share = coupling(ends, line.wrench, locked.wrench) * locked.mass
    add_wrench(line.wrench, locked.wrench, -share)
    line.position -= share * locked.position
    reweigh(line, ends)


@inner
def spring_terms(hertz: Wide, damping_ratio: Wide, h: float, stiffening: Wide) -> tuple[Wide, Wide]:
    """A spring's impulse, for a unit mass, by its stretch and by its speed after the impulse.

    Taking the stretch at the end of the sub-step, as the soft step does, is always stable but
    damps. Taking it at the start keeps energy. This leans to the end only as far as stability
    needs, given that the fastest mode is `stiffening` times as stiff.
    """
    turn = TAU * h * hertz
    stiffness = turn * turn
    lean = min(2.0 * stiffness * stiffening, 1.0)
    return stiffness / h, stiffness * lean + 2.0 * damping_ratio * turn


@inner
def prepare_line(line: Line, drive: Lanes[Drive], h: float) -> None:
    pull, drag = spring_terms(drive.hertz, drive.damping_ratio, h, wide(1.0))
    line.spring_rate, line.spring_scale = pull / (1.0 + drag), drag / (1.0 + drag)
    line.total = 0.0


@inner
def impulse_of(effort: Lanes[Effort]) -> Wide:
    return effort.spring + effort.motor + (effort.low - effort.high)


@inner
def _motor_speed(line: Line, drive: Lanes[Drive], h: float) -> Wide:
    """A motor eases into a limit, since an unlimited one would force its way through."""
    rate = 0.25 / h
    low, high = (drive.low - line.position) * rate, (drive.high - line.position) * rate
    return clamp(drive.motor_speed, low, high)


@inner
def running_motors(block: JointBlock, k: int, h: float) -> int:
    """A bit for each lane whose motor is turning freely, however slowly."""
    line, drive = block.lines[k], block.drives.lines[k]
    free = (_motor_speed(line, drive, h) == drive.motor_speed) & (line.mass > 0.0)
    coping = abs(block.efforts.lines[k].motor) < drive.motor_strength * h
    return lane_bits(free & coping & (drive.motor_speed != 0.0))


@inner
def _stop(work: Workspace, soft: bool, room: Wide, apart: bool, mass: Wide, free: Wide) -> Wide:
    """The impulse at a limit, where `free` would just stop the motion. Room may be used up."""
    scale = select(apart, 1.0, work.joint.mass_scale if soft else 1.0)
    rate = work.joint.mass_scale * work.joint.bias_rate if soft else 0.0
    return scale * free - mass * (room * select(apart, 1.0 / work.h, rate))


@inner
def solve_line(work: Workspace, block: JointBlock, pair: Pair, k: int, soft: bool) -> None:
    """The relaxing pass is not `soft`: it leaves springs alone, and corrects no position."""
    line, drive, effort = block.lines[k], block.drives.lines[k], block.efforts.lines[k]
    parts, h = parts_of(block, k), work.h
    # Momentum along the line. Following it here lets all the parts share one push.
    momentum, change = line.mass * speed_of(pair, line.wrench), wide(0.0)
    if soft and parts & SPRING != 0:
        stretch = line.mass * (line.position - drive.target)
        total = line.spring_scale * (effort.spring - momentum) - line.spring_rate * stretch
        total = clamp(total, -h * drive.spring_strength, h * drive.spring_strength)
        change += total - effort.spring
        effort.spring = total
    if parts & MOTOR != 0:
        total = effort.motor + line.mass * _motor_speed(line, drive, h) - (momentum + change)
        total = clamp(total, -h * drive.motor_strength, h * drive.motor_strength)
        change += total - effort.motor
        effort.motor = total
    ranged = drive.low < drive.high
    if parts & STOP != 0:
        room, free = line.position - drive.low, effort.low - (momentum + change)
        total = _stop(work, soft, room, ranged & (room > 0.0), line.mass, free)
        total = select(ranged, max(total, 0.0), total)
        total = select(line.mass > 0.0, total, 0.0)
        change += total - effort.low
        effort.low = total
    if parts & RANGE != 0:
        room, free = drive.high - line.position, effort.high + (momentum + change)
        total = _stop(work, soft, room, room > 0.0, line.mass, free)
        total = select(ranged & (line.mass > 0.0), max(total, 0.0), 0.0)
        change -= total - effort.high
        effort.high = total
    exert(pair, block.ends, line.wrench, change)
    if not soft:
        line.total += impulse_of(effort)
