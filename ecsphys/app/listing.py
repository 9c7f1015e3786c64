"""`ecsphys list`: a table of the games, plugins and algorithms that are installed."""

from importlib.metadata import EntryPoint, entry_points
from inspect import getmodule

from rich.console import Console
from rich.markup import escape
from rich.table import Table

from ecsphys.algorithms import builtin
from ecsphys.algorithms.registry import DEFAULTS, Registry
from ecsphys.app import catalog
from ecsphys.hooks import discovery


def print_installed() -> None:
    registry = Registry()
    builtin.register_algorithms(registry)
    algorithms: dict[str, list[str]] = {
        slot: [f"{name} (default)" if name == default else name for name in registry.names(slot)]
        for slot, default in DEFAULTS.items()
    }
    plugins = {}
    for name, point in discovery.installed().items():
        plugins[name] = _summary(point)
        try:
            for slot, algorithm in discovery.offers(name):
                origin = "plugin" if algorithm == name else f"plugin {name}"
                algorithms[slot].append(f"{algorithm} ({origin})")
        except Exception as error:
            plugins[name] = f"Broken: {error}"
    sections = {
        "Games": {point.name: _summary(point) for point in entry_points(group=catalog.GROUP)},
        "Plugins": plugins,
        "Algorithms": {slot: ", ".join(names) for slot, names in algorithms.items()},
    }
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(no_wrap=True)
    for title, rows in sections.items():
        table.add_row(f"[bold]{title}")
        for name, text in rows.items():
            table.add_row(f"  [cyan]{escape(name)}", escape(text))
    Console().print(table)


def _summary(point: EntryPoint) -> str:
    """The first line about its module. One broken package must not hide the others."""
    try:
        module = getmodule(point.load())
    except Exception as error:
        return f"Broken: {point.value} cannot be imported: {error!r}."
    return ((module and module.__doc__) or "").strip().partition("\n")[0]
