"""64-bit Arm Linux, as QEMU plays it. That has Arm's arithmetic, but not its memory ordering."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
QEMU = ("qemu-aarch64-static", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu")


def test_the_pinned_hashes_hold(python_for, run):
    python = python_for("linux-arm", without=["numba"]) / "bin" / "python3"
    tests = "tests/releases/test_tripwires.py", "tests/test_maths.py"
    chosen = "pinned or these_bits or bits_of_its_elements"
    options = "-P", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen
    environment = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert " passed" in run(*QEMU, python, *options, *tests, cwd=ROOT, env=environment)
