"""The rules that a world's tables obey between steps.

Kernels do not check their indices, so a loaded file must pass these before any of them reads it.
The tests check them after every move. Each check relies on those before it.
"""

from ecsphys.components.binding import Physics
from ecsphys.world.invariants import bodies, constraints, owners, trees


def check_tables(physics: Physics) -> None:
    """Raise `BrokenRule`, saying which, unless every rule holds."""
    state = physics.state
    owners.check_rows(physics)
    bodies.check_scalars(state)
    bodies.check_bodies(state)
    bodies.check_errands(state)
    bodies.check_islands(state)
    bodies.check_fixtures(state)
    owners.check_components(physics)
    constraints.check_contacts(state)
    constraints.check_joints(state)
    owners.check_joints(physics)
    owners.check_events(physics)
    for kind, tree in enumerate(physics.store.trees):
        trees.check_tree(state, kind, tree)
