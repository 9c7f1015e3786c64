"""Where joints are: in float64 as a step begins, and then in lanes from their bodies' motion."""

from ecsphys.dynamics.joints.distance import aim_distance
from ecsphys.dynamics.joints.gear import advance_ratchet, aim_gear
from ecsphys.dynamics.joints.hinge import aim_hinge
from ecsphys.dynamics.joints.prismatic import aim_prismatic
from ecsphys.dynamics.joints.pulley import aim_pulley
from ecsphys.dynamics.joints.wheel import aim_wheel
from ecsphys.dynamics.solver.softness import TAU
from ecsphys.jit import Vec, Wide, WideVec, any_lane, gather, inner, rotate, select
from ecsphys.storage.joints import DISTANCE, GEAR, HINGE, PIN, PRISMATIC, PULLEY, WHEEL, Joint
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock, Workspace

SMALL_TURN = 0.25
# Adding this to a float32, and taking it away again, rounds to a whole number.
ROUNDER = 12582912.0


@inner
def measure(s: State, joint: Joint) -> None:
    """Fill in a joint's frame and bearings."""
    a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
    mounting, frame, bearings = joint.mounting, joint.frame, joint.bearings
    arm_a = rotate(a.rotation, mounting.anchors[0] - a.local_center)
    arm_b = rotate(b.rotation, mounting.anchors[1] - b.local_center)
    gap = (b.center - a.center) + (arm_b - arm_a)
    angle = b.angle - mounting.ratio * a.angle - mounting.reference
    if joint.kind != HINGE:
        if joint.kind == PIN:
            gap = (b.center - joint.guides[0]) + arm_b
        elif joint.kind == GEAR:
            advance_ratchet(joint, angle)
            angle -= joint.notch
        elif joint.kind == PULLEY:
            bearings.first = (a.center - joint.guides[0]) + arm_a
            bearings.second = (b.center - joint.guides[1]) + arm_b
        else:
            bearings.first = rotate(a.rotation, joint.guides[0])
    frame.arm_a, frame.arm_b, frame.gap = arm_a, arm_b, gap
    frame.angle, frame.ratio = angle, mounting.ratio


@inner
def _small_sweep(x: Wide) -> WideVec:
    u = x * x
    return Vec(u * (u * (1 / 24 - u * (1 / 720)) - 0.5), x - x * u * (1 / 6 - u * (1 / 120)))


@inner
def sweep_of(turn: Wide) -> WideVec:
    """The cosine less one, and the sine: rotating by it gives how far a vector's tip moves.

    That stays precise on a long arm, where the difference of two rotated vectors would not.
    """
    sweep = _small_sweep(turn)
    if any_lane(abs(turn) > SMALL_TURN):
        whole = (turn * (1.0 / TAU) + ROUNDER) - ROUNDER
        large = _small_sweep((turn - TAU * whole) * (1 / 16))
        for _ in range(4):
            large = 2.0 * large + rotate(large, large)
        sweep = select(abs(turn) > SMALL_TURN, large, sweep)
    return sweep


@inner
def aim(work: Workspace, block: JointBlock) -> None:
    """Bring a block's pose, and so its tie and lines, up to date with its bodies' shifts."""
    start, now, kind = block.start, block.now, block.kind
    a, b = gather(work.shifts, block.ends.read_a), gather(work.shifts, block.ends.read_b)
    sweep_a = sweep_of(a.turn)
    swing_a, swing_b = rotate(sweep_a, start.arm_a), rotate(sweep_of(b.turn), start.arm_b)
    now.arm_a, now.arm_b = start.arm_a + swing_a, start.arm_b + swing_b
    now.gap = start.gap + ((b.offset + swing_b) - (a.offset + swing_a))
    now.angle = start.angle + (b.turn - a.turn)
    if kind == HINGE or kind == PIN:
        aim_hinge(block)
    elif kind == DISTANCE:
        aim_distance(block)
    elif kind == GEAR:
        aim_gear(block, a.turn, b.turn)
    elif kind == PULLEY:
        span_a = block.bearings.first + (a.offset + swing_a)
        aim_pulley(block, span_a, block.bearings.second + (b.offset + swing_b))
    else:
        axis = block.bearings.first + rotate(sweep_a, block.bearings.first)
        if kind == PRISMATIC:
            aim_prismatic(block, axis)
        elif kind == WHEEL:
            aim_wheel(block, axis)
