"""What `@script` refuses, how it reports errors, and what a save of a script needs."""

import os
import subprocess
import sys
import traceback
from dataclasses import dataclass, replace
from textwrap import dedent, indent

import pytest

import ecsphys as ep
from ecsphys import wait
from ecsphys.gameplay.marked import stand_ins
from ecsphys.gameplay.marked.describing import Describer
from ecsphys.gameplay.marked.iterators import Recipe


@pytest.fixture
def define(tmp_path):
    """Makes the script `story` from its body, which begins at line 4 of story.py."""

    def define(body, name="story"):
        path = tmp_path / "story.py"
        heading = f"import ecsphys as ep\n@ep.script\nasync def {name}(log):\n"
        path.write_text(heading + indent(dedent(body).strip("\n"), "    ") + "\n")
        names = {"__name__": "story", "wait": wait}
        exec(compile(path.read_text(), path, "exec"), names)
        return names[name]

    return define


@dataclass
class Log:
    lines: list


def started(scene, story):
    scene.world.spawn(log := Log([]))
    return scene.start(story(log.lines))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("yield 1", "a `yield`"),
        ("for x in (y for y in log): await wait.tick()", "loop over a generator"),
        ("sum(await wait.tick() for y in log)", "generator that awaits"),
        ("try: await wait.tick()\nexcept* KeyError: pass", r"except\*"),
        ("def inner(x=await wait.tick()): pass", "heading of a definition"),
        ("log[await wait.tick()], b = 1, 2", "unpacking"),
    ],
)
def test_what_cannot_be_resumed_is_refused_at_once_with_its_line(define, code, words):
    with pytest.raises(ep.EcsphysError, match=rf"story .* line 5 of .*story\.py has .*{words}"):
        define(f"await wait.tick()\n{code}")


def test_it_marks_only_an_async_def_that_has_source():
    with pytest.raises(ep.EcsphysError, match="marks an `async def`"):
        ep.script(lambda: None)
    with pytest.raises(ep.EcsphysError, match=r"Define it in a \.py file"):
        exec("@ep.script\nasync def typed(): pass", {"ep": ep})


def test_a_variable_that_cannot_be_saved_is_named(scene, define, tmp_path):
    started(scene, define("import threading\nlock = threading.Lock()\nawait wait.tick()"))
    with pytest.raises(ep.SaveError, match=r"variable `\w+` in the script story \(.*story.py:6\)"):
        scene.save(tmp_path / "slot")
    assert not (tmp_path / "slot").exists()


def test_a_variable_that_cannot_be_rewound_is_named(scene, define):
    started(scene, define("numbers = (n for n in range(9))\nawait wait.tick()"))
    with pytest.raises(ep.SaveError, match="variable `numbers` in the script story"):
        scene.snapshot()


def test_a_wait_in_an_unmarked_coroutine_is_refused_by_its_name(scene, define):
    started(scene, define("async def helper():\n    await wait.tick()\nawait helper()"))
    with pytest.raises(ep.EcsphysError, match=r"story\. It waits in .*helper"):
        scene.snapshot()


def test_a_traceback_and_a_location_give_the_authors_lines(scene, define):
    script = started(
        scene, define("for n in (1, 0):\n    await wait.tick()\n    log.append(1 / n)")
    )
    assert script.location[0].endswith("story.py") and script.location[1] == 5
    scene.tick()
    scene.restore(scene.snapshot())
    with pytest.raises(ZeroDivisionError) as raised:
        scene.tick()
    last = traceback.extract_tb(raised.tb)[-1]
    assert (last.name, last.lineno, last.line) == ("story", 6, "log.append(1 / n)")


STORY = "for n in range(3):\n    await wait.tick()\n    log.append(n)"


@pytest.fixture
def slot(scene, define, tmp_path):
    started(scene, define(STORY))
    scene.tick()
    scene.save(tmp_path / "slot")
    return tmp_path / "slot"


def test_a_save_outlasts_comments_docstrings_and_layout(scene, define, slot):
    define('"""Counts."""\n\n# Thrice.\n' + STORY.replace("range(3)", "range(\n    3,\n)"))
    world = scene.load(slot, [Log])
    for _ in range(3):
        scene.tick()
    assert world.query(Log)[0][1].lines == [0, 1, 2]


