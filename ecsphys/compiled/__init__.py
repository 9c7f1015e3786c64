"""Plugins' functions at native speed: plain typed Python, which ecsphys compiles and checks."""

from ecsphys.compiled.fields import force_field, wake
from ecsphys.compiled.rules import (
    ContactEdit,
    ContactView,
    contact_rule,
    recycling_rule,
    sleep_rule,
)
from ecsphys.compiled.views import BodyEdit, BodyView, PartView
from ecsphys.compiler.kinds import Array
from ecsphys.compiler.routines import compiled, interpreted
from ecsphys.components.joints.constraint import Constraint
from ecsphys.components.joints.measuring import JointEnd, JointRow

__all__ = [
    "Array",
    "BodyEdit",
    "BodyView",
    "Constraint",
    "ContactEdit",
    "ContactView",
    "JointEnd",
    "JointRow",
    "PartView",
    "compiled",
    "contact_rule",
    "force_field",
    "interpreted",
    "recycling_rule",
    "sleep_rule",
    "wake",
]
