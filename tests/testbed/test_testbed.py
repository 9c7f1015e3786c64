from importlib.metadata import EntryPoint

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.bench.scenes.quality import QUALITY
from ecsphys.cli import main
from ecsphys.components.joints import JOINT_TYPES
from ecsphys.hooks.discovery import installed
from ecsphys.settings import CCD_MODES
from ecsphys.testbed import scenes as testbed
from ecsphys.testbed.viewer import create

CATALOG = testbed.catalog()


def in_group(group):
    return [name for name, demo in CATALOG.items() if demo.group == group]


def components_of(names, read):
    found = set()
    for name in names:
        with ep.Playtest(create(name)) as play:
            found.update(read(play.world))
    return found


@pytest.fixture
def play():
    with ep.Playtest(create("revolute")) as play:
        yield play


@pytest.mark.parametrize("name", [name for name in CATALOG if not name.startswith("bench-")])
def test_a_scene_runs_draws_and_replays_exactly_after_a_rewind(name):
    with ep.Playtest(create(name)) as play:
        world, bench = play.world, play.scene.state
        bench.slowness = 1
        play.until(lambda: world.step_count == 24)
        reached = world.state_hash()
        assert name in play.texts
        assert bench.caption.endswith(".")
        bodies = world.group(entity for entity, _ in world.query(ep.Transform))
        assert np.isfinite(bodies.poses).all()
        while world.step_count > 15:
            play.tap("comma")
        play.tap("space")
        play.until(lambda: world.step_count == 24)
        assert world.state_hash() == reached


@pytest.mark.parametrize("name", in_group("Benchmarks"))
def test_a_benchmark_scene_is_built_in_full(name):
    with ep.Playtest(create(name)) as play:
        play.run(0)
        assert play.world.stats.bodies > 2000


def test_there_is_a_scene_for_every_shape_joint_plugin_ccd_mode_and_quality_scene():
    shapes = components_of(
        in_group("Shapes"),
        lambda world: {type(f.shape) for _, c in world.query(ep.Collider) for f in c.fixtures},
    )
    exported = (getattr(ep, name) for name in ep.__all__)
    public = {kind for kind in exported if isinstance(kind, type) and issubclass(kind, ep.Shape)}
    assert public - shapes == {ep.Shape, ep.ConvexShape}
    assert shapes - public
    joints = components_of(in_group("Joints"), lambda world: map(type, world.joints()))
    assert joints == set(JOINT_TYPES)
    bundled = {name for name, point in installed().items() if point.dist.name == "ecsphys"}
    assert bundled <= set(in_group("Plugins"))
    assert in_group("Fast bodies") == [f"ccd-{mode}" for mode in CCD_MODES]
    assert len(in_group("Quality")) == len(QUALITY)


@pytest.mark.parametrize(
    ("mode", "through"),
    [
        ("off", [True, True, True, True]),
        ("speculative", [False, False, False, False]),
        ("bullets", [True, False, True, False]),
        ("static", [False, False, True, False]),
        ("all", [False, False, False, False]),
    ],
)
def test_the_shooting_range_does_what_its_caption_says(mode, through):
    with ep.Playtest(create(f"ccd-{mode}")) as play:
        play.until(lambda: play.world.step_count == 16)
        shots = play.world.query(ep.Transform, "shot")
        assert [place.position.x > 4 for _, place in shots] == through


def test_pause_holds_the_world_and_step_takes_one_step(play):
    play.run(0.1)
    play.tap("space")
    count = play.world.step_count
    play.run(0.2)
    assert play.world.step_count == count
    play.tap("period")
    play.run(0.2)
    assert play.world.step_count == count + 1


def test_slow_motion_takes_fewer_steps(play):
    play.tap("t")
    play.tap("t")
    count = play.world.step_count
    play.run(1)
    assert play.world.step_count - count == 15


def test_holding_rewind_goes_back_to_the_start(play):
    start = play.world.state_hash()
    play.run(1)
    play.hold("comma", seconds=1.5)
    assert (play.world.step_count, play.world.state_hash()) == (0, start)


