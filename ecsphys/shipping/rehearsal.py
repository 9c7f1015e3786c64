"""Plays a game briefly in another process, to learn what its source does not say."""

import json
import os
import runpy
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ecsphys.compiler import native, routines
from ecsphys.compiler.programs import Program
from ecsphys.errors import EcsphysError, InvalidValueError

SECONDS = 60
"""Of game time, for a game with an autoplay."""
_TIMEOUT = 900


class Findings(NamedTuple):
    title: str
    assets: Path
    made: list[str]
    """The names that it gave to `assets.add`, and to frames of atlases."""
    modules: list[str]
    opened: list[Path]
    programs: list[Program]


def rehearse(game: str, modules: list[str], icon: Path) -> Findings:
    """Also imports `modules`, for the functions that they compile, and writes the game's icon."""
    found = _ask(_played, game, modules, str(icon))
    found["assets"], found["opened"] = Path(found["assets"]), [*map(Path, found["opened"])]
    return Findings(**found)


def programs_of(modules: list[str], scripts: list[Path]) -> list[Program]:
    """The compiled functions that importing these defines."""
    programs: list[Program] = _ask(_imported, modules, [*map(str, scripts)])["programs"]
    return programs


def _ask(question: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        report.write_text(json.dumps([question.__name__, *arguments]))
        # It must see this very copy of ecsphys, however that got onto the path.
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        environment = {**os.environ, "PYTHONPATH": paths, "ECSPHYS_INTERPRET": "0"}
        command = [sys.executable, "-B", "-P", "-m", __name__, str(report)]
        run_or_explain(command, "A trial run", env=environment)
        if not isinstance(found := json.loads(report.read_bytes()), dict):
            raise InvalidValueError("The game ended the process before its trial run was over.")
    found["programs"] = [Program(symbol, text, []) for symbol, text in found["programs"]]
    return found


def run_or_explain(command: list[str], what: str, **options: Any) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT, **options
        )
    except subprocess.TimeoutExpired:
        raise InvalidValueError(f"{what} of the game did not end in {_TIMEOUT} s.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()[-4000:]
        raise InvalidValueError(f"{what} of the game failed:\n{cause or done.returncode}")


def _imported(modules: list[str], scripts: list[str]) -> dict[str, Any]:
    sys.path[:0] = map(os.path.dirname, scripts)
    # A function is known for only as long as something holds it.
    _held = [runpy.run_path(each, run_name=Path(each).stem) for each in scripts]
    for module in modules:
        # One that needs a display or another system has been seen to exist, which must do.
        with suppress(Exception):
            import_module(module)
    programs = [*routines.programs(), *native.LOADED]
    return {"programs": sorted({(each.symbol, each.text) for each in programs})}


def _played(name: str, modules: list[str], icon: str) -> dict[str, Any]:
    from ecsphys.app.catalog import create_game
    from ecsphys.app.runner import try_out

    read: set[str] = set()
    written: set[str] = set()

    def note(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(details[0], str | os.PathLike):
            is_written = details[2] & (os.O_WRONLY | os.O_RDWR)
            (written if is_written else read).add(os.path.abspath(details[0]))

    sys.addaudithook(note)
    game = create_game(name)
    made = try_out(game, SECONDS)
    if game.icon is not None:
        game.assets.image(game.icon).save(icon)
    return {
        **_imported(modules, []),
        "title": game.title,
        "assets": str(game.assets.folder),
        "made": sorted(made),
        "modules": sorted(sys.modules),
        "opened": sorted(filter(os.path.isfile, read - written)),
    }


if __name__ == "__main__":
    file = Path(sys.argv.pop()).absolute()
    try:
        asked, *given = json.loads(file.read_bytes())
        file.write_text(json.dumps(globals()[asked](*given)))
    except EcsphysError as error:
        sys.exit(str(error))
