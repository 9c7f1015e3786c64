import pytest

from ecsphys.bench.suites import calls


@pytest.mark.parametrize("title", calls.ROWS)
def test_each_call_runs_in_each_engine(title, monkeypatch):
    monkeypatch.setattr(calls, "CALLS", 30)
    call = calls.ROWS[title]
    figures = calls.microseconds(call._replace(bodies=min(call.bodies, 30)), repeats=1)
    assert len(figures) == 1 + bool(calls.find_spec("pymunk"))
