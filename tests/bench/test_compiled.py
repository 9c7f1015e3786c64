from functools import partial

from ecsphys.bench.suites import compiled
from ecsphys.cli import main


def test_every_row_is_measured_and_printed(monkeypatch, capsys):
    for name, sizes in {"on_a_pile": (4, 3, 1), "over_sleepers": (20, 1), "hinges": (4, 1)}.items():
        monkeypatch.setattr(compiled, name, partial(getattr(compiled, name), *sizes))
    monkeypatch.setenv("COLUMNS", "200")
    assert main(["bench", "--compiled"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("pile of 12") == 6 and printed.count("20 sleepers") == 3
    assert "24 hinges" in printed
