"""Many contacts at once, as numpy arrays."""

import weakref
from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Floats, Integers
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import check_key
from ecsphys.errors import InvalidValueError, PluginError, StateError
from ecsphys.hooks.dispatch import Dispatcher

T = TypeVar("T", bound=NDArray[Any])


class _Column(Generic[T]):
    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, batch: Any, owner: type) -> T:
        if batch is None:
            return self  # type: ignore[return-value]
        if self.name not in batch._columns:
            batch._columns[self.name] = values = batch._database.turn.run(batch._read, self.name)
            if self.name not in batch._writable:
                values.flags.writeable = False
        column: T = batch._columns[self.name]
        return column

    def __set__(self, batch: Any, value: Any) -> None:
        if self.name not in batch._writable:
            allowed = ", ".join(batch._writable) or "nothing"
            raise StateError(f"{self.name} cannot be changed here; {allowed} can.")
        column = self.__get__(batch, type(batch))
        try:
            if value is not column:
                column[...] = value
        except (TypeError, ValueError) as error:
            raise InvalidValueError(f"{self.name} has shape {column.shape}: {error}.") from None


class ContactBatch:
    """What the batch hooks are given: arrays with a row for each contact, in no promised order.

    A column is fetched when it is first read, so one that is not used costs nothing. Edit it in
    place, or assign to it. A batch that is kept after its hook stays valid, and is read-only.
    """

    __slots__ = (
        "__weakref__",
        "_columns",
        "_count",
        "_database",
        "_read",
        "_writable",
    )

    a = _Column[Integers]("(n,) entity ids.")
    b = _Column[Integers]("(n,) entity ids.")
    fixtures_a = _Column[Integers]("(n,): the fixture's index in `a`'s `Collider.fixtures`.")
    fixtures_b = _Column[Integers]("(n,)")
    categories_a = _Column[Integers]("(n,): its filter's `category`, as the bits of an int64.")
    categories_b = _Column[Integers]("(n,)")
    normals = _Column[Floats]("(n, 2), from `a` to `b`. Writable in `adjust_manifolds`.")
    points = _Column[Floats]("(n, 2, 2) in the world; a lone point is there twice. Like `normals`.")
    separations = _Column[Floats]("(n, 2); infinity means no point. Like `normals`.")
    touching = _Column[NDArray[np.bool_]]("(n,): False for a speculative contact.")
    approach_speeds = _Column[Floats]("(n,): before the solve.")
    normal_impulses = _Column[Floats]("(n,): over the whole of the last solve.")
    tangent_impulses = _Column[Floats]("(n,)")
    friction = _Column[Floats]("(n,). Writable in `pre_solve_batch`, for that step.")
    restitution = _Column[Floats]("(n,). Like `friction`.")
    tangent_speeds = _Column[Floats]("(n,). Like `friction`.")
    enabled = _Column[NDArray[np.bool_]]("(n,). In `pre_solve_batch`, False is a veto.")

    def __init__(
        self,
        database: Database,
        count: int,
        read: Callable[[str], NDArray[Any]],
        writable: Collection[str],
    ) -> None:
        self._database, self._count, self._read, self._writable = database, count, read, writable
        self._columns: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<ContactBatch of {self._count}>"

    def involving(self, what: type | str | int) -> NDArray[np.bool_]:
        """Which contacts have an entity, or one with a component type or tag, on either side."""
        if isinstance(what, int):
            ids = [int(what)]
        else:
            check_key(what, "involving")
            ids = list(self._database.index.get(what, ()))
        marked = np.array(ids, np.int64)
        return np.isin(self.a, marked) | np.isin(self.b, marked)

    def _freeze(self) -> None:
        """Fetch every column while the tables still hold them."""
        self._writable = ()
        for name, column in vars(ContactBatch).items():
            if isinstance(column, _Column):
                getattr(self, name).flags.writeable = False


def call_batch_hook(
    hooks: Dispatcher,
    hook: str,
    count: int,
    read: Callable[[str], NDArray[Any]],
    writable: Collection[str],
    apply: Callable[[dict[str, NDArray[Any]]], None],
) -> None:
    """Each listener has a batch of its own, so a bad edit can be pinned on it."""
    for each in hooks.calls.get(hook, ()) if count else ():
        if each not in hooks.calls.get(hook, ()):
            continue
        batch = ContactBatch(hooks.binding.database, count, read, writable)
        try:
            each.function(*[(hooks.world, batch)[index] for index in each.wanted])
            apply(batch._columns)
        except outputs.BadOutputError as error:
            message = f"{each.plugin_name}.{hook} made an unusable edit, and none was kept. {error}"
            hooks.errors.append(PluginError(message))
        except BaseException as error:
            hooks.errors.append(error)
        # Only a batch that somebody has kept needs the columns that nobody read.
        kept = weakref.ref(batch)
        del batch
        if survivor := kept():
            survivor._freeze()
