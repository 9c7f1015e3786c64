"""`ecsphys ship`: the steps from a game to a folder and a zip."""

import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from ecsphys.errors import InvalidValueError
from ecsphys.jit import loader
from ecsphys.shipping import bytecode, interpreter, launchers, linking, runtimes
from ecsphys.shipping.contents import Contents
from ecsphys.shipping.packages import Packages
from ecsphys.shipping.project import FILES, Project, find_project, is_bundle
from ecsphys.shipping.rehearsal import run_or_explain
from ecsphys.shipping.systems import System, system_named

_STEPS = 7


class Bundle(NamedTuple):
    executable: Path
    archive: Path
    own_files: int
    was_run: bool


def ship(game: str, target: str | None, out: Path, runtime: Path | None) -> Bundle:
    """If this raises, an earlier bundle is as it was."""
    system, project = system_named(target), find_project(game)
    folder = out / f"{project.name}-{system.name}"
    archive = out / f"{folder.name}.zip"
    if folder.exists() and not is_bundle(folder):
        raise InvalidValueError(
            f"{folder} exists, and is not a shipped game; choose another --out."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        # Hidden, so that it is not taken for the game's own if `out` is in the game's folder.
        with TemporaryDirectory(prefix=".ship-", dir=out) as name:
            scratch = Path(name).resolve()
            draft = scratch / folder.name
            made = _make(project, system, runtime, draft)
            if folder.exists():
                folder.rename(scratch / "earlier")
            draft.rename(folder)
            made.archive.replace(archive)
    except OSError as error:
        raise InvalidValueError(f"Cannot ship to {out}: {error}.") from error
    return made._replace(executable=folder / made.executable.name, archive=archive)


def _make(project: Project, system: System, runtime: Path | None, folder: Path) -> Bundle:
    files, licences = folder / FILES, folder / "licenses"
    files.mkdir(parents=True)
    if prefix := runtime and runtimes.unpacked(runtime, folder.with_name("runtime")):
        interpreter.check(prefix, system)
    # Compiling has a progress bar of its own.
    loader.load()
    with Console(stderr=True).status("Trying the game out"):
        contents = Contents(project, system, folder / "icon.png")
    linking.precompile([system.kernels])

    with _progress(f"Shipping {project.name} for {system.name}") as (step, say):
        step("Python")
        prefix = prefix or runtimes.download(system, say)
        step("packages")
        contents.write_game(files / "game")
        packages = Packages(system, files / "packages", licences, say)
        imported = contents.write_packages(packages)
        interpreter.write(prefix, system, files / "runtime", imported)
        interpreter.write_licences(prefix, licences)
        step("kernels")
        programs = contents.findings.programs
        linking.write_libraries(system.kernels, programs, files / "packages/ecsphys/jit/lib")
        step("executable")
        executable = _write_start(folder, contents, system)
        step("bytecode")
        bytecode.compile_bundle(files, system, sourceless=packages.engines)
        step("check")
        if system.is_this_one:
            _check(executable)
        step("zip")
        archive = _zip(folder, executable)
    return Bundle(executable, archive, len(contents.files), system.is_this_one)


@contextmanager
def _progress(title: str) -> Iterator[tuple[Callable[[str], None], Callable[[str], None]]]:
    """Gives a function that starts the next step, and one that says what is being done."""
    heading, detail = (
        TextColumn(f"{{task.{each}}}", markup=False) for each in ("description", "fields[detail]")
    )
    columns = heading, BarColumn(), TimeElapsedColumn(), detail
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(title, total=_STEPS, completed=-1, detail="")
        yield (
            lambda text: progress.update(task, advance=1, detail=text),
            lambda text: progress.update(task, detail=text),
        )
        progress.update(task, completed=_STEPS, detail="")


def _write_start(folder: Path, contents: Contents, system: System) -> Path:
    about = contents.about()
    (folder / FILES / "game.json").write_text(json.dumps(about, indent=1))
    start = folder / FILES / "packages" / f"{launchers.START}.py"
    shutil.copyfile(Path(__file__).parents[1] / "cli" / "start.py", start)
    launchers.square_icon(folder / "icon.png")
    executable = launchers.write_launcher(folder, about["name"], about["title"], system)
    # itch.io's app reads this, and would otherwise offer the bundled Python too.
    path = json.dumps(executable.name, ensure_ascii=False)
    (folder / ".itch.toml").write_text(f'[[actions]]\nname = "play"\npath = {path}\n', "utf-8")
    return executable


def _check(executable: Path) -> None:
    """As on a player's machine: from elsewhere, with an empty home, and nothing on the path."""
    with TemporaryDirectory() as home:
        environment = {k: v for k, v in os.environ.items() if k in ("SYSTEMROOT", "TEMP", "TMP")}
        environment |= {"HOME": home, "USERPROFILE": home, "PATH": home}
        command = [str(executable), "--check"]
        run_or_explain(command, "The shipped copy", cwd=home, env=environment)


def _zip(folder: Path, executable: Path) -> Path:
    archive = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(archive, "w") as opened:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            # Modes are set here, since Windows has none to copy.
            runs = (
                file == executable
                or file.match(interpreter.EXECUTABLE)
                or file.stat().st_mode & 0o100
            )
            entry = zipfile.ZipInfo.from_file(
                file, file.relative_to(folder), strict_timestamps=False
            )
            entry.create_system, entry.external_attr = 3, (0o100755 if runs else 0o100644) << 16
            opened.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive
