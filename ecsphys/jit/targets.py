"""The processors that kernels can be compiled for."""

import os
import platform
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

_AVX2_FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe")


class Target(NamedTuple):
    cpu: str
    features: str = ""


@cache
def host() -> Target:
    """This processor, unless `NUMBA_CPU_NAME` names another."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return Target(name, os.environ.get("NUMBA_CPU_FEATURES", ""))
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return Target(llvm.get_host_cpu_name(), features)


def portable() -> list[Target]:
    """Targets that between them serve every processor of this family, fastest first."""
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return [Target("x86-64-v3"), Target("generic")] if is_x86 else [Target("generic")]


def runnable() -> list[Target]:
    """The targets whose code runs here, fastest first."""
    features = host().features.split(",")
    has_avx2 = all(f"+{name}" in features for name in _AVX2_FEATURES)
    return [host(), *(target for target in portable() if has_avx2 or target.cpu == "generic")]


def machine(target: Target) -> Any:
    """LLVM's code generator for a target."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.Target.from_triple(llvm.get_process_triple())
    # The relocation model that numba picks for code that is loaded into a running process.
    reloc = "static" if triple.name.startswith("x86") else "default"
    return triple.create_target_machine(
        target.cpu, target.features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True
    )
