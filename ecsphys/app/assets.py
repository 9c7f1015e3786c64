"""A game's images, sounds, fonts and other files, by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.app.finding import find_file
from ecsphys.app.images import Images, is_image
from ecsphys.app.loaders import Loaders
from ecsphys.app.samples import SampleCache, Samples
from ecsphys.app.sheets import IMAGE_SUFFIXES, Sheet
from ecsphys.app.sound import Sound
from ecsphys.components.appearance import ALIGNMENTS, Alignment
from ecsphys.components.clip import Clip
from ecsphys.errors import InvalidTypeError, InvalidValueError, unknown_name
from ecsphys.image_files import read_image, to_rgba
from ecsphys.render.text.fonts import Fonts
from ecsphys.render.text.layout import TextLayout

if TYPE_CHECKING:
    from PIL.Image import Image

SOUND_SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")

# Pillow's coordinates are 32-bit.
_FARTHEST = 1 << 30


class Assets:
    """Finds things in a folder, or among those that the game has made. Each loads on first use.

    The image "hero" is `hero.png`, and "hero#16,0,16,24" is the part of it at x, y, width and
    height, in pixels from the top left.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        self._loaders = Loaders()
        self._loaded_images: set[Path] = set()
        self._images = Images(
            lambda name: self._find(name, "image", IMAGE_SUFFIXES), self._read_image
        )
        self._made = self._images.made
        self._sounds = SampleCache()
        self._reloaded_sounds: set[Path] = set()
        self._fonts = Fonts(lambda name: find_file(self.folder, name, "font", FONT_SUFFIXES))

    def __getstate__(self) -> dict[str, Any]:
        state = {"folder": self.folder, "_made": self._made, "fonts": self.fonts}
        return {**state, "loaders": self._loaders.by_suffix}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Assets.__init__(self, state["folder"])
        self.folder = state["folder"]
        self._made.update(state["_made"])
        self._fonts.names = state.get("fonts", ())
        self._loaders.by_suffix.update(state.get("loaders", {}))

    def add(self, name: str, asset: Image | Sound | Callable[[], Image | Sound]) -> None:
        """Name a Pillow image or a `Sound`, or a function that makes one when it is needed.

        An image that replaces one of the same size is updated in place.
        """
        if not isinstance(name, str):
            raise InvalidTypeError(f"An asset's name must be a string, not {name!r}.")
        if not (callable(asset) or isinstance(asset, Sound) or is_image(asset)):
            raise InvalidTypeError(
                f"Asset {name!r} must be a Pillow image, a Sound or a function, not {asset!r}."
            )
        self._images.set(name, asset)

    def update(
        self, name: str, pixels: Image | NDArray[np.uint8], at: Iterable[int] = (0, 0)
    ) -> None:
        """Overwrite part of an image, alpha too, wherever it shows. Only that part is sent on.

        `pixels` is a Pillow image, or rows of RGB or RGBA bytes. Its top left goes `at` pixels from
        the image's, and what falls outside is dropped. The file, or what was added, is untouched.
        """
        x, y = (round(min(max(side, -_FARTHEST), _FARTHEST)) for side in checks.pair(at, "at"))
        self._images.paste(name, _as_image(pixels), x, y)

    def remove(self, name: str) -> None:
        """Forget what was added or updated under a name. A file of that name is found again."""
        if name not in self._made:
            raise unknown_name("added asset", name, list(self._made)[:40])
        self._images.remove(name)

    def path(self, name: str | PathLike[str]) -> Path:
        """The file with this name in the folder; an absolute path stays as it is."""
        return find_file(self.folder, str(name), "file")

    def add_loader(self, suffix: str, loader: Callable[[Path], Any]) -> None:
        """Have `loader(path)` read the files that end in `suffix`, such as ".svg".

        If it gives a Pillow image or a `Sound`, such files serve wherever those are named.
        """
        self._loaders.add(suffix, loader)

    def load(self, name: str | PathLike[str]) -> Any:
        """What a file's loader makes of it. The suffix may be left out, and it is read once."""
        return self._loaders.load(find_file(self.folder, str(name), "file", self._loaders.suffixes))

    def image(self, name: str) -> Image:
        """An image, in RGBA."""
        return self._images.image(name)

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
        return self._add_frames(Sheet(self.path(name)), "")

    def clips(self, name: str) -> dict[str, Clip]:
        """The animations of a JSON atlas, such as Aseprite's tags, by name.

        Their frames are added as "hero.json:frame", so those of two atlases never clash.
        """
        sheet, prefix = Sheet(self.path(name)), f"{Path(name).as_posix()}:"
        clips = sheet.clips(prefix)
        self._add_frames(sheet, prefix)
        return clips

    def sound(self, name: str) -> Sound | Path:
        """A sound that the game made, or the file that holds one."""
        if isinstance(name, Sound):
            raise InvalidTypeError('Sounds play by name: call game.assets.add("name", sound).')
        if name not in self._made:
            path = self._find(name, "sound", SOUND_SUFFIXES)
            if self._loaders.suffix_of(path) is None:
                return path
            made = self._loaders.load(path)
        else:
            made = self._images.resolve(name)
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

    def _reload(self, file: str | PathLike[str]) -> bool:
        """Use a changed image or sound file from now on, in place. False if it is neither.

        If the file is bad, as one half written is, this raises and the old one stays in use.
        """
        path = (self.folder / file).resolve()
        if self._loaders.suffix_of(path) is not None:
            # Only an image can change under a running game.
            if self._loaders.reload(path) or path not in self._loaded_images:
                return False
            self._images.reload(path)
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            self._images.reload(path)
        elif path.suffix.lower() in SOUND_SUFFIXES:
            self._reloaded_sounds.update(self._sounds.reload(path))
        else:
            return False
        return True

    def _samples(self, name: str) -> Samples:
        return self._sounds.get(self.sound(name))

    def _add_frames(self, sheet: Sheet, prefix: str) -> list[str]:
        for name, frame in sheet.frames.items():
            self._images.set(prefix + name, frame)
        return [prefix + name for name in sheet.frames]

    def _find(self, name: str, kind: str, suffixes: tuple[str, ...]) -> Path:
        suffixes = (*suffixes, *self._loaders.suffixes)
        return find_file(self.folder, str(name), kind, suffixes, self._made)

    def _read_image(self, path: Path) -> Image:
        if self._loaders.suffix_of(path) is None:
            return read_image(path)
        image = self._loaders.read(path)
        if not is_image(image) or 0 in image.size:
            raise InvalidTypeError(
                f"{path} is not an image with pixels: its loader gave {image!r}."
            )
        self._loaded_images.add(path)
        return to_rgba(image)

    def _has_loader(self, path: Path) -> bool:
        return self._loaders.suffix_of(path) is not None


def _as_image(pixels: Any) -> Image:
    import PIL.Image

    if is_image(pixels):
        return to_rgba(pixels)
    if not isinstance(pixels, np.ndarray):
        raise InvalidTypeError(f"pixels must be a Pillow image or a numpy array, not {pixels!r}.")
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)):
        raise InvalidValueError(
            "pixels must be uint8 of shape (height, width, 3 or 4),"
            f" not {pixels.dtype} of shape {pixels.shape}."
        )
    return to_rgba(PIL.Image.fromarray(pixels))
