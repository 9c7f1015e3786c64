"""Modules that release 1's pickles name, and that have since moved. They must stay importable."""

import sys

from ecsphys.algorithms import builtin, protocols, registry, soft_solver
from ecsphys.components import character
from ecsphys.systems import base

MOVED = {
    "ecsphys.gameplay.character": character,
    "ecsphys.hooks.builtin": builtin,
    "ecsphys.hooks.protocols": protocols,
    "ecsphys.hooks.registry": registry,
    "ecsphys.hooks.soft_solver": soft_solver,
    "ecsphys.systems.pipeline": base,
}
sys.modules.update(MOVED)
