from functools import partial
from xml.etree import ElementTree

import pytest

from ecsphys.bench.rigs.base import Drive, Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.rigs.peers import installed_peers
from ecsphys.bench.scenes import speed as benchmarks
from ecsphys.bench.scenes import speed_box2d
from ecsphys.bench.scenes.speed import BENCHMARKS, Benchmark
from ecsphys.bench.scenes.speed_box2d import BOX2D_BENCHMARKS
from ecsphys.cli import main
from ecsphys.geometry.shapes import Box, Circle


@pytest.fixture(autouse=True)
def wide_console(monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")


@pytest.mark.parametrize(
    ("name", "moving", "joints"),
    [("pyramid", 5050, 0), ("tumbler", 2026, 0), ("pile", 4000, 0), ("net", 3594, 7080)],
)
def test_scene_has_its_stated_size(name, moving, joints):
    rig = EcsphysRig()
    BENCHMARKS[name].build(rig)
    assert (rig.world.stats.awake_bodies, rig.world.stats.joints) == (moving, joints)


def test_only_the_balls_are_awake_among_the_sleepers():
    rig = EcsphysRig(BENCHMARKS["sleepers"].options)
    benchmarks.prepare(BENCHMARKS["sleepers"], rig)
    rig.step(300)
    assert rig.world.stats.awake_bodies == 100


@pytest.mark.parametrize("peer", installed_peers())
def test_peer_builds_the_same_pyramid(peer):
    rig = installed_peers()[peer](BENCHMARKS["pyramid"].options)
    top = benchmarks.pyramid(rig, 5)[-1]
    rig.step(60)
    assert rig.motion(top).position == pytest.approx((0, 4.5), abs=0.03)


def test_bench_prints_each_engine_and_stage_and_draws_a_chart(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(BENCHMARKS, "pile", Benchmark(partial(benchmarks.pile, columns=5), 1, 3))
    chart = tmp_path / "chart.svg"
    options = ["--repeats", "1", "--broadphase", "sap", "--narrowphase", "gjk"]
    assert main(["bench", "pile", *options, "--chart", str(chart)]) == 0
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("narrowphase", "solver", *installed_peers()))
    bars = [part for part in ElementTree.parse(chart).iter() if "rx" in part.attrib]
    assert len(bars) == 1 + len(installed_peers())


@pytest.mark.parametrize(
    ("name", "moving", "joints"),
    [("spinner", 6077, 1), ("washer", 8101, 0), ("compounds", 3000, 0), ("pyramids", 22_000, 0)],
)
def test_box2ds_scene_has_its_stated_size(name, moving, joints):
    BOX2D_BENCHMARKS[name].build(rig := EcsphysRig())
    assert (rig.world.stats.awake_bodies, rig.world.stats.joints) == (moving, joints)


def test_rain_replaces_a_columns_ragdolls_every_eighth_step():
    frame = speed_box2d.rain(rig := EcsphysRig(), floors=1, columns=2)
    counts = [(frame(), rig.world.stats.joints)[1] for _ in range(24)]
    assert counts == [50] * 8 + [100] * 16


@pytest.mark.parametrize("make_rig", [EcsphysRig, installed_peers().get("pyb2d3")])
def test_a_driven_hinge_turns_to_its_limit(make_rig):
    if make_rig is None:
        pytest.skip("pyb2d3 is not installed.")
    rig = make_rig(Options(gravity=(0, 0)))
    post, arm = rig.add((0, 0), Circle(0.1), kind="static"), rig.add((0, 0), Box(2, 1, radius=0.2))
    rig.driven_hinge(post, arm, (0, 0), Drive(1, 10, (0, 0.5)))
    rig.step(60)
    assert rig.motion(arm).angle == pytest.approx(0.5, abs=0.01)
