"""The joint components, one a file."""

from ecsphys.components.joints.angle import AngleJoint
from ecsphys.components.joints.base import Joint
from ecsphys.components.joints.distance import DistanceJoint
from ecsphys.components.joints.friction import FrictionJoint
from ecsphys.components.joints.motor import MotorJoint
from ecsphys.components.joints.pin import PinJoint
from ecsphys.components.joints.prismatic import PrismaticJoint
from ecsphys.components.joints.pulley import PulleyJoint
from ecsphys.components.joints.revolute import RevoluteJoint
from ecsphys.components.joints.weld import WeldJoint
from ecsphys.components.joints.wheel import WheelJoint
from ecsphys.ecs.entity import FAMILIES

JOINT_TYPES: tuple[type[Joint], ...] = (
    AngleJoint,
    DistanceJoint,
    FrictionJoint,
    MotorJoint,
    PinJoint,
    PrismaticJoint,
    PulleyJoint,
    RevoluteJoint,
    WeldJoint,
    WheelJoint,
)
FAMILIES[Joint] = JOINT_TYPES

__all__ = [
    "JOINT_TYPES",
    "AngleJoint",
    "DistanceJoint",
    "FrictionJoint",
    "Joint",
    "MotorJoint",
    "PinJoint",
    "PrismaticJoint",
    "PulleyJoint",
    "RevoluteJoint",
    "WeldJoint",
    "WheelJoint",
]
