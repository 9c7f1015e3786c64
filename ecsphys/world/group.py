"""Many bodies as numpy arrays."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter, is_, itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys import checks
from ecsphys.bridge.body_arrays import (
    FORCES,
    POSES,
    VELOCITIES,
    Triple,
    add_forces,
    list_movers,
    read_bodies,
    set_asleep,
    write_bodies,
)
from ecsphys.components.binding import TableBinding
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns, brief, out_of_turn
from ecsphys.errors import DespawnedError, InvalidTypeError, InvalidValueError
from ecsphys.jit import Table
from ecsphys.storage.bodies import AT_REST, DYNAMIC, KINEMATIC

Floats = NDArray[np.float64]
Rows = Table[int]


def fill(columns: Floats, value: Any, name: str) -> None:
    """Check a value and write it to some columns. One row may stand for all."""
    given = value if isinstance(value, np.ndarray) else np.asarray(value, object)
    if given.ndim == columns.ndim - 1 and given.size:
        columns[:] = checks.array([value], name, 1, *columns.shape[1:])
    else:
        columns[:] = checks.array(value, name, *columns.shape)


_row_of = attrgetter("_row")


def own_rows(binding: TableBinding, entities: tuple[Any, ...]) -> Rows | None:
    """The body rows, if all are this world's placed entities. No loop here runs in Python."""
    if not entities:
        return None
    try:
        rows = list(map(_row_of, entities))
        owners = itemgetter(*rows, -1)(binding.store.bodies.owners)
    except (AttributeError, IndexError, TypeError):
        return None
    return _packed(rows) if -1 not in rows and all(map(is_, owners, entities)) else None


def _packed(rows: list[int]) -> Rows:
    return Table.wrap(int, np.frombuffer(struct.pack(f"{len(rows)}q", *rows), np.int64))


class _Columns(TakesTurns, turn="group._binding.turn", brief=True):
    """Some columns of a group's poses, velocities or forces."""

    def __init__(self, what: int, columns: slice | int, doc: str) -> None:
        self.what, self.columns, self.__doc__ = what, columns, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, group: Any, owner: type) -> Floats:
        if group is None:
            return self  # type: ignore[return-value]
        values: Floats = group._read(self.what)[:, self.columns]
        return values

    def __set__(self, group: Any, value: Any) -> None:
        values = group._read(self.what)
        fill(values[:, self.columns], value, self.name)
        binding = group._binding
        if self.what == POSES and binding.hierarchy.is_affected(group._rows):
            binding.hierarchy.teleport_all(group.entities, values)
        else:
            write_bodies(binding.state, group._rows, self.what, Table.wrap(Triple, values))


