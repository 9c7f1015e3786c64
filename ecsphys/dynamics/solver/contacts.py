"""The contact constraint, eight at a time, after Erin Catto's soft step.

Non-penetration. The normal points from a to b. It and the anchors are fixed for the step (see
`lever_arms.py`), so a point's Jacobian is constant and its separation is linear in the motion:

    jacobian_a = cross(anchor_a, normal), and likewise for b
    J = [-normal, -jacobian_a, normal, jacobian_b]
    C = separation = base_separation + J (a.offset, a.turn, b.offset, b.turn) >= 0
    1 / effective_mass = inverse_mass_a + inverse_inertia_a jacobian_a^2 + the same for b

A contact can only push. It is the accumulated impulse that is clamped, never its change, so a
later pass can take back what an earlier one overdid:

    total = max(scale (impulse - effective_mass (J v + bias)), 0)

                       bias                                       scale
    apart              separation / h                             1
    overlap, solving   max(bias_rate separation, -push_speed)     mass_scale
    overlap, relaxing  0                                          1

The first line is a speculative contact: a gap may close within the sub-step, but no faster. The
second is the spring of `softness.py`, where `push_speed` is the maximum depenetration speed. After
a bounce the bias also holds the speed that `restitution.py` found, less what gravity takes from it.

Two points. An impulse at one changes J v at the other by k12 times as much. With that in the
equation above, and all that does not depend on the totals gathered in b_1 and b_2,

    total_1 = max(b_1 - k12_over_k11 total_2, 0)      k12_over_k11 = scale_1 k12 / k11
    total_2 = max(b_2 - k12_over_k22 total_1, 0)      k12_over_k22 = scale_2 k12 / k22

This is a linear complementarity problem with four cases, as each point pushes or not. Rather than
try each, `guess` finds total_1 as if both push. From there, one clamped sweep through the two
equations is exact in all four.

Friction. The points lie along the tangent, right(normal), so one row midway between them serves
both. It drives J v to `tangent_speed`, within Coulomb's cone, which in 2D is an interval:

    |tangent.impulse| <= friction normal_impulse

Rolling resistance is the same for J = [0, -1, 0, 1], with a length, `rolling_resistance`, in place
of `friction`. Both are solved only while relaxing, when the normal impulse is free of the spring.
"""

from ecsphys.dynamics.solver.constraint_bodies import (
    BodyVelocities,
    clear_lane,
    gather_masses,
    gather_velocities,
    inverse,
    scatter_velocities,
    set_lane,
)
from ecsphys.dynamics.solver.lever_arms import lead_manifolds
from ecsphys.dynamics.solver.wedges import free_wedged
from ecsphys.jit import (
    LANES,
    Lanes,
    Row,
    Wide,
    WideVec,
    any_lane,
    clamp,
    cross,
    dot,
    gather,
    gather_field,
    inner,
    local,
    prefetch,
    right,
    scatter_field,
    select,
    wide,
)
from ecsphys.storage.contacts import ABSENT, NO_POINT, Impulses
from ecsphys.storage.state import State
from ecsphys.storage.workspace import (
    ConstraintBodies,
    ContactBlock,
    ContactRow,
    OptionalRows,
    Workspace,
)

MIN_DETERMINANT = 1e-3
"""Below this, two points are so nearly one constraint that rounding would spoil `guess`. The sweep
then starts from the last impulse, as plain Gauss-Seidel does. Empirical."""

REBOUND_SUBSTEPS = 2
"""How long a rebound is held. Held for a whole step, a ball gains height from a resting box."""

SECOND_REBOUND_SHARE = 0.92
"""How much of a rebound the second sub-step demands. Warm starting overshoots an impact, so
demanding all of it again would add energy. Empirical."""

PREFETCH_BLOCKS = 2
"""How far ahead contacts are fetched into the cache."""


class _Scratch(Row):
    impulses: Lanes[Impulses]


@inner
def k_entry(bodies: ConstraintBodies, first: ContactRow, second: ContactRow) -> Wide:
    """J_first M^-1 J_second^T, for two rows with the same direction."""
    turning_a = bodies.inverse_inertia_a * first.jacobian_a * second.jacobian_a
    turning_b = bodies.inverse_inertia_b * first.jacobian_b * second.jacobian_b
    return bodies.inverse_mass_a + bodies.inverse_mass_b + turning_a + turning_b


