"""The second half of a step: walking, climbing, jumping and falling.

Level and upright motion are swept one after the other. That way no wall can slow a fall, and
gravity cannot make it creep down a slope. Everything is measured along `up` and `across`.

    jump speed = sqrt(2 gravity jump_height)
    rise       = dt (up_speed before + up_speed after) / 2

The mean speed integrates a constant gravity exactly, so a jump is as high at any step length.
"""

from ecsphys.collision.convex import ray_cast
from ecsphys.collision.convex.support_mapping import extent
from ecsphys.collision.convex.types import to_local
from ecsphys.dynamics.characters.neighbours import surface_velocity
from ecsphys.dynamics.characters.pushing import push, weigh_on
from ecsphys.dynamics.characters.rest import is_dropping, is_within
from ecsphys.dynamics.characters.riding import less_shoved
from ecsphys.dynamics.characters.sweeps import (
    LOAD,
    LOOSE,
    NEGLIGIBLE,
    SKIN,
    SLIDES,
    Touch,
    advance,
    along,
    cast,
    frame_of,
    is_level,
    no_touch,
    shape_of,
    slide,
)
from ecsphys.jit import Vec, clamp, dot, inner, right, rotate, rotation_of, select, sqrt, unrotate
from ecsphys.storage.bodies import NONE
from ecsphys.storage.characters import NEVER, NOBODY, Controller, Mover
from ecsphys.storage.state import State

# Speeds that differ by less than this differ by rounding.
_SAME_SPEED = 1e-9
# A ledge's edge must push up by at least this share to hold a round foot.
_LEAST_SUPPORT = 0.05
# The ray that looks for a ledge's top starts this far above its edge, and ends as far below.
_PROBE = 4 * SKIN


@inner
def obey(s: State, m: Mover, c: Controller) -> None:
    """Turn what the player holds into speeds, and decide whether it leaves the ground."""
    m.across_speed, m.up_speed = dot(c.velocity, m.across), dot(c.velocity, m.up)
    assigned = abs(dot(c.velocity, c.last_up) - c.left_with) > _SAME_SPEED
    if m.on_ground and not assigned:
        # If `up` has turned, as on a planet, the last step's walk would look like a leap.
        m.up_speed = 0.0
    most = select(m.on_ground, c.acceleration, c.air_acceleration) * s.settings.dt
    wanted = (c.move + dot(c.heading, m.across)) * c.speed
    m.across_speed += clamp(wanted - m.across_speed, -most, most)
    m.dropping = is_dropping(c)
    if m.up_speed > _SAME_SPEED or (m.on_ground and dot(c.ground_normal, m.up) <= 0.0):
        m.on_ground, c.since_ground = False, NEVER
    elif m.on_ground:
        c.since_ground = 0.0
    c.jumped = is_within(c.since_press, c.jump_buffer) and is_within(c.since_ground, c.coyote_time)
    if c.jumped:
        m.up_speed = sqrt(2.0 * c.gravity * c.jump_height)
        m.on_ground, c.rising = False, True
        c.since_press = c.since_ground = NEVER
    elif assigned or m.up_speed <= 0.0:
        # Only a jump can be cut short, not a velocity that the game assigned.
        c.rising = False
    if c.rising and not c.jump:
        m.up_speed *= c.jump_cut
        c.rising = False


@inner
def _has_level_top(s: State, m: Mover, touch: Touch) -> bool:
    """Whether the surface is level just inside an edge. In a chain, that may be another link."""
    inward = m.across * select(dot(touch.normal, m.across) < 0.0, SKIN, -SKIN)
    start, delta = touch.point + inward + m.up * _PROBE, m.up * (-2.0 * _PROBE)
    owner = s.fixtures[m.neighbours[touch.neighbour].fixture].owner
    least, level = 2.0, False
    for index in range(m.neighbours.count):
        other = m.neighbours[index]
        if s.fixtures[other.fixture].owner == owner:
            origin, way = to_local(frame_of(other), start), unrotate(other.rotation, delta)
            top = ray_cast(shape_of(s, other.fixture), origin, way, 1.0)
            if top.hit and top.fraction < least:
                least = top.fraction
                level = least > 0.0 and is_level(m, rotate(other.rotation, top.normal))
    return level


