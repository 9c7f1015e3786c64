"""The bodies at the two ends of eight constraints: what contacts and joints share."""

from ecsphys.jit import Lanes, Row, Table, Wide, gather, inner, scatter, select
from ecsphys.storage.bodies import AT_REST, DISCARD
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ColourRange, ConstraintBodies, Velocity, Workspace


class BodyVelocities(Row):
    """The velocities of eight pairs of bodies while a block works on them."""

    a: Lanes[Velocity]
    b: Lanes[Velocity]


@inner
def add_colour_range(colours: Table[ColourRange], begin: int, end: int) -> None:
    if colours.count < colours.capacity:
        colours[colours.count].begin, colours[colours.count].end = begin, end
    colours.count += 1


@inner
def _solver_index(s: State, row: int) -> int:
    """The same as the body's `slot`, from tables that are small enough to stay in the cache."""
    solver_index = s.work.solver_indices[row]
    return select(
        (solver_index < s.awake.count) & (s.awake[solver_index].body == row), solver_index, AT_REST
    )


@inner
def set_lane(s: State, bodies: ConstraintBodies, lane: int, first: int, second: int) -> None:
    """Point a lane at two bodies."""
    a, b = _solver_index(s, first), _solver_index(s, second)
    bodies.read_a[lane], bodies.read_b[lane] = a, b
    bodies.write_a[lane] = select((a == AT_REST) | s.awake[a].kinematic, DISCARD, a)
    bodies.write_b[lane] = select((b == AT_REST) | s.awake[b].kinematic, DISCARD, b)


@inner
def clear_lane(bodies: ConstraintBodies, lane: int) -> None:
    bodies.read_a[lane] = bodies.read_b[lane] = AT_REST
    bodies.write_a[lane] = bodies.write_b[lane] = DISCARD


@inner
def gather_velocities(
    work: Workspace, bodies: ConstraintBodies, velocities: BodyVelocities
) -> None:
    velocities.a, velocities.b = (
        gather(work.velocities, bodies.read_a),
        gather(work.velocities, bodies.read_b),
    )


@inner
def scatter_velocities(
    work: Workspace, bodies: ConstraintBodies, velocities: BodyVelocities
) -> None:
    scatter(work.velocities, bodies.write_a, velocities.a)
    scatter(work.velocities, bodies.write_b, velocities.b)


@inner
def gather_masses(work: Workspace, bodies: ConstraintBodies, velocities: BodyVelocities) -> None:
    bodies.inverse_mass_a, bodies.inverse_mass_b = (
        velocities.a.inverse_mass,
        velocities.b.inverse_mass,
    )
    bodies.inverse_inertia_a = gather(work.delta_poses, bodies.read_a).inverse_inertia
    bodies.inverse_inertia_b = gather(work.delta_poses, bodies.read_b).inverse_inertia


@inner
def inverse(value: Wide) -> Wide:
    return select(value > 0.0, 1.0 / value, 0.0)
