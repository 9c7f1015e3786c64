"""The hinge: a point constraint and an angular row. It serves five public joints.

                   point constraint    angular row
    RevoluteJoint  rigid               free, or with a spring, a motor and limits
    WeldJoint      rigid or a spring   locked or a spring
    MotorJoint     a spring            a spring
    FrictionJoint  friction            a motor of speed 0
    PinJoint       a spring            none; a is a point of the world

The point constraint is in `point.py`. By itself the angular row would be

    C = angle = b.angle - a.angle - reference
    dC/dt = b.spin - a.spin,  J_angle = [0, -1, 0, 1]

But a unit impulse on it also moves the anchors apart, at left(weighted_a + weighted_b), where
weighted = inverse_inertia arm. A rigid point constraint would answer with the impulse

    response = -K^-1 left(weighted_a + weighted_b)

So the row takes that in from the start, as `rows.decouple` does for a single locked row:

    position = angle + dot(response, gap)
    J = J_angle + response^T J_point

Its effective mass is then the inertia about the hinge, not about the centres of mass, which gives a
spring its true frequency and a limit a firm stop.
"""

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
def update_hinge_jacobian(block: JointBlock, decoupled: bool) -> None:
    """Update the point constraint's effective mass, and the angular row if it is in use."""
    bodies, row, a, b = block.bodies, block.rows[ANGULAR], block.now.arm_a, block.now.arm_b
    in_use = parts_of(block, ANGULAR) != 0
    if in_use:
        update_angular_jacobian(row, bodies, block.now.angle, wide(1.0))
    if not decoupled:
        return
    linear, inverse_determinant = invert_point_mass(block)
    if not in_use:
        return
    weighted_a, weighted_b = a * bodies.inverse_inertia_a, b * bodies.inverse_inertia_b
    # The adjugate of K, times the anchors' velocity.
    numerator = left(weighted_a + weighted_b) * linear + (b - a) * cross(weighted_a, weighted_b)
    if block.parts & SOFT_POINT != 0:
        inverse_determinant *= block.soft_point.rigid
    response = numerator * -inverse_determinant
    set_jacobian(row.jacobian, response, a, b)
    row.jacobian.angular_a += 1.0
    row.jacobian.angular_b += 1.0
    row.position += dot(response, block.now.gap)
    update_effective_mass(row, bodies)
