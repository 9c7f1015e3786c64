"""What particles and the world's shapes do to each other.

A particle is a small disc. It may close its gap to a shape within a sub-step, but no more, so it
passes through nothing at any speed. The impulse that stops it acts on the shape's body too. Bodies
are followed through the sub-steps as if nothing else touched them: a light one then gives way to
the first particles, and is not flung by all of them at once.

An overlap is undone by a `drift`, which moves a particle but leaves it no speed.
"""

from math import inf, sqrt
from typing import NamedTuple

from ecsphys import Vec2
from ecsphys.compiled import Array
from ecsphys_plugins.liquid.grid import Grid

RADIUS = 0.5
"""Of a particle, in spacings."""
DRIFT = 0.2
"""The share of an overlap that a sub-step undoes."""
GRIP = 0.01
"""Friction against a shape, at no viscosity. Empirical."""


class Shapes(NamedTuple):
    """Convex parts, as the step began. Those that particles cannot move are met last."""

    vertices: Array[Vec2]
    starts: Array[int]
    counts: Array[int]
    radii: Array[float]
    boxes: Array[Array[float]]
    bodies: Array[int]


class Bodies(NamedTuple):
    """Row 0 stands for all that is static."""

    centers: Array[Vec2]
    inverse_masses: Array[float]
    inverse_inertias: Array[float]
    accelerations: Array[Vec2]
    velocities: Array[Vec2]
    spins: Array[float]
    offsets: Array[Vec2]
    """Since the step began, like `turns`, `impulses` and `moments`."""
    turns: Array[float]
    impulses: Array[Vec2]
    moments: Array[float]


class Particles(NamedTuple):
    positions: Array[Vec2]
    velocities: Array[Vec2]
    drifts: Array[Vec2]
    cover: Array[float]
    """How nearly each touches a shape, from 0 to 1."""
    mass: float
    radius: float
    viscosity: float


def _size(index: int) -> float:
    """Particles differ a little. Equal ones would lie along a wall in a row that cannot buckle."""
    return 0.75 + 0.5 * (index * 40503 & 0xFFFF) / 0x10000


def _rotated(v: Vec2, rotation: Vec2) -> Vec2:
    return v * rotation.x + v.perpendicular() * rotation.y


def _distance(shapes: Shapes, shape: int, point: Vec2) -> tuple[float, Vec2]:
    """How far a point is outside a shape's core, and the way out."""
    start, count = shapes.starts[shape], shapes.counts[shape]
    before, inside = shapes.vertices[start + count - 1], count > 2
    least, away, side = inf, Vec2(0.0, 0.0), Vec2(-1.0, 0.0)
    for index in range(start, start + count):
        edge, reach = shapes.vertices[index] - before, point - before
        share = min(max(reach.dot(edge) / max(edge.dot(edge), 1e-30), 0.0), 1.0)
        gap = reach - edge * share
        inside &= edge.cross(reach) >= 0.0
        if gap.dot(gap) < least:
            least, away, side = gap.dot(gap), gap, edge if count > 1 else side
        before = shapes.vertices[index]
    if inside or least < 1e-20:
        return -sqrt(least), -side.perpendicular().normalized()
    return sqrt(least), away * (1.0 / sqrt(least))


def _meet(
    particles: Particles, index: int, bodies: Bodies, body: int, gap: float, normal: Vec2, h: float
) -> None:
    arm = particles.positions[index] - (bodies.centers[body] + bodies.offsets[body])
    surface = bodies.velocities[body] + arm.perpendicular() * bodies.spins[body]
    relative, tangent = particles.velocities[index] - surface, normal.perpendicular()
    linear = 1.0 / particles.mass + bodies.inverse_masses[body]
    turning = bodies.inverse_inertias[body]
    excess = -relative.dot(normal) - max(gap, 0.0) / h
    if excess > 0.0:
        push = excess / (linear + turning * arm.cross(normal) * arm.cross(normal))
        stop = relative.dot(tangent) / (linear + turning * arm.dot(normal) * arm.dot(normal))
        grip = (GRIP + particles.viscosity) * push
        impulse = normal * push - tangent * min(max(stop, -grip), grip)
        particles.velocities[index] += impulse / particles.mass
        bodies.velocities[body] -= impulse * bodies.inverse_masses[body]
        bodies.spins[body] -= arm.cross(impulse) * turning
        bodies.impulses[body] -= impulse
        bodies.moments[body] -= arm.cross(impulse)
    wanted = DRIFT * min(-gap, 2.0 * particles.radius) if gap < 0.0 else min(excess, 0.0) * h
    particles.drifts[index] += normal * max(wanted - particles.drifts[index].dot(normal), 0.0)


def collide(
    particles: Particles,
    grid: Grid,
    shapes: Shapes,
    shape: int,
    bodies: Bodies,
    h: float,
    travel: float,
) -> None:
    """Have one shape meet the particles near it. None will be over `travel` from its cell.

    With an `h` of zero it only finds their cover.
    """
    body, box, total = shapes.bodies[shape], shapes.boxes[shape], len(grid.order)
    center, offset, turn = bodies.centers[body], bodies.offsets[body], bodies.turns[body]
    low, high = Vec2(box[0], box[1]), Vec2(box[2], box[3])
    extent = (high - low).length + (low - center).length
    own = bodies.velocities[body].length + abs(bodies.spins[body]) * extent
    margin = 2.0 * particles.radius + h * own
    wide = margin + travel + abs(turn) * extent
    left, bottom = grid.cell(low.x + offset.x - wide), grid.cell(low.y + offset.y - wide)
    columns = grid.cell(high.x + offset.x + wide) - left + 1
    rows = grid.cell(high.y + offset.y + wide) - bottom + 1
    everything = float(rows) * columns > min(total, grid.mask)
    rotation = Vec2(1.0, 0.0).rotated(turn)
    for row in range(1 if everything else rows):
        begin, end = (
            (0, total) if everything else grid.run(left + (bottom + row) * grid.stride, columns)
        )
        for place in range(begin, end):
            index = grid.order[place if place < total else place - total]
            # The particle is taken back to where the shape began.
            arm = particles.positions[index] - (center + offset)
            point, speed = (
                center + _rotated(arm, Vec2(rotation.x, -rotation.y)),
                particles.velocities[index],
            )
            beyond = max(low.x - point.x, point.x - high.x, low.y - point.y, point.y - high.y)
            if beyond < margin + h * (abs(speed.x) + abs(speed.y)):
                distance, normal = _distance(shapes, shape, point)
                gap = distance - shapes.radii[shape] - particles.radius * _size(index)
                near = min(1.0 - gap / particles.radius, 1.0)
                particles.cover[index] = max(near, particles.cover[index])
                if h > 0.0:
                    _meet(particles, index, bodies, body, gap, _rotated(normal, rotation), h)
