"""A contact as penalty rows. Its Jacobians are the soft step's, and so hold for the whole step.

Non-penetration, for each point, with C its separation and m the island's mass:

    penalty = NORMAL_PENALTY m,  impulse >= 0
    bias    = (max(C - zone, 0) + RECOVERY min(C, zone)) / h

A gap may close within the sub-step, and an overlap is worked off by a small share each sub-step.
That makes a spring under which the whole island's weight sinks by some hundredths of a millimetre.
The thin `zone` above the surface counts as overlap does. Without it the bias would turn sharply at
just the separation where resting contacts are, and they would keep changing state.

Friction and rolling resistance are holding rows, bounded by the normal impulse. That is not convex,
so the bound is the last one known, and the sub-step is solved again if it was far out.
"""

from ecsphys.dynamics.rigid.algebra import linear_of, vec3
from ecsphys.dynamics.rigid.rows import (
    UNBOUNDED,
    add_row,
    effective_mass_of,
    guess_state,
    set_bias,
    set_bound,
    set_state,
    state_for,
    unclamped,
)
from ecsphys.dynamics.solver.contacts import REBOUND_SUBSTEPS
from ecsphys.jit import Vec, clamp, dot, inner, lane_of, right, select, with_lane
from ecsphys.storage.contacts import ABSENT
from ecsphys.storage.rigid import (
    ACTIVE,
    FRICTION,
    NORMAL,
    ROLLING,
    Constraint,
    PenaltyRow,
    RigidWork,
)
from ecsphys.storage.state import State
from ecsphys.storage.workspace import ContactRow

NORMAL_PENALTY = 60.0
"""In island masses. Stiffer contacts sag less, but take more iterations. Empirical."""

RECOVERY = 0.038
"""The share of an overlap that a sub-step works off: about the soft step's, and too little for a
stack to overshoot."""

ZONE = 0.02
"""In slops."""

LEAST_PUSH = 5.0
"""In tolerances, over `push_speed`: with none at all, a penalty would sink under its load."""

BOUND_PRECISION = 0.02
"""A bound that was out by less than this share waits for the next sub-step."""


@inner
def _set_jacobian(
    r: RigidWork, row: PenaltyRow, direction: Vec, angular_a: float, angular_b: float
) -> None:
    row.jacobian_a, row.jacobian_b = vec3(-direction, -angular_a), vec3(direction, angular_b)
    row.effective_mass = effective_mass_of(r, row)


@inner
def _copy_jacobian(
    r: RigidWork, row: PenaltyRow, direction: Vec, lanes: ContactRow, lane: int
) -> None:
    angular_a, angular_b = lane_of(lanes.jacobian_a, lane), lane_of(lanes.jacobian_b, lane)
    _set_jacobian(r, row, direction, angular_a, angular_b)


@inner
def add_contact_rows(s: State, r: RigidWork, contact: Constraint) -> None:
    """A row for each point, then one for friction, and one for rolling resistance if it has any."""
    block, lane = s.work.contact_blocks[contact.block], contact.lane
    stored = s.contacts[block.contacts[lane]]
    normal = lane_of(block.normal, lane)
    for k in range(2):
        separation = lane_of(block.points[k].base_separation, lane)
        if separation < ABSENT:
            row = add_row(r, contact, NORMAL, k, stored.impulses.normal[k])
            _copy_jacobian(r, row, normal, block.points[k].row, lane)
            row.position, row.low = separation, 0.0
            row.penalty = select(row.effective_mass > 0.0, NORMAL_PENALTY * r.mass, 0.0)
    row = add_row(r, contact, FRICTION, 0, stored.impulses.tangent)
    _copy_jacobian(r, row, right(normal), block.tangent, lane)
    if stored.manifold.rolling_resistance > 0.0:
        row = add_row(r, contact, ROLLING, 0, stored.impulses.rolling)
        _set_jacobian(r, row, Vec(0.0, 0.0), 1.0, 1.0)


@inner
def _rebound_of(s: State, contact: Constraint, k: int) -> float:
    """The speed at which a point is still to leave an impact, or 0."""
    work, block = s.work, contact.block
    if work.bounces and work.substep < REBOUND_SUBSTEPS and work.contact_blocks[block].bounces:
        return lane_of(work.optional_rows[block].rebound[k], contact.lane)
    return 0.0


@inner
def _has_impact(s: State, r: RigidWork) -> bool:
    fastest = 0.0
    for index in range(r.contacts.count if s.work.bounces else 0):
        contact = r.contacts[index]
        fastest = max(fastest, _rebound_of(s, contact, 0), _rebound_of(s, contact, 1))
    return fastest > 0.0


@inner
def _pull_on(s: State, r: RigidWork, node: int, row: PenaltyRow) -> float:
    """The size of a body's own acceleration along a normal."""
    acceleration = s.work.accelerations[r.nodes[node].index].linear
    return abs(dot(acceleration, linear_of(row.jacobian_b)))