@inner
def _supports(s: State, m: Mover, touch: Touch, drop: float) -> bool:
    """Whether it can stand after a drop: on a gentle slope, or with a round foot on a ledge."""
    if touch.neighbour == NONE or dot(touch.normal, m.up) < _LEAST_SUPPORT:
        return False
    if is_level(m, touch.normal):
        return True
    shape = shape_of(s, m.fixture)
    soles = drop + extent(shape, unrotate(m.rotation, -m.up)) + shape.radius
    height = dot(touch.point - m.position, m.up) + soles
    return height <= m.step_height + 2.0 * SKIN and _has_level_top(s, m, touch)


@inner
def _step_up(s: State, m: Mover, distance: float, foot: Vec) -> bool:
    """Try going up, across and down again, to a ledge no more than a step above `foot`."""
    start = m.position
    advance(s, m, m.up * (m.step_height + SKIN), LOAD)
    # Even at a crawl it has to get across the skin and over the edge.
    stride = max(abs(distance), 2.0 * SKIN)
    advance(s, m, m.across * select(distance < 0.0, -stride, stride), LOAD)
    moved = m.position - start
    if abs(dot(moved, m.across)) > SKIN:
        floor = cast(s, m, m.up * -(dot(moved, m.up) + SKIN), LOAD)
        low_enough = dot(floor.point - foot, m.up) <= m.step_height + SKIN
        if low_enough and _supports(s, m, floor, floor.travel):
            m.position -= m.up * max(floor.travel, 0.0)
            return True
    m.position = start
    return False


@inner
def _meet_wall(s: State, m: Mover, c: Controller, touch: Touch, side: float) -> None:
    other, onward = m.neighbours[touch.neighbour], m.across * side
    m.wall = other.body
    if not m.on_ground:
        c.carried = Vec(0.0, 0.0)
    if other.roles & LOOSE != 0:
        push(s, c, other.body, onward, side * m.across_speed + dot(c.carried, onward))
    else:
        # It keeps pace with a wall that is moving away.
        pace = dot(surface_velocity(s, other, touch.point) - c.carried, onward)
        m.across_speed = side * min(side * m.across_speed, max(pace, 0.0))


@inner
def _move_across(s: State, m: Mover, c: Controller, speed: float) -> None:
    """Cover a level distance, climbing the slopes and steps on the way."""
    motion = less_shoved(m, m.across * (speed * s.settings.dt))
    goal, foot = m.position + motion, m.position + c.foot
    for _ in range(SLIDES):
        touch = advance(s, m, motion, LOAD)
        if touch.neighbour == NONE:
            return
        rest, normal = dot(goal - m.position, m.across), touch.normal
        if not is_level(m, normal):
            may_step = m.on_ground and m.step_height > 0.0 and abs(rest) >= NEGLIGIBLE
            if not (may_step and _step_up(s, m, rest, foot)):
                _meet_wall(s, m, c, touch, select(speed < 0.0, -1.0, 1.0))
            return
        climb = -rest * dot(normal, m.across) / dot(normal, m.up)
        motion = along(m.across * rest + m.up * climb, normal)


@inner
def _meet_ceiling(s: State, m: Mover, c: Controller, touch: Touch) -> None:
    """A rise ends, or goes on as fast as the character can make a dynamic body go."""
    other, pace = m.neighbours[touch.neighbour], 0.0
    m.ceiling = other.body
    if other.roles & LOOSE != 0:
        body = s.bodies[other.body]
        # One that is still in the way after a push is held by something.
        if body.entity != c.ceiling:
            push(s, c, other.body, m.up, m.up_speed)
        pace = max(dot(body.velocity, m.up), 0.0)
    m.up_speed = min(m.up_speed, pace)


