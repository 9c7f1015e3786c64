"""The normal and the anchors that a contact is solved with.

They are fixed for a step, while the bodies move on. The sub-steps begin at 0, h, ... (n - 1) h, so
a manifold that is true as the step begins is late, on average, by

    lead = (dt - h) / 2

and one that was recycled is later still. Late lever arms feed energy to whatever rocks. So the
solver takes each manifold as it will be after `lead`, by `narrowphase/curvature.py`. Looking
further ahead would damp the rocking.
"""

from typing import Annotated

from ecsphys.collision.narrowphase.curvature import can_follow, follow_anchors, has_two_points
from ecsphys.collision.narrowphase.recycling import MOST_TURN, change_since
from ecsphys.dynamics.solver.constraint_bodies import BodyVelocities
from ecsphys.jit import (
    LANES,
    Array,
    Lanes,
    Row,
    Wide,
    any_lane,
    dot,
    gather,
    gather_field,
    i32,
    inner,
    local,
    select,
)
from ecsphys.storage.contacts import SolverManifold
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ContactBlock

STEADY_TURN = 0.01
"""A contact with two points keeps its lever arms until a body has turned this far. With the true
ones, a tall column of soft contacts buckles. Empirical."""


class _BodyRows(Row):
    a: Annotated[Array[i32], LANES]
    b: Annotated[Array[i32], LANES]


@inner
def lead_manifolds(
    s: State,
    block: ContactBlock,
    velocities: BodyVelocities,
    manifold: Lanes[SolverManifold],
    load: Wide,
) -> None:
    """Move a block's manifolds on to the middle of the step. `load` is the last step's impulse."""
    rows = local(_BodyRows)
    for lane in range(LANES):
        pair = s.contacts[block.contacts[lane]].bodies
        rows.a[lane], rows.b[lane] = pair[0], pair[1]
    cache = gather_field(s.contacts, block.contacts, "cache")
    a, b = gather(s.wrapped_poses, rows.a), gather(s.wrapped_poses, rows.b)
    moved, turn_a, turn_b = change_since(cache, a, b)

    # Velocities foretell the motion only at a contact that already bears, and only a short way.
    lead, velocity = 0.5 * (s.settings.dt - s.work.h), velocities.b.linear - velocities.a.linear
    spin = max(abs(velocities.a.spin), abs(velocities.b.spin))
    reach = MOST_TURN * (cache.radii[0] + cache.radii[1])
    is_short = (spin * lead <= MOST_TURN) & (
        dot(velocity, velocity) * (lead * lead) <= reach * reach
    )
    ahead = select((load > 0.0) & is_short, lead, 0.0)
    turn_a, turn_b = turn_a + velocities.a.spin * ahead, turn_b + velocities.b.spin * ahead

    turn = max(abs(turn_a), abs(turn_b))
    wanted = can_follow(manifold, cache) & (
        turn >= select(has_two_points(manifold), STEADY_TURN, 0.0)
    )
    if any_lane(wanted):
        follow_anchors(manifold, cache, moved + velocity * ahead, turn_a, turn_b, wanted)
