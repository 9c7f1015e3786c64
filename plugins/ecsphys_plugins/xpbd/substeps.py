"""The sub-steps of XPBD, each of which has two passes over the constraints."""

from ecsphys import Vec2
from ecsphys.compiled import compiled
from ecsphys_plugins._impulses import (
    ROLLING,
    SECOND,
    TANGENT,
    Bodies,
    Contacts,
    Joints,
    axis_in,
    load,
    motion_of,
    note_axes,
    set_motion,
    solve_points,
    store,
)
from ecsphys_plugins.xpbd.constraints import (
    BOUNCED,
    COLUMNS,
    FRICTION,
    PUSHES,
    REBOUNDS,
    ROLLED,
    Work,
    move_contact,
    move_point,
    move_row,
)

MOST_BOUNCES = 24
HELD_SHARE = 0.9  # of a rebound, against what stands behind. All of it would make energy.
NO_LACK = -1e9  # a point that needs no push


def _prepare(contacts: Contacts, joints: Joints, work: Work, count: int) -> None:
    """Turn the last step's impulses into pushes, and clear them for this step's."""
    share = work.h / count
    for row in range(len(work.state)):
        set_motion(work.moved, row, Vec2(0.0, 0.0), 0.0)
    for row in range(len(work.contacts)):
        own, totals = work.contacts[row], contacts.normal_impulses[row]
        note_axes(
            contacts, row, own, load(work.state, contacts.bodies[row][0], contacts.bodies[row][1])
        )
        for k in range(2):
            own[PUSHES + k], own[REBOUNDS + k], totals[k] = totals[k] * share, 0.0, 0.0
        own[FRICTION], own[ROLLED] = contacts.tangent_impulses[row] * share, 0.0
        contacts.tangent_impulses[row] = own[BOUNCED] = 0.0
    for row in range(len(work.joints)):
        for part in range(3):
            work.joints[row][part], joints.impulses[row][part] = (
                joints.impulses[row][part] * share,
                0.0,
            )


def _bounce(contacts: Contacts, row: int, work: Work) -> bool:
    """Bounce the points that will arrive in this sub-step. Returns whether there were any."""
    a, b, own = contacts.bodies[row][0], contacts.bodies[row][1], work.contacts[row]
    pair, moved, bounced = load(work.flight, a, b), load(work.moved, a, b), False
    first, second = (
        axis_in(own, 0, contacts.normals[row]),
        axis_in(own, SECOND, contacts.normals[row]),
    )
    lack_1 = lack_2 = NO_LACK
    for k in range(contacts.counts[row]):
        axis = second if k else first
        approach = -pair.along(axis)
        if approach > max(
            work.threshold * work.h, contacts.separations[row][k] + moved.along(axis)
        ):
            own[REBOUNDS + k], bounced = contacts.restitution[row] * approach, True
            lack = approach + own[REBOUNDS + k]
            lack_1, lack_2 = (lack_1, lack) if k else (lack, lack_2)
    if bounced:
        k11, k22 = pair.coupling(first, first), pair.coupling(second, second)
        pushes = solve_points(k11, k22, pair.coupling(first, second), lack_1, lack_2)
        own[BOUNCED] += pushes.x + pushes.y
        contacts.normal_impulses[row][0] += pushes.x / work.h
        contacts.normal_impulses[row][1] += pushes.y / work.h
        store(work.flight, a, b, pair.pushed(first, pushes.x).pushed(second, pushes.y))
    return bounced


def _bounce_all(contacts: Contacts, work: Work) -> None:
    """Impacts are settled one at a time, and so are handed along a row of bodies."""
    passes, bounced = 0, True
    while bounced and passes < MOST_BOUNCES:
        passes, bounced = passes + 1, False
        for row in range(len(work.contacts)):
            if contacts.restitution[row] > 0.0:
                bounced |= _bounce(contacts, row, work)
    # A rebound that was handed on must not be demanded again.
    for row in range(len(work.contacts) if passes > 1 else 0):
        own = work.contacts[row]
        pair = load(work.flight, contacts.bodies[row][0], contacts.bodies[row][1])
        for k in range(2):
            if own[REBOUNDS + k]:
                parting = pair.along(axis_in(own, SECOND * k, contacts.normals[row]))
                own[REBOUNDS + k] = HELD_SHARE * max(min(own[REBOUNDS + k], parting), 0.0)


