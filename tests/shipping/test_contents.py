"""What goes into a bundle, and what is named because it would be missing."""

import os
import sys
from importlib import metadata

import pytest

import ecsphys as ep
from ecsphys.shipping.packages import Packages
from ecsphys.shipping.systems import system_named


def refusal(contents, **game):
    with pytest.raises(ep.EcsphysError) as caught:
        contents(**game)
    return str(caught.value)


def test_every_missing_module_is_named_with_its_place(contents):
    later = "import nowhere.deep, tkinter, fcntl, winreg, helper; from parts.absent import x"
    files = {"helper.py": "from neither import x", "parts/__init__.py": ""}
    message = refusal(contents, later=later, files=files)
    for line in (
        "mine.py:8: The module nowhere is not installed.",
        "mine.py:8: The module parts.absent is not installed.",
        "helper.py:1: The module neither is not installed.",
        "for windows has no module tkinter.",
        "for windows has no module fcntl.",
    ):
        assert line in message
    assert "winreg" not in message


def test_the_games_own_module_is_followed_though_a_package_has_its_name(contents):
    message = refusal(contents, later="import iniconfig", files={"iniconfig.py": "import absent"})
    assert "iniconfig.py:1: The module absent" in message


def test_a_module_that_the_game_can_do_without_is_no_obstacle(contents):
    helper = """
import contextlib, sys, typing
try: import first
except ImportError: pass
with contextlib.suppress(ModuleNotFoundError): import second
if typing.TYPE_CHECKING: import third
if sys.platform == "plan9": import fourth, fcntl
if __name__ == "__main__": import fifth
"""
    files = {"helper.py": helper, "tool.py": "import sixth"}
    assert len(contents(later="import helper", files=files).files) == 3


def test_every_missing_asset_is_named_though_play_never_reaches_it(contents):
    later = (
        "ep.Sprite('boss#0,0,8,8'); game.audio.play('win' if game.won else 'roar');"
        " scene.load_map('cave.tmx'); ep.Style(texture='moss'); canvas.image('HERO');"
        " canvas.text('', (0, 0), font='gothic'); ep.Sprite('draft')"
    )
    files = {"win.wav": "", "hero.png": "", "draft.png": ""}
    files["pyproject.toml"] = "[tool.ecsphys.ship]\nexclude = ['dra*']"
    files["meadow.tmx"] = '<map><tileset source="../land.tsx"/><object template="a.tx"/></map>'
    files |= {"../land.tsx": "<tileset/>", "a.tx": "<template/>"}
    lines = refusal(contents, later=later, files=files).splitlines()[1:]
    for name in ("'boss'", "'roar'", "'cave.tmx'", "'moss'", "'gothic'", "draft.png is not"):
        assert any("mine.py:8: " in line and name in line for line in lines), name
    assert "meadow.tmx refers to ../land.tsx" in lines[-1] and len(lines) == 7


def test_an_asset_that_the_game_makes_is_not_missing(contents):
    now = "assets.add('b' + 'eep', ep.Sound.melody('C4'))"
    later = (
        "game.audio.play('beep'); game.assets.add(f'gem{scene}', 0); ep.Sprite('gem3');"
        " ep.Sprite('walk0'); ep.Sprite('map-north')"
    )
    files = {"atlas.json": '{"frames": {"walk0.png": {}}}'}
    files["pyproject.toml"] = "[tool.ecsphys.ship]\nmade = ['map-*']"
    assert contents(now=now, later=later, files=files).findings.made == ["beep"]


def test_a_file_from_elsewhere_on_the_authors_disk_is_named(contents, tmp_path):
    now = f"open(assets.folder / '../words.txt').close(); open({str(tmp_path / 'mine/a.json')!r})"
    message = refusal(contents, now=now, files={"../words.txt": "", "a.json": ""})
    assert f"reads {tmp_path / 'words.txt'}" in message
    assert f"mine.py:5: Only you have {tmp_path / 'mine/a.json'}" in message


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ({"now": "1 / 0"}, "ZeroDivisionError"),
        ({"now": "raise SystemExit"}, "ended the process"),
        ({"now": "scene.world.spawn(ep.Transform(), ep.Sprite('g' + 'host'))"}, "'ghost'"),
        ({"options": "icon='badge'"}, "'badge'"),
        ({"later": "def"}, "is not valid Python"),
    ],
)
def test_a_game_that_cannot_start_is_not_shipped(contents, game, cause):
    assert cause in refusal(contents, **game)


def test_assets_beside_the_games_folder_keep_their_place(contents, tmp_path):
    options = "assets=__file__ + '/../../art'"
    found = contents(options=options, files={"../art/a.png": "", "../diary.txt": ""})
    found.write_game(tmp_path / "out")
    written = {file.relative_to(tmp_path / "out").as_posix() for file in tmp_path.glob("out/*/*")}
    assert written == {"art/a.png", "mine/mine.py"}
    assert found.about()["game"] == "mine/mine.py"


def test_what_is_private_or_built_stays_behind(project, tmp_path):
    kept = {"mine.py", "art/build/a.png", "levels/1.py", "music.zip"}
    left = [".env", ".git/x", "env/pyvenv.cfg", "env/x.py", "dist/x", "test_mine.py", "raw/a.psd"]
    left += ["out/a-linux/game-files/game.json", "out/a-linux.zip", "art/a.xcf"]
    files = dict.fromkeys([*kept, *left], "")
    files["pyproject.toml"] = "[tool.ecsphys.ship]\nexclude = ['raw/', '*.xcf']"
    found = project(files=files)
    if sys.platform != "win32":
        (found.home / "art" / "loop").symlink_to(found.home)
    assert {file.relative_to(found.home).as_posix() for file in found.files(found.home)} == kept


def test_a_home_folder_is_never_shipped(project, monkeypatch):
    found = project()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(found.home))
    with pytest.raises(ep.EcsphysError, match="a folder of its own"):
        found.files(found.home)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.ecsphys.ship]\nexlude = []", "'exclude'"),
        ("[tool.ecsphys.ship]\nexclude = 'raw'", "a list of strings"),
        ("[tool]\necsphys = 3", "must be a table"),
        ("[tool", "Cannot read"),
    ],
)
def test_a_bad_setting_is_named(project, text, cause):
    with pytest.raises(ep.EcsphysError, match=cause):
        project(files={"pyproject.toml": text})


def test_another_authors_plugin_comes_with_its_entry_point_and_licence(
    contents, tmp_path, monkeypatch
):
    # Most authors keep their virtual environment in the game's folder.
    site = tmp_path / "mine" / ".venv" / "site-packages"
    files = {
        "magnets.py": "import iniconfig",
        "magnets-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: magnets\nVersion: 1.0\n",
        "magnets-1.0.dist-info/entry_points.txt": "[ecsphys.plugins]\nmagnetism = magnets",
        "magnets-1.0.dist-info/licenses/TERMS": "Be kind.",
    }
    files["magnets-1.0.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    monkeypatch.syspath_prepend(site)
    found = contents(later="scene.create_world(plugins=['magnetism'])")
    out = tmp_path / "out"
    # The engine is large, and tests/platforms ships it.
    monkeypatch.setattr(Packages, "add_engine", lambda self: None)
    found.write_packages(Packages(system_named("windows"), out, tmp_path / "licenses", id))
    shipped = metadata.distributions(path=[str(out)])
    assert [point.name for each in shipped for point in each.entry_points] == ["magnetism"]
    assert {"magnets.py", "iniconfig"} <= set(os.listdir(out))
    assert (tmp_path / "licenses/magnets-1.0/TERMS").read_text() == "Be kind."
