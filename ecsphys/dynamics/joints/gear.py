"""The public `AngleJoint`, for gears and ratchets: one angular row.

    C     = position = b.angle - ratio a.angle - reference - notch
    dC/dt = b.spin - ratio a.spin
    J     = [0, -ratio, 0, 1]

A gear locks the row, or gives it play between two limits. A ratchet has one limit, at zero, and
moves `notch` on by a `tooth` whenever one has gone by.
"""

from ecsphys.dynamics.joints.rows import update_angular_jacobian
from ecsphys.jit import Wide, inner
from ecsphys.storage.joints import ANGULAR, Joint
from ecsphys.storage.workspace import JointBlock

MAX_TEETH = 1e15
"""Keeps a count of teeth within an integer, however fine they are."""


@inner
def update_gear_jacobian(block: JointBlock, turn_a: Wide, turn_b: Wide) -> None:
    start = block.start
    angle = start.angle + (turn_b - start.ratio * turn_a)
    update_angular_jacobian(block.rows[ANGULAR], block.bodies, angle, start.ratio)


@inner
def advance_ratchet(joint: Joint, angle: float) -> None:
    """Catch on the last tooth that has gone by. The row's limit counts from there."""
    tooth = joint.frames.tooth
    if tooth != 0.0:
        joint.notch += tooth * max(int(min((angle - joint.notch) / tooth, MAX_TEETH)), 0)
