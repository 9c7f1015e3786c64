"""Cost is counted here in lines of Python that run, which no other load can change."""

import sys

import pytest

from ecsphys.bench.jobs.limits import REFUSALS
from ecsphys.bench.suites import growth
from ecsphys.cli import main


def lines_run(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(
    "name",
    [
        "on_persist(entity, ground)",
        "on_hit(entity, min_speed=)",
        "cancel",
        "tween",
        "Tween.cancel",
        "despawn an owner",
        "wait.contact",
        "Collider.friction =",
        "raycast_batch(where=)",
    ],
)
def test_ten_times_the_job_is_no_worse_than_n_log_n(name):
    job = growth.JOBS[name]
    job.prepare(20)()
    usual, large = lines_run(job.prepare(20)), lines_run(job.prepare(200))
    assert large < 12 * usual


def test_every_job_runs():
    for name, job in growth.JOBS.items():
        assert growth.seconds(job, min(job.size, 16)) >= 0, name


def test_the_command_prints_both_tables(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setitem(REFUSALS, "nothing", lambda: print)
    assert main(["bench", "--growth", "--repeats", "1", "Polygon", "A tone of an hour"]) == 0
    output = capsys.readouterr().out
    assert all(words in output for words in ("Polygon", "17.2", "A tone of an hour"))
    assert "not refused" not in output
    assert growth.seconds_to_refuse("nothing") is None
