import json
import subprocess
import sys
import time
from contextlib import closing

import pytest
from PIL import Image

import ecsphys as ep
from ecsphys.app.catalog import create_game, source_of
from ecsphys.app.editing.sources import FileWatch
from ecsphys.app.editing.watching import Watcher
from ecsphys.app.session import Session
from ecsphys.cli import main

GAME = """
import ecsphys as ep
import tuning

def level(scene):
    scene.background = tuning.SKY
    scene.world.gravity = scene.camera.position = 0, 0
    hero = scene.world.spawn(ep.Transform((0, 0)), ep.Sprite("hero", (4, 4)))

    @scene.system
    def walk(scene, dt):
        hero[ep.Transform].position += (tuning.SPEED * dt * scene.input.held("right"), 0)

    return hero

def create():
    return ep.Game(level, title="Watched", size=(320, 180))
"""


class Project:
    def __init__(self, folder, make_person):
        self.folder, self._make_person, self.watcher = folder, make_person, None
        (folder / "watched.py").write_text(GAME)
        (folder / "tuning.py").write_text('SPEED = 2\nSKY = "#0000ff"\n')
        self.paint("red")

    def paint(self, color, name="hero.png", size=(8, 8)):
        Image.new("RGB", size, color).save(self.folder / name)

    def start(self):
        name = str(self.folder / "watched.py")
        self.watcher = Watcher(
            source_of(name), lambda: Session(create_game(name), record=True, trial=True)
        )
        self.person = self._make_person(self.watcher)
        return self.watcher

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))
        self.saved(name)

    def saved(self, name):
        if self.watcher is not None:
            self.watcher.take_in({self.folder / name})
            while self.watcher.replaying:
                self.watcher.frame(0, {}, ep.Vec2(0, 0), lambda steps: None)

    def walk(self, ticks=30):
        self.person.set("right", 1.0)
        self.person.frames(ticks)
        self.person.set("right", 0.0)
        self.person.frames(5)

    @property
    def x(self):
        return pytest.approx(self.watcher.game.scene.state[ep.Transform].position.x)


