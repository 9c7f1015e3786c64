"""How each of a character's neighbours will move in this step, and whether it gives way.

kinematic body    exactly as its velocity says
dynamic, below    as its velocity says; the next step makes up for what the solver changes
other dynamic     not at all, beyond keeping up with the character's ground. The solver may stop
                  it, and a character that had followed it would squeeze it with endless force.
earlier peer      as it has decided
later peer        with its ground, and towards this one by its share of the gap between them
"""

from ecsphys.collision.broadphase.pairs import find_contact
from ecsphys.collision.convex import bounds
from ecsphys.collision.convex.types import Separation, to_world
from ecsphys.collision.poses import pose_of
from ecsphys.dynamics.characters.sweeps import (
    GROUND,
    JAMMED,
    LOAD,
    LOOSE,
    MOVING,
    ONE_WAY,
    PEER,
    SKIN,
    YIELDS,
    frame_of,
    gap_to,
    is_level,
    shape_of,
)
from ecsphys.jit import Vec, clamp, dot, inner, left, length, rotate, rotation_of
from ecsphys.storage.bodies import DYNAMIC, NONE, Body
from ecsphys.storage.characters import Controller, Crowd, Member, Mover, Neighbour, member_of
from ecsphys.storage.sorting import add_sort_item, sort_by_key
from ecsphys.storage.state import State

FARTHEST_CARRY = 1.0
"""Ground and rider part if either is teleported further than this in a step."""

# The cosine of the tilt, about 14 degrees, within which even a heavy body lies on a head.
_SQUARELY = 0.97
# A pushed body jams if it is this many slops deep, and gives way at less than this share of the
# pusher's speed. It stays jammed while it only creeps, in metres a second. All are empirical.
_JAM_SLOPS = 2.0
_KEEPING_UP = 0.75
_CREEP = 0.01


@inner
def velocity_at(body: Body, point: Vec) -> Vec:
    return body.velocity + body.spin * left(point - body.center)


@inner
def has_ground(s: State, c: Controller) -> bool:
    """Whether what it stood on is still there."""
    if c.top_down or c.ground <= 0 or c.ground_body >= s.bodies.count:
        return False
    ground = s.bodies[c.ground_body]
    return ground.entity == c.ground and ground.options.enabled


@inner
def lag_of(s: State, c: Controller, position: Vec) -> Vec:
    """From its foot to the spot of the ground on which that was set down."""
    return to_world(pose_of(s.bodies[c.ground_body]), c.anchor) - (position + c.foot)


@inner
def carry_of(s: State, crowd: Crowd, c: Controller, position: Vec, time: float) -> Vec:
    """How far its ground takes its foot in a share of the step."""
    if length(lag_of(s, c, position)) >= FARTHEST_CARRY:
        return Vec(0.0, 0.0)
    below = member_of(crowd, c.ground_body)
    if below != NONE:
        return crowd.members[below].motion * time
    ground, seconds = s.bodies[c.ground_body], time * s.settings.dt
    arm = position + c.foot - ground.center
    return ground.velocity * seconds + (rotate(rotation_of(ground.spin * seconds), arm) - arm)


@inner
def place(s: State, other: Neighbour, time: float) -> None:
    """Put a neighbour where it is after a share of the step."""
    body = s.bodies[other.body]
    other.position, other.rotation = body.position + other.motion * time, body.rotation
    if other.turn != 0.0:
        other.rotation = rotation_of(body.angle + other.turn * time)
        other.position += rotate(body.rotation - other.rotation, body.local_center)
    other.box = bounds(shape_of(s, other.fixture), frame_of(other))


@inner
def surface_velocity(s: State, other: Neighbour, point: Vec) -> Vec:
    """The velocity of a point of a neighbour that has been placed at the end of the step."""
    return velocity_at(s.bodies[other.body], point - other.motion)


