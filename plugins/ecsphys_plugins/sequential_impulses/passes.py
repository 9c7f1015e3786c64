"""The loops of the sequential-impulse solver. The method is Erin Catto's.

Each constraint in turn brings the speed along its axis to a target. It is the total impulse that is
clamped, and not the change, so a later pass can take back what an earlier one overdid.
"""

from math import inf

from ecsphys import Vec2
from ecsphys.compiled import Array, compiled
from ecsphys_plugins._impulses import (
    FIRST,
    LIMIT,
    MOTOR,
    ROLLING,
    SECOND,
    SPRING,
    TANGENT,
    Bodies,
    Contacts,
    Joints,
    Pair,
    Table,
    axis_in,
    capped,
    clamp,
    inverse,
    load,
    motion_of,
    note_axes,
    set_motion,
    solve_point,
    solve_points,
    store,
)

# Each position pass takes away this share of an overlap, and at most this many metres.
BAUMGARTE = 0.2
MOST_CORRECTION = 0.2

# What is kept for each contact, after its axes.
TARGETS, ROLLED, COLUMNS = 9, 11, 12


def _prepare(
    contacts: Contacts, state: Table, prepared: Table, dt: float, threshold: float
) -> None:
    for row in range(len(prepared)):
        own, pair = prepared[row], load(state, contacts.bodies[row][0], contacts.bodies[row][1])
        note_axes(contacts, row, own, pair)
        for k in range(contacts.counts[row]):
            axis, gap = contacts.normal_axis(row, k), max(contacts.separations[row][k], 0.0)
            approach, restitution = -pair.along(axis), contacts.restitution[row]
            bounces = restitution > 0.0 and approach > threshold and approach * dt > gap
            own[TARGETS + k] = restitution * approach if bounces else -gap / dt
        own[ROLLED] = 0.0


def _warm_start(contacts: Contacts, joints: Joints, state: Table, prepared: Table) -> None:
    for row in range(len(prepared)):
        a, b, normal = contacts.bodies[row][0], contacts.bodies[row][1], contacts.normals[row]
        tangent = axis_in(prepared[row], TANGENT, -normal.perpendicular())
        pair = load(state, a, b).pushed(tangent, contacts.tangent_impulses[row])
        for k in range(contacts.counts[row]):
            axis = axis_in(prepared[row], SECOND * k, normal)
            pair = pair.pushed(axis, contacts.normal_impulses[row][k])
        store(state, a, b, pair)
    for row in range(len(joints.positions)):
        a, b, last = joints.bodies[row][0], joints.bodies[row][1], joints.impulses[row]
        total = last[SPRING] + last[MOTOR] + last[LIMIT]
        store(state, a, b, load(state, a, b).pushed(joints.axis(row), total))


def _drive_contact(contacts: Contacts, row: int, own: Array[float], pair: Pair) -> Pair:
    assert len(own) == COLUMNS
    normal, totals = contacts.normals[row], contacts.normal_impulses[row]
    # Friction goes first, since not overlapping matters more.
    pressure, tangent = totals[0] + totals[1], axis_in(own, TANGENT, -normal.perpendicular())
    grip, old = contacts.friction[row] * pressure, contacts.tangent_impulses[row]
    lack = contacts.tangent_speeds[row] - pair.along(tangent)
    contacts.tangent_impulses[row] = total = clamp(old + own[TANGENT + 2] * lack, -grip, grip)
    pair = pair.pushed(tangent, total - old)
    if contacts.rolling_resistance[row] > 0.0:
        grip, old = contacts.rolling_resistance[row] * pressure, own[ROLLED]
        stop = pair.along(ROLLING) * inverse(pair.agility_a + pair.agility_b)
        own[ROLLED] = total = clamp(old - stop, -grip, grip)
        pair = pair.pushed(ROLLING, total - old)
    first, old = axis_in(own, FIRST, normal), totals[0]
    if contacts.counts[row] == 1:
        totals[0] = total = max(old + own[FIRST + 2] * (own[TARGETS] - pair.along(first)), 0.0)
        return pair.pushed(first, total - old)
    second, other = axis_in(own, SECOND, normal), totals[1]
    k11, k22 = pair.coupling(first, first), pair.coupling(second, second)
    k12 = pair.coupling(first, second)
    lack_1 = own[TARGETS] - pair.along(first) + k11 * old + k12 * other
    lack_2 = own[TARGETS + 1] - pair.along(second) + k12 * old + k22 * other
    totals[0], totals[1] = both = solve_points(k11, k22, k12, lack_1, lack_2)
    return pair.pushed(first, both.x - old).pushed(second, both.y - other)


