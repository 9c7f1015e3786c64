"""pyglet's own sprites, which the benchmark compares ours with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ecsphys.render.context import offscreen


@contextmanager
def pyglet_sprites(count: int) -> Iterator[Callable[[], None]]:
    """Gives a function that moves and turns every sprite, from poses that are ready-made."""
    offscreen().switch_to()
    import pyglet

    library: Any = pyglet
    image = library.image.SolidColorImagePattern((255,) * 4).create_image(8, 8)
    batch = library.graphics.Batch()
    sprites = [library.sprite.Sprite(image, batch=batch) for _ in range(count)]
    poses = [(index * 0.1, index * 0.2, index * 0.3) for index in range(count)]

    def move() -> None:
        for sprite, (x, y, angle) in zip(sprites, poses, strict=True):
            sprite.update(x=x, y=y, rotation=angle)

    try:
        yield move
    finally:
        for sprite in sprites:
            sprite.delete()
