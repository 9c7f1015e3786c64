"""What particles do to each other: weakly compressible smoothed-particle hydrodynamics.

The kernel is Wendland's, which is smooth enough that the particles do not lock like sand. With
q = 1 - distance / reach,

    crowding = the sum of q^4 (5 - 4 q) over a particle's neighbours
    pressure = STIFFNESS max(crowding - REST, 0)
    slope    = 10 (1 - q) q^3, which is half the kernel's
    kick     = (pressure_a + pressure_b) slope reach / h

Each pair gets equal and opposite kicks along the line between them, which keeps their momentum.
The stiffness is the most that a sub-step h can bear, so shorter ones make a stiffer liquid.
"""

from math import sqrt
from typing import NamedTuple

from ecsphys import Vec2
from ecsphys.compiled import Array
from ecsphys_plugins.liquid.grid import Grid
from ecsphys_plugins.liquid.obstacles import Particles

REACH = 2.2
"""In spacings, how far particles feel each other."""
REST = 1.2284
"""The crowding of a triangular lattice with one particle to a square spacing."""
WALL = REST / 3
"""What a shape adds to it, in place of two of the six neighbours."""
STEEPEST = 0.75
"""The q past which the slope is held, since two that came closer would otherwise stay a pair."""

# These are empirical.
STIFFNESS = 0.2
MOST_EXCESS = 0.6  # of crowding: more than this presses no harder
PARTING = 0.04  # of the reach in a sub-step: pressure parts no two faster, so a heap does not burst
DAMPING = 0.08  # of the speed at which two close in or part, in a sub-step
SYRUP = 0.4  # of the difference of their velocities, at a viscosity of 1
PAIRS_EACH = 16  # about three times what a liquid at rest has
MOST_TRIED = 48  # in a run of cells, so that a crowd at one point costs no more than a pool


class Pairs(NamedTuple):
    """The particles within reach of each other, by their places in the grid's order."""

    firsts: Array[int]
    seconds: Array[int]
    slopes: Array[float]
    normals: Array[Vec2]
    crowding: Array[float]
    """By place, like `velocities`."""
    velocities: Array[Vec2]


def find_pairs(grid: Grid, pairs: Pairs) -> int:
    """Each looks on through its own cell and the next, and through the three above."""
    reach = 1.0 / grid.scale
    count, total, room = 0, len(grid.order), len(pairs.firsts) - 2 * MOST_TRIED
    for place in range(total):
        bucket, point = grid.buckets[grid.order[place]], grid.points[place]
        runs = (place + 1, grid.run(bucket, 2)[1]), grid.run(bucket + grid.stride - 1, 3)
        for begin, end in runs:
            for index in range(begin, min(end, begin + MOST_TRIED)):
                other = index if index < total else index - total
                apart = grid.points[other] - point
                # Each is written, and kept by counting it, which spares a branch.
                pairs.firsts[count], pairs.seconds[count] = place, other
                count += apart.dot(apart) < reach * reach
        count = min(count, room, PAIRS_EACH * (place + 1) + 4 * MOST_TRIED)
    return count


def _measure(grid: Grid, pairs: Pairs, count: int, reach: float) -> None:
    for index in range(count):
        a, b = pairs.firsts[index], pairs.seconds[index]
        apart = grid.points[b] - grid.points[a]
        if apart.dot(apart) < 1e-12 * reach * reach:
            # Two at one point part in some direction of their own.
            apart = Vec2((a * 7 + b * 13) % 17 - 8.5, (a * 11 + b * 5) % 19 - 9.5) * (1e-6 * reach)
        distance = sqrt(apart.dot(apart))
        q = max(1.0 - distance * grid.scale, 0.0)
        kernel, q = q * q * q * q * (5.0 - 4.0 * q), min(q, STEEPEST)
        pairs.slopes[index] = 10.0 * (1.0 - q) * q * q * q
        pairs.normals[index] = apart * (1.0 / distance)
        pairs.crowding[a] += kernel
        pairs.crowding[b] += kernel


def press(grid: Grid, pairs: Pairs, count: int, particles: Particles, h: float) -> None:
    """Change the velocities by a sub-step of pressure and viscosity, between `count` pairs."""
    reach, own, pressures = 1.0 / grid.scale, pairs.velocities, pairs.crowding
    velocities, viscosity, fastest = particles.velocities, particles.viscosity, PARTING * reach / h
    for place in range(len(velocities)):
        grid.points[place] = particles.positions[grid.order[place]]
        own[place] = velocities[grid.order[place]]
        pairs.crowding[place] = WALL * particles.cover[grid.order[place]]
    _measure(grid, pairs, count, reach)
    for place in range(len(velocities)):
        excess = min(max(pairs.crowding[place] - REST, 0.0), MOST_EXCESS)
        pressures[place] = excess * (STIFFNESS * reach / h)
    quarter = count >> 2
    for turn in range(count):
        # Pairs that follow each other share a particle, and would have to wait for each other.
        index = (turn & 3) * quarter + (turn >> 2) if turn < 4 * quarter else turn
        a, b, normal = pairs.firsts[index], pairs.seconds[index], pairs.normals[index]
        relative = own[b] - own[a]
        parting, slope = relative.dot(normal), pairs.slopes[index]
        push = min((pressures[a] + pressures[b]) * slope, max(0.5 * (fastest - parting), 0.0))
        kick = normal * (push - DAMPING * slope * parting) - relative * (SYRUP * viscosity * slope)
        own[a] -= kick
        own[b] += kick
    for place in range(len(velocities)):
        velocities[grid.order[place]] = own[place]