@inner
def _move_upright(s: State, m: Mover, c: Controller) -> Touch:
    """Rise or fall for the step. Returns the floor if it lands."""
    before, dt = m.up_speed, s.settings.dt
    m.up_speed = max(before - c.gravity * dt, -c.max_fall_speed)
    rise = (before + m.up_speed) / 2.0 * dt
    motion = less_shoved(m, m.up * rise)
    goal, slope = m.position + motion, 0.0
    for _ in range(SLIDES):
        touch = advance(s, m, motion, 0)
        if touch.neighbour == NONE:
            break
        # Between two steep slopes it can fall no further, and must be able to jump out.
        wedged = slope * dot(touch.normal, m.across) < 0.0
        if rise < 0.0 and (wedged or _supports(s, m, touch, 0.0)):
            return touch
        if wedged or (rise > 0.0 and is_level(m, -touch.normal)):
            _meet_ceiling(s, m, c, touch)
            break
        slope = dot(touch.normal, m.across)
        motion = along(m.up * dot(goal - m.position, m.up), touch.normal)
    return no_touch()


@inner
def _snap_to_floor(s: State, m: Mover, c: Controller) -> Touch:
    """Settle on a floor that is within `snap`, or that a walkable slope would have led to."""
    distance = abs(m.across_speed) * s.settings.dt + abs(dot(m.shoved, m.across))
    steepest = rotation_of(c.max_slope)
    downhill = select(c.snap > 0.0, distance * steepest.y / steepest.x, 0.0)
    floor = cast(s, m, m.up * -(max(c.snap, downhill) + 2.0 * SKIN), LOAD)
    if not _supports(s, m, floor, floor.travel):
        return no_touch()
    if floor.travel > 0.01 * SKIN:
        m.position -= m.up * floor.travel
    elif floor.travel < -0.25 * SKIN:
        advance(s, m, m.up * -floor.travel, LOAD)
    return floor


@inner
def _stand(s: State, m: Mover, c: Controller, floor: Touch) -> None:
    """Take a floor as its ground: note the spot, go with a belt, and weigh on it."""
    other = m.neighbours[floor.neighbour]
    ground = s.bodies[other.body]
    if other.roles & LOOSE != 0:
        shifted = ground.entity != c.ground or m.across_speed != 0.0
        weigh_on(s, c, other.body, floor.point - other.motion - ground.center, shifted)
    c.ground, c.ground_body, c.ground_normal = ground.entity, other.body, floor.normal
    m.up_speed = 0.0
    belt = right(floor.normal) * s.fixtures[other.fixture].material.tangent_speed
    c.carried = surface_velocity(s, other, floor.point) + belt
    c.foot = floor.point - m.position
    slide(s, m, belt * s.settings.dt, LOAD)
    c.anchor = to_local(frame_of(other), m.position + c.foot)


@inner
def walk(s: State, m: Mover, c: Controller) -> None:
    """Make the move that `obey` chose, among neighbours that stand where the step leaves them."""
    was_grounded, speed, floor = c.ground != NOBODY, m.across_speed, no_touch()
    if not m.on_ground:
        speed += dot(c.carried, m.across)
        if was_grounded:
            m.up_speed += max(dot(c.carried, m.up), 0.0)
    _move_across(s, m, c, speed)
    if m.on_ground:
        floor = _snap_to_floor(s, m, c)
    if floor.neighbour == NONE:
        floor = _move_upright(s, m, c)
    if floor.neighbour == NONE:
        c.ground, c.ground_normal = NOBODY, m.up
    else:
        _stand(s, m, c, floor)
    c.landed = c.ground != NOBODY and not was_grounded
    c.velocity = m.across * m.across_speed + m.up * m.up_speed
