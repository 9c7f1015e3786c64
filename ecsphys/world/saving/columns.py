"""The tables as named columns, which is how files and pickles hold them.

A column's stored name is part of the format, and never changes. It is the dotted name of its field
unless `STORED_AS` says otherwise, so renaming a field takes one entry there. The scalars of `State`
are the one row of the table "world".
"""

from collections.abc import Iterator
from typing import Any, get_origin

import numpy as np
from numpy.typing import NDArray

from ecsphys.jit import Table
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.invariants.rules import require
from ecsphys.storage.state import State
from ecsphys.world.saving.tables import SCRATCH

STORED_AS = {
    "world.settings": "tuning",
    "world.boxes_stale": "straying",
    "world.needs_filter": "unasked",
    "world.needs_mix": "unmixed",
    "world.speed_limited_entity": "speeding",
    "world.deep_overlap": "jammed",
    "world.diverged": "broken",
    "bodies.solver_index": "slot",
    "bodies.has_force": "loaded",
    "bodies.sleep_changed": "stirred",
    "bodies.max_extent": "reach",
    "bodies.min_extent": "thickness",
    "bodies.fat_box_clearance": "slack",
    "bodies.spawned_asleep_pass": "arrival",
    "wrapped_poses": "traces",
    "fixtures.max_extent": "reach",
    "fixtures.box_replaced": "renewed",
    "fat_boxes": "boxes",
    "old_fat_boxes": "old_boxes",
    "contacts.cache": "memory",
    "contacts.cache.wrapped_offset": "trace",
    "contacts.cache.signed_extent": "reach",
    "contacts.manifold": "patch",
    "contacts.impulses": "load",
    "contacts.impulses.step_normal": "total",
    "contacts.impulses.step_tangent": "total_tangent",
    "contacts.impulses.deferred_bounce_speed": "owed",
    "contacts.was_touching": "touching",
    "contacts.is_touching": "touches",
    "contacts.in_graph": "links",
    "contacts.solvable": "solid",
    "contacts.detect_only": "unresolved",
    "contacts.passing_one_way": "passing",
    "contacts.swept_sensor": "crossed",
    "contacts.pair_rejected": "rejected",
    "contacts.manifold_rejected": "vetoed",
    "contacts.needs_filter": "unasked",
    "contacts.needs_mix": "unmixed",
    "contacts.boxes_disjoint": "apart",
    "contacts.withheld_depth": "hidden",
    "joints.frames": "mounting",
    "joints.reaction": "load",
    "joints.reaction.point_impulse": "tie",
    "joints.axis_or_ground_points": "guides",
    "joints.point": "tie",
    "joints.settings": "drives",
    "joints.settings.rows": "lines",
    "joints.impulses": "efforts",
    "joints.impulses.rows": "lines",
    "islands.needs_split": "cut",
    "islands.diverged": "broken",
    "islands.scratch_count": "drowsy",
    "awake.ready_to_sleep": "drowsy",
    "awake.left_fat_box": "strayed",
    "active.stable": "steady",
    "active.awaits_plugin": "wanted",
    "active.deep_overlap": "jammed",
    "timed_forces": "pushes",
    "kinematic_targets": "moves",
    "sleep_changed": "stirred",
    "events.event_type": "topic",
}
"""For a field's dotted name, the last part of its stored name. What is nested in it follows."""

ADDED_IN = {
    "world.tuning.rigid": 2,
    "world.greatest_inverse_mass": 2,
    "islands.rigid_steps": 2,
    "islands.strained_steps": 2,
}
"""The version of the format that brought a column, if not the first. Older worlds get zeros."""

REBUILT = frozenset({
    "buckets", "contacts.next_in_bucket", "geometry",
    "static_tree", "kinematic_tree", "dynamic_tree",
    "bodies.options", "fixtures.material", "fixtures.geometry", "fixtures.listener_bits",
    "fixtures.queued", "active.watched", "joints.pose", "joints.axes", "joints.padding",
    "joints.reaction.padding",
})  # fmt: skip
"""What a new world works out from its components and listeners, so no file is trusted for it."""

# These tables run on to the spare rows of the table that they follow.
_LEADERS = {"fat_boxes": "fixtures", "old_fat_boxes": "fixtures", "wrapped_poses": "bodies"}

Columns = dict[str, NDArray[Any]]


def stored_tables(state: State) -> dict[str, Table[Any]]:
    """By their stored names."""
    return {STORED_AS.get(name, name): getattr(state, name) for name in _table_fields()}


def columns_of(state: State) -> Columns:
    """Views of all that is stored, by stored name."""
    scalars = np.frombuffer(state, dtype_of(State))  # type: ignore[call-overload]
    kept = [name for name in scalars.dtype.names if name not in SCRATCH]
    columns = dict(_leaves("world", "world", scalars[kept]))
    for name in _table_fields():
        rows = getattr(state, name).array[: getattr(state, _LEADERS.get(name, name)).count]
        columns.update(_leaves(name, STORED_AS.get(name, name), rows))
    return columns


def fill_columns(state: State, columns: Columns, version: int) -> None:
    """Copy stored columns into tables that have the right counts already."""
    targets = columns_of(state)
    for name in columns:
        require(name in targets, f"it has an unknown column, {name}")
    for name, target in targets.items():
        source = columns.get(name)
        if source is None:
            require(version < ADDED_IN.get(name, 1), f"it lacks the column {name}")
            target[...] = 0
        else:
            fits = source.shape == target.shape and source.dtype.kind == target.dtype.kind
            require(fits and source.itemsize <= target.itemsize, f"{name} has the wrong form")
            target[...] = source


def _table_fields() -> list[str]:
    unsaved = SCRATCH | REBUILT
    fields = State.FIELDS.items()
    return [name for name, kind in fields if get_origin(kind) is Table and name not in unsaved]


def _leaves(name: str, stored: str, rows: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if name in REBUILT:
        return
    if rows.dtype.names is None:
        yield stored, rows
    for field in rows.dtype.names or ():
        inner = f"{name}.{field}"
        yield from _leaves(inner, f"{stored}.{STORED_AS.get(inner, field)}", rows[field])
