import os
import re
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest

from ecsphys.cli import main
from ecsphys.hooks import discovery

USE = """
import ecsphys as ep, sky_hooks
world = ep.World(plugins=["sky-hooks"], broadphase="sky-hooks")
world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
ball = world.spawn(ep.Transform((0, 2)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)))
world.step(90)
print(round(ball[ep.Transform].position.y, 2), sky_hooks.__file__)
"""


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    assert main(["new", str(tmp_path / "Sky Hooks"), "--plugin"]) == 0
    return tmp_path / "Sky Hooks"


def test_new_plugin_passes_its_own_tests(project):
    assert "2 passed" in run(sys.executable, "-m", "pytest", "-q", folder=project)


def installed_in_a_venv(project, tmp_path):
    home = tmp_path / "venv"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": str(home), "platbase": str(home)})
    # It borrows this environment's libraries, pip among them, so nothing is downloaded.
    borrowed = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    Path(paths["purelib"], "borrowed.pth").write_text(
        "".join(f"import site; site.addsitedir({path!r})\n" for path in borrowed)
    )
    python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    run(python, "-m", "pip", "install", *offline, project, folder=tmp_path)
    return python


def test_new_plugin_installs_into_a_fresh_venv_and_is_chosen_by_name(project, tmp_path):
    python, home = installed_in_a_venv(project, tmp_path), tmp_path / "venv"
    height, file = run(python, "-c", USE, folder=tmp_path).split(maxsplit=1)
    assert height == "0.5"
    assert Path(file.strip()).resolve().is_relative_to(home.resolve())
    listed = " ".join(run(python, "-m", "ecsphys", "list", folder=tmp_path).split())
    assert "sky-hooks (plugin)" in listed
    assert "sky-hooks" not in discovery.installed()


@pytest.mark.parametrize("name", ["tree", "buoyancy"])
def test_new_plugin_refuses_a_name_that_is_taken(tmp_path, capsys, name):
    assert main(["new", str(tmp_path / name), "--plugin"]) == 2
    assert "choose another name" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_list_shows_games_plugins_and_algorithms_even_if_one_plugin_is_broken(capsys, monkeypatch):
    points = {"junk": metadata.EntryPoint("junk", "no_such_module", discovery.GROUP)}
    points |= discovery.installed()
    monkeypatch.setattr(discovery, "installed", lambda: points)
    assert main(["list"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert text.index("Games") < text.index("slingshot") < text.index("Plugins junk Broken:")
    assert "buoyancy Water that floats bodies" in text
    assert "broadphase tree (default), sap, brute, spatial-hash (plugin)" in text
    assert "solver soft (default), sequential-impulses (plugin)" in text


def test_the_docs_joint_installs_into_a_fresh_venv_and_passes_its_check(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "own-joints.md").read_text("utf-8")
    files = dict(re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    (project := tmp_path / "project").mkdir()
    for name, text in files.items():
        # The test stays outside the project, so that it can only import what was installed.
        ((tmp_path if name.startswith("test_") else project) / name).write_text(text, "utf-8")
    python = installed_in_a_venv(project, tmp_path)
    assert "1 passed" in run(python, "-m", "pytest", "-q", "test_groove.py", folder=tmp_path)
    use = "import ecsphys; print(*ecsphys.World(plugins=['groove']).plugins)"
    assert "venv" in run(python, "-c", use, folder=tmp_path)
