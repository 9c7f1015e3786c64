"""The normal and the anchors that a contact is solved with.

They are fixed for a step, while the bodies move on. The sub-steps begin at 0, h, ... (n - 1) h, so
a manifold that is true as the step begins is late, on average, by

    lead = (dt - h) / 2

and one that was recycled is later still. Late lever arms feed energy to whatever rocks. So the
solver takes each manifold as it will be after `lead`, by `narrowphase/curvature.py`. Looking
further ahead would damp the rocking.

That leaves a crate on top of a heap to rock for ever, and keep the whole heap awake. Real surfaces
are slow to spring back, so they push a little ahead of the point on which they roll. Between two
dynamic bodies with friction, the anchors move along the surface by

    shift = -lag reach spin,  reach = min(|pivot . normal|, the radius that they roll with)

for each body's spin, as far as that is also their relative spin. This only ever takes energy. A
ball's or a wheel's pivot is its centre, so it rolls on freely.

A lever arm that follows its body is an explicit spring. With the centre at `height` over the point,

    (omega dt)^2 = load dt (the radius that they roll with - height) / inertia

and a crate that is squeezed between two balls, deep in a heap, would buzz. So its side is taken to
be rounder than it is. That is still some real shape's spring, and so makes no energy. Following
only a share of the turn, or none, is not, and sets the heap shaking.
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
    clamp,
    dot,
    gather,
    gather_field,
    i32,
    inner,
    local,
    right,
    select,
    sqrt,
)
from ecsphys.storage.contacts import ABSENT, RecycleCache, SolverManifold
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ConstraintBodies, ContactBlock

STEADY_TURN = 0.01
"""A contact with two points keeps its lever arms until a body has turned this far. With the true
ones, a tall column of soft contacts buckles. Empirical."""

DAMPING_RATIO = 0.08
"""Of rocking, so lag = 2 DAMPING_RATIO / omega. A swing loses 40% in each period."""

MOST_LAG = 0.05
"""In seconds, or a slow see-saw would drag round the ball that is on it."""

MOST_STIFFNESS = 0.7
"""Of one contact, as (omega dt)^2. A body's contacts together must stay under 4. Empirical."""

MOST_DAMPING = 0.1
"""The share of its spin that one contact may take from a body in a step. It is explicit too."""

_TINY = 1e-12


class _BodyRows(Row):
    a: Annotated[Array[i32], LANES]
    b: Annotated[Array[i32], LANES]


@inner
def _shared(spin: Wide, relative: Wide) -> Wide:
    """As much of a spin as is also the relative one."""
    return max(min(spin, relative), min(max(spin, relative), 0.0))


@inner
def _blunted(radius: Wide, other: Wide, height: Wide, mobility: Wide) -> Wide:
    """A surface's radius, made small enough that its body rocks within `MOST_STIFFNESS`."""
    most = height * mobility + MOST_STIFFNESS
    excess = other * mobility - most
    return select(excess > 0.0, min(radius, other * most / excess), radius)


@inner
def _calm_rocking(
    s: State,
    bodies: ConstraintBodies,
    velocities: BodyVelocities,
    manifold: Lanes[SolverManifold],
    cache: Lanes[RecycleCache],
    load: Wide,
) -> None:
    """Damp the lanes that have a `load`, and keep their rocking slow enough to follow."""
    normal, radius_a, radius_b = manifold.normal, cache.radii[0], cache.radii[1]
    height_a, height_b = dot(manifold.anchor_a[0], normal), -dot(manifold.anchor_b[0], normal)
    mobility_a = load * s.settings.dt * bodies.inverse_inertia_a
    mobility_b = load * s.settings.dt * bodies.inverse_inertia_b
    cache.radii[0] = _blunted(radius_a, radius_b, abs(height_a), mobility_a)
    cache.radii[1] = _blunted(radius_b, radius_a, abs(height_b), mobility_b)

    radius = radius_a * radius_b / (radius_a + radius_b)
    reach_a, reach_b = min(abs(height_a - radius_a), radius), min(abs(height_b - radius_b), radius)
    spin = velocities.b.spin - velocities.a.spin
    rolling = reach_a * _shared(-velocities.a.spin, spin)
    rolling += reach_b * _shared(velocities.b.spin, spin)
    stiffness = reach_a * mobility_a + reach_b * mobility_b
    damping = min(2.0 * DAMPING_RATIO * sqrt(stiffness), MOST_DAMPING)
    lag = min(damping * s.settings.dt / max(stiffness, _TINY), MOST_LAG)
    ahead = clamp(-lag * rolling, -MOST_TURN * radius, MOST_TURN * radius)
    shift = right(normal) * select((load > 0.0) & (manifold.friction > 0.0), ahead, 0.0)
    manifold.anchor_a[0] = manifold.anchor_a[0] + shift
    manifold.anchor_b[0] = manifold.anchor_b[0] + shift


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
        bodies, radius_a, radius_b = block.bodies, cache.radii[0], cache.radii[1]
        both_move = min(bodies.inverse_mass_a, bodies.inverse_mass_b) > 0.0
        rolls = (min(radius_a, radius_b) > 0.0) & (manifold.separation[1] > ABSENT)
        rocks = both_move & rolls & (load > 0.0)
        if any_lane(rocks):
            _calm_rocking(s, bodies, velocities, manifold, cache, select(rocks, load, 0.0))
        follow_anchors(manifold, cache, moved + velocity * ahead, turn_a, turn_b, wanted)