@inner
def relative_velocity(velocities: BodyVelocities, direction: WideVec, row: ContactRow) -> Wide:
    """J v: the speed of b's anchor against a's, along the direction."""
    turning = velocities.b.spin * row.jacobian_b - velocities.a.spin * row.jacobian_a
    return dot(velocities.b.linear - velocities.a.linear, direction) + turning


@inner
def apply_impulse(
    velocities: BodyVelocities,
    bodies: ConstraintBodies,
    direction: WideVec,
    row: ContactRow,
    impulse: Wide,
) -> None:
    """v += M^-1 J^T impulse."""
    velocities.a.linear -= (direction * bodies.inverse_mass_a) * impulse
    velocities.b.linear += (direction * bodies.inverse_mass_b) * impulse
    velocities.a.spin -= bodies.inverse_inertia_a * (row.jacobian_a * impulse)
    velocities.b.spin += bodies.inverse_inertia_b * (row.jacobian_b * impulse)


@inner
def _apply_angular_impulse(
    velocities: BodyVelocities, bodies: ConstraintBodies, impulse: Wide
) -> None:
    velocities.a.spin -= bodies.inverse_inertia_a * impulse
    velocities.b.spin += bodies.inverse_inertia_b * impulse


@inner
def _prepare_row(
    row: ContactRow,
    bodies: ConstraintBodies,
    direction: WideVec,
    anchor_a: WideVec,
    anchor_b: WideVec,
) -> None:
    """Find the Jacobian and the effective mass along a direction."""
    row.jacobian_a, row.jacobian_b = cross(anchor_a, direction), cross(anchor_b, direction)
    row.effective_mass = inverse(k_entry(bodies, row, row))


@inner
def prepare_contacts(s: State, begin: int, end: int) -> None:
    """Gather manifolds and last step's impulses into blocks, and find what holds for the step."""
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block, optional = work.contact_blocks[index], work.optional_rows[index]
        bodies, block.index = block.bodies, index
        coming = work.contact_blocks[min(index + PREFETCH_BLOCKS, end - 1)]
        for lane in range(LANES):
            ahead = s.contacts[coming.contacts[lane]]
            prefetch(ahead)
            prefetch(ahead.manifold)
            prefetch(ahead.impulses)
            if block.contacts[lane] == 0:
                clear_lane(bodies, lane)
            else:
                pair = s.contacts[block.contacts[lane]].bodies
                set_lane(s, bodies, lane, pair[0], pair[1])
        gather_velocities(work, bodies, velocities)
        gather_masses(work, bodies, velocities)
        manifold = gather_field(s.contacts, block.contacts, "manifold")
        impulses = gather_field(s.contacts, block.contacts, "impulses")
        lead_manifolds(s, block, velocities, manifold, impulses.step_normal)
        anchor_a, anchor_b = manifold.anchor_a, manifold.anchor_b
        block.normal, block.friction = manifold.normal, manifold.friction
        block.stiff = select(min(bodies.inverse_mass_a, bodies.inverse_mass_b) == 0.0, 1.0, 0.0)
        free_wedged(s, block, velocities, manifold)
        block.step_impulse = block.step_tangent_impulse = 0.0

        approach = wide(-NO_POINT)
        for k in range(2):
            point = block.points[k]
            present = manifold.separation[k] < ABSENT
            _prepare_row(point.row, bodies, manifold.normal, anchor_a[k], anchor_b[k])
            point.row.effective_mass = select(present, point.row.effective_mass, 0.0)
            point.row.impulse = impulses.normal[k]
            point.base_separation = point.separation = manifold.separation[k]
            speed = -relative_velocity(velocities, manifold.normal, point.row)
            approach = select(present, max(approach, speed), approach)
        block.k12 = k_entry(bodies, block.points[0].row, block.points[1].row)
        block.approach = max(approach, impulses.deferred_bounce_speed)

        both = manifold.separation[1] < ABSENT
        middle_a = select(both, 0.5 * (anchor_a[0] + anchor_a[1]), anchor_a[0])
        middle_b = select(both, 0.5 * (anchor_b[0] + anchor_b[1]), anchor_b[0])
        _prepare_row(block.tangent, bodies, right(manifold.normal), middle_a, middle_b)
        block.tangent.impulse = impulses.tangent

        block.point_count = 2 if any_lane(both) else 1
        block.slides = any_lane(manifold.tangent_speed != 0.0)
        block.rolls = any_lane(manifold.rolling_resistance > 0.0)
        block.bounces = any_lane(manifold.restitution > 0.0)
        if block.slides:
            optional.tangent_speed = manifold.tangent_speed
        if block.rolls:
            resistance = manifold.rolling_resistance
            optional.rolling_resistance = resistance
            optional.rolling_impulse = select(resistance > 0.0, impulses.rolling, 0.0)
        if block.bounces:
            work.bounces = True
            optional.restitution = manifold.restitution
            optional.deferred_bounce_speed = impulses.deferred_bounce_speed


