"""Plugins' functions at native speed: plain typed Python, which ecsphys compiles and checks."""

from ecsphys.compiler.kinds import Array
from ecsphys.compiler.routines import compiled, interpreted

__all__ = ["Array", "compiled", "interpreted"]
