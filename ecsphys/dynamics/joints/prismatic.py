"""The prismatic joint: a wheel joint that cannot turn."""

from ecsphys.dynamics.joints.rows import decouple, parts_of
from ecsphys.dynamics.joints.wheel import aim_wheel
from ecsphys.jit import WideVec, inner
from ecsphys.storage.joints import ACROSS, ALONG, TURN
from ecsphys.storage.workspace import JointBlock


@inner
def aim_prismatic(block: JointBlock, axis: WideVec) -> None:
    aim_wheel(block, axis)
    lines = block.lines
    decouple(lines[ACROSS], block.ends, lines[TURN])
    if parts_of(block, ALONG) != 0:
        decouple(lines[ALONG], block.ends, lines[TURN])
        decouple(lines[ALONG], block.ends, lines[ACROSS])
