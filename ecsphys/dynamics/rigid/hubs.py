"""Hubs, which the soft step shakes apart.

Joints that all give by moving one light body undo each other's impulses, so a pass gets almost
nowhere. Warm starting then adds up their corrections until it overshoots, by more each time. That
starts from rounding alone, and a rigid island shows no sign of it, so a hub is known by its shape.
"""

from ecsphys.jit import dot, inner, select
from ecsphys.storage.bodies import JOINTS, NONE, Body, Island
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State

HUB_SHARES = 3.0
"""Three joints are stable whatever their levers, and four are not. Empirical."""


@inner
def _is_hub(s: State, body: Body) -> bool:
    """Whether many joints give mostly by moving this body, and not the one at their other end."""
    edge, shares = body.first_edge[JOINTS], 0.0
    while edge != NONE and body.edge_count[JOINTS] > HUB_SHARES:
        pose = s.joints[edge >> 1].pose
        arm = select(edge & 1 == 0, pose.arm_a, pose.arm_b)
        own = body.inverse_mass + body.inverse_inertia * dot(arm, arm)
        both = own + s.bodies[far_body(s.joints, edge)].inverse_mass
        shares += own / both if both > 0.0 else 0.0
        edge = next_edge(s.joints, edge)
    return shares > HUB_SHARES


@inner
def has_hub(s: State, island: Island) -> bool:
    row = island.first
    for _ in range(island.size):
        if _is_hub(s, s.bodies[row]):
            return True
        row = s.bodies[row].island_next
    return False
