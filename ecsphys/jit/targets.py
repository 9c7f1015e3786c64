"""The systems and processors that kernels can be compiled for.

A player's machine has no LLVM, so only the functions that need it import it.
"""

import os
import platform
import sys
from functools import cache
from typing import Any, NamedTuple

import numpy as np

TRIPLES = {
    "linux-x86_64": "x86_64-unknown-linux-gnu",
    "linux-aarch64": "aarch64-unknown-linux-gnu",
    "windows-x86_64": "x86_64-pc-windows-msvc",
    "macos-aarch64": "arm64-apple-macosx11.0.0",
}
"""The systems that a shared library can be made for, on any of them."""


class Target(NamedTuple):
    cpu: str
    features: str = ""
    system: str = ""
    """One of `TRIPLES`, for a shared library; none for code that LLVM loads into this process."""


@cache
def this_system() -> str:
    """The operating system and processor family, with no version: kernels call on neither."""
    name = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    family = platform.machine().lower()
    if name == "windows":
        # Windows on Arm runs an x86-64 Python, and `machine()` then names the wrong one.
        family = "amd64" if "AMD64" in sys.version else family
    return f"{name}-{ {'amd64': 'x86_64', 'arm64': 'aarch64'}.get(family, family) }"


@cache
def host() -> Target:
    """This processor, unless `NUMBA_CPU_NAME` names another."""
    import llvmlite.binding as llvm

    if name := os.environ.get("NUMBA_CPU_NAME"):
        return Target(name, os.environ.get("NUMBA_CPU_FEATURES", ""))
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return Target(llvm.get_host_cpu_name(), features)


def portable(system: str = "") -> list[Target]:
    """Targets that between them serve every processor of a system, fastest first."""
    is_x86 = (system or this_system()).endswith("x86_64")
    return [Target(cpu, "", system) for cpu in (["x86-64-v3"] * is_x86 + ["generic"])]


def runnable(system: str = "") -> list[Target]:
    """The portable targets whose code runs here, fastest first."""
    return [target for target in portable(system) if target.cpu == "generic" or _has_avx2()]


@cache
def _has_avx2() -> bool:
    if os.environ.get("NUMBA_CPU_NAME"):
        return False
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    found = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    return "X86_V3" in found or found >= {"AVX2", "F16C", "FMA3"}


def machine(target: Target) -> Any:
    """LLVM's code generator for a target."""
    import llvmlite.binding as llvm

    if target.system:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        return llvm.Target.from_triple(TRIPLES[target.system]).create_target_machine(
            target.cpu, target.features, opt=3, reloc="pic", codemodel="small"
        )
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.Target.from_triple(llvm.get_process_triple())
    # The relocation model that numba picks for code that is loaded into a running process.
    reloc = "static" if triple.name.startswith("x86") else "default"
    return triple.create_target_machine(
        target.cpu, target.features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True
    )
