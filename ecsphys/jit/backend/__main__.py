"""A compile worker: reads a module and a target from each line, and answers with code in hex."""

import gc
import json
import os
import sys

import llvmlite.binding as llvm

from ecsphys.jit.backend.link import compile_unit
from ecsphys.jit.backend.lower import remember_operators
from ecsphys.jit.targets import Target

# The worker is short-lived, and the collector would take a fifth of its time.
gc.disable()
remember_operators()
# Shrink-wrapping can move a prologue below a value in r11, which Windows's `__chkstk` overwrites.
llvm.set_option("ecsphys", "--enable-shrink-wrap=false")
answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    unit, target = json.loads(line)
    print(compile_unit(unit, Target(*target)).hex(), file=answers, flush=True)
os._exit(0)
