"""The distance joint: one line, from anchor to anchor."""

from ecsphys.dynamics.joints.rows import aim_slide
from ecsphys.jit import inner, length, normalized
from ecsphys.storage.joints import ALONG
from ecsphys.storage.workspace import JointBlock


@inner
def aim_distance(block: JointBlock) -> None:
    now, line = block.now, block.lines[ALONG]
    aim_slide(line, block.ends, normalized(now.gap), now.arm_a, now.arm_b)
    line.position = length(now.gap)
