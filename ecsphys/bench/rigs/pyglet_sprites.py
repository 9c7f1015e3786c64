"""pyglet's own sprites, which the benchmark compares ours with."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

from ecsphys.render.context import offscreen


class PygletSprites:
    """A batch whose images share a texture, which is pyglet's fastest case."""

    def __init__(self, count: int) -> None:
        offscreen().switch_to()
        import pyglet

        library: Any = pyglet
        image = library.image.SolidColorImagePattern((255,) * 4).create_image(8, 8)
        atlas, batch = library.image.atlas.TextureAtlas(64, 64), library.graphics.Batch()
        images = atlas.add(image), atlas.add(image)
        self.sprites = [library.sprite.Sprite(images[0], batch=batch) for _ in range(count)]
        self._poses = [(index * 0.1, index * 0.2, index * 0.3) for index in range(count)]
        tints = [[(index % 256, g, 128, 255) for index in range(count)] for g in (0, 255)]
        self._changes: dict[str, tuple[str, Iterator[list[Any]]]] = {
            "image": ("image", cycle([each] * count for each in images)),
            "tint": ("color", cycle(tints)),
        }

    def move(self) -> None:
        """Move and turn every sprite, from poses that are ready-made."""
        for sprite, (x, y, angle) in zip(self.sprites, self._poses, strict=True):
            sprite.update(x=x, y=y, rotation=angle)

    def change(self, field: str) -> None:
        """Give every sprite its other "image" or "tint"."""
        name, rounds = self._changes[field]
        for sprite, value in zip(self.sprites, next(rounds), strict=True):
            setattr(sprite, name, value)


@contextmanager
def pyglet_sprites(count: int) -> Iterator[PygletSprites]:
    made = PygletSprites(count)
    try:
        yield made
    finally:
        for sprite in made.sprites:
            sprite.delete()
