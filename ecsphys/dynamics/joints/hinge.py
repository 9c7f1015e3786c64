"""A tie and a turn: the revolute, weld, motor, friction and pin joints."""

from ecsphys.dynamics.joints.point import weigh_tie
from ecsphys.dynamics.joints.rows import aim_turn, parts_of, reweigh, set_wrench
from ecsphys.jit import cross, dot, inner, left, wide
from ecsphys.storage.joints import LOOSE_TIE, TURN
from ecsphys.storage.workspace import JointBlock


@inner
def aim_hinge(block: JointBlock) -> None:
    linear, scale = weigh_tie(block)
    if parts_of(block, TURN) == 0:
        return
    ends, line, a, b = block.ends, block.lines[TURN], block.now.arm_a, block.now.arm_b
    aim_turn(line, ends, block.now.angle, wide(1.0))
    # A torque comes with the impulse that a rigid tie would answer it with. So it meets the
    # inertia about the hinge, which gives a spring its true frequency and a limit a firm stop.
    turn_a, turn_b = a * ends.inverse_inertia_a, b * ends.inverse_inertia_b
    answer = left(turn_a + turn_b) * linear + (b - a) * cross(turn_a, turn_b)
    if block.parts & LOOSE_TIE != 0:
        scale *= block.loose.rigid
    set_wrench(line.wrench, answer * -scale, a, b)
    line.wrench.turn_a += 1.0
    line.wrench.turn_b += 1.0
    line.position += dot(line.wrench.linear_b, block.now.gap)
    reweigh(line, ends)
