"""Liquid made of particles, which push bodies and are pushed by them.

A `Liquid` holds the particles (`component`). Just before the solver, they take a few sub-steps. In
each they are filed in a grid (`grid`), press on each other (`pressure`), and meet the world's
shapes (`obstacles`). What they did to a body then becomes a force on it (`flow`).
"""

import numpy as np

import ecsphys as ep
from ecsphys_plugins.liquid.component import Liquid
from ecsphys_plugins.liquid.flow import flow, pairs_for, substeps

__all__ = ["Liquid"]

# Drawn discs overlap, so that still liquid has no holes. Both are in spacings.
DRAWN_RADIUS = 0.85
FOAM_RADIUS = 0.35
FOAM_SPEED = 3.0


@ep.hookimpl
def plugin_added(world: ep.World) -> None:
    substeps.prepare()
    pairs = pairs_for(0)  # kept, since asking the system for fresh megabytes in each step is slow

    def liquid(world: ep.World, dt: float) -> None:
        nonlocal pairs
        for _, each in world.query(Liquid):
            if len(each) > len(pairs.crowding):
                pairs = pairs_for(len(each) * 5 // 4)
            if len(each):
                flow(world, each, pairs, dt)

    world.add_system(liquid)


@ep.hookimpl
def world_shifted(world: ep.World, offset: ep.Vec2) -> None:
    for _, each in world.query(Liquid):
        each.positions = each.positions + offset


@ep.hookimpl
def scene_start(world: ep.World, scene: ep.Scene) -> None:
    @scene.overlay("liquid")
    def velocities(canvas: ep.Canvas) -> None:
        for _, each in world.query(Liquid):
            tips = each.positions + 0.05 * each.velocities
            canvas.segments(each.positions, tips, "white", width=0.15 * each.spacing)
            canvas.circles(each.positions, 0.15 * each.spacing, "white")


@ep.hookimpl
def scene_draw(world: ep.World, canvas: ep.Canvas) -> None:
    for _, each in world.query(Liquid):
        places = each.positions - each.velocities * ((1 - world.alpha) * world.settings.dt)
        if each.color is not None:
            canvas.circles(places, DRAWN_RADIUS * each.spacing, each.color)
        if each.foam is not None:
            share = np.clip(ep.maths.hypot(*each.velocities.T) / FOAM_SPEED - 1, 0, 1)
            radii = FOAM_RADIUS * each.spacing * share
            canvas.circles(places[share > 0], radii[share > 0], each.foam)