@inner
def _aim_normal(s: State, r: RigidWork, contact: Constraint, row: PenaltyRow, impact: bool) -> None:
    work, settings, c = s.work, s.settings, row.position
    zone = ZONE * settings.slop
    allowed = (max(c - zone, 0.0) + RECOVERY * clamp(c, 0.0, zone)) / r.h
    recovery = max(RECOVERY * min(c, 0.0) / r.h, -settings.push_speed - LEAST_PUSH * r.tolerance)
    rebound = _rebound_of(s, contact, row.k)
    if rebound > 0.0:
        closing = lane_of(work.optional_rows[contact.block].closing, contact.lane)
        # Two bodies under one gravity do not close, but they do if either rests on something.
        pull = max(closing, _pull_on(s, r, row.a, row), _pull_on(s, r, row.b, row))
        slowed = rebound - (closing + pull * work.substep) * r.h
        if -slowed < allowed:
            allowed, recovery = -slowed, min(allowed + recovery + slowed, 0.0)
    elif impact:
        # What the impact pressed in would spring back under the rebound, and add to it.
        recovery = 0.0
    set_bias(row, allowed, recovery)


@inner
def _bound_for(s: State, contact: Constraint, row: PenaltyRow, normal_impulse: float) -> float:
    """Coulomb's limit, for friction or for rolling resistance."""
    lanes = s.work.contact_blocks[contact.block].friction
    if row.part == ROLLING:
        lanes = s.work.optional_rows[contact.block].rolling_resistance
    return select(row.effective_mass > 0.0, lane_of(lanes, contact.lane) * normal_impulse, 0.0)


@inner
def _aim_holding(
    s: State, r: RigidWork, contact: Constraint, row: PenaltyRow, bound: float
) -> None:
    """`position` has the impulse with which the sub-step began."""
    row.impulse = row.position
    row.rest = row.impulse = set_bound(r, row, bound, UNBOUNDED)
    if row.part == FRICTION and s.work.contact_blocks[contact.block].slides:
        belt = lane_of(s.work.optional_rows[contact.block].tangent_speed, contact.lane)
        row.rest += row.penalty * belt


@inner
def aim_contacts(s: State, r: RigidWork) -> None:
    """Set each row's bias and bounds for the coming sub-step."""
    impact = _has_impact(s, r)
    for index in range(r.contacts.count):
        contact, normal_impulse = r.contacts[index], 0.0
        for place in range(contact.begin, contact.end):
            row = r.rows[place]
            if row.part == NORMAL:
                _aim_normal(s, r, contact, row, impact)
                normal_impulse += row.impulse
            else:
                row.position = row.impulse
                _aim_holding(s, r, contact, row, _bound_for(s, contact, row, normal_impulse))
            guess_state(r, row)


@inner
def update_friction(s: State, r: RigidWork) -> bool:
    """Follow the normal impulses just found. Returns whether any bound that matters was far out."""
    changed = False
    for index in range(r.contacts.count):
        contact, normal_impulse = r.contacts[index], 0.0
        for place in range(contact.begin, contact.end):
            row = r.rows[place]
            if row.part == NORMAL:
                normal_impulse += row.impulse
                continue
            bound = _bound_for(s, contact, row, normal_impulse)
            error = abs(row.impulse) - bound if row.state == ACTIVE else abs(bound - row.high)
            if error > BOUND_PRECISION * bound + row.effective_mass * r.tolerance:
                _aim_holding(s, r, contact, row, bound)
                set_state(r, row, state_for(row, unclamped(row, row.speed)))
                changed = True
    return changed


@inner
def store_contact(s: State, r: RigidWork, contact: Constraint) -> None:
    """Put its impulses in its lane, in place of the soft step's."""
    block, lane = s.work.contact_blocks[contact.block], contact.lane
    optional, normal, tangent = s.work.optional_rows[contact.block], 0.0, 0.0
    if block.bounces:
        normal = lane_of(optional.impact_impulse, lane)
        tangent = lane_of(optional.impact_tangent_impulse, lane)
    for place in range(contact.begin, contact.end):
        row = r.rows[place]
        if row.part == ROLLING:
            optional.rolling_impulse = with_lane(optional.rolling_impulse, lane, row.impulse)
        else:
            lanes = block.tangent if row.part == FRICTION else block.points[row.k].row
            lanes.impulse = with_lane(lanes.impulse, lane, row.impulse)
        normal += select(row.part == NORMAL, row.step_impulse, 0.0)
        tangent += select(row.part == FRICTION, row.step_impulse, 0.0)
    block.step_impulse = with_lane(block.step_impulse, lane, normal)
    block.step_tangent_impulse = with_lane(block.step_tangent_impulse, lane, tangent)
