"""The pulley joint: one line, which measures a's span plus `ratio` times b's."""

from ecsphys.dynamics.joints.rows import mobility
from ecsphys.dynamics.solver.constraint_bodies import inverse
from ecsphys.jit import WideVec, cross, inner, length, normalized
from ecsphys.storage.joints import ALONG
from ecsphys.storage.workspace import JointBlock


@inner
def aim_pulley(block: JointBlock, span_a: WideVec, span_b: WideVec) -> None:
    """A span runs from a ground anchor to its body's."""
    now, line, ratio = block.now, block.lines[ALONG], block.start.ratio
    wrench = line.wrench
    wrench.linear_a, wrench.linear_b = -normalized(span_a), normalized(span_b) * ratio
    wrench.turn_a = cross(now.arm_a, wrench.linear_a)
    wrench.turn_b = cross(now.arm_b, wrench.linear_b)
    line.mass = inverse(mobility(line, block.ends))
    line.position = length(span_a) + ratio * length(span_b)
