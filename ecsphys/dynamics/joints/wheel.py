"""The wheel joint: b's anchor slides on an axis that turns with a, and b turns freely."""

from ecsphys.dynamics.joints.rows import aim_slide, aim_turn
from ecsphys.jit import WideVec, dot, inner, left, wide
from ecsphys.storage.joints import ACROSS, ALONG, TURN
from ecsphys.storage.workspace import JointBlock


@inner
def aim_wheel(block: JointBlock, axis: WideVec) -> None:
    now, ends, along, across = block.now, block.ends, block.lines[ALONG], block.lines[ACROSS]
    # Body a is pushed where b's anchor is now, not at its own.
    reach = now.arm_a + now.gap
    aim_slide(along, ends, axis, reach, now.arm_b)
    aim_slide(across, ends, left(axis), reach, now.arm_b)
    along.position, across.position = dot(now.gap, axis), dot(now.gap, left(axis))
    aim_turn(block.lines[TURN], ends, now.angle, wide(1.0))
