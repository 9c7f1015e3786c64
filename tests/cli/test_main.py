import os
import subprocess
import sys

import pytest

from ecsphys.cli import main

IMPORTS = """
import contextlib, sys
from ecsphys.cli import main
with contextlib.suppress(SystemExit):
    main(["--version"])
print(*sys.modules)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_stops_early_gets_no_traceback(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = subprocess.run(
            [sys.executable, "-m", "ecsphys", "testbed", "--list"],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
        )
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_games_own_broken_pipe_is_not_hidden(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "game.py").write_text("def create():\n    raise BrokenPipeError('mine')\n")
    with pytest.raises(BrokenPipeError, match="mine"):
        main(["play", str(tmp_path / "game.py"), "--headless"])


def test_parsing_imports_none_of_the_commands_work():
    done = subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, check=True)
    imported = set(done.stdout.decode().split())
    assert "ecsphys.cli.play" in imported
    heavy = {"ecsphys.app", "ecsphys.bench", "ecsphys.render", "ecsphys.testbed.scenes"}
    assert not imported & {*heavy, "numba", "pyglet", "rich"}
