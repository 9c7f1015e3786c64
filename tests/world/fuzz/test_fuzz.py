"""Short runs of the two fuzzers, each in a process whose kernels check their indices."""

import os
import subprocess
import sys
from pathlib import Path


def run_briefly(script):
    command = [sys.executable, Path(__file__).with_name(script), "0"]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)


def test_random_use_keeps_every_invariant_and_replays_exactly():
    result = run_briefly("machine.py")
    assert result.returncode == 0, result.stderr


def test_a_mutated_file_is_refused_or_gives_a_sound_world():
    result = run_briefly("mutants.py")
    assert result.returncode == 0, result.stderr
