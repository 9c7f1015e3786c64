"""Gives the pixels of a name, and tells the atlas which of them have changed."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecsphys.app.sheets import Frame
from ecsphys.app.sound import Sound
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.image_files import to_rgba
from ecsphys.render.atlas import Picture
from ecsphys.render.slots import LOGGED_CHANGES, Box

if TYPE_CHECKING:
    from PIL.Image import Image

# Images that can be read or made again are let go past this many pixels, but for the latest few.
MOST_CACHED = 12 << 20
FEWEST_CACHED = 3

_CUT = re.compile(r"(.+)#(\d+),(\d+),(\d+),(\d+)")
_WHOLE: Box = (0, 0, sys.maxsize, sys.maxsize)


@dataclass(frozen=True)
class Recipe:
    """A function that makes an image. Adding an equal one again keeps the pixels as they are."""

    key: Hashable
    make: Callable[[], Image] = field(compare=False)

    def __call__(self) -> Image:
        return self.make()


class Images:
    """`made` holds what a game has added: images, sounds, functions, and frames of sheets."""

    def __init__(self, find: Callable[[str], Path], read: Callable[[Path], Image]) -> None:
        self.made: dict[str, Any] = {}
        self._find, self._read = find, read
        self._cache: dict[str | Path, Image] = {}
        self._cached_pixels = 0
        # The copies that have been pasted into, by name.
        self._edited: dict[str, Picture] = {}
        self._changes: dict[str, list[Box] | None] = {}
        self._watched = False

    def set(self, name: str, asset: Any) -> None:
        if not (isinstance(asset, Frame | Recipe) and asset == self.made.get(name)):
            self._forget(name)
            self.made[name] = asset
            self._note(name, _WHOLE if is_image(asset) else None)

    def remove(self, name: str) -> None:
        del self.made[name]
        self._forget(name)
        self._note(name, None)

    def paste(self, name: str, part: Image, x: int, y: int) -> None:
        if name not in self._edited:
            image, _, pivot = self._picture(name)
            self._forget(name)
            self.made[name] = image.copy()
            self._edited[name] = Picture(self.made[name], {name: (0, 0)}, pivot)
        self.made[name].paste(part, (x, y))
        self._note(name, (x, y, x + part.width, y + part.height))

    def reload(self, path: Path) -> None:
        """Read a file again. If it is now bad, this raises and the old pixels stay."""
        image = self._read(path)
        self._drop(path)
        self._cached(path, lambda: image)
        self._note(str(path), _WHOLE)

    def image(self, name: str) -> Image:
        return self._picture(name).image

    def picture(self, name: str) -> Picture:
        self._watched = True
        # The atlas keeps its own copy of a whole file.
        return self._picture(name, keep=False)

    def take_changes(self) -> dict[str, list[Box] | None]:
        changes, self._changes = self._changes, {}
        return changes

    def resolve(self, name: str) -> Any:
        """What was added under a name, or what its function makes."""
        made = self.made[name]
        if callable(made):
            made = self._cached(name, made)
            if isinstance(made, Sound):
                self.made[name] = made
        return made

    def _picture(self, name: str, keep: bool = True) -> Picture:
        if name in self._edited:
            return self._edited[name]
        if name in self.made:
            made = self.resolve(name)
            if isinstance(made, Frame):
                return self._frame(name, made)
            if not is_image(made) or 0 in made.size:
                raise InvalidTypeError(f"Asset {name!r} is not an image with pixels, but {made!r}.")
            return Picture(to_rgba(made), {name: (0, 0)})
        if match := _CUT.fullmatch(name):
            return self._cut(name, match[1], *map(int, match.groups()[1:]))
        path = self._find(name).resolve()
        if keep or path in self._cache:
            image = self._cached(path, lambda: self._read(path))
        else:
            image = self._read(path)
        return Picture(image, {name: (0, 0), str(path): (0, 0)})

    def _cut(self, name: str, sheet_name: str, x: int, y: int, width: int, height: int) -> Picture:
        sheet, origins, _ = self._picture(sheet_name)
        if not (0 < width <= sheet.width - x and 0 < height <= sheet.height - y):
            raise InvalidValueError(
                f"{name!r} is not inside its image, of {sheet.width} by {sheet.height} pixels."
            )
        within = {origin: at and (at[0] + x, at[1] + y) for origin, at in origins.items()}
        return Picture(sheet.crop((x, y, x + width, y + height)), {**within, name: (0, 0)})

    def _frame(self, name: str, frame: Frame) -> Picture:
        import PIL.Image

        whole = PIL.Image.new("RGBA", frame.size)
        origins: dict[str, tuple[int, int] | None] = {}
        if min(frame.cut[2:]) > 0:
            part, sheets, _ = self._cut(name, frame.sheet, *frame.cut)
            whole.paste(part.rotate(90, expand=True) if frame.rotated else part, frame.place)
            origins = dict.fromkeys(sheets)
        pivot = 0.5 - frame.pivot[0], frame.pivot[1] - 0.5
        return Picture(whole, {**origins, name: (0, 0)}, pivot)

    def _cached(self, key: str | Path, make: Callable[[], Any]) -> Any:
        image = self._cache[key] if key in self._cache else make()
        if is_image(image):
            self._drop(key)
            self._cache[key] = image
            self._cached_pixels += image.width * image.height
            while self._cached_pixels > MOST_CACHED and len(self._cache) > FEWEST_CACHED:
                self._drop(next(iter(self._cache)))
        return image

    def _drop(self, key: str | Path) -> None:
        if (image := self._cache.pop(key, None)) is not None:
            self._cached_pixels -= image.width * image.height

    def _forget(self, name: str) -> None:
        self._drop(name)
        self._edited.pop(name, None)

    def _note(self, name: str, box: Box | None) -> None:
        if not self._watched:
            return
        boxes = self._changes.get(name, [])
        if box is None or boxes is None:
            self._changes[name] = None
        elif box == _WHOLE or _WHOLE in boxes or len(boxes) >= LOGGED_CHANGES:
            lefts, tops, rights, bottoms = zip(box, *boxes, strict=True)
            self._changes[name] = [(min(lefts), min(tops), max(rights), max(bottoms))]
        else:
            self._changes[name] = [*boxes, box]


def is_image(value: object) -> bool:
    """Whether it is a Pillow image, without importing Pillow."""
    return hasattr(value, "getbands")
