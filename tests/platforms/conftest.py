"""Shipped games, and other systems emulated. These are slow, and run only when they are named.

`.ci/linux`, `.ci/windows` and `.ci/arm` each install what a part of them needs, and run it.
"""

import compileall
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from ecsphys.app.catalog import installed_games
from ecsphys.shipping import packages, runtimes
from ecsphys.shipping.systems import SYSTEMS

ROOT = Path(__file__).parents[2]


def pytest_generate_tests(metafunc):
    if "bundled_game" in metafunc.fixturenames:
        points = metadata.entry_points(group="ecsphys.games")
        names = [n for n in installed_games() if points[n].module.startswith("ecsphys_games.")]
        metafunc.parametrize("bundled_game", names)


def _run(*command, code=0, **options):
    done = subprocess.run(
        [*map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
        **options,
    )
    output = done.stdout.decode(errors="replace")
    assert done.returncode == code, output
    return output


@pytest.fixture(scope="session")
def run():
    """Gives a command's output, and checks its exit code."""
    return _run


@pytest.fixture(scope="session")
def ship(tmp_path_factory):
    """Ships a game, and unzips it somewhere else, as a player would."""

    def shipped(game, target, *options):
        out, folder = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("Mes jeux é")
        command = "ship", game, "--target", target, "--out", out, *options
        _run(sys.executable, "-m", "ecsphys", *command)
        name = Path(game).stem
        archive = out / f"{name}-{target}.zip"
        with zipfile.ZipFile(archive) as opened:
            for entry in opened.infolist():
                os.chmod(opened.extract(entry, folder), entry.external_attr >> 16)
            unpacked = sum(entry.file_size for entry in opened.infolist())
        shutil.rmtree(out / f"{name}-{target}")
        executable = folder / (f"{name}.exe" if target == "windows" else name)
        sizes = unpacked, archive.stat().st_size
        return SimpleNamespace(folder=folder, executable=executable, sizes=sizes)

    return shipped


@pytest.fixture(scope="session")
def python_for(tmp_path_factory):
    """Makes a Python of another system, with the platform wheel and pytest installed."""

    def make(name, without=()):
        system, folder = SYSTEMS[name], tmp_path_factory.mktemp(name)
        prefix = shutil.copytree(runtimes.download(system), folder / "python", symlinks=True)
        site = next(prefix.glob("Lib" if system.is_windows else "lib/python3.??")) / "site-packages"
        _run(sys.executable, ROOT / "tools" / "wheels.py", name, "--out", folder)
        packages.install(["--no-deps", str(next(folder.glob("*.whl")))], system, site)
        needed = map(Requirement, metadata.requires("ecsphys"))
        names = [r.name for r in needed if not r.marker or r.marker.evaluate({"extra": ""})]
        pinned = [f"{n}=={metadata.version(n)}" for n in names if n not in without]
        packages.install([*pinned, "pytest", "hypothesis", "colorama"], system, site)
        if not system.is_windows:
            # Compiling it under emulation would take ten times as long.
            compileall.compile_dir(site, quiet=2)
        return prefix

    return make