@pytest.mark.parametrize(
    "edit", [("3", "4"), ("for", "await wait.tick()\nfor"), ("(n)", "(-n)"), ("tick()", "all()")]
)
def test_a_save_from_other_code_is_refused_by_name_and_nothing_is_lost(scene, define, slot, edit):
    define(STORY.replace(*edit) + "  # edited")
    world = scene.world
    with pytest.raises(ep.SaveError, match="script story, whose code has changed"):
        scene.load(slot, [Log])
    scene.tick()
    assert scene.world is world and world.query(Log)[0][1].lines == [0, 1]


RAN = []


def spy(*arguments):
    RAN.append(arguments)


@ep.script
async def holder():
    held = range(3)
    await wait.tick()
    spy(held)


@pytest.mark.parametrize(
    "forge",
    [
        lambda real: stand_ins.SavedName(holder, "exec"),
        lambda real: stand_ins.SavedMethod(holder, "text", "format"),
        lambda real: replace(real, maker="eval", arguments=("1",)),
        lambda real: Recipe("eval", ("1",)),
        lambda real: replace(real, arguments=Recipe("map", (spy, (1,)))),
        lambda real: Recipe("iter", Recipe("map", (spy, (1,)))),
        lambda real: stand_ins.SavedError("KeyError", Recipe("map", (spy, (1,))), {}, None),
    ],
)
def test_loading_runs_nothing_that_a_file_names(scene, tmp_path, monkeypatch, forge):
    honest = Describer.stand_in

    def stand_in(self, value):
        found = honest(self, value)
        return found._replace(data=forge(found.data)) if type(value) is range else found

    RAN.clear()
    scene.start(holder())
    with monkeypatch.context() as patch:
        patch.setattr(Describer, "stand_in", stand_in)
        scene.save(tmp_path / "slot")
    with pytest.raises(ep.SaveError, match="Cannot load"):
        scene.load(tmp_path / "slot")
    assert RAN == []


GAME = """
import sys
import ecsphys as ep

@ep.script
async def volley(scene, boss, shots):
    for shot in range(shots):
        await ep.wait.seconds(0.25)
        print(round(scene.time * 60), shot, scene.game.random.random(), boss[ep.Transform].position)

def level(scene):
    if sys.argv[1] == "resume":
        scene.load("slot")
    else:
        scene.world.spawn(ep.Transform((0, 0)), "boss")
    [(boss,)] = scene.world.query("boss")

    @ep.script
    async def fight():
        for phase, shots in {"calm": 2, "angry": 3}.items():
            slide = scene.tween(boss[ep.Transform], 1, position=(shots, 1))
            await ep.wait.all(volley(scene, boss, shots), slide)
            print(phase)

    if sys.argv[1] != "resume":
        scene.start(fight())

with ep.Playtest(ep.Game(level)) as play:
    if sys.argv[1] != "resume":
        play.run(1.4)
        play.scene.save("slot")
        print("saved")
    play.until(lambda: not play.scene.scripts)
"""


def test_a_new_process_goes_on_in_the_middle_of_a_wait(tmp_path):
    (tmp_path / "boss.py").write_text(GAME)

    def output(mode, hash_seed):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "boss.py", mode]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    rest = output("new", "1").partition("saved\n")[2]
    assert [line.split()[0] for line in rest.splitlines()] == ["90", "105", "angry"]
    assert output("resume", "2") == rest


@ep.script
async def sharer(log):
    """What it holds changes while it does not run."""
    count, items = 0, iter(range(100))

    def bump():
        nonlocal count
        count += 1

    await wait.all(wait.until(lambda: bump() or count > 5), taker(log, items))
    log.append((count, next(items)))


@ep.script
async def taker(log, items):
    for item in items:
        await wait.seconds(0.05)
        log.append(item)
        if item == 2:
            break


@ep.script
async def thinned(log):
    table = dict.fromkeys("abcd")
    del table["a"]
    for key in table:
        await wait.seconds(0.05)
        log.append(key)


@pytest.mark.parametrize(
    ("story", "expected"), [(sharer, [0, 1, 2, (6, 3)]), (thinned, ["b", "c", "d"])]
)
def test_a_script_that_has_not_run_since_a_snapshot_is_restored_too(scene, story, expected):
    started(scene, story)
    for _ in range(12):
        snapshot = scene.snapshot()
        scene.tick()
        scene.restore(snapshot)
        scene.tick()
    assert scene.world.query(Log)[0][1].lines == expected
