"""A smooth curve through points, made of two circular arcs from each to the next (a biarc).

Arcs have exact lengths and nearest points, so a joint on them needs no iteration. Each is a row of
an array. One more row stands at the curve's end, and is straight.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ecsphys import Vec2, maths
from ecsphys.compiled import Array
from ecsphys.errors import InvalidValueError

X, Y, TANGENT_X, TANGENT_Y, CURVATURE, DISTANCE = range(6)

_STRAIGHT = 1e-9
"""A curvature below this is taken as none."""
_SHARPEST = -0.95
"""The cosine of the sharpest corner that the points may turn."""


class Nearest(NamedTuple):
    offset: float
    """From the curve, positive to its left."""
    normal: Vec2
    distance: float
    """Along the curve."""
    gradient: Vec2
    """Of `distance`. Inside a bend it is longer than 1."""


def arcs_through(points: Sequence[Vec2], closed: bool) -> list[tuple[float, ...]]:
    if len(points) < 2 + closed:
        raise InvalidValueError(f"This curve needs {2 + closed} points or more, not {len(points)}.")
    points = [*points, points[0]] if closed else points
    tangents, rows, distance = _tangents(points, closed), [], 0.0
    for (start, leaving), (end, arriving) in pairwise(zip(points, tangents, strict=True)):
        # Both ends get a tangent of one length, such that a line of twice that joins their tips.
        chord, bend = end - start, 2.0 * (1.0 - leaving.dot(arriving))
        forward, squared = chord.dot(leaving + arriving), chord.dot(chord)
        reach = squared / (forward + math.sqrt(forward * forward + max(bend, 0.0) * squared))
        first, second = start + leaving * reach, end - arriving * reach
        joint, across = first.lerp(second, 0.5), (second - first).normalized()
        for point, tangent, span in ((start, leaving, joint - start), (joint, across, end - joint)):
            curvature = 2.0 * tangent.cross(span) / span.dot(span)
            rows.append((*point, *tangent, curvature, distance))
            half_turn = maths.atan2(tangent.cross(span), tangent.dot(span))
            distance += 2.0 * half_turn / curvature if abs(curvature) > _STRAIGHT else span.length
    return [*rows, (*points[-1], *tangents[-1], 0.0, distance)]


def _tangents(points: Sequence[Vec2], closed: bool) -> list[Vec2]:
    """That of the circle through each point and its neighbours."""
    chords = [after - before for before, after in pairwise(points)]
    if (0.0, 0.0) in chords:
        raise InvalidValueError(f"The curve has point {chords.index(Vec2(0, 0))} twice in a row.")
    inner: list[Vec2] = []
    for before, after in pairwise([chords[-1], *chords, chords[0]] if closed else chords):
        if before.normalized().dot(after.normalized()) < _SHARPEST:
            place = (len(inner) + (not closed)) % len(chords)
            raise InvalidValueError(f"The curve doubles back at point {place}; add points there.")
        inner.append((before / before.dot(before) + after / after.dot(after)).normalized())
    if closed:
        return inner
    if not inner:
        return [chords[0].normalized()] * 2
    return [_mirrored(inner[0], chords[0]), *inner, _mirrored(inner[-1], chords[-1])]


def _mirrored(tangent: Vec2, chord: Vec2) -> Vec2:
    return chord * (2.0 * tangent.dot(chord) / chord.dot(chord)) - tangent


def _in_frame(arc: Array[float], point: Vec2) -> Vec2:
    """How far a point is ahead of an arc's start, and to its left."""
    offset, tangent = point - (arc[X], arc[Y]), Vec2(arc[TANGENT_X], arc[TANGENT_Y])
    return Vec2(tangent.dot(offset), tangent.cross(offset))


def _offset(at: Vec2, curvature: float) -> float:
    """From a circle, in a form that still holds as that becomes a line."""
    spoke = Vec2(curvature * at.x, 1.0 - curvature * at.y)
    return (2.0 * at.y - curvature * at.dot(at)) / (1.0 + spoke.length)


def nearest(arcs: Array[Array[float]], closed: bool, point: Vec2) -> Nearest:
    """An open curve runs straight on beyond its ends."""
    at = _in_frame(arcs[0], point)
    best, least, curvature = 0, math.inf if closed or at.x >= 0.0 else at.length, 0.0
    for index in range(len(arcs) - 1):
        following = _in_frame(arcs[index + 1], point)
        if at.x >= 0.0 > following.x:
            gap = abs(_offset(at, arcs[index][CURVATURE]))
            if gap < least:
                best, least, curvature = index, gap, arcs[index][CURVATURE]
        at = following
    if not closed and at.x >= 0.0 and at.length < least:
        best, curvature = len(arcs) - 1, 0.0

    arc = arcs[best]
    at, tangent = _in_frame(arc, point), Vec2(arc[TANGENT_X], arc[TANGENT_Y])
    sine, cosine = curvature * at.x, 1.0 - curvature * at.y
    along = maths.atan2(sine, cosine) / curvature if abs(curvature) > _STRAIGHT else at.x
    ahead = tangent * cosine + tangent.perpendicular() * sine
    gradient = ahead / max(ahead.dot(ahead), _STRAIGHT)
    normal = ahead.normalized().perpendicular()
    return Nearest(_offset(at, curvature), normal, arc[DISTANCE] + along, gradient)


def point_at(arc: Array[float], distance: float) -> Vec2:
    along, tangent = distance - arc[DISTANCE], Vec2(arc[TANGENT_X], arc[TANGENT_Y])
    half_turn = 0.5 * along * arc[CURVATURE]
    chord = along * maths.sin(half_turn) / half_turn if half_turn else along
    return Vec2(arc[X], arc[Y]) + tangent.rotated(half_turn) * chord
