"""A game's images, sounds and other files, by name."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecsphys import checks
from ecsphys.app.samples import SampleCache, Samples
from ecsphys.app.sound import Sound
from ecsphys.components.appearance import ALIGNMENTS, Alignment
from ecsphys.errors import InvalidTypeError, InvalidValueError, NotFoundError, unknown_name
from ecsphys.render.text.fonts import Fonts
from ecsphys.render.text.layout import TextLayout

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
SOUND_SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

_REGION = re.compile(r"(.+)#(\d+),(\d+),(\d+),(\d+)")


class Assets:
    """Finds things in a folder, or among those that the game has made. Each loads on first use.

    The image "hero" is `hero.png`, and "hero#16,0,16,24" is the part of it at x, y, width and
    height, in pixels from the top left.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        # Goes up when a name is given a new meaning.
        self._revision = 0
        self._made: dict[str, Any] = {}
        self._decoded: dict[Path, Image] = {}
        self._sounds = SampleCache()
        self._reloaded_sounds: set[Path] = set()
        self._fonts = Fonts(lambda name: self._find(name, "font", FONT_SUFFIXES))

    def __getstate__(self) -> dict[str, Any]:
        return {"folder": self.folder, "_made": self._made, "fonts": self.fonts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Assets.__init__(self, state["folder"])
        self.folder, self._made = state["folder"], state["_made"]
        self._fonts.names = state.get("fonts", ())

    def add(self, name: str, asset: Image | Sound | Callable[[], Image | Sound]) -> None:
        """Name a Pillow image or a `Sound`, or a function that makes one when it is first used."""
        if not isinstance(name, str):
            raise InvalidTypeError(f"An asset's name must be a string, not {name!r}.")
        if not (callable(asset) or isinstance(asset, Sound) or hasattr(asset, "getbands")):
            raise InvalidTypeError(
                f"Asset {name!r} must be a Pillow image, a Sound or a function, not {asset!r}."
            )
        self._revision += name in self._made
        self._made[name] = asset

    def path(self, name: str | PathLike[str]) -> Path:
        """The file with this name in the folder; an absolute path stays as it is."""
        return self._find(str(name), "file", ())

    def image(self, name: str) -> Image:
        """An image, in RGBA."""
        if name not in self._made and (match := _REGION.fullmatch(name)):
            sheet = self.image(match[1])
            x, y, width, height = map(int, match.groups()[1:])
            if not (0 < width <= sheet.width - x and 0 < height <= sheet.height - y):
                raise InvalidValueError(
                    f"{name!r} is not inside its image, of {sheet.width} by {sheet.height} pixels."
                )
            return sheet.crop((x, y, x + width, y + height))
        if name not in self._made:
            return self._decode(self._find(name, "image", IMAGE_SUFFIXES))
        made = self._make(name)
        if not hasattr(made, "getbands") or 0 in made.size:
            raise InvalidTypeError(f"Asset {name!r} is not an image with pixels, but {made!r}.")
        image: Image = made if made.mode == "RGBA" else made.convert("RGBA")
        return image

    def frames(self, name: str, size: Iterable[int]) -> list[str]:
        """The names of a sheet's cells of `size` pixels, in reading order."""
        width, height = (checks.integer(int(side), "size", 1) for side in checks.pair(size, "size"))
        sheet = self.image(name)
        if width > sheet.width or height > sheet.height:
            raise InvalidValueError(
                f"Cells of {width} by {height} do not fit in {name!r}, which is {sheet.size}."
            )
        return [
            f"{name}#{x},{y},{width},{height}"
            for y in range(0, sheet.height - height + 1, height)
            for x in range(0, sheet.width - width + 1, width)
        ]

    def atlas(self, name: str) -> list[str]:
        """Add the frames of a JSON atlas, as TexturePacker and Aseprite write. Gives their names.

        A frame's name loses its image suffix. Trimmed and rotated frames are restored.
        """
        path = self.path(name)
        try:
            data = json.loads(path.read_text(encoding="utf-8-sig"))
            sheet = str(path.parent / data["meta"]["image"])
            frames = data["frames"]
            if isinstance(frames, list):
                frames = {frame["filename"]: frame for frame in frames}
            makers = {_stem(key): self._cutter(sheet, frame) for key, frame in frames.items()}
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InvalidValueError(
                f"{path} is not a JSON atlas with 'frames' and 'meta.image' ({error!r})."
            ) from error
        for key, maker in makers.items():
            self.add(key, maker)
        return list(makers)

    def sound(self, name: str) -> Sound | Path:
        """A sound that the game made, or the file that holds one."""
        if isinstance(name, Sound):
            raise InvalidTypeError('Sounds play by name: call game.assets.add("name", sound).')
        if name not in self._made:
            return self._find(name, "sound", SOUND_SUFFIXES)
        made = self._make(name)
        if not isinstance(made, Sound):
            raise InvalidTypeError(f"Asset {name!r} is not a sound, but {made!r}.")
        return made

    @property
    def fonts(self) -> Sequence[str]:
        """The font files for all of the game's text. Each character comes from the first that has
        it, or else from the built-in font."""
        return self._fonts.names

    @fonts.setter
    def fonts(self, names: Sequence[str]) -> None:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise InvalidTypeError(f'fonts must be a list, such as ["title.ttf"], not {names!r}.')
        self._fonts.use(tuple(map(str, names)))
        self._revision += 1

    def measure(
        self,
        text: str,
        size: float,
        *,
        width: float | None = None,
        align: Alignment = "left",
        bold: bool = False,
        font: str | None = None,
    ) -> TextLayout:
        """The lines, size and carets of text as it would be drawn. It needs no display."""
        text, size = str(text), checks.non_negative(size, "size")
        width = None if width is None else checks.non_negative(width, "width")
        checks.choice(align, "align", ALIGNMENTS)
        return TextLayout(text, self._fonts.lay_out(text, size, width, align, font, bold), size)

    def _samples(self, name: str) -> Samples:
        return self._sounds.get(self.sound(name))

    def _make(self, name: str) -> Any:
        if callable(self._made[name]):
            self._made[name] = self._made[name]()
        return self._made[name]

    def _cutter(self, sheet: str, frame: dict[str, Any]) -> Callable[[], Image]:
        x, y, width, height = (int(frame["frame"][key]) for key in "xywh")
        inset = frame.get("spriteSourceSize", {"x": 0, "y": 0})
        full = frame.get("sourceSize", frame["frame"])
        place, size = (int(inset["x"]), int(inset["y"])), (int(full["w"]), int(full["h"]))

        def cut() -> Image:
            import PIL.Image

            if frame.get("rotated"):
                part = self.image(f"{sheet}#{x},{y},{height},{width}").rotate(90, expand=True)
            else:
                part = self.image(f"{sheet}#{x},{y},{width},{height}")
            whole = PIL.Image.new("RGBA", size)
            whole.paste(part, place)
            return whole

        return cut

    def _decode(self, path: Path) -> Image:
        import PIL.Image

        if path not in self._decoded:
            try:
                with PIL.Image.open(path) as image:
                    self._decoded[path] = image.convert("RGBA")
            except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
                raise InvalidValueError(f"The image {path} cannot be read: {error}.") from error
        return self._decoded[path]

    def _find(self, name: str, kind: str, suffixes: tuple[str, ...]) -> Path:
        for suffix in (*suffixes, ""):
            path = self.folder / f"{name}{suffix}"
            if path.is_file():
                return path
        wanted = self.folder / name
        beside = [
            str(Path(name).parent / (path.stem if suffixes else path.name))
            for path in wanted.parent.glob("*")
            if path.is_file() and (not suffixes or path.suffix in suffixes)
        ]
        error = unknown_name(kind, name, [*beside, *(self._made if suffixes else ())][:40])
        raise NotFoundError(f"{error} Looked in {wanted.parent}.")


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name