@pytest.fixture
def project(tmp_path, monkeypatch, make_person):
    """Its watcher hears only of what `saved` tells it, so nothing depends on time."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(ep.Game, "_players_folder", lambda game: tmp_path / "saves")
    monkeypatch.setattr(FileWatch, "add", lambda self, place: None)
    (tmp_path / "game").mkdir()
    project = Project((tmp_path / "game").resolve(), make_person)
    yield project
    if project.watcher is not None:
        project.watcher.close()
    sys.modules.pop("tuning", None)


def test_changed_code_is_replayed_to_the_same_tick(project):
    watcher = project.start()
    project.walk()
    assert project.x == 1
    for speed in (4, 6):  # within a second, and of one length, which fools cached bytecode
        project.edit("tuning.py", f"= {speed - 2}", f"= {speed}")
        assert watcher.session.ticks == 35 and project.x == speed / 2
    project.walk()
    project.edit("watched.py", "Transform((0, 0))", "Transform((10, 0))")
    assert watcher.session.ticks == 70 and project.x == 16


def test_f5_restarts(project):
    watcher = project.start()
    project.walk()
    project.person.tap("f5")
    assert watcher.session.ticks == 2 and project.x == 0


@pytest.mark.parametrize(
    ("name", "good", "bad", "words"),
    [
        ("tuning.py", "SPEED = 2", "SPEED = = 2", ["SyntaxError", "tuning.py, line 1"]),
        ("watched.py", "import tuning", "import tunes", ["No module named 'tunes'"]),
        ("watched.py", "tuning.SKY", "tuning.SEA", ["AttributeError", "line 6, in level"]),
        ("watched.py", "* dt *", "/ (scene.time < 0.2) *", ["ZeroDivisionError", "in walk"]),
        ("watched.py", '"hero"', '"villain"', ["villain"]),
        ("watched.py", "dt):\n", "dt):\n        scene.game.quit()\n", ["ends at tick 1"]),
    ],
)
def test_an_error_shows_until_the_next_save_and_no_input_is_lost(project, name, good, bad, words):
    watcher = project.start()
    project.walk()
    project.edit(name, good, bad)
    shown = "\n".join(project.person.texts)
    assert all(each in shown for each in words) and "catalog.py" not in shown
    project.person.tap("right")
    assert not watcher.over
    project.edit(name, bad, good)
    assert not watcher.error and project.x == 1 and watcher.session.ticks == 35


def test_a_game_that_is_broken_at_the_start_waits_too(project):
    project.edit("tuning.py", "SPEED", "SPEED SPEED")
    assert "SyntaxError" in project.start().error
    project.edit("tuning.py", "SPEED SPEED", "SPEED")
    project.walk()
    assert project.x == 1


def test_an_image_changes_in_place_and_half_of_one_is_waited_out(project, opengl):
    watcher = project.start()
    project.walk()
    session = watcher.session
    assert session.screenshot().getpixel((160, 90)) == (255, 0, 0)
    (project.folder / "hero.png").write_bytes(b"\x89PNG")
    project.saved("hero.png")
    assert "hero.png" in watcher.error
    project.paint("lime", size=(20, 20))
    project.saved("hero.png")
    assert session.screenshot().getpixel((160, 90)) == (0, 255, 0)
    assert watcher.session is session and not watcher.error


def test_a_shader_and_a_sound_change_in_place(project, opengl):
    (project.folder / "tint.glsl").write_text("vec4 effect(vec2 uv) { return vec4(1, 1, 0, 1); }")
    ep.Sound.tone(440, 0.1).save(project.folder / "beep.wav")
    project.edit("watched.py", "    return hero", '    scene.shader = ep.Shader("tint.glsl")')
    session = project.start().session
    assert session.screenshot().getpixel((5, 5)) == (255, 255, 0)
    short = session.game.assets._samples("beep")
    project.edit("tint.glsl", "1, 1, 0", "0, 1, 1")
    ep.Sound.tone(440, 0.3).save(project.folder / "beep.wav")
    project.saved("beep.wav")
    assert session.screenshot().getpixel((5, 5)) == (0, 255, 255)
    assert session.game.assets._samples("beep") is not short and project.watcher.session is session


MAP = """<map orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
<tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="1" columns="1">
<image source="tile.png" width="8" height="8"/></tileset>
<layer id="1" name="land" width="4" height="2"><data encoding="csv">0,0,0,0,1,1,0,0</data></layer>
<objectgroup id="2" name="things">
<object id="1" name="flag" x="4" y="4"><point/></object></objectgroup>
</map>"""


@pytest.mark.parametrize("editable", [[], ["land"]])
def test_a_maps_tiles_and_images_change_in_place_but_its_objects_replay(project, editable, opengl):
    (project.folder / "level.tmx").write_text(MAP)
    project.paint("yellow", "tile.png")
    load = f'scene.load_map("level.tmx", solid=["land"], editable={editable})'
    project.edit("watched.py", "    return hero", f"    {load}\n    hero.remove(ep.Sprite)")
    session = project.start().session
    scene = session.game.scene
    scene.camera.height = 4
    project.walk()

    def floor():
        picture, found = session.screenshot(), []
        for x in (0.5, 1.5, 2.5, 3.5):
            across, up = scene.camera.to_screen((x, 0.5))
            solid = scene.world.raycast((x, 3), (x, 0.5)) is not None
            found.append((solid, picture.getpixel((across, 180 - up))))
        return found

    gap, yellow, green = (False, (0, 0, 255)), (True, (255, 255, 0)), (True, (0, 255, 0))
    assert floor() == [yellow, yellow, gap, gap]
    project.edit("level.tmx", "1,1,0,0<", "1,0,1,1<")
    assert floor() == [yellow, gap, yellow, yellow]
    project.paint("lime", "tile.png")
    project.saved("tile.png")
    assert floor() == [green, gap, green, green] and project.watcher.session is session
    project.edit("level.tmx", 'x="4"', 'x="12"')
    assert project.watcher.session is not session and project.watcher.session.ticks == 35


def test_only_files_that_may_matter_reload(project):
    session = project.start().session
    for name in ("test_watched.py", "notes.md"):
        (project.folder / name).write_text("")
        project.saved(name)
    assert project.watcher.session is session
    (project.folder / "waves.json").write_text("[]")
    project.saved("waves.json")
    assert project.watcher.session is not session


def test_a_file_that_the_game_writes_does_not_reload_it_for_ever(project):
    write = '(scene.game.assets.folder / "best.json").write_text("1")'
    project.edit("watched.py", "    return hero", f"    {write}")
    watcher, sessions = project.start(), []
    for _ in range(6):
        project.saved("best.json")
        sessions.append(watcher.session)
    assert sessions[-1] is sessions[2]


def test_each_start_has_the_players_saves_and_changes_none(project, tmp_path):
    (tmp_path / "saves").mkdir()
    (tmp_path / "saves" / "slot").write_text("old")
    slot = project.start().game.save_folder / "slot"
    assert slot.read_text() == "old"
    slot.write_text("new")
    project.watcher.game.preferences["name"] = "Ada"
    project.saved("tuning.py")
    assert (project.watcher.game.save_folder / "slot").read_text() == "old"
    assert [each.name for each in (tmp_path / "saves").iterdir()] == ["slot"]


def test_the_inspector_stays_open_on_its_entity(project):
    watcher = project.start()
    project.walk()
    project.person.tap("f12")
    project.person.click((160, 90))
    project.edit("tuning.py", "= 2", "= 8")
    assert watcher.inspector.paused and watcher.inspector.selected is watcher.game.scene.state
    assert watcher.history.past and project.x == 4


def test_what_watching_lacks_is_explained(monkeypatch, capsys):
    assert main(["play", "nonesuch", "--watch"]) == 2 and "nonesuch" in capsys.readouterr().err
    assert source_of("platformer").name == "ecsphys_games"
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    with pytest.raises(ep.EcsphysError, match="watchfiles"), closing(FileWatch()):
        pass


def test_in_a_window_a_constant_and_an_image_take_effect(project, display, tmp_path):
    from PIL import ImageGrab

    def wait_for(sky, hero):
        deadline = time.monotonic() + 240
        while True:
            colors = ImageGrab.grab(xdisplay=display["DISPLAY"]).getcolors(1 << 20)
            if {sky, hero} <= {color for count, color in colors if count > 500}:
                return
            assert time.monotonic() < deadline and game.poll() is None
            time.sleep(0.2)

    record = tmp_path / "run.json"
    command = [sys.executable, "-m", "ecsphys", "play", "watched.py", "--watch", "--record", record]
    project.edit("watched.py", "    return hero", '    scene.on_press("q")(scene.game.quit)')
    environment = {**display, "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(command, cwd=project.folder, env=environment) as game:
        try:
            wait_for((0, 0, 255), (255, 0, 0))
            focus = ["xdotool", "search", "--sync", "--name", "Watched", "windowfocus", "--sync"]
            subprocess.run([*focus, "key", "x"], env=display, check=True, timeout=60)
            project.paint("lime")
            wait_for((0, 0, 255), (0, 255, 0))
            project.edit("tuning.py", "#0000ff", "#ff00ff")
            wait_for((255, 0, 255), (0, 255, 0))
            deadline = time.monotonic() + 60
            while game.poll() is None and time.monotonic() < deadline:
                subprocess.run(["xdotool", "key", "q"], env=display, check=True, timeout=60)
                time.sleep(0.3)
            assert game.poll() == 0
        finally:
            game.kill()
    # The key that was pressed before the reload is in the reloaded game's input.
    changes = json.loads(record.read_text())["changes"].values()
    assert ["x", 1, 0] in [change for taken in changes for change in taken]
