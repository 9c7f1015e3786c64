import pytest

from ecsphys.shipping.contents import Contents
from ecsphys.shipping.project import find_project
from ecsphys.shipping.systems import SYSTEMS

GAME = """\
import ecsphys as ep

def level(scene):
    game, assets = scene.game, scene.game.assets
    {now}

def later(scene, game, canvas):
    {later}

def create():
    return ep.Game(level, {options})
"""


@pytest.fixture
def project(tmp_path):
    """Writes a game that runs `now` and never reaches `later`, which is on its line 8."""

    def write(now="pass", later="pass", options="", files=()):
        text = GAME.format(now=now, later=later, options=options)
        for name, content in {"mine.py": text, **dict(files)}.items():
            (file := tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content, "utf-8")
        return find_project(str(tmp_path / "mine" / "mine.py"))

    return write


@pytest.fixture
def contents(project, tmp_path):
    def gather(target="windows", **game):
        return Contents(project(**game), SYSTEMS[target], tmp_path / "icon.png")

    return gather
