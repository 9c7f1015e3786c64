"""The second half of a step, seen from above: no gravity and no floor, and every surface a wall.

The velocity heads straight for the one that is wanted, by at most `acceleration * dt`. At a wall it
loses the part that goes into it, so a character that is steered at a slant slides along.
"""

from ecsphys.dynamics.characters.neighbours import surface_velocity
from ecsphys.dynamics.characters.pushing import push
from ecsphys.dynamics.characters.riding import less_shoved
from ecsphys.dynamics.characters.sweeps import LOOSE, SLIDES, advance, along
from ecsphys.jit import Vec, cross, dot, inner, length
from ecsphys.storage.bodies import NONE
from ecsphys.storage.characters import NEVER, NOBODY, Controller, Mover
from ecsphys.storage.state import State


@inner
def _steered(c: Controller, wanted: Vec, dt: float) -> Vec:
    change, most = wanted - c.velocity, c.acceleration * dt
    if length(change) <= most:
        return wanted
    return c.velocity + change * (most / length(change))


@inner
def roam(s: State, m: Mover, c: Controller) -> None:
    """Make its own move, among neighbours that stand where the step leaves them."""
    c.ground, c.ground_normal, c.carried, c.since_ground = NOBODY, m.up, Vec(0.0, 0.0), NEVER
    c.jumped = c.landed = c.rising = False
    c.velocity = _steered(c, (c.heading + m.across * c.move) * c.speed, s.settings.dt)
    motion = less_shoved(m, c.velocity * s.settings.dt)
    goal, side, pushed = m.position + motion, 0.0, False
    for _ in range(SLIDES):
        touch = advance(s, m, motion, 0)
        if touch.neighbour == NONE:
            return
        other, into = m.neighbours[touch.neighbour], -touch.normal
        m.wall = other.body
        if other.roles & LOOSE == 0:
            # It keeps pace with a wall that is moving away.
            pace = max(dot(surface_velocity(s, other, touch.point), into), 0.0)
            c.velocity -= into * max(dot(c.velocity, into) - pace, 0.0)
        elif not pushed:
            push(s, c, other.body, into, dot(c.velocity, into))
            pushed = True
        # Walls that turn it one way and then the other are a corner.
        rest = goal - m.position
        if side * cross(rest, into) < 0.0:
            if not pushed:
                c.velocity = into * max(dot(c.velocity, into), 0.0)
            return
        side, motion = cross(rest, into), along(rest, touch.normal)