def test_the_mouse_drags_a_body_and_lets_it_go():
    with ep.Playtest(create("sleep")) as play:
        keys, camera = play.game.input, play.scene.camera
        play.run(0.7)
        ((crate, _),) = play.world.overlap_point((10, 4.5))
        keys.move_mouse(camera.to_screen((10, 4.5)))
        keys.press("mouse_left")
        play.run(0.1)
        keys.move_mouse(camera.to_screen((8, 10)))
        play.run(1.2)
        assert (crate[ep.Transform].position - (8, 10)).length < 0.3
        keys.release("mouse_left")
        play.run(0.1)
        assert play.world.joints() == []
        play.hold("comma", seconds=0.6)
        assert play.world.joints() == []


def test_the_wheel_zooms_about_the_pointer_and_the_right_button_pans(play):
    keys, scene = play.game.input, play.scene
    keys.move_mouse((900, 200))
    play.run(0)
    under = scene.mouse
    keys.turn_wheel(3)
    keys.press("mouse_right")
    play.run(0)
    keys.move_mouse((500, 400))
    play.run(0)
    assert scene.camera.zoom > 1.4
    assert scene.mouse == pytest.approx(under)


@pytest.mark.parametrize(
    ("slot", "expected"),
    [
        ("broadphase", {"tree", "sap", "brute", "spatial-hash"}),
        ("narrowphase", {"sat", "gjk", "mpr"}),
        ("solver", {"soft", "sequential-impulses"}),
    ],
)
def test_a_click_switches_through_every_installed_algorithm_live(play, slot, expected):
    world, seen = play.world, set()
    for _ in range(8):
        play.use(slot)
        play.run(0.05)
        seen.add(getattr(world, slot))
    assert seen >= expected
    assert play.world is world


def test_dials_outlast_a_rewind_and_a_restart_but_not_the_scene(play):
    play.run(0.2)
    play.tap("x")
    play.tap("n")
    for key in ("comma", "r"):
        play.hold(key, seconds=1)
        assert (play.world.settings.recycle_distance, play.world.narrowphase) == (0, "gjk")
    play.tap("bracketright")
    assert (play.scene.state.name, play.world.narrowphase) == ("prismatic", "sat")


def test_turning_recycling_off_stops_it():
    with ep.Playtest(create("quality-pyramid")) as play:
        play.run(0.2)
        assert play.world.stats.recycled_contacts > 100
        play.tap("x")
        play.run(0.05)
        assert play.world.stats.recycled_contacts == 0


def test_a_scene_s_own_overlays_go_with_it():
    with ep.Playtest(create("sleep")) as play:
        play.tap("1")
        assert play.game.debug == {"joints", "contacts", "sleep", "islands"}
        play.tap("bracketleft")
        assert play.game.debug == {"joints", "contacts"}


def test_the_list_opens_a_scene(play):
    play.tap("tab")
    assert set(CATALOG) <= set(play.texts)
    play.tap("down")
    play.tap("enter")
    assert play.scene.state.name == "prismatic"


def test_the_command_lists_runs_and_names_a_mistake(capsys, monkeypatch):
    broken = EntryPoint("broken", "no_such_module:scene", testbed.GROUP)
    monkeypatch.setattr(testbed, "entry_points", lambda group: [broken])
    assert main(["testbed", "--list"]) == 0
    listed = capsys.readouterr().out
    assert "Hinges: free, limited" in listed
    assert "'broken' (no_such_module:scene) cannot be imported" in listed
    assert main(["testbed", "ccd-all", "--headless", "--frames", "7"]) == 0
    assert "ccd-all: 7 steps" in capsys.readouterr().out
    assert main(["testbed", "revolut", "--headless"]) == 2
    assert "revolute" in capsys.readouterr().err


def test_the_command_saves_a_screenshot(opengl, tmp_path):
    from PIL import Image

    path = tmp_path / "shot.png"
    assert main(["testbed", "--headless", "--frames", "3", "--screenshot", str(path)]) == 0
    with Image.open(path) as image:
        assert len(image.getcolors(10**6)) > 100
