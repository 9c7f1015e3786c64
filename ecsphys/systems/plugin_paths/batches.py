"""The batch hooks: columns out of the tables, and the listeners' edits back in."""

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
from ecsphys.hooks.batches import call_batch_hook
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.events import Contact
from ecsphys.hooks.fixture_places import fixture_places
from ecsphys.jit import Table, Vec, i32
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.contacts import NO_POINT
from ecsphys.storage.state import State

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
_FIXTURE_COLUMNS = ("fixtures_a", "fixtures_b", "categories_a", "categories_b")
_BEFORE_SOLVING = (*_OVERRIDES, "enabled")


def list_rows(state: State, sort: int) -> Table[int]:
    rows: Table[int] = Table.wrap(i32, np.empty(state.active.count + 1, np.int32))
    list_contacts(state, sort, rows)
    return rows


def world_manifolds(state: State, rows: Table[int]) -> NDArray[Any]:
    manifolds = np.empty(rows.count, dtype_of(WorldManifold))
    read_manifolds(state, rows, Table.wrap(WorldManifold, manifolds))
    return manifolds


def pre_solve(hooks: Dispatcher, rows: Table[int]) -> None:
    state, source = hooks.state, _Source(hooks, rows)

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

    call_batch_hook(hooks, "pre_solve_batch", rows.count, source.read, _BEFORE_SOLVING, apply)


def post_solve(hooks: Dispatcher, rows: Table[int]) -> None:
    read = _Source(hooks, rows, solved=True).read
    call_batch_hook(hooks, "post_solve_batch", rows.count, read, (), lambda fetched: None)


def adjust_manifolds(hooks: Dispatcher) -> None:
    state = hooks.state
    rows = list_rows(state, FRESH)
    read = _Source(hooks, rows).read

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

    call_batch_hook(hooks, "adjust_manifolds", rows.count, read, tuple(_MANIFOLD_COLUMNS), apply)


def may_stop(hooks: Dispatcher, contact: Contact, fixtures: tuple[int, int]) -> bool:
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
        if name in _FIXTURE_COLUMNS:
            return _of_fixtures(hooks, name, np.array([fixtures]))
        return np.array([values.get(name, 0.0)])

    def apply(fetched: Columns) -> None:
        answers.append("enabled" not in fetched or _flags(fetched["enabled"], 1)[0])

    call_batch_hook(hooks, "pre_solve_batch", 1, read, _BEFORE_SOLVING, apply)
    return all(answers)


def _of_fixtures(hooks: Dispatcher, name: str, pairs: NDArray[Any]) -> NDArray[Any]:
    rows = pairs[:, int(name.endswith("_b"))]
    if name.startswith("fixtures"):
        return fixture_places(hooks.store, rows)
    categories: NDArray[Any] = hooks.state.fixtures.array["material"]["category"][rows]
    return categories


def _flags(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    if values.shape != (count,) or values.dtype != bool:
        raise outputs.BadOutputError(f"enabled must stay an array of {count} bools.")
    return values


class _Source:
    """Fetches the columns of some contacts from the tables."""

    def __init__(self, hooks: Dispatcher, rows: Table[int], solved: bool = False) -> None:
        self.hooks, self.rows, self.solved = hooks, rows, solved
        self.lent: dict[str, Table[float]] = {}

    def read(self, name: str) -> NDArray[Any]:
        state, rows = self.hooks.state, self.rows
        if name == "enabled":
            return np.ones(rows.count, bool)
        if name in _FIXTURE_COLUMNS:
            return _of_fixtures(self.hooks, name, state.contacts.array["fixtures"][rows.used])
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
                body = self.hooks.state.contacts.rows[self.rows.used[index]].bodies[side]
                ids[index] = self.hooks.store.bodies.owners[body]
        return ids
