"""The distance joint: one line, from anchor to anchor."""

from ecsphys.dynamics.joints.rows import update_linear_jacobian
from ecsphys.jit import inner, length, normalized
from ecsphys.storage.joints import AXIAL
from ecsphys.storage.workspace import JointBlock


@inner
def update_distance_jacobian(block: JointBlock) -> None:
    now, row = block.now, block.rows[AXIAL]
    update_linear_jacobian(row, block.bodies, normalized(now.gap), now.arm_a, now.arm_b)
    row.position = length(now.gap)
