"""Destructible ground, from a picture whose opaque pixels are solid.

The pixels are the only truth. They are kept in chunks (`pixels`), each chunk's outline is traced
(`contours`) into the chains of a static entity (`ground`), and the picture on the screen copies the
chunks that differ (`picture`). So a crater costs the same on any size of ground.
"""

import ecsphys as ep
from ecsphys_plugins.terrain.ground import Terrain
from ecsphys_plugins.terrain.picture import draw_terrain

__all__ = ["Terrain", "draw_terrain"]


@ep.hookimpl
def plugin_added(world: ep.World) -> None:
    world.observe(
        Terrain,
        added=lambda entity, terrain: terrain._attach(entity),
        removed=lambda entity, terrain: terrain._detach(entity),
    )


@ep.hookimpl
def step_begin(world: ep.World) -> None:
    for _, terrain in world.query(Terrain):
        terrain._follow()