def _fly(bodies: Bodies, contacts: Contacts, joints: Joints, work: Work) -> None:
    """Free flight, bounces, and the last sub-step's pushes again."""
    flight = work.flight
    for row in range(len(flight)):
        linear, spin = bodies.accelerated(row, *motion_of(work.state, row), work.h)
        set_motion(flight, row, linear * work.h, spin * work.h)
    _bounce_all(contacts, work)
    for row in range(len(work.joints)):
        a, b, own = joints.bodies[row][0], joints.bodies[row][1], work.joints[row]
        store(flight, a, b, load(flight, a, b).pushed(joints.axis(row), own[0] + own[1] + own[2]))
    for row in range(len(work.contacts)):
        a, b, own = contacts.bodies[row][0], contacts.bodies[row][1], work.contacts[row]
        normal = contacts.normals[row]
        pair = load(flight, a, b).pushed(axis_in(own, 0, normal), own[PUSHES])
        pair = pair.pushed(axis_in(own, SECOND, normal), own[PUSHES + 1])
        pair = pair.pushed(axis_in(own, TANGENT, -normal.perpendicular()), own[FRICTION])
        store(flight, a, b, pair.pushed(ROLLING, own[ROLLED]))


def _pass(contacts: Contacts, joints: Joints, work: Work, settles: bool) -> None:
    flight = work.flight
    for row in range(len(work.joints)):
        a, b = joints.bodies[row][0], joints.bodies[row][1]
        if joints.paired[row]:
            store(flight, a, b, move_point(joints, row, load(flight, a, b), work, settles))
        elif not joints.paired[row - 1]:
            store(flight, a, b, move_row(joints, row, load(flight, a, b), work, settles))
    for row in range(len(work.contacts)):
        a, b = contacts.bodies[row][0], contacts.bodies[row][1]
        pair, moved = load(flight, a, b), load(work.moved, a, b)
        store(flight, a, b, move_contact(contacts, row, pair, moved, work, settles))


def _move(bodies: Bodies, contacts: Contacts, joints: Joints, work: Work) -> None:
    _fly(bodies, contacts, joints, work)
    _pass(contacts, joints, work, False)
    for row in range(len(work.flight)):
        (linear, turn), (before, turned) = motion_of(work.flight, row), motion_of(work.moved, row)
        set_motion(work.moved, row, before + linear, turned + turn)


def _settle(contacts: Contacts, joints: Joints, work: Work) -> None:
    """Take back the speed that undoing errors gave, and add up the impulses."""
    _pass(contacts, joints, work, True)
    rate = 1.0 / work.h
    for row in range(len(work.flight)):
        linear, turn = motion_of(work.flight, row)
        set_motion(work.state, row, linear * rate, turn * rate)
    for row in range(len(work.contacts)):
        own = work.contacts[row]
        contacts.normal_impulses[row][0] += own[PUSHES] * rate
        contacts.normal_impulses[row][1] += own[PUSHES + 1] * rate
        contacts.tangent_impulses[row] += own[FRICTION] * rate
        if own[BOUNCED] > 0.0:
            for column in range(PUSHES, COLUMNS):
                own[column] = 0.0  # A bounce is no guide to the next sub-step.
    for row in range(len(work.joints)):
        for part in range(3):
            joints.impulses[row][part] += work.joints[row][part] * rate


@compiled
def advance(
    bodies: Bodies, contacts: Contacts, joints: Joints, work: Work, begin: int, end: int, count: int
) -> None:
    """Go through some of the `count + 1` stretches of a step, between which joints are measured."""
    for stretch in range(begin, end):
        if stretch == 0:
            _prepare(contacts, joints, work, count)
        else:
            _settle(contacts, joints, work)
        if stretch < count:
            _move(bodies, contacts, joints, work)
