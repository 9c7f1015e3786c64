"""Plugins' functions at native speed: plain typed Python, which ecsphys compiles and checks."""

from ecsphys.compiled.fields import force_field, wake
from ecsphys.compiled.views import BodyEdit, BodyView, PartView
from ecsphys.compiler.kinds import Array
from ecsphys.compiler.routines import compiled, interpreted

__all__ = [
    "Array",
    "BodyEdit",
    "BodyView",
    "PartView",
    "compiled",
    "force_field",
    "interpreted",
    "wake",
]
