"""The rules that a world's tables obey between steps.

Kernels do not check their indices, so a loaded file must pass these before any of them reads it.
The tests check them after every move. Each check relies on those before it.
"""

from ecsphys.components.binding import TableBinding
from ecsphys.world.invariants import bodies, constraints, owners, trees


def check_tables(binding: TableBinding) -> None:
    """Raise `BrokenRule`, saying which, unless every rule holds."""
    state = binding.state
    owners.check_rows(binding)
    bodies.check_scalars(state)
    bodies.check_bodies(state)
    bodies.check_targets(state)
    bodies.check_islands(state)
    bodies.check_fixtures(state)
    owners.check_components(binding)
    constraints.check_contacts(state)
    constraints.check_joints(state)
    owners.check_joints(binding)
    owners.check_events(binding)
    for kind, tree in enumerate(binding.store.trees):
        trees.check_tree(state, kind, tree)
