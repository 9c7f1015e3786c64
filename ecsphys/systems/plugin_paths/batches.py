"""The batch hooks. Each listener has a batch of its own, so a bad edit can be pinned on it."""

import weakref
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms import outputs
from ecsphys.bridge.contact_arrays import (
    APPROACH,
    ENTITY_A,
    ENTITY_B,
    FRESH,
    FRICTION,
    GAP,
    NORMAL_IMPULSE,
    RESTITUTION,
    SOLVED_APPROACH,
    TANGENT_IMPULSE,
    TANGENT_SPEED,
    WorldManifold,
    is_within,
    list_contacts,
    override_column,
    read_column,
    read_manifolds,
    read_normals,
    replace_manifolds,
)
from ecsphys.bridge.contact_events import skip_contact
from ecsphys.checks import LARGEST
from ecsphys.errors import PluginError
from ecsphys.hooks.batches import ContactBatch
from ecsphys.hooks.events import Contact
from ecsphys.jit import Table, Vec, i32
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.contacts import NO_POINT
from ecsphys.storage.state import State
from ecsphys.systems.context import StepContext

Columns = dict[str, NDArray[Any]]

_OVERRIDES = {
    "friction": FRICTION,
    "restitution": RESTITUTION,
    "tangent_speeds": TANGENT_SPEED,
}
_NUMBERS = {
    **_OVERRIDES,
    "a": ENTITY_A,
    "b": ENTITY_B,
    "normal_impulses": NORMAL_IMPULSE,
    "tangent_impulses": TANGENT_IMPULSE,
    "approach_speeds": APPROACH,
    "touching": GAP,
}
_MANIFOLD_COLUMNS = {"normals": "normal", "points": "points", "separations": "separations"}
_BEFORE_SOLVING = (*_OVERRIDES, "enabled")


def list_rows(state: State, sort: int) -> Table[int]:
    rows: Table[int] = Table.wrap(i32, np.empty(state.active.count + 1, np.int32))
    list_contacts(state, sort, rows)
    return rows


def world_manifolds(state: State, rows: Table[int]) -> NDArray[Any]:
    manifolds = np.empty(rows.count, dtype_of(WorldManifold))
    read_manifolds(state, rows, Table.wrap(WorldManifold, manifolds))
    return manifolds


def pre_solve(context: StepContext, rows: Table[int]) -> None:
    state, source = context.state, _Source(context, rows)

    def apply(fetched: Columns) -> None:
        # What the listener has are views, so the tables behind them have kept their shape.
        overrides = [name for name in fetched if name in _OVERRIDES]
        for name in overrides:
            signed, lent = name == "tangent_speeds", source.lent[name]
            if not is_within(lent, -LARGEST * signed, LARGEST):
                outputs.column(lent.array, name, rows.count, signed)
        vetoed = rows.used[~_flags(fetched["enabled"], rows.count)] if "enabled" in fetched else ()
        for name in overrides:
            override_column(state, rows, _OVERRIDES[name], source.lent[name])
        for row in vetoed:
            skip_contact(state, int(row))

    _call(context, "pre_solve_batch", rows.count, source.read, _BEFORE_SOLVING, apply)


def post_solve(context: StepContext, rows: Table[int]) -> None:
    read = _Source(context, rows, solved=True).read
    _call(context, "post_solve_batch", rows.count, read, (), lambda fetched: None)


def adjust_manifolds(context: StepContext) -> None:
    state = context.state
    rows = list_rows(state, FRESH)
    read = _Source(context, rows).read

    def apply(fetched: Columns) -> None:
        if not fetched.keys() & _MANIFOLD_COLUMNS:
            return
        old = {name: read(name) for name in _MANIFOLD_COLUMNS}
        normals, points, gaps = new = [fetched.get(name, old[name]) for name in _MANIFOLD_COLUMNS]
        manifolds = np.empty(rows.count, dtype_of(WorldManifold))
        manifolds["normal"] = outputs.normals(normals, rows.count)
        manifolds["points"], manifolds["separations"] = outputs.manifolds(
            (points, gaps), rows.count
        )
        changed = np.zeros(rows.count, bool)
        for before, after in zip(old.values(), new, strict=True):
            changed |= (before != after).reshape(rows.count, -1).any(axis=1)
        given: Table[Any] = Table.wrap(WorldManifold, manifolds[changed])
        replace_manifolds(state, Table.wrap(i32, rows.used[changed]), given)

    _call(context, "adjust_manifolds", rows.count, read, tuple(_MANIFOLD_COLUMNS), apply)


