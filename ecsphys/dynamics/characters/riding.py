"""The first half of a step: the neighbours move, and the character is carried and shoved.

The motion is played in strides, short enough that nothing enters the character by more than half
its least extent. The shortest way out of such an overlap is the way that the intruder is going,
however thin and fast that is:

    strides = the longest travel of a neighbour / (min_extent / 2)

In each stride the ground carries the foot along, and then every overlap is undone. Both are sweeps,
so nothing takes a character through a wall. If an overlap cannot be undone, it is crushed.

Level carrying is only friction, so any body stops it. Lifting and shoving are as strong as the
kinematic body behind them: they pass through what `YIELDS`, which is then pushed out of the way.
"""

from ecsphys.collision.broadphase.aabb import overlaps
from ecsphys.collision.convex.types import Separation
from ecsphys.dynamics.characters.neighbours import (
    FARTHEST_CARRY,
    carry_of,
    lag_of,
    place,
)
from ecsphys.dynamics.characters.sweeps import (
    GROUND,
    JAMMED,
    LOAD,
    LOOSE,
    MOVING,
    ONE_WAY,
    PASSING,
    PEER,
    SKIN,
    YIELDS,
    box_of,
    gap_to,
    is_level,
    is_solid,
    shape_of,
    slide,
)
from ecsphys.jit import Vec, clamp, dot, inner, length, select
from ecsphys.storage.characters import Controller, Crowd, Member, Mover, Neighbour, member_of
from ecsphys.storage.state import State

# An overlap that will not part counts as crushing from this depth.
_CRUSH_DEPTH = 10 * SKIN
_STRIDE_SHARE = 0.5
_MOST_STRIDES = 1024
# Each pass up a slope of 60 degrees undoes a quarter of an overlap.
_MOST_PASSES = 8
# A one-way platform that tilts this far into its rider's foot is not being passed through.
_SHALLOW = 0.05
# Sweeps may graze into the skin. It is restored when this little is left, or at once by a mover.
_WORN_SKIN = 0.1 * SKIN
_WHOLE_SKIN = 0.99 * SKIN


@inner
def _holds(s: State, m: Mover, other: Neighbour, gap: Separation, first: bool) -> bool:
    """Whether a one-way fixture is solid. In an overlap, that depends on how the overlap began."""
    solid = is_solid(s, m, other, gap.normal)
    if first:
        other.holds = solid and -gap.distance <= select(other.roles & GROUND != 0, _SHALLOW, SKIN)
    else:
        other.holds = solid and (other.holds or gap.distance > 0.0)
    other.roles &= ~PASSING
    if not other.holds and gap.distance <= 0.0:
        other.roles |= PASSING
    return other.holds


@inner
def _undo_overlaps(s: State, m: Mover, first: bool) -> float:
    """One pass over all but its peers. Returns the deepest that it met of what can crush."""
    deepest = 0.0
    for index in range(m.neighbours.count):
        other = m.neighbours[index]
        one_way = other.roles & ONE_WAY != 0
        least = select(other.roles & (MOVING | LOOSE) == MOVING, _WHOLE_SKIN, _WORN_SKIN)
        if not one_way and (other.roles & PEER != 0 or not overlaps(box_of(m, least), other.box)):
            continue
        gap = gap_to(s, m, other)
        if one_way and not _holds(s, m, other, gap, first):
            continue
        # The solver moves a dynamic body out, unless the character is standing on it.
        if gap.distance < least and (other.roles & LOOSE == 0 or is_level(m, gap.normal)):
            slide(s, m, gap.normal * (SKIN - gap.distance), YIELDS)
            deepest = max(deepest, select(one_way, 0.0, -gap.distance))
    return deepest


@inner
def _escape(s: State, m: Mover, first: bool) -> bool:
    """Get out of what has moved into the character. Returns whether that could be done."""
    deepest = 0.0
    for done in range(_MOST_PASSES):
        start = m.position
        deepest = _undo_overlaps(s, m, first and done == 0)
        if length(m.position - start) < _WORN_SKIN:
            break
    return deepest < _CRUSH_DEPTH or m.cut_short


