"""Children: bodies that keep a pose in their parent's frame.

    position = parent.position + rotate(parent.rotation, local.position)
    angle    = parent.angle + local.angle

The children are visited parents first. A static child is put in place after the solve. A kinematic
one is also given, before it, the velocity that takes it to where its parent is heading, so that it
pushes and carries what it meets; putting it in place then only corrects that guess.
"""

from typing import NamedTuple

from ecsphys.dynamics.bodies import disturb, set_velocity
from ecsphys.jit import Row, Table, Vec, inner, kernel, rotate, rotation_of
from ecsphys.storage.bodies import AT_REST, KINEMATIC, Body
from ecsphys.storage.state import State


class Frame(NamedTuple):
    """A pose."""

    position: Vec
    angle: float


class Link(Row):
    """What ties the body in the same row to its parent. It is all zeros for most bodies."""

    depth: int  # how many ancestors it has
    parent: int
    local: Frame
    goal: Frame  # where it is expected to end this step, in the world
    # The rest is only for drawing. A kinematic child takes a step to catch up with `local`.
    reached: Frame
    glide: Frame  # how far it has come in this tick, by other means than its own velocity


@inner
def within(parent: Frame, local: Frame) -> Frame:
    """A pose in a parent's frame, in the frame that the parent is in."""
    offset = rotate(rotation_of(parent.angle), local.position)
    return Frame(parent.position + offset, parent.angle + local.angle)


@inner
def _heading_for(body: Body, dt: float) -> Frame:
    """The pose to which a body's velocity leads."""
    if body.solver_index == AT_REST:
        return Frame(body.position, body.angle)
    angle = body.angle + body.spin * dt
    swing = rotate(rotation_of(angle) - body.rotation, body.local_center)
    return Frame(body.position + body.velocity * dt - swing, angle)


@kernel
def steer_children(s: State, links: Table[Link], rows: Table[int]) -> None:
    """Before the solve."""
    dt = s.settings.dt
    for index in range(rows.count):
        link, body = links[rows[index]], s.bodies[rows[index]]
        parent = links[link.parent].goal
        if link.depth == 1:
            parent = _heading_for(s.bodies[link.parent], dt)
        local, before = link.local, link.reached
        link.goal = goal = within(parent, local)
        link.glide = Frame(local.position - before.position, local.angle - before.angle)
        link.reached = local
        if body.options.kind == KINEMATIC:
            # The goal is for the origin, but a velocity is that of the centre of mass.
            swing = rotate(rotation_of(goal.angle) - body.rotation, body.local_center)
            velocity = (goal.position - body.position + swing) / dt
            set_velocity(s, rows[index], velocity.x, velocity.y, (goal.angle - body.angle) / dt)


@kernel
def place_children(s: State, links: Table[Link], rows: Table[int], teleports: bool) -> None:
    """After the solve, or after an ancestor has been teleported."""
    for index in range(rows.count):
        link, body = links[rows[index]], s.bodies[rows[index]]
        parent = s.bodies[link.parent]
        link.reached = link.local
        position, angle = within(Frame(parent.position, parent.angle), link.local)
        if position.x == body.position.x and position.y == body.position.y and angle == body.angle:
            continue
        body.position, body.angle, body.rotation = position, angle, rotation_of(angle)
        body.center = position + rotate(body.rotation, body.local_center)
        if teleports or body.solver_index == AT_REST:
            body.previous_center, body.previous_angle = body.center, angle
        disturb(s, rows[index])
