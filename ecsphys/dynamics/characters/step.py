"""Each character's turn: find where it may be at the end of the step, and send its body there."""

from ecsphys.collision.convex import bounds
from ecsphys.collision.convex.types import Pose
from ecsphys.dynamics.bodies import set_velocity
from ecsphys.dynamics.characters.neighbours import has_ground, meet_neighbours
from ecsphys.dynamics.characters.rest import fingerprint, let_time_pass
from ecsphys.dynamics.characters.riding import catch_up_with_ground, ride
from ecsphys.dynamics.characters.sweeps import NEGLIGIBLE, shape_of
from ecsphys.dynamics.characters.top_down import roam
from ecsphys.dynamics.characters.walking import obey, walk
from ecsphys.jit import Vec, dot, inner, kernel, length, right, rotation_of, select
from ecsphys.storage.bodies import NONE
from ecsphys.storage.characters import NOBODY, Crowd, Member, Mover, member_of
from ecsphys.storage.state import State

# Ground of exactly `max_slope` counts as level, whatever the rounding.
_SLOPE_ALLOWANCE = 1e-6
# No normal has this cosine.
_NOTHING_IS_LEVEL = 2.0


@inner
def _begin(s: State, m: Mover, own: Member) -> None:
    c, body = own.controller, s.bodies[own.body]
    m.fixture, m.position, m.rotation, m.room = own.fixture, body.position, body.rotation, own.room
    m.box = bounds(shape_of(s, own.fixture), Pose(Vec(0.0, 0.0), body.rotation))
    m.up, m.across, m.step_height = c.up, right(c.up), c.step_height
    level_cosine = rotation_of(c.max_slope).x - _SLOPE_ALLOWANCE
    m.level_cosine = select(c.top_down, _NOTHING_IS_LEVEL, level_cosine)
    m.on_ground, m.dropping, m.cut_short = has_ground(s, c), False, False
    m.shoved, m.wall, m.ceiling = Vec(0.0, 0.0), NONE, NONE


@inner
def _entity_of(s: State, body: int) -> int:
    return NOBODY if body == NONE else s.bodies[body].entity


@inner
def _send_body(s: State, m: Mover, own: Member) -> None:
    body = s.bodies[own.body]
    motion = m.position - body.position
    # Any velocity at all would keep what it touches awake.
    own.motion, own.moved = select(length(motion) > NEGLIGIBLE, motion, Vec(0.0, 0.0)), True
    velocity = own.motion / s.settings.dt
    if velocity.x != body.velocity.x or velocity.y != body.velocity.y:
        set_velocity(s, own.body, velocity.x, velocity.y, body.spin)


@inner
def _is_still(crowd: Crowd, own: Member) -> bool:
    """Whether it went nowhere, and nothing is about to take it anywhere."""
    c = own.controller
    on_peer = member_of(crowd, c.ground_body) != NONE
    if c.ground != NOBODY and (on_peer or dot(c.carried, c.carried) > 0.0):
        return False
    motionless = dot(own.motion, own.motion) + dot(c.velocity, c.velocity) == 0.0
    return motionless and not (c.crushed or c.pinned or c.jumped) and c.wall == c.ceiling == NOBODY


@inner
def _take_turn(s: State, crowd: Crowd, index: int) -> None:
    own, m = crowd.members[index], crowd.mover
    c = own.controller
    ground, wall, ceiling = c.ground, c.wall, c.ceiling
    _begin(s, m, own)
    meet_neighbours(s, crowd, own)
    if m.on_ground:
        catch_up_with_ground(s, m, c)
    if not c.top_down:
        obey(s, m, c)
    ride(s, crowd, own)
    if c.top_down:
        roam(s, m, c)
    else:
        walk(s, m, c)
    _send_body(s, m, own)

    c.wall, c.ceiling = _entity_of(s, m.wall), _entity_of(s, m.ceiling)
    c.expected, c.last_up, c.left_with = m.position - s.origin, c.up, dot(c.velocity, c.up)
    c.calm = 0
    if c.ground != ground or c.wall != wall or c.ceiling != ceiling:
        news = crowd.news[crowd.news.count]
        crowd.news.count += 1
        news.member, news.wall, news.ceiling = index, m.wall, m.ceiling
        news.ground = select(c.ground == NOBODY, NONE, c.ground_body)
    elif _is_still(crowd, own):
        c.calm = fingerprint(s, own)


@kernel
def move_characters(s: State, crowd: Crowd) -> int:
    """Call straight after `survey`. Returns how much `news` there is."""
    crowd.news.count = 0
    for place in range(crowd.order.count):
        index = crowd.order[place].first
        c = crowd.members[index].controller
        if not crowd.members[index].resting:
            _take_turn(s, crowd, index)
        elif c.ground != NOBODY:
            c.since_ground = 0.0
        let_time_pass(c, s.settings.dt)
    return crowd.news.count