@inner
def _is_jammed(s: State, m: Mover, c: Controller, other: Neighbour, gap: Separation) -> bool:
    """Whether the solver has tried to push a body out of the character's way, and failed."""
    own = s.fixtures[m.fixture]
    giving = -dot(velocity_at(s.bodies[other.body], gap.point_a), gap.normal)
    if c.pinned:
        return gap.distance < s.settings.slop and giving < _CREEP
    pushing = -dot(s.bodies[own.body].velocity, gap.normal)
    if gap.distance > -_JAM_SLOPS * s.settings.slop or pushing <= 0.0:
        return False
    contact = find_contact(s, own, s.fixtures[other.fixture])
    solved = contact != NONE and s.contacts[contact].impulses.step_normal > 0.0
    return solved and giving < _KEEPING_UP * pushing


@inner
def _foresee_dynamic(s: State, m: Mover, c: Controller, other: Neighbour, drift: Vec) -> None:
    body, gap = s.bodies[other.body], gap_to(s, m, other)
    other.roles |= LOOSE
    if other.roles & GROUND != 0 or (is_level(m, gap.normal) and body.mass >= c.mass):
        return
    share = 0.0
    if dot(drift, drift) > 0.0:
        share = clamp(dot(other.motion, drift) / dot(drift, drift), 0.0, 1.0)
    other.motion, other.turn = drift * share, 0.0
    if is_level(m, gap.normal):
        return
    if _is_jammed(s, m, c, other, gap):
        other.roles |= JAMMED
        return
    other.roles |= YIELDS
    if gap.distance < s.settings.slop and is_level(m, -gap.normal):
        light = body.mass * length(s.gravity) <= c.push_force
        if light or -dot(gap.normal, m.up) > _SQUARELY:
            other.roles |= LOAD


@inner
def _foresee_peer(s: State, m: Mover, own: Member, other: Neighbour, peer: Member) -> None:
    other.motion, other.turn = peer.motion, 0.0
    if other.roles & GROUND != 0:
        return
    other.roles |= PEER | YIELDS
    if peer.controller.ground == own.entity:
        other.roles |= LOAD
    velocity = peer.controller.velocity
    if peer.moved or dot(velocity, velocity) == 0.0:
        return
    gap = gap_to(s, m, other)
    theirs = dot(velocity, gap.normal)
    if theirs > 0.0:
        mine = max(-dot(own.controller.velocity, gap.normal), 0.0)
        share = max(gap.distance - SKIN, 0.0) * theirs / (theirs + mine)
        other.motion += gap.normal * min(theirs * s.settings.dt, share)


@inner
def meet_neighbours(s: State, crowd: Crowd, own: Member) -> None:
    """Fill in the mover's neighbours as they stand now: oldest first, so that ties go one way."""
    m, c, dt = crowd.mover, own.controller, s.settings.dt
    crowd.sorting.count = 0
    for index in range(own.first, own.first + own.count):
        add_sort_item(crowd.sorting, s.fixtures[crowd.found[index]].serial, crowd.found[index], 0)
    sort_by_key(crowd.sorting)
    drift = own.motion if m.on_ground else c.carried * dt
    m.neighbours.count = own.count
    for index in range(own.count):
        other = m.neighbours[index]
        other.fixture = crowd.sorting[index].first
        fixture = s.fixtures[other.fixture]
        body = s.bodies[fixture.body]
        other.body, other.motion, other.turn = fixture.body, body.velocity * dt, body.spin * dt
        other.roles = GROUND * int(body.entity == c.ground)
        other.roles |= ONE_WAY * int(dot(fixture.one_way, fixture.one_way) > 0.0)
        place(s, other, 0.0)
        peer = member_of(crowd, fixture.body)
        if peer != NONE:
            _foresee_peer(s, m, own, other, crowd.members[peer])
        elif body.options.kind == DYNAMIC:
            _foresee_dynamic(s, m, c, other, drift)
        if dot(other.motion, other.motion) > 0.0 or other.turn != 0.0:
            other.roles |= MOVING