def may_stop(context: StepContext, contact: Contact) -> bool:
    """Put a contact that CCD has foreseen to `pre_solve_batch`, as a batch of one."""
    values: dict[str, Any] = {
        "a": int(contact.a),
        "b": int(contact.b),
        "normals": contact.normal,
        "points": contact.points * 2,
        "separations": (0.0, np.inf),
        "touching": True,
        "approach_speeds": contact.approach_speed,
        "friction": contact.friction,
        "restitution": contact.restitution,
        "tangent_speeds": contact.tangent_speed,
        "enabled": True,
    }
    answers = [True]

    def read(name: str) -> NDArray[Any]:
        return np.array([values.get(name, 0.0)])

    def apply(fetched: Columns) -> None:
        answers.append("enabled" not in fetched or _flags(fetched["enabled"], 1)[0])

    _call(context, "pre_solve_batch", 1, read, _BEFORE_SOLVING, apply)
    return all(answers)


def _flags(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    if values.shape != (count,) or values.dtype != bool:
        raise outputs.BadOutputError(f"enabled must stay an array of {count} bools.")
    return values


class _Source:
    """Fetches the columns of some contacts from the tables."""

    def __init__(self, context: StepContext, rows: Table[int], solved: bool = False) -> None:
        self.context, self.rows, self.solved = context, rows, solved
        self.lent: dict[str, Table[float]] = {}

    def read(self, name: str) -> NDArray[Any]:
        state, rows = self.context.state, self.rows
        if name == "enabled":
            return np.ones(rows.count, bool)
        if name == "normals":
            values: NDArray[Any] = np.empty((rows.count, 2))
            read_normals(state, rows, Table.wrap(Vec, values))
            return values
        if name in _MANIFOLD_COLUMNS:
            values = world_manifolds(state, rows)[_MANIFOLD_COLUMNS[name]].copy()
            if name == "separations":
                values[values > 0.5 * NO_POINT] = np.inf
            return values
        values, column = np.empty(rows.count), _NUMBERS[name]
        if self.solved and column == APPROACH:
            column = SOLVED_APPROACH
        self.lent[name] = Table.wrap(float, values)
        read_column(state, rows, column, self.lent[name])
        if name == "touching":
            close: NDArray[Any] = values <= state.settings.slop
            return close | (self.read("normal_impulses") > 0.0) if self.solved else close
        if name in ("a", "b"):
            return self._ids(values.astype(np.int64), "ab".index(name))
        return values.view()

    def _ids(self, ids: NDArray[Any], side: int) -> NDArray[Any]:
        """The tables forget an entity as soon as it is despawned, but its row's owner does not."""
        if not ids.all():
            for index in np.flatnonzero(ids == 0):
                body = self.context.state.contacts.rows[self.rows.used[index]].bodies[side]
                ids[index] = self.context.store.bodies.owners[body]
        return ids


def _call(
    context: StepContext,
    hook: str,
    count: int,
    read: Callable[[str], NDArray[Any]],
    writable: Collection[str],
    apply: Callable[[Columns], None],
) -> None:
    for each in context.hooks.get(hook, ()) if count else ():
        if each not in context.hooks.get(hook, ()):
            continue
        batch = ContactBatch(context.binding.database, count, read, writable)
        try:
            each.function(*[(context.world, batch)[index] for index in each.wanted])
            apply(batch._columns)
        except outputs.BadOutputError as error:
            message = f"{each.plugin_name}.{hook} made an unusable edit, and none was kept. {error}"
            context.errors.append(PluginError(message))
        except BaseException as error:
            context.errors.append(error)
        # Only a batch that somebody has kept needs the columns that nobody read.
        kept = weakref.ref(batch)
        del batch
        if survivor := kept():
            survivor._freeze()
