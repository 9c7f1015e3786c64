"""The size of the shipped platformer, and how soon it starts beside `ecsphys play`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from ecsphys.render.context import has_display

GAME = "platformer"
TURNS = 9
_ECSPHYS = [sys.executable, "-m", "ecsphys"]


def seconds(command: list[str]) -> float:
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return perf_counter() - start


def run() -> None:
    with TemporaryDirectory() as out:
        # Each prints its sizes.
        for target in ([], ["--target", "windows"]):
            folder = Path(out, "other" if target else "own")
            if subprocess.run([*_ECSPHYS, "ship", GAME, *target, "--out", str(folder)]).returncode:
                return
        (executable,) = Path(out).glob(f"own/*/{GAME}*")
        commands = [str(executable)], [*_ECSPHYS, "play", GAME]
        for options in [["--headless"], []] if has_display() else [["--headless"]]:
            turns = [
                [seconds([*c, *options, "--frames", "1"]) for c in commands] for _ in range(TURNS)
            ]
            shipped, played = map(min, zip(*turns, strict=True))
            print(
                f"One frame {'headless' if options else 'in a window'}: {shipped:.2f} s shipped,"
                f" {played:.2f} s by `ecsphys play`; ratio {shipped / played:.2f}"
            )
