"""The testbed's scenes. Each is a game's scene function, and its docstring is its caption."""

from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from inspect import getdoc
from typing import Any, NamedTuple

from ecsphys.errors import PluginError
from ecsphys.testbed.scenes import features, joints, measured, shapes

GROUP = "ecsphys.testbed"

Build = Callable[[Any], object]


class Demo(NamedTuple):
    group: str
    load: Callable[[], Build]
    """Gives the scene function. A plugin's is imported only when it is wanted."""


def caption(build: Build) -> str:
    return (getdoc(build) or "").partition("\n")[0]


def catalog() -> dict[str, Demo]:
    """Every scene by name, group by group. A package cannot replace a built-in one."""

    def built_in(group: str, scenes: Mapping[str, Build]) -> dict[str, Demo]:
        return {name: Demo(group, _giving(build)) for name, build in scenes.items()}

    demos = {
        **built_in("Shapes", shapes.SCENES),
        **built_in("Joints", joints.SCENES),
        **built_in("Features", features.SCENES),
        **built_in("Fast bodies", features.CCD_SCENES),
        **built_in("Quality", measured.QUALITY_SCENES),
        **built_in("Benchmarks", measured.BENCHMARK_SCENES),
    }
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        demos.setdefault(point.name, Demo("Plugins", _importing(point)))
    return demos


def _giving(build: Build) -> Callable[[], Build]:
    return lambda: build


def _importing(point: Any) -> Callable[[], Build]:
    def load() -> Build:
        try:
            build: Build = point.load()
        except Exception as error:
            raise PluginError(
                f"The testbed scene {point.name!r} ({point.value}) cannot be imported: {error!r}."
            ) from error
        if not callable(build):
            raise PluginError(f"The testbed scene {point.value} must be a function of a scene.")
        return build

    return load
