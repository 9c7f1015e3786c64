import re

import pytest

from ecsphys.cli import main


def test_quality_table_gives_the_cradles_speed(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "160")
    assert main(["bench", "--quality", "cradle"]) == 0
    assert re.search(r"cradle.*│ 5 ", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("arguments", "nearest"), [(["pyramd"], "pyramid"), (["--quality", "cradel"], "cradle")]
)
def test_unknown_scene_names_the_nearest(capsys, arguments, nearest):
    assert main(["bench", *arguments]) == 2
    assert f"Did you mean '{nearest}'" in capsys.readouterr().err
