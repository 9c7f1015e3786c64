"""A tie and a turn: the revolute, weld, motor, friction and pin joints."""

from ecsphys.dynamics.joints.point import invert_point_mass
from ecsphys.dynamics.joints.rows import (
    parts_of,
    set_jacobian,
    update_angular_jacobian,
    update_effective_mass,
)
from ecsphys.jit import cross, dot, inner, left, wide
from ecsphys.storage.joints import ANGULAR, SOFT_POINT
from ecsphys.storage.workspace import JointBlock


@inner
def update_hinge_jacobian(block: JointBlock) -> None:
    linear, scale = invert_point_mass(block)
    if parts_of(block, ANGULAR) == 0:
        return
    bodies, row, a, b = block.bodies, block.rows[ANGULAR], block.now.arm_a, block.now.arm_b
    update_angular_jacobian(row, bodies, block.now.angle, wide(1.0))
    # A torque comes with the impulse that a rigid tie would answer it with. So it meets the
    # inertia about the hinge, which gives a spring its true frequency and a limit a firm stop.
    turn_a, turn_b = a * bodies.inverse_inertia_a, b * bodies.inverse_inertia_b
    answer = left(turn_a + turn_b) * linear + (b - a) * cross(turn_a, turn_b)
    if block.parts & SOFT_POINT != 0:
        scale *= block.soft_point.rigid
    set_jacobian(row.jacobian, answer * -scale, a, b)
    row.jacobian.angular_a += 1.0
    row.jacobian.angular_b += 1.0
    row.position += dot(row.jacobian.linear_b, block.now.gap)
    update_effective_mass(row, bodies)