@inner
def _carry(s: State, m: Mover, motion: Vec) -> None:
    rise = dot(motion, m.up)
    slide(s, m, m.up * rise, GROUND | select(rise > 0.0, YIELDS, LOAD))
    slide(s, m, motion - m.up * rise, GROUND | LOAD)


@inner
def _count_strides(s: State, m: Mover, carry: Vec) -> int:
    """Zero if nothing moves."""
    longest, moving = length(carry), False
    for index in range(m.neighbours.count):
        other = m.neighbours[index]
        moving |= other.roles & MOVING != 0
        if other.roles & (MOVING | YIELDS) == MOVING:
            swing = abs(other.turn) * s.fixtures[other.fixture].max_extent
            longest = max(longest, max(length(other.motion), length(other.motion - carry)) + swing)
    stride = _STRIDE_SHARE * max(shape_of(s, m.fixture).min_extent, SKIN)
    return int(min(longest / stride, _MOST_STRIDES)) + int(moving or longest > 0.0)


@inner
def _part_from_peers(s: State, crowd: Crowd) -> None:
    """Go half of the way out of a peer that has yet to move, and all of it out of any other.

    The ways out are added up, so one that is between two passes a shove on down the row.
    """
    m, way_out, longest = crowd.mover, Vec(0.0, 0.0), 0.0
    for index in range(m.neighbours.count):
        other = m.neighbours[index]
        if other.roles & (PEER | LOAD | ONE_WAY) != PEER:
            continue
        if overlaps(box_of(m, _WORN_SKIN), other.box):
            gap = gap_to(s, m, other)
            if gap.distance < _WORN_SKIN:
                share = select(crowd.members[member_of(crowd, other.body)].moved, 1.0, 0.5)
                way_out += gap.normal * ((SKIN - gap.distance) * share)
                longest = max(longest, (SKIN - gap.distance) * share)
    if longest > 0.0:
        slide(s, m, way_out * (longest / max(length(way_out), longest)), PEER)


@inner
def _is_pinned(m: Mover, c: Controller) -> bool:
    """Whether something may still be pressing it against a jammed body."""
    jammed, pressed = False, c.crushed
    for index in range(m.neighbours.count):
        jammed |= m.neighbours[index].roles & JAMMED != 0
        pressed |= m.neighbours[index].roles & (MOVING | LOOSE | PEER) == MOVING
    return jammed and pressed


@inner
def catch_up_with_ground(s: State, m: Mover, c: Controller) -> None:
    """Follow ground that was teleported, as by a tween, or did not move as foreseen."""
    lag = lag_of(s, c, m.position)
    teleported = length(m.position - s.origin - c.expected) >= SKIN
    if not teleported and 0.01 * SKIN < length(lag) < FARTHEST_CARRY:
        _carry(s, m, lag)


@inner
def ride(s: State, crowd: Crowd, own: Member) -> None:
    """Take the neighbours to the end of the step, and the character as far as they take it."""
    m, c = crowd.mover, own.controller
    start, carried = m.position, Vec(0.0, 0.0)
    free = _escape(s, m, True)
    strides = _count_strides(s, m, own.motion if m.on_ground else carried)
    for stride in range(strides):
        time = (stride + 1) / strides
        for index in range(m.neighbours.count):
            if m.neighbours[index].roles & MOVING != 0:
                place(s, m.neighbours[index], time)
        if m.on_ground:
            carry = carry_of(s, crowd, c, start, time)
            _carry(s, m, carry - carried)
            carried = carry
        before = m.position
        free &= _escape(s, m, False)
        m.shoved += m.position - before
    c.crushed = not free
    c.pinned = _is_pinned(m, c)
    _part_from_peers(s, crowd)


@inner
def less_shoved(m: Mover, motion: Vec) -> Vec:
    """What is left of its own motion, since a shove the same way has covered part of it."""
    squared = dot(motion, motion)
    if squared == 0.0:
        return motion
    return motion * (1.0 - clamp(dot(m.shoved, motion) / squared, 0.0, 1.0))