def _drive_row(joints: Joints, row: int, pair: Pair, dt: float) -> Pair:
    axis, position, totals = joints.axis(row), joints.positions[row], joints.impulses[row]
    softness = pair.coupling(axis, axis)
    for part in range(3):
        old, speed, low, high = totals[part], pair.along(axis), -inf, inf
        if part == SPRING:
            # Implicit Euler: the force is the one at the end of the step.
            drag = dt * (joints.damping[row] + dt * joints.stiffness[row])
            pull = dt * joints.stiffness[row] * (position - joints.targets[row])
            wanted = -(pull + drag * (speed - softness * old)) / (1.0 + drag * softness)
            low, high = -dt * joints.spring_strengths[row], dt * joints.spring_strengths[row]
        elif part == MOTOR:
            # It eases into a limit, since one of unlimited strength would force its way through.
            room = (joints.low[row] - position) / dt, (joints.high[row] - position) / dt
            aim = clamp(joints.motor_speeds[row], min(room[0], 0.0), max(room[1], 0.0))
            wanted = old + (aim - speed) * inverse(softness)
            low, high = -dt * joints.motor_strengths[row], dt * joints.motor_strengths[row]
        else:
            free, locked = speed - softness * old, joints.low[row] == joints.high[row]
            slowest = 0.0 if locked else min(joints.low[row] - position, 0.0) / dt
            fastest = 0.0 if locked else max(joints.high[row] - position, 0.0) / dt
            wanted = (clamp(free, slowest, fastest) - free) * inverse(softness)
        totals[part] = total = clamp(wanted, low, high) if softness > 0.0 else 0.0
        pair = pair.pushed(axis, total - old)
    return pair


def _drive_point(joints: Joints, row: int, pair: Pair, dt: float) -> Pair:
    x, y = joints.axis(row), joints.axis(row + 1)
    part, compliance, limit, wanted = LIMIT, 0.0, inf, -Vec2(pair.along(x), pair.along(y))
    if joints.stiffness[row] > 0.0:
        part, limit = SPRING, dt * joints.spring_strengths[row]
        compliance = 1.0 / (dt * (joints.damping[row] + dt * joints.stiffness[row]))
        gap = Vec2(joints.positions[row], joints.positions[row + 1])
        wanted -= gap * (dt * joints.stiffness[row] * compliance)
    elif joints.low[row] < joints.high[row]:
        part, limit = MOTOR, dt * joints.motor_strengths[row]
    old = Vec2(joints.impulses[row][part], joints.impulses[row + 1][part])
    total = capped(old + solve_point(pair, x, y, wanted - old * compliance, compliance), limit)
    joints.impulses[row][part], joints.impulses[row + 1][part] = total
    return pair.pushed(x, total.x - old.x).pushed(y, total.y - old.y)


@compiled
def solve_velocities(
    bodies: Bodies,
    contacts: Contacts,
    joints: Joints,
    state: Table,
    prepared: Table,
    dt: float,
    threshold: float,
    iterations: int,
) -> None:
    _prepare(contacts, state, prepared, dt, threshold)
    for row in range(len(state)):
        set_motion(state, row, *bodies.accelerated(row, *motion_of(state, row), dt))
    _warm_start(contacts, joints, state, prepared)
    for _ in range(iterations):
        for row in range(len(joints.positions)):
            a, b = joints.bodies[row][0], joints.bodies[row][1]
            if joints.paired[row]:
                store(state, a, b, _drive_point(joints, row, load(state, a, b), dt))
            elif not joints.paired[row - 1]:
                store(state, a, b, _drive_row(joints, row, load(state, a, b), dt))
        for row in range(len(prepared)):
            a, b = contacts.bodies[row][0], contacts.bodies[row][1]
            store(state, a, b, _drive_contact(contacts, row, prepared[row], load(state, a, b)))


def _correct(
    contacts: Contacts, joints: Joints, state: Table, measured: Table, prepared: Table, slop: float
) -> None:
    """`state` now holds motions over the step, and `measured` those at which the joints were."""
    for row in range(len(joints.positions)):
        a, b = joints.bodies[row][0], joints.bodies[row][1]
        pair, then, x = load(state, a, b), load(measured, a, b), joints.axis(row)
        position = joints.positions[row] + pair.along(x) - then.along(x)
        lack = clamp(position, joints.low[row], joints.high[row]) - position
        if joints.paired[row] and joints.low[row] == joints.high[row]:
            y = joints.axis(row + 1)
            both = Vec2(lack, then.along(y) - pair.along(y) - joints.positions[row + 1])
            push = solve_point(pair, x, y, capped(both, MOST_CORRECTION), 0.0)
            store(state, a, b, pair.pushed(x, push.x).pushed(y, push.y))
        elif not joints.paired[row - 1]:
            lack = clamp(lack, -MOST_CORRECTION, MOST_CORRECTION)
            store(state, a, b, pair.pushed(x, lack * inverse(pair.coupling(x, x))))
    for row in range(len(prepared)):
        a, b, own = contacts.bodies[row][0], contacts.bodies[row][1], prepared[row]
        pair = load(state, a, b)
        for k in range(contacts.counts[row]):
            axis = axis_in(own, SECOND * k, contacts.normals[row])
            # Half the slop is left, so that the shapes go on touching.
            overlap = -(contacts.separations[row][k] + 0.5 * slop + pair.along(axis))
            lack = clamp(BAUMGARTE * overlap, 0.0, MOST_CORRECTION)
            pair = pair.pushed(axis, own[SECOND * k + 2] * lack)
        store(state, a, b, pair)


@compiled
def solve_positions(
    contacts: Contacts,
    joints: Joints,
    state: Table,
    measured: Table,
    prepared: Table,
    slop: float,
    passes: int,
) -> None:
    for _ in range(passes):
        _correct(contacts, joints, state, measured, prepared, slop)
