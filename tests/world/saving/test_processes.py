"""The same inputs give the same bits in any process, and old files still open."""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ecsphys.world.saving import file

SCRIPT = Path(__file__).with_name("collapse.py")
collapse = SimpleNamespace(**runpy.run_path(SCRIPT, run_name="collapse"))


def elsewhere(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture(scope="module")
def expected():
    world = collapse.build()
    assert len(collapse.witness(world).asleep) >= 3
    hashes = collapse.hashes(world)
    assert len(set(hashes)) == collapse.STEPS
    return hashes


def test_a_save_from_mid_collapse_goes_on_bit_for_bit_in_a_new_process(expected, tmp_path):
    collapse.build().save(tmp_path / "world")
    assert elsewhere(SCRIPT, "run", tmp_path / "world") == expected


@pytest.mark.parametrize("seed", ["0", "4242"])
def test_the_hash_seed_changes_nothing(expected, seed):
    assert elsewhere(SCRIPT, "run", PYTHONHASHSEED=seed) == expected


def test_kernels_without_the_hosts_vector_instructions_give_the_same_bits(expected):
    assert elsewhere(SCRIPT, "run", NUMBA_CPU_NAME="generic", NUMBA_BOUNDSCHECK="0") == expected


BATCH = """
import multiprocessing, collapse

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        print(*(run[-1] for run in pool.map(collapse.hashes, [collapse.build()] * 3)))
"""


def test_a_batch_of_worlds_runs_under_multiprocessing(expected):
    assert elsewhere("-c", BATCH, PYTHONPATH=str(SCRIPT.parent)) == [expected[-1]] * 3


@pytest.mark.parametrize("version", range(1, file.VERSION + 1))
def test_a_file_of_every_version_opens_whole(version, check_collapse):
    world = collapse.load(SCRIPT.with_name(f"version-{version}.save"))
    check_collapse(world, collapse)
