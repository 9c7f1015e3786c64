"""A compile worker: reads `module cpu features` lines, and answers each with object code in hex."""

import gc
import os
import sys

from ecsphys.jit.backend.link import compile_unit
from ecsphys.jit.backend.lower import remember_operators
from ecsphys.jit.targets import Target

# The worker is short-lived, and the collector would take a fifth of its time.
gc.disable()
remember_operators()
answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    unit, *target = line.split()
    print(compile_unit(unit, Target(*target)).hex(), file=answers, flush=True)
os._exit(0)
