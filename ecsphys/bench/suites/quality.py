"""The quality table: how closely each engine follows the physics."""

from typing import Any
from warnings import catch_warnings

from rich.console import Console
from rich.table import Table

from ecsphys.bench.comparison import all_rigs, chosen_scenes, peers_note
from ecsphys.bench.rigs.base import MakeRig
from ecsphys.bench.scenes.quality import QUALITY
from ecsphys.errors import EcsphysWarning


def run(names: list[str], options: dict[str, Any]) -> None:
    names, rigs, console = chosen_scenes(names, QUALITY), all_rigs(options), Console()
    table = Table("Scene", *rigs, title="Quality")
    for name in names:
        with console.status(f"Measuring {name}"):
            table.add_row(QUALITY[name].title, *(_figures(name, rig) for rig in rigs.values()))
    console.print(table, peers_note(list(rigs)[1:]))


def _figures(name: str, make_rig: MakeRig) -> str:
    try:
        # A plank that strikes end-on at 1,000 m/s reaches the spin limit.
        with catch_warnings(action="ignore", category=EcsphysWarning):
            figures = QUALITY[name].measure(make_rig)
    except NotImplementedError:
        return "-"
    return " / ".join(f"{x:,.0f}" if 100 <= abs(x) < 1e7 else f"{x + 0.0:.3g}" for x in figures)
