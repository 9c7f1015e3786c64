"""An algorithm that a stage calls through its protocol."""

from collections.abc import Callable
from typing import Any, TypeVar

from ecsphys.algorithms.builtin import has_fuller
from ecsphys.algorithms.outputs import BadOutputError
from ecsphys.algorithms.registry import SlotName
from ecsphys.errors import PluginError
from ecsphys.geometry.base import ConvexShape
from ecsphys.geometry.packed import Aabb
from ecsphys.geometry.shapes import Segment
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.jit import Table

T = TypeVar("T")


class Delegate:
    def __init__(self, hooks: Dispatcher, slot: SlotName, algorithm: Any, label: str) -> None:
        self.hooks, self.algorithm, self.label = hooks, algorithm, label
        self.state = hooks.state
        self.fuller = has_fuller(algorithm, slot)
        """Whether it has its slot's fuller protocol."""
        self.warned = False
        self.scratch: Any = None  # of the solver slot
        # The boxes as an incremental broadphase last saw them, and those that have changed.
        self.boxes: Table[Aabb] = Table(Aabb)
        self.changed: Table[int] = Table(int)

    def attempt(self, work: Callable[..., T], *arguments: Any) -> T | None:
        """Run something that calls the algorithm and checks its output. None means it failed."""
        try:
            return work(*arguments)
        except BadOutputError as error:
            self.hooks.errors.append(
                PluginError(
                    f"{self.label} returned something unusable. {error}"
                    " The built-in algorithm stood in for it."
                )
            )
        except BaseException as error:
            note = f"{self.label} raised this. The built-in algorithm stood in for it."
            if note not in getattr(error, "__notes__", ()):
                error.add_note(note)
            self.hooks.errors.append(error)
        return None

    def shape_of(self, row: int) -> ConvexShape:
        """The shape in a fixture row: for a chain, one link."""
        fixture = self.hooks.store.fixtures.owners[row][0]
        if isinstance(fixture.shape, ConvexShape):
            return fixture.shape
        # A chain's rows got their serials one after another.
        rows = self.state.fixtures.rows
        link = rows[row].serial - rows[rows[row].owner].serial
        return Segment(*fixture.shape._cores[link].vertices)
