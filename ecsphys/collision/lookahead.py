"""Seeing a heavy body coming, so that it is stopped at a light one's surface and not inside it.

A pair gets points only within the speculative distance, so a falling body may overlap by most of a
step's travel before any solver hears of it. Between like masses that is a moment's dent. But a body
that is `LOPSIDED_RATIO` times the heavier would already have crushed what a rigid island could
have held. So for such a pair the margin grows by the heavy body's `lookahead`, its last step's
travel, and its fat boxes cover that much more of its way.

Only bodies that are so much heavier than the world's lightest pay for this. That decides which
boxes grow, but never which pairs get points: `narrowphase/update.py` asks the pair alone.
"""

from ecsphys.jit import Vec, dot, inner, length
from ecsphys.storage.bodies import FIRST_AWAKE, Body
from ecsphys.storage.state import RIGID_OFF, State

LOPSIDED_RATIO = 16.0
"""Of two masses. The soft step holds anything less well enough. Empirical."""

MOST_LOOKAHEAD = 4.0
"""In the body's extents. Anything faster is a matter for continuous collision."""


@inner
def outweighs(s: State, body: Body, inverse_mass: float) -> bool:
    """Whether a body is lopsidedly heavier than something of this inverse mass."""
    lopsided = (body.inverse_mass > 0.0) & (LOPSIDED_RATIO * body.inverse_mass <= inverse_mass)
    return lopsided & (s.settings.rigid != RIGID_OFF)


@inner
def looks_ahead(s: State, body: Body, inverse_mass: float) -> bool:
    """Whether it also travels too far in a step for the usual margin."""
    travel, usual = body.center - body.previous_center, s.settings.speculative_distance
    return outweighs(s, body, inverse_mass) & (dot(travel, travel) > usual * usual)


@inner
def lookahead(body: Body) -> Vec:
    travel = body.center - body.previous_center
    return travel * min(1.0, MOST_LOOKAHEAD * body.max_extent / length(travel))


@inner
def note_mass(s: State, body: Body) -> None:
    """If this is the lightest body yet, others may have to look ahead from now on."""
    if body.inverse_mass > s.greatest_inverse_mass:
        s.greatest_inverse_mass = body.inverse_mass
        for index in range(FIRST_AWAKE, s.awake.count):
            if looks_ahead(s, s.bodies[s.awake[index].body], body.inverse_mass):
                s.awake[index].left_fat_box = s.boxes_stale = True
