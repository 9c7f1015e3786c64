"""The angle joint: one line, which measures b's turn less `ratio` times a's."""

from ecsphys.dynamics.joints.rows import update_angular_jacobian
from ecsphys.jit import Wide, inner
from ecsphys.storage.joints import ANGULAR, Joint
from ecsphys.storage.workspace import JointBlock


@inner
def update_gear_jacobian(block: JointBlock, turn_a: Wide, turn_b: Wide) -> None:
    start = block.start
    angle = start.angle + (turn_b - start.ratio * turn_a)
    update_angular_jacobian(block.rows[ANGULAR], block.bodies, angle, start.ratio)


@inner
def advance_ratchet(joint: Joint, angle: float) -> None:
    """Catch on the last tooth that has gone by. The line's limit counts from there."""
    tooth = joint.frames.tooth
    if tooth != 0.0:
        joint.notch += tooth * max(int(min((angle - joint.notch) / tooth, 1e15)), 0)