@inner
def warm_start_contacts(s: State, begin: int, end: int) -> None:
    """Apply the impulses with which the last step ended."""
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        bodies, first, second = block.bodies, block.points[0].row, block.points[1].row
        gather_velocities(work, bodies, velocities)
        _apply_normal_impulses(velocities, block, first.impulse, second.impulse)
        apply_impulse(velocities, bodies, right(block.normal), block.tangent, block.tangent.impulse)
        if block.rolls:
            _apply_angular_impulse(velocities, bodies, work.optional_rows[index].rolling_impulse)
        scatter_velocities(work, bodies, velocities)


@inner
def _unclamped_impulse(
    work: Workspace,
    block: ContactBlock,
    velocities: BodyVelocities,
    k: int,
    bias: Wide,
    scale: Wide,
) -> tuple[Wide, Wide]:
    """The total that point `k` would take by itself if it were rigid, and its `scale`."""
    point = block.points[k]
    apart = point.separation > 0.0
    bias = select(apart, point.separation * (1.0 / work.h), bias)
    scale = select(apart, 1.0, scale)
    if block.bounces and work.substep < REBOUND_SUBSTEPS:
        optional = work.optional_rows[block.index]
        share = 1.0 if work.substep == 0 else SECOND_REBOUND_SHARE
        rebound = share * optional.rebound[k] - optional.closing * (work.h * (work.substep + 1))
        rebounds = (optional.rebound[k] > 0.0) & (-rebound < bias)
        bias, scale = select(rebounds, -rebound, bias), select(rebounds, 1.0, scale)
    excess = relative_velocity(velocities, block.normal, point.row) + bias
    return point.row.impulse - point.row.effective_mass * excess, scale


@inner
def _solve_normal_block(
    work: Workspace,
    block: ContactBlock,
    velocities: BodyVelocities,
    bias_rate: Wide,
    min_bias: Wide,
    scale: Wide,
) -> None:
    """Solve both points at once. One after the other, the first would tip the body every time."""
    bodies, first, second = block.bodies, block.points[0].row, block.points[1].row
    bias = max(bias_rate * block.points[0].separation, min_bias)
    impulse_1, scale_1 = _unclamped_impulse(work, block, velocities, 0, bias, scale)
    if block.point_count == 1:
        total = max(scale_1 * impulse_1, 0.0)
        apply_impulse(velocities, bodies, block.normal, first, total - first.impulse)
        first.impulse = total
        return
    bias = max(bias_rate * block.points[1].separation, min_bias)
    impulse_2, scale_2 = _unclamped_impulse(work, block, velocities, 1, bias, scale)
    # Adding back what the other point's impulse has done leaves what each would need alone.
    ratio_1, ratio_2 = first.effective_mass * block.k12, second.effective_mass * block.k12
    b_1, k12_over_k11 = scale_1 * (impulse_1 + ratio_1 * second.impulse), scale_1 * ratio_1
    b_2, k12_over_k22 = scale_2 * (impulse_2 + ratio_2 * first.impulse), scale_2 * ratio_2
    determinant = 1.0 - k12_over_k11 * k12_over_k22
    distinct = determinant > MIN_DETERMINANT
    guess = select(distinct, (b_1 - k12_over_k11 * b_2) / determinant, first.impulse)
    total_2 = max(b_2 - k12_over_k22 * max(guess, 0.0), 0.0)
    total_1 = max(b_1 - k12_over_k11 * total_2, 0.0)
    _apply_normal_impulses(velocities, block, total_1 - first.impulse, total_2 - second.impulse)
    first.impulse, second.impulse = total_1, total_2


