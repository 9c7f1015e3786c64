"""The contact constraint, eight at a time, after Erin Catto's soft step.

Each sub-step solves once with a damped spring that pushes overlaps apart, moves the bodies, and
relaxes once without the spring to take back the speed that it added. Normals and anchors are fixed
for the step. So a point is just two lever arms, its separation is linear in the bodies' motion, and
both points of a manifold can share one friction constraint.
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
from ecsphys.storage.contacts import NO_POINT, Impulses
from ecsphys.storage.state import State
from ecsphys.storage.workspace import (
    ConstraintBodies,
    ContactBlock,
    ContactRow,
    OptionalRows,
    Workspace,
)


class _Stored(Row):
    impulses: Lanes[Impulses]


@inner
def k_entry(bodies: ConstraintBodies, first: ContactRow, second: ContactRow) -> Wide:
    """The speed along one axis that a unit impulse along a parallel one gives."""
    turning_a = bodies.inverse_inertia_a * first.jacobian_a * second.jacobian_a
    turning_b = bodies.inverse_inertia_b * first.jacobian_b * second.jacobian_b
    return bodies.inverse_mass_a + bodies.inverse_mass_b + turning_a + turning_b


@inner
def relative_velocity(velocities: BodyVelocities, direction: WideVec, row: ContactRow) -> Wide:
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
    row.jacobian_a, row.jacobian_b = cross(anchor_a, direction), cross(anchor_b, direction)
    row.effective_mass = inverse(k_entry(bodies, row, row))


@inner
def prepare_contacts(s: State, begin: int, end: int) -> None:
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block, optional = work.contact_blocks[index], work.optional_rows[index]
        ends, block.index = block.bodies, index
        coming = work.contact_blocks[min(index + 2, end - 1)]
        for lane in range(LANES):
            ahead = s.contacts[coming.contacts[lane]]
            prefetch(ahead)
            prefetch(ahead.manifold)
            prefetch(ahead.impulses)
            if block.contacts[lane] == 0:
                clear_lane(ends, lane)
            else:
                bodies = s.contacts[block.contacts[lane]].bodies
                set_lane(s, ends, lane, bodies[0], bodies[1])
        gather_velocities(work, ends, velocities)
        gather_masses(work, ends, velocities)
        manifold = gather_field(s.contacts, block.contacts, "manifold")
        impulses = gather_field(s.contacts, block.contacts, "impulses")
        block.normal, block.friction = manifold.normal, manifold.friction
        block.stiff = select(min(ends.inverse_mass_a, ends.inverse_mass_b) == 0.0, 1.0, 0.0)
        block.total = block.total_tangent = 0.0
        approach = wide(-NO_POINT)
        for k in range(2):
            point = block.points[k]
            present = manifold.separation[k] < 0.5 * NO_POINT
            _prepare_row(
                point.row, ends, manifold.normal, manifold.anchor_a[k], manifold.anchor_b[k]
            )
            point.row.effective_mass = select(present, point.row.effective_mass, 0.0)
            point.row.impulse = impulses.normal[k]
            point.base_separation = point.separation = manifold.separation[k]
            speed = -relative_velocity(velocities, manifold.normal, point.row)
            approach = select(present, max(approach, speed), approach)
        block.k12 = k_entry(ends, block.points[0].row, block.points[1].row)
        block.approach = max(approach, impulses.deferred_bounce_speed)
        both = manifold.separation[1] < 0.5 * NO_POINT
        middle_a = select(
            both, 0.5 * (manifold.anchor_a[0] + manifold.anchor_a[1]), manifold.anchor_a[0]
        )
        middle_b = select(
            both, 0.5 * (manifold.anchor_b[0] + manifold.anchor_b[1]), manifold.anchor_b[0]
        )
        _prepare_row(block.tangent, ends, right(manifold.normal), middle_a, middle_b)
        block.tangent.impulse = impulses.tangent
        block.point_count = 2 if any_lane(both) else 1
        block.slides = any_lane(manifold.tangent_speed != 0.0)
        block.rolls = any_lane(manifold.rolling_resistance > 0.0)
        block.bounces = any_lane(manifold.restitution > 0.0)
        if block.slides:
            optional.tangent_speed = manifold.tangent_speed
        if block.rolls:
            optional.rolling_resistance = manifold.rolling_resistance
            optional.rolling_impulse = select(
                manifold.rolling_resistance > 0.0, impulses.rolling, 0.0
            )
        if block.bounces:
            work.bounces = True
            optional.restitution, optional.deferred_bounce_speed = (
                manifold.restitution,
                impulses.deferred_bounce_speed,
            )


@inner
def warm_start_contacts(s: State, begin: int, end: int) -> None:
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        gather_velocities(work, block.bodies, velocities)
        _apply_normal_impulses(
            velocities, block, block.points[0].row.impulse, block.points[1].row.impulse
        )
        apply_impulse(
            velocities, block.bodies, right(block.normal), block.tangent, block.tangent.impulse
        )
        if block.rolls:
            _apply_angular_impulse(
                velocities, block.bodies, work.optional_rows[index].rolling_impulse
            )
        scatter_velocities(work, block.bodies, velocities)


@inner
def _unclamped_impulse(
    work: Workspace,
    block: ContactBlock,
    velocities: BodyVelocities,
    k: int,
    bias: Wide,
    scale: Wide,
) -> tuple[Wide, Wide]:
    """The impulse that one point would take alone if it were rigid, and the share that it may."""
    point = block.points[k]
    # A gap may close within the sub-step, but no faster.
    apart = point.separation > 0.0
    bias = select(apart, point.separation * (1.0 / work.h), bias)
    scale = select(apart, 1.0, scale)
    if block.bounces and work.substep < 2:
        # Warm starting overshoots an impact. Demanding all of it again would add energy.
        optional = work.optional_rows[block.index]
        share = 1.0 if work.substep == 0 else 0.92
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
    rate: Wide,
    limit: Wide,
    scale: Wide,
) -> None:
    """Solve both points at once. One after the other, the first would tip the body every time."""
    bodies, first, second = block.bodies, block.points[0].row, block.points[1].row
    bias = max(rate * block.points[0].separation, limit)
    impulse_1, scale_1 = _unclamped_impulse(work, block, velocities, 0, bias, scale)
    if block.point_count == 1:
        total = max(scale_1 * impulse_1, 0.0)
        apply_impulse(velocities, bodies, block.normal, first, total - first.impulse)
        first.impulse = total
        return
    bias = max(rate * block.points[1].separation, limit)
    impulse_2, scale_2 = _unclamped_impulse(work, block, velocities, 1, bias, scale)
    # Each point's impulse is `alone`, less `relief` times the other's, and at least zero.
    shared_1, shared_2 = first.effective_mass * block.k12, second.effective_mass * block.k12
    b_1, k12_over_k11 = scale_1 * (impulse_1 + shared_1 * second.impulse), scale_1 * shared_1
    b_2, k12_over_k22 = scale_2 * (impulse_2 + shared_2 * first.impulse), scale_2 * shared_2
    determinant = 1.0 - k12_over_k11 * k12_over_k22
    guess = select(determinant > 1e-3, (b_1 - k12_over_k11 * b_2) / determinant, first.impulse)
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
    velocities.a.spin -= bodies.inverse_inertia_a * (
        first.jacobian_a * impulse_1 + second.jacobian_a * impulse_2
    )
    velocities.b.spin += bodies.inverse_inertia_b * (
        first.jacobian_b * impulse_1 + second.jacobian_b * impulse_2
    )


@inner
def _solve_friction(
    block: ContactBlock, optional: OptionalRows, velocities: BodyVelocities
) -> None:
    bodies, row, tangent = block.bodies, block.tangent, right(block.normal)
    normal_impulse = block.points[0].row.impulse + block.points[1].row.impulse
    if block.rolls:
        limit = optional.rolling_resistance * normal_impulse
        mass = inverse(bodies.inverse_inertia_a + bodies.inverse_inertia_b)
        total = clamp(
            optional.rolling_impulse - mass * (velocities.b.spin - velocities.a.spin), -limit, limit
        )
        _apply_angular_impulse(velocities, bodies, total - optional.rolling_impulse)
        optional.rolling_impulse = total
    speed = relative_velocity(velocities, tangent, row)
    if block.slides:
        speed -= optional.tangent_speed
    limit = block.friction * normal_impulse
    total = clamp(row.impulse - row.effective_mass * speed, -limit, limit)
    apply_impulse(velocities, bodies, tangent, row, total - row.impulse)
    row.impulse = total
    block.total += normal_impulse
    block.total_tangent += total


@inner
def solve_contacts(s: State, begin: int, end: int) -> None:
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        gather_velocities(work, block.bodies, velocities)
        stiff = block.stiff > 0.0
        scale = select(stiff, work.stiff.mass_scale, work.soft.mass_scale)
        rate = select(stiff, work.stiff.bias_rate, work.soft.bias_rate)
        _solve_normal_block(work, block, velocities, rate, wide(-s.settings.push_speed), scale)
        scatter_velocities(work, block.bodies, velocities)


@inner
def relax_contacts(s: State, begin: int, end: int) -> None:
    """Also finds the separations that the next sub-step's solve will use."""
    work, velocities = s.work, local(BodyVelocities)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        gather_velocities(work, block.bodies, velocities)
        a, b = (
            gather(work.delta_poses, block.bodies.read_a),
            gather(work.delta_poses, block.bodies.read_b),
        )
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
    out = local(_Stored)
    impulses = out.impulses
    for index in range(begin, end):
        block, optional = s.work.contact_blocks[index], s.work.optional_rows[index]
        impulses.normal[0], impulses.normal[1] = (
            block.points[0].row.impulse,
            block.points[1].row.impulse,
        )
        impulses.tangent = block.tangent.impulse
        impulses.rolling = optional.rolling_impulse if block.rolls else wide(0.0)
        impulses.total, impulses.total_tangent = block.total, block.total_tangent
        impulses.approach = max(block.approach, 0.0)
        impulses.deferred_bounce_speed = (
            select(block.total > 0.0, optional.deferred_bounce_speed, 0.0)
            if block.bounces
            else wide(0.0)
        )
        scatter_field(s.contacts, block.contacts, "impulses", impulses)
