"""The wheel joint: b's anchor slides on an axis that turns with a, and b turns freely."""

from ecsphys.dynamics.joints.rows import update_angular_jacobian, update_linear_jacobian
from ecsphys.jit import WideVec, dot, inner, left, wide
from ecsphys.storage.joints import ANGULAR, AXIAL, PERPENDICULAR
from ecsphys.storage.workspace import JointBlock


@inner
def update_wheel_jacobian(block: JointBlock, axis: WideVec) -> None:
    now, bodies, along, across = (
        block.now,
        block.bodies,
        block.rows[AXIAL],
        block.rows[PERPENDICULAR],
    )
    # Body a is pushed where b's anchor is now, not at its own.
    reach = now.arm_a + now.gap
    update_linear_jacobian(along, bodies, axis, reach, now.arm_b)
    update_linear_jacobian(across, bodies, left(axis), reach, now.arm_b)
    along.position, across.position = dot(now.gap, axis), dot(now.gap, left(axis))
    update_angular_jacobian(block.rows[ANGULAR], bodies, now.angle, wide(1.0))
