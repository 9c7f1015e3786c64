"""What each constraint does in a sub-step of XPBD.

All is kept in terms of a body's `flight`: its motion in this sub-step, which is also its velocity
times h. A constraint with the Jacobian J moves its bodies by M^-1 J^T push, where `push` is the
multiplier, an impulse times h. With w = J M^-1 J^T, and stride = J flight, a pass adds

    (-(error + stride) - compliance push - damping stride) / ((1 + damping) w + compliance)

to it. `error` is as the sub-step began. A spring has a compliance and a damping of its own.
Contacts and locks have just enough of each, a `Firmness`, to keep one pass from overshooting.

The pass that `settles` velocities is the same with no error and no compliance, and adds friction.
"""

from math import inf
from typing import NamedTuple

from ecsphys import Vec2
from ecsphys.compiled import Array
from ecsphys_plugins._impulses import (
    LIMIT,
    MOTOR,
    ROLLING,
    SECOND,
    SPRING,
    TANGENT,
    Contacts,
    Joints,
    Pair,
    Table,
    axis_in,
    capped,
    clamp,
    inverse,
    solve_point,
    solve_points,
)


class Firmness(NamedTuple):
    damping: float
    give: float
    """The compliance, over w."""


# These are empirical.
CONTACT, JOINT = Firmness(25.0, 1.6), Firmness(3.0, 0.4)

# What is kept for each contact, after its axes. The first two are for each point.
PUSHES, REBOUNDS, FRICTION, ROLLED, BOUNCED, COLUMNS = 9, 11, 13, 14, 15, 16


class Work(NamedTuple):
    state: Table
    """Each body's velocity as the last sub-step left it. The next two have the same columns."""
    moved: Table
    """Its motion since the step began."""
    flight: Table
    contacts: Table
    joints: Table
    """The pushes of each row's spring, motor and limits."""
    h: float
    push_speed: float
    threshold: float


def _aim(gap: float, firmness: Firmness, settles: bool, work: Work) -> float:
    """The least stride: a gap may close, and an overlap opens no faster than `push_speed`."""
    if gap > 0.0:
        return -gap
    return (
        0.0 if settles else min(-gap * (1.0 / (1.0 + firmness.damping)), work.push_speed * work.h)
    )


def _slack(gap: float, firmness: Firmness, settles: bool) -> float:
    """The compliance, over (1 + damping) w."""
    return 0.0 if settles or gap > 0.0 else firmness.give / (1.0 + firmness.damping)


def move_contact(
    contacts: Contacts, row: int, pair: Pair, moved: Pair, work: Work, settles: bool
) -> Pair:
    own, normal = work.contacts[row], contacts.normals[row]
    assert len(own) == COLUMNS
    first, old = axis_in(own, 0, normal), Vec2(own[PUSHES], own[PUSHES + 1])
    gap = contacts.separations[row][0] + moved.along(first)
    aim, slack = _aim(gap, CONTACT, settles, work), _slack(gap, CONTACT, settles)
    lack = (own[REBOUNDS] if own[REBOUNDS] else aim) - pair.along(first)
    if contacts.counts[row] == 1:
        pushes = Vec2(max(old.x + lack * own[2], 0.0) * (1.0 / (1.0 + slack)), 0.0)
    else:
        second = axis_in(own, SECOND, normal)
        gap = contacts.separations[row][1] + moved.along(second)
        aim = own[REBOUNDS + 1] if own[REBOUNDS + 1] else _aim(gap, CONTACT, settles, work)
        k11, k22 = pair.coupling(first, first), pair.coupling(second, second)
        k12 = pair.coupling(first, second)
        lacks = Vec2(
            lack + k11 * old.x + k12 * old.y, aim - pair.along(second) + k12 * old.x + k22 * old.y
        )
        k11, k22 = k11 * (1.0 + slack), k22 * (1.0 + _slack(gap, CONTACT, settles))
        pushes = solve_points(k11, k22, k12, lacks.x, lacks.y)
        pair = pair.pushed(second, pushes.y - old.y)
    own[PUSHES], own[PUSHES + 1] = pushes
    pair = pair.pushed(first, pushes.x - old.x)
    return _rub(contacts, row, own, pair, work) if settles else pair


