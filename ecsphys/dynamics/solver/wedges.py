"""Letting a body out of a wedge.

A body that is driven into a narrow V ends the step overlapping both sides. The contacts' springs
then press harder the deeper it is, friction grows with that pressure, and so any overlap would be
locked in for good. Rigid bodies would have no such pressure. So the two contacts lose their
friction until the springs have squeezed the body back out to within the slop.

A narrow V would shoot the body out like a pip, at `push_speed` over the sine of half its angle. So
friction is withheld only from a body that is nearly still, and it edges out in fits and starts.
Walls that are nearly parallel squeeze nothing out, and keep their grip.
"""

from typing import Annotated

from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities
from ecsphys.jit import (
    LANES,
    Array,
    Lanes,
    Row,
    Wide,
    dot,
    f32,
    inner,
    lane_bits,
    local,
    lowest_bit,
    select,
    view,
)
from ecsphys.storage.bodies import CONTACTS, DYNAMIC, NONE
from ecsphys.storage.contacts import Contact, SolverManifold
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ContactBlock

NARROWEST_COSINE = 0.996
"""A wedge's sides are between five degrees and a right angle apart. Empirical."""

STILL_SHARE = 0.25
"""Of `push_speed`: below this a wedged body counts as still. Empirical."""


class _Shares(Row):
    each: Annotated[Array[f32], LANES]


class _ShareLanes(Row):
    all: Wide


@inner
def _is_wedged(s: State, contact: Contact) -> bool:
    """Whether a contact with a wall is opposed by another that the same body presses on."""
    side = int(s.bodies[contact.bodies[1]].options.kind == DYNAMIC)
    if s.bodies[contact.bodies[1 - side]].options.kind == DYNAMIC:
        return False
    edge = s.bodies[contact.bodies[side]].first_edge[CONTACTS]
    while edge != NONE:
        other = s.contacts[edge >> 1]
        if other.solvable and s.bodies[far_body(s.contacts, edge)].options.kind != DYNAMIC:
            facing = dot(contact.manifold.normal, other.manifold.normal)
            facing *= select(edge & 1 == side, -1.0, 1.0)
            overlaps = min(other.manifold.separation[0], other.manifold.separation[1]) < 0.0
            if overlaps and 0.0 < facing < NARROWEST_COSINE:
                return True
        edge = next_edge(s.contacts, edge)
    return False


@inner
def free_wedged(
    s: State, block: ContactBlock, velocities: BodyVelocities, manifold: Lanes[SolverManifold]
) -> None:
    """Take the friction from a block's contacts that are stuck deep in a wedge."""
    velocity, still = velocities.b.linear - velocities.a.linear, STILL_SHARE * s.settings.push_speed
    is_deep = min(manifold.separation[0], manifold.separation[1]) < -s.settings.slop
    lanes = lane_bits(is_deep & (block.stiff > 0.0) & (dot(velocity, velocity) < still * still))
    if lanes == 0:
        return
    shares = local(_Shares)
    view(_ShareLanes, shares).all = 1.0
    while lanes != 0:
        lane = lowest_bit(lanes)
        shares.each[lane] = select(_is_wedged(s, s.contacts[block.contacts[lane]]), 0.0, 1.0)
        lanes &= lanes - 1
    block.friction *= view(_ShareLanes, shares).all
