"""The bodies at the two ends of eight constraints: what contacts and joints share."""

from ecsphys.jit import Lanes, Row, Table, Wide, gather, inner, scatter, select
from ecsphys.storage.bodies import AT_REST, DISCARD
from ecsphys.storage.state import State
from ecsphys.storage.workspace import Ends, Group, Velocity, Workspace


class Pair(Row):
    """The velocities of eight pairs of bodies while a block works on them."""

    a: Lanes[Velocity]
    b: Lanes[Velocity]


@inner
def add_group(groups: Table[Group], begin: int, end: int) -> None:
    if groups.count < groups.capacity:
        groups[groups.count].begin, groups[groups.count].end = begin, end
    groups.count += 1


@inner
def _slot_of(s: State, row: int) -> int:
    """The same as the body's `slot`, from tables that are small enough to stay in the cache."""
    slot = s.work.places[row]
    return select((slot < s.awake.count) & (s.awake[slot].body == row), slot, AT_REST)


@inner
def set_lane(s: State, ends: Ends, lane: int, first: int, second: int) -> None:
    """Point a lane at two bodies."""
    a, b = _slot_of(s, first), _slot_of(s, second)
    ends.read_a[lane], ends.read_b[lane] = a, b
    ends.write_a[lane] = select((a == AT_REST) | s.awake[a].kinematic, DISCARD, a)
    ends.write_b[lane] = select((b == AT_REST) | s.awake[b].kinematic, DISCARD, b)


@inner
def clear_lane(ends: Ends, lane: int) -> None:
    ends.read_a[lane] = ends.read_b[lane] = AT_REST
    ends.write_a[lane] = ends.write_b[lane] = DISCARD


@inner
def read_pair(work: Workspace, ends: Ends, pair: Pair) -> None:
    pair.a, pair.b = gather(work.velocities, ends.read_a), gather(work.velocities, ends.read_b)


@inner
def write_pair(work: Workspace, ends: Ends, pair: Pair) -> None:
    scatter(work.velocities, ends.write_a, pair.a)
    scatter(work.velocities, ends.write_b, pair.b)


@inner
def load_masses(work: Workspace, ends: Ends, pair: Pair) -> None:
    ends.inverse_mass_a, ends.inverse_mass_b = pair.a.inverse_mass, pair.b.inverse_mass
    ends.inverse_inertia_a = gather(work.shifts, ends.read_a).inverse_inertia
    ends.inverse_inertia_b = gather(work.shifts, ends.read_b).inverse_inertia


@inner
def inverse(value: Wide) -> Wide:
    return select(value > 0.0, 1.0 / value, 0.0)
