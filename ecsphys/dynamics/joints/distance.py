"""The distance joint: one row, from anchor to anchor.

    C     = position = length(gap)
    dC/dt = dot(u, b.linear + b.spin left(arm_b) - a.linear - a.spin left(arm_a))
    J     = [-u, -cross(arm_a, u), u, cross(arm_b, u)],  with u = normalized(gap)

Equal limits make it a rod, and an upper limit alone a rope.
"""

from ecsphys.dynamics.joints.rows import update_linear_jacobian
from ecsphys.jit import inner, length, normalized
from ecsphys.storage.joints import AXIAL
from ecsphys.storage.workspace import JointBlock


@inner
def update_distance_jacobian(block: JointBlock) -> None:
    now, row = block.now, block.rows[AXIAL]
    update_linear_jacobian(row, block.bodies, normalized(now.gap), now.arm_a, now.arm_b)
    row.position = length(now.gap)
