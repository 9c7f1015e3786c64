"""Shows each terrain as an image that is updated in place."""

import ecsphys as ep
from ecsphys_plugins.terrain.ground import Terrain
from ecsphys_plugins.terrain.pixels import SIDE, Pixels


def draw_terrain(scene: ep.Scene, layer: float = -1.0) -> ep.Subscription:
    """Draw every `Terrain` of the scene's world from now on, whichever world that is."""
    assets, shown = scene.game.assets, dict[str, Pixels]()

    def refresh(name: str, terrain: Terrain) -> None:
        new, old = terrain._pixels, shown.get(name)
        if old is None or (old.width, old.height) != (new.width, new.height):
            assets.add(name, terrain.image())
        elif new is not old:
            for row, column in new.changed_since(old):
                top, left = row * SIDE, column * SIDE
                assets.update(name, new.read(top, left, SIDE, SIDE), at=(left, top))
        shown[name] = new

    def draw(canvas: ep.Canvas) -> None:
        # The next scene in this place uses the same names, so restarts add no images.
        depth = scene.game.scenes.index(scene)
        for number, (_, terrain, transform) in enumerate(scene.world.query(Terrain, ep.Transform)):
            name, pose = f"terrain {number} of scene {depth}", transform.interpolated
            refresh(name, terrain)
            centre = pose.position + (terrain.size / 2).rotated(pose.angle)
            canvas.image(name, centre, terrain.size, angle=pose.angle)

    return scene.draw(layer=layer)(draw)
