"""The wheel joint: b's anchor slides on an axis that turns with a, and b turns freely.

It has a row for each of the directions u = axis and u = left(axis). Since u turns with a, its own
rate is a.spin left(u), which adds `gap` to a's arm:

    C     = position = dot(gap, u)
    dC/dt = dot(u, b.linear + b.spin left(arm_b) - a.linear - a.spin left(arm_a + gap))
    J     = [-u, -cross(arm_a + gap, u), u, cross(arm_b, u)]

The perpendicular row is locked, and the axial row is the suspension. The angular row, with
C = angle and J = [0, -1, 0, 1], carries the motor.
"""

from ecsphys.dynamics.joints.rows import update_angular_jacobian, update_linear_jacobian
from ecsphys.jit import WideVec, dot, inner, left, wide
from ecsphys.storage.joints import ANGULAR, AXIAL, PERPENDICULAR
from ecsphys.storage.workspace import JointBlock


@inner
def update_wheel_jacobian(block: JointBlock, axis: WideVec) -> None:
    now, bodies = block.now, block.bodies
    axial, perpendicular = block.rows[AXIAL], block.rows[PERPENDICULAR]
    # The impulse acts on a where b's anchor is now, not at its own.
    arm_a = now.arm_a + now.gap
    update_linear_jacobian(axial, bodies, axis, arm_a, now.arm_b)
    update_linear_jacobian(perpendicular, bodies, left(axis), arm_a, now.arm_b)
    axial.position, perpendicular.position = dot(now.gap, axis), dot(now.gap, left(axis))
    update_angular_jacobian(block.rows[ANGULAR], bodies, now.angle, wide(1.0))