class Group(TakesTurns, turn="self._binding.turn", brief=True):
    """A fixed list of entities with a `Transform`, from `world.group`.

    Reading an attribute gives a new array with a row for each entity, and assigning one writes
    them all: `group.velocities += (0, 1)`. Changing an array that was read changes no body.
    """

    poses = _Columns(POSES, slice(3), "(n, 3): x, y and angle. Assigning teleports.")
    positions = _Columns(POSES, slice(2), "(n, 2)")
    angles = _Columns(POSES, 2, "(n,)")
    velocities = _Columns(VELOCITIES, slice(2), "(n, 2)")
    angular_velocities = _Columns(VELOCITIES, 2, "(n,)")
    forces = _Columns(FORCES, slice(2), "(n, 2): the sum applied for the next step.")
    torques = _Columns(FORCES, 2, "(n,)")

    def __init__(
        self, binding: TableBinding, entities: tuple[Entity, ...], rows: Rows | None = None
    ) -> None:
        self._binding, self._entities = binding, entities
        self._find_rows(rows)

    @property
    def entities(self) -> tuple[Entity, ...]:
        """The members, in the order of the arrays' rows."""
        return self._entities

    @out_of_turn
    def __len__(self) -> int:
        return len(self.entities)

    @out_of_turn
    def __iter__(self) -> Iterator[Entity]:
        return iter(self.entities)

    def __getitem__(self, chosen: ArrayLike | slice) -> "Group":
        """The group of some rows, given as a mask, indices or a slice: `group[~group.asleep]`."""
        self._follow()
        try:
            rows = self._rows.used[chosen]  # type: ignore[index]
        except (IndexError, TypeError, ValueError) as error:
            raise InvalidValueError(
                f"Cannot choose from {self._rows.count} rows: {error}."
            ) from None
        if np.ndim(rows) != 1:
            raise InvalidTypeError("A group takes a mask, indices or a slice; see `entities` too.")
        owners = self._binding.store.bodies.owners
        members = tuple(map(owners.__getitem__, rows.tolist()))
        return Group(self._binding, members, Table.wrap(int, rows.copy()))

    @property
    def ids(self) -> NDArray[np.int64]:
        """(n,): the entities' ids, as `ContactBatch` has them. Those of `world.bodies` ascend."""
        return self._column("entity")

    @property
    def masses(self) -> Floats:
        """(n,)"""
        return self._column("mass")

    @property
    def inertias(self) -> Floats:
        """(n,): about the centres of mass."""
        return self._column("inertia")

    @property
    def inverse_masses(self) -> Floats:
        """(n,): zero for a body that nothing can push along."""
        return self._column("inverse_mass").astype(np.float64)

    @property
    def inverse_inertias(self) -> Floats:
        """(n,): zero for a body that nothing can turn."""
        return self._column("inverse_inertia").astype(np.float64)

    @property
    def centers(self) -> Floats:
        """(n, 2): the centres of mass, in the world."""
        return self._column("center")

    @property
    def islands(self) -> NDArray[np.int64]:
        """(n,): equal for bodies that sleep together, and -1 unless dynamic and enabled.

        The numbers hold until the next step or edit. An island that has come apart may keep one
        number until part of it could sleep.
        """
        return self._column("island").astype(np.int64)

    @property
    def asleep(self) -> NDArray[np.bool_]:
        """(n,), as `RigidBody.asleep`. Assigning changes the islands of rows that differ."""
        self._follow()
        table, rows = self._binding.table.array, self._rows.used
        kinds, enabled = (table["options"][name][rows] for name in ("kind", "enabled"))
        may = (kinds == DYNAMIC) | ((kinds == KINEMATIC) & self._binding.may_sleep)
        asleep: NDArray[np.bool_] = (table["solver_index"][rows] == AT_REST) & enabled & may
        return asleep

    @asleep.setter
    def asleep(self, value: ArrayLike) -> None:
        now = self.asleep
        wanted: NDArray[Any] = np.empty(0)
        with suppress(ValueError):  # Rows of unequal lengths make no array.
            wanted = np.asarray(value)
        if wanted.dtype != bool or wanted.shape not in ((), now.shape):
            raise InvalidValueError(
                f"asleep must be one bool or {len(now)} of them, not {value!r}."
            )
        state, rows = self._binding.state, self._rows.used
        if self._binding.may_sleep:
            set_asleep(state, Table.wrap(int, rows[wanted & ~now]), True)
        set_asleep(state, Table.wrap(int, rows[now & ~wanted]), False)

    def apply_forces(
        self, forces: ArrayLike = (0.0, 0.0), torques: ArrayLike = 0.0, *, wake: bool = True
    ) -> None:
        """Add (n, 2) forces and (n,) torques for the next step. One row may stand for all.

        With `wake=False` they are steady loads like gravity: a body may fall asleep under them,
        and a sleeping body ignores them.
        """
        self._follow()
        values, wake = np.empty((self._rows.count, 3)), checks.flag(wake, "wake")
        fill(values[:, :2], forces, "forces")
        fill(values[:, 2], torques, "torques")
        add_forces(self._binding.state, self._rows, Table.wrap(Triple, values), wake)

    def interpolated_poses(self) -> Floats:
        """(n, 3): the poses to draw, `world.alpha` of the way through the last step."""
        self._follow()
        return self._binding.hierarchy.drawn_poses(self._rows, self._binding.clock.alpha)

    def __reduce__(self) -> tuple[Any, ...]:
        return _regrouped, (self._binding.database.world, self.entities)

    def _find_rows(self, known: Rows | None = None) -> None:
        if known is None:
            rows = list(map(_row_of, self._entities))
            if -1 in rows:
                missing = self._entities[rows.index(-1)]
                missing[Transform]  # Raises, unless it is read in the events about its removal.
                raise DespawnedError(f"{missing!r} is in this group; make a new one without it.")
            known = _packed(rows)
        self._rows, self._revision = known, self._binding.body_revision

    def _follow(self) -> None:
        if self._revision != self._binding.body_revision:
            self._find_rows()

    def _column(self, name: str) -> NDArray[Any]:
        self._follow()
        column: NDArray[Any] = self._binding.table.array[name][self._rows.used]
        return column

    @brief
    def _read(self, what: int) -> Floats:
        self._follow()
        binding, values = self._binding, np.empty((self._rows.count, 3))
        read_bodies(binding.state, self._rows, what, Table.wrap(Triple, values))
        return values


class Movers(Group):
    """`world.bodies`. Its members are found in the tables, without reading any entity."""

    def __init__(self, binding: TableBinding) -> None:
        self._binding, self._rows = binding, Table(int)

    @property
    def entities(self) -> tuple[Entity, ...]:
        self._follow()
        return tuple(map(self._binding.store.bodies.owners.__getitem__, self._rows.used.tolist()))

    def __len__(self) -> int:
        self._follow()
        return self._rows.count

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._binding.database.world, "bodies")

    def _follow(self) -> None:
        self._binding.database.check_open()
        state = self._binding.state
        while not list_movers(state, self._rows):
            state.sort_buffer.reserve(2 * state.bodies.count)
            self._rows.reserve(state.bodies.count)


def _regrouped(world: Any, entities: tuple[Entity, ...]) -> Group:
    """The world may be a copy that is still being built, so the rows are found at first use."""
    group = Group(world._engine.binding, ())
    group._entities, group._revision = entities, -1
    return group
