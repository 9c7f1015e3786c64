"""Python's side of the tables: it hands out rows, and makes the room that kernels count on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecsphys.errors import LimitError
from ecsphys.jit import LANES, Table
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.active import RUN
from ecsphys.storage.bodies import CONTACTS, FIRST_AWAKE, NONE
from ecsphys.storage.contacts import NO_POINT, Contact
from ecsphys.storage.shapes import ShapePool
from ecsphys.storage.state import State

MOST_BODIES = 1_000_000
MOST_FIXTURES = 2_000_000
MOST_JOINTS = 1_000_000
MOST_CONTACTS = 4_000_000


def _blank_contact() -> bytes:
    """Row 0 is the contact with no points, which fills empty lanes."""
    blank = np.zeros(1, dtype_of(Contact))
    blank["manifold"]["separation"] = blank["cache"]["separation"] = NO_POINT
    blank["colour"] = blank["entry"] = blank["ids"] = NONE
    return blank.view(np.uint8).tobytes()


_BLANK = _blank_contact()


class Rows:
    """The rows of a table that are free, and the Python object that owns each of the others."""

    def __init__(self, table: Table[Any], name: str, limit: int, grown: Callable[[], None]) -> None:
        self.table, self.name, self.limit, self.grown = table, name, limit, grown
        self.owners: list[Any] = []
        self.free: list[int] = []
        # Rows that an event may still name, and so cannot be given out yet.
        self.retired: list[int] = []

    def __len__(self) -> int:
        return len(self.owners) - len(self.free) - len(self.retired)

    def check_room(self, wanted: int) -> None:
        if len(self.owners) - len(self.free) + wanted > self.limit:
            raise LimitError(f"A world holds at most {self.limit:,} {self.name}.")

    def take(self, owner: Any) -> int:
        if self.free:
            row = self.free.pop()
            self.owners[row] = owner
            return row
        row, table = len(self.owners), self.table
        if row == table.capacity:
            table.reserve(row + 1)
            self.grown()
        self.owners.append(owner)
        table.count = row + 1
        return row

    def take_many(self, owners: list[Any]) -> list[int]:
        """The rows that `take` would give, one after another."""
        rows = [self.take(owner) for owner in owners[: len(self.free)]]
        first, table = len(self.owners), self.table
        self.owners += owners[len(rows) :]
        if len(self.owners) > table.capacity:
            table.reserve(len(self.owners))
            self.grown()
        table.count = len(self.owners)
        return [*rows, *range(first, table.count)]


class Store:
    """One world's tables."""

    def __init__(self) -> None:
        self.state = state = State()
        self.bodies = Rows(state.bodies, "bodies", MOST_BODIES, self.fit_bodies)
        self.fixtures = Rows(state.fixtures, "fixtures", MOST_FIXTURES, self.fit_fixtures)
        self.joints = Rows(state.joints, "joints", MOST_JOINTS, self.fit_joints)
        self.shapes = ShapePool(state.geometry)
        self.trees = (state.static_tree, state.kinematic_tree, state.dynamic_tree)
        # The first body would outgrow the rest, so they wait for that or for a step.
        for table in (state.awake, state.index_buffer, state.sort_buffer):
            table.reserve(FIRST_AWAKE + LANES)
        state.awake.count = FIRST_AWAKE
        state.free_island = NONE
        self.reserve_contacts(1)
        state.contacts.count = 1
        state.contacts.buffer[: len(_BLANK)] = _BLANK

    def release_retired(self) -> None:
        for rows in (self.bodies, self.fixtures):
            for row in rows.retired:
                rows.owners[row] = None
                rows.free.append(row)
            rows.retired.clear()

    def fit_bodies(self) -> None:
        """Size the tables that follow the body table."""
        state, work = self.state, self.state.work
        # Solver indices start at FIRST_AWAKE, and the last block of lanes is padded.
        indices = state.bodies.capacity + FIRST_AWAKE + LANES
        lists: tuple[Table[Any], ...] = (
            state.awake,
            state.sleep_changed,
            state.islands,
            state.index_buffer,
            state.sort_buffer,
            work.solver_indices,
            work.toi_fractions,
            work.velocities,
            work.delta_poses,
            work.accelerations,
            work.bounced,
            work.strains,
        )
        for table in lists:
            table.reserve(indices)
        state.wrapped_poses.reserve(state.bodies.capacity)
        state.wrapped_poses.count = state.bodies.capacity
        work.body_blocks.reserve(indices // LANES + 1)
        if not state.fixtures.capacity:  # Kernels prefetch row 0 for a body that has none.
            state.fixtures.reserve(1)
            self.fit_fixtures()

    def fit_fixtures(self) -> None:
        state = self.state
        rows = state.fixtures.capacity
        by_fixture: list[Table[Any]] = [state.fat_boxes, state.old_fat_boxes]
        for table in by_fixture + [tree.places for tree in self.trees]:
            table.reserve(rows)
            table.count = rows
        for listed in (state.moved, state.index_buffer, *(tree.pending for tree in self.trees)):
            listed.reserve(rows + 1)

    def fit_joints(self) -> None:
        self.state.active_joints.reserve(self.state.joints.capacity)
        self.state.work.broken_joints.reserve(self.state.joints.capacity)

    def fit_tree(self, kind: int) -> None:
        """Call after adding fixtures to a tree, so that it can be rebuilt with them."""
        tree = self.trees[kind]
        items = tree.size + tree.pending.count
        if items > tree.build_items.capacity:
            tree.build_items.reserve(items)
            # A rebuilt node holds two items or more, and a node of nodes nine or more.
            tree.nodes.reserve(tree.build_items.capacity * 3 // 4 + LANES)

    def reserve_contacts(self, more: int) -> None:
        state = self.state
        rows = state.contact_count + 1 + more
        if rows > state.contacts.capacity:
            check_contacts(rows - 1)
            state.contacts.reserve(rows)
            self.fit_contacts()

    def fit_contacts(self) -> None:
        state = self.state
        state.active.reserve(state.contacts.capacity)
        state.watched_runs.reserve(state.active.capacity // RUN + 1)
        state.watched_runs.count = state.watched_runs.capacity
        state.buckets.reserve(2 * state.contacts.capacity)

    def fit_blocks(self) -> None:
        """The solver has left in each count how many rows it needs."""
        state, work = self.state, self.state.work
        tables: list[Table[Any]] = [work.contact_blocks, work.contact_colours]
        tables += [work.joint_blocks, work.joint_colours]
        for table in tables:
            needed, table.count = table.count, 0
            table.reserve(needed)
        work.optional_rows.reserve(work.contact_blocks.capacity)
        needed, state.sort_buffer.count = state.sort_buffer.count, 0
        state.sort_buffer.reserve(2 * needed)

    def reserve_events(self, more: int) -> None:
        events = self.state.events
        if events.count + more > events.capacity:
            events.reserve(events.count + more)

    def reserve_ends(self, body: int) -> None:
        """Make room for the end event of each of a body's contacts."""
        self.reserve_events(self.state.bodies.rows[body].edge_count[CONTACTS])

    def fill_sort_buffer(self, kernel: Callable[..., int], *arguments: Any) -> int:
        """Run a kernel that lists into `sort_buffer`, again if it needs more room to sort in."""
        buffer = self.state.sort_buffer
        count = kernel(self.state, *arguments)
        while 2 * count > buffer.capacity:
            buffer.count = 0
            check_contacts(count)
            buffer.reserve(2 * count)
            count = kernel(self.state, *arguments)
        return count


def check_contacts(count: int) -> None:
    if count > MOST_CONTACTS:
        raise LimitError(
            f"{count:,} pairs of fixtures overlap, and a world holds at most {MOST_CONTACTS:,}."
            " Spread the bodies out, or give them a Filter that keeps them from colliding."
        )
