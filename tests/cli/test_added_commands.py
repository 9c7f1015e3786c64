import sys

import pytest

from ecsphys.cli import main

GREET = '''"""Greet 100% of somebody."""

def add_arguments(parser):
    parser.add_argument("name")

def run(arguments):
    print("Hello,", arguments.name)
    return 3
'''


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    (tmp_path / "greeter.py").write_text(GREET)
    (info := tmp_path / "greeter-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: greeter\nVersion: 1\n")
    points = "greet = greeter\nlost = no_such_module\nidle = math\nlist = greeter\n"
    (info / "entry_points.txt").write_text(f"[ecsphys.commands]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("greeter", None)


def test_a_packages_command_runs_with_its_arguments_and_gives_its_exit_code(capsys):
    assert (main(["greet", "you"]), capsys.readouterr().out) == (3, "Hello, you\n")


def test_it_neither_replaces_a_built_in_command_nor_is_imported_for_one(capsys):
    assert main(["list"]) == 0
    assert "Algorithms" in capsys.readouterr().out and "greeter" not in sys.modules


def test_help_describes_it_and_a_broken_one_hides_no_other(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    shown = capsys.readouterr().out
    assert "Greet 100% of somebody." in shown and "Broken" in shown
    assert (main(["lost"]), main(["idle"])) == (2, 2)
    complaints = capsys.readouterr().err
    assert "no_such_module" in complaints and "run(arguments)" in complaints


def test_the_testbed_takes_a_solver(capsys):
    for solver in ("soft", "sequential-impulses"):
        assert main(["testbed", "mixed", "--headless", "--frames", "90", "--solver", solver]) == 0
    assert len(set(capsys.readouterr().out.splitlines())) == 2
    assert main(["testbed", "--headless", "--solver", "sof"]) == 2
