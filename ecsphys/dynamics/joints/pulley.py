"""The pulley joint: one row, which measures the rope.

A span runs from a ground point to its body's anchor, along the unit vector u.

    C     = position = length(span_a) + ratio length(span_b)
    dC/dt = dot(u_a, a.linear + a.spin left(arm_a)) + ratio dot(u_b, b.linear + b.spin left(arm_b))
    J     = [u_a, cross(arm_a, u_a), ratio u_b, ratio cross(arm_b, u_b)]

The rope's length is the row's upper limit, and its lower limit too if it cannot go slack.
"""

from ecsphys.dynamics.joints.rows import set_linear_mass
from ecsphys.jit import WideVec, cross, inner, length, normalized
from ecsphys.storage.joints import AXIAL
from ecsphys.storage.workspace import JointBlock


@inner
def update_pulley_jacobian(block: JointBlock, span_a: WideVec, span_b: WideVec) -> None:
    now, row, ratio = block.now, block.rows[AXIAL], block.start.ratio
    jacobian = row.jacobian
    # A `Jacobian` holds a's half negated.
    jacobian.linear_a, jacobian.linear_b = -normalized(span_a), normalized(span_b) * ratio
    jacobian.angular_a = cross(now.arm_a, jacobian.linear_a)
    jacobian.angular_b = cross(now.arm_b, jacobian.linear_b)
    set_linear_mass(row, block.bodies, now.arm_a, now.arm_b * ratio)
    row.position = length(span_a) + ratio * length(span_b)