def _rub(contacts: Contacts, row: int, own: Array[float], pair: Pair, work: Work) -> Pair:
    """Friction takes back the slip, as far as the normal push allows."""
    pressure = own[PUSHES] + own[PUSHES + 1] + own[BOUNCED]
    if contacts.rolling_resistance[row] > 0.0:
        limit, old = contacts.rolling_resistance[row] * pressure, own[ROLLED]
        stop = pair.along(ROLLING) * inverse(pair.agility_a + pair.agility_b)
        own[ROLLED] = push = clamp(old - stop, -limit, limit)
        pair = pair.pushed(ROLLING, push - old)
    tangent = axis_in(own, TANGENT, -contacts.normals[row].perpendicular())
    slip = pair.along(tangent) - contacts.tangent_speeds[row] * work.h
    limit, old = contacts.friction[row] * pressure, own[FRICTION]
    own[FRICTION] = push = clamp(old - slip * own[TANGENT + 2], -limit, limit)
    return pair.pushed(tangent, push - old)


def move_row(joints: Joints, row: int, pair: Pair, work: Work, settles: bool) -> Pair:
    axis, h, pushes = joints.axis(row), work.h, work.joints[row]
    w, position = pair.coupling(axis, axis), joints.positions[row]
    above, below = position - joints.low[row], joints.high[row] - position
    for part in range(MOTOR if settles else SPRING, LIMIT + 1):
        old = pushes[part]
        free = pair.along(axis) - w * old
        if part == SPRING:
            stiffness, damping = joints.stiffness[row] * h * h, joints.damping[row] * h
            pull = stiffness * (position + free - joints.targets[row]) + damping * free
            limit = joints.spring_strengths[row] * h * h
            push = clamp(-pull / (1.0 + (stiffness + damping) * w), -limit, limit)
        elif part == MOTOR:
            # It eases into a limit, since one of unlimited strength would force its way through.
            aim = clamp(joints.motor_speeds[row] * h, -max(above, 0.0) / 4, max(below, 0.0) / 4)
            limit = joints.motor_strengths[row] * h * h
            push = clamp((aim - free) * inverse(w), -limit, limit)
        elif joints.low[row] == joints.high[row]:
            aim = 0.0 if settles else -above / (1.0 + JOINT.damping)
            push = (aim - free) * inverse(w * (1.0 + _slack(0.0, JOINT, settles)))
        else:
            least = _aim(above, JOINT, settles, work)
            most = -_aim(below, JOINT, settles, work)
            slack = _slack(min(above, below), JOINT, settles)
            push = (clamp(free, least, most) - free) * inverse(w * (1.0 + slack))
        pushes[part] = push = push if w > 0.0 else 0.0
        pair = pair.pushed(axis, push - old)
    return pair


def move_point(joints: Joints, row: int, pair: Pair, work: Work, settles: bool) -> Pair:
    x, y, h = joints.axis(row), joints.axis(row + 1), work.h
    gap = Vec2(joints.positions[row], joints.positions[row + 1])
    part, wanted, compliance, kept = MOTOR, -Vec2(pair.along(x), pair.along(y)), 0.0, 1.0
    limit = joints.motor_strengths[row] * h * h
    if joints.low[row] == joints.high[row]:
        part, limit, kept = LIMIT, inf, 1.0 / (1.0 + _slack(0.0, JOINT, settles))
        wanted -= gap * (0.0 if settles else 1.0 / (1.0 + JOINT.damping))
    elif joints.stiffness[row] > 0.0:
        if settles:
            return pair
        part, limit = SPRING, joints.spring_strengths[row] * h * h
        compliance = 1.0 / (h * (joints.damping[row] + h * joints.stiffness[row]))
        wanted -= gap * (h * h * joints.stiffness[row] * compliance)
    old = Vec2(work.joints[row][part], work.joints[row + 1][part])
    push = capped(
        (old + solve_point(pair, x, y, wanted - old * compliance, compliance)) * kept, limit
    )
    work.joints[row][part], work.joints[row + 1][part] = push
    return pair.pushed(x, push.x - old.x).pushed(y, push.y - old.y)
