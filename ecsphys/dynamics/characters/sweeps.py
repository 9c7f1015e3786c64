"""Collide and slide: move a shape until it meets something, and go on along that surface.

A sweep stops `SKIN` short of the surface, measured along the normal, so the next one starts clear
of it and passes over seams:

    closing = -dot(heading, normal)
    travel  = the distance to the hit - SKIN / closing

What is left of the motion then loses its part into the surface, and is swept in its turn.
"""

from typing import NamedTuple

from ecsphys.collision.broadphase.aabb import inflated, overlaps, stretched
from ecsphys.collision.convex import separation, shape_cast
from ecsphys.collision.convex.types import Pose, Separation, relative_pose, to_world
from ecsphys.collision.narrowphase.classify import ONE_WAY_COSINE
from ecsphys.geometry.packed import Aabb, Geometry
from ecsphys.jit import Vec, dot, inner, length, rotate, unrotate
from ecsphys.storage.bodies import NONE
from ecsphys.storage.characters import Mover, Neighbour
from ecsphys.storage.state import State, geometry_of

SKIN = 0.003
"""The gap kept from surfaces. It is under the contact slop, so that they count as touching."""

NEGLIGIBLE = 1e-7
"""A motion shorter than this is none."""

SLIDES = 4

# A neighbour's roles. Each sweep says which it passes through.
GROUND = 1  # part of the body that the character stood on
YIELDS = 2  # it gives way when the character is shoved into it
LOAD = 4  # it rests on the character's head
PASSING = 8  # a one-way fixture that the character is partway through
ONE_WAY = 16
LOOSE = 32  # dynamic
PEER = 64  # another character, other than its ground
MOVING = 128
JAMMED = 256  # dynamic, but it has nowhere to go

# A slide heads this far away from its surface, or rounding would make it hit again at once.
_NUDGE = 1e-5
# A heading whose sine against a surface is less than this runs along it.
_PARALLEL = 1e-9


class Touch(NamedTuple):
    """A surface in the way, after `travel` metres. That is negative within the skin."""

    neighbour: int  # NONE if the way is clear
    travel: float
    point: Vec
    normal: Vec


@inner
def no_touch() -> Touch:
    return Touch(NONE, 0.0, Vec(0.0, 0.0), Vec(0.0, 0.0))


@inner
def shape_of(s: State, fixture: int) -> Geometry:
    return geometry_of(s, s.fixtures[fixture])


@inner
def frame_of(other: Neighbour) -> Pose:
    return Pose(other.position, other.rotation)


@inner
def box_of(m: Mover, margin: float) -> Aabb:
    return inflated(Aabb(m.position + m.box.low, m.position + m.box.high), margin)


@inner
def is_level(m: Mover, normal: Vec) -> bool:
    return dot(normal, m.up) >= m.level_cosine


@inner
def gap_to(s: State, m: Mover, other: Neighbour) -> Separation:
    """In the world's frame, with the normal pointing at the character."""
    frame = frame_of(other)
    pose = relative_pose(frame, Pose(m.position, m.rotation))
    found = separation(shape_of(s, other.fixture), shape_of(s, m.fixture), pose)
    point = to_world(frame, found.point_a)
    normal = rotate(frame.rotation, found.normal)
    return Separation(found.distance, normal, point, point + normal * found.distance)


@inner
def is_solid(s: State, m: Mover, other: Neighbour, normal: Vec) -> bool:
    """Whether a neighbour holds against a normal, as all but a one-way fixture do."""
    if other.roles & ONE_WAY == 0:
        return True
    facing = rotate(other.rotation, s.fixtures[other.fixture].one_way)
    if m.dropping and is_level(m, facing):
        return False
    return dot(normal, facing) >= min(m.level_cosine, ONE_WAY_COSINE)


@inner
def cast(s: State, m: Mover, motion: Vec, through: int) -> Touch:
    """The first neighbour that would stop a motion, of those with none of the roles `through`."""
    first, distance = no_touch(), length(motion)
    if distance < NEGLIGIBLE:
        return first
    heading, reach = motion / distance, distance + SKIN
    path = stretched(box_of(m, NEGLIGIBLE), heading * reach)
    least = 1.0
    for index in range(m.neighbours.count):
        other = m.neighbours[index]
        if other.roles & (through | PASSING) != 0 or not overlaps(path, other.box):
            continue
        frame = frame_of(other)
        pose = relative_pose(frame, Pose(m.position, m.rotation))
        delta = unrotate(frame.rotation, heading * reach)
        impact = shape_cast(shape_of(s, other.fixture), shape_of(s, m.fixture), pose, delta, least)
        if not impact.hit or (first.neighbour != NONE and impact.fraction >= least):
            continue
        normal = rotate(frame.rotation, impact.normal)
        closing = -dot(heading, normal)
        if closing > _PARALLEL and is_solid(s, m, other, normal):
            least = impact.fraction
            travel = min(least * reach - SKIN / closing, distance)
            first = Touch(index, travel, to_world(frame, impact.point), normal)
    return first


@inner
def advance(s: State, m: Mover, motion: Vec, through: int) -> Touch:
    """Move until something is in the way."""
    goal = m.position + motion
    # Beyond its room there may be walls that it has not been told of.
    excess = goal - min(max(goal, m.room.low), m.room.high)
    m.cut_short |= dot(excess, excess) > 0.0
    allowed = motion - excess
    touch = cast(s, m, allowed, through)
    if touch.neighbour == NONE:
        m.position += allowed
    elif touch.travel > NEGLIGIBLE:
        m.position += allowed / length(allowed) * touch.travel
    return touch


@inner
def along(motion: Vec, normal: Vec) -> Vec:
    """The part of a motion that does not go into a surface."""
    tangent = motion - normal * min(dot(motion, normal), 0.0)
    return tangent + normal * (_NUDGE * length(tangent))


@inner
def slide(s: State, m: Mover, motion: Vec, through: int) -> None:
    """Move, and slide along whatever is in the way."""
    goal = m.position + motion
    for _ in range(SLIDES):
        touch = advance(s, m, motion, through)
        if touch.neighbour == NONE:
            return
        motion = along(goal - m.position, touch.normal)
