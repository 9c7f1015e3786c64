"""A toothed bar and the cog that drives it: travel = radius * turn."""

from ecsphys import Vec2
from ecsphys.compiled import Constraint, JointEnd, JointRow


class RackAndPinion(Constraint, locked=1, driven=True):
    """`RackAndPinion(pinion, rack, hub, radius=0.5)`. Its `position` is the rack's travel."""

    radius: float
    """Positive if the rack advances along `axis` as the pinion turns anticlockwise."""
    axis: Vec2 = Vec2(1.0, 0.0)
    """Along the rack, in the rack's own frame."""

    def __post_init__(self) -> None:
        if not self.radius or self.axis == (0.0, 0.0):
            raise ValueError("A RackAndPinion needs a radius and an axis that are not zero.")

    def rows(self, a: JointEnd, b: JointEnd) -> tuple[JointRow, JointRow]:
        along, gap, r = b.rotate(self.axis.normalized()), b.anchor - a.anchor, self.radius
        travel, turn = along.dot(gap), a.angle - b.angle + self.reference_angle
        # The axis turns with the rack, so the rack is pushed where the hub now is.
        lever_a, lever_b = -a.arm.cross(along), (b.arm - gap).cross(along)
        return (
            JointRow(travel - r * turn, -along, lever_a - r, along, lever_b + r),
            JointRow(travel, -along, lever_a, along, lever_b),
        )
