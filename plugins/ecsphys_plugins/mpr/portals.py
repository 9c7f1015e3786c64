"""The kernels of Minkowski portal refinement.

Two shapes overlap if their difference, A - B, holds the origin. Cast a ray from a point inside it
towards the origin, and find the edge where the ray leaves: a portal of two support points on either
side of the ray is pushed outwards until it lies on the surface.

That edge is a way out, but not always the shortest. So the ray is cast again from the origin, along
the edge's normal until that stops changing, and in a few other directions.

A vector is a complex number, which numba keeps in registers.
"""

import numpy as np
from numpy.typing import NDArray

from ecsphys import Vec2
from ecsphys.algorithms import ShapePairs
from ecsphys_plugins._compiling import helper, kernel

TOLERANCE = 1e-8
MOST_ROUNDS = 40
DIRECTIONS = 6
TURN = complex(*Vec2(1.0, 0.0).rotated(2 * np.pi / DIRECTIONS))


@helper
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@helper
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@helper
def _unit(v: complex) -> complex:
    length = np.sqrt(_dot(v, v))
    return complex(v.real / length, v.imag / length) if length > 0.0 else 1 + 0j


@helper
def _vertex(pairs: ShapePairs, pair: int, side: int, index: int) -> complex:
    row = pairs.starts[pair, side] + index
    return complex(pairs.vertices[row, 0], pairs.vertices[row, 1])


@helper
def _farthest(pairs: ShapePairs, pair: int, side: int, direction: complex) -> complex:
    best = _vertex(pairs, pair, side, 0)
    for index in range(1, pairs.counts[pair, side]):
        vertex = _vertex(pairs, pair, side, index)
        best = vertex if _dot(vertex - best, direction) > 0.0 else best
    return complex(best + direction * pairs.radii[pair, side])


@helper
def _support(pairs: ShapePairs, pair: int, direction: complex) -> complex:
    return _farthest(pairs, pair, 0, direction) - _farthest(pairs, pair, 1, -direction)


@helper
def _middle(pairs: ShapePairs, pair: int, side: int) -> complex:
    total = 0j
    for index in range(pairs.counts[pair, side]):
        total += _vertex(pairs, pair, side, index)
    return complex(total * (1.0 / pairs.counts[pair, side]))


@helper
def _leave(pairs: ShapePairs, pair: int, start: complex, ray: complex) -> tuple[float, complex]:
    """The normal where a ray leaves, and the depth along it: zero or less proves them apart."""
    normal = ray
    left = right = 0j
    has_left = has_right = False
    for _ in range(MOST_ROUNDS):
        point = _support(pairs, pair, normal)
        depth, side = _dot(point, normal), _cross(ray, point - start)
        on_surface = has_left and has_right and _dot(point - left, normal) < TOLERANCE
        if depth <= 0.0 or on_surface or abs(side) < TOLERANCE:
            return depth, normal
        if side > 0.0:
            left, has_left = point, True
        else:
            right, has_right = point, True
        # Until the portal has both ends, the start stands in for the missing one.
        normal = _unit(((right if has_right else start) - (left if has_left else start)) * 1j)
    return _dot(_support(pairs, pair, normal), normal), normal


@helper
def _penetration(pairs: ShapePairs, pair: int) -> tuple[float, complex]:
    inside = _middle(pairs, pair, 0) - _middle(pairs, pair, 1)
    least, best = _leave(pairs, pair, inside, _unit(-inside))
    ray = best
    for _ in range(DIRECTIONS if least > 0.0 else 0):
        depth, normal = _leave(pairs, pair, 0j, ray)
        for _ in range(MOST_ROUNDS):
            shorter, along = _leave(pairs, pair, 0j, normal)
            if shorter > depth - TOLERANCE:
                break
            depth, normal = shorter, along
        if depth < least - TOLERANCE:
            least, best = depth, normal
        ray *= TURN
    return least, best


@kernel(ShapePairs.of([]))
def penetrations(pairs: ShapePairs) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    count = len(pairs.starts)
    depths, normals = np.empty(count), np.empty((count, 2))
    for pair in range(count):
        depth, normal = _penetration(pairs, pair)
        depths[pair] = depth if depth > TOLERANCE else 0.0
        normals[pair, 0], normals[pair, 1] = normal.real, normal.imag
    return depths, normals
