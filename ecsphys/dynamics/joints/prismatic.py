"""The prismatic joint: a wheel joint that cannot turn."""

from ecsphys.dynamics.joints.rows import decouple, parts_of
from ecsphys.dynamics.joints.wheel import update_wheel_jacobian
from ecsphys.jit import WideVec, inner
from ecsphys.storage.joints import ANGULAR, AXIAL, PERPENDICULAR
from ecsphys.storage.workspace import JointBlock


@inner
def update_prismatic_jacobian(block: JointBlock, axis: WideVec) -> None:
    update_wheel_jacobian(block, axis)
    lines = block.rows
    decouple(lines[PERPENDICULAR], block.bodies, lines[ANGULAR])
    if parts_of(block, AXIAL) != 0:
        decouple(lines[AXIAL], block.bodies, lines[ANGULAR])
        decouple(lines[AXIAL], block.bodies, lines[PERPENDICULAR])
