from functools import partial
from xml.etree import ElementTree

import pytest

from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.rigs.peers import installed_peers
from ecsphys.bench.scenes import speed as benchmarks
from ecsphys.bench.scenes.speed import BENCHMARKS, Benchmark
from ecsphys.cli import main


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
