import pytest

from ecsphys.bench.rigs.box2d import Box2dRig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import pile
from ecsphys.bench.suites import queries as bench_queries


def test_both_engines_are_timed_on_the_same_rays_and_agree():
    pytest.importorskip("pyb2d3")
    ours, theirs = EcsphysRig(), Box2dRig()
    for rig in (ours, theirs):
        pile(rig, 100, 3)
    starts, ends = bench_queries.rays_into_pile(300)
    expected = [hit.fraction for hit in bench_queries.peer_rays(theirs, starts, ends)()]
    assert ours.world.raycast_batch(starts, ends).fractions == pytest.approx(expected, abs=2e-3)


def test_the_report_has_a_row_for_each_measurement(monkeypatch, capsys):
    monkeypatch.setattr(bench_queries, "pile", lambda rig, *size: pile(rig, 3, 2))
    monkeypatch.setattr(bench_queries, "RAYS", 50)
    bench_queries.run()
    report = capsys.readouterr().out
    for row in ("raycast_batch", "overlap_shape", '"sap"', '"gjk"'):
        assert row in report
    assert "Target" not in report
