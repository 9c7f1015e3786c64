"""What becomes of a body that blows up numerically."""

import numpy as np

from ecsphys import maths
from ecsphys.components.binding import TableBinding
from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.dynamics.solver.divergence import undo_island
from ecsphys.ecs.entity import Entity


def roll_back_diverged(binding: TableBinding) -> list[Entity]:
    """Undo the solve of each island that blew up, and disable and return its likeliest cause.

    If the guess is wrong the island blows up again, and the next likeliest goes.
    """
    state, culprits = binding.state, []
    state.diverged, state.speed_limited_entity = False, 0
    bodies = state.bodies.used
    islands = np.flatnonzero(state.islands.used["diverged"])
    for island in islands.tolist():
        rows = np.flatnonzero((bodies["island"] == island) & (bodies["entity"] != 0))
        suspects = [binding.store.bodies.owners[row] for row in rows]
        culprits.append(max(suspects, key=lambda entity: (_extremeness(entity), entity)))
        undo_island(state, island)
    # No joint breaks under a force that was undone.
    listed = state.work.broken_joints
    ends = bodies["island"][state.joints.used["bodies"][listed.used]]
    kept = listed.used[~np.isin(ends, islands).any(axis=1)]
    listed.count = len(kept)
    listed.used[:] = kept
    for entity in sorted(culprits):
        entity[RigidBody].enabled = False
    return sorted(culprits)


def _extremeness(entity: Entity) -> float:
    """How many orders of magnitude its most extreme number is from 1."""
    body = entity[RigidBody]
    sizes = [body.mass, body.inertia, body.rotation_radius, body.gravity_scale, body.last_torque]
    sizes += [body.last_force.length, body.center_of_mass.length]
    sizes += [1.0 / value for value in (body.mass, body.inertia) if value]
    for fixture in entity[Collider].fixtures if Collider in entity else ():
        sizes += [fixture.friction, fixture.restitution, fixture.tangent_speed]
    return maths.log(max(1.0, *map(abs, sizes))) / maths.log(10.0)
