"""The pulley joint: one line, which measures a's span plus `ratio` times b's."""

from ecsphys.dynamics.joints.rows import inverse_effective_mass
from ecsphys.dynamics.solver.constraint_bodies import inverse
from ecsphys.jit import WideVec, cross, inner, length, normalized
from ecsphys.storage.joints import AXIAL
from ecsphys.storage.workspace import JointBlock


@inner
def update_pulley_jacobian(block: JointBlock, span_a: WideVec, span_b: WideVec) -> None:
    """A span runs from a ground anchor to its body's."""
    now, row, ratio = block.now, block.rows[AXIAL], block.start.ratio
    jacobian = row.jacobian
    jacobian.linear_a, jacobian.linear_b = -normalized(span_a), normalized(span_b) * ratio
    jacobian.angular_a = cross(now.arm_a, jacobian.linear_a)
    jacobian.angular_b = cross(now.arm_b, jacobian.linear_b)
    row.effective_mass = inverse(inverse_effective_mass(row, block.bodies))
    row.position = length(span_a) + ratio * length(span_b)
