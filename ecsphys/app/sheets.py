"""Reads the JSON that Aseprite and TexturePacker write beside a sprite sheet."""

from __future__ import annotations

import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ecsphys import checks
from ecsphys.app.finding import find_file
from ecsphys.components.clip import Clip
from ecsphys.errors import EcsphysError, EcsphysWarning, InvalidValueError, NotFoundError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
LARGEST_SIDE = 16_384
LONGEST_CLIP = 100_000

_DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
# By default: the title, any layer in brackets, any tag after "#", and the frame.
_ASEPRITE_NAME = re.compile(r"(.*?)(?: #.*)? \d+\.ase(?:prite)?")
_ONE_SEQUENCE = re.compile(r"(.*?)(\d+)(?:\.[a-zA-Z]+)?")
_NUMBERED = re.compile(r"(.*?)[-_ ./]*(\d+)")


class Frame(NamedTuple):
    """A trimmed part of a sheet, and how to make the whole frame from it."""

    sheet: str
    cut: tuple[int, int, int, int]
    """The x, y, width and height, as it lies in the sheet."""
    rotated: bool
    """Whether it lies there a quarter turn clockwise."""
    place: tuple[int, int]
    size: tuple[int, int]
    pivot: tuple[float, float]
    """In shares of `size`, from the top left."""