@inner
def _apply_normal_impulses(
    velocities: BodyVelocities, block: ContactBlock, impulse_1: Wide, impulse_2: Wide
) -> None:
    """`apply_impulse` at both points."""
    bodies, first, second = block.bodies, block.points[0].row, block.points[1].row
    velocities.a.linear -= (block.normal * bodies.inverse_mass_a) * (impulse_1 + impulse_2)
    velocities.b.linear += (block.normal * bodies.inverse_mass_b) * (impulse_1 + impulse_2)
    angular_a = first.jacobian_a * impulse_1 + second.jacobian_a * impulse_2
    velocities.a.spin -= bodies.inverse_inertia_a * angular_a
    angular_b = first.jacobian_b * impulse_1 + second.jacobian_b * impulse_2
    velocities.b.spin += bodies.inverse_inertia_b * angular_b


@inner
def _solve_friction(
    block: ContactBlock, optional: OptionalRows, velocities: BodyVelocities
) -> None:
    """Rolling resistance, then sliding friction. Also adds this sub-step to the step's sums."""
    bodies, row, tangent = block.bodies, block.tangent, right(block.normal)
    normal_impulse = block.points[0].row.impulse + block.points[1].row.impulse
    if block.rolls:
        limit = optional.rolling_resistance * normal_impulse
        effective_mass = inverse(bodies.inverse_inertia_a + bodies.inverse_inertia_b)
        spin = velocities.b.spin - velocities.a.spin
        total = clamp(optional.rolling_impulse - effective_mass * spin, -limit, limit)
        _apply_angular_impulse(velocities, bodies, total - optional.rolling_impulse)
        optional.rolling_impulse = total
    speed = relative_velocity(velocities, tangent, row)
    if block.slides:
        speed -= optional.tangent_speed
    limit = block.friction * normal_impulse
    total = clamp(row.impulse - row.effective_mass * speed, -limit, limit)
    apply_impulse(velocities, bodies, tangent, row, total - row.impulse)
    row.impulse = total
    block.step_impulse += normal_impulse
    block.step_tangent_impulse += total


@inner
def solve_contacts(s: State, begin: int, end: int) -> None:
    """The soft pass, which pushes overlaps apart."""
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        gather_velocities(work, block.bodies, velocities)
        stiff = block.stiff > 0.0
        scale = select(stiff, work.stiff.mass_scale, work.soft.mass_scale)
        bias_rate = select(stiff, work.stiff.bias_rate, work.soft.bias_rate)
        _solve_normal_block(work, block, velocities, bias_rate, wide(-s.settings.push_speed), scale)
        scatter_velocities(work, block.bodies, velocities)


@inner
def relax_contacts(s: State, begin: int, end: int) -> None:
    """The rigid pass, with friction. Its separations serve the next sub-step's soft pass too."""
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        gather_velocities(work, block.bodies, velocities)
        a = gather(work.delta_poses, block.bodies.read_a)
        b = gather(work.delta_poses, block.bodies.read_b)
        parting = dot(b.offset - a.offset, block.normal)
        for k in range(block.point_count):
            point = block.points[k]
            turning = b.turn * point.row.jacobian_b - a.turn * point.row.jacobian_a
            point.separation = point.base_separation + (parting + turning)
        _solve_normal_block(work, block, velocities, wide(0.0), wide(0.0), wide(1.0))
        _solve_friction(block, work.optional_rows[index], velocities)
        scatter_velocities(work, block.bodies, velocities)


@inner
def store_contacts(s: State, begin: int, end: int) -> None:
    """Write the impulses back, for the next step's warm start and for listeners."""
    impulses = local(_Scratch).impulses
    for index in range(begin, end):
        block, optional = s.work.contact_blocks[index], s.work.optional_rows[index]
        impulses.normal[0] = block.points[0].row.impulse
        impulses.normal[1] = block.points[1].row.impulse
        impulses.tangent = block.tangent.impulse
        impulses.rolling = optional.rolling_impulse if block.rolls else wide(0.0)
        impulses.step_normal, impulses.step_tangent = block.step_impulse, block.step_tangent_impulse
        impulses.approach = max(block.approach, 0.0)
        if block.bounces:
            # A bounce is put off only if the contact really did stop the body.
            stopped = block.step_impulse > 0.0
            impulses.deferred_bounce_speed = select(stopped, optional.deferred_bounce_speed, 0.0)
        else:
            impulses.deferred_bounce_speed = wide(0.0)
        scatter_field(s.contacts, block.contacts, "impulses", impulses)
