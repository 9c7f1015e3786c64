"""Undoing a solve that blew up.

Extreme masses or forces can overflow float32, and the constraints spread a bad number through an
island within one solve. `store_bodies` marks such an island as `diverged`. All of it then goes back
to where the step began, and forgets the impulses with which it would warm start.
"""

from ecsphys.collision.broadphase.pairs import clear_impulses
from ecsphys.collision.narrowphase.recycling import update_wrapped_pose
from ecsphys.dynamics.graph import clear_joint_impulses
from ecsphys.jit import Vec, kernel, rotate, rotation_of
from ecsphys.storage.active import revisit_contact
from ecsphys.storage.bodies import CONTACTS, JOINTS, NONE
from ecsphys.storage.edges import next_edge
from ecsphys.storage.state import State


@kernel
def undo_island(s: State, index: int) -> None:
    """Put an island's bodies back, at rest, and have their manifolds computed again."""
    island = s.islands[index]
    island.diverged = False
    row = island.first
    for _ in range(island.size):
        body = s.bodies[row]
        body.center, body.angle = body.previous_center, body.previous_angle
        body.rotation = rotation_of(body.angle)
        body.position = body.center - rotate(body.rotation, body.local_center)
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0
        body.fast = s.awake[body.solver_index].fast = False
        body.fat_box_clearance = 0.0
        update_wrapped_pose(s, row, 0.0)
        edge = body.first_edge[CONTACTS]
        while edge != NONE:
            clear_impulses(s.contacts[edge >> 1].impulses)
            revisit_contact(s, edge >> 1)
            edge = next_edge(s.contacts, edge)
        edge = body.first_edge[JOINTS]
        while edge != NONE:
            clear_joint_impulses(s, edge >> 1)
            edge = next_edge(s.joints, edge)
        row = body.island_next