class Sheet:
    """An atlas's frames, from all of its pages, each under a name of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._reading("the file, which needs 'frames' or 'textures',"):
            self._files = _read_files(path)
            records = [record for file in self._files for record in _records(*file)]
            names = _distinct(_stem(name) for name, _, _ in records)
            self._records = {name: each[1] for name, each in zip(names, records, strict=True)}
            self._meta = self._files[0][1].get("meta", {})
        self.frames: dict[str, Frame] = {}
        for index, (name, (_, record, image)) in enumerate(zip(names, records, strict=True)):
            with self._reading(f"the frame {name!r}"):
                self.frames[name] = _frame(record, image, _slice_pivot(self._meta, index))

    def clips(self, prefix: str) -> dict[str, Clip]:
        """Its animations, whose frames' names start with `prefix`."""
        with self._reading("its list of tags or animations"):
            found = list(self._sequences())
            return {
                name: Clip([prefix + each for each in frames], self._durations(frames), loop)
                for name, (_, frames, loop) in zip(
                    _distinct(name for name, _, _ in found), found, strict=True
                )
            }

    def _sequences(self) -> Iterator[tuple[str, list[str], bool]]:
        names = list(self.frames)
        listed = {k: v for _, data in self._files for k, v in data.get("animations", {}).items()}
        if tags := self._meta.get("frameTags"):
            self._warn_of_several_sprites()
            for tag in tags:
                order, loop = _played(tag, len(names))
                yield tag["name"], [names[index] for index in order], loop
        elif listed:
            for name, frames in listed.items():
                yield name, [_stem(frame) for frame in frames], True
        elif self._durations(names):
            yield self._path.stem, names, True
        else:
            numbered = defaultdict(list)
            for match in filter(None, map(_NUMBERED.fullmatch, names)):
                numbered[match[1] or self._path.stem].append((int(match[2]), match[0]))
            for name, frames in numbered.items():
                yield name, [frame for _, frame in sorted(frames)], True

    def _warn_of_several_sprites(self) -> None:
        """A tag counts its own sprite's frames, and the file does not say which sprite that is."""
        titles = {match[1] for match in map(_ASEPRITE_NAME.fullmatch, self.frames) if match}
        if len(titles) > 1:
            first, second = sorted(titles)[:2]
            warnings.warn(
                f"{self._path} has several sprites or layers, such as {first!r} and {second!r}, and"
                " its tags are all read as the first one's. Export each to a sheet of its own.",
                EcsphysWarning,
                stacklevel=5,
            )

    def _durations(self, names: list[str]) -> list[float]:
        lengths = [self._records[name].get("duration") for name in names]
        return [] if None in lengths else [max(float(each), 1) / 1000 for each in lengths]

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        start = f"{self._path} is not a JSON atlas:"
        try:
            yield
        except (EcsphysError, OSError, json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise InvalidValueError(f"{start} {error}") from error
        except KeyError as error:
            raise InvalidValueError(f"{start} {part} lacks {error}.") from error
        except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
            raise InvalidValueError(f"{start} {part} has a bad value ({error}).") from error


class _Object(dict[str, Any]):
    """Keeps every pair, since Aseprite writes a key twice if two frames get one name."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _read_files(path: Path) -> list[tuple[Path, Any]]:
    """A file, and the other pages that it lists."""

    def read(file: Path) -> tuple[Path, Any]:
        return file, json.loads(file.read_bytes(), object_pairs_hook=_Object)

    files = [read(path)]
    for name in files[0][1].get("meta", {}).get("related_multi_packs", ()):
        try:
            other = find_file(path.parent, name, "page")
        except NotFoundError:
            message = (
                f"{path} lists the page {name!r}, which is not there; its frames are left out."
            )
            warnings.warn(message, EcsphysWarning, stacklevel=2)
        else:
            files += [read(other)] if other != path else []
    return files


def _records(path: Path, data: Any) -> Iterator[tuple[str, Any, str]]:
    """Each frame's name, record and image."""
    pages = data.get("textures") or [{**data.get("meta", {}), "frames": data["frames"]}]
    for page in pages:
        image, frames = _image(path, page.get("image") or path.stem), page["frames"]
        if isinstance(frames, list):
            yield from ((frame["filename"], frame, image) for frame in frames)
        else:
            yield from ((name, frame, image) for name, frame in _in_order(frames.pairs))


def _in_order(pairs: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Tags count a hash's frames in the order written, which a tool that sorts keys has lost."""
    matches = [match for name, _ in pairs if (match := _ONE_SEQUENCE.fullmatch(name))]
    numbers = [int(match[2]) for match in matches]
    if len({match[1] for match in matches}) != 1 or len(set(numbers)) != len(pairs):
        return pairs
    if not all("duration" in frame for _, frame in pairs):
        return pairs
    return [pair for _, pair in sorted(zip(numbers, pairs, strict=True))]


def _image(path: Path, name: str) -> str:
    try:
        return str(find_file(path.parent, name, "image", IMAGE_SUFFIXES))
    except NotFoundError:
        # It may be a path on the artist's machine.
        return str(path.parent / PureWindowsPath(name).name)


def _frame(record: Any, sheet: str, pivot_pixel: tuple[float, float] | None) -> Frame:
    x, y, width, height = (_pixels(record["frame"], key) for key in "xywh")
    trimmed = record.get("spriteSourceSize", {"x": 0, "y": 0})
    # Aseprite's inner padding is part of `frame`, and not of the art.
    padding = (
        max(min(width - int(trimmed.get("w", width)), height - int(trimmed.get("h", height))), 0)
        // 2
    )
    width, height = width - 2 * padding, height - 2 * padding
    full = record.get("sourceSize", {"w": width, "h": height})
    size = max(_pixels(full, "w"), 1), max(_pixels(full, "h"), 1)
    pivot = 0.5, 0.5
    if given := record.get("pivot") or record.get("anchor"):
        pivot = checks.pair((given["x"], given["y"]), "a pivot")
    elif pivot_pixel is not None:
        pivot = pivot_pixel[0] / size[0], pivot_pixel[1] / size[1]
    rotated = bool(record.get("rotated"))
    cut = (x + padding, y + padding, *((height, width) if rotated else (width, height)))
    return Frame(sheet, cut, rotated, (int(trimmed["x"]), int(trimmed["y"])), size, pivot)


def _pixels(box: Any, key: str) -> int:
    return checks.integer(int(box[key]), f"a frame's {key}", 0, LARGEST_SIDE)


def _slice_pivot(meta: Any, frame: int) -> tuple[float, float] | None:
    """Aseprite keeps pivots in slices, whose keys each hold from their frame on."""
    slices = [each for each in meta.get("slices", ()) if any("pivot" in k for k in each["keys"])]
    if len(slices) > 1:
        slices = [each for each in slices if each["name"].lower() == "pivot"]
    keys = [key for key in slices[0]["keys"] if int(key["frame"]) <= frame] if slices else []
    if not keys or "pivot" not in keys[-1]:
        return None
    bounds, pivot = keys[-1]["bounds"], keys[-1]["pivot"]
    return checks.pair((bounds["x"] + pivot["x"], bounds["y"] + pivot["y"]), "a pivot")


def _played(tag: Any, count: int) -> tuple[list[int], bool]:
    """A tag's frames in the order that Aseprite plays them, and whether it goes on for ever."""
    name, first, last = tag["name"], int(tag["from"]), int(tag["to"])
    direction = checks.choice(tag.get("direction", "forward"), "direction", _DIRECTIONS)
    if not 0 <= first <= last < count:
        raise InvalidValueError(
            f"the tag {name!r} is of frames {first} to {last}, but there are {count}; export every"
            ' frame, without "Ignore Empty".'
        )
    once = list(range(first, last + 1))[:: -1 if direction.endswith("reverse") else 1]
    repeats = checks.integer(
        int(tag.get("repeat", 0)), f"the repeat of {name!r}", 0, LONGEST_CLIP // len(once)
    )
    if not direction.startswith("pingpong") or len(once) == 1:
        return once * max(repeats, 1), not repeats
    # Each way counts as a repeat, and the frame at a turn is shown once.
    there_and_back = once + once[-2:0:-1]
    if not repeats:
        return there_and_back, True
    return (there_and_back * (repeats // 2 + 1))[: 1 + repeats * (len(once) - 1)], False


def _distinct(names: Iterable[str]) -> list[str]:
    """The second of one name becomes "name (2)"."""
    given = list(names)
    taken, seen, result = set(given), Counter[str](), []
    for name in given:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name
