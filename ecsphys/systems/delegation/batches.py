"""The batch hooks. Each listener has a batch of its own, so a bad edit can be pinned on it."""

import weakref
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.dynamics import columns
from ecsphys.dynamics.reports import skip_contact
from ecsphys.errors import PluginError
from ecsphys.hooks import outputs
from ecsphys.hooks.batches import ContactBatch
from ecsphys.hooks.events import Contact
from ecsphys.jit import Table, i32
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.contacts import NO_POINT
from ecsphys.storage.state import State
from ecsphys.systems.pipeline import Pipeline

Columns = dict[str, NDArray[Any]]

_OVERRIDES = {
    "friction": columns.FRICTION,
    "restitution": columns.RESTITUTION,
    "tangent_speeds": columns.TANGENT_SPEED,
}
_NUMBERS = {
    **_OVERRIDES,
    "a": columns.ENTITY_A,
    "b": columns.ENTITY_B,
    "normal_impulses": columns.NORMAL_IMPULSE,
    "tangent_impulses": columns.TANGENT_IMPULSE,
    "approach_speeds": columns.APPROACH,
    "touching": columns.GAP,
}
_MEETING = {"normals": "normal", "points": "points", "separations": "separations"}
_BEFORE_SOLVING = (*_OVERRIDES, "enabled")


def list_rows(state: State, sort: int) -> Table[int]:
    rows: Table[int] = Table.wrap(i32, np.empty(state.active.count + 1, np.int32))
    columns.list_contacts(state, sort, rows)
    return rows


def read_meetings(state: State, rows: Table[int]) -> NDArray[Any]:
    meetings = np.empty(rows.count, dtype_of(columns.Meeting))
    columns.read_meetings(state, rows, Table.wrap(columns.Meeting, meetings))
    return meetings


def pre_solve(pipeline: Pipeline, rows: Table[int]) -> None:
    state = pipeline.state

    def apply(new: Columns, old: Columns) -> None:
        checked = {
            name: outputs.column(new[name], name, rows.count, name == "tangent_speeds")
            for name in old.keys() & _OVERRIDES
        }
        for name, values in checked.items():
            lent: list[Any] = [Table.wrap(float, each) for each in (old[name], values)]
            columns.override_column(state, rows, _OVERRIDES[name], *lent)
        if "enabled" in old:
            for row in rows.used[~_flags(new["enabled"], rows.count)].tolist():
                skip_contact(state, row)

    _call(pipeline, "pre_solve_batch", rows.count, _reader(pipeline, rows), _BEFORE_SOLVING, apply)


def post_solve(pipeline: Pipeline, rows: Table[int]) -> None:
    read = _reader(pipeline, rows, solved=True)
    _call(pipeline, "post_solve_batch", rows.count, read, (), lambda new, old: None)


def adjust_manifolds(pipeline: Pipeline) -> None:
    state = pipeline.state
    rows = list_rows(state, columns.FRESH)
    read = _reader(pipeline, rows)

    def apply(new: Columns, old: Columns) -> None:
        if not old:
            return
        normals, points, gaps = (new[name] if name in old else read(name) for name in _MEETING)
        meetings = np.empty(rows.count, dtype_of(columns.Meeting))
        meetings["normal"] = outputs.normals(normals, rows.count)
        meetings["points"], meetings["separations"] = outputs.manifolds((points, gaps), rows.count)
        changed = np.zeros(rows.count, bool)
        for name, values in old.items():
            changed |= (values != meetings[_MEETING[name]]).reshape(rows.count, -1).any(axis=1)
        given: Table[Any] = Table.wrap(columns.Meeting, meetings[changed])
        columns.replace_meetings(state, Table.wrap(i32, rows.used[changed]), given)

    _call(pipeline, "adjust_manifolds", rows.count, read, tuple(_MEETING), apply)


def may_stop(pipeline: Pipeline, contact: Contact) -> bool:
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

    def apply(new: Columns, old: Columns) -> None:
        answers.append("enabled" not in old or _flags(new["enabled"], 1)[0])

    _call(pipeline, "pre_solve_batch", 1, read, _BEFORE_SOLVING, apply)
    return all(answers)


def _flags(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    if values.shape != (count,) or values.dtype != bool:
        raise outputs.BadOutputError(f"enabled must stay an array of {count} bools.")
    return values


def _reader(
    pipeline: Pipeline, rows: Table[int], solved: bool = False
) -> Callable[[str], NDArray[Any]]:
    state = pipeline.state

    def read(name: str) -> NDArray[Any]:
        if name == "enabled":
            return np.ones(rows.count, bool)
        if name in _MEETING:
            values = read_meetings(state, rows)[_MEETING[name]].copy()
            if name == "separations":
                values[values > 0.5 * NO_POINT] = np.inf
            return values
        values, column = np.empty(rows.count), _NUMBERS[name]
        if solved and column == columns.APPROACH:
            column = columns.SOLVED_APPROACH
        columns.read_column(state, rows, column, Table.wrap(float, values))
        if name == "touching":
            close: NDArray[Any] = values <= state.tuning.slop
            return close | (read("normal_impulses") > 0.0) if solved else close
        if name in ("a", "b"):
            return _ids(pipeline, rows, values.astype(np.int64), "ab".index(name))
        return values

    return read


def _ids(pipeline: Pipeline, rows: Table[int], ids: NDArray[Any], side: int) -> NDArray[Any]:
    """The tables forget an entity as soon as it is despawned, but its row's owner does not."""
    if not ids.all():
        for index in np.flatnonzero(ids == 0):
            body = pipeline.state.contacts.rows[rows.used[index]].bodies[side]
            ids[index] = pipeline.store.bodies.owners[body]
    return ids


def _call(
    pipeline: Pipeline,
    hook: str,
    count: int,
    read: Callable[[str], NDArray[Any]],
    writable: Collection[str],
    apply: Callable[[Columns, Columns], None],
) -> None:
    for each in pipeline.hooks.get(hook, ()) if count else ():
        if each not in pipeline.hooks.get(hook, ()):
            continue
        batch = ContactBatch(pipeline.physics.database, count, read, writable)
        new, old = batch._columns, batch._originals
        try:
            each.function(*[(pipeline.world, batch)[index] for index in each.wanted])
            apply(new, old)
        except outputs.BadOutputError as error:
            message = f"{each.plugin_name}.{hook} made an unusable edit, and none was kept. {error}"
            pipeline.errors.append(PluginError(message))
        except BaseException as error:
            pipeline.errors.append(error)
        # Only a batch that somebody has kept needs the columns that nobody read.
        kept = weakref.ref(batch)
        del batch
        if survivor := kept():
            survivor._freeze()
