"""One step of a liquid: the world's shapes in, the sub-steps, and forces on the bodies out."""

from math import inf, sqrt

import numpy as np

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.compiled import compiled
from ecsphys.errors import InvalidValueError
from ecsphys_plugins.liquid.component import Liquid
from ecsphys_plugins.liquid.grid import Grid, grid_for
from ecsphys_plugins.liquid.obstacles import DRIFT, RADIUS, Bodies, Particles, Shapes, collide
from ecsphys_plugins.liquid.pressure import MOST_TRIED, PAIRS_EACH, REACH, Pairs, find_pairs, press

FASTEST = 100.0
"""In metres a second, the speed limit of a particle."""
STALE = 0.3
"""In reaches, how far the fastest may go before pairs are found anew. So far in, the kernel has
only begun to rise."""


@compiled
def substeps(
    particles: Particles,
    grid: Grid,
    pairs: Pairs,
    shapes: Shapes,
    bodies: Bodies,
    gravity: Vec2,
    h: float,
    count: int,
) -> None:
    positions, velocities = particles.positions, particles.velocities
    travel, found = inf, 0
    for substep in range(count):
        if travel * grid.scale > STALE:
            grid.file(positions)
            travel, found = 0.0, find_pairs(grid, pairs)
        for shape in range(len(shapes.starts) if substep == 0 else 0):
            collide(particles, grid, shapes, shape, bodies, 0.0, 0.0)
        press(grid, pairs, found, particles, h)
        fastest = 0.0
        for index in range(len(positions)):
            velocity = velocities[index] + gravity * h
            squared = velocity.dot(velocity)
            if squared > FASTEST * FASTEST:
                velocity *= FASTEST / sqrt(squared)
            velocities[index], particles.drifts[index] = velocity, Vec2(0.0, 0.0)
            particles.cover[index] = 0.0
            fastest = max(fastest, squared)
        for body in range(len(bodies.centers)):
            bodies.velocities[body] += bodies.accelerations[body] * h
        travel += h * sqrt(fastest) + DRIFT * particles.radius
        for shape in range(len(shapes.starts)):
            collide(particles, grid, shapes, shape, bodies, h, travel)
        for index in range(len(positions)):
            positions[index] += velocities[index] * h + particles.drifts[index]
        for body in range(len(bodies.centers)):
            bodies.offsets[body] += bodies.velocities[body] * h
            bodies.turns[body] += bodies.spins[body] * h


def flow(world: ep.World, liquid: Liquid, pairs: Pairs, dt: float) -> None:
    count = len(liquid)
    if len(liquid.velocities) != count:
        raise InvalidValueError(
            f"A Liquid has {count} positions but {len(liquid.velocities)} velocities."
        )
    group, shapes, bodies = _surroundings(world, liquid, dt)
    particles = Particles(
        liquid.positions,
        liquid.velocities,
        np.empty((count, 2)),
        np.zeros(count),
        liquid.particle_mass,
        RADIUS * liquid.spacing,
        liquid.viscosity,
    )
    grid, h = grid_for(count, REACH * liquid.spacing), dt / liquid.substeps
    substeps(particles, grid, pairs, shapes, bodies, world.gravity, h, liquid.substeps)
    group.apply_forces(np.asarray(bodies.impulses)[1:] / dt, np.asarray(bodies.moments)[1:] / dt)
    if (bounds := world.bounds) is not None:
        liquid.remove(((liquid.positions < bounds.low) | (liquid.positions > bounds.high)).any(1))


def pairs_for(count: int) -> Pairs:
    """Room for a liquid of up to so many particles."""
    room = PAIRS_EACH * count + 6 * MOST_TRIED
    firsts, seconds = np.empty((2, room), np.int64)
    return Pairs(
        firsts, seconds, np.empty(room), np.empty((room, 2)), np.empty(count), np.empty((count, 2))
    )


def _surroundings(world: ep.World, liquid: Liquid, dt: float) -> tuple[ep.Group, Shapes, Bodies]:
    """The solid shapes that the particles may reach in this step, and their bodies."""
    everyone, (x, y) = world.bodies, liquid.positions.T
    speed = np.abs(liquid.velocities).max() + np.abs(everyone.velocities).max(initial=0.0)
    margin = 2 * (speed + world.gravity.length * dt) * dt + 4 * liquid.spacing
    found = world.shape_arrays(
        ((x.min() - margin, y.min() - margin), (x.max() + margin, y.max() + margin))
    )
    met = np.flatnonzero(~found.sensors & (found.categories.view(np.uint64) & liquid.mask != 0))
    # Row 0 of these is for static shapes. The ids of `world.bodies` ascend.
    ids, owners = np.append(0, everyone.ids), found.entities[met]
    places = np.minimum(np.searchsorted(ids, owners), len(ids) - 1)
    places, rows = np.unique(np.append(0, places * (ids[places] == owners)), return_inverse=True)
    group, rows = everyone[places[1:] - 1], rows[1:]

    def column(values: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros((1, *values.shape[1:])), values])

    inverse_masses = column(group.inverse_masses)
    falls = column(~group.asleep) * (inverse_masses > 0)
    count = len(inverse_masses)
    bodies = Bodies(
        centers=column(group.centers),
        inverse_masses=inverse_masses,
        inverse_inertias=column(group.inverse_inertias),
        accelerations=np.outer(falls, world.gravity),
        velocities=column(group.velocities),
        spins=column(group.angular_velocities),
        offsets=np.zeros((count, 2)),
        turns=np.zeros(count),
        impulses=np.zeros((count, 2)),
        moments=np.zeros(count),
    )
    order = np.argsort(inverse_masses[rows] == 0, kind="stable")
    parts = (each[met[order]] for each in (found.starts, found.counts, found.radii, found.boxes))
    return group, Shapes._make([found.vertices, *parts, rows[order]]), bodies
