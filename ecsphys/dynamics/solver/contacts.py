"""The contact constraint, eight at a time, after Erin Catto's soft step.

Each sub-step solves once with a damped spring that pushes overlaps apart, moves the bodies, and
relaxes once without the spring to take back the speed that it added. Normals and anchors are fixed
for the step. So a point is just two lever arms, its separation is linear in the bodies' motion, and
both points of a manifold can share one friction constraint.
"""

from ecsphys.dynamics.solver.constraint_bodies import (
    Pair,
    clear_lane,
    inverse,
    load_masses,
    read_pair,
    set_lane,
    write_pair,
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
from ecsphys.storage.contacts import NO_POINT, Load
from ecsphys.storage.state import State
from ecsphys.storage.workspace import Axis, ContactBlock, Ends, Extras, Workspace


class _Stored(Row):
    load: Lanes[Load]


@inner
def coupling(ends: Ends, first: Axis, second: Axis) -> Wide:
    """The speed along one axis that a unit impulse along a parallel one gives."""
    turning_a = ends.inverse_inertia_a * first.arm_a * second.arm_a
    turning_b = ends.inverse_inertia_b * first.arm_b * second.arm_b
    return ends.inverse_mass_a + ends.inverse_mass_b + turning_a + turning_b


@inner
def speed_along(pair: Pair, direction: WideVec, axis: Axis) -> Wide:
    turning = pair.b.spin * axis.arm_b - pair.a.spin * axis.arm_a
    return dot(pair.b.linear - pair.a.linear, direction) + turning


@inner
def push(pair: Pair, ends: Ends, direction: WideVec, axis: Axis, impulse: Wide) -> None:
    pair.a.linear -= (direction * ends.inverse_mass_a) * impulse
    pair.b.linear += (direction * ends.inverse_mass_b) * impulse
    pair.a.spin -= ends.inverse_inertia_a * (axis.arm_a * impulse)
    pair.b.spin += ends.inverse_inertia_b * (axis.arm_b * impulse)


@inner
def _twist(pair: Pair, ends: Ends, impulse: Wide) -> None:
    pair.a.spin -= ends.inverse_inertia_a * impulse
    pair.b.spin += ends.inverse_inertia_b * impulse


@inner
def _aim(axis: Axis, ends: Ends, direction: WideVec, anchor_a: WideVec, anchor_b: WideVec) -> None:
    axis.arm_a, axis.arm_b = cross(anchor_a, direction), cross(anchor_b, direction)
    axis.mass = inverse(coupling(ends, axis, axis))


@inner
def prepare_contacts(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block, extras = work.contact_blocks[index], work.contact_extras[index]
        ends, block.index = block.ends, index
        coming = work.contact_blocks[min(index + 2, end - 1)]
        for lane in range(LANES):
            ahead = s.contacts[coming.contacts[lane]]
            prefetch(ahead)
            prefetch(ahead.patch)
            prefetch(ahead.load)
            if block.contacts[lane] == 0:
                clear_lane(ends, lane)
            else:
                bodies = s.contacts[block.contacts[lane]].bodies
                set_lane(s, ends, lane, bodies[0], bodies[1])
        read_pair(work, ends, pair)
        load_masses(work, ends, pair)
        patch = gather_field(s.contacts, block.contacts, "patch")
        load = gather_field(s.contacts, block.contacts, "load")
        block.normal, block.friction = patch.normal, patch.friction
        block.stiff = select(min(ends.inverse_mass_a, ends.inverse_mass_b) == 0.0, 1.0, 0.0)
        block.total = block.total_tangent = 0.0
        approach = wide(-NO_POINT)
        for k in range(2):
            point = block.points[k]
            present = patch.separation[k] < 0.5 * NO_POINT
            _aim(point.axis, ends, patch.normal, patch.anchor_a[k], patch.anchor_b[k])
            point.axis.mass = select(present, point.axis.mass, 0.0)
            point.axis.impulse = load.normal[k]
            point.base_separation = point.separation = patch.separation[k]
            speed = -speed_along(pair, patch.normal, point.axis)
            approach = select(present, max(approach, speed), approach)
        block.coupling = coupling(ends, block.points[0].axis, block.points[1].axis)
        block.approach = max(approach, load.owed)
        both = patch.separation[1] < 0.5 * NO_POINT
        middle_a = select(both, 0.5 * (patch.anchor_a[0] + patch.anchor_a[1]), patch.anchor_a[0])
        middle_b = select(both, 0.5 * (patch.anchor_b[0] + patch.anchor_b[1]), patch.anchor_b[0])
        _aim(block.tangent, ends, right(patch.normal), middle_a, middle_b)
        block.tangent.impulse = load.tangent
        block.point_count = 2 if any_lane(both) else 1
        block.slides = any_lane(patch.tangent_speed != 0.0)
        block.rolls = any_lane(patch.rolling_resistance > 0.0)
        block.bounces = any_lane(patch.restitution > 0.0)
        if block.slides:
            extras.tangent_speed = patch.tangent_speed
        if block.rolls:
            extras.rolling_resistance = patch.rolling_resistance
            extras.rolling_impulse = select(patch.rolling_resistance > 0.0, load.rolling, 0.0)
        if block.bounces:
            work.bounces = True
            extras.restitution, extras.owed = patch.restitution, load.owed


@inner
def warm_start_contacts(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        read_pair(work, block.ends, pair)
        _press(pair, block, block.points[0].axis.impulse, block.points[1].axis.impulse)
        push(pair, block.ends, right(block.normal), block.tangent, block.tangent.impulse)
        if block.rolls:
            _twist(pair, block.ends, work.contact_extras[index].rolling_impulse)
        write_pair(work, block.ends, pair)


@inner
def _demand(
    work: Workspace, block: ContactBlock, pair: Pair, k: int, bias: Wide, scale: Wide
) -> tuple[Wide, Wide]:
    """The impulse that one point would take alone if it were rigid, and the share that it may."""
    point = block.points[k]
    # A gap may close within the sub-step, but no faster.
    apart = point.separation > 0.0
    bias = select(apart, point.separation * (1.0 / work.h), bias)
    scale = select(apart, 1.0, scale)
    if block.bounces and work.substep < 2:
        # Warm starting overshoots an impact. Demanding all of it again would add energy.
        extras = work.contact_extras[block.index]
        share = 1.0 if work.substep == 0 else 0.92
        rebound = share * extras.rebound[k] - extras.closing * (work.h * (work.substep + 1))
        rebounds = (extras.rebound[k] > 0.0) & (-rebound < bias)
        bias, scale = select(rebounds, -rebound, bias), select(rebounds, 1.0, scale)
    excess = speed_along(pair, block.normal, point.axis) + bias
    return point.axis.impulse - point.axis.mass * excess, scale


@inner
def _hold_apart(
    work: Workspace, block: ContactBlock, pair: Pair, rate: Wide, limit: Wide, scale: Wide
) -> None:
    """Solve both points at once. One after the other, the first would tip the body every time."""
    ends, first, second = block.ends, block.points[0].axis, block.points[1].axis
    bias = max(rate * block.points[0].separation, limit)
    wish_1, scale_1 = _demand(work, block, pair, 0, bias, scale)
    if block.point_count == 1:
        total = max(scale_1 * wish_1, 0.0)
        push(pair, ends, block.normal, first, total - first.impulse)
        first.impulse = total
        return
    bias = max(rate * block.points[1].separation, limit)
    wish_2, scale_2 = _demand(work, block, pair, 1, bias, scale)
    # Each point's impulse is `alone`, less `relief` times the other's, and at least zero.
    shared_1, shared_2 = first.mass * block.coupling, second.mass * block.coupling
    alone_1, relief_1 = scale_1 * (wish_1 + shared_1 * second.impulse), scale_1 * shared_1
    alone_2, relief_2 = scale_2 * (wish_2 + shared_2 * first.impulse), scale_2 * shared_2
    determinant = 1.0 - relief_1 * relief_2
    guess = select(determinant > 1e-3, (alone_1 - relief_1 * alone_2) / determinant, first.impulse)
    total_2 = max(alone_2 - relief_2 * max(guess, 0.0), 0.0)
    total_1 = max(alone_1 - relief_1 * total_2, 0.0)
    _press(pair, block, total_1 - first.impulse, total_2 - second.impulse)
    first.impulse, second.impulse = total_1, total_2


@inner
def _press(pair: Pair, block: ContactBlock, impulse_1: Wide, impulse_2: Wide) -> None:
    """`push` at both points."""
    ends, first, second = block.ends, block.points[0].axis, block.points[1].axis
    pair.a.linear -= (block.normal * ends.inverse_mass_a) * (impulse_1 + impulse_2)
    pair.b.linear += (block.normal * ends.inverse_mass_b) * (impulse_1 + impulse_2)
    pair.a.spin -= ends.inverse_inertia_a * (first.arm_a * impulse_1 + second.arm_a * impulse_2)
    pair.b.spin += ends.inverse_inertia_b * (first.arm_b * impulse_1 + second.arm_b * impulse_2)


@inner
def _rub(block: ContactBlock, extras: Extras, pair: Pair) -> None:
    ends, axis, tangent = block.ends, block.tangent, right(block.normal)
    pressure = block.points[0].axis.impulse + block.points[1].axis.impulse
    if block.rolls:
        limit = extras.rolling_resistance * pressure
        mass = inverse(ends.inverse_inertia_a + ends.inverse_inertia_b)
        total = clamp(extras.rolling_impulse - mass * (pair.b.spin - pair.a.spin), -limit, limit)
        _twist(pair, ends, total - extras.rolling_impulse)
        extras.rolling_impulse = total
    speed = speed_along(pair, tangent, axis)
    if block.slides:
        speed -= extras.tangent_speed
    limit = block.friction * pressure
    total = clamp(axis.impulse - axis.mass * speed, -limit, limit)
    push(pair, ends, tangent, axis, total - axis.impulse)
    axis.impulse = total
    block.total += pressure
    block.total_tangent += total


@inner
def solve_contacts(s: State, begin: int, end: int) -> None:
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        read_pair(work, block.ends, pair)
        stiff = block.stiff > 0.0
        scale = select(stiff, work.stiff.mass_scale, work.soft.mass_scale)
        rate = select(stiff, work.stiff.bias_rate, work.soft.bias_rate)
        _hold_apart(work, block, pair, rate, wide(-s.tuning.push_speed), scale)
        write_pair(work, block.ends, pair)


@inner
def relax_contacts(s: State, begin: int, end: int) -> None:
    """Also finds the separations that the next sub-step's solve will use."""
    work, pair = s.work, local(Pair)
    for index in range(begin, end):
        block = work.contact_blocks[index]
        read_pair(work, block.ends, pair)
        a, b = gather(work.shifts, block.ends.read_a), gather(work.shifts, block.ends.read_b)
        parting = dot(b.offset - a.offset, block.normal)
        for k in range(block.point_count):
            point = block.points[k]
            turning = b.turn * point.axis.arm_b - a.turn * point.axis.arm_a
            point.separation = point.base_separation + (parting + turning)
        _hold_apart(work, block, pair, wide(0.0), wide(0.0), wide(1.0))
        _rub(block, work.contact_extras[index], pair)
        write_pair(work, block.ends, pair)


@inner
def store_contacts(s: State, begin: int, end: int) -> None:
    out = local(_Stored)
    load = out.load
    for index in range(begin, end):
        block, extras = s.work.contact_blocks[index], s.work.contact_extras[index]
        load.normal[0], load.normal[1] = block.points[0].axis.impulse, block.points[1].axis.impulse
        load.tangent = block.tangent.impulse
        load.rolling = extras.rolling_impulse if block.rolls else wide(0.0)
        load.total, load.total_tangent = block.total, block.total_tangent
        load.approach = max(block.approach, 0.0)
        load.owed = select(block.total > 0.0, extras.owed, 0.0) if block.bounces else wide(0.0)
        scatter_field(s.contacts, block.contacts, "load", load)
