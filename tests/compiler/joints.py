"""The built-in joints, written again as a plugin would."""

from ecsphys import Vec2
from ecsphys.compiled import Constraint, JointRow


def along(position, way, arm_a, arm_b):
    return JointRow(position, -way, -arm_a.cross(way), way, arm_b.cross(way))


def pinned(a, b, scale=1.0):
    gap = (b.anchor - a.anchor) * scale
    x, y = Vec2(scale, 0), Vec2(0, scale)
    return along(gap.x, x, a.arm, b.arm), along(gap.y, y, a.arm, b.arm)


def turned(joint, a, b):
    return JointRow(b.angle - a.angle - joint.reference_angle, angular_a=-1, angular_b=1)


class Hinge(Constraint, locked=2, driven=True):
    scale: float = 1.0

    def rows(self, a, b):
        return *pinned(a, b, self.scale), turned(self, a, b)


class Weld(Constraint, locked=3):
    def rows(self, a, b):
        return *pinned(a, b), turned(self, a, b)


class Slider(Constraint, locked=2, driven=True):
    axis: Vec2

    def rows(self, a, b):
        gap, axis = b.anchor - a.anchor, a.rotate(self.axis)
        across = axis.perpendicular()
        return (
            along(gap.dot(across), across, a.arm + gap, b.arm),
            turned(self, a, b),
            along(gap.dot(axis), axis, a.arm + gap, b.arm),
        )


class Rod(Constraint, locked=1):
    length: float

    def __post_init__(self):
        if self.length <= 0:
            raise ValueError("A rod needs a length.")

    def rows(self, a, b):
        gap = b.anchor - a.anchor
        return (along(gap.length - self.length, gap / gap.length, a.arm, b.arm),)


class Rope(Constraint, driven=True):
    def rows(self, a, b):
        gap = b.anchor - a.anchor
        return (along(gap.length, gap.normalized(), a.arm, b.arm),)
